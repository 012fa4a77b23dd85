//! Loads, stores, atomics, and conversions between address spaces.

use std::fmt::{self, Display, Formatter};

use ptxlens_ir::{Access, Atomic, AtomicOp, CacheHint, Op, Scope, Space, Value};
use smallvec::SmallVec;

use crate::function::{Writer, put};
use crate::operand::{Address, Base, Class, Lanes, Operand, memory_type, register_type};
use crate::select::{Root, named_offset, split_address};

/// A modifier with its dot, or nothing.
pub(crate) struct Modifier(pub Option<&'static str>);

impl Display for Modifier {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |word| write!(f, ".{word}"))
    }
}

/// What follows `ld` or `st`.
struct Modifiers(Access);

impl Display for Modifiers {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Access { ty, lanes, volatile, hint, signed, untyped, space, .. } = self.0;
        // No other thread writes the other spaces, and PTX has no volatile access to them.
        let is_volatile = volatile && hint.is_none() && matches!(space, None | Some(Space::Global | Space::Shared));
        let vector = [(2, "v2"), (4, "v4")].into_iter().find(|vector| vector.0 == lanes).map(|vector| vector.1);
        let ty = match untyped {
            true => ["b8", "b16", "b32", "b64"][ty.size().ilog2() as usize],
            false => memory_type(ty, signed && hint.is_some()),
        };
        [is_volatile.then_some("volatile"), space.map(Space::name), hint.map(CacheHint::name), vector, Some(ty)]
            .into_iter()
            .try_for_each(|word| Modifier(word).fmt(f))
    }
}

impl Writer<'_> {
    pub(crate) fn address_from(&mut self, (root, offset): (Root, i64)) -> Address {
        let base = match root {
            Root::Computed(value) => Base::Register(self.register(value)),
            Root::Named(value, _) => Base::Symbol(self.name_of(value)),
        };
        Address { base, offset }
    }

    fn address_of(&mut self, access: Value, space: Option<Space>) -> Address {
        self.address_from(split_address(self.function, self.function.values[access].args[0], space))
    }

    pub(crate) fn load(&mut self, value: Value, access: Access) {
        let address = self.address_of(value, access.space);
        let lanes: SmallVec<[Operand; 4]> = (0..access.lanes).map(|_| self.fresh(access.ty)).collect();
        if access.hint == Some(CacheHint::Nc) {
            self.require("ld.global.nc");
        }
        put!(self, "ld{} {}, {address}", Modifiers(access), Lanes(&lanes));
        match lanes[..] {
            [only] => self.bind(value, only),
            _ => _ = self.results.insert(value, lanes),
        }
    }

    pub(crate) fn store(&mut self, value: Value, access: Access) {
        let address = self.address_of(value, access.space);
        let lanes: SmallVec<[Operand; 4]> =
            self.function.values[value].args[1..].iter().map(|&lane| self.operand(lane)).collect();
        put!(self, "st{} {address}, {}", Modifiers(access), Lanes(&lanes));
    }

    pub(crate) fn atomic(&mut self, value: Value, atomic: Atomic) {
        let (address, ty) = (self.address_of(value, atomic.space), self.function.type_of(value));
        let operands: Vec<String> =
            self.function.values[value].args[1..].iter().map(|&arg| self.operand(arg).to_string()).collect();
        let ty = match atomic.op {
            AtomicOp::Add | AtomicOp::Inc | AtomicOp::Dec => register_type(ty, false),
            AtomicOp::Min | AtomicOp::Max => register_type(ty, atomic.signed),
            _ => Class::of(ty.as_int()).suffix(),
        };
        let scope = Modifier((atomic.scope != Scope::Gpu).then(|| atomic.scope.name()));
        let (space, d) = (Modifier(atomic.space.map(Space::name)), self.define(value));
        let opcode = format_args!("atom{scope}{space}.{}.{ty}", atomic.op.name());
        self.checked(opcode, format_args!("{d}, {address}, {}", operands.join(", ")));
    }

    pub(crate) fn space_operation(&mut self, value: Value) {
        let inst = &self.function.values[value];
        let d = self.define(value);
        if let Some(Root::Named(address, _)) = named_offset(self.function, value) {
            let name = self.name_of(address);
            return put!(self, "mov.u64 {d}, {name}");
        }
        let a = self.register(inst.args[0]);
        let (opcode, space, ty) = match inst.op {
            Op::ToSpace(space) => ("cvta.to", space, ".u64"),
            Op::FromSpace(space) => ("cvta", space, ".u64"),
            Op::IsSpace(space) => ("isspacep", space, ""),
            _ => unreachable!("not an operation on spaces"),
        };
        self.checked(format_args!("{opcode}.{}{ty}", space.name()), format_args!("{d}, {a}"));
    }
}
