//! What the text as typed gives: outlines, folding, selection, and the names in PTX files.

mod brackets;
mod cuda_outline;
mod outline;
mod ptx;
mod ranges;
mod trees;
mod workspace_symbols;

pub(super) use outline::document_symbols;
pub(super) use ptx::ptx_mentions;
pub(super) use ranges::{folding_ranges, selection_ranges};
pub(super) use workspace_symbols::workspace_symbols;
