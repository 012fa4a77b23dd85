//! Values that threads share.

const std = @import("std.zig");
const AtomicOrder = std.lang.AtomicOrder;

/// A `T` that is read and written only by atomic operations.
pub fn Value(comptime T: type) type {
    return extern struct {
        /// The value itself. Using it directly is not atomic.
        raw: T,

        const Self = @This();
        const Bit = std.math.Log2Int(T);

        /// One that starts as `value`.
        pub fn init(value: T) Self {
            return .{ .raw = value };
        }

        /// Reads the value.
        pub inline fn load(self: *const Self, comptime order: AtomicOrder) T {
            return @atomicLoad(T, &self.raw, order);
        }

        /// Writes the value.
        pub inline fn store(self: *Self, value: T, comptime order: AtomicOrder) void {
            @atomicStore(T, &self.raw, value, order);
        }

        /// Writes `new` and returns null if the value is `expected`. Otherwise returns the value.
        pub inline fn cmpxchgStrong(self: *Self, expected: T, new: T, comptime success: AtomicOrder, comptime failure: AtomicOrder) ?T {
            return @cmpxchgStrong(T, &self.raw, expected, new, success, failure);
        }

        /// As `cmpxchgStrong`, but may fail for no reason.
        pub inline fn cmpxchgWeak(self: *Self, expected: T, new: T, comptime success: AtomicOrder, comptime failure: AtomicOrder) ?T {
            return @cmpxchgWeak(T, &self.raw, expected, new, success, failure);
        }

        /// Combines the value with `operand` by `op`, and returns the old value.
        pub inline fn rmw(self: *Self, comptime op: std.lang.AtomicRmwOp, operand: T, comptime order: AtomicOrder) T {
            return @atomicRmw(T, &self.raw, op, operand, order);
        }

        /// Writes `operand`, and returns the old value.
        pub inline fn swap(self: *Self, operand: T, comptime order: AtomicOrder) T {
            return self.rmw(.Xchg, operand, order);
        }

        /// Adds `operand`, and returns the old value.
        pub inline fn fetchAdd(self: *Self, operand: T, comptime order: AtomicOrder) T {
            return self.rmw(.Add, operand, order);
        }

        /// Subtracts `operand`, and returns the old value.
        pub inline fn fetchSub(self: *Self, operand: T, comptime order: AtomicOrder) T {
            return self.rmw(.Sub, operand, order);
        }

        /// Writes `operand` if it is less, and returns the old value.
        pub inline fn fetchMin(self: *Self, operand: T, comptime order: AtomicOrder) T {
            return self.rmw(.Min, operand, order);
        }

        /// Writes `operand` if it is greater, and returns the old value.
        pub inline fn fetchMax(self: *Self, operand: T, comptime order: AtomicOrder) T {
            return self.rmw(.Max, operand, order);
        }

        /// Keeps only the bits of `operand`, and returns the old value.
        pub inline fn fetchAnd(self: *Self, operand: T, comptime order: AtomicOrder) T {
            return self.rmw(.And, operand, order);
        }

        /// Writes `~(value & operand)`, and returns the old value.
        pub inline fn fetchNand(self: *Self, operand: T, comptime order: AtomicOrder) T {
            return self.rmw(.Nand, operand, order);
        }

        /// Sets the bits of `operand`, and returns the old value.
        pub inline fn fetchOr(self: *Self, operand: T, comptime order: AtomicOrder) T {
            return self.rmw(.Or, operand, order);
        }

        /// Flips the bits of `operand`, and returns the old value.
        pub inline fn fetchXor(self: *Self, operand: T, comptime order: AtomicOrder) T {
            return self.rmw(.Xor, operand, order);
        }

        /// Sets one bit, and returns what it was.
        pub inline fn bitSet(self: *Self, bit: Bit, comptime order: AtomicOrder) u1 {
            return @intFromBool(self.fetchOr(mask(bit), order) & mask(bit) != 0);
        }

        /// Clears one bit, and returns what it was.
        pub inline fn bitReset(self: *Self, bit: Bit, comptime order: AtomicOrder) u1 {
            return @intFromBool(self.fetchAnd(~mask(bit), order) & mask(bit) != 0);
        }

        /// Flips one bit, and returns what it was.
        pub inline fn bitToggle(self: *Self, bit: Bit, comptime order: AtomicOrder) u1 {
            return @intFromBool(self.fetchXor(mask(bit), order) & mask(bit) != 0);
        }

        inline fn mask(bit: Bit) T {
            return @as(T, 1) << bit;
        }
    };
}

/// Marks a turn of a loop that waits for another thread. PTX has no instruction for it.
pub inline fn spinLoopHint() void {}
