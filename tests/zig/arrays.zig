const Case = @import("support/Case.zig");

const primes = [_]u8{ 2, 3, 5 } ++ [_]u8{ 7, 11 };
const grid = [2][3]i16{ .{ 1, 2, 3 }, .{ -4, -5, -6 } };

fn reversed(values: [4]i32) [4]i32 {
    var result: [4]i32 = undefined;
    for (values, 1..) |value, place| result[values.len - place] = value;
    return result;
}

export fn case_tables(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), primes[t.bits(0) % primes.len]);
    t.put(@src(), grid[t.bits(0) & 1][t.bits(1) % 3]);
    t.put(@src(), "hexadecimal"[t.bits(0) % 11]);
    t.put(@src(), @sizeOf(@TypeOf(grid)));
}

export fn case_are_values(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var a = [4]i32{ t.int(0), t.int(1), t.int(2), t.int(3) };
    const copy = a;
    a[t.bits(0) % 4] = 0;
    a = reversed(a);
    for (a, copy) |now, before| t.put(@src(), now * 1000 + before);
    const first, _, _, const last = a;
    t.put(@src(), first - last);
}

export fn case_filling_and_copying(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var a: [8]u16 = @splat(7);
    var b: [8]u16 = undefined;
    @memset(&b, @truncate(t.bits(0)));
    const count = t.bits(1) % 4;
    @memcpy(a[1..][0..count], b[0..count]);
    @memset(a[6..], 1);
    @memmove(a[1..6], a[0..5]);
    for (a) |value| t.put(@src(), value);
    b[2..4].* = .{ 8, 9 };
    t.put(@src(), b[2 + count / 2]);
}
