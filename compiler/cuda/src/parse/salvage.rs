//! What can still be learnt from host code that names unread libraries: the functions that it calls.

use std::ops::Range;

use super::{HostReading, Parser};
use crate::lex::TokenKind;
use crate::model::{Expr, ExprKind, Item, Overloads, Type};
use crate::outline::Flags;
use crate::sema::{Field, Res, Sema, bind, symbolic_args};

impl Parser<'_> {
    /// Reads each call and lambda by itself, among tokens that could not be read together.
    pub(super) fn salvage(&mut self, tokens: Range<usize>) {
        let Some(unread) = self.body.host.as_ref().map(|host| host.unread.len()) else { return };
        let (resume, findings) = (self.cursor.pos, self.body.findings.len());
        self.cursor.pos = tokens.start;
        // What follows an `if` may be discarded, and what follows the others has names of its own.
        while self.cursor.pos < tokens.end && !matches!(self.cursor.peek(), "if" | "for" | "while" | "switch") {
            let (start, before) = (self.cursor.pos, self.cursor.previous());
            let is_name = self.cursor.kind() == TokenKind::Identifier && !matches!(before, "." | "->" | "::");
            let is_lambda = self.cursor.at("[") && matches!(before, "(" | "," | "=" | "{");
            let may_be_used = is_name && matches!(self.cursor.nth(1), "(" | "<" | "::" | "." | "->" | "<<");
            let part = (may_be_used || is_lambda).then(|| self.attempt(|parser| parser.cast_expression().map(Some)));
            self.peeked = None;
            match part.flatten() {
                Some(closure) if is_lambda && self.is_plain_lambda(closure.ty) => {
                    self.note_resolved(start..self.cursor.pos, &closure);
                }
                Some(_) => {}
                None => self.pass_over_token(tokens.end),
            }
        }
        self.cursor.pos = resume;
        self.body.findings.truncate(findings);
        self.body.host.iter_mut().for_each(|host| host.unread.truncate(unread));
    }

    /// An unevaluated operand instantiates nothing, and statements may declare names.
    fn pass_over_token(&mut self, end: usize) {
        let mut group = self.cursor;
        group.skip();
        let holds_statements = group.tokens[self.cursor.pos..group.pos.min(end)].iter().any(|token| token.text == ";");
        if matches!(self.cursor.previous(), "sizeof" | "decltype" | "noexcept") {
            let operand = self.cursor.pos..group.pos;
            self.body.host.iter_mut().for_each(|host| host.resolved.push(operand.clone()));
            self.cursor = group;
        } else if self.cursor.at("{") && holds_statements {
            self.cursor = group;
        } else {
            self.cursor.bump();
        }
    }

    /// Unread code may call a generic lambda with any types.
    fn is_plain_lambda(&self, ty: Type) -> bool {
        let operators = ty.as_class().filter(|_| self.cx.is_closure(ty)).map(|closure| self.cx.class_decl(closure));
        matches!(operators, Some(Ok(class)) if class.members.iter().all(|&member| !self.cx.decl(member).is_template()))
    }

    /// Host code needs only a field's type, which is known even where its class cannot be laid out.
    pub(super) fn field_in(&self, cx: Sema<'_>, class: Item, item: Item) -> Res<Field> {
        match cx.field_in(class, item) {
            Err(_) if self.body.host.is_some() => {
                Ok(Field { item: Some(item), ty: *cx.declared_type(item)?, offset: 0, bits: None })
            }
            outcome => outcome,
        }
    }

    /// For a variable whose type or initialiser cannot be read.
    pub fn salvaged_declaration(mut self) -> HostReading {
        let tokens = 0..self.cursor.tokens.len();
        self.body.host = Some(HostReading { unread: vec![tokens.clone()], ..HostReading::default() });
        self.salvage(self.decl.name_at + 1..tokens.end);
        self.body.host.unwrap_or_default()
    }

    /// The function that a call must mean though some of its parameters have unknown types: it has no overload, and the
    /// rest of the call gives all its template arguments.
    pub(super) fn sole_callee(&self, set: &Overloads, args: &[Expr]) -> Option<Expr> {
        let (cx, &[function]) = (self.cx, &set.functions[..]) else { return None };
        let decl = cx.decl(function.decl);
        let is_specialised = cx.elaborations(function).iter().any(|(other, _)| other.is(Flags::SPECIALIZATION));
        let is_alone = decl.is(Flags::DEFINED) && cx.redeclarations(function).len() == 1 && !is_specialised;
        if !is_alone || decl.is(Flags::GLOBAL) || cx.signature(function).is_ok() {
            return None;
        }
        let instance = if decl.is_template() { self.partly_deduced(function, set, args)? } else { function };
        Some(cx.lvalue(ExprKind::Function(instance), Type::VOID))
    }

    fn partly_deduced(&self, template: Item, set: &Overloads, args: &[Expr]) -> Option<Item> {
        let decl = self.cx.decl(template.decl);
        let bindings = bind(decl.params(), &symbolic_args(decl.params()));
        let mut parser = Parser::new(self.cx, decl, template.scope).with_bindings(bindings);
        parser.body.host = Some(HostReading::default());
        self.cx.deduce_from_known(template, set.args, &parser.signature().ok()?.ty.params, args)
    }
}
