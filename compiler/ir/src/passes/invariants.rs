//! Moves out of each loop what it computes alike on every turn, and turns products of its counter into sums.

use cranelift_entity::SecondaryMap;

use super::edit::{Aliases, Cursor};
use super::rules::as_binary;
use crate::cfg::{Cfg, Loops};
use crate::{BinaryOp, Block, CastOp, Edge, Function, Op, Terminator, Type, Value};

/// Whether there are any loops.
pub(super) fn run(function: &mut Function) -> bool {
    let mut cfg = Cfg::new(function);
    if !cfg.has_cycles() {
        return false;
    }
    if add_entrances(function, &cfg) {
        cfg = Cfg::new(function);
    }
    let (loops, mut homes) = (Loops::new(&cfg), function.defining_blocks());
    for &block in &cfg.order {
        let Some(innermost) = loops.around(block).next() else { continue };
        // What only some turns need would hold a register for nothing.
        let runs_every_turn = cfg.predecessors(innermost)[1..].iter().all(|&latch| cfg.dominates(block, latch));
        if !runs_every_turn {
            continue;
        }
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain(|&value| {
            let inst = &function.values[value];
            let is_outside = |header: &Block| inst.args.iter().all(|&arg| is_outside(&loops, &homes, *header, arg));
            let may_move = inst.op.is_pure() && !matches!(inst.op, Op::Result(_));
            let Some(outermost) = loops.around(block).take_while(|header| may_move && is_outside(header)).last() else {
                return true;
            };
            let entrance = cfg.predecessors(outermost)[0];
            function.blocks[entrance].insts.push(value);
            homes[value] = Some(entrance);
            false
        });
        function.blocks[block].insts = insts;
    }
    let mut aliases = Aliases::default();
    for &block in &cfg.order {
        if let Some(header) = loops.around(block).next()
            && let [entrance, latch] = *cfg.predecessors(header)
            && cfg.dominates(block, latch)
            && function.blocks[latch].terminator.edges.len() == 1
        {
            let is_invariant = |value: Value| is_outside(&loops, &homes, header, value);
            for value in function.blocks[block].insts.clone() {
                if let Some(sum) = reduce(function, [entrance, header, latch], value, &is_invariant) {
                    aliases.set(value, sum);
                }
            }
        }
    }
    aliases.apply(function);
    true
}

fn is_outside(loops: &Loops, homes: &SecondaryMap<Value, Option<Block>>, header: Block, value: Value) -> bool {
    homes[value].is_none_or(|home| !loops.contains(header, home))
}

/// Has each loop entered from one block that leads nowhere else. Gives whether it added any.
fn add_entrances(function: &mut Function, cfg: &Cfg) -> bool {
    let blocks_before = function.blocks.len();
    for &header in cfg.order.iter().filter(|&&block| cfg.is_reentered(block)) {
        let entries: Vec<Block> =
            cfg.predecessors(header).iter().copied().filter(|&from| !cfg.dominates(header, from)).collect();
        let is_loop = entries.len() < cfg.predecessors(header).len();
        if !is_loop || matches!(entries[..], [only] if function.blocks[only].terminator.edges.len() == 1) {
            continue;
        }
        let entrance = function.add_block();
        let params = function.blocks[header].params.clone().into_iter();
        let args = params.map(|param| function.add_block_param(entrance, function.type_of(param))).collect();
        function.blocks[entrance].terminator =
            Terminator::jump(Edge { to: header, args }, function.blocks[header].terminator.loc);
        for from in entries {
            function.blocks[from]
                .terminator
                .edges
                .iter_mut()
                .filter(|edge| edge.to == header)
                .for_each(|edge| edge.to = entrance);
        }
    }
    function.blocks.len() > blocks_before
}

/// A new counter that equals `product`, if that multiplies a counter by an invariant in 64 bits. A narrower product
/// costs a GPU no more than a sum.
fn reduce(
    function: &mut Function,
    [entrance, header, latch]: [Block; 3],
    product: Value,
    is_invariant: &dyn Fn(Value) -> bool,
) -> Option<Value> {
    let (a, b) = as_binary(function, product, BinaryOp::Mul).filter(|_| function.type_of(product) == Type::I64)?;
    let (counter, factor) = if is_invariant(a) { (b, a) } else { (a, b) };
    let is_cheap = matches!(function.values[factor].op, Op::Const(_) | Op::Cast(CastOp::SExt | CastOp::ZExt));
    let index = function.blocks[header]
        .params
        .iter()
        .position(|&param| param == counter)
        .filter(|_| is_invariant(factor) && !is_cheap)?;
    let passed = |function: &Function, from: Block| function.blocks[from].terminator.edges[0].args[index];
    let (_, step) = as_binary(function, passed(function, latch), BinaryOp::Add)
        .filter(|&(from, step)| from == counter && is_invariant(step))?;
    let (start, loc) = (passed(function, entrance), function.values[product].loc);
    let mut cursor = Cursor { function, block: entrance, loc };
    let (first, stride) = (cursor.binary(BinaryOp::Mul, start, factor), cursor.binary(BinaryOp::Mul, step, factor));
    let sum = function.add_block_param(header, Type::I64);
    let next = Cursor { function, block: latch, loc }.binary(BinaryOp::Add, sum, stride);
    function.blocks[entrance].terminator.edges[0].args.push(first);
    function.blocks[latch].terminator.edges[0].args.push(next);
    Some(sum)
}
