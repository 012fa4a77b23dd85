//! The builtins that compute with numbers.

use num_bigint::BigInt;
use num_traits::Signed;
use ptxlens_ir::{BinaryOp, UnaryOp};
use ptxlens_lowering::{Int, Scalar, float, integer};
use rustc_apfloat::{Float, Round};

use super::Use;
use crate::model::{Const, IntType, Shape, Type, TypeKind};
use crate::real;
use crate::sema::value::Val;
use crate::sema::{Outcome, Sema};
use crate::syntax::tree::{Arithmetic, Operator, Overflow};

/// A function of the math library, by its name in C.
fn evaluate(name: &str, args: &[f64]) -> Option<f64> {
    type Unary = fn(f64) -> f64;
    let unary: [(&str, Unary); 20] = [
        ("sin", f64::sin),
        ("cos", f64::cos),
        ("tan", f64::tan),
        ("exp", f64::exp),
        ("exp2", f64::exp2),
        ("log", f64::ln),
        ("log2", f64::log2),
        ("log10", f64::log10),
        ("asin", f64::asin),
        ("acos", f64::acos),
        ("atan", f64::atan),
        ("sinh", f64::sinh),
        ("cosh", f64::cosh),
        ("tanh", f64::tanh),
        ("asinh", f64::asinh),
        ("acosh", f64::acosh),
        ("atanh", f64::atanh),
        ("cbrt", f64::cbrt),
        ("expm1", f64::exp_m1),
        ("log1p", f64::ln_1p),
    ];
    match (name, args) {
        ("pow", &[x, y]) => Some(x.powf(y)),
        ("atan2", &[y, x]) => Some(y.atan2(x)),
        ("hypot", &[x, y]) => Some(x.hypot(y)),
        ("ldexp", &[x, n]) => Some(real::to_f64(real::from_f64(x).scalbn(n as i32))),
        (_, &[x]) => unary.iter().find(|entry| entry.0 == name).map(|entry| entry.1(x)),
        _ => None,
    }
}

impl<'db> Sema<'db> {
    pub(super) fn numeric(&mut self, Use { name, args, want }: Use<'db>) -> Outcome<Option<Val>> {
        Ok(Some(match name {
            "divExact" => self.combine(Arithmetic::DivExact, args)?,
            "divFloor" => self.combine(Arithmetic::DivFloor, args)?,
            "divCeil" => self.combine(Arithmetic::DivCeil, args)?,
            "divTrunc" => self.combine(Arithmetic::DivTrunc, args)?,
            "mod" => self.combine(Arithmetic::Mod, args)?,
            "rem" => self.combine(Arithmetic::Rem, args)?,
            "min" | "max" => {
                let values = self.each_value(args)?;
                self.extreme(if name == "min" { Arithmetic::Min } else { Arithmetic::Max }, values)?
            }
            "shlExact" | "shrExact" => {
                let op = if name == "shlExact" { Arithmetic::Shl(Overflow::Illegal) } else { Arithmetic::Shr };
                self.expr(&args[0], None)
                    .and_then(|value| self.operate(Operator::Arithmetic(op), value, &args[1], None))?
            }
            "addWithOverflow" | "subWithOverflow" | "mulWithOverflow" | "shlWithOverflow" => {
                self.with_overflow(&name[..3], args)?
            }
            "abs" => self
                .expr(&args[0], None)
                .and_then(|value| self.lanewise([value], |sema, [lane]| sema.absolute(lane)))?,
            "clz" | "ctz" | "popCount" | "byteSwap" | "bitReverse" => self
                .expr(&args[0], None)
                .and_then(|value| self.lanewise([value], |sema, [lane]| sema.on_bits(name, lane)))?,
            "mulAdd" => {
                let ty = self.type_expr(&args[0])?;
                let operands = [self.typed(&args[1], ty)?, self.typed(&args[2], ty)?, self.typed(&args[3], ty)?];
                self.lanewise(operands, Self::multiply_add)?
            }
            "sqrt" | "sin" | "cos" | "tan" | "exp" | "exp2" | "log" | "log2" | "log10" | "floor" | "ceil" | "trunc"
            | "round" => {
                let want = want.map(Type::innermost);
                let value = self.expr(&args[0], want.filter(|ty| ty.lane().is_float()))?;
                let whole = want
                    .map(Type::lane)
                    .filter(|ty| ty.is_integer() && matches!(name, "floor" | "ceil" | "trunc" | "round"));
                self.lanewise([value], |sema, [lane]| {
                    let result = sema.on_real(name, lane)?;
                    whole.map_or(Ok(result.clone()), |ty| sema.cast_number("intFromFloat", result, ty))
                })?
            }
            "libraryMath" => {
                let (function, values) = (self.text(&args[0])?, self.each_value(&args[1..])?);
                self.math(&function, &values)?
            }
            "libraryDecimal" => Const::string(self.constant(&args[0], None)?.to_string().as_bytes()).into(),
            _ => return Ok(None),
        }))
    }

    fn on_real(&mut self, name: &str, mut value: Val) -> Outcome<Val> {
        if *value.ty == TypeKind::ComptimeInt {
            value = self.coerce(value, TypeKind::ComptimeFloat.into())?;
        }
        if !value.ty.is_float() {
            fail!(self, TypeMismatch, "`@{name}` expected a float, found `{}`", value.ty);
        }
        let (op, round) = match name {
            "sqrt" => return self.on_float(value, UnaryOp::Sqrt, real::sqrt),
            "floor" => (UnaryOp::Floor, Round::TowardNegative),
            "ceil" => (UnaryOp::Ceil, Round::TowardPositive),
            "trunc" => (UnaryOp::Trunc, Round::TowardZero),
            "round" if value.is_known() => (UnaryOp::Rint, Round::NearestTiesToAway),
            // zig leaves this one to LLVM, which has an instruction for it.
            "exp2" if !value.is_known() && *value.ty != TypeKind::Float(64) => {
                return self.intrinsic("llvm.exp2", &[value.clone()], value.ty);
            }
            _ => return self.math(name, &[value]),
        };
        self.on_float(value, op, |x| real::integral(x, round))
    }

    /// The result has the first argument's type.
    fn math(&mut self, name: &str, args: &[Val]) -> Outcome<Val> {
        let ty = args[0].ty;
        let known: Option<Vec<f64>> = args.iter().map(|arg| real::of(&arg.known()?).map(real::to_f64)).collect();
        if let Some(result) = known.and_then(|known| evaluate(name, &known)) {
            return Ok(real::rounded(ty, real::from_f64(result)).into());
        }
        let (float, _) = self.float(&args[0])?;
        let registers = args.iter().map(|arg| self.register(arg)).collect::<Outcome<Vec<_>>>()?;
        Ok(Val::scalar(ty, Scalar::Float(float, float::math(&mut self.b, self.options, float, name, &registers))))
    }

    fn multiply_add(&mut self, operands: [Val; 3]) -> Outcome<Val> {
        let ty = operands[0].ty;
        if let ([Some(x), Some(y), Some(z)], true) =
            (operands.each_ref().map(|value| real::of(&value.known()?)), ty.is_float())
        {
            return Ok(real::rounded(ty, x.mul_add(y, z).value).into());
        }
        let ((float, x), (_, y), (_, z)) =
            (self.float(&operands[0])?, self.float(&operands[1])?, self.float(&operands[2])?);
        Ok(Val::scalar(ty, Scalar::Float(float, float::fma(&mut self.b, self.options, float, [x, y, z]))))
    }

    fn absolute(&mut self, value: Val) -> Outcome<Val> {
        let ty = value.ty.as_int().filter(|int| int.signed).map_or(value.ty, |int| Type::unsigned(int.bits));
        match value.as_int() {
            _ if ty.is_float() => self.on_float(value, UnaryOp::FAbs, Float::abs),
            _ if !ty.is_integer() => fail!(self, TypeMismatch, "`@abs` expected a number, found `{ty}`"),
            Some(number) => Ok(Const::int(ty, number.abs()).into()),
            None if ty == value.ty => Ok(value),
            None => self.int(&value).map(|int| Val::scalar(ty, integer::abs(&mut self.b, &int))),
        }
    }

    fn on_bits(&mut self, name: &str, value: Val) -> Outcome<Val> {
        let Some(int) = value.ty.as_int().filter(|int| name != "byteSwap" || int.bits % 8 == 0) else {
            fail!(self, TypeMismatch, "`@{name}` cannot take a `{}`", value.ty)
        };
        let ty = if matches!(name, "byteSwap" | "bitReverse") {
            value.ty
        } else {
            Type::fitting(&BigInt::ZERO, &int.bits.into())
        };
        if let Some(number) = value.as_int() {
            let (bits, width) = (IntType { signed: false, ..int }.wrap(number.clone()), u64::from(int.bits));
            let moved = |source: &dyn Fn(u64) -> u64| {
                (0..width).filter(|&bit| bits.bit(source(bit))).map(|bit| BigInt::from(1) << bit).sum()
            };
            let result = match name {
                "clz" => (width - bits.bits()).into(),
                "ctz" => bits.trailing_zeros().unwrap_or(width).into(),
                "popCount" => bits.magnitude().count_ones().into(),
                "byteSwap" => int.wrap(moved(&|bit| width - 8 - bit / 8 * 8 + bit % 8)),
                _ => int.wrap(moved(&|bit| width - 1 - bit)),
            };
            return Ok(Const::int(ty, result).into());
        }
        let operation = match name {
            "clz" => integer::leading_zeros,
            "ctz" => integer::trailing_zeros,
            "popCount" => integer::population,
            "byteSwap" => integer::swap_bytes,
            _ => integer::reverse_bits,
        };
        let (operand, bits) = (self.int(&value)?, self.bit_size(ty)?);
        let result = operation(&mut self.b, &operand);
        Ok(Val::scalar(ty, integer::resize(&mut self.b, &result, bits, false)))
    }

    fn with_overflow(&mut self, name: &str, args: &'db [crate::syntax::tree::Expr]) -> Outcome<Val> {
        let (op, exact) = match name {
            "add" => (BinaryOp::Add, Arithmetic::Add(Overflow::Illegal)),
            "sub" => (BinaryOp::Sub, Arithmetic::Sub(Overflow::Illegal)),
            "mul" => (BinaryOp::Mul, Arithmetic::Mul(Overflow::Illegal)),
            _ => (BinaryOp::Shl, Arithmetic::Shl(Overflow::Illegal)),
        };
        let left = self.expr(&args[0], None)?;
        let operands = match op {
            BinaryOp::Shl => [left.clone(), self.wanted(&args[1], crate::sema::expr::shift_type(exact, left.ty))?],
            _ => self.expr(&args[1], None).and_then(|right| self.vector_peers(left, right))?,
        };
        let (ty, flag_type, mut flags) = (operands[0].ty, Type::unsigned(1), Vec::new());
        let Some(int) = ty.lane().as_int() else {
            fail!(self, TypeMismatch, "only an integer of a fixed width overflows, not a `{ty}`")
        };
        let wrapped = self.lanewise(operands, |sema, [x, y]| {
            if let Some((a, b)) = x.as_int().zip(y.as_int()) {
                let result = sema
                    .fold(exact, Const::number(a.clone()), Const::number(b.clone()))
                    .and_then(|result| sema.defined_int(&result))?;
                flags.push(Const::int(flag_type, u8::from(!int.holds(&result))).into());
                return Ok(Const::int(x.ty, int.wrap(result)).into());
            }
            let (a, b) = (
                sema.int(&x)?,
                if y.as_int().is_some_and(|n| n.bits() == 0) {
                    Int::constant(&mut sema.b, int.bits, 0)
                } else {
                    sema.resized(&y, int.bits)?
                },
            );
            let (result, flag) = integer::with_overflow(&mut sema.b, op, int.signed, &a, &b);
            flags.push(Val::scalar(flag_type, Int::new(1, flag)));
            Ok(Val::scalar(x.ty, result))
        })?;
        let flag = if ty.lanes().is_some() { self.assemble(ty.with_lane(flag_type), flags)? } else { flags.remove(0) };
        self.assemble(TypeKind::Anonymous(Shape::tuple([ty, flag.ty])).into(), vec![wrapped, flag])
    }
}
