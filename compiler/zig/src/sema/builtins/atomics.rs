//! The atomic builtins.

use ptxlens_ir::{BinaryOp, Scope, Type as IrType, Value};
use ptxlens_lowering::atomic::{self, Order, Ordering, Update};
use ptxlens_lowering::{Int, Kind, Scalar};

use super::Use;
use crate::model::{Const, Type};
use crate::sema::value::Val;
use crate::sema::{Outcome, Sema};
use crate::syntax::tree::{Expr, PointerSize};

impl<'db> Sema<'db> {
    pub(super) fn atomic(&mut self, Use { name, args, .. }: Use<'db>) -> Outcome<Option<Val>> {
        if !name.starts_with("atomic") && !name.starts_with("cmpxchg") {
            return Ok(None);
        }
        if self.is_comptime {
            unsupported!(self, "an atomic operation at compile time");
        }
        let ty = self.type_expr(&args[0])?;
        let (address, register) = (self.atomic_address(&args[1], ty, name != "atomicLoad")?, self.atomic_register(ty)?);
        let options = self.options;
        Ok(Some(match name {
            "atomicLoad" => {
                let order = self.order(&args[2], Scope::Sys)?;
                let value = atomic::load(&mut self.b, options, order, address, register);
                self.of_register(value, ty)?
            }
            "atomicStore" => {
                let (value, order) = (self.atomic_operand(&args[2], ty)?, self.order(&args[3], Scope::Sys)?);
                atomic::store(&mut self.b, options, order, address, value);
                ().into()
            }
            "atomicRmw" => {
                let (how, operand, order) =
                    (self.update(&args[2], ty)?, self.atomic_operand(&args[3], ty)?, self.order(&args[4], Scope::Gpu)?);
                let old = atomic::update(&mut self.b, options, order, how, address, operand);
                self.of_register(old, ty)?
            }
            _ => {
                let values = [self.atomic_operand(&args[2], ty)?, self.atomic_operand(&args[3], ty)?];
                let (order, _) = (self.order(&args[4], Scope::Sys)?, self.order(&args[5], Scope::Sys)?);
                let (old, is_done) = atomic::compare_exchange(&mut self.b, options, order, address, values);
                let old = self.of_register(old, ty)?;
                self.branch(Val::condition(is_done), Some(ty.optional()), |sema, is_done| {
                    if is_done { Ok(Const::null().into()) } else { sema.wrap(old.clone(), ty.optional()) }
                })?
            }
        }))
    }

    fn atomic_address(&mut self, written: &'db Expr, ty: Type, is_written: bool) -> Outcome<Value> {
        self.enter(written, |sema| {
            let value = sema.expr(written, None)?;
            let (pointer, natural) = (sema.pointer_of(value.ty)?, sema.layout(ty)?.align);
            let is_single = matches!(pointer.size, PointerSize::One | PointerSize::C) && pointer.bits.is_none();
            if !is_single
                || !sema.is_compatible(pointer.pointee, ty)?
                || pointer.is_const && is_written
                || sema.alignment_of(pointer)? < natural
            {
                fail!(sema, TypeMismatch, "expected a pointer to one `{ty}` that can be changed, found `{}`", value.ty);
            }
            sema.pointee(&value).and_then(|place| sema.address(&place))
        })
    }

    fn atomic_register(&mut self, ty: Type) -> Outcome<IrType> {
        let (kind, size) = (self.kind_of(ty)?, self.size_of(ty)?);
        let register =
            if matches!(kind, Kind::Int(_)) { IrType::int_of_size(size as u32) } else { kind.parts().next() };
        register.map_or_else(|| fail!(self, TypeMismatch, "`{ty}` is too wide for an atomic operation"), Ok)
    }

    fn atomic_operand(&mut self, written: &'db Expr, ty: Type) -> Outcome<Value> {
        let (value, register) = (self.typed(written, ty)?, self.atomic_register(ty)?);
        if register.is_int() {
            self.resized(&value, register.bits()).map(|int| int.low())
        } else {
            self.register(&value)
        }
    }

    fn of_register(&mut self, value: Value, ty: Type) -> Outcome<Val> {
        let (kind, register) = (self.kind_of(ty)?, self.b.type_of(value));
        Ok(Val::scalar(
            ty,
            if register.is_int() {
                Scalar::from_bits(&mut self.b, kind, &Int::new(register.bits(), value))
            } else {
                Scalar::new(kind, value)
            },
        ))
    }

    fn order(&mut self, written: &'db Expr, scope: Scope) -> Outcome<Order> {
        let ordering = match self.choice(written, "AtomicOrder")?.as_str() {
            "acquire" => Ordering::Acquire,
            "release" => Ordering::Release,
            "acq_rel" => Ordering::AcquireRelease,
            "seq_cst" => Ordering::Sequential,
            _ => Ordering::Relaxed,
        };
        Ok(Order { ordering, scope })
    }

    fn update(&mut self, written: &'db Expr, ty: Type) -> Outcome<Update> {
        let (name, signed) = (self.choice(written, "AtomicRmwOp")?, ty.as_int().is_some_and(|int| int.signed));
        let kind = self.kind_of(ty)?;
        if ty.is_integer() && u64::from(kind.bits()) != self.size_of(ty)? * 8 && name != "Xchg" {
            unsupported!(self, "atomic arithmetic on a `{ty}`");
        }
        Ok(match (name.as_str(), kind) {
            ("Xchg", _) => Update::Exchange,
            ("Add", Kind::Float(float)) => Update::Float(float, BinaryOp::FAdd),
            ("Sub", Kind::Float(float)) => Update::Float(float, BinaryOp::FSub),
            ("Min", Kind::Float(float)) => Update::Float(float, BinaryOp::FMin),
            ("Max", Kind::Float(float)) => Update::Float(float, BinaryOp::FMax),
            _ if !ty.is_integer() && !ty.is_packed() => fail!(self, TypeMismatch, "`.{name}` cannot take a `{ty}`"),
            ("Add", _) => Update::Add,
            ("Sub", _) => Update::Sub,
            ("And", _) => Update::And,
            ("Nand", _) => Update::Nand,
            ("Or", _) => Update::Or,
            ("Xor", _) => Update::Xor,
            ("Min", _) => {
                if signed {
                    Update::SMin
                } else {
                    Update::UMin
                }
            }
            _ => {
                if signed {
                    Update::SMax
                } else {
                    Update::UMax
                }
            }
        })
    }
}
