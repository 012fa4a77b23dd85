//! Operations that the IR has no one instruction for, and that more than one front end needs. Each function appends to
//! a [`Builder`](ptxlens_ir::Builder) at its current site, and may leave it in a new block.
//!
//! This crate is internal to ptxlens. Programs should depend on `ptxlens-analysis`.

pub mod asm;
pub mod atomic;
pub mod float;
pub mod integer;
mod intrinsic;
pub mod memory;
mod ptx;
mod scalar;

pub use float::Float;
pub use integer::Int;
pub use intrinsic::{intrinsic, intrinsic_names};
pub use scalar::{Kind, Scalar};
