//! How arguments and results are passed. Kernels and `callconv(.c)` follow zig; the rest is ours to choose.

use ptxlens_ir::{Builder, Param, Signature, Space, Type as IrType, Value};
use ptxlens_lowering::{Float, Int, Kind, Scalar, integer};

use super::memory::{Place, Where};
use super::value::Val;
use super::{Outcome, Sema};
use crate::model::{Convention, Pointer, Repr, Type, TypeKind};

#[derive(Clone, Copy)]
pub enum Passing {
    Nothing,
    Register(IrType, Kind),
    /// A `noalias` pointer to global memory, which is also its generic address and so can say `restrict`.
    Restricted,
    /// Its pointer and its length, apart, so that the pointer's space can be followed into the callee.
    Slice,
    /// The address of a copy that nothing changes.
    Reference,
    Bytes(u32, u32),
}

impl Sema<'_> {
    fn result_passing(&mut self, ty: Type, convention: Convention) -> Outcome<Passing> {
        let layout = self.layout(ty)?;
        Ok(match layout.repr {
            _ if layout.size == 0 => Passing::Nothing,
            Repr::Scalar(Kind::Float(Float::Half)) if convention != Convention::Auto => Passing::Bytes(2, 2),
            Repr::Scalar(kind @ Kind::Int(_)) if let Some(register) = IrType::int_of_size(layout.size as u32) => {
                Passing::Register(register, kind)
            }
            Repr::Scalar(kind) if let (Some(register), 0..=8) = (kind.parts().next(), layout.size) => {
                Passing::Register(register, kind)
            }
            _ => Passing::Bytes(self.frame_bytes(ty)?, layout.align),
        })
    }

    pub(super) fn passing(&mut self, ty: Type, convention: Convention, is_noalias: bool) -> Outcome<Passing> {
        let is_global = ty.as_pointer().is_some_and(|pointer| pointer.space == Some(Space::Global));
        Ok(match self.result_passing(ty, convention)? {
            Passing::Register(..) if is_global && is_noalias && convention == Convention::Kernel => Passing::Restricted,
            Passing::Bytes(..) if convention == Convention::Auto && ty.is_slice() => Passing::Slice,
            Passing::Bytes(..) if convention == Convention::Auto => Passing::Reference,
            Passing::Bytes(size, _) if convention == Convention::Kernel => {
                Passing::Bytes(size, self.llvm_alignment(ty)?)
            }
            passing => passing,
        })
    }

    /// A kernel's parameter is aligned as the type that zig gives LLVM is. That has no `align`, and is packed where a
    /// field is out of place or a union needs padding.
    fn llvm_alignment(&mut self, ty: Type) -> Outcome<u32> {
        let layout = self.layout(ty)?;
        match layout.repr {
            Repr::Elements { element, .. } if ty.lanes().is_none() => self.llvm_alignment(element),
            Repr::Fields(ref fields) => {
                let mut align = 1;
                for &(field, offset) in fields {
                    let Some(offset) = offset.filter(|_| self.size_of(field) != Ok(0)) else { continue };
                    let own = crate::with_stack(|| self.llvm_alignment(field))?;
                    if own > layout.align || !offset.is_multiple_of(own.into()) {
                        return Ok(1);
                    }
                    align = align.max(own);
                }
                Ok(align)
            }
            Repr::Union { tag, .. } => {
                let (mut most_aligned, mut largest) = (None::<(Type, u32)>, 0);
                for field in &self.shape(ty)?.fields {
                    let own = self.layout(field.ty)?;
                    let align = field.align.unwrap_or(own.align);
                    if own.size > 0 && most_aligned.is_none_or(|(_, best)| align > best) {
                        most_aligned = Some((field.ty, align));
                    }
                    largest = largest.max(own.size);
                }
                let whole = if tag.is_some() { largest } else { layout.size };
                let payload = most_aligned.map(|found| found.0).filter(|&field| self.size_of(field) == Ok(whole));
                let parts = payload.into_iter().chain(tag.map(|tag| tag.0));
                parts.map(|part| self.llvm_alignment(part)).try_fold(1, |most, own| Ok(most.max(own?)))
            }
            _ => Ok(layout.align),
        }
    }

    fn is_signed(&mut self, ty: Type) -> Outcome<bool> {
        let ty = if ty.container().is_some() { self.shape(ty)?.tag.unwrap_or(ty) } else { ty };
        Ok(ty.as_int().is_some_and(|int| int.signed))
    }

    pub(super) fn params_for(&mut self, ty: Type, passing: Passing, is_noalias: bool) -> Outcome<Vec<Param>> {
        Ok(match passing {
            Passing::Nothing => Vec::new(),
            Passing::Register(register, _) => {
                vec![Param::Scalar {
                    ty: register,
                    signed: self.is_signed(ty)?,
                    restrict: is_noalias && register == IrType::Ptr,
                }]
            }
            Passing::Restricted => vec![Param::Scalar { ty: IrType::Ptr, signed: false, restrict: true }],
            Passing::Slice => {
                let first = if self.pointer_of(ty)?.space.is_some() { IrType::I64 } else { IrType::Ptr };
                vec![Param::scalar(first), Param::scalar(IrType::I64)]
            }
            Passing::Reference => vec![Param::scalar(IrType::Ptr)],
            Passing::Bytes(size, align) => vec![Param::bytes(size, align)],
        })
    }

    pub(super) fn result_param(&mut self, ty: Type, convention: Convention) -> Outcome<Option<Param>> {
        self.result_passing(ty, convention)
            .and_then(|passing| self.params_for(ty, passing, false))
            .map(|mut params| params.pop())
    }

    fn send(&mut self, value: Val, passing: Passing) -> Outcome<Vec<Value>> {
        match passing {
            Passing::Nothing => Ok(Vec::new()),
            Passing::Register(register, Kind::Int(_)) => {
                let (int, signed) = (self.int(&value)?, self.is_signed(value.ty)?);
                Ok(vec![integer::resize(&mut self.b, &int, register.bits(), signed).low()])
            }
            Passing::Register(..) => Ok(vec![self.register(&value)?]),
            Passing::Restricted => Ok(vec![self.pointee(&value).and_then(|place| self.address(&place))?]),
            Passing::Slice => self.parts(&value)?.iter().map(|part| self.register(part)).collect(),
            Passing::Reference | Passing::Bytes(..) => Ok(vec![self.address(&Place::holding(value))?]),
        }
    }

    pub(super) fn receive(&mut self, ty: Type, passing: Passing, values: &[Value]) -> Outcome<Val> {
        Ok(match passing {
            Passing::Nothing => self.only_value(ty)?.into(),
            Passing::Register(register, Kind::Int(bits)) => {
                Val::scalar(ty, integer::resize(&mut self.b, &Int::new(register.bits(), values[0]), bits, false))
            }
            Passing::Register(_, kind) => Val::scalar(ty, Scalar::new(kind, values[0])),
            Passing::Restricted => self.pointer_from(ty, values[0]),
            Passing::Slice => {
                let types = self.parts(&crate::model::Const::undefined(ty).into())?;
                let part = |(part, &value): (Val, &Value)| {
                    Ok(Val::scalar(part.ty, Scalar::new(self.kind_of(part.ty)?, value)))
                };
                let parts = types.into_iter().zip(values).map(part).collect::<Outcome<_>>()?;
                self.assemble(ty, parts)?
            }
            Passing::Reference => {
                self.layout(ty).and_then(|layout| self.read_inside(values[0], layout.align, 0, ty))?
            }
            Passing::Bytes(_, align) => self.read_inside(values[0], align, 0, ty)?,
        })
    }

    pub(super) fn emit_call(
        &mut self,
        convention: Convention,
        values: Vec<Val>,
        result: Type,
        call: impl FnOnce(&mut Builder, Signature, &[Value]) -> Option<Value>,
    ) -> Outcome<Val> {
        let mut signature = Signature { params: Vec::new(), result: self.result_param(result, convention)? };
        let slot = signature
            .returns_bytes()
            .then(|| self.temporary(result).and_then(|slot| self.address(&slot)))
            .transpose()?;
        let mut args = Vec::from_iter(slot);
        for value in values {
            let passing = self.passing(value.ty, convention, false)?;
            signature.params.extend(self.params_for(value.ty, passing, false)?);
            args.extend(self.send(value, passing)?);
        }
        let returned = call(&mut self.b, signature, &args).or(slot);
        if *result == TypeKind::NoReturn {
            return self.unreachable();
        }
        self.result_passing(result, convention).and_then(|passing| self.receive(result, passing, returned.as_slice()))
    }

    pub(super) fn emit_return(&mut self, value: Val, convention: Convention) -> Outcome<()> {
        let returned = match self.result_passing(value.ty, convention)? {
            Passing::Bytes(..) => {
                let place = Place { pointer: Pointer::to(value.ty), at: Where::Runtime(self.b.param(0)) };
                self.store(&place, value).map(|()| None)?
            }
            passing => self.send(value, passing)?.pop(),
        };
        self.b.ret(returned);
        Ok(())
    }
}
