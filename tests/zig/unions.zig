const Case = @import("support/Case.zig");

const Shape = union(enum) {
    point,
    circle: f32,
    box: struct { width: u8, height: u64 },

    fn area(shape: Shape) f32 {
        return switch (shape) {
            .point => 0,
            .circle => |radius| 3 * radius * radius,
            .box => |box| @floatFromInt(box.width * box.height),
        };
    }
};

fn choose(t: Case) Shape {
    return switch (t.bits(0) % 3) {
        0 => .point,
        1 => .{ .circle = t.real(0) },
        else => @unionInit(Shape, "box", .{ .width = @truncate(t.bits(1)), .height = 5 }),
    };
}

export fn case_tagged(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var shape = choose(t);
    t.put(@src(), shape.area());
    t.put(@src(), shape == .circle);
    t.put(@src(), @backingInt(shape));
    switch (shape) {
        .circle => |*radius| radius.* += 1,
        .box => shape.box.height = 2,
        else => shape = .{ .circle = 2 },
    }
    t.put(@src(), shape.area());
    t.put(@src(), @sizeOf(Shape));
}

export fn case_named_tag(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const Width = enum(u8) { narrow = 4, wide = 8 };
    const Number = union(Width) { narrow: i32, wide: i64 };
    const number: Number = if (t.int(0) > 0) .{ .narrow = t.int(1) } else .{ .wide = t.bits(1) };
    switch (number) {
        inline else => |value, tag| t.put(@src(), @as(i64, value) * @backingInt(tag)),
    }
    t.put(@src(), @as(Width, number) == .wide);
}

export fn case_untagged(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var bits: extern union { real: f32, bytes: [4]u8 } = .{ .real = t.real(0) };
    bits.bytes[3] ^= 0x80;
    t.put(@src(), bits.real);
    const both: packed union { signed: i6, unsigned: u6 } = .{ .unsigned = @truncate(t.bits(0)) };
    t.put(@src(), both.signed);
}
