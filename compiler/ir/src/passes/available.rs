//! The values that folding has seen and may reuse, and the states of memory that loads among them depend on.

use std::hash::BuildHasher;

use cranelift_entity::EntityRef;
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Access, CacheHint, Function, Inst, Op, Space, Type, Value};

/// The spaces that a kernel can write.
const WRITABLE: [Space; 3] = [Space::Global, Space::Shared, Space::Local];

/// A number for the state of each writable space, and then of all together. Whatever may write, or make others' writes
/// visible, starts a new one. A state begins at one place, which dominates wherever it holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Memory([u32; 4]);

impl Memory {
    pub fn whole(self) -> u32 {
        self.0[WRITABLE.len()]
    }

    /// Zero for what never changes.
    pub fn seen_by(self, access: Access) -> u32 {
        match access.space {
            _ if access.hint == Some(CacheHint::Nc) => 0,
            Some(space) => WRITABLE.iter().position(|&each| each == space).map_or(0, |index| self.0[index]),
            None => self.whole(),
        }
    }
}

pub(super) struct Available {
    /// Each with the state that it reads.
    values: HashTable<(Value, u32)>,
    /// By the state that it began: a store's address, type and value.
    stores: FxHashMap<u32, (Value, Option<Space>, Type, Value)>,
    states: u32,
}

/// Of only as much as tells most instructions apart.
fn hash(inst: &Inst, state: u32) -> u64 {
    let detail = match &inst.op {
        Op::Binary { op, .. } => *op as u64,
        Op::Result(index) => (*index).into(),
        Op::SpecialRegister(name) => name.precomputed_hash(),
        _ => 0,
    };
    let mixed =
        inst.args.iter().fold(detail ^ u64::from(state) << 32, |mixed, arg| mixed.rotate_left(21) ^ arg.index() as u64);
    FxBuildHasher.hash_one((std::mem::discriminant(&inst.op), mixed))
}

impl Available {
    pub fn with_capacity(size: usize) -> Self {
        Self { values: HashTable::with_capacity(size), stores: FxHashMap::default(), states: 0 }
    }

    /// The last value noted that does what `value` does, which is `value` if there is none.
    pub fn entry(&mut self, function: &Function, value: Value, state: u32) -> &mut Value {
        let inst = &function.values[value];
        let is_same = |&(other, other_state): &(Value, u32)| {
            let other = &function.values[other];
            other_state == state && other.args == inst.args && other.ty == inst.ty && other.op == inst.op
        };
        let rehash = |&(other, state): &(Value, u32)| hash(&function.values[other], state);
        &mut self.values.entry(hash(inst, state), is_same, rehash).or_insert((value, state)).into_mut().0
    }

    /// Starts a new state of one space, or with `None` of all.
    pub fn clobber(&mut self, memory: &mut Memory, space: Option<Space>) {
        self.states += 1;
        for (state, own) in memory.0.iter_mut().zip(WRITABLE.map(Some).into_iter().chain([space])) {
            if space.is_none() || own == space {
                *state = self.states;
            }
        }
    }

    pub fn store(&mut self, memory: &mut Memory, access: Access, args: &[Value]) {
        self.clobber(memory, access.space);
        if let [address, value] = *args {
            self.stores.insert(self.states, (address, access.space, access.ty, value));
        }
    }

    /// What a load gives, if the last write that it can see was to the same place.
    pub fn stored(&self, address: Value, access: Access, state: u32) -> Option<Value> {
        let &(place, space, ty, value) = self.stores.get(&state)?;
        ((place, space, ty, 1) == (address, access.space, access.ty, access.lanes)).then_some(value)
    }

    /// Keeps each state that all the ways into a block agree on. A way that is `None` has not been folded yet.
    pub fn join(&mut self, mut sources: impl Iterator<Item = Option<Memory>>) -> Memory {
        self.states += 1;
        let fresh = Memory([self.states; 4]);
        let first = sources.next().flatten().unwrap_or(fresh);
        sources.fold(first, |so_far, next| {
            let next = next.unwrap_or(fresh);
            Memory(std::array::from_fn(
                |index| if so_far.0[index] == next.0[index] { next.0[index] } else { self.states },
            ))
        })
    }
}
