//! Names over a real connection. What they resolve to is tested in the front end.

use serde_json::{Value, json};

use super::editor::{Editor, at, range, strings};

const HEADER: &str = "#pragma once
struct Pair { char tag; float value; };
// Doubles *it* <b>now</b>.
__device__ inline float twice(float x) { return x + x; }
void launch(Pair *pairs);
";
const MAIN: &str = "\u{feff}#include \"pair.cuh\"\r
__constant__ float scale; /* 😀 */ __global__ void k(Pair *p) {\r
  __shared__ float tile[4];\r
  tile[0] = twice(p->value) * scale;\r
#if 0\r
  scale;\r
#endif\r
}\r
";
const OTHER: &str =
    "#include \"pair.cuh\"\n__global__ void other(float *x) { *x = twice(*x); }\nvoid launch(Pair *) {}\n";

fn start(options: Value) -> Editor {
    let mut editor = Editor::start(&[("pair.cuh", HEADER), ("main.cu", MAIN), ("other.cu", OTHER)], options);
    editor.open("main.cu", MAIN);
    editor
}

/// Each as `file:line:column`.
pub fn places(locations: &Value) -> Vec<String> {
    let place = |location: &Value| {
        let (file, start) =
            (location["uri"].as_str().unwrap().rsplit('/').next().unwrap(), &location["range"]["start"]);
        format!("{file}:{}:{}", start["line"], start["character"])
    };
    locations.as_array().into_iter().flatten().map(place).collect()
}

fn with(mut params: Value, key: &str, value: Value) -> Value {
    params[key] = value;
    params
}

/// Each as `line:column+length type modifiers`.
fn tokens(editor: &mut Editor, method: &str, params: Value) -> Vec<String> {
    let legend = editor.capabilities["semanticTokensProvider"]["legend"].clone();
    let data: Vec<usize> =
        serde_json::from_value(editor.ask(method, "main.cu", params).unwrap()["data"].take()).unwrap();
    let (mut line, mut column) = (0, 0);
    let decode = |token: &[usize]| {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let modifiers =
            strings(&legend["tokenModifiers"], "").into_iter().enumerate().filter(|(bit, _)| token[4] >> bit & 1 == 1);
        let words = modifiers
            .fold(legend["tokenTypes"][token[3]].as_str().unwrap().to_owned(), |all, (_, word)| all + " " + &word);
        format!("{line}:{column}+{} {words}", token[2])
    };
    data.chunks(5).map(decode).collect()
}

#[test]
fn definitions_and_references_reach_files_that_are_not_open() {
    let mut editor = start(json!({}));
    let mut ask = |method: &str, name: &str, params| {
        places(&editor.ask(&format!("textDocument/{method}"), name, params).unwrap())
    };
    assert_eq!(ask("definition", "main.cu", at(3, 31)), ["main.cu:1:19"]);
    assert_eq!(ask("definition", "main.cu", at(0, 14)), ["pair.cuh:0:0"]);
    assert_eq!(ask("definition", "pair.cuh", at(4, 6)), ["other.cu:2:5"]);
    assert_eq!(ask("declaration", "other.cu", at(2, 6)), ["pair.cuh:4:5"]);
    let references = with(at(3, 13), "context", json!({"includeDeclaration": false}));
    assert_eq!(ask("references", "main.cu", references), ["main.cu:3:12", "other.cu:1:39"]);
    let highlights = editor.ask("textDocument/documentHighlight", "main.cu", at(3, 18)).unwrap();
    assert_eq!(highlights, json!([{"range": range(1, [59, 60]), "kind": 2}, {"range": range(3, [18, 19]), "kind": 2}]));
}

#[test]
fn a_rename_edits_every_file_or_says_why_not() {
    let mut editor = start(json!({}));
    assert_eq!(editor.ask("textDocument/prepareRename", "main.cu", at(3, 13)), Ok(range(3, [12, 17])));
    let edit = editor.ask("textDocument/rename", "main.cu", with(at(3, 13), "newName", json!("doubled"))).unwrap();
    let change = |line, columns| json!([{"range": range(line, columns), "newText": "doubled"}]);
    let changes =
        [("main.cu", change(3, [12, 17])), ("other.cu", change(1, [39, 44])), ("pair.cuh", change(3, [24, 29]))];
    assert_eq!(edit["changes"], Value::from_iter(changes.map(|(name, edits)| (editor.uri(name), edits))));
    assert_eq!(
        editor.ask("textDocument/prepareRename", "main.cu", at(3, 31)).unwrap_err(),
        "cannot rename: `scale` also appears in an inactive `#if` branch at main.cu:6:3"
    );
    std::fs::write(editor.project.path("host.cpp"), "#include \"pair.cuh\"\nfloat f(Pair p) { return p.value; }")
        .unwrap();
    let refusal = editor.ask("textDocument/prepareRename", "main.cu", at(3, 22)).unwrap_err();
    assert!(refusal.ends_with("C or C++ file, which is not read, at host.cpp:2:28"), "{refusal}");
}

#[test]
fn a_doubt_that_a_far_unit_may_settle_is_left_to_the_rename() {
    let include = "#include \"h.cuh\"";
    let mut files = ["a.cu", "b.cu", "c.cu", "d.cu", "e.cu"].map(|name| (name, include)).to_vec();
    files.extend([("h.cuh", "int n;\n#ifdef Z\nint m = n;\n#endif"), ("z.cu", "#define Z\n#include \"h.cuh\"")]);
    let mut editor = Editor::start(&files, json!({}));
    editor.open_saved("h.cuh");
    assert_eq!(editor.ask("textDocument/prepareRename", "h.cuh", at(0, 4)), Ok(range(0, [4, 5])));
    let edit = editor.ask("textDocument/rename", "h.cuh", with(at(0, 4), "newName", json!("count"))).unwrap();
    assert_eq!(strings(&edit["changes"][editor.uri("h.cuh")], "/newText"), ["count", "count"]);
}

#[test]
fn typing_brings_members_and_signatures() {
    let mut editor = start(json!({}));
    editor.edit("main.cu", 2, 3, [2, 36], "if (p > twice(p->");
    let typed = |column, character: &str| {
        with(at(3, column), "context", json!({"triggerKind": 2, "triggerCharacter": character}))
    };
    let members = editor.ask("textDocument/completion", "main.cu", typed(19, ">")).unwrap();
    assert_eq!(strings(&members, "/detail"), ["char tag", "float value"]);
    assert_eq!(editor.ask("textDocument/completion", "main.cu", typed(9, ">")), Ok(Value::Null));
    let help = editor.ask("textDocument/signatureHelp", "main.cu", at(3, 19)).unwrap();
    assert_eq!(help["signatures"][0]["label"], "__device__ inline float twice(float x)");
    assert_eq!(
        (&help["signatures"][0]["parameters"], &help["activeParameter"]),
        (&json!([{"label": "float x"}]), &json!(0))
    );
}

#[test]
fn hover_shows_layouts_and_keeps_comments_as_text() {
    let mut editor = start(json!({}));
    assert!(editor.hover("main.cu", 3, 13).unwrap().contains("```\n\nDoubles \\*it\\* \\<b\\>now\\</b\\>."));
    let layout = "Pair: size 8, alignment 4, padding 3\noffset  size\n     0     1  char tag\n     1     3  (padding)\n     4     4  float value";
    assert_eq!(editor.hover("main.cu", 1, 54).unwrap(), format!("```cpp\nstruct Pair\n```\n\n```text\n{layout}\n```"));
}

#[test]
fn tokens_show_spaces_and_inactive_lines() {
    let mut editor = start(json!({}));
    let lines = json!({"range": {"start": {"line": 3, "character": 0}, "end": {"line": 7, "character": 0}}});
    assert_eq!(
        tokens(&mut editor, "textDocument/semanticTokens/range", lines),
        [
            "3:2+4 variable shared",
            "3:12+5 function",
            "3:18+1 parameter",
            "3:21+5 property",
            "3:30+5 variable constant",
            "5:0+8 comment inactive"
        ]
    );
}

#[test]
fn beside_clangd_only_what_is_cudas_own_is_left() {
    let mut editor = start(json!({"clangd": true}));
    assert_eq!(
        tokens(&mut editor, "textDocument/semanticTokens/full", json!({})),
        [
            "1:19+5 variable declaration constant",
            "1:51+1 function declaration kernel",
            "2:19+4 variable declaration shared",
            "3:2+4 variable shared",
            "3:30+5 variable constant"
        ]
    );
    for method in ["definition", "completion", "prepareRename", "documentSymbol", "foldingRange"] {
        assert_eq!(editor.ask(&format!("textDocument/{method}"), "main.cu", at(3, 13)), Ok(Value::Null), "{method}");
    }
}
