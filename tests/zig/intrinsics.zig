const Case = @import("support/Case.zig");

const nvvm = struct {
    extern fn @"llvm.nvvm.read.ptx.sreg.ntid.x"() i32;
    extern fn @"llvm.nvvm.read.ptx.sreg.nctaid.x"() u32;
    extern fn @"llvm.nvvm.read.ptx.sreg.laneid"() u32;
    extern fn @"llvm.nvvm.barrier0"() void;
    extern fn @"llvm.nvvm.bar.warp.sync"(mask: u32) void;
    extern fn @"llvm.nvvm.shfl.sync.down.i32"(mask: u32, value: i32, by: u32, clamp: u32) i32;
    extern fn @"llvm.nvvm.prmt"(a: u32, b: u32, selector: u32) u32;
    extern fn @"llvm.nvvm.mulhi.ui"(a: u32, b: u32) u32;
    extern fn @"llvm.nvvm.rsqrt.approx.f"(x: f32) f32;
    extern fn @"llvm.nvvm.sin.approx.f"(x: f32) f32;
    extern fn @"llvm.nvvm.lg2.approx.f"(x: f32) f32;
    extern fn @"llvm.nvvm.membar.gl"() void;
};

var row: [64]i32 addrspace(.shared) = undefined;

export fn case_registers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), nvvm.@"llvm.nvvm.read.ptx.sreg.ntid.x"());
    t.put(@src(), nvvm.@"llvm.nvvm.read.ptx.sreg.nctaid.x"());
    t.put(@src(), nvvm.@"llvm.nvvm.read.ptx.sreg.laneid"());
    t.put(@src(), @workItemId(1) + @workGroupId(2) + @workGroupSize(2));
}

export fn case_together(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    row[@workItemId(0)] = nvvm.@"llvm.nvvm.shfl.sync.down.i32"(0xffffffff, t.int(0), 2, 31);
    nvvm.@"llvm.nvvm.bar.warp.sync"(0xffffffff);
    nvvm.@"llvm.nvvm.membar.gl"();
    nvvm.@"llvm.nvvm.barrier0"();
    t.put(@src(), row[63 - @workItemId(0)]);
}

export fn case_arithmetic(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), nvvm.@"llvm.nvvm.prmt"(t.bits(0), t.bits(1), 0x5140));
    t.put(@src(), nvvm.@"llvm.nvvm.mulhi.ui"(t.bits(0), t.bits(1)));
    t.put(@src(), nvvm.@"llvm.nvvm.rsqrt.approx.f"(@abs(t.real(0))));
    t.put(@src(), nvvm.@"llvm.nvvm.sin.approx.f"(t.real(0)));
    t.put(@src(), nvvm.@"llvm.nvvm.lg2.approx.f"(@abs(t.real(0))));
}
