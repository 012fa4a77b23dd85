//! `@memcpy`, `@memmove`, `@memset` and `@prefetch`.

use ptxlens_ir::BinaryOp;
use ptxlens_lowering::memory::{self, Run};

use super::Use;
use crate::model::{Address, Base};
use crate::sema::memory::{Place, Where};
use crate::sema::value::Val;
use crate::sema::{Outcome, Sema};
use crate::syntax::tree::Expr;

impl<'db> Sema<'db> {
    pub(super) fn on_memory(&mut self, Use { name, args, .. }: Use<'db>) -> Outcome<Option<Val>> {
        match name {
            "memcpy" | "memmove" => self.copy(args, name == "memmove")?,
            "memset" => self.set(args)?,
            "prefetch" => _ = self.expr(&args[0], None)?,
            _ => return Ok(None),
        }
        Ok(Some(().into()))
    }

    /// The first element that a pointer to several leads to, and how many there are.
    fn run_at(&mut self, written: &'db Expr, is_written: bool) -> Outcome<(Place, Option<Val>)> {
        self.enter(written, |sema| {
            let mut value = sema.expr(written, None)?;
            if sema.pointer_of(value.ty)?.is_const && is_written {
                fail!(sema, TypeInvalid, "`{}` cannot be written through", value.ty);
            }
            if sema.pointer_of(value.ty)?.pointee.is(crate::syntax::tree::ContainerKind::Tuple)
                && sema.length(&value)?.is_some()
                && !value.ty.is_slice()
            {
                let elements = sema.each_element(&value)?;
                let array = sema.peer_type(&elements)?.array(elements.len() as u64);
                value = sema.listed(array, elements).and_then(|array| sema.pointer_to(Place::holding(array)))?;
            }
            sema.sliceable(Place::holding(value)).map(|(first, len, _)| (first, len))
        })
    }

    /// The elements of a compile-time variable, where the destination is one.
    fn cells_of(&mut self, first: &Place, len: &Val) -> Outcome<Option<Vec<Place>>> {
        let (Where::Known(Address { base: Base::Cell(_), .. }), Some(len)) = (&first.at, len.as_int()) else {
            return Ok(None);
        };
        let len = u64::try_from(len).unwrap_or(u64::MAX);
        self.count_steps(len)?;
        (0..len).map(|index| self.advance(first.clone(), &Val::usize(index))).collect::<Outcome<_>>().map(Some)
    }

    fn copy(&mut self, args: &'db [Expr], may_overlap: bool) -> Outcome<()> {
        let ((to, room), (from, count)) = (self.run_at(&args[0], true)?, self.run_at(&args[1], false)?);
        if let Some((a, b)) =
            room.as_ref().and_then(Val::as_int).zip(count.as_ref().and_then(Val::as_int)).filter(|(a, b)| a != b)
        {
            fail!(self, TypeMismatch, "the destination has {a} elements, and the source {b}");
        }
        let Some(len) = count.clone().filter(Val::is_known).or(room).or(count) else {
            fail!(self, TypeMismatch, "neither pointer has a length")
        };
        if len.as_int().is_some_and(|len| len.bits() == 0) {
            return Ok(());
        }
        if let Some(cells) = self.cells_of(&to, &len)? {
            let read = |index| {
                self.advance(from.clone(), &Val::usize(index))
                    .and_then(|place| self.load(&place))
                    .and_then(|value| self.coerce(value, to.ty()))
            };
            let values = (0..cells.len() as u64).map(read).collect::<Outcome<Vec<_>>>()?;
            return cells.iter().zip(values).try_for_each(|(cell, value)| self.store(cell, value));
        }
        self.require_runtime("a copy to run-time memory")?;
        if !self.is_compatible(from.ty(), to.ty())? {
            if from.ty().is_number() && len.is_known() && matches!(from.at, Where::Known(_)) {
                unsupported!(self, "a copy that converts its elements");
            }
            return self.mismatch(from.ty(), to.ty());
        }
        let (len, stride) = (self.register(&len)?, self.size_of(to.ty())?);
        let length = match self.b.as_constant(len) {
            Some(len) => self.b.constant(ptxlens_ir::Type::I64, len.wrapping_mul(stride)),
            None => self.b.binary_constant(BinaryOp::Mul, len, stride),
        };
        let mut align = self.alignment_of(&to.pointer)?.min(self.alignment_of(&from.pointer)?);
        align = crate::sema::memory::aligned_at(align, self.b.as_constant(length).unwrap_or(stride));
        let run = Run { length, align, volatile: to.pointer.is_volatile || from.pointer.is_volatile };
        let (to, from) = (self.address(&to)?, self.address(&from)?);
        (if may_overlap { memory::move_bytes } else { memory::copy })(&mut self.b, to, from, run);
        Ok(())
    }

    fn set(&mut self, args: &'db [Expr]) -> Outcome<()> {
        let (first, Some(len)) = self.run_at(&args[0], true)? else {
            fail!(self, TypeMismatch, "the destination has no length")
        };
        let value = self.typed(&args[1], first.ty())?;
        if let Some(cells) = self.cells_of(&first, &len)? {
            return cells.iter().try_for_each(|cell| self.store(cell, value.clone()));
        }
        self.require_runtime("a write to run-time memory")?;
        let (address, len, align) = (self.address(&first)?, self.register(&len)?, self.alignment_of(&first.pointer)?);
        self.fill(address, len, align, first.pointer.is_volatile, &value)
    }
}
