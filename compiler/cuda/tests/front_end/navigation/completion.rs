use super::{Fixture, check_all, expect};

fn offered(text: &str) -> Vec<String> {
    let fixture = Fixture::new(text);
    fixture.snapshot.name_completions(fixture.cursor()).into_iter().map(|completion| completion.name).collect()
}

#[test]
fn members_are_offered_in_unfinished_statements() {
    let cases = [
        ("x y z", "__global__ void k() { int i = threadIdx.$0"),
        ("x y z w", "template <class T> __global__ void k(float4 *v) { if (v[f(1, 2)].$0 }"),
        ("x y", "template <class T> __device__ void g(T t) { t.$0\n } __global__ void k() { g(int2{}); }"),
        ("x y", "template <class T> struct B { T v; }; void k(B<int2> *b) { b->v.x$0 }"),
        ("x y", "template <class T> struct B { T v; void f() { v.$0 } }; void k(B<int2> b) { b.f(); }"),
        ("x y", "#define MAX(a, b) a\nvoid k() { auto v = make_int2(1, 2); MAX(1, v.$0 }\nvoid next() {}"),
        ("x y", "#define K(T) void k(int2 v) { v.$0 }\nK(int)"),
        (
            "b f a",
            "struct A { int a; }; class B : public A { int hidden; public: int b; using T = int; void f(); }; void k(void *p) { ((B *)p)->$0",
        ),
        ("a", "struct A { int a; }; struct P { A *operator->(); }; void k(P p) { p->$0"),
        ("a", "struct A { int a; void operator()() { this->$0 } };"),
        ("a b", "enum class E { a, b }; void k() { E::$0"),
        ("x f", "namespace n { int x; void f(); } int y = n::$0"),
        ("a b", "struct A { int a, b; void f(); }; void k() { A v = {.a = g(1, 2), .$0"),
        ("x y", "void k() { auto v = int2{.$0}; }"),
        ("done", "void k() { done: goto $0"),
        ("", "void k() { // threadIdx.$0\n}"),
        ("", "void k() { /* a$0 */ }"),
        ("", "void k() { printf(\"a$0"),
        ("", "float x = 1.$0"),
    ];
    check_all(&cases, |&(wanted, text)| expect(text, offered(text).join(" "), wanted.to_owned()));
}

#[test]
fn what_is_in_scope_is_offered() {
    let names = offered(
        "#define GONE\n#undef GONE\n#define SIZE 4\nint before; enum { red };
         template <class T> __global__ void k(T *p) { { int closed; } for (int i = 0; ; ) { p[$0 } int later; } int after;",
    );
    let has = |name: &&str| names.iter().any(|offered| offered == name);
    let wanted = [
        "i",
        "p",
        "T",
        "k",
        "before",
        "red",
        "SIZE",
        "threadIdx",
        "__syncthreads",
        "__shfl_down_sync",
        "atomicAdd",
        "__shared__",
        "while",
    ];
    assert_eq!(wanted.into_iter().filter(has).collect::<Vec<_>>(), wanted);
    assert_eq!(["GONE", "closed", "later", "after", "__PL_DEVICE", "__ptxlens"].into_iter().find(has), None);
    assert!(offered("void k(int n) {\n#pragma unroll $0\n}").contains(&"n".to_owned()));
    assert!(offered("$0").contains(&"__global__".to_owned()));
}

#[test]
fn signature_help_marks_the_argument() {
    let cases = [
        ("int f(int a, [float b = 1])", "int f(int, float); int f(int a, float b = 1) { return f((1, 2), $0"),
        ("void f(int a, [int b])", "void f(int a); void f(int a, int b); void k() { f(g<1, 2>(), ($0"),
        ("void f([float x])", "void f(int x); void f(float x); void k() { f(1.f$0); }"),
        ("void set([int v])", "struct A { void set(int v); }; template <class T> void k(A *a) { a->set($0"),
        ("M(a, [...])", "#define M(a, ...) a\nvoid k() { M(1, 2, $0"),
        (
            "<<<dim3 grid, [dim3 block], size_t shared_bytes = 0, cudaStream_t stream = 0>>>",
            "__global__ void k(); void h() { k<<<1, $0",
        ),
        (
            "template <int N> __global__ void k([int *p])",
            "template <int N> __global__ void k(int *p); void h() { k<1><<<1, 2>>>($0",
        ),
        ("__device__ unsigned __ballot_sync(unsigned mask, [int predicate])", "void k() { __ballot_sync(0, $0"),
        ("l(P<1, 2> a, [int b])", "void k() { auto l = [&] __device__ (P<1, 2> a, int b) {}; l(1, $0"),
        ("p([float])", "void k(int (*p)(float)) { p($0"),
        ("k<class T, [int N = 2]>", "template <class T, int N = 2> __global__ void k(); void h() { k<int, $0"),
        (
            "void f(bool a, [int b])",
            "template <int N> constexpr bool v = N; void f(bool a, int b); void h() { f(v<1>, $0",
        ),
        ("A([int n])", "struct A { A(int n); }; void k() { A a($0"),
        ("", "void f(int); void k() { f(1); if ($0"),
    ];
    check_all(&cases, |&(wanted, text)| {
        let fixture = Fixture::new(text);
        let marked = fixture.snapshot.call_help(fixture.cursor()).map(|help| {
            let overload = &help.overloads[help.active];
            let (label, active) = (&overload.label, overload.parameters[overload.active_parameter.unwrap()].clone());
            format!("{}[{}]{}", &label[..active.start], &label[active.clone()], &label[active.end..])
        });
        expect(text, marked.unwrap_or_default(), wanted.to_owned())
    });
}
