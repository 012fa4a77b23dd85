//! Runs PTX kernels on the CPU, to judge what a compiler emitted.
//!
//! It shares no code with the compiler, so that one misreading of PTX cannot hide itself. It is stricter than a GPU:
//! an access to the wrong space, off alignment or outside its variable is a [`Trap`], as are deadlock and a warp that
//! splits over two barriers, and whatever was never written reads as a pattern and not as zero. It is not a validator:
//! whether PTX is legal is for `ptxas` to say. An instruction that it does not know is a [`ParseError`].
//!
//! The `.approx` instructions give the nearest result, which a GPU only approaches. Textures and `wmma` give digests of
//! what was asked of them.
//!
//! ```
//! use ptxlens_executor::{Device, Launch, Module};
//!
//! let module = Module::parse(
//!     ".entry k(.param .u64 out) { .reg .b32 n; .reg .b64 p;
//!          ld.param.u64 p, [out]; mov.u32 n, %ntid.x; st.global.u32 [p], n; ret; }",
//! )?;
//! let mut device = Device::new(&module);
//! let out = device.allocate(&[0; 4]);
//! device.launch("k", Launch::linear(1, 7), &[out.argument()])?;
//! assert_eq!(device.read(out), 7u32.to_le_bytes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod block;
mod device;
mod float;
mod instruction;
mod integer;
mod lexer;
mod memory;
mod module;
mod parser;
mod runtime;
mod thread;
mod trap;
mod units;
mod warp;

pub use device::{Buffer, Device, Launch};
pub use memory::Space;
pub use module::{Function, Module, Parameter, Reference, Variable};
pub use parser::ParseError;
pub use trap::{Fault, Trap};
