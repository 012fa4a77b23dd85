//! Takes the constant out of an offset such as `4 * sext(i + 3)`, so that `a[i + 3]` and `a[i + 4]` share one address.

use super::bits::is_non_negative;
use super::fold::Folder;
use crate::{BinaryOp, CastOp, Function, Op, Type, Value};

const DEPTH: u32 = 6;

/// The operation of `value`, if a constant can be moved out through it. Below a sign extension, that takes an
/// operation that does not overflow.
fn linear(function: &Function, value: Value) -> Option<(BinaryOp, Value, Value)> {
    let inst = &function.values[value];
    let Op::Binary { op, no_wrap } = inst.op else { return None };
    let is_linear = matches!(op, BinaryOp::Add | BinaryOp::Sub)
        || op == BinaryOp::Mul && function.as_constant(inst.args[1]).is_some();
    // A sum or a product is only known to be non-negative from bounds on its operands that rule out overflow.
    let is_exact = || no_wrap || inst.ty == Some(Type::I64) || is_non_negative(function, value);
    (is_linear && is_exact()).then(|| (op, inst.args[0], inst.args[1]))
}

fn extended(function: &Function, value: Value) -> Option<Value> {
    let inst = &function.values[value];
    let keeps_sign = match inst.op {
        Op::Cast(CastOp::SExt) => true,
        Op::Cast(CastOp::ZExt) => is_non_negative(function, inst.args[0]),
        _ => false,
    };
    keeps_sign.then(|| inst.args[0])
}

fn constant_part(function: &Function, value: Value, depth: u32) -> i64 {
    if let Some(bits) = function.as_constant(value) {
        return function.type_of(value).signed(bits);
    }
    let part = |operand| constant_part(function, operand, depth - 1);
    match (linear(function, value), extended(function, value)) {
        _ if depth <= 1 => 0,
        (Some((BinaryOp::Add, a, b)), _) => part(a).wrapping_add(part(b)),
        (Some((BinaryOp::Sub, a, b)), _) => part(a).wrapping_sub(part(b)),
        (Some((_, a, b)), _) => part(a).wrapping_mul(part(b)),
        (_, Some(narrow)) => part(narrow),
        _ => 0,
    }
}

impl Folder<'_> {
    /// An `i64` as a value plus a constant.
    pub(super) fn split_offset(&mut self, offset: Value) -> (Value, i64) {
        match constant_part(self.function, offset, DEPTH) {
            0 => (offset, 0),
            bytes => (self.variable_part(offset, DEPTH), bytes),
        }
    }

    /// `value` less its constant part, worked out in 64 bits.
    fn variable_part(&mut self, value: Value, depth: u32) -> Value {
        if constant_part(self.function, value, depth) == 0 {
            return self.resize(value, Type::I64, CastOp::SExt);
        }
        match (linear(self.function, value), extended(self.function, value)) {
            (Some((op, a, b)), _) => {
                let a = self.variable_part(a, depth - 1);
                let b = match op {
                    BinaryOp::Mul => self.resize(b, Type::I64, CastOp::SExt),
                    _ => self.variable_part(b, depth - 1),
                };
                self.binary(op, a, b)
            }
            (_, Some(narrow)) => self.variable_part(narrow, depth - 1),
            _ => self.function.constant(Type::I64, 0),
        }
    }
}
