const Case = @import("support/Case.zig");

const Pair = struct { x: i32, y: i32 };

fn put(t: Case, comptime at: anytype, pair: anytype) void {
    t.put(at, @as(i64, pair.x) * 1000 + pair.y);
}

export fn case_choices(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const first: Pair = .{ .x = t.int(0), .y = t.int(1) };
    var v = first;
    v = if (t.int(2) > 0) .{ .x = v.y, .y = v.x } else v;
    put(t, @src(), v);
    v = first;
    v = swapped: {
        if (t.int(3) > 50) break :swapped first;
        break :swapped .{ .x = v.y, .y = v.x };
    };
    put(t, @src(), v);
    v = first;
    v = switch (t.bits(0) % 2) {
        0 => .{ .x = v.y, .y = v.x },
        else => .{ .y = v.x, .x = v.y },
    };
    put(t, @src(), v);
    v = first;
    const other: ?Pair = if (t.int(3) > 0) null else first;
    v = other orelse .{ .x = v.y, .y = v.x };
    put(t, @src(), v);
}

export fn case_destinations(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const first: Pair = .{ .x = t.int(0), .y = t.int(1) };
    var optional: ?Pair = first;
    optional = .{ .x = optional.?.y, .y = optional.?.x };
    put(t, @src(), optional.?);
    var bits: packed struct { x: i16, y: i16 } = .{ .x = @intCast(first.x), .y = @intCast(first.y) };
    bits = .{ .x = bits.y, .y = bits.x };
    put(t, @src(), bits);
    var either: union(enum) { pair: Pair, none } = .{ .pair = first };
    either = .{ .pair = .{ .x = either.pair.y, .y = either.pair.x } };
    put(t, @src(), either.pair);
    var tuple: struct { i32, i32 } = .{ first.x, first.y };
    tuple = .{ tuple[1], tuple[0] };
    t.put(@src(), tuple[1]);
    var lanes: @Vector(2, i32) = .{ first.x, first.y };
    lanes = .{ lanes[1], lanes[0] };
    t.put(@src(), lanes[1]);
}
