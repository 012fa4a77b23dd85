//! Quick fixes.

use serde_json::{Value, json};

use super::editor::{Editor, range};

fn actions(editor: &mut Editor, line: u32) -> Value {
    let params = json!({"range": range(line, [0, 0]), "context": {"diagnostics": []}});
    editor.ask("textDocument/codeAction", "k.cu", params).unwrap()
}

#[test]
fn applying_a_fix_mends_the_fault() {
    let source = "__global__ void k(float* p) {\n  __shared__ float s[32];\n  /* é😀 */ asm volatile(\
                  \"ld.shared.f32 %0, [%1];\" : \"=f\"(*p) : \"l\"(&s[1]) : \"memory\");\n}\n";
    let mut editor = Editor::start(&[], Value::Null);
    editor.open("k.cu", source);
    assert_eq!(editor.codes("k.cu", Some(1)), ["space-address-form"]);
    assert_eq!(actions(&mut editor, 1), json!([]));
    let action = actions(&mut editor, 2)[0].take();
    assert_eq!(
        (&action["kind"], &action["diagnostics"][0]["code"]),
        (&json!("quickfix"), &json!("space-address-form"))
    );
    editor.apply_fix("k.cu", 2, 2);
    assert_eq!(editor.diagnostics("k.cu", Some(2)), json!([]));
}

#[test]
fn a_target_note_offers_to_set_the_target_and_keeps_the_project_file() {
    let source = "__global__ void k() { asm volatile(\"griddepcontrol.wait;\"); }";
    let before = "\u{feff}# café\r\nfmad = false\r\n[levels]\r\nsync = \"error\"\r\n";
    for (files, after) in [
        (&[][..], "arch = \"sm_90\"\n".to_owned()),
        (&[("ptxlens.toml", before)], before.replace("fmad", "arch = \"sm_90\"\r\nfmad")),
    ] {
        let mut editor = Editor::start(files, Value::Null);
        editor.open("k.cu", source);
        assert_eq!(editor.codes("k.cu", Some(1)), ["target-arch"]);
        let mut command = actions(&mut editor, 0)[0]["command"].take();
        editor.request("workspace/executeCommand", command.clone()).unwrap();
        assert_eq!(editor.diagnostics("k.cu", Some(1)), json!([]));
        assert_eq!(editor.project.read("ptxlens.toml").unwrap(), after);

        command["arguments"][1] = json!("sm_100a");
        editor.request("workspace/executeCommand", command).unwrap();
        assert_eq!(editor.project.read("ptxlens.toml").unwrap(), after.replace("sm_90", "sm_100a"));
    }
}
