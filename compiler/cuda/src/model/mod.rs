//! What names, types and expressions mean. Plain data: nothing here runs a query.
//!
//! Types, items and scopes are interned by structure, so they are cheap to copy and compare, and mean the same
//! after an edit.

mod display;
mod item;
mod tree;
mod types;

pub use display::list;
pub use item::*;
pub use tree::*;
pub use types::*;
