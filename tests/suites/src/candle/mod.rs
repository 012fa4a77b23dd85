//! How each of candle's kernels is called.

mod call;
mod quantized;
mod tensors;

use anyhow::{Context, Result};
pub use call::Call;

/// Variant 0 has contiguous tensors, and the others take a kernel's strided and optional paths.
pub fn variants(file: &str) -> u32 {
    if file == "quantized" { 1 } else { 3 }
}

pub fn prepare(file: &str, kernel: &str, variant: u32, seed: u64) -> Result<Call> {
    let mut call = Call::new(variant, seed);
    let described = match file {
        "quantized" => quantized::describe(&mut call, kernel),
        _ => tensors::describe(&mut call, file, kernel),
    };
    described.map(|()| call).context("the suite does not know how to call this kernel")
}
