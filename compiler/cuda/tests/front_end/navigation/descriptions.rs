use super::{Fixture, check_all, expect};

#[test]
fn a_name_is_described_by_its_declaration() {
    let cases = [
        ("auto v = p[0] * 2.0\n// type: double", "void k(float *p) { auto v = p[0] * 2.0; $0v++; }"),
        ("constexpr int n = 4 * 8\n// value: 32", "#define W 8\nconstexpr int m = 1, $0n = 4 * W;"),
        (
            "__shared__ float tile[N]\n// in shared memory",
            "template <int N> __global__ void k() { __shared__ float tile[N]; $0tile[0] = 0; }",
        ),
        (
            "class T\n// type: int | float",
            "template <class $0T> __device__ void g(T) { T x; } __global__ void k() { g(1); g(1.f); }",
        ),
        ("__shared__ float s[8]\n// 32 bytes in shared memory", "__global__ void k() { __shared__ float $0s[8]; }"),
        (
            "extern __shared__ float s[]\n// in shared memory",
            "__global__ void k() { extern __shared__ float s[]; *$0s = 0; }",
        ),
        ("__constant__ short c[3]\n// 6 bytes in constant memory", "__constant__ short $0c[3];"),
        ("__global__", "$0__global__ void k();"),
        ("b\n// value: 6", "enum { a = 5, $0b };"),
        ("#define M(a) \\\n  (a + 1)", "#define M(a) \\\n  (a + 1)\nint x = $0M(1);"),
        ("__device__ void __syncthreads()", "__global__ void k() { $0__syncthreads(); }"),
        (
            "static __device__ __forceinline__ int f(const int *p)",
            "static __device__ __forceinline__ int $0f(const int *p) { return 0; }",
        ),
        ("// in A\nfloat y", "struct A { float x, y; }; void k(A a) { a.$0y; }"),
    ];
    check_all(&cases, |&(wanted, text)| {
        let fixture = Fixture::new(text);
        expect(text, fixture.snapshot.describe_name(fixture.cursor()).map(|found| found.code), Some(wanted.to_owned()))
    });
}

#[test]
fn the_comment_is_the_one_above_or_beside() {
    let cases = [
        (Some("Adds.\nTwice."), "// Licence.\n\n/// Adds.\r\n/// Twice.\r\ntemplate <class T>\n__device__ void $0f();"),
        (Some("One.\n\nTwo."), "int a;\n/**\n * One.\n *\n * Two.\n */\n#define $0M"),
        (Some("scale"), "struct A {\n int a; // count\n int $0b; // scale\n};"),
        (Some("The size of a block, in threads: %ntid in PTX."), "__global__ void k() { $0blockDim.x; }"),
        (None, "void k(int $0blockDim);"),
        (None, "int a; // of a\nint $0b;"),
    ];
    check_all(&cases, |&(wanted, text)| {
        let fixture = Fixture::new(text);
        expect(text, fixture.snapshot.describe_name(fixture.cursor()).unwrap().comment.as_deref(), wanted)
    });
}

#[test]
fn a_class_shows_its_layout() {
    let template = "template <class T> struct B { char c; T t; };";
    let cases = [
        (
            "A 24/8: 0+1 char c, 1+7 -, 8+8 double d, 16+6 short s[3], 22+2 -",
            "struct $0A { char c; double d; short s[3]; };",
        ),
        ("U 4/4: 0+4 int i, 0+1 char c", "typedef union { int i; char c; } U; void k($0U u);"),
        ("F 4/4: 0+1 int a, 0+2 int b, 2+2 -", "struct $0F { int a : 3, b : 9; };"),
        ("B<short> 4/2: 0+1 char c, 1+1 -, 2+2 short t", &format!("{template} void k() {{ B<int> a; $0B<short> b; }}")),
        (
            "B<char> 2/1: 0+1 char c, 1+1 char t",
            &format!("{} void k(B<char> b) {{}}", template.replace("B {", "$0B {")),
        ),
    ];
    check_all(&cases, |&(wanted, text)| {
        let fixture = Fixture::new(text);
        let layouts = fixture.snapshot.describe_name(fixture.cursor()).unwrap().layouts.into_iter().map(|layout| {
            let parts = layout
                .parts
                .iter()
                .map(|part| format!("{}+{} {}", part.offset, part.size, part.declaration.as_deref().unwrap_or("-")));
            format!("{} {}/{}: {}", layout.name, layout.size, layout.align, parts.collect::<Vec<_>>().join(", "))
        });
        expect(text, layouts.collect::<Vec<_>>(), vec![wanted.to_owned()])
    });
}
