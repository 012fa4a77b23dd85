const Case = @import("support/Case.zig");

noinline fn positive(x: i32) ?i32 {
    return if (x > 0) x else null;
}

fn both(a: i32, b: i32) ?i64 {
    return (positive(a) orelse return null) * @as(i64, positive(b) orelse return null);
}

export fn case_values(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var maybe = positive(t.int(0));
    t.put(@src(), maybe orelse -1);
    t.put(@src(), maybe == null);
    t.put(@src(), maybe == 7);
    t.put(@src(), both(t.int(1), t.int(2)) orelse 0);
    t.put(@src(), positive(t.int(1)) orelse positive(t.int(2)) orelse 0);
    if (maybe) |*value| value.* *= 2 else maybe = 5;
    maybe.? += 1;
    t.put(@src(), maybe.?);
}

export fn case_nested_and_pointers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const nested: ??i32 = if (t.int(0) > 0) positive(t.int(1)) else null;
    t.put(@src(), if (nested) |inner| inner orelse -1 else -2);
    const slice: ?[]const i32 = if (t.int(2) > 0) t.inputs[0..3] else null;
    t.put(@src(), if (slice) |values| values[2] else 0);
    t.put(@src(), @sizeOf(?u8) + 10 * @sizeOf(?f64) + 1000 * @sizeOf(?[]u8));
}
