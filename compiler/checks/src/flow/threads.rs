//! Values that depend on nothing but a thread's place in its block, worked out for each thread.
//!
//! The block is taken to be one row, as wide as the kernel's launch bounds allow.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use ptxlens_ir::cfg::Cfg;
use ptxlens_ir::{BinaryOp, Block, CastOp, Function, Inst, Op, Value, evaluate};
use rustc_hash::FxHashMap;

pub(crate) const WARP: usize = 32;
const MOST_THREADS: usize = 1024;
const MAX_DEPTH: usize = 48;

/// A bit for each lane of each warp.
pub(crate) type Warps = [u32; MOST_THREADS / WARP];

pub(crate) struct Threads<'f> {
    function: &'f Function,
    count: usize,
    known: FxHashMap<Value, Option<Rc<[u64]>>>,
}

impl<'f> Threads<'f> {
    pub fn new(function: &'f Function) -> Self {
        let count =
            function.attributes.most_threads_along_x().map_or(MOST_THREADS, |most| MOST_THREADS.min(most as usize));
        Self { function, count, known: FxHashMap::default() }
    }

    /// What each thread has for `value`.
    pub fn values(&mut self, value: Value) -> Option<Rc<[u64]>> {
        self.within(value, MAX_DEPTH)
    }

    fn within(&mut self, value: Value, depth: usize) -> Option<Rc<[u64]>> {
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        let values = self.compute(value, depth);
        self.known.insert(value, values.clone());
        values
    }

    fn compute(&mut self, value: Value, depth: usize) -> Option<Rc<[u64]>> {
        let (inst, threads) = (&self.function.values[value], 0..self.count as u64);
        match &inst.op {
            Op::Const(bits) => Some(threads.map(|_| *bits).collect()),
            Op::SpecialRegister(name) if *name == "tid.x" => Some(threads.collect()),
            Op::SpecialRegister(name) if *name == "laneid" => {
                Some(threads.map(|thread| thread % WARP as u64).collect())
            }
            Op::Binary { op, .. } if let Some(mask) = self.lane_bits(*op, &inst.args) => {
                Some(threads.map(|thread| thread & mask).collect())
            }
            Op::Binary { .. } | Op::Unary(_) | Op::Compare(_) | Op::Cast(_) | Op::Select => {
                let (from, depth) = (self.function.type_of(inst.args[0]), depth.checked_sub(1)?);
                let args = inst.args.iter().map(|&arg| self.within(arg, depth)).collect::<Option<Vec<_>>>()?;
                let for_thread = |thread: u64| {
                    let bits: smallvec::SmallVec<[u64; 3]> = args.iter().map(|arg| arg[thread as usize]).collect();
                    evaluate(&inst.op, from, inst.ty?, &bits)
                };
                threads.map(for_thread).collect()
            }
            _ => None,
        }
    }

    /// The bits of the lane's number that an operation keeps of a thread's index in the grid, if it keeps no more.
    fn lane_bits(&self, op: BinaryOp, args: &[Value]) -> Option<u64> {
        let mask = match (op, self.function.as_constant(args[1])?) {
            (BinaryOp::And, mask) => mask,
            (BinaryOp::SRem | BinaryOp::URem, divisor) if divisor.is_power_of_two() => divisor - 1,
            _ => return None,
        };
        let is_register =
            |value: Value, wanted: &str| matches!(self.uncast(value).op, Op::SpecialRegister(name) if name == wanted);
        let is_whole_warps = |factor: &Value| {
            is_register(*factor, "ntid.x")
                || self.function.as_constant(*factor).is_some_and(|bits| bits % WARP as u64 == 0)
        };
        let is_index = |[thread, start]: [Value; 2]| {
            let start = self.uncast(start);
            is_register(thread, "tid.x")
                && matches!(start.op, Op::Binary { op: BinaryOp::Mul, .. })
                && start.args.iter().any(is_whole_warps)
        };
        let Inst { op: Op::Binary { op: BinaryOp::Add, .. }, args: terms, .. } = self.uncast(args[0]) else {
            return None;
        };
        (mask < WARP as u64 && (is_index([terms[0], terms[1]]) || is_index([terms[1], terms[0]]))).then_some(mask)
    }

    fn uncast(&self, value: Value) -> &'f Inst {
        let inst = &self.function.values[value];
        if let Op::Cast(CastOp::ZExt | CastOp::SExt) = inst.op { &self.function.values[inst.args[0]] } else { inst }
    }

    /// The threads that may go from `block` to its successor `to`. All may, unless the condition is known for each.
    pub fn taking(&mut self, block: Block, to: Block) -> Warps {
        let terminator = &self.function.blocks[block].terminator;
        let conditions = terminator.value.and_then(|condition| self.values(condition));
        let takes = |thread: usize| {
            conditions.as_ref().is_none_or(|each| terminator.edges[terminator.edge_taken(each[thread])].to == to)
        };
        let mut warps = Warps::default();
        (0..self.count).filter(|&thread| takes(thread)).for_each(|thread| warps[thread / WARP] |= 1 << (thread % WARP));
        warps
    }

    /// The threads that may come to each block. Only the edges of the blocks that are wanted are followed.
    pub fn presence(&mut self, cfg: &Cfg, is_wanted: impl Fn(Block) -> bool) -> SecondaryMap<Block, Warps> {
        let mut present = SecondaryMap::<Block, Warps>::new();
        (0..self.count).for_each(|thread| present[cfg.order[0]][thread / WARP] |= 1 << (thread % WARP));
        // A loop brings back no thread that did not enter it.
        for &block in cfg.order.iter().filter(|&&block| is_wanted(block)) {
            let terminator = &self.function.blocks[block].terminator;
            let is_known = terminator.value.is_some_and(|condition| self.values(condition).is_some());
            for to in terminator.edges.iter().map(|edge| edge.to) {
                let (here, taking) = (present[block], if is_known { self.taking(block, to) } else { [u32::MAX; _] });
                (0..here.len()).for_each(|warp| present[to][warp] |= here[warp] & taking[warp]);
            }
        }
        present
    }
}
