//! `requires (parameters) { requirements }`, which asks whether code would compile.

use std::ops::Range;

use super::Parser;
use crate::model::{Arg, Binding, Expr};
use crate::sema::{Res, softly};

impl Parser<'_> {
    /// The cursor is after the `requires` at `start`.
    pub(super) fn requires_expression(&mut self, start: usize) -> Res<Expr> {
        let mut after = self.cursor;
        if after.at("(") {
            after.skip();
        }
        if !after.at("{") || !after.skip() {
            return self.at_position(after.pos, |parser| parser.expected("requirements in braces"));
        }
        // Host code is otherwise read as if a fault did not matter.
        let host = self.body.host.take();
        let outcome = self.scoped(|parser| {
            if !parser.bind_pack_elements(after.pos) || parser.mentions_dependent_name(start..after.pos) {
                return Ok(None);
            }
            let packs = parser.packs.mark();
            let outcome = parser.unevaluated(Self::requirements);
            parser.packs.rewind(packs);
            outcome.map(Some)
        });
        (self.body.host, self.cursor.pos) = (host, after.pos);
        let cx = self.since(start);
        Ok(outcome?.map_or_else(|| cx.unknown(), |holds| cx.boolean(holds)))
    }

    fn mentions_dependent_name(&self, tokens: Range<usize>) -> bool {
        fn is_dependent(binding: Binding) -> bool {
            match binding {
                Binding::Arg(arg) => arg.is_dependent(),
                Binding::Type(ty) | Binding::Unavailable { ty, .. } => ty.is_dependent(),
                Binding::Pack(elements) => elements.iter().copied().any(is_dependent),
                _ => false,
            }
        }
        self.mentioned(tokens).into_iter().filter_map(|name| self.visible_binding(name)).any(is_dependent)
    }

    fn requirements(&mut self) -> Res<bool> {
        if self.cursor.at("(") && softly(self.parenthesized(Self::parameter_list))?.is_none() {
            return Ok(false);
        }
        self.expect("{")?;
        while !self.cursor.at("}") {
            let start = self.cursor.pos;
            while !matches!(self.cursor.peek(), ";" | "}" | "") {
                self.cursor.skip();
            }
            let tokens = start..self.cursor.pos;
            self.expect(";")?;
            if !self.is_valid(tokens, Self::requirement)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn requirement(&mut self) -> Res<bool> {
        let (start, end) = (self.cursor.pos, self.cursor.tokens.len());
        match self.cursor.peek() {
            "requires" => {
                let nested = self.constraint(start + 1..end);
                self.cursor.pos = end;
                self.holds(&nested)
            }
            "typename" if !matches!(self.cursor.tokens[end - 1].text.as_str(), ")" | "}") => {
                self.type_id().map(|_| true)
            }
            "{" => self.compound_requirement(),
            _ => self.expression().and_then(|expr| self.since(start).settle(expr)).map(|_| true),
        }
    }

    /// `{ expression } noexcept -> concept`
    fn compound_requirement(&mut self) -> Res<bool> {
        let expr = self.bracketed("{", "}", Self::expression)?;
        let cx = self.cx.at(expr.site);
        let expr = cx.settle(expr)?;
        let mut holds = !self.cursor.eat("noexcept") || cx.integer_constant(cx.is_noexcept(&expr)?)? != 0;
        if self.cursor.eat("->") {
            holds &= *cx.satisfied(self.concept(Some(Arg::Type(cx.reference_type(&expr))))?)?;
        }
        Ok(holds)
    }
}
