// launch: bitonic_sort<<<2, 64>>>(*i32[128]=-500..500, u8=1)
// launch: bitonic_sort<<<1, 64>>>(*i32[64]=-500..500, u8=0)

extern fn @"llvm.nvvm.barrier.cta.sync.aligned.all"(id: u32) void;
extern fn @"llvm.nvvm.read.ptx.sreg.tid.x"() u32;
extern fn @"llvm.nvvm.read.ptx.sreg.ctaid.x"() u32;

const barrier = @"llvm.nvvm.barrier.cta.sync.aligned.all";
const size = 64;
var keys: [size]i32 addrspace(.shared) = undefined;

fn order(low: *addrspace(.shared) i32, high: *addrspace(.shared) i32) void {
    const a, const b = .{ low.*, high.* };
    low.* = @min(a, b);
    high.* = @max(a, b);
}

export fn bitonic_sort(data: [*]addrspace(.global) i32, ascending: bool) callconv(.kernel) void {
    const tid = @"llvm.nvvm.read.ptx.sreg.tid.x"();
    const mine = &data[@"llvm.nvvm.read.ptx.sreg.ctaid.x"() * size + tid];
    keys[tid] = mine.*;
    barrier(0);
    var run: u32 = 2;
    while (run <= size) : (run *= 2) {
        var gap = run / 2;
        while (gap > 0) : (gap /= 2) {
            const partner = tid ^ gap;
            if (partner > tid) {
                if ((tid & run == 0) == ascending) order(&keys[tid], &keys[partner]) else order(&keys[partner], &keys[tid]);
            }
            barrier(0);
        }
    }
    mine.* = keys[tid];
}
