//! The built-in operators and conversions on scalars. Literal operands are folded as the tree is built.

use super::{Res, Sema};
use crate::model::{Category, Expr, ExprKind, Int, Kind, Literal, Type};

fn rounded(value: f64, ty: Type) -> Literal {
    Literal::float(if ty.kind == Kind::Float { (value as f32).into() } else { value })
}

/// The greatest unsigned numbers of 128 bits would fold as negative ones, and are left to the interpreter.
fn foldable(value: &Expr) -> Option<Literal> {
    value.literal().filter(|literal| value.ty.is_signed() || !matches!(literal, Literal::Int(..0)))
}

fn fold_cast(literal: Literal, to: Type) -> Option<Literal> {
    Some(match (literal, to.as_int()) {
        _ if to.is_bool() => Literal::Int((!literal.is_zero()).into()),
        (Literal::Int(value), Some(int)) => Literal::Int(int.wrap(value)),
        (Literal::Int(value), None) if to.kind == Kind::Float => Literal::float((value as f32).into()),
        (Literal::Int(value), None) if to.is_floating() => Literal::float(value as f64),
        (Literal::Int(value), None) => Literal::Int(Int::ULong.wrap(value)),
        (Literal::Float(bits), Some(int)) => {
            let value = f64::from_bits(bits);
            (value.abs() < 1e30 && int.holds(value as i128)).then_some(Literal::Int(value as i128))?
        }
        (Literal::Float(bits), None) => rounded(f64::from_bits(bits), to),
    })
}

fn fold_integers(operator: &str, int: Int, a: i128, b: i128) -> Option<i128> {
    let shift = u32::try_from(b).ok().filter(|&shift| shift < 8 * int.size());
    Some(int.wrap(match operator {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << shift?,
        ">>" => a >> shift?,
        _ => return None,
    }))
}

fn fold_binary(operator: &str, ty: Type, left: Literal, right: Literal) -> Option<Literal> {
    match (left, right) {
        (Literal::Int(a), Literal::Int(b)) => fold_integers(operator, ty.as_int()?, a, b).map(Literal::Int),
        // Rounding the exact `double` result of these four to `float` gives the correctly rounded `float` result.
        (Literal::Float(a), Literal::Float(b)) => {
            let (a, b) = (f64::from_bits(a), f64::from_bits(b));
            let value = match operator {
                "+" => a + b,
                "-" => a - b,
                "*" => a * b,
                _ => a / b,
            };
            // The sign of a computed NaN differs between hosts.
            Some(rounded(if value.is_nan() { f64::NAN } else { value }, ty))
        }
        _ => None,
    }
}

fn fold_comparison(operator: &str, left: Literal, right: Literal) -> bool {
    let ordering = match (left, right) {
        (Literal::Int(a), Literal::Int(b)) => Some(a.cmp(&b)),
        (Literal::Float(a), Literal::Float(b)) => f64::from_bits(a).partial_cmp(&f64::from_bits(b)),
        _ => None,
    };
    ordering.map_or(operator == "!=", |ordering| match operator {
        "==" => ordering.is_eq(),
        "!=" => ordering.is_ne(),
        "<" => ordering.is_lt(),
        "<=" => ordering.is_le(),
        ">" => ordering.is_gt(),
        _ => ordering.is_ge(),
    })
}

pub fn is_comparison(operator: &str) -> bool {
    matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=")
}

impl Sema<'_> {
    /// Converts the scalar prvalue `value`, by whichever conversion exists between the two types.
    pub fn cast_scalar(self, value: Expr, to: Type) -> Expr {
        let to = to.unqualified();
        if value.ty == to {
            return value;
        }
        match foldable(&value).and_then(|literal| fold_cast(literal, to)) {
            Some(literal) => self.literal(literal, to),
            None => self.prvalue(ExprKind::Cast(value), to),
        }
    }

    pub fn promoted_type(self, ty: Type) -> Type {
        match ty.kind {
            Kind::Int(int) => int.promoted().into(),
            Kind::Enum { promoted, .. } if !self.is_scoped_enum(ty) => promoted.into(),
            _ => ty.unqualified(),
        }
    }

    pub fn promote(self, value: Expr) -> Expr {
        let is_narrow_field =
            matches!(&*value.kind, ExprKind::Load(place) if place.bits().is_some_and(|bits| bits.width < 32));
        let ty = if is_narrow_field && self.is_integral(value.ty) { Type::INT } else { self.promoted_type(value.ty) };
        self.cast_scalar(value, ty)
    }

    /// The usual arithmetic conversions.
    pub fn balance(self, left: Expr, right: Expr) -> (Expr, Expr) {
        let floating = [Kind::LongDouble, Kind::Double, Kind::Float].into_iter();
        let common = floating.into_iter().find(|&kind| left.ty.kind == kind || right.ty.kind == kind).map(Type::from);
        if let Some(common) = common {
            return (self.cast_scalar(left, common), self.cast_scalar(right, common));
        }
        let (left, right) = (self.promote(left), self.promote(right));
        let common = left.ty.as_int().zip(right.ty.as_int()).map_or(left.ty, |(a, b)| a.common(b).into());
        (self.cast_scalar(left, common), self.cast_scalar(right, common))
    }

    pub fn is_null_constant(self, expr: &Expr) -> bool {
        expr.ty.kind == Kind::Nullptr
            || matches!(expr.ty.kind, Kind::Int(int) if int.size() >= 4) && expr.as_integer() == Some(0)
    }

    /// Converts two pointers, or a pointer and a null constant, to one type.
    pub fn unify_pointers(self, left: Expr, right: Expr) -> Res<Option<(Expr, Expr)>> {
        let mut targets = vec![left.ty, right.ty];
        if let Some((a, b)) = left.ty.pointee().zip(right.ty.pointee()) {
            targets.extend([a, b].map(|pointee| pointee.qualified(a.cv() | b.cv()).pointer()));
        }
        for target in targets.into_iter().filter(|target| target.is_pointer() || target.kind == Kind::Nullptr) {
            if self.conversion(&left, target, false)?.is_some() && self.conversion(&right, target, false)?.is_some() {
                return Ok(Some((self.convert(left, target)?, self.convert(right, target)?)));
            }
        }
        Ok(None)
    }

    /// `pointer + index`, or with `backward` `pointer - index`.
    pub fn offset_pointer(self, pointer: Expr, index: Expr, backward: bool) -> Res<Expr> {
        let ty = pointer.ty;
        let size = self.pointee_size(ty)? as i64;
        let index = if index.ty.is_wide() { self.cast_scalar(index, self.ptrdiff_type()) } else { self.promote(index) };
        Ok(self.prvalue(ExprKind::Offset { pointer, index, scale: if backward { -size } else { size } }, ty))
    }

    /// As in GNU C++, `void` counts as one byte.
    fn pointee_size(self, pointer: Type) -> Res<u64> {
        pointer.pointee().filter(|pointee| !pointee.is_void()).map_or(Ok(1), |pointee| self.size_of(pointee))
    }

    /// An arithmetic, bitwise or comparison operator on prvalues.
    pub fn scalar_binary(self, operator: &'static str, left: Expr, right: Expr) -> Res<Expr> {
        let (left_type, right_type) = (left.ty, right.ty);
        let both = |test: fn(Self, Type) -> bool| test(self, left_type) && test(self, right_type);
        let operands = match operator {
            "+" | "-" if left_type.is_pointer() && self.is_integral(right_type) => {
                return self.offset_pointer(left, right, operator == "-");
            }
            "+" if right_type.is_pointer() && self.is_integral(left_type) => {
                return self.offset_pointer(right, left, false);
            }
            "-" if left_type.is_pointer() && right_type.is_pointer() => self.unify_pointers(left, right)?,
            "+" | "-" | "*" | "/" => both(Self::is_arithmetic).then(|| self.balance(left, right)),
            "%" | "&" | "|" | "^" => both(Self::is_integral).then(|| self.balance(left, right)),
            "<<" | ">>" => both(Self::is_integral).then(|| {
                let is_count_narrowed = left_type.is_wide() || right_type.is_wide();
                (
                    self.promote(left),
                    if is_count_narrowed { self.cast_scalar(right, Type::INT) } else { self.promote(right) },
                )
            }),
            _ if !is_comparison(operator) => None,
            _ if both(Self::is_arithmetic) => Some(self.balance(left, right)),
            _ if left_type.is_enum() && left_type == right_type => Some((left, right)),
            _ => self.unify_pointers(left, right)?,
        };
        let Some((left, right)) = operands else {
            return self.mismatch(format!("`{operator}` does not apply to `{left_type}` and `{right_type}`"));
        };
        let (ty, literals) = (left.ty, foldable(&left).zip(foldable(&right)));
        if is_comparison(operator) {
            let folded = literals.map(|(a, b)| self.boolean(fold_comparison(operator, a, b)));
            return Ok(folded.unwrap_or_else(|| self.prvalue(ExprKind::Compare(operator, left, right), Type::BOOL)));
        }
        if ty.is_pointer() {
            let scale = self.pointee_size(ty)?;
            return Ok(self.prvalue(ExprKind::Distance { left, right, scale }, self.ptrdiff_type()));
        }
        let folded = literals.and_then(|(a, b)| fold_binary(operator, ty, a, b));
        Ok(self.prvalue(folded.map_or_else(|| ExprKind::Binary(operator, left, right), ExprKind::Literal), ty))
    }

    /// `+`, `-` or `~` on a prvalue.
    pub fn scalar_unary(self, operator: &'static str, operand: Expr) -> Res<Expr> {
        let applies = match operator {
            "~" => self.is_integral(operand.ty),
            _ => self.is_arithmetic(operand.ty) || operator == "+" && operand.ty.is_pointer(),
        };
        if !applies {
            return self.mismatch(format!("`{operator}` does not apply to `{}`", operand.ty));
        }
        let operand = self.promote(operand);
        let ty = operand.ty;
        Ok(match (operator, operand.literal(), ty.as_int()) {
            ("+", ..) => operand,
            ("-", Some(Literal::Int(value)), Some(int)) => self.integer(int.wrap(value.wrapping_neg()), ty),
            (_, Some(Literal::Int(value)), Some(int)) => self.integer(int.wrap(!value), ty),
            (_, Some(Literal::Float(bits)), _) => self.literal(Literal::float(-f64::from_bits(bits)), ty),
            _ => self.prvalue(ExprKind::Unary(operator, operand), ty),
        })
    }

    /// `test ? then : otherwise`, with arms of one type and category.
    pub fn choose_between(self, test: Expr, then: Expr, otherwise: Expr) -> Expr {
        let (ty, category): (Type, Category) = (then.ty, then.category);
        match test.literal() {
            Some(literal) if literal.is_zero() => otherwise,
            Some(_) => then,
            None => self.expr(ExprKind::Conditional(test, then, otherwise), ty, category),
        }
    }

    /// A pointer to the same object's base, or with `downward` to the object that has this base. Null stays null.
    pub fn shift_pointer(self, pointer: Expr, to: Type, offset: u64, downward: bool) -> Res<Expr> {
        if offset == 0 {
            return Ok(self.cast_scalar(pointer, to));
        }
        let bound = self.prvalue(ExprKind::Bound(0), to);
        let index = self.integer(offset.into(), self.ptrdiff_type());
        let shifted = ExprKind::Offset { pointer: bound.clone(), index, scale: if downward { -1 } else { 1 } };
        let test = self.cast_scalar(bound.clone(), Type::BOOL);
        let body = self.choose_between(test, self.prvalue(shifted, to), bound);
        Ok(self.prvalue(ExprKind::Let { values: vec![pointer], body }, to))
    }
}
