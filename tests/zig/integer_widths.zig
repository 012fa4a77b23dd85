const Case = @import("support/Case.zig");

fn exercise(comptime T: type, comptime Unsigned: type, t: Case) void {
    const wide = @as(u64, t.bits(0)) << 32 | t.bits(1);
    const a: T = @bitCast(@as(Unsigned, @truncate(wide)));
    const b: T = @bitCast(@as(Unsigned, @truncate(wide *% 0x9e3779b97f4a7c15 >> 3)));
    t.put(@src(), a +% b);
    t.put(@src(), a -% b);
    t.put(@src(), a *% b);
    t.put(@src(), -%a);
    t.put(@src(), ~a);
    t.put(@src(), a < b);
    t.put(@src(), a +| b);
    t.put(@src(), a -| b);
    t.put(@src(), a *| b);
    t.put(@src(), a >> 1);
    t.put(@src(), a << 1);
    t.put(@src(), a <<| 2);
    t.put(@src(), @clz(a));
    t.put(@src(), @ctz(a));
    t.put(@src(), @popCount(a));
    t.put(@src(), @bitReverse(a));
    t.put(@src(), @max(a, b));
    t.put(@src(), @abs(a));
    if (b > 0) t.put(@src(), @divTrunc(a, b));
    t.put(@src(), @sizeOf(T) * 100 + @alignOf(T));
}

export fn case_unsigned(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    inline for (.{ u3, u8, u12, u16, u24, u32, u33, u48, u64 }) |T| exercise(T, T, t);
}

export fn case_signed(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    inline for (.{ i3, i8, i12, i16, i24, i32, i33, i48, i64 }, .{ u3, u8, u12, u16, u24, u32, u33, u48, u64 }) |T, U| exercise(T, U, t);
}

export fn case_in_memory(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var values: [4]i20 = undefined;
    for (&values, 0..) |*value, i| value.* = @truncate(@as(i32, @bitCast(t.bits(i))));
    t.put(@src(), values[t.bits(4) % 4]);
    const nothing: u0 = 0;
    t.put(@src(), nothing + t.bits(0));
    t.put(@src(), @as(i1, @bitCast(@as(u1, @truncate(t.bits(0))))));
}
