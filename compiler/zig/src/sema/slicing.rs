//! `a[b..c]`, `++` and `**`.

use std::sync::Arc;

use super::memory::Place;
use super::value::Val;
use super::{Outcome, Sema};
use crate::model::{Const, Data, Pointer, Type, TypeKind};
use crate::syntax::tree::{Arithmetic, ContainerKind, Expr, Overflow, PointerSize};

const MAX_JOINED: usize = 1 << 18;

impl<'db> Sema<'db> {
    pub(super) fn slice(
        &mut self,
        of: &'db Expr,
        start: &'db Expr,
        end: Option<&'db Expr>,
        sentinel: Option<&'db Expr>,
    ) -> Outcome<Val> {
        let object = self.addressed_place(of)?;
        let start = self.typed(start, Type::usize())?;
        let end = end.map(|end| self.typed(end, Type::usize())).transpose()?;
        let (first, len, own_sentinel) = self.sliceable(object)?;
        let ends_there = end.is_none()
            || end.as_ref().and_then(Val::as_int).is_some_and(|end| len.as_ref().and_then(Val::as_int) == Some(end));
        let room = len.as_ref().and_then(Val::as_int).map(|len| len + u8::from(own_sentinel.is_some()));
        let sentinel = match sentinel {
            Some(written) => Some(self.typed_constant(written, first.ty())?),
            None => own_sentinel.filter(|_| ends_there),
        };
        let first = self.advance(first, &start)?;
        let pointer = Pointer { sentinel: sentinel.clone(), ..first.pointer.clone() };
        let Some(end) = end.or(len) else { return self.address_as(first, pointer.with_size(PointerSize::Many).into()) };
        if let Some((end, room)) = end.as_int().zip(room).filter(|(end, room)| *end > room) {
            fail!(self, SpaceOutOfBounds, "the slice ends at {end}, past the {room} elements that there are");
        }
        if let Some((start, end)) = start.as_int().zip(end.as_int()).filter(|(start, end)| start > end) {
            fail!(self, SpaceOutOfBounds, "the slice starts at {start}, after its end at {end}");
        }
        let count = self.arithmetic(Arithmetic::Sub(Overflow::Wrap), end, start)?;
        match count.as_int().and_then(|count| u64::try_from(count).ok()) {
            Some(len) => {
                let pointee = TypeKind::Array { len, element: first.ty(), sentinel }.into();
                self.address_as(first, Pointer { pointee, sentinel: None, ..pointer }.into())
            }
            None => self.slice_of(first, count, pointer.with_size(PointerSize::Slice)),
        }
    }

    /// The first element, the length if there is one, and the sentinel.
    pub(super) fn sliceable(&mut self, object: Place) -> Outcome<(Place, Option<Val>, Option<Const>)> {
        let (given, object) = (object.ty(), self.through_pointer(object)?);
        match object.ty().kind() {
            TypeKind::Array { len, element, sentinel } => {
                Ok((self.offset_place(object, 0, *element)?, Some(Val::usize(*len)), sentinel.clone()))
            }
            TypeKind::Pointer(pointer) if pointer.size != PointerSize::One => {
                let value = self.load(&object)?;
                Ok((self.pointee(&value)?, self.length(&value)?, pointer.sentinel.clone()))
            }
            _ if given.as_pointer().is_some() => Ok((object, Some(Val::usize(1)), None)),
            _ => fail!(self, TypeMismatch, "`{given}` cannot be sliced"),
        }
    }

    /// The type and the sentinel of the elements, unless they are a tuple's.
    fn element_type(&mut self, ty: Type) -> Option<(Type, Option<Const>)> {
        match ty.kind() {
            TypeKind::Array { element, sentinel, .. } => Some((*element, sentinel.clone())),
            TypeKind::Vector { element, .. } => Some((*element, None)),
            TypeKind::Pointer(pointer) if pointer.size == PointerSize::One => self.element_type(pointer.pointee),
            TypeKind::Pointer(pointer) => Some((pointer.pointee, pointer.sentinel.clone())),
            _ => None,
        }
    }

    pub(super) fn concatenate(&mut self, left: Val, right: Val) -> Outcome<Val> {
        let elements = [self.each_element(&left)?, self.each_element(&right)?].concat();
        if elements.len() > MAX_JOINED {
            fail!(self, UnsupportedLimit, "`++` makes more than {MAX_JOINED} elements");
        }
        let (element, sentinel) = match (self.element_type(left.ty), self.element_type(right.ty)) {
            (None, None) if left.ty.is(ContainerKind::Tuple) && right.ty.is(ContainerKind::Tuple) => {
                return self.tuple(elements);
            }
            (Some(a), Some(b)) => {
                let samples = [a.0, b.0].map(|ty| Val::from(Const::undefined(ty)));
                (self.peer_type(&samples)?, a.1.or(b.1))
            }
            (Some(one), None) | (None, Some(one)) => one,
            (None, None) => (self.peer_type(&elements)?, None),
        };
        let array = self.listed(TypeKind::Array { len: elements.len() as u64, element, sentinel }.into(), elements)?;
        self.like_operands(array, &[left.ty, right.ty])
    }

    pub(super) fn repeat(&mut self, value: Val, times: u64) -> Outcome<Val> {
        let once = self.each_element(&value)?;
        let len = times.saturating_mul(once.len() as u64);
        let array = match (self.element_type(value.ty), &once[..]) {
            (Some((element, None)), [one]) if let Some(known) = one.known() => {
                Const { ty: element.array(len), data: Data::Repeat(Arc::new(known)) }.into()
            }
            (found, _) => {
                self.count_steps(len)?;
                let elements = once.iter().cycle().take(len as usize).cloned().collect();
                let Some((element, sentinel)) = found else { return self.tuple(elements) };
                self.listed(TypeKind::Array { len, element, sentinel }.into(), elements)?
            }
        };
        self.like_operands(array, &[value.ty])
    }

    fn like_operands(&mut self, array: Val, operands: &[Type]) -> Outcome<Val> {
        if operands.iter().any(|ty| ty.as_pointer().is_some()) {
            self.pointer_to(Place::holding(array))
        } else {
            Ok(array)
        }
    }
}
