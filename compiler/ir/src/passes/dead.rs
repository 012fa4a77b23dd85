//! Removes the instructions and block parameters that nothing with an effect depends on.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::edit::retain_params;
use crate::{Block, Edge, Function, Op, Value};

/// Whether an asm statement declares names for others. Any statement may then read or write them unseen.
pub(super) fn has_shared_asm_names(function: &Function) -> bool {
    function.instructions().any(|(_, inst)| matches!(&inst.op, Op::Asm(asm) if asm.scoping().shares_names()))
}

pub(super) fn remove(function: &mut Function) {
    let mut pending = Vec::new();
    let mut unpinned_asm = Vec::new();
    let mut incoming = SecondaryMap::<Block, Vec<&Edge>>::new();
    let mut param_places = SecondaryMap::<Value, Option<(Block, u32)>>::new();
    for (block, data) in &function.blocks {
        for &value in &data.insts {
            match &function.values[value].op {
                op if op.has_effect() => pending.push(value),
                Op::Asm(_) => unpinned_asm.push(value),
                _ => {}
            }
        }
        pending.extend(data.terminator.value);
        data.terminator.edges.iter().filter(|edge| !edge.args.is_empty()).for_each(|edge| incoming[edge.to].push(edge));
        (0..).zip(&data.params).for_each(|(index, &param)| param_places[param] = Some((block, index)));
    }
    if !unpinned_asm.is_empty() && has_shared_asm_names(function) {
        pending.append(&mut unpinned_asm);
    }
    let mut live = EntitySet::with_capacity(function.values.len());
    while let Some(value) = pending.pop() {
        if live.insert(value) {
            pending.extend_from_slice(&function.values[value].args);
            if let Some((block, index)) = param_places[value] {
                pending.extend(incoming[block].iter().map(|edge| edge.args[index as usize]));
            }
        }
    }
    function.blocks.values_mut().for_each(|block| block.insts.retain(|&value| live.contains(value)));
    retain_params(function, |param| live.contains(param));
}
