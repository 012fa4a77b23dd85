//! What the end-to-end suites share. They use ptxlens as a user does, through its command line.
//!
//! `tests/native` needs nothing but this workspace, and `tests/vendor` compares with nvcc and ptxas.
//! docs/testing.md describes both.

pub mod candle;
pub mod check;
pub mod compiler;
pub mod examples;
pub mod interface;
pub mod language;
pub mod launch;
pub mod llvm;
pub mod machine;
pub mod math;
pub mod pairs;
pub mod projects;
pub mod random_kernels;
pub mod runner;
pub mod toolkit;
pub mod values;
pub mod workloads;
pub mod zig;

use std::path::Path;

/// The root of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in tests/suites")
}
