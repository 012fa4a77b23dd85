/// É.
const @"é" = 'é';
const Mode = enum(u8) { low, high = 4 };
var tile: [32]u32 addrspace(.shared) = undefined;

fn Pair(comptime T: type) type {
    return struct {
        parts: [2]T = .{ 1, 0x2 },
        fn first(self: *const @This(), mode: Mode) ?T {
            return switch (mode) { .low => null, else => self.parts[0] };
        }
    };
}

export fn k(out: [*]u32, mode: Mode) callconv(.kernel) void {
    const pair: Pair(u32) = .{};
    defer out[1] = tile[0];
    for (out[2..4], 0..) |*each, index| each.* +%= @intCast(index + @"é");
    tile[@workItemId(0)] = pair.first(mode) orelse asm (
        \\mov.u32 %[r], 1;
        \\popc.b32 %[r], %[r];
        : [r] "=r" (-> u32),
    );
}
