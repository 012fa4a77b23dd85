//! How time and memory grow with the size of a file, and of one function.

use std::path::Path;

use anyhow::Result;

use crate::builds::ptxlens_build;
use crate::measure::{header, memory, time, usage};

const HELPER: &str = "template <int N> __device__ float shaped(float x) { return x > N ? fminf(x, 2 * N) : x * x; }\n";
const PARAMETERS: &str = "(const float *__restrict__ in, float *out, int n)";

/// A loop, a branch, a local array, a call and shared memory.
fn statements(serial: usize) -> String {
    format!(
        "  {{ float near[3]; for (int k = 0; k < 3; k++) near[k] = in[i * {serial} + k];\n    \
         for (int at = i; at < n; at += {serial}) sum += in[at] * near[at & 1];\n    \
         if (sum > near[2]) tile[i % 64] = shaped<{serial}>(sum); else out[i + {serial}] = tile[{serial} % 64]; }}\n"
    )
}

fn kernel(name: usize, serials: std::ops::Range<usize>) -> String {
    let body: String = serials.map(statements).collect();
    format!(
        "__global__ void k{name}{PARAMETERS} {{\n  __shared__ float tile[64]; int i = threadIdx.x; float sum = 0;\n{body}}}\n"
    )
}

pub fn run(ptxlens: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let build = |source: String| {
        let file = folder.path().join("large.cu");
        std::fs::write(&file, [HELPER, &source].concat())?;
        usage(&mut ptxlens_build(ptxlens, &file), 5)
    };
    let file = |kernels: usize| (1..=kernels).map(|name| kernel(name, 2 * name..2 * name + 2)).collect();
    header(&["Ten times the size", "CPU time", "Peak memory"]);
    for (name, small, large) in [
        ("A file of 300 kernels, and of 3,000", build(file(300))?, build(file(3000))?),
        ("A function of 900 lines, and of 9,000", build(kernel(0, 1..301))?, build(kernel(0, 1..3001))?),
    ] {
        let growth =
            |from: f64, to: f64, show: fn(f64) -> String| format!("{} to {} ({:.1}x)", show(from), show(to), to / from);
        let times = growth(small.cpu_seconds, large.cpu_seconds, time);
        println!("| {name} | {times} | {} |", growth(small.peak_bytes, large.peak_bytes, memory));
    }
    Ok(())
}
