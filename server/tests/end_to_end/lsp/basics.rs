//! Synchronisation, diagnostics, hover and the module.

use serde_json::{Value, json};

use super::editor::{Editor, range};

const TWO_KERNELS: &str = r#"extern "C" {
__device__ int bump(int x) { return x + 11; }
__global__ void edited(int* p) { *p = bump(*p); }
__global__ void unrelated(float* p) { p[threadIdx.x] *= 3; }
}
"#;

#[test]
fn an_edit_gives_new_ptx_and_compiles_only_what_it_affects() {
    let mut editor = Editor::start(&[], json!({"arch": "sm_89"}));
    editor.open("k.cu", TWO_KERNELS);
    assert_eq!(editor.diagnostics("k.cu", Some(1)), json!([]));
    let hover = editor.hover("k.cu", 2, 18).unwrap();
    assert!(
        hover.starts_with("`edited` for sm_89, by ptxlens ") && hover.contains("```ptx\n.visible .entry edited("),
        "{hover}"
    );
    assert!(hover.contains(", 11;"), "{hover}");
    let first = editor.queries_run(|editor| assert!(editor.ptx("k.cu").is_ok()));
    assert!(first.contains(&"ptx(unrelated)".into()) && !first.contains(&"ptx(edited)".into()), "{first:?}");

    // The edit also moves the unrelated kernel down a line.
    let after_edit = editor.queries_run(|editor| {
        editor.edit("k.cu", 2, 1, [40, 42], "\n  1234");
        assert!(editor.hover("k.cu", 3, 18).unwrap().contains(", 1234;"));
        assert!(editor.hover("k.cu", 4, 18).unwrap().contains("mul.f32"));
        assert!(editor.ptx("k.cu").unwrap()["text"].as_str().unwrap().contains(".entry unrelated("));
        assert_eq!(editor.diagnostics("k.cu", Some(2)), json!([]));
    });
    assert!(after_edit.contains(&"ptx(edited)".into()), "{after_edit:?}");
    assert!(!after_edit.iter().any(|query| query.contains("unrelated")), "{after_edit:?}");

    let after_comment = editor.queries_run(|editor| {
        editor.edit("k.cu", 3, 0, [0, 0], "// a comment\n");
        assert!(editor.ptx("k.cu").is_ok());
    });
    assert!(!after_comment.iter().any(|query| query.ends_with(')')), "{after_comment:?}");
}

#[test]
fn diagnostics_follow_a_burst_of_edits_in_utf16_columns() {
    let mut editor = Editor::start(&[], Value::Null);
    editor.open("k.cu", "__global__ void k(int* p) {\n/*😀*/ *p = ;\n}\n__global__ void fine() {}\n");
    assert_eq!(editor.diagnostics("k.cu", Some(1)).as_array().unwrap().len(), 1);
    assert!(editor.hover("k.cu", 0, 16).unwrap().contains("There is no PTX"));
    assert!(editor.hover("k.cu", 3, 17).unwrap().contains("ret;"));
    assert!(editor.ptx("k.cu").unwrap_err().contains("k.cu:2: "));
    for (index, letter) in (0..).zip("missing".chars()) {
        editor.edit("k.cu", 2 + index as i32, 1, [12 + index; 2], &letter.to_string());
    }
    let found = editor.diagnostics("k.cu", Some(8));
    assert_eq!((&found[0]["code"], &found[0]["range"]), (&json!("type-undeclared"), &range(1, [12, 19])));
    editor.edit("k.cu", 9, 1, [12, 19], "1");
    assert_eq!(editor.diagnostics("k.cu", Some(9)), json!([]));
}

#[test]
fn an_unsaved_header_reaches_the_files_that_include_it() {
    let mut editor = Editor::start(&[("n.cuh", "__device__ int n() { return oops; }\n")], Value::Null);
    editor.open("k.cu", "#include \"n.cuh\"\n__global__ void k(int* p) { *p = n(); }\n");
    assert_eq!(editor.diagnostics("n.cuh", None)[0]["range"], range(0, [28, 32]));
    editor.open("n.cuh", "__device__ int n() { return 77; }\n");
    assert_eq!(editor.diagnostics("n.cuh", Some(1)), json!([]));
    assert!(editor.hover("k.cu", 1, 16).unwrap().contains(", 77;"));
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("n.cuh")}}));
    assert_eq!(editor.diagnostics("n.cuh", None).as_array().unwrap().len(), 1);
}

#[test]
fn a_template_shows_its_instantiations() {
    let source = "template <class T> __device__ T twice(T x) { return x + x; }\n\
                  __global__ void k(int* i, float* f) { *i = twice(*i); *f = twice(*f); }\n";
    let mut editor = Editor::start(&[], Value::Null);
    editor.open("untitled:Untitled-1", source);
    let hover = editor.hover("untitled:Untitled-1", 0, 33).unwrap();
    assert!(hover.contains("`twice<int>`") && hover.contains("`twice<float>`"), "{hover}");
    assert_eq!(editor.hover("untitled:Untitled-1", 0, 46), None);
    assert!(editor.emit("untitled:Untitled-1").unwrap_err().contains("save the document"));
}

#[test]
fn the_module_is_what_build_writes_and_maps_to_its_source() {
    let mut editor = Editor::start(&[("k.cu", TWO_KERNELS)], Value::Null);
    editor.open("k.cu", TWO_KERNELS);
    let built = editor.project.run("build k.cu -o -").expect(0);
    assert_eq!(editor.emit("k.cu"), Ok(json!({"path": editor.project.path("k.ptx")})));
    assert_eq!(editor.project.read("k.ptx").as_ref(), Some(&built));

    let module = editor.ptx("k.cu").unwrap();
    assert_eq!(
        (&module["text"], &module["compiler"]),
        (&json!(built), &json!(concat!("ptxlens ", env!("CARGO_PKG_VERSION"))))
    );
    let addition = built.lines().position(|line| line.ends_with(", 11;")).unwrap() as u64;
    let covers =
        |entry: &&Value| (entry["startLine"].as_u64().unwrap()..entry["endLine"].as_u64().unwrap()).contains(&addition);
    let entry = module["map"].as_array().unwrap().iter().find(covers).unwrap();
    assert_eq!((&entry["uri"], &entry["range"]["start"]["line"]), (&json!(editor.uri("k.cu")), &json!(1)));
}

#[test]
fn a_target_fault_is_an_error_only_once_a_target_is_set() {
    let source = "__global__ void k() { asm volatile(\"griddepcontrol.wait;\"); }";
    let severity = |options| {
        let mut editor = Editor::start(&[], options);
        editor.open("k.cu", source);
        editor.diagnostics("k.cu", Some(1))[0]["severity"].as_u64()
    };
    assert_eq!([json!({}), json!({"arch": "sm_80"}), json!({"arch": "sm_90"})].map(severity), [Some(3), Some(1), None]);
}

#[test]
fn bad_settings_are_reported_and_the_server_exits_cleanly() {
    let mut editor = Editor::start(&[], json!({"arch": "sm_1"}));
    assert_eq!(
        editor.wait_for(|params| params["message"].as_str().is_some_and(|text| text.contains("sm_1")))["type"],
        1
    );
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn the_editors_levels_beat_the_project_files() {
    let source = "#warning w\n__global__ void k() {\n  asm volatile(\"griddepcontrol.wait;\" ::: \"memory\");\n}\n";
    let settings = "[levels]\nsyntax-warning-directive = \"note\"\ntarget = \"error\"\n";
    let mut editor =
        Editor::start(&[("ptxlens.toml", settings)], json!({"arch": "sm_80", "levels": {"target-arch": "warning"}}));
    editor.open("k.cu", source);
    let found = editor.diagnostics("k.cu", Some(1));
    assert_eq!([&found[0]["severity"], &found[1]["severity"]], [3, 2], "{found}");
    assert!(editor.hover("k.cu", 1, 16).unwrap().contains("```ptx"));

    editor.edit("k.cu", 2, 1, [21, 21], "\n  // ptxlens: allow(target)");
    assert_eq!(editor.diagnostics("k.cu", Some(2)).as_array().unwrap().len(), 1);

    let mut editor = Editor::start(&[], json!({"levels": {"type-mismatch": "allow"}}));
    let shown = editor.wait_for(|params| params["type"] == 1);
    assert!(shown["message"].as_str().unwrap().contains("`type-mismatch` is always an error"), "{shown}");
}
