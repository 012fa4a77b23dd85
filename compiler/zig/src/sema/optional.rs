//! Optionals and error unions: each has a payload, unless it is null or an error.

use ptxlens_ir::Condition;

use super::memory::{Place, Where};
use super::value::Val;
use super::{Outcome, Sema};
use crate::model::{Address, Base, Const, Data, Type, TypeKind};
use crate::syntax::tree::{Capture, Expr, PointerSize};

/// A C pointer is its own optional.
fn is_nullable(ty: Type) -> bool {
    matches!(*ty, TypeKind::Optional(_)) || ty.as_pointer().is_some_and(|pointer| pointer.size == PointerSize::C)
}

/// The payload's type, if the value is held as its payload is.
fn unflagged(ty: Type) -> Option<Type> {
    match *ty {
        TypeKind::Optional(payload) => payload.spares_zero().then_some(payload),
        _ => is_nullable(ty).then_some(ty),
    }
}

impl<'db> Sema<'db> {
    pub(super) fn none(&mut self, ty: Type) -> Outcome<Val> {
        let TypeKind::Optional(payload) = *ty else { return self.mismatch(TypeKind::Null.into(), ty) };
        let null = Const { ty, data: Data::Pointer(Base::Zero.start()) };
        Ok(match unflagged(ty) {
            None => Const::parts(ty, [Const::undefined(payload), false.into()]),
            Some(_) if payload.is_slice() => Const::parts(ty, [null, Const::int(Type::usize(), 0)]),
            Some(_) if payload.is_errors() => Const { ty, data: Data::Nothing },
            Some(_) => null,
        }
        .into())
    }

    pub(super) fn wrap(&mut self, payload: Val, ty: Type) -> Outcome<Val> {
        match *ty {
            _ if unflagged(ty).is_some() => Ok(payload.retyped(ty)),
            TypeKind::ErrorUnion { errors, .. } => {
                self.assemble(ty, vec![payload, Const { ty: errors, data: Data::Nothing }.into()])
            }
            _ => self.assemble(ty, vec![payload, true.into()]),
        }
    }

    /// Whether it has its payload.
    pub(super) fn is_present(&mut self, value: &Val) -> Outcome<Val> {
        let (mark, wants_zero) = match *value.ty {
            TypeKind::Null => return Ok(false.into()),
            TypeKind::ErrorUnion { .. } => (self.part(value, 1)?, true),
            _ if value.ty.is_errors() => return Ok(false.into()),
            _ if unflagged(value.ty).is_some() => (self.thin(value.clone())?, false),
            _ => return self.part(value, 1),
        };
        if let Some(data) = mark.data().filter(|data| **data != Data::Undefined) {
            let is_zero = matches!(data, Data::Nothing | Data::Pointer(Address { base: Base::Zero, offset: 0 }));
            return Ok((is_zero == wants_zero).into());
        }
        let mark = self.register(&mark)?;
        Ok(Val::condition(self.b.compare_constant(if wants_zero { Condition::Eq } else { Condition::Ne }, mark, 0)))
    }

    pub(super) fn payload(&mut self, value: &Val) -> Outcome<Val> {
        unflagged(value.ty).map_or_else(|| self.part(value, 0), |ty| Ok(value.clone().retyped(ty)))
    }

    pub(super) fn payload_place(&mut self, place: Place) -> Outcome<Place> {
        match (&place.at, unflagged(place.ty())) {
            (Where::Value(value), _) => self.payload(value).map(Place::holding),
            (_, Some(ty)) => self.offset_place(place, 0, ty),
            (_, None) => self.part_place(place, 0),
        }
    }

    pub(super) fn error_of(&mut self, value: &Val) -> Outcome<Val> {
        if value.ty.is_errors() { Ok(value.clone()) } else { self.part(value, 1) }
    }

    pub(super) fn require_optional(&self, ty: Type) -> Outcome<()> {
        if !is_nullable(ty) && *ty != TypeKind::Null {
            fail!(self, TypeMismatch, "expected an optional, found `{ty}`");
        }
        Ok(())
    }

    pub(super) fn require_error_union(&self, ty: Type) -> Outcome<()> {
        if !matches!(*ty, TypeKind::ErrorUnion { .. }) && !ty.is_errors() {
            fail!(self, TypeMismatch, "expected an error union, found `{ty}`");
        }
        Ok(())
    }

    /// `x.?`
    pub(super) fn unwrap(&mut self, place: Place) -> Outcome<Place> {
        self.require_optional(place.ty())?;
        if let Some(known) = self.known_at(&place)?
            && self.is_present(&known.into())?.as_bool() == Some(false)
        {
            fail!(self, TypeInvalid, "this optional is null");
        }
        self.payload_place(place)
    }

    pub(super) fn or_else(&mut self, left: &'db Expr, right: &'db Expr, want: Option<Type>) -> Outcome<Val> {
        let value = self.expr(left, None)?;
        self.at(left.at, |sema| sema.require_optional(value.ty))?;
        let is_present = self.is_present(&value)?;
        self.branch(
            is_present,
            want,
            |sema, is_present| if is_present { sema.payload(&value) } else { sema.expr(right, want) },
        )
    }

    pub(super) fn catch(
        &mut self,
        left: &'db Expr,
        capture: Option<Capture>,
        right: &'db Expr,
        want: Option<Type>,
    ) -> Outcome<Val> {
        let value = self.fallible(left, want)?;
        let is_present = self.is_present(&value)?;
        self.branch(is_present, want, |sema, is_present| match is_present {
            true => sema.payload(&value),
            false => sema.scoped(|sema| {
                if let Some(capture) = capture {
                    sema.error_of(&value).map(|error| sema.bind_value(capture.name, error))?;
                }
                sema.expr(right, want)
            }),
        })
    }

    pub(super) fn try_expr(&mut self, operand: &'db Expr, want: Option<Type>) -> Outcome<Val> {
        let value = self.fallible(operand, want)?;
        let is_present = self.is_present(&value)?;
        self.branch(is_present, None, |sema, is_present| match is_present {
            true => sema.payload(&value),
            false => sema.error_of(&value).and_then(|error| sema.return_value(error)),
        })
    }

    /// Only a call such as `.init()` can use the type that is wanted of the payload.
    fn fallible(&mut self, expr: &'db Expr, want: Option<Type>) -> Outcome<Val> {
        let want = want.filter(|_| matches!(*expr.kind, crate::syntax::tree::ExprKind::Call(..)));
        let value = self.expr(expr, want)?;
        self.at(expr.at, |sema| sema.require_error_union(value.ty)).map(|()| value)
    }
}
