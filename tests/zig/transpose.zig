// launch: transpose<<<2x2, 8x8, 288>>>(*u32[180]=0..1000, *u32[180], u32=15, u32=12)

extern var dynamic: [0]u32 addrspace(.shared);

const Axis = enum(u32) { x, y };

inline fn thread(comptime axis: Axis) u32 {
    return @workItemId(@backingInt(axis));
}

inline fn corner(comptime axis: Axis) u32 {
    return @workGroupId(@backingInt(axis)) * @workGroupSize(@backingInt(axis));
}

export fn transpose(from: [*]const u32, to: [*]u32, width: u32, height: u32) callconv(.kernel) void {
    // The ninth column keeps a column's words in different banks.
    const tile: [*]addrspace(.shared) [9]u32 = @ptrCast(&dynamic);
    var x = corner(.x) + thread(.x);
    var y = corner(.y) + thread(.y);
    if (x < width and y < height) tile[thread(.y)][thread(.x)] = from[y * width + x];
    asm volatile ("bar.sync 0;" ::: .{ .memory = true });
    x = corner(.y) + thread(.x);
    y = corner(.x) + thread(.y);
    if (x < height and y < width) to[y * height + x] = tile[thread(.x)][thread(.y)];
}
