//! How to call the kernels of `quantized.cu`, which work on GGML's block formats.

use crate::values::Element::{Bf16, F16, F32, U8, U32};
use ptxlens_executor::Launch;

use super::call::Call;
use super::call::Values::{Any, Between};

/// A block of quantised values. Any bytes are valid, except that the scales should be ordinary numbers.
#[derive(Clone, Copy)]
struct Format {
    name: &'static str,
    values: usize,
    bytes: usize,
    /// The offsets of the half-precision scales.
    scales: &'static [usize],
    /// The block size that the dequantising kernels expect.
    threads: u32,
}

const fn format(name: &'static str, values: usize, bytes: usize, scales: &'static [usize], threads: u32) -> Format {
    Format { name, values, bytes, scales, threads }
}

const Q8_1: Format = format("q8_1", 32, 36, &[0, 2], 32);
const FORMATS: [Format; 11] = [
    format("q4_0", 32, 18, &[0], 32),
    format("q4_1", 32, 20, &[0, 2], 32),
    format("q5_0", 32, 22, &[0], 128),
    format("q5_1", 32, 24, &[0, 2], 128),
    format("q8_0", 32, 34, &[0], 32),
    format("q2_k", 256, 84, &[80, 82], 64),
    format("q3_k", 256, 110, &[108], 64),
    format("q4_k", 256, 144, &[0, 2], 32),
    format("q5_k", 256, 176, &[0, 2], 64),
    format("q6_k", 256, 210, &[208], 64),
    // Its scale is a float, whose upper half this makes ordinary.
    format("q8_k", 256, 292, &[2], 32),
];

impl Format {
    fn size(self, values: usize) -> usize {
        values / self.values * self.bytes
    }

    /// Passes blocks that hold `values` values.
    fn pass(self, call: &mut Call, values: usize) -> &mut Call {
        let mut bytes: Vec<u8> = (0..self.size(values)).map(|_| call.random.bits() as u8).collect();
        let scale_type = if self.name == "q8_k" { Bf16 } else { F16 };
        for block in bytes.chunks_mut(self.bytes) {
            for &offset in self.scales {
                block[offset..offset + 2].copy_from_slice(&scale_type.encode(call.random.between(-0.02, 0.02)));
            }
        }
        call.bytes(bytes)
    }

    /// About how large a dequantised value can be.
    fn magnitude(self) -> f64 {
        if self.values == 256 { 32.0 } else { 1.0 }
    }
}

pub fn describe(call: &mut Call, kernel: &str) -> Option<()> {
    let name = kernel.to_lowercase();
    let (rows, columns) = (4, 1024);
    if name == "quantize_q8_1" {
        call.launch(Launch::new([1, 2, 1], [256, 1, 1])).input(F32, 2 * 200, Any);
        call.output(U8, Q8_1.size(512)).ints(&[200, 256]);
        return Some(());
    }
    let row_ids = Between(0.0, rows as f64);
    if let Some(&(_, element)) =
        [("f32", F32), ("f16", F16), ("bf16", Bf16)].iter().find(|(ending, _)| name == format!("get_rows_{ending}"))
    {
        call.launch(Launch::new([3, 2, 1], [32, 1, 1])).input(element, rows * 100, Any).input(U32, 3, row_ids);
        call.output(F32, 300).sizes(&[100, 100 * element.size()]);
        return Some(());
    }
    let format = FORMATS
        .into_iter()
        .find(|format| name.contains(format.name) || name.contains(&format.name.replace('_', "")))?;
    // Sums of a thousand products, which the two compilers may fuse differently.
    let dot_product = |call: &mut Call| {
        call.within(4, 64.0 * format.magnitude());
    };
    if name.starts_with("dequantize_block") {
        let element = if name.ends_with("f16") { F16 } else { F32 };
        format.pass(call, 512).output(element, 512).launch(Launch::linear(2, format.threads));
        // The formats with small blocks take a count: of values in the generic kernel, of blocks in the others.
        if format.values == 32 {
            call.ints(&[if format.threads == 128 { 512 } else { 512 / 32 }]);
        }
        call.within(1, format.magnitude());
    } else if name.starts_with("get_rows") {
        format.pass(call, rows * 512).input(U32, 3, row_ids).output(F32, 3 * 512).sizes(&[512, format.size(512)]);
        call.launch(Launch::new([3, 2, 1], [format.threads, 1, 1])).within(1, format.magnitude());
    } else if name.starts_with("dequantize_mul_mat_vec") {
        format.pass(call, rows * columns).input(F32, columns, Any).output(F32, rows).ints(&[columns]);
        if format.name != "q5_k" {
            call.ints(&[rows]);
        }
        dot_product(call.launch(Launch::linear(rows as u32, 32)));
    } else if name.starts_with("mul_mat_vec") {
        let vectors: usize = name.rsplit("cuda").next()?.parse().ok()?;
        let (blocks, warps) = (if vectors == 1 { rows } else { rows / 2 }, if vectors <= 4 { 4 } else { 2 });
        Q8_1.pass(format.pass(call, rows * columns), vectors * columns).output(F32, vectors * rows);
        dot_product(
            call.ints(&[columns, rows, columns, rows]).launch(Launch::new([blocks as u32, 1, 1], [32, warps, 1])),
        );
    } else if name.starts_with("mul_mat") {
        // One tile, partly filled. A warp reads 32 ints of each row at a time, which is 256 values or more.
        let (rows, vectors, columns) = (37, 5, 512);
        Q8_1.pass(format.pass(call, rows * columns), vectors * columns).output(F32, vectors * rows);
        dot_product(call.ints(&[columns, rows, vectors, columns, rows]).launch(Launch::new([1, 1, 1], [32, 4, 1])));
    } else if name.starts_with("indexed_moe_forward") {
        let (experts, batch, chosen) = (3, 2, 2);
        Q8_1.pass(format.pass(call, experts * rows * columns), batch * columns);
        call.input(U32, batch * chosen, Between(0.0, experts as f64)).output(F32, batch * chosen * rows);
        call.ints(&[rows, columns, batch, chosen, columns, 1]);
        dot_product(call.launch(Launch::new([rows as u32, batch as u32, chosen as u32], [32, 4, 1])));
    } else {
        return None;
    }
    Some(())
}
