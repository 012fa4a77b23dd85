//! Asm loads that may give an old value. Without `volatile` or a clobber, one is taken for a function of its address, so
//! it may be hoisted out of a loop or merged with an earlier one, even across a barrier.

use ptxlens_ir::cfg::Loops;
use ptxlens_ir::{Block, Op, Symbol, Value};
use ptxlens_source::{Code, Finding};
use rustc_hash::FxHashMap;

use super::Spaces;
use super::places::{Numbering, Place};
use super::uses::Use;
use crate::asm::statement::with_volatile_added;
use crate::finding;
use crate::flow::pointers::Object;
use crate::lift::Step;

/// Loads that say that they vary are reported wherever they stand.
fn is_plain_load(each: &Use<'_>) -> bool {
    let asm = each.source.filter(|source| !source.varies).and_then(|source| source.asm.as_ref());
    !each.memory.writes && asm.is_some_and(|asm| !asm.is_volatile() && !asm.clobbers_memory)
}

/// A thread's own writes are told by their address, and other threads' by the variable that they share.
#[derive(PartialEq, Eq, Hash)]
enum Memory {
    At(Place, i64),
    /// With `true`, at an offset that is a constant. Two such accesses are of one place only if they are `At` it.
    In(Symbol, bool),
}

impl Spaces<'_> {
    pub(super) fn stale_loads(&self, uses: &[Use<'_>]) -> Vec<Finding> {
        if !uses.iter().any(is_plain_load) {
            return Vec::new();
        }
        let (loops, mut numbering, mut findings) = (Loops::new(self.cfg), Numbering::default(), Vec::new());
        let mut writes = FxHashMap::<Memory, Vec<usize>>::default();
        for (index, write) in uses.iter().enumerate().filter(|(_, each)| each.memory.writes) {
            let (place, offset) = numbering.place(self, write.address);
            let memory = [Memory::At(place, offset)]
                .into_iter()
                .chain(self.whole_variable(write).map(|(symbol, is_exact)| Memory::In(symbol, is_exact)));
            memory.for_each(|memory| writes.entry(memory).or_default().push(index));
        }
        let (mut earlier, mut polled) = (FxHashMap::default(), FxHashMap::default());
        for (index, load) in uses.iter().enumerate().filter(|(_, each)| is_plain_load(each)) {
            let (place, offset) = numbering.place(self, load.address);
            let twin = earlier.insert((place, offset, load.source.map(|source| source.opcode)), index);
            let twin = twin
                .filter(|&twin| matches!(place, Place::Address(_)) && self.cfg.dominates(uses[twin].block, load.block));
            let header = loops
                .around(load.block)
                .next()
                .filter(|&header| self.changing(load.address, header, &loops).is_empty());
            let around = self
                .whole_variable(load)
                .into_iter()
                .flat_map(|(symbol, is_exact)| [Memory::In(symbol, false), Memory::In(symbol, !is_exact)]);
            let memory = [Memory::At(place, offset)].into_iter().chain(around);
            let writes: Vec<&Vec<usize>> = memory.filter_map(|memory| writes.get(&memory)).collect();
            let is_written_since = |twin: usize| {
                writes
                    .iter()
                    .any(|all| all.partition_point(|&each| each < twin) < all.partition_point(|&each| each < index))
            };
            let is_written_in =
                |header| writes.iter().copied().flatten().any(|&each| loops.contains(header, uses[each].block));
            let is_polled_by =
                |header| polled.entry(header).or_insert_with(|| self.polled(header, &loops)).contains(&load.address);
            let (fact, risk) = if twin.is_some_and(is_written_since) {
                ("the memory is written after an earlier load of this address", "the two may become one")
            } else if header.is_some_and(is_written_in) {
                ("the loop writes this memory", "the load may be done only once")
            } else if header.is_some_and(is_polled_by) {
                ("the loop waits for this memory to change", "the load may be done only once")
            } else {
                continue;
            };
            let Some(source) = load.source.and_then(|source| source.asm.as_ref()?.source.as_ref()) else { continue };
            let message = format!("{fact}, but without `{}` {risk}", source.volatile_word());
            let finding = finding(self.function, load.inst.loc, Code::AsmMissingVolatile, message);
            findings.push(with_volatile_added(finding, source));
        }
        findings
    }

    /// Dynamic shared memory, which has no size, is carved into buffers that have nothing to do with each other.
    fn whole_variable(&self, each: &Use<'_>) -> Option<(Symbol, bool)> {
        let target = self.pointers[each.address].only()?;
        let Object::Variable(symbol) = target.object else { return None };
        (self.lifted.variable(symbol, self.program)?.size > 0).then_some((symbol, target.offset.is_some()))
    }

    /// The values that `value` is computed from, and that may differ from turn to turn.
    fn changing(&self, value: Value, header: Block, loops: &Loops) -> Vec<Value> {
        let mut values = self.computation(value);
        values.retain(|&each| {
            !self.function.values[each].op.is_pure()
                && self.homes()[each].is_some_and(|home| loops.contains(header, home))
        });
        values
    }

    /// The addresses of the asm loads that an exit of the loop depends on, and on nothing else that changes.
    fn polled(&self, header: Block, loops: &Loops) -> Vec<Value> {
        let address = |mut value: Value| {
            while let Op::Cast(_) = self.function.values[value].op {
                value = self.function.values[value].args[0];
            }
            let inst = &self.function.values[value];
            inst.args.last().copied().filter(|_| matches!(self.lifted.step(inst), Some(Step::Loaded)))
        };
        let exits = self.cfg.order.iter().filter(|&&block| loops.contains(header, block)).filter_map(|&block| {
            let terminator = &self.function.blocks[block].terminator;
            terminator.value.filter(|_| terminator.edges.iter().any(|edge| !loops.contains(header, edge.to)))
        });
        let addresses = |condition| {
            let changing = self.changing(condition, header, loops).into_iter();
            changing
                .map(|value| address(value).or_else(|| self.passed_to(value).find_map(address)))
                .collect::<Option<Vec<_>>>()
        };
        exits.filter_map(addresses).flatten().collect()
    }

    /// What the edges pass for `value`, if it is a block parameter.
    fn passed_to(&self, value: Value) -> impl Iterator<Item = Value> {
        let index_in = |block: Block| self.function.blocks[block].params.iter().position(|&each| each == value);
        let place = self.homes()[value].and_then(|block| Some((block, index_in(block)?)));
        place.into_iter().flat_map(|(block, index)| crate::flow::incoming(self.function, self.cfg, block, index))
    }
}
