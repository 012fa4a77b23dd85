//! Turns stack slots into variables.
//!
//! A slot qualifies if it is only loaded, stored, copied and zeroed, at constant offsets. It is cut into *pieces*, one
//! variable each, after the types that it and the slots that it is copied to and from are accessed as. An access that
//! does not match a piece is made of shifts and masks, so any cut is correct and the choice only affects speed.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::edit::{Aliases, Cursor, align_at, chunk_size, int_type};
use crate::{Access, Bulk, Function, Op, Slot, Type, Value, Variable};

/// A copy of more bytes than this is cheaper through memory than through registers.
const MAX_BULK: u32 = 2048;

#[derive(Clone, Copy)]
struct Place {
    slot: Slot,
    offset: u32,
}

#[derive(Clone, Default)]
struct Usage {
    is_used: bool,
    escapes: bool,
    /// The offset and type of each scalar access.
    fields: BTreeSet<(u32, Type)>,
    bulks: Vec<Range<u32>>,
    /// The part of this slot that is copied to or from another place.
    twins: Vec<(Range<u32>, Place)>,
}

#[derive(Clone, Copy)]
struct Piece {
    offset: u32,
    ty: Type,
    variable: Variable,
}

impl Piece {
    fn end(self) -> u32 {
        self.offset + self.ty.size()
    }
}

/// Whether it promoted anything. It leaves `Get`s and `Set`s.
pub(super) fn run(function: &mut Function) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let mut usages = find_usages(function);
    let promoted: Vec<Slot> = usages.iter().filter(|(_, usage)| usage.is_used && !usage.escapes).map(|e| e.0).collect();
    if promoted.is_empty() {
        return false;
    }
    share_fields(&mut usages, &promoted);
    let mut promoter = Promoter::default();
    for slot in promoted {
        promoter.pieces[slot] = cut(function, slot, &usages[slot]);
    }
    for block in function.blocks.keys() {
        Cursor::rewrite(function, block, |cursor, value| promoter.rewrite(cursor, value));
    }
    promoter.aliases.apply(function);
    true
}

/// An offset that is out of range stays so, since it saturates.
fn place_of(function: &Function, address: Value) -> Option<Place> {
    if function.values[address].ty != Some(Type::Ptr) {
        return None;
    }
    let (base, offset) = function.split_constant_offset(address);
    let Op::SlotAddress(slot) = function.values[base].op else { return None };
    Some(Place { slot, offset: offset.try_into().unwrap_or(u32::MAX) })
}

fn find_usages(function: &Function) -> SecondaryMap<Slot, Usage> {
    let mut usages = crate::function::table::<Slot, Usage>(function.slots.len());
    for (_, inst) in function.instructions() {
        for (index, &arg) in inst.args.iter().enumerate() {
            let Some(Place { slot, offset }) = place_of(function, arg) else { continue };
            let fits = |size: u32| offset.checked_add(size).is_some_and(|end| end <= function.slots[slot].size);
            let usage = &mut usages[slot];
            match inst.op {
                Op::PtrAdd if function.as_constant(inst.args[1]).is_some() => continue,
                Op::Load(access) | Op::Store(access)
                    if index == 0 && !access.volatile && access.hint.is_none() && fits(access.size()) =>
                {
                    let lanes = 0..u32::from(access.lanes);
                    usage.fields.extend(lanes.map(|lane| (offset + lane * access.ty.size(), access.ty)));
                }
                Op::Copy(bulk) | Op::Zero(bulk) if !bulk.volatile && bulk.size <= MAX_BULK && fits(bulk.size) => {
                    let range = offset..offset + bulk.size;
                    let twin = inst.args.get(1 - index).and_then(|&other| place_of(function, other));
                    usage.twins.extend(twin.map(|twin| (range.clone(), twin)));
                    usage.bulks.push(range);
                }
                _ => usage.escapes = true,
            }
            usage.is_used = true;
        }
    }
    for value in function.blocks.values().flat_map(|block| block.terminator.uses()) {
        if let Some(place) = place_of(function, value) {
            usages[place.slot].escapes = true;
        }
    }
    usages
}

/// Gives each slot the fields of those that it is copied to and from, so that the copies match piece for piece.
fn share_fields(usages: &mut SecondaryMap<Slot, Usage>, promoted: &[Slot]) {
    let mut pending: Vec<Slot> = usages.iter().filter(|(_, usage)| !usage.twins.is_empty()).map(|e| e.0).collect();
    let mut is_promoted = EntitySet::new();
    promoted.iter().for_each(|&slot| _ = is_promoted.insert(slot));
    let mut queued = EntitySet::new();
    while let Some(slot) = pending.pop() {
        queued.remove(slot);
        for (range, twin) in usages[slot].twins.clone() {
            if !is_promoted.contains(twin.slot) {
                continue;
            }
            let inside = usages[slot].fields.range((range.start, Type::I1)..(range.end, Type::I1));
            let moved: Vec<_> = inside
                .filter(|&&(offset, ty)| offset + ty.size() <= range.end)
                .map(|&(offset, ty)| (offset - range.start + twin.offset, ty))
                .collect();
            let fields = &mut usages[twin.slot].fields;
            let before = fields.len();
            fields.extend(moved);
            if fields.len() > before && queued.insert(twin.slot) {
                pending.push(twin.slot);
            }
        }
    }
}

/// Of fields that overlap, the widest becomes the piece. Bytes that no piece covers get integers.
fn cut(function: &mut Function, slot: Slot, usage: &Usage) -> Vec<Piece> {
    let mut fields: Vec<(u32, Type)> = usage.fields.iter().copied().collect();
    fields.sort_by_key(|&(offset, ty)| (offset, Reverse(ty.size()), Reverse(ty)));
    let mut spans: Vec<Range<u32>> = fields.iter().map(|&(offset, ty)| offset..offset + ty.size()).collect();
    spans.extend(usage.bulks.iter().cloned());
    spans.sort_by_key(|span| span.start);
    let edges: BTreeSet<u32> = spans.iter().flat_map(|span| [span.start, span.end]).collect();
    // What is aligned to 16 bytes is most often a vector of four words.
    let filler = match function.slots[slot].align {
        align @ ..=8 => align,
        _ => 4,
    };
    let mut pieces = Vec::new();
    let mut offset = 0;
    for span in spans {
        offset = span.start.max(offset);
        while offset < span.end {
            let ty = match fields.get(fields.partition_point(|field| field.0 < offset)) {
                Some(&(start, ty)) if start == offset => ty,
                _ => {
                    let edge = edges.range(offset + 1..).next().map_or(span.end, |&edge| edge);
                    int_type(chunk_size((edge - offset).min(align_at(filler, offset))))
                }
            };
            pieces.push(Piece { offset, ty, variable: function.variables.push(ty) });
            offset += ty.size();
        }
    }
    pieces
}

#[derive(Default)]
struct Promoter {
    /// Empty for a slot that stays.
    pieces: SecondaryMap<Slot, Vec<Piece>>,
    aliases: Aliases,
    lanes: FxHashMap<Value, SmallVec<[Value; 4]>>,
}

/// An offset and a type for each part of a range of bytes.
type Chunks = SmallVec<[(u32, Type); 4]>;

impl Promoter {
    fn rewrite(&mut self, cursor: &mut Cursor<'_>, value: Value) {
        let inst = &cursor.function.values[value];
        let args = crate::function::arguments(&inst.args);
        let promoted =
            |index: usize| place_of(cursor.function, args[index]).filter(|place| !self.pieces[place.slot].is_empty());
        match inst.op {
            Op::Load(access) if let Some(place) = promoted(0) => {
                let read = |lane| self.read(cursor, place, u32::from(lane) * access.ty.size(), access.ty);
                let lanes: SmallVec<[Value; 4]> = (0..access.lanes).map(read).collect();
                match lanes[..] {
                    [only] => self.aliases.set(value, only),
                    _ => _ = self.lanes.insert(value, lanes),
                }
            }
            Op::Result(lane) if let Some(lanes) = self.lanes.get(&args[0]) => {
                self.aliases.set(value, lanes[lane as usize])
            }
            Op::Store(access) if let Some(place) = promoted(0) => {
                (0..).zip(&args[1..]).for_each(|(lane, &arg)| self.write(cursor, place, lane * access.ty.size(), arg));
            }
            Op::Zero(bulk) if let Some(place) = promoted(0) => {
                for (offset, ty) in self.chunks(place, bulk.size, 8) {
                    let zero = cursor.function.constant(ty, 0);
                    self.write(cursor, place, offset, zero);
                }
            }
            Op::Copy(bulk)
                if let (to, from) = (promoted(0), promoted(1))
                    && let Some(guide) = to.or(from) =>
            {
                let chunks = self.chunks(guide, bulk.size, if to.and(from).is_some() { 8 } else { bulk.align });
                let values = match from {
                    Some(from) => chunks.iter().map(|&(offset, ty)| self.read(cursor, from, offset, ty)).collect(),
                    None => load_chunks(cursor, args[1], &chunks, bulk),
                };
                match to {
                    Some(to) => {
                        chunks.iter().zip(values).for_each(|(chunk, part)| self.write(cursor, to, chunk.0, part))
                    }
                    None => store_chunks(cursor, args[0], &chunks, &values, bulk),
                }
            }
            _ => cursor.keep(value),
        }
    }

    fn overlapping(&self, slot: Slot, range: Range<u32>) -> &[Piece] {
        let pieces = &self.pieces[slot];
        &pieces[pieces.partition_point(|p| p.end() <= range.start)..pieces.partition_point(|p| p.offset < range.end)]
    }

    /// Cuts `size` bytes at `place` so that each chunk is within one piece, and aligned if the first byte is `align`ed.
    fn chunks(&self, place: Place, size: u32, align: u32) -> Chunks {
        let mut chunks = Chunks::new();
        let mut done = 0;
        for piece in self.overlapping(place.slot, place.offset..place.offset + size) {
            let end = (piece.end() - place.offset).min(size);
            while done < end {
                let length = chunk_size((end - done).min(align_at(align, done)));
                chunks.push((done, if length == piece.ty.size() { piece.ty } else { int_type(length) }));
                done += length;
            }
        }
        chunks
    }

    fn read(&self, cursor: &mut Cursor<'_>, place: Place, offset: u32, ty: Type) -> Value {
        let start = place.offset + offset;
        let read_part = |cursor: &mut Cursor<'_>, at: u32, ty: Type| {
            let piece = self.overlapping(place.slot, at..at + 1)[0];
            let whole = cursor.push(Op::Get(piece.variable), Some(piece.ty), &[]);
            cursor.extract(whole, at - piece.offset, ty)
        };
        if self.overlapping(place.slot, start..start + ty.size()).len() == 1 {
            return read_part(cursor, start, ty);
        }
        let mut whole = cursor.function.constant(ty.as_int(), 0);
        for (at, part) in self.chunks(Place { offset: start, ..place }, ty.size(), 8) {
            let part = read_part(cursor, start + at, part);
            whole = cursor.insert(whole, part, at);
        }
        cursor.reinterpret(whole, ty)
    }

    fn write(&self, cursor: &mut Cursor<'_>, place: Place, offset: u32, value: Value) {
        let start = place.offset + offset;
        for (at, ty) in self.chunks(Place { offset: start, ..place }, cursor.function.type_of(value).size(), 8) {
            let piece = self.overlapping(place.slot, start + at..start + at + 1)[0];
            let mut whole = cursor.extract(value, at, ty);
            if ty != piece.ty {
                let old = cursor.push(Op::Get(piece.variable), Some(piece.ty), &[]);
                let old = cursor.reinterpret(old, piece.ty.as_int());
                whole = cursor.insert(old, whole, start + at - piece.offset);
                whole = cursor.reinterpret(whole, piece.ty);
            }
            cursor.push(Op::Set(piece.variable), None, &[whole]);
        }
    }
}

/// Groups chunks of one size into the widest accesses that their alignment allows. Gives each one's first chunk.
fn vectors(chunks: &Chunks, bulk: Bulk) -> Vec<(usize, Access)> {
    let mut accesses = Vec::new();
    let mut first = 0;
    while let Some(&(offset, ty)) = chunks.get(first) {
        let align = align_at(bulk.align, offset);
        let group = |lanes: usize| {
            let group = chunks.get(first..first + lanes)?;
            (lanes as u32 * ty.size() <= align.min(16) && group.iter().all(|c| c.1.size() == ty.size()))
                .then_some(group)
        };
        let group = group(4).or_else(|| group(2)).unwrap_or(&chunks[first..=first]);
        let ty = if group.iter().all(|chunk| chunk.1 == ty) { ty } else { ty.as_int() };
        accesses.push((first, Access { lanes: group.len() as u8, ..Access::new(ty, align) }));
        first += group.len();
    }
    accesses
}

fn load_chunks(cursor: &mut Cursor<'_>, source: Value, chunks: &Chunks, bulk: Bulk) -> Vec<Value> {
    let mut values = Vec::with_capacity(chunks.len());
    for (first, access) in vectors(chunks, bulk) {
        let address = cursor.offset(source, chunks[first].0.into());
        values.extend(cursor.load(address, access));
    }
    values
}

fn store_chunks(cursor: &mut Cursor<'_>, destination: Value, chunks: &Chunks, values: &[Value], bulk: Bulk) {
    for (first, access) in vectors(chunks, bulk) {
        let lanes = &values[first..first + usize::from(access.lanes)];
        let lanes: SmallVec<[Value; 4]> = lanes.iter().map(|&lane| cursor.reinterpret(lane, access.ty)).collect();
        let address = cursor.offset(destination, chunks[first].0.into());
        cursor.store(address, &lanes, access);
    }
}
