const std = @import("std");
const Case = @import("support/Case.zig");

export fn case_slices(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var values: [8]i32 = t.inputs[0..8].*;
    std.mem.swap(i32, &values[0], &values[t.bits(0) % 8]);
    std.mem.reverse(i32, values[2..]);
    t.put(@src(), values[0] * 1000 + values[3]);
    t.put(@src(), std.mem.eql(i32, values[0..2], t.inputs[0..2]));
    t.put(@src(), std.mem.indexOfScalar(i32, &values, t.int(5)) orelse 99);
    t.put(@src(), std.mem.max(i32, &values));
    t.put(@src(), std.mem.min(i32, &values));
    t.put(@src(), comptime std.mem.eql(u8, "x", "x"));
}

export fn case_bytes(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const word = t.bits(0);
    const bytes = std.mem.asBytes(&word);
    t.put(@src(), bytes[t.bits(1) % 4]);
    t.put(@src(), std.mem.readInt(u16, bytes[1..3], .big));
    var buffer = std.mem.zeroes([6]u8);
    std.mem.writeInt(u32, buffer[1..5], word, .little);
    t.put(@src(), buffer[t.bits(1) % 6]);
    t.put(@src(), std.mem.alignForward(u32, word >> 4, 64));
}

export fn case_helpers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    std.debug.assert(t.int(0) != 0);
    t.put(@src(), std.meta.Child([*]f16) == f16);
    t.put(@src(), std.mem.zeroes(extern struct { a: u8, b: f32 }).b);
}
