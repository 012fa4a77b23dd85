//! Which address spaces each pointer may point into.
//!
//! The sets flow forward through offsets, selects, block parameters and integer round trips. What is loaded from memory
//! or returned by a call is unknown, except that the host can only pass a kernel global addresses.

use cranelift_entity::SecondaryMap;

use crate::cfg::Cfg;
use crate::{BinaryOp, CastOp, Function, Op, Param, Space, Type, Value};

/// The empty set is that of a value that is never defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpaceSet(u8);

impl SpaceSet {
    pub const NULL: Self = Self(1 << 6);
    /// May point anywhere.
    pub const UNKNOWN: Self = Self(1 << 7);

    pub fn of(space: Space) -> Self {
        Self(1 << space as u8)
    }

    pub fn includes(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The one space that the pointer is in unless it is null.
    pub fn single(self) -> Option<Space> {
        Space::ALL.iter().copied().find(|&space| Self::of(space).0 == self.0 & !Self::NULL.0)
    }

    /// The one space that the pointer is in.
    pub fn exact(self) -> Option<Space> {
        self.single().filter(|_| !self.includes(Self::NULL))
    }

    fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A set for each `ptr` and `i64` value, read as a generic address.
pub fn infer(function: &Function, cfg: &Cfg) -> SecondaryMap<Value, SpaceSet> {
    let mut sets = function.value_table();
    for &value in function.floating.values() {
        sets[value] = transfer(function, &sets, value);
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order {
            let data = &function.blocks[block];
            for &value in &data.insts {
                if matches!(function.values[value].ty, Some(Type::Ptr | Type::I64)) {
                    sets[value] = sets[value].union(transfer(function, &sets, value));
                }
            }
            for edge in &data.terminator.edges {
                for (&param, &arg) in function.blocks[edge.to].params.iter().zip(&edge.args) {
                    let merged = sets[param].union(sets[arg]);
                    changed |= merged != sets[param] && cfg.position(edge.to) <= cfg.position(block);
                    sets[param] = merged;
                }
            }
        }
    }
    sets
}

fn transfer(function: &Function, sets: &SecondaryMap<Value, SpaceSet>, value: Value) -> SpaceSet {
    let inst = &function.values[value];
    let arg = |index: usize| sets[inst.args[index]];
    let loaded_from = |address: SpaceSet| match address.exact() {
        Some(Space::Param) if function.attributes.kernel => SpaceSet::of(Space::Global),
        _ => SpaceSet::UNKNOWN,
    };
    match &inst.op {
        Op::Undef => SpaceSet::default(),
        Op::Const(0) if inst.ty == Some(Type::Ptr) => SpaceSet::NULL,
        Op::SlotAddress(_) => SpaceSet::of(Space::Local),
        Op::GlobalAddress(global) => SpaceSet::of(global.space),
        Op::Param(index) => match function.signature.param_of_argument(*index as usize) {
            Some(Param::Bytes { .. }) => SpaceSet::of(Space::Param),
            Some(Param::Scalar { ty: Type::Ptr, .. }) if function.attributes.kernel => SpaceSet::of(Space::Global),
            _ => SpaceSet::UNKNOWN,
        },
        Op::FromSpace(space) => SpaceSet::of(*space),
        // An offset from null is how some code makes a pointer of an integer.
        Op::PtrAdd if arg(0) == SpaceSet::NULL => SpaceSet::UNKNOWN,
        Op::PtrAdd | Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) => arg(0),
        Op::Binary { op: op @ (BinaryOp::Add | BinaryOp::And), .. } if arg(0) != SpaceSet::NULL => {
            // A mask that clears the high bits leaves no address.
            let stays_near = |bits: i64| bits.unsigned_abs() < 1 << 24 && (*op == BinaryOp::Add || bits < 0);
            let constant = function.as_constant(inst.args[1]);
            if constant.is_some_and(|bits| stays_near(bits as i64)) { arg(0) } else { SpaceSet::UNKNOWN }
        }
        Op::Select => arg(1).union(arg(2)),
        Op::Load(_) => loaded_from(arg(0)),
        Op::Result(_) => match &function.values[inst.args[0]] {
            load if matches!(load.op, Op::Load(_)) => loaded_from(sets[load.args[0]]),
            _ => SpaceSet::UNKNOWN,
        },
        _ => SpaceSet::UNKNOWN,
    }
}
