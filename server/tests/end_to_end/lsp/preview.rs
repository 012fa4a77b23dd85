//! What the hover, the preview and the lenses say of the native compiler's PTX.

use serde_json::{Value, json};

use super::editor::{Editor, at, strings};
use crate::project::Project;

const SOURCE: &str = r#"__device__ int twice(int x) { return x + x; }
template <class T>
__global__ void stage(T* p, int n) {
  __shared__ T tile[64];
  tile[n] = p[twice(n)];
  __syncthreads();
  p[0] = tile[0];
}
template __global__ void stage(float*, int);
template __global__ void stage(double*, int);
#define FILL(name, value) extern "C" __global__ void name(int* p) { *p = value; }
#define BOTH(a, b) FILL(a, 1) FILL(b, 2)
BOTH(one, two)
int host() { return 0; }
"#;

fn start(params: Value) -> Editor {
    let mut editor = Editor::start_in(Project::new(&[]), params);
    editor.open("k.cu", SOURCE);
    editor
}

#[test]
fn a_hover_has_the_figures_of_each_function() {
    let mut editor = start(json!({}));
    let hover = editor.hover("k.cu", 2, 17).unwrap();
    for expected in [
        "`stage<float>` for sm_80, by ptxlens",
        "256 bytes shared · 0 bytes local",
        "512 bytes shared",
        "loads: 1 global, 2 param, 1 shared · stores: 1 global, 1 shared",
    ] {
        assert!(hover.contains(expected), "no `{expected}` in {hover}");
    }
    let hover = editor.hover("k.cu", 9, 26).unwrap();
    assert!(hover.starts_with("`stage<double>`") && !hover.contains("`stage<float>`"), "{hover}");
    assert!(!editor.hover("k.cu", 13, 5).unwrap().contains("PTX"));
    let hover = editor.hover("k.cu", 12, 1).unwrap();
    assert!(hover.contains(".entry one(") && hover.contains(".entry two("), "{hover}");
    let instructions =
        hover.split("```").nth(1).unwrap().lines().filter(|line| line.ends_with(';') && !line.contains(".reg"));
    assert!(hover.contains(&format!("\n{} instructions", instructions.count())), "{hover}");
}

#[test]
fn long_ptx_is_cut() {
    let mut editor = Editor::start(&[], Value::Null);
    editor.open("k.cu", &format!("__global__ void k(volatile int* p) {{ {} }}", "*p = 1;".repeat(500)));
    let hover = editor.hover("k.cu", 0, 16).unwrap();
    assert!(hover.lines().count() < 450 && hover.contains("more lines. The PTX preview"), "{hover}");
}

#[test]
fn a_position_chooses_the_functions_around_it() {
    let mut editor = start(json!({}));
    let mut around = |line, character| editor.ask("ptxlens/ptx", "k.cu", at(line, character)).unwrap();
    assert_eq!(around(0, 35)["functions"], json!(["twice"]));
    assert_eq!(around(12, 6)["functions"], json!(["one", "two"]));
    assert_eq!([around(10, 3), around(13, 15)], [Value::Null, Value::Null]);

    let staged = around(5, 0);
    assert_eq!(staged["functions"], json!(["stage<float>", "stage<double>"]));
    assert_eq!([&staged["range"]["start"]["line"], &staged["range"]["end"]["line"]], [1, 7]);
    assert_eq!(source_lines(&staged, "bar.sync"), [5, 5]);
}

/// The source line of each entry of the map that covers a line with `code` in it.
pub fn source_lines(preview: &Value, code: &str) -> Vec<u64> {
    let lines = (0..).zip(preview["text"].as_str().unwrap().lines()).filter(|(_, line)| line.contains(code));
    let entries = |(line, _)| {
        let covers =
            move |entry: &&Value| (entry["startLine"].as_u64()..entry["endLine"].as_u64()).contains(&Some(line));
        preview["map"].as_array().unwrap().iter().filter(covers)
    };
    lines.flat_map(entries).map(|entry| entry["range"]["start"]["line"].as_u64().unwrap()).collect()
}

#[test]
fn a_plug_in_is_told_the_calls_that_code_was_inlined_through() {
    let plug_in = json!({"capabilities": {"experimental": {"ptxlens": true}}});
    assert_eq!(source_lines(&start(plug_in).ptx("k.cu").unwrap(), "add.s32"), [0, 4, 0, 4]);
    assert_eq!(source_lines(&start(json!({})).ptx("k.cu").unwrap(), "add.s32"), [0, 0]);
}

#[test]
fn each_definition_of_kernels_has_a_lens() {
    let mut editor = start(json!({}));
    let lenses = editor.ask("textDocument/codeLens", "k.cu", json!({})).unwrap();
    assert_eq!([&lenses[0]["range"]["start"]["line"], &lenses[1]["range"]["start"]["line"]], [1, 12]);
    let titles = strings(&lenses, "/command/title");
    assert!(titles.len() == 2 && titles[0].starts_with("PTX: 2 kernels · "), "{titles:?}");
    assert!(titles[0].ends_with(" instructions · 256–512 B shared"), "{titles:?}");
    editor.edit("k.cu", 2, 5, [0, 0], "oops");
    let lenses = editor.ask("textDocument/codeLens", "k.cu", json!({})).unwrap();
    assert_eq!(strings(&lenses, "/command/title"), ["PTX: none, because of errors", &titles[1]]);
    editor.configure(json!({"code-lens": false}));
    assert_eq!(editor.ask("textDocument/codeLens", "k.cu", json!({})), Ok(json!([])));
}

#[test]
fn a_renumbered_module_differs_only_by_the_edit() {
    let mut editor = start(json!({}));
    let before = editor.ptx_text("k.cu");
    editor.edit("k.cu", 2, 4, [0, 0], "p[7] = threadIdx.x;");
    let after = editor.ptx_text("k.cu");
    let renumbered = editor.request("ptxlens/renumber", json!({"before": before, "after": after})).unwrap();
    let gone = |old: &str| old.lines().filter(|line| !after.contains(line)).count();
    assert!(gone(&before) > 4);
    assert_eq!(gone(renumbered["text"].as_str().unwrap()), 0, "{renumbered}\n{after}");
}

#[test]
fn a_broken_template_or_caller_is_given_as_the_reason() {
    let source = "template <class T> __device__ void f(T* p) {\n  if (*p) { *p = 1; } else { *p = 2; }\n}\n\
                  \t extern \"C\" __global__ void k(int* p) {\n  f(p);\n}\n";
    for line in [1, 4] {
        let mut editor = Editor::start(&[], Value::Null);
        editor.open("k.cu", source);
        assert_eq!(editor.ask("ptxlens/ptx", "k.cu", at(3, 0)).unwrap()["range"]["start"]["character"], 2);
        editor.edit("k.cu", 2, line, [0, 0], "oops");
        assert_eq!(editor.codes("k.cu", Some(2)).len(), 1);
        let reason = editor.ask("ptxlens/ptx", "k.cu", at(1, 0)).unwrap_err();
        assert!(reason.starts_with(&format!("k.cu:{}: ", line + 1)), "{reason}");
        assert!(editor.hover("k.cu", 0, 35).unwrap().contains("`oops`"));
    }
}

#[test]
fn a_function_whose_end_is_a_guess_has_no_ptx() {
    let mut editor = Editor::start(&[], Value::Null);
    editor.open("k.cu", "__global__ void a(int* p) { if (p) { *p = 2; }\n__global__ void b() {}\n");
    assert!(
        editor.hover("k.cu", 0, 16).unwrap().contains("expected the `}` of the function before, found `__global__`")
    );
    assert!(editor.hover("k.cu", 1, 16).unwrap().contains(".entry _Z1bv("));
}
