//! Types and compile-time values. They hold no positions, so they outlast edits, and they compare by what they are.

mod display;
mod shape;
mod types;
mod value;

pub use display::digest;
pub use shape::{Layout, Member, Repr, Shape};
pub use types::{BitRange, Captured, Convention, Declared, FunctionType, IntType, Parameter, Pointer, Type, TypeKind};
pub use value::{Address, Argument, Base, Const, Data, Decl, Instance};
