//! What the tests of the Zig and LLVM IR front ends share. Each names its own `main_file`.

pub mod fixture;

use std::sync::{Arc, Mutex};

use ptxlens_analysis::{Build, Compiler, Options};

use crate::main_file;

pub fn build(compiler: &mut Compiler, text: &str) -> Build {
    compiler.set_text(&main_file(), Some(text));
    compiler.build(&main_file(), &Options::default()).unwrap()
}

pub fn assert_refused(text: &str, code: &str) {
    let built = build(&mut Compiler::new(), text);
    let codes: Vec<_> = built.diagnostics.iter().map(|diagnostic| diagnostic.code.name()).collect();
    assert!(built.ptx.is_none() && codes.contains(&code), "{codes:?}");
}

/// How often an edit to `source` runs `lowering`, the query that reads a body, and how many functions it emits.
pub fn work_of_edit(source: &str, lowering: &str, old: &str, new: &str) -> (usize, usize) {
    assert!(source.contains(old));
    let log = Arc::new(Mutex::new(Vec::new()));
    let sink = log.clone();
    let mut compiler = Compiler::with_query_log(move |query| sink.lock().unwrap().push(query.to_owned()));
    assert!(build(&mut compiler, source).ptx.is_some());
    log.lock().unwrap().clear();
    let text = source.replacen(old, new, 1);
    let edited = build(&mut compiler, &text);
    assert!(edited.ptx.is_some(), "{:?}", edited.diagnostics);
    assert_eq!(edited, build(&mut Compiler::new(), &text));
    let queries = log.lock().unwrap();
    let count = |name: &str| queries.iter().filter(|query| query.split(['(', ' ']).next() == Some(name)).count();
    (count(lowering), count("ptx"))
}
