//! Replaces calls by the bodies of their callees, which are already simplified.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::edit::{Aliases, Cursor};
use crate::{
    Block, Bulk, Edge, Exit, Function, Inline, Inst, Loc, Op, Origin, Param, Program, Slot, SlotData, Symbol,
    Terminator, Type, Value,
};

/// The sizes, in values, past which a callee that does not ask for it is not inlined, and a caller takes no more.
const MAX_CALLEE: usize = 20_000;
const MAX_CALLER: usize = 100_000;
/// A callee this small is no larger than the code that calls it.
const TINY: usize = 24;

/// Whether it inlined anything.
pub(super) fn run(function: &mut Function, program: &dyn Program) -> bool {
    let mut bodies = FxHashMap::default();
    let mut aliases = Aliases::default();
    let mut changed = false;
    let mut calls_left = FxHashMap::<_, usize>::default();
    for (_, inst) in function.instructions() {
        if let Op::Call(call) = &inst.op {
            *calls_left.entry(call.callee).or_default() += 1;
        }
    }
    for block in function.blocks.keys() {
        if !function.blocks[block].insts.iter().any(|&value| matches!(function.values[value].op, Op::Call(_))) {
            continue;
        }
        let terminator = std::mem::replace(&mut function.blocks[block].terminator, Terminator::unreachable());
        let mut last = block;
        Cursor::rewrite(function, block, |cursor, value| {
            let callee = callee_of(cursor.function, value, &mut calls_left, |symbol| {
                bodies.entry(symbol).or_insert_with(|| program.function(symbol)).clone()
            });
            let Some(callee) = callee else { return cursor.keep(value) };
            if let Some(result) = splice(cursor, value, &callee) {
                aliases.set(value, result);
            }
            (last, changed) = (cursor.block, true);
        });
        function.blocks[last].terminator = terminator;
    }
    if changed {
        aliases.apply(function);
        super::flow::remove_unreachable(function);
    }
    changed
}

fn callee_of(
    caller: &Function,
    call: Value,
    calls_left: &mut FxHashMap<Option<Symbol>, usize>,
    body: impl FnOnce(Symbol) -> Option<Arc<Function>>,
) -> Option<Arc<Function>> {
    let Inst { op: Op::Call(call), args, .. } = &caller.values[call] else { return None };
    let left = calls_left.get_mut(&call.callee).map_or(1, |left| std::mem::replace(left, left.saturating_sub(1)));
    let symbol = call.callee.or_else(|| match &caller.values[*args.last()?].op {
        Op::FunctionAddress(symbol) => Some(**symbol),
        _ => None,
    })?;
    let callee = body(symbol)?;
    let size = callee.values.len();
    let is_wanted = match callee.attributes.inline {
        Inline::Never => false,
        // Taking in a large callee at only some of its calls would make every function above it as large.
        Inline::Always => caller.values.len() + size * if size > MAX_CALLEE { left } else { 1 } <= MAX_CALLER,
        Inline::Default => size <= MAX_CALLEE && caller.values.len() + size <= MAX_CALLER,
    };
    let is_free = size <= TINY && callee.attributes.inline != Inline::Never;
    ((is_wanted || is_free) && !callee.attributes.kernel && call.signature.is_compatible(&callee.signature))
        .then_some(callee)
}

/// Writes the callee's body at the cursor, leaves the cursor where it returns to, and gives its result.
fn splice(cursor: &mut Cursor<'_>, call: Value, callee: &Function) -> Option<Value> {
    let args = pass_arguments(cursor, call, callee);
    let function = &mut *cursor.function;
    let (first_loc, first_slot, first_block) = (function.origins.len(), function.slots.len(), function.blocks.len());
    let loc_of = |loc: Loc| Loc::new(first_loc + loc.index());
    for origin in callee.origins.values() {
        function
            .origins
            .push(Origin { site: origin.site, inlined_at: Some(origin.inlined_at.map_or(cursor.loc, loc_of)) });
    }
    callee.slots.values().for_each(|&slot| _ = function.slots.push(slot));
    let values: Vec<Value> = (callee.values.values())
        .map(|inst| match (&inst.op, inst.ty) {
            (Op::Param(index), _) => args[*index as usize],
            (Op::SlotAddress(slot), _) => {
                function.floating(Op::SlotAddress(Slot::new(first_slot + slot.index())), Type::Ptr)
            }
            (op, Some(ty)) if op.is_floating() => function.floating(op.clone(), ty),
            _ => function.values.push(Inst { loc: loc_of(inst.loc), ..inst.clone() }),
        })
        .collect();
    let value_of = |value: Value| values[value.index()];
    for (value, _) in callee.instructions() {
        function.values[value_of(value)].args.iter_mut().for_each(|arg| *arg = value_of(*arg));
    }

    let entry = &callee.blocks[callee.entry()];
    if entry.terminator.exit == Exit::Return {
        function.blocks[cursor.block].insts.extend(entry.insts.iter().copied().map(value_of));
        return entry.terminator.value.map(value_of);
    }
    // The callee's entry continues the current block, and the block made for it is where the callee returns to.
    callee.blocks.keys().for_each(|_| _ = function.add_block());
    let block_of = |block: Block| Block::new(first_block + block.index());
    let after = block_of(callee.entry());
    for (block, data) in &callee.blocks {
        let mut terminator = Terminator { loc: loc_of(data.terminator.loc), ..data.terminator.clone() };
        terminator.uses_mut().for_each(|value| *value = value_of(*value));
        terminator.edges.iter_mut().for_each(|edge| edge.to = block_of(edge.to));
        if terminator.exit == Exit::Return {
            terminator =
                Terminator::jump(Edge { to: after, args: terminator.value.into_iter().collect() }, terminator.loc);
        }
        let copy = &mut function.blocks[if block == callee.entry() { cursor.block } else { block_of(block) }];
        copy.params.extend(data.params.iter().copied().map(value_of));
        copy.insts.extend(data.insts.iter().copied().map(value_of));
        copy.unroll = copy.unroll.or(data.unroll);
        copy.terminator = terminator;
    }
    cursor.block = after;
    callee.signature.result_type().map(|ty| function.add_block_param(after, ty))
}

/// The callee gets its own copy of each aggregate.
fn pass_arguments(cursor: &mut Cursor<'_>, call: Value, callee: &Function) -> Vec<Value> {
    let mut args = cursor.function.values[call].args.to_vec();
    for (index, arg) in args.iter_mut().enumerate() {
        if let Some(Param::Bytes { size, align, .. }) = callee.signature.param_of_argument(index) {
            let slot =
                cursor.function.slots.push(SlotData { size, align, name: "argument".into(), site: callee.site() });
            let source = std::mem::replace(arg, cursor.function.floating(Op::SlotAddress(slot), Type::Ptr));
            if size > 0 {
                cursor.push(Op::Copy(Bulk { size, align, volatile: false }), None, &[*arg, source]);
            }
        }
    }
    args
}
