//! Classes and enumerations among specifiers. The members of a local one are locals that have an owner.

use ptxlens_ir::names::NameKind;

use super::Walker;
use super::declarations::Declaring;
use crate::lex::TokenKind;
use crate::names::reading::{Holder, Shape, Target};
use crate::outline::{Decl, names};
use crate::sema::Wanted;

impl Walker<'_> {
    /// A specifier that starts with `struct`, `class`, `union` or `enum`.
    pub(super) fn tagged_type(&mut self, own: Option<&Decl>) -> Shape {
        let start = self.cursor.pos;
        if let Some(defined) = own.and_then(|decl| decl.defined_type) {
            while !self.cursor.at_end() && !self.cursor.at("{") {
                self.cursor.skip();
            }
            self.cursor.skip();
            return Holder::Class(defined).into();
        }
        let key = self.cursor.bump();
        let is_scoped = key != "enum" || self.cursor.eat("class") || self.cursor.eat("struct");
        self.attributes();
        let is_named = self.cursor.at_identifier();
        if !matches!(self.cursor.nth(is_named.into()), "{" | ":" | "final") {
            return self.path(Wanted::TypeOrNamespace).shape;
        }
        let kind = if key == "enum" { NameKind::Enum } else { NameKind::Struct };
        let class = if is_named { self.cursor.pos } else { start };
        let index = if is_named {
            self.cursor.bump();
            self.declare(class, kind)
        } else {
            self.reading.locals.push(self.new_local(names::anonymous(), class, kind));
            self.reading.locals.len() - 1
        };
        self.cursor.eat("final");
        self.base_clause();
        let local = &mut self.reading.locals[index];
        (local.shape, local.declarator) = (Holder::Local(class).into(), start..self.cursor.pos);
        let mut after = self.cursor;
        // The members of an anonymous union are seen outside it.
        let is_open = !is_scoped || !is_named && after.skip() && after.at(";");
        let members = |walker: &mut Self| match kind {
            _ if !walker.cursor.eat("{") => {}
            NameKind::Enum => walker.enumerators(class),
            _ => walker.local_members(walker.class.filter(|_| is_open).unwrap_or(class)),
        };
        if is_open {
            members(self)
        } else {
            self.scoped(members)
        }
        Holder::Local(class).into()
    }

    /// Each base, and whether it is written with a template parameter.
    pub(super) fn base_clause(&mut self) -> Vec<(Holder, bool)> {
        let mut bases = Vec::new();
        while self.cursor.eat(":") || self.cursor.eat(",") {
            while matches!(self.cursor.peek(), "public" | "protected" | "private" | "virtual") {
                self.cursor.bump();
            }
            let first = self.reading.uses.len();
            let base = self.type_id().members();
            let mut targets = self.reading.uses[first..].iter().flat_map(|each| &each.targets);
            bases.push((base, targets.any(|target| matches!(target, Target::Local(..)))));
        }
        bases
    }

    fn enumerators(&mut self, owner: usize) {
        while self.cursor.eat_identifier().is_some() {
            let at = self.cursor.pos - 1;
            self.initializer(Shape::default(), false);
            let index = self.declare(at, NameKind::Enumerator);
            let local = &mut self.reading.locals[index];
            (local.owner, local.declarator) = (Some(owner), at..self.cursor.pos);
            self.cursor.eat(",");
        }
        self.cursor.eat("}");
    }

    /// Functions are read last, since they see the members that come after them.
    fn local_members(&mut self, class: usize) {
        let (outer, opening, first) = (self.class.replace(class), self.cursor.pos, self.reading.locals.len());
        let mut functions = Vec::new();
        while !self.cursor.at_end() && !self.cursor.eat("}") {
            self.advancing(|walker| functions.extend(walker.local_member(class)));
        }
        let end = self.cursor.pos;
        for member in self.reading.locals[first..].iter_mut().filter(|local| local.owner == Some(class)) {
            member.visible.start = opening;
        }
        for parameters in functions {
            self.cursor.pos = parameters;
            self.scoped(Self::function_rest);
        }
        (self.cursor.pos, self.class) = (end, outer);
    }

    /// For a function, gives the position of its parameters.
    fn local_member(&mut self, class: usize) -> Option<usize> {
        match self.cursor.peek() {
            "public" | "protected" | "private" | ":" | ";" => return None,
            "using" => {
                self.local_using(Some(class));
                return None;
            }
            _ => {}
        }
        let start = self.cursor.pos;
        let is_function = self.looking_ahead(|walker| {
            walker.function_name();
            walker.cursor.at("(") && !matches!(walker.cursor.nth(1), "*" | "&")
        });
        if !is_function {
            self.declaration(Declaring::Member(class));
            return None;
        }
        let name_at = self.function_name();
        let (parameters, mut after) = (self.cursor.pos, self.cursor);
        after.skip();
        if let Some(at) = name_at {
            let index = self.declare(at, NameKind::Method);
            let local = &mut self.reading.locals[index];
            (local.owner, local.declarator) = (Some(class), start..after.pos);
        }
        // A `{` after a name initialises a member; any other is the body.
        while !matches!(self.cursor.peek(), ";" | "}" | "") {
            let is_body = self.cursor.at("{") && self.cursor.tokens[self.cursor.pos - 1].kind != TokenKind::Identifier;
            self.cursor.skip();
            if is_body {
                break;
            }
        }
        Some(parameters)
    }

    /// Reads up to a member function's parameters. Gives the token of its name, if it has one of its own.
    fn function_name(&mut self) -> Option<usize> {
        let specifiers = self.specifiers(None);
        self.prefix(&specifiers, usize::MAX);
        if matches!(self.cursor.peek(), "~" | "operator") {
            self.path(Wanted::Anything);
            if !self.cursor.at("(") {
                let converted = self.specifiers(None);
                self.prefix(&converted, usize::MAX);
            }
            return None;
        }
        self.cursor.eat_identifier().map(|_| self.cursor.pos - 1)
    }
}
