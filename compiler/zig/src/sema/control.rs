//! Branches, and the ways out of a block. Each way out leaves its block of IR open until all are known, because their
//! common type is not known before. Where there is just one, its value stays as known as it was.

use ptxlens_ir::Block;
use ptxlens_lowering::Scalar;
use ptxlens_source::{Name, Site};

use super::memory::Place;
use super::value::{Held, Val};
use super::{Outcome, Sema, Stop, reached};
use crate::model::{Repr, Type, TypeKind};
use crate::syntax::tree::{Branch, Capture, Expr, Ident, If};

pub struct Exit {
    pub block: Block,
    pub value: Val,
    site: Site,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LabelKind {
    Function,
    Block,
    Loop,
    /// With the type of its operand.
    Switch(Type),
}

pub struct Label {
    kind: LabelKind,
    name: Option<Name>,
    want: Option<Type>,
    /// How many deferred statements are outside it.
    defers: usize,
    breaks: Vec<Exit>,
    pub continues: Vec<Exit>,
}

/// The condition of an `if` or a `while`, and what its branches may capture.
pub struct Test {
    pub holds: Val,
    subject: Place,
}

impl<'db> Sema<'db> {
    pub(super) fn exit(&mut self, value: Val) -> Exit {
        Exit { block: self.b.current_block(), value, site: self.b.site() }
    }

    /// The exit at the end of `step`, if control gets there.
    pub(super) fn exit_of(&mut self, step: impl FnOnce(&mut Self) -> Outcome<Val>) -> Outcome<Option<Exit>> {
        Ok(reached(step(self))?.map(|value| self.exit(value)))
    }

    pub(super) fn merge(&mut self, mut exits: Vec<Exit>, want: Option<Type>) -> Outcome<Val> {
        if exits.len() <= 1 {
            let exit = exits.pop().ok_or(Stop::Diverged)?;
            self.b.switch_to(exit.block);
            return Ok(exit.value);
        }
        let want = want.filter(|want| want.as_pattern().is_none());
        let ty = want.map_or_else(|| self.peer_type(exits.iter().map(|exit| &exit.value)), Ok)?;
        let layout = self.layout(ty)?;
        if layout.size > 0 && self.is_comptime_only(ty)? {
            fail!(
                self,
                TypeNotConstant,
                "a `{ty}` cannot depend on a run-time condition; give the result a run-time type"
            );
        }
        let kind = if let Repr::Scalar(kind) = layout.repr { Some(kind) } else { None };
        let variables: Vec<_> =
            kind.iter().flat_map(|kind| kind.parts()).map(|ty| self.b.create_variable(ty)).collect();
        let slot = (kind.is_none() && layout.size > 0).then(|| self.temporary(ty)).transpose()?;
        let (join, site) = (self.b.create_block(), self.b.site());
        for exit in exits {
            self.b.switch_to(exit.block);
            self.b.set_site(exit.site);
            let value = self.coerce(exit.value, ty)?;
            if let Some(slot) = &slot {
                self.store(slot, value)?;
            } else if kind.is_some() {
                let scalar = self.scalar(&value)?;
                variables.iter().zip(scalar.parts()).for_each(|(&variable, &part)| self.b.set(variable, part));
            }
            self.b.jump(join);
        }
        self.b.set_site(site);
        self.b.switch_to(join);
        match (kind, slot) {
            (Some(kind), _) => {
                let mut parts =
                    variables.into_iter().map(|variable| self.b.get(variable)).collect::<Vec<_>>().into_iter();
                Ok(Val::scalar(ty, Scalar::from_fn(kind, |ty| parts.next().unwrap_or_else(|| self.b.undef(ty)))))
            }
            (_, Some(slot)) => self.address(&slot).and_then(|address| self.read_inside(address, layout.align, 0, ty)),
            _ => self.only_value(ty).map(Val::from),
        }
    }

    /// Calls `arm` for each way that the condition can go.
    pub(super) fn branch(
        &mut self,
        condition: Val,
        want: Option<Type>,
        mut arm: impl FnMut(&mut Self, bool) -> Outcome<Val>,
    ) -> Outcome<Val> {
        let mut arm = |sema: &mut Self, holds| arm(sema, holds).and_then(|value| sema.coerce_to_any(value, want));
        if let Some(holds) = self.decided(&condition)? {
            return arm(self, holds);
        }
        let mut exits = Vec::new();
        for (block, holds) in self.fork(&condition)?.into_iter().zip([true, false]) {
            self.b.switch_to(block);
            exits.extend(self.conditionally(|sema| sema.exit_of(|sema| arm(sema, holds)))?);
        }
        self.merge(exits, want)
    }

    /// A condition's value if it is known, as it must be at compile time.
    pub(super) fn decided(&self, condition: &Val) -> Outcome<Option<bool>> {
        match condition.held {
            Held::Known(_) if condition.is_undefined() => fail!(self, TypeInvalid, "this condition is undefined"),
            Held::Known(_) => Ok(condition.as_bool()),
            _ => self.require_runtime("a condition on a run-time value").map(|()| None),
        }
    }

    /// The blocks for true and for false.
    pub(super) fn fork(&mut self, condition: &Val) -> Outcome<[Block; 2]> {
        let (condition, blocks) = (self.register(condition)?, [(); 2].map(|()| self.b.create_block()));
        self.b.branch(condition, blocks[0], blocks[1]);
        Ok(blocks)
    }

    /// `and` and `or`. `decisive` is the value of the left side that makes the right needless.
    pub(super) fn logical(&mut self, decisive: bool, left: &'db Expr, right: &'db Expr) -> Outcome<Val> {
        let (left, mut is_decided) = (self.typed(left, Type::bool())?, false);
        let value = self.branch(left, Some(Type::bool()), |sema, holds| match holds == decisive {
            true => Ok(decisive.into()),
            false => sema.typed(right, Type::bool()).inspect(|right| is_decided = right.as_bool() == Some(decisive)),
        })?;
        Ok(if is_decided { decisive.into() } else { value })
    }

    pub(super) fn test(&mut self, condition: &'db Expr, then: &Branch, otherwise: Option<&Branch>) -> Outcome<Test> {
        let is_fallible = otherwise.is_some_and(|otherwise| !otherwise.captures.is_empty());
        if then.captures.is_empty() && !is_fallible {
            return self.typed(condition, Type::bool()).map(|holds| Test { holds, subject: Place::holding(().into()) });
        }
        let subject = self.subject(condition, then.captures.iter().any(|capture| capture.is_pointer))?;
        self.enter(condition, |sema| {
            if is_fallible { sema.require_error_union(subject.ty()) } else { sema.require_optional(subject.ty()) }?;
            let holds = sema.load(&subject).and_then(|value| sema.is_present(&value))?;
            Ok(Test { holds, subject })
        })
    }

    /// What captures are taken from: the place itself if any is a pointer, and else a copy.
    pub(super) fn subject(&mut self, expr: &'db Expr, by_pointer: bool) -> Outcome<Place> {
        if by_pointer { self.place(expr) } else { self.expr(expr, None).map(Place::holding) }
    }

    pub(super) fn capture(&mut self, capture: Capture, place: Place) -> Outcome<()> {
        if capture.name.name != "_" {
            let value =
                self.at(
                    capture.name.at,
                    |sema| if capture.is_pointer { sema.pointer_to(place) } else { sema.load(&place) },
                )?;
            self.bind_value(capture.name, value);
        }
        Ok(())
    }

    pub(super) fn bind_test(&mut self, test: &Test, holds: bool, captures: &[Capture]) -> Outcome<()> {
        let Some(&capture) = captures.first() else { return Ok(()) };
        let place = match holds {
            true => self.payload_place(test.subject.clone())?,
            false => Place::holding(self.load(&test.subject).and_then(|value| self.error_of(&value))?),
        };
        self.capture(capture, place)
    }

    /// A branch's value. A missing `else` gives `void`.
    pub(super) fn arm(
        &mut self,
        test: &Test,
        holds: bool,
        branch: Option<&'db Branch>,
        want: Option<Type>,
    ) -> Outcome<Val> {
        let Some(branch) = branch else { return Ok(().into()) };
        self.scoped(|sema| {
            sema.bind_test(test, holds, &branch.captures)?;
            sema.wanted(&branch.body, want)
        })
    }

    pub(super) fn wanted(&mut self, expr: &'db Expr, want: Option<Type>) -> Outcome<Val> {
        want.map_or_else(|| Ok(None), |ty| self.typed(expr, ty).map(Some))?.map_or_else(|| self.expr(expr, None), Ok)
    }

    pub(super) fn if_expr(&mut self, syntax: &'db If, want: Option<Type>) -> Outcome<Val> {
        let test = self.test(&syntax.condition, &syntax.then, syntax.otherwise.as_ref())?;
        let arm = |sema: &mut Self, holds| {
            sema.arm(&test, holds, if holds { Some(&syntax.then) } else { syntax.otherwise.as_ref() }, want)
        };
        self.at(syntax.condition.at, |sema| sema.branch(test.holds.clone(), want, arm))
    }

    /// Does `body` as something that `break` or `return` can leave.
    pub(super) fn labelled(
        &mut self,
        kind: LabelKind,
        name: Option<Ident>,
        want: Option<Type>,
        body: impl FnOnce(&mut Self) -> Outcome<Val>,
    ) -> Outcome<Val> {
        let (name, defers) = (name.map(|name| name.name), self.frame.defers.len());
        self.frame.labels.push(Label { kind, name, want, defers, breaks: Vec::new(), continues: Vec::new() });
        let end = self.exit_of(|sema| body(sema).and_then(|value| sema.coerce_to_any(value, want)));
        let mut exits = self.frame.labels.pop().map(|label| label.breaks).unwrap_or_default();
        exits.extend(end?);
        self.merge(exits, want)
    }

    /// Does `step` outside the innermost label, as a loop's `else` is, unless it names the label.
    pub(super) fn outside_loop<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let index = self.frame.labels.len() - 1;
        let kind = std::mem::replace(&mut self.frame.labels[index].kind, LabelKind::Block);
        let result = step(self);
        self.frame.labels[index].kind = kind;
        result
    }

    fn label_index(&self, name: Option<Ident>) -> Outcome<usize> {
        let is_meant = |label: &Label| name.map_or(label.kind == LabelKind::Loop, |name| label.name == Some(name.name));
        match (self.frame.labels.iter().rposition(is_meant), name) {
            (Some(index), _) => Ok(index),
            (None, Some(name)) => fail!(self, TypeUndeclared, "no enclosing block has the label `{}`", name.name),
            (None, None) => fail!(self, TypeInvalid, "this is not inside a loop"),
        }
    }

    fn leave(&mut self, index: usize, value: Option<&'db Expr>, want: Option<Type>) -> Outcome<Exit> {
        let value = match value {
            Some(value) => self.wanted(value, want)?,
            None => self.coerce_to_any(().into(), want)?,
        };
        self.run_defers(self.frame.labels[index].defers, None)?;
        Ok(self.exit(value))
    }

    pub(super) fn break_expr(&mut self, label: Option<Ident>, value: Option<&'db Expr>) -> Outcome<Val> {
        let index = self.label_index(label)?;
        let exit = self.leave(index, value, self.frame.labels[index].want)?;
        self.frame.labels[index].breaks.push(exit);
        Err(Stop::Diverged)
    }

    pub(super) fn continue_expr(&mut self, label: Option<Ident>, value: Option<&'db Expr>) -> Outcome<Val> {
        let index = self.label_index(label)?;
        let want = match self.frame.labels[index].kind {
            LabelKind::Switch(operand) => operand,
            LabelKind::Loop => Type::void(),
            _ => fail!(self, TypeInvalid, "only a loop or a `switch` can be continued"),
        };
        let exit = self.leave(index, value, Some(want))?;
        self.frame.labels[index].continues.push(exit);
        Err(Stop::Diverged)
    }

    fn function_result(&self) -> Outcome<Type> {
        let function = self.frame.labels.first().filter(|label| label.kind == LabelKind::Function);
        function
            .and_then(|label| label.want)
            .map_or_else(|| fail!(self, TypeInvalid, "this is not inside a function"), Ok)
    }

    pub(super) fn return_expr(&mut self, value: Option<&'db Expr>) -> Outcome<Val> {
        let ty = self.function_result()?;
        let value = value.map_or(Ok(().into()), |value| self.typed(value, ty))?;
        self.return_value(value)
    }

    pub(super) fn return_value(&mut self, value: Val) -> Outcome<Val> {
        let value = self.function_result().and_then(|ty| self.coerce(value, ty))?;
        let can_fail = matches!(*value.ty, TypeKind::ErrorUnion { .. }) || value.ty.is_errors();
        let succeeds = match can_fail && self.frame.defers.iter().any(|deferred| deferred.on_error) {
            true => self.is_present(&value)?,
            false => true.into(),
        };
        self.branch(succeeds, None, |sema, succeeds| {
            let error = (!succeeds).then(|| sema.error_of(&value)).transpose()?;
            sema.run_defers(0, error.as_ref())?;
            let exit = sema.exit(value.clone());
            sema.frame.labels[0].breaks.push(exit);
            Err(Stop::Diverged)
        })
    }

    pub(super) fn unreachable(&mut self) -> Outcome<Val> {
        if self.is_comptime {
            fail!(self, TypeStaticAssert, "`unreachable` is reached at compile time");
        }
        self.b.unreachable();
        Err(Stop::Diverged)
    }
}

impl Label {
    pub fn exit_counts(&self) -> (usize, usize) {
        (self.breaks.len(), self.continues.len())
    }

    pub fn forget_since(&mut self, (breaks, continues): (usize, usize)) {
        self.breaks.truncate(breaks);
        self.continues.truncate(continues);
    }
}
