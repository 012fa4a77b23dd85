// launch: diffuse<<<2x2, 8x8>>>(*f32[182]=0..100 i32=14 i32=13, *f32[182], f32=0.2)
const std = @import("std");
const gpu = @import("support/gpu.zig");

const side = 8;
var tile: [side + 2][side + 2]f32 addrspace(.shared) = undefined;

const Grid = extern struct {
    cells: [*]const f32,
    width: i32,
    height: i32,

    fn clamped(grid: Grid, x: i32, y: i32) f32 {
        const column = std.math.clamp(x, 0, grid.width - 1);
        const row = std.math.clamp(y, 0, grid.height - 1);
        return grid.cells[@intCast(row * grid.width + column)];
    }
};

export fn diffuse(grid: Grid, next: [*]f32, rate: f32) callconv(.kernel) void {
    const left: i32 = @intCast(@workGroupId(0) * side);
    const top: i32 = @intCast(@workGroupId(1) * side);
    var cell = @workItemId(1) * side + @workItemId(0);
    while (cell < tile.len * tile[0].len) : (cell += side * side) {
        const row = cell / (side + 2);
        const column = cell % (side + 2);
        tile[row][column] = grid.clamped(left + @as(i32, @intCast(column)) - 1, top + @as(i32, @intCast(row)) - 1);
    }
    gpu.syncThreads();

    const x = @workItemId(0) + 1;
    const y = @workItemId(1) + 1;
    const around = tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1];
    const column = left + @as(i32, @intCast(x - 1));
    const row = top + @as(i32, @intCast(y - 1));
    if (column < grid.width and row < grid.height) {
        next[@intCast(row * grid.width + column)] = tile[y][x] + rate * (around - 4 * tile[y][x]);
    }
}
