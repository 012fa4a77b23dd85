const Case = @import("support/Case.zig");

fn exercise(comptime T: type, t: Case) void {
    const a: T = @floatCast(t.real(0));
    const b: T = @floatCast(t.real(1));
    t.put(@src(), a + b * 0.1);
    t.put(@src(), a / b);
    t.put(@src(), -a - 1);
    t.put(@src(), @mulAdd(T, a, 0.3, b));
    t.put(@src(), @sqrt(@abs(a)));
    t.put(@src(), @floor(a));
    t.put(@src(), @ceil(a));
    t.put(@src(), @trunc(a));
    t.put(@src(), @round(a));
    t.put(@src(), @min(a, b));
    t.put(@src(), @max(a, b, 1));
    t.put(@src(), a < b or a == 2);
    t.put(@src(), @as(i32, @intFromFloat(a * 3)));
    t.put(@src(), @as(T, @floatFromInt(t.bits(0) >> 17)));
}

export fn case_half(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    exercise(f16, t);
}

export fn case_single(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    exercise(f32, t);
}

export fn case_double(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    exercise(f64, t);
}

export fn case_remainders(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const a = t.real(0);
    t.put(@src(), @rem(a, 2));
    t.put(@src(), @mod(a, 2));
    t.put(@src(), @divFloor(a, 0.5));
    t.put(@src(), @divTrunc(a, 4));
}

export fn case_special_values(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const zero = t.real(0) - t.real(0);
    const nan = zero / zero;
    t.put(@src(), nan == nan);
    t.put(@src(), nan != nan);
    t.put(@src(), nan < 1);
    t.put(@src(), !(nan >= 1));
    t.put(@src(), @max(nan, t.real(1)));
    t.put(@src(), 1 / -zero);
}

export fn case_literals(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), @as(f32, 0.1) + t.real(0));
    t.put(@src(), 0x1.8p1 * 1e-2);
    t.put(@src(), @as(f64, 1) / 3);
    t.put(@src(), @as(f32, 1.0 / 3.0));
    t.put(@src(), 7.0 / 2.0 + 1);
    t.put(@src(), @as(f64, t.real(0)) * 0.1);
    t.put(@src(), @as(f16, 0.1) * t.real(0));
    t.put(@src(), @sqrt(2.0));
}
