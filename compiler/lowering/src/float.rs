//! Floats of the four formats. A target that lacks a 16-bit instruction computes in `f32`, which has more than twice
//! the digits, so rounding again is still correct.

use ptxlens_ir::{BinaryOp, Builder, CastOp, Condition, Param, Signature, Symbol, Type, UnaryOp, Value};
use ptxlens_source::Options;

use crate::ptx::pure;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    Half,
    BFloat,
    Single,
    Double,
}

impl Float {
    /// The 16-bit formats are held as their bits.
    pub fn held_as(self) -> Type {
        match self {
            Float::Half | Float::BFloat => Type::I16,
            Float::Single => Type::F32,
            Float::Double => Type::F64,
        }
    }

    /// As PTX names it.
    pub fn name(self) -> &'static str {
        ["f16", "bf16", "f32", "f64"][self as usize]
    }

    /// How many bits follow the exponent.
    pub fn fraction_bits(self) -> u32 {
        [10, 7, 23, 52][self as usize]
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.held_as().bits() - 1)
    }

    pub fn infinity(self) -> u64 {
        self.sign_bit() - (1 << self.fraction_bits())
    }

    fn is_short(self) -> bool {
        self.held_as() == Type::I16
    }

    /// Whether the target is at least the one given for this 16-bit format.
    fn is_native(self, options: &Options, half_from: u16, bfloat_from: u16) -> bool {
        options.arch.number >= if self == Float::Half { half_from } else { bfloat_from }
    }
}

/// The same number in a format that the IR computes in.
pub(crate) fn widen(b: &mut Builder, float: Float, value: Value) -> Value {
    match float {
        Float::Half => pure(b, "cvt.f32.f16", Type::F32, &[value]),
        Float::BFloat => {
            let wide = b.cast(CastOp::ZExt, value, Type::I32);
            let shifted = b.binary_constant(BinaryOp::Shl, wide, 16);
            b.cast(CastOp::Bitcast, shifted, Type::F32)
        }
        Float::Single | Float::Double => value,
    }
}

/// Rounds what is in the format that [`widen`] gives.
pub(crate) fn narrow(b: &mut Builder, options: &Options, float: Float, value: Value) -> Value {
    match float {
        Float::Half => pure(b, "cvt.rn.f16.f32", Type::I16, &[value]),
        Float::BFloat if options.arch.number >= 80 => pure(b, "cvt.rn.bf16.f32", Type::I16, &[value]),
        Float::BFloat => {
            let bits = b.cast(CastOp::Bitcast, value, Type::I32);
            let kept = b.binary_constant(BinaryOp::UShr, bits, 16);
            let odd = b.binary_constant(BinaryOp::And, kept, 1);
            let carry = b.binary_constant(BinaryOp::Add, odd, 0x7fff);
            let sum = b.binary(BinaryOp::Add, bits, carry);
            let rounded = b.binary_constant(BinaryOp::UShr, sum, 16);
            let (is_nan, nan) = (b.compare(Condition::FUno, value, value), b.constant(Type::I32, 0x7fff));
            let chosen = b.select(is_nan, nan, rounded);
            b.cast(CastOp::Trunc, chosen, Type::I16)
        }
        Float::Single | Float::Double => value,
    }
}

/// Of the two `f32`s around an exact result, the one whose last bit is set. Rounding that to 16 bits is as rounding the
/// exact result. `instruction` has `{}` where its rounding goes.
fn round_to_odd(b: &mut Builder, instruction: &str, operands: &[Value]) -> Value {
    let [below, above] = ["rm", "rp"].map(|mode| pure(b, &instruction.replace("{}", mode), Type::F32, operands));
    let bits = b.cast(CastOp::Bitcast, below, Type::I32);
    let is_odd = b.cast(CastOp::Trunc, bits, Type::I1);
    b.select(is_odd, below, above)
}

/// `op` is one of the IR's operations on floats.
pub fn binary(b: &mut Builder, options: &Options, float: Float, op: BinaryOp, left: Value, right: Value) -> Value {
    use BinaryOp::*;
    let rounding = if options.fmad && op != op.strict() { "" } else { ".rn" };
    let native = match op.strict() {
        _ if !float.is_short() => return b.binary(op, left, right),
        CopySign => {
            let magnitude = unary(b, options, float, UnaryOp::FAbs, left);
            let sign = b.binary_constant(And, right, float.sign_bit());
            return b.binary(Or, magnitude, sign);
        }
        FAddRn if float.is_native(options, 53, 90) => format!("add{rounding}"),
        FSubRn if float.is_native(options, 53, 90) => format!("sub{rounding}"),
        FMulRn if float.is_native(options, 53, 90) => format!("mul{rounding}"),
        FMin if float.is_native(options, 80, 80) => "min".into(),
        FMax if float.is_native(options, 80, 80) => "max".into(),
        strict => {
            let [left, right] = [left, right].map(|value| widen(b, float, value));
            let result = b.binary(strict, left, right);
            return narrow(b, options, float, result);
        }
    };
    pure(b, &format!("{native}.{}", float.name()), Type::I16, &[left, right])
}

/// `FMin` or `FMax`, but a NaN wins.
pub fn extreme_or_nan(b: &mut Builder, options: &Options, float: Float, op: BinaryOp, x: Value, y: Value) -> Value {
    if float != Float::Double && options.arch.number >= 80 {
        return pure(b, &format!("{}.NaN.{}", &op.name()[1..], float.name()), float.held_as(), &[x, y]);
    }
    let (extreme, has_nan) = (binary(b, options, float, op, x, y), compare(b, options, float, Condition::FUno, x, y));
    let nan = b.constant(float.held_as(), float.sign_bit() - 1);
    b.select(has_nan, nan, extreme)
}

/// `op` is one of the IR's operations on floats.
pub fn unary(b: &mut Builder, options: &Options, float: Float, op: UnaryOp, value: Value) -> Value {
    match op {
        UnaryOp::FNeg if float.is_short() => b.binary_constant(BinaryOp::Xor, value, float.sign_bit()),
        UnaryOp::FAbs if float.is_short() => b.binary_constant(BinaryOp::And, value, float.sign_bit() - 1),
        _ => {
            let wide = widen(b, float, value);
            let result = b.unary(op, wide);
            narrow(b, options, float, result)
        }
    }
}

/// `x * y + z`, rounded once.
pub fn fma(b: &mut Builder, options: &Options, float: Float, [x, y, z]: [Value; 3]) -> Value {
    if !float.is_short() {
        return b.fma(x, y, z);
    }
    if float.is_native(options, 53, 80) {
        return pure(b, &format!("fma.rn.{}", float.name()), Type::I16, &[x, y, z]);
    }
    let wide = [x, y, z].map(|value| widen(b, float, value));
    let odd = round_to_odd(b, "fma.{}.f32", &wide);
    narrow(b, options, float, odd)
}

/// `condition` is one of those for floats.
pub fn compare(
    b: &mut Builder,
    options: &Options,
    float: Float,
    condition: Condition,
    left: Value,
    right: Value,
) -> Value {
    if float.is_short() && float.is_native(options, 53, 90) {
        return pure(b, &format!("setp.{}.{}", &condition.name()[1..], float.name()), Type::I1, &[left, right]);
    }
    let [left, right] = [left, right].map(|value| widen(b, float, value));
    b.compare(condition, left, right)
}

pub fn convert(b: &mut Builder, options: &Options, value: Value, from: Float, to: Float) -> Value {
    let wide = match (from, to) {
        _ if from == to => return value,
        (Float::Double, Float::Half) => return pure(b, "cvt.rn.f16.f64", Type::I16, &[value]),
        (Float::Double, Float::BFloat) => round_to_odd(b, "cvt.{}.f32.f64", &[value]),
        (Float::Double, _) => b.cast(CastOp::FpTrunc, value, Type::F32),
        _ => widen(b, from, value),
    };
    if to == Float::Double { b.cast(CastOp::FpExt, wide, Type::F64) } else { narrow(b, options, to, wide) }
}

/// `value` is an integer of one of the IR's types. [`crate::integer::to_float`] takes any width.
pub fn from_int(b: &mut Builder, options: &Options, value: Value, signed: bool, to: Float) -> Value {
    if !to.is_short() {
        return b.cast(if signed { CastOp::SiToFp } else { CastOp::UiToFp }, value, to.held_as());
    }
    let ty = b.type_of(value).max(Type::I32);
    let (value, source) = (b.resize(value, ty, signed), format!("{}{}", if signed { 's' } else { 'u' }, ty.bits()));
    if to == Float::Half {
        return pure(b, &format!("cvt.rn.f16.{source}"), Type::I16, &[value]);
    }
    let odd = round_to_odd(b, &format!("cvt.{{}}.f32.{source}"), &[value]);
    narrow(b, options, to, odd)
}

/// Rounds toward zero. What does not fit `to` gives any value.
pub fn to_int(b: &mut Builder, value: Value, from: Float, signed: bool, to: Type) -> Value {
    let wide = widen(b, from, value);
    b.cast(if signed { CastOp::FpToSi } else { CastOp::FpToUi }, wide, to)
}

/// As C's `fmod`.
pub fn remainder(b: &mut Builder, options: &Options, float: Float, left: Value, right: Value) -> Value {
    math(b, options, float, "fmod", &[left, right])
}

/// Calls the math library's function that C calls `name` for doubles, such as `exp`, and that gives a float. Arguments
/// that are `i32` or `ptr` are passed as they are, and the rest are of the format `float`.
pub fn math(b: &mut Builder, options: &Options, float: Float, name: &str, args: &[Value]) -> Value {
    let widened = |b: &mut Builder, arg| if b.type_of(arg) == Type::I16 { widen(b, float, arg) } else { arg };
    let args: Vec<Value> = args.iter().map(|&arg| widened(b, arg)).collect();
    let (suffix, ty) = if float == Float::Double { ("", Type::F64) } else { ("f", Type::F32) };
    let params = args.iter().map(|&arg| Param::scalar(b.type_of(arg))).collect();
    let signature = Signature { params, result: Some(Param::scalar(ty)) };
    let result = b.call(Symbol::library(&format!("__nv_{name}{suffix}"), &signature), signature, &args);
    narrow(b, options, float, result.expect("the signature has a result"))
}
