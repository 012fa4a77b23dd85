//! Counting and rearranging bits, and arithmetic that notices overflow.

use ptxlens_ir::{BinaryOp, Builder, Condition, UnaryOp, Value};

use super::{Int, binary, binary_constant, compare, compare_constant, regroup, resize, select};

fn count(b: &mut Builder, like: &Int, value: Value) -> Int {
    resize(b, &Int::new(like.bits.min(64), value), like.bits, false)
}

pub fn population(b: &mut Builder, int: &Int) -> Int {
    let lowest = b.unary(UnaryOp::PopCount, int.low());
    let total = int.limbs[1..].iter().fold(lowest, |sum, &limb| {
        let ones = b.unary(UnaryOp::PopCount, limb);
        b.binary(BinaryOp::Add, sum, ones)
    });
    count(b, int, total)
}

/// The width, for zero.
pub fn leading_zeros(b: &mut Builder, int: &Int) -> Int {
    let lowest = b.unary(UnaryOp::LeadingZeros, int.low());
    let total = int.limbs[1..].iter().fold(lowest, |lower, &limb| {
        let (own, is_zero) = (b.unary(UnaryOp::LeadingZeros, limb), b.compare_constant(Condition::Eq, limb, 0));
        let through = b.binary_constant(BinaryOp::Add, lower, 64);
        b.select(is_zero, through, own)
    });
    let total = b.binary_constant(BinaryOp::Sub, total, int.spare().into());
    count(b, int, total)
}

/// The width, for zero.
pub fn trailing_zeros(b: &mut Builder, int: &Int) -> Int {
    let reversed = reverse_bits(b, int);
    leading_zeros(b, &reversed)
}

pub fn reverse_bits(b: &mut Builder, int: &Int) -> Int {
    let limbs = int.limbs.iter().rev().map(|&limb| b.unary(UnaryOp::BitReverse, limb)).collect();
    let whole = Int { bits: int.bits + int.spare(), limbs };
    Int { bits: int.bits, ..binary_constant(b, BinaryOp::UShr, &whole, int.spare().into()) }
}

/// The width is a multiple of 8.
pub fn swap_bytes(b: &mut Builder, int: &Int) -> Int {
    let mut bytes = regroup(b, std::slice::from_ref(int), vec![8; int.bits as usize / 8]);
    bytes.reverse();
    regroup(b, &bytes, [int.bits]).remove(0)
}

/// Shifts `high` and `low` as one number, by the amount modulo their width. `Shl` gives the upper half, and `UShr` the
/// lower.
pub fn funnel_shift(b: &mut Builder, op: BinaryOp, [high, low, amount]: [&Int; 3]) -> Int {
    let (own, other, opposite) =
        if op == BinaryOp::Shl { (high, low, BinaryOp::UShr) } else { (low, high, BinaryOp::Shl) };
    if own.bits == 1 {
        return own.clone();
    }
    let (near, last) = (
        binary_constant(b, BinaryOp::URem, amount, own.bits.into()),
        Int::constant(b, own.bits, (own.bits - 1).into()),
    );
    // In two steps, since one may be by the whole width.
    let (far, started) = (binary(b, BinaryOp::Sub, &last, &near), binary_constant(b, opposite, other, 1));
    let (kept, gained) = (binary(b, op, own, &near), binary(b, opposite, &started, &far));
    binary(b, BinaryOp::Or, &kept, &gained)
}

/// The wrapped result of `Add`, `Sub`, `Mul` or `Shl`, and whether it differs from the exact one.
pub fn with_overflow(b: &mut Builder, op: BinaryOp, signed: bool, left: &Int, right: &Int) -> (Int, Value) {
    let result = binary(b, op, left, right);
    let overflows = match op {
        BinaryOp::Add | BinaryOp::Sub => {
            let is_add = op == BinaryOp::Add;
            let [less, greater] =
                if signed { [Condition::SLt, Condition::SGt] } else { [Condition::ULt, Condition::UGt] };
            let went_back = compare(b, if is_add { less } else { greater }, &result, left);
            let is_negative = compare_constant(b, less, right, 0);
            b.binary(BinaryOp::Xor, went_back, is_negative)
        }
        BinaryOp::Shl => {
            let restored = binary(b, if signed { BinaryOp::SShr } else { BinaryOp::UShr }, &result, right);
            compare(b, Condition::Ne, &restored, left)
        }
        _ if matches!(left.bits, 32 | 64) => {
            let upper = b.binary(if signed { BinaryOp::SMulHi } else { BinaryOp::UMulHi }, left.low(), right.low());
            let sign = b.binary_constant(if signed { BinaryOp::SShr } else { BinaryOp::UShr }, result.low(), 64);
            b.compare(Condition::Ne, upper, sign)
        }
        _ => {
            let [x, y, wrapped] = [left, right, &result].map(|int| resize(b, int, 2 * left.bits, signed));
            let exact = binary(b, op, &x, &y);
            compare(b, Condition::Ne, &exact, &wrapped)
        }
    };
    (result, overflows)
}

/// `Add`, `Sub`, `Mul` or `Shl`, giving the nearest integer of the width to the exact result.
pub fn saturating(b: &mut Builder, op: BinaryOp, signed: bool, left: &Int, right: &Int) -> Int {
    let ((result, overflows), [least, greatest]) =
        (with_overflow(b, op, signed, left, right), Int::limits(b, left.bits, signed));
    let limit = match op {
        BinaryOp::Sub if !signed => least,
        _ if !signed => greatest,
        _ => {
            let sign = if op == BinaryOp::Mul { binary(b, BinaryOp::Xor, left, right) } else { left.clone() };
            let is_negative = compare_constant(b, Condition::SLt, &sign, 0);
            select(b, is_negative, &least, &greatest)
        }
    };
    select(b, overflows, &limit, &result)
}
