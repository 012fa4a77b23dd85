const Case = @import("support/Case.zig");
const geometry = @import("support/geometry.zig");
const Interval = @import("support/geometry.zig").Interval;

comptime {
    _ = @import("support/fill.zig");
}

export fn case_other_files(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const interval: Interval(i32) = .around(t.int(0), geometry.margin);
    t.put(@src(), interval.holds(t.int(1)));
    t.put(@src(), geometry.gpu.globalId());
    t.put(@src(), geometry.Interval(i32) == @TypeOf(interval));
}
