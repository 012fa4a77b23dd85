// launch: life<<<1, 32>>>(*u64[32]=0..9000000000000000000, u32=3)
const gpu = @import("support/gpu.zig");

var board: [32]u64 addrspace(.shared) = undefined;

fn isAlive(row: u5, column: u6) bool {
    return board[row] >> column & 1 != 0;
}

export fn life(rows: *[32]u64, generations: u32) callconv(.kernel) void {
    const y: u5 = @intCast(@workItemId(0));
    for (0..generations) |_| {
        board[y] = rows[y];
        gpu.syncThreads();
        defer gpu.syncThreads();
        var next: u64 = 0;
        for (0..64) |column| {
            const x: u6 = @intCast(column);
            var neighbours: u4 = 0;
            for ([_]u5{ y -% 1, y, y +% 1 }) |row| {
                for ([_]u6{ x -% 1, x, x +% 1 }) |beside| neighbours += @intFromBool(isAlive(row, beside));
            }
            const lives: u64 = switch (neighbours) {
                3 => 1,
                4 => @intFromBool(isAlive(y, x)),
                0...2, 5...15 => 0,
            };
            next |= lives << x;
        }
        rows[y] = next;
    }
}
