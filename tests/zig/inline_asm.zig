const Case = @import("support/Case.zig");

var row: [64]u32 addrspace(.shared) = undefined;

fn special(comptime name: []const u8) u32 {
    return asm ("mov.u32 %[r], %" ++ name ++ ";"
        : [r] "=r" (-> u32),
    );
}

export fn case_registers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), special("tid.x"));
    t.put(@src(), special("%ctaid.x"));
    t.put(@src(), special("laneid"));
}

export fn case_operands(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), asm ("mad.wide.s32 %[d], %[a], %[b], %[c];"
        : [d] "=l" (-> i64),
        : [a] "r" (t.int(0)),
          [b] "r" (t.int(1)),
          [c] "l" (@as(i64, t.bits(0))),
    ));
    t.put(@src(), asm ("fma.rn.f32 %[d], %[a], %[a], %[a];"
        : [d] "=f" (-> f32),
        : [a] "f" (t.real(0)),
    ));
    t.put(@src(), asm ("cvt.rn.f16.f64 %[d], %[a];"
        : [d] "=h" (-> f16),
        : [a] "d" (@as(f64, t.real(0)) / 3),
    ));
    t.put(@src(), asm ("shl.b32 %[d], %[a], %[by];"
        : [d] "=r" (-> u32),
        : [a] "r" (t.bits(0)),
          [by] "n" (@as(u32, 5)),
    ));
}

export fn case_several_outputs(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var low = t.bits(0);
    var high: u32 = undefined;
    asm volatile (
        \\add.cc.u32 %[low], %[low], %[addend];
        \\addc.u32 %[high], 0, 0;
        : [low] "+r" (low),
          [high] "=r" (high),
        : [addend] "r" (t.bits(1)),
    );
    t.put(@src(), low);
    t.put(@src(), high);
}

export fn case_memory(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const offset: u32 = @intCast(@intFromPtr(&row[@workItemId(0)]));
    asm volatile ("st.shared.u32 [%[to]], %[value];"
        :
        : [to] "r" (offset),
          [value] "r" (t.bits(0)),
        : .{ .memory = true });
    asm volatile ("bar.sync 0;" ::: .{ .memory = true });
    t.put(@src(), row[63 - @workItemId(0)]);
}
