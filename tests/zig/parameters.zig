// launch: scalars<<<1, 1>>>(*f64[9], u8=200, i16=-300, u8=1, f16=1.5, i64=-5000000000, f64=0.1, u8=2, u8=5, u16=4660)
// launch: reordered<<<1, 1>>>(*f64[3], i64=7 u16=8 u8=9)
// launch: aggregates<<<1, 2>>>(*f64[8], u16=1 u16=2 u16=3, f32=1 f32=2 f32=3 f32=4, u32=77 u8=1, []u8[3]=1..9)

const Mode = enum(u8) { copy, add, scale };
const Halves = packed struct { low: u4, high: u12 };

fn real(whole: i64) f64 {
    return @floatFromInt(whole);
}

export fn scalars(out: *[9]f64, a: u8, b: i16, c: bool, d: f16, e: i64, f: f64, g: Mode, h: u8, i: Halves) callconv(.kernel) void {
    out.* = .{ real(a), real(b), real(@intFromBool(c)), d, real(e), f, real(@backingInt(g)), real(h), real(i.high) };
}

/// zig puts the fields with the greatest alignment first.
export fn reordered(out: *[3]f64, s: struct { a: u8, b: i64, c: u16 }) callconv(.kernel) void {
    out.* = .{ real(s.a), real(s.b), real(s.c) };
}

export fn aggregates(out: *[2][4]f64, array: [3]u16, vector: @Vector(4, f32), optional: ?u32, _: void, slice: ?[]const u8) callconv(.kernel) void {
    const tid = @workItemId(0);
    out[tid] = .{ real(array[tid + 1]), vector[2], real(optional orelse 0), real(slice.?[tid]) };
}

const Quad = extern struct { lanes: [4]f32 align(16) };
const Loose = extern struct { tag: u8, word: u32 align(1) };
const Padded = extern union { bytes: [5]u8, half: u16 };
const Tagged = union(enum) { bytes: [9]u8, word: u32 };
const Filled = union(enum) { word: u32, wide: u64 };

export fn alignments(out: *f32, _: u8, quad: Quad, _: Loose, _: Padded, _: Tagged, _: Filled, _: ?Quad) callconv(.kernel) void {
    out.* = quad.lanes[1];
}
