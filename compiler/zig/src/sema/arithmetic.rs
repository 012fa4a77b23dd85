//! Arithmetic: its types, and its code for the device. `fold` has it for known values.

use ptxlens_ir::{BinaryOp, Condition, UnaryOp, Value};
use ptxlens_lowering::{Float, Int, Scalar, float, integer};

use super::expr::shift_type;
use super::value::Val;
use super::{Outcome, Sema};
use crate::model::{Const, IntType, Type, TypeKind};
use crate::real;
use crate::syntax::tree::{Arithmetic, Overflow};

fn may_be_negative(value: &Val) -> bool {
    match value.known().as_ref().and_then(real::of) {
        Some(known) => rustc_apfloat::Float::is_negative(known),
        None => value.ty.as_int().is_none_or(|int| int.signed),
    }
}

impl Sema<'_> {
    pub(super) fn arithmetic(&mut self, op: Arithmetic, left: Val, right: Val) -> Outcome<Val> {
        match (op, left.ty.as_pointer(), right.ty.as_pointer()) {
            (Arithmetic::Sub(Overflow::Illegal), Some(_), Some(_)) => self.pointer_difference(&left, &right),
            (Arithmetic::Add(Overflow::Illegal), Some(_), _) => self.step_pointer(left, right, false),
            (Arithmetic::Sub(Overflow::Illegal), Some(_), _) => self.step_pointer(left, right, true),
            (Arithmetic::Shl(_) | Arithmetic::Shr, ..) => {
                self.lanewise([left, right], |sema, [value, by]| sema.shift(op, value, by))
            }
            _ => {
                let operands = self.vector_peers(left, right)?;
                self.lanewise(operands, |sema, [left, right]| sema.on_peers(op, left, right))
            }
        }
    }

    /// As [`Self::as_peers`], but a vector beside a scalar is left for [`Self::lanewise`] to explain.
    pub(super) fn vector_peers(&mut self, left: Val, right: Val) -> Outcome<[Val; 2]> {
        let is_mixed = left.ty.as_sequence().is_some() != right.ty.as_sequence().is_some();
        if is_mixed && left.ty.container().or(right.ty.container()).is_none() {
            Ok([left, right])
        } else {
            self.as_peers(left, right)
        }
    }

    fn on_peers(&mut self, op: Arithmetic, left: Val, right: Val) -> Outcome<Val> {
        use Arithmetic::*;
        let ty = left.ty;
        let suits = match op {
            And | Or | Xor => ty.is_integer() || *ty == TypeKind::Bool,
            Add(overflow) | Sub(overflow) | Mul(overflow) if overflow != Overflow::Illegal => ty.is_integer(),
            _ => ty.is_number(),
        };
        if !suits {
            fail!(self, TypeMismatch, "this operation cannot take a `{ty}`");
        }
        let divides = matches!(op, Div | Percent | DivTrunc | DivFloor | DivCeil | DivExact | Rem | Mod);
        if divides && right.as_int().is_some_and(|divisor| divisor.bits() == 0) {
            fail!(self, TypeInvalid, "this divides by zero");
        }
        if let (Some(left), Some(right)) = (left.known(), right.known()) {
            return self.fold(op, left, right).map(Val::from);
        }
        if self.size_of(ty)? == 0 {
            return self.only_value(ty).map(Val::from);
        }
        if op == Div && ty.as_int().is_some_and(|int| int.signed) {
            fail!(self, TypeMismatch, "`/` cannot take a signed `{ty}`; use `@divTrunc`, `@divFloor` or `@divExact`");
        }
        if op == Percent && (may_be_negative(&left) || may_be_negative(&right)) {
            fail!(self, TypeMismatch, "`%` cannot take a `{ty}`, which may be negative; use `@rem` or `@mod`");
        }
        let signed = ty.as_int().is_some_and(|int| int.signed);
        Ok(Val::scalar(
            ty,
            match (self.scalar(&left)?, self.scalar(&right)?) {
                (Scalar::Float(float, x), y) => Scalar::Float(float, self.on_floats(op, float, x, y.value())),
                (x, y) => {
                    let (x, y) = (x.to_bits(&mut self.b), y.to_bits(&mut self.b));
                    self.on_integers(op, signed, &x, &y).into()
                }
            },
        ))
    }

    fn on_integers(&mut self, op: Arithmetic, signed: bool, x: &Int, y: &Int) -> Int {
        use Arithmetic::*;
        let b = &mut self.b;
        let either = |if_signed, if_unsigned| if signed { if_signed } else { if_unsigned };
        let (plain, overflow) = match op {
            Add(overflow) => (BinaryOp::Add, overflow),
            Sub(overflow) => (BinaryOp::Sub, overflow),
            Mul(overflow) => (BinaryOp::Mul, overflow),
            Shl(overflow) => (BinaryOp::Shl, overflow),
            Shr => (either(BinaryOp::SShr, BinaryOp::UShr), Overflow::Wrap),
            Div | DivTrunc | DivExact | DivFloor | DivCeil => (either(BinaryOp::SDiv, BinaryOp::UDiv), Overflow::Wrap),
            Percent | Rem | Mod => (either(BinaryOp::SRem, BinaryOp::URem), Overflow::Wrap),
            And => (BinaryOp::And, Overflow::Wrap),
            Or => (BinaryOp::Or, Overflow::Wrap),
            Xor => (BinaryOp::Xor, Overflow::Wrap),
            Min => (either(BinaryOp::SMin, BinaryOp::UMin), Overflow::Wrap),
            Max => (either(BinaryOp::SMax, BinaryOp::UMax), Overflow::Wrap),
        };
        let result = match overflow {
            Overflow::Saturate => return integer::saturating(b, plain, signed, x, y),
            Overflow::Illegal if signed && matches!(x.bits, 32 | 64) => {
                Int::new(x.bits, b.binary_no_wrap(plain, x.low(), y.low()))
            }
            _ => integer::binary(b, plain, x, y),
        };
        if !(op == DivCeil || signed && matches!(op, DivFloor | Mod)) {
            return result;
        }
        // The quotient was rounded toward zero, and may have to go one further.
        let rest =
            if op == Mod { result.clone() } else { integer::binary(b, either(BinaryOp::SRem, BinaryOp::URem), x, y) };
        let mut is_off = integer::compare_constant(b, Condition::Ne, &rest, 0);
        if signed {
            let signs = integer::binary(b, BinaryOp::Xor, &rest, y);
            let side =
                integer::compare_constant(b, if op == DivCeil { Condition::SGe } else { Condition::SLt }, &signs, 0);
            is_off = b.binary(BinaryOp::And, is_off, side);
        }
        let step = if op == Mod { y.clone() } else { Int::constant(b, x.bits, if op == DivCeil { 1 } else { -1 }) };
        let further = integer::binary(b, BinaryOp::Add, &result, &step);
        integer::select(b, is_off, &further, &result)
    }

    fn on_floats(&mut self, op: Arithmetic, float: Float, x: Value, y: Value) -> Value {
        use Arithmetic::*;
        let (b, options, may_fuse) = (&mut self.b, self.options, self.frame.may_fuse);
        let binary = |b: &mut _, op: BinaryOp, x, y| {
            float::binary(b, options, float, if may_fuse { op } else { op.strict() }, x, y)
        };
        let rounding = match op {
            Add(_) => return binary(b, BinaryOp::FAdd, x, y),
            Sub(_) => return binary(b, BinaryOp::FSub, x, y),
            Mul(_) => return binary(b, BinaryOp::FMul, x, y),
            Min => return binary(b, BinaryOp::FMin, x, y),
            Max => return binary(b, BinaryOp::FMax, x, y),
            Percent | Rem => return float::remainder(b, options, float, x, y),
            Mod => {
                let (rest, zero) = (float::remainder(b, options, float, x, y), b.constant(float.held_as(), 0));
                let raised = binary(b, BinaryOp::FAdd, rest, y);
                let raised = float::remainder(b, options, float, raised, y);
                let is_negative = float::compare(b, options, float, Condition::FLt, x, zero);
                return b.select(is_negative, raised, rest);
            }
            DivTrunc => UnaryOp::Trunc,
            DivFloor => UnaryOp::Floor,
            DivCeil => UnaryOp::Ceil,
            _ => return binary(b, BinaryOp::FDiv, x, y),
        };
        let quotient = binary(b, BinaryOp::FDiv, x, y);
        float::unary(b, options, float, rounding, quotient)
    }

    fn shift(&mut self, op: Arithmetic, value: Val, by: Val) -> Outcome<Val> {
        if !value.ty.is_integer() || !by.ty.is_integer() && !by.is_undefined() {
            fail!(self, TypeMismatch, "a `{}` cannot be shifted by a `{}`", value.ty, by.ty);
        }
        let by = self.coerce_to_any(by, shift_type(op, value.ty))?;
        let int = match (value.known(), by.known(), value.ty.as_int()) {
            (Some(value), Some(by), _) => return self.fold(op, value, by).map(Val::from),
            (_, _, Some(int)) => int,
            _ => {
                fail!(self, TypeNotConstant, "a literal shifted by a run-time amount needs a type, as in `@as(u32, 1)`")
            }
        };
        if int.bits == 0 || by.as_int().is_some_and(|by| by.bits() == 0) {
            return Ok(value);
        }
        if op == Arithmetic::Shl(Overflow::Saturate) {
            return self.saturating_shift(int, value, by);
        }
        let (x, y) = (self.int(&value)?, self.resized(&by, int.bits)?);
        Ok(Val::scalar(value.ty, self.on_integers(op, int.signed, &x, &y)))
    }

    /// In twice the width nothing is lost, and any amount past the width gives what the width does.
    fn saturating_shift(&mut self, int: IntType, value: Val, by: Val) -> Outcome<Val> {
        let (ty, wide) = (value.ty, Type::int(int.signed, 2 * int.bits));
        let by = self.extreme(Arithmetic::Min, vec![by, Const::number(int.bits).into()])?;
        let (value, by) = (self.coerce(value, wide)?, self.coerce(by, wide)?);
        let (x, y) = (self.int(&value)?, self.int(&by)?);
        let mut shifted = Val::scalar(wide, integer::binary(&mut self.b, BinaryOp::Shl, &x, &y));
        for (op, bound) in [(Arithmetic::Min, int.max()), (Arithmetic::Max, int.min())] {
            shifted = self.on_peers(op, shifted, Const::int(wide, bound).into())?;
        }
        self.convert_number(&shifted, ty)
    }

    pub(super) fn negate(&mut self, value: Val, wraps: bool) -> Outcome<Val> {
        self.lanewise([value], |sema, [value]| {
            let ty = value.ty;
            if !ty.is_number() || !wraps && ty.as_int().is_some_and(|int| !int.signed) {
                fail!(sema, TypeMismatch, "a `{ty}` cannot be negated");
            }
            if ty.is_integer() {
                let op = Arithmetic::Sub(if wraps { Overflow::Wrap } else { Overflow::Illegal });
                return sema.on_peers(op, Const::int(ty, 0).into(), value);
            }
            sema.on_float(value, UnaryOp::FNeg, |x| -x)
        })
    }

    pub(super) fn on_float(
        &mut self,
        value: Val,
        op: UnaryOp,
        fold: impl Fn(rustc_apfloat::ieee::Quad) -> rustc_apfloat::ieee::Quad,
    ) -> Outcome<Val> {
        if let Some(known) = value.known() {
            return Ok(real::of(&known).map_or(known, |x| real::rounded(value.ty, fold(x))).into());
        }
        let (float, x) = self.float(&value)?;
        Ok(Val::scalar(value.ty, Scalar::Float(float, float::unary(&mut self.b, self.options, float, op, x))))
    }

    pub(super) fn float(&mut self, value: &Val) -> Outcome<(Float, Value)> {
        match self.scalar(value)? {
            Scalar::Float(float, x) => Ok((float, x)),
            _ => fail!(self, TypeMismatch, "expected a float, found `{}`", value.ty),
        }
    }

    pub(super) fn complement(&mut self, value: Val) -> Outcome<Val> {
        self.lanewise([value], |sema, [value]| {
            let ones = match *value.ty {
                TypeKind::Bool => true.into(),
                TypeKind::Int(int) => Const::int(value.ty, int.wrap((-1).into())),
                _ => fail!(sema, TypeMismatch, "a `{}` has no bits to invert", value.ty),
            };
            sema.on_peers(Arithmetic::Xor, value, ones.into())
        })
    }

    /// `@min` or `@max`. Of integers, the result's type is just wide enough for what it can be.
    pub(super) fn extreme(&mut self, op: Arithmetic, values: Vec<Val>) -> Outcome<Val> {
        let mut ranges = Vec::new();
        for value in &values {
            let lanes = if value.ty.lanes().is_some() && value.is_known() {
                self.elements(value)?
            } else {
                vec![value.clone()]
            };
            let known = || lanes.iter().filter_map(Val::as_int).cloned();
            ranges.extend(
                known().min().zip(known().max()).or(value.ty.lane().as_int().map(|int| (int.min(), int.max()))),
            );
        }
        let (lows, highs) = (ranges.iter().map(|range| &range.0), ranges.iter().map(|range| &range.1));
        let is_typed = values.iter().any(|value| *value.ty != TypeKind::ComptimeInt);
        let bounds = if op == Arithmetic::Min {
            lows.clone().min().zip(highs.clone().min())
        } else {
            lows.clone().max().zip(highs.clone().max())
        };
        let (common, result) = match (lows.min().zip(highs.max()), bounds) {
            (Some(all), Some(own)) if is_typed && ranges.len() == values.len() => {
                let named = |ty: Type| {
                    values
                        .iter()
                        .map(|value| value.ty.lane())
                        .find(|own| {
                            own.as_int().zip(ty.as_int()).is_some_and(|(a, b)| (a.signed, a.bits) == (b.signed, b.bits))
                        })
                        .unwrap_or(ty)
                };
                let [common, result] =
                    [all, own].map(|(low, high)| values[0].ty.with_lane(named(Type::fitting(low, high))));
                (common, result)
            }
            _ => self.peer_type(&values).map(|ty| (ty, ty))?,
        };
        let mut best = self.coerce(values[0].clone(), common)?;
        for value in values.into_iter().skip(1) {
            best = self.coerce(value, common).and_then(|value| self.arithmetic(op, best, value))?;
        }
        self.lanewise([best], |sema, [lane]| {
            if lane.is_known() { sema.coerce(lane, result.lane()) } else { sema.convert_number(&lane, result.lane()) }
        })
    }
}
