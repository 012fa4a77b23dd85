//! What is known about the bits of an integer. This undoes the shifts and masks that promotion makes of unions.

use crate::{BinaryOp, CastOp, Function, Op, Value};

/// The bits that may be set.
pub(super) fn possible(function: &Function, value: Value) -> u64 {
    possible_within(function, value, 5)
}

pub(super) fn is_non_negative(function: &Function, value: Value) -> bool {
    function.type_of(value).signed(possible(function, value)) >= 0
}

fn possible_within(function: &Function, value: Value, depth: u32) -> u64 {
    use BinaryOp::*;
    let inst = &function.values[value];
    let ty = function.type_of(value);
    let arg = |index: usize| possible_within(function, inst.args[index], depth - 1);
    let constant = || function.as_constant(inst.args[1]);
    let amount = || constant().filter(|&amount| amount < ty.bits().into());
    let up_to = |greatest: u64| u64::MAX.checked_shr(greatest.leading_zeros()).unwrap_or(0);
    let bits = match &inst.op {
        Op::Const(bits) => *bits,
        _ if depth == 0 => u64::MAX,
        Op::Cast(CastOp::ZExt | CastOp::Trunc) => arg(0),
        Op::Select => arg(1) | arg(2),
        Op::Binary { op: And, .. } => arg(0) & arg(1),
        Op::Binary { op: Or | Xor, .. } => arg(0) | arg(1),
        Op::Binary { op: Add, .. } => up_to(arg(0).saturating_add(arg(1))),
        Op::Binary { op: Mul, .. } => up_to(arg(0).saturating_mul(arg(1))),
        Op::Binary { op: Shl, .. } if let Some(amount) = amount() => arg(0) << amount,
        Op::Binary { op: UShr, .. } if let Some(amount) = amount() => arg(0) >> amount,
        Op::Binary { op: UDiv, .. } if let Some(divisor @ 1..) = constant() => up_to(arg(0) / divisor),
        Op::Binary { op: URem, .. } if let Some(divisor @ 1..) = constant() => up_to(divisor - 1),
        // A block has at most 1024 threads, and a grid fewer than 2^31 blocks along any axis.
        Op::SpecialRegister(name) => match name.split_once('.') {
            Some(("tid", _)) => 0x3ff,
            Some(("ntid", _)) => 0x7ff,
            Some(("ctaid" | "nctaid", _)) => 0x7fff_ffff,
            _ => u64::MAX,
        },
        _ => u64::MAX,
    };
    bits & ty.mask()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Zero,
    /// The bits of a value from a position on.
    Bits(Value, u32),
}

/// Where the `width` bits of `value` from position `at` on first came from.
pub(super) fn source(function: &Function, value: Value, at: u32, width: u32) -> Source {
    source_within(function, value, at, width, &mut 48)
}

fn source_within(function: &Function, value: Value, at: u32, width: u32, fuel: &mut u32) -> Source {
    use BinaryOp::*;
    let here = Source::Bits(value, at);
    let Some(left) = fuel.checked_sub(1) else { return here };
    *fuel = left;
    let inst = &function.values[value];
    let size = function.type_of(value).bits();
    let wanted = (u64::MAX >> (64 - width)) << at;
    let constant = || function.as_constant(inst.args[1]);
    let amount = || constant().filter(|&amount| amount < size.into()).map(|amount| amount as u32);
    let mut from = |index: usize, at: u32| source_within(function, inst.args[index], at, width, fuel);
    match inst.op {
        Op::Const(bits) if bits & wanted == 0 => Source::Zero,
        Op::Cast(CastOp::Trunc) => from(0, at),
        Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)) => match function.type_of(inst.args[0]).bits() {
            narrow if at + width <= narrow => from(0, at),
            narrow if at >= narrow && op == CastOp::ZExt => Source::Zero,
            _ => here,
        },
        Op::Binary { op: And, .. } => match constant().map(|mask| mask & wanted) {
            Some(0) => Source::Zero,
            Some(kept) if kept == wanted => from(0, at),
            _ => here,
        },
        Op::Binary { op: Or, .. } => match (from(1, at), from(0, at)) {
            (Source::Zero, other) | (other, Source::Zero) => other,
            _ => here,
        },
        Op::Binary { op: Shl, .. } => match amount() {
            Some(amount) if at >= amount => from(0, at - amount),
            Some(amount) if at + width <= amount => Source::Zero,
            _ => here,
        },
        Op::Binary { op: UShr, .. } => match amount() {
            Some(amount) if at + width + amount <= size => from(0, at + amount),
            Some(amount) if at + amount >= size => Source::Zero,
            _ => here,
        },
        _ => here,
    }
}

/// The value that was taken apart, if `value` puts its bytes back together.
pub(super) fn reassembled(function: &Function, value: Value) -> Option<Value> {
    let ty = function.type_of(value);
    if ty.size() == 1 {
        return None;
    }
    let Source::Bits(whole, 0) = source(function, value, 0, 8) else { return None };
    let is_in_place = |byte: u32| source(function, value, byte * 8, 8) == Source::Bits(whole, byte * 8);
    (whole != value && function.type_of(whole) == ty && (1..ty.size()).all(is_in_place)).then_some(whole)
}
