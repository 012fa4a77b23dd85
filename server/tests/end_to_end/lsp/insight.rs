//! Address spaces, hints, and help with instructions.

use ptxlens_analysis::Code;
use serde_json::{Value, json};

use super::editor::{Editor, at, strings};
use crate::explain::examples;

const POINTERS: &str = r#"__constant__ float table[4];
struct View { float* data; };
template <class T> __device__ __noinline__ T first(const T* from) { return *from; }
__device__ float unused(float* any) { return first(any); }
__global__ void k(float* out, float** rows, int n) {
  __shared__ float tile[32];
  float own[8];
  float* moving = tile + n;
  *moving = 1;
  moving = own;
  View view{tile};
  float* row = rows[n];
  unsigned offset = __cvta_generic_to_shared(tile), count = n;
  out[0] = first(table) + first(tile) + moving[n] + view.data[1] + row[offset + count];
}
#define KERNEL(name) __global__ void name(int* inner) { *inner = 1; }
KERNEL(stamped)
__global__ void bound(int* p) { int& cell = p[1]; *p = 1 + cell; }
"#;

fn start(source: &str, options: Value) -> Editor {
    let mut editor = Editor::start(&[], options);
    editor.open("k.cu", source);
    editor
}

#[test]
fn each_variable_that_holds_an_address_gets_its_spaces() {
    let mut editor = start(POINTERS, Value::Null);
    let hints = |editor: &mut Editor, first: u32, last: u32| {
        let range = json!({"start": {"line": first, "character": 0}, "end": {"line": last, "character": 99}});
        let hints = editor.ask("textDocument/inlayHint", "k.cu", json!({"range": range})).unwrap();
        let show = |hint: &Value| {
            let [line, column] = ["line", "character"].map(|key| hint["position"][key].as_u64().unwrap() as usize);
            let name = POINTERS.lines().nth(line).unwrap()[..column].rsplit(' ').next().unwrap();
            format!("{name}: {}", hint["label"].as_str().unwrap())
        };
        hints.as_array().unwrap().iter().map(show).collect::<Vec<_>>()
    };
    assert_eq!(
        hints(&mut editor, 0, 99),
        [
            "from: constant | shared",
            "out: global",
            "rows: global",
            "moving: local | shared",
            "view: shared",
            "offset: shared offset",
            "inner: global",
            "p: global"
        ]
    );
    assert_eq!(hints(&mut editor, 7, 8), ["moving: local | shared"]);
    editor.configure(json!({"inlay-hints": false}));
    assert_eq!(hints(&mut editor, 0, 99), [""; 0]);
}

#[test]
fn a_hover_says_where_a_pointer_points_at_that_place_and_why() {
    let mut editor = start(POINTERS, Value::Null);
    for (line, word, expected) in [
        (8, "moving", "Address space: **shared**\n\n- it points into `tile` (line 6)"),
        (13, "moving", "Address space: **local**\n\n- it points into `own` (line 7)"),
        (9, "moving", "**local** or **shared**"),
        (13, "data", "**shared**"),
        (13, "out", "the parameter `out` of the kernel `k`"),
        (13, "row", "**unknown**"),
        (2, "from", "- constant: it points into `table` (line 1)"),
        (17, "cell;", "**global**"),
        (3, "any", "which no kernel calls"),
    ] {
        let column = POINTERS.lines().nth(line).unwrap().find(word).unwrap();
        let hover = editor.hover("k.cu", line as u32, column as u32 + 1).unwrap_or_default();
        assert!(hover.contains(expected), "no `{expected}` for {word} in {hover}");
    }
}

#[test]
fn each_hint_is_given_to_its_example_and_not_once_that_is_mended() {
    for &code in Code::ALL.iter().filter(|code| code.family() == "perf") {
        let found = start(examples(code, "hinted")[0].1, Value::Null).diagnostics("k.cu", Some(1));
        assert_eq!((strings(&found, "/code"), &found[0]["severity"]), (vec![code.name().into()], &json!(4)));
        assert_eq!(start(examples(code, "mended")[0].1, Value::Null).diagnostics("k.cu", Some(1)), json!([]));
        let silenced = json!({"levels": {"perf": "allow"}});
        assert_eq!(start(examples(code, "hinted")[0].1, silenced).diagnostics("k.cu", Some(1)), json!([]));
    }
}

#[test]
fn only_a_double_that_creeps_in_gets_a_hint() {
    let creeping = [
        "*p = (x + 1) * 0.1 + 2.5",
        "x *= 0.3",
        "*p = pow(x, 2.5)",
        "*p = 1.0 / n",
        "*p = x < 1e-6",
        "*p = x * d",
        "*p = -0.3 * sinf(x)",
    ];
    let meant = [
        "*p = (double)x * 0.1",
        "d += x * 0.1",
        "*p = x > 0.5",
        "*p = 0.1",
        "*p = d * 0.1",
        "printf(\"%f\", x)",
        "*p = pow(x, 2.5f)",
        "*p = x * (float)0.1",
    ];
    let lines: String = creeping.iter().chain(&meant).map(|statement| format!("\n{statement};")).collect();
    let found = start(&format!("__device__ void f(float* p, float x, double d, int n) {{{lines}}}"), Value::Null)
        .diagnostics("k.cu", Some(1));
    let hinted = found
        .as_array()
        .unwrap()
        .iter()
        .map(|each| lines.lines().nth(each["range"]["start"]["line"].as_u64().unwrap() as usize));
    assert_eq!(hinted.map(|line| line.unwrap().trim_end_matches(';')).collect::<Vec<_>>(), creeping);
    assert_eq!(found[0]["message"], "this `float` code is computed in `double`, because `0.1` is one");
}

#[test]
fn an_instruction_is_described_in_a_string_a_macro_and_a_file() {
    let source = "#define WAIT asm volatile(\"{\\n\\t\" \\\n  /* é */ \"mov.u32 a, %%laneid;\\n\\tgriddepcontrol\" \".wait; }\" : \"ret\")\n\
                  const char* plain = \"ret;\";\n";
    let mut editor = start(source, Value::Null);
    let hover = editor.hover("k.cu", 1, 40).unwrap();
    assert!(hover.starts_with("```ptx\ngriddepcontrol.wait;\n```"), "{hover}");
    assert!(hover.ends_with("Needs sm_90 or newer, and PTX 7.8. **The target, sm_80, lacks it.**"), "{hover}");
    assert!(editor.hover("k.cu", 1, 26).unwrap().contains("%laneid"));
    assert_eq!([editor.hover("k.cu", 1, 65), editor.hover("k.cu", 2, 22)], [None, None]);

    editor.open("m.ptx", ".version 7.8\r\n.target sm_90, debug\r\n.entry k() { griddepcontrol.wait;\r\n  ret;\r\n}");
    assert!(editor.hover("m.ptx", 2, 15).unwrap().ends_with("PTX 7.8."));
    assert!(editor.hover("m.ptx", 3, 2).unwrap().ends_with("Every target has it."));
}

#[test]
fn completion_in_a_half_typed_string_follows_the_target() {
    let mut editor = start("__global__ void k() {\n  asm(\"{ tanh.approx.\n", json!({"arch": "sm_75"}));
    let labels = |editor: &mut Editor, column| {
        strings(&editor.ask("textDocument/completion", "k.cu", at(1, column)).unwrap(), "/label")
    };
    assert_eq!(labels(&mut editor, 21), ["f32", "f16", "f16x2"]);
    assert!(
        labels(&mut editor, 10).contains(&"ldmatrix".into()) && !labels(&mut editor, 10).contains(&"cp.async".into())
    );
    editor.configure(json!({"arch": "sm_90", "clangd": true}));
    assert_eq!(labels(&mut editor, 21), ["f32", "f16", "f16x2", "bf16", "bf16x2"]);
}
