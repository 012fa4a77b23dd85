//! Decoded instructions, and the table of those that the executor knows.

use bitflags::bitflags;
use rustc_apfloat::Round;

use crate::Space;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    E4m3,
    E5m2,
    F16,
    Bf16,
    Tf32,
    F32,
    F64,
}

impl Format {
    pub fn bits(self) -> u32 {
        match self {
            Format::E4m3 | Format::E5m2 => 8,
            Format::F16 | Format::Bf16 => 16,
            Format::Tf32 | Format::F32 => 32,
            Format::F64 => 64,
        }
    }
}

/// A predicate is `Unsigned(1)`, and the `.b` types are unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Unsigned(u8),
    Signed(u8),
    Float(Format),
    /// Two floats side by side.
    Packed(Format),
}

impl Type {
    pub fn named(name: &str) -> Option<Type> {
        Some(match name {
            "pred" => Type::Unsigned(1),
            "b8" | "u8" => Type::Unsigned(8),
            "b16" | "u16" => Type::Unsigned(16),
            "b32" | "u32" => Type::Unsigned(32),
            "b64" | "u64" => Type::Unsigned(64),
            "s8" => Type::Signed(8),
            "s16" => Type::Signed(16),
            "s32" => Type::Signed(32),
            "s64" => Type::Signed(64),
            "f16" => Type::Float(Format::F16),
            "bf16" => Type::Float(Format::Bf16),
            "tf32" => Type::Float(Format::Tf32),
            "f32" => Type::Float(Format::F32),
            "f64" => Type::Float(Format::F64),
            "f16x2" => Type::Packed(Format::F16),
            "bf16x2" => Type::Packed(Format::Bf16),
            "e4m3x2" => Type::Packed(Format::E4m3),
            "e5m2x2" => Type::Packed(Format::E5m2),
            _ => return None,
        })
    }

    pub fn bits(self) -> u32 {
        match self {
            Type::Unsigned(bits) | Type::Signed(bits) => bits.into(),
            Type::Float(format) => format.bits(),
            Type::Packed(format) => 2 * format.bits(),
        }
    }

    pub fn size(self) -> u64 {
        self.bits().div_ceil(8).into()
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Type::Signed(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::Float(_) | Type::Packed(_))
    }

    pub fn mask(self) -> u64 {
        low_bits(self.bits())
    }

    /// The number that the low bits of `raw` stand for.
    pub fn integer(self, raw: u64) -> i128 {
        let unused = 64 - self.bits();
        if self.is_signed() { ((raw << unused) as i64 >> unused).into() } else { (raw & self.mask()).into() }
    }

    pub fn saturate(self, value: i128) -> u64 {
        let greatest = i128::from(self.mask() >> u32::from(self.is_signed()));
        value.clamp(if self.is_signed() { -greatest - 1 } else { 0 }, greatest) as u64
    }
}

pub(crate) fn low_bits(count: u32) -> u64 {
    u64::MAX.checked_shr(64 - count).unwrap_or(0)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Lane,
    Warp,
    /// Whether the mask has the lanes below this one, this one, and those above.
    LaneMask([bool; 3]),
    DynamicSharedSize,
    Clock,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operand {
    Register {
        index: u32,
        bits: u8,
    },
    /// `!p`
    Not(u32),
    Immediate(u64),
    Special(Special),
    /// The address of a variable in the current stack frame.
    Frame {
        offset: u64,
        size: u64,
    },
    /// The address of any other variable.
    Variable {
        space: Space,
        address: u64,
    },
    /// `[base + offset]`
    Memory(Box<Operand>, u64),
    /// `{a, b}`, or the `(a, b)` of a call.
    List(Vec<Operand>),
    /// `d|p`
    Both(Box<[Operand; 2]>),
    /// `_`
    Sink,
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    Add, Sub, AddCarry, SubBorrow, Mul, Mad, MadCarry, Mul24, Mad24, Sad, Div, Rem, Abs, Neg, Min, Max,
    Popc, Clz, Bfind, Fns, Brev, Bfe, Bfi, Dp4a, Dp2a, And, Or, Xor, Not, Cnot, Lop3, Shl, Shr, Shf, Prmt,
    Fma, Rcp, Sqrt, Rsqrt, Sin, Cos, Lg2, Ex2, Tanh, Copysign, Testp,
    Set, Setp, Selp, Slct, Mov, Cvt, Cvta, Isspacep, Ld, St, Atom, Red,
    Bar, Shfl, Vote, Match, Redux, Activemask, Bra, Brx, Call, Ret, Exit, Trap,
    /// A video instruction, on lanes of so many bits.
    Lanes(Video, u8),
    /// Fences and hints, which change nothing when one thread runs at a time.
    Nop,
    Unit(crate::units::Unit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Video {
    Add,
    Sub,
    Average,
    Distance,
    Min,
    Max,
    Set,
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Flags: u64 {
        const LO = 1;
        const HI = 1 << 1;
        const WIDE = 1 << 2;
        const CC = 1 << 3;
        const SAT = 1 << 4;
        const FTZ = 1 << 5;
        const APPROX = 1 << 6;
        const NAN = 1 << 7;
        const RELU = 1 << 8;
        const SATFINITE = 1 << 9;
        /// `.rni` and its kin: round to an integer.
        const INTEGRAL = 1 << 10;
        const SHIFTAMT = 1 << 11;
        const L = 1 << 12;
        const CLAMP = 1 << 13;
        const TO = 1 << 14;
        const SYNC = 1 << 15;
        const ALIGNED = 1 << 16;
        const WARP = 1 << 17;
        const ARRIVE = 1 << 18;
        const AND = 1 << 19;
        const OR = 1 << 20;
        const XOR = 1 << 21;
        const ADD = 1 << 22;
        const MIN = 1 << 23;
        const MAX = 1 << 24;
        const INC = 1 << 25;
        const DEC = 1 << 26;
        const EXCH = 1 << 27;
        const CAS = 1 << 28;
        const POPC = 1 << 29;
        const UP = 1 << 30;
        const DOWN = 1 << 31;
        const BFLY = 1 << 32;
        const ALL = 1 << 33;
        const ANY = 1 << 34;
        const BALLOT = 1 << 35;
        const FINITE = 1 << 36;
        const INFINITE = 1 << 37;
        const NUMBER = 1 << 38;
        const NOTANUMBER = 1 << 39;
        const NORMAL = 1 << 40;
        const SUBNORMAL = 1 << 41;
        /// `.u16x2` or `.s16x2`, whose type is that of one half.
        const PAIR = 1 << 46;
        /// A load that other threads are meant to affect.
        const POLLS = 1 << 47;
        // The outcomes that make a comparison true.
        const LESS = 1 << 42;
        const EQUAL = 1 << 43;
        const GREATER = 1 << 44;
        const UNORDERED = 1 << 45;
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    pub flags: Flags,
    /// The first type written, and the last. They are the same where there is only one.
    pub ty: Type,
    pub source: Type,
    pub round: Round,
    pub space: Space,
    pub guard: Option<Operand>,
    pub operands: Vec<Operand>,
    pub line: u32,
}

const ARITHMETIC: &str = "rn rz rm rp ftz sat cc lo hi wide relu";
const APPROXIMATE: &str = "rn rz rm rp ftz approx full";
const COMPARE: &str = "eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan and or xor ftz";
const ACCESS: &str = "v2 v4 v8 weak volatile relaxed acquire release cta cluster gpu sys nc ca cg cs lu cv wb wt";
const ATOMIC: &str = "relaxed acquire release acq_rel cta cluster gpu sys noftz v2 v4 \
                      and or xor add min max inc dec exch cas";

/// An opcode's meaning, the least number of operands, and the modifiers that it may have besides types and spaces.
fn lookup(opcode: &str) -> Option<(Op, usize, &'static str)> {
    Some(match opcode {
        "add" => (Op::Add, 3, ARITHMETIC),
        "sub" => (Op::Sub, 3, ARITHMETIC),
        "addc" => (Op::AddCarry, 3, "cc"),
        "subc" => (Op::SubBorrow, 3, "cc"),
        "mul" => (Op::Mul, 3, ARITHMETIC),
        "mad" => (Op::Mad, 4, ARITHMETIC),
        "madc" => (Op::MadCarry, 4, "cc lo hi"),
        "mul24" => (Op::Mul24, 3, "lo hi"),
        "mad24" => (Op::Mad24, 4, "lo hi"),
        "sad" => (Op::Sad, 4, ""),
        "div" => (Op::Div, 3, APPROXIMATE),
        "rem" => (Op::Rem, 3, ""),
        "abs" => (Op::Abs, 2, "ftz"),
        "neg" => (Op::Neg, 2, "ftz"),
        "min" => (Op::Min, 3, "ftz NaN relu"),
        "max" => (Op::Max, 3, "ftz NaN relu"),
        "popc" => (Op::Popc, 2, ""),
        "clz" => (Op::Clz, 2, ""),
        "bfind" => (Op::Bfind, 2, "shiftamt"),
        "fns" => (Op::Fns, 4, ""),
        "brev" => (Op::Brev, 2, ""),
        "bfe" => (Op::Bfe, 4, ""),
        "bfi" => (Op::Bfi, 5, ""),
        "dp4a" => (Op::Dp4a, 4, ""),
        "dp2a" => (Op::Dp2a, 4, "lo hi"),
        "and" => (Op::And, 3, ""),
        "or" => (Op::Or, 3, ""),
        "xor" => (Op::Xor, 3, ""),
        "not" => (Op::Not, 2, ""),
        "cnot" => (Op::Cnot, 2, ""),
        "lop3" => (Op::Lop3, 5, ""),
        "shl" => (Op::Shl, 3, ""),
        "shr" => (Op::Shr, 3, ""),
        "shf" => (Op::Shf, 4, "l r wrap clamp"),
        "prmt" => (Op::Prmt, 4, ""),
        "fma" => (Op::Fma, 4, "rn rz rm rp ftz sat relu"),
        "rcp" => (Op::Rcp, 2, APPROXIMATE),
        "sqrt" => (Op::Sqrt, 2, APPROXIMATE),
        "rsqrt" => (Op::Rsqrt, 2, "approx ftz"),
        "sin" => (Op::Sin, 2, "approx ftz"),
        "cos" => (Op::Cos, 2, "approx ftz"),
        "lg2" => (Op::Lg2, 2, "approx ftz"),
        "ex2" => (Op::Ex2, 2, "approx ftz"),
        "tanh" => (Op::Tanh, 2, "approx"),
        "copysign" => (Op::Copysign, 3, ""),
        "testp" => (Op::Testp, 2, "finite infinite number notanumber normal subnormal"),
        "set" => (Op::Set, 3, COMPARE),
        "setp" => (Op::Setp, 3, COMPARE),
        "selp" => (Op::Selp, 4, ""),
        "slct" => (Op::Slct, 4, ""),
        "mov" => (Op::Mov, 2, ""),
        "cvt" => (Op::Cvt, 2, "rn rna rz rm rp rni rzi rmi rpi ftz sat satfinite relu"),
        "cvta" => (Op::Cvta, 2, "to"),
        "isspacep" => (Op::Isspacep, 2, ""),
        "ld" | "ldu" => (Op::Ld, 2, ACCESS),
        "st" => (Op::St, 2, ACCESS),
        "atom" => (Op::Atom, 3, ATOMIC),
        "red" => (Op::Red, 2, ATOMIC),
        "bar" | "barrier" => (Op::Bar, 1, "cta warp sync arrive red aligned popc and or"),
        "shfl" => (Op::Shfl, 4, "sync idx up down bfly"),
        "vote" => (Op::Vote, 2, "sync all any uni ballot"),
        "match" => (Op::Match, 3, "sync all any"),
        "redux" => (Op::Redux, 3, "sync add min max and or xor"),
        "activemask" => (Op::Activemask, 1, ""),
        "bra" => (Op::Bra, 1, "uni"),
        "brx" => (Op::Brx, 2, "idx uni"),
        "call" => (Op::Call, 1, "uni"),
        "ret" => (Op::Ret, 0, "uni"),
        "exit" => (Op::Exit, 0, ""),
        "trap" | "brkpt" => (Op::Trap, 0, ""),
        "membar" | "fence" => (Op::Nop, 0, "cta cluster gl gpu sys sc acq_rel acquire release"),
        "mbarrier" => (Op::Nop, 1, "inval"),
        "nanosleep" | "prefetch" => (Op::Nop, 1, "L1 L2"),
        _ => (video(opcode)?, 4, "sat add eq ne lt le gt ge"),
    })
}

fn video(opcode: &str) -> Option<Op> {
    let (stem, width) = opcode.strip_suffix('2').zip(Some(16)).or(opcode.strip_suffix('4').zip(Some(8)))?;
    let video = match stem {
        "vadd" => Video::Add,
        "vsub" => Video::Sub,
        "vavrg" => Video::Average,
        "vabsdiff" => Video::Distance,
        "vmin" => Video::Min,
        "vmax" => Video::Max,
        "vset" => Video::Set,
        _ => return None,
    };
    Some(Op::Lanes(video, width))
}

fn comparison(name: &str) -> Option<Flags> {
    Some(match name {
        "eq" => Flags::EQUAL,
        "ne" => Flags::LESS | Flags::GREATER,
        "lt" | "lo" => Flags::LESS,
        "le" | "ls" => Flags::LESS | Flags::EQUAL,
        "gt" | "hi" => Flags::GREATER,
        "ge" | "hs" => Flags::GREATER | Flags::EQUAL,
        "num" => Flags::LESS | Flags::EQUAL | Flags::GREATER,
        "nan" => Flags::UNORDERED,
        _ => comparison(name.strip_suffix('u')?)? | Flags::UNORDERED,
    })
}

impl Instruction {
    /// An instruction with no guard or operands yet, and how many operands it needs at least.
    pub fn decode(opcode: &str, modifiers: &[&str], line: u32) -> Option<(Instruction, usize)> {
        let unit = crate::units::Unit::named(opcode, modifiers).map(|(unit, count)| (Op::Unit(unit), count, ""));
        let (op, operand_count, allowed) = unit.or_else(|| lookup(opcode))?;
        let mut flags = if opcode == "bar" { Flags::ALIGNED } else { Flags::empty() };
        let (mut types, mut round, mut space) = (Vec::new(), Round::NearestTiesToEven, Space::Generic);
        for &modifier in modifiers {
            if let Some(ty) = Type::named(modifier) {
                types.push(ty);
            } else if let ("u16x2" | "s16x2", Op::Add | Op::Sub | Op::Min | Op::Max) = (modifier, op) {
                types.extend(Type::named(&modifier[..3]));
                flags |= Flags::PAIR;
            } else if let Some(named) = Space::named(modifier) {
                space = named;
            } else if modifier.starts_with("L1::") || modifier.starts_with("L2::") || unit.is_some() {
                // Cache policies change no result, and a unit has read its own modifiers.
            } else if !allowed.split(' ').any(|known| known == modifier) {
                return None;
            } else if let (Op::Set | Op::Setp | Op::Lanes(..), Some(outcomes)) = (op, comparison(modifier)) {
                flags |= outcomes;
            } else if let (Op::Ld, "volatile" | "acquire" | "relaxed") = (op, modifier) {
                flags |= Flags::POLLS;
            } else if let Some(direction) = rounding(modifier) {
                round = direction;
                flags.set(Flags::INTEGRAL, modifier.ends_with('i'));
            } else {
                flags |= Flags::from_name(&modifier.to_uppercase()).unwrap_or(Flags::empty());
            }
        }
        let ty = types.first().copied().unwrap_or(Type::Unsigned(32));
        let source = types.last().copied().unwrap_or(ty);
        let instruction = Instruction { op, flags, ty, source, round, space, guard: None, operands: Vec::new(), line };
        Some((instruction, operand_count))
    }

    pub fn has(&self, flag: Flags) -> bool {
        self.flags.contains(flag)
    }
}

fn rounding(modifier: &str) -> Option<Round> {
    Some(match modifier {
        "rn" | "rni" => Round::NearestTiesToEven,
        "rna" => Round::NearestTiesToAway,
        "rz" | "rzi" => Round::TowardZero,
        "rm" | "rmi" => Round::TowardNegative,
        "rp" | "rpi" => Round::TowardPositive,
        _ => return None,
    })
}
