// launch: brighten<<<2, 64>>>([]u32[100]=0..4294967296, u8=40, *u16[100])

const Rgba = packed struct {
    r: u8,
    g: u8,
    b: u8,
    a: u8,

    fn luma(pixel: Rgba) u8 {
        return @intCast((@as(u16, pixel.r) * 77 + @as(u16, pixel.g) * 150 + @as(u16, pixel.b) * 29) >> 8);
    }
};

const Rgb565 = packed struct(u16) { b: u5, g: u6, r: u5 };

export fn brighten(image: []Rgba, amount: u8, small: [*]Rgb565) callconv(.kernel) void {
    const i = @workGroupId(0) * @workGroupSize(0) + @workItemId(0);
    if (i >= image.len) return;
    const pixel = &image[i];
    inline for (.{ "r", "g", "b" }) |channel| @field(pixel, channel) +|= amount;
    pixel.a -|= pixel.luma();
    small[i] = .{ .r = @truncate(pixel.r >> 3), .g = @truncate(pixel.g >> 2), .b = @truncate(pixel.b >> 3) };
}
