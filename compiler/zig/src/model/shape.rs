//! What a type is made of, and how it lies in memory.

use num_bigint::BigInt;
use ptxlens_lowering::Kind;
use ptxlens_source::Name;

use super::{Const, Type};
use crate::syntax::tree::{ContainerKind, Packing};

/// A container's fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub kind: ContainerKind,
    pub packing: Packing,
    pub fields: Vec<Member>,
    /// An enum's integer, or a union's enum.
    pub tag: Option<Type>,
    /// An enum that has `_`, or a tuple that is a [pattern](Type::pattern).
    pub is_open: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: Name,
    pub ty: Type,
    pub align: Option<u32>,
    pub is_comptime: bool,
    /// An enumerator's number, or a default. A declared struct's defaults are evaluated only when they are needed.
    pub value: Option<Const>,
}

impl Member {
    pub fn new(name: Name, ty: Type) -> Self {
        Self { name, ty, align: None, is_comptime: false, value: None }
    }
}

impl Shape {
    pub fn new(kind: ContainerKind, fields: Vec<Member>) -> Self {
        Self { kind, packing: Packing::Auto, fields, tag: None, is_open: false }
    }

    pub fn tuple(types: impl IntoIterator<Item = Type>) -> Self {
        let member = |(index, ty): (usize, Type)| Member::new(index.to_string().into(), ty);
        Self::new(ContainerKind::Tuple, types.into_iter().enumerate().map(member).collect())
    }

    pub fn position(&self, name: Name) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    pub fn enumerator(&self, number: &BigInt) -> Option<&Member> {
        self.fields.iter().find(|field| field.value.as_ref().and_then(Const::as_int) == Some(number))
    }
}

/// What exists only at compile time has a made-up size, so that a pointer can be an offset there too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u32,
    pub repr: Repr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Repr {
    /// It has no parts, and no register holds it.
    Atom,
    Scalar(Kind),
    /// Types and offsets: of a struct's fields, where a `comptime` one has none; a slice's pointer and length; an
    /// optional's payload and flag; an error union's payload and error.
    Fields(Vec<(Type, Option<u64>)>),
    /// The count takes in a sentinel.
    Elements {
        element: Type,
        count: u64,
        stride: u64,
    },
    /// A vector whose lanes are not whole bytes.
    Bits {
        element: Type,
        count: u64,
        width: u32,
    },
    Union {
        tag: Option<(Type, u64)>,
        payload: u64,
    },
}
