//! Expressions, read without precedence: only the operands matter.

use ptxlens_ir::names::NameKind;

use super::Walker;
use super::paths::{Named, Sort};
use crate::lex::TokenKind;
use crate::names::reading::{Holder, Shape};
use crate::names::scopes::Level;
use crate::outline::cursor::{is_qualifier, is_type_keyword};
use crate::sema::Wanted;

impl Walker<'_> {
    /// Stops at one of `ends`, at a closing bracket, and where an operand follows an operand, as the next statement does
    /// after one that is unfinished.
    pub(super) fn expression(&mut self, ends: &[&str]) -> Shape {
        let (mut shape, mut wants_operand, mut conditionals) = (None, true, 0);
        while !self.at_closer() && !self.at_statement_keyword() {
            let word = self.cursor.peek();
            if word == ":" && conditionals > 0 {
                conditionals -= 1;
            } else if ends.contains(&word) {
                break;
            }
            let is_operator = matches!(self.cursor.kind(), TokenKind::Punctuator | TokenKind::JoinedAngle)
                && !matches!(word, "(" | "[" | "{" | "::")
                && !(wants_operand && matches!(word, "*" | "&" | "."));
            if is_operator {
                conditionals += usize::from(word == "?");
                let keeps_pointer = matches!(word, "+" | "-") && shape.is_some_and(|shape: Shape| shape.depth > 0);
                shape = if keeps_pointer { shape } else { Some(Shape::default()) };
                self.cursor.bump();
            } else if wants_operand && !self.at_certain_declaration() {
                let operand = self.nested(|walker| walker.unary(ends));
                shape.get_or_insert(operand);
            } else {
                break;
            }
            wants_operand = is_operator;
        }
        shape.unwrap_or_default()
    }

    fn unary(&mut self, ends: &[&str]) -> Shape {
        if self.at_closer() || ends.contains(&self.cursor.peek()) {
            return Shape::default();
        }
        let operand = |walker: &mut Self| walker.nested(|walker| walker.unary(ends));
        let primary = match self.cursor.peek() {
            "*" => {
                self.cursor.bump();
                let pointer = operand(self);
                return self.operator_shape(pointer, "*");
            }
            "&" => {
                self.cursor.bump();
                return operand(self).deeper(1);
            }
            "sizeof" | "alignof" | "new" | "delete" | "throw" | "noexcept" | "typeid" | "-" | "+" | "!" | "~"
            | "++" | "--" => {
                self.cursor.bump();
                self.cursor.eat("...");
                operand(self);
                return Shape::default();
            }
            "(" if self.at_cast() => {
                let open = self.cursor.pos;
                self.cursor.bump();
                let shape = self.type_id();
                self.close_group(open);
                if self.cursor.at("{") {
                    self.braces(shape);
                } else if self.cursor.kind() != TokenKind::Punctuator
                    || matches!(self.cursor.peek(), "(" | "*" | "&" | "::")
                {
                    operand(self);
                }
                return shape;
            }
            _ => self.primary(),
        };
        self.postfix(primary, ends)
    }

    /// Whether the `(` at the cursor holds a type and nothing else.
    fn at_cast(&mut self) -> bool {
        self.looking_ahead(|walker| {
            walker.cursor.bump();
            let word = walker.cursor.peek();
            if is_type_keyword(word) || is_qualifier(word) || matches!(word, "struct" | "typename") {
                return !matches!(walker.cursor.nth(1), "(" | "{");
            }
            let sort = if walker.at_path() { walker.path(Wanted::Anything).sort } else { Sort::Value };
            let after_name = walker.cursor.pos;
            while matches!(walker.cursor.peek(), "*" | "&") || is_qualifier(walker.cursor.peek()) {
                walker.cursor.bump();
            }
            let is_cast_to_unknown =
                walker.cursor.pos > after_name || walker.cursor.nth_kind(1) == TokenKind::Identifier;
            walker.cursor.at(")") && (sort == Sort::Type || sort == Sort::Unknown && is_cast_to_unknown)
        })
    }

    fn primary(&mut self) -> Named {
        let shape = match self.cursor.peek() {
            "(" => self.group(),
            "{" => self.braces(Shape::default()),
            "[" => self.scoped(Self::lambda),
            "." => return Named::default(),
            "this" => {
                self.cursor.bump();
                Shape::from(self.own_class()).deeper(1)
            }
            "static_cast" | "reinterpret_cast" | "const_cast" | "dynamic_cast" => {
                self.cursor.bump();
                let shape = if self.cursor.eat("<") { self.type_id() } else { Shape::default() };
                self.cursor.eat(">");
                return Named { sort: Sort::Type, shape };
            }
            "__builtin_offsetof" if self.cursor.nth(1) == "(" => {
                self.cursor.pos += 2;
                let open = self.cursor.pos - 1;
                let class = self.type_id();
                if self.cursor.eat(",") {
                    let member = self.path_from(Some(class.members()), Wanted::Anything, usize::MAX);
                    self.postfix(member, &[]);
                }
                self.close_group(open);
                Shape::default()
            }
            _ if self.at_path() => return self.path(Wanted::Anything),
            word if is_type_keyword(word) || is_qualifier(word) || matches!(word, "typename" | "struct" | "class") => {
                return Named { sort: Sort::Type, shape: self.specifiers(None).shape };
            }
            _ => {
                self.cursor.bump();
                while self.cursor.kind() == TokenKind::String {
                    self.cursor.bump();
                }
                Shape::default()
            }
        };
        Named { sort: Sort::Value, shape }
    }

    pub(super) fn own_class(&self) -> Holder {
        match (self.class, self.reading.outer.first()) {
            (Some(class), _) => Holder::Local(class),
            (None, Some(&Level::Class(class))) => Holder::Class(class),
            _ => Holder::Unknown,
        }
    }

    fn postfix(&mut self, mut named: Named, ends: &[&str]) -> Shape {
        loop {
            let shape = match self.cursor.peek() {
                "(" => {
                    self.group();
                    let is_name = matches!(named.sort, Sort::Type | Sort::Function);
                    if is_name { named.shape } else { self.operator_shape(named.shape, "()") }
                }
                "{" if matches!(named.sort, Sort::Type | Sort::Unknown) && !ends.contains(&"{") => {
                    self.braces(named.shape)
                }
                "[" => {
                    self.group();
                    self.operator_shape(named.shape, "[]")
                }
                "++" | "--" => {
                    self.cursor.bump();
                    named.shape
                }
                access @ ("." | "->") => {
                    self.cursor.bump();
                    let object = if access == "." { named.shape } else { self.operator_shape(named.shape, "->") };
                    // No member is typed yet, and the next statement declares something.
                    if self.cursor.at_identifier() && self.cursor.nth_kind(1) == TokenKind::Identifier {
                        return Shape::default();
                    }
                    named = self.path_from(Some(object.members()), Wanted::Anything, usize::MAX);
                    continue;
                }
                _ => return named.shape,
            };
            named = Named { sort: Sort::Value, shape };
        }
    }

    /// Expressions in `(` or `[`, if one is at the cursor.
    pub(super) fn group(&mut self) -> Shape {
        if !matches!(self.cursor.peek(), "(" | "[") {
            return Shape::default();
        }
        let open = self.cursor.pos;
        self.cursor.bump();
        let shape = self.nested(|walker| walker.expression(&[]));
        self.close_group(open);
        shape
    }

    /// Reads on to the bracket that closes the one at `open`. If the statement has none, the group ends here.
    pub(super) fn close_group(&mut self, open: usize) {
        let close = if self.cursor.tokens[open].text == "(" { ")" } else { "]" };
        let mut ahead = self.cursor;
        while !matches!(ahead.peek(), ")" | "]" | "}" | ";" | "") && ahead.skip() {}
        if !ahead.at(close) {
            return;
        }
        while self.cursor.pos < ahead.pos {
            self.advancing(|walker| _ = walker.nested(|walker| walker.expression(&[])));
        }
        self.cursor.eat(close);
    }

    /// A list that initialises an object of `shape`, or the block of a statement expression.
    pub(super) fn braces(&mut self, shape: Shape) -> Shape {
        let mut ahead = self.cursor;
        ahead.bump();
        while !matches!(ahead.peek(), "}" | ";" | "" | "if" | "for" | "while" | "switch") && ahead.skip() {}
        if !ahead.at("}") {
            self.scoped(Self::block);
            return shape;
        }
        self.cursor.bump();
        while self.cursor.pos < ahead.pos {
            self.advancing(|walker| match walker.cursor.peek() {
                "." => drop(walker.postfix(Named { sort: Sort::Value, shape }, &[])),
                "{" => drop(walker.nested(|walker| walker.braces(shape.element()))),
                _ => drop(walker.expression(&[","])),
            });
        }
        self.cursor.eat("}");
        shape
    }

    fn lambda(&mut self) -> Shape {
        let open = self.cursor.pos;
        self.cursor.bump();
        while !self.at_closer() {
            if self.cursor.at_identifier() && self.cursor.nth(1) == "=" {
                let at = self.cursor.pos;
                self.cursor.pos += 2;
                let shape = self.expression(&[","]);
                let index = self.declare(at, NameKind::Variable);
                let local = &mut self.reading.locals[index];
                (local.shape, local.declarator) = (shape, at..self.cursor.pos);
            } else if self.cursor.at_identifier() {
                self.path(Wanted::Anything);
            } else {
                self.cursor.bump();
            }
        }
        self.close_group(open);
        if self.cursor.at("<") {
            self.template_parameters();
        }
        self.attributes();
        self.function_rest();
        Shape::default()
    }
}
