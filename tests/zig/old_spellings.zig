// launch: reduce<<<1, 128>>>([]f32[100]=-8..8, *f32[1])
// launch: reverse<<<1, 64>>>(*u32[64]=0..1000)
// for zig: callconv(.PtxKernel) => callconv(.kernel)
// for zig: callconv(.Kernel) => callconv(.kernel)
// for zig: sums = @addrSpaceCast(.generic, &partial) => sums: *[1024]f32 = @addrSpaceCast(&partial)
// for zig: ::: "memory" => ::: .{ .memory = true }

var partial: [1024]f32 addrspace(.shared) = undefined;
var staged: [64]u32 addrspace(.shared) = undefined;

export fn reduce(data: []const f32, sum: *f32) callconv(.PtxKernel) void {
    const sums = @addrSpaceCast(.generic, &partial);
    const tid = asm volatile ("mov.u32 \t%[r], %tid.x;"
        : [r] "=r" (-> u32),
    );
    sums[tid] = if (tid < data.len) data[tid] else 0;
    asm volatile ("bar.sync \t0;");
    var half = @workGroupSize(0) / 2;
    while (half > 0) : (half >>= 1) {
        if (tid < half) sums[tid] += sums[tid + half];
        asm volatile ("bar.sync \t0;");
    }
    if (tid == 0) sum.* = sums[0];
}

export fn reverse(values: *[64]u32) callconv(.Kernel) void {
    const tid = @workItemId(0);
    staged[tid] = values[tid];
    asm volatile ("bar.sync 0;" ::: "memory");
    values[tid] = staged[63 - tid];
}
