//! Blocks, local variables and assignments.

use super::control::LabelKind;
use super::memory::{Place, Where};
use super::scope::Deferred;
use super::value::{Held, Val};
use super::{Outcome, Sema, Stop};
use crate::model::{Base, Const, Pointer, Shape, Type, TypeKind};
use crate::syntax::tree::{Arithmetic, Expr, ExprKind, Ident, Operator, Target, Variable};

fn is_discard(expr: &Expr) -> bool {
    matches!(*expr.kind, ExprKind::Primitive(word) if word == "_")
}

const STEPS_PER_FAULT: u32 = 2000;

impl<'db> Sema<'db> {
    pub(super) fn block(&mut self, label: Option<Ident>, statements: &'db [Expr], want: Option<Type>) -> Outcome<Val> {
        let body = |sema: &mut Self| {
            let defers = sema.frame.defers.len();
            let outcome = sema.scoped(|sema| {
                statements.iter().try_for_each(|statement| sema.tolerantly(statement))?;
                sema.run_defers(defers, None)
            });
            sema.frame.defers.truncate(defers);
            outcome.map(Val::from)
        };
        if label.is_some() { self.labelled(LabelKind::Block, label, want, body) } else { body(self) }
    }

    /// For the editor, a statement that fails only leaves its names without values.
    fn tolerantly(&mut self, statement: &'db Expr) -> Outcome<()> {
        match self.statement(statement) {
            Err(Stop::Failed(_) | Stop::Unknown) if self.is_observed() => {
                if let ExprKind::Declare(variable, _) = &*statement.kind {
                    self.bind_failed(variable);
                }
                // A compiler stops at the first fault, so a loop that has one may well never end.
                self.steps = self.steps.saturating_add(STEPS_PER_FAULT);
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn bind_failed(&mut self, variable: &'db Variable) {
        match variable.ty.as_ref().map(|ty| self.type_expr(ty).and_then(|ty| self.temporary(ty))) {
            Some(Ok(place)) => self.bind(variable.name, place),
            _ => self.frame.locals.push((variable.name.name, None)),
        }
    }

    pub(super) fn statement(&mut self, statement: &'db Expr) -> Outcome<()> {
        let value = self.expr(statement, None)?;
        if *value.ty != TypeKind::Void {
            let ty = value.ty;
            self.at(statement.at, |sema| fail!(sema, TypeInvalid, "this `{ty}` is not used; `_ =` discards it"))?;
        }
        Ok(())
    }

    /// Runs what was deferred since there were `since` of them. With an error, that takes in `errdefer`.
    pub(super) fn run_defers(&mut self, since: usize, error: Option<&Val>) -> Outcome<()> {
        let all = self.frame.defers.clone();
        let outcome = all.iter().enumerate().skip(since).rev().try_for_each(|(index, deferred)| {
            self.frame.defers.truncate(index);
            self.scoped(|sema| {
                if let (Some(capture), Some(error)) = (deferred.capture, error) {
                    sema.bind_value(capture.name, error.clone());
                }
                if deferred.on_error && error.is_none() { Ok(()) } else { sema.statement(deferred.body) }
            })
        });
        self.frame.defers = all;
        outcome
    }

    /// A statement that is no expression.
    pub(super) fn effect(&mut self, statement: &'db Expr) -> Outcome<()> {
        match &*statement.kind {
            &ExprKind::Defer { on_error, capture, ref body } => {
                self.frame.defers.push(Deferred { on_error, capture, body });
                Ok(())
            }
            ExprKind::Declare(variable, value) => self.declare_from(variable, value),
            ExprKind::Assign(None, target, value) => self.assign_to(target, value),
            ExprKind::Assign(Some(operator), target, value) => {
                let place = self.place(target)?;
                let old = self.load(&place)?;
                let want = match operator {
                    Operator::Arithmetic(Arithmetic::Add(_) | Arithmetic::Sub(_)) if old.ty.as_pointer().is_some() => {
                        Type::usize()
                    }
                    _ => old.ty,
                };
                let new = self.operate(*operator, old, value, Some(want))?;
                self.coerce(new, place.ty()).and_then(|new| self.store(&place, new))
            }
            ExprKind::Destructure(targets, value) => self.destructure(targets, value),
            _ => self.statement(statement),
        }
    }

    fn assign_to(&mut self, target: &'db Expr, value: &'db Expr) -> Outcome<()> {
        match &*value.kind {
            ExprKind::Name(_) if is_discard(target) => self.place(value).map(drop),
            _ if is_discard(target) => self.expr(value, None).map(drop),
            _ => self.assign(target, value),
        }
    }

    fn declare_from(&mut self, variable: &'db Variable, value: &'db Expr) -> Outcome<()> {
        let ty = variable.ty.as_ref().map(|written| self.type_expr(written)).transpose()?;
        let value = match (&*value.kind, ty) {
            (&ExprKind::Container(index), None) => self.container(index, variable.name.name)?.into(),
            _ if variable.is_comptime => self.constant(value, ty)?.into(),
            (_, Some(ty)) => self.typed(value, ty)?,
            (_, None) => self.expr(value, None)?,
        };
        self.declare(variable, value)
    }

    fn declare(&mut self, variable: &'db Variable, value: Val) -> Outcome<()> {
        if let Some(space) = &variable.space {
            let advice = "a local variable has no address space of its own; declare it in a container";
            self.at(space.at, |sema| fail!(sema, SpaceMismatch, "{advice}"))?;
        }
        let align = variable.align.as_ref().map(|written| self.alignment(written)).transpose()?;
        let (ty, name) = (value.ty, variable.name);
        let pointer = Pointer { align, ..Pointer::to(ty) };
        let is_scattered =
            matches!(value.held, Held::Parts(_)) && (ty.container().is_some() || matches!(*ty, TypeKind::Array { .. }));
        let mut place = self.at(name.at, |sema| match value.known() {
            _ if variable.is_const && align.is_none() && !is_scattered => Ok(Place::holding(value)),
            Some(known) if variable.is_const => {
                let aligned = sema.aligned_constant(known, align)?;
                Ok(Place { pointer, at: Where::Known(Base::Constant(aligned.into()).start()) })
            }
            _ if !variable.is_const && (variable.is_comptime || sema.is_comptime) => {
                sema.known(value).map(|known| sema.cell(pointer, known))
            }
            _ if sema.is_comptime_only(ty)? => {
                fail!(
                    sema,
                    TypeInvalid,
                    "a variable of type `{ty}` must be `const` or `comptime`; give it a run-time type"
                )
            }
            _ => {
                let slot = sema.slot(pointer, name.name)?;
                sema.store(&slot, value)?;
                match variable.is_const && align.is_none() {
                    true => Ok(Place::holding(Val { ty, held: Held::Memory(sema.address(&slot)?) })),
                    false => Ok(slot),
                }
            }
        })?;
        place.pointer.is_const = variable.is_const;
        self.bind(name, place);
        Ok(())
    }

    /// A constant is as aligned as its type, so this one is wrapped in a struct that asks for more.
    fn aligned_constant(&mut self, value: Const, align: Option<u32>) -> Outcome<Const> {
        let mut shape = Shape::tuple([value.ty]);
        shape.fields[0].align = align;
        Ok(Const::parts(TypeKind::Anonymous(shape).into(), [value]))
    }

    fn destructure(&mut self, targets: &'db [Target], value: &'db Expr) -> Outcome<()> {
        if let ExprKind::Init(None, entries) = &*value.kind
            && entries.len() == targets.len()
            && entries.iter().all(|entry| entry.0.is_none())
        {
            return targets.iter().zip(entries).try_for_each(|(target, (_, value))| match target {
                Target::New(variable) => self.declare_from(variable, value),
                Target::Existing(target) => self.assign_to(target, value),
            });
        }
        let place = |target: &'db Target| match target {
            Target::Existing(target) if !is_discard(target) => self.place(target).map(Some),
            _ => Ok(None),
        };
        let places = targets.iter().map(place).collect::<Outcome<Vec<_>>>()?;
        let is_comptime = targets.iter().any(|target| matches!(target, Target::New(variable) if variable.is_comptime));
        let mut types = Vec::new();
        for (target, place) in targets.iter().zip(&places) {
            types.push(match target {
                Target::New(variable) => variable.ty.as_ref().map(|written| self.type_expr(written)).transpose()?,
                Target::Existing(_) => place.as_ref().map(Place::ty),
            });
        }
        let is_chosen = matches!(*value.kind, ExprKind::Block(..) | ExprKind::If(_) | ExprKind::Switch(_));
        let want = is_chosen.then(|| Type::pattern(&types));
        let whole = if is_comptime { self.constant(value, want)?.into() } else { self.expr(value, want)? };
        let elements = self.each_element(&whole)?;
        if elements.len() != targets.len() {
            fail!(self, TypeMismatch, "`{}` has {} elements, not {}", whole.ty, elements.len(), targets.len());
        }
        for (((target, place), element), ty) in targets.iter().zip(places).zip(elements).zip(types) {
            if let Target::New(variable) = target {
                self.coerce_to_any(element, ty).and_then(|element| self.declare(variable, element))?;
            } else if let Some(place) = place {
                self.coerce(element, place.ty()).and_then(|element| self.store(&place, element))?;
            }
        }
        Ok(())
    }
}
