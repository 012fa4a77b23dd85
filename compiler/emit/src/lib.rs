//! Writes optimised IR as PTX. A function's text depends on no other function, so it is cached by itself, and a module
//! is those texts and its variables put together.
//!
//! This crate is internal to ptxlens. Programs should depend on `ptxlens-analysis`.

mod abi;
mod arithmetic;
mod asm;
mod control;
mod function;
mod memory;
mod module;
mod operand;
mod select;
mod variable;

pub use abi::directives;
pub use function::{FunctionPtx, emit_function};
pub use module::{Module, ModuleText, SourceLine, emit_module};
pub use variable::variable_needs;

/// ptxas reads these as keywords.
const RESERVED_NAMES: [&str; 4] = ["WARP_SZ", "function_name", "inlined_at", "A7"];

/// Whether PTX can spell `name`.
pub fn is_valid_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
    name.bytes().all(is_allowed)
        && !matches!(name.as_bytes(), [] | [b'0'..=b'9', ..] | [b'_' | b'$'])
        && !RESERVED_NAMES.contains(&name)
}
