const Case = @import("support/Case.zig");

fn add(a: i32, b: i32) i32 {
    return a + b;
}

fn multiply(a: i32, b: i32) i32 {
    return a * b;
}

fn gcd(a: u32, b: u32) u32 {
    return if (b == 0) a else gcd(b, a % b);
}

fn fold(values: []const i32, combine: *const fn (i32, i32) i32) i32 {
    var result = values[0];
    for (values[1..]) |value| result = combine(result, value);
    return result;
}

noinline fn narrow(a: i8, b: u3, c: bool, d: f16) i5 {
    return if (c and d > 0) @truncate(a) else b;
}

export fn triple(x: u32) callconv(.c) u32 {
    return x *% 3;
}

export fn case_calls(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    t.put(@src(), gcd(t.bits(0), t.bits(1)));
    t.put(@src(), narrow(@intCast(t.int(0)), @truncate(t.bits(0)), t.int(1) > -50, @floatCast(t.real(2))));
    t.put(@src(), triple(t.bits(0)));
    t.put(@src(), @call(.always_inline, add, .{ t.int(0), 1 }));
}

export fn case_pointers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const table = [_]*const fn (i32, i32) i32{ &add, multiply };
    t.put(@src(), fold(t.inputs[0..4], table[t.bits(0) & 1]));
    const subtract = struct {
        fn call(a: i32, b: i32) i32 {
            return a - b;
        }
    }.call;
    t.put(@src(), fold(t.inputs[0..4], subtract));
}
