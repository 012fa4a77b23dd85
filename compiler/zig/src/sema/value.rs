//! Values as the analyser holds them, and taking them apart and putting them together.

use std::sync::Arc;

use num_bigint::BigInt;
use ptxlens_ir::Value;
use ptxlens_lowering::{Int, Kind, Scalar};

use super::{Outcome, Sema};
use crate::model::{Const, Data, IntType, Repr, Type, TypeKind};
use crate::real;
use crate::syntax::tree::ContainerKind;

#[derive(Clone, Debug)]
pub struct Val {
    pub ty: Type,
    pub held: Held,
}

#[derive(Clone, Debug)]
pub enum Held {
    Known(Data),
    /// A pointer into a named space is its offset there.
    Scalar(Scalar),
    /// As the type's [`Repr`] lists them.
    Parts(Arc<[Val]>),
    /// The generic address of a copy that nothing changes.
    Memory(Value),
}

impl<T: Into<Const>> From<T> for Val {
    fn from(value: T) -> Self {
        let Const { ty, data } = value.into();
        Self { ty, held: Held::Known(data) }
    }
}

impl Val {
    pub fn scalar(ty: Type, scalar: impl Into<Scalar>) -> Self {
        Self { ty, held: Held::Scalar(scalar.into()) }
    }

    pub fn condition(value: Value) -> Self {
        Self::scalar(Type::bool(), Int::new(1, value))
    }

    pub fn usize(value: u64) -> Self {
        Const::int(Type::usize(), value).into()
    }

    pub fn data(&self) -> Option<&Data> {
        if let Held::Known(data) = &self.held { Some(data) } else { None }
    }

    pub fn known(&self) -> Option<Const> {
        self.data().map(|data| Const { ty: self.ty, data: data.clone() })
    }

    pub fn is_known(&self) -> bool {
        self.data().is_some()
    }

    pub fn is_undefined(&self) -> bool {
        self.data() == Some(&Data::Undefined)
    }

    pub fn as_int(&self) -> Option<&BigInt> {
        if let Some(Data::Int(value)) = self.data() { Some(value) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Some(&Data::Bool(value)) = self.data() { Some(value) } else { None }
    }

    /// The same value, as a type that is held in the same way.
    pub fn retyped(self, ty: Type) -> Self {
        Self { ty, ..self }
    }
}

impl Repr {
    pub fn part_count(&self) -> u64 {
        match *self {
            Repr::Fields(ref fields) => fields.len() as u64,
            Repr::Elements { count, .. } | Repr::Bits { count, .. } => count,
            _ => 0,
        }
    }

    /// A part's type, and its offset if it has bytes of its own.
    pub fn part(&self, index: u64) -> Option<(Type, Option<u64>)> {
        match *self {
            Repr::Fields(ref fields) => fields.get(index as usize).copied(),
            Repr::Elements { element, count, stride } if index < count => Some((element, Some(index * stride))),
            Repr::Bits { element, count, .. } if index < count => Some((element, None)),
            _ => None,
        }
    }
}

impl Sema<'_> {
    pub(super) fn known(&self, value: Val) -> Outcome<Const> {
        match value.held {
            Held::Known(data) => Ok(Const { ty: value.ty, data }),
            _ => fail!(self, TypeNotConstant, "this value must be known at compile time"),
        }
    }

    pub(super) fn defined_int(&self, value: &Const) -> Outcome<BigInt> {
        value.as_int().cloned().map_or_else(|| fail!(self, TypeInvalid, "this value is undefined"), Ok)
    }

    pub(super) fn part(&mut self, whole: &Val, index: u64) -> Outcome<Val> {
        let layout = self.layout(whole.ty)?;
        let Some((ty, offset)) = layout.repr.part(index) else {
            fail!(self, SpaceOutOfBounds, "index {index} is outside `{}`", whole.ty)
        };
        if offset.is_none() && matches!(layout.repr, Repr::Fields(_)) {
            return Ok(self.field_default(whole.ty, index as usize)?.unwrap_or(Const::undefined(ty)).into());
        }
        Ok(match (&whole.held, offset) {
            (Held::Known(Data::Parts(parts)), _) => Val::from(parts[index as usize].clone()).retyped(ty),
            (Held::Known(Data::Repeat(each)), _) => Val::from((**each).clone()).retyped(ty),
            (Held::Parts(parts), _) => self.at_runtime(parts[index as usize].clone().retyped(ty))?,
            (&Held::Memory(address), Some(offset)) => self.read_inside(address, layout.align, offset, ty)?,
            _ if self.size_of(ty)? == 0 => self.only_value(ty)?.into(),
            _ => Const::undefined(ty).into(),
        })
    }

    pub(super) fn parts(&mut self, whole: &Val) -> Outcome<Vec<Val>> {
        let count = self.layout(whole.ty)?.repr.part_count();
        self.count_steps(count)?;
        (0..count).map(|index| self.part(whole, index)).collect()
    }

    /// The elements of an array, a vector or a tuple, without any sentinel.
    pub(super) fn elements(&mut self, whole: &Val) -> Outcome<Vec<Val>> {
        let mut parts = self.parts(whole)?;
        parts.truncate(whole.ty.as_sequence().map_or(usize::MAX, |(_, len)| len as usize));
        Ok(parts)
    }

    /// Each part has its own type already. An array's sentinel is added.
    pub(super) fn assemble(&mut self, ty: Type, mut parts: Vec<Val>) -> Outcome<Val> {
        if let TypeKind::Array { sentinel: Some(sentinel), len, .. } = &*ty {
            parts.truncate(*len as usize);
            parts.push(sentinel.clone().into());
        }
        if parts.iter().all(Val::is_known) {
            return Ok(Const::parts(ty, parts.iter().filter_map(Val::known)).into());
        }
        self.require_runtime_type(ty)?;
        Ok(Val { ty, held: Held::Parts(parts.into()) })
    }

    pub(super) fn require_runtime_type(&mut self, ty: Type) -> Outcome<()> {
        if self.is_comptime_only(ty)? {
            fail!(self, TypeNotConstant, "a value of type `{ty}` must be known at compile time, and this one is not");
        }
        Ok(())
    }

    /// Applies `step` to each lane of vectors of one length, or else to the values themselves.
    pub(super) fn lanewise<const N: usize>(
        &mut self,
        values: [Val; N],
        mut step: impl FnMut(&mut Self, [Val; N]) -> Outcome<Val>,
    ) -> Outcome<Val> {
        let first = values[0].ty;
        if let Some(odd) = values.iter().find(|value| value.ty.lanes() != first.lanes()) {
            fail!(self, TypeMismatch, "`{first}` and `{}` do not have the same lanes; `@splat` makes a vector", odd.ty);
        }
        let Some(count) = first.lanes() else { return step(self, values) };
        self.count_steps(count)?;
        let mut lanes = Vec::new();
        for index in 0..count {
            let mut operands = values.clone();
            for operand in &mut operands {
                *operand = self.part(operand, index)?;
            }
            lanes.push(step(self, operands)?);
        }
        self.assemble(lanes.first().map_or(first, |lane| lane.ty.vector(count)), lanes)
    }

    /// The value of a type that has no bits.
    pub(super) fn only_value(&mut self, ty: Type) -> Outcome<Const> {
        let data = match self.layout(ty)?.repr {
            Repr::Elements { element, count: 1.., .. } => Data::Repeat(Arc::new(self.only_value(element)?)),
            Repr::Fields(_) | Repr::Elements { .. } | Repr::Bits { .. } => {
                let parts = self.parts(&Const::undefined(ty).into())?;
                return Ok(Const::parts(ty, parts.iter().filter_map(Val::known)));
            }
            Repr::Union { .. } if let Some(field) = self.shape(ty)?.fields.first() => {
                Data::Variant(0, Arc::new(self.only_value(field.ty)?))
            }
            _ if ty.as_int().is_some() || ty.is_packed() || ty.is(ContainerKind::Enum) => Data::Int(BigInt::ZERO),
            _ => Data::Nothing,
        };
        Ok(Const { ty, data })
    }

    /// A run-time value that stands for any of its type.
    pub(super) fn any_value(&mut self, ty: Type) -> Outcome<Val> {
        let slot = self.temporary(ty)?;
        self.load(&slot)
    }

    /// A part of a run-time value is not known to Zig, so nothing may be concluded from it.
    pub(super) fn at_runtime(&mut self, value: Val) -> Outcome<Val> {
        match self.layout(value.ty)?.repr {
            Repr::Scalar(_) if value.is_known() => Ok(Val::scalar(value.ty, self.scalar(&value)?)),
            _ => Ok(value),
        }
    }

    pub(super) fn kind_of(&mut self, ty: Type) -> Outcome<Kind> {
        match self.layout(ty)?.repr {
            Repr::Scalar(kind) => Ok(kind),
            _ => {
                self.require_runtime_type(ty)?;
                unsupported!(self, "run-time values of type `{ty}`")
            }
        }
    }

    pub(super) fn scalar(&mut self, value: &Val) -> Outcome<Scalar> {
        let data = match &value.held {
            Held::Scalar(scalar) => return Ok(scalar.clone()),
            Held::Known(data) => data,
            _ => fail!(self, TypeMismatch, "`{}` does not fit a register", value.ty),
        };
        let kind = self.kind_of(value.ty)?;
        if let &Data::Pointer(address) = data {
            return self.runtime_pointer(address, value.ty);
        }
        let Some(bits) = self.scalar_bits(value.ty, data)? else {
            return Ok(Scalar::from_fn(kind, |ty| self.b.undef(ty)));
        };
        let mut words =
            IntType { signed: false, bits: kind.bits(), alias: None }.wrap(bits).to_u64_digits().1.into_iter();
        Ok(Scalar::from_fn(kind, |ty| self.b.constant(ty, words.next().unwrap_or(0))))
    }

    /// The number that a known value's bits spell, if it is defined and is no address.
    pub(super) fn scalar_bits(&mut self, ty: Type, data: &Data) -> Outcome<Option<BigInt>> {
        Ok(Some(match data {
            Data::Bool(value) => u8::from(*value).into(),
            Data::Int(value) => value.clone(),
            Data::Float(bits) => real::to_bits(ty, rustc_apfloat::Float::from_bits(*bits)).into(),
            Data::Name(name) => self.error_number(*name)?.into(),
            Data::Nothing => BigInt::ZERO,
            _ => return Ok(None),
        }))
    }

    pub(super) fn int(&mut self, value: &Val) -> Outcome<Int> {
        Ok(self.scalar(value)?.to_bits(&mut self.b))
    }

    /// The IR's value for a scalar of at most 64 bits.
    pub(super) fn register(&mut self, value: &Val) -> Outcome<Value> {
        Ok(self.scalar(value)?.value())
    }

    pub(super) fn select(&mut self, condition: &Val, then: Val, otherwise: Val) -> Outcome<Val> {
        if let Some(holds) = condition.as_bool() {
            return Ok(if holds { then } else { otherwise });
        }
        if self.size_of(then.ty)? == 0 {
            return Ok(then);
        }
        let (condition, yes, no) = (self.register(condition)?, self.scalar(&then)?, self.scalar(&otherwise)?);
        Ok(Val::scalar(then.ty, Scalar::select(&mut self.b, condition, &yes, &no)))
    }
}
