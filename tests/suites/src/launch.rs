//! Launches that are written as text: `KERNEL<<<GRID, BLOCK[, SHARED BYTES]>>>(ARGUMENT, ...)`.
//!
//! Extents are as in `8x8`. An argument is one of these, or several with spaces between, laid out as a C struct:
//!
//! ```text
//! u32=7                a number
//! *f32[64]             a pointer to zeros
//! []i32[64]=-9..9      a slice of random numbers, from the first up to the second
//! *u64[3]=7,15,1       these numbers
//! *f32[64]~1e-5        results that may be this far from the recorded ones, times their size if that is over 1
//! ```

use anyhow::{Context, Result, bail, ensure};
use ptxlens_executor::Launch;

use crate::machine::Machine;
use crate::values::{Element, Random};

const MOST_SHOWN: usize = 8;

struct Array {
    buffer: Vec<u8>,
    element: Element,
    before: Vec<u8>,
    tolerance: Option<f64>,
}

/// Runs `call`, and describes each array that it changed.
pub fn run(device: &mut dyn Machine, call: &str) -> Result<String> {
    let parts = call.split_once("<<<").and_then(|(kernel, rest)| Some((kernel, rest.split_once(">>>(")?)));
    let (kernel, (shape, arguments)) = parts.context("a launch is `KERNEL<<<GRID, BLOCK>>>(ARGUMENTS)`")?;
    let launch = match shape.split(", ").collect::<Vec<_>>()[..] {
        [grid, block] => Launch::new(extents(grid)?, extents(block)?),
        [grid, block, shared] => Launch::new(extents(grid)?, extents(block)?).with_shared(shared.parse()?),
        _ => bail!("`{shape}` is not a grid and a block"),
    };
    let mut arrays = Vec::new();
    let arguments = arguments.trim_end_matches(')').split(", ").map(|text| argument(text, device, &mut arrays));
    let arguments = arguments.collect::<Result<Vec<_>>>()?;
    device.launch(kernel, launch, &arguments)?;

    let mut lines = String::new();
    for (index, array) in arrays.iter().enumerate() {
        let after = device.read(&array.buffer)?;
        lines.extend((after != array.before).then(|| format!("  array {index}{}\n", array.show(&after))));
    }
    ensure!(!lines.is_empty(), "the kernel wrote nothing");
    Ok(lines)
}

fn extents(text: &str) -> Result<[u32; 3]> {
    let mut extents = [1; 3];
    for (extent, number) in extents.iter_mut().zip(text.split('x')) {
        *extent = number.parse()?;
    }
    Ok(extents)
}

fn argument(text: &str, device: &mut dyn Machine, arrays: &mut Vec<Array>) -> Result<Vec<u8>> {
    let mut fields = Vec::new();
    for field in text.split(' ') {
        let Some(pointee) = field.strip_prefix('*').or(field.strip_prefix("[]")) else {
            let (name, value) = field.split_once('=').with_context(|| format!("`{field}` has no value"))?;
            fields.push(element(name)?.encode(value.parse()?));
            continue;
        };
        let array = Array::allocate(pointee, device, Random(arrays.len() as u64))?;
        fields.push(array.buffer.clone());
        if field.starts_with("[]") {
            fields.push((array.before.len() as u64 / array.element.size() as u64).to_le_bytes().into());
        }
        arrays.push(array);
    }
    let mut bytes = Vec::new();
    for field in &fields {
        bytes.resize(bytes.len().next_multiple_of(field.len()), 0);
        bytes.extend(field);
    }
    bytes.resize(bytes.len().next_multiple_of(fields.iter().map(Vec::len).max().unwrap_or(1)), 0);
    Ok(bytes)
}

fn element(name: &str) -> Result<Element> {
    Ok(match name {
        "u8" => Element::U8,
        "i16" | "u16" => Element::I16,
        "i32" => Element::I32,
        "u32" => Element::U32,
        "i64" | "u64" => Element::I64,
        "f16" => Element::F16,
        "f32" => Element::F32,
        "f64" => Element::F64,
        _ => bail!("`{name}` is not a type of element"),
    })
}

impl Array {
    fn allocate(text: &str, device: &mut dyn Machine, mut random: Random) -> Result<Array> {
        let (text, tolerance) = text.split_once('~').map_or((text, None), |(text, bound)| (text, Some(bound)));
        let (text, range) = text.split_once('=').unwrap_or((text, "0..0"));
        let (name, count) = text.trim_end_matches(']').split_once('[').context("an array is `TYPE[COUNT]`")?;
        let (element, count) = (element(name)?, count.parse()?);
        let values: Vec<f64> = match range.split_once("..") {
            Some((low, high)) => {
                let (low, high) = (low.parse()?, high.parse()?);
                (0..count).map(|_| random.between(low, high)).collect()
            }
            None => range.split(',').cycle().take(count).map(str::parse).collect::<Result<_, _>>()?,
        };
        let before = element.encode_all(&values);
        Ok(Array {
            buffer: device.allocate(&before)?,
            element,
            before,
            tolerance: tolerance.map(str::parse).transpose()?,
        })
    }

    /// Every value if they are inexact, and otherwise the first few and a digest of them all.
    fn show(&self, bytes: &[u8]) -> String {
        let values = self.element.decode_all(bytes).into_iter().map(|value| match self.element {
            Element::F16 | Element::F32 => format!(" {}", value as f32),
            _ => format!(" {value}"),
        });
        if let Some(tolerance) = self.tolerance {
            return format!(" within {tolerance}:{}", values.collect::<String>());
        }
        let digest = bytes.iter().fold(0, |digest, &byte| Random(digest ^ u64::from(byte)).bits());
        format!(":{} ({:08x})", values.take(MOST_SHOWN).collect::<String>(), digest as u32)
    }
}

/// `found`, with each inexact array that is near enough to the `expected` one spelt as that is.
pub fn snapped_to(expected: &str, found: &str) -> String {
    let mut recorded = expected.lines();
    found
        .lines()
        .flat_map(|line| [recorded.next().filter(|recorded| is_near(recorded, line)).unwrap_or(line), "\n"])
        .collect()
}

/// Whether both lines show one inexact array, with values that agree within its tolerance.
fn is_near(recorded: &str, found: &str) -> bool {
    fn parse(line: &str) -> Option<(&str, f64, Vec<f64>)> {
        let (head, values) = line.split_once(": ")?;
        let values = values.split(' ').map(|value| value.parse().ok()).collect::<Option<_>>()?;
        Some((head, head.split_once(" within ")?.1.parse().ok()?, values))
    }
    let (Some((head, tolerance, recorded)), Some((found_head, _, found))) = (parse(recorded), parse(found)) else {
        return false;
    };
    let agree = |(a, b): (&f64, &f64)| {
        a == b || a.is_nan() && b.is_nan() || a.is_finite() && (a - b).abs() <= tolerance * a.abs().max(1.0)
    };
    head == found_head && recorded.len() == found.len() && recorded.iter().zip(&found).all(agree)
}

#[test]
fn only_inexact_arrays_may_differ() {
    let recorded = "  array 1 within 0.01: 0.5 200";
    assert!(is_near(recorded, "  array 1 within 0.01: 0.505 201"));
    assert!(!is_near(recorded, "  array 1 within 0.01: 0.52 200"));
    assert!(!is_near(recorded, "  array 1 within 0.01: NaN 200"));
    assert!(!is_near(recorded, "  array 1 within 0.01: 0.5"));
    assert!(!is_near("  array 1: 0.5", "  array 1: 0.5001"));
}
