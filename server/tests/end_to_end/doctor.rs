//! `doctor` and `completions`.

use crate::project::Project;

#[test]
fn doctor_says_where_each_setting_comes_from() {
    let commands = r#"[{"directory": "..", "file": "k.cu", "command": "nvcc -arch=sm_70 -DA=1 -std=c++20 -c k.cu"}]"#;
    let settings = "arch = \"sm_75\"\ndefine = [\"B\"]\n[levels]\nasm-carry = \"allow\"";
    let project = Project::new(&[("k.cu", ""), ("build/compile_commands.json", commands), ("ptxlens.toml", settings)]);
    let report = project.run("doctor k.cu --arch sm_89").expect(0).replace('\\', "/");
    let rows: Vec<String> = report.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for expected in [
        "compile_commands.json build/compile_commands.json",
        "arch sm_89 (from the flags, over ptxlens.toml, over compile_commands.json)",
        "define -DA=1 -DB (from ptxlens.toml and compile_commands.json)",
        "std c++20 (from compile_commands.json)",
        "levels asm-carry=allow (from ptxlens.toml)",
        "fmad true",
        "compiler native, with no nvcc to fall back on",
        "llc there is no llc on PATH",
    ] {
        assert!(rows.iter().any(|row| row == expected), "no `{expected}` in:\n{report}");
    }
    project.run("doctor gone.cu").expect_message(2, "there is no such file");
}

#[test]
fn each_shell_gets_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Project::new(&[]).run(&format!("completions {shell}")).expect(0);
        assert!(script.contains("doctor") && script.contains("ptx-version"), "{shell}");
    }
}
