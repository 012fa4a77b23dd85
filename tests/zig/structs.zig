const Case = @import("support/Case.zig");

const Point = struct {
    x: i32,
    y: i32 = 9,

    const origin: Point = .{ .x = 0, .y = 0 };

    fn init(x: i32) Point {
        return .{ .x = x };
    }

    fn swapped(p: Point) Point {
        return .{ .x = p.y, .y = p.x };
    }

    fn shift(p: *Point, by: Point) void {
        p.x += by.x;
        p.y += by.y;
    }
};

const Mixed = struct { flag: bool, wide: u64, half: u16, word: f32 };
const Ordered = extern struct { flag: u8, wide: u64, half: u16, word: f32 align(16) };

noinline fn widen(m: Mixed) Mixed {
    var result = m;
    result.wide += m.half;
    result.flag = !m.flag;
    return result;
}

export fn case_methods(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var p: Point = .init(t.int(0));
    p.shift(.{ .x = 1, .y = t.int(1) });
    Point.shift(&p, .origin);
    p = p.swapped();
    t.put(@src(), p.x);
    t.put(@src(), p.y);
    var line = struct { from: Point, to: [2]Point }{ .from = p, .to = .{ .origin, .init(2) } };
    line.to[t.bits(0) & 1].shift(line.from);
    t.put(@src(), line.to[0].x + line.to[1].y);
}

export fn case_through_a_call(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const m = widen(.{ .flag = t.int(0) > 0, .wide = t.bits(0), .half = 3, .word = t.real(0) });
    t.put(@src(), m.flag);
    t.put(@src(), m.wide);
    t.put(@src(), m.word);
}

export fn case_layouts(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), @sizeOf(Mixed));
    t.put(@src(), @offsetOf(Mixed, "half"));
    t.put(@src(), @offsetOf(Mixed, "flag"));
    t.put(@src(), @sizeOf(Ordered));
    t.put(@src(), @alignOf(Ordered));
    t.put(@src(), @offsetOf(Ordered, "word"));
    t.put(@src(), @sizeOf(struct {}));
}
