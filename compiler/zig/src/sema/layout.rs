//! Sizes, alignments and offsets, as zig has them for `nvptx64`.

use std::cmp::Reverse;
use std::sync::Arc;

use ptxlens_lowering::{Float, Kind, integer};

use super::{Outcome, Sema, queries};
use crate::model::{Layout, Pointer, Repr, Shape, Type, TypeKind};
use crate::syntax::tree::{ContainerKind, Packing, PointerSize};

/// Sums of a few sizes cannot overflow.
const MAX_SIZE: u64 = 1 << 48;

fn atom(size: u64) -> Layout {
    Layout { size, align: size.max(1) as u32, repr: Repr::Atom }
}

fn scalar(kind: Kind) -> Layout {
    let bytes = kind.bits().div_ceil(8);
    let align = bytes.next_power_of_two().min(16);
    let repr = if (1..=integer::MAX_BITS).contains(&kind.bits()) { Repr::Scalar(kind) } else { Repr::Atom };
    Layout { size: bytes.next_multiple_of(align).into(), align, repr }
}

impl Sema<'_> {
    pub(super) fn layout(&mut self, ty: Type) -> Outcome<Arc<Layout>> {
        if let Some(layout) = self.layouts.get(&ty) {
            return Ok(layout.clone());
        }
        let layout = match *ty {
            TypeKind::Declared(_) => self.depend_on(queries::layout(self.db, self.unit, ty))?.clone(),
            _ => Arc::new(crate::with_stack(|| self.lay_out(ty))?),
        };
        if layout.size > MAX_SIZE {
            fail!(self, UnsupportedLimit, "`{ty}` is larger than any device's memory");
        }
        self.layouts.insert(ty, layout.clone());
        Ok(layout)
    }

    pub(super) fn size_of(&mut self, ty: Type) -> Outcome<u64> {
        Ok(self.layout(ty)?.size)
    }

    /// What a pointer promises of its address.
    pub(super) fn alignment_of(&mut self, pointer: &Pointer) -> Outcome<u32> {
        pointer.align.map_or_else(|| Ok(self.layout(pointer.pointee)?.align), Ok)
    }

    fn lay_out(&mut self, ty: Type) -> Outcome<Layout> {
        Ok(match *ty {
            TypeKind::Void | TypeKind::NoReturn | TypeKind::Null | TypeKind::Undefined => atom(0),
            TypeKind::AnyOpaque | TypeKind::Function(_) => atom(1),
            TypeKind::Type | TypeKind::ComptimeInt | TypeKind::ComptimeFloat | TypeKind::EnumLiteral => atom(8),
            TypeKind::Bool => scalar(Kind::Int(1)),
            TypeKind::Int(int) => scalar(Kind::Int(int.bits)),
            TypeKind::Float(16) => scalar(Kind::Float(Float::Half)),
            TypeKind::Float(32) => scalar(Kind::Float(Float::Single)),
            TypeKind::Float(64) => scalar(Kind::Float(Float::Double)),
            TypeKind::Float(_) => Layout { align: 8, ..atom(16) },
            TypeKind::ErrorSet(_) | TypeKind::InferredErrors => scalar(Kind::Int(16)),
            TypeKind::Pointer(ref pointer) if pointer.size == PointerSize::Slice => {
                self.sequence(&[pointer.with_size(PointerSize::Many).into(), Type::usize()], &[0, 1])?
            }
            TypeKind::Pointer(ref pointer) => scalar(pointer.space.map_or(Kind::Pointer, |_| Kind::Int(64))),
            TypeKind::Array { len, element, ref sentinel } => {
                let Layout { size: stride, align, .. } = *self.layout(element)?;
                let count = len.saturating_add(sentinel.is_some().into());
                Layout { size: stride.saturating_mul(count), align, repr: Repr::Elements { element, count, stride } }
            }
            TypeKind::Vector { len: count, element } => {
                let (width, stride) = (self.bit_size(element)?, self.size_of(element)?);
                let size = if count == 0 { 0 } else { (count * u64::from(width)).div_ceil(8).next_power_of_two() };
                let repr = match u64::from(width) == stride * 8 {
                    true => Repr::Elements { element, count, stride },
                    false => Repr::Bits { element, count, width },
                };
                Layout { size, align: size.clamp(1, 1 << 29) as u32, repr }
            }
            TypeKind::Optional(payload) if payload.spares_zero() => (*self.layout(payload)?).clone(),
            TypeKind::Optional(payload) => self.sequence(&[payload, Type::bool()], &[0, 1])?,
            TypeKind::ErrorUnion { errors, payload } => {
                let order = if self.layout(payload)?.align >= 2 { [0, 1] } else { [1, 0] };
                self.sequence(&[payload, errors], &order)?
            }
            TypeKind::Declared(_) | TypeKind::Anonymous(_) => self.lay_out_container(ty)?,
        })
    }

    fn sequence(&mut self, types: &[Type], order: &[usize]) -> Outcome<Layout> {
        let fields = types.iter().map(|&ty| Ok((ty, self.layout(ty)?.align))).collect::<Outcome<Vec<_>>>()?;
        self.placed(&fields, order)
    }

    /// The fields that `order` leaves out take no room.
    fn placed(&mut self, fields: &[(Type, u32)], order: &[usize]) -> Outcome<Layout> {
        let mut places: Vec<_> = fields.iter().map(|field| (field.0, None)).collect();
        let (mut end, mut align) = (0u64, 1);
        for &index in order {
            let offset = end.next_multiple_of(fields[index].1.into());
            places[index].1 = Some(offset);
            (end, align) = ((offset + self.size_of(fields[index].0)?).min(2 * MAX_SIZE), align.max(fields[index].1));
        }
        Ok(Layout { size: end.next_multiple_of(align.into()), align, repr: Repr::Fields(places) })
    }

    pub(super) fn lay_out_container(&mut self, ty: Type) -> Outcome<Layout> {
        let shape = self.shape(ty)?;
        if shape.kind == ContainerKind::Opaque {
            return Ok(atom(1));
        }
        if let Some(tag) = shape.tag.filter(|_| shape.kind == ContainerKind::Enum || shape.packing == Packing::Packed) {
            return Ok((*self.layout(tag)?).clone());
        }
        let mut fields = Vec::new();
        for field in &shape.fields {
            let natural = if field.is_comptime { 1 } else { self.layout(field.ty)?.align };
            fields.push((field.ty, field.align.unwrap_or(natural)));
        }
        if shape.kind == ContainerKind::Union {
            return self.lay_out_union(shape, &fields);
        }
        let mut order: Vec<usize> = (0..fields.len()).filter(|&index| !shape.fields[index].is_comptime).collect();
        if shape.kind == ContainerKind::Struct && shape.packing == Packing::Auto {
            order.sort_by_key(|&index| Reverse(fields[index].1));
        }
        self.placed(&fields, &order)
    }

    fn lay_out_union(&mut self, shape: &Shape, fields: &[(Type, u32)]) -> Outcome<Layout> {
        let (mut size, mut align) = (0, 1);
        for &(ty, field_align) in fields {
            (size, align) = (size.max(self.size_of(ty)?), align.max(field_align));
        }
        let (mut tag, mut payload) = (None, 0);
        if let Some(ty) = shape.tag {
            let own = self.layout(ty)?;
            let offset = if own.align >= align { 0 } else { size.next_multiple_of(own.align.into()) };
            payload = if own.align >= align { own.size.next_multiple_of(align.into()) } else { 0 };
            (tag, size, align) = (Some((ty, offset)), (payload + size).max(offset + own.size), align.max(own.align));
        }
        Ok(Layout { size: size.next_multiple_of(align.into()), align, repr: Repr::Union { tag, payload } })
    }

    /// The bits that a value has in a packed container, or to `@bitCast`.
    pub(super) fn bit_size(&mut self, ty: Type) -> Outcome<u32> {
        let bits = match *ty {
            TypeKind::Bool => 1,
            TypeKind::Int(int) => int.bits.into(),
            TypeKind::Float(bits) => bits.into(),
            _ if let Some((element, len)) = ty.as_sequence() => len.saturating_mul(self.bit_size(element)?.into()),
            _ if ty.is_packed() || ty.is(ContainerKind::Enum) => {
                return self.tag_type(ty).and_then(|tag| self.bit_size(tag));
            }
            _ => self.size_of(ty)? * 8,
        };
        u32::try_from(bits).or_else(|_| fail!(self, UnsupportedLimit, "`{ty}` has too many bits to count"))
    }

    pub(super) fn is_comptime_only(&mut self, ty: Type) -> Outcome<bool> {
        match *ty {
            TypeKind::Declared(_) => self.depend_on(queries::is_comptime_only(self.db, self.unit, ty)).copied(),
            _ => self.holds_comptime_only(ty, &mut Vec::new()),
        }
    }

    /// `seen` ends the search where a container points at its own kind.
    pub(super) fn holds_comptime_only(&mut self, ty: Type, seen: &mut Vec<Type>) -> Outcome<bool> {
        let inner = match ty.kind() {
            TypeKind::Type | TypeKind::ComptimeInt | TypeKind::ComptimeFloat | TypeKind::EnumLiteral => {
                return Ok(true);
            }
            TypeKind::Null | TypeKind::Undefined | TypeKind::Function(_) => return Ok(true),
            TypeKind::Pointer(pointer) => match &*pointer.pointee {
                TypeKind::Function(function) => return Ok(function.is_generic()),
                _ => vec![pointer.pointee],
            },
            TypeKind::Array { element: inner, .. }
            | TypeKind::Optional(inner)
            | TypeKind::ErrorUnion { payload: inner, .. } => vec![*inner],
            TypeKind::Declared(_) | TypeKind::Anonymous(_) if !seen.contains(&ty) => {
                seen.push(ty);
                self.count_steps(seen.len() as u64)?;
                self.shape(ty)?.fields.iter().filter(|field| !field.is_comptime).map(|field| field.ty).collect()
            }
            _ => return Ok(false),
        };
        for ty in inner {
            if crate::with_stack(|| self.holds_comptime_only(ty, seen))? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
