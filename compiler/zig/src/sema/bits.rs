//! Values as runs of bits: `@bitCast`, and the fields of packed containers.

use num_bigint::BigInt;
use ptxlens_lowering::{Int, Scalar, integer};

use super::memory::{Place, Where};
use super::value::Val;
use super::{Outcome, Sema};
use crate::model::{Address, Base, Const, Data, IntType, Pointer, Repr, Type, TypeKind};
use crate::real;
use crate::syntax::tree::{ContainerKind, Packing};

fn unsigned(bits: u32) -> IntType {
    IntType { signed: false, bits, alias: None }
}

impl Sema<'_> {
    pub(super) fn bit_cast(&mut self, value: Val, to: Type) -> Outcome<Val> {
        let from = value.ty;
        for ty in [from, to] {
            let is_loose =
                ty.container().is_some_and(|(kind, packing)| packing == Packing::Auto && kind != ContainerKind::Enum);
            if is_loose || self.is_comptime_only(ty)? {
                fail!(self, TypeMismatch, "`{ty}` has no fixed bits to cast");
            }
        }
        let widths = (self.bit_size(from)?, self.bit_size(to)?);
        if widths.0 != widths.1 {
            fail!(self, TypeMismatch, "`{from}` has {} bits, and `{to}` has {}", widths.0, widths.1);
        }
        if value.is_undefined() {
            return Ok(Const::undefined(to).into());
        }
        if self.has_fields(from)? || self.has_fields(to)? {
            let place = self.in_memory(Place::holding(value))?;
            let align = Some(self.layout(from)?.align);
            return self.load(&Place { pointer: Pointer { align, ..Pointer::to(to) }, at: place.at });
        }
        let mut leaves = Vec::new();
        self.leaves(value, &mut leaves)?;
        self.rebuilt(&leaves, 0, to)
    }

    fn has_fields(&mut self, ty: Type) -> Outcome<bool> {
        match ty.as_sequence() {
            Some((element, _)) => self.has_fields(element),
            None => Ok(matches!(self.layout(ty)?.repr, Repr::Fields(_) | Repr::Union { .. })),
        }
    }

    /// The scalars that have bits, lowest first.
    fn leaves(&mut self, value: Val, leaves: &mut Vec<Val>) -> Outcome<()> {
        if value.ty.as_sequence().is_some() {
            return self.elements(&value)?.into_iter().try_for_each(|element| self.leaves(element, leaves));
        }
        leaves.extend((self.bit_size(value.ty)? > 0).then_some(value));
        Ok(())
    }

    /// The value of type `to` whose bits are those of `leaves` from `skip` on.
    fn rebuilt(&mut self, leaves: &[Val], skip: u32, to: Type) -> Outcome<Val> {
        let (mut lane, mut count) = (to, 1);
        while let Some((element, len)) = lane.as_sequence() {
            (lane, count) = (element, len.saturating_mul(count));
        }
        self.count_steps(count)?;
        let width = self.bit_size(lane)?;
        let mut lanes = Vec::new();
        if let Some(number) = self.known_bits(leaves)?.or((width == 0).then_some(BigInt::ZERO)) {
            for index in 0..count {
                let bits = unsigned(width).wrap(&number >> (u64::from(skip) + index * u64::from(width)));
                lanes.push(self.of_known_bits(bits, lane)?.into());
            }
        } else {
            let (kind, ints) =
                (self.kind_of(lane)?, leaves.iter().map(|leaf| self.int(leaf)).collect::<Outcome<Vec<_>>>()?);
            let widths = (skip > 0).then_some(skip).into_iter().chain((0..count).map(|_| width));
            for int in integer::regroup(&mut self.b, &ints, widths).iter().skip((skip > 0).into()) {
                lanes.push(Val::scalar(lane, Scalar::from_bits(&mut self.b, kind, int)));
            }
        }
        self.regrouped(&mut lanes.into_iter(), to)
    }

    fn regrouped(&mut self, lanes: &mut impl Iterator<Item = Val>, ty: Type) -> Outcome<Val> {
        let Some((element, len)) = ty.as_sequence() else {
            return Ok(lanes.next().unwrap_or(Const::undefined(ty).into()));
        };
        let elements = (0..len).map(|_| self.regrouped(lanes, element)).collect::<Outcome<_>>()?;
        self.assemble(ty, elements)
    }

    /// What is undefined counts as zeros.
    fn known_bits(&mut self, leaves: &[Val]) -> Outcome<Option<BigInt>> {
        let mut number = BigInt::ZERO;
        for leaf in leaves.iter().rev() {
            let bits = match leaf.data() {
                Some(&Data::Pointer(Address { base: Base::Zero, offset })) => offset.into(),
                None | Some(Data::Pointer(_)) => return Ok(None),
                Some(data) => self.scalar_bits(leaf.ty, data)?.unwrap_or_default(),
            };
            let width = self.bit_size(leaf.ty)?;
            self.count_steps(number.bits() / 1024)?;
            number = number << width | unsigned(width).wrap(bits);
        }
        Ok(Some(number))
    }

    fn of_known_bits(&mut self, bits: BigInt, ty: Type) -> Outcome<Const> {
        let low = u128::try_from(&bits).unwrap_or_default();
        let data = match *ty {
            TypeKind::Void => Data::Nothing,
            TypeKind::Bool => Data::Bool(low != 0),
            TypeKind::Int(int) => Data::Int(int.wrap(bits)),
            TypeKind::Float(_) => return Ok(real::rounded(ty, real::from_bits(ty, low))),
            _ if ty.is_packed() => Data::Int(bits),
            _ if ty.is(ContainerKind::Enum) => self.tag_type(ty).and_then(|tag| self.of_known_bits(bits, tag))?.data,
            _ if ty.innermost().as_pointer().is_some() => Data::Pointer(Base::Zero.start().plus(low as u64)),
            _ => unsupported!(self, "making a `{ty}` from bits at compile time"),
        };
        Ok(Const { ty, data })
    }

    pub(super) fn extract_bits(&mut self, whole: &Val, offset: u32, ty: Type) -> Outcome<Val> {
        if whole.is_undefined() {
            return Ok(Const::undefined(ty).into());
        }
        let mut leaves = Vec::new();
        self.leaves(whole.clone(), &mut leaves)?;
        self.rebuilt(&leaves, offset, ty)
    }

    /// `whole` is an unsigned integer.
    pub(super) fn insert_bits(&mut self, whole: Val, offset: u32, value: Val) -> Outcome<Val> {
        let (end, width) = (offset + self.bit_size(value.ty)?, self.bit_size(whole.ty)?);
        let below = self.extract_bits(&whole, 0, Type::unsigned(offset))?;
        let above = self.extract_bits(&whole, end, Type::unsigned(width.saturating_sub(end)))?;
        self.pack(whole.ty, vec![below, value, above])
    }

    /// A packed value whose fields are these, lowest first.
    pub(super) fn pack(&mut self, ty: Type, fields: Vec<Val>) -> Outcome<Val> {
        let mut leaves = Vec::new();
        for field in fields {
            self.leaves(field, &mut leaves)?;
        }
        for leaf in leaves.iter_mut().filter(|leaf| leaf.is_undefined()) {
            *leaf = Const::int(Type::unsigned(self.bit_size(leaf.ty)?), 0).into();
        }
        self.rebuilt(&leaves, 0, ty)
    }

    /// The place of some of the bits of a packed container or vector.
    pub(super) fn bits_place(&mut self, whole: Place, offset: u32, ty: Type) -> Outcome<Place> {
        if let Where::Value(value) = &whole.at {
            return self.extract_bits(value, offset, ty).map(Place::holding);
        }
        let (host, start) = match whole.pointer.bits {
            Some(range) => (range.host, range.offset),
            None => (self.bit_size(whole.ty())?, 0),
        };
        let bits = Some(crate::model::BitRange { host, offset: start + offset });
        let align = Some(self.alignment_of(&whole.pointer)?);
        Ok(Place { pointer: Pointer { pointee: ty, bits, align, ..whole.pointer }, at: whole.at })
    }

    /// An integer of another width, cut or extended as its own sign says.
    pub(super) fn resized(&mut self, value: &Val, bits: u32) -> Outcome<Int> {
        let (int, signed) = (self.int(value)?, value.ty.as_int().is_some_and(|int| int.signed));
        Ok(integer::resize(&mut self.b, &int, bits, signed))
    }
}
