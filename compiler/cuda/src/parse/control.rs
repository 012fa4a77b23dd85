//! `if`, `switch` and loops.

use ptxlens_ir::Unroll;
use ptxlens_source::{Code, Name};

use super::Parser;
use super::bodies::Switch;
use crate::model::{Binding, Expr, Loop, Overloads, Reference, Stmt, Term, TermOp, Type};
use crate::sema::{Res, Sema, Wanted};

fn new_loop(tests_first: bool, unroll: Option<Unroll>) -> Loop {
    Loop { prologue: Vec::new(), condition: None, step: None, body: Stmt::Block(Vec::new()), tests_first, unroll }
}

impl<'db> Parser<'db> {
    /// Reads a statement's `( ... )`. If that fails, the statement's body is still read.
    fn header<T>(&mut self, rule: impl FnOnce(&mut Self) -> Res<T>) -> Res<Option<T>> {
        let mut end = self.cursor;
        let start = end.pos;
        match self.parenthesized(rule) {
            Ok(header) => Ok(Some(header)),
            Err(failure) if end.at("(") && end.skip() => {
                self.recover(&failure, start, |parser| parser.cursor = end);
                Ok(None)
            }
            Err(failure) => Err(failure),
        }
    }

    /// The first of `wanted` outside all brackets, before the header's `)`.
    fn header_has(&self, wanted: &[&str]) -> Option<&'static str> {
        let mut cursor = self.cursor;
        while !matches!(cursor.peek(), ")" | "") && !wanted.contains(&cursor.peek()) && cursor.skip() {}
        Some(cursor.peek()).filter(|found| wanted.contains(found))
    }

    /// An expression, or the declaration of a variable that is then the value.
    fn condition_value(&mut self, output: &mut Vec<Stmt>) -> Res<Expr> {
        if !self.at_declaration()? {
            return self.expression();
        }
        let start = self.cursor.pos;
        self.declaration(output)?;
        match self.bindings.last() {
            Some(&(name, binding)) => Ok(self.binding_value(self.since(start), name, binding)?.0),
            None => self.expected("a variable"),
        }
    }

    fn boolean_condition(&mut self, output: &mut Vec<Stmt>) -> Res<Expr> {
        let value = self.condition_value(output)?;
        self.cx.at(value.site).condition(value)
    }

    fn init_statement(&mut self, output: &mut Vec<Stmt>) -> Res<()> {
        if self.header_has(&[";"]).is_some() { self.simple_statement(output) } else { Ok(()) }
    }

    pub(super) fn if_statement(&mut self) -> Res<Stmt> {
        self.cursor.bump();
        let is_constexpr = self.cursor.eat("constexpr");
        let mut block = Vec::new();
        let condition = self.header(|parser| {
            parser.init_statement(&mut block)?;
            let condition = parser.boolean_condition(&mut block)?;
            if is_constexpr {
                Ok(parser.cx.boolean(parser.cx.integer_constant(condition)? != 0))
            } else {
                Ok(condition)
            }
        })?;
        let known = condition.as_ref().and_then(Expr::as_integer).map(|value| value != 0);
        let branch = |parser: &mut Self, taken_when: bool| {
            if !is_constexpr || known == Some(taken_when) {
                return parser.substatement();
            }
            let start = parser.cursor.pos;
            parser.skip_statement();
            if known.is_none() {
                parser.note_unread(start);
            }
            Stmt::Block(Vec::new())
        };
        let then = Box::new(branch(self, true));
        let otherwise = self.cursor.eat("else").then(|| Box::new(branch(self, false)));
        block.push(Stmt::If { condition: condition.unwrap_or_else(|| self.cx.boolean(true)), then, otherwise });
        Ok(Stmt::Block(block))
    }

    pub(super) fn switch_statement(&mut self) -> Res<Stmt> {
        self.cursor.bump();
        let mut block = Vec::new();
        let value = self.header(|parser| {
            parser.init_statement(&mut block)?;
            let value = parser.condition_value(&mut block)?;
            let cx = parser.cx.at(value.site);
            match cx.scalar_operand(value)? {
                value if value.ty.is_wide() => cx.unsupported("`switch` on 128 bits"),
                value if value.ty.as_int().is_some() => Ok(cx.promote(value)),
                other => cx.mismatch(format!("`switch` needs an integer, not `{}`", other.ty)),
            }
        })?;
        self.body.switches.push(Switch { ty: value.as_ref().map(|value| value.ty), ..Switch::default() });
        let body = Box::new(self.substatement());
        let Switch { cases, has_default, .. } = self.body.switches.pop().unwrap_or_default();
        block.push(Stmt::Switch { value: value.unwrap_or_else(|| self.cx.boolean(true)), cases, has_default, body });
        Ok(Stmt::Block(block))
    }

    pub(super) fn case_label(&mut self) -> Res<Stmt> {
        let start = self.cursor.pos;
        let value = if self.cursor.bump() == "case" { Some(self.integer_constant()?) } else { None };
        // nvcc 13 accepts GNU's ranges in device code but matches only their first value.
        if self.cursor.at("...") {
            return self.here().unsupported("case ranges");
        }
        self.expect(":")?;
        let cx = self.since(start);
        let Some(switch) = self.body.switches.last_mut() else {
            return cx.invalid("this label is outside any `switch`");
        };
        let value = value.map(|value| switch.ty.and_then(Type::as_int).map_or(value, |int| int.wrap(value)));
        if value.map_or(switch.has_default, |value| switch.cases.contains(&value)) {
            return cx.error(Code::TypeRedefinition, "this `switch` already has this label");
        }
        switch.has_default |= value.is_none();
        switch.cases.extend(value);
        Ok(Stmt::Case(value.map(|_| switch.cases.len() - 1)))
    }

    pub(super) fn loop_statement(&mut self, unroll: Option<Unroll>) -> Res<Stmt> {
        let keyword = self.cursor.bump();
        let (mut block, mut first_in_body, mut looped) = (Vec::new(), Vec::new(), new_loop(keyword != "do", unroll));
        if keyword == "do" {
            looped.body = self.substatement();
            self.expect("while")?;
        }
        self.header(|parser| {
            if keyword != "for" {
                looped.condition = Some(parser.boolean_condition(&mut looped.prologue)?);
                return Ok(());
            }
            let at_range = |parser: &Self| parser.header_has(&[";", "?", ":"]) == Some(":");
            if !at_range(parser) {
                parser.simple_statement(&mut block)?;
            }
            if at_range(parser) {
                return parser.range_header(&mut block, &mut looped, &mut first_in_body);
            }
            if !parser.cursor.at(";") {
                looped.condition = Some(parser.boolean_condition(&mut looped.prologue)?);
            }
            parser.expect(";")?;
            if !parser.cursor.at(")") {
                let step = parser.expression()?;
                looped.step = Some(parser.cx.at(step.site).discard(step)?);
            }
            Ok(())
        })?;
        if keyword == "do" {
            self.expect(";")?;
        } else {
            first_in_body.push(self.substatement());
            looped.body = Stmt::Block(first_in_body);
        }
        block.push(Stmt::Loop(Box::new(looped)));
        Ok(Stmt::Block(block))
    }

    /// `declaration : range`, as a loop over a pair of iterators.
    fn range_header(&mut self, before: &mut Vec<Stmt>, looped: &mut Loop, body: &mut Vec<Stmt>) -> Res<()> {
        let (start, uses) = (self.cursor.pos, self.dependent_uses);
        let specifiers = self.specifiers()?;
        let declarator = self.local_declarator(specifiers.ty, &specifiers.attributes)?;
        let names = if self.cursor.at("[") { Some(self.binding_names()?) } else { None };
        self.expect(":")?;
        let mut range = if self.cursor.at("{") { self.initializer_clause()? } else { self.expression()? };
        let cx = self.cx.at(range.site);
        let auto = Type::from(Term::leaf(TermOp::Auto));
        if let Some(first) = range.as_list().and_then(<[Expr]>::first) {
            let list = self.initializer_list_of(cx.deduce_placeholder(auto, first)?)?;
            range = cx.convert(range, list)?;
        }
        let mut hidden = |parser: &mut Self, declared: Type, init: Expr| -> Res<Expr> {
            let ty = cx.deduce_placeholder(declared, &init)?;
            Ok(parser.hidden_variable(cx, ty, cx.convert(init, ty)?, before).1)
        };
        let range = hidden(self, auto.reference(Reference::Rvalue), range)?;
        let (first, last) = match range.ty.as_array().and_then(|array| array.count()) {
            Some(count) => {
                (range.clone(), cx.offset_pointer(cx.rvalue(range)?, cx.integer(count.into(), cx.size_type()), false)?)
            }
            None => (self.range_end(cx, &range, "begin".into())?, self.range_end(cx, &range, "end".into())?),
        };
        let (iterator, end) = (hidden(self, auto, first)?, hidden(self, auto, last)?);
        looped.condition = Some(cx.condition(self.apply_binary(start, uses, "!=", iterator.clone(), end)?)?);
        looped.step = Some(cx.discard(self.apply_unary(start, uses, "++", iterator.clone())?)?);
        let element = self.apply_unary(start, uses, "*", iterator)?;
        let ty = if declarator.ty.placeholder().is_some() {
            cx.deduce_placeholder(declarator.ty, &element)?
        } else {
            declarator.ty
        };
        let init = cx.convert(element, ty)?;
        if let Some(names) = names {
            return self.bind_parts(cx, &names, ty, init, body);
        }
        let (id, _) = self.hidden_variable(cx, ty, init, body);
        self.body.dependent_locals.extend((self.dependent_uses > uses).then_some(id));
        self.bindings.push((declarator.name, Binding::Local { id, ty, offset: 0 }));
        Ok(())
    }

    /// `range.name()` if there is such a member, or else `name(range)`.
    fn range_end(&self, cx: Sema<'db>, range: &Expr, name: Name) -> Res<Expr> {
        let found =
            range.ty.as_class().map(|class| cx.member_lookup(class, name, Wanted::Anything, true)).transpose()?;
        let (set, args) = match found {
            Some(crate::sema::Found::Items(functions)) => (
                Overloads { name, functions, args: None, object: Some(range.clone()), argument_dependent: false },
                Vec::new(),
            ),
            _ => (
                Overloads { name, functions: Vec::new(), args: None, object: None, argument_dependent: true },
                vec![range.clone()],
            ),
        };
        cx.call(cx.overloads(set), args, None)
    }
}
