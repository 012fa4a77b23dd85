//! Outlines, folding, selection and workspace symbols, and the names in PTX files.

use serde_json::{Value, json};

use super::editor::{Editor, at, strings};
use super::navigation::places;
use crate::project::Project;

const CUDA: &str = "#include <cstdint>
#include <cmath>
// One.
// Two.
#define KERNEL(T) \\
  __global__ void fill_##T(T *p) {}
namespace n {
typedef struct { int a; } S;
struct V { V(); int operator[](int); };
#if 0
__global__ void old(int *p) {
  *p = 1;
}
#else
KERNEL(float)
#endif
}
";
const PTX: &str = ".version 7.0
.target sm_80
.address_size 64
.global .u32 total;
.visible .entry add(.param .u64 out)
{
  .reg .b32 %r<3>;
again:
  add.u32 %r1, %r2, 1;
  { .reg .b32 %r1; mov.u32 %r1, 0; }
  st.global.u32 [total], %r1;
  bra again;
}
";

fn tree(symbols: &Value) -> String {
    let symbol = |symbol: &Value| match &symbol["children"] {
        Value::Null => symbol["name"].as_str().unwrap().to_owned(),
        children => format!("{}({})", symbol["name"].as_str().unwrap(), tree(children)),
    };
    symbols.as_array().unwrap().iter().map(symbol).collect::<Vec<_>>().join(" ")
}

fn folds(editor: &mut Editor, name: &str) -> String {
    let ranges = editor.ask("textDocument/foldingRange", name, json!({})).unwrap();
    ranges
        .as_array()
        .unwrap()
        .iter()
        .map(|range| format!("{}-{}", range["startLine"], range["endLine"]))
        .collect::<Vec<_>>()
        .join(" ")
}

/// The lines of each range, from the innermost.
fn selections(editor: &mut Editor, name: &str, line: u32, character: u32) -> Vec<(u64, u64)> {
    let ranges = editor
        .ask("textDocument/selectionRange", name, json!({"positions": [at(line, character)["position"]]}))
        .unwrap();
    let chain = std::iter::successors(Some(&ranges[0]), |range| range.get("parent"));
    let mut lines: Vec<_> =
        chain.map(|each| ["start", "end"].map(|end| each["range"][end]["line"].as_u64().unwrap()).into()).collect();
    lines.dedup();
    lines
}

fn start() -> Editor {
    let capabilities = json!({"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}});
    Editor::start_in(Project::new(&[("a.cu", CUDA), ("b.ptx", PTX)]), json!({"capabilities": capabilities}))
}

#[test]
fn a_cuda_file_has_its_stamped_and_inactive_kernels() {
    let mut editor = start();
    editor.open_saved("a.cu");
    let symbols = editor.ask("textDocument/documentSymbol", "a.cu", json!({})).unwrap();
    assert_eq!(tree(&symbols), "KERNEL n(S(a) V(V operator[]) old fill_float)");
    assert_eq!(folds(&mut editor, "a.cu"), "0-1 2-3 4-5 6-15 9-12 10-11 13-14");
    assert_eq!(selections(&mut editor, "a.cu", 11, 3)[..2], [(11, 11), (10, 12)]);
    editor.edit("a.cu", 2, 11, [2, 2], "{ // é\n\n  }\n");
    assert_eq!(folds(&mut editor, "a.cu"), "0-1 2-3 4-5 6-18 9-15 10-14 11-12 16-17");
}

#[test]
fn a_ptx_file_has_an_outline_and_scoped_names() {
    let mut editor = start();
    editor.open_saved("b.ptx");
    assert_eq!(tree(&editor.ask("textDocument/documentSymbol", "b.ptx", json!({})).unwrap()), "total add(out again)");
    assert_eq!(folds(&mut editor, "b.ptx"), "5-11");
    assert_eq!(selections(&mut editor, "b.ptx", 8, 11), [(8, 8), (5, 12), (4, 12), (0, 13)]);
    assert_eq!(places(&editor.ask("textDocument/definition", "b.ptx", at(11, 7)).unwrap()), ["b.ptx:7:0"]);
    let params = json!({"position": at(8, 11)["position"], "context": {"includeDeclaration": true}});
    assert_eq!(
        places(&editor.ask("textDocument/references", "b.ptx", params).unwrap()),
        ["b.ptx:6:12", "b.ptx:8:10", "b.ptx:10:25"]
    );
    let highlights = editor.ask("textDocument/documentHighlight", "b.ptx", at(8, 11)).unwrap();
    assert_eq!(
        highlights.as_array().unwrap().iter().map(|each| each["kind"].as_u64().unwrap()).collect::<Vec<_>>(),
        [2, 3, 2]
    );
}

#[test]
fn a_plain_client_gets_flat_symbols_and_closed_files_are_searched() {
    let mut editor = Editor::start(&[("a.cu", CUDA), ("b.ptx", PTX), ("c.h", "int total_size(void);")], json!({}));
    let mut search =
        |query: &str| strings(&editor.request("workspace/symbol", json!({"query": query})).unwrap(), "/name");
    assert_eq!(search("Total"), ["total", "total_size"]);
    assert_eq!(search("n::fflo"), ["fill_float"]);
    let symbols = editor.ask("textDocument/documentSymbol", "a.cu", json!({})).unwrap();
    assert_eq!(strings(&symbols, "/containerName"), ["", "", "n", "S", "n", "V", "V", "n", "n"]);
}

#[test]
fn a_kernel_is_found_when_its_macro_is_in_a_folder_that_no_setting_names() {
    let files = [
        ("ops/relu.cu", "#include \"op.cuh\"\nOP(relu)"),
        ("util/op.cuh", "#define OP(n) __global__ void n##_f32() {}"),
    ];
    let found = Editor::start(&files, json!({})).request("workspace/symbol", json!({"query": "relu"})).unwrap();
    assert_eq!(strings(&found, "/name"), ["relu_f32"]);
}
