//! Temporaries, and the destructors that run when an expression or a scope ends.

use std::rc::Rc;

use ptxlens_ir::{self as ir, Param, Value};

use super::Lowerer;
use crate::model::{Expr, ExprKind, Item, Type};
use crate::sema::Res;

#[derive(Clone, Copy)]
pub(super) struct Cleanup {
    address: Value,
    ty: Type,
    /// A destructor's own cleanup: the members and bases, but not the object again.
    members_only: bool,
    /// For a temporary in a conditional operand, whether it was made.
    guard: Option<ir::Variable>,
}

impl Cleanup {
    pub fn object(address: Value, ty: Type) -> Self {
        Self { address, ty, members_only: false, guard: None }
    }

    pub fn members(address: Value, class: Item) -> Self {
        Self { members_only: true, ..Self::object(address, Type::of_class(class)) }
    }
}

/// The temporary that a reference initialised by `init` binds to, and so keeps alive.
pub(super) fn bound_temporary(init: &Expr) -> Option<*const ExprKind> {
    match &*init.kind {
        ExprKind::Materialize(_) => Some(Rc::as_ptr(&init.kind)),
        ExprKind::AddressOf(inner)
        | ExprKind::Retype(inner)
        | ExprKind::Cast(inner)
        | ExprKind::Field { base: inner, .. }
        | ExprKind::Comma(_, inner) => bound_temporary(inner),
        ExprKind::Deref(pointer) if matches!(*pointer.kind, ExprKind::Retype(_)) => bound_temporary(pointer),
        _ => None,
    }
}

impl Lowerer<'_> {
    /// Puts the prvalue `value` in a new temporary, which `expr` stands for.
    pub(super) fn materialize(&mut self, expr: &Expr, value: &Expr) -> Res<Value> {
        let place = self.temporary(value.ty)?;
        self.initialize(value, place)?;
        if self.cx.needs_destruction(value.ty)? {
            let mut cleanup = Cleanup::object(place.address, value.ty);
            cleanup.guard = (self.conditional_depth > 0).then(|| self.raised_guard());
            if self.extended.0 == Some(Rc::as_ptr(&expr.kind)) {
                self.extended.1 = Some(cleanup);
            } else {
                self.cleanups.push(cleanup);
            }
        }
        Ok(place.address)
    }

    /// A flag that is false from the function's entry and true from here.
    fn raised_guard(&mut self) -> ir::Variable {
        let (guard, current) = (self.builder.create_variable(ir::Type::I1), self.builder.current_block());
        for (block, raised) in [(self.entry, 0), (current, 1)] {
            self.builder.switch_to(block);
            let value = self.builder.constant(ir::Type::I1, raised);
            self.builder.set(guard, value);
        }
        guard
    }

    /// Lowers something whose temporaries or variables die at its end.
    pub(super) fn full_expression<T>(&mut self, lower: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let (depth, conditional_depth) = (self.cleanups.len(), std::mem::take(&mut self.conditional_depth));
        let outcome = lower(self)?;
        self.unwind_to(depth)?;
        self.cleanups.truncate(depth);
        self.conditional_depth = conditional_depth;
        Ok(outcome)
    }

    /// Runs the cleanups above `depth`, which stay in place for other paths.
    pub(super) fn unwind_to(&mut self, depth: usize) -> Res<()> {
        for index in (depth..self.cleanups.len()).rev() {
            let cleanup = self.cleanups[index];
            let after = cleanup.guard.map(|guard| {
                let (made, [inside, after]) = (self.builder.get(guard), [(); 2].map(|()| self.builder.create_block()));
                self.builder.branch(made, inside, after);
                self.builder.switch_to(inside);
                let lowered = self.builder.constant(ir::Type::I1, 0);
                self.builder.set(guard, lowered);
                after
            });
            match cleanup.ty.as_class().filter(|_| cleanup.members_only) {
                Some(class) => self.destroy_members(cleanup.address, class)?,
                None => self.destroy(cleanup.address, cleanup.ty)?,
            }
            if let Some(after) = after {
                self.builder.jump(after);
                self.builder.switch_to(after);
            }
        }
        Ok(())
    }

    pub(super) fn destroy(&mut self, address: Value, ty: Type) -> Res<()> {
        if !self.cx.needs_destruction(ty)? {
            return Ok(());
        }
        if let Some(class) = ty.as_class() {
            let Some(destructor) = self.cx.special_members(class)?.destructor else {
                return self.destroy_members(address, class);
            };
            let symbol = self.callee_symbol(destructor)?;
            self.builder.call(
                symbol,
                ir::Signature { params: vec![Param::scalar(ir::Type::Ptr)], result: None },
                &[address],
            );
            return Ok(());
        }
        let (size, stride) = (self.cx.size_of(ty)?, self.cx.size_of(ty.innermost())?);
        let last = self.builder.ptr_offset(address, size as i64 - stride as i64);
        self.for_each(last, size / stride, -(stride as i64), |lowerer, element| {
            lowerer.destroy(element, ty.innermost())
        })
    }

    fn destroy_members(&mut self, address: Value, class: Item) -> Res<()> {
        if self.cx.layout(class)?.is_union {
            return Ok(());
        }
        for part in self.cx.parts(class)?.into_iter().rev() {
            if self.cx.needs_destruction(part.ty)? {
                let address = self.builder.ptr_offset(address, part.offset as i64);
                crate::with_stack(|| self.destroy(address, part.ty))?;
            }
        }
        Ok(())
    }
}
