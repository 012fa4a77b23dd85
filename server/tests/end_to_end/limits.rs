//! Input that would take all the time, stack or memory that there is. Each run has a cap on those.

use std::process::Command;

use crate::project::{Project, Run};

const LIMIT: &str = "unsupported-limit";
const MANY: usize = 50_000;

/// The cap on time is loose, for unoptimised builds. That on data adds the threads' stacks, which are hardly touched.
fn capped(project: &Project, arguments: &str) -> Run {
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -t 300; ulimit -d 2750000; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_ptxlens")]);
    command.args(arguments.split(' ')).current_dir(project.path("")).env("RAYON_NUM_THREADS", "2").into()
}

#[track_caller]
fn assert_refused_as(name: &str, text: &str, code: &str) {
    let run = capped(&Project::new(&[(name, text)]), &format!("build --backend native {name}"));
    assert!(run.stderr.lines().next().is_some_and(|line| line.contains(code)), "{:.500}", run.stderr);
    run.expect(1);
}

#[track_caller]
fn assert_past_limit(declarations: &str, body: &str) {
    assert_refused_as("k.cu", &format!("{declarations}\n__global__ void k(int *p) {{ {body} }}"), LIMIT);
}

/// `first`, and then `each` fifty times, with its number for `NEW` and the one before for `OLD`.
fn fifty_levels(first: &str, each: &str) -> String {
    let level = |level: u32| each.replace("NEW", &level.to_string()).replace("OLD", &(level - 1).to_string());
    [first.into()].into_iter().chain((1..=50).map(level)).collect::<Vec<_>>().join("\n")
}

fn nest(open: &str, inside: &str, close: &str) -> String {
    [&open.repeat(MANY), inside, &close.repeat(MANY)].concat()
}

#[test]
fn a_file_that_includes_itself() {
    assert_past_limit("#include \"k.cu\"\n#include \"k.cu\"", "");
}

#[test]
fn devices_pipes_and_huge_files_are_not_read() {
    let project = Project::new(&[("device.cu", "#include \"/dev/zero\""), ("piped.cu", "#include \"pipe.cu\"")]);
    assert!(Command::new("mkfifo").arg(project.path("pipe.cu")).status().unwrap().success());
    for (name, status) in [("device.cu", 1), ("piped.cu", 1), ("pipe.cu", 2)] {
        capped(&project, &format!("check {name}")).expect_message(status, "not a regular file");
    }
    std::fs::File::create(project.path("huge.cu")).unwrap().set_len(1 << 31).unwrap();
    capped(&project, "check huge.cu").expect_message(2, "is larger than");
}

#[test]
fn files_with_too_many_tokens() {
    let marks = ";".repeat(9_000_000);
    for name in ["k.cu", "k.zig", "k.ll"] {
        assert_refused_as(name, &marks, LIMIT);
    }
    let project = Project::new(&[("k.cu", "#include \"table.inc\""), ("table.inc", &marks), ("k.ptx", &marks)]);
    capped(&project, "check k.ptx").expect_message(0, LIMIT);
    capped(&project, "build k.cu --backend native").expect_message(1, LIMIT);
    project.write("k.ptx", format!(".version 8.0\n.target sm_80\n{}", "@;".repeat(1_000_000)));
    capped(&project, "check k.ptx --format json").expect(1);
}

#[test]
fn inlining_and_unrolling_stop_and_the_code_is_still_built() {
    let each = "__device__ __forceinline__ int fNEW(int x) { return fOLD(fOLD(x)); }";
    let calls = fifty_levels("__device__ __forceinline__ int f0(int x) { return x * x + 1; }", each);
    let loops = "_Pragma(\"unroll\") for (int i = 0; i < 30; i++)".repeat(50);
    let project = Project::new(&[("k.cu", &format!("{calls}\n__global__ void k(int *p) {{ {loops} *p = f50(*p); }}"))]);
    assert!(capped(&project, "build k.cu -o - --backend native").expect(0).contains("call "));
}

#[test]
fn macros_that_double() {
    assert_past_limit(&fifty_levels("#define M0", "#define MNEW MOLD MOLD"), "M50");
    assert_past_limit("#define J(x) x##x\n#define D(x) J(x)", &format!("{}a{};", "D(".repeat(50), ")".repeat(50)));
    assert_past_limit("#define I(x) x", &nest("I(", ";", ")"));
}

#[test]
fn deep_nesting() {
    assert_past_limit("", &format!("*p = {};", nest("(", "1", ")")));
    assert_past_limit("", &nest("{", "", "}"));
    assert_past_limit("", &format!("*p = {};", nest("- ", "1", "")));
    assert_past_limit(&nest("namespace a {", "", "}"), "");
    assert_refused_as("k.zig", &format!("export fn k() callconv(.kernel) void {}", nest("{", "", "}")), LIMIT);
    assert_refused_as("k.ll", &format!("@g = global {} zeroinitializer", nest("[1 x ", "i8", "]")), LIMIT);
}

#[test]
fn templates_that_never_stop() {
    assert_past_limit("template <int N> struct S { static const int v = S<N + 1>::v; };", "*p = S<0>::v;");
    assert_past_limit("template <class T> struct S : S<T *> {};", "S<int> s;");
    assert_past_limit("template <int N> __device__ int f() { return f<N + 1>(); }", "*p = f<0>();");
}

#[test]
fn templates_that_branch() {
    let class =
        "template <int D, long N> struct S { static const int v = S<D - 1, 2 * N>::v + S<D - 1, 2 * N + 1>::v; };
                 template <long N> struct S<0, N> { static const int v = 0; };";
    assert_past_limit(class, "*p = S<50, 0>::v;");
    let function = "template <int D, long N> __device__ void f() {
                      if constexpr (D > 0) f<D - 1, 2 * N>(), f<D - 1, 2 * N + 1>(); }";
    assert_past_limit(function, "f<50, 0>();");
}

#[test]
fn types_that_double() {
    let pairs = fifty_levels("template <class, class> struct P {}; using T0 = int;", "using TNEW = P<TOLD, TOLD>;");
    assert_past_limit(&pairs, "*p = T50();");
    assert_past_limit(&fifty_levels("using F0 = int;", "using FNEW = void (*)(FOLD, FOLD);"), "*p = F50();");
    assert_past_limit("template <class... T> __device__ int f() { return f<T..., T...>(); }", "*p = f<int>();");
    assert_past_limit(&fifty_levels("struct S0 { int a; };", "struct SNEW { SOLD a, b; };"), "S30 s;");
}

#[test]
fn constants_that_never_end() {
    let forever = "constexpr int forever() { int n = 0; while (true) n ^= 1; return n; }";
    assert_past_limit(forever, "constexpr int n = forever();");
    let nested = fifty_levels("const v0 = .{1};", "const vNEW = .{ vOLD, vOLD };");
    let kernel = "export fn k(p: *usize) callconv(.kernel) void { p.* = v50.len; }";
    assert_refused_as("k.zig", &format!("{nested}\n{kernel}"), LIMIT);
}

#[test]
fn a_full_disk_leaves_the_old_module() {
    let project = Project::new(&[("k.cu", "__global__ void k() {}"), ("k.ptx", "old")]);
    let mut command = Command::new("sh");
    command.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" build k.cu", env!("CARGO_BIN_EXE_ptxlens")]);
    Run::from(command.current_dir(project.path(""))).expect_message(2, "cannot write k.ptx");
    assert_eq!(project.read("k.ptx").unwrap(), "old");
    assert_eq!(project.path("").read_dir().unwrap().count(), 2);
}
