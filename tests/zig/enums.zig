const Case = @import("support/Case.zig");

const Direction = enum {
    north,
    east,
    south,
    west,

    const start: Direction = .east;

    fn turned(d: Direction) Direction {
        return @fromBackingInt(@intCast(@backingInt(d) +% 1));
    }

    fn isVertical(d: Direction) bool {
        return d == .north or d == .south;
    }
};

const Status = enum(i8) { failed = -1, idle, busy = 10, _ };

export fn case_methods(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var d: Direction = .start;
    for (0..t.bits(0) % 5) |_| d = d.turned();
    t.put(@src(), @backingInt(d));
    t.put(@src(), d.isVertical());
    t.put(@src(), @sizeOf(Direction) * 10 + @bitSizeOf(Direction));
}

export fn case_open(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const status: Status = @fromBackingInt(@intCast(@rem(t.int(0), 11)));
    t.put(@src(), @as(i32, switch (status) {
        .failed => 1,
        .idle, .busy => 2,
        _ => 3,
    }));
}

export fn case_names(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const d: Direction = @fromBackingInt(@intCast(t.bits(0) % 4));
    t.put(@src(), @tagName(Direction.south).len);
    switch (d) {
        inline else => |known| t.put(@src(), @tagName(known)[0]),
    }
    t.put(@src(), @tagName(d)[1]);
}
