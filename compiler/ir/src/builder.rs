//! How a front end writes a function.
//!
//! Locals go in stack slots or, for scalars whose address is not taken, in variables. The passes turn both into SSA
//! values.

use std::sync::Arc;

use cranelift_entity::EntitySet;
use ptxlens_source::{Finding, Name, Site};
use smallvec::SmallVec;

use crate::{
    Access, Argument, Asm, Atomic, AtomicOp, Attributes, BinaryOp, Block, Bulk, Call, CastOp, Condition, Edge, Exit,
    Function, GlobalRef, Loc, Op, Origin, Scope, Signature, Slot, SlotData, Space, Symbol, Terminator, Type, UnaryOp,
    Unroll, Value, Variable,
};

/// Appends instructions to a current block. Code written after a terminator goes to a fresh block that nothing
/// reaches, and a block left without a terminator ends in `unreachable`.
pub struct Builder {
    function: Function,
    current: Block,
    terminated: EntitySet<Block>,
    site: Site,
    inlined_at: Option<Loc>,
}

impl Builder {
    /// Starts in the entry block, which must not be jumped to. `site` is the function's name.
    pub fn new(symbol: Symbol, signature: Signature, attributes: Attributes, site: Site) -> Self {
        let function = Function::new(symbol, signature, attributes, site);
        Self { current: function.entry(), function, terminated: EntitySet::new(), site, inlined_at: None }
    }

    pub fn finish(self) -> Function {
        self.function
    }

    pub fn function(&self) -> &Function {
        &self.function
    }

    /// For a result type that is deduced from the body. An aggregate result shifts the indices of [`Self::param`].
    pub fn signature_mut(&mut self) -> &mut Signature {
        &mut self.function.signature
    }

    pub fn describe_arguments(&mut self, arguments: Vec<Argument>) {
        self.function.arguments = arguments;
    }

    /// Where the instructions that follow come from.
    pub fn set_site(&mut self, site: Site) {
        self.site = site;
    }

    pub fn site(&self) -> Site {
        self.site
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        self.function.as_constant(value)
    }

    pub fn create_block(&mut self) -> Block {
        self.function.add_block()
    }

    pub fn switch_to(&mut self, block: Block) {
        self.current = block;
    }

    pub fn current_block(&self) -> Block {
        self.current
    }

    pub fn is_terminated(&self) -> bool {
        self.terminated.contains(self.current)
    }

    /// `header` is the block that the loop's back edges lead to.
    pub fn set_unroll(&mut self, header: Block, unroll: Unroll) {
        self.function.blocks[header].unroll = Some(unroll);
    }

    fn loc(&mut self) -> Loc {
        let origin = Origin { site: self.site, inlined_at: self.inlined_at };
        match self.function.origins.last() {
            Some((loc, last)) if *last == origin => loc,
            _ => self.function.origins.push(origin),
        }
    }

    /// Until [`Self::leave_call`], the code is that of a function which the front end inlines at the current site.
    pub fn enter_call(&mut self) {
        self.inlined_at = Some(self.loc());
    }

    pub fn leave_call(&mut self) {
        if let Some(call) = self.inlined_at {
            Origin { site: self.site, inlined_at: self.inlined_at } = self.function.origins[call];
        }
    }

    fn open_block(&mut self) -> Block {
        if self.is_terminated() {
            self.current = self.create_block();
        }
        self.current
    }

    fn push(&mut self, op: Op, ty: Option<Type>, args: &[Value]) -> Value {
        let (block, loc) = (self.open_block(), self.loc());
        let value = self.function.create(op, ty, args, loc);
        self.function.blocks[block].insts.push(value);
        value
    }

    /// An instruction whose type is that of its last argument.
    fn push_like_last(&mut self, op: Op, args: &[Value]) -> Value {
        self.push(op, args.last().map(|&last| self.type_of(last)), args)
    }

    /// Parameter `index`, where the pointer to an aggregate result counts as the first.
    ///
    /// # Panics
    /// If the signature has no such parameter.
    pub fn param(&mut self, index: usize) -> Value {
        let ty = self.function.signature.argument_types().nth(index).expect("the signature has the parameter");
        self.function.floating(Op::Param(index as u32), ty)
    }

    pub fn create_slot(&mut self, size: u32, align: u32, name: Name) -> Slot {
        let site = self.site();
        self.function.slots.push(SlotData { size, align: align.max(1), name, site })
    }

    /// Valid in every block, as are constants, parameters and the addresses of globals and functions.
    pub fn slot_address(&mut self, slot: Slot) -> Value {
        self.function.floating(Op::SlotAddress(slot), Type::Ptr)
    }

    pub fn create_variable(&mut self, ty: Type) -> Variable {
        self.function.variables.push(ty)
    }

    pub fn get(&mut self, variable: Variable) -> Value {
        self.push(Op::Get(variable), Some(self.function.variables[variable]), &[])
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        self.push(Op::Set(variable), None, &[value]);
    }

    /// A constant of any type from its bits. Those above the type's width are dropped.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.constant(ty, value as u64)
    }

    /// An `F32` or `F64` constant.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, if ty == Type::F32 { (value as f32).to_bits().into() } else { value.to_bits() })
    }

    pub fn null(&mut self) -> Value {
        self.constant(Type::Ptr, 0)
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.function.floating(Op::Undef, ty)
    }

    pub fn global_address(&mut self, symbol: Symbol, space: Space, align: u32) -> Value {
        self.function.floating(Op::GlobalAddress(Arc::new(GlobalRef { symbol, space, align })), Type::Ptr)
    }

    pub fn function_address(&mut self, symbol: Symbol) -> Value {
        self.function.floating(Op::FunctionAddress(Arc::new(symbol)), Type::Ptr)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.push_like_last(Op::binary(op), &[left, right])
    }

    pub fn binary_constant(&mut self, op: BinaryOp, left: Value, bits: u64) -> Value {
        let right = self.constant(self.type_of(left), bits);
        self.binary(op, left, right)
    }

    /// An operation that the language says never overflows as a signed number.
    pub fn binary_no_wrap(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let no_wrap = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul);
        self.push_like_last(Op::Binary { op, no_wrap }, &[left, right])
    }

    pub fn unary(&mut self, op: UnaryOp, value: Value) -> Value {
        self.push_like_last(Op::Unary(op), &[value])
    }

    pub fn fma(&mut self, a: Value, b: Value, c: Value) -> Value {
        self.push_like_last(Op::Fma, &[a, b, c])
    }

    /// Compares integers, pointers or floats, giving an `I1`.
    pub fn compare(&mut self, condition: Condition, left: Value, right: Value) -> Value {
        self.push(Op::Compare(condition), Some(Type::I1), &[left, right])
    }

    pub fn compare_constant(&mut self, condition: Condition, left: Value, bits: u64) -> Value {
        let right = self.constant(self.type_of(left), bits);
        self.compare(condition, left, right)
    }

    /// A cast to the value's own type is the value. Pointers and floats convert to and from integers of any width.
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        let from = self.type_of(value);
        let (first, through, second) = match op {
            _ if from == to => return value,
            CastOp::FpToSi | CastOp::FpToUi if to.bits() < 32 => (op, Type::I32, CastOp::Trunc),
            CastOp::PtrToInt if to != Type::I64 => (op, Type::I64, CastOp::Trunc),
            CastOp::IntToPtr if from != Type::I64 => (CastOp::ZExt, Type::I64, op),
            CastOp::Bitcast if from == Type::Ptr => (CastOp::PtrToInt, Type::I64, op),
            CastOp::Bitcast if to == Type::Ptr => (op, Type::I64, CastOp::IntToPtr),
            _ => return self.push(Op::Cast(op), Some(to), &[value]),
        };
        let value = self.cast(first, value, through);
        self.cast(second, value, to)
    }

    /// Truncates or extends an integer.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let extend = if signed { CastOp::SExt } else { CastOp::ZExt };
        self.cast(if to.bits() < self.type_of(value).bits() { CastOp::Trunc } else { extend }, value, to)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.push_like_last(Op::Select, &[condition, then, otherwise])
    }

    /// `bytes` is an `I64`.
    pub fn ptr_add(&mut self, pointer: Value, bytes: Value) -> Value {
        if self.as_constant(bytes) == Some(0) {
            return pointer;
        }
        self.push(Op::PtrAdd, Some(Type::Ptr), &[pointer, bytes])
    }

    pub fn ptr_offset(&mut self, pointer: Value, bytes: i64) -> Value {
        let bytes = self.int(Type::I64, bytes);
        self.ptr_add(pointer, bytes)
    }

    pub fn to_space(&mut self, space: Space, pointer: Value) -> Value {
        self.push(Op::ToSpace(space), Some(Type::I64), &[pointer])
    }

    pub fn from_space(&mut self, space: Space, offset: Value) -> Value {
        self.push(Op::FromSpace(space), Some(Type::Ptr), &[offset])
    }

    pub fn is_space(&mut self, space: Space, pointer: Value) -> Value {
        self.push(Op::IsSpace(space), Some(Type::I1), &[pointer])
    }

    /// `name` is as in PTX without the `%`, such as `tid.x`.
    pub fn special_register(&mut self, name: &str, ty: Type) -> Value {
        self.push(Op::SpecialRegister(name.into()), Some(ty), &[])
    }

    /// Loads one lane. An `I1` is stored as a byte that is 0 or 1.
    pub fn load(&mut self, address: Value, access: Access) -> Value {
        let ty = if access.ty == Type::I1 { Type::I8 } else { access.ty };
        let value = self.push(Op::Load(Access { ty, lanes: 1, ..access }), Some(ty), &[address]);
        if access.ty != Type::I1 {
            return value;
        }
        let zero = self.constant(ty, 0);
        self.compare(Condition::Ne, value, zero)
    }

    /// Loads `access.lanes` lanes.
    pub fn load_lanes(&mut self, address: Value, access: Access) -> Vec<Value> {
        if access.lanes == 1 {
            return vec![self.load(address, access)];
        }
        let load = self.push(Op::Load(access), None, &[address]);
        (0..access.lanes).map(|lane| self.push(Op::Result(lane.into()), Some(access.ty), &[load])).collect()
    }

    pub fn store(&mut self, address: Value, value: Value, access: Access) {
        let value = if self.type_of(value) == Type::I1 { self.cast(CastOp::ZExt, value, Type::I8) } else { value };
        self.store_lanes(address, &[value], access);
    }

    /// The access takes its type and its lanes from `values`.
    pub fn store_lanes(&mut self, address: Value, values: &[Value], access: Access) {
        let args: SmallVec<[Value; 5]> = std::iter::once(address).chain(values.iter().copied()).collect();
        self.push(Op::Store(Access { ty: self.type_of(values[0]), lanes: values.len() as u8, ..access }), None, &args);
    }

    /// The two ranges are the same or do not overlap.
    pub fn copy(&mut self, destination: Value, source: Value, size: u32, align: u32, volatile: bool) {
        if size > 0 {
            self.push(Op::Copy(Bulk { size, align: align.max(1), volatile }), None, &[destination, source]);
        }
    }

    pub fn zero(&mut self, destination: Value, size: u32, align: u32) {
        if size > 0 {
            self.push(Op::Zero(Bulk { size, align: align.max(1), volatile: false }), None, &[destination]);
        }
    }

    /// Gives the old value. `operands` is one value, or for `Cas` the expected value and the new one.
    pub fn atomic(&mut self, op: AtomicOp, signed: bool, scope: Scope, address: Value, operands: &[Value]) -> Value {
        let args: SmallVec<[Value; 3]> = std::iter::once(address).chain(operands.iter().copied()).collect();
        self.push_like_last(Op::Atomic(Atomic { op, signed, scope, space: None }), &args)
    }

    /// Gives the result if it is a scalar.
    pub fn call(&mut self, callee: Symbol, signature: Signature, args: &[Value]) -> Option<Value> {
        self.push_call(Call { callee: Some(callee), signature, in_pieces: false }, args)
    }

    pub fn call_indirect(&mut self, callee: Value, signature: Signature, args: &[Value]) -> Option<Value> {
        self.push_call(Call { callee: None, signature, in_pieces: false }, &[args, &[callee]].concat())
    }

    fn push_call(&mut self, call: Call, args: &[Value]) -> Option<Value> {
        let ty = call.signature.result_type();
        let value = self.push(Op::Call(Arc::new(call)), ty, args);
        ty.map(|_| value)
    }

    /// `inputs` has a value for each of `asm.inputs`, and `old_outputs` one for each `+` output. Gives a value for
    /// each output, of its register's type: [`CastOp::Bitcast`] makes a pointer or a float of it.
    pub fn asm(&mut self, asm: Asm, inputs: &[Value], old_outputs: &[Value]) -> Vec<Value> {
        let asm = Arc::new(asm);
        let statement = self.push(Op::Asm(asm.clone()), None, &[inputs, old_outputs].concat());
        (0..)
            .zip(&asm.outputs)
            .map(|(i, output)| self.push(Op::Result(i), Some(output.register), &[statement]))
            .collect()
    }

    /// Aborts the kernel. It does not end the block.
    pub fn trap(&mut self) {
        self.push(Op::Trap, None, &[]);
    }

    /// Has the checks report `finding`, unless this place turns out never to be reached.
    pub fn report(&mut self, finding: Finding) {
        self.push(Op::Report(Arc::new(finding)), None, &[]);
    }

    fn terminate(&mut self, exit: Exit, value: Option<Value>, targets: impl IntoIterator<Item = Block>) {
        let (block, loc) = (self.open_block(), self.loc());
        let edges = targets.into_iter().map(Edge::from).collect();
        self.function.blocks[block].terminator = Terminator { exit, value, edges, loc };
        self.terminated.insert(block);
    }

    pub fn jump(&mut self, to: Block) {
        self.terminate(Exit::Jump, None, [to]);
    }

    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.terminate(Exit::Branch, Some(condition), [then, otherwise]);
    }

    /// The bits of a case above the value's width are dropped.
    pub fn switch(&mut self, value: Value, cases: &[(u64, Block)], default: Block) {
        let mask = self.type_of(value).mask();
        let exit = Exit::Switch(cases.iter().map(|case| case.0 & mask).collect());
        self.terminate(exit, Some(value), cases.iter().map(|case| case.1).chain([default]));
    }

    /// `value` is the result if that is a scalar.
    pub fn ret(&mut self, value: Option<Value>) {
        self.terminate(Exit::Return, value, []);
    }

    pub fn unreachable(&mut self) {
        self.terminate(Exit::Unreachable, None, []);
    }
}
