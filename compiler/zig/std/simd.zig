//! Making vectors, and moving and searching their lanes.

const std = @import("std.zig");
const Child = std.meta.Child;

fn laneCount(comptime Vector: type) comptime_int {
    return switch (@typeInfo(Vector)) {
        inline .vector, .array => |info| info.len,
        else => @compileError("expected a vector or array, found " ++ @typeName(Vector)),
    };
}

/// The narrowest type for the index of a lane.
pub fn VectorIndex(comptime Vector: type) type {
    return std.math.IntFittingRange(0, laneCount(Vector) - 1);
}

/// The narrowest type for a number of lanes.
pub fn VectorCount(comptime Vector: type) type {
    return std.math.IntFittingRange(0, laneCount(Vector));
}

/// The vector 0, 1, 2 and so on.
pub inline fn iota(comptime T: type, comptime len: usize) @Vector(len, T) {
    return comptime counted: {
        var lanes: [len]T = undefined;
        for (&lanes, 0..) |*lane, i| lane.* = i;
        break :counted lanes;
    };
}

/// `len` lanes of `vector`, from `first` on in steps of `step`, going round at its ends.
fn walk(vector: anytype, comptime len: usize, comptime first: comptime_int, comptime step: comptime_int) @Vector(len, Child(@TypeOf(vector))) {
    var lanes: @Vector(len, Child(@TypeOf(vector))) = undefined;
    inline for (0..len) |i| lanes[i] = vector[@mod(first + @as(comptime_int, i) * step, laneCount(@TypeOf(vector)))];
    return lanes;
}

/// The lanes of `vector` over and over, until there are `len`.
pub fn repeat(comptime len: usize, vector: anytype) @Vector(len, Child(@TypeOf(vector))) {
    return walk(vector, len, 0, 1);
}

/// `count` lanes of `vector`, from `first` on.
pub fn extract(vector: anytype, comptime first: VectorIndex(@TypeOf(vector)), comptime count: VectorCount(@TypeOf(vector))) @Vector(count, Child(@TypeOf(vector))) {
    if (@as(usize, first) + count > laneCount(@TypeOf(vector))) @compileError("the vector has too few lanes");
    return walk(vector, count, first, 1);
}

/// The lanes of `a`, then those of `b`.
pub fn join(a: anytype, b: anytype) @Vector(laneCount(@TypeOf(a)) + laneCount(@TypeOf(b)), Child(@TypeOf(a))) {
    const T = Child(@TypeOf(a));
    return @as([laneCount(@TypeOf(a))]T, a) ++ @as([laneCount(@TypeOf(b))]T, b);
}

/// The first lane of each of `vectors`, then the second of each, and so on.
pub fn interlace(vectors: anytype) @Vector(laneCount(@TypeOf(vectors[0])) * vectors.len, Child(@TypeOf(vectors[0]))) {
    const len = laneCount(@TypeOf(vectors[0])) * vectors.len;
    var lanes: @Vector(len, Child(@TypeOf(vectors[0]))) = undefined;
    inline for (0..len) |i| lanes[i] = vectors[i % vectors.len][i / vectors.len];
    return lanes;
}

/// Deals the lanes of `vector` out to `count` vectors.
pub fn deinterlace(comptime count: usize, vector: anytype) [count]@Vector(laneCount(@TypeOf(vector)) / count, Child(@TypeOf(vector))) {
    const len = laneCount(@TypeOf(vector)) / count;
    var hands: [count]@Vector(len, Child(@TypeOf(vector))) = undefined;
    inline for (0..count) |i| hands[i] = walk(vector, len, i, count);
    return hands;
}

/// The lanes of `vector`, last first.
pub fn reverseOrder(vector: anytype) @TypeOf(vector) {
    return walk(vector, laneCount(@TypeOf(vector)), -1, -1);
}

/// The lanes of `a` from `shift` on, then as many of `b` as fill the vector.
pub fn mergeShift(a: anytype, b: anytype, comptime shift: VectorCount(@TypeOf(a, b))) @TypeOf(a, b) {
    return walk(join(a, b), laneCount(@TypeOf(a, b)), shift, 1);
}

/// Moves each lane `amount` places down, and fills the end with `filler`.
pub fn shiftElementsLeft(vector: anytype, comptime amount: VectorCount(@TypeOf(vector)), filler: Child(@TypeOf(vector))) @TypeOf(vector) {
    return mergeShift(vector, @as(@TypeOf(vector), @splat(filler)), amount);
}

/// Moves each lane `amount` places up, and fills the start with `filler`.
pub fn shiftElementsRight(vector: anytype, comptime amount: VectorCount(@TypeOf(vector)), filler: Child(@TypeOf(vector))) @TypeOf(vector) {
    return mergeShift(@as(@TypeOf(vector), @splat(filler)), vector, laneCount(@TypeOf(vector)) - amount);
}

/// Moves the first `amount` lanes to the end.
pub fn rotateElementsLeft(vector: anytype, comptime amount: VectorCount(@TypeOf(vector))) @TypeOf(vector) {
    return mergeShift(vector, vector, amount);
}

/// Moves the last `amount` lanes to the start.
pub fn rotateElementsRight(vector: anytype, comptime amount: VectorCount(@TypeOf(vector))) @TypeOf(vector) {
    return mergeShift(vector, vector, laneCount(@TypeOf(vector)) - amount);
}

/// The index of the first lane that is true.
pub fn firstTrue(flags: anytype) ?VectorIndex(@TypeOf(flags)) {
    inline for (0..laneCount(@TypeOf(flags))) |i| {
        if (flags[i]) return i;
    }
    return null;
}

/// The index of the last lane that is true.
pub fn lastTrue(flags: anytype) ?VectorIndex(@TypeOf(flags)) {
    return laneCount(@TypeOf(flags)) - 1 - (firstTrue(reverseOrder(flags)) orelse return null);
}

/// How many lanes are true.
pub fn countTrues(flags: anytype) VectorCount(@TypeOf(flags)) {
    var count: VectorCount(@TypeOf(flags)) = 0;
    inline for (0..laneCount(@TypeOf(flags))) |i| count += @intFromBool(flags[i]);
    return count;
}

/// The index of the first lane that is `value`.
pub fn firstIndexOfValue(vector: anytype, value: Child(@TypeOf(vector))) ?VectorIndex(@TypeOf(vector)) {
    return firstTrue(vector == @as(@TypeOf(vector), @splat(value)));
}

/// The index of the last lane that is `value`.
pub fn lastIndexOfValue(vector: anytype, value: Child(@TypeOf(vector))) ?VectorIndex(@TypeOf(vector)) {
    return lastTrue(vector == @as(@TypeOf(vector), @splat(value)));
}

/// How many lanes are `value`.
pub fn countElementsWithValue(vector: anytype, value: Child(@TypeOf(vector))) VectorCount(@TypeOf(vector)) {
    return countTrues(vector == @as(@TypeOf(vector), @splat(value)));
}

/// Combines each lane by `op` with every `hop`th lane before it, or after it if `hop` is negative.
pub fn prefixScan(comptime op: std.lang.ReduceOp, comptime hop: isize, vector: anytype) @TypeOf(vector) {
    if (hop == 0) @compileError("the hop of a scan cannot be 0");
    if (hop < 0) return reverseOrder(prefixScan(op, -hop, reverseOrder(vector)));
    const len = laneCount(@TypeOf(vector));
    // The distance doubles with each round, which sets the order in which floats are rounded.
    var lanes = vector;
    comptime var distance: usize = hop;
    inline while (distance < len) : (distance *= 2) {
        const old = lanes;
        inline for (distance..len) |i| lanes[i] = combine(op, old[i], old[i - distance]);
    }
    return lanes;
}

fn combine(comptime op: std.lang.ReduceOp, a: anytype, b: @TypeOf(a)) @TypeOf(a) {
    return switch (op) {
        .And => a & b,
        .Or => a | b,
        .Xor => a ^ b,
        .Min => @min(a, b),
        .Max => @max(a, b),
        .Add => a + b,
        .Mul => a * b,
    };
}
