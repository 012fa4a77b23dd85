//! Tidies control flow: drops unreachable blocks, skips empty ones and joins straight runs.

use cranelift_entity::EntitySet;

use super::edit::Aliases;
use crate::cfg::reverse_postorder;
use crate::{Block, BlockData, Exit, Function, Terminator};

/// Empties the blocks that nothing reaches, and gives the others in order.
pub(super) fn remove_unreachable(function: &mut Function) -> Vec<Block> {
    if function.blocks.len() == 1 {
        return vec![function.entry()];
    }
    let order = reverse_postorder(function);
    let mut reachable = EntitySet::with_capacity(function.blocks.len());
    order.iter().for_each(|&block| _ = reachable.insert(block));
    for (block, data) in &mut function.blocks {
        if !reachable.contains(block) && !data.is_blank() {
            *data = BlockData::default();
        }
    }
    order
}

pub(super) fn tidy(function: &mut Function) {
    if function.blocks.len() > 1 {
        skip_empty_blocks(function);
        join_runs(function);
    }
}

/// Later blocks go first, so that one step skips a whole chain.
fn skip_empty_blocks(function: &mut Function) {
    for block in reverse_postorder(function).into_iter().rev() {
        for index in 0..function.blocks[block].terminator.edges.len() {
            let next = &function.blocks[function.blocks[block].terminator.edges[index].to];
            if next.terminator.exit == Exit::Jump
                && next.params.is_empty()
                && next.insts.is_empty()
                && next.unroll.is_none()
            {
                function.blocks[block].terminator.edges[index] = next.terminator.edges[0].clone();
            }
        }
        let terminator = &mut function.blocks[block].terminator;
        if let [first, rest @ ..] = &terminator.edges[..]
            && !rest.is_empty()
            && rest.iter().all(|edge| edge == first)
        {
            *terminator = Terminator::jump(first.clone(), terminator.loc);
        }
    }
}

fn join_runs(function: &mut Function) {
    let order = remove_unreachable(function);
    let mut incoming = function.block_table::<u32>();
    order.iter().flat_map(|&block| &function.blocks[block].terminator.edges).for_each(|edge| incoming[edge.to] += 1);
    let mut aliases = None;
    for block in order {
        while let Terminator { exit: Exit::Jump, edges, .. } = &function.blocks[block].terminator
            && let to = edges[0].to
            && incoming[to] == 1
        {
            let next = std::mem::take(&mut function.blocks[to]);
            let data = &mut function.blocks[block];
            for (&param, &arg) in next.params.iter().zip(&data.terminator.edges[0].args) {
                aliases.get_or_insert_with(Aliases::default).set(param, arg);
            }
            data.insts.extend(next.insts);
            data.terminator = next.terminator;
        }
    }
    if let Some(aliases) = aliases {
        aliases.apply(function);
    }
}
