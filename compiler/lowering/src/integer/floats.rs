//! Conversions between floats and integers of any width.

use ptxlens_ir::{BinaryOp, Builder, CastOp, Condition, Type, Value};
use ptxlens_source::Options;

use super::{Int, binary, compare_constant, leading_zeros, limb_type, negate_if, resize, select};
use crate::{Float, float};

const FRACTION_BITS: u64 = 52;
const EXPONENT_BIAS: u64 = 1023;

/// Rounds to nearest.
pub fn to_float(b: &mut Builder, options: &Options, int: &Int, signed: bool, to: Float) -> Value {
    if int.limbs.len() == 1 {
        let value = int.extended(b, signed)[0];
        return float::from_int(b, options, value, signed, to);
    }
    let is_negative = compare_constant(b, if signed { Condition::SLt } else { Condition::ULt }, int, 0);
    let magnitude = negate_if(b, is_negative, int);
    // The leading bits, with the last set if any after them is, round as the whole does. For the narrower formats they
    // must be few enough for a double to hold.
    let kept = if to == Float::Double { 64 } else { FRACTION_BITS + 1 };
    let (zeros, surplus) = (leading_zeros(b, &magnitude), b.constant(Type::I64, u64::from(int.bits) - kept));
    let dropped = b.binary(BinaryOp::Sub, surplus, zeros.low());
    let dropped = b.binary_constant(BinaryOp::SMax, dropped, 0);
    let amount = resize(b, &Int::new(64, dropped), int.bits, false);
    let leading = binary(b, BinaryOp::UShr, &magnitude, &amount);
    let restored = binary(b, BinaryOp::Shl, &leading, &amount);
    let is_inexact = super::compare(b, Condition::Ne, &restored, &magnitude);
    let sticky = b.cast(CastOp::ZExt, is_inexact, Type::I64);
    let digits = b.binary(BinaryOp::Or, leading.low(), sticky);
    let (digits, exponent) =
        (b.cast(CastOp::UiToFp, digits, Type::F64), b.binary_constant(BinaryOp::Add, dropped, EXPONENT_BIAS));
    let scale = b.binary_constant(BinaryOp::Shl, exponent, FRACTION_BITS);
    let scale = b.cast(CastOp::Bitcast, scale, Type::F64);
    let scaled = b.binary(BinaryOp::FMulRn, digits, scale);
    let negated = b.unary(ptxlens_ir::UnaryOp::FNeg, scaled);
    let value = b.select(is_negative, negated, scaled);
    float::convert(b, options, value, Float::Double, to)
}

/// Rounds toward zero. What does not fit gives any value.
pub fn from_float(b: &mut Builder, options: &Options, value: Value, from: Float, signed: bool, bits: u32) -> Int {
    if bits <= 64 {
        let limb = float::to_int(b, value, from, signed, limb_type(bits));
        return Int::masked(b, bits, [limb].into_iter().collect());
    }
    let double = float::convert(b, options, value, from, Float::Double);
    let pattern = b.cast(CastOp::Bitcast, double, Type::I64);
    let fraction = b.binary_constant(BinaryOp::And, pattern, (1 << FRACTION_BITS) - 1);
    let digits = b.binary_constant(BinaryOp::Or, fraction, 1 << FRACTION_BITS);
    let upper = b.binary_constant(BinaryOp::UShr, pattern, FRACTION_BITS);
    let biased = b.binary_constant(BinaryOp::And, upper, 0x7ff);
    let exponent = b.binary_constant(BinaryOp::Sub, biased, EXPONENT_BIAS + FRACTION_BITS);
    let up = b.binary_constant(BinaryOp::SMax, exponent, 0);
    let down = b.binary(BinaryOp::Sub, up, exponent);
    let whole = b.binary(BinaryOp::UShr, digits, down);
    let [whole, up] = [whole, up].map(|value| resize(b, &Int::new(64, value), bits, false));
    let (magnitude, is_negative) =
        (binary(b, BinaryOp::Shl, &whole, &up), b.compare_constant(Condition::SLt, pattern, 0));
    negate_if(b, is_negative, &magnitude)
}

/// Rounds toward zero, gives the nearest limit for what does not fit, and zero for a NaN.
pub fn from_float_saturating(
    b: &mut Builder,
    options: &Options,
    value: Value,
    from: Float,
    signed: bool,
    bits: u32,
) -> Int {
    let (wide, from) = (float::widen(b, from, value), if from == Float::Double { from } else { Float::Single });
    let mut int = from_float(b, options, wide, from, signed, bits);
    // The instruction saturates at its own widths.
    if !matches!(bits, 32 | 64) {
        let ([least, greatest], above) = (Int::limits(b, bits, signed), 2f64.powi((bits - u32::from(signed)) as i32));
        let [below, above] = [if signed { -above } else { 0.0 }, above].map(|bound| b.float(from.held_as(), bound));
        let (is_low, is_high) = (b.compare(Condition::FLe, wide, below), b.compare(Condition::FGe, wide, above));
        int = select(b, is_low, &least, &int);
        int = select(b, is_high, &greatest, &int);
    }
    let (is_nan, zero) = (b.compare(Condition::FUno, wide, wide), Int::constant(b, bits, 0));
    select(b, is_nan, &zero, &int)
}
