//! Joins the loads, or the stores, of neighbouring words that are known to be aligned together.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::edit::{Aliases, Cursor, align_at};
use crate::{Access, BinaryOp, CacheHint, Function, Op, Space, Value};

/// How many groups are kept open, and how many accesses in each.
const MOST_OPEN: usize = 16;
const MOST_MEMBERS: usize = 64;

/// Accesses from one base that may all be made at one place: the first load's, or the last store's.
struct Group {
    base: Value,
    access: Access,
    is_store: bool,
    /// Each with its offset and alignment, in order.
    members: SmallVec<[(Value, i64, u32); 4]>,
}

/// What takes the place of one access.
struct Vector {
    base: Value,
    offset: i64,
    access: Access,
    lanes: SmallVec<[Value; 4]>,
}

/// Addresses must have their spaces.
pub(super) fn run(function: &mut Function) {
    let mut aliases = Aliases::default();
    for block in function.blocks.keys() {
        let is_roomy = |&value: &Value| matches!(function.values[value].op, Op::Load(access) | Op::Store(access) if access.lanes == 1 && access.align > access.size());
        if !function.blocks[block].insts.iter().any(is_roomy) {
            continue;
        }
        let mut plans = FxHashMap::default();
        groups(function, &function.blocks[block].insts).into_iter().for_each(|group| group.plan(&mut plans));
        Cursor::rewrite(function, block, |cursor, value| match plans.get(&value) {
            None => cursor.keep(value),
            Some(None) => {}
            Some(Some(vector)) => write(cursor, vector, &mut aliases),
        });
    }
    aliases.apply(function);
}

fn groups(function: &Function, insts: &[Value]) -> Vec<Group> {
    let (mut open, mut closed) = (Vec::<Group>::new(), Vec::new());
    for &value in insts {
        let inst = &function.values[value];
        let (Op::Load(access) | Op::Store(access)) = inst.op else {
            // An asm statement may read memory without saying so.
            let is_read = matches!(inst.op, Op::Asm(_));
            closed.extend(open.extract_if(.., |group| inst.op.has_effect() || is_read && group.is_store));
            continue;
        };
        let (is_store, (base, offset)) =
            (matches!(inst.op, Op::Store(_)), function.split_constant_offset(inst.args[0]));
        let plain = Access { align: 1, ..access };
        let is_own = |group: &Group| (group.base, group.access, group.is_store) == (base, plain, is_store);
        let conflicts = |group: &mut Group| {
            let is_constant = [access.hint, group.access.hint].contains(&Some(CacheHint::Nc));
            let may_alias =
                access.space.zip(group.access.space).is_none_or(|(own, other)| own == other) && !is_constant;
            let overlaps = || group.members.iter().any(|member| member.1.abs_diff(offset) < access.size().into());
            access.is_pinned()
                || if is_own(group) {
                    overlaps() || group.members.len() == MOST_MEMBERS
                } else {
                    may_alias && (is_store || group.is_store)
                }
        };
        closed.extend(open.extract_if(.., conflicts));
        // `ptxas` reads parameters and constants as operands.
        if access.lanes > 1
            || access.is_pinned()
            || !matches!(access.space, Some(Space::Global | Space::Shared | Space::Local))
        {
            continue;
        }
        match open.iter_mut().find(|group| is_own(group)) {
            Some(group) => group.members.push((value, offset, access.align)),
            None => {
                open.push(Group { base, access: plain, is_store, members: [(value, offset, access.align)][..].into() })
            }
        }
        closed.extend((open.len() > MOST_OPEN).then(|| open.remove(0)));
    }
    closed.append(&mut open);
    closed
}

impl Group {
    /// Notes what replaces each member that becomes part of a vector.
    fn plan(self, plans: &mut FxHashMap<Value, Option<Vector>>) {
        let size = self.access.size();
        let Some(&(_, anchor, align)) = self.members.iter().max_by_key(|member| member.2) else { return };
        let mut sorted: Vec<usize> = (0..self.members.len()).collect();
        sorted.sort_by_key(|&index| self.members[index].1);
        let mut rest = &sorted[..];
        while let Some(&first) = rest.first() {
            let offset = self.members[first].1;
            let room = align_at(align, offset.wrapping_sub(anchor) as u32).min(16);
            let is_run = |&lanes: &usize| {
                let is_last =
                    |&last: &usize| self.members[last].1.wrapping_sub(offset) == (lanes as i64 - 1) * i64::from(size);
                lanes as u32 * size <= room && rest.get(lanes - 1).is_some_and(is_last)
            };
            let (run, after) = rest.split_at([4, 2].into_iter().find(is_run).unwrap_or(1));
            if let (2.., Some(&place)) = (run.len(), if self.is_store { run.iter().max() } else { run.iter().min() }) {
                let lanes: SmallVec<[Value; 4]> = run.iter().map(|&index| self.members[index].0).collect();
                plans.extend(lanes.iter().map(|&lane| (lane, None)));
                let access = Access { lanes: run.len() as u8, align: room, ..self.access };
                plans.insert(self.members[place].0, Some(Vector { base: self.base, offset, access, lanes }));
            }
            rest = after;
        }
    }
}

fn write(cursor: &mut Cursor<'_>, vector: &Vector, aliases: &mut Aliases) {
    let address = match vector.offset {
        0 => vector.base,
        offset => cursor.binary_constant(BinaryOp::Add, vector.base, offset as u64),
    };
    let stored: SmallVec<[Value; 4]> =
        vector.lanes.iter().filter_map(|&lane| cursor.function.values[lane].args.get(1).copied()).collect();
    if stored.is_empty() {
        vector.lanes.iter().zip(cursor.load(address, vector.access)).for_each(|(&old, new)| aliases.set(old, new));
    } else {
        cursor.store(address, &stored, vector.access);
    }
}
