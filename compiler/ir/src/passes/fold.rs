//! One walk over a function that folds constants, applies the algebra in [`rules`](super::rules), prunes branches and
//! drops block parameters that always get one value. In [`Mode::Merge`] it also reuses equal values.

use cranelift_entity::SecondaryMap;

use smallvec::SmallVec;

use super::available::{Available, Memory};
use super::edit::{Aliases, retain_params};
use crate::cfg::Cfg;
use crate::{
    Access, BinaryOp, Block, BlockData, CastOp, Exit, Function, Loc, Op, Program, Space, Terminator, Type, UnaryOp,
    Value,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Each instruction that is left is where the source had it.
    InPlace,
    Merge,
    /// Also expands divisions, which hides from other passes what they are.
    Final,
}

/// Rules call rules. Past this depth an instruction is written as it is, which bounds the stack.
const MAX_RULE_DEPTH: u32 = 16;

pub(super) struct Folder<'a> {
    pub function: &'a mut Function,
    pub mode: Mode,
    program: &'a dyn Program,
    cfg: Cfg,
    aliases: Aliases,
    available: Available,
    homes: SecondaryMap<Value, Option<Block>>,
    block: Block,
    loc: Loc,
    depth: u32,
    memory: Memory,
    merges_asm: bool,
    /// Holds the instructions of the block that is being written again.
    spare: Vec<Value>,
}

/// Whether another walk would find nothing more.
pub(super) fn run(function: &mut Function, program: &dyn Program, mode: Mode) -> bool {
    let size = if mode != Mode::InPlace { function.instruction_count() } else { 0 };
    let mut folder = Folder {
        cfg: Cfg::new(function),
        merges_asm: mode != Mode::InPlace && !super::dead::has_shared_asm_names(function),
        available: Available::with_capacity(size),
        homes: function.value_table(),
        block: function.entry(),
        function,
        mode,
        program,
        aliases: Aliases::default(),
        loc: Loc::FUNCTION,
        depth: 0,
        spare: Vec::new(),
        memory: Memory::default(),
    };
    let order = folder.cfg.order.clone();
    let mut final_memory = folder.function.block_table::<Option<Memory>>();
    for &block in &order {
        let sources = folder.sources(block);
        if sources.is_empty() && block != order[0] {
            folder.function.blocks[block].insts.clear();
            folder.function.blocks[block].terminator = Terminator::unreachable();
            continue;
        }
        folder.block = block;
        if mode != Mode::InPlace {
            folder.memory = folder.available.join(sources.iter().map(|&source| final_memory[source]));
        }
        folder.fold_params(block, &sources);
        folder.fold_block(block);
        final_memory[block] = Some(folder.memory);
    }
    // A loop's header was folded before its back edges were known.
    let mut is_settled = true;
    for &block in &order {
        if folder.cfg.is_reentered(block) {
            is_settled &= !folder.fold_params(block, &folder.sources(block));
        }
    }
    let Folder { function, aliases, .. } = folder;
    super::flow::remove_unreachable(function);
    retain_params(function, |param| aliases.resolve(param) == param);
    if !is_settled {
        aliases.apply(function);
    }
    is_settled
}

impl Folder<'_> {
    /// The blocks that still have an edge to `block`, or none if it can only be reached from itself.
    fn sources(&self, block: Block) -> SmallVec<[Block; 4]> {
        let leads_here =
            |&from: &Block| self.function.blocks[from].terminator.edges.iter().any(|edge| edge.to == block);
        let mut sources = SmallVec::<[Block; 4]>::from_slice(self.cfg.predecessors(block));
        sources.retain(|from| leads_here(from));
        if sources.iter().all(|&source| self.cfg.dominates(block, source)) { SmallVec::new() } else { sources }
    }

    /// Whether it found a parameter that always gets the same value.
    fn fold_params(&mut self, block: Block, sources: &[Block]) -> bool {
        let blocks = &self.function.blocks;
        let BlockData { params, .. } = &blocks[block];
        if params.is_empty() {
            return false;
        }
        let edges = sources.iter().flat_map(|&source| &blocks[source].terminator.edges).filter(|edge| edge.to == block);
        let edges: SmallVec<[_; 4]> = edges.collect();
        let mut found = false;
        for (index, &param) in params.iter().enumerate() {
            if self.aliases.resolve(param) != param {
                continue;
            }
            let args = || edges.iter().map(|edge| self.aliases.resolve(edge.args[index])).filter(|&arg| arg != param);
            let is_undef = |&arg: &Value| self.function.values[arg].op == Op::Undef;
            let mut defined = args().filter(|arg| !is_undef(arg));
            let only = defined.next().or_else(|| args().next()).filter(|&first| defined.all(|arg| arg == first));
            // Where an edge passes `undef`, the other value need not exist on it.
            let is_visible = |&value: &Value| {
                self.function.values[value].op.is_floating()
                    || self.homes[value].is_some_and(|home| home != block && self.cfg.dominates(home, block))
                    || !args().any(|arg| is_undef(&arg)) && !self.cfg.is_reentered(block)
            };
            match only.filter(is_visible) {
                Some(value) => {
                    self.aliases.set(param, value);
                    found = true;
                }
                None => self.homes[param] = Some(block),
            }
        }
        found
    }

    fn fold_block(&mut self, block: Block) {
        let mut insts = std::mem::take(&mut self.spare);
        insts.append(&mut self.function.blocks[block].insts);
        for value in insts.drain(..) {
            let inst = &mut self.function.values[value];
            inst.args.iter_mut().for_each(|arg| *arg = self.aliases.resolve(*arg));
            self.loc = inst.loc;
            let folded = self.place(value);
            if folded != value {
                self.aliases.set(value, folded);
            }
        }
        self.spare = insts;
        let terminator = &mut self.function.blocks[block].terminator;
        terminator.uses_mut().for_each(|value| *value = self.aliases.resolve(*value));
        let (Some(tested), false) = (terminator.value, terminator.edges.is_empty()) else { return };
        let tested = &self.function.values[tested];
        match tested.op {
            Op::Const(bits) => {
                *terminator = Terminator::jump(terminator.edges[terminator.edge_taken(bits)].clone(), terminator.loc);
            }
            Op::Unary(UnaryOp::Not) if terminator.exit == Exit::Branch => {
                terminator.value = Some(tested.args[0]);
                terminator.edges.swap(0, 1);
            }
            _ => {}
        }
    }

    /// Gives a simpler or earlier value that equals `value`, or else puts it in the current block.
    fn place(&mut self, value: Value) -> Value {
        if self.depth < MAX_RULE_DEPTH {
            self.depth += 1;
            let simpler = self.simplify(value).or_else(|| self.constant_in_memory(value));
            self.depth -= 1;
            if let Some(simpler) = simpler {
                return simpler;
            }
        }
        if self.mode != Mode::InPlace
            && let Some(earlier) = self.merge(value)
        {
            return earlier;
        }
        self.homes[value] = Some(self.block);
        self.function.blocks[self.block].insts.push(value);
        value
    }

    fn merge(&mut self, value: Value) -> Option<Value> {
        let inst = &self.function.values[value];
        let state = match &inst.op {
            op if op.is_pure() => 0,
            Op::Load(access) if !access.is_pinned() => {
                let state = self.memory.seen_by(*access);
                if let Some(stored) = self.available.stored(inst.args[0], *access, state) {
                    return Some(stored);
                }
                state
            }
            Op::Asm(asm) if self.merges_asm && !asm.is_pinned() => self.memory.whole(),
            &Op::Store(access) if !access.is_pinned() => {
                self.available.store(&mut self.memory, access, &inst.args);
                return None;
            }
            _ => {
                self.available.clobber(&mut self.memory, None);
                return None;
            }
        };
        let earlier = self.available.entry(self.function, value, state);
        let is_usable = match self.homes[*earlier] {
            _ if *earlier == value => false,
            // An asm may depend on which threads run it together, and results stay beside their instruction.
            home if inst.ty.is_none() => home == Some(self.block),
            Some(home) => self.cfg.dominates(home, self.block),
            None => true,
        };
        if is_usable {
            return Some(*earlier);
        }
        *earlier = value;
        None
    }

    /// The value of a load from a variable that never changes.
    fn constant_in_memory(&mut self, value: Value) -> Option<Value> {
        let inst = &self.function.values[value];
        let (load, lane) = match inst.op {
            Op::Result(lane) => (&self.function.values[inst.args[0]], lane),
            _ => (inst, 0),
        };
        let Op::Load(access @ Access { space: None, .. }) = load.op else { return None };
        let (base, offset) = self.function.split_constant_offset(load.args[0]);
        let Op::GlobalAddress(global) = &self.function.values[base].op else { return None };
        if access.is_pinned() || global.space == Space::Shared {
            return None;
        }
        let (ty, offset) = (inst.ty?, u64::try_from(offset).ok()? + u64::from(lane * access.ty.size()));
        let bits = self.program.global(global.symbol)?.constant_at(offset, ty.size())?;
        Some(self.function.constant(ty, bits))
    }

    /// Adds an instruction, unless it folds.
    pub fn make(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.function.create(op, Some(ty), args, self.loc);
        self.place(value)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.make(Op::binary(op), self.function.type_of(left), &[left, right])
    }

    pub fn binary_constant(&mut self, op: BinaryOp, left: Value, bits: u64) -> Value {
        let right = self.function.constant(self.function.type_of(left), bits);
        self.binary(op, left, right)
    }

    pub fn unary(&mut self, op: UnaryOp, value: Value) -> Value {
        self.make(Op::Unary(op), self.function.type_of(value), &[value])
    }

    /// Truncates an integer, or widens it by `extend`.
    pub fn resize(&mut self, value: Value, to: Type, extend: CastOp) -> Value {
        match self.function.type_of(value) {
            from if from == to => value,
            from => self.make(Op::Cast(if to.bits() < from.bits() { CastOp::Trunc } else { extend }), to, &[value]),
        }
    }
}
