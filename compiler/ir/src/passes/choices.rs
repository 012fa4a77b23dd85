//! Where a block is passed one of several addresses and reads it, reads it on each incoming edge instead, if that may
//! free a slot from memory. It is what `c ? a : b` on variables and `std::max` on references need.

use rustc_hash::FxHashMap;

use super::edit::{Aliases, Cursor};
use super::parameters::{is_in_frame, new_slot};
use crate::cfg::Cfg;
use crate::{Access, Block, Function, Op, Terminator, Value};

/// The longest copy that is done through registers for this.
const MAX_COPY: u32 = 64;

/// An address, as the index of a block's parameter and an offset from it.
type Chosen = (usize, i64);

/// Whether it changed anything.
pub(super) fn run(function: &mut Function) -> bool {
    if function.blocks.len() == 1 {
        return false;
    }
    let cfg = Cfg::new(function);
    let mut may_be_slot = function.value_table::<bool>();
    for edge in cfg.order.iter().flat_map(|&block| &function.blocks[block].terminator.edges) {
        for (&param, &arg) in function.blocks[edge.to].params.iter().zip(&edge.args) {
            let base = function.split_constant_offset(arg).0;
            may_be_slot[param] |= may_be_slot[base] || is_in_frame(function, base);
        }
    }
    let mut aliases = Aliases::default();
    let mut changed = false;
    for &block in &cfg.order {
        let data = &function.blocks[block];
        if cfg.is_reentered(block) || !data.params.iter().any(|&param| may_be_slot[param]) {
            continue;
        }
        let chosen = |address: Value| {
            let (base, offset) = function.split_constant_offset(address);
            Some((data.params.iter().position(|&param| param == base && may_be_slot[base])?, offset))
        };
        let first_effect = data.insts.iter().take_while(|&&value| !function.values[value].op.has_effect()).count();
        let load = |&value: &Value| match function.values[value].op {
            Op::Load(access) => Some((value, access, chosen(function.values[value].args[0])?)),
            _ => None,
        };
        let loads: Vec<_> = data.insts[..first_effect].iter().filter_map(load).collect();
        let copies_chosen = data.insts.get(first_effect).map(|&value| &function.values[value]).is_some_and(|inst| {
            matches!(inst.op, Op::Copy(bulk) if !bulk.volatile && bulk.size <= MAX_COPY)
                && chosen(inst.args[1]).is_some()
        });
        if copies_chosen {
            copy_through_slot(function, block, first_effect);
        }
        if !loads.is_empty() {
            hoist(function, &cfg, block, &loads, &mut aliases);
        }
        changed |= copies_chosen || !loads.is_empty();
    }
    if changed {
        aliases.apply(function);
    }
    changed
}

/// Promoting the slot then makes loads of the copy, which the next round moves.
fn copy_through_slot(function: &mut Function, block: Block, index: usize) {
    let copy = function.blocks[block].insts[index];
    let (&Op::Copy(bulk), loc) = (&function.values[copy].op, function.values[copy].loc) else { return };
    let slot = new_slot(function, bulk.size, bulk.align, "chosen");
    let source = std::mem::replace(&mut function.values[copy].args[1], slot);
    let first = function.create(Op::Copy(bulk), None, &[slot, source], loc);
    function.blocks[block].insts.insert(index, first);
}

fn hoist(function: &mut Function, cfg: &Cfg, block: Block, loads: &[(Value, Access, Chosen)], aliases: &mut Aliases) {
    for landing in split_edges(function, cfg, block) {
        for &(load, access, (index, offset)) in loads {
            let base = function.blocks[landing].terminator.edges[0].args[index];
            let mut cursor = Cursor { loc: function.values[load].loc, function, block: landing };
            let address = cursor.offset(base, offset);
            let lanes = cursor.load(address, access);
            function.blocks[landing].terminator.edges[0].args.extend(lanes);
        }
    }
    let mut lanes = FxHashMap::default();
    for &(load, access, _) in loads {
        lanes.extend(
            (0..u32::from(access.lanes)).map(|lane| ((load, lane), function.add_block_param(block, access.ty))),
        );
    }
    for &value in &function.blocks[block].insts {
        let inst = &function.values[value];
        let lane = if let Op::Result(lane) = inst.op { (inst.args[0], lane) } else { (value, 0) };
        if let (Some(&param), Some(_)) = (lanes.get(&lane), inst.ty) {
            aliases.set(value, param);
        }
    }
}

/// Puts a new block on each edge into `block`.
fn split_edges(function: &mut Function, cfg: &Cfg, block: Block) -> Vec<Block> {
    let mut landings = Vec::new();
    for &source in cfg.predecessors(block) {
        for index in 0..function.blocks[source].terminator.edges.len() {
            if function.blocks[source].terminator.edges[index].to == block {
                let landing = function.add_block();
                let terminator = &mut function.blocks[source].terminator;
                let edge = std::mem::replace(&mut terminator.edges[index], landing.into());
                function.blocks[landing].terminator = Terminator::jump(edge, terminator.loc);
                landings.push(landing);
            }
        }
    }
    landings
}
