//! What an instruction does.

use std::sync::Arc;

use ptxlens_source::{Finding, Name};

use crate::types::named_enum;
use crate::{Asm, Signature, Slot, Space, Symbol, Type, Variable};

named_enum! {
    /// Both operands and the result have one type. As in PTX, a shift by the width or more shifts every bit out.
    BinaryOp {
        Add "add",
        Sub "sub",
        Mul "mul",
        SDiv "sdiv",
        UDiv "udiv",
        SRem "srem",
        URem "urem",
        And "and",
        Or "or",
        Xor "xor",
        Shl "shl",
        /// Shifts copies of the sign in.
        SShr "sshr",
        UShr "ushr",
        SMin "smin",
        UMin "umin",
        SMax "smax",
        UMax "umax",
        SMulHi "smulhi",
        UMulHi "umulhi",
        FAdd "fadd",
        FSub "fsub",
        FMul "fmul",
        /// Always rounded by itself, where `FAdd` may become part of an `fma`. So are the next two.
        FAddRn "faddrn",
        FSubRn "fsubrn",
        FMulRn "fmulrn",
        FDiv "fdiv",
        /// Prefers a number to a NaN, as does `FMax`.
        FMin "fmin",
        FMax "fmax",
        /// The magnitude of the first operand with the sign of the second.
        CopySign "copysign",
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        use BinaryOp::*;
        matches!(self, FAdd | FSub | FMul | FAddRn | FSubRn | FMulRn | FDiv | FMin | FMax | CopySign)
    }

    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | SMin | UMin | SMax | UMax | SMulHi | UMulHi)
            || matches!(self, FAdd | FMul | FAddRn | FMulRn)
    }

    /// The same operation, where it must not become part of an `fma`.
    pub fn strict(self) -> Self {
        match self {
            BinaryOp::FAdd => BinaryOp::FAddRn,
            BinaryOp::FSub => BinaryOp::FSubRn,
            BinaryOp::FMul => BinaryOp::FMulRn,
            other => other,
        }
    }

    pub fn is_signed(self) -> bool {
        use BinaryOp::*;
        matches!(self, SDiv | SRem | SShr | SMin | SMax | SMulHi)
    }
}

named_enum! {
    /// The result has the operand's type, for the bit counts too.
    UnaryOp {
        Neg "neg",
        Not "not",
        Abs "abs",
        PopCount "popcount",
        LeadingZeros "clz",
        BitReverse "bitreverse",
        FNeg "fneg",
        FAbs "fabs",
        Sqrt "sqrt",
        Floor "floor",
        Ceil "ceil",
        Trunc "ftrunc",
        /// Rounds to the nearest integer, ties to even.
        Rint "rint",
    }
}

impl UnaryOp {
    pub fn is_float(self) -> bool {
        use UnaryOp::*;
        matches!(self, FNeg | FAbs | Sqrt | Floor | Ceil | Trunc | Rint)
    }
}

named_enum! {
    /// The `F` conditions compare floats. They are false for a NaN, except for `FUno` and those that end in `u`.
    Condition {
        Eq "eq",
        Ne "ne",
        SLt "slt",
        SLe "sle",
        SGt "sgt",
        SGe "sge",
        ULt "ult",
        ULe "ule",
        UGt "ugt",
        UGe "uge",
        FEq "feq",
        /// Less or greater. C's `!=` is `FNeu`.
        FNe "fne",
        FLt "flt",
        FLe "fle",
        FGt "fgt",
        FGe "fge",
        FEqu "fequ",
        FNeu "fneu",
        FLtu "fltu",
        FLeu "fleu",
        FGtu "fgtu",
        FGeu "fgeu",
        /// Neither operand is a NaN.
        FOrd "fnum",
        FUno "fnan",
    }
}

impl Condition {
    pub fn is_float(self) -> bool {
        self >= Condition::FEq
    }

    pub fn is_signed(self) -> bool {
        (Condition::SLt..=Condition::SGe).contains(&self)
    }

    /// The condition that holds exactly when this one does not.
    pub fn negated(self) -> Self {
        use Condition::*;
        self.partner(&[
            (Eq, Ne),
            (SLt, SGe),
            (SLe, SGt),
            (ULt, UGe),
            (ULe, UGt),
            (FEq, FNeu),
            (FNe, FEqu),
            (FLt, FGeu),
            (FLe, FGtu),
            (FGt, FLeu),
            (FGe, FLtu),
            (FOrd, FUno),
        ])
    }

    /// The condition that gives the same answer with the operands exchanged.
    pub fn swapped(self) -> Self {
        use Condition::*;
        self.partner(&[
            (SLt, SGt),
            (SLe, SGe),
            (ULt, UGt),
            (ULe, UGe),
            (FLt, FGt),
            (FLe, FGe),
            (FLtu, FGtu),
            (FLeu, FGeu),
        ])
    }

    fn partner(self, pairs: &[(Self, Self)]) -> Self {
        pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == self).map_or(self, |pair| pair.1)
    }
}

named_enum! {
    CastOp {
        Trunc "trunc",
        ZExt "zext",
        SExt "sext",
        /// Rounds toward zero and saturates, as does `FpToUi`. The result has 32 or 64 bits.
        FpToSi "fptosi",
        FpToUi "fptoui",
        SiToFp "sitofp",
        UiToFp "uitofp",
        FpExt "fpext",
        FpTrunc "fptrunc",
        /// Between an integer and a float of one width.
        Bitcast "bitcast",
        /// To `i64`, and `IntToPtr` from it.
        PtrToInt "ptrtoint",
        IntToPtr "inttoptr",
    }
}

named_enum! {
    CacheHint {
        Ca "ca",
        Cg "cg",
        Cs "cs",
        Lu "lu",
        Cv "cv",
        Wb "wb",
        Wt "wt",
        /// The data does not change while the kernel runs.
        Nc "nc",
    }
}

/// How a load or a store reaches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The type of one lane.
    pub ty: Type,
    /// 1, 2 or 4.
    pub lanes: u8,
    pub align: u32,
    pub volatile: bool,
    /// A hinted access is to global memory, and is written as one instruction of exactly its type.
    pub hint: Option<CacheHint>,
    /// Whether a hinted access of integers is written `.s` rather than `.u`.
    pub signed: bool,
    /// The source moves bits and says nothing of what they mean, so the access is written `.b`.
    pub untyped: bool,
    /// With a space, the address is an `i64` offset in it. Front ends leave this to the optimiser.
    pub space: Option<Space>,
}

impl Access {
    /// A plain access of one lane.
    pub fn new(ty: Type, align: u32) -> Self {
        Self { ty, lanes: 1, align, volatile: false, hint: None, signed: false, untyped: false, space: None }
    }

    pub fn size(self) -> u32 {
        self.ty.size() * u32::from(self.lanes)
    }

    /// Whether the access has to happen exactly as written.
    pub fn is_pinned(self) -> bool {
        self.volatile || self.hint.is_some_and(|hint| hint != CacheHint::Nc)
    }
}

/// A run of bytes that is copied or zeroed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bulk {
    pub size: u32,
    /// Of both addresses.
    pub align: u32,
    pub volatile: bool,
}

named_enum! {
    AtomicOp {
        Add "add",
        Exch "exch",
        Min "min",
        Max "max",
        Inc "inc",
        Dec "dec",
        And "and",
        Or "or",
        Xor "xor",
        Cas "cas",
    }
}

named_enum! {
    /// The threads that an atomic is atomic among.
    Scope {
        Cta "cta",
        Gpu "gpu",
        Sys "sys",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    pub op: AtomicOp,
    pub signed: bool,
    pub scope: Scope,
    /// As [`Access::space`].
    pub space: Option<Space>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalRef {
    pub symbol: Symbol,
    pub space: Space,
    pub align: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// `None` calls the address that is the instruction's last argument.
    pub callee: Option<Symbol>,
    pub signature: Signature,
    /// Each aggregate is passed as its [pieces](crate::Param::pieces), and one that is returned is read by `Result`.
    pub in_pieces: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of a number, with zeros above its width.
    Const(u64),
    /// Any bits.
    Undef,
    /// Counts the pointer to an aggregate result.
    Param(u32),
    SlotAddress(Slot),
    GlobalAddress(Arc<GlobalRef>),
    FunctionAddress(Arc<Symbol>),
    BlockParam,
    /// With `no_wrap`, signed overflow does not happen.
    Binary {
        op: BinaryOp,
        no_wrap: bool,
    },
    Unary(UnaryOp),
    /// `a * b + c`, rounded once.
    Fma,
    Compare(Condition),
    Cast(CastOp),
    /// The arguments are the condition, the value if true and the value if false.
    Select,
    /// A pointer plus an `i64` count of bytes.
    PtrAdd,
    /// A generic address as an `i64` offset in a space.
    ToSpace(Space),
    FromSpace(Space),
    IsSpace(Space),
    /// Such as `tid.x`.
    SpecialRegister(Name),
    /// With several lanes, its values are read by `Result`.
    Load(Access),
    /// The arguments are the address and then each lane.
    Store(Access),
    /// The arguments are the destination and the source, which are the same or do not overlap.
    Copy(Bulk),
    Zero(Bulk),
    /// The arguments are the address, for `cas` the expected value, and the operand.
    Atomic(Atomic),
    Call(Arc<Call>),
    /// The arguments are the inputs and then the old values of the `+` outputs. Outputs are read by `Result`.
    Asm(Arc<Asm>),
    /// One of the values of the vector load, asm or call that is its argument, which is in the same block.
    Result(u32),
    Trap,
    /// Does nothing. It is a finding of the front end's that holds only if this place is not pruned.
    Report(Arc<Finding>),
    /// Stands for what its maker has noted under this number. Only the checks make these, in copies of their own.
    Opaque(u32),
    /// Reads a variable. SSA construction removes these, and the `Set`s.
    Get(Variable),
    Set(Variable),
}

impl Op {
    pub fn binary(op: BinaryOp) -> Self {
        Op::Binary { op, no_wrap: false }
    }

    /// Whether the value is in no block, and may be used anywhere in its function.
    pub fn is_floating(&self) -> bool {
        use Op::*;
        matches!(self, Const(_) | Undef | Param(_) | SlotAddress(_) | GlobalAddress(_) | FunctionAddress(_))
    }

    /// Whether the value depends on nothing but the arguments and the thread, and nothing else happens.
    pub fn is_pure(&self) -> bool {
        use Op::*;
        match self {
            Binary { .. } | Unary(_) | Fma | Compare(_) | Cast(_) | Select | PtrAdd | Result(_) => true,
            ToSpace(_) | FromSpace(_) | IsSpace(_) => true,
            SpecialRegister(name) => !changes_over_time(name),
            _ => false,
        }
    }

    /// Whether the instruction has to run even if nothing uses its value.
    pub fn has_effect(&self) -> bool {
        use Op::*;
        match self {
            Load(access) => access.is_pinned(),
            Asm(asm) => asm.is_pinned(),
            SpecialRegister(name) => changes_over_time(name),
            Store(_) | Copy(_) | Zero(_) | Atomic(_) | Call(_) | Trap | Report(_) | Opaque(_) | Set(_) => true,
            _ => false,
        }
    }
}

/// Clocks and counters tick, and a thread may be moved to another warp slot or multiprocessor.
fn changes_over_time(register: &str) -> bool {
    ["clock", "globaltimer", "pm", "warpid", "smid"].iter().any(|prefix| register.starts_with(prefix))
}
