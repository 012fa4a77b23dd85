//! Statements, for the scopes that they open.

use ptxlens_ir::names::NameKind;

use super::Walker;
use super::declarations::Declaring;
use super::paths::Sort;
use crate::lex::TokenKind;
use crate::names::reading::{Local, Role};
use crate::outline::cursor::{is_qualifier, is_type_keyword, specifier_flag};
use crate::outline::names;
use crate::sema::Wanted;

impl Walker<'_> {
    /// Braces and their statements, in the scope that is open: a body shares that of its parameters.
    pub(super) fn block(&mut self) {
        self.cursor.bump();
        while !self.cursor.at_end() && !self.cursor.eat("}") {
            self.advancing(Self::statement);
        }
    }

    fn statement(&mut self) {
        self.nested(Self::any_statement);
    }

    fn any_statement(&mut self) {
        match self.cursor.peek() {
            "{" => self.scoped(Self::block),
            "if" | "for" | "while" | "switch" | "catch" => self.scoped(Self::controlled),
            "do" | "try" | "else" | "break" | "continue" | "default" | ":" | ";" => drop(self.cursor.bump()),
            "case" | "return" => {
                self.cursor.bump();
                self.expression(&[":"]);
                self.cursor.eat(";");
            }
            "goto" => {
                self.cursor.bump();
                if self.cursor.eat_identifier().is_some() {
                    self.note(self.cursor.pos - 1, Role::Label, Vec::new());
                }
            }
            "using" | "namespace" => self.local_using(None),
            "asm" => self.asm(),
            "static_assert" | "#pragma unroll" => {
                self.cursor.bump();
                self.group();
            }
            _ if self.cursor.at_identifier() && self.cursor.nth(1) == ":" => {
                let index = self.declare(self.cursor.pos, NameKind::Label);
                self.reading.locals[index].visible = 0..0;
                self.cursor.pos += 2;
            }
            _ => {
                self.declaration_or_expression(Declaring::Variable);
                self.cursor.eat(";");
            }
        }
    }

    fn declaration_or_expression(&mut self, declaring: Declaring) {
        if self.at_declaration(declaring) {
            self.declaration(declaring);
        } else {
            self.expression(&[]);
        }
    }

    /// A statement with a head in parentheses. A chain of `else if` is read in one loop, since it can be long.
    fn controlled(&mut self) {
        let outer = self.block;
        loop {
            let keyword = self.cursor.bump();
            self.cursor.eat("constexpr");
            if self.cursor.eat("(") {
                let mut declaring = if keyword == "catch" { Declaring::Parameter } else { Declaring::Variable };
                while !matches!(self.cursor.peek(), "{" | "}" | "")
                    && !self.at_statement_keyword()
                    && !self.cursor.eat(")")
                {
                    self.advancing(|walker| walker.declaration_or_expression(declaring));
                    declaring = Declaring::Condition;
                }
            }
            self.substatement();
            if keyword != "if" || !self.cursor.eat("else") {
                break;
            }
            if !self.cursor.at("if") {
                self.substatement();
                break;
            }
            self.block += 1;
        }
        self.block = outer;
    }

    /// Its names may not repeat those of the head, so they count as being in the same block.
    fn substatement(&mut self) {
        self.scoped(|walker| {
            walker.block -= 1;
            while walker.cursor.at("#pragma unroll") || walker.cursor.eat("do") {
                walker.statement();
            }
            match walker.cursor.peek() {
                "{" => walker.nested(Self::block),
                _ => walker.statement(),
            }
            walker.block += 1;
        });
    }

    /// Only the operands in parentheses hold names.
    fn asm(&mut self) {
        self.cursor.bump();
        while matches!(self.cursor.peek(), "volatile" | "inline" | "goto") {
            self.cursor.bump();
        }
        if !self.cursor.eat("(") {
            return;
        }
        while !self.at_closer() {
            if self.cursor.at("(") {
                self.group();
            } else {
                self.cursor.skip();
            }
        }
        self.cursor.eat(")");
    }

    /// An alias, a namespace alias, a using-declaration or a using-directive.
    pub(super) fn local_using(&mut self, owner: Option<usize>) {
        let start = self.cursor.pos;
        let kind = if self.cursor.bump() == "namespace" { NameKind::Namespace } else { NameKind::Alias };
        if self.cursor.at_identifier() && self.cursor.nth(1) == "=" {
            let at = self.cursor.pos;
            self.cursor.pos += 2;
            let shape = self.type_id();
            let index = self.declare(at, kind);
            let local = &mut self.reading.locals[index];
            (local.shape, local.declarator, local.owner) = (shape, start..self.cursor.pos, owner);
            return;
        }
        let is_directive = self.cursor.eat("namespace");
        self.cursor.eat("typename");
        self.path(Wanted::Anything);
        if let Some(last) = self.reading.uses.last().filter(|last| last.at > start) {
            let name = if is_directive { names::using_directive() } else { self.cursor.tokens[last.at].text };
            let local = Local { imports: Some(last.targets.clone()), ..self.new_local(name, start, kind) };
            self.reading.locals.push(Local { visible: self.cursor.pos..usize::MAX, ..local });
        }
    }

    pub(super) fn at_statement_keyword(&self) -> bool {
        self.cursor.kind() == TokenKind::Unroll
            || self.cursor.kind() == TokenKind::Keyword
                && matches!(
                    self.cursor.peek(),
                    "if" | "else"
                        | "for"
                        | "while"
                        | "do"
                        | "switch"
                        | "case"
                        | "return"
                        | "break"
                        | "continue"
                        | "goto"
                        | "asm"
                        | "using"
                )
    }

    /// Whether what is at the cursor cannot be an operand, because a declared name follows a type.
    pub(super) fn at_certain_declaration(&self) -> bool {
        let mut ahead = self.cursor;
        while is_qualifier(ahead.peek()) || specifier_flag(ahead.peek()).is_some() {
            ahead.bump();
        }
        let is_type = ahead.at_identifier() || is_type_keyword(ahead.peek());
        ahead.bump();
        is_type && ahead.at_identifier() || self.cursor.at("__attribute__")
    }

    /// Whether the block already has the name that comes next. The unknown word before it is then no type, but a macro
    /// or a half-typed statement.
    fn would_redeclare(&self) -> bool {
        let name = self.cursor.nth(matches!(self.cursor.peek(), "*" | "&").into());
        self.place().visible().any(|local| local.block == self.block && local.name == name)
    }

    pub(super) fn at_declaration(&mut self, declaring: Declaring) -> bool {
        let word = self.cursor.peek();
        if specifier_flag(word).is_some()
            || is_qualifier(word)
            || self.cursor.at_attribute()
            || matches!(word, "struct" | "class" | "union" | "enum" | "typename")
        {
            return true;
        }
        self.looking_ahead(|walker| {
            let sort = match word {
                _ if is_type_keyword(word) => {
                    walker.cursor.bump();
                    Sort::Type
                }
                _ if walker.at_path() => walker.path(Wanted::Anything).sort,
                _ => return false,
            };
            if sort == Sort::Unknown && walker.would_redeclare() {
                return false;
            }
            let is_member_pointer = walker.is_member_pointer(1);
            let after = &mut walker.cursor;
            match (sort, after.peek()) {
                (Sort::Value | Sort::Function, _) => false,
                (Sort::Type, "(") => {
                    (matches!(after.nth(1), "*" | "&") || is_member_pointer)
                        && after.skip()
                        && matches!(after.peek(), "(" | "[")
                }
                (Sort::Type, next) => !matches!(next, "{" | "::" | "."),
                (Sort::Unknown, "*" | "&" | "&&") => {
                    while matches!(after.peek(), "*" | "&" | "&&") || is_qualifier(after.peek()) {
                        after.bump();
                    }
                    let may_end = declaring == Declaring::Variable && matches!(after.nth(1), ";" | "," | "[" | ":");
                    after.at_identifier() && (after.nth(1) == "=" || may_end || declaring == Declaring::Parameter)
                }
                (Sort::Unknown, next) => after.at_identifier() || is_qualifier(next) || is_type_keyword(next),
            }
        })
    }
}
