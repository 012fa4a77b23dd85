//! The features that show PTX: hover, the preview, lenses and the emit command.

mod emit;
mod functions;
mod hover;
mod lenses;
mod module;
mod preview;
mod renumber;
mod summary;

pub(super) use emit::{EMIT_COMMAND, emit};
pub(super) use hover::hover;
pub(super) use lenses::lenses;
pub(super) use preview::{Preview, PreviewParams, preview};
pub(super) use renumber::{RenumberParams, renumber};
