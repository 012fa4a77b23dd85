// launch: keep_positive<<<2, 64>>>([]i32[128]=-50..50, *i32[128], *u32[1])

fn ballot(vote: bool) u32 {
    return asm volatile (
        \\{
        \\  .reg .pred p;
        \\  setp.ne.u32 p, %[vote], 0;
        \\  vote.sync.ballot.b32 %[mask], p, 0xffffffff;
        \\}
        : [mask] "=r" (-> u32),
        : [vote] "r" (@as(u32, @intFromBool(vote))),
    );
}

extern fn @"llvm.nvvm.shfl.sync.idx.i32"(u32, u32, u32, u32) u32;

export fn keep_positive(values: []const i32, kept: [*]i32, count: *u32) callconv(.kernel) void {
    const i = @workGroupId(0) * @workGroupSize(0) + @workItemId(0);
    const lane: u5 = @truncate(@workItemId(0));
    const keeps = i < values.len and values[i] > 0;
    const mask = ballot(keeps);
    var base: u32 = 0;
    if (lane == 0) base = @atomicRmw(u32, count, .Add, @popCount(mask), .monotonic);
    base = @"llvm.nvvm.shfl.sync.idx.i32"(0xffffffff, base, 0, 0x1f);
    if (keeps) kept[base + @popCount(mask & ((@as(u32, 1) << lane) - 1))] = values[i];
}
