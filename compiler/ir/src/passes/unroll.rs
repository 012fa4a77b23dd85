//! Unrolls loops whole: those that ask for it, those that index a local array, and tiny ones.
//!
//! The count of passes through a loop is found by running its counters. That many copies of the body are put in front
//! of the loop, which stays behind them until folding shows it unreachable, so a wrong count cannot give wrong code.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::edit::Cursor;
use crate::cfg::{Cfg, Loops};
use crate::{Block, Function, Op, Unroll, Value, Variable, scalar};

/// The instructions that a loop may grow to, by the reason for unrolling it.
const BUDGET_ASKED: usize = 131_072;
/// Where it is asked for, but no array stands to leave memory. `ptxas` takes minutes over much more.
const BUDGET_WISHED: usize = 16_384;
const BUDGET_ARRAY: usize = 8192;
const BUDGET_TINY: usize = 160;
/// No function grows past this many values by unrolling.
const MAX_FUNCTION: usize = 2_000_000;
const MAX_PASSES: usize = 4100;
/// How long a chain of operations from a counter to a test or an index is followed.
const DEPTH: u32 = 8;

struct Plan {
    /// The header is first.
    blocks: Vec<Block>,
    /// How often the header is reached.
    passes: usize,
}

/// Unrolls loops of which none is inside another. Gives whether it found any, and leaves `Get`s and `Set`s.
pub(super) fn run(function: &mut Function) -> bool {
    if function.blocks.len() == 1 {
        return false;
    }
    let cfg = Cfg::new(function);
    if !cfg.has_cycles() {
        return false;
    }
    let (loops, mut has_slots) = (Loops::new(&cfg), false);
    function.for_each_use(|value, _| has_slots |= matches!(function.values[value].op, Op::SlotAddress(_)));
    let mut bodies = SecondaryMap::<Block, Vec<Block>>::new();
    cfg.order.iter().for_each(|&block| loops.around(block).for_each(|header| bodies[header].push(block)));
    let mut waiting = EntitySet::new();
    let mut room = MAX_FUNCTION.saturating_sub(function.values.len());
    let mut plans = Vec::new();
    for &header in &loops.headers {
        let blocks = std::mem::take(&mut bodies[header]);
        let size: usize = blocks.iter().map(|&block| function.blocks[block].insts.len() + 1).sum();
        if !waiting.contains(header)
            && let limit = allowed_passes(function, &blocks, size, has_slots).min(room / size).min(MAX_PASSES)
            && let Some(passes) = count_passes(function, &cfg, &loops, &blocks, limit)
            && may_be_copied(function, &blocks)
        {
            room -= passes * size;
            loops.around(header).for_each(|outer| _ = waiting.insert(outer));
            plans.push(Plan { blocks, passes });
        }
    }
    if plans.is_empty() {
        return false;
    }
    pass_results_by_variables(function, &plans);
    plans.iter().for_each(|plan| peel(function, plan));
    true
}

fn allowed_passes(function: &Function, blocks: &[Block], size: usize, has_slots: bool) -> usize {
    match function.blocks[blocks[0]].unroll {
        Some(Unroll::Never | Unroll::Count(0 | 1)) => 0,
        Some(Unroll::Full) if has_slots => BUDGET_ASKED / size,
        Some(Unroll::Full) => BUDGET_WISHED / size,
        Some(Unroll::Count(count)) => (BUDGET_ASKED / size).min(count as usize + 1),
        None if indexes_a_slot(function, blocks) => BUDGET_ARRAY / size,
        // A loop that runs once is no larger unrolled.
        None => (BUDGET_TINY / size).max(2),
    }
}

/// Whether the loop steps through a slot by one of its counters.
fn indexes_a_slot(function: &Function, blocks: &[Block]) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let counters = &function.blocks[blocks[0]].params;
    let is_slot = |mut address: Value| {
        while function.values[address].op == Op::PtrAdd {
            address = function.values[address].args[0];
        }
        matches!(function.values[address].op, Op::SlotAddress(_))
    };
    let insts = || blocks.iter().flat_map(|&block| &function.blocks[block].insts).map(|&value| &function.values[value]);
    insts().filter(|inst| inst.op == Op::PtrAdd).any(|inst| {
        counters.contains(&inst.args[0])
            || is_slot(inst.args[0]) && counts_on(function, inst.args[1], counters, DEPTH) == Some(true)
    })
}

/// Whether `value` uses one of `counters`, or `None` if it is not made of constants and block parameters alone.
fn counts_on(function: &Function, value: Value, counters: &[Value], depth: u32) -> Option<bool> {
    let inst = &function.values[value];
    match inst.op {
        Op::Const(_) | Op::BlockParam => Some(counters.contains(&value)),
        Op::Binary { .. } | Op::Cast(_) | Op::Unary(_) if depth > 0 => {
            inst.args.iter().try_fold(false, |found, &arg| Some(found | counts_on(function, arg, counters, depth - 1)?))
        }
        _ => None,
    }
}

/// Copies of an asm statement must not declare a name twice in one scope, or unbalance the braces.
fn may_be_copied(function: &Function, blocks: &[Block]) -> bool {
    let mut insts = blocks.iter().flat_map(|&block| &function.blocks[block].insts);
    let open = insts.try_fold(0u32, |open, &value| {
        let Op::Asm(asm) = &function.values[value].op else { return Some(open) };
        let scoping = asm.scoping();
        open.checked_sub(scoping.closes).filter(|&open| open > 0 || !scoping.declares).map(|open| open + scoping.opens)
    });
    open == Some(0)
}

/// A constant, or a constant offset from the address of an object.
#[derive(Clone, Copy, PartialEq)]
struct Known {
    base: Option<Value>,
    bits: u64,
}

fn evaluate(function: &Function, value: Value, counters: &[(Value, Option<Known>)], depth: u32) -> Option<Known> {
    let inst = &function.values[value];
    match inst.op {
        Op::Const(bits) => return Some(Known { base: None, bits }),
        Op::SlotAddress(_) | Op::GlobalAddress(_) => return Some(Known { base: Some(value), bits: 1 << 62 }),
        Op::BlockParam => return counters.iter().find(|counter| counter.0 == value)?.1,
        _ if depth == 0 || !inst.op.is_pure() => return None,
        _ => {}
    }
    let args = inst.args.iter().map(|&arg| evaluate(function, arg, counters, depth - 1));
    let args = args.collect::<Option<SmallVec<[Known; 3]>>>()?;
    let base = match (&inst.op, &args[..]) {
        (Op::PtrAdd, [pointer, _]) => pointer.base,
        (Op::Compare(_), [a, b]) if a.base == b.base => None,
        _ if args.iter().all(|arg| arg.base.is_none()) => None,
        _ => return None,
    };
    let bits: SmallVec<[u64; 3]> = args.iter().map(|arg| arg.bits).collect();
    Some(Known { base, bits: scalar::evaluate(&inst.op, function.values[*inst.args.first()?].ty?, inst.ty?, &bits)? })
}

fn count_passes(function: &Function, cfg: &Cfg, loops: &Loops, blocks: &[Block], limit: usize) -> Option<usize> {
    let header = blocks[0];
    let (latches, entries): (Vec<Block>, Vec<Block>) =
        cfg.predecessors(header).iter().partition(|&&source| loops.contains(header, source));
    // What parameter `index` is, if every edge from `sources` agrees.
    let passed = |sources: &[Block], index: usize, counters: &[(Value, Option<Known>)]| {
        let edges = sources.iter().flat_map(|&source| &function.blocks[source].terminator.edges);
        let mut args =
            edges.filter(|edge| edge.to == header).map(|edge| evaluate(function, edge.args[index], counters, DEPTH));
        args.next()?.filter(|&first| args.all(|arg| arg == Some(first)))
    };
    let params = function.blocks[header].params.iter().copied().enumerate();
    let mut counters: Vec<(usize, Value, Known)> =
        params.filter_map(|(index, param)| Some((index, param, passed(&entries, index, &[])?))).collect();
    let runs_every_pass = |&&block: &&Block| latches.iter().all(|&latch| cfg.dominates(block, latch));
    let mut tests: Vec<_> = (blocks.iter().filter(runs_every_pass).map(|&block| &function.blocks[block].terminator))
        .filter(|terminator| terminator.edges.iter().any(|edge| !loops.contains(header, edge.to)))
        .collect();
    for pass in 1..=limit {
        let state: Vec<_> = counters.iter().map(|&(_, param, known)| (param, Some(known))).collect();
        let mut leaves = false;
        tests.retain(|test| {
            let Some(known) = test.value.and_then(|value| evaluate(function, value, &state, DEPTH)) else {
                return false;
            };
            leaves |= !loops.contains(header, test.edges[test.edge_taken(known.bits)].to);
            true
        });
        if leaves || tests.is_empty() {
            return leaves.then_some(pass);
        }
        counters.retain_mut(|(index, _, known)| passed(&latches, *index, &state).map(|next| *known = next).is_some());
    }
    None
}

/// A value that is used after its loop will have a definition in each copy, so it has to go through a variable.
fn pass_results_by_variables(function: &mut Function, plans: &[Plan]) {
    let mut owners = function.block_table::<Option<usize>>();
    plans
        .iter()
        .enumerate()
        .for_each(|(index, plan)| plan.blocks.iter().for_each(|&block| owners[block] = Some(index)));
    let homes = function.defining_blocks();
    let mut variables = function.value_table::<Option<Variable>>();
    for block in function.blocks.keys() {
        let mut fetch = |cursor: &mut Cursor<'_>, value: Value| {
            if homes[value].and_then(|home| owners[home]).is_none_or(|owner| Some(owner) == owners[block]) {
                return value;
            }
            let ty = cursor.function.type_of(value);
            let variable = *variables[value].get_or_insert_with(|| cursor.function.variables.push(ty));
            cursor.push(Op::Get(variable), Some(ty), &[])
        };
        Cursor::rewrite(function, block, |cursor, value| {
            for index in 0..cursor.function.values[value].args.len() {
                cursor.function.values[value].args[index] = fetch(cursor, cursor.function.values[value].args[index]);
            }
            cursor.keep(value);
        });
        let mut terminator = function.blocks[block].terminator.clone();
        terminator.uses_mut().for_each(|value| *value = fetch(&mut Cursor::new(function, block), *value));
        function.blocks[block].terminator = terminator;
    }
    for (value, &variable) in variables.iter() {
        if let (Some(variable), Some(home)) = (variable, homes[value]) {
            Cursor::new(function, home).push(Op::Set(variable), None, &[value]);
        }
    }
}

/// Makes the loop's own blocks the first pass, and adds a copy for each further pass and one that still loops.
fn peel(function: &mut Function, plan: &Plan) {
    let mut values = FxHashMap::default();
    let mut copies: Vec<Vec<Block>> = vec![plan.blocks.clone()];
    for _ in 0..plan.passes {
        let blocks: FxHashMap<Block, Block> = plan.blocks.iter().map(|&block| (block, function.add_block())).collect();
        for &block in &plan.blocks {
            let mut data = function.blocks[block].clone();
            // The blocks are in order, so each argument that the loop defines already has its copy for this pass.
            for value in data.params.iter_mut().chain(&mut data.insts) {
                let mut inst = function.values[*value].clone();
                inst.args.iter_mut().for_each(|arg| *arg = values.get(arg).copied().unwrap_or(*arg));
                let copy = function.values.push(inst);
                values.insert(std::mem::replace(value, copy), copy);
            }
            data.terminator.uses_mut().for_each(|value| *value = values.get(value).copied().unwrap_or(*value));
            data.terminator
                .edges
                .iter_mut()
                .for_each(|edge| edge.to = blocks.get(&edge.to).copied().unwrap_or(edge.to));
            function.blocks[blocks[&block]] = data;
        }
        copies.push(plan.blocks.iter().map(|block| blocks[block]).collect());
    }
    for pair in copies.windows(2) {
        function.blocks[pair[0][0]].unroll = None;
        for &block in &pair[0] {
            let back_edges = function.blocks[block].terminator.edges.iter_mut().filter(|edge| edge.to == pair[0][0]);
            back_edges.for_each(|edge| edge.to = pair[1][0]);
        }
    }
    function.blocks[copies[plan.passes][0]].unroll = Some(Unroll::Never);
}
