//! Arithmetic on known values.

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round};

use super::{Outcome, Sema};
use crate::model::{Const, Data, Type};
use crate::real;
use crate::syntax::tree::{Arithmetic, Overflow};

const MAX_INTEGER_BITS: u64 = 1 << 18;

impl Sema<'_> {
    /// The operands suit the operation, and a divisor is no zero integer.
    pub(super) fn fold(&mut self, op: Arithmetic, left: Const, right: Const) -> Outcome<Const> {
        match (&left.data, &right.data) {
            (Data::Int(x), Data::Int(y)) => self.fold_integers(op, left.ty, x, y),
            (&Data::Float(x), &Data::Float(y)) => Ok(fold_floats(op, left.ty, Quad::from_bits(x), Quad::from_bits(y))),
            (Data::Bool(x), Data::Bool(y)) => Ok(match op {
                Arithmetic::And => x & y,
                Arithmetic::Or => x | y,
                _ => x ^ y,
            }
            .into()),
            _ => Ok(Const::undefined(left.ty)),
        }
    }

    fn fold_integers(&mut self, op: Arithmetic, ty: Type, x: &BigInt, y: &BigInt) -> Outcome<Const> {
        use Arithmetic::*;
        let amount =
            u64::try_from(y).unwrap_or(u64::MAX).min(ty.as_int().map_or(MAX_INTEGER_BITS, |int| int.bits.into()) + 1);
        if matches!(op, Shl(_) | Shr) && y.sign() == Sign::Minus {
            fail!(self, TypeInvalid, "this shifts by a negative amount");
        }
        self.count_steps((x.bits() / 256) * (y.bits() / 256 + 1))?;
        let (exact, overflow) = match op {
            Add(overflow) => (x + y, overflow),
            Sub(overflow) => (x - y, overflow),
            Mul(overflow) => (x * y, overflow),
            Shl(overflow) => (x << amount, overflow),
            Shr => (x >> amount, Overflow::Wrap),
            DivExact if !x.is_multiple_of(y) => fail!(self, TypeInvalid, "{x} is not a multiple of {y}"),
            Percent if (x.sign() == Sign::Minus || y.sign() == Sign::Minus) && !x.is_multiple_of(y) => {
                fail!(self, TypeMismatch, "`%` cannot take a negative number; use `@rem` or `@mod`")
            }
            Div | DivTrunc | DivExact => (x / y, Overflow::Illegal),
            DivFloor => (x.div_floor(y), Overflow::Illegal),
            DivCeil => (x.div_ceil(y), Overflow::Illegal),
            Percent | Rem => (x % y, Overflow::Wrap),
            Mod => (x.mod_floor(y), Overflow::Wrap),
            And => (x & y, Overflow::Wrap),
            Or => (x | y, Overflow::Wrap),
            Xor => (x ^ y, Overflow::Wrap),
            Min => (x.min(y).clone(), Overflow::Wrap),
            Max => (x.max(y).clone(), Overflow::Wrap),
        };
        Ok(Const::int(
            ty,
            match (ty.as_int(), overflow) {
                (None, _) if exact.bits() > MAX_INTEGER_BITS => {
                    fail!(self, UnsupportedLimit, "this integer has more than {MAX_INTEGER_BITS} bits")
                }
                (Some(int), Overflow::Wrap) => int.wrap(exact),
                (Some(int), Overflow::Saturate) => exact.clamp(int.min(), int.max()),
                (Some(int), Overflow::Illegal) if !int.holds(&exact) => {
                    fail!(self, TypeInvalid, "this overflows: `{ty}` cannot hold {exact}")
                }
                _ => exact,
            },
        ))
    }
}

fn fold_floats(op: Arithmetic, ty: Type, x: Quad, y: Quad) -> Const {
    use Arithmetic::*;
    let rounded = |value| real::from_bits(ty, real::to_bits(ty, value));
    let quotient = |round| real::integral(rounded((x / y).value), round);
    real::rounded(
        ty,
        match op {
            Add(_) => (x + y).value,
            Sub(_) => (x - y).value,
            Mul(_) => (x * y).value,
            DivTrunc => quotient(Round::TowardZero),
            DivFloor => quotient(Round::TowardNegative),
            DivCeil => quotient(Round::TowardPositive),
            Mod if x < Quad::ZERO => (rounded(((x % y).value + y).value) % y).value,
            Percent | Rem | Mod => (x % y).value,
            Min => x.min(y),
            Max => x.max(y),
            _ => (x / y).value,
        },
    )
}
