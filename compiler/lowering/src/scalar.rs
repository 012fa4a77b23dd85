//! Numbers and pointers, with the types that the IR's own do not tell apart.

use std::fmt::{self, Display, Formatter};

use ptxlens_ir::{Builder, CastOp, Type, Value};
use smallvec::{SmallVec, smallvec};

use crate::{Float, Int, integer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Int(u32),
    Float(Float),
    /// A generic address.
    Pointer,
}

impl Kind {
    pub fn bits(self) -> u32 {
        match self {
            Kind::Int(bits) => bits,
            Kind::Float(float) => float.held_as().bits(),
            Kind::Pointer => 64,
        }
    }

    /// The types of the values that hold one of these.
    pub fn parts(self) -> impl ExactSizeIterator<Item = Type> {
        let ty = match self {
            Kind::Int(bits) => integer::limb_type(bits),
            Kind::Float(float) => float.held_as(),
            Kind::Pointer => Type::Ptr,
        };
        std::iter::repeat_n(ty, self.bits().div_ceil(64) as usize)
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Kind::Int(bits) => write!(f, "i{bits}"),
            Kind::Float(float) => f.write_str(float.name()),
            Kind::Pointer => f.write_str("ptr"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int(Int),
    Float(Float, Value),
    Pointer(Value),
}

impl Scalar {
    /// Of a kind that one value holds, which is any of at most 64 bits.
    pub fn new(kind: Kind, value: Value) -> Self {
        Self::of_parts(kind, smallvec![value])
    }

    /// `part` makes a value of each of [`Kind::parts`].
    pub fn from_fn(kind: Kind, part: impl FnMut(Type) -> Value) -> Self {
        Self::of_parts(kind, kind.parts().map(part).collect())
    }

    fn of_parts(kind: Kind, parts: SmallVec<[Value; 2]>) -> Self {
        match kind {
            Kind::Int(bits) => Scalar::Int(Int { bits, limbs: parts }),
            Kind::Float(float) => Scalar::Float(float, parts[0]),
            Kind::Pointer => Scalar::Pointer(parts[0]),
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Scalar::Int(int) => Kind::Int(int.bits),
            Scalar::Float(float, _) => Kind::Float(*float),
            Scalar::Pointer(_) => Kind::Pointer,
        }
    }

    pub fn parts(&self) -> &[Value] {
        match self {
            Scalar::Int(int) => &int.limbs,
            Scalar::Float(_, value) | Scalar::Pointer(value) => std::slice::from_ref(value),
        }
    }

    /// The only value, or the lowest 64 bits of a wider integer.
    pub fn value(&self) -> Value {
        self.parts()[0]
    }

    pub fn to_bits(&self, b: &mut Builder) -> Int {
        match self {
            Scalar::Int(int) => int.clone(),
            Scalar::Float(_, value) | Scalar::Pointer(value) => {
                let (ty, constant) = (b.type_of(*value).as_int(), b.as_constant(*value));
                let bits = constant.map(|bits| b.constant(ty, bits));
                Int::new(ty.bits(), bits.unwrap_or_else(|| b.cast(CastOp::Bitcast, *value, ty)))
            }
        }
    }

    /// The bits are first cut to the kind's width, or extended with zeros.
    pub fn from_bits(b: &mut Builder, kind: Kind, bits: &Int) -> Self {
        let bits = integer::resize(b, bits, kind.bits(), false);
        match kind {
            Kind::Int(_) => Scalar::Int(bits),
            _ => Self::from_fn(kind, |ty| b.cast(CastOp::Bitcast, bits.low(), ty)),
        }
    }

    pub fn select(b: &mut Builder, condition: Value, then: &Self, otherwise: &Self) -> Self {
        let pairs = then.parts().iter().zip(otherwise.parts());
        Self::of_parts(then.kind(), pairs.map(|(&x, &y)| b.select(condition, x, y)).collect())
    }
}

impl From<Int> for Scalar {
    fn from(int: Int) -> Self {
        Scalar::Int(int)
    }
}
