const std = @import("std");
const Case = @import("support/Case.zig");

fn lop3(comptime table: u8, a: u32, b: u32, c: u32) u32 {
    return asm (std.fmt.comptimePrint("lop3.b32 %[d], %[a], %[b], %[c], 0x{x};", .{table})
        : [d] "=r" (-> u32),
        : [a] "r" (a),
          [b] "r" (b),
          [c] "r" (c),
    );
}

fn shuffle(comptime mode: enum { up, down, bfly }, value: u32, comptime by: u5) u32 {
    const text = std.fmt.comptimePrint("{{ shfl.sync.{s}.b32 %[d], %[a], {d}, {}, -1; }}", .{ @tagName(mode), by, if (mode == .up) 0 else 31 });
    return asm volatile (text
        : [d] "=r" (-> u32),
        : [a] "r" (value),
    );
}

export fn case_formatted(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), lop3(0xe8, t.bits(0), t.bits(1), t.bits(2)));
    t.put(@src(), shuffle(.up, t.bits(0), 3));
    t.put(@src(), shuffle(.bfly, t.bits(0), 17));
}
