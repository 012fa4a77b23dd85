//! Scalar prvalues, and expressions that are evaluated for their effects.

use ptxlens_ir::{self as ir, BinaryOp, Block, CastOp, Condition, UnaryOp, Value};

use super::{Lowerer, scalar_type};
use crate::model::{Expr, ExprKind, Literal, Type};
use crate::sema::Res;

fn binary_op(operator: &str, ty: Type) -> BinaryOp {
    use BinaryOp::*;
    let (float, signed, unsigned) = match operator {
        "+" => (FAdd, Add, Add),
        "-" => (FSub, Sub, Sub),
        "*" => (FMul, Mul, Mul),
        "/" => (FDiv, SDiv, UDiv),
        "%" => (SRem, SRem, URem),
        "&" => (And, And, And),
        "|" => (Or, Or, Or),
        "^" => (Xor, Xor, Xor),
        "<<" => (Shl, Shl, Shl),
        _ => (SShr, SShr, UShr),
    };
    by_type(ty, float, signed, unsigned)
}

fn condition(operator: &str, ty: Type) -> Condition {
    use Condition::*;
    let (float, signed, unsigned) = match operator {
        "==" => (FEq, Eq, Eq),
        "!=" => (FNeu, Ne, Ne),
        "<" => (FLt, SLt, ULt),
        "<=" => (FLe, SLe, ULe),
        ">" => (FGt, SGt, UGt),
        _ => (FGe, SGe, UGe),
    };
    by_type(ty, float, signed, unsigned)
}

fn by_type<T>(ty: Type, float: T, signed: T, unsigned: T) -> T {
    match (ty.is_floating(), ty.is_signed()) {
        (true, _) => float,
        (_, true) => signed,
        _ => unsigned,
    }
}

impl Lowerer<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Res<Value> {
        let ty = scalar_type(expr.ty);
        match expr.literal() {
            Some(Literal::Int(value)) if expr.ty.is_wide() => Ok(self.wide_constant(value)),
            Some(Literal::Int(value)) => Ok(self.builder.constant(ty, value as u64)),
            Some(Literal::Float(bits)) => Ok(self.builder.float(ty, f64::from_bits(bits))),
            None => self.within(expr, |lowerer| lowerer.computed_value(expr, ty)),
        }
    }

    fn computed_value(&mut self, expr: &Expr, ty: ir::Type) -> Res<Value> {
        if let Some(value) = self.wide_operation(expr)? {
            return Ok(value);
        }
        Ok(match &*expr.kind {
            ExprKind::Load(place) => {
                self.note_access(place);
                let (place, stored) = match &*place.kind {
                    ExprKind::Assign { place, value } => self.assign(place, value)?,
                    ExprKind::Update { .. } => self.update(place)?,
                    _ => (self.place(place)?, None),
                };
                stored.filter(|_| place.bits.is_none()).unwrap_or_else(|| self.load(place, expr.ty))
            }
            ExprKind::AddressOf(place) => self.place(place)?.address,
            ExprKind::This => self.this.unwrap_or_else(|| self.runtime_object("this")),
            ExprKind::Bound(index) => {
                self.bound.last().map_or_else(|| self.not_constant("its value"), |values| Ok(values[*index]))?
            }
            ExprKind::Retype(inner) => self.value(inner)?,
            ExprKind::Cast(operand) => {
                let value = self.value(operand)?;
                self.cast(value, operand.ty, expr.ty)
            }
            ExprKind::Unary(operator, operand) => {
                let op = if *operator == "-" {
                    by_type(expr.ty, UnaryOp::FNeg, UnaryOp::Neg, UnaryOp::Neg)
                } else {
                    UnaryOp::Not
                };
                let operand = self.value(operand)?;
                self.builder.unary(op, operand)
            }
            ExprKind::Binary(operator, left, right) => {
                let (op, left, mut right) = (binary_op(operator, expr.ty), self.value(left)?, self.value(right)?);
                if self.builder.type_of(right) != ty {
                    right = self.builder.resize(right, ty, false);
                }
                if expr.ty.is_signed() {
                    self.builder.binary_no_wrap(op, left, right)
                } else {
                    self.builder.binary(op, left, right)
                }
            }
            ExprKind::Compare(operator, left, right) => {
                let (a, b) = (self.value(left)?, self.value(right)?);
                self.builder.compare(condition(operator, left.ty), a, b)
            }
            ExprKind::Offset { pointer, index, scale } => {
                let (pointer, count) = (self.value(pointer)?, self.value(index)?);
                if let Some(count) = index.as_integer() {
                    return Ok(self.builder.ptr_offset(pointer, (count as i64).wrapping_mul(*scale)));
                }
                let (count, step) = (
                    self.builder.resize(count, ir::Type::I64, index.ty.is_signed()),
                    self.builder.int(ir::Type::I64, *scale),
                );
                let bytes = if *scale == 1 { count } else { self.builder.binary(BinaryOp::Mul, count, step) };
                self.builder.ptr_add(pointer, bytes)
            }
            ExprKind::Distance { left, right, scale } => self.distance(left, right, *scale)?,
            ExprKind::Conditional(test, then, otherwise) => self.select(test, [then, otherwise], ty, Self::value)?,
            ExprKind::Comma(first, last) => self.effect(first).and_then(|()| self.value(last))?,
            ExprKind::Update { .. } => self.update(expr)?.1.unwrap_or_else(|| self.builder.undef(ty)),
            ExprKind::Let { values, body } => self.with_values(values, |lowerer| lowerer.value(body))?,
            ExprKind::Statements(statements, Some(last)) => {
                self.statement_expression(statements, |lowerer| lowerer.value(last))?
            }
            ExprKind::Emplace { pointer, init } => {
                let place = super::Place::new(self.value(pointer)?, self.cx.align_of(init.ty)?);
                self.initialize(init, place)?;
                place.address
            }
            ExprKind::Call { .. } | ExprKind::Intrinsic(..) => {
                self.call(expr, None)?.unwrap_or_else(|| self.builder.undef(ty))
            }
            ExprKind::Aggregate { .. } | ExprKind::CopyOf(_) => {
                let place = self.temporary(expr.ty)?;
                self.initialize(expr, place)?;
                self.load(place, expr.ty)
            }
            _ => return self.here().unsupported("this expression as a value"),
        })
    }

    fn distance(&mut self, left: &Expr, right: &Expr, scale: u64) -> Res<Value> {
        let [left, right] = [self.value(left)?, self.value(right)?]
            .map(|pointer| self.builder.cast(CastOp::PtrToInt, pointer, ir::Type::I64));
        let bytes = self.builder.binary(BinaryOp::Sub, left, right);
        // The division is exact, so a shift needs no rounding.
        let (op, operand) = if scale.is_power_of_two() {
            (BinaryOp::SShr, scale.trailing_zeros().into())
        } else {
            (BinaryOp::SDiv, scale)
        };
        let operand = self.builder.constant(ir::Type::I64, operand);
        Ok(self.builder.binary(op, bytes, operand))
    }

    pub(super) fn cast(&mut self, value: Value, from: Type, to: Type) -> Value {
        let (source, target) = (scalar_type(from), scalar_type(to));
        let op = match (source, target) {
            _ if source == target => return value,
            (_, ir::Type::I1) => {
                let zero = self.builder.constant(source, 0);
                return self.builder.compare(condition("!=", from), value, zero);
            }
            (ir::Type::F32, ir::Type::F64) => CastOp::FpExt,
            (ir::Type::F64, ir::Type::F32) => CastOp::FpTrunc,
            (ir::Type::Ptr, _) => CastOp::PtrToInt,
            (_, ir::Type::Ptr) => {
                let wide = self.builder.resize(value, ir::Type::I64, from.is_signed());
                return self.builder.cast(CastOp::IntToPtr, wide, target);
            }
            (ir::Type::I1, _) if target.is_float() => {
                let (one, zero) = (self.builder.float(target, 1.0), self.builder.float(target, 0.0));
                return self.builder.select(value, one, zero);
            }
            _ if source.is_float() => by_type(to, CastOp::FpToSi, CastOp::FpToSi, CastOp::FpToUi),
            _ if target.is_float() => by_type(from, CastOp::SiToFp, CastOp::SiToFp, CastOp::UiToFp),
            _ => return self.builder.resize(value, target, from.is_signed()),
        };
        self.builder.cast(op, value, target)
    }

    pub(super) fn binding<T>(&mut self, values: Vec<Value>, lower: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        self.bound.push(values);
        let outcome = lower(self);
        self.bound.pop();
        outcome
    }

    pub(super) fn with_values<T>(&mut self, values: &[Expr], lower: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let values = self.values(values)?;
        self.binding(values, lower)
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> Res<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    /// Jumps on a `bool`, with `&&`, `||` and `!` as control flow.
    pub(super) fn branch_on(&mut self, test: &Expr, then: Block, otherwise: Block) -> Res<()> {
        self.within(test, |lowerer| {
            match &*test.kind {
                ExprKind::Literal(literal) => lowerer.builder.jump(if literal.is_zero() { otherwise } else { then }),
                ExprKind::Unary("!", inner) => lowerer.branch_on(inner, otherwise, then)?,
                ExprKind::Conditional(first, if_true, if_false) => {
                    let arms = [if_true, if_false].map(|arm| match arm.literal() {
                        Some(literal) => (if literal.is_zero() { otherwise } else { then }, None),
                        None => (lowerer.builder.create_block(), Some(arm)),
                    });
                    lowerer.branch_on(first, arms[0].0, arms[1].0)?;
                    for (block, arm) in arms.into_iter().filter_map(|(block, arm)| Some((block, arm?))) {
                        lowerer.builder.switch_to(block);
                        lowerer.conditionally(|lowerer| lowerer.branch_on(arm, then, otherwise))?;
                    }
                }
                _ => {
                    let value = lowerer.value(test)?;
                    lowerer.builder.branch(value, then, otherwise);
                }
            }
            Ok(())
        })
    }

    fn conditionally(&mut self, lower: impl FnOnce(&mut Self) -> Res<()>) -> Res<()> {
        self.conditional_depth += 1;
        let outcome = lower(self);
        self.conditional_depth -= 1;
        outcome
    }

    /// Lowers one arm or the other, and goes on after both.
    pub(super) fn either(
        &mut self,
        test: &Expr,
        arms: [&Expr; 2],
        mut lower: impl FnMut(&mut Self, &Expr) -> Res<()>,
    ) -> Res<()> {
        let [then, otherwise, after] = [(); 3].map(|()| self.builder.create_block());
        self.branch_on(test, then, otherwise)?;
        for (block, arm) in [then, otherwise].into_iter().zip(arms) {
            self.builder.switch_to(block);
            self.conditionally(|lowerer| lower(lowerer, arm))?;
            self.builder.jump(after);
        }
        self.builder.switch_to(after);
        Ok(())
    }

    pub(super) fn select(
        &mut self,
        test: &Expr,
        arms: [&Expr; 2],
        ty: ir::Type,
        lower: impl Fn(&mut Self, &Expr) -> Res<Value>,
    ) -> Res<Value> {
        let result = self.builder.create_variable(ty);
        self.either(test, arms, |lowerer, arm| lower(lowerer, arm).map(|value| lowerer.builder.set(result, value)))?;
        Ok(self.builder.get(result))
    }

    pub(super) fn effect(&mut self, expr: &Expr) -> Res<()> {
        self.within(expr, |lowerer| match &*expr.kind {
            ExprKind::Literal(_)
            | ExprKind::Constant { .. }
            | ExprKind::Local(_)
            | ExprKind::Unavailable(_)
            | ExprKind::Variable(_)
            | ExprKind::Function(_)
            | ExprKind::String(_)
            | ExprKind::RegisterVector(_) => Ok(()),
            ExprKind::Discard(inner) => lowerer.effect(inner),
            ExprKind::Comma(first, last) => lowerer.effect(first).and_then(|()| lowerer.effect(last)),
            ExprKind::Conditional(test, then, otherwise) => lowerer.either(test, [then, otherwise], Self::effect),
            _ if expr.is_glvalue() => lowerer.place(expr).map(drop),
            _ if expr.ty.is_scalar() => lowerer.value(expr).map(drop),
            _ if !expr.ty.is_void() => lowerer.materialize(expr, expr).map(drop),
            ExprKind::Let { values, body } => lowerer.with_values(values, |lowerer| lowerer.effect(body)),
            ExprKind::Statements(statements, _) => lowerer.statement_expression(statements, |_| Ok(())),
            ExprKind::Destroy(object) => {
                lowerer.place(object).and_then(|place| lowerer.destroy(place.address, object.ty))
            }
            _ => lowerer.call(expr, None).map(drop),
        })
    }
}
