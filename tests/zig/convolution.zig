// launch: sobel<<<1, 10x10>>>(*u8[144]=0..256, *u8[100])
// for zig: addrspace(.constant) => addrspace(.global)

const horizontal: [3][3]i8 addrspace(.constant) = .{ .{ -1, 0, 1 }, .{ -2, 0, 2 }, .{ -1, 0, 1 } };
const vertical: [3][3]i8 addrspace(.constant) = .{ .{ -1, -2, -1 }, .{ 0, 0, 0 }, .{ 1, 2, 1 } };

fn convolve(image: *const [12][12]u8, weights: *addrspace(.constant) const [3][3]i8) i32 {
    var sum: i32 = 0;
    for (weights, @workItemId(1)..) |row, y| {
        for (row, @workItemId(0)..) |weight, x| sum += @as(i32, weight) * image[y][x];
    }
    return sum;
}

export fn sobel(image: *const [12][12]u8, edges: *[10][10]u8) callconv(.kernel) void {
    const strength = @abs(convolve(image, &horizontal)) + @abs(convolve(image, &vertical));
    edges[@workItemId(1)][@workItemId(0)] = @min(strength / 3, 255);
}
