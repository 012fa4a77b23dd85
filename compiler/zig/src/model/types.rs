//! Types.

use std::ops::Deref;

use internment::Intern;
use num_bigint::{BigInt, Sign};
use ptxlens_ir::Space;
use ptxlens_source::Name;

use super::{Const, Shape};
use crate::syntax::tree::{ContainerKind, Packing, PointerSize};
use crate::syntax::{FileId, ItemId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(Intern<TypeKind>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Type,
    Void,
    NoReturn,
    Bool,
    ComptimeInt,
    ComptimeFloat,
    Null,
    Undefined,
    EnumLiteral,
    AnyOpaque,
    Int(IntType),
    Float(u32),
    Pointer(Pointer),
    Array {
        len: u64,
        element: Type,
        sentinel: Option<Const>,
    },
    Vector {
        len: u64,
        element: Type,
    },
    Optional(Type),
    /// In the order of their spelling. `None` is `anyerror`.
    ErrorSet(Option<Vec<Name>>),
    /// The errors of a function that returns `!T`. They are not worked out, and suit every set.
    InferredErrors,
    ErrorUnion {
        errors: Type,
        payload: Type,
    },
    Function(FunctionType),
    Declared(Declared),
    /// A container with no declarations: a tuple, the type of `.{ .x = 1 }`, or one that a builtin made.
    Anonymous(Shape),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntType {
    pub signed: bool,
    pub bits: u32,
    /// Such as `usize`, which is another type than `u64`.
    pub alias: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub size: PointerSize,
    pub pointee: Type,
    pub is_const: bool,
    pub is_volatile: bool,
    pub allows_zero: bool,
    /// `None` for the pointee's own.
    pub align: Option<u32>,
    /// `None` is generic.
    pub space: Option<Space>,
    pub sentinel: Option<Const>,
    pub bits: Option<BitRange>,
}

/// A pointer into a packed value has the address of the whole, which is an integer of `host` bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BitRange {
    pub host: u32,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convention {
    Auto,
    Inline,
    Device,
    Kernel,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub params: Vec<Parameter>,
    /// `None` if it depends on the arguments, as a parameter's type may.
    pub result: Option<Type>,
    pub convention: Convention,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub ty: Option<Type>,
    pub is_comptime: bool,
    pub is_noalias: bool,
}

/// A container in the source. One that a function returns is a type for each set of values that it captures.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declared {
    pub item: ItemId,
    pub index: u32,
    pub kind: ContainerKind,
    pub packing: Packing,
    pub parent: Option<Type>,
    pub captures: Vec<(Name, Captured)>,
    /// The local constant that it is the value of, if any.
    pub local_name: Name,
    /// Of all the rest. Spelled out, types that capture one another would double in length at each level.
    pub digest: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Captured {
    Known(Const),
    /// Only `@TypeOf` can use it.
    Runtime(Type),
    /// For the editor, in a generic function that is read without arguments.
    Unknown,
}

impl Deref for Type {
    type Target = TypeKind;

    fn deref(&self) -> &TypeKind {
        &self.0
    }
}

impl From<TypeKind> for Type {
    fn from(kind: TypeKind) -> Self {
        Self(Intern::new(kind))
    }
}

impl From<Pointer> for Type {
    fn from(pointer: Pointer) -> Self {
        TypeKind::Pointer(pointer).into()
    }
}

const ALIASES: [(&str, bool, u32); 11] = [
    ("usize", false, 64),
    ("isize", true, 64),
    ("c_char", true, 8),
    ("c_short", true, 16),
    ("c_ushort", false, 16),
    ("c_int", true, 32),
    ("c_uint", false, 32),
    ("c_long", true, 64),
    ("c_ulong", false, 64),
    ("c_longlong", true, 64),
    ("c_ulonglong", false, 64),
];

impl Type {
    pub fn kind(self) -> &'static TypeKind {
        self.0.as_ref()
    }

    pub fn primitive(word: &str) -> Option<Self> {
        let kind = match word {
            "type" => TypeKind::Type,
            "void" => TypeKind::Void,
            "noreturn" => TypeKind::NoReturn,
            "bool" => TypeKind::Bool,
            "comptime_int" => TypeKind::ComptimeInt,
            "comptime_float" => TypeKind::ComptimeFloat,
            "anyopaque" => TypeKind::AnyOpaque,
            "anyerror" => TypeKind::ErrorSet(None),
            "c_longdouble" => TypeKind::Float(64),
            _ if let Some(&(alias, signed, bits)) = ALIASES.iter().find(|entry| entry.0 == word) => {
                TypeKind::Int(IntType { signed, bits, alias: Some(alias) })
            }
            _ if let Some(bits) = word.strip_prefix('f') => TypeKind::Float(bits.parse().ok()?),
            _ => return Some(Self::int(word.starts_with('i'), word.get(1..)?.parse().ok()?)),
        };
        Some(kind.into())
    }

    pub fn int(signed: bool, bits: u32) -> Self {
        TypeKind::Int(IntType { signed, bits, alias: None }).into()
    }

    pub fn unsigned(bits: u32) -> Self {
        Self::int(false, bits)
    }

    pub fn usize() -> Self {
        TypeKind::Int(IntType { signed: false, bits: 64, alias: Some("usize") }).into()
    }

    pub fn bool() -> Self {
        TypeKind::Bool.into()
    }

    pub fn void() -> Self {
        TypeKind::Void.into()
    }

    pub fn any_error() -> Self {
        TypeKind::ErrorSet(None).into()
    }

    pub fn errors(names: impl IntoIterator<Item = Name>) -> Self {
        let mut names = Vec::from_iter(names);
        names.sort();
        names.dedup();
        TypeKind::ErrorSet(Some(names)).into()
    }

    /// The smallest integer type that holds both.
    pub fn fitting(low: &BigInt, high: &BigInt) -> Self {
        let magnitude = |n: &BigInt| if n.sign() == Sign::Minus { (!n).bits() } else { n.bits() } as u32;
        let signed = low.sign() == Sign::Minus;
        Self::int(signed, magnitude(low).max(magnitude(high)) + u32::from(signed))
    }

    pub fn file(file: FileId) -> Self {
        let (item, kind, packing) = (ItemId::root(file), ContainerKind::Struct, Packing::Auto);
        let (parent, captures, local_name, digest) = Default::default();
        TypeKind::Declared(Declared { item, index: 0, kind, packing, parent, captures, local_name, digest }).into()
    }

    /// What a destructuring wants of its value. No value has this type: it only passes result types to the entries of
    /// `.{…}`.
    pub fn pattern(entries: &[Option<Type>]) -> Self {
        let types = entries.iter().map(|ty| ty.unwrap_or(TypeKind::NoReturn.into()));
        TypeKind::Anonymous(Shape { is_open: true, ..Shape::tuple(types) }).into()
    }

    pub fn as_pattern(self) -> Option<Vec<Option<Type>>> {
        let TypeKind::Anonymous(shape @ Shape { kind: ContainerKind::Tuple, is_open: true, .. }) = &*self else {
            return None;
        };
        Some(shape.fields.iter().map(|field| Some(field.ty).filter(|ty| **ty != TypeKind::NoReturn)).collect())
    }

    pub fn array(self, len: u64) -> Self {
        TypeKind::Array { len, element: self, sentinel: None }.into()
    }

    pub fn vector(self, len: u64) -> Self {
        TypeKind::Vector { len, element: self }.into()
    }

    pub fn optional(self) -> Self {
        TypeKind::Optional(self).into()
    }

    pub fn const_slice(self) -> Self {
        Pointer { size: PointerSize::Slice, is_const: true, ..Pointer::to(self) }.into()
    }

    pub fn as_int(self) -> Option<IntType> {
        if let TypeKind::Int(int) = *self { Some(int) } else { None }
    }

    pub fn as_pointer(self) -> Option<&'static Pointer> {
        if let TypeKind::Pointer(pointer) = self.kind() { Some(pointer) } else { None }
    }

    pub fn as_declared(self) -> Option<&'static Declared> {
        if let TypeKind::Declared(declared) = self.kind() { Some(declared) } else { None }
    }

    /// The element and the length of an array or a vector.
    pub fn as_sequence(self) -> Option<(Type, u64)> {
        match *self {
            TypeKind::Array { len, element, .. } | TypeKind::Vector { len, element } => Some((element, len)),
            _ => None,
        }
    }

    pub fn container(self) -> Option<(ContainerKind, Packing)> {
        match &*self {
            TypeKind::Declared(declared) => Some((declared.kind, declared.packing)),
            TypeKind::Anonymous(shape) => Some((shape.kind, shape.packing)),
            _ => None,
        }
    }

    pub fn is(self, kind: ContainerKind) -> bool {
        self.container().is_some_and(|found| found.0 == kind)
    }

    pub fn is_packed(self) -> bool {
        self.container().is_some_and(|found| found.1 == Packing::Packed)
    }

    pub fn is_slice(self) -> bool {
        self.as_pointer().is_some_and(|pointer| pointer.size == PointerSize::Slice)
    }

    pub fn is_integer(self) -> bool {
        matches!(*self, TypeKind::Int(_) | TypeKind::ComptimeInt)
    }

    pub fn is_float(self) -> bool {
        matches!(*self, TypeKind::Float(_) | TypeKind::ComptimeFloat)
    }

    pub fn is_number(self) -> bool {
        self.is_integer() || self.is_float()
    }

    pub fn is_errors(self) -> bool {
        matches!(*self, TypeKind::ErrorSet(_) | TypeKind::InferredErrors)
    }

    /// Whether an optional of it is null when it is zero, and needs no flag.
    pub fn spares_zero(self) -> bool {
        self.is_errors() || self.as_pointer().is_some_and(|p| !p.allows_zero && p.size != PointerSize::C)
    }

    pub fn lanes(self) -> Option<u64> {
        if let TypeKind::Vector { len, .. } = *self { Some(len) } else { None }
    }

    /// A vector's element, or else the type itself.
    pub fn lane(self) -> Self {
        if let TypeKind::Vector { element, .. } = *self { element } else { self }
    }

    /// `lane`, or a vector of it if this is a vector.
    pub fn with_lane(self, lane: Self) -> Self {
        self.lanes().map_or(lane, |len| lane.vector(len))
    }

    /// What is left without any `?` and `!`.
    pub fn innermost(self) -> Self {
        match *self {
            TypeKind::Optional(payload) | TypeKind::ErrorUnion { payload, .. } => payload.innermost(),
            _ => self,
        }
    }
}

impl IntType {
    pub fn min(self) -> BigInt {
        if self.signed && self.bits > 0 { BigInt::from(-1) << (self.bits - 1) } else { BigInt::ZERO }
    }

    pub fn max(self) -> BigInt {
        (BigInt::from(1) << self.bits.saturating_sub(self.signed.into())) - 1
    }

    pub fn holds(self, value: &BigInt) -> bool {
        match value.sign() {
            Sign::NoSign => true,
            Sign::Plus => value.bits() + u64::from(self.signed) <= self.bits.into(),
            Sign::Minus => self.signed && (!value).bits() < self.bits.into(),
        }
    }

    pub fn holds_all(self, other: Self) -> bool {
        self.holds(&other.min()) && self.holds(&other.max())
    }

    pub fn wrap(self, value: BigInt) -> BigInt {
        if self.holds(&value) {
            return value;
        }
        ((value - self.min()) & ((BigInt::from(1) << self.bits) - 1)) + self.min()
    }

    /// The type of the amount that it is shifted by.
    pub fn log2(self) -> Type {
        Type::unsigned(self.bits.next_power_of_two().ilog2())
    }
}

impl Pointer {
    pub fn to(pointee: Type) -> Self {
        let (is_const, is_volatile, allows_zero, align, space, sentinel, bits) = Default::default();
        Self { size: PointerSize::One, pointee, is_const, is_volatile, allows_zero, align, space, sentinel, bits }
    }

    pub fn with_size(&self, size: PointerSize) -> Self {
        Self { size, ..self.clone() }
    }
}

impl FunctionType {
    pub fn is_generic(&self) -> bool {
        self.result.is_none() || self.params.iter().any(|param| param.is_comptime || param.ty.is_none())
    }
}
