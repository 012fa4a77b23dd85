//! What passes use to change a function.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use crate::{Access, BinaryOp, Block, CastOp, Condition, Function, Loc, Op, Terminator, Type, Value};

/// Values that are to be replaced by others.
#[derive(Default)]
pub(super) struct Aliases {
    targets: Vec<PackedOption<Value>>,
}

impl Aliases {
    pub fn set(&mut self, from: Value, to: Value) {
        let to = self.resolve(to);
        assert_ne!(from, to, "a value is replaced by itself");
        if from.index() >= self.targets.len() {
            self.targets.resize((2 * from.index()).max(64), None.into());
        }
        self.targets[from.index()] = to.into();
    }

    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(target) = self.targets.get(value.index()).and_then(|target| target.expand()) {
            value = target;
        }
        value
    }

    pub fn apply(&self, function: &mut Function) {
        if self.targets.is_empty() {
            return;
        }
        for block in function.blocks.values_mut() {
            for &value in &block.insts {
                function.values[value].args.iter_mut().for_each(|arg| *arg = self.resolve(*arg));
            }
            block.terminator.uses_mut().for_each(|value| *value = self.resolve(*value));
        }
    }
}

/// The alignment that is left `offset` bytes after an address aligned to `align`.
pub(super) fn align_at(align: u32, offset: u32) -> u32 {
    1 << (align | offset).trailing_zeros()
}

/// The greatest power of two that is at most `limit`, and at most eight.
pub(super) fn chunk_size(limit: u32) -> u32 {
    1 << limit.min(8).ilog2()
}

pub(super) fn int_type(size: u32) -> Type {
    Type::int_of_size(size).expect("a chunk has the size of an integer")
}

/// Appends instructions to a block.
pub(super) struct Cursor<'a> {
    pub function: &'a mut Function,
    pub block: Block,
    pub loc: Loc,
}

impl<'a> Cursor<'a> {
    pub fn new(function: &'a mut Function, block: Block) -> Self {
        Self { loc: function.blocks[block].terminator.loc, function, block }
    }

    /// Empties the block, and has `visit` write the replacement of each instruction that it held.
    pub fn rewrite(function: &'a mut Function, block: Block, mut visit: impl FnMut(&mut Self, Value)) {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        function.blocks[block].insts.reserve(insts.len());
        let mut cursor = Self::new(function, block);
        for value in insts {
            cursor.loc = cursor.function.values[value].loc;
            visit(&mut cursor, value);
        }
    }

    /// Has `write` add instructions before those of the entry block.
    pub fn at_start<T>(function: &mut Function, write: impl FnOnce(&mut Cursor<'_>) -> T) -> T {
        let block = function.entry();
        let rest = std::mem::take(&mut function.blocks[block].insts);
        let result = write(&mut Cursor { function, block, loc: Loc::FUNCTION });
        function.blocks[block].insts.extend(rest);
        result
    }

    /// Ends the block with `terminator`, and goes on in `next`.
    pub fn continue_in(&mut self, terminator: Terminator, next: Block) {
        self.function.blocks[self.block].terminator = terminator;
        self.block = next;
    }

    pub fn compare(&mut self, condition: Condition, left: Value, right: Value) -> Value {
        self.push(Op::Compare(condition), Some(Type::I1), &[left, right])
    }

    pub fn keep(&mut self, value: Value) {
        self.function.blocks[self.block].insts.push(value);
    }

    pub fn push(&mut self, op: Op, ty: Option<Type>, args: &[Value]) -> Value {
        let value = self.function.create(op, ty, args, self.loc);
        self.keep(value);
        value
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.push(Op::binary(op), Some(self.function.type_of(left)), &[left, right])
    }

    pub fn binary_constant(&mut self, op: BinaryOp, left: Value, bits: u64) -> Value {
        let right = self.function.constant(self.function.type_of(left), bits);
        self.binary(op, left, right)
    }

    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.function.type_of(value) == to { value } else { self.push(Op::Cast(op), Some(to), &[value]) }
    }

    /// The low bits of `value` as a `to`, with zeros above them if that is wider.
    pub fn reinterpret(&mut self, value: Value, to: Type) -> Value {
        let from = self.function.type_of(value);
        if from == to {
            return value;
        }
        let int = self.cast(if from == Type::Ptr { CastOp::PtrToInt } else { CastOp::Bitcast }, value, from.as_int());
        let sized = self.cast(if to.bits() < from.bits() { CastOp::Trunc } else { CastOp::ZExt }, int, to.as_int());
        self.cast(if to == Type::Ptr { CastOp::IntToPtr } else { CastOp::Bitcast }, sized, to)
    }

    /// The bytes of `value` from `offset` on, as a `ty`.
    pub fn extract(&mut self, mut value: Value, offset: u32, ty: Type) -> Value {
        if offset > 0 {
            value = self.reinterpret(value, self.function.type_of(value).as_int());
            value = self.binary_constant(BinaryOp::UShr, value, (offset * 8).into());
        }
        self.reinterpret(value, ty)
    }

    /// The integer `whole`, with `part` in place of its bytes at `offset`.
    pub fn insert(&mut self, whole: Value, part: Value, offset: u32) -> Value {
        let hole = self.function.type_of(part).mask() << (offset * 8);
        let kept = self.binary_constant(BinaryOp::And, whole, !hole);
        let wide = self.reinterpret(part, self.function.type_of(whole));
        let placed = self.binary_constant(BinaryOp::Shl, wide, (offset * 8).into());
        self.binary(BinaryOp::Or, kept, placed)
    }

    pub fn offset(&mut self, address: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return address;
        }
        let bytes = self.function.constant(Type::I64, bytes as u64);
        self.push(Op::PtrAdd, Some(Type::Ptr), &[address, bytes])
    }

    /// A value for each lane.
    pub fn load(&mut self, address: Value, access: Access) -> SmallVec<[Value; 4]> {
        let load = self.push(Op::Load(access), (access.lanes == 1).then_some(access.ty), &[address]);
        if access.lanes == 1 {
            return SmallVec::from_slice(&[load]);
        }
        (0..access.lanes).map(|lane| self.push(Op::Result(lane.into()), Some(access.ty), &[load])).collect()
    }

    pub fn store(&mut self, address: Value, lanes: &[Value], access: Access) {
        self.push(Op::Store(access), None, &[&[address], lanes].concat());
    }
}

/// Drops the block parameters that `is_kept` refuses, with the arguments passed to them.
pub(super) fn retain_params(function: &mut Function, is_kept: impl Fn(Value) -> bool) {
    if function.blocks.values().all(|block| block.params.iter().all(|&param| is_kept(param))) {
        return;
    }
    for block in function.blocks.keys() {
        let mut edges = std::mem::take(&mut function.blocks[block].terminator.edges);
        for edge in &mut edges {
            let mut params = function.blocks[edge.to].params.iter();
            edge.args.retain(|_| params.next().is_some_and(|&param| is_kept(param)));
        }
        function.blocks[block].terminator.edges = edges;
    }
    function.blocks.values_mut().for_each(|block| block.params.retain(|&param| is_kept(param)));
}
