//! Headers, missing includes, `compile_commands.json` and several folders.

use serde_json::{Value, json};

use super::editor::{Editor, range, strings};
use crate::project::Project;

const HEADER: &str = "template <class T> __device__ T scale(T x) { return x * FACTOR; }\n";
const USER: &str = "#define FACTOR 21\n#include \"all.cuh\"\n__global__ void k(int* p) { *p = scale(*p); }\n";
const USES_N: &str = "#include <lib/n.h>\n__global__ void k(int* p) { *p = N; }\n";

fn with_header() -> Editor {
    let idle = "#define FACTOR 2\n#include \"scale.cuh\"\n";
    let files = [("scale.cuh", HEADER), ("all.cuh", "#include \"scale.cuh\"\n"), ("a.cu", idle), ("k.cu", USER)];
    Editor::start(&files, Value::Null)
}

#[test]
fn a_header_is_read_in_a_file_that_includes_it() {
    let mut editor = with_header();
    editor.open_saved("scale.cuh");
    assert_eq!(editor.diagnostics("scale.cuh", Some(1)), json!([]));
    assert_eq!(editor.ask("ptxlens/status", "scale.cuh", json!({})).unwrap()["unit"], editor.uri("a.cu"));
    let hover = editor.hover("scale.cuh", 0, 33).unwrap();
    assert!(hover.contains("`scale<int>`") && hover.contains("in `k.cu`") && hover.contains(", 21;"), "{hover}");
}

#[test]
fn editing_a_header_updates_an_open_includer() {
    let mut editor = with_header();
    editor.open_saved("k.cu");
    editor.open_saved("scale.cuh");
    editor.edit("scale.cuh", 2, 0, [53, 53], ".y");
    let found = editor.diagnostics("scale.cuh", Some(2));
    assert_eq!(strings(&found, "/relatedInformation/1/location/uri"), [editor.uri("k.cu")], "{found}");
    editor.edit("scale.cuh", 3, 0, [53, 55], " * 2");
    assert_eq!(editor.diagnostics("scale.cuh", Some(3)), json!([]));
    assert_eq!(editor.ptx_text("scale.cuh"), editor.ptx_text("k.cu"));

    editor.edit("scale.cuh", 4, 0, [32, 37], "other");
    let uri = editor.uri("k.cu");
    let found = editor.wait_for(|params| params["uri"] == uri && params["diagnostics"] != json!([]));
    assert_eq!(found["diagnostics"][0]["range"], range(2, [33, 42]));
}

#[test]
fn a_missing_include_is_looked_for_in_the_workspace() {
    let files = [
        ("a/src/k.cu", USES_N),
        ("a/include é/lib/n.h", "#include \"m.h\"\n#define N M + 1\n"),
        ("shared/m.h", "#define M 40\n"),
        ("b/lib/n.h", "#error too far\n"),
        ("a/src/ignored/lib/n.h", "#error ignored\n"),
        (".gitignore", "ignored\n"),
    ];
    let mut editor = Editor::start(&files, Value::Null);
    editor.open_saved("a/src/k.cu");
    assert_eq!(editor.diagnostics("a/src/k.cu", Some(1)), json!([]));
    assert!(editor.ptx_text("a/src/k.cu").contains(", 41;"));

    editor.project.write("a/rival/lib/n.h", "#define N 5\n");
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({"changes": [{"uri": editor.uri("a/rival/lib/n.h"), "type": 1}]}),
    );
    let found = editor.diagnostics("a/src/k.cu", Some(1));
    assert!(found[0]["message"].as_str().unwrap().contains("rival has one too"), "{found}");
}

#[test]
fn compile_commands_give_the_flags_to_the_server_and_to_build() {
    let project = Project::new(&[
        ("src/k.cu", USES_N),
        ("src/c.cu", USES_N),
        ("my inc/lib/n.h", "#define N A + B\n"),
        ("build/includes.rsp", "\u{feff}-I\"../my inc\"\r\n-DB=2\r\n"),
    ]);
    let nvcc =
        "nvcc -DA=40 --options-file includes.rsp \"--generate-code=arch=compute_86,code=[sm_86]\" -c ../src/k.cu";
    let clang = ["clang++", "-DA=5", "@includes.rsp", "--cuda-gpu-arch=sm_89", "-c", "../src/c.cu"];
    let commands = json!([
        {"directory": project.path("build"), "file": "../src/k.cu", "arguments": ["cicc", "-arch", "compute_52"]},
        {"directory": project.path("build"), "file": "../src/k.cu", "command": nvcc},
        {"directory": project.path("build"), "file": project.path("src/c.cu"), "arguments": clang},
    ]);
    project.write("build/compile_commands.json", format!("\u{feff}{commands}"));
    let mut editor = Editor::start_in(project, json!({}));
    for (name, target, value) in [("src/k.cu", "sm_86", ", 42;"), ("src/c.cu", "sm_89", ", 7;")] {
        editor.open_saved(name);
        let ptx = editor.ptx_text(name);
        assert!(ptx.contains(target) && ptx.contains(value), "{ptx}");
        assert_eq!(editor.project.run(&format!("build {name} -o -")).expect(0), ptx);
    }
    assert_eq!(editor.ask("ptxlens/status", "src/k.cu", json!({})).unwrap()["targetSource"], "compile_commands.json");
    editor.project.write("ptxlens.toml", "arch = \"sm_90\"\ndefine = [\"A=1\"]\n");
    let ptx = editor.ptx_text("src/k.cu");
    assert!(ptx.contains("sm_90") && ptx.contains(", 3;"), "{ptx}");
}

#[test]
fn faults_in_the_projects_files_are_named() {
    let kernel = "__global__ void k() {}";
    let mut editor = Editor::start(&[("k.cu", kernel), ("compile_commands.json", "[{")], Value::Null);
    editor.open_saved("k.cu");
    assert!(strings(&editor.diagnostics("k.cu", Some(1)), "/message")[0].contains("compile_commands.json: EOF"));
    editor.project.run("build k.cu").expect_message(0, "it is ignored");

    editor.project.write("loop.rsp", "@loop.rsp");
    editor
        .project
        .write("compile_commands.json", r#"[{"directory": ".", "file": "k.cu", "command": "nvcc @loop.rsp"}]"#);
    editor.project.run("build k.cu").expect_message(0, "loop.rsp names itself");

    editor.project.write("ptxlens.toml", "arhc = \"sm_90\"\n");
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({"changes": [{"uri": editor.uri("ptxlens.toml"), "type": 1}]}),
    );
    assert!(strings(&editor.diagnostics("k.cu", Some(1)), "/message")[0].contains("unknown field `arhc`"));
}

#[test]
fn each_folder_has_its_own_settings_and_more_can_be_added() {
    let project = Project::new(&[
        ("a/k.cu", USES_N),
        ("a/ptxlens.toml", "arch = \"sm_75\"\n"),
        ("b/k.cu", USES_N),
        ("b/ptxlens.toml", "arch = \"sm_90\"\n"),
        ("c/lib/n.h", "#define N 77\n"),
    ]);
    let mut editor = Editor::start_in(project, json!({"rootUri": null}));
    let add = |editor: &mut Editor, name: &str| {
        let event = json!({"added": [{"uri": editor.uri(name), "name": name}], "removed": []});
        editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    };
    add(&mut editor, "a");
    add(&mut editor, "b");
    editor.open_saved("a/k.cu");
    assert_eq!(editor.codes("a/k.cu", Some(1)), ["unsupported-library"]);
    add(&mut editor, "c");
    assert_eq!(editor.diagnostics("a/k.cu", Some(1)), json!([]));
    assert!(editor.ptx_text("a/k.cu").contains("sm_75") && editor.ptx_text("b/k.cu").contains("sm_90"));
}

#[test]
fn a_source_that_is_a_piece_of_another_has_no_false_errors() {
    let files = [
        ("piece.cu", "__global__ void k(real* p) { *p = oops; }"),
        ("all.cu", "typedef float real;\n#include \"piece.cu\"\n"),
    ];
    let mut editor = Editor::start(&files, Value::Null);
    editor.open_saved("piece.cu");
    editor.edit("piece.cu", 2, 0, [34, 38], "1");
    assert_eq!(editor.diagnostics("piece.cu", Some(2)), json!([]));
}

#[test]
fn what_closed_files_left_behind_is_dropped_and_open_ones_go_on() {
    let mut editor = with_header();
    editor.open("scale.cuh", &HEADER.replace("FACTOR", "33"));
    editor.open_saved("k.cu");
    let before = editor.ptx_text("k.cu");
    let queries = editor.queries_run(|editor| {
        for name in (0..24).map(|number| format!("{number}.ptx")) {
            editor.open(&name, "");
            editor.diagnostics(&name, Some(1));
            editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri(&name)}}));
        }
        assert_eq!(editor.ptx_text("k.cu"), before);
    });
    assert_eq!(queries.iter().filter(|query| query.starts_with("ptx(")).count(), 1, "it is compiled anew");
}

#[test]
fn a_new_file_borrows_the_flags_of_one_beside_it() {
    let commands = r#"[{"directory": ".", "file": "src/k.cu", "command": "nvcc -DN=42 src/k.cu"}]"#;
    let kernel = "__global__ void k(int* p) { *p = N; }";
    let project = Project::new(&[
        ("compile_commands.json", commands),
        ("src/k.cu", ""),
        ("src/new.cu", kernel),
        ("far.cu", kernel),
    ]);
    project.run("build src/new.cu").expect_message(0, "does not list new.cu, so it has the flags of k.cu");
    project.run("build far.cu").expect_message(1, "`N` is not declared");
}

#[test]
fn a_header_that_needs_its_includer_emits_that() {
    let mut editor = Editor::start(
        &[("h.cuh", "__global__ void k(int* p) { *p = N; }"), ("k.cu", "#define N 1\n#include \"h.cuh\"")],
        Value::Null,
    );
    assert_eq!(editor.emit("h.cuh"), Ok(json!({"path": editor.project.path("k.ptx")})));
}

#[test]
fn without_watchers_new_settings_and_headers_are_still_noticed() {
    let mut editor = Editor::start(&[("ptxlens.toml", "arhc = 1")], Value::Null);
    editor.open("k.cu", "#include \"n.h\"\n");
    assert_eq!(editor.codes("k.cu", Some(1)), [""]);
    editor.project.write("ptxlens.toml", "");
    editor.hover("k.cu", 0, 0);
    assert_eq!(editor.codes("k.cu", Some(1)), ["syntax-include"]);
    editor.project.write("far/n.h", "");
    editor.edit("k.cu", 2, 1, [0, 0], " ");
    assert_eq!(editor.diagnostics("k.cu", Some(2)), json!([]));
}

#[test]
fn code_that_relies_on_usual_build_settings_opens_clean() {
    let source = "#include <signal.h>\n#include <vectors.h>\nconstexpr int half(int n) { return n / 2; }\n\
                  __global__ void k(float2* p, int n) { p[half(n)] = p[0] + p[1]; }\n";
    let vectors = "__device__ float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }";
    let mut editor =
        Editor::start(&[("k.cu", source), ("common/vectors.h", vectors), ("port/signal.h", "#error")], Value::Null);
    editor.open_saved("k.cu");
    assert_eq!(editor.diagnostics("k.cu", Some(1)), json!([]));
    editor.configure(json!({"relaxed-constexpr": false}));
    assert_eq!(editor.codes("k.cu", Some(1)), ["space-host-call"]);
    let unread = editor.project.findings("k.cu --expt-relaxed-constexpr", &["code", "message"]);
    assert!(
        unread.len() == 1 && unread[0].starts_with("unsupported-library") && unread[0].ends_with("`vectors.h`"),
        "{unread:?}"
    );
}

#[test]
fn in_a_library_of_headers_each_is_read_in_the_outermost() {
    let files = [
        ("scale.cuh", "__device__ real f();"),
        ("some.cuh", "#include \"scale.cuh\""),
        ("all.cuh", "using real = float;\n#include \"some.cuh\""),
    ];
    let mut editor = Editor::start(&files, Value::Null);
    assert_eq!(editor.ask("ptxlens/status", "scale.cuh", json!({})).unwrap()["unit"], editor.uri("all.cuh"));
}
