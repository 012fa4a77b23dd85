//! The SSA form that every front end lowers to, and that the checks and the emitter read. `docs/ir.md` describes it.
//!
//! This crate is internal to ptxlens. Programs should depend on `ptxlens-analysis`.

mod asm;
mod asm_syntax;
mod builder;
pub mod cfg;
mod front_end;
mod function;
mod global;
pub mod interpret;
pub mod names;
mod op;
pub mod passes;
mod scalar;
pub mod spaces;
pub mod text;
mod types;
mod verify;

pub use asm::{Asm, AsmInput, AsmOutput, AsmScoping, AsmSource, Constraint, OperandSource};
pub use asm_syntax::{AsmPiece, AsmSyntax};
pub use builder::Builder;
pub use front_end::{EmbeddedPtx, FrontEnd, Lowered, LoweredGlobal, Program, Roots};
pub use function::{
    Argument, Attributes, Block, BlockData, Edge, Exit, Function, Inline, Inst, Loc, Origin, Slot, SlotData,
    Terminator, Unroll, Value, Variable,
};
pub use global::{Global, Initializer, Relocation, RelocationTarget};
pub use op::{
    Access, Atomic, AtomicOp, BinaryOp, Bulk, CacheHint, Call, CastOp, Condition, GlobalRef, Op, Scope, UnaryOp,
};
pub use scalar::evaluate;
pub use types::{Linkage, Param, Signature, Space, Symbol, Type};
pub use verify::verify;
