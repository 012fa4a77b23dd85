//! Decides where aggregates live: parameters stay in parameter space while they are only read, and a slot that is just
//! a copy of memory that never changes is replaced by that memory.

use cranelift_entity::SecondaryMap;

use super::edit::{Aliases, Cursor, align_at};
use crate::cfg::reverse_postorder;
use crate::{Bulk, Exit, Function, Op, Param, Program, SlotData, Type, Value};

/// How the memory at a slot's or a parameter's address is used.
#[derive(Clone, Default)]
pub(super) struct Usage {
    pub writes: Vec<Value>,
    /// The accesses whose offset is not constant.
    pub indexed: Vec<Value>,
    /// An access at a constant offset is outside the parameter, as in a branch of an unrolled loop that is never taken.
    pub overruns: bool,
    pub escapes: bool,
}

pub(super) fn find_usages(function: &Function) -> SecondaryMap<Value, Usage> {
    let mut usages = SecondaryMap::<Value, Usage>::new();
    let mut bases = function.value_table::<Option<Value>>();
    for &value in function.floating.values() {
        if is_in_frame(function, value) {
            bases[value] = Some(value);
        }
    }
    for block in reverse_postorder(function) {
        for &value in &function.blocks[block].insts {
            let inst = &function.values[value];
            for (index, &arg) in inst.args.iter().enumerate() {
                let Some(base) = bases[arg] else { continue };
                // A long copy becomes a loop.
                let is_long = matches!(inst.op, Op::Copy(bulk) if super::legalise::needs_loop(bulk));
                if inst.op != Op::PtrAdd && (is_long || function.split_constant_offset(arg).0 != base) {
                    usages[base].indexed.push(value);
                }
                usages[base].overruns |= overruns(function, &inst.op, arg);
                match (&inst.op, index) {
                    (Op::PtrAdd, _) => bases[value] = Some(base),
                    (Op::Load(access), _) if access.hint.is_none() && !access.volatile => {}
                    (Op::Copy(_), 1) => {}
                    (Op::Store(_) | Op::Copy(_) | Op::Zero(_), 0) => usages[base].writes.push(value),
                    _ => usages[base].escapes = true,
                }
            }
        }
        function.blocks[block]
            .terminator
            .uses()
            .filter_map(|value| bases[value])
            .for_each(|base| usages[base].escapes = true);
    }
    usages
}

fn overruns(function: &Function, op: &Op, address: Value) -> bool {
    let length = match op {
        Op::Load(access) => access.size(),
        Op::Copy(bulk) => bulk.size,
        _ => return false,
    };
    let (base, offset) = function.split_constant_offset(address);
    aggregate(function, base).is_some_and(|(size, ..)| !(0..=i64::from(size) - i64::from(length)).contains(&offset))
}

/// The size and alignment of the aggregate parameter that `value` is the address of, and whether it is a grid constant.
fn aggregate(function: &Function, value: Value) -> Option<(u32, u32, bool)> {
    let Op::Param(index) = function.values[value].op else { return None };
    match function.signature.param_of_argument(index as usize)? {
        Param::Bytes { size, align, grid_constant } => Some((size, align, grid_constant && function.attributes.kernel)),
        Param::Scalar { .. } => None,
    }
}

/// Whether `value` is the address of a slot or of an aggregate parameter.
pub(super) fn is_in_frame(function: &Function, value: Value) -> bool {
    matches!(function.values[value].op, Op::SlotAddress(_)) || aggregate(function, value).is_some()
}

pub(super) fn new_slot(function: &mut Function, size: u32, align: u32, name: &str) -> Value {
    let slot = function.slots.push(SlotData { size, align, name: name.into(), site: function.site() });
    function.floating(Op::SlotAddress(slot), Type::Ptr)
}

/// Builds an aggregate result in a slot, which each `return` then names.
pub(super) fn own_result(function: &mut Function) {
    let Some(Param::Bytes { size, align, .. }) = function.signature.result else { return };
    let slot = new_slot(function, size, align, "result");
    let mut aliases = Aliases::default();
    aliases.set(function.floating(Op::Param(0), Type::Ptr), slot);
    aliases.apply(function);
    for block in function.blocks.values_mut().filter(|block| block.terminator.exit == Exit::Return) {
        block.terminator.value = Some(slot);
    }
}

/// Copies to a slot each aggregate parameter that cannot be used where it is. Gives whether there was one.
pub(super) fn copy_to_slots(function: &mut Function) -> bool {
    if !function.signature.params.iter().any(|param| matches!(param, Param::Bytes { .. })) {
        return false;
    }
    let mut aliases = Aliases::default();
    let mut copies = Vec::new();
    for (param, usage) in find_usages(function).iter() {
        let Some((size, align, grid_constant)) = aggregate(function, param) else { continue };
        // Only a kernel's parameters can be indexed, and only a grid constant has a generic address. Reading outside a
        // device function's parameter crashes `ptxas`.
        let is_indexed = (!usage.indexed.is_empty() || usage.overruns) && !function.attributes.kernel;
        if !usage.writes.is_empty() || is_indexed || usage.escapes && !grid_constant {
            let slot = new_slot(function, size, align, "parameter");
            aliases.set(param, slot);
            copies.push((slot, param, size, align));
        }
    }
    aliases.apply(function);
    Cursor::at_start(function, |cursor| {
        for &(slot, param, size, align) in &copies {
            // In short runs, since a loop would index the parameter.
            let run = super::legalise::MAX_STRAIGHT * align.min(16);
            for start in (0..size).step_by(run as usize) {
                let args = [cursor.offset(slot, start.into()), cursor.offset(param, start.into())];
                let bulk = Bulk { size: run.min(size - start), align: align_at(align, start), volatile: false };
                cursor.push(Op::Copy(bulk), None, &args);
            }
        }
    });
    !copies.is_empty()
}

/// Replaces each slot that is written once, by a copy of memory that never changes. Gives whether there was one.
pub(super) fn forward_read_only(function: &mut Function, program: &dyn Program) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let usages = find_usages(function);
    let mut forwarded = Vec::new();
    for (address, usage) in usages.iter() {
        let (&Op::SlotAddress(slot), &[write], false) =
            (&function.values[address].op, &usage.writes[..], usage.escapes)
        else {
            continue;
        };
        let (write_inst, data) = (&function.values[write], function.slots[slot]);
        if !matches!(write_inst.op, Op::Copy(bulk) if !bulk.volatile && bulk.size == data.size)
            || write_inst.args[0] != address
        {
            continue;
        }
        let (source, offset) = function.split_constant_offset(write_inst.args[1]);
        let align = match &function.values[source].op {
            Op::GlobalAddress(global) => program.global(global.symbol).filter(|g| g.read_only).map(|g| g.align),
            _ if !usages[source].writes.is_empty() || usages[source].escapes => None,
            _ => aggregate(function, source).map(|(_, align, _)| align),
        };
        if align.is_some_and(|align| align_at(align, offset as u32) >= data.align) {
            forwarded.push((address, write, source, offset));
        }
    }
    let mut aliases = Aliases::default();
    let mut dropped = function.value_table::<bool>();
    for &(address, write, source, offset) in &forwarded {
        aliases.set(address, Cursor::at_start(function, |cursor| cursor.offset(source, offset)));
        dropped[write] = true;
    }
    if !forwarded.is_empty() {
        function.blocks.values_mut().for_each(|block| block.insts.retain(|&value| !dropped[value]));
        aliases.apply(function);
    }
    !forwarded.is_empty()
}
