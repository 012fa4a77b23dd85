// launch: collatz<<<1, 32>>>([]u32[30]=1..500)
// for zig: pub fn main => fn main
const std = @import("std");
const builtin = @import("builtin");

const is_device = builtin.cpu.arch == .nvptx64;

fn steps(start: u32) u32 {
    var n: u64 = start;
    var count: u32 = 0;
    while (n != 1) : (count += 1) n = if (n % 2 == 0) n / 2 else 3 * n + 1;
    if (!is_device) std.debug.print("{d} takes {d} steps\n", .{ start, count });
    return count;
}

fn kernel(numbers: []u32) callconv(.kernel) void {
    if (@workItemId(0) < numbers.len) numbers[@workItemId(0)] = steps(numbers[@workItemId(0)]);
}

comptime {
    if (is_device) @export(&kernel, .{ .name = "collatz" });
}

pub fn main() !void {
    var arena = std.heap.ArenaAllocator.init(std.heap.page_allocator);
    defer arena.deinit();
    var counts: std.ArrayList(u32) = .empty;
    for (1..10) |n| try counts.append(arena.allocator(), steps(@intCast(n)));
    std.log.info("{any}", .{counts.items});
}

test "27 takes long" {
    try std.testing.expectEqual(111, steps(27));
}
