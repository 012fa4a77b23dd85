//! Promises about which instructions a construct becomes, which running the result cannot check.

use anyhow::{Result, ensure};
use ptxlens_suites::compiler::{ptxlens, ptxlens_output, with_source};
use ptxlens_suites::repository;
use ptxlens_suites::runner::{Suite, same_text};

pub fn add_cases(suite: &mut Suite) {
    suite.add("behaviours::special_registers", special_registers);
    suite.add("behaviours::cache_hints[linux]", || cache_hints("linux", 64));
    suite.add("behaviours::cache_hints[windows]", || cache_hints("windows", 32));
    suite.add("behaviours::constant_offsets_fold", constant_offsets_fold);
    suite.add("behaviours::shuffle_needs_ptx_6", shuffle_needs_ptx_6);
    suite.add("behaviours::approximations_need_fast_math", approximations_need_fast_math);
    suite.add("behaviours::unrolling_frees_an_array", unrolling_frees_an_array);
    suite.add("behaviours::output_is_deterministic", output_is_deterministic);
}

fn build(source: &str, options: &[&str]) -> Result<String> {
    with_source(source, |file| ptxlens(file, options))
}

/// The lines of PTX, without comments or indentation.
fn statements(ptx: &str) -> impl Iterator<Item = &str> {
    ptx.lines().map(|line| line.split("//").next().unwrap_or("").trim())
}

fn opcodes<'a>(ptx: &'a str, prefix: &'a str) -> Vec<&'a str> {
    statements(ptx)
        .filter_map(|line| line.split_whitespace().next())
        .filter(|opcode| opcode.starts_with(prefix))
        .collect()
}

fn special_registers() -> Result<()> {
    for (variable, register) in
        [("threadIdx", "%tid"), ("blockIdx", "%ctaid"), ("blockDim", "%ntid"), ("gridDim", "%nctaid")]
    {
        for axis in ["x", "y", "z"] {
            let ptx = build(&format!("__global__ void k(unsigned *out) {{ *out = {variable}.{axis}; }}"), &[])?;
            ensure!(ptx.contains(&format!("{register}.{axis}")), "{variable}.{axis} gives\n{ptx}");
        }
    }
    let ptx = build("__global__ void k(int *out) { *out = warpSize; }", &[])?;
    ensure!(statements(&ptx).any(|line| line.ends_with(" 32;")) && !ptx.contains("WARP_SZ"), "warpSize gives\n{ptx}");
    Ok(())
}

#[rustfmt::skip]
const HINTED_TYPES: [(&str, &str); 28] = [
    ("char", "s8"), ("signed char", "s8"), ("unsigned char", "u8"), ("short", "s16"), ("unsigned short", "u16"),
    ("int", "s32"), ("unsigned", "u32"), ("long long", "s64"), ("unsigned long long", "u64"),
    ("char2", "v2.s8"), ("char4", "v4.s8"), ("uchar2", "v2.u8"), ("uchar4", "v4.u8"),
    ("short2", "v2.s16"), ("short4", "v4.s16"), ("ushort2", "v2.u16"), ("ushort4", "v4.u16"),
    ("int2", "v2.s32"), ("int4", "v4.s32"), ("uint2", "v2.u32"), ("uint4", "v4.u32"),
    ("longlong2", "v2.s64"), ("ulonglong2", "v2.u64"),
    ("float", "f32"), ("float2", "v2.f32"), ("float4", "v4.f32"), ("double", "f64"), ("double2", "v2.f64"),
];

fn cache_hints(abi: &str, long_bits: u32) -> Result<()> {
    let (long, unsigned_long) = (format!("s{long_bits}"), format!("u{long_bits}"));
    let (mut source, mut loads, mut stores) = (String::new(), Vec::new(), Vec::new());
    let types = HINTED_TYPES.into_iter().chain([("long", &*long), ("unsigned long", &*unsigned_long)]);
    for (index, (cuda, ptx)) in types.enumerate() {
        source += &format!("__global__ void k{index}({cuda} *p) {{\n  {cuda} value = __ldg(p);\n");
        loads.push(format!("ld.global.nc.{ptx}"));
        for hint in ["ca", "cg", "cs", "lu", "cv"] {
            source += &format!("  __ld{hint}(p + 1);\n");
            loads.push(format!("ld.global.{hint}.{ptx}"));
        }
        for hint in ["wb", "cg", "cs", "wt"] {
            source += &format!("  __st{hint}(p + 2, value);\n");
            stores.push(format!("st.global.{hint}.{ptx}"));
        }
        source += "}\n";
    }
    let ptx = build(&source, &["--arch", "sm_32", "--host-abi", abi])?;
    for (prefix, mut expected) in [("ld.global", loads), ("st.global", stores)] {
        let mut found = opcodes(&ptx, prefix);
        found.sort();
        expected.sort();
        same_text(("expected", &expected.join("\n")), ("found", &found.join("\n")))?;
    }
    Ok(())
}

fn constant_offsets_fold() -> Result<()> {
    let source = "struct Entry { int key, count; float weight; };
                  __shared__ Entry tab[8];
                  __global__ void k(float *out) { __syncthreads(); *out = tab[0].weight; }";
    let ptx = build(source, &[])?;
    ensure!(statements(&ptx).any(|line| line.starts_with("ld.shared") && line.contains("[tab+8]")), "{ptx}");
    ensure!(["add", "cvta.shared", "cvta.to.shared"].iter().all(|prefix| opcodes(&ptx, prefix).is_empty()), "{ptx}");
    Ok(())
}

fn shuffle_needs_ptx_6() -> Result<()> {
    let source = "__global__ void k(int *p) {\n  int v = *p;\n  *p = __shfl_down_sync(0xffffffff, v, 1);\n}\n";
    let ptx = build(source, &["--arch", "sm_30"])?;
    ensure!(ptx.contains(".version 6.0") && opcodes(&ptx, "shfl") == ["shfl.sync.down.b32"], "{ptx}");
    for options in [&["--arch", "sm_30", "--ptx-version", "5.0"][..], &["--arch", "sm_20"]] {
        let output = with_source(source, |file| ptxlens_output(file, options))?;
        let message = String::from_utf8(output.stderr)?;
        ensure!(output.status.code() == Some(1) && message.contains("kernel.cu:3:"), "{options:?} gives\n{message}");
    }
    Ok(())
}

fn approximations_need_fast_math() -> Result<()> {
    for (function, instruction) in
        [("sinf", "sin"), ("cosf", "cos"), ("exp10f", "ex2"), ("logf", "lg2"), ("tanhf", "tanh")]
    {
        let source = format!("__global__ void k(float *p) {{ *p = {function}(*p); }}");
        ensure!(
            !build(&source, &[])?.contains(&format!("{instruction}.approx")),
            "{function} is approximate by default"
        );
        let fast = build(&source, &["--use_fast_math"])?;
        ensure!(fast.contains(&format!("{instruction}.approx")), "{function} with fast math gives\n{fast}");
    }
    Ok(())
}

fn unrolling_frees_an_array() -> Result<()> {
    let source = "__global__ void k(float *p) {
                    float window[8];
                    for (int i = 0; i < 8; ++i) window[i] = p[i];
                    for (int i = 0; i < 8; ++i) p[i] = window[7 - i];
                  }";
    let ptx = build(source, &[])?;
    ensure!(!ptx.contains(".local"), "{ptx}");
    Ok(())
}

fn output_is_deterministic() -> Result<()> {
    let file = repository().join("tests/language/calls.cu");
    let first = ptxlens(&file, &[])?;
    for _ in 0..3 {
        same_text(("first", &first), ("later", &ptxlens(&file, &[])?))?;
    }
    Ok(())
}
