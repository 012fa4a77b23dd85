//! nvcc's flags, on the command line and in a compile command. The expected instructions are nvcc 13.0's.

use serde_json::json;

use crate::project::Project;

/// The module, which is the same wherever the flags are given.
fn module(project: &Project, flags: &str) -> String {
    project.write("compile_commands.json", "[]");
    let module = project.run(&format!("build k.cu -o - {flags}")).expect(0);
    let entry = json!({"directory": ".", "file": "k.cu", "command": format!("nvcc {flags} -c k.cu")});
    project.write("compile_commands.json", json!([entry]).to_string());
    assert_eq!(project.run("build k.cu -o -").expect(0), module, "{flags}");
    module
}

#[test]
fn each_part_of_fast_math_has_its_own_flag() {
    let kernel = "__global__ void k(float *p) { p[0] = p[1] / p[2]; p[3] = sqrtf(p[4]); p[5] = 1 / p[6]; p[7] = __fadd_rn(p[8], p[9]); }";
    let project = Project::new(&[("k.cu", kernel)]);
    for (flags, expected) in [
        ("-ftz=true", "div.rn.ftz sqrt.rn.ftz rcp.rn.ftz add.rn.ftz"),
        ("-prec-div=false", "div.full sqrt.rn rcp.approx add.rn"),
        ("--prec-sqrt false", "div.rn sqrt.approx rcp.rn add.rn"),
        ("--use_fast_math -ftz=false -prec-div=true", "div.rn sqrt.approx rcp.rn add.rn"),
        ("-prec-sqrt=true --use_fast_math", "div.approx.ftz sqrt.rn.ftz rcp.approx.ftz add.rn.ftz"),
    ] {
        let module = module(&project, flags);
        let names = module.split_whitespace().filter_map(|word| word.strip_suffix(".f32"));
        let names: Vec<_> =
            names.filter(|name| !name.is_empty() && !name.starts_with("ld") && !name.starts_with("st")).collect();
        assert_eq!(names.join(" "), expected, "{flags}");
    }
}

#[test]
fn macros_and_headers_come_in_many_ways() {
    let kernel = "static_assert(A + B + HOST + FILED + FIRST + SECOND + __CUDACC_DEBUG__ + __CUDACC_EXTENDED_LAMBDA__ \
                  + CUDA_API_PER_THREAD_DEFAULT_STREAM == 66, \"\");\n#include <which.h>\n__global__ void k() { first(); }";
    let project = Project::new(&[
        ("k.cu", kernel),
        ("first.h", "#pragma once\n__device__ void first() {}\n#define FIRST (A * 16)"),
        ("b/second.h", "#include \"../first.h\"\n#define SECOND 32"),
        ("a/which.h", ""),
        ("system/which.h", "#error not this one"),
        ("more.rsp", "-DFILED=8\r\n"),
    ]);
    let flags = "-DA=1,B=2 -Xcompiler -fPIC,-DHOST=4 --options-file more.rsp -isystem system -I a,b -include second.h \
                 -include first.h -G -extended-lambda -default-stream per-thread -forward-unknown-to-host-compiler -m 64 \
                 -t 2 -Werror all-warnings -diag-suppress 177 -maxrregcount=32 -Xptxas -v --x cu";
    assert!(module(&project, flags).contains(".entry _Z1kv"));
    project.write("plain.cuh", "#pragma once\n__device__ void f() {}");
    project.run("check plain.cuh -include plain.cuh").expect(0);
    project.run("build k.cu -include gone.h").expect_message(1, "cannot find `gone.h`");
    project.write("more.rsp", "-optf more.rsp");
    project.run("build k.cu -optf more.rsp").expect_message(2, "names itself");
}

#[test]
fn a_depfile_may_be_asked_for_as_nvcc_is() {
    let project = Project::new(&[("k.cu", ""), ("a.h", "")]);
    project.run("build k.cu -include a.h -MD -MF k.d").expect(0);
    assert!(project.read("k.d").unwrap().starts_with("k.ptx: a.h k.cu\n"));
}
