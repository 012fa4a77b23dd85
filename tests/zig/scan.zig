// launch: inclusive_scan<<<2, 64>>>([]i32[120]=-100..100)
// launch: exclusive_scan<<<1, 64>>>(*u32[128]=0..50, *u32[1])
const gpu = @import("support/gpu.zig");

const block = 64;
var buffers: [2][block]i32 addrspace(.shared) = undefined;
var tree: [2 * block]u32 addrspace(.shared) = undefined;

/// Hillis and Steele's scan, within each block.
export fn inclusive_scan(values: []i32) callconv(.kernel) void {
    const tid = @workItemId(0);
    const i = gpu.globalId();
    var from: u1 = 0;
    buffers[from][tid] = if (i < values.len) values[i] else 0;
    gpu.syncThreads();
    comptime var step = 1;
    inline while (step < block) : (step *= 2) {
        const earlier = if (tid >= step) buffers[from][tid - step] else 0;
        buffers[~from][tid] = buffers[from][tid] + earlier;
        from ^= 1;
        gpu.syncThreads();
    }
    if (i < values.len) values[i] = buffers[from][tid];
}

/// Blelloch's scan, of two values a thread.
export fn exclusive_scan(values: *[2 * block]u32, total: ?*u32) callconv(.kernel) void {
    const tid = @workItemId(0);
    for (0..2) |k| tree[2 * tid + k] = values[2 * tid + k];
    var stride: u32 = 1;
    while (stride <= block) : (stride <<= 1) {
        gpu.syncThreads();
        const right = (tid + 1) * stride * 2 - 1;
        if (right < tree.len) tree[right] += tree[right - stride];
    }
    if (tid == 0) {
        if (total) |sum| sum.* = tree[tree.len - 1];
        tree[tree.len - 1] = 0;
    }
    stride = block;
    while (stride != 0) : (stride >>= 1) {
        gpu.syncThreads();
        const right = (tid + 1) * stride * 2 - 1;
        if (right >= tree.len) continue;
        const left = tree[right - stride];
        tree[right - stride] = tree[right];
        tree[right] += left;
    }
    gpu.syncThreads();
    for (0..2) |k| values[2 * tid + k] = tree[2 * tid + k];
}
