//! What tree-sitter's view of the text as typed gives: outlines, folding, selection, and the names in PTX files.

mod cuda_outline;
mod outline;
mod ptx;
mod ranges;
mod trees;
mod workspace_symbols;

use std::path::Path;

pub(super) use outline::document_symbols;
pub(super) use ptx::ptx_mentions;
pub(super) use ranges::{folding_ranges, selection_ranges};
pub(super) use workspace_symbols::workspace_symbols;

use super::query::Query;
use super::workspace::is_ptx;

/// clangd does not read PTX.
fn is_ours(query: &Query, path: &Path) -> bool {
    !query.state.preferences.clangd || is_ptx(path)
}
