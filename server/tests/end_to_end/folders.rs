//! Which files `check` finds in a folder.

use crate::project::Project;

const WARNS: &str = "#warning w\n";

#[test]
fn each_source_is_checked_once_and_a_header_through_its_includer() {
    let includer = "typedef int Word;\n#include \"part.cuh\"\n";
    let project = Project::new(&[
        ("src/a.cu", includer),
        ("src/B.CU", includer),
        ("src/part.cuh", "#warning w\n__global__ void k(Word* p) {}\n"),
        ("src/host.h", WARNS),
        ("src/.hidden/c.cu", WARNS),
        ("src/out/d.cu", WARNS),
        (".gitignore", "out\n"),
        (".git/HEAD", ""),
    ]);
    assert_eq!(project.findings("src . src/../src/a.cu", &["file", "code"]), ["src/part.cuh syntax-warning-directive"]);
    project.run("check src . src/../src/a.cu").expect_message(0, "Checked 2 files: 1 warning");
}

#[test]
fn a_header_that_nothing_includes_is_checked_if_it_stands_alone() {
    let needy = "__global__ void k(Word* p) { *p = 1; }\n";
    let project = Project::new(&[
        ("lib/a_part.cuh", needy),
        ("lib/whole.cuh", "#warning w\ntypedef int Word;\n#include \"a_part.cuh\"\n"),
        ("lib/stray.cuh", needy),
    ]);
    assert_eq!(project.findings("lib", &["file"]), ["lib/whole.cuh"]);
    let run = project.run("check lib");
    assert!(!run.stderr.contains("a_part.cuh"), "{}", run.stderr);
    run.expect_message(0, "stray.cuh was not checked");
    project.run("check lib lib/stray.cuh").expect_message(1, "`Word`");
}

#[test]
fn zig_and_llvm_files_are_checked_too_but_not_what_zig_build_writes() {
    let zig = "export fn k() callconv(.kernel) void {\n    missing();\n}\n";
    let project = Project::new(&[
        ("a.zig", zig),
        ("b.ll", "define void @f() {\n  br label %nowhere\n}\n"),
        ("main.zig", "pub fn main() void {\n    missing();\n}\n"),
        ("zig-out/a.zig", zig),
    ]);
    assert_eq!(project.findings(".", &["file", "line"]), ["a.zig 2", "b.ll 2"]);
}
