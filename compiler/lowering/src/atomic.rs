//! Atomic operations on numbers of 8 to 64 bits. Each is a relaxed instruction, or a loop around `cas`, with fences on
//! the sides that its ordering asks for.

use ptxlens_ir::{Access, AtomicOp, BinaryOp, Builder, CastOp, Condition, Scope, Type, UnaryOp, Value};
use ptxlens_source::Options;

use crate::{Float, float, ptx};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

/// How an operation is ordered, and for which threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Order {
    pub ordering: Ordering,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    Exchange,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    /// Counts up to the operand, and then starts again from zero.
    IncrementWrap,
    DecrementWrap,
    /// Subtracts unless that would go below zero.
    SubIfNoLess,
    SubSaturating,
    /// `FAdd`, `FSub`, `FMin` or `FMax`.
    Float(Float, BinaryOp),
    /// `FMin` or `FMax`, but a NaN wins.
    FloatOrNan(Float, BinaryOp),
}

pub fn fence(b: &mut Builder, options: &Options, Order { ordering, scope }: Order) {
    let has_memory_model = options.arch.number >= 70 && options.ptx_version.is_none_or(|version| version.major >= 6);
    let instruction = match ordering {
        Ordering::Relaxed => return,
        _ if !has_memory_model => format!("membar.{};", if scope == Scope::Gpu { "gl" } else { scope.name() }),
        Ordering::Sequential => format!("fence.sc.{};", scope.name()),
        _ => format!("fence.acq_rel.{};", scope.name()),
    };
    ptx::with_effect(b, instruction, &[], &[]);
}

impl Order {
    fn before(self, b: &mut Builder, options: &Options) {
        if self.ordering != Ordering::Acquire {
            fence(b, options, self);
        }
    }

    fn after(self, b: &mut Builder, options: &Options) {
        if !matches!(self.ordering, Ordering::Relaxed | Ordering::Release) {
            fence(b, options, Order { ordering: Ordering::Acquire, ..self });
        }
    }

    /// Before sm_60 an atomic has no scope.
    fn scope_on(self, options: &Options) -> Scope {
        if options.arch.number >= 60 { self.scope } else { Scope::Gpu }
    }
}

/// PTX gives a volatile access the meaning of a relaxed one.
fn relaxed(ty: Type) -> Access {
    Access { volatile: true, ..Access::new(ty, ty.size()) }
}

pub fn load(b: &mut Builder, options: &Options, order: Order, address: Value, ty: Type) -> Value {
    order.before(b, options);
    let value = b.load(address, relaxed(ty));
    order.after(b, options);
    value
}

pub fn store(b: &mut Builder, options: &Options, order: Order, address: Value, value: Value) {
    order.before(b, options);
    b.store(address, value, relaxed(b.type_of(value)));
}

/// Gives the old value.
pub fn update(b: &mut Builder, options: &Options, order: Order, how: Update, address: Value, operand: Value) -> Value {
    order.before(b, options);
    let (scope, ty) = (order.scope_on(options), b.type_of(operand));
    let old = instruction(b, options, scope, how, address, operand).unwrap_or_else(|| {
        exchange_in_loop(b, options, scope, address, ty, |b, old| updated(b, options, how, old, operand))
    });
    order.after(b, options);
    old
}

/// Gives the old value, and whether it was the one expected. It never fails by chance.
pub fn compare_exchange(
    b: &mut Builder,
    options: &Options,
    order: Order,
    address: Value,
    [expected, new]: [Value; 2],
) -> (Value, Value) {
    order.before(b, options);
    let (scope, ty) = (order.scope_on(options), b.type_of(new));
    let [expected, new] = [expected, new].map(|value| b.cast(CastOp::Bitcast, value, ty.as_int()));
    let old = match ty.as_int() >= narrowest_exchange(options) {
        true => b.atomic(AtomicOp::Cas, false, scope, address, &[expected, new]),
        false => exchange_in_loop(b, options, scope, address, ty, |b, old| {
            let is_expected = b.compare(Condition::Eq, old, expected);
            b.select(is_expected, new, old)
        }),
    };
    order.after(b, options);
    (b.cast(CastOp::Bitcast, old, ty), b.compare(Condition::Eq, old, expected))
}

/// The update as one instruction, if the target has it.
fn instruction(
    b: &mut Builder,
    options: &Options,
    scope: Scope,
    how: Update,
    address: Value,
    operand: Value,
) -> Option<Value> {
    let (ty, arch) = (b.type_of(operand), options.arch.number);
    if let Update::Float(float, op @ (BinaryOp::FAdd | BinaryOp::FSub)) = how {
        if arch < [70, 90, 20, 60][float as usize] || !ty.is_float() && !has_short_atomics(options) {
            return None;
        }
        let added =
            if op == BinaryOp::FSub { float::unary(b, options, float, UnaryOp::FNeg, operand) } else { operand };
        if ty.is_float() {
            return Some(b.atomic(AtomicOp::Add, false, scope, address, &[added]));
        }
        let scope = if scope == Scope::Gpu { String::new() } else { format!(".{}", scope.name()) };
        let template = format!("atom{scope}.add.noftz.{} %0, [%1], %2;", float.name());
        return Some(ptx::with_effect(b, template, &[ty], &[address, added])[0]);
    }
    let op = match how {
        _ if ty.bits() < 32 => return None,
        Update::Exchange => AtomicOp::Exch,
        Update::Add | Update::Sub => AtomicOp::Add,
        Update::IncrementWrap if ty == Type::I32 => AtomicOp::Inc,
        Update::DecrementWrap if ty == Type::I32 => AtomicOp::Dec,
        _ if ty == Type::I64 && arch < 32 => return None,
        Update::And => AtomicOp::And,
        Update::Or => AtomicOp::Or,
        Update::Xor => AtomicOp::Xor,
        Update::SMin | Update::UMin => AtomicOp::Min,
        Update::SMax | Update::UMax => AtomicOp::Max,
        _ => return None,
    };
    let bits = b.cast(CastOp::Bitcast, operand, ty.as_int());
    let bits = if how == Update::Sub { b.unary(UnaryOp::Neg, bits) } else { bits };
    let old = b.atomic(op, matches!(how, Update::SMin | Update::SMax), scope, address, &[bits]);
    Some(b.cast(CastOp::Bitcast, old, ty))
}

fn updated(b: &mut Builder, options: &Options, how: Update, old: Value, operand: Value) -> Value {
    let op = match how {
        Update::Exchange => return operand,
        Update::Float(float, op) => return float::binary(b, options, float, op.strict(), old, operand),
        Update::FloatOrNan(float, op) => return float::extreme_or_nan(b, options, float, op, old, operand),
        Update::Nand => {
            let both = b.binary(BinaryOp::And, old, operand);
            return b.unary(UnaryOp::Not, both);
        }
        Update::IncrementWrap | Update::DecrementWrap | Update::SubIfNoLess | Update::SubSaturating => {
            let (zero, is_less) = (b.constant(b.type_of(old), 0), b.compare(Condition::ULt, old, operand));
            let (next, difference) = (b.binary_constant(BinaryOp::Add, old, 1), b.binary(BinaryOp::Sub, old, operand));
            return match how {
                Update::IncrementWrap => b.select(is_less, next, zero),
                Update::SubIfNoLess => b.select(is_less, old, difference),
                Update::SubSaturating => b.select(is_less, zero, difference),
                // Zero less one is the greatest number, so it too becomes the operand.
                _ => {
                    let previous = b.binary_constant(BinaryOp::Sub, old, 1);
                    b.binary(BinaryOp::UMin, previous, operand)
                }
            };
        }
        Update::Add => BinaryOp::Add,
        Update::Sub => BinaryOp::Sub,
        Update::And => BinaryOp::And,
        Update::Or => BinaryOp::Or,
        Update::Xor => BinaryOp::Xor,
        Update::SMin => BinaryOp::SMin,
        Update::SMax => BinaryOp::SMax,
        Update::UMin => BinaryOp::UMin,
        Update::UMax => BinaryOp::UMax,
    };
    b.binary(op, old, operand)
}

/// Whether the target has the atomics on 16 bits that came with sm_70 and PTX 6.3.
fn has_short_atomics(options: &Options) -> bool {
    options.arch.number >= 70 && options.ptx_version.is_none_or(|version| (version.major, version.minor) >= (6, 3))
}

fn narrowest_exchange(options: &Options) -> Type {
    if has_short_atomics(options) { Type::I16 } else { Type::I32 }
}

/// Replaces the value at `address` by what `change` makes of it, and gives the old one. A value that is too narrow for
/// `cas` is changed within the word that holds it.
fn exchange_in_loop(
    b: &mut Builder,
    options: &Options,
    scope: Scope,
    address: Value,
    ty: Type,
    change: impl FnOnce(&mut Builder, Value) -> Value,
) -> Value {
    let word_type = ty.as_int().max(narrowest_exchange(options));
    let (mut word_address, mut shift) = (address, b.constant(word_type, 0));
    if ty.bits() < word_type.bits() {
        let number = b.cast(CastOp::PtrToInt, address, Type::I64);
        let excess = b.binary_constant(BinaryOp::And, number, u64::from(word_type.size()) - 1);
        let (back, bytes) = (b.unary(UnaryOp::Neg, excess), b.cast(CastOp::Trunc, excess, word_type));
        (word_address, shift) = (b.ptr_add(address, back), b.binary_constant(BinaryOp::Shl, bytes, 3));
    }
    let (seen, again, done) = (b.create_variable(word_type), b.create_block(), b.create_block());
    let first = b.load(word_address, relaxed(word_type));
    b.set(seen, first);
    b.jump(again);
    b.switch_to(again);
    let word = b.get(seen);
    let shifted = b.binary(BinaryOp::UShr, word, shift);
    let old_bits = b.resize(shifted, ty.as_int(), false);
    let old = b.cast(CastOp::Bitcast, old_bits, ty);
    let new = change(b, old);
    let mut new_word = b.cast(CastOp::Bitcast, new, ty.as_int());
    if ty.bits() < word_type.bits() {
        let flipped = b.binary(BinaryOp::Xor, old_bits, new_word);
        let flipped = b.cast(CastOp::ZExt, flipped, word_type);
        let in_place = b.binary(BinaryOp::Shl, flipped, shift);
        new_word = b.binary(BinaryOp::Xor, word, in_place);
    }
    let found = b.atomic(AtomicOp::Cas, false, scope, word_address, &[word, new_word]);
    b.set(seen, found);
    let is_done = b.compare(Condition::Eq, found, word);
    b.branch(is_done, done, again);
    b.switch_to(done);
    old
}
