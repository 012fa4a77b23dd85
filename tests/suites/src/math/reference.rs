//! The math functions with 192 bits: `astro-float`'s own, and textbook series for the rest.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use astro_float::{BigFloat, Consts, RoundingMode};

const BITS: usize = 192;
const NEAREST: RoundingMode = RoundingMode::ToEven;

thread_local! {
    static CONSTANTS: RefCell<Consts> = RefCell::new(Consts::new().expect("there is memory for a few constants"));
}

#[derive(Clone)]
pub struct Real(BigFloat);

fn real(value: f64) -> Real {
    // By parts, because `BigFloat::from_f64` misreads subnormals.
    let (fraction, exponent) = libm::frexp(value);
    let mut number = BigFloat::from_f64(fraction, BITS);
    if value != 0.0 {
        number.set_exponent(exponent);
    }
    Real(number)
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait<Real> for Real {
            type Output = Real;
            fn $method(self, other: Real) -> Real {
                Real(BigFloat::$method(&self.0, &other.0, BITS, NEAREST))
            }
        }
        impl $trait<f64> for Real {
            type Output = Real;
            fn $method(self, other: f64) -> Real {
                self.$method(real(other))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Real {
    type Output = Real;
    fn neg(self) -> Real {
        Real(self.0.neg())
    }
}

macro_rules! elementary {
    ($($name:ident)*) => {$(
        fn $name(&self) -> Real {
            CONSTANTS.with_borrow_mut(|constants| Real(self.0.$name(BITS, NEAREST, constants)))
        }
    )*};
}

impl Real {
    elementary!(exp ln sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh);

    fn sqrt(&self) -> Real {
        Real(self.0.sqrt(BITS, NEAREST))
    }

    fn abs(&self) -> Real {
        Real(self.0.abs())
    }

    fn square(&self) -> Real {
        self.clone() * self.clone()
    }

    pub fn to_f64(&self) -> f64 {
        let Some((words, _, _, exponent, _)) = self.0.as_raw_parts() else { return f64::NAN };
        let top = words
            .iter()
            .rev()
            .take(2)
            .rev()
            .fold(0.0, |low, &word| libm::ldexp(word as f64 + low, -(astro_float::WORD_BIT_SIZE as i32)));
        libm::ldexp(if self.0.is_negative() { -top } else { top }, exponent)
    }

    /// How far `value` is from this, in units of `unit`.
    pub fn distance(self, value: f64, unit: f64) -> f64 {
        ((self - value) / unit).to_f64().abs()
    }
}

fn pi() -> Real {
    CONSTANTS.with_borrow_mut(|constants| Real(constants.pi(BITS, NEAREST)))
}

/// For finite arguments with a finite result other than zero. The inverse functions refine `guess`.
pub fn evaluate(name: &str, x: f64, y: f64, guess: f64) -> Real {
    let (a, b) = (real(x), real(y));
    // 1 + x would lose a tiny x, and the next term of these series is too small to matter.
    let is_tiny = x.abs() < 1e-30;
    match name {
        "expm1" | "log1p" | "sin" | "tan" | "asin" | "atan" | "sinh" | "tanh" | "asinh" | "atanh" if is_tiny => a,
        "exp" => a.exp(),
        "exp2" => (a * real(2.0).ln()).exp(),
        "exp10" => (a * real(10.0).ln()).exp(),
        "expm1" => real(x.max(-200.0)).exp() - 1.0,
        "log" => a.ln(),
        "log2" => a.ln() / real(2.0).ln(),
        "log10" => a.ln() / real(10.0).ln(),
        "log1p" => (a + 1.0).ln(),
        "pow" if y == 0.0 => real(1.0),
        "pow" => (a.abs().ln() * b).exp() * libm::pow(x.signum(), y),
        "rsqrt" => real(1.0) / a.sqrt(),
        "cbrt" => (a.abs().ln() / 3.0).exp() * x.signum(),
        "rcbrt" => (a.abs().ln() / -3.0).exp() * x.signum(),
        "hypot" => (a.square() + b.square()).sqrt(),
        "rhypot" => real(1.0) / (a.square() + b.square()).sqrt(),
        "sin" => a.sin(),
        "cos" => a.cos(),
        "tan" => a.tan(),
        "sinpi" => (pi() * (x % 2.0)).sin(),
        "cospi" => (pi() * (x % 2.0)).cos(),
        "asin" => a.asin(),
        "acos" => a.acos(),
        "atan" => a.atan(),
        "atan2" if y == 0.0 && x != 0.0 => pi() * (x.signum() / 2.0),
        "atan2" if x == 0.0 => pi() * x.signum(),
        "atan2" => (a / b).atan() + pi() * if y < 0.0 { x.signum() } else { 0.0 },
        "sinh" => a.sinh(),
        "cosh" => a.cosh(),
        "tanh" => real(x.clamp(-100.0, 100.0)).tanh(),
        "asinh" => a.asinh(),
        "acosh" => a.acosh(),
        "atanh" => a.atanh(),
        "erf" => erf(&a),
        "erfc" => erfc(&a),
        "erfcx" if x > SERIES_LIMIT => erfcx_fraction(&a),
        "erfcx" => erfc(&a) * a.square().exp(),
        "normcdf" => erfc(&(-a / real(2.0).sqrt())) / 2.0,
        "erfinv" => solve(real(guess), |at| erf(at) - x),
        "erfcinv" => solve(real(guess), |at| -(erfc(at) - x)),
        "normcdfinv" => -solve(real(-guess) / real(2.0).sqrt(), |at| -(erfc(at) - 2.0 * x)) * real(2.0).sqrt(),
        "j0" | "j1" => bessel_series(order(name), x, -1.0).0,
        "y0" | "y1" => bessel_y(order(name), x),
        "cyl_bessel_i0" | "cyl_bessel_i1" => bessel_series(order(name), x, 1.0).0,
        "lgamma" => log_gamma(x),
        "tgamma" => log_gamma(x).exp() * if x < 0.0 && x.floor() % 2.0 != 0.0 { -1.0 } else { 1.0 },
        _ => panic!("there is no reference for {name}"),
    }
}

const SERIES_LIMIT: f64 = 4.0;

/// 2/sqrt(pi) e^(-x^2) times the sum of x (2x^2)^n / (2n+1)!!
fn erf(x: &Real) -> Real {
    if x.to_f64().abs() > SERIES_LIMIT {
        return real(1.0) - erfc(x);
    }
    let sum = (1..110).rev().fold(real(1.0), |rest, n| rest * x.square() / (f64::from(n) + 0.5) + 1.0);
    sum * x.clone() * (-x.square()).exp() * 2.0 / pi().sqrt()
}

fn erfc(x: &Real) -> Real {
    match x.to_f64() {
        value if value > 50.0 => real(0.0),
        value if value > SERIES_LIMIT => erfcx_fraction(x) * (-x.square()).exp(),
        value if value < -SERIES_LIMIT => real(2.0) - erfc(&x.abs()),
        _ => real(1.0) - erf(x),
    }
}

/// Laplace's continued fraction.
fn erfcx_fraction(x: &Real) -> Real {
    real(1.0) / (pi().sqrt() * (1..80).rev().fold(x.clone(), |rest, n| x.clone() + real(f64::from(n) / 2.0) / rest))
}

/// Newton's method, for a function whose derivative is that of erf. A wrong guess stays far from what this returns.
fn solve(guess: Real, function: impl Fn(&Real) -> Real) -> Real {
    (0..2).fold(guess, |at, _| at.clone() - function(&at) * at.square().exp() * pi().sqrt() / 2.0)
}

/// ln |gamma(x)|, by reflection and Stirling's series.
fn log_gamma(x: f64) -> Real {
    if x < 0.0 {
        return (pi() / ((pi() * (x % 2.0)).sin() * x).abs()).ln() - log_gamma(-x);
    }
    let (z, product) = (0..300).fold((real(x), real(1.0)), |(z, product), _| (z.clone() + 1.0, product * z));
    let terms =
        [(1.0, 12.0), (-1.0, 360.0), (1.0, 1260.0), (-1.0, 1680.0), (1.0, 1188.0), (-691.0, 360_360.0), (1.0, 156.0)];
    let series = terms.iter().rev().fold(real(0.0), |rest, &(above, below)| rest / z.square() + real(above) / below);
    (z.clone() - 0.5) * z.ln() - z.clone() + (pi() * 2.0).ln() / 2.0 + series / z - product.ln()
}

fn order(name: &str) -> f64 {
    if name.ends_with('1') { 1.0 } else { 0.0 }
}

/// The sum of sign^k (x/2)^(2k+n) / (k! (k+n)!), and the same with each term times the harmonic numbers of k and k + n.
fn bessel_series(n: f64, x: f64, sign: f64) -> (Real, Real) {
    let (mut term, mut weight) = (if n == 0.0 { real(1.0) } else { real(x) / 2.0 }, real(n));
    let (mut plain, mut harmonic) = (term.clone(), term.clone() * n);
    for k in (1..60 + x.abs() as u32).map(f64::from) {
        term = term * real(x).square() * sign / (4.0 * k * (k + n));
        weight = weight + real(2.0 * k + n) / (k * (k + n));
        (plain, harmonic) = (plain + term.clone(), harmonic + term.clone() * weight.clone());
    }
    (plain, harmonic)
}

fn bessel_y(n: f64, x: f64) -> Real {
    let euler = real(0.577_215_664_901_532_9) - 4.942_915_152_430_645e-18;
    let (plain, harmonic) = bessel_series(n, x, -1.0);
    (((real(x) / 2.0).ln() + euler) * plain - harmonic / 2.0 - real(n) / x) * 2.0 / pi()
}
