//! Operands, and the bits that stand for a value outside the function.

use std::sync::Arc;

use ptxlens_ir::{self as ir, Linkage, Space, Symbol, Value};
use ptxlens_lowering::{Int, Kind, Scalar, integer};
use ptxlens_source::{Code, Site};

use super::{Lowerer, Parts, abi};
use crate::faults::{Outcome, fail, unsupported};
use crate::module::{aliasee, symbol};
use crate::tree::{Declared, Expression, Header, Operand};
use crate::types::{Shape, Type, space_of};
use crate::variables::reference;

/// The most numbers and pointers in one value.
const MAX_SCALARS: u64 = 16384;

/// `ty` is a number or a pointer.
pub(super) fn kind_of(ty: Type, at: Site) -> Outcome<Kind> {
    match ty.shape {
        Shape::Int(bits @ ..=integer::MAX_BITS) => Ok(Kind::Int(bits)),
        Shape::Float(float) => Ok(Kind::Float(float)),
        Shape::Pointer(space) if space == 0 || space_of(space).is_some() => Ok(Kind::Pointer),
        _ => unsupported(at, format!("the type `{ty}`")),
    }
}

pub(super) fn kinds_of(ty: Type, at: Site) -> Outcome<Vec<Kind>> {
    check_type(ty, at)?;
    ty.leaves().into_iter().map(|leaf| kind_of(leaf, at)).collect()
}

/// Fails if a value of the type is too large to be held in registers.
pub fn check_type(ty: Type, at: Site) -> Outcome<()> {
    match ty.scalars {
        ..=MAX_SCALARS => Ok(()),
        _ => fail(Code::UnsupportedLimit, at, format!("a value of `{ty}` has more than {MAX_SCALARS} parts")),
    }
}

/// The space of a pointer whose bits are not those of its generic address.
pub(super) fn window_of(ty: Type) -> Option<Space> {
    ty.address_space().and_then(space_of).filter(|&space| space != Space::Global)
}

impl Lowerer<'_> {
    pub(super) fn value(&mut self, operand: &Operand) -> Outcome<Parts> {
        let (ty, at) = (operand.ty, operand.at);
        check_type(ty, at)?;
        Ok(match &operand.value {
            Expression::Local(name) => self.values[name].clone(),
            Expression::Global(header) => vec![Scalar::Pointer(self.address_of(header, at)?)],
            Expression::Bits(words) => vec![match kind_of(ty, at)? {
                Kind::Float(float) => Scalar::Float(float, self.b.constant(float.held_as(), words[0])),
                kind => Int::from_words(&mut self.b, kind.bits(), |index| words[index]).into(),
            }],
            // Each use of the IR's undefined value may differ, which would spread to bits that are packed beside it.
            Expression::Zero | Expression::Undefined => {
                ty.leaves().into_iter().map(|leaf| self.zero(leaf, at)).collect::<Outcome<_>>()?
            }
            Expression::Bytes(bytes) => {
                bytes.iter().map(|&byte| Int::constant(&mut self.b, 8, byte.into()).into()).collect()
            }
            Expression::Members(members) => {
                members.iter().map(|member| self.value(member)).collect::<Outcome<Vec<_>>>()?.concat()
            }
            Expression::Splat(lane) => vec![self.scalar(lane)?; ty.scalars as usize],
            Expression::Computed(operation) => self.operation(operation, ty)?,
        })
    }

    pub(super) fn zero(&mut self, ty: Type, at: Site) -> Outcome<Scalar> {
        let zero = Scalar::from_fn(kind_of(ty, at)?, |part| self.b.constant(part, 0));
        let Some(space) = window_of(ty) else { return Ok(zero) };
        let offset = self.b.constant(ir::Type::I64, 0);
        Ok(Scalar::Pointer(self.b.from_space(space, offset)))
    }

    /// Of an operand that is a number or a pointer.
    pub(super) fn scalar(&mut self, operand: &Operand) -> Outcome<Scalar> {
        kind_of(operand.ty, operand.at)?;
        Ok(self.value(operand)?.swap_remove(0))
    }

    pub(super) fn int(&mut self, operand: &Operand) -> Outcome<Int> {
        let scalar = self.scalar(operand)?;
        Ok(self.bits_of(&scalar, operand.ty))
    }

    pub(super) fn pointer(&mut self, operand: &Operand) -> Outcome<Value> {
        self.scalar(operand).map(|pointer| pointer.value())
    }

    /// The symbol of a function. One of libdevice's that the file only declares comes from the built-in library.
    pub(super) fn function_symbol(&self, header: &Header, at: Site) -> Outcome<Symbol> {
        Ok(match &header.what {
            _ if header.name.starts_with("@llvm.") => return crate::faults::invalid(at, "an intrinsic has no address"),
            Declared::Function { prototype, .. }
                if header.linkage == Linkage::Extern && header.name.starts_with("@__nv_") =>
            {
                Symbol::library(&header.name[1..], &abi::signature(prototype, at)?)
            }
            _ => symbol(self.db, self.file, header.name, header.linkage),
        })
    }

    fn address_of(&mut self, header: &Arc<Header>, at: Site) -> Outcome<Value> {
        let header = aliasee(self.db, self.file, header)?;
        Ok(match reference(self.db, self.file, &header, at)? {
            Some(variable) => self.b.global_address(variable.symbol, variable.space, variable.align),
            None => self.b.function_address(self.function_symbol(&header, at)?),
        })
    }

    /// A scalar as memory and other functions hold it.
    pub(super) fn exported(&mut self, scalar: &Scalar, ty: Type) -> Scalar {
        match window_of(ty) {
            Some(space) => Int::new(64, self.b.to_space(space, scalar.value())).into(),
            None => scalar.clone(),
        }
    }

    /// The kind of what [`Self::exported`] gives.
    pub(super) fn exported_kind(ty: Type, at: Site) -> Outcome<Kind> {
        kind_of(ty, at).map(|kind| if window_of(ty).is_some() { Kind::Int(64) } else { kind })
    }

    /// The reverse of [`Self::exported`].
    pub(super) fn imported(&mut self, scalar: Scalar, ty: Type) -> Scalar {
        let Some(space) = ty.address_space().and_then(space_of) else { return scalar };
        let offset = scalar.to_bits(&mut self.b).low();
        Scalar::Pointer(self.b.from_space(space, offset))
    }

    pub(super) fn bits_of(&mut self, scalar: &Scalar, ty: Type) -> Int {
        self.exported(scalar, ty).to_bits(&mut self.b)
    }

    /// The bits are cut to the width of `ty`, or extended with zeros.
    pub(super) fn of_bits(&mut self, bits: &Int, ty: Type) -> Outcome<Scalar> {
        let kind = Self::exported_kind(ty, self.b.site())?;
        let scalar = Scalar::from_bits(&mut self.b, kind, bits);
        Ok(self.imported(scalar, ty))
    }

    /// The bits of a number, pointer or vector, cut into integers of the widths given.
    pub(super) fn packed(&mut self, parts: &[Scalar], ty: Type, widths: impl IntoIterator<Item = u32>) -> Vec<Int> {
        let bits: Vec<Int> = parts.iter().map(|part| self.bits_of(part, ty.lane())).collect();
        integer::regroup(&mut self.b, &bits, widths)
    }

    /// The reverse of [`Self::packed`].
    pub(super) fn unpacked(&mut self, bits: &[Int], ty: Type) -> Outcome<Parts> {
        let widths = kinds_of(ty, self.b.site())?.into_iter().map(Kind::bits);
        integer::regroup(&mut self.b, bits, widths).iter().map(|lane| self.of_bits(lane, ty.lane())).collect()
    }
}
