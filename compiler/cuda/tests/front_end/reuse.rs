//! An edit compiles again only what it affects, and gives what a fresh compiler would.

use std::path::Path;
use std::sync::{Arc, Mutex};

use ptxlens_analysis::Compiler;

use crate::build;

const HEADER: &str = "#pragma once\n__device__ inline int from_header(int x) { return x + 100; }\n";

const SOURCE: &str = r#"#include "header.cuh"
#define SCALE 3
struct Box {
  int value;
  __device__ int first() const { return value + 1; }
  __device__ int second() const { return value + 2; }
};
template <class T> __device__ T helper(T x) { return x * 7; }
__global__ void uses_helper(int *p) { *p = helper(*p); }
__global__ void uses_macro(int *p) { *p *= SCALE; }
__global__ void uses_first(Box *box) { box->value = box->first(); }
__global__ void uses_second(Box *box) { box->value = box->second(); }
__global__ void uses_header(int *p) { *p = from_header(*p); }
"#;

fn with_header(mut compiler: Compiler, header: &str) -> Compiler {
    compiler.set_text(Path::new("/project/header.cuh"), Some(header));
    compiler
}

/// The queries that the edit runs.
fn edit(source: &str, header: &str) -> Vec<String> {
    let log = Arc::new(Mutex::new(Vec::new()));
    let sink = log.clone();
    let mut compiler =
        with_header(Compiler::with_query_log(move |query| sink.lock().unwrap().push(query.to_owned())), HEADER);
    assert!(build(&mut compiler, SOURCE).ptx.is_some());
    log.lock().unwrap().clear();
    let edited = build(&mut with_header(compiler, header), source);
    assert!(edited.ptx.is_some());
    assert_eq!(edited, build(&mut with_header(Compiler::new(), header), source));
    log.lock().unwrap().clone()
}

/// How many bodies were read, and how many functions were emitted.
fn work(queries: &[String]) -> (usize, usize) {
    let count = |name: &str| queries.iter().filter(|query| query.split(['(', ' ']).next() == Some(name)).count();
    (count("lowered_body"), count("ptx"))
}

fn edit_source(old: &str, new: &str) -> Vec<String> {
    assert!(SOURCE.contains(old));
    edit(&SOURCE.replacen(old, new, 1), HEADER)
}

#[test]
fn a_comment_compiles_nothing_and_reads_no_header() {
    let queries = edit_source("struct Box", "// moved down\n\n  struct Box");
    assert_eq!(work(&queries), (0, 0));
    assert!(!queries.iter().any(|query| query.starts_with("preamble(")), "{queries:?}");
}

#[test]
fn a_body_compiles_itself_and_what_inlines_it() {
    assert_eq!(work(&edit_source("x * 7", "x * 8 + 1")), (1, 1));
}

#[test]
fn a_member_leaves_the_members_after_it_alone() {
    assert_eq!(work(&edit_source("value + 1", "value * value + 1")), (1, 1));
}

#[test]
fn a_macro_compiles_its_users() {
    assert_eq!(work(&edit_source("SCALE 3", "SCALE 5")), (1, 1));
}

#[test]
fn a_new_kernel_leaves_the_others_alone() {
    assert_eq!(work(&edit_source("struct Box", "__global__ void added(int *p) { *p = 0; }\nstruct Box")), (1, 1));
}

#[test]
fn a_header_compiles_its_users() {
    assert_eq!(work(&edit(SOURCE, &HEADER.replace("100", "200"))), (1, 1));
}

#[test]
fn a_better_overload_reaches_its_callers() {
    let queries = edit_source(
        "__global__ void uses_helper",
        "__device__ int helper(int) { return 0; }\n__global__ void uses_helper",
    );
    assert_eq!(work(&queries), (2, 1));
}

#[test]
fn an_edit_checks_only_what_it_affects_and_moves_the_other_findings() {
    let source = r#"
template <class T> __device__ void unused(T x) { asm("frobnicate %0;" :: "r"(x)); }
__device__ int total;
int on_host() { return total; }
__global__ void faulty(int *p) { __shared__ int tile[4]; *p = __ldg(tile); }
__global__ void edited(int *p) { *p = 1; }
"#;
    let log = Arc::new(Mutex::new(Vec::new()));
    let sink = log.clone();
    let mut compiler = Compiler::with_query_log(move |query| sink.lock().unwrap().push(query.to_owned()));
    let check = |compiler: &mut Compiler, text: &str| {
        compiler.set_text(crate::main_file(), Some(text));
        compiler.reports(crate::main_file(), &Default::default()).unwrap()
    };
    assert_eq!(check(&mut compiler, source).len(), 3);
    log.lock().unwrap().clear();
    let edited = format!("// moved down\n{}", source.replace("*p = 1", "*p = p[1] + 2"));
    assert_eq!(check(&mut compiler, &edited), check(&mut Compiler::new(), &edited));
    let is_rule = |query: &&String| query.contains("_findings") || query.starts_with("examine");
    let rules: Vec<String> = log.lock().unwrap().iter().filter(is_rule).cloned().collect();
    assert!(rules.contains(&"emitted_findings(_Z6editedPi)".into()), "{rules:?}");
    assert!(rules.iter().all(|query| query.ends_with("(_Z6editedPi)")), "{rules:?}");
}

#[test]
fn a_signature_reads_itself_and_its_callers() {
    assert_eq!(work(&edit_source("int first() const", "short first() const")), (2, 1));
}

#[test]
fn a_body_looks_up_no_name_again() {
    let queries = edit_source("x * 7", "x * 9");
    let is_about_names =
        |query: &&String| ["declared", "own_decl", "signature", "library"].iter().any(|name| query.starts_with(name));
    assert_eq!(queries.iter().find(is_about_names), None);
}

#[test]
fn an_include_of_the_users_leaves_the_built_in_headers_alone() {
    let queries = edit(SOURCE, &format!("{HEADER}#define UNUSED 1\n"));
    assert_eq!(work(&queries), (0, 0));
    assert!(!queries.iter().any(|query| query.starts_with("library")), "{queries:?}");
}
