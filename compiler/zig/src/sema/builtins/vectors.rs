//! The builtins for vectors.

use std::sync::Arc;

use super::Use;
use crate::model::{Const, Data, Type, TypeKind};
use crate::sema::value::Val;
use crate::sema::{Outcome, Sema};
use crate::syntax::tree::{Arithmetic, Expr, Overflow};

impl<'db> Sema<'db> {
    pub(super) fn on_vectors(&mut self, call: Use<'db>) -> Outcome<Option<Val>> {
        let args = call.args;
        Ok(Some(match call.name {
            "splat" => self.needed(call).and_then(|ty| self.splat(ty, &args[0]))?,
            "reduce" => self.reduce(&args[0], &args[1])?,
            "shuffle" => self.shuffle(args)?,
            "select" => {
                let (element, conditions) = (self.type_expr(&args[0])?, self.expr(&args[1], None)?);
                let len = self.lane_count(&conditions)?;
                let conditions = self.coerce(conditions, Type::bool().vector(len))?;
                let operands = [
                    conditions,
                    self.typed(&args[2], element.vector(len))?,
                    self.typed(&args[3], element.vector(len))?,
                ];
                self.lanewise(operands, |sema, [condition, a, b]| sema.select(&condition, a, b))?
            }
            _ => return Ok(None),
        }))
    }

    fn lane_count(&mut self, value: &Val) -> Outcome<u64> {
        let len = self
            .length(value)?
            .and_then(|len| u64::try_from(len.as_int()?).ok())
            .filter(|_| value.ty.as_pointer().is_none());
        len.map_or_else(|| fail!(self, TypeMismatch, "expected a vector, found `{}`", value.ty), Ok)
    }

    fn splat(&mut self, ty: Type, written: &'db Expr) -> Outcome<Val> {
        let Some((element, len)) = ty.as_sequence() else {
            fail!(self, TypeMismatch, "`@splat` makes a vector or an array, not a `{ty}`")
        };
        let value = self.typed(written, element)?;
        if let (Some(known), TypeKind::Array { sentinel: None, .. }) = (value.known(), &*ty) {
            return Ok(Const { ty, data: Data::Repeat(Arc::new(known)) }.into());
        }
        self.count_steps(len)?;
        self.assemble(ty, vec![value; len as usize])
    }

    fn reduce(&mut self, operation: &'db Expr, written: &'db Expr) -> Outcome<Val> {
        let (name, vector) = (self.choice(operation, "ReduceOp")?, self.expr(written, None)?);
        if vector.ty.lanes().is_none_or(|len| len == 0) {
            fail!(self, TypeMismatch, "expected a vector, found `{}`", vector.ty);
        }
        let overflow = if vector.ty.lane().is_integer() { Overflow::Wrap } else { Overflow::Illegal };
        let op = match name.as_str() {
            "And" => Arithmetic::And,
            "Or" => Arithmetic::Or,
            "Xor" => Arithmetic::Xor,
            "Min" => Arithmetic::Min,
            "Max" => Arithmetic::Max,
            "Add" => Arithmetic::Add(overflow),
            _ => Arithmetic::Mul(overflow),
        };
        let mut lanes = self.elements(&vector)?;
        let first = lanes.remove(0);
        lanes.into_iter().try_fold(first, |so_far, lane| self.arithmetic(op, so_far, lane))
    }

    fn shuffle(&mut self, args: &'db [Expr]) -> Outcome<Val> {
        let (element, mut sources) = (self.type_expr(&args[0])?, Vec::new());
        for written in &args[1..3] {
            let value = self.expr(written, None)?;
            sources.push(if *value.ty == TypeKind::Undefined {
                None
            } else {
                Some(self.lane_count(&value).and_then(|_| self.elements(&value))?)
            });
        }
        let (mask, mut lanes) = (self.constant(&args[3], None)?.into(), Vec::new());
        for index in self.each_element(&mask)? {
            let index = self.coerce(index, Type::int(true, 32))?.as_int().and_then(|index| i32::try_from(index).ok());
            let found =
                index.and_then(|index| Some(sources[usize::from(index < 0)].as_ref()?.get(index.max(!index) as usize)));
            lanes.push(match found {
                Some(Some(lane)) => lane.clone(),
                Some(None) => fail!(self, SpaceOutOfBounds, "the mask names a lane that the vector does not have"),
                None => Const::undefined(element).into(),
            });
        }
        self.listed(element.vector(lanes.len() as u64), lanes)
    }
}
