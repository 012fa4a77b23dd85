//! Files, and their names, as people save them.

use serde_json::{Value, json};

use crate::lsp::editor::Editor;
use crate::project::Project;

const HEADER: &str =
    "#pragma once\n// é\n#define STORE(p) \\\n\t*p = VALUE\n__device__ void put(int *p) { STORE(p); }\n";
const KERNEL: &str = "#include <put.cuh>\n__global__ void k(int *p) {\n\tput(p); // é\n}\n";
const PROJECT: &str = "# é\narch = \"sm_75\"\ninclude = ['my é/inc']\n";

fn commands(command: &str) -> String {
    format!("{:#}\n", json!([{"directory": ".", "file": "k.cu", "command": command}]))
}

fn files() -> [(&'static str, String); 4] {
    let texts = [KERNEL.into(), HEADER.into(), PROJECT.into(), commands("nvcc -DVALUE=77 k.cu")];
    let mut names = ["k.cu", "my é/inc/put.cuh", "ptxlens.toml", "compile_commands.json"].into_iter();
    texts.map(|text| (names.next().unwrap(), text))
}

fn saved(save: impl Fn(&str) -> Vec<u8>) -> Project {
    let project = Project::new(&[]);
    files().iter().for_each(|(name, text)| project.write(name, save(text)));
    project
}

fn clean_module() -> String {
    let module = saved(|text| text.into()).run("build k.cu -o -").expect(0);
    assert!(module.contains(".target sm_75") && module.contains("77"), "{module}");
    module
}

#[test]
fn encodings_and_line_endings_change_neither_ptx_nor_columns() {
    let ways: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.trim_end().into(),
        // Latin-1, in the comments.
        |text| text.replace(" é\n", " \0\n").bytes().map(|byte| if byte == 0 { 0xe9 } else { byte }).collect(),
    ];
    let module = clean_module();
    for save in ways {
        let project = saved(save);
        assert_eq!(project.run("build k.cu -o -").expect(0), module);
        project.write("k.cu", save("\tint x = 1 +\\\n\t2; __global__ void k() { /* 😀 */ y; } // é\n"));
        assert_eq!(project.findings("k.cu", &["line", "column", "end_column"]), ["2 35 36"]);
    }
}

#[test]
fn settings_may_have_the_paths_of_windows() {
    let (module, project) = (clean_module(), saved(|text| text.replace("é/inc", r"é\inc").into()));
    assert_eq!(project.run("build k.cu -o -").expect(0), module);
    project.write("ptxlens.toml", "");
    let command = r#"C:\CUDA\bin\nvcc.exe -arch=sm_75 -I"..\my é\inc" -DVALUE=77 -c ..\k.cu"#;
    project.write(
        "compile_commands.json",
        json!([{"directory": r".\build", "file": r"..\k.cu", "command": command}]).to_string(),
    );
    assert_eq!(project.run("build k.cu -o -").expect(0), module);
    project.write("k.cu", KERNEL.replace("<put.cuh>", r#""my é\inc\put.cuh""#));
    assert_eq!(project.run("build k.cu -o -").expect(0), module);
}

#[test]
#[cfg(unix)]
fn a_header_is_one_file_under_any_link() {
    let (module, project) = (clean_module(), saved(|text| text.into()));
    std::os::unix::fs::symlink("my é/inc", project.path("link")).unwrap();
    project.write("my é/beside.h", "");
    project.write("k.cu", format!("#include \"link/put.cuh\"\n#include \"link/../beside.h\"\n{KERNEL}"));
    assert_eq!(project.run("build k.cu -o -").expect(0), module);
}

#[test]
#[cfg(unix)]
fn a_project_may_be_opened_through_a_link_that_its_build_did_not_use() {
    let project = Project::new(&[("real/k.cu", KERNEL), ("real/inc/put.cuh", HEADER)]);
    let entry = json!({"directory": project.path("real"), "file": "k.cu", "command": "nvcc -Iinc -DVALUE=77 k.cu"});
    project.write("real/compile_commands.json", json!([entry]).to_string());
    std::os::unix::fs::symlink("real", project.path("link")).unwrap();
    let mut editor = Editor::start_in(project, json!({}));
    editor.open("link/inc/put.cuh", &HEADER.replace("= VALUE", "= VALUE + 1"));
    editor.open_saved("link/k.cu");
    assert!(editor.ptx_text("link/k.cu").contains("78"));
}

#[test]
fn a_uri_may_be_escaped_in_any_way() {
    let mut editor = Editor::start(&[], Value::Null);
    for (sent, echoed) in [
        ("file:///c%3A/My%20Kernels/%C3%A9.cu", "file:///c%3A/My%20Kernels/%C3%A9.cu"),
        ("file:///D:/c++/k.cu", "file:///D:/c++/k.cu"),
        ("file:///E:\\[my] é\\k.cu", "file:///E:/%5Bmy%5D%20%C3%A9/k.cu"),
    ] {
        editor.open(sent, "__global__ void k() { x; }");
        assert_eq!(editor.codes(echoed, Some(1)), ["type-undeclared"]);
        editor.edit(sent, 2, 0, [22, 23], "");
        assert!(editor.ptx_text(sent).contains(".entry _Z1kv"));
    }
    assert!(editor.ptx_text("file:///D%3a/c%2B%2B/k.cu").contains(".entry _Z1kv"));
}
