//! Removes the loops that end before their first turn, as a template's often do.

use rustc_hash::FxHashMap;

use crate::cfg::Cfg;
use crate::{Block, Edge, Function, Terminator, Value, scalar};

/// Whether it found any. What they held is left unreachable.
pub(super) fn run(function: &mut Function) -> bool {
    if function.blocks.len() == 1 {
        return false;
    }
    let (cfg, mut found) = (Cfg::new(function), false);
    for &header in cfg.order.iter().filter(|&&block| cfg.is_reentered(block)) {
        let (latches, entries): (Vec<Block>, Vec<Block>) =
            cfg.predecessors(header).iter().partition(|&&from| cfg.dominates(header, from));
        let edges = entries.iter().flat_map(|&from| &function.blocks[from].terminator.edges);
        let taken: Vec<_> = edges.filter(|edge| edge.to == header).map(|edge| first_turn(function, edge)).collect();
        let (Some(&Some(index)), terminator) = (taken.first(), &function.blocks[header].terminator) else { continue };
        let other = terminator.edges[1 - index].to;
        // Only the edge that is not taken may lead back.
        let is_body = other != terminator.edges[index].to
            && cfg.predecessors(other) == [header]
            && latches.iter().all(|&latch| cfg.dominates(other, latch));
        if is_body && taken.iter().all(|&each| each == Some(index)) {
            function.blocks[header].terminator = Terminator::jump(terminator.edges[index].clone(), terminator.loc);
            found = true;
        }
    }
    found
}

/// Which of its two edges the block takes when it is entered by `edge`, if constants decide that.
fn first_turn(function: &Function, edge: &Edge) -> Option<usize> {
    let data = &function.blocks[edge.to];
    let given =
        data.params.iter().zip(&edge.args).filter_map(|(&param, &arg)| Some((param, function.as_constant(arg)?)));
    let mut known: FxHashMap<Value, u64> = given.collect();
    for (value, inst) in data.insts.iter().map(|&value| (value, &function.values[value])) {
        let bits = |arg: &Value| known.get(arg).copied().or_else(|| function.as_constant(*arg));
        if let (Some(&first), Some(ty), Some(args)) =
            (inst.args.first(), inst.ty, inst.args.iter().map(bits).collect::<Option<Vec<_>>>())
            && let Some(result) = scalar::evaluate(&inst.op, function.type_of(first), ty, &args)
        {
            known.insert(value, result);
        }
    }
    let condition = *known.get(&data.terminator.value?)?;
    (data.terminator.edges.len() == 2).then(|| data.terminator.edge_taken(condition))
}
