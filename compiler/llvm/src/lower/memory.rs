//! Stack slots, loads, stores and atomics.

use cranelift_entity::EntityRef;
use ptxlens_ir::{self as ir, Access, Block, Value};
use ptxlens_lowering::atomic::{self, Order, Update};
use ptxlens_lowering::{Int, Kind, Scalar};
use ptxlens_source::{Code, Name};

use super::values::{kind_of, kinds_of};
use super::{Lowerer, Parts};
use crate::faults::{Outcome, fail, unsupported};
use crate::tree::{Expression, Operand, Place};
use crate::types::Type;

/// Where a value is in memory.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    base: Value,
    offset: u64,
    /// Of the base.
    align: u32,
    volatile: bool,
}

impl Spot {
    pub(super) fn new(base: Value, align: u32) -> Self {
        Self { base, offset: 0, align, volatile: false }
    }

    pub(super) fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    fn access(self, ty: ir::Type, lanes: usize) -> Access {
        let align = 1 << (self.offset | u64::from(self.align)).trailing_zeros();
        Access { lanes: lanes as u8, volatile: self.volatile, untyped: true, ..Access::new(ty, align) }
    }
}

/// The IR's type for each lane of a number, pointer or vector, if each has bytes of its own.
fn whole_lane(kind: Kind) -> Option<ir::Type> {
    kind.parts().next().filter(|ty| ty.size() * 8 == kind.bits())
}

/// The widths of the integers that fill the bytes of a number, pointer or vector.
fn chunks(ty: Type) -> Vec<u32> {
    let bytes = ty.bits().unwrap_or(0).div_ceil(8);
    let rest = [4, 2, 1].into_iter().filter(|size| bytes & size != 0).map(|size| 8 * size as u32);
    std::iter::repeat_n(64, bytes as usize / 8).chain(rest).collect()
}

/// How many of the first of `types` one access can move.
fn group_length(types: &[ir::Type]) -> usize {
    let fits = |&count: &usize| count as u32 * types[0].size() <= 16 && types.get(count - 1) == Some(&types[0]);
    [4, 2].into_iter().find(fits).unwrap_or(1)
}

impl Lowerer<'_> {
    pub(super) fn slot(&mut self, size: u64, align: u32, name: &str) -> Outcome<Value> {
        let Ok(size) = i32::try_from(size) else {
            return fail(Code::UnsupportedLimit, self.b.site(), "this takes 2 GiB or more of the stack");
        };
        let slot = self.b.create_slot(size as u32, align, name.into());
        Ok(self.b.slot_address(slot))
    }

    pub(super) fn alloca(
        &mut self,
        name: Option<Name>,
        ty: Type,
        count: Option<&Operand>,
        align: u32,
    ) -> Outcome<Parts> {
        let Some(count) = count.map_or(Some(1), Operand::integer) else {
            return unsupported(self.b.site(), "an `alloca` whose size is not constant");
        };
        if self.current != 0 && self.is_in_loop() {
            return unsupported(self.b.site(), "an `alloca` in a loop");
        }
        let name = name.map_or("", |name| &name.as_str()[1..]);
        Ok(vec![Scalar::Pointer(self.slot(ty.size.saturating_mul(count as u64), align, name)?)])
    }

    fn is_in_loop(&self) -> bool {
        let (start, mut seen) = (Block::new(self.current), cranelift_entity::EntitySet::new());
        let mut pending = vec![start];
        while let Some(block) = pending.pop() {
            pending.extend(self.cfg.predecessors(block).iter().filter(|&&earlier| seen.insert(earlier)));
        }
        seen.contains(start)
    }

    fn spot(&mut self, place: &Place) -> Outcome<Spot> {
        Ok(Spot { volatile: place.is_volatile, ..Spot::new(self.pointer(&place.address)?, place.align) })
    }

    fn read_run(&mut self, mut spot: Spot, mut types: &[ir::Type]) -> Vec<Value> {
        let mut values = Vec::new();
        while !types.is_empty() {
            let access = spot.access(types[0], group_length(types));
            let address = self.b.ptr_offset(spot.base, spot.offset as i64);
            values.extend(self.b.load_lanes(address, access));
            (spot, types) = (spot.plus(access.size().into()), &types[access.lanes.into()..]);
        }
        values
    }

    fn write_run(&mut self, mut spot: Spot, values: &[Value]) {
        let (types, mut done): (Vec<_>, _) = (values.iter().map(|&value| self.b.type_of(value)).collect(), 0);
        while done < values.len() {
            let count = group_length(&types[done..]);
            let (address, access) = (self.b.ptr_offset(spot.base, spot.offset as i64), spot.access(types[done], count));
            self.b.store_lanes(address, &values[done..done + count], access);
            (spot, done) = (spot.plus(access.size().into()), done + count);
        }
    }

    pub(super) fn read(&mut self, spot: Spot, ty: Type) -> Outcome<Parts> {
        if ty.is_aggregate() {
            let members = ty.members().map(|(member, offset)| self.read(spot.plus(offset), member));
            return Ok(members.collect::<Outcome<Vec<_>>>()?.concat());
        }
        let kind = Self::exported_kind(ty.lane(), self.b.site())?;
        if let Some(lane) = whole_lane(kind) {
            let values = self.read_run(spot, &vec![lane; ty.scalars as usize]);
            return Ok(values.into_iter().map(|value| self.imported(Scalar::new(kind, value), ty.lane())).collect());
        }
        let widths = chunks(ty);
        let types: Vec<_> = widths.iter().map(|&bits| ptxlens_lowering::integer::limb_type(bits)).collect();
        let values = widths.into_iter().zip(self.read_run(spot, &types));
        self.unpacked(&values.map(|(bits, value)| Int::new(bits, value)).collect::<Vec<_>>(), ty)
    }

    pub(super) fn write(&mut self, spot: Spot, ty: Type, mut parts: &[Scalar]) {
        if ty.is_aggregate() {
            for (member, offset) in ty.members() {
                let (own, rest) = parts.split_at(member.scalars as usize);
                self.write(spot.plus(offset), member, own);
                parts = rest;
            }
            return;
        }
        let values: Vec<Value> = match whole_lane(parts[0].kind()) {
            Some(_) => parts.iter().map(|part| self.exported(part, ty.lane()).value()).collect(),
            None => self.packed(parts, ty, chunks(ty)).iter().map(Int::low).collect(),
        };
        self.write_run(spot, &values);
    }

    pub(super) fn load(&mut self, order: Option<Order>, place: &Place, ty: Type) -> Outcome<Parts> {
        let spot = self.spot(place)?;
        let Some(order) = order else { return self.read(spot, ty) };
        let held = self.atomic_type(place, ty)?;
        let value = atomic::load(&mut self.b, self.options, order, spot.base, held);
        self.after_atomic(value, ty)
    }

    pub(super) fn store(&mut self, order: Option<Order>, value: &Operand, place: &Place) -> Outcome<()> {
        let spot = self.spot(place)?;
        match (order, &value.value, u32::try_from(value.ty.size)) {
            (Some(order), ..) => {
                let value = self.before_atomic(place, value)?;
                atomic::store(&mut self.b, self.options, order, spot.base, value);
            }
            (_, Expression::Undefined, _) if !place.is_volatile => {}
            (_, Expression::Zero, Ok(size)) if value.ty.is_aggregate() && !place.is_volatile => {
                self.b.zero(spot.base, size, place.align);
            }
            _ => {
                let parts = self.value(value)?;
                self.write(spot, value.ty, &parts);
            }
        }
        Ok(())
    }

    /// The one value that an atomic operation on a `ty` takes and gives.
    fn atomic_type(&self, place: &Place, ty: Type) -> Outcome<ir::Type> {
        let at = self.b.site();
        match (ir::Type::int_of_size(ty.size as u32), kind_of(ty.lane(), at)?) {
            (None, _) => unsupported(at, "atomic operations on more than 64 bits"),
            _ if u64::from(place.align) < ty.size => {
                unsupported(at, "an atomic operation that is aligned to less than its size")
            }
            (_, Kind::Float(float)) if ty.lanes().is_none() => Ok(float.held_as()),
            (Some(int), _) => Ok(int),
        }
    }

    fn before_atomic(&mut self, place: &Place, operand: &Operand) -> Outcome<Value> {
        let (held, parts) = (self.atomic_type(place, operand.ty)?, self.value(operand)?);
        Ok(if held.is_float() { parts[0].value() } else { self.packed(&parts, operand.ty, [held.bits()])[0].low() })
    }

    fn after_atomic(&mut self, value: Value, ty: Type) -> Outcome<Parts> {
        match self.b.type_of(value) {
            held if held.is_float() => Ok(vec![Scalar::new(kind_of(ty, self.b.site())?, value)]),
            held => self.unpacked(&[Int::new(held.bits(), value)], ty),
        }
    }

    pub(super) fn update(&mut self, update: Update, order: Order, place: &Place, operand: &Operand) -> Outcome<Parts> {
        if kinds_of(operand.ty, operand.at)?.len() > 1 && update != Update::Exchange {
            return unsupported(self.b.site(), "atomic arithmetic on vectors");
        }
        let (address, value) = (self.pointer(&place.address)?, self.before_atomic(place, operand)?);
        let old = atomic::update(&mut self.b, self.options, order, update, address, value);
        self.after_atomic(old, operand.ty)
    }

    pub(super) fn compare_exchange(
        &mut self,
        order: Order,
        place: &Place,
        [expected, new]: &[Operand; 2],
    ) -> Outcome<Parts> {
        let address = self.pointer(&place.address)?;
        let values = [self.before_atomic(place, expected)?, self.before_atomic(place, new)?];
        let (old, is_done) = atomic::compare_exchange(&mut self.b, self.options, order, address, values);
        Ok([self.after_atomic(old, new.ty)?, vec![Int::new(1, is_done).into()]].concat())
    }
}
