//! The operations that only compute, a lane at a time.

use ptxlens_ir::{self as ir, BinaryOp, Condition, UnaryOp};
use ptxlens_lowering::{Int, Kind, Scalar, float, integer};
use ptxlens_source::{Code, Finding};

use super::values::{kind_of, kinds_of};
use super::{Lowerer, Parts};
use crate::faults::Outcome;
use crate::tree::{Conversion, Operand, Operation};
use crate::types::{Type, space_of};

impl Lowerer<'_> {
    pub(super) fn operation(&mut self, operation: &Operation, ty: Type) -> Outcome<Parts> {
        let options = self.options;
        match operation {
            &Operation::Binary { op, no_wrap, ref operands } => {
                self.pairwise(operands, |l, x, y| l.binary(op, no_wrap, x, y))
            }
            Operation::Remainder(operands) => self.pairwise(operands, |l, x, y| match *x {
                Scalar::Float(format, x) => {
                    Scalar::Float(format, float::remainder(&mut l.b, options, format, x, y.value()))
                }
                _ => x.clone(),
            }),
            Operation::Negate(operand) => self.each(operand, |l, lane| match lane {
                Scalar::Float(format, x) => {
                    Ok(Scalar::Float(format, float::unary(&mut l.b, options, format, UnaryOp::FNeg, x)))
                }
                other => Ok(other),
            }),
            Operation::Compare(test, operands) => {
                self.pairwise(operands, |l, x, y| Int::new(1, l.compare(*test, operands[0].ty.lane(), x, y)).into())
            }
            Operation::Convert(conversion, operand) => self.convert(*conversion, operand, ty),
            Operation::Select([tests, then, otherwise]) => {
                let (tests, then, otherwise) = (self.value(tests)?, self.value(then)?, self.value(otherwise)?);
                let lanes = then.iter().zip(&otherwise).zip(tests.iter().cycle());
                Ok(lanes.map(|((x, y), test)| Scalar::select(&mut self.b, test.value(), x, y)).collect())
            }
            Operation::Freeze(operand) => self.value(operand),
            Operation::Address { base, offset, steps } => self.element_address(base, *offset, steps, ty),
            &Operation::ExtractValue { ref from, first } => {
                Ok(self.value(from)?[first as usize..][..ty.scalars as usize].to_vec())
            }
            &Operation::InsertValue { ref into, ref member, first } => {
                let (mut whole, member) = (self.value(into)?, self.value(member)?);
                whole[first as usize..][..member.len()].clone_from_slice(&member);
                Ok(whole)
            }
            Operation::ExtractElement([vector, index]) => {
                let (lanes, index) = (self.value(vector)?, self.lane_index(index)?);
                if let Some(known) = self.b.as_constant(index) {
                    return Ok(vec![lanes.get(known as usize).unwrap_or(&lanes[0]).clone()]);
                }
                let choose = |so_far, (number, lane)| self.if_index_is(index, number, lane, &so_far);
                Ok(vec![(1..).zip(&lanes[1..]).fold(lanes[0].clone(), choose)])
            }
            Operation::InsertElement([vector, new, index]) => {
                let (lanes, new, index) = (self.value(vector)?, self.scalar(new)?, self.lane_index(index)?);
                Ok((0..).zip(&lanes).map(|(number, old)| self.if_index_is(index, number, &new, old)).collect())
            }
            Operation::Shuffle([first, second], mask) => {
                let lanes = [self.value(first)?, self.value(second)?].concat();
                Ok(mask.iter().map(|choice| lanes[choice.unwrap_or(0) as usize].clone()).collect())
            }
        }
    }

    fn each(
        &mut self,
        operand: &Operand,
        mut lane: impl FnMut(&mut Self, Scalar) -> Outcome<Scalar>,
    ) -> Outcome<Parts> {
        self.value(operand)?.into_iter().map(|value| lane(self, value)).collect()
    }

    fn pairwise(
        &mut self,
        [left, right]: &[Operand; 2],
        mut lane: impl FnMut(&mut Self, &Scalar, &Scalar) -> Scalar,
    ) -> Outcome<Parts> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        Ok(left.iter().zip(&right).map(|(x, y)| lane(self, x, y)).collect())
    }

    pub(super) fn binary(&mut self, op: BinaryOp, no_wrap: bool, left: &Scalar, right: &Scalar) -> Scalar {
        let b = &mut self.b;
        match (left, right) {
            (Scalar::Int(x), Scalar::Int(y)) if no_wrap && matches!(x.bits, 32 | 64) => {
                Int::new(x.bits, b.binary_no_wrap(op, x.low(), y.low())).into()
            }
            (Scalar::Int(x), Scalar::Int(y)) => integer::binary(b, op, x, y).into(),
            (&Scalar::Float(format, x), y) => {
                Scalar::Float(format, float::binary(b, self.options, format, op, x, y.value()))
            }
            _ => left.clone(),
        }
    }

    fn compare(&mut self, test: Result<Condition, bool>, ty: Type, left: &Scalar, right: &Scalar) -> ir::Value {
        match (test, left) {
            (Err(answer), _) => self.b.constant(ir::Type::I1, answer.into()),
            (Ok(test), &Scalar::Float(format, x)) => {
                float::compare(&mut self.b, self.options, format, test, x, right.value())
            }
            (Ok(test), &Scalar::Pointer(x)) if super::values::window_of(ty).is_none() => {
                self.b.compare(test, x, right.value())
            }
            (Ok(test), _) => {
                let (x, y) = (self.bits_of(left, ty), self.bits_of(right, ty));
                integer::compare(&mut self.b, test, &x, &y)
            }
        }
    }

    fn lane_index(&mut self, index: &Operand) -> Outcome<ir::Value> {
        let index = self.int(index)?;
        Ok(integer::resize(&mut self.b, &index, 32, false).low())
    }

    fn if_index_is(&mut self, index: ir::Value, number: u64, then: &Scalar, otherwise: &Scalar) -> Scalar {
        if let Some(known) = self.b.as_constant(index) {
            return if known == number { then } else { otherwise }.clone();
        }
        let is_it = self.b.compare_constant(Condition::Eq, index, number);
        Scalar::select(&mut self.b, is_it, then, otherwise)
    }

    fn convert(&mut self, conversion: Conversion, operand: &Operand, to: Type) -> Outcome<Parts> {
        let (from, options, kind) = (operand.ty, self.options, kind_of(to.lane(), self.b.site())?);
        if from == to || from.lane().is_pointer() && from.lane() == to.lane() {
            return self.value(operand);
        }
        if from.scalars != to.scalars {
            let bits = self.value(operand)?.iter().map(|lane| self.bits_of(lane, from.lane())).collect::<Vec<_>>();
            return self.unpacked(&bits, to);
        }
        self.each(operand, |l, lane| {
            let b = &mut l.b;
            Ok(match (conversion, &lane, kind) {
                (Conversion::Resize { signed }, Scalar::Int(x), _) => integer::resize(b, x, kind.bits(), signed).into(),
                (Conversion::FloatToFloat, &Scalar::Float(from, x), Kind::Float(to)) => {
                    Scalar::Float(to, float::convert(b, options, x, from, to))
                }
                (Conversion::FloatToInt { signed }, &Scalar::Float(from, x), _) => {
                    integer::from_float(b, options, x, from, signed, kind.bits()).into()
                }
                (Conversion::IntToFloat { signed }, Scalar::Int(x), Kind::Float(to)) => {
                    Scalar::Float(to, integer::to_float(b, options, x, signed, to))
                }
                (Conversion::Space, ..) => l.change_space(lane.value(), from.lane(), to.lane()),
                _ => {
                    let bits = l.bits_of(&lane, from.lane());
                    l.of_bits(&bits, to.lane())?
                }
            })
        })
    }

    fn change_space(&mut self, pointer: ir::Value, from: Type, to: Type) -> Scalar {
        let [old, Some(new)] = [from, to].map(|ty| ty.address_space().and_then(space_of)) else {
            return Scalar::Pointer(pointer);
        };
        let offset = match old {
            None => self.b.to_space(new, pointer),
            Some(old) => {
                let (old, new) = (old.name(), new.name());
                let message = format!(
                    "`.{old}` and `.{new}` memory do not overlap, so no pointer can be cast from one to the other"
                );
                self.b.report(Finding::new(Code::SpaceMismatch, self.b.site(), message));
                self.b.trap();
                self.b.undef(ir::Type::I64)
            }
        };
        Scalar::Pointer(self.b.from_space(new, offset))
    }

    fn element_address(&mut self, base: &Operand, offset: i64, steps: &[(Operand, u64)], ty: Type) -> Outcome<Parts> {
        let count = kinds_of(ty, base.at)?.len();
        let mut pointers: Vec<_> = self.value(base)?.iter().map(Scalar::value).cycle().take(count).collect();
        for (index, stride) in steps {
            for (pointer, index) in pointers.iter_mut().zip(self.value(index)?.iter().cycle()) {
                let index = index.to_bits(&mut self.b);
                let index = integer::resize(&mut self.b, &index, 64, true).low();
                let bytes = self.b.binary_constant(BinaryOp::Mul, index, *stride);
                *pointer = self.b.ptr_add(*pointer, bytes);
            }
        }
        Ok(pointers.into_iter().map(|pointer| Scalar::Pointer(self.b.ptr_offset(pointer, offset))).collect())
    }
}
