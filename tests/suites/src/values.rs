//! Test data: repeatable random numbers, and the element types of buffers.

use half::{bf16, f16};

/// SplitMix64. Recorded results depend on this exact sequence, which a crate would be free to change.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.bits() % limit
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    U8,
    U32,
    I16,
    I32,
    I64,
    /// E4M3
    F8,
    F16,
    Bf16,
    F32,
    F64,
}

impl Element {
    pub fn size(self) -> usize {
        match self {
            Element::U8 | Element::F8 => 1,
            Element::I16 | Element::F16 | Element::Bf16 => 2,
            Element::U32 | Element::I32 | Element::F32 => 4,
            Element::I64 | Element::F64 => 8,
        }
    }

    /// For a float, the bits after the point and the exponent of the least normal number.
    fn precision(self) -> Option<(i32, i32)> {
        match self {
            Element::F8 => Some((3, -6)),
            Element::F16 => Some((10, -14)),
            Element::Bf16 => Some((7, -126)),
            Element::F32 => Some((23, -126)),
            Element::F64 => Some((52, -1022)),
            _ => None,
        }
    }

    pub fn is_float(self) -> bool {
        self.precision().is_some()
    }

    /// The spacing of floats of this type around `value`, or 1 for an integer.
    pub fn ulp(self, value: f64) -> f64 {
        self.precision().map_or(1.0, |(digits, least)| libm::ldexp(1.0, libm::ilogb(value).max(least) - digits))
    }

    /// The bytes of a value at or near `value`.
    pub fn encode(self, value: f64) -> Vec<u8> {
        let bits = match self {
            Element::F8 if value.is_nan() => 0x7f,
            Element::F8 => {
                let magnitude = (0..0x7e).find(|&code| self.decode(&[code]) >= value.abs()).unwrap_or(0x7e);
                u64::from(magnitude) | u64::from(value.is_sign_negative()) << 7
            }
            Element::F16 => f16::from_f64(value).to_bits().into(),
            Element::Bf16 => bf16::from_f64(value).to_bits().into(),
            Element::F32 => (value as f32).to_bits().into(),
            Element::F64 => value.to_bits(),
            _ => value as i64 as u64,
        };
        bits.to_le_bytes()[..self.size()].to_vec()
    }

    pub fn decode(self, bytes: &[u8]) -> f64 {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match self {
            Element::U8 | Element::U32 => bits as f64,
            Element::I16 => (bits as i16).into(),
            Element::I32 => (bits as i32).into(),
            Element::I64 => bits as i64 as f64,
            Element::F8 if bits & 0x7f == 0x7f => f64::NAN,
            Element::F8 => f16::from_bits(((bits & 0x80) << 8 | (bits & 0x7f) << 7) as u16).to_f64() * 256.0,
            Element::F16 => f16::from_bits(bits as u16).to_f64(),
            Element::Bf16 => bf16::from_bits(bits as u16).to_f64(),
            Element::F32 => f32::from_bits(bits as u32).into(),
            Element::F64 => f64::from_bits(bits),
        }
    }

    pub fn encode_all(self, values: &[f64]) -> Vec<u8> {
        values.iter().flat_map(|&value| self.encode(value)).collect()
    }

    pub fn decode_all(self, bytes: &[u8]) -> Vec<f64> {
        bytes.chunks(self.size()).map(|bytes| self.decode(bytes)).collect()
    }
}
