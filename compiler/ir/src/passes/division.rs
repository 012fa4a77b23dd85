//! Makes integer division cheaper. A GPU has no instruction for it, and `ptxas` treats every divisor alike.
//!
//! A constant divisor becomes a multiplication, after Granlund and Montgomery, "Division by Invariant Integers using
//! Multiplication". A 64-bit division is done in 32 bits when its operands turn out to fit.

use super::bits;
use super::edit::{Aliases, Cursor};
use super::fold::Folder;
use crate::BinaryOp::{self, *};
use crate::{CastOp, Condition, Edge, Function, Op, Terminator, Type, UnaryOp, Value};

impl Folder<'_> {
    /// So that it shares its work with the quotient, which is often wanted too.
    pub(super) fn remainder_by_quotient(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let quotient = self.binary(if op == SRem { SDiv } else { UDiv }, a, b);
        let multiple = self.binary(Mul, quotient, b);
        Some(self.binary(Sub, a, multiple))
    }

    /// `divisor` is not zero.
    pub(super) fn divide_by_constant(&mut self, op: BinaryOp, a: Value, divisor: u64) -> Value {
        let signed = self.function.type_of(a).signed(divisor);
        match op {
            UDiv => self.unsigned_quotient(a, divisor),
            _ if signed > 0 => self.signed_quotient(a, divisor),
            _ => {
                let opposite = self.signed_quotient(a, signed.unsigned_abs());
                self.unary(UnaryOp::Neg, opposite)
            }
        }
    }

    fn unsigned_quotient(&mut self, a: Value, divisor: u64) -> Value {
        let (width, greatest) = (self.function.type_of(a).bits(), u128::from(bits::possible(self.function, a)));
        let (divisor, most_shift) = (u128::from(divisor), (divisor - 1).ilog2());
        for shift in 0..=most_shift {
            let scale = 1u128 << (width + shift);
            let factor = scale.div_ceil(divisor);
            if factor >> width == 0 && (factor * divisor - scale) * greatest < scale {
                let high = self.binary_constant(UMulHi, a, factor as u64);
                return self.binary_constant(UShr, high, shift.into());
            }
        }
        // The factor needs one bit more than the type has, so `a` is added in, by halves that cannot overflow.
        let factor = (((2 << most_shift) - divisor) << width) / divisor + 1;
        let high = self.binary_constant(UMulHi, a, factor as u64);
        let rest = self.binary(Sub, a, high);
        let half = self.binary_constant(UShr, rest, 1);
        let sum = self.binary(Add, half, high);
        self.binary_constant(UShr, sum, most_shift.into())
    }

    fn signed_quotient(&mut self, a: Value, divisor: u64) -> Value {
        let width = u64::from(self.function.type_of(a).bits());
        if divisor.is_power_of_two() {
            let sign = self.binary_constant(SShr, a, width - 1);
            let bias = self.binary_constant(UShr, sign, width - u64::from(divisor.ilog2()));
            let biased = self.binary(Add, a, bias);
            return self.binary_constant(SShr, biased, divisor.ilog2().into());
        }
        let factor = |shift: u64| (1u128 << (width + shift)) / u128::from(divisor) + 1;
        let is_exact = |&shift: &u64| factor(shift) * u128::from(divisor) - (1 << (width + shift)) <= 2 << shift;
        let shift = (0..divisor.ilog2().into()).find(is_exact).unwrap_or(divisor.ilog2().into());
        let mut high = self.binary_constant(SMulHi, a, factor(shift) as u64);
        if factor(shift) >> (width - 1) != 0 {
            high = self.binary(Add, high, a);
        }
        let (floor, is_negative) = (self.binary_constant(SShr, high, shift), self.binary_constant(UShr, a, width - 1));
        self.binary(Add, floor, is_negative)
    }
}

fn is_wide(function: &Function, value: Value) -> bool {
    matches!(function.values[value].op, Op::Binary { op: SDiv | UDiv, .. })
        && function.values[value].ty == Some(Type::I64)
}

/// Gives each 64-bit division its short way.
pub(super) fn narrow(function: &mut Function) {
    let mut aliases = Aliases::default();
    for block in function.blocks.keys() {
        if !function.blocks[block].insts.iter().any(|&value| is_wide(function, value)) {
            continue;
        }
        let (terminator, mut last) = (function.blocks[block].terminator.clone(), block);
        Cursor::rewrite(function, block, |cursor, value| {
            match is_wide(cursor.function, value) {
                true => aliases.set(value, either_width(cursor, value)),
                false => cursor.keep(value),
            }
            last = cursor.block;
        });
        function.blocks[last].terminator = terminator;
    }
    aliases.apply(function);
}

fn either_width(cursor: &mut Cursor<'_>, division: Value) -> Value {
    let inst = cursor.function.values[division].clone();
    let in_32_bits = |cursor: &mut Cursor<'_>| {
        let [a, b] = [0, 1].map(|index| cursor.cast(CastOp::Trunc, inst.args[index], Type::I32));
        let quotient = cursor.binary(UDiv, a, b);
        cursor.cast(CastOp::ZExt, quotient, Type::I64)
    };
    let may_be_long = inst.args.iter().copied().filter(|&arg| bits::possible(cursor.function, arg) >> 32 != 0);
    let either = match may_be_long.collect::<Vec<_>>()[..] {
        [] => return in_32_bits(cursor),
        [only] => only,
        _ => cursor.binary(Or, inst.args[0], inst.args[1]),
    };
    let most = cursor.function.constant(Type::I64, u32::MAX.into());
    let is_long = cursor.compare(Condition::UGt, either, most);
    let ([long, short, after], loc) = ([(); 3].map(|()| cursor.function.add_block()), cursor.loc);
    cursor.continue_in(Terminator::branch(is_long, long.into(), short.into(), loc), long);
    let quotient = cursor.push(inst.op.clone(), inst.ty, &inst.args);
    cursor.continue_in(Terminator::jump(Edge { to: after, args: vec![quotient] }, loc), short);
    let quotient = in_32_bits(cursor);
    cursor.continue_in(Terminator::jump(Edge { to: after, args: vec![quotient] }, loc), after);
    cursor.function.add_block_param(after, Type::I64)
}
