//! `build --depfile`

use crate::project::Project;

const FILL: &str = "extern \"C\" __global__ void fill(int* p) { *p = 7; }\n";

#[test]
fn each_module_has_a_rule_with_all_that_was_read() {
    let project = Project::new(&[
        ("a.cu", "#include <cuda_fp16.h>\n#include <outer.h>\n#if 0\n#include \"b.cu\"\n#endif\n"),
        ("inc/outer.h", "#include \"é #$.h\"\n"),
        ("inc/é #$.h", FILL),
        ("b.cu", FILL),
    ]);
    project.run("build a.cu b.cu -Iinc -o out --depfile out/all.d").expect(0);
    let rules = "out/a.ptx: a.cu inc/outer.h inc/é\\ \\#$$.h\nout/b.ptx: b.cu\n";
    assert_eq!(project.read("out/all.d").unwrap(), format!("{rules}a.cu:\nb.cu:\ninc/outer.h:\ninc/é\\ \\#$$.h:\n"));
}

#[test]
fn a_zig_module_depends_on_its_imports() {
    let kernel = "export fn k(p: *u32) callconv(.kernel) void { p.* = @import(\"n.zig\").n; }";
    let project = Project::new(&[("k.zig", kernel), ("n.zig", "pub const n = 7;")]);
    project.run("build k.zig --depfile k.d").expect(0);
    assert_eq!(project.read("k.d").unwrap(), "k.ptx: k.zig n.zig\nk.zig:\nn.zig:\n");
}

#[test]
fn a_failed_build_leaves_the_old_rules() {
    let project = Project::new(&[("a.cu", "__global__ void k() { missing(); }"), ("a.d", "old")]);
    project.run("build a.cu --depfile a.d").expect(1);
    assert_eq!(project.read("a.d").as_deref(), Some("old"));
}

#[test]
fn it_replaces_neither_an_input_nor_the_module() {
    let project = Project::new(&[("a.cu", FILL)]);
    project.run("build a.cu --depfile a.cu").expect_message(2, "is an input");
    project.run("build a.cu --depfile a.ptx").expect_message(2, "is the module");
    project.run("build a.cu -o - --depfile a.d").expect_message(2, "needs a file for the module");
    assert_eq!(project.read("a.cu").as_deref(), Some(FILL));
    assert!(project.read("a.ptx").unwrap().contains(".entry fill("));
}

#[test]
fn a_name_cannot_become_a_recipe() {
    let project = Project::new(&[("a.cu", "#include \"b;echo.h\"\n"), ("b;echo.h", FILL)]);
    project.run("build a.cu --depfile a.d").expect_message(2, "cannot be written in a depfile");
    assert_eq!(project.read("a.d"), None);
}
