//! Memory at compile time. An address is an offset into a value, which is found by its layout; where that leads to
//! another type than the one wanted, the value's bytes are read again.

use std::sync::Arc;

use num_bigint::{BigInt, Sign};
use ptxlens_ir::{Initializer, Relocation};

use super::memory::{Place, Where};
use super::value::Val;
use super::{Outcome, Sema, queries};
use crate::model::{Address, Base, Const, Data, IntType, Pointer, Repr, Type, TypeKind};
use crate::syntax::tree::{ItemKind, Linkage};

/// Of a value that is spelled out byte by byte.
const MAX_IMAGE: u64 = 1 << 28;
const MAX_PARTS: usize = 1 << 24;

/// A `comptime var`, or any variable of code that runs at compile time.
pub struct Cell {
    value: Const,
    runtime_depth: u32,
}

/// A part of a value, with the offset of what is sought in it.
struct Step {
    index: u64,
    ty: Type,
    offset: u64,
}

impl Sema<'_> {
    pub(super) fn cell(&mut self, pointer: Pointer, value: Const) -> Place {
        self.cells.push(Cell { value, runtime_depth: self.runtime_depth });
        Place { pointer, at: Where::Known(Base::Cell(self.cells.len() - 1).start()) }
    }

    /// `None` if the memory is the device's.
    pub(super) fn read_known(&mut self, address: Address, ty: Type) -> Outcome<Option<Const>> {
        let whole = match address.base {
            Base::Zero | Base::External(..) => return Ok(None),
            Base::Cell(cell) => self.cells[cell].value.clone(),
            Base::Constant(value) => (*value).clone(),
            Base::Decl(decl) => match self.item(decl.item)? {
                item if item.linkage == Linkage::Extern && !matches!(item.kind, ItemKind::Function(..)) => {
                    return Ok(None);
                }
                item if matches!(&item.kind, ItemKind::Variable(variable, _) if !variable.is_const) => return Ok(None),
                _ => self.depend_on(queries::value(self.db, self.unit, decl))?.clone(),
            },
        };
        self.read_part(whole, address.offset, ty).map(Some)
    }

    fn read_part(&mut self, mut whole: Const, mut offset: u64, ty: Type) -> Outcome<Const> {
        loop {
            if offset == 0 && self.is_held_alike(whole.ty, ty)? {
                return Ok(Const { ty, ..whole });
            }
            let size = self.size_of(ty)?;
            if size == 0 {
                return self.only_value(ty);
            }
            if offset.saturating_add(size) > self.size_of(whole.ty)? {
                fail!(self, SpaceOutOfBounds, "this reads outside a value of type `{}`", whole.ty);
            }
            let layout = self.layout(whole.ty)?;
            match (&whole.data, &layout.repr) {
                (Data::Undefined, _) => return Ok(Const::undefined(ty)),
                (&Data::Variant(index, _), &Repr::Union { tag: Some(tag), .. }) if tag == (ty, offset) => {
                    return self.variant_tag(whole.ty, index);
                }
                (Data::Variant(_, field), &Repr::Union { payload, .. })
                    if offset >= payload && offset + size <= payload + self.size_of(field.ty)? =>
                {
                    (whole, offset) = ((**field).clone(), offset - payload);
                }
                _ if let Some(step) = self.step_to(&layout.repr, offset, size)? => {
                    whole = self.part(&whole.into(), step.index).and_then(|part| self.known(part))?;
                    offset = step.offset;
                }
                _ if let Some((element, count, stride)) = self.run_of(&layout.repr, offset, ty)? => {
                    let read = |index| self.read_part(whole.clone(), offset + index * stride, element);
                    return Ok(Const::parts(ty, (0..count).map(read).collect::<Outcome<Vec<_>>>()?));
                }
                _ => {
                    let bytes = self.plain_bytes(&whole)?;
                    return self.decode(&bytes[offset as usize..], ty);
                }
            }
        }
    }

    fn is_held_alike(&mut self, a: Type, b: Type) -> Outcome<bool> {
        let is_address = |ty: Type| ty.innermost().as_pointer().is_some();
        let is_function = |ty: Type| matches!(*ty, TypeKind::Function(_));
        Ok(a == b
            || is_function(a) && is_function(b)
            || is_address(a) && is_address(b) && self.size_of(a)? == 8 && self.size_of(b)? == 8
            || self.is_compatible(a, b)?
            || matches!(*a, TypeKind::Optional(payload) if payload == b && b.spares_zero()))
    }

    /// The one part that holds all of some bytes.
    fn step_to(&mut self, repr: &Repr, offset: u64, size: u64) -> Outcome<Option<Step>> {
        let candidates = match *repr {
            Repr::Elements { stride: stride @ 1.., .. } => offset / stride..offset / stride + 1,
            _ => 0..repr.part_count(),
        };
        for index in candidates {
            if let Some((ty, Some(start))) = repr.part(index)
                && start <= offset
                && offset + size <= start + self.size_of(ty)?
            {
                return Ok(Some(Step { index, ty, offset: offset - start }));
            }
        }
        Ok(None)
    }

    /// If `wanted` is an array that can be reached element by element: their type, count and stride.
    fn run_of(&mut self, within: &Repr, offset: u64, wanted: Type) -> Outcome<Option<(Type, u64, u64)>> {
        Ok(match self.layout(wanted)?.repr {
            Repr::Elements { element, count, stride } if self.step_to(within, offset, stride)?.is_some() => {
                self.count_steps(count)?;
                Some((element, count, stride))
            }
            _ => None,
        })
    }

    pub(super) fn write_cell(&mut self, cell: usize, offset: u64, value: Val) -> Outcome<()> {
        if self.cells[cell].runtime_depth < self.runtime_depth && !self.is_probing {
            fail!(self, TypeNotConstant, "a `comptime` variable cannot change under a run-time condition or loop");
        }
        let Some(value) = value.known() else {
            fail!(self, TypeNotConstant, "a `comptime` variable cannot hold a run-time value")
        };
        // Taken out, it is not shared, and so is changed in place.
        let mut whole = std::mem::replace(&mut self.cells[cell].value, ().into());
        let outcome = self.write_part(&mut whole, offset, value);
        self.cells[cell].value = whole;
        outcome
    }

    fn write_part(&mut self, whole: &mut Const, offset: u64, value: Const) -> Outcome<()> {
        if offset == 0 && self.is_held_alike(whole.ty, value.ty)? {
            whole.data = value.data;
            return Ok(());
        }
        let (size, layout) = (self.size_of(value.ty)?, self.layout(whole.ty)?);
        if size == 0 {
            return Ok(());
        }
        if offset.saturating_add(size) > layout.size {
            fail!(self, SpaceOutOfBounds, "this writes outside a value of type `{}`", whole.ty);
        }
        if let (Data::Variant(_, field), &Repr::Union { payload, .. }) = (&mut whole.data, &layout.repr)
            && offset >= payload
            && offset + size <= payload + self.size_of(field.ty)?
        {
            return self.write_part(Arc::make_mut(field), offset - payload, value);
        }
        if let Some(step) = self.step_to(&layout.repr, offset, size)? {
            if !matches!(whole.data, Data::Parts(_)) {
                *whole = Const::parts(whole.ty, self.parts(&whole.clone().into())?.iter().filter_map(Val::known));
            }
            if let Data::Parts(parts) = &mut whole.data {
                let part = &mut Arc::make_mut(parts)[step.index as usize];
                part.ty = step.ty;
                return self.write_part(part, step.offset, value);
            }
        }
        if let Some((_, _, stride)) = self.run_of(&layout.repr, offset, value.ty)? {
            let elements = self.parts(&value.into())?;
            let mut elements = (0..).zip(elements.iter().filter_map(Val::known));
            return elements.try_for_each(|(index, element)| self.write_part(whole, offset + index * stride, element));
        }
        let mut bytes = self.plain_bytes(whole)?;
        bytes[offset as usize..][..size as usize].copy_from_slice(&self.plain_bytes(&value)?);
        *whole = self.decode(&bytes, whole.ty)?;
        Ok(())
    }

    /// The value with each compile-time variable that it points at made a constant, so that it can outlast them.
    pub(super) fn freeze(&mut self, value: Const) -> Outcome<Const> {
        if value.spend(MAX_PARTS).is_none() {
            fail!(self, UnsupportedLimit, "this value has more than {MAX_PARTS} parts");
        }
        self.freeze_within(value, &mut Vec::new())
    }

    fn freeze_within(&mut self, value: Const, open: &mut Vec<usize>) -> Outcome<Const> {
        if !value.has_cells() {
            return Ok(value);
        }
        self.count_steps(1)?;
        let data = crate::with_stack(|| {
            Ok(match value.data {
                Data::Pointer(Address { base: Base::Cell(cell), .. }) if open.contains(&cell) => {
                    unsupported!(self, "a compile-time variable that points at itself")
                }
                Data::Pointer(Address { base: Base::Cell(cell), offset }) => {
                    open.push(cell);
                    let frozen = self.freeze_within(self.cells[cell].value.clone(), open)?;
                    open.pop();
                    Data::Pointer(Address { base: Base::Constant(frozen.into()), offset })
                }
                Data::Pointer(Address { base: Base::Constant(inner), offset }) => Data::Pointer(Address {
                    base: Base::Constant(self.freeze_within((*inner).clone(), open)?.into()),
                    offset,
                }),
                Data::Parts(parts) => {
                    let frozen = parts.iter().map(|part| self.freeze_within(part.clone(), open));
                    Data::Parts(Arc::new(frozen.collect::<Outcome<_>>()?))
                }
                Data::Repeat(each) => Data::Repeat(self.freeze_within((*each).clone(), open)?.into()),
                Data::Variant(index, field) => Data::Variant(index, self.freeze_within((*field).clone(), open)?.into()),
                other => other,
            })
        })?;
        Ok(Const { data, ..value })
    }

    /// The value's bytes, without the zeros that end them.
    pub(super) fn initializer(&mut self, value: &Const) -> Outcome<Initializer> {
        let mut image = Initializer::default();
        self.encode(value, 0, &mut image)?;
        image.relocations.sort_by_key(|relocation| relocation.offset);
        Ok(image)
    }

    fn plain_bytes(&mut self, value: &Const) -> Outcome<Vec<u8>> {
        let (Initializer { mut bytes, relocations }, size) = (self.initializer(value)?, self.size_of(value.ty)?);
        if !relocations.is_empty() || size > MAX_IMAGE {
            unsupported!(self, "reading a `{}` as another type at compile time", value.ty);
        }
        self.count_steps(size)?;
        bytes.resize(size as usize, 0);
        Ok(bytes)
    }

    fn encode(&mut self, value: &Const, at: u64, image: &mut Initializer) -> Outcome<()> {
        let layout = self.layout(value.ty)?;
        let number = match (&value.data, &layout.repr) {
            _ if layout.size == 0 => return Ok(()),
            (Data::Undefined, _) => return Ok(()),
            (Data::Repeat(each), _) if self.initializer(each)? == Initializer::default() => return Ok(()),
            (&Data::Pointer(Address { base: Base::Zero, offset }), _) => offset.into(),
            (&Data::Pointer(address), _) => {
                if value.ty.innermost().as_pointer().is_some_and(|pointer| pointer.space.is_some()) {
                    unsupported!(self, "an initial value that points into a named address space");
                }
                let target = self.link_target(address.base)?;
                image.relocations.push(Relocation { offset: at, target, addend: address.offset as i64 });
                return Ok(());
            }
            (Data::Variant(index, field), &Repr::Union { tag, payload }) => {
                if let Some((_, offset)) = tag {
                    self.variant_tag(value.ty, *index).and_then(|tag| self.encode(&tag, at + offset, image))?;
                }
                return self.encode(field, at + payload, image);
            }
            (_, Repr::Bits { .. }) => {
                let bits = Type::unsigned(self.bit_size(value.ty)?);
                self.bit_cast(value.clone().into(), bits)?.as_int().cloned().unwrap_or_default()
            }
            (Data::Parts(_) | Data::Repeat(_), repr) => {
                for (index, part) in (0..).zip(self.parts(&value.clone().into())?) {
                    if let (Some((_, Some(offset))), Some(part)) = (repr.part(index), part.known()) {
                        self.encode(&part, at + offset, image)?;
                    }
                }
                return Ok(());
            }
            (data, _) => {
                self.require_runtime_type(value.ty)?;
                self.scalar_bits(value.ty, data)?.unwrap_or_default()
            }
        };
        let (sign, bytes) =
            IntType { signed: false, bits: layout.size as u32 * 8, alias: None }.wrap(number).to_bytes_le();
        if sign != Sign::NoSign {
            if at > MAX_IMAGE {
                fail!(self, UnsupportedLimit, "an initial value has more than {MAX_IMAGE} bytes");
            }
            let range = at as usize..at as usize + bytes.len();
            image.bytes.resize(image.bytes.len().max(range.end), 0);
            image.bytes[range].copy_from_slice(&bytes);
        }
        Ok(())
    }

    fn decode(&mut self, bytes: &[u8], ty: Type) -> Outcome<Const> {
        let layout = self.layout(ty)?;
        self.require_runtime_type(ty)?;
        match layout.repr {
            Repr::Fields(_) | Repr::Elements { .. } => {
                let mut parts = self.parts(&Const::undefined(ty).into())?;
                for (index, part) in (0..).zip(&mut parts) {
                    if let Some((ty, Some(offset))) = layout.repr.part(index) {
                        *part = self.decode(&bytes[offset as usize..], ty)?.into();
                    }
                }
                Ok(Const::parts(ty, parts.iter().filter_map(Val::known)))
            }
            Repr::Union { tag: None, .. } if !self.shape(ty)?.fields.is_empty() => {
                let fields = &self.shape(ty)?.fields;
                let sizes = fields.iter().map(|field| self.size_of(field.ty)).collect::<Outcome<Vec<_>>>()?;
                let largest = (0..sizes.len()).max_by_key(|&index| sizes[index]).unwrap_or(0);
                Ok(Const { ty, data: Data::Variant(largest, self.decode(bytes, fields[largest].ty)?.into()) })
            }
            Repr::Union { .. } => unsupported!(self, "making a `{ty}` from bytes at compile time"),
            _ => {
                let bits = IntType { signed: false, bits: self.bit_size(ty)?, alias: None };
                let number = bits.wrap(BigInt::from_bytes_le(Sign::Plus, &bytes[..layout.size as usize]));
                let value = self.bit_cast(Const::int(TypeKind::Int(bits).into(), number).into(), ty)?;
                self.known(value)
            }
        }
    }
}
