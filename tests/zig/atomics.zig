const Case = @import("support/Case.zig");

var words: [64]u32 addrspace(.shared) = undefined;
var signed: i32 addrspace(.global) = 0;
var wide: u64 = 1;
var real: f64 = 0;
var small: [4]u8 align(4) = @splat(0);

export fn case_operations(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const word = &words[@workItemId(0)];
    @atomicStore(u32, word, t.bits(0), .monotonic);
    inline for (.{ .Add, .Sub, .And, .Or, .Xor, .Max, .Min, .Nand, .Xchg }, 0..) |operation, k| {
        t.put(@src(), @atomicRmw(u32, word, operation, t.bits(k % 7 + 1), .monotonic));
    }
    t.put(@src(), @atomicLoad(u32, word, .monotonic));
}

export fn case_types(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), @atomicRmw(i32, &signed, .Min, t.int(0), .acq_rel));
    t.put(@src(), @atomicRmw(u64, &wide, .Add, t.bits(0), .seq_cst));
    t.put(@src(), @atomicRmw(f64, &real, .Add, t.real(0), .monotonic));
    t.put(@src(), @atomicRmw(u8, &small[t.bits(0) % 4], .Add, 3, .monotonic));
}

export fn case_exchange(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var seen = @atomicLoad(u64, &wide, .acquire);
    while (@cmpxchgWeak(u64, &wide, seen, seen *% 3 +% t.bits(0), .release, .monotonic)) |now| seen = now;
    t.put(@src(), seen);
    t.put(@src(), @cmpxchgStrong(i32, &signed, 0, t.int(0), .seq_cst, .seq_cst) orelse 1000);
}
