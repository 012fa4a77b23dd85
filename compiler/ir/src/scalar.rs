//! Arithmetic on constants, shared by the interpreter and the folder. It gives the bits that a GPU gives.

use crate::{BinaryOp, CastOp, Condition, Op, Type, UnaryOp};

/// The value of `op` on constants, or `None` if it is not arithmetic or has no defined result. `from` is the type of
/// the first argument and `ty` that of the result.
pub fn evaluate(op: &Op, from: Type, ty: Type, args: &[u64]) -> Option<u64> {
    let bits = match (op, args) {
        (&Op::Binary { op, .. }, &[a, b]) if op.is_float() => float_binary(op, ty, a, b),
        (&Op::Binary { op, .. }, &[a, b]) => int_binary(op, ty, a, b)?,
        (&Op::Unary(op), &[a]) => unary(op, ty, a),
        (&Op::Compare(condition), &[a, b]) => compare(condition, from, a, b).into(),
        (&Op::Cast(op), &[a]) => cast(op, from, ty, a)?,
        (Op::Fma, &[a, b, c]) if ty == Type::F32 => {
            let [a, b, c] = [a, b, c].map(|bits| f32::from_bits(bits as u32));
            from_float(ty, a.mul_add(b, c).into())
        }
        (Op::Fma, &[a, b, c]) => from_float(ty, to_float(ty, a).mul_add(to_float(ty, b), to_float(ty, c))),
        (Op::Select, &[condition, a, b]) => [b, a][usize::from(condition != 0)],
        (Op::PtrAdd, &[a, b]) => a.wrapping_add(b),
        _ => return None,
    };
    Some(bits & ty.mask())
}

/// A double has more than twice a float's precision, so one operation in doubles rounds to the right float.
pub(crate) fn to_float(ty: Type, bits: u64) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Hosts differ in the NaNs that they make, so one is chosen here.
pub(crate) fn from_float(ty: Type, value: f64) -> u64 {
    match (ty, value.is_nan()) {
        (Type::F32, true) => 0x7fff_ffff,
        (Type::F32, false) => (value as f32).to_bits().into(),
        (_, true) => 0xfff8_0000_0000_0000,
        (_, false) => value.to_bits(),
    }
}

pub(crate) fn sign_bit(ty: Type) -> u64 {
    1 << (ty.bits() - 1)
}

fn int_binary(op: BinaryOp, ty: Type, a: u64, b: u64) -> Option<u64> {
    use BinaryOp::*;
    let (signed_a, signed_b) = (ty.signed(a), ty.signed(b));
    let shifts_out = b >= ty.bits().into();
    Some(match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        SDiv => signed_a.checked_div(signed_b)? as u64,
        UDiv => a.checked_div(b)?,
        SRem => signed_a.checked_rem(signed_b)? as u64,
        URem => a.checked_rem(b)?,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl | UShr if shifts_out => 0,
        Shl => a << b,
        UShr => a >> b,
        SShr => (signed_a >> b.min(63)) as u64,
        SMin => signed_a.min(signed_b) as u64,
        SMax => signed_a.max(signed_b) as u64,
        UMin => a.min(b),
        UMax => a.max(b),
        SMulHi => ((i128::from(signed_a) * i128::from(signed_b)) >> ty.bits()) as u64,
        UMulHi => ((u128::from(a) * u128::from(b)) >> ty.bits()) as u64,
        FAdd | FSub | FMul | FAddRn | FSubRn | FMulRn | FDiv | FMin | FMax | CopySign => return None,
    })
}

fn float_binary(op: BinaryOp, ty: Type, a: u64, b: u64) -> u64 {
    let (x, y) = (to_float(ty, a), to_float(ty, b));
    let value = match op {
        BinaryOp::FAdd | BinaryOp::FAddRn => x + y,
        BinaryOp::FSub | BinaryOp::FSubRn => x - y,
        BinaryOp::FMul | BinaryOp::FMulRn => x * y,
        BinaryOp::FDiv => x / y,
        // Equal operands differ at most in the sign of zero, and -0 counts as the lesser.
        BinaryOp::FMin if x == y => return a | b,
        BinaryOp::FMax if x == y => return a & b,
        BinaryOp::FMin => x.min(y),
        BinaryOp::FMax => x.max(y),
        _ => return a & !sign_bit(ty) | b & sign_bit(ty),
    };
    from_float(ty, value)
}

fn unary(op: UnaryOp, ty: Type, a: u64) -> u64 {
    let float = |apply: fn(f64) -> f64| from_float(ty, apply(to_float(ty, a)));
    match op {
        UnaryOp::Neg => a.wrapping_neg(),
        UnaryOp::Not => !a,
        UnaryOp::Abs => ty.signed(a).unsigned_abs(),
        UnaryOp::PopCount => a.count_ones().into(),
        UnaryOp::LeadingZeros => (a.leading_zeros() - (64 - ty.bits())).into(),
        UnaryOp::BitReverse => a.reverse_bits() >> (64 - ty.bits()),
        UnaryOp::FNeg => a ^ sign_bit(ty),
        UnaryOp::FAbs => a & !sign_bit(ty),
        UnaryOp::Sqrt => float(f64::sqrt),
        UnaryOp::Floor => float(f64::floor),
        UnaryOp::Ceil => float(f64::ceil),
        UnaryOp::Trunc => float(f64::trunc),
        UnaryOp::Rint => float(f64::round_ties_even),
    }
}

pub(crate) fn compare(condition: Condition, ty: Type, a: u64, b: u64) -> bool {
    use Condition::*;
    let order = if condition.is_float() {
        to_float(ty, a).partial_cmp(&to_float(ty, b))
    } else if condition.is_signed() {
        Some(ty.signed(a).cmp(&ty.signed(b)))
    } else {
        Some(a.cmp(&b))
    };
    let Some(order) = order else { return matches!(condition, FEqu | FNeu | FLtu | FLeu | FGtu | FGeu | FUno) };
    match condition {
        Eq | FEq | FEqu => order.is_eq(),
        Ne | FNe | FNeu => order.is_ne(),
        SLt | ULt | FLt | FLtu => order.is_lt(),
        SLe | ULe | FLe | FLeu => order.is_le(),
        SGt | UGt | FGt | FGtu => order.is_gt(),
        SGe | UGe | FGe | FGeu => order.is_ge(),
        FOrd => true,
        FUno => false,
    }
}

fn cast(op: CastOp, from: Type, to: Type, a: u64) -> Option<u64> {
    use CastOp::*;
    let float = to_float(from, a);
    Some(match op {
        Trunc | ZExt | Bitcast | PtrToInt | IntToPtr => a,
        SExt => from.signed(a) as u64,
        // What a NaN converts to depends on the types and on the GPU.
        FpToSi | FpToUi if float.is_nan() => return None,
        FpToSi if to == Type::I64 => float as i64 as u64,
        FpToSi => float as i32 as u64,
        FpToUi if to == Type::I64 => float as u64,
        FpToUi => (float as u32).into(),
        SiToFp if to == Type::F32 => (from.signed(a) as f32).to_bits().into(),
        SiToFp => (from.signed(a) as f64).to_bits(),
        UiToFp if to == Type::F32 => (a as f32).to_bits().into(),
        UiToFp => (a as f64).to_bits(),
        // A NaN keeps its sign and the top of its payload, and becomes quiet.
        FpExt if float.is_nan() => (a >> 31) << 63 | 0x7ff8 << 48 | (a & 0x7f_ffff) << 29,
        FpTrunc if float.is_nan() => (a >> 63) << 31 | 0x7fc0_0000 | (a >> 29) & 0x7f_ffff,
        FpExt | FpTrunc => from_float(to, float),
    })
}
