const Case = @import("support/Case.zig");

export var launches: u32 addrspace(.global) = 7;
export var weights: [3]f32 = .{ 0.5, 1, -2 };
export const limits: extern struct { low: i16, high: i64 } = .{ .low = -2, .high = 300 };
var cursor: *const i32 = &steps[1];
const steps = [_]i32{ 5, 50, 500 };

fn ticket() u32 {
    const state = struct {
        var next: u32 = 100;
    };
    return @atomicRmw(u32, &state.next, .Add, 1, .monotonic);
}

export fn case_exported(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), @atomicRmw(u32, &launches, .Add, 2, .monotonic));
    t.put(@src(), weights[t.bits(0) % 3]);
    t.put(@src(), limits.high + limits.low);
}

export fn case_private(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), ticket());
    t.put(@src(), cursor.*);
    if (@workItemId(0) == 63) cursor = &steps[2];
}
