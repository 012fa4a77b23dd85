//! Integers of 128 bits. The IR has none, so such a value is the address of a temporary that never changes, and the
//! arithmetic is in `ptxlens/int128.h`.

use ptxlens_ir::{self as ir, BinaryOp, Value};

use super::Lowerer;
use super::calls::{abi_param, with_result};
use super::places::Place;
use crate::model::{Expr, ExprKind, Int, Item, Scope, Type};
use crate::outline::{Namespace, names};
use crate::sema::Res;

const SIZE: u32 = 16;

impl Lowerer<'_> {
    fn wide_temporary(&mut self) -> Place {
        let slot = self.builder.create_slot(SIZE, SIZE, names::anonymous());
        Place::new(self.builder.slot_address(slot), SIZE)
    }

    pub(super) fn load_wide(&mut self, place: Place) -> Value {
        let copy = self.wide_temporary().address;
        self.builder.copy(copy, place.address, SIZE, place.align.min(SIZE), place.volatile);
        copy
    }

    /// Stores a scalar of type `ty`, whatever its size.
    pub(super) fn store_as(&mut self, place: Place, value: Value, ty: Type) {
        match ty.is_wide() {
            true => self.builder.copy(place.address, value, SIZE, place.align.min(SIZE), place.volatile),
            false => self.store(place, value),
        }
    }

    fn join_halves(&mut self, halves: [Value; 2]) -> Value {
        let whole = self.wide_temporary();
        for (offset, half) in [0, 8].into_iter().zip(halves) {
            let part = self.part(whole, offset);
            self.store(part, half);
        }
        whole.address
    }

    pub(super) fn wide_constant(&mut self, value: i128) -> Value {
        let halves = [value, value >> 64].map(|half| self.builder.constant(ir::Type::I64, half as u64));
        self.join_halves(halves)
    }

    /// The value of an expression that has a wide operand or result, if that makes it differ from any other.
    pub(super) fn wide_operation(&mut self, expr: &Expr) -> Res<Option<Value>> {
        let by_sign = |operand: &Expr, signed, unsigned| if operand.ty.is_signed() { signed } else { unsigned };
        let (name, operands) = match &*expr.kind {
            ExprKind::Compare(operator, left, right) if left.ty.is_wide() => match *operator {
                "==" => ("equal", vec![left, right]),
                "!=" => ("differ", vec![left, right]),
                "<" => (by_sign(left, "less", "below"), vec![left, right]),
                ">" => (by_sign(left, "greater", "above"), vec![left, right]),
                "<=" => (by_sign(left, "not_greater", "not_above"), vec![left, right]),
                _ => (by_sign(left, "not_less", "not_below"), vec![left, right]),
            },
            ExprKind::Cast(operand) if operand.ty.is_wide() || expr.ty.is_wide() => {
                let value = self.value(operand)?;
                return self.wide_cast(value, operand.ty, expr.ty).map(Some);
            }
            _ if !expr.ty.is_wide() => return Ok(None),
            ExprKind::Unary(operator, operand) => (if *operator == "-" { "negate" } else { "invert" }, vec![operand]),
            ExprKind::Binary(operator, left, right) => {
                let name = match *operator {
                    "+" => "add",
                    "-" => "subtract",
                    "*" => "multiply",
                    "/" => by_sign(left, "signed_quotient", "quotient"),
                    "%" => by_sign(left, "signed_remainder", "remainder"),
                    "&" => "both",
                    "|" => "either",
                    "^" => "one_of",
                    "<<" => "shift_left",
                    _ => by_sign(left, "signed_shift_right", "shift_right"),
                };
                (name, vec![left, right])
            }
            ExprKind::Conditional(test, then, otherwise) => {
                let result = self.wide_temporary();
                self.either(test, [then, otherwise], |lowerer, arm| lowerer.initialize(arm, result))?;
                return Ok(Some(result.address));
            }
            ExprKind::Call { .. } => {
                let result = self.wide_temporary().address;
                return self.call(expr, Some(result)).map(|_| Some(result));
            }
            _ => return Ok(None),
        };
        let args =
            operands.into_iter().map(|operand| Ok((self.value(operand)?, operand.ty))).collect::<Res<Vec<_>>>()?;
        self.call_library(name, &args, expr.ty).map(Some)
    }

    fn wide_cast(&mut self, value: Value, from: Type, to: Type) -> Res<Value> {
        let word = Type::from(Int::ULongLong);
        if from.is_floating() {
            let double = self.cast(value, from, Type::DOUBLE);
            return self.call_library("from_double", &[(double, Type::DOUBLE)], to);
        }
        if !from.is_wide() {
            let low = self.cast(value, from, word);
            let [zero, sign_bit] = [0, 63].map(|bits| self.builder.constant(ir::Type::I64, bits));
            let high = if from.is_signed() { self.builder.binary(BinaryOp::SShr, low, sign_bit) } else { zero };
            return Ok(self.join_halves([low, high]));
        }
        let name = match (to == Type::FLOAT, from.is_signed()) {
            _ if to.is_wide() => return Ok(value),
            _ if to.is_bool() => "is_true",
            _ if !to.is_floating() => {
                let low = self.load(Place::new(value, SIZE), word);
                return Ok(self.cast(low, word, to));
            }
            (true, true) => "signed_to_float",
            (true, false) => "to_float",
            (false, true) => "signed_to_double",
            (false, false) => "to_double",
        };
        self.call_library(name, &[(value, from)], to)
    }

    fn call_library(&mut self, name: &str, args: &[(Value, Type)], result: Type) -> Res<Value> {
        let (cx, namespace) = (self.here(), Namespace::GLOBAL.child("__ptxlens_int128".into()));
        let Some(&id) = cx.visible(namespace, name.into(), None).first() else {
            return cx.unsupported("`__int128` here");
        };
        let symbol = *cx.function_symbol(Item::new(id, Scope::Namespace(namespace)))?;
        let params = args.iter().map(|&(_, ty)| abi_param(cx, ty, false)).collect::<Res<_>>()?;
        let destination = result.is_wide().then(|| self.wide_temporary().address);
        let values: Vec<_> = destination.into_iter().chain(args.iter().map(|&(value, _)| value)).collect();
        let returned = self.builder.call(symbol, with_result(cx, params, result)?, &values);
        Ok(returned.map(|value| self.received(value, result)).or(destination).expect("none of them is void"))
    }
}
