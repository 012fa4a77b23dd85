//! Registers, immediates and addresses, as PTX spells them.

use std::fmt::{self, Display, Formatter};

use ptxlens_ir::Type;
use ptxlens_source::Name;

/// An `i8` lives in a 16-bit register, whose upper half may hold anything.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Predicate,
    B16,
    B32,
    B64,
    F32,
    F64,
}

impl Class {
    pub const ALL: [Class; 6] = [Class::Predicate, Class::B16, Class::B32, Class::B64, Class::F32, Class::F64];

    pub fn of(ty: Type) -> Self {
        match ty {
            Type::I1 => Class::Predicate,
            Type::I8 | Type::I16 => Class::B16,
            Type::I32 => Class::B32,
            Type::I64 | Type::Ptr => Class::B64,
            Type::F32 => Class::F32,
            Type::F64 => Class::F64,
        }
    }

    /// The type that its registers are declared and moved with.
    pub fn suffix(self) -> &'static str {
        ["pred", "b16", "b32", "b64", "f32", "f64"][self as usize]
    }

    pub fn prefix(self) -> &'static str {
        ["%p", "%rs", "%r", "%rd", "%f", "%fd"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    Register(Class, u32),
    Immediate(Type, u64),
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Operand::Register(class, number) => {
                f.write_str(class.prefix())?;
                f.write_str(itoa::Buffer::new().format(number))
            }
            Operand::Immediate(Type::F32, bits) => write!(f, "0f{bits:08X}"),
            Operand::Immediate(Type::F64, bits) => write!(f, "0d{bits:016X}"),
            Operand::Immediate(Type::I1 | Type::I8, bits) => bits.fmt(f),
            Operand::Immediate(ty, bits) => f.write_str(itoa::Buffer::new().format(ty.signed(bits))),
        }
    }
}

/// One operand, or several in braces.
pub(crate) struct Lanes<'a>(pub &'a [Operand]);

impl Display for Lanes<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let [only] = self.0 {
            return only.fmt(f);
        }
        for (index, lane) in self.0.iter().enumerate() {
            write!(f, "{}{lane}", if index == 0 { "{" } else { ", " })?;
        }
        f.write_str("}")
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Base {
    Register(Operand),
    Symbol(Name),
}

#[derive(Clone, Copy)]
pub(crate) struct Address {
    pub base: Base,
    pub offset: i64,
}

impl Address {
    pub fn of_symbol(name: &str) -> Self {
        Self { base: Base::Symbol(name.into()), offset: 0 }
    }

    pub fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset + i64::from(bytes), ..self }
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.base {
            Base::Register(register) => write!(f, "[{register}")?,
            Base::Symbol(name) => write!(f, "[{name}")?,
        }
        if self.offset == 0 { f.write_str("]") } else { write!(f, "+{}]", self.offset) }
    }
}

/// The type of a value in memory, such as `u8`.
pub(crate) fn memory_type(ty: Type, signed: bool) -> &'static str {
    match (ty, signed) {
        (Type::I1 | Type::I8, false) => "u8",
        (Type::I1 | Type::I8, true) => "s8",
        _ => register_type(ty, signed),
    }
}

/// The type of arithmetic on a value's register.
pub(crate) fn register_type(ty: Type, signed: bool) -> &'static str {
    let names =
        if signed { ["pred", "s16", "s32", "s64", "f32", "f64"] } else { ["pred", "u16", "u32", "u64", "f32", "f64"] };
    names[Class::of(ty) as usize]
}
