//! Comparisons.

use std::cmp::Ordering;

use num_bigint::BigInt;
use ptxlens_ir::Condition;
use ptxlens_lowering::{float, integer};

use super::value::Val;
use super::{Outcome, Sema};
use crate::model::{Address, Base, Const, Data, Type, TypeKind};
use crate::real;
use crate::syntax::tree::{Comparison, ContainerKind, PointerSize};

impl Comparison {
    fn holds(self, ordering: Option<Ordering>) -> bool {
        let Some(ordering) = ordering else { return self == Comparison::NotEqual };
        match self {
            Comparison::Equal => ordering.is_eq(),
            Comparison::NotEqual => ordering.is_ne(),
            Comparison::Less => ordering.is_lt(),
            Comparison::LessOrEqual => ordering.is_le(),
            Comparison::Greater => ordering.is_gt(),
            Comparison::GreaterOrEqual => ordering.is_ge(),
        }
    }

    fn is_equality(self) -> bool {
        matches!(self, Comparison::Equal | Comparison::NotEqual)
    }

    /// For unsigned integers, signed integers and floats.
    fn conditions(self) -> [Condition; 3] {
        use Condition::*;
        match self {
            Comparison::Equal => [Eq, Eq, FEq],
            Comparison::NotEqual => [Ne, Ne, FNeu],
            Comparison::Less => [ULt, SLt, FLt],
            Comparison::LessOrEqual => [ULe, SLe, FLe],
            Comparison::Greater => [UGt, SGt, FGt],
            Comparison::GreaterOrEqual => [UGe, SGe, FGe],
        }
    }
}

/// The least and the greatest that an integer can be.
fn range(value: &Val) -> Option<(BigInt, BigInt)> {
    value.as_int().map(|known| (known.clone(), known.clone())).or(value.ty.as_int().map(|int| (int.min(), int.max())))
}

impl Sema<'_> {
    pub(super) fn compare(&mut self, comparison: Comparison, left: Val, right: Val) -> Outcome<Val> {
        let is_mixed = left.ty.lanes().is_some() != right.ty.lanes().is_some();
        let operands = if is_mixed { self.vector_peers(left, right)? } else { [left, right] };
        self.lanewise(operands, |sema, [left, right]| {
            if left.ty.is_number() && right.ty.is_number() {
                return sema.compare_numbers(comparison, left, right);
            }
            if comparison.is_equality() {
                let is_equal = sema.equality(left, right)?;
                return if comparison == Comparison::Equal { Ok(is_equal) } else { sema.complement(is_equal) };
            }
            let [left, right] = sema.as_peers(left, right)?;
            if left.ty.as_pointer().is_none_or(|pointer| pointer.size != PointerSize::C) {
                fail!(sema, TypeMismatch, "values of `{}` have no order", left.ty);
            }
            sema.compare_bits(comparison.conditions()[0], &left, &right)
        })
    }

    fn compare_bits(&mut self, condition: Condition, left: &Val, right: &Val) -> Outcome<Val> {
        let (x, y) = (self.scalar(left)?, self.scalar(right)?);
        if left.ty.innermost().as_pointer().is_some() {
            return Ok(Val::condition(self.b.compare(condition, x.value(), y.value())));
        }
        let (x, y) = (x.to_bits(&mut self.b), y.to_bits(&mut self.b));
        Ok(Val::condition(integer::compare(&mut self.b, condition, &x, &y)))
    }

    fn compare_numbers(&mut self, comparison: Comparison, left: Val, right: Val) -> Outcome<Val> {
        if left.is_undefined() || right.is_undefined() {
            return Ok(Const::undefined(Type::bool()).into());
        }
        if let (Some((low, high)), Some((other_low, other_high))) = (range(&left), range(&right)) {
            let (least, most) = (low.cmp(&other_high), high.cmp(&other_low));
            let possible = [Ordering::Less, Ordering::Equal, Ordering::Greater]
                .into_iter()
                .filter(|each| (least..=most).contains(each));
            if (left.is_known() || right.is_known())
                && possible.clone().all(|each| comparison.holds(Some(each)) == comparison.holds(Some(least)))
            {
                return Ok(comparison.holds(Some(least)).into());
            }
            let fitting = Type::fitting(&low.min(other_low), &high.max(other_high));
            let (left, right) = (self.coerce(left, fitting)?, self.coerce(right, fitting)?);
            let signed = fitting.as_int().is_some_and(|int| int.signed);
            return self.compare_bits(comparison.conditions()[usize::from(signed)], &left, &right);
        }
        let is_exact = !left.ty.is_float() || !right.ty.is_float();
        if let (Some(x), Some(y), true) = (left.known(), right.known(), is_exact) {
            return Ok(comparison.holds(real::of(&x).partial_cmp(&real::of(&y))).into());
        }
        let ty = match (left.ty.is_float(), right.ty.is_float()) {
            (true, true) => self.peer_type([&left, &right])?,
            (true, false) => left.ty,
            _ => right.ty,
        };
        // A run-time integer beside a literal with a fraction.
        let ty = if *ty == TypeKind::ComptimeFloat && is_exact { TypeKind::Float(64).into() } else { ty };
        let mut operands = [left, right];
        for operand in &mut operands {
            *operand = match operand.known().as_ref().and_then(real::of) {
                Some(known) => real::rounded(ty, known).into(),
                None => self.convert_number(operand, ty)?,
            };
        }
        if let [Some(x), Some(y)] = operands.each_ref().map(Val::known) {
            return Ok(comparison.holds(real::of(&x).partial_cmp(&real::of(&y))).into());
        }
        let ((float, x), (_, y)) = (self.float(&operands[0])?, self.float(&operands[1])?);
        Ok(Val::condition(float::compare(&mut self.b, self.options, float, comparison.conditions()[2], x, y)))
    }

    fn equality(&mut self, mut left: Val, mut right: Val) -> Outcome<Val> {
        let rank = |ty: Type| match *ty {
            TypeKind::Null => 0,
            TypeKind::Optional(_) | TypeKind::ErrorUnion { .. } => 2,
            _ => 1,
        };
        if rank(left.ty) < rank(right.ty) {
            std::mem::swap(&mut left, &mut right);
        }
        match (&*left.ty, &*right.ty) {
            (_, TypeKind::Null) => {
                self.require_optional(left.ty)?;
                return self.is_present(&left).and_then(|is_present| self.complement(is_present));
            }
            (TypeKind::ErrorUnion { .. }, _) if right.ty.is_errors() => left = self.error_of(&left)?,
            (&TypeKind::Optional(payload), _) if !payload.spares_zero() => return self.optional_equality(left, right),
            _ => {}
        }
        let [mut left, mut right] = self.as_tags(left, right)?;
        if left.ty.is_errors() && right.ty.is_errors() {
            (left, right) = (left.retyped(Type::any_error()), right.retyped(Type::any_error()));
        }
        let [left, right] = self.as_peers(left, right)?;
        let ty = left.ty.innermost();
        let has_fields = ty.container().is_some() && !ty.is_packed() && !ty.is(ContainerKind::Enum);
        if has_fields || ty.is_slice() || ty.as_sequence().is_some() || matches!(*left.ty, TypeKind::ErrorUnion { .. })
        {
            fail!(self, TypeMismatch, "`==` cannot compare values of `{}`", left.ty);
        }
        let is_number = |address: &Address| address.base == Base::Zero && address.offset != 0;
        match (left.data(), right.data()) {
            (Some(Data::Undefined), _) | (_, Some(Data::Undefined)) => Ok(Const::undefined(Type::bool()).into()),
            (Some(Data::Pointer(x)), Some(Data::Pointer(y))) if is_number(x) != is_number(y) && !self.is_comptime => {
                self.compare_bits(Condition::Eq, &left, &right)
            }
            (Some(x), Some(y)) => Ok((x == y).into()),
            _ => self.compare_bits(Condition::Eq, &left, &right),
        }
    }

    /// A union beside an enum is its tag.
    fn as_tags(&mut self, left: Val, right: Val) -> Outcome<[Val; 2]> {
        let is_tag = |ty: Type| *ty == TypeKind::EnumLiteral || ty.is(ContainerKind::Enum);
        let mut operands = [left, right];
        for side in [0, 1] {
            if operands[side].ty.is(ContainerKind::Union) && is_tag(operands[1 - side].ty) {
                operands[side] = self.active_tag(&super::memory::Place::holding(operands[side].clone()))?;
            }
        }
        Ok(operands)
    }

    fn optional_equality(&mut self, left: Val, right: Val) -> Outcome<Val> {
        let is_present = self.is_present(&left)?;
        self.branch(is_present, Some(Type::bool()), |sema, is_present| match is_present {
            true => sema.payload(&left).and_then(|payload| sema.compare(Comparison::Equal, payload, right.clone())),
            false if matches!(*right.ty, TypeKind::Optional(_)) => sema.equality(right.clone(), Const::null().into()),
            false => Ok(false.into()),
        })
    }
}
