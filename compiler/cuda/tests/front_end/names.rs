//! Which functions a place in the source stands for. `$0` is the place.

use ptxlens_analysis::{Compiler, Options};

use crate::main_file;

const FUNCTIONS: &str = "
__device__ int half_of(int x) { return x / 2; }
__device__ float half_of(float x) { return x / 2; }
template <class T> __device__ T twice(T x) { return x + x; }
#define KERNELS(a, b) __global__ void a(int *p) { *p = twice(*p); } __global__ void b(float *p) { *p = twice(*p); }
";

fn check(code: &str, expected: &[&str]) {
    let text = format!("{FUNCTIONS}{code}");
    let mut compiler = Compiler::new();
    compiler.set_text(main_file(), Some(&text.replace("$0", "")));
    let named = compiler.functions_at(main_file(), &Options::default(), text.find("$0").unwrap() as u32, 4).unwrap();
    let link_name = |ptx: &str| ptx.split([' ', '(']).find(|word| word.starts_with("_Z")).unwrap().to_owned();
    let functions = named.into_iter().flat_map(|named| named.functions);
    assert_eq!(functions.map(|(_, build)| link_name(&build.ptx.unwrap().text)).collect::<Vec<_>>(), expected);
}

#[test]
fn a_call_is_the_overload_or_instance_that_it_resolves_to() {
    check("__global__ void k(float *p) { *p = half$0_of(half_of(1) * 1.f); }", &["_Z7half_off"]);
    check("__global__ void k(float *p) { *p = half_of(half$0_of(1) * 1.f); }", &["_Z7half_ofi"]);
    check("__global__ void k(char *p) { *p = tw$0ice(*p); }", &["_Z5twiceIcET_S0_"]);
}

#[test]
fn a_call_in_a_template_is_every_overload() {
    check("template <class T> __device__ T f(T x) { return half$0_of(x); }", &["_Z7half_ofi", "_Z7half_off"]);
}

#[test]
fn a_macro_is_what_it_defines_and_its_argument_one_of_those() {
    check("KER$0NELS(a, b)", &["_Z1aPi", "_Z1bPf"]);
    check("KERNELS(a, $0b)", &["_Z1bPf"]);
}

#[test]
fn other_words_are_no_function() {
    check("__glo$0bal__ void k(int *p) {}", &[]);
    check("__global__ void k(int *p) { *$0p = 1; }", &[]);
}
