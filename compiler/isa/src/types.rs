//! The types and state spaces that PTX names have.

use std::fmt;

/// A type that a register can be declared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarType {
    Predicate,
    /// Each of these four holds its width in bits.
    Bits(u8),
    Unsigned(u8),
    Signed(u8),
    Float(u8),
    /// `.f16x2`
    HalfPair,
}

impl ScalarType {
    /// The type that a compiler declares a register with.
    pub fn of_register(bits: u32, is_float: bool) -> Self {
        match bits as u8 {
            1 => Self::Predicate,
            bits if is_float => Self::Float(bits),
            bits => Self::Bits(bits),
        }
    }

    /// Reads `u32`, without its dot.
    pub fn parse(name: &str) -> Option<Self> {
        Some(match (name.get(..1)?, name.get(1..)?) {
            ("p", "red") => Self::Predicate,
            ("f", "16x2") => Self::HalfPair,
            ("b", bits @ ("8" | "16" | "32" | "64" | "128")) => Self::Bits(bits.parse().ok()?),
            ("u", bits @ ("8" | "16" | "32" | "64")) => Self::Unsigned(bits.parse().ok()?),
            ("s", bits @ ("8" | "16" | "32" | "64")) => Self::Signed(bits.parse().ok()?),
            ("f", bits @ ("16" | "32" | "64")) => Self::Float(bits.parse().ok()?),
            _ => return None,
        })
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Predicate => 1,
            Self::Bits(bits) | Self::Unsigned(bits) | Self::Signed(bits) | Self::Float(bits) => bits.into(),
            Self::HalfPair => 32,
        }
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Predicate => f.write_str(".pred"),
            Self::Bits(bits) => write!(f, ".b{bits}"),
            Self::Unsigned(bits) => write!(f, ".u{bits}"),
            Self::Signed(bits) => write!(f, ".s{bits}"),
            Self::Float(bits) => write!(f, ".f{bits}"),
            Self::HalfPair => f.write_str(".f16x2"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegisterType {
    pub scalar: ScalarType,
    /// 1, or the `4` of `.v4`.
    pub lanes: u8,
}

/// A kind of memory. `.shared::cta` and `.shared::cluster` are both `Shared`, since an offset in the first is one in
/// the second too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StateSpace {
    Global,
    Shared,
    Const,
    Local,
    Param,
    /// The tensor memory of `tcgen05`.
    Tensor,
}

impl StateSpace {
    /// As a modifier spells it, without the dot.
    pub fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Shared => "shared",
            Self::Const => "const",
            Self::Local => "local",
            Self::Param => "param",
            Self::Tensor => "tensor",
        }
    }
}

/// What a name in an operand stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entity {
    Register(RegisterType),
    Variable(StateSpace),
    /// A texture, sampler or surface reference.
    Handle,
    Function,
    /// Also the name of a list of targets or of a prototype.
    Label,
    /// A constant whose value is not known: an asm statement's `n` operand in a template.
    Constant,
    /// Declared out of sight. It suits any use.
    Unknown,
}
