const Case = @import("support/Case.zig");

const I4 = @Vector(4, i32);
const F4 = @Vector(4, f32);

fn lanes(t: Case, comptime at: anytype, vector: anytype) void {
    inline for (0..4) |lane| t.put(at, vector[lane]);
}

export fn case_integers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const a: I4 = t.inputs[0..4].*;
    var b = I4{ t.int(4), t.int(5), t.int(6), t.int(7) };
    lanes(t, @src(), a + b * a - b);
    lanes(t, @src(), @divTrunc(a, b));
    lanes(t, @src(), (a & b | ~a) >> @splat(2));
    lanes(t, @src(), @abs(-a));
    lanes(t, @src(), @min(a, b));
    lanes(t, @src(), @popCount(a));
    b[2] = 1000;
    b *%= @splat(0x1234567);
    const array: [4]i32 = b;
    t.put(@src(), array[t.bits(0) % 4]);
    const bytes: @Vector(4, u8) = @bitCast(t.bits(0));
    lanes(t, @src(), bytes +| @as(@Vector(4, u8), @splat(100)));
    lanes(t, @src(), @as(@Vector(4, i8), @truncate(b)));
}

export fn case_floats(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const a: F4 = @floatFromInt(@as(I4, t.inputs[0..4].*));
    const b: F4 = @splat(t.real(4));
    lanes(t, @src(), @mulAdd(F4, a, b, a / b));
    lanes(t, @src(), @floor(@sqrt(@abs(a))));
    lanes(t, @src(), @as(I4, @intFromFloat(a * b)));
    const halves: @Vector(4, f16) = @floatCast(a / b);
    lanes(t, @src(), halves + halves);
}

export fn case_across_lanes(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const a: I4 = t.inputs[0..4].*;
    const b: I4 = t.inputs[4..8].*;
    lanes(t, @src(), a < b);
    lanes(t, @src(), @select(i32, a > b, a, -b));
    lanes(t, @src(), @shuffle(i32, a, b, I4{ 3, -1, 0, ~@as(i32, 2) }));
    t.put(@src(), @reduce(.Add, a));
    t.put(@src(), @reduce(.Mul, a));
    t.put(@src(), @reduce(.Min, a));
    t.put(@src(), @reduce(.Max, @as(F4, @floatFromInt(a))));
    t.put(@src(), @reduce(.Xor, a));
    t.put(@src(), @reduce(.Or, a == b));
    t.put(@src(), @reduce(.And, a != b));
    t.put(@src(), @as(u4, @bitCast(a < b)));
    t.put(@src(), @sizeOf(@Vector(3, f32)) * 100 + @alignOf(@Vector(2, f16)));
}
