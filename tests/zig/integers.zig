const Case = @import("support/Case.zig");

export fn case_arithmetic(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const a = t.int(0);
    const b = t.int(1);
    t.put(@src(), a + b * 3 - -a);
    t.put(@src(), @divTrunc(a, b));
    t.put(@src(), @divFloor(a, b));
    t.put(@src(), @rem(a, b));
    t.put(@src(), @mod(a, @as(i32, @intCast(@abs(b)))));
    t.put(@src(), @divExact(a * b, b));
    t.put(@src(), @divFloor(a, 8));
    t.put(@src(), @mod(a, 8));
    t.put(@src(), t.bits(0) / 7 + t.bits(1) % 1000);
    t.put(@src(), a >> 2);
    t.put(@src(), t.bits(0) << @truncate(t.bits(1)));
    t.put(@src(), ~t.bits(0) & t.bits(1) | t.bits(2) ^ 0xff);
    t.put(@src(), @as(i64, a) * t.bits(0));
}

export fn case_literals_and_peers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const small: u8 = @truncate(t.bits(0));
    const signed: i16 = @intCast(t.int(0));
    t.put(@src(), small + signed);
    t.put(@src(), small < signed);
    t.put(@src(), t.bits(0) > t.int(0));
    t.put(@src(), 0b1010 + 0o17 + 0xFF + 1_000 + 'a' + '\n' + '\u{e9}');
    t.put(@src(), (1 << 100) / (1 << 90));
    t.put(@src(), @sizeOf(@TypeOf(@min(t.bits(0), 200))));
    t.put(@src(), @max(small, signed, -3));
    t.put(@src(), @bitSizeOf(@TypeOf(@clz(t.bits(0)))));
    t.put(@src(), @abs(signed));
}

export fn case_compound_assignment(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var x = t.bits(0) >> 8;
    x += 5;
    x *= 3;
    x -= 2;
    x /= 2;
    x %= 100003;
    x <<= 4;
    x >>= 1;
    x |= 0x101;
    x &= ~@as(u32, 2);
    x ^= t.bits(1);
    t.put(@src(), x);
}
