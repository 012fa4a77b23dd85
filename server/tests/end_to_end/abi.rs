//! What other modules and the host see of a module. The expected lines are nvcc 13.0's.

use crate::project::Project;

/// The module's declarations and directives, each on one line, with parameters as their types.
fn interface(source: &str, flags: &str) -> Vec<String> {
    let module = Project::new(&[("k.cu", source)]).run(&format!("build k.cu -o - --arch sm_90 {flags}")).expect(0);
    let joined = module.replace("(\n\t", "(").replace(",\n\t", ", ").replace("\n)", ")");
    joined.lines().filter(|line| line.starts_with('.')).map(String::from).collect()
}

#[track_caller]
fn assert_has(source: &str, flags: &str, wanted: &[&str]) {
    let lines = interface(source, flags);
    for wanted in wanted {
        let fits =
            |line: &String| wanted.split('…').try_fold(&**line, |rest, part| Some(rest.split_once(part)?.1)).is_some();
        assert!(lines.iter().any(fits), "no `{wanted}` in {lines:#?}");
    }
}

#[test]
fn tail_padding_is_reused_only_after_a_base_that_c_could_not_have() {
    let bases = [
        ("__device__ B &operator=(int);", [12, 12]),
        ("template <class T> __device__ B &operator=(const T &);", [12, 12]),
        ("B &operator=(const B &) = delete;", [12, 12]),
        ("__device__ B &operator=(B &&);", [8, 8]),
        ("B() = default; B(const B &) = delete;", [12, 8]),
        ("explicit B() = default;", [8, 8]),
        ("B() = default; B(const std::string &) = delete; B &operator=(const std::string &);", [12, 8]),
        ("B(const B &) = default;", [8, 8]),
    ];
    for (index, standard) in ["--std c++17", "--std c++20"].into_iter().enumerate() {
        let case = |(number, (members, sizes)): (usize, &(&str, [u32; 2]))| {
            let classes = format!("struct B {{ int a; char b; {members} }}; struct D : B {{ char c; }};");
            format!("namespace n{number} {{ {classes} static_assert(sizeof(D) == {}); }}\n", sizes[index])
        };
        let source: String =
            ["#include <string>\n".into()].into_iter().chain(bases.iter().enumerate().map(case)).collect();
        assert!(Project::new(&[("k.cu", &source)]).findings(&format!("k.cu {standard}"), &["line"]).is_empty());
    }
}

#[test]
fn clusters() {
    let directives = |attribute: &str| interface(&format!("__global__ void {attribute} k() {{}}"), "")[4..].join("; ");
    assert_eq!(directives("__cluster_dims__()"), ".explicitcluster");
    assert_eq!(
        directives("__block_size__((32, 2, 1))"),
        ".reqntid 32, 2, 1; .blocksareclusters; .reqnctapercluster 1, 1, 1"
    );
    let both = "__global__ void __block_size__((32, 1, 1), (2, 1, 1)) k() {}";
    assert_has(both, "", &[".version 9.0", ".reqnctapercluster 2, 1, 1"]);
    let conflict = "__global__ void __launch_bounds__(128, 2, 4) __cluster_dims__(2) k() {}";
    assert_eq!(Project::new(&[("k.cu", conflict)]).findings("k.cu --arch sm_90", &["code"]), ["type-invalid"]);
}

#[test]
fn a_name_that_may_differ_from_nvccs_is_never_guessed() {
    let codes = |source| Project::new(&[("k.cu", source)]).findings("k.cu", &["code"]);
    for source in [
        "template <bool B> __global__ void k(void (*)() noexcept(B)) {} template __global__ void k<false>(void (*)());",
        "struct __attribute__((abi_tag(\"x\"))) T {}; __global__ void k(T t) {}",
        "__device__ int WARP_SZ;",
    ] {
        assert_eq!(codes(source), ["unsupported-construct"], "{source}");
    }
}

#[test]
fn noexcept_is_part_of_a_name_since_cpp17() {
    let source = "__device__ void g() noexcept; __global__ void k(decltype(&g)) {}";
    assert_has(source, "-std=c++17", &[".visible .entry _Z1kPDoFvvE("]);
    assert_has(source, "-std=c++14", &[".visible .entry _Z1kPFvvE("]);
}

#[test]
fn what_several_modules_may_define_is_weak() {
    let source = "template <class T> __global__ void t(T) {} template __global__ void t(int); template <> __global__ void t(float) {}
        template <class T> __device__ T d(T x) { static int n; return x + n++; } template __device__ long d(long);
        template <class T> struct S { __device__ int m() { return 1; } __device__ S() {} }; template struct S<int>;
        template <class T> __device__ T v = 1; template <> __device__ float v<float> = 2;";
    let wanted = [
        ".weak .entry _Z1tIiEvT_",
        ".visible .entry _Z1tIfEvT_",
        ".weak .func … _Z1dIlET_S0_",
        ".weak .global … _ZZ1dIlET_S0_E1n",
        ".weak .func … _ZN1SIiE1mEv",
        ".weak .func _ZN1SIiEC2Ev",
        ".visible .global … _Z1vIfE",
    ];
    assert_has(source, "-rdc=true", &wanted);
    let unread =
        "#include <string>\ntemplate <class T> struct H { __device__ void m() {} }; template struct H<std::string>;";
    assert_eq!(Project::new(&[("k.cu", unread)]).findings("k.cu -rdc=true", &["code"]), ["unsupported-library"]);
}

#[test]
fn constructors_and_destructors_also_have_their_names_for_a_base() {
    let source = "struct B { __device__ B(int); __device__ ~B(); int x; }; __device__ B::B(int y) : x(y) {} __device__ B::~B() = default;";
    let names = ["C1Ei", "C2Ei", "D1Ev", "D2Ev"].map(|name| format!(".visible .func _ZN1B{name}("));
    assert_has(source, "-rdc=true", &names.each_ref().map(String::as_str));
    let delegating = "struct S { __device__ S(int); __device__ S(int, int); }; __device__ S::S(int x) : S(x, x) {}";
    let module = Project::new(&[("k.cu", delegating)]).run("build k.cu -o - -rdc=true").expect(0);
    assert!(module.contains("_ZN1SC2Ei_param_1") && !module.contains("_ZN1SC2Eii"), "{module}");
}

#[test]
fn c_linkage_without_braces_only_declares() {
    let source = r#"extern "C" __device__ int u; extern "C" __device__ const int c = 3; extern "C" __shared__ int s[];
        __global__ void k() { u = s[0]; }"#;
    assert_has(source, "-rdc=true", &[".extern .global … u", ".visible .global … c", ".extern .shared … s[]"]);
    assert!(interface(source, "").iter().any(|line| line.starts_with(".global") && line.contains(" u")));
}

#[test]
fn a_function_that_is_marked_as_used_is_kept() {
    assert_has("extern \"C\" __attribute__((used)) __device__ void f() {}", "", &[".func f()"]);
}

#[test]
fn classes_are_passed_as_nvcc_passes_them() {
    for (class, is_parameter_bytes, is_result_bytes) in [
        ("struct C { int x; C(const C &) = default; C(C &&) = default; };", true, true),
        ("struct C { int x; C(const C &) = delete; C(C &&) = default; };", true, false),
        ("struct B { B(B &&) = default; int x; }; struct C { B b; };", true, false),
        ("struct C { int x; C(const C &) = default; C(C &&) = delete; };", true, false),
        ("struct C { int x; __device__ C(C &&); };", false, false),
        ("#include <cuda_fp16.h>\nstruct C { __half2 h; };", false, false),
    ] {
        let source = format!(
            "{class} __device__ C g(); extern \"C\" {{ __device__ void p(C) {{}} __device__ C r() {{ return g(); }} }}"
        );
        let parameter = if is_parameter_bytes { "p(.param .align 4 .b8" } else { "p(.param .b64" };
        assert_has(
            &source,
            "-rdc=true",
            &[parameter, if is_result_bytes { "[4]) r()" } else { ".func r(.param .b64" }],
        );
    }
}

#[test]
fn spellings_of_asm_that_nvcc_takes() {
    let source = r#"struct N { int n; __device__ operator int() const { return n; } };
        __device__ unsigned total asm("other");
        __global__ void k(N n) { asm const("mov.u32 %0, %1; // é" : [out] "=r"((int)total) : [in] "r"(n)); }"#;
    let module = Project::new(&[("k.cu", source)]).run("build k.cu -o -").expect(0);
    assert!(module.is_ascii() && module.contains("mov.u32") && module.contains("st.global.u32 [total]"), "{module}");
    let ended =
        Project::new(&[("k.cu", r#"__global__ void k() { asm("membar.gl;\0"); }"#)]).run("build k.cu -o -").expect(0);
    assert!(ended.contains("membar.gl;\n"), "{ended}");
}

#[test]
fn an_asm_output_is_seen_only_through_casts_that_keep_its_bits() {
    let codes = |casts| {
        let source = format!(r#"__global__ void k(int *p) {{ asm("mov.b32 %0, 1;" : "=r"({casts}*p)); }}"#);
        Project::new(&[("k.cu", &source)]).findings("k.cu", &["code"])
    };
    assert_eq!(codes("(int)(unsigned)"), [""; 0]);
    for casts in ["(int)(short)", "(int)(long long)", "(int)(float)"] {
        assert_eq!(codes(casts), ["type-mismatch"], "{casts}");
    }
}
