//! Simplifies the joins that `?:`, `&&` and `||` leave. Only pure instructions change blocks.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::edit::Cursor;
use crate::cfg::Cfg;
use crate::{BinaryOp, Edge, Exit, Function, Op, Terminator, UnaryOp, Value, scalar};

/// How many instructions of one arm, and how many selects, are cheaper to run always than to branch around.
const MAX_SPECULATED: usize = 4;

/// Whether it changed anything.
pub(super) fn run(function: &mut Function) -> bool {
    function.blocks.len() > 1 && (form_selects(function) || thread_jumps(function))
}

fn is_cheap(op: &Op) -> bool {
    use BinaryOp::*;
    op.is_pure() && !matches!(op, Op::Binary { op: SDiv | UDiv | SRem | URem | FDiv, .. } | Op::Unary(UnaryOp::Sqrt))
}

/// Replaces a branch around a few cheap instructions by selects. Inner branches come first.
fn form_selects(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let mut changed = false;
    for &block in cfg.order.iter().rev() {
        let Terminator { exit: Exit::Branch, value: Some(condition), ref edges, loc } =
            function.blocks[block].terminator
        else {
            continue;
        };
        // Each side as the arm that it runs, if any, and the edge by which it goes on.
        let [then, otherwise] = [&edges[0], &edges[1]].map(|edge| {
            let arm = &function.blocks[edge.to];
            let is_arm = cfg.predecessors(edge.to) == [block]
                && edges[0].to != edges[1].to
                && arm.terminator.exit == Exit::Jump
                && arm.params.is_empty()
                && arm.insts.len() <= MAX_SPECULATED
                && arm.insts.iter().all(|&value| is_cheap(&function.values[value].op));
            if is_arm { (Some(edge.to), arm.terminator.edges[0].clone()) } else { (None, edge.clone()) }
        });
        let pairs = || then.1.args.iter().copied().zip(otherwise.1.args.iter().copied());
        if then.1.to != otherwise.1.to || pairs().filter(|(a, b)| a != b).count() > MAX_SPECULATED {
            continue;
        }
        for arm in [then.0, otherwise.0].into_iter().flatten() {
            let insts = std::mem::take(&mut function.blocks[arm]).insts;
            function.blocks[block].insts.extend(insts);
        }
        let mut cursor = Cursor::new(function, block);
        let select =
            |(a, b)| if a == b { a } else { cursor.push(Op::Select, cursor.function.values[a].ty, &[condition, a, b]) };
        let args = pairs().map(select).collect();
        function.blocks[block].terminator = Terminator::jump(Edge { to: then.1.to, args }, loc);
        changed = true;
    }
    changed
}

/// Where a block only tests what it is passed, an edge that passes a constant goes straight to the outcome.
fn thread_jumps(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let uses = function.use_counts();
    // The counts no longer hold for the values of a block whose edges have changed.
    let mut changed = EntitySet::new();
    for &block in cfg.order.iter().rev() {
        let data = &function.blocks[block];
        if data.params.is_empty() || data.terminator.edges.is_empty() || data.insts.len() > 2 || cfg.is_reentered(block)
        {
            continue;
        }
        let own_uses =
            || data.insts.iter().flat_map(|&v| function.values[v].args.iter().copied()).chain(data.terminator.uses());
        let stays_inside = |&value: &Value| own_uses().filter(|&used| used == value).count() == uses[value] as usize;
        if changed.contains(block) || data.params.len() > 8 || !data.params.iter().chain(&data.insts).all(stays_inside)
        {
            continue;
        }
        for &source in cfg.predecessors(block) {
            for index in 0..function.blocks[source].terminator.edges.len() {
                let edge = &function.blocks[source].terminator.edges[index];
                if edge.to == block
                    && let Some(onward) = follow(function, edge)
                {
                    function.blocks[source].terminator.edges[index] = onward;
                    changed.insert(source);
                }
            }
        }
    }
    super::flow::remove_unreachable(function);
    changed.iter().next().is_some()
}

/// The edge by which control leaves the block that `edge` enters, if its arguments decide that.
fn follow(function: &Function, edge: &Edge) -> Option<Edge> {
    let data = &function.blocks[edge.to];
    let passed = |value: Value| data.params.iter().position(|&param| param == value).map_or(value, |at| edge.args[at]);
    let mut known = FxHashMap::default();
    let bits =
        |known: &FxHashMap<Value, u64>, value| known.get(&value).copied().or(function.as_constant(passed(value)));
    for &value in &data.insts {
        let inst = &function.values[value];
        let args = inst.args.iter().map(|&arg| bits(&known, arg)).collect::<Option<Vec<u64>>>()?;
        known.insert(value, scalar::evaluate(&inst.op, function.values[*inst.args.first()?].ty?, inst.ty?, &args)?);
    }
    let tested = data.terminator.value.map_or(Some(0), |value| bits(&known, value))?;
    let onward = &data.terminator.edges[data.terminator.edge_taken(tested)];
    let args = onward.args.iter().map(|&arg| (!known.contains_key(&arg)).then(|| passed(arg)));
    Some(Edge { to: onward.to, args: args.collect::<Option<_>>()? })
}
