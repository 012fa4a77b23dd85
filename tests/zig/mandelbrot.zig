// launch: mandelbrot<<<1x2, 16x4>>>(*u16[128], f32=-2 f32=-1, f32=0.17, u16=40)

fn Complex(comptime T: type) type {
    return extern struct {
        re: T = 0,
        im: T = 0,

        fn add(a: @This(), b: @This()) @This() {
            return .{ .re = a.re + b.re, .im = a.im + b.im };
        }

        fn squared(z: @This()) @This() {
            return .{ .re = z.re * z.re - z.im * z.im, .im = 2 * z.re * z.im };
        }
    };
}

export fn mandelbrot(escapes: [*]u16, corner: Complex(f32), step: f32, limit: u16) callconv(.kernel) void {
    const x = @workItemId(0);
    const y = @workGroupId(1) * @workGroupSize(1) + @workItemId(1);
    const c = corner.add(.{ .re = step * @as(f32, @floatFromInt(x)), .im = step * @as(f32, @floatFromInt(y)) });
    var z: Complex(f32) = .{};
    var count: u16 = 0;
    escapes[y * @workGroupSize(0) + x] = while (count < limit) : (count += 1) {
        z = z.squared().add(c);
        if (z.re * z.re + z.im * z.im > 4) break count;
    } else 0xffff;
}
