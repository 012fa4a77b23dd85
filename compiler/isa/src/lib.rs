//! PTX itself: its targets and versions, and what each instruction needs of them.
//!
//! This crate is internal to ptxlens. Programs should depend on `ptxlens-analysis`.

mod parameters;
mod requirements;
mod scan;
mod target;

pub use parameters::{MAX_PARAMETER_BYTES, PORTABLE_PARAMETER_BYTES, parameter_feature};
pub use requirements::{Need, Targets, needs};
pub use target::{RELOCATABLE_VERSION, lowest_version, parse_arch, parse_version, targets};
