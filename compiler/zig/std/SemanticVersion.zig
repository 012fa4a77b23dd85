//! A version such as 0.17.1.

const Order = @import("math.zig").Order;

major: usize,
minor: usize,
patch: usize,
pre: ?[]const u8 = null,
build: ?[]const u8 = null,

/// Which is the later. A pre-release comes before its release.
pub fn order(a: @This(), b: @This()) Order {
    for ([_]usize{ a.major, a.minor, a.patch }, [_]usize{ b.major, b.minor, b.patch }) |x, y| {
        if (x != y) return if (x < y) .lt else .gt;
    }
    if (a.pre != null and b.pre != null) @libraryLacks("the order of two pre-releases");
    return if (a.pre != null) .lt else if (b.pre != null) .gt else .eq;
}
