//! Noting what each name turned out to be, for an editor. Nothing is noted while compiling.

use std::ops::Range;

use super::names::Meaning;
use super::{HostReading, Parser};
use crate::model::{Binding, Expr, ExprKind, Item, Literal, Type};
use crate::sema::{Found, Wanted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// Lookup found this, or overload resolution chose it.
    Item(Item),
    Type(Type),
    /// A variable's type, and its value if that is known.
    Value(Type, Option<Literal>),
}

impl Parser<'_> {
    /// As [`Self::host_reading`], with facts.
    pub fn noted_reading(mut self) -> HostReading {
        self.body.host = Some(HostReading { facts: Some(Vec::new()), ..HostReading::default() });
        self.host_reading()
    }

    /// The type that the name starting at `position` stands for.
    pub fn type_named_at(mut self, position: usize) -> Option<Type> {
        self.cursor.pos = position;
        if let Ok(Meaning::Type(ty)) = self.name(Wanted::Anything) { Some(ty) } else { None }
    }

    fn facts(&mut self) -> Option<&mut Vec<(usize, Fact)>> {
        self.body.host.as_mut()?.facts.as_mut()
    }

    pub(super) fn note_fact(&mut self, at: usize, fact: Fact) {
        self.facts().into_iter().for_each(|facts| facts.push((at, fact)));
    }

    pub(super) fn note_found(&mut self, at: usize, found: &Found) {
        match found {
            Found::Items(items) if items.len() == 1 => self.note_fact(at, Fact::Item(items[0])),
            Found::Binding(Binding::Items(items)) if items.len() == 1 => self.note_fact(at, Fact::Item(items[0])),
            _ => {}
        }
    }

    pub(super) fn note_meaning(&mut self, at: usize, meaning: &Meaning) {
        match meaning {
            _ if self.body.host.is_none() => {}
            Meaning::Type(ty) => self.note_fact(at, Fact::Type(*ty)),
            Meaning::Value(value, ty) if value.as_overloads().is_none() => {
                let known =
                    if let ExprKind::Constant { value, .. } = *value.kind { Some(value) } else { value.literal() };
                self.note_fact(at, Fact::Value(*ty, known));
            }
            _ => {}
        }
    }

    /// Argument-dependent lookup may overrule what the name alone found.
    pub(super) fn note_callee(&mut self, tokens: Range<usize>, callee: &Expr, args: &[Expr]) {
        let Some(set) = callee.as_overloads().filter(|_| self.facts().is_some()) else { return };
        let at = tokens.rev().find(|&at| self.cursor.tokens.get(at).is_some_and(|token| token.text == set.name));
        if let (Some(at), Ok(chosen), Some(facts)) = (at, self.cx.resolve_call(set, args, None), self.facts()) {
            if let Some(looked_up) = facts.iter().rposition(|&(noted, _)| noted == at) {
                facts.remove(looked_up);
            }
            facts.push((at, Fact::Item(chosen)));
        }
    }
}
