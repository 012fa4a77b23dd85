//! Floating-point instructions, conversions and comparisons.
//!
//! Every format widens to `f64` exactly. Float and double rounded to nearest use the host's arithmetic, and everything
//! else is rounded by `rustc_apfloat`.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::instruction::{Flags, Format, Instruction, Op, Type, low_bits};

const NEAREST: Round = Round::NearestTiesToEven;

/// Evaluates `$body` with `$float` naming the software type of `$format`.
macro_rules! with_format {
    ($format:expr, $float:ident => $body:expr) => {
        with_format!($format, $float, $body; E4m3 Float8E4M3FN, E5m2 Float8E5M2, F16 Half, Bf16 BFloat,
                     Tf32 Single, F32 Single, F64 Double)
    };
    ($format:expr, $float:ident, $body:expr; $($name:ident $ty:ty),*) => {
        match $format {
            $(Format::$name => {
                type $float = $ty;
                $body
            })*
        }
    };
}

fn sign_bit(format: Format) -> u64 {
    1 << (format.bits() - 1)
}

fn widen(format: Format, raw: u64) -> f64 {
    let raw = raw & low_bits(format.bits());
    match format {
        Format::F64 => f64::from_bits(raw),
        Format::F32 | Format::Tf32 => f32::from_bits(raw as u32).into(),
        _ => with_format!(format, F => {
            let wide: Double = F::from_bits(raw.into()).convert(&mut false).value;
            f64::from_bits(wide.to_bits() as u64)
        }),
    }
}

fn narrow(format: Format, value: f64, round: Round) -> u64 {
    match format {
        Format::F64 => value.to_bits(),
        // A GPU has one NaN for each of the shorter formats.
        _ if value.is_nan() => sign_bit(format) - 1,
        Format::F32 if round == NEAREST => (value as f32).to_bits().into(),
        Format::Tf32 => {
            let bits = u64::from((value as f32).to_bits());
            let carry = match round {
                Round::NearestTiesToAway => 0x1000,
                Round::NearestTiesToEven => 0xfff + (bits >> 13 & 1),
                _ => 0,
            };
            (bits + carry) & !0x1fff
        }
        _ => with_format!(format, F => {
            let short: F = Double::from_bits(value.to_bits().into()).convert_r(round, &mut false).value;
            short.to_bits() as u64
        }),
    }
}

fn is_subnormal(format: Format, raw: u64) -> bool {
    with_format!(format, F => F::from_bits((raw & low_bits(format.bits())).into()).is_denormal())
}

/// Applies `.ftz`.
fn flush(instruction: &Instruction, format: Format, raw: u64) -> u64 {
    let applies = instruction.has(Flags::FTZ) && (format == Format::F32 || instruction.op != Op::Cvt);
    if applies && is_subnormal(format, raw) { raw & sign_bit(format) } else { raw }
}

/// Applies the modifiers that act on a rounded result.
fn finish(instruction: &Instruction, format: Format, raw: u64) -> u64 {
    let raw = flush(instruction, format, raw);
    if !instruction.flags.intersects(Flags::SAT | Flags::RELU) {
        return raw;
    }
    match widen(format, raw) {
        value if value <= 0.0 || (value.is_nan() && instruction.has(Flags::SAT)) => 0,
        value if value > 1.0 && instruction.has(Flags::SAT) => narrow(format, 1.0, NEAREST),
        _ => raw,
    }
}

/// Runs `lane` on a scalar, or on both halves of a packed type.
fn each_lane(ty: Type, raw: [u64; 4], lane: impl Fn(Format, [u64; 4]) -> Option<u64>) -> Option<u64> {
    let part = |format: Format, shift| lane(format, raw.map(|value| value >> shift & low_bits(format.bits())));
    match ty {
        Type::Float(format) => part(format, 0),
        Type::Packed(format) => Some(part(format, format.bits())? << format.bits() | part(format, 0)?),
        _ => None,
    }
}

/// The result, or None if the instruction has no floating-point form.
pub(crate) fn evaluate(instruction: &Instruction, raw: [u64; 4]) -> Option<u64> {
    each_lane(instruction.ty, raw, |format, raw| {
        let raw = raw.map(|value| flush(instruction, format, value));
        Some(finish(instruction, format, scalar(instruction, format, raw)?))
    })
}

fn scalar(instruction: &Instruction, format: Format, raw: [u64; 4]) -> Option<u64> {
    let (op, round, sign) = (instruction.op, instruction.round, sign_bit(format));
    let (a, b) = (widen(format, raw[0]), widen(format, raw[1]));
    let nearest = |value: f64| narrow(format, value, NEAREST);
    // The coarse double instructions see and give only the upper word.
    let coarse = format == Format::F64 && instruction.has(Flags::APPROX | Flags::FTZ);
    let upper = |value: f64| f64::from_bits(value.to_bits() & !0xffff_ffff);
    Some(match op {
        Op::Div if instruction.has(Flags::APPROX) && b.abs() > 2f64.powi(126) => nearest(a * 0f64.copysign(b)),
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Fma | Op::Mad => arithmetic(op, format, round, raw),
        Op::Rcp if coarse => upper(1.0 / upper(a)).to_bits(),
        Op::Rsqrt if coarse => upper(1.0 / upper(a).sqrt()).to_bits(),
        Op::Rcp => arithmetic(Op::Div, format, round, [nearest(1.0), raw[0], 0, 0]),
        Op::Sqrt => square_root(format, a, round),
        Op::Rsqrt => nearest(reciprocal_root(a)),
        Op::Sin => nearest(a.sin()),
        Op::Cos => nearest(a.cos()),
        Op::Lg2 => nearest(a.log2()),
        Op::Ex2 => nearest(a.exp2()),
        Op::Tanh => nearest(a.tanh()),
        Op::Abs => raw[0] & !sign,
        Op::Neg => raw[0] ^ sign,
        Op::Copysign => raw[0] & sign | raw[1] & !sign,
        Op::Min | Op::Max => match (a.is_nan(), b.is_nan()) {
            (false, false) => raw[usize::from(a.total_cmp(&b).is_lt() == (op == Op::Max))],
            (a_nan, b_nan) if a_nan == b_nan || instruction.has(Flags::NAN) => nearest(f64::NAN),
            (a_nan, _) => raw[usize::from(a_nan)],
        },
        Op::Testp => {
            let subnormal = is_subnormal(format, raw[0]);
            let classes = [
                (Flags::FINITE, a.is_finite()),
                (Flags::INFINITE, a.is_infinite()),
                (Flags::NUMBER, !a.is_nan()),
                (Flags::NOTANUMBER, a.is_nan()),
                (Flags::NORMAL, a.is_finite() && !subnormal),
                (Flags::SUBNORMAL, subnormal),
            ];
            classes.iter().any(|&(class, holds)| holds && instruction.has(class)).into()
        }
        _ => return None,
    })
}

pub(crate) fn add(ty: Type, a: u64, b: u64) -> Option<u64> {
    each_lane(ty, [a, b, 0, 0], |format, raw| Some(arithmetic(Op::Add, format, NEAREST, raw)))
}

fn arithmetic(op: Op, format: Format, round: Round, raw: [u64; 4]) -> u64 {
    macro_rules! on_the_host {
        ($a:expr, $b:expr, $c:expr) => {
            match op {
                Op::Add => $a + $b,
                Op::Sub => $a - $b,
                Op::Mul => $a * $b,
                Op::Div => $a / $b,
                _ => $a.mul_add($b, $c),
            }
        };
    }
    match format {
        Format::F32 if round == NEAREST => {
            let [a, b, c, _] = raw.map(|bits| f32::from_bits(bits as u32));
            narrow(format, on_the_host!(a, b, c).into(), round)
        }
        Format::F64 if round == NEAREST => {
            let [a, b, c, _] = raw.map(f64::from_bits);
            on_the_host!(a, b, c).to_bits()
        }
        _ => with_format!(format, F => {
            let [a, b, c, _] = raw.map(|bits| F::from_bits(bits.into()));
            let result = match op {
                Op::Add => a.add_r(b, round),
                Op::Sub => a.sub_r(b, round),
                Op::Mul => a.mul_r(b, round),
                Op::Div => a.div_r(b, round),
                _ => a.mul_add_r(b, c, round),
            };
            if result.value.is_nan() { narrow(format, f64::NAN, round) } else { result.value.to_bits() as u64 }
        }),
    }
}

fn square_root(format: Format, a: f64, round: Round) -> u64 {
    let nearest = narrow(format, a.sqrt(), NEAREST);
    // Scaled up, the residue of a tiny root does not underflow.
    let scale = if a < 1.0 { 2f64.powi(200) } else { 1.0 };
    let root = widen(format, nearest) * scale;
    let excess = root.mul_add(root, -a * scale * scale);
    match round {
        Round::TowardZero | Round::TowardNegative if excess > 0.0 => nearest - 1,
        Round::TowardPositive if excess < 0.0 => nearest + 1,
        _ => nearest,
    }
}

/// One step of Newton's method removes the error of rounding twice.
fn reciprocal_root(a: f64) -> f64 {
    let guess = 1.0 / a.sqrt();
    let root = a * guess;
    let residue = (-root).mul_add(guess, 1.0) - a.mul_add(guess, -root) * guess;
    if residue.is_finite() { (0.5 * guess).mul_add(residue, guess) } else { guess }
}

/// `cvt`. A packed result made from two floats takes its upper half from the first.
pub(crate) fn convert(instruction: &Instruction, raw: [u64; 4]) -> u64 {
    let (ty, source) = (instruction.ty, instruction.source);
    match (ty, source) {
        (Type::Packed(to), Type::Packed(from)) => {
            float_to_float(instruction, to, from, raw[0] >> from.bits()) << to.bits()
                | float_to_float(instruction, to, from, raw[0])
        }
        (Type::Packed(to), Type::Float(from)) => {
            float_to_float(instruction, to, from, raw[0]) << to.bits() | float_to_float(instruction, to, from, raw[1])
        }
        (Type::Float(to), Type::Float(from) | Type::Packed(from)) => float_to_float(instruction, to, from, raw[0]),
        (Type::Float(to) | Type::Packed(to), _) => {
            let value = source.integer(raw[0]);
            finish(
                instruction,
                to,
                with_format!(to, F => F::from_i128_r(value, instruction.round).value.to_bits() as u64),
            )
        }
        (_, Type::Float(from) | Type::Packed(from)) => match widen(from, flush(instruction, from, raw[0])) {
            value if value.is_nan() && (from == Format::F64 || ty.bits() == 64) => 1 << (ty.bits() - 1),
            value => ty.saturate(to_integral(value, instruction.round) as i128),
        },
        _ if instruction.has(Flags::SAT) => ty.saturate(source.integer(raw[0])),
        _ => ty.integer(source.integer(raw[0]) as u64) as u64,
    }
}

fn float_to_float(instruction: &Instruction, to: Format, from: Format, raw: u64) -> u64 {
    let mut value = widen(from, flush(instruction, from, raw));
    if instruction.has(Flags::INTEGRAL) {
        value = to_integral(value, instruction.round);
    }
    if instruction.has(Flags::SATFINITE) {
        let largest = widen(to, with_format!(to, F => F::largest().to_bits() as u64));
        value = value.clamp(-largest, largest);
    }
    finish(instruction, to, narrow(to, value, instruction.round))
}

fn to_integral(value: f64, round: Round) -> f64 {
    match round {
        Round::NearestTiesToEven => value.round_ties_even(),
        Round::NearestTiesToAway => value.round(),
        Round::TowardZero => value.trunc(),
        Round::TowardNegative => value.floor(),
        Round::TowardPositive => value.ceil(),
    }
}

/// The comparison of `set` or `setp`, for integers too. For a packed type, `lane` chooses the half.
pub(crate) fn compare(instruction: &Instruction, a: u64, b: u64, lane: u32) -> bool {
    let order = match instruction.source {
        Type::Float(format) | Type::Packed(format) => {
            let value = |raw: u64| widen(format, flush(instruction, format, raw >> (lane * format.bits())));
            value(a).partial_cmp(&value(b))
        }
        ty => Some(ty.integer(a).cmp(&ty.integer(b))),
    };
    instruction.has(match order {
        Some(Ordering::Less) => Flags::LESS,
        Some(Ordering::Equal) => Flags::EQUAL,
        Some(Ordering::Greater) => Flags::GREATER,
        None => Flags::UNORDERED,
    })
}

pub(crate) fn one(format: Format) -> u64 {
    narrow(format, 1.0, NEAREST)
}
