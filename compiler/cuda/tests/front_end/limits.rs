//! Bad input gets a diagnostic, never a crash or a hang.

use ptxlens_analysis::{Compiler, Options};

use crate::{build, main_file};

fn assert_refused(text: &str, code: &str) {
    let built = build(&mut Compiler::new(), text);
    let codes: Vec<_> = built.diagnostics.iter().map(|diagnostic| diagnostic.code.name()).collect();
    assert!(built.ptx.is_none() && codes.contains(&code), "{codes:?}");
}

fn kernel(body: &str) -> String {
    format!("__global__ void k(int *p) {{ {body} }}")
}

#[test]
fn a_file_that_includes_itself() {
    assert_refused("#include \"main.cu\"\n#include \"main.cu\"\n", "unsupported-limit");
}

#[test]
fn a_macro_that_doubles_fifty_times() {
    let levels: String = (1..=50).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1)).collect();
    assert_refused(&format!("#define M0\n{levels}M50"), "unsupported-limit");
}

#[test]
fn deep_nesting() {
    assert_refused(&kernel(&format!("*p = {}1{};", "(".repeat(6000), ")".repeat(6000))), "unsupported-limit");
    assert_refused(&kernel(&format!("{}{}", "{".repeat(6000), "}".repeat(6000))), "unsupported-limit");
    assert_refused(&kernel(&format!("*p = {}1;", "- ".repeat(6000))), "unsupported-limit");
    assert_refused(&"namespace a {".repeat(6000), "syntax-unexpected");
}

#[test]
fn templates_that_never_stop() {
    let class = "template <int N> struct S { static constexpr int value = S<N + 1>::value; };";
    assert_refused(&format!("{class}{}", kernel("*p = S<0>::value;")), "unsupported-limit");
    let base = "template <class T> struct S : S<T *> {};";
    assert_refused(&format!("{base}{}", kernel("S<int> s;")), "unsupported-limit");
    let function = "template <int N> __device__ int f() { return f<N + 1>(); }";
    assert_refused(&format!("{function}{}", kernel("*p = f<0>();")), "unsupported-limit");
}

#[test]
fn a_constant_that_never_ends() {
    let function = "constexpr int forever() { int n = 0; while (true) n ^= 1; return n; }";
    assert_refused(&format!("{function}{}", kernel("constexpr int n = forever();")), "unsupported-limit");
}

#[test]
fn a_declaration_that_needs_itself() {
    assert_refused(&format!("struct S {{ S inner; }};{}", kernel("S s;")), "unsupported-construct");
}

/// One compiler sees them all, as while typing, and must end where a fresh one does.
#[test]
fn every_stage_of_typing_a_file() {
    let text = r#"#define STEP(x) x += 1
enum Mode { Low, High = 4 };
template <class T, int N = 2> struct Tile { T v[N]; __device__ Tile(T x) : v{x} {} __device__ T &operator[](int i) { return v[i]; } };
template <class... A> __device__ auto sum(A... a) -> decltype((a + ...)) { return (a + ...); }
template <Mode M> __global__ void k(float *p) {
  Tile<float> t(*p);
  auto f = [&, n = 2](auto i) { STEP(t[i % n]); };
  for (int i : {0, 1}) if constexpr (M > Low) f(i); else switch (i) { case 1: break; }
  asm("mov.f32 %0, %1;" : "=f"(*p) : "f"(sum(t[0], (float)sizeof t)));
}
void host() { k<High><<<1, 1>>>(nullptr); }
"#;
    let mut compiler = Compiler::new();
    let boundaries: Vec<_> =
        text.match_indices(|c: char| !c.is_alphanumeric() && c != '_' && c != ' ').map(|(at, _)| at).collect();
    for (index, &at) in boundaries.iter().enumerate() {
        let broken = if index % 2 == 0 { text[..at].to_owned() } else { format!("{}{}", &text[..at], &text[at + 1..]) };
        compiler.set_text(main_file(), Some(&broken));
        compiler.check(main_file(), &Options::default()).unwrap();
    }
    let typed = build(&mut compiler, text);
    assert!(typed.ptx.is_some(), "{:?}", typed.diagnostics);
    assert_eq!(typed, build(&mut Compiler::new(), text));
}
