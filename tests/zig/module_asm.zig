comptime {
    asm (".extern .shared .align 16 .b8 scratch[];");
}

// launch: reverse<<<1, 32, 128>>>(*u32[32]=0..999)
export fn reverse(values: [*]u32) callconv(.kernel) void {
    const staged = asm ("cvta.shared.u64 %[r], scratch;"
        : [r] "=l" (-> [*]u32),
    );
    const tid = @workItemId(0);
    staged[tid] = values[tid];
    asm volatile ("bar.sync 0;" ::: .{ .memory = true });
    values[tid] = staged[31 - tid];
}
