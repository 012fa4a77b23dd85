//! What every other part of ptxlens shares: files, positions, options and diagnostics.
//!
//! This crate is internal to ptxlens. Programs should depend on `ptxlens-analysis`.

mod bugs;
mod codes;
mod diagnostic;
mod explanation;
mod file;
mod options;
mod position;
mod report;
mod spelling;

pub use bugs::{bug_in, contained};
pub use codes::Code;
pub use diagnostic::{Diagnostic, Note, Severity};
pub use file::{Contents, Db, SourceFile, Unit};
pub use options::{Arch, ArchVariant, HostAbi, Levels, MacroFlag, Options, PtxVersion};
pub use position::{Handle, Location, Part, Site, Span};
pub use report::{Edit, Finding, Fix, Report};
pub use spelling::meant;

/// An interned string. Compares and hashes by identity.
pub type Name = ustr::Ustr;
