use super::{Fixture, check_all, expect, places};

#[track_caller]
fn renames(fixtures: &[&str]) {
    check_all(fixtures, |text| {
        let fixture = Fixture::new(text);
        let edits = fixture.snapshot.rename(&fixture.search(), Some("fresh"));
        expect(text, edits.map(places), Ok(fixture.marked.clone()))
    });
}

/// Each case has the new name and a part of the message. The mark is the place that the refusal gives.
#[track_caller]
fn refusals(cases: &[(&str, &str, &str)]) {
    check_all(cases, |&(new_name, cause, text)| {
        let fixture = Fixture::new(text);
        let obstacle =
            fixture.snapshot.rename(&fixture.search(), Some(new_name)).err().ok_or(format!("{text}\n is renamed"))?;
        let found = if obstacle.cause.contains(cause) { cause } else { &obstacle.cause };
        expect(text, (found, places(obstacle.at.clone())), (cause, fixture.marked.clone()))
    });
}

#[test]
fn ordinary_renames_go_through() {
    renames(&[
        "template <class T> __global__ void k(T *p) { int @$0i = threadIdx.x; p[@i].i = 0; }\n#if 0\nint i;\n#endif\n#define M i",
        "__device__ int @f(int); __device__ int @$0f(int x) { return x; } __device__ int f(float) { return @f(1); }",
        "struct P { float @$0x; }; __global__ void k(P *p, float4 v) { p->@x = v.x;\n#if 0\nthreadIdx.x;\n#endif\n}\n#if 0\nint x;\n#endif",
        "#ifndef @N\n#define @$0N 4\n#endif\n#define M @N\nint a[@N + M];",
        "template <int N> __global__ void @$0k() {} template __global__ void @k<1>(); void h() { @k<2><<<1, 1>>>(); }",
        "#define K(name, T) __global__ void name(T *p) { T @$0x = *p; p[1] = @x; }\nK(a, int) K(b, float)",
        "#define K(name) __global__ void name() {}\nK(@a) void h() { @$0a<<<1, 1>>>(); }",
        "#define M(@$0a) (@a + 1)\nint a = M(1);",
        "typedef struct @S { int a; } @$0S; @S s; struct @S *p;",
        "struct A { void @f() const; }; void A::@$0f() const {} void g(A a) { a.@f(); }",
        "struct A { static const int n = 1; void f(int @$0n = n) { @n++; } };",
        "struct @$0A { struct B { friend struct @A; }; };",
        "int @$0g; void k() { extern int @g; @g++; }",
        "int fresh; void k() { int @$0x = 0; @x++; }",
        "#include \"h.cuh\"\n#include \"h.cuh\"\nint a = @$0n;\n//- h.cuh\n#ifndef H\n#define H\nconst int @n = 1;\n#endif",
        "#define A\n#include \"h.cuh\"\n//- b.cu\n#include \"h.cuh\"\n//- h.cuh\nint @$0n;\n#ifdef A\nint a = @n;\n#else\nint b = @n;\n#endif",
        "struct @$0A { int a; }; void k(int @A::*p) { float @A::*q = 0; void (@A::*f)(int); }",
        "struct A { void g(); }; void k(A a) { void (A::*@$0f)() = &A::g; (a.*@f)(); }",
        "void k() { int @$0x; UNKNOWN_MACRO @x = 3; { Unknown x; } }",
        "void k(int c) { if (Unknown @$0x = c) @x++; else if (c) { Unknown x; x++; } }",
        "#include <torch/extension.h>\nvoid @$0f() {}\nPYBIND11_MODULE(NAME, m) { m.def(\"f\", &@f); m.def(\"g\", @f, 1); }",
        "void k() { int @$0shared, b;\n#pragma omp parallel shared(b)\n@shared++; }",
        "#include <ops.h>\nint p; void k(float *RESTRICT @$0p) { *@p = 0; }",
        "#include <ops.h>\nvoid k() { int ALIGN(16) @$0a[4]; @a[0] = 0; }",
        "void f(int @$0a); int g(int a) { return a; }",
        "void f() {\r\n  /* é */ int @$0é = 1; @é++;\r\n}\r\n",
    ]);
}

#[test]
fn an_incomplete_rename_is_refused() {
    refusals(&[
        ("z2", "built in", "void k() { @$0threadIdx.x; }"),
        ("z2", "made by `##`", "#define K(n) void f_##n() {}\n@K(a) void g() { $0f_a(); }"),
        ("z2", "pasted", "#define K(n) void n() {} void n##_2() {}\nK(@$0a)"),
        ("z2", "inactive", "void k(int $0x) {\n#if 0\n@x++;\n#endif\n}"),
        ("z2", "inactive", "void k() {\n#if 0\nlong @x;\n#else\nint $0x;\n#endif\n}"),
        ("z2", "inactive", "#if 1\n#define $0N 1\n#else\n#define @N 2\n#endif"),
        ("z2", "inactive", "struct A { int $0x; int f() {\n#if 0\nreturn @x;\n#endif\n} };"),
        (
            "z2",
            "inactive",
            "#include \"h.cuh\"\n//- h.cuh\nvoid $0f();\n//- b.cu\n#if 0\n#include \"h.cuh\"\nvoid g() { @f(); }\n#endif",
        ),
        ("z2", "not expanded", "void $0f();\n#define CALL @f()"),
        ("z2", "not expanded", "#define LOG @x\nvoid a(int x) { LOG; } void b(int $0x) {\n#if 0\nLOG;\n#endif\n}"),
        ("z2", "named by a macro", "#define LOG x\nvoid a(int $0x) { LOG; } void b(int x) {\n#if 0\n@LOG;\n#endif\n}"),
        ("z2", "could not be resolved", "struct A { int $0x; }; void k() { struct L : A { int f() { return @x; } }; }"),
        ("z2", "could not be resolved", "#include <ops.h>\nvoid $0f();\nREGISTER(@f);"),
        ("z2", "could not be resolved", "#include <ops.h>\nvoid $0f();\nTEST(A, B) { int @f; g(\"\", f); }"),
        ("z2", "`#pragma`", "void k(int $0x) {\n#pragma omp parallel reduction(+: @x)\nx++; }"),
        ("z2", "could not be resolved", "#include <ops.h>\nstruct A { int f(int $0a) NOEXCEPT { return @a; } };"),
        ("z2", "could not be resolved", "#include <ops.h>\nint f(int $0a) NOEXCEPT { return @a; }"),
        ("z2", "could not be resolved", "#include <ops.h>\ntemplate <class $0T> struct ALIGN(16) S { @T m; };"),
        ("z2", "macro argument", "#define LOG(...)\nvoid k(int $0x) { LOG(@x); }"),
        ("z2", "could not be resolved", "struct A { int $0x; }; template <class T> int g(T t) { return t.@x; }"),
        ("z2", "could not be resolved", "void $0f(int); void f(float); template <class T> void g(T t) { @f(t); }"),
        ("z2", "different things", "#define USE @x++\nvoid a(int $0x) { USE; } void b(int x) { USE; }"),
        (
            "z2",
            "different things",
            "struct A { int $0x; }; struct B { int x; }; template <class T> int g(T t) { return t.@x; } int n() { return g(A{}) + g(B{}); }",
        ),
        (
            "z2",
            "different things",
            "#define $0N 1\n#include \"h.cuh\"\n//- b.cu\n#define N 2\n#include \"h.cuh\"\n//- h.cuh\nint a[@N];",
        ),
        ("z2", "virtual", "struct A { virtual void @$0f(); }; struct B : A { void f(); };"),
    ]);
}

#[test]
fn a_bad_new_name_is_refused() {
    refusals(&[
        ("for", "keyword", "int $0x;"),
        ("a b", "not an identifier", "int $0x;"),
        ("", "not an identifier", "int $0x;"),
        ("N", "is a macro", "#define @N 1\nint $0x;"),
        ("y", "collide", "void k(int $0x) { int @y; }"),
        ("y", "collide", "void k(int $0x) { { int y; @x++; } }"),
        ("y", "collide", "int y; void k(int $0x) { @y++; }"),
        ("T", "collide", "template <class T> void k() { { int @$0x; } }"),
        ("sqrtf", "collide", "float @$0f(float);"),
        ("y", "collide", "struct A { int $0x; }; struct B : A { int @y; };"),
        ("y", "collide", "#define $0N 1\nint @y;"),
        ("b", "collide", "#define M($0a) (a + @b)"),
        ("T", "collide", "#define K(@T) void k(T $0x) {}\nK(int)"),
        ("b", "collide", "void k() { $0a:; @b:; }"),
    ]);
}
