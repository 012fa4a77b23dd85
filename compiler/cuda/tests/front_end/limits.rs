//! Bad input gets a diagnostic, never a crash or a hang.

use ptxlens_analysis::{Code, Compiler};

use crate::build;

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
