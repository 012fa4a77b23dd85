//! Levels in settings, `ptxlens: allow(…)` comments, and `--deny-warnings`.

use crate::project::Project;

/// It needs sm_90, so the default target gives `target-arch`.
const TOO_NEW: &str = r#"asm volatile("griddepcontrol.wait;" ::: "memory");"#;

fn with_levels(source: &str, levels: &str) -> Project {
    Project::new(&[("a.cu", source), ("ptxlens.toml", &format!("[levels]\n{levels}\n"))])
}

#[test]
fn a_lowered_error_lets_build_go_on() {
    let source = format!("extern \"C\" __global__ void k() {{ {TOO_NEW} }}\n");
    for (levels, expected) in [
        ("", &["error"][..]),
        ("target-arch = 'warning'", &["warning"]),
        ("target = 'note'", &["note"]),
        ("target = 'allow'", &[]),
        ("target-arch = 'error'\ntarget = 'allow'", &["error"]),
    ] {
        let project = with_levels(&source, levels);
        assert_eq!(project.findings("a.cu", &["severity"]), expected, "{levels}");
        let is_error = expected == ["error"];
        for flags in ["", "--function k"] {
            let ptx = project.run(&format!("build a.cu -o - {flags}")).expect(is_error.into());
            assert_eq!(ptx.contains(".entry k(") && ptx.contains("griddepcontrol.wait;"), !is_error, "{levels}");
        }
    }
}

#[test]
fn a_warning_can_be_raised_or_denied() {
    let project = with_levels("#warning w\n", "");
    project.run("check a.cu").expect(0);
    project.run("check a.cu --deny-warnings").expect_message(1, "`--deny-warnings` is given");
    let project = with_levels("#warning w\n", "syntax-warning-directive = 'note'");
    project.run("check a.cu --deny-warnings").expect_message(0, "Checked 1 file: 1 note");
    let project = with_levels("#warning w\n", "syntax = 'error'");
    project.run("build a.cu").expect_message(1, "error[syntax-warning-directive]");
    assert_eq!(project.read("a.ptx"), None);
}

#[test]
fn a_bad_level_is_a_settings_error() {
    for (levels, message) in [
        ("asm-cary = 'allow'", "did you mean `asm-carry`?"),
        ("spcae = 'allow'", "did you mean `space`?"),
        ("asm-carry = 'deny'", "expected one of `allow`, `note`, `warning`, `error`"),
        ("type-mismatch = 'warning'", "`type-mismatch` is always an error"),
        ("asm-operand-size = 'allow'", "`asm-operand-size` is always an error"),
        ("syntax = 'allow'", "`syntax` is always an error"),
        ("unsupported = 'allow'", "`unsupported` is always a note"),
        ("unsupported-library = 'error'", "`unsupported-library` is always a note"),
    ] {
        with_levels("", levels).run("check a.cu").expect_message(2, message);
    }
}

#[test]
fn nothing_lowers_a_fault_that_leaves_no_right_ptx() {
    for (statement, code) in [
        ("*p = missing;", "type-undeclared"),
        ("*p = host();", "space-host-call"),
        (r#"asm("mov.u32 %0, 1;" : "=r"(p));"#, "asm-operand-size"),
        ("*p = *p ?: 1;", "unsupported-construct"),
    ] {
        let source = format!("int host();\n__global__ void k(int* p) {{ {statement} }} // ptxlens: allow({code})\n");
        let project = with_levels(&source, "asm = 'allow'\nspace = 'allow'");
        assert_eq!(project.findings("a.cu", &["code"]), [code]);
        assert_eq!(project.run("build a.cu -o -").expect(1), "");
    }
}

#[test]
fn a_comment_silences_one_line() {
    let source = format!(
        "\u{feff}#define WAIT() {TOO_NEW} /* ptxlens: allow(target) */
#define LOUD(x) {TOO_NEW}
__global__ void a() {{ {TOO_NEW} }} // é: ptxlens: allow(asm-carry, target-arch)
__global__ void b() {{ {TOO_NEW} }}
// ptxlens: allow(target)
__global__ void c() {{ {TOO_NEW} }}
__global__ void d() {{ {TOO_NEW} }} // ptxlens: allow(asm)
__global__ void e() {{ WAIT() }}
__global__ void f() {{ LOUD(
  1 // ptxlens: allow(target)
) }}
__global__ void g() {{ LOUD(1) }}
"
    );
    for text in [source.replace('\n', "\r\n"), source] {
        assert_eq!(Project::new(&[("a.cu", &text)]).findings("a.cu", &["line"]), ["4", "7", "12"]);
    }
}

#[test]
fn a_comment_at_one_call_does_not_silence_another() {
    let allowed = format!(
        "__device__ void wait() {{ {TOO_NEW} }}\n__global__ void a() {{ wait(); }} // ptxlens: allow(target)\n"
    );
    let project =
        Project::new(&[("a.cu", &allowed), ("b.cu", &format!("{allowed}__global__ void b() {{ wait(); }}\n"))]);
    assert!(project.run("build a.cu -o -").expect(0).contains("griddepcontrol"));
    project.run("build b.cu").expect_message(1, "b.cu:3:");
}

#[test]
fn an_unread_library_gets_one_note_and_the_rest_of_the_file_its_checks() {
    let source = "#include <cub/cub.cuh>
__global__ void a(int* p) { *p = cub::LaneId(); asm(\"mov.u23 %0, 1;\" : \"=r\"(*p)); }
__global__ void b(int* p) { cub::WarpScan<int> scan; }
__global__ void c() { __shared__ int s[2]; s[2] = 0; }
";
    let found = with_levels(source, "").findings("a.cu", &["line", "code"]);
    assert_eq!(found, ["2 unsupported-library", "2 asm-modifier", "4 space-out-of-bounds"]);
}
