//! Algebra: what an instruction equals, given its arguments. Constants end up on the right.
//!
//! The rules for floats give the same bits for every input but a NaN, whose sign and payload they may change.

use smallvec::SmallVec;

use super::bits::{self, Source};
use super::fold::{Folder, Mode};
use crate::{BinaryOp, CastOp, Condition, Function, Inst, Op, Space, Type, UnaryOp, Value, scalar};

/// How many additions an address is followed back through.
const MAX_OFFSET_DEPTH: u32 = 8;

/// The operands of `value`, if it is the operation `op`.
pub(super) fn as_binary(function: &Function, value: Value, op: BinaryOp) -> Option<(Value, Value)> {
    let inst = &function.values[value];
    matches!(inst.op, Op::Binary { op: found, .. } if found == op).then(|| (inst.args[0], inst.args[1]))
}

/// The operands of `value`, if it is the operation `op` with a constant on the right.
pub(super) fn as_binary_constant(function: &Function, value: Value, op: BinaryOp) -> Option<(Value, u64)> {
    let (left, right) = as_binary(function, value, op)?;
    Some((left, function.as_constant(right)?))
}

fn operand_of(function: &Function, value: Value, op: &Op) -> Option<Value> {
    let inst = &function.values[value];
    (inst.op == *op).then(|| inst.args[0])
}

impl Folder<'_> {
    pub(super) fn simplify(&mut self, value: Value) -> Option<Value> {
        let function = &mut *self.function;
        let inst = &function.values[value];
        let (ty, &first) = (inst.ty?, inst.args.first()?);
        if !inst.op.is_pure() {
            return None;
        }
        if function.as_constant(first).is_some()
            && let Some(args) =
                inst.args.iter().map(|&arg| function.as_constant(arg)).collect::<Option<SmallVec<[u64; 4]>>>()
        {
            let bits = scalar::evaluate(&inst.op, function.type_of(first), ty, &args)?;
            return Some(function.constant(ty, bits));
        }
        if function.as_constant(first).is_some() {
            let inst = &mut function.values[value];
            match &mut inst.op {
                Op::Binary { op, .. } if op.is_commutative() => inst.args.swap(0, 1),
                Op::Compare(condition) => {
                    *condition = condition.swapped();
                    inst.args.swap(0, 1);
                }
                _ => {}
            }
        }
        let Inst { op, args, .. } = &function.values[value];
        match (op, &args[..]) {
            (&Op::Binary { op, .. }, &[a, b]) if op.is_float() => self.float_binary(op, ty, a, b),
            (&Op::Binary { op, no_wrap }, &[a, b]) => match function.as_constant(b) {
                Some(bits) => self.int_with_constant(op, no_wrap, ty, a, bits),
                None => self.int_binary(value, op, ty, a, b),
            },
            (&Op::Unary(op), &[a]) => self.fold_unary(op, a),
            (&Op::Compare(condition), &[a, b]) if !condition.is_float() => self.int_compare(condition, a, b),
            (&Op::Cast(op), &[a]) => self.fold_cast(op, ty, a),
            (Op::Select, &[condition, a, b]) => self.select(ty, condition, a, b),
            (Op::PtrAdd, &[pointer, offset]) => self.pointer_add(pointer, offset),
            (&Op::ToSpace(space), &[a]) => operand_of(function, a, &Op::FromSpace(space)),
            (&Op::FromSpace(space), &[a]) => self.pointer_behind(space, a, MAX_OFFSET_DEPTH),
            _ => None,
        }
    }

    fn is_undef(&self, value: Value) -> bool {
        self.function.values[value].op == Op::Undef
    }

    fn int_binary(&mut self, value: Value, op: BinaryOp, ty: Type, a: Value, b: Value) -> Option<Value> {
        use BinaryOp::*;
        match op {
            Sub | Xor if a == b => Some(self.function.constant(ty, 0)),
            And | Or | SMin | SMax | UMin | UMax if a == b => Some(a),
            Shl | UShr | SShr if self.function.as_constant(a) == Some(0) => Some(a),
            Sub => {
                let pointer = |value| operand_of(self.function, value, &Op::Cast(CastOp::PtrToInt));
                let (to, from) = (pointer(a)?, pointer(b)?);
                let ((a, x), (b, y)) =
                    (self.function.split_constant_offset(to), self.function.split_constant_offset(from));
                (a == b).then(|| self.function.constant(ty, x.wrapping_sub(y) as u64))
            }
            Or => bits::reassembled(self.function, value),
            SRem | URem if self.mode == Mode::Final && ty == Type::I64 => self.remainder_by_quotient(op, a, b),
            _ => None,
        }
    }

    fn int_with_constant(&mut self, op: BinaryOp, no_wrap: bool, ty: Type, a: Value, c: u64) -> Option<Value> {
        use BinaryOp::*;
        let width = u64::from(ty.bits());
        let inner = as_binary_constant(self.function, a, op);
        Some(match op {
            Add | Sub | Or | Xor | Shl | UShr | SShr if c == 0 => a,
            Mul | And if c == 0 || self.is_undef(a) => self.function.constant(ty, 0),
            Mul | UDiv | SDiv if c == 1 && ty != Type::I1 => a,
            URem | SRem if c == 1 => self.function.constant(ty, 0),
            Shl | UShr if c >= width || self.is_undef(a) => self.function.constant(ty, 0),
            Or if c == ty.mask() => self.function.constant(ty, c),
            Xor if c == ty.mask() => self.unary(UnaryOp::Not, a),
            Sub => {
                let negated = self.function.constant(ty, c.wrapping_neg());
                self.make(Op::Binary { op: Add, no_wrap: no_wrap && c != scalar::sign_bit(ty) }, ty, &[a, negated])
            }
            UDiv if c.is_power_of_two() => self.binary_constant(UShr, a, c.ilog2().into()),
            URem if c.is_power_of_two() => self.binary_constant(And, a, c - 1),
            SDiv | SRem if ty.signed(c) > 0 && bits::is_non_negative(self.function, a) => {
                self.binary_constant(if op == SDiv { UDiv } else { URem }, a, c)
            }
            SShr if bits::is_non_negative(self.function, a) => self.binary_constant(UShr, a, c),
            Add | Mul | And | Or | Xor if let Some((x, d)) = inner => {
                let both = scalar::evaluate(&Op::binary(op), ty, ty, &[c, d])?;
                let (c, d) = (i128::from(ty.signed(c)), i128::from(ty.signed(d)));
                let is_exact = i128::from(ty.signed(both)) == if op == Add { c + d } else { c * d };
                let no_wrap = no_wrap && is_exact && self.function.values[a].op == Op::Binary { op, no_wrap };
                let both = self.function.constant(ty, both);
                self.make(Op::Binary { op, no_wrap }, ty, &[x, both])
            }
            Shl | UShr if let Some((x, d)) = inner => self.binary_constant(op, x, c.saturating_add(d).min(width)),
            And => return self.mask(ty, a, c),
            UDiv | SDiv if self.mode == Mode::Final && c != 0 && width >= 16 => self.divide_by_constant(op, a, c),
            URem | SRem if self.mode == Mode::Final && c != 0 && width >= 16 => {
                let divisor = self.function.constant(ty, c);
                return self.remainder_by_quotient(op, a, divisor);
            }
            _ => return None,
        })
    }

    fn mask(&mut self, ty: Type, a: Value, mask: u64) -> Option<Value> {
        let possible = bits::possible(self.function, a);
        if possible & !mask == 0 {
            return Some(a);
        }
        if possible & mask == 0 {
            return Some(self.function.constant(ty, 0));
        }
        let (x, y) = as_binary(self.function, a, BinaryOp::Or)?;
        let (kept, _) = [(x, y), (y, x)].into_iter().find(|pair| bits::possible(self.function, pair.1) & mask == 0)?;
        Some(self.binary_constant(BinaryOp::And, kept, mask))
    }

    fn float_binary(&mut self, op: BinaryOp, ty: Type, a: Value, b: Value) -> Option<Value> {
        use BinaryOp::*;
        let negation = |value| operand_of(self.function, value, &Op::Unary(UnaryOp::FNeg));
        let (negated_a, negated_b) = (negation(a), negation(b));
        let sign = scalar::sign_bit(ty);
        if let Some(bits) = self.function.as_constant(b) {
            let number = scalar::to_float(ty, bits);
            // Only a power of two has an exact reciprocal, and the range keeps it from being subnormal.
            let has_reciprocal = number.to_bits() << 12 == 0 && (1e-30..1e30).contains(&number.abs());
            match op {
                FAdd | FAddRn if bits == sign => return Some(a),
                FMul | FMulRn | FDiv if number == 1.0 => return Some(a),
                FSub => return Some(self.binary_constant(FAdd, a, bits ^ sign)),
                FDiv if has_reciprocal => {
                    return Some(self.binary_constant(FMul, a, scalar::from_float(ty, 1.0 / number)));
                }
                FMul if let Some(x) = negated_a => return Some(self.binary_constant(FMul, x, bits ^ sign)),
                _ => {}
            }
        }
        Some(match (op, negated_a, negated_b) {
            (FAdd, _, Some(y)) => self.binary(FSub, a, y),
            (FAdd, Some(x), _) => self.binary(FSub, b, x),
            (FSub, _, Some(y)) => self.binary(FAdd, a, y),
            (FMul, Some(x), Some(y)) => self.binary(FMul, x, y),
            (FMul, Some(_), _) | (FMul, _, Some(_)) => {
                let product = self.binary(FMul, negated_a.unwrap_or(a), negated_b.unwrap_or(b));
                self.unary(UnaryOp::FNeg, product)
            }
            _ => return None,
        })
    }

    fn fold_unary(&mut self, op: UnaryOp, a: Value) -> Option<Value> {
        let inner = &self.function.values[a];
        match (op, &inner.op, &inner.args[..]) {
            (UnaryOp::Neg | UnaryOp::Not | UnaryOp::FNeg, &Op::Unary(other), &[x]) if other == op => Some(x),
            (UnaryOp::Not, &Op::Compare(condition), &[x, y]) => {
                Some(self.make(Op::Compare(condition.negated()), Type::I1, &[x, y]))
            }
            (UnaryOp::FNeg, ..) => {
                let (x, bits) = as_binary_constant(self.function, a, BinaryOp::FMul)?;
                Some(self.binary_constant(BinaryOp::FMul, x, bits ^ scalar::sign_bit(self.function.type_of(a))))
            }
            _ => None,
        }
    }

    fn truth(&mut self, holds: bool) -> Value {
        self.function.constant(Type::I1, holds.into())
    }

    fn int_compare(&mut self, condition: Condition, a: Value, b: Value) -> Option<Value> {
        let ty = self.function.type_of(a);
        if a == b {
            return Some(self.truth(scalar::compare(condition, ty, 0, 0)));
        }
        if ty == Type::Ptr {
            return self.pointer_compare(condition, a, b);
        }
        let c = self.function.as_constant(b)?;
        let holds = |bits| scalar::compare(condition, ty, bits, c);
        // A value that can only be one of two constants: the answer follows from which.
        let inner = &self.function.values[a];
        let choice = match (&inner.op, &inner.args[..]) {
            _ if ty == Type::I1 => Some((a, 1, 0)),
            (Op::Cast(CastOp::ZExt), &[x]) if self.function.type_of(x) == Type::I1 => Some((x, 1, 0)),
            (Op::Select, &[x, y, z]) => {
                self.function.as_constant(y).zip(self.function.as_constant(z)).map(|(y, z)| (x, y, z))
            }
            _ => None,
        };
        if let Some((which, then, otherwise)) = choice {
            return Some(match (holds(then), holds(otherwise)) {
                (true, false) => which,
                (false, true) => self.unary(UnaryOp::Not, which),
                (always, _) => self.truth(always),
            });
        }
        let greatest = bits::possible(self.function, a);
        let is_decided = match condition {
            Condition::Eq | Condition::Ne => c & !greatest != 0,
            _ => (!condition.is_signed() || ty.signed(greatest) >= 0) && holds(0) == holds(greatest),
        };
        is_decided.then(|| self.truth(holds(0)))
    }

    fn pointer_compare(&mut self, condition: Condition, a: Value, b: Value) -> Option<Value> {
        let ((a, x), (b, y)) = (self.function.split_constant_offset(a), self.function.split_constant_offset(b));
        let is_object = matches!(self.function.values[a].op, Op::SlotAddress(_) | Op::GlobalAddress(_));
        if a == b && is_object {
            // An object is far from both ends of the address space.
            let near = |offset: i64| (1u64 << 62).wrapping_add(offset as u64);
            return Some(self.truth(scalar::compare(condition, Type::I64, near(x), near(y))));
        }
        let is_null_test =
            matches!(condition, Condition::Eq | Condition::Ne) && self.function.as_constant(b) == Some(0);
        (is_object && is_null_test && y == 0).then(|| self.truth(condition == Condition::Ne))
    }

    fn fold_cast(&mut self, op: CastOp, to: Type, a: Value) -> Option<Value> {
        use CastOp::*;
        let inner = &self.function.values[a];
        match (op, &inner.op, &inner.args[..]) {
            (ZExt | SExt, Op::Undef, _) => Some(self.function.constant(to, 0)),
            (_, Op::Undef, _) => Some(self.function.floating(Op::Undef, to)),
            (Bitcast, Op::Cast(Bitcast), &[x])
            | (PtrToInt, Op::Cast(IntToPtr), &[x])
            | (IntToPtr, Op::Cast(PtrToInt), &[x])
            | (FpTrunc, Op::Cast(FpExt), &[x]) => Some(x),
            (ZExt | SExt | Trunc, &Op::Cast(extend @ ZExt), &[x]) | (SExt | Trunc, &Op::Cast(extend @ SExt), &[x]) => {
                Some(self.resize(x, to, extend))
            }
            (ZExt, Op::Cast(Trunc), &[x]) if self.function.type_of(x) == to => {
                Some(self.binary_constant(BinaryOp::And, x, self.function.type_of(a).mask()))
            }
            (Trunc, ..) => self.truncate(to, a),
            (FpTrunc, &Op::Binary { op, .. }, &[x, y]) => self.narrow_float(op, x, y),
            _ => None,
        }
    }

    fn truncate(&mut self, to: Type, a: Value) -> Option<Value> {
        match bits::source(self.function, a, 0, to.bits()) {
            Source::Zero => Some(self.function.constant(to, 0)),
            Source::Bits(x, 0) if x == a => None,
            Source::Bits(x, at) if as_binary_constant(self.function, a, BinaryOp::UShr) == Some((x, at.into())) => None,
            Source::Bits(x, at) => {
                let shifted = self.binary_constant(BinaryOp::UShr, x, at.into());
                Some(self.resize(shifted, to, CastOp::ZExt))
            }
        }
    }

    /// One operation on floats, done in doubles and rounded back, gives what it gives in floats.
    fn narrow_float(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let mut narrow = |value| match self.function.as_constant(value).map(f64::from_bits) {
            Some(number) if f64::from(number as f32) == number => {
                Some(self.function.constant(Type::F32, scalar::from_float(Type::F32, number)))
            }
            _ => operand_of(self.function, value, &Op::Cast(CastOp::FpExt)),
        };
        let (a, b) = (narrow(a)?, narrow(b)?);
        Some(self.binary(op, a, b))
    }

    fn select(&mut self, ty: Type, condition: Value, a: Value, b: Value) -> Option<Value> {
        if let Some(bits) = self.function.as_constant(condition) {
            return Some(if bits != 0 { a } else { b });
        }
        if a == b || self.is_undef(b) {
            return Some(a);
        }
        if self.is_undef(a) {
            return Some(b);
        }
        if let Some(opposite) = operand_of(self.function, condition, &Op::Unary(UnaryOp::Not)) {
            return Some(self.make(Op::Select, ty, &[opposite, b, a]));
        }
        let (then, otherwise) = (self.as_truth(a)?, self.as_truth(b)?);
        let truth = match (self.function.as_constant(then), self.function.as_constant(otherwise)) {
            (Some(1), _) => self.binary(BinaryOp::Or, condition, otherwise),
            (_, Some(0)) => self.binary(BinaryOp::And, condition, then),
            _ => {
                let opposite = self.unary(UnaryOp::Not, condition);
                let (first, second) =
                    (self.binary(BinaryOp::And, condition, then), self.binary(BinaryOp::And, opposite, otherwise));
                self.binary(BinaryOp::Or, first, second)
            }
        };
        Some(self.resize(truth, ty, CastOp::ZExt))
    }

    /// The `i1` that `value` is or widens.
    fn as_truth(&mut self, value: Value) -> Option<Value> {
        match (self.function.type_of(value), self.function.as_constant(value)) {
            (Type::I1, _) => Some(value),
            (ty, Some(bits @ (0 | 1))) if ty.is_int() => Some(self.truth(bits == 1)),
            _ => operand_of(self.function, value, &Op::Cast(CastOp::ZExt))
                .filter(|&x| self.function.type_of(x) == Type::I1),
        }
    }

    /// The generic address for `offset`, if that was made from the address of a variable or slot in `space`.
    fn pointer_behind(&mut self, space: Space, offset: Value, depth: u32) -> Option<Value> {
        let inst = &self.function.values[offset];
        match (&inst.op, &inst.args[..]) {
            (&Op::ToSpace(from), &[pointer]) if from == space => {
                let step = |&at: &Value| operand_of(self.function, at, &Op::PtrAdd);
                let base = std::iter::successors(Some(pointer), step).take(MAX_OFFSET_DEPTH as usize).last()?;
                let is_home = match &self.function.values[base].op {
                    Op::GlobalAddress(global) => global.space == space,
                    Op::SlotAddress(_) => space == Space::Local,
                    other => *other == Op::FromSpace(space),
                };
                is_home.then_some(pointer)
            }
            (Op::Binary { op: BinaryOp::Add, .. }, &[base, bytes]) => {
                let base = self.pointer_behind(space, base, depth.checked_sub(1)?)?;
                Some(self.make(Op::PtrAdd, Type::Ptr, &[base, bytes]))
            }
            _ => None,
        }
    }

    /// Constants move outward and add up, so that they end in the instruction that uses the address.
    fn pointer_add(&mut self, pointer: Value, offset: Value) -> Option<Value> {
        let (base, outer) = self.function.split_constant_offset(pointer);
        let (rest, inner) = match self.function.as_constant(offset) {
            Some(0) => return Some(pointer),
            Some(_) if base == pointer => return None,
            Some(bytes) => (None, bytes as i64),
            None if self.mode == Mode::InPlace => return None,
            None => match self.split_offset(offset) {
                (_, 0) if base == pointer => return None,
                (rest, bytes) => (Some(rest), bytes),
            },
        };
        let base = rest.map_or(base, |rest| self.make(Op::PtrAdd, Type::Ptr, &[base, rest]));
        let bytes = self.function.constant(Type::I64, outer.wrapping_add(inner) as u64);
        Some(self.make(Op::PtrAdd, Type::Ptr, &[base, bytes]))
    }
}
