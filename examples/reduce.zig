//! Sums an array in three steps: shuffles within each warp, shared memory within each block, one atomic per block.

const block_size = 256;
const warp_size = 32;
const warps = block_size / warp_size;

var warp_sums: [warps]f32 addrspace(.shared) = undefined;

extern fn @"llvm.nvvm.read.ptx.sreg.nctaid.x"() u32;

fn shuffleDown(value: f32, comptime distance: u32) f32 {
    return asm volatile ("shfl.sync.down.b32 %[other], %[value], %[distance], 31, -1;"
        : [other] "=f" (-> f32),
        : [value] "f" (value),
          [distance] "n" (distance),
    );
}

fn warpSum(value: f32) f32 {
    var sum = value;
    inline for (.{ 16, 8, 4, 2, 1 }) |distance| sum += shuffleDown(sum, distance);
    return sum;
}

/// Only thread 0 gets the sum.
fn blockSum(value: f32) f32 {
    const lane = @workItemId(0) % warp_size;
    const warp = @workItemId(0) / warp_size;

    const sum = warpSum(value);
    if (lane == 0) warp_sums[warp] = sum;
    asm volatile ("bar.sync 0;" ::: .{ .memory = true });

    return if (warp == 0) warpSum(if (lane < warps) warp_sums[lane] else 0) else sum;
}

/// Launch with `block_size` threads per block, and `total` set to zero.
export fn reduce_sum(input: [*]const f32, total: *f32, n: u32) callconv(.kernel) void {
    var sum: f32 = 0;
    var i = @workGroupId(0) * block_size + @workItemId(0);
    while (i < n) : (i += @"llvm.nvvm.read.ptx.sreg.nctaid.x"() * block_size) sum += input[i];
    sum = blockSum(sum);
    if (@workItemId(0) == 0) _ = @atomicRmw(f32, total, .Add, sum, .monotonic);
}
