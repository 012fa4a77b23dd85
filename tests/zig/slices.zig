const Case = @import("support/Case.zig");

fn sum(values: []const i32) i32 {
    var total: i32 = 0;
    for (values) |value| total += value;
    return total;
}

fn length(text: [*:0]const u8) usize {
    var end: usize = 0;
    while (text[end] != 0) end += 1;
    return end;
}

export fn case_slicing(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const all = t.inputs[0..8];
    const cut = t.bits(0) % 8;
    t.put(@src(), sum(all));
    t.put(@src(), sum(all[cut..]));
    t.put(@src(), sum(all[0..cut]));
    t.put(@src(), all[cut..].len);
    t.put(@src(), sum(&.{ t.int(0), 4 }));
    t.put(@src(), sum(&.{}));
    t.put(@src(), @TypeOf(all[1..3]) == *const [2]i32);
    var window: []const i32 = all;
    window.ptr += 2;
    window.len -= 3;
    t.put(@src(), sum(window));
}

export fn case_writing(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var storage: [6]i32 = @splat(1);
    const part: []i32 = storage[t.bits(0) % 3 ..][0..3];
    for (part, 0..) |*value, i| value.* = t.int(i);
    for (storage) |value| t.put(@src(), value);
    const bytes: []const u8 = @ptrCast(part);
    t.put(@src(), bytes.len + bytes[4]);
}

export fn case_sentinels(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const names = [_][:0]const u8{ "x", "warp", "block\tsize", "" };
    const name = names[t.bits(0) % names.len];
    t.put(@src(), name.len);
    t.put(@src(), name[name.len]);
    t.put(@src(), length(name.ptr));
    var ended = [_:-1]i32{ t.int(0), t.int(1) };
    t.put(@src(), ended[t.bits(1) % 3]);
    t.put(@src(), @sizeOf(@TypeOf(ended)));
    ended[1] = 0;
    const short: [:0]i32 = ended[0..1 :0];
    t.put(@src(), short.len);
}
