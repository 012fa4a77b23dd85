const Case = @import("support/Case.zig");

const RangeError = error{ TooSmall, TooLarge };

noinline fn checked(x: i32) RangeError!u8 {
    if (x < -30) return error.TooSmall;
    return if (x > 60) RangeError.TooLarge else @intCast(x + 30);
}

fn even(x: i32, trail: *u32) (RangeError || error{Odd})!u8 {
    defer trail.* = trail.* * 10 + 1;
    errdefer trail.* = trail.* * 10 + 2;
    const value = try checked(x);
    errdefer trail.* = trail.* * 10 + 3;
    return if (value % 2 == 0) value else error.Odd;
}

fn inferred(x: i32) !void {
    if (try checked(x) == 40) return error.Forty;
}

export fn case_handling(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), checked(t.int(0)) catch 255);
    t.put(@src(), checked(@rem(t.int(0), 20)) catch unreachable);
    if (checked(t.int(1))) |value| t.put(@src(), value) else |fault| t.put(@src(), fault == error.TooSmall);
    const kept: anyerror!void = inferred(t.int(2));
    if (kept) |_| t.put(@src(), 0) else |_| t.put(@src(), 1);
    var x = t.int(3);
    while (checked(x)) |_| x += 25 else |fault| t.put(@src(), fault == error.TooLarge);
    t.put(@src(), x);
}

export fn case_cleaning_up(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var trail: u32 = 0;
    const value = even(t.int(0), &trail) catch |fault| switch (fault) {
        error.Odd => 200,
        error.TooSmall, error.TooLarge => @as(u8, 201),
    };
    t.put(@src(), value);
    t.put(@src(), trail);
}
