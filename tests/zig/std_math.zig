const math = @import("std").math;
const Case = @import("support/Case.zig");

export fn case_constants(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), @as(f32, math.pi) * t.real(0));
    t.put(@src(), math.e + math.tau + math.ln2 + math.sqrt2 + math.sqrt1_2);
    t.put(@src(), math.maxInt(u20) + math.minInt(i9));
    t.put(@src(), math.floatMax(f16));
    t.put(@src(), math.floatMin(f32));
    t.put(@src(), math.floatEps(f64));
    t.put(@src(), -math.inf(f32));
}

export fn case_floats(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const x = t.real(0);
    t.put(@src(), math.clamp(x, -2, 3.5));
    t.put(@src(), math.sign(x));
    t.put(@src(), math.copysign(@as(f32, 2), x));
    t.put(@src(), math.signbit(x));
    t.put(@src(), math.sqrt(@abs(x)));
    t.put(@src(), math.lerp(x, t.real(1), 0.25));
    t.put(@src(), math.degreesToRadians(x));
    t.put(@src(), math.isNan(if (x > 0) math.nan(f32) else x));
    t.put(@src(), math.isInf(x * 1e38));
    t.put(@src(), math.isFinite(x * 1e38));
    t.put(@src(), math.approxEqAbs(f32, x, 1, 4));
    t.put(@src(), math.lossyCast(u8, x * 40));
    t.put(@src(), math.ldexp(x, 3));
}

export fn case_integers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const x = t.bits(0) >> 4 | 1;
    t.put(@src(), math.clamp(t.int(0), -10, 10));
    t.put(@src(), math.sign(t.int(0)));
    t.put(@src(), math.rotl(u32, x, t.bits(1) % 64));
    t.put(@src(), math.rotr(u8, @truncate(x), 3));
    t.put(@src(), math.shl(u32, x, t.int(0)));
    t.put(@src(), math.shr(u32, x, t.bits(1) % 40));
    t.put(@src(), math.log2_int(u32, x));
    t.put(@src(), math.log2_int_ceil(u32, x));
    t.put(@src(), math.log2(x));
    t.put(@src(), math.isPowerOfTwo(x % 9 + 1));
    t.put(@src(), math.floorPowerOfTwo(u32, x));
    t.put(@src(), math.ceilPowerOfTwo(u32, x) catch 0);
    t.put(@src(), math.sqrt(x));
    t.put(@src(), math.pow(i64, t.int(0), 3));
    t.put(@src(), math.gcd(x, t.bits(1)));
    t.put(@src(), math.mulWide(u32, x, t.bits(1)));
    t.put(@src(), math.order(t.int(0), t.int(1)) == .lt);
}

export fn case_checked(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), math.cast(u6, t.int(0)) orelse 63);
    t.put(@src(), math.add(u32, t.bits(0), t.bits(1)) catch 0);
    t.put(@src(), math.sub(u32, t.bits(0), t.bits(1)) catch 0);
    t.put(@src(), math.mul(i8, @intCast(t.int(0)), 2) catch 0);
    t.put(@src(), math.divCeil(u32, t.bits(0), 1000) catch unreachable);
}
