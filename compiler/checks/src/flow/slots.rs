//! The pointers that are kept in memory which only the function itself can write: arrays of pointers, and structs that
//! are indexed at run time. The order of the stores is not followed, so a place counts only if they all agree.

use ptxlens_ir::cfg::Cfg;
use ptxlens_ir::{Function, Op, Space, Type};
use rustc_hash::FxHashMap;

use super::pointers::{Form, Object, Pointer, Pointers, Target};

/// A slot with more stores than this is not followed.
const MOST_STORES: usize = 256;

#[derive(Clone)]
struct Stored {
    /// `None` if the index is known only at run time.
    offset: Option<i64>,
    size: i64,
    /// By their types, other data and pointers never share a place that is indexed at run time.
    may_be_pointer: bool,
    value: Pointer,
}

/// `None` for an object that code out of sight may write.
#[derive(Default)]
pub(super) struct Contents(FxHashMap<Key, Option<Vec<Stored>>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Slot(ptxlens_ir::Slot),
    Argument(u32),
}

fn key(target: &Target) -> Option<Key> {
    match target.object {
        Object::Slot(slot) => Some(Key::Slot(slot)),
        Object::Argument(index) => Some(Key::Argument(index)),
        _ => None,
    }
}

impl Contents {
    /// `None` if there is nothing to be learned.
    pub fn new(function: &Function, cfg: &Cfg, pointers: &Pointers) -> Option<Self> {
        let mut contents = Self::default();
        let mut is_loaded = false;
        for &block in &cfg.order {
            let data = &function.blocks[block];
            for &value in &data.insts {
                let inst = &function.values[value];
                let addresses = match inst.op {
                    _ if crate::origins::is_probe(&inst.op) => continue,
                    Op::Load(_) | Op::Store(_) | Op::Zero(_) => 1,
                    Op::Copy(_) | Op::Compare(_) => 2,
                    _ => 0,
                };
                inst.args[addresses..].iter().for_each(|&arg| contents.lose(&pointers[arg], &pointers[value]));
                match inst.op {
                    Op::Load(access) if access.ty == Type::Ptr => {
                        is_loaded |= pointers[inst.args[0]].targets.iter().any(|target| key(target).is_some());
                    }
                    Op::Store(access) => {
                        let size = i64::from(access.ty.size());
                        for (lane, value) in (0..).zip(inst.args[1..].iter().map(|&arg| pointers[arg].clone())) {
                            let may_be_pointer = access.ty == Type::Ptr || value.is_address();
                            contents.store(
                                &pointers[inst.args[0]],
                                Stored { offset: Some(lane * size), size, may_be_pointer, value },
                            );
                        }
                    }
                    Op::Copy(bulk) => contents.copy(&pointers[inst.args[0]], &pointers[inst.args[1]], bulk.size.into()),
                    _ => {}
                }
            }
            for edge in &data.terminator.edges {
                let passed = edge.args.iter().zip(&function.blocks[edge.to].params);
                passed.for_each(|(&arg, &param)| contents.lose(&pointers[arg], &pointers[param]));
            }
        }
        for index in (0..function.arguments.len() as u32).filter(|_| is_loaded) {
            contents.0.entry(Key::Argument(index)).or_insert_with(|| Some(Vec::new()));
        }
        is_loaded.then_some(contents)
    }

    /// Gives up the objects that `used` points to and `result` does not.
    fn lose(&mut self, used: &Pointer, result: &Pointer) {
        let lost = used.targets.iter().filter(|old| result.targets.iter().all(|new| new.object != old.object));
        self.0.extend(lost.filter_map(key).map(|key| (key, None)));
    }

    fn store(&mut self, address: &Pointer, stored: Stored) {
        for target in &address.targets {
            let Some(entry) = key(target).map(|key| self.0.entry(key).or_insert_with(|| Some(Vec::new()))) else {
                continue;
            };
            let offset = target.offset.zip(stored.offset).and_then(|(a, b)| a.checked_add(b));
            entry.take_if(|all| all.len() >= MOST_STORES);
            entry.iter_mut().for_each(|all| all.push(Stored { offset, ..stored.clone() }));
        }
    }

    fn copy(&mut self, to: &Pointer, from: &Pointer, size: i64) {
        let source = from.only().and_then(|target| Some((target.offset?, key(target)?)));
        let known =
            source.and_then(|(start, key)| Some((start, self.0.get(&key).cloned().unwrap_or(Some(Vec::new()))?)));
        let initial = match source {
            Some((_, Key::Slot(_))) if known.is_some() => Pointer::default(),
            _ => Pointer::unknown(),
        };
        self.store(to, Stored { offset: Some(0), size, may_be_pointer: true, value: initial });
        let Some((start, all)) = known else { return };
        for stored in all {
            let offset = stored.offset.map(|offset| offset.saturating_sub(start));
            if offset.is_none_or(|offset| (0..size).contains(&offset)) {
                self.store(to, Stored { offset, ..stored });
            }
        }
    }

    /// What a load gives from `offset` bytes after `address`.
    pub fn load(&self, function: &Function, address: &Pointer, offset: u32, ty: Type) -> Pointer {
        // Copying a struct moves its pointers as integers.
        let may_be_pointer = |(target, key): &(&Target, Key)| {
            ty == Type::Ptr || ty == Type::I64 && target.offset.is_some() && matches!(key, Key::Slot(_))
        };
        let Some((target, key)) = address.only().and_then(|target| Some((target, key(target)?))).filter(may_be_pointer)
        else {
            return Pointer::unknown();
        };
        let Some(Some(all)) = self.0.get(&key) else { return Pointer::unknown() };
        let start = target.offset.map(|start| start.saturating_add(offset.into()));
        let overlaps = |stored: &&Stored| match start.zip(stored.offset) {
            Some((start, other)) => other < start.saturating_add(8) && start < other.saturating_add(stored.size),
            None => stored.may_be_pointer,
        };
        let initial = if let Key::Argument(index) = key { given(function, index) } else { Pointer::default() };
        let loaded = all.iter().filter(overlaps).fold(initial, |so_far, stored| so_far.or(&stored.value, None));
        let agree =
            loaded.targets.windows(2).all(|pair| (pair[0].space, pair[0].form) == (pair[1].space, pair[1].form));
        if agree && !loaded.is_unknown && loaded.is_address() { loaded } else { Pointer::unknown() }
    }
}

/// A pointer inside an aggregate argument. The host can only pass a kernel global addresses.
fn given(function: &Function, index: u32) -> Pointer {
    let target = Target {
        object: Object::Pointee(index),
        space: Some(Space::Global),
        form: Form::Generic,
        offset: None,
        converted_at: None,
    };
    if function.attributes.kernel {
        Pointer { targets: [target].into(), ..Pointer::default() }
    } else {
        Pointer::unknown()
    }
}
