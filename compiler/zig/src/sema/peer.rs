//! The one type that several values all coerce to.

use super::value::Val;
use super::{Outcome, Sema};
use crate::model::{Const, Pointer, Shape, Type, TypeKind};
use crate::real;
use crate::syntax::tree::{ContainerKind, PointerSize};

/// A type, and whether its value is known, which lets an integer change its sign.
type Peer = (Type, bool);

impl Sema<'_> {
    pub(super) fn peer_type<'v>(&mut self, values: impl IntoIterator<Item = &'v Val>) -> Outcome<Type> {
        let mut found: Peer = (TypeKind::NoReturn.into(), true);
        for value in values {
            let Some(ty) = self.peer(found, (value.ty, value.is_known()))? else {
                if let (Some(a), Some(b)) = (found.0.innermost().as_pointer(), value.ty.innermost().as_pointer())
                    && a.space != b.space
                {
                    fail!(self, SpaceMismatch, "`{}` and `{}` point into different spaces", found.0, value.ty);
                }
                fail!(self, TypeMismatch, "`{}` and `{}` have no common type", found.0, value.ty)
            };
            found = (ty, found.1 && value.is_known());
        }
        Ok(found.0)
    }

    pub(super) fn as_peers(&mut self, left: Val, right: Val) -> Outcome<[Val; 2]> {
        let ty = self.peer_type([&left, &right])?;
        Ok([self.coerce(left, ty)?, self.coerce(right, ty)?])
    }

    fn peer(&mut self, a: Peer, b: Peer) -> Outcome<Option<Type>> {
        if a.0 == b.0 {
            return Ok(Some(a.0));
        }
        // The kinds that wrap others are tried first, from both sides.
        for rule in [Self::absent_peer, Self::error_peer, Self::optional_peer, Self::plain_peer] {
            for (a, b) in [(a, b), (b, a)] {
                if let Some(ty) = crate::with_stack(|| rule(self, a, b))? {
                    return Ok(Some(ty));
                }
            }
        }
        Ok(None)
    }

    fn absent_peer(&mut self, a: Peer, b: Peer) -> Outcome<Option<Type>> {
        let is_absent = *a.0 == TypeKind::NoReturn || *a.0 == TypeKind::Undefined && *b.0 != TypeKind::NoReturn;
        Ok(is_absent.then_some(b.0))
    }

    fn error_peer(&mut self, a: Peer, b: Peer) -> Outcome<Option<Type>> {
        let split = |ty: Type| match *ty {
            TypeKind::ErrorUnion { errors, payload } => (errors, payload),
            _ if ty.is_errors() => (ty, TypeKind::NoReturn.into()),
            _ => (Type::errors([]), ty),
        };
        let ((own, x), (other, y)) = (split(a.0), split(b.0));
        if x == a.0 {
            return Ok(None);
        }
        let errors = merged_errors(own, other);
        if a.0.is_errors() && b.0.is_errors() {
            return Ok(Some(errors));
        }
        Ok(self.peer((x, a.1), (y, b.1))?.map(|payload| TypeKind::ErrorUnion { errors, payload }.into()))
    }

    fn optional_peer(&mut self, a: Peer, b: Peer) -> Outcome<Option<Type>> {
        let payload = |ty: Type| match *ty {
            TypeKind::Optional(payload) => payload,
            TypeKind::Null => TypeKind::NoReturn.into(),
            _ => ty,
        };
        if b.0.as_pointer().is_some_and(|pointer| pointer.size == PointerSize::C) {
            return Ok((payload(a.0) != a.0).then_some(b.0));
        }
        if payload(a.0) == a.0 {
            return Ok(None);
        }
        Ok(self.peer((payload(a.0), a.1), (payload(b.0), b.1))?.map(Type::optional))
    }

    /// Where `b` wins, the caller finds that by asking again the other way round.
    fn plain_peer(&mut self, a: Peer, b: Peer) -> Outcome<Option<Type>> {
        let wins = match (a.0.kind(), b.0.kind()) {
            (TypeKind::Int(x), TypeKind::Int(y)) if x.signed == y.signed => {
                x.bits > y.bits || x.bits == y.bits && x.alias.is_some()
            }
            (TypeKind::Int(x), TypeKind::Int(y)) => match (x.signed, a.1, b.1) {
                (true, ..) => x.bits > y.bits || b.1 && !a.1 || b.1 && x.bits == y.bits,
                (false, _, is_other_known) => x.bits >= y.bits && is_other_known && !(a.1 && x.bits == y.bits),
            },
            (TypeKind::Int(_) | TypeKind::ComptimeFloat | TypeKind::Float(_), TypeKind::ComptimeInt) => true,
            (TypeKind::Float(x), TypeKind::Float(y)) => x > y,
            (TypeKind::Float(_), TypeKind::ComptimeFloat) => true,
            (TypeKind::Float(_), TypeKind::Int(y)) => b.1 || y.bits - u32::from(y.signed) <= real::precision(a.0),
            (TypeKind::ComptimeFloat, TypeKind::Int(_)) => b.1,
            (TypeKind::Int(_), TypeKind::ComptimeFloat) => !a.1,
            (TypeKind::Pointer(x), TypeKind::Pointer(y)) => return self.pointer_peer(x, y),
            (TypeKind::Pointer(x), TypeKind::Function(_)) => x.pointee == b.0,
            (TypeKind::Pointer(x), TypeKind::Int(_) | TypeKind::ComptimeInt) => x.size == PointerSize::C,
            (&TypeKind::Vector { len, element }, _) if let Some((other, count)) = b.0.as_sequence() => {
                return Ok(self.peer((element, a.1), (other, b.1))?.filter(|_| len == count).map(|ty| ty.vector(len)));
            }
            (&TypeKind::Array { len, element, .. }, &TypeKind::Array { len: count, element: other, .. }) => {
                return Ok(self.peer((element, a.1), (other, b.1))?.filter(|_| len == count).map(|ty| ty.array(len)));
            }
            (_, TypeKind::EnumLiteral) => a.0.is(ContainerKind::Enum) || a.0.is(ContainerKind::Union),
            _ if a.0.is(ContainerKind::Union) => self.shape(a.0)?.tag == Some(b.0),
            (TypeKind::Anonymous(x), TypeKind::Anonymous(y)) => return self.literal_peer(x, y),
            (_, TypeKind::Anonymous(_)) => a.0.as_sequence().is_some() || a.0.container().is_some(),
            _ => self.is_compatible(b.0, a.0)?,
        };
        Ok(wins.then_some(a.0))
    }

    fn literal_peer(&mut self, a: &Shape, b: &Shape) -> Outcome<Option<Type>> {
        let mut shape = a.clone();
        if a.kind != b.kind || !a.fields.iter().map(|field| field.name).eq(b.fields.iter().map(|field| field.name)) {
            return Ok(None);
        }
        for (field, other) in shape.fields.iter_mut().zip(&b.fields).filter(|pair| pair.0 != pair.1) {
            let Some(ty) = self.peer((field.ty, field.is_comptime), (other.ty, other.is_comptime))? else {
                return Ok(None);
            };
            (field.ty, field.is_comptime, field.value) = (ty, false, None);
        }
        Ok(Some(TypeKind::Anonymous(shape).into()))
    }

    fn pointer_peer(&mut self, a: &Pointer, b: &Pointer) -> Outcome<Option<Type>> {
        let mut joint = a.clone();
        (joint.is_const, joint.is_volatile) = (a.is_const || b.is_const, a.is_volatile || b.is_volatile);
        joint.allows_zero |= b.allows_zero;
        if a.align != b.align {
            joint.align = Some(self.alignment_of(a)?.min(self.alignment_of(b)?));
        }
        let is_empty =
            |pointer: &Pointer| matches!(&*pointer.pointee, TypeKind::Anonymous(shape) if shape.fields.is_empty());
        let (own, other) = (elements_of(a), elements_of(b));
        let suits = match (own, other) {
            _ if a.size == b.size && self.is_compatible(b.pointee, a.pointee)? => {
                joint.sentinel.take_if(|_| a.sentinel != b.sentinel);
                true
            }
            (Some((element, end)), other) if a.size == PointerSize::Slice || b.size == PointerSize::One => {
                let size = if a.size == PointerSize::One { PointerSize::Slice } else { a.size };
                let sentinel = end.filter(|end| other.is_some_and(|other| other.1 == Some(end))).cloned();
                joint = Pointer { size, pointee: element, sentinel, ..joint };
                match other {
                    Some((other, _)) => b.size == PointerSize::One && self.is_compatible(other, element)?,
                    None => {
                        is_empty(b) && {
                            joint.align = a.align;
                            true
                        }
                    }
                }
            }
            _ => a.size == PointerSize::C && b.size != PointerSize::Slice,
        };
        Ok((suits && a.space == b.space).then(|| joint.into()))
    }
}

/// The element and the sentinel, for a pointer to several.
fn elements_of(pointer: &Pointer) -> Option<(Type, Option<&Const>)> {
    match (pointer.size, pointer.pointee.kind()) {
        (PointerSize::One, TypeKind::Array { element, sentinel, .. }) => Some((*element, sentinel.as_ref())),
        (PointerSize::One, _) => None,
        _ => Some((pointer.pointee, pointer.sentinel.as_ref())),
    }
}

pub fn merged_errors(a: Type, b: Type) -> Type {
    match (&*a, &*b) {
        (TypeKind::ErrorSet(Some(x)), TypeKind::ErrorSet(Some(y))) => Type::errors(x.iter().chain(y).copied()),
        (TypeKind::ErrorSet(None), _) | (_, TypeKind::ErrorSet(None)) => Type::any_error(),
        _ => TypeKind::InferredErrors.into(),
    }
}
