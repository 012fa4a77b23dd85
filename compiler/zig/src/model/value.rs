//! Values that are known at compile time.

use std::sync::Arc;

use internment::Intern;
use num_bigint::BigInt;
use ptxlens_source::Name;

use super::{Pointer, Type, TypeKind};
use crate::syntax::ItemId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Const {
    pub ty: Type,
    pub data: Data,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    Undefined,
    /// The value of `void` and of `@TypeOf(null)`, and the absence of an error.
    Nothing,
    Bool(bool),
    /// Also an enum's tag, and the bits of a packed container.
    Int(BigInt),
    /// The bits of an `f128` that the type can hold.
    Float(u128),
    Type(Type),
    /// An enum literal or an error.
    Name(Name),
    Function(Decl),
    Pointer(Address),
    /// Fields or elements, as the type's [`Repr`](super::Repr) lists them.
    Parts(Arc<Vec<Const>>),
    /// Each element of an array that has no sentinel.
    Repeat(Arc<Const>),
    /// A union's field, by its index.
    Variant(usize, Arc<Const>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub offset: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// The offset is the whole address.
    Zero,
    /// A compile-time variable of the analysis that is running.
    Cell(usize),
    Constant(Intern<Const>),
    /// A container's variable, constant or function.
    Decl(Decl),
    /// What `@extern` names, and the pointer type that it was given.
    External(Name, Type),
}

/// A declaration, in one instance of its container.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decl {
    pub owner: Type,
    pub item: ItemId,
}

/// A function, with all that is known of its arguments at compile time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub decl: Decl,
    /// Empty unless the function is generic.
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Known(Const),
    Runtime(Type),
}

impl Base {
    pub fn start(self) -> Address {
        Address { base: self, offset: 0 }
    }
}

impl Address {
    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

impl Const {
    pub fn undefined(ty: Type) -> Self {
        Self { ty, data: Data::Undefined }
    }

    pub fn int(ty: Type, value: impl Into<BigInt>) -> Self {
        Self { ty, data: Data::Int(value.into()) }
    }

    pub fn number(value: impl Into<BigInt>) -> Self {
        Self::int(TypeKind::ComptimeInt.into(), value)
    }

    pub fn parts(ty: Type, parts: impl IntoIterator<Item = Const>) -> Self {
        Self { ty, data: Data::Parts(Arc::new(parts.into_iter().collect())) }
    }

    pub fn literal(name: &str) -> Self {
        Self { ty: TypeKind::EnumLiteral.into(), data: Data::Name(name.into()) }
    }

    pub fn null() -> Self {
        Self { ty: TypeKind::Null.into(), data: Data::Nothing }
    }

    /// As a string literal is typed.
    pub fn string(bytes: &[u8]) -> Self {
        let element = Type::unsigned(8);
        let ty = TypeKind::Array { len: bytes.len() as u64, element, sentinel: Some(Self::int(element, 0)) };
        Self::parts(ty.into(), bytes.iter().chain(&[0]).map(|&byte| Self::int(element, byte))).reference()
    }

    /// A pointer to a constant that holds it.
    pub fn reference(self) -> Self {
        let ty = Pointer { is_const: true, ..Pointer::to(self.ty) }.into();
        Self { ty, data: Data::Pointer(Base::Constant(Intern::new(self)).start()) }
    }

    pub fn as_int(&self) -> Option<&BigInt> {
        if let Data::Int(value) = &self.data { Some(value) } else { None }
    }

    /// What is left of `allowance` after one for each part at any depth. Shared parts count each time.
    pub fn spend(&self, allowance: usize) -> Option<usize> {
        match &self.data {
            Data::Pointer(Address { base: Base::Constant(inner), .. }) => inner.spend(allowance),
            Data::Parts(parts) => {
                parts.iter().try_fold(allowance.checked_sub(parts.len())?, |left, part| part.spend(left))
            }
            Data::Repeat(inner) | Data::Variant(_, inner) => inner.spend(allowance),
            _ => Some(allowance),
        }
    }

    /// Whether it points, or any part of it does, at a compile-time variable.
    pub fn has_cells(&self) -> bool {
        match &self.data {
            Data::Pointer(Address { base: Base::Cell(_), .. }) => true,
            Data::Pointer(Address { base: Base::Constant(inner), .. }) => inner.has_cells(),
            Data::Parts(parts) => parts.iter().any(Self::has_cells),
            Data::Repeat(inner) | Data::Variant(_, inner) => inner.has_cells(),
            _ => false,
        }
    }
}

impl From<Type> for Const {
    fn from(ty: Type) -> Self {
        Self { ty: TypeKind::Type.into(), data: Data::Type(ty) }
    }
}

impl From<bool> for Const {
    fn from(value: bool) -> Self {
        Self { ty: Type::bool(), data: Data::Bool(value) }
    }
}

impl From<()> for Const {
    fn from((): ()) -> Self {
        Self { ty: Type::void(), data: Data::Nothing }
    }
}
