//! An edit compiles again only what it affects, and gives what a fresh compiler would.

use crate::support::work_of_edit;

const SOURCE: &str = "const Pair = extern struct { first: u32, second: u32 };
const factor = 7;

fn helper(x: u32) u32 {
    return x * 3;
}
fn scaled(comptime T: type, x: T) T {
    return x * factor;
}
export fn usesHelper(out: *u32, x: u32) callconv(.kernel) void {
    out.* = helper(x);
}
export fn usesType(pair: *Pair) callconv(.kernel) void {
    pair.second = 5;
}
export fn usesGeneric(out: *f32, x: f32) callconv(.kernel) void {
    out.* = scaled(f32, x);
}
pub fn main() void {
    _ = 1;
}
";

fn work(old: &str, new: &str) -> (usize, usize) {
    work_of_edit(SOURCE, "function", old, new)
}

#[test]
fn comments_spacing_and_host_code_compile_nothing() {
    assert_eq!(work("const Pair", "// Moved down.\n\n  const Pair"), (0, 0));
    assert_eq!(work("return x * 3;", "\n// Why.\nreturn   x * 3;"), (0, 0));
    assert_eq!(work("_ = 1;", "_ = error.New;"), (0, 0));
}

#[test]
fn a_body_compiles_itself_and_what_inlines_it() {
    assert_eq!(work("= 5", "= 5 + pair.first"), (1, 1));
    assert_eq!(work("x * 3", "x * 3 + 1"), (2, 1));
}

#[test]
fn a_constant_or_a_type_compiles_its_users() {
    assert_eq!(work("= 7", "= 8"), (1, 1));
    assert_eq!(work("first: u32", "first: u64"), (1, 1));
}

#[test]
fn a_new_declaration_leaves_the_others_alone() {
    assert_eq!(work("const factor", "export fn added() callconv(.kernel) void {}\nconst factor"), (1, 1));
}
