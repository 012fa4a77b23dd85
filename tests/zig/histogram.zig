// launch: histogram<<<3, 96>>>([]u8[2000]=0..256, *u32[256])
const gpu = @import("support/gpu.zig");

var counts: [256]u32 addrspace(.shared) = undefined;

export fn histogram(bytes: []const u8, bins: *addrspace(.global) [256]u32) callconv(.kernel) void {
    var bin = @workItemId(0);
    while (bin < counts.len) : (bin += @workGroupSize(0)) counts[bin] = 0;
    gpu.syncThreads();

    var i: usize = gpu.globalId();
    while (i < bytes.len) : (i += gpu.gridSize()) {
        _ = @atomicRmw(u32, &counts[bytes[i]], .Add, 1, .monotonic);
    }
    gpu.syncThreads();

    bin = @workItemId(0);
    while (bin < counts.len) : (bin += @workGroupSize(0)) {
        if (counts[bin] != 0) _ = @atomicRmw(u32, &bins[bin], .Add, counts[bin], .monotonic);
    }
}
