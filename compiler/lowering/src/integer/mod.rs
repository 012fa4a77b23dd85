//! Integers of any width. One of up to 64 bits is a value of the narrowest type that holds it, and a wider one is
//! several `i64` *limbs*, lowest first. The bits above its width are always zero.

mod bits;
mod floats;
mod limbs;

use ptxlens_ir::{BinaryOp, Builder, Condition, Type, Value};
use smallvec::{SmallVec, smallvec};

pub use bits::{
    funnel_shift, leading_zeros, population, reverse_bits, saturating, swap_bytes, trailing_zeros, with_overflow,
};
pub use floats::{from_float, from_float_saturating, to_float};

/// The widest integer that can be computed with.
pub const MAX_BITS: u32 = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Int {
    pub bits: u32,
    pub limbs: SmallVec<[Value; 2]>,
}

pub fn limb_type(bits: u32) -> Type {
    [Type::I1, Type::I8, Type::I16, Type::I32].into_iter().find(|ty| bits <= ty.bits()).unwrap_or(Type::I64)
}

impl Int {
    /// `value` has the [`limb_type`], and zeros above `bits`, which is at most 64.
    pub fn new(bits: u32, value: Value) -> Self {
        Self { bits, limbs: smallvec![value] }
    }

    /// `word` gives each 64 bits of it by their index.
    pub fn from_words(b: &mut Builder, bits: u32, word: impl Fn(usize) -> u64) -> Self {
        let mask = |index: u32| u64::MAX >> (64 * (index + 1)).saturating_sub(bits);
        let limbs = (0..bits.div_ceil(64)).map(|index| b.constant(limb_type(bits), word(index as usize) & mask(index)));
        Self { bits, limbs: limbs.collect() }
    }

    pub fn constant(b: &mut Builder, bits: u32, value: i64) -> Self {
        Self::from_words(b, bits, |index| (if index == 0 { value } else { value >> 63 }) as u64)
    }

    /// The least and the greatest integer of a width.
    pub fn limits(b: &mut Builder, bits: u32, signed: bool) -> [Self; 2] {
        let least = |index: usize| u64::from(signed && index as u32 == (bits - 1) / 64) << ((bits - 1) % 64);
        [Self::from_words(b, bits, least), Self::from_words(b, bits, |index| !least(index))]
    }

    pub fn low(&self) -> Value {
        self.limbs[0]
    }

    fn top(&self) -> Value {
        self.limbs[self.limbs.len() - 1]
    }

    /// How many bits its limbs have above its width.
    fn spare(&self) -> u32 {
        self.bits.next_multiple_of(limb_type(self.bits).bits()) - self.bits
    }

    fn with_top(mut self, top: Value) -> Self {
        self.limbs.pop();
        self.limbs.push(top);
        self
    }

    /// Of limbs that may hold anything above `bits`.
    fn masked(b: &mut Builder, bits: u32, limbs: SmallVec<[Value; 2]>) -> Self {
        let int = Self { bits, limbs };
        if int.spare() == 0 {
            return int;
        }
        let top = b.binary_constant(BinaryOp::And, int.top(), limb_type(bits).mask() >> int.spare());
        int.with_top(top)
    }

    /// The limbs, with copies of the sign in the spare bits if it is signed.
    fn extended(&self, b: &mut Builder, signed: bool) -> SmallVec<[Value; 2]> {
        if !signed || self.spare() == 0 {
            return self.limbs.clone();
        }
        let raised = b.binary_constant(BinaryOp::Shl, self.top(), self.spare().into());
        let top = b.binary_constant(BinaryOp::SShr, raised, self.spare().into());
        self.clone().with_top(top).limbs
    }
}

pub fn resize(b: &mut Builder, int: &Int, bits: u32, signed: bool) -> Int {
    if bits == int.bits {
        return int.clone();
    }
    let (signed, ty, count) = (signed && bits > int.bits, limb_type(bits), bits.div_ceil(64) as usize);
    let mut limbs = int.extended(b, signed);
    limbs.truncate(count);
    limbs[0] = match b.as_constant(limbs[0]) {
        Some(known) => b.constant(ty, if signed { b.type_of(limbs[0]).signed(known) as u64 } else { known }),
        None => b.resize(limbs[0], ty, signed),
    };
    if limbs.len() < count {
        let top = limbs[limbs.len() - 1];
        limbs.resize(count, if signed { b.binary_constant(BinaryOp::SShr, top, 63) } else { b.constant(ty, 0) });
    }
    if bits > int.bits && !signed { Int { bits, limbs } } else { Int::masked(b, bits, limbs) }
}

/// `op` is any of the IR's operations on integers but the upper half of a product. A shift by the width or more gives
/// any value.
pub fn binary(b: &mut Builder, op: BinaryOp, left: &Int, right: &Int) -> Int {
    use BinaryOp::*;
    if left.limbs.len() > 1 && matches!(op, SMin | UMin | SMax | UMax) {
        let is_less = compare(b, if op.is_signed() { Condition::SLt } else { Condition::ULt }, left, right);
        return if matches!(op, SMin | UMin) {
            select(b, is_less, left, right)
        } else {
            select(b, is_less, right, left)
        };
    }
    let (x, y) = (left.extended(b, op.is_signed()), right.extended(b, op.is_signed() && op != SShr));
    let limbs = if x.len() == 1 { smallvec![b.binary(op, x[0], y[0])] } else { limbs::binary(b, op, &x, &y) };
    match op {
        And | Or | Xor | UShr | UDiv | URem | UMin | UMax => Int { bits: left.bits, limbs },
        _ => Int::masked(b, left.bits, limbs),
    }
}

pub fn binary_constant(b: &mut Builder, op: BinaryOp, left: &Int, right: i64) -> Int {
    let right = Int::constant(b, left.bits, right);
    binary(b, op, left, &right)
}

pub fn compare(b: &mut Builder, condition: Condition, left: &Int, right: &Int) -> Value {
    let [x, y] = [left, right].map(|int| int.extended(b, condition.is_signed()));
    limbs::compare(b, condition, &x, &y)
}

pub fn compare_constant(b: &mut Builder, condition: Condition, left: &Int, right: i64) -> Value {
    let right = Int::constant(b, left.bits, right);
    compare(b, condition, left, &right)
}

pub fn select(b: &mut Builder, condition: Value, then: &Int, otherwise: &Int) -> Int {
    Int { bits: then.bits, limbs: limbs::select(b, condition, &then.limbs, &otherwise.limbs) }
}

pub fn negate_if(b: &mut Builder, condition: Value, int: &Int) -> Int {
    let zero = Int::constant(b, int.bits, 0);
    let negated = binary(b, BinaryOp::Sub, &zero, int);
    select(b, condition, &negated, int)
}

pub fn abs(b: &mut Builder, int: &Int) -> Int {
    if int.limbs.len() == 1 && int.spare() == 0 {
        return Int::new(int.bits, b.unary(ptxlens_ir::UnaryOp::Abs, int.low()));
    }
    let is_negative = compare_constant(b, Condition::SLt, int, 0);
    negate_if(b, is_negative, int)
}

/// Cuts the bits of `parts`, lowest first, into integers of the widths given. Past the last part they are zero.
pub fn regroup(b: &mut Builder, parts: &[Int], widths: impl IntoIterator<Item = u32>) -> Vec<Int> {
    let limb_bits = |bits: u32, index: usize| (bits - 64 * index as u32).min(64);
    let pieces = parts.iter().flat_map(|part| {
        part.limbs.iter().enumerate().map(|(index, &limb)| Int::new(limb_bits(part.bits, index), limb))
    });
    let (mut pieces, mut used) = (pieces.peekable(), 0);
    let mut take = |b: &mut Builder, bits: u32, ty: Type| {
        let (mut whole, mut filled) = (None, 0);
        while let Some(piece) = pieces.peek().filter(|_| filled < bits) {
            let count = (piece.bits - used).min(bits - filled);
            let mut value = piece.low();
            if used > 0 {
                value = b.binary_constant(BinaryOp::UShr, value, used.into());
            }
            value = b.resize(value, ty, false);
            if used + count < piece.bits && filled + count < ty.bits() {
                value = b.binary_constant(BinaryOp::And, value, u64::MAX >> (64 - count));
            }
            if let Some(lower) = whole {
                let raised = b.binary_constant(BinaryOp::Shl, value, filled.into());
                value = b.binary(BinaryOp::Or, lower, raised);
            }
            (whole, filled, used) = (Some(value), filled + count, (used + count) % piece.bits);
            pieces.next_if(|_| used == 0);
        }
        whole.unwrap_or_else(|| b.constant(ty, 0))
    };
    let int = |bits: u32| {
        let limbs = (0..bits.div_ceil(64) as usize).map(|index| take(b, limb_bits(bits, index), limb_type(bits)));
        Int { bits, limbs: limbs.collect() }
    };
    widths.into_iter().map(int).collect()
}
