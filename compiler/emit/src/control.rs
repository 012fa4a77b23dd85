//! Branches. A block's parameters are registers that each edge into it assigns.

use cranelift_entity::{EntityRef, EntitySet};
use ptxlens_ir::{BinaryOp, Block, BlockData, Edge, Exit, Function, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::function::{Writer, put};
use crate::operand::{Operand, register_type};

fn falls_through(from: Block, edge: &Edge) -> bool {
    edge.to.index() == from.index() + 1
}

/// The edge of a block that is left for last, when no test has branched away.
fn last_edge(function: &Function, block: Block) -> Option<usize> {
    let terminator = &function.blocks[block].terminator;
    match (&terminator.exit, &terminator.edges[..]) {
        // An edge that assigns nothing can be one predicated branch, so the other goes last.
        (Exit::Branch, [a, b]) if a.args.is_empty() != b.args.is_empty() => Some(usize::from(a.args.is_empty())),
        (Exit::Branch, [a, _]) if falls_through(block, a) => Some(0),
        (_, edges) => edges.len().checked_sub(1),
    }
}

pub(crate) fn branch_targets(function: &Function) -> EntitySet<Block> {
    let mut targets = EntitySet::new();
    for (block, data) in &function.blocks {
        let last = last_edge(function, block);
        let edges = data.terminator.edges.iter().enumerate();
        targets.extend(
            edges.filter(|&(index, edge)| Some(index) != last || !falls_through(block, edge)).map(|(_, edge)| edge.to),
        );
    }
    targets
}

/// Adds the values whose registers an instruction may read when it has `value` as an operand. Gives `false` if the
/// chain is too long to tell.
fn registers_behind(function: &Function, value: Value, depth: u32, found: &mut FxHashSet<Value>) -> bool {
    found.insert(value);
    let inst = &function.values[value];
    let may_be_folded = match inst.op {
        Op::Cast(_) | Op::Binary { op: BinaryOp::Mul, .. } => true,
        Op::PtrAdd | Op::Binary { op: BinaryOp::Add, .. } => function.as_constant(inst.args[1]).is_some(),
        _ => false,
    };
    !may_be_folded || depth > 0 && inst.args.iter().all(|&arg| registers_behind(function, arg, depth - 1, found))
}

impl Writer<'_> {
    /// Has what a block computes only to pass it on go straight to the parameter's register, if nothing later in the
    /// block reads what that held.
    pub(crate) fn coalesce(&mut self, block: Block) {
        const DEPTH: u32 = 5;
        let function = self.function;
        let BlockData { insts, terminator, .. } = &function.blocks[block];
        let [edge] = &terminator.edges[..] else { return };
        let mut targets: FxHashMap<Value, Value> =
            edge.args.iter().copied().zip(function.blocks[edge.to].params.iter().copied()).collect();
        let mut read_later = FxHashSet::default();
        // An argument is in a register of its own, unless it is a cast that shares its operand's.
        for &arg in &edge.args {
            read_later.insert(arg);
            if matches!(function.values[arg].op, Op::Cast(_))
                && !registers_behind(function, arg, DEPTH, &mut read_later)
            {
                return;
            }
        }
        for &value in insts.iter().rev() {
            let inst = &function.values[value];
            if let Some(param) = targets.remove(&value)
                && matches!(inst.op, Op::Binary { .. } | Op::Fma | Op::PtrAdd | Op::Select)
                && inst.ty != Some(Type::I1)
                && self.selection.uses[value] == 1
                && !read_later.contains(&param)
            {
                let register = self.define(param);
                self.bind(value, register);
            }
            if targets.is_empty()
                || !inst.args.iter().all(|&arg| registers_behind(function, arg, DEPTH, &mut read_later))
            {
                return;
            }
        }
    }

    pub(crate) fn terminator(&mut self, block: Block) {
        let terminator = &self.function.blocks[block].terminator;
        let Some(last) = last_edge(self.function, block) else {
            let last_op = self.function.blocks[block].insts.last().map(|&value| &self.function.values[value].op);
            return match (&terminator.exit, last_op) {
                (Exit::Return, _) => self.ret(terminator.value),
                (_, Some(Op::Trap)) => {}
                _ => put!(self, "trap"),
            };
        };
        match (&terminator.exit, terminator.value) {
            (Exit::Branch, Some(condition)) => {
                let predicate = self.register(condition);
                self.branch_if(predicate, last == 1, &terminator.edges[1 - last]);
            }
            (Exit::Switch(cases), Some(value)) => {
                let (ty, tested) = (self.function.type_of(value), self.register(value));
                for (&case, edge) in cases.iter().zip(&terminator.edges) {
                    let predicate = self.fresh(Type::I1);
                    put!(
                        self,
                        "setp.eq.{} {predicate}, {tested}, {}",
                        register_type(ty, true),
                        Operand::Immediate(ty, case)
                    );
                    self.branch_if(predicate, true, edge);
                }
            }
            _ => {}
        }
        let edge = &terminator.edges[last];
        self.assign_params(edge);
        if !falls_through(block, edge) {
            put!(self, "bra $L__BB{}", edge.to.index());
        }
    }

    /// Takes `edge` if the predicate is `wanted`.
    fn branch_if(&mut self, predicate: Operand, wanted: bool, edge: &Edge) {
        let negation = |wanted: bool| if wanted { "" } else { "!" };
        if edge.args.is_empty() {
            return put!(self, "@{}{predicate} bra $L__BB{}", negation(wanted), edge.to.index());
        }
        let serial = self.next_serial();
        put!(self, "@{}{predicate} bra $L__else{serial}", negation(!wanted));
        self.assign_params(edge);
        put!(self, "bra $L__BB{}", edge.to.index());
        self.raw(format_args!("$L__else{serial}:"));
    }

    /// The assignments happen at once: a register is overwritten only when no other assignment still has to read it.
    fn assign_params(&mut self, edge: &Edge) {
        let pairs = self.function.blocks[edge.to].params.iter().zip(&edge.args);
        let mut moves: Vec<(Operand, Operand)> =
            pairs.map(|(&param, &arg)| (self.define(param), self.operand(arg))).collect();
        moves.retain(|(to, from)| to != from);
        let mut readers = FxHashMap::<Operand, u32>::default();
        moves.iter().for_each(|&(_, from)| *readers.entry(from).or_default() += 1);
        let mut saved = FxHashMap::default();
        for (to, from) in moves {
            readers.entry(from).and_modify(|count| *count -= 1);
            if let Operand::Register(class, _) = to
                && readers.get(&to).is_some_and(|&count| count > 0)
            {
                let spare = self.fresh_in(class);
                self.copy(spare, to);
                saved.insert(to, spare);
            }
            self.copy(to, saved.get(&from).copied().unwrap_or(from));
        }
    }
}
