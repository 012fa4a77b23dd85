//! Arithmetic on integers that fill several `i64` limbs.

use ptxlens_ir::{BinaryOp, Builder, CastOp, Condition, Type, UnaryOp, Unroll, Value};
use smallvec::{SmallVec, smallvec};

type Limbs = SmallVec<[Value; 2]>;

pub(super) fn binary(b: &mut Builder, op: BinaryOp, x: &[Value], y: &[Value]) -> Limbs {
    use BinaryOp::*;
    match op {
        Add | Sub => carry_chain(b, op, x, y),
        Mul => multiply(b, x, y),
        Shl | UShr | SShr => shift(b, op, x, y[0]),
        UDiv => divide(b, x, y).0,
        URem => divide(b, x, y).1,
        SDiv | SRem => {
            let [x_sign, y_sign] = [x, y].map(|limbs| b.compare_constant(Condition::SLt, limbs[limbs.len() - 1], 0));
            let (x, y) = (negate_if(b, x_sign, x), negate_if(b, y_sign, y));
            let ((quotient, remainder), differ) = (divide(b, &x, &y), b.binary(Xor, x_sign, y_sign));
            if op == SDiv { negate_if(b, differ, &quotient) } else { negate_if(b, x_sign, &remainder) }
        }
        _ => x.iter().zip(y).map(|(&x, &y)| b.binary(op, x, y)).collect(),
    }
}

pub(super) fn select(b: &mut Builder, condition: Value, then: &[Value], otherwise: &[Value]) -> Limbs {
    then.iter().zip(otherwise).map(|(&x, &y)| b.select(condition, x, y)).collect()
}

/// The highest pair of limbs that differ decides, and only the top limb has a sign.
pub(super) fn compare(b: &mut Builder, condition: Condition, x: &[Value], y: &[Value]) -> Value {
    let unsigned = match condition {
        Condition::SLt => Condition::ULt,
        Condition::SLe => Condition::ULe,
        Condition::SGt => Condition::UGt,
        Condition::SGe => Condition::UGe,
        other => other,
    };
    let test =
        |b: &mut Builder, at: usize| b.compare(if at + 1 == x.len() { condition } else { unsigned }, x[at], y[at]);
    let lowest = test(b, 0);
    (1..x.len()).fold(lowest, |lower, at| {
        let (here, is_equal) = (test(b, at), b.compare(Condition::Eq, x[at], y[at]));
        b.select(is_equal, lower, here)
    })
}

fn negate_if(b: &mut Builder, condition: Value, x: &[Value]) -> Limbs {
    let zero: Limbs = smallvec![b.constant(Type::I64, 0); x.len()];
    let negated = carry_chain(b, BinaryOp::Sub, &zero, x);
    select(b, condition, &negated, x)
}

fn carry_chain(b: &mut Builder, op: BinaryOp, x: &[Value], y: &[Value]) -> Limbs {
    let wrapped = if op == BinaryOp::Add { Condition::ULt } else { Condition::UGt };
    let mut carry = b.constant(Type::I1, 0);
    let limb = |(&x, &y): (&Value, &Value)| {
        let (partial, carried) = (b.binary(op, x, y), b.cast(CastOp::ZExt, carry, Type::I64));
        let whole = b.binary(op, partial, carried);
        let (first, second) = (b.compare(wrapped, partial, x), b.compare(wrapped, whole, partial));
        carry = b.binary(BinaryOp::Or, first, second);
        whole
    };
    x.iter().zip(y).map(limb).collect()
}

fn multiply(b: &mut Builder, x: &[Value], y: &[Value]) -> Limbs {
    let zero = b.constant(Type::I64, 0);
    let mut sum: Limbs = smallvec![zero; x.len()];
    for (row, &factor) in y.iter().enumerate() {
        for (start, half) in [(row, BinaryOp::Mul), (row + 1, BinaryOp::UMulHi)] {
            let products: Limbs = x[..x.len() - start].iter().map(|&limb| b.binary(half, limb, factor)).collect();
            let upper = carry_chain(b, BinaryOp::Add, &sum[start..], &products);
            sum[start..].copy_from_slice(&upper);
        }
    }
    sum
}

/// Moves whole limbs by each bit of the amount from the sixth, and then bits between neighbours.
fn shift(b: &mut Builder, op: BinaryOp, x: &[Value], amount: Value) -> Limbs {
    let is_left = op == BinaryOp::Shl;
    let incoming = match op {
        BinaryOp::SShr => b.binary_constant(op, x[x.len() - 1], 63),
        _ => b.constant(Type::I64, 0),
    };
    let moved = |limbs: &[Value], by: usize| -> Limbs {
        let source = |at: usize| if is_left { at.wrapping_sub(by) } else { at + by };
        (0..limbs.len()).map(|at| limbs.get(source(at)).copied().unwrap_or(incoming)).collect()
    };
    let mut limbs = Limbs::from_slice(x);
    for step in (0..).map(|power| 1usize << power).take_while(|&step| step < x.len()) {
        let bit = b.binary_constant(BinaryOp::And, amount, 64 * step as u64);
        let is_set = b.compare_constant(Condition::Ne, bit, 0);
        limbs = select(b, is_set, &moved(&limbs, step), &limbs);
    }
    let (near, width) = (b.binary_constant(BinaryOp::And, amount, 63), b.constant(Type::I64, 64));
    let far = b.binary(BinaryOp::Sub, width, near);
    let (away, toward) = if is_left { (BinaryOp::Shl, BinaryOp::UShr) } else { (BinaryOp::UShr, BinaryOp::Shl) };
    let joined = |(&own, neighbour): (&Value, Value)| {
        let (kept, gained) = (b.binary(away, own, near), b.binary(toward, neighbour, far));
        b.binary(BinaryOp::Or, kept, gained)
    };
    limbs.iter().zip(moved(&limbs, 1)).map(joined).collect()
}

/// Long division, a bit at each turn. The dividend is shifted into the remainder, and the quotient into its place.
fn divide(b: &mut Builder, x: &[Value], y: &[Value]) -> (Limbs, Limbs) {
    let (count, zero, one) = (x.len(), b.constant(Type::I64, 0), b.constant(Type::I64, 1));
    let turns = b.constant(Type::I64, 64 * count as u64);
    let starts = x.iter().copied().chain(std::iter::repeat_n(zero, count)).chain([turns]);
    let variables: Vec<_> = starts.map(|start| (b.create_variable(Type::I64), start)).collect();
    variables.iter().for_each(|&(variable, start)| b.set(variable, start));
    let (turn, done) = (b.create_block(), b.create_block());
    b.set_unroll(turn, Unroll::Never);
    b.jump(turn);
    b.switch_to(turn);
    let state: Vec<Value> = variables.iter().map(|&(variable, _)| b.get(variable)).collect();
    let overflows = b.compare_constant(Condition::SLt, state[2 * count - 1], 0);
    let doubled = shift(b, BinaryOp::Shl, &state[..2 * count], one);
    let (mut quotient, partial) = (Limbs::from_slice(&doubled[..count]), &doubled[count..]);
    let is_less = compare(b, Condition::ULt, partial, y);
    let is_no_less = b.unary(UnaryOp::Not, is_less);
    let fits = b.binary(BinaryOp::Or, is_no_less, overflows);
    let (reduced, bit) = (carry_chain(b, BinaryOp::Sub, partial, y), b.cast(CastOp::ZExt, fits, Type::I64));
    let remainder = select(b, fits, &reduced, partial);
    quotient[0] = b.binary(BinaryOp::Or, quotient[0], bit);
    let left = b.binary(BinaryOp::Sub, state[2 * count], one);
    let next = quotient.iter().chain(&remainder).chain([&left]);
    variables.iter().zip(next).for_each(|(&(variable, _), &value)| b.set(variable, value));
    let has_more = b.compare(Condition::Ne, left, zero);
    b.branch(has_more, turn, done);
    b.switch_to(done);
    (quotient, remainder)
}
