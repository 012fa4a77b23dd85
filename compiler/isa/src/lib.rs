//! PTX itself: its targets and versions, and what each instruction needs of them.
//!
//! This crate is internal to ptxlens. Programs should depend on `ptxlens-analysis`.

pub mod assist;
pub mod instruction;
mod parameters;
mod requirements;
mod scan;
mod scopes;
pub mod syntax;
mod tally;
mod target;
mod types;

pub use parameters::{MAX_PARAMETER_BYTES, PORTABLE_PARAMETER_BYTES, parameter_feature};
pub use requirements::{Need, Targets, needs, removal};
pub use scopes::Scopes;
pub use tally::{Tally, declared_variable};
pub use target::{RELOCATABLE_VERSION, lowest_version, parse_arch, parse_version, targets};
pub use text_size::{TextRange, TextSize};
pub use types::{Entity, RegisterType, ScalarType, StateSpace};

/// Something wrong in a run of PTX, placed in that text.
pub type Fault = ptxlens_source::Report<TextRange>;
