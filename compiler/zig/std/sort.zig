//! Orders for `std.mem.sort`.

/// The comparison that puts the least `T` first.
pub fn asc(comptime T: type) fn (void, T, T) bool {
    return struct {
        fn isLess(_: void, a: T, b: T) bool {
            return a < b;
        }
    }.isLess;
}

/// The comparison that puts the greatest `T` first.
pub fn desc(comptime T: type) fn (void, T, T) bool {
    return struct {
        fn isGreater(_: void, a: T, b: T) bool {
            return a > b;
        }
    }.isGreater;
}

/// Sorts by insertion, which keeps equal items in their order.
pub const insertion = @import("mem.zig").sort;
