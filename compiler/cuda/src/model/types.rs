//! C++ types.

use internment::Intern;

use super::{Arg, Item, Term, TermOp};

/// The integer types. `long` has two widths, so that a type's size needs no options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Int {
    Bool,
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Signed,
    Unsigned,
    Long32,
    ULong32,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Int128,
    /// Its values are kept as their bits, so the upper half are negative.
    UInt128,
    WChar16,
    WChar32,
    Char16,
    Char32,
}

impl Int {
    pub fn size(self) -> u32 {
        use Int::*;
        match self {
            Bool | Char | SChar | UChar => 1,
            Short | UShort | WChar16 | Char16 => 2,
            Signed | Unsigned | Long32 | ULong32 | WChar32 | Char32 => 4,
            Long | ULong | LongLong | ULongLong => 8,
            Int128 | UInt128 => 16,
        }
    }

    pub fn is_signed(self) -> bool {
        use Int::*;
        matches!(self, Char | SChar | Short | Signed | Long32 | Long | LongLong | Int128 | WChar32)
    }

    pub fn promoted(self) -> Int {
        match self {
            Int::Char32 => Int::Unsigned,
            _ if self.size() < 4 || self == Int::WChar32 => Int::Signed,
            _ => self,
        }
    }

    pub fn to_unsigned(self) -> Int {
        match self {
            Int::Signed => Int::Unsigned,
            Int::Long32 => Int::ULong32,
            Int::Long => Int::ULong,
            Int::LongLong => Int::ULongLong,
            Int::Int128 => Int::UInt128,
            other => other,
        }
    }

    /// The type in which arithmetic on two promoted types is done.
    pub fn common(self, other: Int) -> Int {
        let rank = |int: Int| match int.to_unsigned() {
            Int::UInt128 => 3,
            Int::ULongLong => 2,
            Int::ULong | Int::ULong32 => 1,
            _ => 0,
        };
        let (low, high) = if rank(self) < rank(other) { (self, other) } else { (other, self) };
        if !low.is_signed() && low.size() == high.size() { high.to_unsigned() } else { high }
    }

    /// `value` converted to this type.
    pub fn wrap(self, value: i128) -> i128 {
        let spare = 128 - 8 * self.size();
        match self {
            Int::Bool => (value != 0).into(),
            _ if self.is_signed() => value << spare >> spare,
            _ => ((value as u128) << spare >> spare) as i128,
        }
    }

    pub fn holds(self, value: i128) -> bool {
        self.wrap(value) == value
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Quals: u8 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
        const CV = 3;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reference {
    Lvalue,
    Rvalue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub element: Type,
    /// A value, or a term in a template's signature.
    pub length: Option<Arg>,
}

impl ArrayType {
    pub fn count(&self) -> Option<u64> {
        match self.length? {
            Arg::Value(_, count) => Some(count as u64),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub params: Vec<Type>,
    pub variadic: bool,
    pub quals: Quals,
    pub reference: Option<Reference>,
    /// Part of the type only since C++17.
    pub noexcept: bool,
}

impl FunctionType {
    /// Whether a pointer or a reference to `target` may stand for such a function.
    pub fn converts_to(&self, target: &Self) -> bool {
        *target == Self { noexcept: self.noexcept && target.noexcept, ..self.clone() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Int(Int),
    Float,
    Double,
    /// Computed as `double`, as on the device.
    LongDouble,
    Nullptr,
    Pointer(Intern<Type>),
    Reference(Reference, Intern<Type>),
    Array(Intern<ArrayType>),
    Function(Intern<FunctionType>),
    Class(Item),
    Enum {
        item: Item,
        underlying: Int,
        promoted: Int,
    },
    Dependent(Term),
}

/// An array's qualifiers are kept on its element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: Kind,
    quals: Quals,
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self::plain(kind)
    }
}

impl From<Int> for Type {
    fn from(int: Int) -> Self {
        Self::plain(Kind::Int(int))
    }
}

impl From<Term> for Type {
    fn from(term: Term) -> Self {
        Self::plain(Kind::Dependent(term))
    }
}

impl Type {
    pub const VOID: Type = Type::plain(Kind::Void);
    pub const BOOL: Type = Type::plain(Kind::Int(Int::Bool));
    pub const CHAR: Type = Type::plain(Kind::Int(Int::Char));
    pub const INT: Type = Type::plain(Kind::Int(Int::Signed));
    pub const UNSIGNED: Type = Type::plain(Kind::Int(Int::Unsigned));
    pub const FLOAT: Type = Type::plain(Kind::Float);
    pub const DOUBLE: Type = Type::plain(Kind::Double);

    const fn plain(kind: Kind) -> Self {
        Self { kind, quals: Quals::empty() }
    }

    pub fn of_class(class: Item) -> Self {
        Kind::Class(class).into()
    }

    pub fn pointer(self) -> Type {
        Kind::Pointer(Intern::new(self)).into()
    }

    /// A reference to a reference collapses.
    pub fn reference(self, reference: Reference) -> Type {
        match self.kind {
            Kind::Reference(_, _) if reference == Reference::Rvalue => self,
            _ => Kind::Reference(reference, Intern::new(self.referent())).into(),
        }
    }

    pub fn array(self, length: Option<Arg>) -> Type {
        Kind::Array(Intern::new(ArrayType { element: self, length })).into()
    }

    pub fn array_of(self, count: u64) -> Type {
        self.array(Some(Arg::Value(Int::ULong.into(), count.into())))
    }

    pub fn quals(self) -> Quals {
        match self.kind {
            Kind::Array(array) => array.element.quals(),
            _ => self.quals,
        }
    }

    pub fn cv(self) -> Quals {
        self.quals() & Quals::CV
    }

    pub fn is_const(self) -> bool {
        self.quals().contains(Quals::CONST)
    }

    pub fn is_volatile(self) -> bool {
        self.quals().contains(Quals::VOLATILE)
    }

    /// With exactly these qualifiers, where the type can have any.
    pub fn with_quals(self, quals: Quals) -> Type {
        match self.kind {
            _ if self.quals() == quals => self,
            Kind::Array(array) => array.element.with_quals(quals).array(array.length),
            Kind::Reference(..) | Kind::Function(_) => self,
            kind => Self { kind, quals },
        }
    }

    pub fn qualified(self, quals: Quals) -> Type {
        self.with_quals(self.quals() | quals)
    }

    pub fn unqualified(self) -> Type {
        self.with_quals(Quals::empty())
    }

    /// The type without any reference.
    pub fn referent(self) -> Type {
        match self.kind {
            Kind::Reference(_, referent) => *referent,
            _ => self,
        }
    }

    /// The type of the value that an expression of this type gives.
    pub fn decayed(self) -> Type {
        match self.kind {
            Kind::Array(array) => array.element.pointer(),
            Kind::Function(_) => self.pointer(),
            _ => self.unqualified(),
        }
    }

    /// How the type is held in a variable: a reference is a pointer.
    pub fn stored(self) -> Type {
        if self.is_reference() { self.referent().pointer() } else { self }
    }

    /// The type inside all array bounds.
    pub fn innermost(self) -> Type {
        self.as_array().map_or(self, |array| array.element.innermost())
    }

    pub fn reference_kind(self) -> Option<Reference> {
        if let Kind::Reference(reference, _) = self.kind { Some(reference) } else { None }
    }

    pub fn is_reference(self) -> bool {
        self.reference_kind().is_some()
    }

    pub fn pointee(self) -> Option<Type> {
        if let Kind::Pointer(pointee) = self.kind { Some(*pointee) } else { None }
    }

    pub fn as_array(self) -> Option<ArrayType> {
        if let Kind::Array(array) = self.kind { Some(*array) } else { None }
    }

    pub fn as_function(self) -> Option<&'static FunctionType> {
        if let Kind::Function(function) = self.kind { Some(function.as_ref()) } else { None }
    }

    pub fn as_class(self) -> Option<Item> {
        if let Kind::Class(class) = self.kind { Some(class) } else { None }
    }

    pub fn as_term(self) -> Option<Term> {
        if let Kind::Dependent(term) = self.kind { Some(term) } else { None }
    }

    /// The integer type that holds the value of an integer or an enumeration.
    pub fn as_int(self) -> Option<Int> {
        match self.kind {
            Kind::Int(int) | Kind::Enum { underlying: int, .. } => Some(int),
            _ => None,
        }
    }

    pub fn is_void(self) -> bool {
        self.kind == Kind::Void
    }

    pub fn is_bool(self) -> bool {
        self.kind == Kind::Int(Int::Bool)
    }

    pub fn is_class(self) -> bool {
        self.as_class().is_some()
    }

    pub fn is_enum(self) -> bool {
        matches!(self.kind, Kind::Enum { .. })
    }

    pub fn is_floating(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::Double | Kind::LongDouble)
    }

    pub fn is_pointer(self) -> bool {
        self.pointee().is_some()
    }

    pub fn is_signed(self) -> bool {
        self.as_int().is_some_and(Int::is_signed)
    }

    /// An integer of 128 bits.
    pub fn is_wide(self) -> bool {
        self.as_int().is_some_and(|int| int.size() == 16)
    }

    pub fn is_scalar(self) -> bool {
        self.as_int().is_some() || self.is_floating() || self.is_pointer() || self.kind == Kind::Nullptr
    }

    pub fn is_dependent(self) -> bool {
        match self.kind {
            Kind::Dependent(_) => true,
            Kind::Pointer(inner) | Kind::Reference(_, inner) => inner.is_dependent(),
            Kind::Array(array) => array.element.is_dependent() || array.length.is_some_and(Arg::is_dependent),
            Kind::Function(function) => {
                function.result.is_dependent() || function.params.iter().any(|param| param.is_dependent())
            }
            Kind::Class(class) => class.dependent,
            _ => false,
        }
    }

    /// The `auto`, `decltype(auto)` or bare class template that the type is built on.
    pub fn placeholder(self) -> Option<TermOp> {
        match self.kind {
            Kind::Dependent(term) => {
                Some(term.op).filter(|op| matches!(op, TermOp::Auto | TermOp::DecltypeAuto | TermOp::Deduced))
            }
            Kind::Pointer(inner) | Kind::Reference(_, inner) => inner.placeholder(),
            _ => None,
        }
    }

    pub fn replace_placeholder(self, deduced: Type) -> Type {
        let replaced = match self.kind {
            Kind::Pointer(inner) => inner.replace_placeholder(deduced).pointer(),
            Kind::Reference(reference, inner) => inner.replace_placeholder(deduced).reference(reference),
            _ => deduced,
        };
        replaced.qualified(self.quals)
    }
}
