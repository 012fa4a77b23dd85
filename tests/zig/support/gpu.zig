//! What a project keeps in one file for all its kernels.

pub const warp_size = 32;

pub inline fn globalId() u32 {
    return @workGroupId(0) * @workGroupSize(0) + @workItemId(0);
}

pub inline fn gridSize() u32 {
    const blocks = asm ("mov.u32 %[r], %%nctaid.x;"
        : [r] "=r" (-> u32),
    );
    return blocks * @workGroupSize(0);
}

pub inline fn syncThreads() void {
    asm volatile ("bar.sync 0;" ::: .{ .memory = true });
}
