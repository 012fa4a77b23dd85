//! Bad input gets a diagnostic, never a crash or a hang.

use ptxlens_analysis::{Code, Compiler, Options};

use crate::{build, main_file};

#[test]
fn a_declaration_that_needs_itself() {
    let built = build(&mut Compiler::new(), "struct S { S inner; }; __global__ void k() { S s; }");
    assert!(built.ptx.is_none() && built.diagnostics.iter().any(|each| each.code == Code::UnsupportedConstruct));
}

#[test]
fn what_a_limit_stopped_is_worked_out_again_after_an_edit() {
    let source = |depth: u32| {
        format!(
            "template <int N> struct S {{ static constexpr int value = S<N - 1>::value + 1; }};
             template <> struct S<0> {{ static constexpr int value = 0; }};
             __global__ void k(int *p) {{ *p = S<{depth}>::value; }}"
        )
    };
    let mut compiler = Compiler::new();
    let [deep, shallow] = [6000, 1500].map(|depth| build(&mut compiler, &source(depth)));
    assert_eq!(deep.diagnostics[0].code, Code::UnsupportedLimit);
    assert!(shallow.ptx.is_some(), "{:?}", shallow.diagnostics);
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
