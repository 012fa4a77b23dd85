//! The intrinsics that compute with integers and floats on every target of LLVM's.

use ptxlens_ir::{Access, BinaryOp, Builder, CastOp, Condition, Type, UnaryOp, Value};

use super::{Call, is_among};
use crate::{Float, Int, Kind, Scalar, float, integer};

const INTEGERS: &str = "abs smin smax umin umax scmp ucmp ctpop ctlz cttz bitreverse bswap fshl fshr \
    sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow umul.with.overflow \
    sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat smul.fix.sat umul.fix.sat convert.from.fp16";
const FLOATS: &str = "sqrt fabs floor ceil trunc rint nearbyint roundeven canonicalize copysign minnum maxnum \
    minimumnum maximumnum minimum maximum fma fmuladd powi ldexp frexp modf sincos sincospi is.fpclass \
    fptosi.sat fptoui.sat lround llround lrint llrint convert.to.fp16";
/// The math library has these under the same names.
const UNARY_MATH: &str = "round exp exp2 exp10 log log2 log10 sin cos tan asin acos atan sinh cosh tanh";
const BINARY_MATH: &str = "pow atan2";
pub(super) const NAMES: [&str; 4] = [INTEGERS, FLOATS, UNARY_MATH, BINARY_MATH];

pub(super) fn lower(b: &mut Builder, call: &Call<'_>) -> Option<Vec<Scalar>> {
    let first = call.args.first()?;
    let alike = call.args.iter().take_while(|arg| arg.kind() == first.kind());
    match *first {
        Scalar::Float(float, _) => floats(b, call, float, &alike.map(Scalar::value).collect::<Vec<_>>()),
        Scalar::Int(_) => {
            let alike: Vec<Int> = alike.map(|arg| arg.to_bits(b)).collect();
            integers(b, call, &alike)
        }
        Scalar::Pointer(_) => None,
    }
}

/// `alike` are the first arguments, as far as they have one type.
fn integers(b: &mut Builder, call: &Call<'_>, alike: &[Int]) -> Option<Vec<Scalar>> {
    let signed = call.name.starts_with('s');
    let result = match (call.name, alike, call.args.len()) {
        ("abs", [x, ..], 2) => integer::abs(b, x),
        ("ctpop", [x], 1) => integer::population(b, x),
        ("ctlz", [x, ..], 1 | 2) => integer::leading_zeros(b, x),
        ("cttz", [x, ..], 1 | 2) => integer::trailing_zeros(b, x),
        ("bitreverse", [x], 1) => integer::reverse_bits(b, x),
        ("bswap", [x], 1) if x.bits % 16 == 0 => integer::swap_bytes(b, x),
        ("fshl", [x, y, z], 3) => integer::funnel_shift(b, BinaryOp::Shl, [x, y, z]),
        ("fshr", [x, y, z], 3) => integer::funnel_shift(b, BinaryOp::UShr, [x, y, z]),
        ("smin" | "smax" | "umin" | "umax", [x, y], 2) => integer::binary(b, BinaryOp::from_name(call.name)?, x, y),
        ("scmp" | "ucmp", [x, y], 2) => {
            let (&[Kind::Int(bits)], less) = (call.results, if signed { Condition::SLt } else { Condition::ULt })
            else {
                return None;
            };
            let [above, below] = [less.swapped(), less].map(|condition| {
                let holds = Int::new(1, integer::compare(b, condition, x, y));
                integer::resize(b, &holds, bits, false)
            });
            integer::binary(b, BinaryOp::Sub, &above, &below)
        }
        ("convert.from.fp16", [x], 1) if x.bits == 16 => {
            let &[Kind::Float(to)] = call.results else { return None };
            return Some(vec![Scalar::Float(to, float::convert(b, call.options, x.low(), Float::Half, to))]);
        }
        ("smul.fix.sat" | "umul.fix.sat", [x, y, ..], 3) => {
            match b.as_constant(call.args[2].value()).filter(|&scale| scale <= x.bits.into())? {
                0 => integer::saturating(b, BinaryOp::Mul, signed, x, y),
                scale => fixed_point_product(b, signed, [x, y], scale as i64),
            }
        }
        (name, [x, y], 2) => match name.get(1..)?.split_once('.')? {
            (op, "sat") => integer::saturating(b, BinaryOp::from_name(op)?, signed, x, y),
            (op, "with.overflow") => {
                let (result, overflows) = integer::with_overflow(b, BinaryOp::from_name(op)?, signed, x, y);
                return Some(vec![result.into(), Int::new(1, overflows).into()]);
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(vec![result.into()])
}

fn fixed_point_product(b: &mut Builder, signed: bool, factors: [&Int; 2], scale: i64) -> Int {
    let (bits, wide) = (factors[0].bits, 2 * factors[0].bits);
    let [x, y] = factors.map(|factor| integer::resize(b, factor, wide, signed));
    let [least, greatest] = Int::limits(b, bits, signed).map(|limit| integer::resize(b, &limit, wide, signed));
    let [shift, min, max] = match signed {
        true => [BinaryOp::SShr, BinaryOp::SMin, BinaryOp::SMax],
        false => [BinaryOp::UShr, BinaryOp::UMin, BinaryOp::UMax],
    };
    let steps = [(BinaryOp::Mul, y), (shift, Int::constant(b, wide, scale)), (min, greatest), (max, least)];
    let product = steps.iter().fold(x, |so_far, (op, operand)| integer::binary(b, *op, &so_far, operand));
    integer::resize(b, &product, bits, signed)
}

fn floats(b: &mut Builder, call: &Call<'_>, float: Float, alike: &[Value]) -> Option<Vec<Scalar>> {
    let (options, name) = (call.options, call.name);
    let unary = |b: &mut Builder, op| float::unary(b, options, float, op, alike[0]);
    let extreme = if name.starts_with("min") { BinaryOp::FMin } else { BinaryOp::FMax };
    let value = match (name, alike, &call.args[alike.len()..], call.results) {
        ("sqrt", [_], [], _) => unary(b, UnaryOp::Sqrt),
        ("fabs", [_], [], _) => unary(b, UnaryOp::FAbs),
        ("floor", [_], [], _) => unary(b, UnaryOp::Floor),
        ("ceil", [_], [], _) => unary(b, UnaryOp::Ceil),
        ("trunc", [_], [], _) => unary(b, UnaryOp::Trunc),
        ("rint" | "nearbyint" | "roundeven", [_], [], _) => unary(b, UnaryOp::Rint),
        ("canonicalize", &[x], [], _) => x,
        ("copysign", &[x, y], [], _) => float::binary(b, options, float, BinaryOp::CopySign, x, y),
        ("minnum" | "maxnum" | "minimumnum" | "maximumnum", &[x, y], [], _) => {
            float::binary(b, options, float, extreme, x, y)
        }
        ("minimum" | "maximum", &[x, y], [], _) => float::extreme_or_nan(b, options, float, extreme, x, y),
        ("fma" | "fmuladd", &[x, y, z], [], _) => float::fma(b, options, float, [x, y, z]),
        (_, [_], [], _) if is_among(name, UNARY_MATH) => float::math(b, options, float, name, alike),
        (_, [_, _], [], _) if is_among(name, BINARY_MATH) => float::math(b, options, float, name, alike),
        ("powi" | "ldexp", &[x], [Scalar::Int(power)], _) if power.bits <= 32 => {
            let power = integer::resize(b, power, 32, true).low();
            float::math(b, options, float, name, &[x, power])
        }
        ("sincos" | "sincospi", [_], [], _) => {
            let each =
                ["sin", "cos"].map(|which| float::math(b, options, float, &name.replace("sincos", which), alike));
            return Some(each.map(|value| Scalar::Float(float, value)).into());
        }
        ("frexp" | "modf", &[x], [], &[_, second]) => return split(b, call, float, x, second),
        ("is.fpclass", &[x], [Scalar::Int(classes)], _) => {
            return Some(vec![Int::new(1, is_in_classes(b, float, x, b.as_constant(classes.low())?)).into()]);
        }
        ("fptosi.sat" | "fptoui.sat", &[x], [], &[Kind::Int(bits)]) => {
            return Some(vec![integer::from_float_saturating(b, options, x, float, name == "fptosi.sat", bits).into()]);
        }
        ("lround" | "llround" | "lrint" | "llrint", [_], [], &[Kind::Int(bits)]) => {
            let is_away = name.ends_with("round");
            let whole = if is_away { float::math(b, options, float, "round", alike) } else { unary(b, UnaryOp::Rint) };
            return Some(vec![integer::from_float(b, options, whole, float, true, bits).into()]);
        }
        ("convert.to.fp16", &[x], [], _) => {
            return Some(vec![Int::new(16, float::convert(b, options, x, float, Float::Half)).into()]);
        }
        _ => return None,
    };
    Some(vec![Scalar::Float(float, value)])
}

/// A function whose second result C gives through a pointer.
fn split(b: &mut Builder, call: &Call<'_>, float: Float, x: Value, second: Kind) -> Option<Vec<Scalar>> {
    let slot = b.create_slot(8, 8, call.name.into());
    let address = b.slot_address(slot);
    let first = Scalar::Float(float, float::math(b, call.options, float, call.name, &[x, address]));
    let second = match (call.name, second) {
        ("frexp", Kind::Int(bits)) => {
            let exponent = Int::new(32, b.load(address, Access::new(Type::I32, 4)));
            integer::resize(b, &exponent, bits, true).into()
        }
        ("modf", _) => {
            let whole = b.load(address, Access::new(float.held_as().max(Type::F32), 8));
            Scalar::Float(float, float::narrow(b, call.options, float, whole))
        }
        _ => return None,
    };
    Some(vec![first, second])
}

/// The bits of `classes` stand for signalling and quiet NaNs, and then for the eight classes from -∞ to +∞.
fn is_in_classes(b: &mut Builder, float: Float, x: Value, classes: u64) -> Value {
    let (infinity, sign, normal) = (float.infinity(), float.sign_bit(), 1 << float.fraction_bits());
    let bits = b.cast(CastOp::Bitcast, x, float.held_as().as_int());
    let magnitude = b.binary_constant(BinaryOp::And, bits, sign - 1);
    let quiet = infinity + normal / 2;
    // Each is a value, the least that it may be, and what it is below.
    let mut ranges = Vec::new();
    let nans = [(infinity + 1, quiet), (quiet, sign)].into_iter().enumerate();
    ranges.extend(nans.filter(|(bit, _)| classes >> bit & 1 == 1).map(|(_, (start, end))| (magnitude, start, end)));
    for (step, (start, end)) in
        [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)].into_iter().enumerate()
    {
        ranges.extend(match (classes >> (5 - step) & 1, classes >> (6 + step) & 1) {
            (0, 0) => None,
            (0, _) => Some((bits, start, end)),
            (_, 0) => Some((bits, sign + start, sign + end)),
            _ => Some((magnitude, start, end)),
        });
    }
    let never = b.constant(Type::I1, 0);
    ranges.into_iter().fold(never, |so_far, (value, start, end)| {
        let past_start = b.binary_constant(BinaryOp::Sub, value, start);
        let is_within = b.compare_constant(Condition::ULt, past_start, end - start);
        b.binary(BinaryOp::Or, so_far, is_within)
    })
}
