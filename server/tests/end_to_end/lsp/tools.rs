//! How vendor tools are found, run and stopped. These are stand-ins; the vendor suite runs the real ones.

use rustix::process::{Pid, test_kill_process};
use serde_json::{Value, json};

use super::editor::{Editor, strings};
use super::preview::source_lines;
use crate::project::Project;

const KERNEL: &str = "extern \"C\" __global__ void k(int* p) {\n  *p = 1;\n}\n";

/// It notes each run, and hangs in a child while the source says so.
const NVCC: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin
for each; do case "$each" in *.cu) source=$each;; esac; out=$each; done
echo "$*" >> "$0.runs"
if grep -q hang "$source"; then sleep 600 & echo $! > "$0.pid"; wait; fi
printf '// release 99.0, V99.0.1\n.visible .entry k()\n{\n.loc 1 1 0\n.loc 1 2 3\nst.global.u32 [a], %s;\n}\n.file 1 "%s"\n' \
  "$(grep -o '= [0-9]*' "$source" | cut -c3-)" "$source" > "$out"
"#;

const PTXAS: &str = r#"#!/bin/sh
echo "$*" >> "$0.runs"
for name in k other; do
  echo "Compiling entry function '$name' for 'sm_80': 0 bytes stack frame, 8 bytes spill stores. Used 64 registers"
done
"#;

fn start(files: &[(&str, &str)], options: Value) -> Editor {
    let project = Project::new(files);
    project.install("bin/nvcc", NVCC);
    project.install("bin/ptxas", PTXAS);
    let capabilities =
        json!({"window": {"workDoneProgress": true}, "workspace": {"codeLens": {"refreshSupport": true}}});
    let mut editor = Editor::start_in(project, json!({"initializationOptions": options, "capabilities": capabilities}));
    editor.open_saved("k.cu");
    editor
}

fn runs(editor: &Editor, tool: &str) -> Vec<String> {
    editor.project.read(&format!("bin/{tool}.runs")).unwrap_or_default().lines().map(String::from).collect()
}

fn wait_until(is_so: impl Fn() -> bool) {
    let has_come = (0..12_000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        is_so()
    });
    assert!(has_come);
}

/// Starts a request that hangs in nvcc. Gives its id, and a test for whether nvcc's child has gone.
fn hang(editor: &mut Editor) -> (i32, impl Fn() -> bool + use<>) {
    editor.edit("k.cu", 2, 2, [0, 0], "// hang\n");
    let id = editor.begin("ptxlens/ptx", json!({"textDocument": {"uri": editor.uri("k.cu")}}));
    let pid = || editor.project.read("bin/nvcc.pid").filter(|pid| pid.ends_with('\n'));
    wait_until(|| pid().is_some());
    let pid = pid().unwrap().trim().parse().unwrap();
    (id, move || {
        // In a container nothing may collect an orphan that has ended.
        let is_zombie = std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
        is_zombie || test_kill_process(Pid::from_raw(pid).unwrap()).is_err()
    })
}

#[test]
fn nvcc_fills_the_hover_and_the_map_from_one_run() {
    let mut editor = start(&[("k.cu", KERNEL)], json!({"backend": "vendor"}));
    let hover = editor.hover("k.cu", 0, 27).unwrap();
    assert!(
        hover.contains("by nvcc 99.0.1") && hover.contains("stores: 1 global") && !hover.contains(".loc"),
        "{hover}"
    );
    let module = editor.ptx("k.cu").unwrap();
    assert_eq!((source_lines(&module, "st.global"), runs(&editor, "nvcc").len()), (vec![1], 1));

    editor.edit("k.cu", 2, 1, [7, 8], "55");
    let module = editor.ptx("k.cu").unwrap();
    assert_eq!((source_lines(&module, ", 55;"), &module["map"][0]["uri"]), (vec![1], &json!(editor.uri("k.cu"))));
    assert!(editor.emit("k.cu").unwrap_err().contains("unsaved changes"));
}

#[test]
fn auto_falls_back_only_for_what_is_unsupported() {
    let mut editor = start(&[("k.cu", KERNEL)], Value::Null);
    assert!(editor.hover("k.cu", 0, 27).unwrap().contains("by ptxlens"));
    editor.edit("k.cu", 2, 1, [0, 0], "int gnu = 0 ?: 1; ");
    assert!(editor.hover("k.cu", 0, 27).unwrap().contains("by nvcc"));
    assert_eq!(editor.ptx("k.cu").unwrap()["compiler"], "nvcc 99.0.1");
}

#[test]
fn a_slow_tool_blocks_nothing_and_is_killed_when_stale() {
    let mut editor = start(&[("k.cu", KERNEL)], json!({"backend": "vendor"}));
    let (id, is_gone) = hang(&mut editor);
    let token = editor.wait_for(|params| params["value"]["title"] == "Running nvcc on k.cu")["token"].take();
    let others: Vec<i32> =
        (0..8).map(|_| editor.begin("ptxlens/ptx", json!({"textDocument": {"uri": editor.uri("k.cu")}}))).collect();
    editor.open("other.cu", "int x = ;\n__global__ void f() { g(); }");
    assert_ne!(editor.diagnostics("other.cu", Some(1)), json!([]));
    editor.notify("$/cancelRequest", json!({"id": others[0]}));
    assert_eq!(
        editor.message(|message| message["id"] == others[0] && message["method"].is_null())["error"]["code"],
        -32800
    );
    assert!(!is_gone());

    editor.edit("k.cu", 3, 2, [0, 7], "");
    assert_eq!(editor.finish(id).unwrap()["compiler"], "nvcc 99.0.1");
    wait_until(is_gone);
    editor.wait_for(|params| params["token"] == token && params["value"]["kind"] == "end");
}

#[test]
fn no_tool_outlives_the_server() {
    let mut editor = start(&[("k.cu", KERNEL)], json!({"backend": "vendor"}));
    let (_, is_gone) = hang(&mut editor);
    editor.request("shutdown", Value::Null).unwrap();
    editor.notify("exit", Value::Null);
    wait_until(is_gone);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn no_tool_outlives_a_server_that_is_told_to_end() {
    let mut editor = start(&[("k.cu", KERNEL)], json!({"backend": "vendor"}));
    let (_, is_gone) = hang(&mut editor);
    let kill = format!("kill {}", editor.server.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    wait_until(is_gone);
    assert_eq!(editor.server.wait().unwrap().code(), Some(143));
}

#[test]
fn no_tool_outlives_the_editor() {
    let mut editor = start(&[("k.cu", KERNEL)], json!({"backend": "vendor"}));
    let (_, is_gone) = hang(&mut editor);
    drop(editor.server.stdin.take());
    wait_until(is_gone);
}

#[test]
fn ptxas_adds_to_the_lenses_and_sees_only_changed_kernels() {
    let source = format!("{KERNEL}extern \"C\" __global__ void other() {{}}\n");
    let mut editor = start(&[("k.cu", &source)], Value::Null);
    let titles = |editor: &mut Editor| {
        strings(&editor.ask("textDocument/codeLens", "k.cu", json!({})).unwrap(), "/command/title")
    };
    assert!(!titles(&mut editor)[0].contains("registers"));
    editor.wait_for_method("workspace/codeLens/refresh");
    assert!(titles(&mut editor)[0].ends_with("64 registers · 8 B spilled · 50% occupancy at 256 threads"));

    editor.edit("k.cu", 2, 1, [7, 8], "55");
    assert_eq!(titles(&mut editor).iter().map(|title| title.contains("registers")).collect::<Vec<_>>(), [false, true]);
    editor.wait_for_method("workspace/codeLens/refresh");
    assert!(runs(&editor, "ptxas")[1].ends_with(" --entry=k"));
}

#[test]
fn a_project_chooses_no_program_and_no_flag_but_the_harmless() {
    let command = "tools/nvcc -ccbin tools/cc -Xcompiler -fplugin=tools/p.so --run -DGOOD=1 -arch=sm_86 k.cu";
    let commands = json!([{"directory": ".", "file": "k.cu", "command": command}]).to_string();
    let files = [("k.cu", KERNEL), ("compile_commands.json", &commands), ("ptxlens.toml", "backend = \"vendor\"\n")];
    let mut editor = start(&files, json!({"vendor-tools": false}));
    editor.project.install("tools/nvcc", NVCC);
    assert!(editor.ptx("k.cu").unwrap_err().contains("turned off"));
    assert!(editor.hover("k.cu", 0, 27).unwrap().contains("by ptxlens"));
    assert_eq!(runs(&editor, "nvcc"), [""; 0]);

    editor.configure(json!({}));
    editor.ptx("k.cu").unwrap();
    let passed = &runs(&editor, "nvcc")[0];
    assert!(
        passed.contains("-DGOOD=1")
            && passed.contains("sm_86")
            && !passed.contains("tools/")
            && !passed.contains("--run"),
        "{passed}"
    );
    assert_eq!(editor.project.read("tools/nvcc.runs"), None);
}

#[test]
fn tools_are_found_under_cuda_home_and_among_pythons_packages() {
    for (variable, folder) in [("CUDA_HOME", "bin"), ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/bin")] {
        let project = Project::new(&[("k.cu", KERNEL)]);
        project.install(&format!("t [1]/{folder}/nvcc"), NVCC);
        let build = |home: &std::path::Path| {
            crate::project::Run::from(project.command("build k.cu -o - --backend vendor").env(variable, home))
        };
        assert!(build(&project.path("t [1]")).expect(0).contains("V99.0.1"));
        build("t [1]".as_ref()).expect_message(2, "there is no nvcc");
    }
}
