const Case = @import("support/Case.zig");

const Colour = enum(u8) { red = 1, green = 5, blue };

export fn case_numbers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const x = t.bits(0);
    t.put(@src(), @as(u8, @truncate(x)));
    t.put(@src(), @as(i8, @truncate(t.int(0) * 9)));
    t.put(@src(), @as(i32, @bitCast(x)));
    t.put(@src(), @as(u64, @intCast(t.int(0) + 100)));
    t.put(@src(), @as(i8, @intCast(t.int(0))));
    t.put(@src(), @as(u32, @bitCast(t.real(0))));
    t.put(@src(), @as(f32, @bitCast(x >> 9 | 0x3f80_0000)));
    t.put(@src(), @as(u16, @bitCast(@as(f16, @floatCast(t.real(0))))));
    t.put(@src(), @as(f32, @floatFromInt(x)));
    t.put(@src(), @as(f32, @floatFromInt(@as(u64, x) * x)));
    t.put(@src(), @as(f64, @floatFromInt(@as(i8, @intCast(t.int(0))))));
    t.put(@src(), @as(u8, @intFromFloat(@abs(t.real(0)))));
    t.put(@src(), @as(i64, @intFromFloat(t.real(0) * 1e12)));
    t.put(@src(), @intFromBool(x > 1 << 31));
}

export fn case_enums_and_errors(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const colour: Colour = @fromBackingInt(@intCast(5 + (t.bits(0) & 1)));
    t.put(@src(), @backingInt(colour));
    t.put(@src(), colour == .blue);
    const wide: error{ Low, High, Never } = if (t.int(0) < 0) error.Low else error.High;
    const narrow: error{ Low, High } = @errorCast(wide);
    t.put(@src(), narrow == error.Low);
    t.put(@src(), @errorFromInt(@intFromError(wide)) == error.High);
}

export fn case_pointers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var words: [2]u32 align(8) = .{ t.bits(0), t.bits(1) };
    const bytes: *[8]u8 = @ptrCast(&words);
    t.put(@src(), bytes[t.bits(2) % 8]);
    const whole: *u64 = @ptrCast(@alignCast(bytes));
    t.put(@src(), whole.*);
    const second: *u32 = @ptrFromInt(@intFromPtr(&words) + 4);
    const fixed: *const u32 = second;
    @constCast(fixed).* +%= 1;
    const watched: *volatile u32 = second;
    t.put(@src(), @volatileCast(watched).*);
    const erased: *anyopaque = &words;
    t.put(@src(), @as(*u32, @ptrCast(@alignCast(erased))).*);
}
