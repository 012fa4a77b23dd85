//! Frees a short array from memory when a variable index is only used to read it: each such load becomes a choice
//! among all the elements. It runs after unrolling, which removes most variable indices for less.

use cranelift_entity::SecondaryMap;

use super::edit::{Aliases, Cursor};
use super::parameters::find_usages;
use crate::{Access, BinaryOp, Condition, Function, Op, Type, Value};

const MAX_ELEMENTS: u32 = 16;
/// For all the loads from one slot.
const MAX_SELECTS: u32 = 256;

/// Whether it changed anything.
pub(super) fn run(function: &mut Function) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let mut chosen = SecondaryMap::<Value, u32>::new();
    for (address, usage) in find_usages(function).iter() {
        let Op::SlotAddress(slot) = function.values[address].op else { continue };
        let slot = function.slots[slot];
        let elements = |&load: &Value| match function.values[load].op {
            Op::Load(access) if access.lanes == 1 && access.align.min(slot.align) >= access.size() => {
                Some(slot.size / access.size()).filter(|count| (1..=MAX_ELEMENTS).contains(count))
            }
            _ => None,
        };
        if let Some(counts) = usage.indexed.iter().map(elements).collect::<Option<Vec<u32>>>()
            && counts.iter().sum::<u32>() <= MAX_SELECTS
            && !usage.escapes
        {
            usage.indexed.iter().zip(counts).for_each(|(&load, count)| chosen[load] = count);
        }
    }
    if chosen.values().all(|&count| count == 0) {
        return false;
    }
    let mut aliases = Aliases::default();
    for block in function.blocks.keys() {
        Cursor::rewrite(function, block, |cursor, value| match cursor.function.values[value].op {
            Op::Load(access) if chosen[value] > 0 => {
                let address = cursor.function.values[value].args[0];
                aliases.set(value, choose(cursor, address, access.ty, chosen[value]));
            }
            _ => cursor.keep(value),
        });
    }
    aliases.apply(function);
    true
}

fn choose(cursor: &mut Cursor<'_>, mut address: Value, ty: Type, count: u32) -> Value {
    let mut offset = cursor.function.constant(Type::I64, 0);
    while let (Op::PtrAdd, &[base, bytes]) =
        (&cursor.function.values[address].op, &cursor.function.values[address].args[..])
    {
        (address, offset) = (base, cursor.binary(BinaryOp::Add, offset, bytes));
    }
    let offset = cursor.reinterpret(offset, Type::I32);
    let access = Access::new(ty, ty.size());
    let first = cursor.load(address, access)[0];
    (1..count).map(|index| index * ty.size()).fold(first, |earlier, at| {
        let (place, at) = (cursor.offset(address, at.into()), cursor.function.constant(Type::I32, at.into()));
        let element = cursor.load(place, access)[0];
        let is_wanted = cursor.push(Op::Compare(Condition::Eq), Some(Type::I1), &[offset, at]);
        cursor.push(Op::Select, Some(ty), &[is_wanted, element, earlier])
    })
}
