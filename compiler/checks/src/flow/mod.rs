//! What the rules know of a lifted function's values and paths. Each analysis claims only what it has found, and says
//! "unknown" of the rest.

pub(crate) mod control;
pub(crate) mod low_bits;
pub(crate) mod pointers;
mod slots;
pub(crate) mod spread;
pub(crate) mod threads;

use cranelift_entity::SecondaryMap;
use ptxlens_ir::cfg::Cfg;
use ptxlens_ir::{Block, Function, Value};

/// How often a function is gone over before its loops are taken to be settled.
const MAX_PASSES: usize = 24;

/// What the edges into `block` pass for its parameter number `index`.
pub(crate) fn incoming<'a>(
    function: &'a Function,
    cfg: &'a Cfg,
    block: Block,
    index: usize,
) -> impl Iterator<Item = Value> + 'a {
    let edges = cfg.predecessors(block).iter().flat_map(|&from| &function.blocks[from].terminator.edges);
    edges.filter(move |edge| edge.to == block).map(move |edge| edge.args[index])
}

/// Gives each value its fact, in order, until those of the block parameters stay as they are. The default fact is that
/// of a value that has not been reached. `join` is given a parameter, its fact so far, and that of an argument.
fn settle<Fact: Clone + Default + PartialEq>(
    function: &Function,
    cfg: &Cfg,
    mut transfer: impl FnMut(&SecondaryMap<Value, Fact>, Value) -> Fact,
    mut join: impl FnMut(&SecondaryMap<Value, Fact>, (Block, Value), Fact, &Fact) -> Fact,
) -> SecondaryMap<Value, Fact> {
    let mut facts = function.value_table();
    for (value, _) in function.values.iter().filter(|(_, inst)| inst.op.is_floating()) {
        facts[value] = transfer(&facts, value);
    }
    let has_loop = cfg.has_cycles();
    for pass in 0..MAX_PASSES {
        let mut changed = pass == 0 && has_loop;
        for &block in &cfg.order {
            let data = &function.blocks[block];
            for (index, &param) in data.params.iter().enumerate() {
                let arguments = incoming(function, cfg, block, index);
                let fact = arguments
                    .fold(facts[param].clone(), |so_far, arg| join(&facts, (block, param), so_far, &facts[arg]));
                changed |= cfg.is_reentered(block) && fact != facts[param];
                facts[param] = fact;
            }
            data.insts.iter().for_each(|&value| facts[value] = transfer(&facts, value));
        }
        if !changed {
            return facts;
        }
    }
    SecondaryMap::new()
}
