//! Going on after a statement that cannot be read.

use std::ops::Range;

use internment::Intern;
use ptxlens_source::Finding;

use super::Parser;
use crate::lex::TokenKind;
use crate::model::Binding;
use crate::outline::cursor::{is_qualifier, is_type_keyword};
use crate::sema::Failure;

/// In one function. Nobody reads more.
const MOST_FAULTS: usize = 1000;

impl<'db> Parser<'db> {
    /// Records a failure once, pointing at the user's code if it does not already.
    pub(super) fn report(&mut self, failure: &Failure, start: usize) -> Finding {
        let finding = Finding::clone(&self.since(start).placed(failure));
        if self.body.findings.len() < MOST_FAULTS && !self.body.findings.contains(&finding) {
            self.body.findings.push(finding.clone());
        }
        finding
    }

    /// Reports the failure of what began at `start`, which `skip` then passes over.
    pub(super) fn recover(&mut self, failure: &Failure, start: usize, skip: impl FnOnce(&mut Self)) {
        if matches!(self.body.result, super::bodies::ResultType::Deduced(_)) {
            return;
        }
        let finding = self.report(failure, start);
        (self.cursor.pos, self.peeked) = (start, None);
        skip(self);
        self.note_unread(start);
        self.poison(start..self.cursor.pos, finding);
        self.salvage(start..self.cursor.pos);
    }

    /// Binds whatever the tokens seem to declare, so that using it later is not a second fault.
    fn poison(&mut self, tokens: Range<usize>, finding: Finding) {
        let (finding, mut cursor) = (Intern::new(finding), self.cursor);
        cursor.pos =
            tokens.start + usize::from(self.cursor.tokens.get(tokens.start).is_some_and(|first| first.text == "("));
        let mut after_name = false;
        while cursor.pos < tokens.end {
            let before = cursor.previous();
            let follows_type = after_name
                || is_type_keyword(before)
                || is_qualifier(before)
                || matches!(before, ">" | "*" | "&" | "&&" | "," | "using" | "}");
            after_name = cursor.kind() == TokenKind::Identifier;
            if after_name
                && follows_type
                && cursor.pos > tokens.start
                && matches!(cursor.nth(1), "=" | ";" | "," | "[" | "(" | "{" | ":")
            {
                let name = cursor.tokens[cursor.pos].text;
                if matches!(self.lookup(name, crate::sema::Wanted::Anything), Ok(crate::sema::Found::Nothing))
                    || !matches!(before, "*" | "&" | "&&" | "," | ">") && !self.is_declared_here(name)
                {
                    self.bindings.push((name, Binding::Failed(finding)));
                }
            }
            let opens_binding = cursor.at("[") && matches!(before, "auto" | "&" | "&&");
            let inside = cursor.pos;
            cursor.skip();
            let bound = cursor.tokens[inside..cursor.pos]
                .iter()
                .filter(|token| opens_binding && token.kind == TokenKind::Identifier);
            self.bindings.extend(bound.map(|token| (token.text, Binding::Failed(finding))));
        }
    }

    fn is_declared_here(&self, name: ptxlens_source::Name) -> bool {
        let is_complete = |binding: Binding| !matches!(binding, Binding::Local { ty, .. } if ty.is_const() || ty.as_array().is_some());
        self.bindings[self.block_start..].iter().any(|&(bound, binding)| bound == name && is_complete(binding))
    }

    /// Moves past one statement without resolving anything in it.
    pub(super) fn skip_statement(&mut self) {
        let mut open_ifs = 0;
        loop {
            match self.cursor.peek() {
                keyword @ ("if" | "for" | "while" | "switch" | "#pragma unroll") => {
                    open_ifs += usize::from(keyword == "if");
                    self.cursor.bump();
                    self.cursor.eat("constexpr");
                    if self.cursor.at("(") && self.cursor.skip() {
                        continue;
                    }
                    self.skip_to_end();
                }
                "do" => {
                    self.cursor.bump();
                    crate::with_stack(|| self.skip_statement());
                    self.skip_to_end();
                }
                "{" | "try" => {
                    self.cursor.eat("try");
                    self.cursor.skip();
                    while self.cursor.eat("catch") {
                        self.cursor.skip();
                        self.cursor.skip();
                    }
                }
                "case" | "default" => {
                    while !matches!(self.cursor.peek(), "}" | "") && !matches!(self.cursor.bump(), ":" | ";") {}
                }
                _ => self.skip_to_end(),
            }
            if open_ifs == 0 || !self.cursor.eat("else") {
                return;
            }
            open_ifs -= 1;
        }
    }

    /// Moves past the next `;`, or a block that no `;` follows, or up to a word that can only start a statement.
    fn skip_to_end(&mut self) {
        while !matches!(self.cursor.peek(), "}" | "") && !self.cursor.eat(";") {
            let was_block = self.cursor.at("{");
            self.cursor.skip();
            let is_word = matches!(self.cursor.kind(), TokenKind::Identifier | TokenKind::Keyword);
            let starts_statement = matches!(self.cursor.peek(), "if" | "for" | "switch" | "do" | "#pragma unroll");
            if starts_statement || was_block && is_word && self.cursor.nth(1) != ";" {
                return;
            }
        }
    }

    /// Moves to the `,` or `)` that ends an argument or a parameter.
    pub(super) fn skip_argument(&mut self) {
        while !matches!(self.cursor.peek(), "," | ")" | "}" | ";" | "") {
            let mut ahead = self.cursor;
            let mut depth = 0;
            // Commas between a name's `<` and a matching `>` separate template arguments.
            while (depth > 0 || ahead.at("<")) && !matches!(ahead.peek(), "=" | ")" | ";" | "") {
                depth += i32::from(ahead.at("<")) - i32::from(ahead.at(">"));
                ahead.skip();
            }
            if depth == 0 && ahead.pos > self.cursor.pos {
                self.cursor = ahead;
            } else {
                self.cursor.skip();
            }
        }
    }
}
