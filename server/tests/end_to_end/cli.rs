//! Flags, files, exit statuses and output formats.

use serde_json::{Value, json};

use crate::project::{Project, Run};

const FILL: &str = "extern \"C\" __global__ void fill(int* p) { *p = 7; }\n";
const BROKEN: &str = "__global__ void k(int* p) {\n  /* é😀 */ *p = missing;\n}\n";
const UNSUPPORTED: &str = "#include <cub/cub.cuh>\nextern \"C\" __global__ void k(int* p) { *p = cub::LaneId(); }\n";

#[test]
fn build_writes_the_module_where_it_is_told() {
    let project = Project::new(&[("src/a.cu", FILL), ("src/b.cu", FILL)]);
    let ptx = project.run("build src/a.cu -o -").expect(0);
    assert!(ptx.contains(".version 7.0\n.target sm_80\n") && ptx.contains(".visible .entry fill("), "{ptx}");
    for (flags, written) in [
        ("", "a.ptx"),
        ("-o x.ptx", "x.ptx"),
        ("-o src", "src/a.ptx"),
        ("src/b.cu -o out", "out/b.ptx"),
        ("--output-directory new", "new/a.ptx"),
    ] {
        project.run(&format!("build src/a.cu {flags}")).expect(0);
        assert_eq!(project.read(written), Some(ptx.clone()), "{flags}");
    }
}

#[test]
fn a_file_ending_may_be_in_capitals() {
    assert!(Project::new(&[("A.CU", FILL)]).run("build A.CU -o -").expect(0).contains(".entry fill("));
}

#[test]
fn a_failed_build_leaves_the_old_module_and_builds_the_other_files() {
    let project = Project::new(&[("bad.cu", &format!("{FILL}{BROKEN}")), ("bad.ptx", "old"), ("good.cu", FILL)]);
    project.run("build bad.cu good.cu").expect_message(1, "could not compile bad.cu: 1 error");
    assert_eq!(project.read("bad.ptx").as_deref(), Some("old"));
    assert!(project.read("good.ptx").is_some());
}

#[test]
fn no_input_is_overwritten() {
    let project = Project::new(&[("a.cu", "#include \"fill.cuh\"\n"), ("fill.cuh", FILL), ("other/a.cu", FILL)]);
    project.run("build a.cu -o ./a.cu").expect_message(2, "is an input");
    project.run("build a.cu -o fill.cuh").expect_message(2, "is an input");
    project.run("build a.cu other/a.cu").expect_message(2, "would both be written");
    assert_eq!(project.read("fill.cuh").as_deref(), Some(FILL));
}

#[test]
fn bad_usage_is_status_2() {
    let project = Project::new(&[("a.cu", FILL), ("a.txt", FILL), ("empty/notes.md", "")]);
    for (arguments, message) in [
        ("build none.cu", "no such file"),
        ("build a.txt", "cannot tell the language"),
        ("build empty", "is a folder"),
        ("check empty", "no .cu file"),
        ("build a.cu --arch sm_81", "not an architecture"),
        ("build a.cu --ptx-version 6.0", "sm_80 needs PTX 7.0"),
        ("build a.cu -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90", "one target"),
        ("build a.cu --function none", "no kernel or device function named `none`"),
        ("build a.cu --backend vendor", "no nvcc"),
        ("build a.cu -o a.cu/x.ptx", "cannot write"),
        ("build a.cu --unheard-of", "unexpected argument"),
    ] {
        project.run(arguments).expect_message(2, message);
    }
}

#[test]
fn nvcc_spellings_mean_the_same() {
    let source = "#include <n.h>\n#ifdef GONE\n#error\n#endif\n__global__ void k(int* p) { *p = N + M; }\n";
    let project = Project::new(&[("a.cu", source), ("inc/n.h", "#define N 40\n")]);
    let ours = project.run("build a.cu -o - --arch sm_90a -I inc -U M -D M=2").expect(0);
    assert!(ours.contains(".target sm_90a") && ours.contains(", 42;"), "{ours}");
    for target in
        ["-arch=sm_90a", "-arch compute_90a", "--gpu-architecture=sm_90a", "-gencode arch=compute_90a,code=sm_90a"]
    {
        let flags =
            "-Iinc -DM=2 -DGONE -UGONE -std=c++17 -O3 -ptx -x cu --expt-relaxed-constexpr -Xcompiler -fPIC -m64 -w";
        assert_eq!(project.run(&format!("build a.cu -o - {target} {flags}")).expect(0), ours);
    }
}

#[test]
fn flags_beat_the_nearest_project_file() {
    let settings = "arch = \"sm_75\"\ninclude = [\"inc\"]\ndefine = [\"M=1\"]\n";
    let source = "#include <n.h>\n__global__ void k(int* p) { *p = N + M; }\n";
    let project =
        Project::new(&[("p/ptxlens.toml", settings), ("p/inc/n.h", "#define N 40\n"), ("p/src/a.cu", source)]);
    let ptx = project.run("build p/src/a.cu -o -").expect(0);
    assert!(ptx.contains(".target sm_75") && ptx.contains(", 41;"), "{ptx}");
    let ptx = project.run("build p/src/a.cu -o - --arch sm_86 -UM -DM=2").expect(0);
    assert!(ptx.contains(".target sm_86") && ptx.contains(", 42;"), "{ptx}");
    project.write("p/ptxlens.toml", "arhc = \"sm_75\"\n");
    project.run("build p/src/a.cu").expect_message(2, "unknown field `arhc`");
}

#[test]
fn function_picks_one_function_and_ignores_a_broken_neighbour() {
    let source = format!(
        "{BROKEN}namespace ops {{ template <class T> __device__ T twice(T x) {{ return x + x; }} }}\n\
         __global__ void first(int* p) {{ *p = ops::twice(*p); }}\n__global__ void second(float* p) {{ *p = ops::twice(*p); }}\n"
    );
    let project = Project::new(&[("a.cu", &source)]);
    let count = |name: &str| {
        let ptx = project.run(&format!("build a.cu -o - --function {name}")).expect(0);
        (ptx.matches(".entry ").count(), ptx.matches(".func ").count())
    };
    assert_eq!(["first", "_Z6secondPf", "twice", "ops::twice<float>"].map(count), [(1, 0), (1, 0), (0, 2), (0, 1)]);
}

#[test]
fn check_points_at_the_fault_in_each_format() {
    let project = Project::new(&[("my src/a.cu", BROKEN), ("my src/b.cu", FILL)]);
    let human = project.run("check .");
    assert!(
        human.stderr.starts_with("error[type-undeclared]: ") && human.stderr.contains("^^^^^^^\n"),
        "{}",
        human.stderr
    );
    human.expect_message(1, "Checked 2 files: 1 error");

    let mut found: Value = serde_json::from_str(&project.run("check . --format json").expect(1)).unwrap();
    assert!(found[0]["message"].take().as_str().unwrap().contains("missing"));
    let file = std::path::Path::new("my src").join("a.cu");
    let expected = json!([{
        "file": file, "line": 2, "column": 17, "end_line": 2, "end_column": 24,
        "severity": "error", "code": "type-undeclared", "message": null, "notes": [], "fixes": [],
        "targets": ["sm_80"],
    }]);
    assert_eq!(found, expected);

    let sarif: Value = serde_json::from_str(&project.run("check . --format sarif").expect(1)).unwrap();
    let is_complete = |sarif: &Value| sarif["runs"][0]["invocations"][0]["executionSuccessful"] == true;
    project.write("my src/ptxlens.toml", "?");
    assert!(
        is_complete(&sarif)
            && !is_complete(&serde_json::from_str(&project.run("check . --format sarif").expect(2)).unwrap())
    );
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], sarif["runs"][0]["tool"]["driver"]["rules"][0]["id"]);
    let region = json!({"startLine": 2, "startColumn": 17, "endLine": 2, "endColumn": 24});
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "my%20src/a.cu"}, "region": region})
    );
}

#[test]
fn colours_can_be_turned_off_and_a_closed_pipe_ends_quietly() {
    let project = Project::new(&[("bad.cu", BROKEN), ("k.cu", FILL)]);
    let messages = |no_color| {
        Run::from(project.command("check bad.cu").env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color)).stderr
    };
    assert!(messages("").contains('\x1b') && !messages("1").contains('\x1b'));
    for (arguments, status) in
        [("build k.cu -o -", 0), ("explain", 0), ("completions zsh", 0), ("check bad.cu", 1), ("--help", 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = project.command(arguments).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{arguments}");
    }
}

#[test]
fn unsupported_code_passes_check_but_writes_no_module() {
    let project = Project::new(&[("a.cu", &format!("{UNSUPPORTED}{FILL}"))]);
    project.run("check a.cu").expect_message(0, "note[unsupported-");
    project.run("build a.cu").expect_message(1, "nvcc could not stand in");
    assert_eq!(project.read("a.ptx"), None);
}

#[cfg(unix)]
#[test]
fn nvcc_stands_in_only_for_unsupported_code() {
    let project = Project::new(&[("lib.cu", UNSUPPORTED), ("bad.cu", BROKEN), ("good.cu", FILL)]);
    // A stand-in that writes its arguments to the last of them.
    project
        .install("bin/nvcc", "#!/bin/sh\nfor last; do :; done\necho \"// release 99.0, V99.0.1\n// $*\" > \"$last\"\n");

    project.run("build lib.cu --arch sm_89 -DN=4").expect_message(0, "so nvcc 99.0.1 was used");
    let passed = project.read("lib.ptx").unwrap();
    assert!(passed.contains(" -arch=sm_89 ") && passed.contains(" -DN=4 "), "{passed}");
    assert!(project.run("build good.cu -o -").expect(0).contains("Made by ptxlens"));
    assert!(project.run("build good.cu -o - --backend vendor").expect(0).contains("V99.0.1"));
    project.run("build lib.cu --backend native").expect(1);
    project.run("build bad.cu").expect(1);
    project.run("build good.cu --backend vendor -DN=$(id)").expect_message(2, "is not passed to nvcc");
}
