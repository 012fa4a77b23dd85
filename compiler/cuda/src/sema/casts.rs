//! Explicit conversions.

use super::{Res, Sema, softly};
use crate::model::{Arg, Expr, ExprKind, Item, Kind, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CastKind {
    Static,
    Reinterpret,
    Const,
    /// `(T)x` and `T(x)`: whichever of the others works.
    Any,
}

impl CastKind {
    /// Its code in mangled names.
    pub fn code(self) -> &'static str {
        match self {
            CastKind::Static => "sc",
            CastKind::Reinterpret => "rc",
            CastKind::Const => "cc",
            CastKind::Any => "cv",
        }
    }
}

impl Sema<'_> {
    pub fn cast(self, kind: CastKind, expr: Expr, to: Type) -> Res<Expr> {
        if expr.is_dependent() || to.is_dependent() {
            return Ok(self.dependent_operator(kind.code(), &[Arg::Type(to)], [&expr]));
        }
        if to.is_void() {
            return self.discard(expr);
        }
        match kind {
            CastKind::Static => self.static_cast(expr, to, false),
            CastKind::Reinterpret | CastKind::Const => self.reinterpret(expr, to),
            CastKind::Any if to.is_class() || expr.ty.is_class() && !to.is_reference() => {
                self.static_cast(expr, to, true)
            }
            CastKind::Any => match softly(self.static_cast(expr.clone(), to, true))? {
                Some(converted) => Ok(converted),
                None => self.reinterpret(expr, to),
            },
        }
    }

    /// Where `base` lies in `derived`, if it is that class or one of its bases.
    fn base_offset(self, derived: Type, base: Type) -> Res<Option<u64>> {
        let classes: Option<(Item, Item)> = derived.as_class().zip(base.as_class());
        match (self.type_distance(derived, base)?, classes) {
            (Some(1..), Some((derived, base))) => self.offset_of_part(derived, base),
            (distance, _) => Ok(distance.map(|_| 0)),
        }
    }

    /// The offset between two related types, and whether going from the first to the second is a downcast.
    fn relation(self, from: Type, to: Type) -> Res<Option<(u64, bool)>> {
        let upward = self.base_offset(from, to)?.map(|offset| (offset, false));
        if upward.is_some() { Ok(upward) } else { Ok(self.base_offset(to, from)?.map(|offset| (offset, true))) }
    }

    fn static_cast(self, expr: Expr, to: Type, drops_qualifiers: bool) -> Res<Expr> {
        let keeps_qualifiers = |from: Type, to: Type| drops_qualifiers || to.cv().contains(from.cv());
        if to.is_reference() {
            let pointer = match self.relation(expr.ty, to.referent())? {
                Some((offset, downward))
                    if expr.is_glvalue() && expr.bits().is_none() && keeps_qualifiers(expr.ty, to.referent()) =>
                {
                    self.shift_pointer(self.address_of(expr), to.stored(), offset, downward)?
                }
                _ => self.convert(expr, to)?,
            };
            return Ok(self.result(ExprKind::Retype(pointer), to));
        }
        let from = expr.ty.decayed();
        if let Some((source, target)) =
            from.pointee().zip(to.pointee()).filter(|&(source, target)| keeps_qualifiers(source, target))
        {
            let relation = if source.is_void() { Some((0, false)) } else { self.relation(source, target)? };
            if let Some((offset, downward)) = relation {
                return self.shift_pointer(self.rvalue(expr)?, to.unqualified(), offset, downward);
            }
        }
        let is_number = |ty: Type| ty.as_int().is_some() || ty.is_floating();
        if is_number(from) && is_number(to) {
            return Ok(self.cast_scalar(self.rvalue(expr)?, to));
        }
        self.construct(to, vec![expr])
    }

    fn reinterpret(self, expr: Expr, to: Type) -> Res<Expr> {
        let expr = self.settle(expr)?;
        if to.is_reference() && (expr.is_glvalue() || expr.ty.is_class()) && expr.bits().is_none() {
            return Ok(self.result(ExprKind::AddressOf(self.materialize(expr)), to));
        }
        let value = self.rvalue(expr)?;
        let is_address = value.ty.is_pointer() || value.ty.kind == Kind::Nullptr;
        let allowed = match to.kind {
            Kind::Pointer(_) => is_address || value.ty.as_int().is_some(),
            Kind::Int(_) => is_address || value.ty.kind == to.kind,
            _ => value.ty == to.unqualified() && to.is_scalar(),
        };
        if allowed {
            Ok(self.cast_scalar(value, to))
        } else {
            self.mismatch(format!("`{}` cannot be cast to `{to}`", value.ty))
        }
    }
}
