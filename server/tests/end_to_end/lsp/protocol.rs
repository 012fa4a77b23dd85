//! What depends on the client's capabilities and settings.

use serde_json::{Value, json};

use super::editor::{Editor, range, strings};
use crate::project::Project;

const FAULTY: &str = "\u{feff}__global__ void k(int* p) { /*é😀*/ *p = oops; }\r\n";

fn with_capabilities(files: &[(&str, &str)], capabilities: Value) -> Editor {
    Editor::start_in(Project::new(files), json!({"capabilities": capabilities}))
}

#[test]
fn columns_are_in_the_encoding_that_was_agreed() {
    for (offered, chosen, start) in [(json!(["utf-16", "utf-8"]), "utf-8", 47), (json!(["utf-32"]), "utf-16", 42)] {
        let mut editor = with_capabilities(&[], json!({"general": {"positionEncodings": offered}}));
        assert_eq!(editor.capabilities["positionEncoding"], chosen);
        editor.open("k.cu", FAULTY);
        assert_eq!(editor.diagnostics("k.cu", Some(1))[0]["range"], range(0, [start, start + 4]));
        editor.edit("k.cu", 2, 0, [start, start + 4], "99");
        assert!(editor.ptx_text("k.cu").contains(", 99;"));
    }
}

#[test]
fn a_client_that_pulls_gets_each_diagnostic_once_and_is_told_when_to_pull() {
    let capabilities =
        json!({"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": true}}});
    let mut editor = with_capabilities(&[("n.h", "")], capabilities);
    assert_eq!(editor.capabilities["diagnosticProvider"]["interFileDependencies"], true);
    editor.open("k.cu", "#include \"n.h\"\n__global__ void k(int* p) { *p = N; }");
    let pushed = editor.diagnostics("k.cu", Some(1));
    assert_eq!(editor.ask("textDocument/diagnostic", "k.cu", json!({})), Ok(json!({"kind": "full", "items": pushed})));
    assert_eq!(editor.diagnostics("k.cu", Some(1)), json!([]));

    editor.open("n.h", "#define N 1\n");
    editor.wait_for_method("workspace/diagnostic/refresh");
    assert_eq!(editor.ask("textDocument/diagnostic", "k.cu", json!({})).unwrap()["items"], json!([]));
}

#[test]
fn a_client_gets_only_what_it_says_that_it_can_take() {
    let files = [("k.cu", "// *a*\nstruct S {};\n__global__ void k(S s) {}")];
    let kinds = json!({"valueSet": Vec::from_iter(1..=25)});
    let old = json!({"hover": {"contentFormat": ["plaintext"]}});
    let new = json!({"hover": {"contentFormat": ["markdown"]}, "rename": {"prepareSupport": true},
        "documentSymbol": {"symbolKind": kinds}, "completion": {"completionItemKind": kinds}});
    for (capabilities, rename, [symbol, item], comment) in
        [(old, json!(true), [5, 7], "\n*a*\n"), (new, json!({"prepareProvider": true}), [23, 22], "\n\\*a\\*\n")]
    {
        let mut editor = with_capabilities(&files, json!({"textDocument": capabilities}));
        editor.open_saved("k.cu");
        assert_eq!(editor.capabilities["renameProvider"], rename);
        assert_eq!(editor.ask("textDocument/documentSymbol", "k.cu", json!({})).unwrap()[0]["kind"], symbol);
        let items = editor.ask("textDocument/completion", "k.cu", super::editor::at(2, 19)).unwrap();
        assert_eq!(items.as_array().unwrap().iter().find(|item| item["label"] == "S").unwrap()["kind"], item);
        let hover = editor.hover("k.cu", 1, 7).unwrap();
        assert!(hover.contains(comment) && hover.contains("```") == (symbol == 23), "{hover}");
    }
}

#[test]
#[cfg(unix)]
fn the_server_ends_with_its_editor_though_its_input_stays_open() {
    let mut process = std::process::Command::new("sleep").arg("600").spawn().unwrap();
    let mut editor = Editor::start_in(Project::new(&[]), json!({"processId": process.id()}));
    let _input = editor.server.stdin.take();
    process.kill().and_then(|()| process.wait()).unwrap();
    assert_eq!(editor.server.wait().unwrap().code(), Some(1));
}

#[test]
fn settings_change_without_a_restart() {
    let mut editor = with_capabilities(&[], json!({"experimental": {"ptxlens": true}}));
    editor.open("k.cu", "__global__ void k(int* p) { *p = N; }");
    assert_eq!(editor.codes("k.cu", Some(1)), ["type-undeclared"]);
    editor.configure(json!({"define": ["N=5"], "arch": "sm_90", "include": null}));
    editor.wait_for_method("ptxlens/changed");
    assert_eq!(editor.diagnostics("k.cu", Some(1)), json!([]));

    editor.configure(json!({"arhc": "sm_75"}));
    assert!(editor.wait_for_method("window/showMessage")["message"].as_str().unwrap().contains("`arhc`"));
    for foreign in [Value::Null, json!({}), json!({"python": {"path": "x"}})] {
        editor.notify("workspace/didChangeConfiguration", json!({"settings": foreign}));
    }
    let status = editor.request("ptxlens/status", json!({})).unwrap();
    assert_eq!([&status["target"], &status["targetSource"]], ["sm_90", "editor"]);
}

#[test]
fn a_client_that_only_tells_of_a_change_is_asked_for_its_settings() {
    let mut editor = with_capabilities(&[], json!({"workspace": {"configuration": true}}));
    editor.open("k.cu", "__global__ void k(int* p) { *p = N; }");
    assert_eq!(editor.codes("k.cu", Some(1)), ["type-undeclared"]);
    editor.reply = json!([{"define": ["N=5"]}]);
    editor.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    assert_eq!(editor.diagnostics("k.cu", Some(1)), json!([]));
}

#[test]
fn watched_files_are_asked_for_and_heeded() {
    let capabilities = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut editor = with_capabilities(&[("n.h", "")], capabilities);
    let asked = editor.wait_for_method("client/registerCapability");
    let patterns = strings(&asked["registrations"][0]["registerOptions"]["watchers"], "/globPattern");
    assert!(patterns.contains(&"**/ptxlens.toml".into()), "{patterns:?}");
    editor.open("k.cu", "#include \"n.h\"\n__global__ void k(int* p) { *p = N; }");
    assert_eq!(editor.codes("k.cu", Some(1)), ["type-undeclared"]);
    editor.project.write("n.h", "#define N 1\n");
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": editor.uri("n.h"), "type": 2}]}));
    assert_eq!(editor.diagnostics("k.cu", Some(1)), json!([]));
}

#[test]
fn a_document_that_is_no_file_has_the_language_that_the_client_says() {
    let mut editor = Editor::start(&[], Value::Null);
    let text = ".version 7.0\n.target sm_80\n.entry k() { nothing; }\n";
    let document = json!({"uri": "untitled:Untitled-2", "languageId": "ptx", "version": 1, "text": text});
    editor.notify("textDocument/didOpen", json!({"textDocument": document}));
    assert_eq!(editor.codes("untitled:Untitled-2", Some(1)), ["asm-unknown-instruction"]);
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": "untitled:Untitled-2"}}));
    assert_eq!(editor.diagnostics("untitled:Untitled-2", None), json!([]));

    editor.open("file://", FAULTY);
    assert_eq!(editor.codes("file://", Some(1)), ["type-undeclared"]);
}
