//! Questions about types.

const std = @import("std.zig");

/// The type that an array, vector, pointer or optional is made from.
pub fn Child(comptime T: type) type {
    return switch (@typeInfo(T)) {
        inline .array, .vector, .pointer, .optional => |info| info.child,
        else => @compileError(expected("an array, vector, pointer or optional", T)),
    };
}

/// The type of the items that indexing a `T` gives.
pub fn Elem(comptime T: type) type {
    if (@typeInfo(T) == .optional or (@typeInfo(T) == .pointer and @typeInfo(T).pointer.size == .one)) return Elem(Child(T));
    return Child(T);
}

/// The integer type of an enum, or the enum that tags a union.
pub fn Tag(comptime T: type) type {
    return switch (@typeInfo(T)) {
        .@"enum" => |info| info.tag_type,
        .@"union" => |info| info.tag_type orelse @compileError(expected("a union with a tag", T)),
        else => @compileError(expected("an enum or union", T)),
    };
}

/// The float type with `bits` bits.
pub fn Float(comptime bits: u8) type {
    return switch (bits) {
        16 => f16,
        32 => f32,
        64 => f64,
        80 => f80,
        128 => f128,
        else => @compileError("a float has 16, 32, 64, 80 or 128 bits"),
    };
}

/// An enum with the names of the fields of `T`, numbered from 0.
pub fn FieldEnum(comptime T: type) type {
    const names = fieldNames(T);
    const Index = std.math.IntFittingRange(0, names.len -| 1);
    var values: [names.len]Index = undefined;
    for (&values, 0..) |*value, i| value.* = i;
    if (@typeInfo(T) == .@"union") {
        if (@typeInfo(T).@"union".tag_type) |Own| {
            for (@typeInfo(Own).@"enum".field_values, 0..) |value, i| {
                if (value != i) break;
            } else return Own;
        }
    }
    return @Enum(Index, .exhaustive, names, &values);
}

/// The tuple of a function's parameter types.
pub fn ArgsTuple(comptime Function: type) type {
    const params = @typeInfo(Function).@"fn".param_types;
    var types: [params.len]type = undefined;
    for (&types, params) |*T, param| T.* = param orelse @compileError(expected("a function that is not generic", Function));
    return @Tuple(&types);
}

/// The alignment of a `T`, or for a pointer that of what it points to.
pub fn alignment(comptime T: type) comptime_int {
    return switch (@typeInfo(T)) {
        .pointer => |info| info.attrs.@"align" orelse @alignOf(info.child),
        .optional => |info| if (@typeInfo(info.child) == .pointer) alignment(info.child) else @alignOf(T),
        else => @alignOf(T),
    };
}

/// Whether a struct or union is `.auto`, `.@"extern"` or `.@"packed"`.
pub fn containerLayout(comptime T: type) std.lang.Type.ContainerLayout {
    return switch (@typeInfo(T)) {
        inline .@"struct", .@"union" => |info| info.layout,
        else => @compileError(expected("a struct or union", T)),
    };
}

/// The names of the fields of a struct, union or enum, or of the errors in a set.
pub fn fieldNames(comptime T: type) []const [:0]const u8 {
    return switch (@typeInfo(T)) {
        inline .@"struct", .@"union", .@"enum" => |info| info.field_names,
        .error_set => |info| info.error_names.?,
        else => @compileError(expected("a struct, union, enum or error set", T)),
    };
}

/// The types of the fields of a struct or union.
pub fn fieldTypes(comptime T: type) []const type {
    return switch (@typeInfo(T)) {
        inline .@"struct", .@"union" => |info| info.field_types,
        else => @compileError(expected("a struct or union", T)),
    };
}

/// The position of the field `name` among those of `T`.
pub fn fieldIndex(comptime T: type, comptime name: []const u8) ?comptime_int {
    for (fieldNames(T), 0..) |own, i| {
        if (std.mem.eql(u8, own, name)) return i;
    }
    return null;
}

/// Every value of an enum or error set.
pub fn tags(comptime T: type) *const [fieldNames(T).len]T {
    const all = comptime listed: {
        var values: [fieldNames(T).len]T = undefined;
        for (&values, fieldNames(T)) |*value, name| value.* = @field(T, name);
        break :listed values;
    };
    return &all;
}

/// The value of an enum that is called `name`.
pub fn stringToEnum(comptime T: type, name: []const u8) ?T {
    inline for (comptime fieldNames(T)) |own| {
        if (std.mem.eql(u8, own, name)) return @field(T, own);
    }
    return null;
}

/// Whether `T` declares a function called `name`.
pub inline fn hasFn(comptime T: type, comptime name: []const u8) bool {
    return switch (@typeInfo(T)) {
        .@"struct", .@"union", .@"enum", .@"opaque" => @hasDecl(T, name) and @typeInfo(@TypeOf(@field(T, name))) == .@"fn",
        else => false,
    };
}

/// As `hasFn`, but also through a pointer to one `T`.
pub inline fn hasMethod(comptime T: type, comptime name: []const u8) bool {
    return hasFn(if (@typeInfo(T) == .pointer and @typeInfo(T).pointer.size == .one) Child(T) else T, name);
}

/// Which field a tagged union holds.
pub fn activeTag(value: anytype) Tag(@TypeOf(value)) {
    return value;
}

/// Whether an error union holds an error.
pub fn isError(value: anytype) bool {
    _ = value catch return true;
    return false;
}

/// Whether two values are equal, part by part. Pointers are compared, not followed.
pub fn eql(a: anytype, b: @TypeOf(a)) bool {
    switch (@typeInfo(@TypeOf(a))) {
        .@"struct" => |info| {
            inline for (info.field_names) |name| {
                if (!eql(@field(a, name), @field(b, name))) return false;
            }
            return true;
        },
        .array => {
            for (a, b) |x, y| {
                if (!eql(x, y)) return false;
            }
            return true;
        },
        .@"union" => |info| {
            if (info.layout == .@"packed") return a == b;
            if (activeTag(a) != activeTag(b)) return false;
            switch (a) {
                inline else => |payload, tag| return eql(payload, @field(b, @tagName(tag))),
            }
        },
        .error_union => {
            const x = a catch |first| return if (b) |_| false else |second| first == second;
            return eql(x, b catch return false);
        },
        .optional => return eql(a orelse return b == null, b orelse return false),
        .vector => return @reduce(.And, a == b),
        .pointer => |info| return if (info.size == .slice) a.ptr == b.ptr and a.len == b.len else a == b,
        else => return a == b,
    }
}

inline fn expected(comptime wanted: []const u8, comptime T: type) []const u8 {
    return "expected " ++ wanted ++ ", found " ++ @typeName(T);
}

/// The names of a container's public declarations.
pub fn declarations(comptime T: type) []const [:0]const u8 {
    return @field(@typeInfo(T), @tagName(@typeInfo(T))).decl_names;
}
