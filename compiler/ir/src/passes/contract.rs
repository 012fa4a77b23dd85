//! Forms `fma` where nvcc 13 is seen to, so that results round the same way.
//!
//! A product is fused if all its uses are additions in one block, unless it would be hoisted out of that block's loop.
//! A subtraction is fused only if the product has a constant factor, which takes the sign. Where both operands are
//! products, the one whose own operands are ready sooner is fused. `ptxas` fuses more of what is left, for both
//! compilers alike.

use cranelift_entity::SecondaryMap;

use super::rules::{as_binary, as_binary_constant};
use crate::cfg::{Cfg, Loops};
use crate::{BinaryOp, Block, Function, Op, Value, scalar};

#[derive(Clone, Copy, Default, PartialEq)]
enum Uses {
    #[default]
    None,
    AdditionsIn(Block),
    Other,
}

pub(super) fn run(function: &mut Function) {
    if !function.instructions().any(|(_, inst)| matches!(inst.op, Op::Binary { op: BinaryOp::FMul, .. })) {
        return;
    }
    let cfg = Cfg::new(function);
    move_signs_into_constants(function, &cfg);
    let loops = Loops::new(&cfg);
    let (ranks, uses, varies_in) = (ranks(function, &cfg), uses(function), varying_loops(function, &cfg, &loops));
    for &block in &cfg.order {
        for index in 0..function.blocks[block].insts.len() {
            let sum = function.blocks[block].insts[index];
            let Some((a, b)) = as_binary(function, sum, BinaryOp::FAdd) else { continue };
            let candidates = if ranks[b] < ranks[a] { [(b, a), (a, b)] } else { [(a, b), (b, a)] };
            let fused = candidates.into_iter().find_map(|(product, addend)| {
                let (x, y) = as_binary(function, product, BinaryOp::FMul)?;
                let is_hoisted = loops
                    .around(block)
                    .next()
                    .is_some_and(|header| !varies_in[product].is_some_and(|inner| loops.contains(header, inner)));
                (uses[product] == Uses::AdditionsIn(block) && !is_hoisted).then_some([x, y, addend])
            });
            if let Some(args) = fused {
                function.values[sum].op = Op::Fma;
                function.values[sum].args = args[..].into();
            }
        }
    }
}

/// `a - b * c` is `a + b * -c`.
fn move_signs_into_constants(function: &mut Function, cfg: &Cfg) {
    let counts = function.use_counts();
    for &block in &cfg.order {
        for index in 0..function.blocks[block].insts.len() {
            let value = function.blocks[block].insts[index];
            if let Some((_, product)) = as_binary(function, value, BinaryOp::FSub)
                && let Some((_, factor)) = as_binary_constant(function, product, BinaryOp::FMul)
                && counts[product] == 1
            {
                let ty = function.type_of(value);
                function.values[product].args[1] = function.constant(ty, factor ^ scalar::sign_bit(ty));
                function.values[value].op = Op::binary(BinaryOp::FAdd);
            }
        }
    }
}

fn uses(function: &Function) -> SecondaryMap<Value, Uses> {
    let mut uses = function.value_table();
    for (block, data) in &function.blocks {
        for inst in data.insts.iter().map(|&value| &function.values[value]) {
            let this = if inst.op == Op::binary(BinaryOp::FAdd) { Uses::AdditionsIn(block) } else { Uses::Other };
            for &arg in &inst.args {
                uses[arg] = if uses[arg] == Uses::None || uses[arg] == this { this } else { Uses::Other };
            }
        }
        data.terminator.uses().for_each(|value| uses[value] = Uses::Other);
    }
    uses
}

/// How late each value is ready: constants, then parameters, then whatever is tied to its place, in order. A computed
/// value comes just after its latest operand.
fn ranks(function: &Function, cfg: &Cfg) -> SecondaryMap<Value, u64> {
    let mut ranks = function.value_table::<u64>();
    for ((op, _), &value) in &function.floating {
        if let Op::Param(index) = op {
            ranks[value] = u64::from(*index) + 1;
        }
    }
    for &block in &cfg.order {
        let mut next = u64::from(cfg.position(block)) << 32;
        for &value in function.blocks[block].params.iter().chain(&function.blocks[block].insts) {
            let inst = &function.values[value];
            ranks[value] = if inst.op.is_pure() && !matches!(inst.op, Op::Result(_)) {
                inst.args.iter().map(|&arg| ranks[arg]).max().unwrap_or(0) + 1
            } else {
                next += 1;
                next
            };
        }
    }
    ranks
}

/// For each value, the latest block in a loop that it depends on something tied to.
fn varying_loops(function: &Function, cfg: &Cfg, loops: &Loops) -> SecondaryMap<Value, Option<Block>> {
    let mut blocks = function.value_table::<Option<Block>>();
    for &block in cfg.order.iter().filter(|&&block| loops.around(block).next().is_some()) {
        for &value in function.blocks[block].params.iter().chain(&function.blocks[block].insts) {
            let inst = &function.values[value];
            blocks[value] = match inst.op.is_pure() {
                true => inst.args.iter().filter_map(|&arg| blocks[arg]).max_by_key(|&source| cfg.position(source)),
                false => Some(block),
            };
        }
    }
    blocks
}
