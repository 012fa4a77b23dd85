//! Zig documents: which unit a file is read in, what is left alone, and what is left to zls.

use serde_json::{Value, json};

use super::editor::{Editor, at, range, strings};
use super::navigation::places;
use super::preview::source_lines;

const KERNEL: &str = "\u{feff}const maths = @import(\"lib é/maths.zig\");\r
var tile: [32]f32 addrspace(.shared) = undefined;\r
// größer\r
// 😀\r
export fn scale(out: [*]f32) callconv(.kernel) void {\r
    const cell: *f32 = @addrSpaceCast(&tile[@workItemId(0)]);\r
    cell.* = out[0];\r
    asm volatile (\"bar.sync 0;\" ::: .{ .memory = true });\r
    out[1] = maths.twice(f32, tile[1]);\r
}\r
";
const MATHS: &str = "pub fn twice(comptime T: type, x: T) T {\n    return x + x;\n}\n";
const HOST: &str = "const std = @import(\"std\");
const maths = @import(\"lib é/maths.zig\");
export fn callback() callconv(.c) void {}
pub fn main() void {
    std.debug.print(\"{}\", .{maths.twice(u8, 1)});
}
";
const MATHS_FILE: &str = "lib é/maths.zig";

fn start(options: Value) -> Editor {
    let files = [("k.zig", KERNEL), (MATHS_FILE, MATHS), ("a_main.zig", HOST), ("zig-out/k.zig", KERNEL)];
    let mut editor = Editor::start(&files, options);
    editor.open_saved("k.zig");
    editor
}

#[test]
fn a_kernel_is_hovered_previewed_and_emitted() {
    let mut editor = start(Value::Null);
    assert_eq!(editor.diagnostics("k.zig", Some(1)), json!([]));
    let hover = editor.hover("k.zig", 4, 12).unwrap();
    assert!(hover.contains("```ptx\n") && hover.contains(".entry scale(") && hover.contains("```zig\n"), "{hover}");
    for (line, column) in [(5, 11), (6, 5)] {
        assert!(editor.hover("k.zig", line, column).unwrap().contains("shared"));
    }
    assert!(editor.hover("k.zig", 7, 20).unwrap().contains("```ptx\nbar.sync"));
    assert_eq!(source_lines(&editor.ptx("k.zig").unwrap(), "st.shared"), [6]);
    let lenses = editor.ask("textDocument/codeLens", "k.zig", json!({})).unwrap();
    assert!(strings(&lenses, "/command/title")[0].contains("128 B shared"), "{lenses}");
    editor.emit("k.zig").unwrap();
    assert_eq!(editor.project.read("k.ptx").unwrap(), editor.project.run("build k.zig -o -").expect(0));
}

#[test]
fn an_imported_file_is_read_in_the_kernel_that_uses_it() {
    let mut editor = start(Value::Null);
    editor.open_saved(MATHS_FILE);
    assert_eq!(editor.ask("ptxlens/status", MATHS_FILE, json!({})).unwrap()["unit"], editor.uri("k.zig"));
    assert!(editor.hover(MATHS_FILE, 0, 8).unwrap().contains("add.rn.f32"));
    editor.edit(MATHS_FILE, 2, 1, [13, 14], "*");
    assert!(editor.ptx_text("k.zig").contains("mul.rn.f32"));
    assert_eq!(editor.emit(MATHS_FILE).unwrap()["path"], json!(editor.project.path("k.ptx")));
    editor.edit(MATHS_FILE, 3, 1, [15, 16], "y");
    assert_eq!(editor.codes(MATHS_FILE, Some(3)), ["type-undeclared"]);
}

#[test]
fn a_named_module_is_followed_both_ways() {
    let kernel = KERNEL.replace("lib é/maths.zig", "maths");
    let files = [("k.zig", &*kernel), (MATHS_FILE, MATHS), ("ptxlens.toml", "modules.maths = 'lib é/maths.zig'")];
    let mut editor = Editor::start(&files, Value::Null);
    editor.open_saved(MATHS_FILE);
    assert!(editor.hover(MATHS_FILE, 0, 8).unwrap().contains("add.rn.f32"));
    assert_eq!(places(&editor.ask("textDocument/definition", "k.zig", at(8, 20)).unwrap()), ["maths.zig:0:7"]);
}

#[test]
fn a_file_for_the_host_is_left_alone_until_it_has_a_kernel() {
    let mut editor = start(Value::Null);
    editor.open("a_main.zig", &format!("{HOST}fn half(typed"));
    editor.open("build.zig.zon", ".{ .name = .demo }");
    for name in ["a_main.zig", "build.zig.zon"] {
        assert_eq!(editor.diagnostics(name, Some(1)), json!([]));
        assert_eq!(editor.ask("textDocument/codeLens", name, json!({})), Ok(json!([])));
        assert_eq!(editor.ask("ptxlens/status", name, json!({})).unwrap()["isForHost"], true);
        assert_eq!(editor.emit(name), Err(format!("{name} has no code for an NVIDIA GPU")));
    }
    editor.edit("a_main.zig", 2, 6, [0, 13], "export fn k() callconv(.kernel) void { missing(); }");
    assert_eq!(editor.codes("a_main.zig", Some(2)), ["type-undeclared"]);
}

#[test]
fn names_are_found_and_completed() {
    let mut editor = start(Value::Null);
    let mut definition = |at| places(&editor.ask("textDocument/definition", "k.zig", at).unwrap());
    assert_eq!(
        (definition(at(8, 20)), definition(at(8, 31))),
        (vec!["maths.zig:0:7".into()], vec!["k.zig:1:4".into()])
    );
    let found = editor.request("workspace/symbol", json!({"query": "scale"})).unwrap();
    assert_eq!(strings(&found, "/location/uri"), [editor.uri("k.zig")]);

    editor.edit("k.zig", 2, 8, [19, 39], "");
    assert_eq!(strings(&editor.complete_after("k.zig", 8, 19, "."), "/label"), ["twice"]);
    editor.edit("k.zig", 3, 8, [13, 19], "@");
    let builtins = editor.complete_after("k.zig", 8, 14, "@");
    let item = builtins.as_array().unwrap().iter().find(|item| item["label"] == "@workItemId").unwrap();
    assert_eq!(item["textEdit"]["range"], range(8, [13, 14]));
}

#[test]
fn the_outline_and_folds_need_no_grammar() {
    let mut editor = start(Value::Null);
    let outline = editor.ask("textDocument/documentSymbol", "k.zig", json!({})).unwrap();
    assert_eq!(strings(&outline, "/name"), ["maths", "tile", "scale"]);
    let folds = editor.ask("textDocument/foldingRange", "k.zig", json!({})).unwrap();
    assert_eq!(folds, json!([{"startLine": 2, "endLine": 3, "kind": "comment"}, {"startLine": 4, "endLine": 8}]));
    let positions = json!({"positions": [at(8, 31)["position"]]});
    let inner = editor.ask("textDocument/selectionRange", "k.zig", positions).unwrap()[0].take();
    assert_eq!([&inner["range"], &inner["parent"]["range"]], [&range(8, [30, 34]), &range(8, [24, 38])]);
}

#[test]
fn older_spellings_are_mended_in_an_untitled_document() {
    let name = "untitled:Untitled-1";
    let source = "export fn k(p: *u32) callconv(.PtxKernel) void {
    asm volatile (\"bar.sync 0;\" ::: \"memory\");
    p.* = asm (\"mov.u32 $0, %tid.x;\" : [r] \"=r\" (-> u32));
}
";
    let mut editor = Editor::start(&[], Value::Null);
    editor.open_as("zig", name, source);
    assert_eq!(editor.codes(name, Some(1)).len(), 3);
    let written: Vec<String> = (0..3).map(|line| editor.apply_fix(name, line as i32 + 2, line)).collect();
    assert!(
        written[0].ends_with("kernel") && written[1].contains(".memory = true") && written[2] == "%[r]",
        "{written:?}"
    );
    assert_eq!(editor.diagnostics(name, Some(4)), json!([]));
}

#[test]
fn beside_zls_only_what_is_about_the_gpu_is_left() {
    let mut editor = start(json!({"zls": true}));
    for method in ["definition", "completion", "prepareRename", "documentSymbol", "foldingRange"] {
        assert_eq!(editor.ask(&format!("textDocument/{method}"), "k.zig", at(8, 20)), Ok(Value::Null), "{method}");
    }
    let hover = editor.hover("k.zig", 4, 12).unwrap();
    assert!(hover.contains("```ptx") && !hover.contains("```zig"), "{hover}");
    assert!(strings(&editor.complete_after("k.zig", 7, 23, "."), "/label").iter().any(|label| label.ends_with("sync")));
    editor.open_saved("a_main.zig");
    assert_eq!(editor.hover("a_main.zig", 3, 8), None);
    assert_eq!(editor.ask("textDocument/semanticTokens/full", "a_main.zig", json!({})), Ok(Value::Null));
    editor.open("k.cu", "__global__ void k() {}");
    assert_eq!(strings(&editor.ask("textDocument/documentSymbol", "k.cu", json!({})).unwrap(), "/name"), ["k"]);
}
