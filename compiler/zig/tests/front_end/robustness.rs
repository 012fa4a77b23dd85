//! Bad input gets a diagnostic, never a crash or a hang.

use crate::support::assert_refused;

fn kernel(declarations: &str, value: &str) -> String {
    format!("{declarations}\nexport fn k(out: *u32) callconv(.kernel) void {{ out.* = {value}; }}")
}

#[test]
fn deep_nesting() {
    for (open, close) in
        [("(", ")"), ("-", ""), ("@as(u32, ", ")"), ("if (true) 1 else ", ""), ("1 + ", ""), (".{", "}")]
    {
        assert_refused(&kernel("", &format!("{}1{}", open.repeat(20_000), close.repeat(20_000))), "unsupported-limit");
    }
}

#[test]
fn compile_time_without_end() {
    for (declarations, value) in [
        ("fn f(n: u32) u32 { return f(n + 1); }", "comptime f(0)"),
        ("fn f(comptime n: u32) u32 { return f(n + 1); }", "f(0)"),
        ("inline fn f(n: u32) u32 { return f(n); }", "f(out.*)"),
        ("fn T(comptime n: u32) type { return struct { const v = T(n + 1).v; }; }", "T(0).v"),
        ("fn f() u32 { var n = 3; while (true) n *= n; }", "comptime f()"),
        ("fn f() u32 { var s: []const u8 = \"a\"; while (true) s = s ++ s; }", "comptime f()"),
    ] {
        assert_refused(&kernel(declarations, value), "unsupported-limit");
    }
}

#[test]
fn declarations_in_a_circle() {
    assert_refused(&kernel("const a = b;\nconst b = a;", "a"), "unsupported-construct");
    assert_refused(&kernel("const S = struct { inner: S };", "@sizeOf(S)"), "unsupported-construct");
}

#[test]
fn sizes_that_no_memory_has() {
    assert_refused(&kernel("var all: [1 << 62]u32 = undefined;", "all[out.*]"), "unsupported-limit");
    assert_refused(&kernel("const all: [1 << 31]u8 = @splat(1);", "all[out.*]"), "unsupported-limit");
    assert_refused(&kernel("", "1 << (1 << 40)"), "unsupported-limit");
}
