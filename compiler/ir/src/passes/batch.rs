//! Unrolls simple loops of unknown count a few times, so that several loads are in flight at once.
//!
//! A new loop runs while a whole batch of turns is left, and so tests only once for each. The old one does the rest.

use rustc_hash::FxHashMap;

use super::bits;
use super::edit::Cursor;
use super::rules::as_binary;
use crate::cfg::Cfg;
use crate::{BinaryOp, Block, Condition, Edge, Exit, Function, Op, Terminator, Type, Unroll, Value};

const USUAL_TURNS: u32 = 4;
const MOST_TURNS: u32 = 32;
/// The instructions in a batch, if the source does not ask for one and if it does.
const USUAL_BUDGET: usize = 160;
const ASKED_BUDGET: usize = 2048;

/// `while (counter < end) { body; counter += step; }`, or with `<=`.
struct Counted {
    header: Block,
    body: Block,
    counter: usize,
    condition: Condition,
    end: Value,
    step: Value,
    turns: u32,
}

/// Whether it found any. Each loop must have an entrance of its own, and no invariant test.
pub(super) fn run(function: &mut Function) -> bool {
    let (cfg, mut found) = (Cfg::new(function), false);
    for &header in &cfg.order {
        if let [entrance, body] = *cfg.predecessors(header)
            && cfg.predecessors(body) == [header]
            && cfg.is_reentered(header)
            && let Some(counted) = recognise(function, header, body)
        {
            add_batches(function, entrance, &counted);
            found = true;
        }
    }
    found
}

fn recognise(function: &Function, header: Block, body: Block) -> Option<Counted> {
    let (head, tail) = (&function.blocks[header], &function.blocks[body]);
    let is_simple =
        head.terminator.exit == Exit::Branch && tail.terminator.exit == Exit::Jump && tail.params.is_empty();
    let test = &function.values[head.terminator.value.filter(|_| is_simple)?];
    let Op::Compare(condition) = test.op else { return None };
    let condition = if head.terminator.edges[0].to == body { condition } else { condition.negated() };
    let (condition, counter, end) = match condition {
        Condition::SLt | Condition::ULt | Condition::SLe | Condition::ULe => (condition, test.args[0], test.args[1]),
        Condition::SGt | Condition::UGt | Condition::SGe | Condition::UGe => {
            (condition.swapped(), test.args[1], test.args[0])
        }
        _ => return None,
    };
    let ty = Some(function.type_of(counter)).filter(|ty| matches!(ty, Type::I32 | Type::I64))?;
    let index = head.params.iter().position(|&param| param == counter)?;
    let (_, step) =
        as_binary(function, tail.terminator.edges[0].args[index], BinaryOp::Add).filter(|sum| sum.0 == counter)?;
    let all = || head.insts.iter().chain(&tail.insts);
    let is_invariant = |value: Value| !head.params.iter().chain(all()).any(|&inside| inside == value);
    let ops = || all().map(|&value| &function.values[value]);
    let (turns, budget) = match head.unroll {
        Some(Unroll::Never | Unroll::Count(0 | 1)) => return None,
        Some(Unroll::Count(count)) => (count.min(MOST_TURNS), ASKED_BUDGET),
        Some(Unroll::Full) => (USUAL_TURNS, ASKED_BUDGET),
        None if ops().any(|inst| matches!(inst.op, Op::Load(_))) => (USUAL_TURNS, USUAL_BUDGET),
        None => return None,
    };
    // Threads that must meet at an instruction could be in different copies of it. A division is long already.
    let may_be_copied = ops().all(|inst| match &inst.op {
        Op::Load(_) | Op::Store(_) => true,
        Op::Binary { op: BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem, .. } => {
            function.as_constant(inst.args[1]).is_some()
        }
        op => !op.has_effect(),
    });
    let is_short = ops().count() * turns as usize <= budget;
    let is_exact = bits::possible(function, step) <= ty.mask() / u64::from(2 * MOST_TURNS);
    (may_be_copied && is_short && is_exact && is_invariant(end) && is_invariant(step)).then_some(Counted {
        header,
        body,
        counter: index,
        condition,
        end,
        step,
        turns,
    })
}

fn add_batches(function: &mut Function, entrance: Block, counted: &Counted) {
    let &Counted { header, body, counter, condition, end, step, turns } = counted;
    let start = function.blocks[entrance].terminator.edges[0].args.clone();
    let (batch, loc) = (function.add_block(), function.blocks[header].terminator.loc);
    let mut cursor = Cursor { function, block: entrance, loc };
    // Once the counter is known to be below the end, their distance is exact, and so is `last_start`.
    let span = cursor.binary_constant(BinaryOp::Mul, step, (turns - 1).into());
    let (is_entered, distance) =
        (cursor.compare(condition, start[counter], end), cursor.binary(BinaryOp::Sub, end, start[counter]));
    let is_strict = matches!(condition, Condition::SLt | Condition::ULt);
    let is_far = cursor.compare(if is_strict { Condition::UGt } else { Condition::UGe }, distance, span);
    let (has_batch, last_start) =
        (cursor.binary(BinaryOp::And, is_entered, is_far), cursor.binary(BinaryOp::Sub, end, span));
    let choose = |condition, args: Vec<Value>| {
        Terminator::branch(condition, Edge { to: batch, args: args.clone() }, Edge { to: header, args }, loc)
    };
    cursor.continue_in(choose(has_batch, start), batch);
    let blocks = &cursor.function.blocks;
    let (params, insts) = (blocks[header].params.clone(), [&blocks[header].insts[..], &blocks[body].insts].concat());
    let passed = blocks[body].terminator.edges[0].args.clone();
    let mut current: Vec<Value> =
        params.iter().map(|&param| cursor.function.add_block_param(batch, cursor.function.type_of(param))).collect();
    let mut copies = FxHashMap::default();
    for _ in 0..turns {
        copies.extend(params.iter().copied().zip(current));
        for &value in &insts {
            let mut inst = cursor.function.values[value].clone();
            inst.args.iter_mut().for_each(|arg| *arg = copies.get(arg).copied().unwrap_or(*arg));
            let copy = cursor.function.values.push(inst);
            cursor.keep(copy);
            copies.insert(value, copy);
        }
        current = passed.iter().map(|arg| copies.get(arg).copied().unwrap_or(*arg)).collect();
    }
    let has_batch = cursor.compare(condition, current[counter], last_start);
    function.blocks[batch].terminator = choose(has_batch, current);
    function.blocks[header].unroll = Some(Unroll::Never);
}
