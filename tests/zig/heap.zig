// launch: nearest<<<1, 16>>>([]f32[50]=-20..20, *f32[16]=-20..20, *u32[64])
const std = @import("std");

fn BoundedHeap(comptime T: type, comptime limit: usize, comptime before: fn (T, T) bool) type {
    return struct {
        items: [limit]T = undefined,
        count: usize = 0,

        fn offer(heap: *@This(), item: T) void {
            if (heap.count < limit) {
                var child = heap.count;
                heap.items[child] = item;
                heap.count += 1;
                while (child > 0 and before(heap.items[(child - 1) / 2], heap.items[child])) : (child = (child - 1) / 2) {
                    std.mem.swap(T, &heap.items[child], &heap.items[(child - 1) / 2]);
                }
            } else if (before(item, heap.items[0])) {
                heap.items[0] = item;
                heap.sink(0);
            }
        }

        fn sink(heap: *@This(), parent: usize) void {
            var last = parent;
            for ([_]usize{ 2 * parent + 1, 2 * parent + 2 }) |child| {
                if (child < heap.count and before(heap.items[last], heap.items[child])) last = child;
            }
            if (last == parent) return;
            std.mem.swap(T, &heap.items[parent], &heap.items[last]);
            heap.sink(last);
        }
    };
}

const Neighbour = struct {
    index: u32,
    distance: f32,

    fn isCloser(a: Neighbour, b: Neighbour) bool {
        return a.distance < b.distance;
    }
};

export fn nearest(points: []const f32, queries: [*]const f32, found: [*][4]u32) callconv(.kernel) void {
    const tid = @workItemId(0);
    var best: BoundedHeap(Neighbour, 4, Neighbour.isCloser) = .{};
    for (points, 0..) |point, i| best.offer(.{ .index = @intCast(i), .distance = @abs(point - queries[tid]) });
    for (best.items[0..best.count], 0..) |neighbour, rank| found[tid][rank] = neighbour.index;
}
