// launch: spans<<<1, 32>>>(*i32[384]=0..100, *u8[384])

fn Stack(comptime T: type, comptime capacity: usize) type {
    return struct {
        items: [capacity]T = undefined,
        len: usize = 0,

        const Self = @This();
        pub const empty: Self = .{};

        pub fn push(self: *Self, item: T) error{Overflow}!void {
            if (self.len == capacity) return error.Overflow;
            self.items[self.len] = item;
            self.len += 1;
        }

        pub fn pop(self: *Self) ?T {
            if (self.len == 0) return null;
            self.len -= 1;
            return self.items[self.len];
        }

        pub fn peek(self: *const Self) ?*const T {
            return if (self.len > 0) &self.items[self.len - 1] else null;
        }
    };
}

const days = 12;

/// For each day, how many days in a row the price has been no higher.
export fn spans(prices: [*]const [days]i32, result: [*][days]u8) callconv(.kernel) void {
    const tid = @workItemId(0);
    var higher: Stack(struct { day: u8, price: i32 }, 4) = .empty;
    for (prices[tid], &result[tid], 0..) |price, *span, index| {
        const day: u8 = @intCast(index);
        while (higher.peek()) |top| {
            if (top.price > price) break;
            _ = higher.pop();
        }
        span.* = if (higher.peek()) |top| day - top.day else day + 1;
        higher.push(.{ .day = day, .price = price }) catch {
            span.* = 255;
        };
    }
}
