//! Writes programs as a front end would, with every local in a slot, and with no undefined behaviour.

use std::sync::Arc;

use fastrand::Rng;
use ptxlens_ir::{
    Access, Attributes, BinaryOp, Block, Builder, CastOp, Condition, Function, Global, Initializer, Inline, Linkage,
    Param, Signature, Space, Symbol, Type, UnaryOp, Unroll, Value,
};
use ptxlens_source::Site;

/// Every object has this size, and is aligned to 16.
const OBJECT: u32 = 32;
const LOCALS: u32 = 3;
pub const OUTPUT_SIZE: u32 = OBJECT * (LOCALS + 1);
const INTS: [Type; 6] = [Type::I8, Type::I16, Type::I32, Type::I32, Type::I32, Type::I64];

pub fn program(seed: u64) -> (Vec<Arc<Function>>, Global) {
    let mut rng = Rng::with_seed(seed);
    let input = Global {
        symbol: Symbol::external("input"),
        site: Site::none(),
        space: [Space::Global, Space::Constant][rng.usize(..2)],
        size: OBJECT.into(),
        align: 16,
        linkage: Linkage::Visible,
        managed: false,
        read_only: true,
        initializer: Some(Initializer { bytes: (0..OBJECT).map(|_| rng.u8(..)).collect(), relocations: Vec::new() }),
    };
    let mut functions = Vec::new();
    for name in ["inner", "outer", "kernel"] {
        functions.push(Arc::new(function(name, rng.fork(), &input, &functions)));
    }
    (functions, input)
}

/// A device function takes an aggregate, a pointer and a number, and returns a number or an aggregate.
fn function(name: &str, mut rng: Rng, input: &Global, callees: &[Arc<Function>]) -> Function {
    let kernel = name == "kernel";
    let (aggregate, pointer) = (Param::bytes(OBJECT, 16), Param::scalar(Type::Ptr));
    let number = Param::Scalar { ty: INTS[rng.usize(..INTS.len())], signed: rng.bool(), restrict: false };
    let signature = match kernel {
        true => Signature { params: vec![pointer], result: None },
        false => {
            Signature { params: vec![aggregate, pointer, number], result: Some([aggregate, number][rng.usize(..2)]) }
        }
    };
    let inline = if rng.u8(..4) == 0 { Inline::Never } else { Inline::Default };
    let attributes = Attributes { kernel, inline, ..Attributes::default() };
    let mut b = Builder::new(Symbol::external(name), signature.clone(), attributes, Site::none());
    let input = b.global_address(input.symbol, input.space, 16);
    let mut g = Generator { b, rng, input, callees, objects: Vec::new(), counters: Vec::new(), exits: Vec::new() };
    let locals: Vec<Value> = (0..LOCALS).map(|_| g.slot(OBJECT)).collect();
    for &local in &locals {
        if g.rng.u8(..4) == 0 { g.b.zero(local, OBJECT, 16) } else { g.b.copy(local, input, OBJECT, 16, false) }
    }
    let first = usize::from(signature.returns_bytes());
    g.objects =
        locals.iter().copied().chain((0..if kernel { 1 } else { 2 }).map(|index| g.b.param(first + index))).collect();
    if !kernel {
        let number = g.b.param(first + 2);
        g.b.store(locals[0], number, Access::new(Type::I8, 16));
    }
    g.statements(if kernel { 3 } else { 2 });
    let result = signature.result_type().map(|ty| g.int(ty, 2));
    if signature.result_type().is_none() {
        let output = g.b.param(0);
        for (index, &local) in (u32::from(kernel)..).zip(&locals[..if kernel { locals.len() } else { 1 }]) {
            let to = g.b.ptr_offset(output, (index * OBJECT).into());
            g.b.copy(to, local, OBJECT, 16, false);
        }
        let (marker, value) = (g.b.ptr_offset(output, 31), g.b.int(Type::I8, 1));
        g.b.store(marker, value, Access::new(Type::I8, 1));
    }
    g.b.ret(result);
    g.b.finish()
}

struct Generator<'a> {
    b: Builder,
    rng: Rng,
    input: Value,
    callees: &'a [Arc<Function>],
    /// The addresses that may be written, of which no two overlap.
    objects: Vec<Value>,
    /// The slots of the counters of the loops around here, each in `0..4`.
    counters: Vec<Value>,
    /// Where `break` and `continue` may go.
    exits: Vec<Block>,
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn slot(&mut self, size: u32) -> Value {
        let slot = self.b.create_slot(size, size.min(16), "local".into());
        self.b.slot_address(slot)
    }

    fn with_constant(&mut self, op: BinaryOp, value: Value, constant: i64) -> Value {
        let constant = self.b.int(self.b.type_of(value), constant);
        self.b.binary_no_wrap(op, value, constant)
    }

    fn object(&mut self) -> Value {
        self.objects[self.rng.usize(..self.objects.len())]
    }

    fn counter(&mut self) -> Option<Value> {
        let slot = self.rng.choice(&self.counters).copied()?;
        Some(self.b.load(slot, Access::new(Type::I32, 4)))
    }

    /// `condition ? arm() : arm()`
    fn choice(&mut self, ty: Type, depth: u32, mut arm: impl FnMut(&mut Self) -> Value) -> Value {
        let (condition, result) = (self.condition(depth), self.slot(8));
        let [then, otherwise, join] = [(); 3].map(|()| self.b.create_block());
        self.b.branch(condition, then, otherwise);
        for block in [then, otherwise] {
            self.b.switch_to(block);
            let value = arm(self);
            self.b.store(result, value, Access::new(ty, 8));
            self.b.jump(join);
        }
        self.b.switch_to(join);
        self.b.load(result, Access::new(ty, 8))
    }

    /// An address of `size` bytes, and its alignment.
    fn address(&mut self, size: u32, may_be_input: bool, depth: u32) -> (Value, u32) {
        let base = if may_be_input && self.rng.u8(..4) == 0 { self.input } else { self.object() };
        let last = i64::from(OBJECT / size - 1);
        let index = match self.rng.u8(..40) {
            0 | 1 => {
                let offset = self.rng.i64(0..=i64::from(OBJECT - size));
                return (self.b.ptr_offset(base, offset), 1);
            }
            2 | 3 if depth > 0 => {
                let align = std::cell::Cell::new(size);
                let arm = |g: &mut Self| {
                    let (address, own) = g.address(size, may_be_input, depth - 1);
                    align.set(align.get().min(own));
                    address
                };
                return (self.choice(Type::Ptr, depth - 1, arm), align.get());
            }
            4 if depth > 0 => {
                let any = self.int(Type::I32, depth - 1);
                let (low, shift) = (
                    self.with_constant(BinaryOp::And, any, last / 2),
                    self.b.int(Type::I32, self.rng.i64(0..=last - last / 2)),
                );
                self.b.binary(BinaryOp::Add, low, shift)
            }
            5..16
                if size <= 8
                    && let Some(counter) = self.counter() =>
            {
                let (shift, mirrored) = (self.rng.i64(0..=last - 3), self.rng.bool());
                let index = self.with_constant(BinaryOp::Add, counter, shift);
                let last = self.b.int(Type::I32, last);
                if mirrored { self.b.binary_no_wrap(BinaryOp::Sub, last, index) } else { index }
            }
            _ => self.b.int(Type::I32, self.rng.i64(0..=last)),
        };
        let index = self.b.resize(index, Type::I64, self.rng.bool());
        let offset = self.with_constant(BinaryOp::Mul, index, size.into());
        (self.b.ptr_add(base, offset), size)
    }

    fn condition(&mut self, depth: u32) -> Value {
        let inner = depth.saturating_sub(1);
        match self.rng.u8(..8) {
            0 if depth > 0 => self.choice(Type::I1, inner, |g| {
                if g.rng.bool() { g.condition(inner) } else { g.b.int(Type::I1, g.rng.i64(0..2)) }
            }),
            1 if depth > 0 => {
                let condition = self.condition(inner);
                self.b.unary(UnaryOp::Not, condition)
            }
            kind => {
                let is_float = kind == 2;
                let ty = self.pick(if is_float { &[Type::F32, Type::F64] } else { &INTS });
                let [a, b] = [(); 2].map(|()| if is_float { self.float(ty, inner) } else { self.int(ty, inner) });
                let conditions: Vec<_> = Condition::ALL.iter().copied().filter(|c| c.is_float() == is_float).collect();
                let condition = self.pick(&conditions);
                self.b.compare(condition, a, b)
            }
        }
    }

    /// Always finite, since the payload of a NaN is not defined.
    fn float(&mut self, ty: Type, depth: u32) -> Value {
        use BinaryOp::*;
        match self.rng.u8(..6) {
            0 => {
                let number = self.pick(&[0.0, -0.0, 1.0, -1.0, 0.5, 3.0, 0.1]);
                self.b.float(ty, number)
            }
            1 | 2 if depth > 0 => {
                let (op, a) = (self.pick(&[FAdd, FSub, FMul, FDiv, FMin, FMax, CopySign]), self.float(ty, depth - 1));
                let divisor = self.pick(&[4.0, -3.0]);
                let b = if op == FDiv { self.b.float(ty, divisor) } else { self.float(ty, depth - 1) };
                self.b.binary(op, a, b)
            }
            3 if depth > 0 => {
                let op = self.pick(&[UnaryOp::FNeg, UnaryOp::FNeg, UnaryOp::FAbs, UnaryOp::Floor, UnaryOp::Rint]);
                let a = self.float(ty, depth - 1);
                self.b.unary(op, a)
            }
            4 if depth > 0 => {
                let (other, cast) =
                    if ty == Type::F32 { (Type::F64, CastOp::FpTrunc) } else { (Type::F32, CastOp::FpExt) };
                let a = self.float(other, depth - 1);
                self.b.cast(cast, a, ty)
            }
            _ => {
                let (cast, from) = (self.pick(&[CastOp::SiToFp, CastOp::UiToFp]), self.pick(&[Type::I8, Type::I16]));
                let a = self.int(from, 0);
                self.b.cast(cast, a, ty)
            }
        }
    }

    fn int(&mut self, ty: Type, depth: u32) -> Value {
        let inner = depth.saturating_sub(1);
        match self.rng.u8(..if depth == 0 { 5 } else { 16 }) {
            0 | 1 => {
                let any = self.rng.i64(..);
                let constant = self.pick(&[0, 1, -1, 2, 8, 16, 24, 255, 0xff00, 0xffff, 1 << 31, i64::MIN, any]);
                self.b.int(ty, constant)
            }
            2 if let Some(counter) = self.counter() => self.b.resize(counter, ty, true),
            2..5 => {
                let (address, align) = self.address(ty.size(), true, 1);
                self.b.load(address, Access::new(ty, align))
            }
            5..10 => self.binary(ty, inner),
            10 => {
                let ops: Vec<_> = UnaryOp::ALL.iter().copied().filter(|op| !op.is_float()).collect();
                let (op, a) = (self.pick(&ops), self.int(ty, inner));
                self.b.unary(op, a)
            }
            11 | 12 => {
                let from = self.pick(&INTS);
                let a = if self.rng.u8(..5) == 0 { self.condition(inner) } else { self.int(from, inner) };
                self.b.resize(a, ty, self.rng.bool())
            }
            13 => self.choice(ty, inner, |g| g.int(ty, inner)),
            14 => {
                let (condition, a, b) = (self.condition(inner), self.int(ty, inner), self.int(ty, inner));
                self.b.select(condition, a, b)
            }
            _ => {
                let (from, cast) = (self.pick(&[Type::F32, Type::F64]), self.pick(&[CastOp::FpToSi, CastOp::FpToUi]));
                let a = self.float(from, inner);
                self.b.cast(cast, a, ty)
            }
        }
    }

    fn binary(&mut self, ty: Type, depth: u32) -> Value {
        use BinaryOp::*;
        let ops: Vec<_> =
            BinaryOp::ALL.iter().copied().filter(|op| !op.is_float()).chain([And, Or, Shl, UShr, Add]).collect();
        let (op, a, mut b) = (self.pick(&ops), self.int(ty, depth), self.int(ty, depth));
        if matches!(op, SDiv | UDiv | SRem | URem | Shl | SShr | UShr) {
            b = self.with_constant(And, b, 63);
        }
        if matches!(op, SDiv | UDiv | SRem | URem) {
            b = self.with_constant(Add, b, 1);
        }
        self.b.binary(op, a, b)
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u32(1..3 + depth * 2) {
            match self.rng.u8(..if depth == 0 { 9 } else { 14 }) {
                0..5 => self.assignment(),
                5 | 6 => self.copy(),
                7 => self.call(),
                8 => {
                    let Some(&target) = self.rng.choice(&self.exits) else { continue };
                    let (condition, next) = (self.condition(1), self.b.create_block());
                    self.b.branch(condition, target, next);
                    self.b.switch_to(next);
                }
                9..12 => self.branches(depth - 1),
                _ => self.counted_loop(depth - 1),
            }
        }
    }

    fn assignment(&mut self) {
        let (ty, lanes) = (
            self.pick(&[Type::I8, Type::I16, Type::I32, Type::I32, Type::I64, Type::F32, Type::F64]),
            self.pick(&[1, 1, 1, 2, 4]),
        );
        let size = ty.size() * u32::from(lanes);
        let values: Vec<Value> = if lanes > 1 && self.rng.bool() {
            let (from, align) = self.address(size, true, 1);
            self.b.load_lanes(from, Access { lanes, ..Access::new(ty, align.min(16)) }).into_iter().rev().collect()
        } else {
            (0..lanes).map(|_| if ty.is_float() { self.float(ty, 2) } else { self.int(ty, 3) }).collect()
        };
        let (to, align) = self.address(size, false, 1);
        self.b.store_lanes(to, &values, Access::new(ty, align.min(16)));
    }

    fn copy(&mut self) {
        let (to, from, align) = (self.object(), self.object(), self.pick(&[1, 2, 4, 8, 16]));
        let size = self.rng.u32(1..=OBJECT);
        let [a, b] = [(); 2].map(|()| i64::from(self.rng.u32(0..=OBJECT - size) / align * align));
        let source = if self.rng.u8(..4) == 0 { self.choice(Type::Ptr, 0, |g| g.pick(&[from, g.input])) } else { from };
        let (destination, source) = (self.b.ptr_offset(to, a), self.b.ptr_offset(source, b));
        if to == from {
            self.b.zero(destination, size, align)
        } else {
            self.b.copy(destination, source, size, align, false)
        }
    }

    fn call(&mut self) {
        let Some(callee) = self.rng.choice(self.callees) else { return };
        let (signature, result) = (callee.signature.clone(), self.slot(OBJECT));
        let mut args = vec![self.object(), self.object(), self.int(signature.params[2].ty(), 1)];
        args.splice(..0, signature.returns_bytes().then_some(result));
        let to = self.object();
        match self.b.call(callee.symbol, signature, &args) {
            Some(value) => self.b.store(to, value, Access::new(Type::I8, 16)),
            None => self.b.copy(to, result, OBJECT, 16, false),
        }
    }

    /// An `if`, or a `switch` whose cases may fall through.
    fn branches(&mut self, depth: u32) {
        let blocks = [(); 3].map(|()| self.b.create_block());
        if self.rng.u8(..3) == 0 {
            let ty = self.pick(&INTS);
            let any = self.int(ty, 1);
            let value = self.with_constant(BinaryOp::And, any, 3);
            self.b.switch(value, &[(0, blocks[0]), (1, blocks[1]), (3, blocks[0])], blocks[2]);
        } else {
            let condition = self.condition(2);
            self.b.branch(condition, blocks[0], blocks[self.rng.usize(1..3)]);
        }
        for index in 0..2 {
            self.b.switch_to(blocks[index]);
            self.statements(depth);
            self.b.jump(blocks[self.rng.usize(index + 1..3)]);
        }
        self.b.switch_to(blocks[2]);
    }

    fn counted_loop(&mut self, depth: u32) {
        let (counter, access) = (self.slot(4), Access::new(Type::I32, 4));
        let (zero, any) = (self.b.int(Type::I32, 0), self.int(Type::I32, 1));
        let end = if self.rng.bool() {
            self.with_constant(BinaryOp::And, any, 3)
        } else {
            self.b.int(Type::I32, self.rng.i64(0..5))
        };
        let [header, body, latch, exit] = [(); 4].map(|()| self.b.create_block());
        if self.rng.bool() {
            self.b.set_unroll(header, Unroll::Full);
        }
        self.b.store(counter, zero, access);
        if self.rng.u8(..6) == 0 {
            // A `goto` into the body, which gives the loop two entries.
            let condition = self.condition(1);
            self.b.branch(condition, body, header);
        } else {
            self.b.jump(header);
        }
        self.b.switch_to(header);
        let count = self.b.load(counter, access);
        let has_more = self.b.compare(Condition::SLt, count, end);
        self.b.branch(has_more, body, exit);
        self.b.switch_to(body);
        self.counters.push(counter);
        self.exits.extend([latch, exit]);
        self.statements(depth);
        self.counters.pop();
        self.exits.truncate(self.exits.len() - 2);
        self.b.jump(latch);
        self.b.switch_to(latch);
        let count = self.b.load(counter, access);
        let next = self.with_constant(BinaryOp::Add, count, 1);
        self.b.store(counter, next, access);
        self.b.jump(header);
        self.b.switch_to(exit);
    }
}
