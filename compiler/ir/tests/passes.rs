//! The passes, tested as text. Each `NAME.ir` in a stage's folder gives `NAME.out`, for its last function.
//! `UPDATE_EXPECT=1 cargo test` rewrites the outputs, which then need reading.

use std::path::Path;
use std::sync::Arc;

use ptxlens_ir::{Function, Global, Program, Symbol, interpret, passes, text, verify};

#[derive(Default)]
struct Functions(Vec<Arc<Function>>);

impl Program for Functions {
    fn function(&self, symbol: Symbol) -> Option<Arc<Function>> {
        self.0.iter().find(|function| function.symbol == symbol).cloned()
    }

    fn global(&self, _: Symbol) -> Option<Arc<Global>> {
        None
    }
}

fn check_folder(name: &str, finish: impl Fn(&Function, &Functions) -> Function) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name);
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let inputs: Vec<_> = files.filter(|path| path.extension().is_some_and(|ending| ending == "ir")).collect();
    assert!(!inputs.is_empty());
    for input in inputs {
        let mut simplified = Functions::default();
        for function in text::parse(&std::fs::read_to_string(&input).unwrap()).unwrap() {
            simplified.0.push(Arc::new(passes::simplify(&function, &simplified)));
        }
        let output = finish(simplified.0.last().unwrap(), &simplified).to_string();
        assert_eq!(text::parse(&output).unwrap()[0].to_string(), output, "the text form reads back");
        expect_test::expect_file![input.with_extension("out")].assert_eq(&output);
    }
}

#[test]
fn simplify() {
    check_folder("simplify", |function, _| function.clone());
}

#[test]
fn optimise() {
    check_folder("optimise", |function, program| passes::optimise(function, program, &Default::default()));
}

fn function(body: &str) -> Function {
    text::parse(&format!("function @f(ptr) {{\nblock0:\n{body}\n}}")).unwrap().remove(0)
}

#[test]
fn the_verifier_names_what_is_wrong() {
    let fault = |body| verify(&function(body)).unwrap_err();
    assert!(fault("v0:i32 = add 1:i32, 1:i64\nreturn").contains("wrong types"));
    assert!(fault("v0:i32 = add v1, 1:i32\nv1:i32 = neg 1:i32\nreturn").contains("does not dominate"));
    assert!(fault("jump block1(1:i32)\nblock1:\nreturn").contains("wrong value or edges"));
    assert!(fault("v0:f32 = load.shared.f32.align4 arg0\nreturn").contains("load.shared"));
}

#[test]
fn the_interpreter_gives_bytes_and_relocations() {
    let body = "v0:ptr = ptradd @table:global.align4, 12:i64\nstore.ptr.align8 arg0, v0\n\
                v1:ptr = ptradd arg0, 8:i64\nstore.i16.align2 v1, 258:i16\nreturn";
    let value = interpret::evaluate(&Functions::default(), &function(body), 10).unwrap();
    assert_eq!(value.bytes, [0, 0, 0, 0, 0, 0, 0, 0, 2, 1]);
    assert_eq!(value.relocations.iter().map(|r| (r.offset, r.addend)).collect::<Vec<_>>(), [(0, 12)]);
}

#[test]
fn the_interpreter_refuses_what_is_not_constant() {
    let refusal = |body| {
        let thunk = function(body);
        interpret::evaluate(&Functions(vec![Arc::new(thunk.clone())]), &thunk, 8).unwrap_err()
    };
    assert!(refusal("v0:i32 = sdiv 1:i32, 0:i32\nreturn").reason.contains("divides by zero"));
    assert!(refusal("v0:i32 = sreg.tid.x\nreturn").reason.contains("%tid.x"));
    assert!(refusal("v0:i32 = load.i32.align4 @g:global.align4\nreturn").reason.contains("not constant"));
    assert!(refusal("zero.size9.align1 arg0\nreturn").reason.contains("outside"));
    assert!(refusal("slot0 = size4.align4\nstore.ptr.align8 arg0, slot0\nreturn").reason.contains("local"));
    assert!(refusal("jump block1\nblock1:\njump block1").over_limit);
}
