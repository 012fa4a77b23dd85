//! Runs of bytes whose length may be known only at run time.

use ptxlens_ir::{Access, BinaryOp, Builder, CastOp, Condition, Type, Value};

/// More accesses than this are a loop.
const MAX_STRAIGHT: u64 = 32;

#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// An `i64` count of bytes.
    pub length: Value,
    /// Of every address given.
    pub align: u32,
    pub volatile: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
}

impl Run {
    fn access(self, size: u32) -> Access {
        Access { volatile: self.volatile, ..Access::new(Type::int_of_size(size).unwrap_or(Type::I8), size) }
    }

    fn word_size(self) -> u32 {
        self.align.clamp(1, 8)
    }

    /// The offset of each access, if they are known and few.
    fn straight(self, b: &Builder) -> Option<Vec<(i64, Access)>> {
        let length =
            b.as_constant(self.length).filter(|length| length / u64::from(self.word_size()) <= MAX_STRAIGHT)?;
        let (mut accesses, mut done) = (Vec::new(), 0);
        while done < length {
            let size = 1 << (length - done).min(self.word_size().into()).ilog2();
            accesses.push((done as i64, self.access(size)));
            done += u64::from(size);
        }
        Some(accesses)
    }

    /// Calls `step` in loops over the offsets of whole words, and of the bytes after them.
    fn in_loops(self, b: &mut Builder, direction: Direction, step: impl Fn(&mut Builder, Value, Access)) {
        let (word, start) = (self.word_size(), b.int(Type::I64, 0));
        let words_end = b.binary_constant(BinaryOp::And, self.length, !u64::from(word - 1));
        let mut parts = vec![(start, words_end, word)];
        parts.extend((word > 1).then_some((words_end, self.length, 1)));
        if direction == Direction::Down {
            parts.reverse();
        }
        for (start, end, size) in parts {
            let (first, last, stride) = match direction {
                Direction::Up => (start, end, u64::from(size)),
                Direction::Down => (end, start, u64::from(size).wrapping_neg()),
            };
            let (edge, [header, body, after]) = (b.create_variable(Type::I64), [(); 3].map(|()| b.create_block()));
            b.set(edge, first);
            b.jump(header);
            b.switch_to(header);
            let at = b.get(edge);
            let has_more = b.compare(Condition::Ne, at, last);
            b.branch(has_more, body, after);
            b.switch_to(body);
            let next = b.binary_constant(BinaryOp::Add, at, stride);
            step(b, if direction == Direction::Up { at } else { next }, self.access(size));
            b.set(edge, next);
            b.jump(header);
            b.switch_to(after);
        }
    }

    fn copy_in_loops(self, b: &mut Builder, direction: Direction, destination: Value, source: Value) {
        self.in_loops(b, direction, |b, offset, access| {
            let (from, to) = (b.ptr_add(source, offset), b.ptr_add(destination, offset));
            let value = b.load(from, access);
            b.store(to, value, access);
        });
    }
}

/// The two ranges are the same or do not overlap.
pub fn copy(b: &mut Builder, destination: Value, source: Value, run: Run) {
    match b.as_constant(run.length).and_then(|length| u32::try_from(length).ok()) {
        Some(size) => b.copy(destination, source, size, run.align, run.volatile),
        None => run.copy_in_loops(b, Direction::Up, destination, source),
    }
}

/// As [`copy`], for ranges that may overlap.
pub fn move_bytes(b: &mut Builder, destination: Value, source: Value, run: Run) {
    if let Some(accesses) = run.straight(b) {
        let mut values = Vec::new();
        for &(offset, access) in &accesses {
            let from = b.ptr_offset(source, offset);
            values.push(b.load(from, access));
        }
        for ((offset, access), value) in accesses.into_iter().zip(values) {
            let to = b.ptr_offset(destination, offset);
            b.store(to, value, access);
        }
        return;
    }
    let [up, down, after] = [(); 3].map(|()| b.create_block());
    let is_before = b.compare(Condition::ULt, destination, source);
    b.branch(is_before, up, down);
    for (block, direction) in [(up, Direction::Up), (down, Direction::Down)] {
        b.switch_to(block);
        run.copy_in_loops(b, direction, destination, source);
        b.jump(after);
    }
    b.switch_to(after);
}

/// `byte` is an `i8`.
pub fn fill(b: &mut Builder, destination: Value, byte: Value, run: Run) {
    let size = b.as_constant(run.length).and_then(|length| u32::try_from(length).ok());
    if let Some(size) = size.filter(|_| b.as_constant(byte) == Some(0) && !run.volatile) {
        return b.zero(destination, size, run.align);
    }
    let wide = b.cast(CastOp::ZExt, byte, Type::I64);
    let pattern = b.binary_constant(BinaryOp::Mul, wide, u64::MAX / 0xff);
    let store = |b: &mut Builder, offset: Value, access: Access| {
        let (to, value) = (b.ptr_add(destination, offset), b.resize(pattern, access.ty, false));
        b.store(to, value, access);
    };
    let Some(accesses) = run.straight(b) else { return run.in_loops(b, Direction::Up, store) };
    for (offset, access) in accesses {
        let offset = b.int(Type::I64, offset);
        store(b, offset, access);
    }
}
