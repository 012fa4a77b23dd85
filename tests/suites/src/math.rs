//! Measures the error of the math library, by running it in the executor.
//!
//! The bounds are those of the CUDA programming guide, which counts from the correctly rounded result. This counts
//! from the exact one, so a bound of `n` allows an error below `n + 1/2`. Where the result is zero, infinite or NaN, it
//! must be the one that the C standard gives, sign included.

mod reference;

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use anyhow::{Result, ensure};
use ptxlens_executor::{Device, Launch, Module};

use crate::compiler::{Compiler, load, with_source};
use crate::runner::{Shared, Suite};
use crate::values::{Element, Random};

/// `PTXLENS_MATH_SAMPLES` overrides this.
const DEFAULT_SAMPLES: usize = 600;

/// The one that `jn` and `yn` are measured for.
const ORDER: i32 = 40;

#[derive(Clone, Copy)]
struct Function {
    name: &'static str,
    arity: usize,
    /// For float, then double.
    bounds: [u32; 2],
    /// Exact where the bounds are zero. Otherwise it only has to be right about zeros, infinities and NaN.
    rough: fn(f64, f64) -> f64,
}

fn sinpi(x: f64) -> f64 {
    if x.fract() == 0.0 { 0.0 * x } else { (x % 2.0 * PI).sin() }
}

/// Has the domain, the poles and the zero of erfcinv.
fn erfcinv_shape(y: f64) -> f64 {
    (2.0 - y).ln() - y.ln()
}

#[rustfmt::skip]
fn functions() -> Vec<Function> {
    let one = |name, single, double, rough| Function { name, arity: 1, bounds: [single, double], rough };
    let two = |name, single, double, rough| Function { name, arity: 2, bounds: [single, double], rough };
    vec![
        one("exp", 2, 1, |x, _| libm::exp(x)), one("exp2", 2, 1, |x, _| libm::exp2(x)),
        one("exp10", 2, 1, |x, _| libm::exp10(x)), one("expm1", 1, 1, |x, _| libm::expm1(x)),
        one("log", 1, 1, |x, _| libm::log(x)), one("log2", 1, 1, |x, _| libm::log2(x)),
        one("log10", 2, 1, |x, _| libm::log10(x)), one("log1p", 1, 1, |x, _| libm::log1p(x)),
        two("pow", 4, 2, libm::pow), one("sqrt", 0, 0, |x, _| x.sqrt()), one("rsqrt", 2, 1, |x, _| 1.0 / x.sqrt()),
        one("cbrt", 1, 1, |x, _| libm::cbrt(x)), one("rcbrt", 1, 1, |x, _| 1.0 / libm::cbrt(x)),
        two("hypot", 3, 2, libm::hypot), two("rhypot", 2, 1, |x, y| 0.5 / libm::hypot(x / 2.0, y / 2.0)),
        one("sin", 2, 2, |x, _| libm::sin(x)), one("cos", 2, 2, |x, _| libm::cos(x)),
        one("tan", 4, 2, |x, _| libm::tan(x)), one("sinpi", 1, 2, |x, _| sinpi(x)),
        one("cospi", 1, 2, |x, _| if x.abs().fract() == 0.5 { 0.0 } else { (x % 2.0 * PI).cos() }),
        one("asin", 2, 2, |x, _| libm::asin(x)), one("acos", 2, 2, |x, _| libm::acos(x)),
        one("atan", 2, 2, |x, _| libm::atan(x)), two("atan2", 3, 2, libm::atan2),
        one("sinh", 3, 2, |x, _| libm::sinh(x)), one("cosh", 2, 1, |x, _| libm::cosh(x)),
        one("tanh", 2, 1, |x, _| libm::tanh(x)), one("asinh", 3, 3, |x, _| libm::asinh(x)),
        one("acosh", 4, 3, |x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
        one("atanh", 3, 2, |x, _| libm::atanh(x)),
        one("erf", 2, 2, |x, _| libm::erf(x)), one("erfc", 4, 5, |x, _| libm::erfc(x)),
        one("erfcx", 4, 4, |x, _| if x > 1.0 { 1.0 / x } else { (x * x).exp() }),
        one("normcdf", 5, 5, |x, _| if x.is_finite() { 0.5 } else { libm::erfc(-x) / 2.0 }),
        one("erfinv", 2, 5, |x, _| libm::atanh(x)), one("erfcinv", 4, 6, |x, _| erfcinv_shape(x)),
        one("normcdfinv", 5, 8, |x, _| 0.0 - erfcinv_shape(2.0 * x)),
        one("lgamma", 6, 4, |x, _| libm::lgamma(x)), one("tgamma", 5, 10, |x, _| libm::tgamma(x)),
        one("j0", 9, 7, |x, _| libm::j0(x)),
        one("j1", 9, 7, |x, _| if x == 0.0 { x } else { libm::j1(x) }),
        one("y0", 9, 7, |x, _| libm::y0(x)),
        one("y1", 9, 7, |x, _| libm::y1(x)),
        one("jn", 9, 7, |x, _| libm::jn(ORDER, x)),
        one("yn", 9, 7, |x, _| libm::yn(ORDER, x)),
        one("cyl_bessel_i0", 6, 6, |x, _| (x / 1.1).cosh()),
        one("cyl_bessel_i1", 6, 6, |x, _| (x / 1.1).sinh()),
        one("round", 0, 0, |x, _| x.round()), one("rint", 0, 0, |x, _| x.round_ties_even()),
        one("floor", 0, 0, |x, _| x.floor()), one("ceil", 0, 0, |x, _| x.ceil()), one("trunc", 0, 0, |x, _| x.trunc()),
        one("logb", 0, 0, |x, _| if x == 0.0 || !x.is_finite() { x.abs().ln() } else { libm::ilogb(x).into() }),
        two("fmod", 0, 0, libm::fmod), two("remainder", 0, 0, libm::remainder), two("fdim", 0, 0, libm::fdim),
    ]
}

fn spelling(function: Function, element: Element) -> String {
    format!("{}{}", function.name, if element == Element::F32 { "f" } else { "" })
}

/// A module with one kernel for each function and precision.
pub fn build(compile: Compiler) -> Result<String> {
    with_source(&source(), |file| compile(file, &["-arch=sm_80"]))
}

fn source() -> String {
    let kernel = |function: Function, element: Element, real: &str| {
        let name = spelling(function, element);
        let arguments = match function.name {
            "jn" | "yn" => &format!("{ORDER}, x[i]"),
            _ if function.arity == 1 => "x[i]",
            _ => "x[i], y[i]",
        };
        format!(
            "extern \"C\" __global__ void run_{name}(const {real} *x, const {real} *y, {real} *out) {{\n  \
             int i = blockIdx.x * blockDim.x + threadIdx.x;\n  out[i] = {name}({arguments});\n}}\n"
        )
    };
    functions().into_iter().map(|f| kernel(f, Element::F32, "float") + &kernel(f, Element::F64, "double")).collect()
}

/// Whether the function's result is only promised to be near the right one, in either precision.
pub fn is_inexact(name: &str) -> bool {
    let is_named = |function: &Function| name == function.name || name.strip_suffix('f') == Some(function.name);
    functions().iter().any(|function| is_named(function) && function.bounds != [0, 0])
}

/// With `PTXLENS_MATH_SAMPLES` set, each case prints the greatest error that it saw.
pub fn add_cases(suite: &mut Suite, prefix: &str, compile: Compiler) {
    let module = Arc::new(Shared::<Module>::new());
    // nvcc's own give NaN or the wrong infinity for a high order at zero.
    let is_for_us_alone = |function: &Function| matches!(function.name, "jn" | "yn") && prefix.starts_with("executor");
    for function in functions().into_iter().filter(|function| !is_for_us_alone(function)) {
        for (element, bound) in [Element::F32, Element::F64].into_iter().zip(function.bounds) {
            let (module, name) = (module.clone(), spelling(function, element));
            suite.add(format!("{prefix}::{name}"), move || {
                let module = module.get(|| load(&build(compile)?))?;
                let (error, story) = greatest_error(module, function, element)?;
                if std::env::var_os("PTXLENS_MATH_SAMPLES").is_some() {
                    println!("{name}: {error:.2} ulp, bound {bound}");
                }
                ensure!(error < f64::from(bound) + 0.5, "{story}: {error:.2} ulp, and the bound is {bound}");
                Ok(())
            });
        }
    }
}

fn greatest(element: Element) -> f64 {
    if element == Element::F32 { f32::MAX.into() } else { f64::MAX }
}

fn special_values(element: Element) -> Vec<f64> {
    let least_normal = if element == Element::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    let magnitudes = [0.0, element.ulp(0.0), least_normal, 0.5, 1.0, 2.0, 2.5, 3.0, greatest(element), f64::INFINITY];
    magnitudes.into_iter().flat_map(|value| [value, -value]).chain([f64::NAN]).collect()
}

/// Arguments from the whole range, and more of them where functions change method or lose digits.
fn sample(random: &mut Random, element: Element) -> f64 {
    let unit = random.between(-1.0, 1.0);
    match random.below(10) {
        0 | 1 => element.decode(&random.bits().to_le_bytes()[..element.size()]),
        2 | 3 => unit,
        4 | 5 => unit * random.choose(&[3.0, 10.0]),
        6 => unit * random.choose(&[30.0, 110.0, 750.0]),
        7 => 1.0 + libm::ldexp(unit, -(random.below(50) as i32)),
        8 => libm::ldexp(unit, random.below(100) as i32 - 50),
        _ => (unit * 50_000.0).round() * FRAC_PI_2,
    }
}

fn greatest_error(module: &Module, function: Function, element: Element) -> Result<(f64, String)> {
    let count = std::env::var("PTXLENS_MATH_SAMPLES").map_or(Ok(DEFAULT_SAMPLES), |text| text.parse())?;
    let specials = special_values(element);
    let partners = &specials[..if function.arity == 1 { 1 } else { specials.len() }];
    let (mut xs, mut ys): (Vec<f64>, Vec<f64>) =
        specials.iter().flat_map(|&x| partners.iter().map(move |&y| (x, y))).unzip();
    let (mut random, total) = (Random(7), (xs.len() + count).next_multiple_of(32));
    xs.resize_with(total, || sample(&mut random, element));
    ys.resize_with(total, || sample(&mut random, element));

    let mut device = Device::new(module);
    device.set_step_limit(100_000 * total as u64);
    let buffers = [&xs, &ys, &xs].map(|values| device.allocate(&element.encode_all(values)));
    let name = spelling(function, element);
    device.launch(
        &format!("run_{name}"),
        Launch::linear(total as u32 / 32, 32),
        &buffers.map(|buffer| buffer.argument()),
    )?;
    let [xs, ys, results] = buffers.map(|buffer| element.decode_all(device.read(buffer)));

    let mut worst = (0.0, String::new());
    for ((x, y), found) in xs.into_iter().zip(ys).zip(results) {
        // The guide promises nothing around the zeros that lgamma has between its poles.
        if function.name == "lgamma" && (-23.0001..-2.2637).contains(&x) {
            continue;
        }
        let (error, expected) = error_at(function, element, x, y, found);
        if error > worst.0 {
            let arguments = if function.arity == 1 { format!("{x:e}") } else { format!("{x:e}, {y:e}") };
            worst = (error, format!("{name}({arguments}) is {found:e}, not {expected:e}"));
        }
    }
    Ok(worst)
}

/// The error in units in the last place, and the right answer.
fn error_at(function: Function, element: Element, x: f64, y: f64, found: f64) -> (f64, f64) {
    let round = |value: f64| element.decode(&element.encode(value));
    let rough = (function.rough)(x, y);
    // The guide bounds only the absolute error of an oscillating Bessel function, but for the first orders near zero.
    let oscillates =
        matches!(function.name, "j0" | "j1" | "y0" | "y1") && x.abs() >= 8.0 || matches!(function.name, "jn" | "yn");
    if oscillates && round(rough).is_finite() {
        let allowed = if element == Element::F32 { 2.2e-6 } else { 5e-12 } * (rough.abs() * 10.0).max(1.0);
        return (if (found - rough).abs() <= allowed { 0.0 } else { f64::INFINITY }, rough);
    }
    let is_ordinary =
        x.is_finite() && !oscillates && (function.arity == 1 || y.is_finite()) && rough.is_finite() && rough != 0.0;
    let exact = (is_ordinary && function.bounds != [0, 0]).then(|| reference::evaluate(function.name, x, y, found));
    let expected = round(exact.as_ref().map_or(rough, reference::Real::to_f64));
    let error = match exact {
        _ if expected.is_nan() && found.is_nan() => 0.0,
        _ if expected.is_nan() || found.is_nan() || expected.is_sign_negative() != found.is_sign_negative() => {
            f64::INFINITY
        }
        Some(exact) if expected.is_finite() && found.is_finite() => exact.distance(found, element.ulp(expected)),
        _ if expected == found => 0.0,
        // Infinity is one step beyond the greatest number.
        Some(_) if expected.is_finite() => (greatest(element) - expected.abs()) / element.ulp(expected) + 1.0,
        _ => f64::INFINITY,
    };
    (error, expected)
}
