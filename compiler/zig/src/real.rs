//! Floats at compile time. Each is held as an `f128`, which is wide enough that rounding its results again is exact.

use num_bigint::{BigInt, Sign};
use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::model::{Const, Data, Type, TypeKind};

/// A signalling NaN stays one, or its bits would not survive being held.
fn convert<From: FloatConvert<To>, To: Float>(value: From) -> To {
    let converted = value.convert(&mut false).value;
    let signalling = value.is_signaling().then(|| To::from_bits(converted.to_bits() & !(1 << (To::PRECISION - 2))));
    signalling.filter(|signalling| signalling.is_nan()).unwrap_or(converted)
}

pub fn width(ty: Type) -> u32 {
    if let TypeKind::Float(bits) = *ty { bits } else { 128 }
}

/// How many bits of an integer the type holds exactly.
pub fn precision(ty: Type) -> u32 {
    match width(ty) {
        16 => 11,
        32 => 24,
        64 => 53,
        80 => 64,
        _ => 113,
    }
}

pub fn to_bits(ty: Type, value: Quad) -> u128 {
    match width(ty) {
        16 => convert::<_, Half>(value).to_bits(),
        32 => convert::<_, Single>(value).to_bits(),
        64 => convert::<_, Double>(value).to_bits(),
        80 => convert::<_, X87DoubleExtended>(value).to_bits(),
        _ => value.to_bits(),
    }
}

pub fn from_bits(ty: Type, bits: u128) -> Quad {
    match width(ty) {
        16 => convert(Half::from_bits(bits)),
        32 => convert(Single::from_bits(bits)),
        64 => convert(Double::from_bits(bits)),
        80 => convert(X87DoubleExtended::from_bits(bits)),
        _ => Quad::from_bits(bits),
    }
}

/// The nearest value of the type.
pub fn rounded(ty: Type, value: Quad) -> Const {
    Const { ty, data: Data::Float(from_bits(ty, to_bits(ty, value)).to_bits()) }
}

pub fn of(value: &Const) -> Option<Quad> {
    match &value.data {
        Data::Float(bits) => Some(Quad::from_bits(*bits)),
        Data::Int(int) => Some(from_int(int)),
        _ => None,
    }
}

pub fn from_int(int: &BigInt) -> Quad {
    let dropped = int.bits().saturating_sub(126);
    let is_inexact = int.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let top = u128::try_from(int.magnitude() >> dropped).unwrap_or_default() | u128::from(is_inexact);
    let magnitude = Quad::from_u128(top).value.scalbn(dropped.min(1 << 20) as i32);
    if int.sign() == Sign::Minus { -magnitude } else { magnitude }
}

/// Rounds toward zero. `None` for what is not finite.
pub fn to_int(value: Quad) -> Option<BigInt> {
    let dropped = if value.is_finite_non_zero() { (value.ilogb() - 120).max(0) } else { 0 };
    value.is_finite().then(|| BigInt::from(value.scalbn(-dropped).to_i128(128).value) << dropped)
}

pub fn to_f64(value: Quad) -> f64 {
    f64::from_bits(convert::<_, Double>(value).to_bits() as u64)
}

pub fn from_f64(value: f64) -> Quad {
    convert(Double::from_bits(value.to_bits().into()))
}

pub fn integral(value: Quad, round: Round) -> Quad {
    value.round_to_integral(round).value
}

pub fn sqrt(value: Quad) -> Quad {
    let guess = from_f64(to_f64(value).sqrt());
    let refine = |root: Quad, _| (root + (value / root).value).value.scalbn(-1);
    if guess.is_finite_non_zero() { (0..2).fold(guess, refine) } else { guess }
}

/// The shortest decimal that reads back as the value.
pub fn decimal(ty: Type, value: Quad) -> String {
    if width(ty) <= 32 { (to_f64(value) as f32).to_string() } else { to_f64(value).to_string() }
}
