//! Slices, bytes and alignment.

const std = @import("std.zig");
const Endian = std.lang.Endian;

/// The number of bits in a byte.
pub const byte_size_in_bits = 8;

// Changing

/// Exchanges the values that `a` and `b` point to.
pub fn swap(comptime T: type, noalias a: *T, noalias b: *T) void {
    const old = a.*;
    a.* = b.*;
    b.* = old;
}

/// Puts `items` in the opposite order.
pub fn reverse(comptime T: type, items: []T) void {
    for (0..items.len / 2) |i| swap(T, &items[i], &items[items.len - 1 - i]);
}

/// Moves the first `amount` items to the end.
pub fn rotate(comptime T: type, items: []T, amount: usize) void {
    reverse(T, items[0..amount]);
    reverse(T, items[amount..]);
    reverse(T, items);
}

/// Copies `source` to the start of `dest`, first item first.
pub fn copyForwards(comptime T: type, dest: []T, source: []const T) void {
    for (0..source.len) |i| dest[i] = source[i];
}

/// Copies `source` to the start of `dest`, last item first.
pub fn copyBackwards(comptime T: type, dest: []T, source: []const T) void {
    for (0..source.len) |i| dest[source.len - 1 - i] = source[source.len - 1 - i];
}

/// Writes `replacement` over each item that is `match`.
pub fn replaceScalar(comptime T: type, items: []T, match: T, replacement: T) void {
    for (items) |*item| {
        if (item.* == match) item.* = replacement;
    }
}

/// Sorts by insertion, which keeps equal items in their order and suits the few that one thread has.
pub fn sort(comptime T: type, items: []T, context: anytype, comptime isLess: fn (@TypeOf(context), T, T) bool) void {
    for (0..items.len) |sorted| {
        const item = items[sorted];
        var place = sorted;
        while (place > 0 and isLess(context, item, items[place - 1])) : (place -= 1) items[place] = items[place - 1];
        items[place] = item;
    }
}

/// Sorts, with no promise about the order of equal items.
pub const sortUnstable = sort;

/// A `T` whose numbers are 0, whose optionals are null and whose slices are empty.
pub fn zeroes(comptime T: type) T {
    switch (@typeInfo(T)) {
        .int, .float, .comptime_int, .comptime_float => return 0,
        .bool => return false,
        .void => return {},
        .optional, .null => return null,
        .@"enum" => return @fromBackingInt(0),
        .array, .vector => return @splat(zeroes(std.meta.Child(T))),
        .pointer => |info| {
            if (info.size == .slice) return if (info.sentinel_ptr == null) &.{} else "";
            if (info.size == .c) return null;
            if (info.attrs.@"allowzero") return @ptrFromInt(0);
        },
        .@"struct", .@"union" => if (comptime std.meta.containerLayout(T) == .@"extern") {
            // Padding and the longer fields of a union are cleared too.
            var value: T = undefined;
            @memset(asBytes(&value), 0);
            return value;
        } else if (@typeInfo(T) == .@"struct") {
            const info = @typeInfo(T).@"struct";
            var value: T = undefined;
            inline for (info.field_names, info.field_types, info.field_attrs) |name, Field, attrs| {
                if (!attrs.@"comptime") @field(value, name) = zeroes(Field);
            }
            return value;
        },
        else => {},
    }
    @compileError(@typeName(T) ++ " has no zero");
}

// Comparing

/// The index of the first difference between `a` and `b`, or null if they are equal.
pub fn findDiff(comptime T: type, a: []const T, b: []const T) ?usize {
    const common = @min(a.len, b.len);
    for (0..common) |i| {
        if (a[i] != b[i]) return i;
    }
    return if (a.len == b.len) null else common;
}

/// Whether `a` and `b` have the same length and equal items.
pub fn eql(comptime T: type, a: []const T, b: []const T) bool {
    return a.len == b.len and findDiff(T, a, b) == null;
}

/// How `a` stands to `b` in a dictionary.
pub fn order(comptime T: type, a: []const T, b: []const T) std.math.Order {
    const i = findDiff(T, a, b) orelse return .eq;
    return if (i < @min(a.len, b.len)) std.math.order(a[i], b[i]) else std.math.order(a.len, b.len);
}

/// Whether `a` comes before `b` in a dictionary.
pub fn lessThan(comptime T: type, a: []const T, b: []const T) bool {
    return order(T, a, b) == .lt;
}

/// Whether every item is `value`.
pub fn allEqual(comptime T: type, items: []const T, value: T) bool {
    for (items) |item| {
        if (item != value) return false;
    }
    return true;
}

/// Whether `items` begins with `prefix`.
pub fn startsWith(comptime T: type, items: []const T, prefix: []const T) bool {
    return prefix.len <= items.len and eql(T, items[0..prefix.len], prefix);
}

/// Whether `items` ends with `suffix`.
pub fn endsWith(comptime T: type, items: []const T, suffix: []const T) bool {
    return suffix.len <= items.len and eql(T, items[items.len - suffix.len ..], suffix);
}

// Searching

/// The index of the first item that is `value`.
pub fn findScalar(comptime T: type, items: []const T, value: T) ?usize {
    return findScalarPos(T, items, 0, value);
}

/// The index of the first item from `start` on that is `value`.
pub fn findScalarPos(comptime T: type, items: []const T, start: usize, value: T) ?usize {
    var i = start;
    while (i < items.len) : (i += 1) {
        if (items[i] == value) return i;
    }
    return null;
}

/// The index of the last item that is `value`.
pub fn findScalarLast(comptime T: type, items: []const T, value: T) ?usize {
    var end = items.len;
    while (end > 0) : (end -= 1) {
        if (items[end - 1] == value) return end - 1;
    }
    return null;
}

/// The index of the first item that is one of `values`.
pub fn findAny(comptime T: type, items: []const T, values: []const T) ?usize {
    for (items, 0..) |item, i| {
        if (findScalar(T, values, item) != null) return i;
    }
    return null;
}

/// Where `part` first occurs in `items`.
pub fn find(comptime T: type, items: []const T, part: []const T) ?usize {
    return findPos(T, items, 0, part);
}

/// Where `part` first occurs in `items` from `start` on.
pub fn findPos(comptime T: type, items: []const T, start: usize, part: []const T) ?usize {
    var i = start;
    while (i + part.len <= items.len) : (i += 1) {
        if (startsWith(T, items[i..], part)) return i;
    }
    return null;
}

/// How often `part`, which is not empty, occurs in `items` without overlapping.
pub fn count(comptime T: type, items: []const T, part: []const T) usize {
    var found: usize = 0;
    var start: usize = 0;
    while (findPos(T, items, start, part)) |i| : (found += 1) start = i + part.len;
    return found;
}

/// How many items are `value`.
pub fn countScalar(comptime T: type, items: []const T, value: T) usize {
    var found: usize = 0;
    for (items) |item| found += @intFromBool(item == value);
    return found;
}

/// The least of one or more items.
pub fn min(comptime T: type, items: []const T) T {
    var least = items[0];
    for (items[1..]) |item| least = @min(least, item);
    return least;
}

/// The greatest of one or more items.
pub fn max(comptime T: type, items: []const T) T {
    var greatest = items[0];
    for (items[1..]) |item| greatest = @max(greatest, item);
    return greatest;
}

/// The least and the greatest of one or more items.
pub fn minMax(comptime T: type, items: []const T) struct { T, T } {
    return .{ min(T, items), max(T, items) };
}

/// The index of the first of the least items. There must be one.
pub fn findMin(comptime T: type, items: []const T) usize {
    var best: usize = 0;
    for (1..items.len) |i| {
        if (items[i] < items[best]) best = i;
    }
    return best;
}

/// The index of the first of the greatest items. There must be one.
pub fn findMax(comptime T: type, items: []const T) usize {
    var best: usize = 0;
    for (1..items.len) |i| {
        if (items[i] > items[best]) best = i;
    }
    return best;
}

/// The older name of `findDiff`.
pub const indexOfDiff = findDiff;
/// The older name of `findScalar`.
pub const indexOfScalar = findScalar;
/// The older name of `findScalarPos`.
pub const indexOfScalarPos = findScalarPos;
/// The older name of `findAny`.
pub const indexOfAny = findAny;
/// The older name of `find`.
pub const indexOf = find;
/// The older name of `findPos`.
pub const indexOfPos = findPos;
/// The older name of `findMin`.
pub const indexOfMin = findMin;
/// The older name of `findMax`.
pub const indexOfMax = findMax;
/// The older name of `findScalarLast`.
pub const lastIndexOfScalar = findScalarLast;

/// How many items a pointer leads to before its sentinel, which is 0 for a C pointer.
pub fn len(pointer: anytype) usize {
    var length: usize = 0;
    while (pointer[length] != endOf(@TypeOf(pointer))) length += 1;
    return length;
}

/// The slice of the items that a pointer leads to before its sentinel.
pub fn span(pointer: anytype) @Pointer(.slice, attributes(@TypeOf(pointer)), std.meta.Elem(@TypeOf(pointer)), endOf(@TypeOf(pointer))) {
    return pointer[0..len(pointer) :endOf(@TypeOf(pointer))];
}

inline fn endOf(comptime Pointer: type) std.meta.Elem(Pointer) {
    const info = @typeInfo(Pointer).pointer;
    return if (info.size == .c) 0 else info.sentinel() orelse @compileError(@typeName(Pointer) ++ " has no sentinel");
}

// Values as bytes

/// What a pointer to the same memory keeps, whatever type it points to.
fn attributes(comptime Pointer: type) std.lang.Type.Pointer.Attributes {
    const info = @typeInfo(Pointer).pointer;
    var kept = info.attrs;
    if (info.size == .c) kept.@"allowzero" = false;
    return kept;
}

fn Reinterpreted(comptime Pointer: type, comptime size: std.lang.Type.Pointer.Size, comptime T: type) type {
    var kept = attributes(Pointer);
    kept.@"align" = std.meta.alignment(Pointer);
    return @Pointer(size, kept, T, null);
}

/// The bytes of what `pointer` points to, in place.
pub fn asBytes(pointer: anytype) Reinterpreted(@TypeOf(pointer), .one, [@sizeOf(@TypeOf(pointer.*))]u8) {
    return @ptrCast(pointer);
}

/// A copy of the bytes of `value`.
pub fn toBytes(value: anytype) [@sizeOf(@TypeOf(value))]u8 {
    return asBytes(&value).*;
}

/// A pointer to the `T` that `bytes` hold, in place.
pub fn bytesAsValue(comptime T: type, bytes: anytype) Reinterpreted(@TypeOf(bytes), .one, T) {
    return @ptrCast(if (@typeInfo(@TypeOf(bytes)).pointer.size == .slice) bytes.ptr else bytes);
}

/// A copy of the `T` that `bytes` hold.
pub fn bytesToValue(comptime T: type, bytes: anytype) T {
    return bytesAsValue(T, bytes).*;
}

/// The `T`s that `bytes` hold, in place.
pub fn bytesAsSlice(comptime T: type, bytes: anytype) Reinterpreted(@TypeOf(bytes), .slice, T) {
    const first: Reinterpreted(@TypeOf(bytes), .many, T) = @ptrCast(bytes.ptr);
    return first[0..@divExact(bytes.len, @sizeOf(T))];
}

/// The bytes of `items`, in place.
pub fn sliceAsBytes(items: anytype) Reinterpreted(@TypeOf(items), .slice, u8) {
    const first: Reinterpreted(@TypeOf(items), .many, u8) = @ptrCast(items.ptr);
    return first[0 .. items.len * @sizeOf(std.meta.Elem(@TypeOf(items)))];
}

/// The integer that `bytes` hold, in the order `endian`.
pub inline fn readInt(comptime T: type, bytes: *const [@divExact(@bitSizeOf(T), 8)]u8, endian: Endian) T {
    var bits: @Int(.unsigned, @bitSizeOf(T)) = 0;
    inline for (0..bytes.len) |i| bits |= @as(@TypeOf(bits), bytes[i]) << (8 * i);
    return toNative(T, @bitCast(bits), endian);
}

/// Writes an integer to `bytes`, in the order `endian`.
pub inline fn writeInt(comptime T: type, bytes: *[@divExact(@bitSizeOf(T), 8)]u8, value: T, endian: Endian) void {
    const bits: @Int(.unsigned, @bitSizeOf(T)) = @bitCast(nativeTo(T, value, endian));
    inline for (0..bytes.len) |i| bytes[i] = @truncate(bits >> (8 * i));
}

/// `x`, whose bytes are in the order `endian`, in the device's order, which is little-endian.
pub fn toNative(comptime T: type, x: T, endian: Endian) T {
    return if (endian == .little) x else @byteSwap(x);
}

/// `x`, with its bytes in the order `endian`.
pub const nativeTo = toNative;

/// The big-endian `x`, in the device's order.
pub fn bigToNative(comptime T: type, x: T) T {
    return toNative(T, x, .big);
}

/// `x`, with its bytes in big-endian order.
pub const nativeToBig = bigToNative;

/// The little-endian `x`, in the device's order.
pub fn littleToNative(comptime T: type, x: T) T {
    return toNative(T, x, .little);
}

/// `x`, with its bytes in little-endian order.
pub const nativeToLittle = littleToNative;

// Alignment

/// `address`, rounded up to a multiple of `alignment`, which is a power of two.
pub fn alignForward(comptime T: type, address: T, alignment: T) T {
    return alignBackward(T, address + (alignment - 1), alignment);
}

/// `address`, rounded down to a multiple of `alignment`, which is a power of two.
pub fn alignBackward(comptime T: type, address: T, alignment: T) T {
    std.debug.assert(isValidAlignGeneric(T, alignment));
    return address - (address & (alignment - 1));
}

/// `address`, rounded up to a multiple of any positive `alignment`.
pub fn alignForwardAnyAlign(comptime T: type, address: T, alignment: T) T {
    return alignBackwardAnyAlign(T, address + (alignment - 1), alignment);
}

/// `address`, rounded down to a multiple of any positive `alignment`.
pub fn alignBackwardAnyAlign(comptime T: type, address: T, alignment: T) T {
    return address - @mod(address, alignment);
}

/// Whether `address` is a multiple of `alignment`, which is a power of two.
pub fn isAligned(address: usize, alignment: usize) bool {
    return isAlignedGeneric(usize, address, alignment);
}

/// As `isAligned`, for any integer type.
pub fn isAlignedGeneric(comptime T: type, address: T, alignment: T) bool {
    return alignBackward(T, address, alignment) == address;
}

/// Whether `alignment` is a power of two.
pub fn isValidAlign(alignment: usize) bool {
    return isValidAlignGeneric(usize, alignment);
}

/// As `isValidAlign`, for any integer type.
pub fn isValidAlignGeneric(comptime T: type, alignment: T) bool {
    return alignment > 0 and std.math.isPowerOfTwo(alignment);
}
