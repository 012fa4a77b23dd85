//! The IR's text form, for tests and for debugging. It leaves out positions, linkage and launch bounds.
//!
//! ```text
//! kernel @scale(ptr, f32) {
//! block0:
//!     v0:f32 = load.f32.align4 arg0
//!     v1:f32 = fmul v0, 2.0:f32
//!     store.f32.align4 arg0, v1
//!     return
//! }
//! ```

mod parse;
mod print;

pub use parse::parse;
pub(crate) use print::mnemonic;
