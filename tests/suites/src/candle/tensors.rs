//! How to call the kernels of every candle file but `quantized.cu`. A name is an operation and then element types.

use crate::values::Element::{self, Bf16, F8, F16, F32, F64, I16, I32, I64, U8, U32};
use ptxlens_executor::Launch;

use super::call::Call;
use super::call::Values::{Any, Awkward, Between, Repeating};

/// Not a multiple of any vector width, so the vectorised kernels run their tails too.
const DIMS: [usize; 2] = [7, 15];
const COUNT: usize = DIMS[0] * DIMS[1];
const ROW_MAJOR: [usize; 2] = [DIMS[1], 1];
const COLUMN_MAJOR: [usize; 2] = [1, DIMS[0]];

fn split_name(name: &str) -> (String, Vec<Element>) {
    let (mut words, mut elements) = (Vec::new(), Vec::new());
    for word in name.split('_').filter(|&word| word != "e4m3") {
        let known = [U8, U32, I16, I32, I64, F8, F16, Bf16, F32, F64];
        match known.into_iter().find(|element| format!("{element:?}").eq_ignore_ascii_case(word)) {
            Some(element) => elements.push(element),
            None => words.push(word),
        }
    }
    (words.join("_"), elements)
}

pub fn describe(call: &mut Call, file: &str, kernel: &str) -> Option<()> {
    let (operation, elements) = split_name(kernel);
    let (first, last) = (*elements.first()?, *elements.last()?);
    match file {
        "affine" => {
            header(call, 1).input(last, COUNT, Awkward).output(last, COUNT).random_scalar(last).random_scalar(last);
        }
        "binary" => binary(call, &operation, last),
        "cast" => cast(call, first, last),
        "conv" => convolution(call, &operation, last)?,
        "fill" => fill(call, &operation, last)?,
        "indexing" => indexing(call, &operation, first, last)?,
        "reduce" => reduction(call, &operation, last)?,
        "sort" => {
            let values = if call.variant == 0 { Repeating } else { Any };
            call.launch(Launch::linear(3, 16 << call.variant).with_shared(64 * 4));
            call.input(last, 3 * 50, values).output(U32, 3 * 50).ints(&[50, 64]);
        }
        "ternary" => {
            header(call, 3).input(first, COUNT, Repeating).input(last, COUNT, Any).input(last, COUNT, Any);
            call.output(last, COUNT);
        }
        "unary" => unary(call, &operation, last),
        _ => return None,
    }
    Some(())
}

/// The element count, the rank, and the shape with strides for each of `tensors`.
fn header(call: &mut Call, tensors: usize) -> &mut Call {
    let variant = call.variant as usize;
    let strides = |tensor| if variant == 0 || (variant == 2 && tensor == 1) { ROW_MAJOR } else { COLUMN_MAJOR };
    let strides: Vec<usize> = (0..tensors).flat_map(strides).collect();
    call.sizes(&[COUNT, 2]);
    if variant == 2 && tensors == 1 { call.null() } else { call.info(&[&DIMS, &strides]) }
}

/// nvcc divides, and takes roots and exponentials of, 16-bit floats with approximate instructions.
fn is_short(element: Element) -> bool {
    matches!(element, F16 | Bf16)
}

fn binary(call: &mut Call, operation: &str, element: Element) {
    let is_comparison = !operation.starts_with('b');
    let values =
        if matches!(operation, "eq" | "ne") || (is_comparison && call.variant != 1) { Repeating } else { Awkward };
    let divisors = if operation == "bdiv" && !element.is_float() { Between(1.0, 100.0) } else { values };
    header(call, 2).input(element, COUNT, values).input(element, COUNT, divisors);
    call.output(if is_comparison { U8 } else { element }, COUNT);
    if operation == "bdiv" && is_short(element) {
        call.within(1, 0.0);
    }
}

fn cast(call: &mut Call, from: Element, to: Element) {
    // Converting a float that is out of an integer's range is undefined.
    let values = match to {
        U8 | U32 if from.is_float() => Between(0.0, 230.0),
        I32 | I64 if from.is_float() => Between(-400.0, 400.0),
        F16 if from == U32 => Between(0.0, 70_000.0),
        _ if call.variant == 1 => Between(0.0, 255.0),
        _ => Awkward,
    };
    header(call, 1).input(from, COUNT, values).output(to, COUNT);
}

fn unary(call: &mut Call, operation: &str, element: Element) {
    header(call, 1);
    if matches!(operation, "uelu" | "upowf") {
        call.scalar(element, [1.5, 3.0, -0.75][call.variant as usize]);
    }
    let is_periodic = matches!(operation, "usin" | "ucos") && !is_short(element);
    let values = if is_periodic && call.variant == 1 { Between(-1e12, 1e12) } else { Awkward };
    call.input(element, COUNT, values).output(element, COUNT);
    let (ulps, scale) = match operation {
        "uexp" | "ulog" | "usin" | "ucos" | "utanh" | "uerf" | "upowf" => (2, 0.0),
        "unormcdf" | "ugelu_erf" | "usilu" | "usigmoid" => (6, 0.0),
        // These add 1 to, or subtract it from, the result of a function.
        "ugelu" | "uelu" => (4, 1.0),
        "urecip" | "usqrt" if is_short(element) => (1, 0.0),
        _ => return,
    };
    call.within(if is_short(element) { ulps.min(2) } else { ulps }, scale);
}

fn fill(call: &mut Call, operation: &str, element: Element) -> Option<()> {
    match operation {
        "fill" => call.output(element, COUNT + 3).random_scalar(element).sizes(&[COUNT]),
        "copy2d" => call.input(element, COUNT, Any).output(element, COUNT).ints(&[6, 9, 15, 11]),
        "const_set" => header(call, 1).random_scalar(element).output(element, COUNT),
        _ => return None,
    };
    Some(())
}

fn indexing(call: &mut Call, operation: &str, index: Element, element: Element) -> Option<()> {
    // A tensor of left x size x right, and `picks` positions along the middle.
    let (left, size, right, picks) = (3, 7, 5, 9);
    let ids = |call: &mut Call, count: usize| {
        // The greatest value of the index type means "none".
        let none = if index == I64 { i64::MAX.to_le_bytes().to_vec() } else { vec![0xff; index.size()] };
        let mut id = |at| if at == 2 { none.clone() } else { index.encode(call.random.below(size as u64) as f64) };
        let bytes = (0..count).flat_map(&mut id).collect();
        call.bytes(bytes);
    };
    let picked = left * picks * right;
    match operation {
        "is" => {
            let strides = if call.variant == 0 { ROW_MAJOR } else { COLUMN_MAJOR };
            ids(call.sizes(&[picked, 2]).info(&[&DIMS, &strides]), picks);
            call.input(element, COUNT, Any).output(element, picked).sizes(&[left, size, picks, right]);
        }
        "gather" => {
            ids(call.sizes(&[picked]), picked);
            call.input(element, COUNT, Any).output(element, picked).sizes(&[left, size, picks, right]);
        }
        "ia" => {
            ids(call, picks);
            call.sizes(&[picks]).input(element, picked, Any).output(element, COUNT).sizes(&[left, picks, size, right]);
        }
        "s" | "sa" => {
            ids(call, picked);
            call.input(element, picked, Any).output(element, COUNT).sizes(&[left, picks, size, right]);
        }
        _ => return None,
    }
    Some(())
}

/// A shape followed by its strides, in row-major order for variant 0 and in column-major order otherwise.
fn shape(call: &Call, dims: &[usize]) -> Vec<usize> {
    let stride = |axis: usize| if call.variant == 0 { &dims[axis + 1..] } else { &dims[..axis] }.iter().product();
    dims.iter().copied().chain((0..dims.len()).map(stride)).collect()
}

fn convolution(call: &mut Call, operation: &str, element: Element) -> Option<()> {
    let variant = call.variant as usize;
    let (stride, padding, dilation) = [(1, 0, 1), (2, 1, 1), (1, 2, 2)][variant];
    let (line, image) = (shape(call, &[2, 3, 11]), shape(call, &[1, 2, 6, 5]));
    let (line_kernel, image_kernel) = (shape(call, &[3, 3, 3]), shape(call, &[2, 2, 3, 3]));
    let through = |length: usize| (length + 2 * padding - 2 * dilation - 1) / stride + 1;
    let (length, height, width) = (through(11), through(6), through(5));
    let geometry = [stride, padding, dilation];
    let transposed = [stride, padding, 0, dilation];
    let (inputs, outputs): (&[usize], usize) = match operation {
        "conv1d" | "conv_transpose1d" => {
            call.sizes(&[66, length]).sizes(if operation == "conv1d" { &geometry } else { &transposed });
            call.info(&[&line, &line_kernel]);
            (&[66, 27], 6 * length)
        }
        "conv2d" | "conv_transpose2d" => {
            call.sizes(&[60, width, height]).sizes(if operation == "conv2d" { &geometry } else { &transposed });
            call.info(&[&image, &image_kernel]);
            (&[60, 36], 2 * width * height)
        }
        "im2col1d" => {
            call.sizes(&[6 * length, length, 3]).sizes(&geometry).info(&[&line]);
            (&[66], 18 * length)
        }
        "im2col" => {
            call.sizes(&[18 * height * width, height, width, 3, 3]).sizes(&geometry).info(&[&image]);
            (&[60], 18 * height * width)
        }
        "col2im1d" => {
            let length = 4 * stride + 3;
            call.sizes(&[6 * length, length, 5, 3, 3, stride]);
            (&[90], 6 * length)
        }
        "avg_pool2d" | "max_pool2d" => {
            call.sizes(&[60, 3, 2, stride, 1]).info(&[&image]);
            (&[60], 2 * (3 / stride + 1) * 4)
        }
        "upsample_nearest2d" => {
            call.sizes(&[9, 8]).scalar(F64, 6.0 / 9.0).scalar(F64, 5.0 / 8.0).info(&[&image]);
            (&[60], 144)
        }
        "upsample_bilinear2d" => {
            let [aligned, scaled] = [1, 2].map(|when| f64::from(variant == when));
            // Truncating to an integer would turn a rounding error into a whole unit, so there the weights are exact.
            let (side, factor) = if element.is_float() { (7, 1.5) } else { (8 + variant % 2, 2.0) };
            call.sizes(&[side, side]).scalar(U8, aligned).scalar(U8, scaled).scalar(F64, factor).scalar(U8, scaled);
            call.scalar(F64, factor).info(&[&image]).within(2, 4.0);
            (&[60], 2 * side * side)
        }
        _ => return None,
    };
    // Integers stay small where they pass through floats.
    let values = if element.is_float() || inputs.len() == 2 { Any } else { Between(0.0, 40.0) };
    for &count in inputs {
        call.input(element, count, values);
    }
    call.output(element, outputs).launch(Launch::linear(outputs.div_ceil(32) as u32, 32));
    Some(())
}

fn reduction(call: &mut Call, operation: &str, element: Element) -> Option<()> {
    let (variant, rows, columns) = (call.variant, 3, 150);
    let (count, info) = (rows * columns, shape(call, &[rows, columns]));
    let optional = |call: &mut Call, present: bool| {
        if present {
            call.input(element, columns, Any)
        } else {
            call.null()
        };
    };
    match operation {
        "fast_sum" | "fast_min" | "fast_max" | "fast_argmin" | "fast_argmax" => {
            call.launch(Launch::linear(rows as u32, if variant == 2 { 32 } else { 128 }));
            call.sizes(&[count, columns, 2]).info(&[&info]).input(element, count, Any);
            call.output(if operation.contains("arg") { U32 } else { element }, rows);
        }
        "fast_sum_small" => {
            call.sizes(&[rows, columns, 2]).info(&[&info]).input(element, count, Any).output(element, rows);
        }
        "sum" => {
            call.sizes(&[count, 2, 1])
                .info(&[&info, &[rows, columns]])
                .input(element, count, Any)
                .output(element, columns);
        }
        "softmax" => {
            call.launch(Launch::new([rows as u32, 1, 1], [1, 32, 1]));
            call.input(element, count, Any).output(element, count).ints(&[columns]);
            call.within(if is_short(element) { 2 } else { 6 }, 0.0);
        }
        "rmsnorm" | "layernorm" => {
            let threads = if variant == 1 { 1024 } else { 32 };
            call.launch(Launch::linear(rows as u32, threads)).input(element, count, Any).output(element, count);
            optional(call, variant > 0);
            if operation == "layernorm" {
                optional(call, variant == 1);
            }
            // The double kernels compute in float.
            let ulps = if element == F64 { 2 << 29 } else { 2 };
            call.ints(&[columns, threads as usize]).scalar(F32, 1e-5).within(ulps, 4.0);
        }
        "rope" | "rope_i" | "rope_thd" => {
            let batch_stride = if variant == 0 { 0 } else { 96 };
            call.launch(Launch::linear(4, 32)).input(element, 192, Any);
            call.input(element, 48, Between(-1.0, 1.0)).input(element, 48, Between(-1.0, 1.0)).output(element, 192);
            match operation {
                "rope" => call.ints(&[4, 48, 8]),
                "rope_i" => call.ints(&[4, 48]),
                _ => call.ints(&[2, 6, 2, 8]),
            };
            // Either product of a * b - c * d may be the one that is fused.
            call.ints(&[batch_stride]).within(1, 2.0);
        }
        _ => return None,
    }
    Some(())
}
