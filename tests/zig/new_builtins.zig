//! What Zig 0.16 and 0.17 added.
const Case = @import("support/Case.zig");

const Level = enum(u3) { low, middle = 3, high };
const Flags = packed struct(u8) { ready: bool, count: u7 };

export fn case_rounding_to_integers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const x = t.real(0);
    t.put(@src(), @as(i32, @trunc(x)));
    t.put(@src(), @as(i32, @floor(x)));
    t.put(@src(), @as(i16, @ceil(x)));
    t.put(@src(), @as(i64, @round(x)));
    t.put(@src(), @divCeil(t.bits(0), 1000));
    t.put(@src(), @divCeil(t.int(0), t.int(1)));
}

export fn case_small_integers_become_floats(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const small: u8 = @truncate(t.bits(0));
    const x: f32 = small;
    t.put(@src(), x * 0.5);
}

export fn case_backing_integers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const level: Level = @fromBackingInt(@intCast(3 + (t.bits(0) & 1)));
    t.put(@src(), @backingInt(level));
    t.put(@src(), @backingInt(Flags{ .ready = true, .count = @truncate(t.bits(1)) }));
}

export fn case_made_types(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const Double = @Int(.unsigned, 2 * @bitSizeOf(u12));
    t.put(@src(), @as(Double, @truncate(t.bits(0))));
    const pair: @Tuple(&.{ i32, bool }) = .{ t.int(0), true };
    t.put(@src(), pair[0]);
}
