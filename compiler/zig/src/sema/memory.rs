//! Places, and loading and storing what is in them.

use ptxlens_ir::{Access, BinaryOp, CastOp, Condition, Type as IrType, Value};
use ptxlens_lowering::{Int, Kind, Scalar, integer};
use ptxlens_source::Name;

use super::value::{Held, Val};
use super::{Outcome, Sema};
use crate::model::{Address, Base, BitRange, Const, Data, Pointer, Repr, Type, TypeKind};

/// A larger constant is copied from a variable that holds it.
const MAX_STORED_IN_PARTS: u64 = 128;

/// What an expression names: memory, or a value that is nowhere yet.
#[derive(Clone, Debug)]
pub struct Place {
    /// The type of its address.
    pub pointer: Pointer,
    pub at: Where,
}

#[derive(Clone, Debug)]
pub enum Where {
    Known(Address),
    /// A generic address, whatever the space.
    Runtime(Value),
    Value(Val),
}

impl Place {
    pub fn holding(value: Val) -> Self {
        Self { pointer: Pointer { is_const: true, ..Pointer::to(value.ty) }, at: Where::Value(value) }
    }

    pub fn ty(&self) -> Type {
        self.pointer.pointee
    }
}

/// How memory is reached.
#[derive(Clone, Copy)]
struct Spot {
    address: Value,
    align: u32,
    volatile: bool,
}

pub fn aligned_at(align: u32, offset: u64) -> u32 {
    1 << (u64::from(align) | offset).trailing_zeros()
}

impl Sema<'_> {
    pub(super) fn slot(&mut self, pointer: Pointer, name: Name) -> Outcome<Place> {
        let (size, align) = (self.frame_bytes(pointer.pointee)?, self.alignment_of(&pointer)?);
        let slot = self.b.create_slot(size, align, name);
        Ok(Place { pointer, at: Where::Runtime(self.b.slot_address(slot)) })
    }

    pub(super) fn temporary(&mut self, ty: Type) -> Outcome<Place> {
        self.slot(Pointer::to(ty), Name::default())
    }

    pub(super) fn frame_bytes(&mut self, ty: Type) -> Outcome<u32> {
        let size = i32::try_from(self.size_of(ty)?);
        size.map(i32::cast_unsigned).or_else(|_| fail!(self, UnsupportedLimit, "`{ty}` is too large for a thread"))
    }

    /// The same place, with an address.
    pub(super) fn in_memory(&mut self, place: Place) -> Outcome<Place> {
        let Where::Value(value) = &place.at else { return Ok(place) };
        let at = match (&value.held, value.known()) {
            (_, Some(Const { data: Data::Function(decl), .. })) => Where::Known(Base::Decl(decl).start()),
            (_, Some(known)) => Where::Known(Base::Constant(known.into()).start()),
            (&Held::Memory(address), _) => Where::Runtime(address),
            _ => {
                let slot = self.temporary(value.ty)?;
                self.store(&slot, value.clone())?;
                slot.at
            }
        };
        Ok(Place { at, ..place })
    }

    /// The generic address.
    pub(super) fn address(&mut self, place: &Place) -> Outcome<Value> {
        match place.at {
            Where::Runtime(address) => Ok(address),
            Where::Known(address) => self.runtime_address(address, place.pointer.space),
            Where::Value(_) => self.in_memory(place.clone()).and_then(|place| self.address(&place)),
        }
    }

    fn spot(&mut self, place: &Place) -> Outcome<Spot> {
        let (address, align) = (self.address(place)?, self.alignment_of(&place.pointer)?);
        Ok(Spot { address, align, volatile: place.pointer.is_volatile })
    }

    fn further(&mut self, spot: Spot, offset: u64) -> Spot {
        Spot { address: self.b.ptr_offset(spot.address, offset as i64), align: aligned_at(spot.align, offset), ..spot }
    }

    /// The value in a place, if it is known.
    pub(super) fn known_at(&mut self, place: &Place) -> Outcome<Option<Const>> {
        match &place.at {
            Where::Value(value) => Ok(value.known()),
            Where::Known(_) if place.pointer.bits.is_some() => Ok(self.load(place)?.known()),
            Where::Known(address) => self.read_known(*address, place.ty()),
            Where::Runtime(_) => Ok(None),
        }
    }

    pub(super) fn load(&mut self, place: &Place) -> Outcome<Val> {
        if let Where::Value(value) = &place.at {
            return Ok(value.clone());
        }
        if let Some(range) = place.pointer.bits {
            let whole = self.load(&host_of(place, range))?;
            return self.extract_bits(&whole, range.offset, place.ty());
        }
        if let Some(known) = self.known_at(place)? {
            return Ok(known.into());
        }
        if self.size_of(place.ty())? == 0 {
            return self.only_value(place.ty()).map(Val::from);
        }
        self.require_runtime_type(place.ty())?;
        let spot = self.spot(place)?;
        self.read(spot, place.ty(), true)
    }

    /// A part of a value that is in memory which nothing changes.
    pub(super) fn read_inside(&mut self, whole: Value, align: u32, offset: u64, ty: Type) -> Outcome<Val> {
        let spot = self.further(Spot { address: whole, align, volatile: false }, offset);
        self.read(spot, ty, false)
    }

    fn read(&mut self, spot: Spot, ty: Type, may_change: bool) -> Outcome<Val> {
        let layout = self.layout(ty)?;
        let held = match layout.repr {
            _ if layout.size == 0 => return self.only_value(ty).map(Val::from),
            Repr::Scalar(kind) => Held::Scalar(self.read_scalar(spot, kind, layout.size)),
            Repr::Bits { .. } => {
                let bits = Type::unsigned(self.bit_size(ty)?);
                return self.read(spot, bits, may_change).and_then(|bits| self.bit_cast(bits, ty));
            }
            Repr::Elements { element, count, stride } if ty.lanes().is_some() => {
                self.count_steps(count)?;
                let (kind, mut lanes) = (self.kind_of(element)?, Vec::new());
                while (lanes.len() as u64) < count {
                    let here = self.further(spot, lanes.len() as u64 * stride);
                    match lane_access(here, kind, count - lanes.len() as u64) {
                        Some(access) => {
                            let values = self.b.load_lanes(here.address, access).into_iter();
                            lanes.extend(values.map(|value| Val::scalar(element, Scalar::new(kind, value))));
                        }
                        None => lanes.push(self.read(here, element, may_change)?),
                    }
                }
                Held::Parts(lanes.into())
            }
            Repr::Fields(ref fields) if ty.container().is_none() => {
                let part = |&(ty, offset): &(Type, Option<u64>)| {
                    let here = self.further(spot, offset.unwrap_or(0));
                    self.read(here, ty, may_change)
                };
                Held::Parts(fields.iter().map(part).collect::<Outcome<_>>()?)
            }
            Repr::Atom => unsupported!(self, "run-time values of type `{ty}`"),
            _ if !may_change && spot.align >= layout.align => Held::Memory(spot.address),
            _ => {
                // A copy that is as aligned as its source can be made in wide steps.
                let align = Some(layout.align.max(spot.align.min(16)));
                let copy = self.slot(Pointer { align, ..Pointer::to(ty) }, Name::default())?;
                let copy = self.address(&copy)?;
                self.b.copy(copy, spot.address, layout.size as u32, spot.align.min(16), spot.volatile);
                Held::Memory(copy)
            }
        };
        Ok(Val { ty, held })
    }

    fn read_scalar(&mut self, spot: Spot, kind: Kind, size: u64) -> Scalar {
        let mut words = Vec::new();
        for (offset, ty) in pieces(spot, kind, size) {
            let here = self.further(spot, offset);
            let word = self.b.load(here.address, Access { volatile: spot.volatile, ..Access::new(ty, here.align) });
            if !ty.is_int() || ty.bits() == kind.bits() {
                return Scalar::new(kind, word);
            }
            words.push(Int::new(ty.bits(), word));
        }
        let bits = integer::regroup(&mut self.b, &words, [kind.bits()]).remove(0);
        Scalar::from_bits(&mut self.b, kind, &bits)
    }

    /// The value has the place's type.
    pub(super) fn store(&mut self, place: &Place, value: Val) -> Outcome<()> {
        if place.pointer.is_const {
            fail!(self, TypeInvalid, "a constant cannot be assigned to");
        }
        if let Some(range) = place.pointer.bits {
            let host = host_of(place, range);
            let whole = self.load(&host)?;
            let changed = self.insert_bits(whole, range.offset, value)?;
            return self.store(&host, changed);
        }
        if let Where::Known(Address { base: Base::Cell(cell), offset }) = place.at {
            return self.write_cell(cell, offset, value);
        }
        if self.size_of(value.ty)? == 0 {
            return Ok(());
        }
        self.require_runtime_type(value.ty)?;
        if self.is_comptime && matches!(place.at, Where::Known(_)) {
            fail!(self, TypeNotConstant, "a run-time variable cannot be assigned to at compile time");
        }
        let spot = self.spot(place)?;
        self.write(spot, &value)
    }

    fn write(&mut self, spot: Spot, value: &Val) -> Outcome<()> {
        let layout = self.layout(value.ty)?;
        match (&value.held, &layout.repr) {
            _ if layout.size == 0 || value.is_undefined() => {}
            (_, &Repr::Scalar(kind)) => {
                let scalar = self.scalar(value)?;
                self.write_scalar(spot, &scalar, pieces(spot, kind, layout.size), is_signed(value.ty));
            }
            (_, Repr::Atom) => unsupported!(self, "run-time values of type `{}`", value.ty),
            (_, Repr::Bits { .. }) => {
                let bits = Type::unsigned(self.bit_size(value.ty)?);
                return self.bit_cast(value.clone(), bits).and_then(|bits| self.write(spot, &bits));
            }
            (&Held::Memory(source), _) => {
                let (size, align) = (self.frame_bytes(value.ty)?, self.known_alignment(source, layout.align));
                self.b.copy(spot.address, source, size, spot.align.min(align), spot.volatile);
            }
            (Held::Known(Data::Repeat(each)), _) if layout.size > MAX_STORED_IN_PARTS => {
                let count = self.b.constant(IrType::I64, layout.repr.part_count());
                self.fill(spot.address, count, spot.align, spot.volatile, &Val::from((**each).clone()))?;
            }
            (Held::Known(_), _) if layout.size > MAX_STORED_IN_PARTS => {
                let source = self.address(&Place::holding(value.clone()))?;
                return self.write(spot, &Val { ty: value.ty, held: Held::Memory(source) });
            }
            (Held::Known(Data::Variant(index, field)), &Repr::Union { tag, payload }) => {
                if let Some((_, offset)) = tag {
                    let (here, tag) = (self.further(spot, offset), self.variant_tag(value.ty, *index)?);
                    self.write(here, &tag.into())?;
                }
                let here = self.further(spot, payload);
                self.write(here, &(**field).clone().into())?;
            }
            (_, &Repr::Elements { element, count, stride }) if value.ty.lanes().is_some() => {
                let (kind, lanes, mut done) = (self.kind_of(element)?, self.parts(value)?, 0);
                while done < lanes.len() {
                    let here = self.further(spot, done as u64 * stride);
                    let access = lane_access(here, kind, count - done as u64);
                    let group = &lanes[done..done + access.map_or(1, |access| access.lanes.into())];
                    match access {
                        Some(access) => {
                            let values = group.iter().map(|lane| self.register(lane)).collect::<Outcome<Vec<_>>>()?;
                            self.b.store_lanes(here.address, &values, access);
                        }
                        None => self.write(here, &group[0])?,
                    }
                    done += group.len();
                }
            }
            (_, repr) => {
                for (index, part) in (0..).zip(self.parts(value)?) {
                    if let Some((_, Some(offset))) = repr.part(index) {
                        let here = self.further(spot, offset);
                        self.write(here, &part)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn known_alignment(&self, address: Value, at_least: u32) -> u32 {
        let function = self.b.function();
        match function.values[address].op {
            ptxlens_ir::Op::SlotAddress(slot) => function.slots[slot].align.max(at_least),
            _ => at_least,
        }
    }

    fn write_scalar(&mut self, spot: Spot, scalar: &Scalar, pieces: Vec<(u64, IrType)>, signed: bool) {
        let words = match pieces[..] {
            [(_, ty)] if ty.bits() == scalar.kind().bits() => vec![scalar.value()],
            _ => {
                let (bits, width) = (scalar.to_bits(&mut self.b), pieces.iter().map(|piece| piece.1.bits()).sum());
                let bits = integer::resize(&mut self.b, &bits, width, signed);
                let words = integer::regroup(&mut self.b, &[bits], pieces.iter().map(|piece| piece.1.bits()));
                words.iter().map(Int::low).collect()
            }
        };
        for ((offset, ty), word) in pieces.into_iter().zip(words) {
            let here = self.further(spot, offset);
            self.b.store(here.address, word, Access { volatile: spot.volatile, ..Access::new(ty, here.align) });
        }
    }

    /// Stores `value` in each of `count` elements.
    pub(super) fn fill(
        &mut self,
        address: Value,
        count: Value,
        align: u32,
        volatile: bool,
        value: &Val,
    ) -> Outcome<()> {
        let stride = self.size_of(value.ty)?;
        if stride == 0 || value.is_undefined() {
            return Ok(());
        }
        let size = self.b.as_constant(count).and_then(|count| u32::try_from(count.checked_mul(stride)?).ok());
        if let (Some(size), Some(known), false) = (size, value.known(), volatile)
            && self.initializer(&known).is_ok_and(|image| image.bytes.is_empty() && image.relocations.is_empty())
        {
            self.b.zero(address, size, align);
            return Ok(());
        }
        let (index, zero) = (self.b.create_variable(IrType::I64), self.b.constant(IrType::I64, 0));
        let [head, body, end] = [(); 3].map(|()| self.b.create_block());
        self.b.set(index, zero);
        self.b.jump(head);
        self.b.switch_to(head);
        let current = self.b.get(index);
        let goes_on = self.b.compare(Condition::ULt, current, count);
        self.b.branch(goes_on, body, end);
        self.b.switch_to(body);
        let offset = self.b.binary_constant(BinaryOp::Mul, current, stride);
        let address = self.b.ptr_add(address, offset);
        self.write(Spot { address, align: aligned_at(align, stride), volatile }, value)?;
        let next = self.b.binary_constant(BinaryOp::Add, current, 1);
        self.b.set(index, next);
        self.b.jump(head);
        self.b.switch_to(end);
        Ok(())
    }

    /// The value of a pointer type that has this generic address.
    pub(super) fn pointer_from(&mut self, ty: Type, address: Value) -> Val {
        match ty.innermost().as_pointer().and_then(|pointer| pointer.space) {
            Some(space) => Val::scalar(ty, Int::new(64, self.b.to_space(space, address))),
            None => Val::scalar(ty, Scalar::Pointer(self.b.cast(CastOp::IntToPtr, address, IrType::Ptr))),
        }
    }
}

fn is_signed(ty: Type) -> bool {
    matches!(*ty, TypeKind::Int(int) if int.signed)
}

fn host_of(place: &Place, range: BitRange) -> Place {
    let pointer = Pointer { pointee: Type::unsigned(range.host), bits: None, ..place.pointer.clone() };
    Place { pointer, at: place.at.clone() }
}

/// The accesses that a scalar takes. PTX has none that is less aligned than it is wide.
fn pieces(spot: Spot, kind: Kind, size: u64) -> Vec<(u64, IrType)> {
    let step = size.min(spot.align.into()).min(8);
    match kind.parts().next() {
        Some(ty) if step == size && ty.size() == size as u32 => vec![(0, ty)],
        _ => (0..size).step_by(step as usize).zip(IrType::int_of_size(step as u32).into_iter().cycle()).collect(),
    }
}

/// One access for the next lanes, if several can go together.
fn lane_access(spot: Spot, kind: Kind, left: u64) -> Option<Access> {
    let ty = kind.parts().next().filter(|_| kind.bits() <= 64)?;
    let lanes =
        [4, 2].into_iter().find(|&lanes| u64::from(lanes) <= left && lanes * ty.size() <= spot.align.min(16))?;
    Some(Access { lanes: lanes as u8, volatile: spot.volatile, ..Access::new(ty, spot.align) })
}
