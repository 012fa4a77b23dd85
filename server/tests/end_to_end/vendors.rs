//! How `build` finds and runs zig and llc. These are stand-ins; the vendor suite runs the real ones.

use crate::project::{Project, Run};

/// Its module is its arguments.
const ZIG: &str = r#"#!/bin/sh
[ "$1" = version ] && echo 9.9.9 && exit
echo "// $*" > module.ptx
"#;

/// Its module is its name and arguments. It gives up on `frem`, and says where only if the text has lines.
const LLC: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin
[ "$1" = --version ] && echo 'Debian LLVM version 99.1.0' && exit
line=$(sed -n 's/.*frem.*line: \([0-9]*\).*/\1/p' ./*.ll)
if grep -q frem ./*.ll; then echo "LLVM ERROR: Cannot select: t5: f32 = frem t4${line:+, /p/k.ll:$line:1}"; exit 1; fi
echo "// ${0##*/} $*" > module.ptx
"#;

const IR: &str = "define float @f(float %x) {\n  ; so\n  %y = fadd float %x, %x\n  ret float %y\n}\n";

#[test]
fn zig_gets_the_target_and_is_named_in_the_module() {
    let project = Project::new(&[("k.zig", "")]);
    project.run("build k.zig --backend vendor").expect_message(2, "there is no zig");
    project.install("bin/zig", ZIG);
    let module = project.run("build k.zig -o - --backend vendor --arch sm_90a --ptx-version 8.3").expect(0);
    assert!(module.starts_with("// Made by zig 9.9.9\n// build-obj -target nvptx64-cuda -O ReleaseFast"), "{module}");
    assert!(module.contains(" -mcpu=sm_90a+ptx83 ") && module.contains(" -fstrip "), "{module}");
}

#[test]
fn the_newest_llc_is_taken_unless_one_is_chosen() {
    let project = Project::new(&[("k.ll", IR)]);
    for name in ["bin/llc", "bin/llc-9", "bin/llc-22", "own é/mine"] {
        project.install(name, LLC);
    }
    let build = |chosen: &std::path::Path| {
        Run::from(project.command("build k.ll -o - --backend vendor --arch sm_75").env("PTXLENS_LLC", chosen))
    };
    let module = build("".as_ref()).expect(0);
    assert!(
        module.starts_with("// Made by llc 99.1.0\n// llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_75"),
        "{module}"
    );
    assert!(build(&project.path("own é/mine")).expect(0).contains("// mine "));
    build("bin/llc".as_ref()).expect_message(2, "PTXLENS_LLC names bin/llc, which is not the absolute path");
}

#[test]
fn what_llc_cannot_select_gets_a_line() {
    let project = Project::new(&[("k.ll", &IR.replace("fadd", "frem"))]);
    project.install("bin/llc", LLC);
    project.run("build k.ll --backend vendor").expect_message(1, "k.ll:3:1: error: llc 99.1.0 has no PTX for this");
    assert_eq!(project.read("k.ptx"), None);
}

#[test]
fn zig_gets_the_named_modules() {
    let project =
        Project::new(&[("src/k.zig", ""), ("ptxlens.toml", "modules = { gpu = 'lib é/gpu.zig', b = 'old.zig' }")]);
    project.install("bin/zig", ZIG);
    let module = project.run("build src/k.zig -o - --backend vendor --module b=b.zig").expect(0);
    let expected = "--dep b --dep gpu -Mroot=src/k.zig --dep gpu -Mb=b.zig --dep b -Mgpu=lib é/gpu.zig\n";
    assert!(module.replace(project.path("").to_str().unwrap(), "").ends_with(expected), "{module}");
    project.write("ptxlens.toml", "modules = { -lc = 'b.zig' }");
    project.run("build src/k.zig").expect_message(2, "`-lc` cannot be the name of a module");
}

#[test]
fn auto_falls_back_only_for_what_is_unsupported() {
    let zig = "export fn k(p: *f32) callconv(.kernel) void {\n    p.* += 1;\n}\n";
    let project = Project::new(&[("k.zig", zig), ("wide.zig", &zig.replace("f32", "f128"))]);
    project.write("k.ll", IR);
    project.write("wide.ll", IR.replace("float", "fp128"));
    project.run("build wide.zig").expect_message(1, "zig could not stand in: there is no zig");
    project.install("bin/zig", ZIG);
    project.install("bin/llc", LLC);
    for (ending, vendor) in [("zig", "zig 9.9.9"), ("ll", "llc 99.1.0")] {
        assert!(project.run(&format!("build k.{ending} -o -")).expect(0).starts_with("// Made by ptxlens"));
        project.run(&format!("build wide.{ending}")).expect_message(0, &format!("so {vendor} was used"));
        assert!(project.read("wide.ptx").unwrap().starts_with(&format!("// Made by {vendor}\n")));
    }
}
