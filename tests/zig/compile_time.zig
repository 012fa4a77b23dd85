const builtin = @import("builtin");
const Case = @import("support/Case.zig");

fn fibonacci(n: u32) u32 {
    return if (n < 2) n else fibonacci(n - 1) + fibonacci(n - 2);
}

fn power(comptime exponent: u32, x: i64) i64 {
    return if (exponent == 0) 1 else x * power(exponent - 1, x);
}

fn Accumulator(comptime T: type) type {
    return switch (T) {
        u8, u16 => u32,
        f16, f32 => f64,
        else => @compileError("no accumulator for " ++ @typeName(T)),
    };
}

fn polynomial(comptime coefficients: []const f32, x: f32) f32 {
    var result: f32 = 0;
    comptime var i = coefficients.len;
    inline while (i > 0) {
        i -= 1;
        result = result * x + coefficients[i];
    }
    return result;
}

fn squares(comptime count: usize) []const u32 {
    comptime var list: []const u32 = &.{};
    inline for (0..count) |i| list = list ++ [_]u32{i * i};
    return list;
}

fn where() u8 {
    return if (@inComptime()) 1 else 2;
}

export fn case_evaluation(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), comptime fibonacci(10));
    t.put(@src(), fibonacci(t.bits(0) % 8));
    t.put(@src(), power(5, t.int(0)));
    t.put(@src(), polynomial(&.{ 1, 0.5, -0.25 }, t.real(0)));
    t.put(@src(), squares(6)[t.bits(0) % 6]);
    t.put(@src(), where() * 10 + comptime where());
}

export fn case_types(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const sum: Accumulator(u8) = t.bits(0);
    t.put(@src(), sum);
    t.put(@src(), Accumulator(f16) == f64);
    t.put(@src(), @sizeOf(@TypeOf(t.int(0), @as(i64, 1))));
}

export fn case_target(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), builtin.cpu.arch == .nvptx64);
    t.put(@src(), builtin.target.cpu.arch.isNvptx());
    t.put(@src(), builtin.os.tag == .cuda);
    t.put(@src(), builtin.is_test);
    t.put(@src(), @bitSizeOf(usize));
}
