//! Removes the instructions and block parameters that nothing with an effect depends on.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::edit::retain_params;
use crate::{Block, Edge, Function, Op, Value};

/// Whether an asm statement declares names for others. Any statement may then read or write them unseen.
pub(super) fn has_shared_asm_names(function: &Function) -> bool {
    function.instructions().any(|(_, inst)| matches!(&inst.op, Op::Asm(asm) if asm.scoping().shares_names()))
}

pub(super) fn remove(function: &mut Function) {
    let mut pending = Vec::with_capacity(64);
    let mut unpinned_asm = Vec::new();
    let mut incoming: Vec<&Edge> = Vec::new();
    let mut param_places = FxHashMap::<Value, (Block, u32)>::default();
    for (block, data) in &function.blocks {
        for &value in &data.insts {
            match &function.values[value].op {
                op if op.has_effect() => pending.push(value),
                Op::Asm(_) => unpinned_asm.push(value),
                _ => {}
            }
        }
        pending.extend(data.terminator.value);
        incoming.extend(data.terminator.edges.iter().filter(|edge| !edge.args.is_empty()));
        param_places.extend((0..).zip(&data.params).map(|(index, &param)| (param, (block, index))));
    }
    if !unpinned_asm.is_empty() && has_shared_asm_names(function) {
        pending.append(&mut unpinned_asm);
    }
    incoming.sort_unstable_by_key(|edge| edge.to);
    let mut live = vec![false; function.values.len()];
    pending.retain(|value| !std::mem::replace(&mut live[value.index()], true));
    while let Some(value) = pending.pop() {
        let mut reach = |used: Value| {
            if !std::mem::replace(&mut live[used.index()], true) {
                pending.push(used);
            }
        };
        let inst = &function.values[value];
        inst.args.iter().copied().for_each(&mut reach);
        if matches!(inst.op, Op::BlockParam)
            && let Some(&(block, index)) = param_places.get(&value)
        {
            let edges = &incoming[incoming.partition_point(|edge| edge.to < block)..];
            edges.iter().take_while(|edge| edge.to == block).for_each(|edge| reach(edge.args[index as usize]));
        }
    }
    function.blocks.values_mut().for_each(|block| block.insts.retain(|&value| live[value.index()]));
    retain_params(function, |param| live[param.index()]);
}
