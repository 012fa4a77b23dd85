//! What an editor is told about names.

use crate::support::fixture::{Fixture, starts};

/// Declarations that the fixtures use, and the start of a kernel.
const START: &str = "const std = @import(\"std\");
/// A place.
const Point = struct {
    x: f32,
    flag: bool = false,
    const origin: Point = .{ .x = 0 };
    fn moved(self: Point, by: f32, times: u32) Point { return .{ .x = self.x + by * @as(f32, @floatFromInt(times)) }; }
};
const Mode = enum { fast, exact };
fn Stack(comptime T: type) type { return struct { items: [4]T, fn top(self: *@This()) T { return self.items[0]; } }; }
export fn k(out: []f32, point: *Point, mode: Mode) callconv(.kernel) void {
";

fn in_kernel(rest: &str) -> Fixture {
    Fixture::new(&format!("{START}{rest}"))
}

#[test]
fn definitions() {
    for text in [
        "fn f(»x: u32) u32 { return ‸x; }\nfn g(x: u32) u32 { return x; }",
        "fn f() u32 { return ‸g(); }\nfn »g() u32 { return 1; }",
        "fn f(all: []u32) void { for (all) |*»each| ea‸ch.* = 1; }",
        "fn f() u32 { return »out: { break :o‸ut 1; }; }",
        "const S = struct { »a: u32 };\nconst T = struct { a: u32 };\nfn f(s: *S) u32 { return s.‸a; }",
        "const S = struct { »a: u32 };\nconst T = struct { a: u32 };\nfn f() S { return .{ .‸a = 1 }; }",
        "const S = struct { fn »get(_: S) u32 { return 1; } };\nfn f(s: ?S) u32 { return s.?.g‸et(); }",
        "const E = enum { »a, b };\nconst F = enum { a };\nfn f(e: E) u32 { return switch (e) { .‸a => 1, .b => 2 }; }",
        "const U = union(enum) { »a: u8 };\nfn f(u: U) u8 { return switch (u) { .‸a => |v| v }; }",
        "const E = error{»Full};\nfn f() E!void { return error.Fu‸ll; }",
        "fn Box(comptime T: type) type { return struct { »item: T }; }\nfn f(b: Box(u8)) u8 { return b.it‸em; }",
        "const S = struct { »a: u32 };\nfn get(s: anytype) u32 { return s.‸a; }\n\
         export fn k(s: *S) callconv(.kernel) void { s.a = get(s); }",
        "const »@\"a b\" = 1;\nconst c = @\"a‸ b\";",
        "const S = struct { »a: u32 };\nfn broken(s: S) u32 {\n const t = missing + ;\n return s.‸a",
    ] {
        let fixture = Fixture::new(text);
        assert_eq!(starts(fixture.search().definitions()), fixture.marked, "{text}");
    }
}

#[test]
fn references() {
    for text in [
        "fn f(»‸x: u32) u32 { return »x * »x; }\nfn g(x: u32) u32 { return x; } // x",
        "const S = struct { »‸a: u32 };\nconst T = struct { a: u32 };\n\
         fn f(s: S, t: T) S { return .{ .»a = s.»a + t.a }; }",
        "const E = enum { »‸a };\nfn f(e: E) bool { return e == .»a or e == E.»a; }",
    ] {
        let fixture = Fixture::new(text);
        assert_eq!(starts(fixture.search().references(true)), fixture.marked, "{text}");
    }
}

#[test]
fn renaming() {
    for text in [
        "fn f(NAME: u32) u32 { return NAME; }\nfn g(old: u32) u32 { return old; }",
        "const S = struct { NAME: u32 };\nfn f(s: S, old: u32) S { return .{ .NAME = s.NAME + old }; }",
        "fn NAME() void {}\nconst S = struct { old: u32, fn f() void { NAME(); } };",
    ] {
        let fixture = Fixture::new(&text.replacen("NAME", "o‸ld", 1).replace("NAME", "old"));
        assert_eq!(fixture.renamed("fresh"), Ok(text.replace("NAME", "fresh")));
    }
    for (text, new, reason) in [
        ("const b = 1;\nfn f(‸a: u32) u32 { return a; }", "b", "already declared"),
        ("fn f(‸a: u32) u32 { return a; }", "u8", "not a name"),
        ("fn f(‸a: u32) u32 { return a; }", "while", "not a name"),
        ("const pi = @import(\"std\").math.p‸i;", "tau", "built in"),
        ("const S = struct { ‸a: u32 };\nfn f(s: S) u32 { return @field(s, \"a\"); }", "b", "by a string"),
        ("const S = struct { ‸a: u32 };\nfn f(s: anytype) u32 { return s.a; }", "b", "cannot be told"),
    ] {
        let refusal = Fixture::new(text).renamed(new).unwrap_err();
        assert!(refusal.contains(reason), "{text}: {refusal}");
    }
}

#[test]
fn completion() {
    for (rest, wanted, unwanted) in [
        ("const near = 1;\n_ = ‸\nconst later = 2;\n}", "near out Point Stack u32 if", "later by x"),
        ("_ = point.‸\n}", "x flag moved", "out items"),
        ("_ = point.mo‸", "moved", "out"),
        ("_ = Point.‸;\n}", "origin moved", "x"),
        ("_ = out.‸\n}", "len ptr", "x"),
        ("if (mode == .‸) {}\n}", "fast exact", "x out"),
        ("switch (mode) { .‸ }\n}", "fast exact", "x out"),
        ("point.* = .{ .‸ };\n}", "x flag", "fast out"),
        ("var s: Stack(u8) = undefined;\ns.‸\n}", "items top", "x"),
        ("_ = std.math.‸\n}", "clamp pi", "out"),
        ("_ = @work‸", "@workItemId @addrSpaceCast", "out"),
        ("outer: while (true) { break :‸ }\n}", "outer", "out"),
        ("// point.‸", "", "x out"),
        ("_ = \"point.‸\";", "", "x out"),
    ] {
        let fixture = in_kernel(rest);
        let offered: Vec<_> =
            fixture.snapshot.name_completions(fixture.cursor()).into_iter().map(|each| each.name).collect();
        let has = |name: &str| offered.iter().any(|each| each == name);
        assert!(wanted.split_whitespace().all(has) && !unwanted.split_whitespace().any(has), "{rest}: {offered:?}");
    }
}

#[test]
fn descriptions() {
    let described = |rest: &str| {
        let fixture = in_kernel(rest);
        fixture.snapshot.describe_name(fixture.cursor()).unwrap()
    };
    assert_eq!(described("const half = out[0..2];\n_ = ha‸lf;\n}").code, "const half: *[2]f32");
    assert_eq!(described("const si‸ze = 4 * 8;\n}").code, "const size: comptime_int = 32");
    assert_eq!(described("_ = point.mo‸ved(1, 2);\n}").code, "fn moved(self: Point, by: f32, times: u32) Point");
    let point = described("_ = Po‸int;\n}");
    assert_eq!((&*point.code, point.comment.as_deref()), ("const Point = struct", Some("A place.")));
    let parts = point.layouts[0].parts.iter().map(|part| (part.offset, part.size, part.declaration.as_deref()));
    assert_eq!(Vec::from_iter(parts), [(0, 4, Some("x: f32")), (4, 1, Some("flag: bool")), (5, 3, None)]);
}

#[test]
fn call_help() {
    for (rest, parameter) in [
        ("_ = point.moved(‸", "by: f32"),
        ("_ = point.moved(@max(1, 2), ‸);\n}", "times: u32"),
        ("_ = Point.moved(.{ .x = 1, .flag = ‸", "self: Point"),
        ("_ = Stack(‸", "comptime T: type"),
    ] {
        let fixture = in_kernel(rest);
        let overload = fixture.snapshot.call_help(fixture.cursor()).expect(rest).overloads.remove(0);
        assert_eq!(&overload.label[overload.parameters[overload.active_parameter.unwrap()].clone()], parameter);
    }
}

const MODULE: &str = "const S = struct { a: u8 };\nvar s: S addrspace(.shared) = undefined;\n\
    export fn k(x: u8) callconv(.kernel) void {\n    const y = x;\n    s.a = y;\n}";

#[test]
fn outline() {
    let Fixture { snapshot, unit, .. } = Fixture::new(MODULE);
    let entries = snapshot.declared_names(&unit, &unit.path);
    let shown = entries.iter().map(|entry| format!("{:?} {}", entry.kind, entry.name));
    assert_eq!(Vec::from_iter(shown), ["Struct S", "Field a", "Variable s", "Kernel k"]);
}

#[test]
fn classes() {
    let Fixture { snapshot, unit, text, .. } = Fixture::new(MODULE);
    let names = snapshot.classified_names(&unit, &unit.path);
    let in_shared = names.iter().filter(|name| name.space.is_some_and(|space| space.name() == "shared"));
    let shown = in_shared.map(|name| (&text[name.range.start as usize..name.range.end as usize], name.is_declaration));
    assert_eq!(Vec::from_iter(shown), [("s", true), ("s", false)]);
}

#[test]
fn a_faulty_loop_that_never_ends_is_still_read() {
    let text = "const »n = @workItemId(0); comptime var step = -1; inline while (step < 64) : (step *= 2) { out[‸n - step] = 0; } }";
    let fixture = in_kernel(text);
    assert!(!fixture.snapshot.classified_names(&fixture.unit, &fixture.unit.path).is_empty());
    assert_eq!(starts(fixture.search().definitions()), fixture.marked);
}
