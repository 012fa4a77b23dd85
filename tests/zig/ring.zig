// launch: moving_average<<<1, 16>>>(*f32[320]=-10..10, *f32[320], u32=20)
const std = @import("std");

fn Ring(comptime T: type, comptime size: comptime_int) type {
    comptime std.debug.assert(std.math.isPowerOfTwo(size));
    const Index = std.math.IntFittingRange(0, size - 1);
    return struct {
        slots: [size]T = @splat(0),
        head: Index = 0,
        filled: u8 = 0,

        const Iterator = struct {
            ring: *const Ring(T, size),
            seen: u8 = 0,

            fn next(it: *Iterator) ?T {
                if (it.seen == it.ring.filled) return null;
                defer it.seen += 1;
                return it.ring.slots[it.ring.head -% 1 -% @as(Index, @truncate(it.seen))];
            }
        };

        fn write(ring: *@This(), value: T) void {
            ring.slots[ring.head] = value;
            ring.head +%= 1;
            ring.filled = @min(ring.filled + 1, size);
        }

        fn newestFirst(ring: *const @This()) Iterator {
            return .{ .ring = ring };
        }
    };
}

export fn moving_average(signal: [*]const f32, smooth: [*]f32, length: u32) callconv(.kernel) void {
    const start = @workItemId(0) * length;
    var window = Ring(f32, 4){};
    for (signal[start .. start + length], smooth[start..]) |sample, *average| {
        window.write(sample);
        var sum: f32 = 0;
        var it = window.newestFirst();
        while (it.next()) |value| sum += value;
        average.* = sum / @as(f32, @floatFromInt(window.filled));
    }
}
