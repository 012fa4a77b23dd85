//! Replaces variables by SSA values. Front ends, promotion and unrolling all rely on it.
//!
//! This is pruned SSA after Cytron, Ferrante, Rosen, Wegman and Zadeck, "Efficiently Computing Static Single Assignment
//! Form and the Control Dependence Graph". A block's *frontier* is where its dominance ends. A variable gets a parameter
//! in the blocks of the iterated frontier of its assignments where it is *live*: read before it is assigned again.

use crate::function::table;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::edit::Aliases;
use crate::cfg::Cfg;
use crate::{Block, Function, Op, Value, Variable};

type Blocks = SmallVec<[Block; 4]>;

#[derive(Clone, Default)]
struct Mentions {
    assigned_in: Blocks,
    /// The blocks that read it before they assign it.
    read_in: Blocks,
}

/// The function must have no code in unreachable blocks.
pub(super) fn construct(function: &mut Function) {
    if function.variables.is_empty() {
        return;
    }
    let cfg = Cfg::new(function);
    let params = if cfg.order.len() > 1 { place_params(function, &cfg) } else { SecondaryMap::new() };
    rename(function, &cfg, &params);
    function.variables.clear();
}

fn push_once(blocks: &mut Blocks, block: Block) -> bool {
    let is_new = blocks.last() != Some(&block);
    blocks.extend(is_new.then_some(block));
    is_new
}

fn frontiers(cfg: &Cfg) -> SecondaryMap<Block, Blocks> {
    let mut frontiers = SecondaryMap::<Block, Blocks>::new();
    for &join in &cfg.order {
        for &predecessor in cfg.predecessors(join) {
            let mut runner = Some(predecessor);
            while let Some(block) = runner
                && runner != cfg.immediate_dominator(join)
                && push_once(&mut frontiers[block], join)
            {
                runner = cfg.immediate_dominator(block);
            }
        }
    }
    frontiers
}

fn place_params(function: &mut Function, cfg: &Cfg) -> SecondaryMap<Block, Vec<(Variable, Value)>> {
    let mut params = SecondaryMap::<Block, Vec<_>>::new();
    let mut mentions = table::<Variable, Mentions>(function.variables.len());
    for &block in &cfg.order {
        for &value in &function.blocks[block].insts {
            match function.values[value].op {
                Op::Set(variable) => _ = push_once(&mut mentions[variable].assigned_in, block),
                Op::Get(variable) if mentions[variable].assigned_in.last() != Some(&block) => {
                    push_once(&mut mentions[variable].read_in, block);
                }
                _ => {}
            }
        }
    }
    let frontiers = frontiers(cfg);
    // Each holds the last variable that it was true of, which saves clearing them.
    let [mut assigns, mut live, mut placed] = [(); 3].map(|()| function.block_table::<Option<Variable>>());
    for (variable, Mentions { assigned_in, read_in }) in mentions.iter() {
        let is_one_value =
            matches!(assigned_in[..], [only] if read_in.iter().all(|&b| b != only && cfg.dominates(only, b)));
        if read_in.is_empty() || is_one_value {
            continue;
        }
        let this = Some(variable);
        assigned_in.iter().for_each(|&block| assigns[block] = this);
        let (mut pending, mut joins) = (assigned_in.to_vec(), Vec::new());
        while let Some(block) = pending.pop() {
            let new = frontiers[block].iter().filter(|&&join| std::mem::replace(&mut placed[join], this) != this);
            let first = joins.len();
            joins.extend(new);
            pending.extend(&joins[first..]);
        }
        // Following a long life costs more than the few dead parameters that it could save.
        let mut fuel = 64 + 4 * joins.iter().map(|&join| cfg.predecessors(join).len()).sum::<usize>();
        pending.extend(read_in);
        while fuel > 0
            && let Some(block) = pending.pop()
        {
            if std::mem::replace(&mut live[block], this) != this {
                pending.extend(cfg.predecessors(block).iter().filter(|&&predecessor| assigns[predecessor] != this));
                fuel -= 1;
            }
        }
        for join in joins.into_iter().filter(|&join| fuel == 0 || live[join] == this) {
            params[join].push((variable, function.add_block_param(join, function.variables[variable])));
        }
    }
    params
}

fn rename(function: &mut Function, cfg: &Cfg, params: &SecondaryMap<Block, Vec<(Variable, Value)>>) {
    let mut aliases = Aliases::default();
    let mut current = table::<Variable, Option<Value>>(function.variables.len());
    let mut overwritten: Vec<(Block, Variable, Option<Value>)> = Vec::with_capacity(2 * function.variables.len());
    let read = |function: &mut Function, value: Option<Value>, variable: Variable| {
        value.unwrap_or_else(|| function.floating(Op::Undef, function.variables[variable]))
    };
    for block in cfg.tree_order() {
        while let Some((_, variable, old)) = overwritten.pop_if(|entry| !cfg.dominates(entry.0, block)) {
            current[variable] = old;
        }
        for &(variable, param) in &params[block] {
            overwritten.push((block, variable, current[variable].replace(param)));
        }
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain(|&value| {
            match function.values[value].op {
                Op::Get(variable) => aliases.set(value, read(function, current[variable], variable)),
                Op::Set(variable) => {
                    overwritten.push((block, variable, current[variable].replace(function.values[value].args[0])));
                }
                _ => return true,
            }
            false
        });
        function.blocks[block].insts = insts;
        for index in 0..function.blocks[block].terminator.edges.len() {
            for &(variable, _) in &params[function.blocks[block].terminator.edges[index].to] {
                let arg = read(function, current[variable], variable);
                function.blocks[block].terminator.edges[index].args.push(arg);
            }
        }
    }
    aliases.apply(function);
}
