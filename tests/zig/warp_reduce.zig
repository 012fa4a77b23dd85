// launch: sum_i32<<<2, 128>>>([]i32[250]=-1000..1000, *i32[2])
// launch: max_f32<<<2, 128>>>([]f32[250]=-1000..1000, *f32[2])
const gpu = @import("support/gpu.zig");

const Operation = enum {
    sum,
    max,

    fn apply(comptime operation: Operation, a: anytype, b: @TypeOf(a)) @TypeOf(a) {
        return switch (operation) {
            .sum => a + b,
            .max => @max(a, b),
        };
    }
};

fn shuffleDown(value: anytype, distance: u32) @TypeOf(value) {
    const moved = asm volatile ("shfl.sync.down.b32 %[to], %[from], %[by], 31, 0xffffffff;"
        : [to] "=r" (-> u32),
        : [from] "r" (@as(u32, @bitCast(value))),
          [by] "r" (distance),
    );
    return @bitCast(moved);
}

fn reduceBlock(comptime T: type, comptime operation: Operation, values: []const T, neutral: T, results: [*]T) void {
    const shared = struct {
        var of_warps: [4]T addrspace(.shared) = undefined;
    };
    const tid = @workItemId(0);
    var value = if (gpu.globalId() < values.len) values[gpu.globalId()] else neutral;
    var distance: u32 = gpu.warp_size / 2;
    while (distance > 0) : (distance /= 2) value = operation.apply(value, shuffleDown(value, distance));
    if (tid % gpu.warp_size == 0) shared.of_warps[tid / gpu.warp_size] = value;
    gpu.syncThreads();
    if (tid != 0) return;
    for (1..shared.of_warps.len) |warp| value = operation.apply(value, shared.of_warps[warp]);
    results[@workGroupId(0)] = value;
}

export fn sum_i32(values: []const i32, results: [*]i32) callconv(.kernel) void {
    reduceBlock(i32, .sum, values, 0, results);
}

export fn max_f32(values: []const f32, results: [*]f32) callconv(.kernel) void {
    reduceBlock(f32, .max, values, -1e30, results);
}
