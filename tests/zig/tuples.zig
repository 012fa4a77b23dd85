const Case = @import("support/Case.zig");

fn divide(a: u32, b: u32) struct { u32, u32 } {
    return .{ a / b, a % b };
}

fn total(values: anytype) f64 {
    var sum: f64 = 0;
    inline for (values) |value| sum += if (@TypeOf(value) == i32) @floatFromInt(value) else value;
    return sum;
}

export fn case_destructuring(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const quotient, var rest = divide(t.bits(0), 1000);
    t.put(@src(), quotient);
    var array: [2]u32 = undefined;
    array[1], rest = divide(rest, 7);
    t.put(@src(), array[1] * 10 + rest);
    const x: i64, const y = if (t.int(0) > 0) .{ t.int(1), t.int(2) } else .{ t.int(3), t.int(4) };
    t.put(@src(), x * y);
}

export fn case_mixed(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const values = .{ t.int(0), t.real(1), 0.25 };
    t.put(@src(), values.len);
    t.put(@src(), values[1]);
    t.put(@src(), total(values ++ .{t.int(2)}));
    const named = .{ .count = t.bits(0), .inner = .{ true, 3 } };
    t.put(@src(), named.count / named.inner[1]);
    t.put(@src(), @call(.auto, divide, .{ t.bits(1), 9 })[1]);
}
