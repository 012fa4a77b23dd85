//! Pointers: between them and places, their coercions, and their arithmetic.

use ptxlens_ir::{BinaryOp, CastOp, Type as IrType};
use ptxlens_lowering::{Int, Scalar};

use super::memory::{Place, Where, aligned_at};
use super::value::Val;
use super::{Outcome, Sema};
use crate::model::{Base, Const, Data, Pointer, Type, TypeKind};
use crate::syntax::tree::{ContainerKind, PointerSize};

impl Sema<'_> {
    pub(super) fn pointer_of(&self, ty: Type) -> Outcome<&'static Pointer> {
        ty.as_pointer().map_or_else(|| fail!(self, TypeMismatch, "expected a pointer, found `{ty}`"), Ok)
    }

    /// What any pointer points at; for a slice, its first element.
    pub(super) fn pointee(&mut self, value: &Val) -> Outcome<Place> {
        let pointer = self.pointer_of(value.ty)?;
        if pointer.size == PointerSize::Slice {
            return self.part(value, 0).and_then(|first| self.pointee(&first));
        }
        let at = match value.data() {
            Some(&Data::Pointer(address)) => Where::Known(address),
            Some(_) if self.is_comptime => fail!(self, TypeInvalid, "this pointer is undefined"),
            _ => {
                let held = self.register(value)?;
                Where::Runtime(pointer.space.map_or(held, |space| self.b.from_space(space, held)))
            }
        };
        Ok(Place { pointer: Pointer { size: PointerSize::One, sentinel: None, ..pointer.clone() }, at })
    }

    pub(super) fn pointer_to(&mut self, place: Place) -> Outcome<Val> {
        let ty = place.pointer.clone().into();
        self.address_as(place, ty)
    }

    /// A place's address as a pointer of any type but a slice.
    pub(super) fn address_as(&mut self, place: Place, ty: Type) -> Outcome<Val> {
        let place = self.in_memory(place)?;
        if let Where::Known(address) = place.at {
            return Ok(Const { ty, data: Data::Pointer(address) }.into());
        }
        let address = self.address(&place)?;
        Ok(self.pointer_from(ty, address))
    }

    pub(super) fn slice_of(&mut self, first: Place, len: Val, slice: Pointer) -> Outcome<Val> {
        let first = self.address_as(first, slice.with_size(PointerSize::Many).into())?;
        self.assemble(slice.into(), vec![first, len])
    }

    /// The place of type `ty` that is `offset` bytes into another.
    pub(super) fn offset_place(&mut self, whole: Place, offset: u64, ty: Type) -> Outcome<Place> {
        let whole = self.in_memory(whole)?;
        let at = match whole.at {
            Where::Known(address) => Where::Known(address.plus(offset)),
            _ => Where::Runtime(self.address(&whole).map(|address| self.b.ptr_offset(address, offset as i64))?),
        };
        let align = whole.pointer.align.map(|align| aligned_at(align, offset));
        Ok(Place { pointer: Pointer { pointee: ty, align, ..whole.pointer }, at })
    }

    /// The element that is `index`, a `usize`, after `first`.
    pub(super) fn advance(&mut self, first: Place, index: &Val) -> Outcome<Place> {
        let (ty, stride) = (first.ty(), self.size_of(first.ty())?);
        if let Some(index) = index.as_int() {
            return self.offset_place(first, u64::try_from(index).unwrap_or_default().wrapping_mul(stride), ty);
        }
        if self.is_comptime_only(ty)? {
            fail!(self, TypeNotConstant, "the index must be known at compile time, as a `{ty}` must");
        }
        let (address, index) = (self.address(&first)?, self.register(index)?);
        let offset = self.b.binary_constant(BinaryOp::Mul, index, stride);
        let align = first.pointer.align.map(|align| aligned_at(align, stride));
        Ok(Place { pointer: Pointer { align, ..first.pointer }, at: Where::Runtime(self.b.ptr_add(address, offset)) })
    }

    /// `pointer + count`, or `pointer - count`.
    pub(super) fn step_pointer(&mut self, pointer: Val, count: Val, backwards: bool) -> Outcome<Val> {
        let own = self.pointer_of(pointer.ty)?;
        if !matches!(own.size, PointerSize::Many | PointerSize::C) {
            fail!(self, TypeMismatch, "`{}` has no arithmetic; only a many-item pointer has", pointer.ty);
        }
        let mut count = self.coerce(count, Type::usize())?;
        if backwards {
            count = self.negate(count, true)?;
        }
        let place = self.pointee(&pointer).and_then(|first| self.advance(first, &count))?;
        let ty = Pointer { align: place.pointer.align, ..own.clone() }.into();
        self.address_as(place, ty)
    }

    pub(super) fn pointer_difference(&mut self, left: &Val, right: &Val) -> Outcome<Val> {
        let (left, right) = (self.pointee(left)?, self.pointee(right)?);
        let element = left.ty().as_sequence().filter(|_| left.ty() != right.ty()).map_or(left.ty(), |array| array.0);
        let stride = self.size_of(element)?.max(1);
        if let (Where::Known(a), Where::Known(b)) = (&left.at, &right.at)
            && a.base == b.base
        {
            return Ok(Val::usize(a.offset.wrapping_sub(b.offset) / stride));
        }
        let (left, right) = (self.address(&left)?, self.address(&right)?);
        let [left, right] = [left, right].map(|address| self.b.cast(CastOp::PtrToInt, address, IrType::I64));
        let bytes = self.b.binary(BinaryOp::Sub, left, right);
        Ok(Val::scalar(Type::usize(), Int::new(64, self.b.binary_constant(BinaryOp::UDiv, bytes, stride))))
    }

    /// Whether `to` promises no more than `from` does, whatever they point at.
    fn qualifiers_suit(&mut self, from: &Pointer, to: &Pointer) -> Outcome<bool> {
        let is_aligned = from.align == to.align && from.pointee == to.pointee
            || self.alignment_of(from)? >= self.alignment_of(to)?
            || self.size_of(from.pointee)? == 0;
        let may_be_zero = |pointer: &Pointer| pointer.allows_zero || pointer.size == PointerSize::C;
        Ok(is_aligned
            && from.space == to.space
            && from.bits == to.bits
            && (to.is_const || !from.is_const || self.size_of(from.pointee)? == 0)
            && (to.is_volatile || !from.is_volatile)
            && (may_be_zero(to) || !from.allows_zero))
    }

    pub(super) fn pointer_suits(&mut self, from: &Pointer, to: &Pointer) -> Outcome<bool> {
        Ok((to.sentinel.is_none() || from.sentinel == to.sentinel)
            && self.pointee_suits(from.pointee, to.pointee)?
            && self.qualifiers_suit(from, to)?)
    }

    fn pointee_suits(&mut self, from: Type, to: Type) -> Outcome<bool> {
        match (from.kind(), to.kind()) {
            (&TypeKind::Array { len, element, .. }, TypeKind::Array { sentinel: None, .. }) => {
                self.is_compatible(element.array(len), to)
            }
            _ => self.is_compatible(from, to),
        }
    }

    pub(super) fn coerce_pointer(&mut self, value: Val, to: &Pointer) -> Outcome<Option<Val>> {
        let ty = to.clone().into();
        let from = match value.ty.kind() {
            TypeKind::Pointer(from) => from,
            TypeKind::Function(_) => {
                return self.pointer_to(Place::holding(value)).and_then(|pointer| self.coerce(pointer, ty)).map(Some);
            }
            _ if to.size != PointerSize::C => return Ok(None),
            TypeKind::Null => return Ok(Some(Const { ty, data: Data::Pointer(Base::Zero.start()) }.into())),
            &TypeKind::Optional(payload) if payload.spares_zero() => {
                return self.coerce_pointer(value.retyped(payload), to);
            }
            _ if value.ty.is_integer() => return self.pointer_from_int(value, ty).map(Some),
            _ => return Ok(None),
        };
        if value.is_undefined() {
            return Ok(Some(Const::undefined(ty).into()));
        }
        if from.size == PointerSize::One && from.pointee.is(ContainerKind::Tuple) && to.pointee != from.pointee {
            let tuple = self.pointee(&value).and_then(|place| self.load(&place))?;
            let len = self.shape(tuple.ty)?.fields.len() as u64;
            if len == 0 && to.size == PointerSize::Slice && to.sentinel.is_none() {
                let nowhere = Place {
                    pointer: to.clone(),
                    at: Where::Known(Base::Zero.start().plus(to.align.unwrap_or(16).into())),
                };
                return self.slice_of(nowhere, Val::usize(0), to.clone()).map(Some);
            }
            if let Some(array) = array_behind(to, len).filter(|_| to.is_const && *to.pointee != TypeKind::AnyOpaque) {
                let pointer = self.coerce(tuple, array).and_then(|array| self.pointer_to(Place::holding(array)))?;
                return self.coerce(pointer, ty).map(Some);
            }
        }
        let mut seen = from.clone();
        let mut len = None;
        match (from.size, from.pointee.kind(), to.size) {
            (_, _, PointerSize::One) if *to.pointee == TypeKind::AnyOpaque && from.size != PointerSize::Slice => {
                seen = Pointer { pointee: to.pointee, align: Some(self.alignment_of(from)?), ..seen };
            }
            (PointerSize::One, pointee, PointerSize::One) => match *to.pointee {
                TypeKind::Array { len: 1, sentinel: None, .. }
                    if !matches!(pointee, TypeKind::Array { len: 1, .. }) =>
                {
                    seen.pointee = from.pointee.array(1);
                }
                _ => return Ok(None),
            },
            (PointerSize::One, TypeKind::Array { len: count, element, sentinel }, _)
                if *to.pointee != *from.pointee =>
            {
                seen = Pointer {
                    pointee: *element,
                    sentinel: sentinel.clone(),
                    is_const: from.is_const && *count > 0,
                    align: if *count == 0 { to.align } else { from.align },
                    ..seen
                };
                len = Some(Val::usize(*count));
            }
            (PointerSize::Slice, _, PointerSize::Many | PointerSize::C) if from.sentinel.is_some() => {}
            (PointerSize::One | PointerSize::Many, _, PointerSize::C) => {}
            (PointerSize::C, _, PointerSize::One | PointerSize::Many) => seen.sentinel = to.sentinel.clone(),
            _ => return Ok(None),
        }
        if !self.pointer_suits(&seen, to)? {
            return Ok(None);
        }
        Ok(Some(match len.filter(|_| to.size == PointerSize::Slice) {
            Some(len) => self.assemble(ty, vec![value.retyped(to.with_size(PointerSize::Many).into()), len])?,
            None => self.thin(value)?.retyped(ty),
        }))
    }

    /// A slice's pointer, or else the value itself.
    pub(super) fn thin(&mut self, value: Val) -> Outcome<Val> {
        if value.ty.innermost().is_slice() { self.part(&value, 0) } else { Ok(value) }
    }

    pub(super) fn pointer_from_int(&mut self, number: Val, ty: Type) -> Outcome<Val> {
        let number = self.coerce(number, Type::usize())?;
        if let Some(number) = number.as_int() {
            return Ok(
                Const { ty, data: Data::Pointer(Base::Zero.start().plus(number.try_into().unwrap_or(0))) }.into()
            );
        }
        let (kind, bits) = (self.kind_of(ty)?, self.int(&number)?);
        Ok(Val::scalar(ty, Scalar::from_bits(&mut self.b, kind, &bits)))
    }
}

/// The array that `&.{…}` of `len` entries makes, where a pointer of this type is wanted.
pub fn array_behind(pointer: &Pointer, len: u64) -> Option<Type> {
    match pointer.size {
        PointerSize::One => Some(pointer.pointee).filter(|pointee| **pointee != TypeKind::AnyOpaque),
        _ => Some(TypeKind::Array { len, element: pointer.pointee, sentinel: pointer.sentinel.clone() }.into()),
    }
}
