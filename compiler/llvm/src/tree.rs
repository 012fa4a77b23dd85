//! What the parser makes of an item. Every operand has its type, and every instruction's types suit it.

use std::sync::Arc;

use ptxlens_ir::{Attributes, BinaryOp, Condition, Linkage};
use ptxlens_lowering::atomic::{Order, Update};
use ptxlens_source::{Finding, Name, Site};
use smallvec::SmallVec;

use crate::types::Type;

/// What is said of a parameter, an argument or a result that bears on its meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Passing {
    pub by_value: Option<Type>,
    /// Of what a pointer points to.
    pub align: Option<u32>,
    /// Of the parameter itself.
    pub stack_align: Option<u32>,
    pub is_signed: bool,
    pub is_restrict: bool,
    pub is_grid_constant: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prototype {
    pub result: (Type, Passing),
    pub params: Vec<(Type, Passing)>,
    pub is_variadic: bool,
}

/// A function, variable or alias, as far as its users need to know it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub name: Name,
    pub at: Site,
    pub linkage: Linkage,
    /// That of the pointer that its name stands for.
    pub address_space: u32,
    pub what: Declared,
    /// The token where its body, initialiser or aliasee starts.
    pub rest: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declared {
    Function {
        prototype: Prototype,
        /// Each with its place, if it is written.
        names: Vec<(Name, Site)>,
        attributes: Attributes,
    },
    Variable {
        ty: Type,
        align: u32,
        /// It has an initialiser.
        is_defined: bool,
        is_read_only: bool,
        is_managed: bool,
    },
    Alias,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    pub ty: Type,
    pub value: Expression,
    pub at: Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expression {
    Local(Name),
    Global(Arc<Header>),
    /// The bits of a number, lowest word first.
    Bits(SmallVec<[u64; 2]>),
    Zero,
    /// `undef`, `poison`, or metadata.
    Undefined,
    Bytes(Vec<u8>),
    Members(Vec<Operand>),
    Splat(Box<Operand>),
    Computed(Box<Operation>),
}

impl Operand {
    /// With typed pointers, a name is often cast to the pointer type that is wanted.
    pub fn without_bitcasts(&self) -> &Operand {
        match &self.value {
            Expression::Computed(operation)
                if let Operation::Convert(_, inner) = &**operation
                    && inner.ty == self.ty =>
            {
                inner.without_bitcasts()
            }
            _ => self,
        }
    }

    /// An integer constant, with its sign extended, or else its lowest 64 bits.
    pub fn integer(&self) -> Option<i64> {
        let spare = 64 - self.ty.lane().bits()?.min(64);
        match &self.value {
            Expression::Bits(words) => Some((words[0] << spare) as i64 >> spare),
            Expression::Zero => Some(0),
            Expression::Splat(lane) => lane.integer(),
            Expression::Members(lanes) => {
                lanes.first()?.integer().filter(|&first| lanes.iter().all(|lane| lane.integer() == Some(first)))
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    Resize {
        signed: bool,
    },
    FloatToFloat,
    FloatToInt {
        signed: bool,
    },
    IntToFloat {
        signed: bool,
    },
    /// `bitcast`, and between pointers and integers: the bits are kept, cut or extended with zeros.
    Bits,
    Space,
}

/// Has no effect, and may be a constant expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Binary {
        op: BinaryOp,
        no_wrap: bool,
        operands: [Operand; 2],
    },
    Remainder([Operand; 2]),
    Negate(Operand),
    /// `Err` is a comparison that always has that answer.
    Compare(Result<Condition, bool>, [Operand; 2]),
    Convert(Conversion, Operand),
    Select([Operand; 3]),
    Freeze(Operand),
    /// `getelementptr`: the base, plus `offset`, plus each index times its stride.
    Address {
        base: Operand,
        offset: i64,
        steps: Vec<(Operand, u64)>,
    },
    /// `first` counts the scalars of the aggregate before the member.
    ExtractValue {
        from: Operand,
        first: u64,
    },
    InsertValue {
        into: Operand,
        member: Operand,
        first: u64,
    },
    ExtractElement([Operand; 2]),
    InsertElement([Operand; 3]),
    Shuffle([Operand; 2], Vec<Option<u32>>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub address: Operand,
    pub align: u32,
    pub is_volatile: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineAsm {
    pub template: String,
    pub template_at: Site,
    pub constraints: String,
    pub constraints_at: Site,
    pub keyword_at: Site,
    pub has_side_effects: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Callee {
    Pointer(Operand),
    /// With its `llvm.`, and no sigil.
    Intrinsic(Name),
    Asm(Box<InlineAsm>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub callee: Callee,
    pub callee_at: Site,
    pub prototype: Prototype,
    pub args: Vec<(Operand, Passing)>,
}

/// A block's name where it is used.
pub type Target = (Name, Site);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Compute(Operation),
    Phi(Vec<(Operand, Target)>),
    Alloca { ty: Type, count: Option<Operand>, align: u32 },
    Load(Option<Order>, Place),
    Store(Option<Order>, Operand, Place),
    Update(Update, Order, Place, Operand),
    CompareExchange(Order, Place, [Operand; 2]),
    Fence(Order),
    NextArgument(Operand),
    Call(Call),
    Return(Option<Operand>),
    Jump(Target),
    Branch(Operand, [Target; 2]),
    Switch(Operand, Vec<(Operand, Target)>, Target),
    Unreachable,
}

impl Action {
    /// `None` unless it ends a block.
    pub fn targets(&self) -> Option<Vec<Target>> {
        Some(match self {
            Action::Return(_) | Action::Unreachable => Vec::new(),
            Action::Jump(target) => vec![*target],
            Action::Branch(_, targets) => targets.to_vec(),
            Action::Switch(_, cases, default) => cases.iter().map(|case| case.1).chain([*default]).collect(),
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub name: Option<Name>,
    pub ty: Type,
    pub action: Action,
    pub at: Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BasicBlock {
    pub name: Name,
    pub instructions: Vec<Instruction>,
}

impl BasicBlock {
    pub fn targets(&self) -> Vec<Target> {
        self.instructions.last().and_then(|last| last.action.targets()).unwrap_or_default()
    }
}

/// The index of a block, and of an instruction in it.
pub type Position = (usize, usize);

/// A parameter, a block or an instruction's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local {
    /// `None` if its definition could not be read.
    pub ty: Option<Type>,
    pub at: Site,
    /// `None` for a parameter.
    pub position: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub name: Name,
    pub ty: Type,
    pub at: Site,
    pub position: Position,
    /// Where its type is written, if any pointer type would do there.
    pub address_type_at: Option<Site>,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub blocks: Vec<BasicBlock>,
    pub locals: rustc_hash::FxHashMap<Name, Local>,
    pub uses: Vec<Use>,
    /// The tokens that name types.
    pub type_tokens: Vec<usize>,
    pub findings: Vec<Finding>,
}
