const Case = @import("support/Case.zig");

const Node = struct { value: i32, next: ?*Node = null };
const Owner = struct { tag: u8, node: Node };

fn bump(value: *i32, by: *const i32) void {
    value.* += by.*;
}

export fn case_single(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var a = t.int(0);
    var b = t.int(1);
    var chosen = if (t.int(2) > 0) &a else &b;
    const indirect = &chosen;
    bump(indirect.*, &t.int(3));
    bump(&a, &a);
    t.put(@src(), a);
    t.put(@src(), b);
    t.put(@src(), chosen == &a);
}

export fn case_many(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var at = t.inputs + 1;
    at += t.bits(0) % 4;
    t.put(@src(), at[0]);
    t.put(@src(), (at - 1)[0]);
    t.put(@src(), at - t.inputs);
    t.put(@src(), @as(*const [2]i32, @ptrCast(at))[1]);
}

export fn case_c_pointers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const c: [*c]const i32 = if (t.int(0) > 0) t.inputs else null;
    t.put(@src(), c == null);
    if (c != null) t.put(@src(), c.* + c[1] + (c + 2).*);
}

export fn case_linked(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var last = Owner{ .tag = @truncate(t.bits(0)), .node = .{ .value = t.int(0) } };
    var first = Node{ .value = t.int(1), .next = &last.node };
    var node: ?*Node = &first;
    while (node) |here| : (node = here.next) t.put(@src(), here.value);
    const owner: *Owner = @fieldParentPtr("node", first.next.?);
    t.put(@src(), owner.tag);
    t.put(@src(), @sizeOf(?*Node));
}

export fn case_alignment(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var bytes: [8]u8 align(4) = @splat(0);
    const odd: *align(1) u32 = @ptrCast(&bytes[1 + t.bits(1) % 3]);
    odd.* = t.bits(0);
    t.put(@src(), bytes[3]);
    t.put(@src(), odd.* >> 3);
    const watched: *volatile u8 = &bytes[0];
    watched.* = 9;
    t.put(@src(), watched.*);
}

const Lanes = struct { scale: i32, lanes: [3]i32 };

fn sumFrom(first: *const i32, count: usize) i32 {
    var sum: i32 = 0;
    for (@as([*]const i32, @ptrCast(first))[0..count]) |each| sum +%= each;
    return sum;
}

fn scaleOf(lanes: *const [3]i32) i32 {
    return @as(*const Lanes, @alignCast(@fieldParentPtr("lanes", lanes))).scale;
}

fn sumOfParameter(whole: Lanes, count: usize) i32 {
    return sumFrom(&whole.lanes[0], count) +% scaleOf(&whole.lanes);
}

export fn case_parts_of_constants(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const known = [_]i32{ 5, 5, 7, 11 };
    const given: Lanes = .{ .scale = t.int(0), .lanes = .{ t.int(1), t.int(2), t.int(3) } };
    const count = t.bits(0) % 3 + 1;
    t.put(@src(), sumFrom(&known[1], count));
    t.put(@src(), &known[0] == &known[1]);
    t.put(@src(), sumFrom(&given.lanes[0], count));
    t.put(@src(), scaleOf(given.lanes[0..]));
    t.put(@src(), sumOfParameter(given, count));
}

export fn case_result_types(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const lanes: *const [4]i32 = &@as(@Vector(4, i32), .{ 1, 2, 3, 4 });
    const none: []align(8) u8 = &.{};
    const low: u8, const is_odd: bool = if (t.int(0) > 0) .{ @truncate(t.bits(1)), true } else .{ 9, false };
    const kept, const place: ?u32 = if (t.int(1) > 0) .{ t.int(2), null } else .{ t.int(3), 2 };
    t.put(@src(), kept +% @as(i32, @intCast(place orelse 7)));
    t.put(@src(), @as(u32, @bitCast(@as(f32, @bitCast(@as(u32, 0x7fa00000))))));
    t.put(@src(), lanes[t.bits(0) % 4]);
    t.put(@src(), none.len + low + @intFromBool(is_odd) + @returnAddress());
}
