//! Rewrites what PTX has no instruction for: copies, accesses that are wider than their alignment, and most arithmetic
//! on fewer than 16 bits.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::edit::{Aliases, Cursor, align_at, chunk_size, int_type};
use crate::{Access, BinaryOp, Bulk, CastOp, Condition, Edge, Exit, Function, Op, Terminator, Type, UnaryOp, Value};

/// The widest access that every target has.
const MAX_ACCESS: u32 = 16;
/// A copy of more accesses than this is a loop.
pub(super) const MAX_STRAIGHT: u32 = 32;

pub(super) fn needs_loop(bulk: Bulk) -> bool {
    bulk.size / bulk.align.min(MAX_ACCESS) > MAX_STRAIGHT
}

pub(super) fn run(function: &mut Function) {
    let mut aliases = Aliases::default();
    let mut split_loads = FxHashMap::<Value, SmallVec<[Value; 4]>>::default();
    for block in function.blocks.keys() {
        let mut terminator = std::mem::replace(&mut function.blocks[block].terminator, Terminator::unreachable());
        let mut last = block;
        Cursor::rewrite(function, block, |cursor, value| {
            let inst = &cursor.function.values[value];
            let args = crate::function::arguments(&inst.args);
            match inst.op {
                Op::Copy(bulk) | Op::Zero(bulk) => expand_bulk(cursor, bulk, args[0], args.get(1).copied()),
                Op::Load(access) if !is_one_access(access) => match split_load(cursor, args[0], access) {
                    lanes if lanes.len() == 1 => aliases.set(value, lanes[0]),
                    lanes => _ = split_loads.insert(value, lanes),
                },
                Op::Result(lane) if let Some(lanes) = split_loads.get(&args[0]) => {
                    aliases.set(value, lanes[lane as usize])
                }
                Op::Store(access) if !is_one_access(access) => split_store(cursor, args[0], &args[1..], access),
                _ => match widen(cursor, value) {
                    Some(wide) => aliases.set(value, wide),
                    None => cursor.keep(value),
                },
            }
            last = cursor.block;
        });
        if let (Exit::Switch(_), Some(value)) = (&terminator.exit, &mut terminator.value)
            && function.type_of(*value).bits() < 16
        {
            *value = Cursor { function, block: last, loc: terminator.loc }.cast(CastOp::ZExt, *value, Type::I32);
        }
        function.blocks[last].terminator = terminator;
    }
    aliases.apply(function);
}

/// The same operation in 32 bits, if it needs that.
fn widen(cursor: &mut Cursor<'_>, value: Value) -> Option<Value> {
    use BinaryOp::*;
    let inst = &cursor.function.values[value];
    let (ty, from) = (inst.ty?, cursor.function.values[*inst.args.first()?].ty?);
    if from.bits() >= 32 {
        return None;
    }
    let (op, args) = (inst.op.clone(), inst.args.clone());
    let signed = match op {
        Op::Binary { op: And | Or | Xor, .. } | Op::Unary(UnaryOp::Not) => return None,
        Op::Unary(UnaryOp::PopCount | UnaryOp::LeadingZeros | UnaryOp::BitReverse) => false,
        _ if from == Type::I16 => return None,
        Op::Binary { op: Add | Sub | Mul, .. } | Op::Unary(UnaryOp::Neg) if from == Type::I8 => return None,
        Op::Binary { op, .. } => op.is_signed(),
        Op::Compare(condition) => condition.is_signed(),
        Op::Unary(_) | Op::Cast(CastOp::SiToFp) => true,
        Op::Cast(CastOp::UiToFp) => false,
        _ => return None,
    };
    let extend = if signed { CastOp::SExt } else { CastOp::ZExt };
    let mut wide: SmallVec<[Value; 2]> = args.iter().map(|&arg| cursor.cast(extend, arg, Type::I32)).collect();
    let spare = u64::from(32 - from.bits());
    let (op, fix) = match op {
        Op::Compare(_) | Op::Cast(_) => return Some(cursor.push(op, Some(ty), &wide)),
        Op::Binary { op: SMulHi | UMulHi, .. } => (Op::binary(Mul), Some((UShr, from.bits().into()))),
        Op::Binary { op: SShr, .. } => {
            wide[1] = cursor.cast(CastOp::ZExt, args[1], Type::I32);
            (op, None)
        }
        Op::Unary(UnaryOp::LeadingZeros) => (op, Some((Sub, spare))),
        Op::Unary(UnaryOp::BitReverse) => (op, Some((UShr, spare))),
        _ => (op, None),
    };
    let result = cursor.push(op, Some(Type::I32), &wide);
    let result = fix.map_or(result, |(op, bits)| cursor.binary_constant(op, result, bits));
    Some(cursor.cast(CastOp::Trunc, result, ty))
}

fn is_one_access(access: Access) -> bool {
    access.size() <= MAX_ACCESS && (access.size() <= access.align || access.hint.is_some())
}

/// The access that `access` is made of: of fewer lanes, or of part of one lane.
fn part_of(access: Access) -> Access {
    let size = access.align.min(MAX_ACCESS);
    match size / access.ty.size() {
        0 => Access { ty: int_type(size), lanes: 1, ..access },
        lanes => Access { lanes: lanes as u8, align: size, ..access },
    }
}

fn split_load(cursor: &mut Cursor<'_>, address: Value, access: Access) -> SmallVec<[Value; 4]> {
    let part = part_of(access);
    let mut parts = Vec::new();
    for offset in (0..access.size()).step_by(part.size() as usize) {
        let at = cursor.offset(address, offset.into());
        parts.extend(cursor.load(at, part));
    }
    let join = |parts: &[Value]| {
        if let [lane] = *parts {
            return lane;
        }
        let zero = cursor.function.constant(access.ty.as_int(), 0);
        let whole =
            (0..).zip(parts).fold(zero, |whole, (index, &bits)| cursor.insert(whole, bits, index * part.size()));
        cursor.reinterpret(whole, access.ty)
    };
    parts.chunks(parts.len() / usize::from(access.lanes)).map(join).collect()
}

fn split_store(cursor: &mut Cursor<'_>, address: Value, lanes: &[Value], access: Access) {
    let part = part_of(access);
    let offsets = || (0..access.ty.size()).step_by(part.ty.size() as usize);
    let pieces = lanes.iter().flat_map(|&lane| offsets().map(move |offset| (lane, offset)));
    let parts: Vec<Value> = pieces.map(|(lane, offset)| cursor.extract(lane, offset, part.ty)).collect();
    for (index, group) in (0..).zip(parts.chunks(part.lanes.into())) {
        let at = cursor.offset(address, (index * part.size()).into());
        cursor.store(at, group, part);
    }
}

/// Copies from `source`, or with none writes zeros.
fn expand_bulk(cursor: &mut Cursor<'_>, bulk: Bulk, destination: Value, source: Option<Value>) {
    let transfer = |cursor: &mut Cursor<'_>, offset: Value, limit: u32| {
        let (ty, lanes) = if limit >= MAX_ACCESS { (Type::I32, 4) } else { (int_type(chunk_size(limit)), 1) };
        let access = Access { lanes, volatile: bulk.volatile, ..Access::new(ty, ty.size() * u32::from(lanes)) };
        let values = match source {
            Some(source) => {
                let from = cursor.push(Op::PtrAdd, Some(Type::Ptr), &[source, offset]);
                cursor.load(from, access)
            }
            None => SmallVec::from_elem(cursor.function.constant(ty, 0), lanes.into()),
        };
        let to = cursor.push(Op::PtrAdd, Some(Type::Ptr), &[destination, offset]);
        cursor.store(to, &values, access);
        access.size()
    };
    let mut done = 0;
    if needs_loop(bulk) {
        let (body, after) = (cursor.function.add_block(), cursor.function.add_block());
        let start = cursor.function.constant(Type::I64, 0);
        cursor.function.blocks[cursor.block].terminator =
            Terminator::jump(Edge { to: body, args: vec![start] }, cursor.loc);
        cursor.block = body;
        let offset = cursor.function.add_block_param(body, Type::I64);
        let step = transfer(cursor, offset, bulk.align);
        done = bulk.size - bulk.size % step;
        let next = cursor.binary_constant(BinaryOp::Add, offset, step.into());
        let end = cursor.function.constant(Type::I64, done.into());
        let has_more = cursor.push(Op::Compare(Condition::ULt), Some(Type::I1), &[next, end]);
        let again = Edge { to: body, args: vec![next] };
        cursor.function.blocks[body].terminator = Terminator::branch(has_more, again, after.into(), cursor.loc);
        cursor.block = after;
    }
    while done < bulk.size {
        let offset = cursor.function.constant(Type::I64, done.into());
        done += transfer(cursor, offset, align_at(bulk.align, done).min(bulk.size - done));
    }
}
