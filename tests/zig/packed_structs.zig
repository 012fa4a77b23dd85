const Case = @import("support/Case.zig");

const Kind = enum(u2) { none, load, store, branch };
const Header = packed struct(u32) { valid: bool, kind: Kind, offset: i13, inner: Inner, _: u8 = 0 };
const Inner = packed struct { low: u3, high: u5 };
const Float = packed struct { fraction: u23, exponent: u8, negative: bool };

export fn case_reading(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const header: Header = @bitCast(t.bits(0));
    t.put(@src(), header.valid);
    t.put(@src(), header.kind == .store);
    t.put(@src(), header.offset);
    t.put(@src(), header.inner.high);
    t.put(@src(), @as(Float, @bitCast(t.real(0))).exponent);
    t.put(@src(), @bitOffsetOf(Header, "inner") * 100 + @bitSizeOf(Inner));
}

export fn case_writing(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var header = Header{ .valid = true, .kind = .load, .offset = @intCast(t.int(0)), .inner = .{ .low = 1, .high = 2 } };
    const before = header;
    if (t.int(1) > 0) header.inner.low +%= @truncate(t.bits(0));
    t.put(@src(), header == before);
    const offset = &header.offset;
    offset.* *= -3;
    t.put(@src(), @as(u32, @bitCast(header)));
}

export fn case_odd_sizes(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const Wide = packed struct { a: u7, b: f16, c: i17 };
    var all: [2]Wide = @splat(.{ .a = 1, .b = 2, .c = -3 });
    all[t.bits(0) & 1].b = @floatCast(t.real(0));
    t.put(@src(), @as(u40, @bitCast(all[0])));
    t.put(@src(), all[1].c);
    t.put(@src(), @sizeOf(Wide));
}
