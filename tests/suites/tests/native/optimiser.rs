//! What the optimiser promises of its PTX, and where it must hold back.

use anyhow::{Result, ensure};
use ptxlens_executor::Launch;
use ptxlens_suites::compiler::{load, ptxlens, with_source};
use ptxlens_suites::machine::{Executor, Machine};
use ptxlens_suites::runner::Suite;
use ptxlens_suites::values::Random;

const PRELUDE: &str = "struct Three { double a, b; int c; };
__device__ __noinline__ Three turned(Three t) { return {t.b, t.a, t.c + 1}; }
__device__ __noinline__ void touch(const float *p) { *const_cast<float *>(p) = 0; }
__global__ void k(const float *__restrict__ in, float *__restrict__ out, float *any, size_t n) {
__shared__ float tile[64]; int t = threadIdx.x;";

/// How many lines of the PTX hold each text.
type Counts = &'static [(&'static str, usize)];

/// A name, a kernel's body, and what its PTX holds.
const SHAPES: &[(&str, &str, Counts)] = &[
    ("read_only_data_is_cached", "out[t] = in[t] + any[t];", &[("ld.global.nc", 1), ("ld.global.f32", 1)]),
    ("written_data_is_not", "out[t] = out[t + 1];", &[("ld.global.nc", 0)]),
    ("nor_is_what_a_callee_gets", "touch(in); out[t] = in[t];", &[("ld.global.nc", 0)]),
    ("nor_what_a_choice_may_write", "*(t ? (float *)in : any) = 1; out[t] = in[t];", &[("ld.global.nc", 0)]),
    ("a_read_only_load_outlives_stores", "any[0] = in[t]; any[1] = in[t];", &[("ld.global", 1)]),
    ("a_load_outlives_stores_to_other_spaces", "tile[t] = any[t]; out[t] = any[t];", &[("ld.global", 1)]),
    ("a_load_outlives_a_branch", "float x = any[0]; if (t) tile[t] = x; out[t] = any[0];", &[("ld.global", 1)]),
    ("but_not_a_barrier", "tile[t] = any[t]; __syncthreads(); out[t] = any[t];", &[("ld.global", 2)]),
    ("addresses_take_one_instruction", "any[t] = 0;", &[("mad.wide", 1), ("add.s64", 0)]),
    ("constant_divisors_multiply", "out[n / 7] = (t - 9) % 10;", &[("div.", 0), ("rem.", 0), ("mul.hi", 2)]),
    ("wide_division_has_a_short_way", "out[t / n] = t % n;", &[("div.u64", 1), ("div.u32", 1), ("rem.", 0)]),
    (
        "aligned_neighbours_are_one_access",
        "auto &v = ((float4 *)any)[t]; float x = v.x, y = v.y; v.z = y, v.w = x;",
        &[("ld.global.v2", 1), ("st.global.v2", 1)],
    ),
    ("sines_need_no_stack", "out[t] = sinf(in[t]) + cosf(any[t]);", &[(".local", 0)]),
    ("others_are_not", "out[0] = any[0] + any[1];", &[(".v2", 0)]),
    (
        "a_loop_loads_in_batches",
        "float s = 0; for (int i = t; i < int(n); i += blockDim.x) s += any[i]; *out = s;",
        &[("ld.global", 5)],
    ),
    (
        "unless_told_not_to",
        "float s = 0;\n#pragma unroll 1\nfor (int i = 0; i < t; i++) s += any[i]; *out = s;",
        &[("ld.global", 1)],
    ),
    ("or_threads_meet_in_it", "for (int i = 0; i < t; i++) { tile[i] = any[i]; __syncthreads(); }", &[("bar.sync", 1)]),
    ("a_batch_is_as_long_as_asked", "\n#pragma unroll 8\nfor (int i = 0; i < t; i++) any[i] = 1;", &[("st.global", 9)]),
    ("aggregates_cross_calls_in_registers", "*out = turned({in[0], in[1], t}).b;", &[("call ", 1), (".local", 0)]),
];

pub fn add_cases(suite: &mut Suite) {
    for &(name, body, counts) in SHAPES {
        suite.add(format!("optimiser::{name}"), move || {
            let ptx = kernel(body, &[])?;
            let found: Vec<_> = counts
                .iter()
                .map(|&(text, _)| (text, ptx.lines().filter(|line| line.contains(text)).count()))
                .collect();
            ensure!(found == counts, "found {found:?} in\n{ptx}");
            Ok(())
        });
    }
    suite.add("optimiser::invariants_and_products_leave_the_loop", || {
        let ptx = kernel("for (size_t i = 0; i < 1000; i++) atomicAdd(out + i * n, sqrtf(t));", &[])?;
        let (_, inside) = ptx.split_once("$L__BB").unwrap_or_default();
        ensure!(inside.contains("atom.") && !inside.contains("sqrt") && !inside.contains("mul.lo"), "{ptx}");
        Ok(())
    });
    suite.add("optimiser::old_targets_have_no_read_only_cache", || {
        let ptx = kernel("out[t] = in[t];", &["-arch=sm_30"])?;
        ensure!(ptx.contains("ld.global.f32"), "{ptx}");
        Ok(())
    });
    for (ty, bits, is_signed) in
        [("int", 32, true), ("unsigned", 32, false), ("long long", 64, true), ("unsigned long long", 64, false)]
    {
        suite.add(format!("optimiser::divides::{ty}"), move || divides(ty, bits, is_signed));
    }
}

/// The kernel's own text.
fn kernel(body: &str, options: &[&str]) -> Result<String> {
    let module = with_source(&format!("{PRELUDE}{body}\n}}"), |file| ptxlens(file, options))?;
    Ok(module.split(".entry").nth(1).and_then(|rest| rest.split("\n}").next()).unwrap_or_default().into())
}

/// Small divisors, those around each power of two and their negations, on dividends around their multiples and the ends.
fn divides(ty: &str, bits: u32, is_signed: bool) -> Result<()> {
    let wrap =
        |number: i128| if is_signed { number << (128 - bits) >> (128 - bits) } else { number & ((1 << bits) - 1) };
    let mut random = Random(7);
    let mut divisors: Vec<i128> =
        (2..32).chain((5..bits).flat_map(|power| [-1, 0, 1].map(|near| (1 << power) + near))).collect();
    divisors.extend((0..32).map(|shift| i128::from(random.bits() >> (64 - bits + shift)) | 2));
    let divisors: Vec<i128> = divisors.iter().flat_map(|&divisor| [wrap(divisor), wrap(-divisor)]).collect();
    let statement = |(index, divisor): (usize, &i128)| {
        let (place, divisor) = (format!("p[{index} * 32 + threadIdx.x]"), format!("({ty}){}ull", *divisor as u64));
        format!("{place} = threadIdx.x < 16 ? ({ty}){place} / {divisor} : ({ty}){place} % {divisor};\n")
    };
    let body: String = divisors.iter().enumerate().map(statement).collect();
    let source = format!("extern \"C\" __global__ void k(unsigned long long *p) {{\n{body}}}");
    let module = load(&with_source(&source, |file| ptxlens(file, &[]))?)?;
    let (mut dividends, mut expected) = (Vec::new(), Vec::new());
    for &divisor in &divisors {
        let ends = [0, 1 << (bits - 1), 1 << bits].map(|end: i128| wrap(end - 1));
        let last = |end: i128| end - end % divisor;
        let around =
            [ends[1], ends[1] + 1, ends[2], divisor, -divisor, last(ends[1]), last(ends[2]), last(wrap(ends[1] + 1))];
        for thread in 0..32 {
            let dividend = wrap(around[thread % 8] - (thread / 8 % 2) as i128);
            dividends.extend((dividend as u64).to_le_bytes());
            expected
                .extend((wrap(if thread < 16 { dividend / divisor } else { dividend % divisor }) as u64).to_le_bytes());
        }
    }
    let mut machine = Executor::new(&module);
    let buffer = machine.allocate(&dividends)?;
    machine.launch("k", Launch::linear(1, 32), std::slice::from_ref(&buffer))?;
    let wrong = machine.read(&buffer)?.iter().zip(&expected).position(|(found, expected)| found != expected);
    ensure!(wrong.is_none(), "dividing by {:?} goes wrong", wrong.map(|byte| divisors[byte / 256]));
    Ok(())
}
