//! Makes each access whose space is known an access to that space.
//!
//! A pointer that leads to such an access gets a *twin*: the same address as an offset in its space, computed beside
//! it. A pointer that has no other use is then dead, so a generic address exists only where one is needed.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::edit::{Aliases, Cursor};
use crate::cfg::Cfg;
use crate::spaces::{self, SpaceSet};
use crate::{BinaryOp, Block, Condition, Function, Inst, Op, Space, Type, Value};

struct Twins {
    sets: SecondaryMap<Value, SpaceSet>,
    twins: SecondaryMap<Value, Option<Value>>,
}

pub(super) fn run(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut twins = Twins { sets: spaces::infer(function, &cfg), twins: function.value_table() };
    let mut floating: Vec<Value> = function.floating.values().copied().collect();
    floating.sort_unstable();
    let used = used_pointers(function);
    Cursor::at_start(function, |cursor| {
        floating.into_iter().filter(|&value| used.contains(value)).for_each(|value| twins.define(cursor, value));
    });
    let mut twinned = SecondaryMap::<Block, Vec<usize>>::new();
    for &block in &cfg.order {
        for (index, param) in function.blocks[block].params.clone().into_iter().enumerate() {
            if twins.space_of(function, param).is_some() {
                twins.twins[param] = Some(function.add_block_param(block, Type::I64));
                twinned[block].push(index);
            }
        }
    }
    let mut aliases = Aliases::default();
    for &block in &cfg.order {
        Cursor::rewrite(function, block, |cursor, value| match twins.specialise(cursor, value) {
            Some(replacement) => aliases.set(value, replacement),
            None => {
                cursor.keep(value);
                twins.define(cursor, value);
            }
        });
        let mut edges = std::mem::take(&mut function.blocks[block].terminator.edges);
        for edge in &mut edges {
            twinned[edge.to].iter().for_each(|&index| edge.args.push(twins.twin(function, edge.args[index])));
        }
        function.blocks[block].terminator.edges = edges;
    }
    aliases.apply(function);
}

fn used_pointers(function: &Function) -> EntitySet<Value> {
    let mut used = EntitySet::new();
    function.for_each_use(|value, _| _ = function.values[value].ty == Some(Type::Ptr) && used.insert(value));
    used
}

/// Offsets near zero may go below it, as when a loop runs down past the start of an array.
fn as_signed(condition: Condition) -> Condition {
    match condition {
        Condition::ULt => Condition::SLt,
        Condition::ULe => Condition::SLe,
        Condition::UGt => Condition::SGt,
        Condition::UGe => Condition::SGe,
        other => other,
    }
}

impl Twins {
    fn space_of(&self, function: &Function, value: Value) -> Option<Space> {
        self.sets[value].single().filter(|_| function.values[value].ty == Some(Type::Ptr))
    }

    /// Null and undefined pointers have no twin. They are never followed, so any offset will do.
    fn twin(&self, function: &mut Function, value: Value) -> Value {
        self.twins[value].unwrap_or_else(|| function.constant(Type::I64, 0))
    }

    fn define(&mut self, cursor: &mut Cursor<'_>, value: Value) {
        let Some(space) = self.space_of(cursor.function, value) else { return };
        let Inst { op, args, .. } = cursor.function.values[value].clone();
        self.twins[value] = Some(match op {
            Op::FromSpace(_) => args[0],
            Op::PtrAdd => {
                let base = self.twin(cursor.function, args[0]);
                cursor.binary(BinaryOp::Add, base, args[1])
            }
            Op::Select => {
                let (then, otherwise) = (self.twin(cursor.function, args[1]), self.twin(cursor.function, args[2]));
                cursor.push(Op::Select, Some(Type::I64), &[args[0], then, otherwise])
            }
            _ => cursor.push(Op::ToSpace(space), Some(Type::I64), &[value]),
        });
    }

    /// Has an instruction use twins in place of pointers, or gives the value that replaces it.
    fn specialise(&self, cursor: &mut Cursor<'_>, value: Value) -> Option<Value> {
        let &address = cursor.function.values[value].args.first()?;
        let known = self.space_of(cursor.function, address);
        let exact = known.and(self.sets[address].exact());
        let inst = &mut cursor.function.values[value];
        // An access that its space does not allow stays generic, and faults only if it runs.
        let (place, space) = match &mut inst.op {
            Op::Load(access) | Op::Store(access) if access.hint.is_some() => (&mut access.space, Some(Space::Global)),
            Op::Load(access) => (&mut access.space, known),
            Op::Store(access) => {
                (&mut access.space, known.filter(|space| !matches!(space, Space::Constant | Space::Param)))
            }
            Op::Atomic(atomic) => {
                (&mut atomic.space, known.filter(|space| matches!(space, Space::Global | Space::Shared)))
            }
            Op::ToSpace(space) if exact == Some(*space) => return self.twins[address].filter(|&twin| twin != value),
            &mut Op::IsSpace(space) => {
                let holds = exact.filter(|&exact| exact != Space::Param)? == space;
                return Some(cursor.function.constant(Type::I1, holds.into()));
            }
            Op::Compare(condition) if exact.is_some() && self.sets[inst.args[1]].exact() == exact => {
                inst.args = [self.twins[address]?, self.twins[inst.args[1]]?][..].into();
                // A global address keeps its order, since the host may pass one such as `(void *)-1`.
                if exact != Some(Space::Global) {
                    *condition = as_signed(*condition);
                }
                return None;
            }
            _ => return None,
        };
        *place = space;
        cursor.function.values[value].args[0] = match space? {
            _ if space == known => self.twin(cursor.function, address),
            space => {
                let (base, offset) = cursor.function.split_constant_offset(address);
                let base = cursor.push(Op::ToSpace(space), Some(Type::I64), &[base]);
                cursor.binary_constant(BinaryOp::Add, base, offset as u64)
            }
        };
        None
    }
}
