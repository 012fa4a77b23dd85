//! A function: blocks of instructions in SSA form, with block parameters in place of phis.

use std::collections::hash_map::Entry;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use ptxlens_source::{Name, Site};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::types::named_enum;
use crate::{BinaryOp, Linkage, Op, RelocationTarget, Signature, Symbol, Type};

/// An instruction, and the value that it gives.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// A piece of the function's stack frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// A scalar that may be assigned many times, until SSA construction removes it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(u32);
entity_impl!(Variable, "var");

/// An index of an [`Origin`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loc(u32);
entity_impl!(Loc, "loc");

impl Loc {
    /// The function's own name.
    pub const FUNCTION: Loc = Loc(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub site: Site,
    /// The call that brought the code here, which has a lower index.
    pub inlined_at: Option<Loc>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    /// `None` if it gives no value, or gives its values through [`Op::Result`].
    pub ty: Option<Type>,
    pub args: SmallVec<[Value; 4]>,
    pub loc: Loc,
}

/// `SmallVec` clones one element at a time, and the passes copy instructions by the million.
impl Clone for Inst {
    #[inline]
    fn clone(&self) -> Self {
        Self { op: self.op.clone(), ty: self.ty, args: arguments(&self.args), loc: self.loc }
    }
}

#[inline]
pub(crate) fn arguments(values: &[Value]) -> SmallVec<[Value; 4]> {
    match *values {
        [a] => SmallVec::from_buf_and_len([a; 4], 1),
        [a, b] => SmallVec::from_buf_and_len([a, b, a, a], 2),
        _ => SmallVec::from_slice(values),
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: Block,
    pub args: Vec<Value>,
}

impl From<Block> for Edge {
    fn from(to: Block) -> Self {
        Self { to, args: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    Jump,
    /// Takes the first edge if the value is true, and the second if not.
    Branch,
    /// Takes the edge with the index of the case that equals the value, or else the last.
    Switch(Vec<u64>),
    /// Has the result, if that is a scalar. Once optimised, a function returns an aggregate by its address.
    Return,
    Unreachable,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terminator {
    pub exit: Exit,
    pub value: Option<Value>,
    pub edges: SmallVec<[Edge; 2]>,
    pub loc: Loc,
}

impl Terminator {
    pub fn unreachable() -> Self {
        Self { exit: Exit::Unreachable, value: None, edges: SmallVec::new(), loc: Loc::FUNCTION }
    }

    pub fn jump(edge: Edge, loc: Loc) -> Self {
        Self { exit: Exit::Jump, value: None, edges: smallvec![edge], loc }
    }

    pub fn branch(condition: Value, then: Edge, otherwise: Edge, loc: Loc) -> Self {
        Self { exit: Exit::Branch, value: Some(condition), edges: smallvec![then, otherwise], loc }
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.value.into_iter().chain(self.edges.iter().flat_map(|edge| edge.args.iter().copied()))
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.value.iter_mut().chain(self.edges.iter_mut().flat_map(|edge| &mut edge.args))
    }

    /// The index of the edge that a branch or a switch takes when its value is `bits`.
    pub fn edge_taken(&self, bits: u64) -> usize {
        match &self.exit {
            Exit::Branch => usize::from(bits == 0),
            Exit::Switch(cases) => cases.iter().position(|&case| case == bits).unwrap_or(cases.len()),
            _ => 0,
        }
    }
}

/// What the source asks for the loop that a block heads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroll {
    Full,
    Count(u32),
    Never,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub terminator: Terminator,
    pub unroll: Option<Unroll>,
}

impl BlockData {
    pub(crate) fn is_blank(&self) -> bool {
        self.terminator.exit == Exit::Unreachable && self.insts.is_empty() && self.params.is_empty()
    }
}

impl Default for BlockData {
    fn default() -> Self {
        Self { params: Vec::new(), insts: Vec::new(), terminator: Terminator::unreachable(), unroll: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotData {
    pub size: u32,
    pub align: u32,
    pub name: Name,
    /// Where it is declared.
    pub site: Site,
}

/// What the source tells of an argument, for the checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    pub name: Name,
    /// What the type of a pointer promises of its value, and otherwise 1.
    pub pointee_align: u32,
}

named_enum! {
    Inline {
        Default "default",
        Always "always",
        Never "never",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attributes {
    pub kernel: bool,
    pub linkage: Linkage,
    /// Other modules may also call it by this name.
    pub second_name: Option<ptxlens_source::Name>,
    pub inline: Inline,
    /// It is one of those that a template makes.
    pub is_instance: bool,
    /// Its `f32` arithmetic takes subnormal numbers for zero.
    pub flushes_subnormals: bool,
    /// The largest block that it is launched with.
    pub max_threads: Option<[u32; 3]>,
    /// The only block that it is launched with.
    pub required_threads: Option<[u32; 3]>,
    pub min_blocks: Option<u32>,
    pub max_cluster_rank: Option<u32>,
    pub max_registers: Option<u32>,
    /// Zeros leave the size to the launch, which must give one.
    pub cluster_dims: Option<[u32; 3]>,
    /// A launch counts its grid in clusters.
    pub blocks_are_clusters: bool,
}

impl Attributes {
    /// A bound on `%ntid.x`.
    pub fn most_threads_along_x(&self) -> Option<u32> {
        let product = |extents: [u32; 3]| extents.into_iter().fold(1, u32::saturating_mul);
        self.required_threads.map(|[x, ..]| x).or(self.max_threads.map(product))
    }
}

impl Default for Attributes {
    /// A visible device function.
    fn default() -> Self {
        Self {
            kernel: false,
            linkage: Linkage::Visible,
            inline: Inline::Default,
            is_instance: false,
            flushes_subnormals: false,
            max_threads: None,
            required_threads: None,
            min_blocks: None,
            max_cluster_rank: None,
            max_registers: None,
            cluster_dims: None,
            blocks_are_clusters: false,
            second_name: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    pub symbol: Symbol,
    pub signature: Signature,
    pub attributes: Attributes,
    /// One for each [`Op::Param`], or none at all.
    pub arguments: Vec<Argument>,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub variables: PrimaryMap<Variable, Type>,
    /// May hold instructions that are no longer in any block.
    pub values: PrimaryMap<Value, Inst>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub origins: PrimaryMap<Loc, Origin>,
    /// Each floating value exists once, so equal constants are the same `Value`.
    pub(crate) floating: FxHashMap<(Op, Type), Value>,
}

impl Function {
    /// A function with an empty entry block. `site` is its name.
    pub fn new(symbol: Symbol, signature: Signature, attributes: Attributes, site: Site) -> Self {
        Self {
            symbol,
            signature,
            attributes,
            arguments: Vec::new(),
            slots: PrimaryMap::new(),
            variables: PrimaryMap::new(),
            values: PrimaryMap::new(),
            blocks: [BlockData::default()].into_iter().collect(),
            origins: [Origin { site, inlined_at: None }].into_iter().collect(),
            floating: FxHashMap::with_capacity_and_hasher(14, Default::default()),
        }
    }

    /// No edge leads to it.
    pub fn entry(&self) -> Block {
        Block::new(0)
    }

    pub fn site(&self) -> Site {
        self.origins[Loc::FUNCTION].site
    }

    /// The site of `loc`, and then those of the calls that it was inlined through, innermost first.
    pub fn sites(&self, loc: Loc) -> impl Iterator<Item = Site> {
        std::iter::successors(Some(loc), |&loc| self.origins[loc].inlined_at).map(|loc| self.origins[loc].site)
    }

    /// The innermost site of `loc` that the user wrote, or a built-in one if there is none.
    pub fn user_site(&self, loc: Loc) -> Site {
        self.sites(loc).find(|site| !site.builtin).unwrap_or_else(|| self.site())
    }

    /// # Panics
    /// If the instruction gives no value.
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty.expect("an instruction with no value is used as one")
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        match self.values[value].op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// `address` as a value plus a constant count of bytes.
    pub fn split_constant_offset(&self, mut address: Value) -> (Value, i64) {
        let mut offset = 0i64;
        while let Inst { op: Op::PtrAdd | Op::Binary { op: BinaryOp::Add, .. }, args, .. } = &self.values[address]
            && let Some(bytes) = self.as_constant(args[1])
        {
            (address, offset) = (args[0], offset.wrapping_add(bytes as i64));
        }
        (address, offset)
    }

    /// Makes an instruction, which the caller then puts in a block.
    pub fn create(&mut self, op: Op, ty: Option<Type>, args: &[Value], loc: Loc) -> Value {
        self.values.push(Inst { op, ty, args: arguments(args), loc })
    }

    /// The one value for an operation that [`Op::is_floating`].
    pub fn floating(&mut self, op: Op, ty: Type) -> Value {
        match self.floating.entry((op, ty)) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                let inst = Inst { op: entry.key().0.clone(), ty: Some(ty), args: SmallVec::new(), loc: Loc::FUNCTION };
                *entry.insert(self.values.push(inst))
            }
        }
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.floating(Op::Const(bits & ty.mask()), ty)
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn add_block_param(&mut self, block: Block, ty: Type) -> Value {
        let value = self.create(Op::BlockParam, Some(ty), &[], self.blocks[block].terminator.loc);
        self.blocks[block].params.push(value);
        value
    }

    /// Every instruction that is in a block.
    pub fn instructions(&self) -> impl Iterator<Item = (Value, &Inst)> {
        self.blocks.values().flat_map(|block| &block.insts).map(|&value| (value, &self.values[value]))
    }

    pub fn instruction_count(&self) -> usize {
        self.blocks.values().map(|block| block.insts.len() + 1).sum()
    }

    /// A table with room for every value, which is far cheaper than one that grows.
    pub fn value_table<T: Clone + Default>(&self) -> SecondaryMap<Value, T> {
        table(self.values.len())
    }

    pub fn block_table<T: Clone + Default>(&self) -> SecondaryMap<Block, T> {
        table(self.blocks.len())
    }

    pub fn use_counts(&self) -> SecondaryMap<Value, u32> {
        let mut counts = self.value_table();
        self.for_each_use(|value, _| counts[value] += 1);
        counts
    }

    /// The block of each instruction and block parameter.
    pub fn defining_blocks(&self) -> SecondaryMap<Value, Option<Block>> {
        let mut blocks = self.value_table();
        for (block, data) in &self.blocks {
            data.params.iter().chain(&data.insts).for_each(|&value| blocks[value] = Some(block));
        }
        blocks
    }

    /// The functions and variables that the code names, each once, in order, with the place of its first use.
    pub fn references(&self) -> Vec<(RelocationTarget, Loc)> {
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        let mut add = |target, loc| found.extend(seen.insert(target).then_some((target, loc)));
        for (_, inst) in self.instructions() {
            if let Op::Call(call) = &inst.op
                && let Some(callee) = call.callee
            {
                add(RelocationTarget::Function(callee), inst.loc);
            }
        }
        if !self.floating.keys().any(|(op, _)| matches!(op, Op::FunctionAddress(_) | Op::GlobalAddress(_))) {
            return found;
        }
        let mut add = |target, loc| found.extend(seen.insert(target).then_some((target, loc)));
        self.for_each_use(|value, loc| match &self.values[value].op {
            Op::FunctionAddress(symbol) => add(RelocationTarget::Function(**symbol), loc),
            Op::GlobalAddress(global) => add(RelocationTarget::Global(**global), loc),
            _ => {}
        });
        found
    }

    /// Calls `visit` with each use of a value, and the place of its user.
    pub fn for_each_use(&self, mut visit: impl FnMut(Value, Loc)) {
        for block in self.blocks.values() {
            for inst in block.insts.iter().map(|&value| &self.values[value]) {
                inst.args.iter().for_each(|&arg| visit(arg, inst.loc));
            }
            block.terminator.uses().for_each(|value| visit(value, block.terminator.loc));
        }
    }
}

pub(crate) fn table<K: EntityRef, V: Clone + Default>(length: usize) -> SecondaryMap<K, V> {
    let mut table = SecondaryMap::new();
    table.resize(length);
    table
}
