const Case = @import("support/Case.zig");

const Particle = struct {
    mass: f32,
    charge: i8,
    id: u32,

    pub const dimensions = 3;
};

const Mode = enum(u8) { off, slow = 4, fast = 9 };

fn sumOfFields(value: anytype) f64 {
    var sum: f64 = 0;
    const info = @typeInfo(@TypeOf(value)).@"struct";
    inline for (info.field_names, info.field_types) |name, T| {
        sum += switch (@typeInfo(T)) {
            .int => @floatFromInt(@field(value, name)),
            .float => @field(value, name),
            else => comptime unreachable,
        };
    }
    return sum;
}

fn Element(comptime T: type) type {
    return switch (@typeInfo(T)) {
        .pointer => |pointer| if (pointer.size == .one) Element(pointer.child) else pointer.child,
        inline .array, .vector, .optional => |info| info.child,
        else => T,
    };
}

export fn case_fields(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), sumOfFields(Particle{ .mass = t.real(0), .charge = @intCast(t.int(1)), .id = t.bits(0) }));
    t.put(@src(), @hasField(Particle, "mass") and !@hasField(Particle, "spin"));
    t.put(@src(), @hasDecl(Particle, "dimensions"));
    t.put(@src(), @FieldType(Particle, "charge") == i8);
}

export fn case_kinds(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), Element(*const [4]u16) == u16);
    t.put(@src(), Element([]f32) == f32);
    t.put(@src(), Element(?i8) == i8);
    t.put(@src(), @typeInfo(@Vector(8, u8)).vector.len);
    t.put(@src(), @typeInfo(i13).int.signedness == .signed);
    t.put(@src(), @typeInfo(f16).float.bits);
    t.put(@src(), @typeInfo(f32) == .float);
    t.put(@src(), @typeInfo(@TypeOf(Case.real)).@"fn".return_type.? == f32);
    const modes = @typeInfo(Mode).@"enum";
    inline for (modes.field_names, modes.field_values) |name, value| t.put(@src(), name.len * 100 + value);
}
