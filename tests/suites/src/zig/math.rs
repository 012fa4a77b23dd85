//! Zig's inexact math functions, against Rust's. zig cannot be the judge: it fails to build most of them for a GPU.

use anyhow::{Result, ensure};
use ptxlens_executor::{Device, Launch};

use crate::compiler::{Compiler, load};
use crate::runner::Suite;
use crate::values::{Element, Random};

const SAMPLES: usize = 64;
/// Enough to tell the right function, in the right precision. The `math::` cases hold the library to its own bounds.
const MOST_ULP: f64 = 8.0;

/// An expression in `x` and `y`, which have the type `T`; the range of both; and what it should give.
type Function = (&'static str, [f64; 2], fn(f64, f64) -> f64);

const BUILTINS: &[Function] = &[
    ("@exp(x)", [-9.0, 9.0], |x, _| x.exp()),
    ("@exp2(x)", [-9.0, 9.0], |x, _| x.exp2()),
    ("@log(x)", [0.01, 900.0], |x, _| x.ln()),
    ("@log2(x)", [0.01, 900.0], |x, _| x.log2()),
    ("@log10(x)", [0.01, 900.0], |x, _| x.log10()),
    ("@sin(x)", [-30.0, 30.0], |x, _| x.sin()),
    ("@cos(x)", [-30.0, 30.0], |x, _| x.cos()),
    ("@tan(x)", [-1.5, 1.5], |x, _| x.tan()),
    ("@exp(@Vector(2, T){ x, y })[1]", [-9.0, 9.0], |_, y| y.exp()),
];

const LIBRARY: &[Function] = &[
    ("math.exp(x)", [-9.0, 9.0], |x, _| x.exp()),
    ("math.expm1(x)", [-2.0, 2.0], |x, _| x.exp_m1()),
    ("math.log(T, 3, x)", [2.0, 900.0], |x, _| x.log(3.0)),
    ("math.log2(x)", [0.01, 900.0], |x, _| x.log2()),
    ("math.log10(x)", [0.01, 900.0], |x, _| x.log10()),
    ("math.log1p(x)", [-0.9, 9.0], |x, _| x.ln_1p()),
    ("math.pow(T, x, y)", [0.1, 5.0], f64::powf),
    ("math.cbrt(x)", [-90.0, 90.0], |x, _| x.cbrt()),
    ("math.hypot(x, y)", [-90.0, 90.0], f64::hypot),
    ("math.sin(x)", [-30.0, 30.0], |x, _| x.sin()),
    ("math.cos(x)", [-30.0, 30.0], |x, _| x.cos()),
    ("math.asin(x)", [-1.0, 1.0], |x, _| x.asin()),
    ("math.acos(x)", [-1.0, 1.0], |x, _| x.acos()),
    ("math.atan(x)", [-9.0, 9.0], |x, _| x.atan()),
    ("math.atan2(x, y)", [-9.0, 9.0], f64::atan2),
    ("math.sinh(x)", [-9.0, 9.0], |x, _| x.sinh()),
    ("math.cosh(x)", [-9.0, 9.0], |x, _| x.cosh()),
    ("math.tanh(x)", [-4.0, 4.0], |x, _| x.tanh()),
];

pub fn add_cases(suite: &mut Suite, compile: Compiler) {
    for (name, functions, ty, element) in [
        ("builtins", BUILTINS, "f16", Element::F16),
        ("builtins", BUILTINS, "f32", Element::F32),
        ("builtins", BUILTINS, "f64", Element::F64),
        ("library", LIBRARY, "f32", Element::F32),
        ("library", LIBRARY, "f64", Element::F64),
    ] {
        suite.add(format!("zig::math::{name}_{ty}"), move || check(functions, ty, element, compile));
    }
}

fn check(functions: &[Function], ty: &str, element: Element, compile: Compiler) -> Result<()> {
    let mut source = format!("const math = @import(\"std\").math;\nconst T = {ty};\n");
    for (index, (expression, ..)) in functions.iter().enumerate() {
        source += &format!(
            "export fn k{index}(pairs: [*]const [2]T, results: [*]T) callconv(.kernel) void {{\n    \
             const x, const y = pairs[@workItemId(0)];\n    _ = &y;\n    results[@workItemId(0)] = {expression};\n}}\n"
        );
    }
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("math.zig");
    std::fs::write(&file, source)?;
    let module = load(&compile(&file, &[])?)?;

    let mut random = Random(1);
    for (index, &(expression, [low, high], reference)) in functions.iter().enumerate() {
        let pairs = element.encode_all(&(0..2 * SAMPLES).map(|_| random.between(low, high)).collect::<Vec<_>>());
        let mut device = Device::new(&module);
        let (input, output) = (device.allocate(&pairs), device.allocate(&vec![0; SAMPLES * element.size()]));
        let launch = Launch::linear(1, SAMPLES as u32);
        device.launch(&format!("k{index}"), launch, &[input.argument(), output.argument()])?;
        for (&[x, y], found) in
            element.decode_all(&pairs).as_chunks().0.iter().zip(element.decode_all(device.read(output)))
        {
            let expected = reference(x, y);
            let is_near = (found - expected).abs() <= MOST_ULP * element.ulp(expected);
            ensure!(is_near, "{expression} is {found} for x = {x} and y = {y}, not {expected}");
        }
    }
    Ok(())
}
