//! LLVM IR documents.

use serde_json::{Value, json};

use super::editor::{Editor, at, range, strings};
use super::navigation::places;
use super::preview::source_lines;

const MODULE: &str = "\u{feff}@tile = internal addrspace(3) global [32 x i32] poison ; größer 😀\r
define ptx_kernel void @fill(ptr %out.ptr) {\r
entry:\r
  %lane = call i32 asm \"mov.u32 $0, %laneid;\", \"=r\"()\r
  br label %done\r
done:\r
  store volatile i32 %lane, ptr addrspace(3) @tile\r
  store i32 %lane, ptr %out.ptr\r
  ret void\r
}\r
";

fn start() -> Editor {
    let mut editor = Editor::start(&[("k é.ll", MODULE)], Value::Null);
    editor.open_saved("k é.ll");
    editor
}

#[test]
fn a_kernel_is_hovered_previewed_and_emitted() {
    let mut editor = start();
    assert_eq!(editor.diagnostics("k é.ll", Some(1)), json!([]));
    let hover = editor.hover("k é.ll", 1, 25).unwrap();
    assert!(hover.contains("```ptx\n") && hover.contains(".entry fill(") && hover.contains("```llvm\n"), "{hover}");
    assert_eq!(source_lines(&editor.ptx("k é.ll").unwrap(), "st.global"), [7]);
    editor.emit("k é.ll").unwrap();
    assert_eq!(editor.project.read("k é.ptx"), Some(editor.ptx_text("k é.ll")));
}

#[test]
fn names_are_found_and_completed_with_their_marks() {
    let mut editor = start();
    for (used, defined) in [(at(6, 46), "0:2"), (at(4, 13), "5:0"), (at(7, 29), "1:34")] {
        let found = places(&editor.ask("textDocument/definition", "k é.ll", used).unwrap());
        assert_eq!(found, [format!("k%20%C3%A9.ll:{defined}")]);
    }
    let found = editor.request("workspace/symbol", json!({"query": "fill"})).unwrap();
    assert_eq!(strings(&found, "/location/uri"), [editor.uri("k é.ll")]);
    let folds = editor.ask("textDocument/foldingRange", "k é.ll", json!({})).unwrap();
    assert_eq!(folds[0], json!({"startLine": 1, "endLine": 8}));

    editor.edit("k é.ll", 2, 7, [28, 31], "");
    let names = editor.complete_after("k é.ll", 7, 28, ".");
    let item = names.as_array().unwrap().iter().find(|item| item["label"] == "%out.ptr").unwrap();
    assert_eq!(item["textEdit"], json!({"range": range(7, [23, 28]), "newText": "%out.ptr"}));
}

#[test]
fn an_operand_in_cudas_spelling_is_mended() {
    let mut editor = Editor::start(&[], Value::Null);
    editor.open_as("llvm", "untitled:Untitled-1", &MODULE.replace("$0", "%0"));
    assert_eq!(editor.codes("untitled:Untitled-1", Some(1)), ["asm-percent"]);
    assert_eq!(editor.apply_fix("untitled:Untitled-1", 2, 3), "$0");
    assert_eq!(editor.diagnostics("untitled:Untitled-1", Some(2)), json!([]));
}

#[test]
fn what_is_not_for_the_gpu_is_left_alone() {
    let host = "target triple = \"x86_64-pc-linux-gnu\"\ndefine x86_fp80 @f(x86_fp80 %x) {\n  ret x86_fp80 %x\n}\n";
    let files = [("host.ll", host), ("scanner.ll", "%option c++\r\n%%\r\n[a-z]+ return WORD;\r\n")];
    let mut editor = Editor::start(&files, Value::Null);
    for (name, _) in files {
        editor.open_saved(name);
        assert_eq!(editor.diagnostics(name, Some(1)), json!([]));
        assert_eq!(editor.ptx(name), Err(format!("{name} has no code for an NVIDIA GPU")));
    }
    assert_eq!(editor.project.findings(".", &["file"]), [""; 0]);
}
