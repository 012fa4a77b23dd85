// launch: reduce<<<1, 128>>>([]f32[100]=-8..8, *f32[1])
// launch: reduce<<<1, 1024>>>([]f32[1024]=-8..8, *f32[1])

var partial: [1024]f32 addrspace(.shared) = undefined;

fn threadIdX() u32 {
    return asm volatile ("mov.u32 \t%[r], %tid.x;"
        : [r] "=r" (-> u32),
    );
}

export fn reduce(data: []const f32, sum: *f32) callconv(.kernel) void {
    const sums: *[1024]f32 = @addrSpaceCast(&partial);
    const tid = threadIdX();
    sums[tid] = if (tid < data.len) data[tid] else 0;
    asm volatile ("bar.sync \t0;");
    var half = @workGroupSize(0) / 2;
    while (half > 0) : (half >>= 1) {
        if (tid < half) sums[tid] += sums[tid + half];
        asm volatile ("bar.sync \t0;");
    }
    if (tid == 0) sum.* = sums[0];
}
