pub const gpu = @import("gpu.zig");

pub const margin = 2 * gpu.warp_size;

pub fn Interval(comptime T: type) type {
    return struct {
        low: T,
        high: T,

        pub fn around(centre: T, reach: T) @This() {
            return .{ .low = centre - reach, .high = centre + reach };
        }

        pub fn holds(interval: @This(), value: T) bool {
            return interval.low <= value and value <= interval.high;
        }
    };
}
