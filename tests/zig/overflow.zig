const Case = @import("support/Case.zig");

fn exercise(comptime T: type, a: T, b: T, t: Case) void {
    const sum = @addWithOverflow(a, b);
    t.put(@src(), sum[0]);
    t.put(@src(), sum[1]);
    const difference, const borrow = @subWithOverflow(a, b);
    t.put(@src(), difference);
    t.put(@src(), borrow);
    const product = @mulWithOverflow(a, b >> (@bitSizeOf(T) - 2));
    t.put(@src(), product.@"0");
    t.put(@src(), product.@"1");
    const shifted = @shlWithOverflow(a, 1);
    t.put(@src(), shifted[0]);
    t.put(@src(), shifted[1]);
}

export fn case_with_overflow(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const a = @as(u64, t.bits(0)) << 32 | t.bits(1);
    const b = @as(u64, t.bits(2)) << 32 | t.bits(3);
    inline for (.{ u7, u8, u32, u64 }) |T| exercise(T, @truncate(a), @truncate(b), t);
    inline for (.{ i7, i16, i32, i64 }) |T| exercise(T, @truncate(@as(i64, @bitCast(a))), @truncate(@as(i64, @bitCast(b))), t);
}

export fn case_assignment(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var x: u8 = @truncate(t.bits(0));
    x +%= 200;
    x *%= 3;
    x -%= 77;
    t.put(@src(), x);
    x +|= 50;
    x -|= 120;
    x *|= 2;
    t.put(@src(), x);
    x <<|= @as(u4, @truncate(t.bits(1)));
    t.put(@src(), x);
}

export fn case_bits(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), @byteSwap(t.bits(0)));
    t.put(@src(), @byteSwap(@as(u16, @truncate(t.bits(0)))));
    t.put(@src(), @byteSwap(@as(u24, @truncate(t.bits(0)))));
    t.put(@src(), @byteSwap(@as(u64, t.bits(0)) * t.bits(1)));
    t.put(@src(), @shlExact(t.bits(0) >> 4, 4));
    t.put(@src(), @shrExact(t.int(0) * 8, 3));
    t.put(@src(), @clz(t.bits(0) & 1));
    t.put(@src(), @ctz(t.bits(0) & 0x100));
}
