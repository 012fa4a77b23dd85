//! The kernels in `examples/`, against results computed in Rust. Run on nvcc's PTX, they test the executor.

use anyhow::{Result, ensure};
use ptxlens_executor::{Device, Launch};

use crate::compiler::{Compiler, load};
use crate::repository;
use crate::runner::Suite;
use crate::values::Element::{F16, F32, U8, U32};
use crate::values::Random;

type Check = fn(&mut Device) -> Result<()>;

const EXAMPLES: [(&str, Check); 9] = [
    ("saxpy.cu", saxpy),
    ("saxpy.zig", saxpy),
    ("saxpy.ll", saxpy),
    ("reduce.cu", reduce),
    ("reduce.zig", reduce),
    ("histogram.cu", histogram),
    ("histogram.ll", histogram),
    ("matmul.cu", matmul),
    ("softmax.cu", softmax),
];

/// Of the files whose names end in `ending`.
pub fn add_cases(suite: &mut Suite, prefix: &str, ending: &str, compile: Compiler) {
    for (name, check) in EXAMPLES.into_iter().filter(|example| example.0.ends_with(ending)) {
        suite.add(format!("{prefix}::{name}"), move || {
            let ptx = compile(&repository().join("examples").join(name), &["-arch=sm_80"])?;
            check(&mut Device::new(&load(&ptx)?))
        });
    }
}

/// Whole numbers, so that sums and products are exact in any order.
fn integers(seed: u64, count: usize, low: i32, high: i32) -> Vec<f64> {
    let mut random = Random(seed);
    (0..count).map(|_| random.between(low.into(), high.into()).floor()).collect()
}

fn int(value: usize) -> Vec<u8> {
    U32.encode(value as f64)
}

fn expect(found: Vec<f64>, expected: Vec<f64>, tolerance: f64) -> Result<()> {
    ensure!(found.len() == expected.len());
    for (index, (found, expected)) in found.into_iter().zip(expected).enumerate() {
        ensure!((found - expected).abs() <= tolerance * expected.abs(), "[{index}] is {found}, not {expected}");
    }
    Ok(())
}

fn saxpy(device: &mut Device) -> Result<()> {
    let (x, y) = (integers(1, 300, -50, 50), integers(2, 300, -50, 50));
    let [from, to] = [&x, &y].map(|values| device.allocate(&F32.encode_all(values)));
    device.launch("saxpy", Launch::linear(2, 64), &[int(300), F32.encode(2.5), from.argument(), to.argument()])?;
    expect(F32.decode_all(device.read(to)), x.iter().zip(&y).map(|(x, y)| 2.5 * x + y).collect(), 0.0)
}

fn reduce(device: &mut Device) -> Result<()> {
    let values = integers(3, 5000, -100, 1000);
    let (input, total) = (device.allocate(&F32.encode_all(&values)), device.allocate(&[0; 4]));
    device.launch("reduce_sum", Launch::linear(3, 256), &[input.argument(), total.argument(), int(5000)])?;
    expect(F32.decode_all(device.read(total)), vec![values.iter().sum()], 0.0)
}

fn histogram(device: &mut Device) -> Result<()> {
    let values = integers(4, 3000, 0, 256);
    let (input, bins) = (device.allocate(&U8.encode_all(&values)), device.allocate(&[0; 1024]));
    device.launch("histogram", Launch::linear(4, 96), &[input.argument(), int(3000), bins.argument()])?;
    let count = |bin: u32| values.iter().filter(|&&value| value == f64::from(bin)).count() as f64;
    expect(U32.decode_all(device.read(bins)), (0..256).map(count).collect(), 0.0)
}

fn matmul(device: &mut Device) -> Result<()> {
    let (m, n, k) = (20, 35, 40);
    let (a, b) = (integers(5, m * k, -9, 10), integers(6, k * n, -9, 10));
    let product: Vec<f64> = (0..m * n).map(|at| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum()).collect();
    for (kernel, element) in [("_Z6matmulIfLi16EEvPKT_S2_Pfiii", F32), ("_Z6matmulI6__halfLi16EEvPKT_S3_Pfiii", F16)] {
        let [a, b] = [&a, &b].map(|values| device.allocate(&element.encode_all(values)).argument());
        let c = device.allocate(&vec![0; 4 * m * n]);
        device.launch(kernel, Launch::new([3, 2, 1], [16, 16, 1]), &[a, b, c.argument(), int(m), int(n), int(k)])?;
        expect(F32.decode_all(device.read(c)), product.clone(), 0.0)?;
    }
    Ok(())
}

fn softmax(device: &mut Device) -> Result<()> {
    let values: Vec<f64> = integers(7, 5 * 70, -80, 80).iter().map(|value| value / 8.0).collect();
    let (input, output) = (device.allocate(&F32.encode_all(&values)), device.allocate(&[0; 4 * 5 * 70]));
    device.launch(
        "softmax",
        Launch::new([2, 1, 1], [32, 4, 1]),
        &[input.argument(), output.argument(), int(5), int(70)],
    )?;
    let expected = values.chunks(70).flat_map(|row| {
        let total: f64 = row.iter().map(|value| value.exp()).sum();
        row.iter().map(move |value| value.exp() / total)
    });
    expect(F32.decode_all(device.read(output)), expected.collect(), 1e-6)
}
