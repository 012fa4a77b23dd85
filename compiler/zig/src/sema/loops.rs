//! `while` and `for`. At compile time, or if it is `inline`, a loop is read once for each round.

use ptxlens_ir::Type as IrType;
use ptxlens_lowering::Int;

use super::control::LabelKind;
use super::memory::{Place, Where};
use super::value::Val;
use super::{Outcome, Sema};
use crate::model::{Type, TypeKind};
use crate::syntax::tree::{Arithmetic, Comparison, Expr, Loop, LoopHead, Overflow, Span};

/// An operand of `for`.
enum Source {
    From(Val),
    Elements(Place),
}

impl<'db> Sema<'db> {
    pub(super) fn loop_expr(&mut self, syntax: &'db Loop, want: Option<Type>) -> Outcome<Val> {
        let is_unrolled = syntax.is_inline || self.is_comptime;
        match &syntax.head {
            LoopHead::While { condition, step } => {
                self.labelled(LabelKind::Loop, syntax.label, want, |sema| match is_unrolled {
                    true => sema.unrolled_while(syntax, condition, step.as_ref(), want),
                    false => sema.runtime_while(syntax, condition, step.as_ref(), want),
                })
            }
            LoopHead::For(operands) => {
                let (sources, len) = self.sources(syntax, operands)?;
                self.labelled(LabelKind::Loop, syntax.label, want, |sema| {
                    if is_unrolled {
                        sema.unrolled_for(syntax, &sources, len)
                    } else {
                        sema.runtime_for(syntax, &sources, len)
                    }?;
                    sema.outside_loop(|sema| {
                        syntax.otherwise.as_ref().map_or(Ok(().into()), |otherwise| sema.wanted(&otherwise.body, want))
                    })
                })
            }
        }
    }

    /// Runs the body, and goes on from wherever it ends or is continued.
    fn round(&mut self, body: &'db Expr) -> Outcome<()> {
        let end = self.exit_of(|sema| sema.statement(body).map(Val::from));
        let mut exits =
            self.frame.labels.last_mut().map(|label| std::mem::take(&mut label.continues)).unwrap_or_default();
        exits.extend(end?);
        self.merge(exits, Some(Type::void())).map(drop)
    }

    fn while_round(&mut self, syntax: &'db Loop, test: &super::control::Test, step: Option<&'db Expr>) -> Outcome<()> {
        self.scoped(|sema| {
            sema.bind_test(test, true, &syntax.body.captures)?;
            sema.round(&syntax.body.body)?;
            step.map_or(Ok(()), |step| sema.outside_loop(|sema| sema.statement(step)))
        })
    }

    fn unrolled_while(
        &mut self,
        syntax: &'db Loop,
        condition: &'db Expr,
        step: Option<&'db Expr>,
        want: Option<Type>,
    ) -> Outcome<Val> {
        loop {
            let test = self.outside_loop(|sema| sema.test(condition, &syntax.body, syntax.otherwise.as_ref()))?;
            if self.at(condition.at, |sema| sema.comptime(|sema| sema.decided(&test.holds)))? != Some(true) {
                return self.outside_loop(|sema| sema.arm(&test, false, syntax.otherwise.as_ref(), want));
            }
            self.while_round(syntax, &test, step)?;
        }
    }

    fn runtime_while(
        &mut self,
        syntax: &'db Loop,
        condition: &'db Expr,
        step: Option<&'db Expr>,
        want: Option<Type>,
    ) -> Outcome<Val> {
        let head = self.b.create_block();
        self.b.jump(head);
        self.b.switch_to(head);
        self.conditionally(|sema| {
            let test = sema.outside_loop(|sema| sema.test(condition, &syntax.body, syntax.otherwise.as_ref()))?;
            let arm = |sema: &mut Self, holds: bool| {
                if !holds {
                    return sema.outside_loop(|sema| sema.arm(&test, false, syntax.otherwise.as_ref(), want));
                }
                sema.while_round(syntax, &test, step)?;
                sema.b.jump(head);
                Err(super::Stop::Diverged)
            };
            sema.at(condition.at, |sema| sema.branch(test.holds.clone(), want, arm))
        })
    }

    fn sources(&mut self, syntax: &'db Loop, operands: &'db [Span]) -> Outcome<(Vec<Source>, Val)> {
        if operands.len() != syntax.body.captures.len() {
            fail!(
                self,
                TypeInvalid,
                "this `for` has {} operands and {} captures",
                operands.len(),
                syntax.body.captures.len()
            );
        }
        let (mut sources, mut len) = (Vec::new(), None::<Val>);
        for operand in operands {
            let (source, own) = match operand {
                Span::Range(start, end) => {
                    let start = self.typed(start, Type::usize())?;
                    let count = end.as_ref().map(|written| {
                        let end = self.typed(written, Type::usize())?;
                        self.at(written.at, |sema| {
                            sema.arithmetic(Arithmetic::Sub(Overflow::Illegal), end, start.clone())
                        })
                    });
                    (Source::From(start.clone()), count.transpose()?)
                }
                Span::One(written) => self.enter(written, |sema| sema.elements_source(written))?,
            };
            if let Some((a, b)) =
                len.as_ref().and_then(Val::as_int).zip(own.as_ref().and_then(Val::as_int)).filter(|(a, b)| a != b)
            {
                fail!(self, TypeMismatch, "the operands of this `for` have the lengths {a} and {b}");
            }
            if len.is_none() || own.as_ref().is_some_and(Val::is_known) {
                len = own;
            }
            sources.push(source);
        }
        len.map_or_else(|| fail!(self, TypeInvalid, "no operand of this `for` has a length"), |len| Ok((sources, len)))
    }

    fn elements_source(&mut self, written: &'db Expr) -> Outcome<(Source, Option<Val>)> {
        let place = self.place(written)?;
        if let (&TypeKind::Array { len, .. }, true) = (&*place.ty(), place.pointer.is_const) {
            let place = if matches!(&place.at, Where::Value(value) if !value.is_known()) {
                self.in_memory(place)?
            } else {
                place
            };
            return Ok((Source::Elements(place), Some(Val::usize(len))));
        }
        let value = self.load(&place)?;
        Ok((Source::Elements(Place::holding(value.clone())), self.length(&value)?))
    }

    fn for_round(&mut self, syntax: &'db Loop, sources: &[Source], index: &Val) -> Outcome<()> {
        self.scoped(|sema| {
            for (source, &capture) in sources.iter().zip(&syntax.body.captures).filter(|pair| pair.1.name.name != "_") {
                let place = sema.at(capture.name.at, |sema| match source {
                    Source::From(start) => sema
                        .arithmetic(Arithmetic::Add(Overflow::Wrap), start.clone(), index.clone())
                        .map(Place::holding),
                    Source::Elements(whole) => sema.element(whole.clone(), index),
                })?;
                sema.capture(capture, place)?;
            }
            sema.round(&syntax.body.body)
        })
    }

    fn unrolled_for(&mut self, syntax: &'db Loop, sources: &[Source], len: Val) -> Outcome<()> {
        let Some(len) = len.as_int().and_then(|len| u64::try_from(len).ok()) else {
            fail!(self, TypeNotConstant, "the length of this loop must be known at compile time")
        };
        (0..len).try_for_each(|index| self.for_round(syntax, sources, &Val::usize(index)))
    }

    fn runtime_for(&mut self, syntax: &'db Loop, sources: &[Source], len: Val) -> Outcome<()> {
        if len.as_int().is_some_and(|len| len.bits() == 0) {
            return Ok(());
        }
        let (counter, zero, head) =
            (self.b.create_variable(IrType::I64), self.b.constant(IrType::I64, 0), self.b.create_block());
        self.b.set(counter, zero);
        self.b.jump(head);
        self.b.switch_to(head);
        let index = Val::scalar(Type::usize(), Int::new(64, self.b.get(counter)));
        let goes_on = self.compare(Comparison::Less, index.clone(), len)?;
        let arm = |sema: &mut Self, holds: bool| {
            if !holds {
                return Ok(().into());
            }
            sema.for_round(syntax, sources, &index)?;
            let next = sema.arithmetic(Arithmetic::Add(Overflow::Wrap), index.clone(), Val::usize(1))?;
            sema.register(&next).map(|next| sema.b.set(counter, next))?;
            sema.b.jump(head);
            Err(super::Stop::Diverged)
        };
        self.branch(goes_on, None, arm).map(drop)
    }
}
