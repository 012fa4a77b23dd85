//! Initialising objects in place.

use ptxlens_ir::{self as ir, BinaryOp, Condition, Value};

use super::places::align_at;
use super::{Lowerer, Place};
use crate::model::{Element, Expr, ExprKind, Type};
use crate::sema::Res;

impl Lowerer<'_> {
    /// Evaluates the prvalue `init` into `place`.
    pub(super) fn initialize(&mut self, init: &Expr, place: Place) -> Res<()> {
        self.within(init, |lowerer| match &*init.kind {
            ExprKind::Aggregate { zeroed, elements } => {
                if *zeroed {
                    let size = lowerer.data_size(init.ty)?;
                    lowerer.builder.zero(place.address, size, place.align);
                }
                elements.iter().try_for_each(|element| lowerer.element(element, place))
            }
            ExprKind::CopyOf(source) => {
                lowerer.note_access(source);
                lowerer.place(source).and_then(|source| lowerer.copy(place, source, init.ty))
            }
            _ if init.ty.is_scalar() => lowerer.value(init).map(|value| lowerer.store_as(place, value, init.ty)),
            ExprKind::Retype(inner) => lowerer.initialize(inner, place),
            ExprKind::Comma(first, last) => lowerer.effect(first).and_then(|()| lowerer.initialize(last, place)),
            ExprKind::Conditional(test, then, otherwise) => {
                lowerer.either(test, [then, otherwise], |lowerer, arm| lowerer.initialize(arm, place))
            }
            ExprKind::Let { values, body } => lowerer.with_values(values, |lowerer| lowerer.initialize(body, place)),
            ExprKind::Statements(statements, Some(last)) => {
                lowerer.statement_expression(statements, |lowerer| lowerer.initialize(last, place))
            }
            ExprKind::RegisterVector(register) => {
                for (offset, axis) in [(0, "x"), (4, "y"), (8, "z")] {
                    let value = lowerer.builder.special_register(&format!("{register}.{axis}"), ir::Type::I32);
                    let part = lowerer.part(place, offset);
                    lowerer.store(part, value);
                }
                Ok(())
            }
            _ => lowerer.initialize_by_call(init, place),
        })
    }

    /// A callee takes its result to be a whole object of its own: aligned, and with padding that it may write.
    fn initialize_by_call(&mut self, call: &Expr, place: Place) -> Res<()> {
        let has_padding = u64::from(self.data_size(call.ty)?) < self.cx.size_of(call.ty)?
            && matches!(*call.kind, ExprKind::Call { .. });
        if (has_padding || place.align < self.cx.align_of(call.ty)?) && self.cx.is_trivially_copyable(call.ty)? {
            let whole = self.temporary(call.ty)?;
            self.call(call, Some(whole.address))?;
            return self.copy(place, whole, call.ty);
        }
        self.call(call, Some(place.address)).map(drop)
    }

    /// The bytes that belong to an object even when it is a base of another.
    fn data_size(&self, ty: Type) -> Res<u32> {
        let size = ty.as_class().map_or_else(|| self.cx.size_of(ty), |class| Ok(self.cx.layout(class)?.data_size))?;
        u32::try_from(size).or_else(|_| self.here().unsupported("initialising or copying an object of over 4 GiB"))
    }

    pub(super) fn copy(&mut self, to: Place, from: Place, ty: Type) -> Res<()> {
        let size = self.data_size(ty)?;
        self.builder.copy(to.address, from.address, size, to.align.min(from.align), to.volatile || from.volatile);
        Ok(())
    }

    fn element(&mut self, element: &Element, object: Place) -> Res<()> {
        let outer = self.this;
        if element.sees_object {
            self.this = Some(object.address);
        }
        let first = Place { bits: element.bits, ..self.part(object, element.offset) };
        let outcome = match element.count {
            1 => self.initialize(&element.init, first),
            count => {
                let stride = self.cx.size_of(element.init.ty)?;
                let align = align_at(first.align, stride);
                self.for_each(first.address, count, stride as i64, |lowerer, address| {
                    lowerer.full_expression(|lowerer| lowerer.initialize(&element.init, Place::new(address, align)))
                })
            }
        };
        self.this = outer;
        outcome
    }

    /// A loop over `count` addresses, `stride` bytes apart.
    pub(super) fn for_each(
        &mut self,
        first: Value,
        count: u64,
        stride: i64,
        body: impl FnOnce(&mut Self, Value) -> Res<()>,
    ) -> Res<()> {
        let [zero, one, count, stride] =
            [0, 1, count, stride as u64].map(|bits| self.builder.constant(ir::Type::I64, bits));
        let [header, inside, after] = [(); 3].map(|()| self.builder.create_block());
        let counter = self.builder.create_variable(ir::Type::I64);
        self.builder.set(counter, zero);
        self.builder.jump(header);
        self.builder.switch_to(header);
        let index = self.builder.get(counter);
        let remains = self.builder.compare(Condition::ULt, index, count);
        self.builder.branch(remains, inside, after);
        self.builder.switch_to(inside);
        let bytes = self.builder.binary(BinaryOp::Mul, index, stride);
        let address = self.builder.ptr_add(first, bytes);
        body(self, address)?;
        let next = self.builder.binary(BinaryOp::Add, index, one);
        self.builder.set(counter, next);
        self.builder.jump(header);
        self.builder.switch_to(after);
        Ok(())
    }
}
