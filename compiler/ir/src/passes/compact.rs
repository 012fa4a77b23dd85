//! Copies what a function still uses, numbered in layout order. The result is small to keep and cheap to inline, and
//! two functions that differ only in what the passes threw away compare equal.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use crate::cfg::{Cfg, Loops};
use crate::{Block, BlockData, Function, Inst, Loc, Op, Origin, Slot, Value};

pub(super) fn run(old: &Function) -> Function {
    let order = layout(old);
    let mut copier = Copier {
        old,
        new: Function::new(old.symbol, old.signature.clone(), old.attributes, old.site()),
        values: old.value_table(),
        slots: SecondaryMap::new(),
        locs: SecondaryMap::with_default(Loc::FUNCTION),
    };
    copier.new.arguments.clone_from(&old.arguments);
    copier.new.values.reserve(old.instruction_count() + old.floating.len());
    copier.new.floating.reserve(old.floating.len() / 2);
    copier.new.blocks.reserve_exact(order.len());
    copier.locs.resize(old.origins.len());
    copier.copy_origins(&order);
    let mut blocks = SecondaryMap::<Block, Block>::with_default(old.entry());
    blocks.resize(old.blocks.len());
    order[1..].iter().for_each(|&block| blocks[block] = copier.new.add_block());
    for &block in &order {
        let data = &old.blocks[block];
        let params = data.params.iter().map(|&value| copier.define(value)).collect();
        let insts = data.insts.iter().map(|&value| copier.define(value)).collect();
        let mut terminator = data.terminator.clone();
        terminator.loc = copier.locs[terminator.loc];
        terminator.uses_mut().for_each(|value| *value = copier.operand(*value));
        terminator.edges.iter_mut().for_each(|edge| edge.to = blocks[edge.to]);
        copier.new.blocks[blocks[block]] = BlockData { params, insts, terminator, unroll: data.unroll };
    }
    copier.new
}

/// The order of the source, as nearly as the edges tell it: the blocks of a loop stay together.
fn layout(function: &Function) -> Vec<Block> {
    if function.blocks.len() == 1 {
        return vec![function.entry()];
    }
    let cfg = Cfg::new(function);
    let (loops, mut order) = (Loops::new(&cfg), cfg.order.clone());
    if loops.headers.is_empty() {
        return order;
    }
    // A whole loop takes its header's place.
    order.sort_by_cached_key(|&block| {
        let nest = std::iter::once(block).chain(loops.around(block)).map(|block| cfg.position(block));
        let mut key: SmallVec<[u32; 4]> = nest.collect();
        key.reverse();
        key
    });
    order
}

struct Copier<'a> {
    old: &'a Function,
    new: Function,
    values: SecondaryMap<Value, Option<Value>>,
    slots: SecondaryMap<Slot, Option<Slot>>,
    locs: SecondaryMap<Loc, Loc>,
}

impl Copier<'_> {
    fn copy_origins(&mut self, order: &[Block]) {
        let old = self.old;
        let mut used = EntitySet::with_capacity(old.origins.len());
        for data in order.iter().map(|&block| &old.blocks[block]) {
            for loc in data.insts.iter().map(|&value| old.values[value].loc).chain([data.terminator.loc]) {
                let mut next = Some(loc);
                while let Some(loc) = next.filter(|&loc| used.insert(loc)) {
                    next = old.origins[loc].inlined_at;
                }
            }
        }
        for (loc, origin) in old.origins.iter().skip(1).filter(|&(loc, _)| used.contains(loc)) {
            let inlined_at = origin.inlined_at.map(|call| self.locs[call]);
            self.locs[loc] = self.new.origins.push(Origin { site: origin.site, inlined_at });
        }
    }

    fn define(&mut self, value: Value) -> Value {
        let inst = &self.old.values[value];
        let mut args = crate::function::arguments(&inst.args);
        args.iter_mut().for_each(|arg| *arg = self.operand(*arg));
        let copy = self.new.values.push(Inst { op: inst.op.clone(), ty: inst.ty, args, loc: self.locs[inst.loc] });
        *self.values[value].insert(copy)
    }

    /// Definitions come before their uses, so a value that has no copy yet is a floating one.
    fn operand(&mut self, value: Value) -> Value {
        if let Some(copy) = self.values[value] {
            return copy;
        }
        let op = match self.old.values[value].op {
            Op::SlotAddress(slot) => {
                Op::SlotAddress(*self.slots[slot].get_or_insert_with(|| self.new.slots.push(self.old.slots[slot])))
            }
            ref op => op.clone(),
        };
        assert!(op.is_floating(), "{}: {value} is used before it is defined", self.old.symbol.name);
        *self.values[value].insert(self.new.floating(op, self.old.type_of(value)))
    }
}
