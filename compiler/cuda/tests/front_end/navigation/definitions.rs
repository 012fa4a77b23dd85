use super::{Fixture, check_all, expect, places};

#[track_caller]
fn definitions(fixtures: &[&str]) {
    check_all(fixtures, |text| {
        let fixture = Fixture::new(text);
        let entities = fixture.snapshot.mention_at(fixture.cursor()).ok_or(format!("{text}\n has no name"))?.entities;
        expect(text, places(entities.into_iter().flat_map(|entity| entity.definitions)), fixture.marked.clone())
    });
}

#[track_caller]
fn references(fixtures: &[&str]) {
    check_all(fixtures, |text| {
        let fixture = Fixture::new(text);
        expect(text, places(fixture.search().references(true)), fixture.marked.clone())
    });
}

#[test]
fn locals_follow_scopes_in_a_template_that_nothing_instantiates() {
    definitions(&[
        "template <class T> __global__ void k(T *@p) { { T p; } $0p[0] = 1; }",
        "template <class T> void k(T i) { for (int @i = 0; i < 2; ++i) if (i) i$0++; }",
        "template <class T> void k(T @i) { for (auto i : {1, 2}) {} $0i++; }",
        "template <int @N> void k() { float a[$0N]; }",
        "template <class @T> struct S { void f() { $0T x; } };",
        "template <class T> void k(T t) { if constexpr (sizeof(T) > 99) { auto [a, @b] = t; $0b++; } }",
        "template <class T> void k(T t) { typename T::type *@x = 0, y; [&](int y) { return $0x + y; }; }",
        "void k() { goto $0done; @done: return; }",
        "void k(int @r) { asm(\"mov.u32 %0, 0;\" : \"=r\"($0r)); }",
        "void k() { struct L { int get() { return $0v; } int @v; }; }",
    ]);
}

#[test]
fn a_statement_that_fails_hides_nothing() {
    definitions(&[
        "void k() { for (Unknown @u = nonsense(; ; ) { $0u++; } }",
        "void k(float4 v) { v.\n float4 @w = v; $0w.x = 1; }",
        "void k() { call(1, \n const int @n = 2; return $0n;",
        "#include <vector>\nvoid k() { std::vector<int> @v(3); $0v.size(); }",
    ]);
}

#[test]
fn a_call_goes_to_its_overload_or_to_each_that_it_may_be() {
    let both =
        "__device__ int @f(int) { return 0; } __device__ int @f(float) { return 1; } __device__ int f() { return 2; }";
    definitions(&[
        "__device__ void f(int) {} __device__ void @f(float) {} __global__ void k() { $0f(1.f); }",
        &format!("{both} template <class T> __device__ void g(T x) {{ $0f(x); }}"),
        &format!(
            "{both} template <class T> __device__ void g(T x) {{ $0f(x); }} __global__ void k() {{ g(1); g(1.f); }}"
        ),
        "namespace n { struct A {}; void @f(A) {} } void k(n::A a) { $0f(a); }",
        "void f(int); void k() { $0f(1); } void @f(int x) {}",
        "template <int N> __global__ void @k(int *) {} int main() { $0k<2><<<1, 1>>>(0); }",
        "void f(int) {} void @f(float) {} void k() { auto g = [](float x) { $0f(x); }; }",
    ]);
}

#[test]
fn members_types_and_namespaces() {
    definitions(&[
        "struct A { int x; }; typedef struct { union { int @x; }; } B; template <class T> void k(const B *b) { b[1].$0x; }",
        "struct A { int @x; }; struct B { int x; }; template <class T> __device__ int g(T t) { return t.$0x; }
         __global__ void k() { g(A{}); }",
        "struct A { int @x; }; struct B { int @x; }; template <class T> int g(T t) { return t.$0x; }",
        "struct A { int @x; }; struct B : A { B(int x) { this->$0x = x; } };",
        "struct A { A(int x) : $0x(x) {} int @x; };",
        "template <class T> struct A { int f(); int @x; }; template <class U> int A<U>::f() { return $0x; }",
        "template <class T> struct V { static const int n = 1; }; template <> struct V<int> { static const int @n = 2; };
         int k() { return V<int>::$0n; }",
        "struct A { int @x; }; void k(void *p) { auto a = (const A *)p; ((A *)p)->x; a->$0x; }",
        "struct A { int @x; }; A a = {.$0x = 1};",
        "enum class E { a, @b }; int b; E e = E::$0b;",
        "namespace @n { int x; } namespace @n { int y; } int z = $0n::y;",
        "namespace n { using @I = int; } void k() { using namespace n; $0I i; }",
        "template <int @N> struct F { static const int n = F<$0N - 1>::n; };",
        "struct A; void f($0A *); struct @A {};",
        "void k() { $0threadIdx.x; }",
    ]);
}

#[test]
fn macros_and_what_is_written_in_them() {
    definitions(&[
        "#define N 1\n#undef N\n#define @N 2\nint a[$0N];",
        "#define @N 1\n#if defined($0N)\n#endif",
        "#define @N 1\n#define M ($0N + 1)",
        "#define M(a, @b) (a + $0b)",
        "#define K(T) __global__ void k(T @x) { $0x++; }\nK(int) K(float)",
        "#define ID(x) x\nvoid k(int @n) { ID($0n)++; }",
        "#define K(n) void f_##n() {}\n@K(a) void g() { $0f_a(); }",
        "void k(int @n) {\n#if 0\n $0n++;\n#endif\n}",
        "int @g;\n#define UNUSED $0g",
        "#include \"a.cuh\"\nint b = $0a;\n//- a.cuh\nint @a;",
    ]);
}

#[test]
fn references_span_units() {
    references(&[
        "#include \"h.cuh\"\nvoid a() { @$0f(); }\n//- h.cuh\ninline void @f() {}\n//- b.cu\n#include \"h.cuh\"\nvoid b() { @f(); int f; }",
        "extern __device__ int @n; int a() { return @$0n; }\n//- b.cu\n__device__ int @n;",
        "__global__ void @$0k() {}\n//- b.cu\n__global__ void k() {}",
        "struct @$0A { @A(); ~@A(); }; @A::@A() {} template <class T> struct B {}; B<@A> b;",
    ]);
}
