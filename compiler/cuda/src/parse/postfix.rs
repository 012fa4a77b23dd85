//! Calls, launches, subscripts and member access.

use super::Parser;
use super::names::{Meaning, Qualifier};
use crate::model::{Arg, Expr, ExprKind, Overloads, Term, TermOp, Type};
use crate::outline::names;
use crate::sema::{Found, OperatorScope, Res, Wanted, is_plain_name};

impl<'db> Parser<'db> {
    pub(super) fn postfix_operators(&mut self, start: usize, uses: u32, mut expr: Expr) -> Res<Expr> {
        loop {
            expr = match self.cursor.peek() {
                "(" => self.call(start, uses, expr)?,
                "<<" if self.cursor.nth(1) == "<" => self.launch(start, expr)?,
                "[" => {
                    let index = self.bracketed("[", "]", |parser| {
                        if parser.cursor.at("{") { parser.initializer_clause() } else { parser.expression() }
                    })?;
                    self.apply_binary(start, uses, "[]", expr, index)?
                }
                "." | "->" => self.member_access(start, expr)?,
                operator @ ("++" | "--") => {
                    self.cursor.bump();
                    self.since(start).postfix(
                        operator,
                        expr.clone(),
                        &self.operator_scope(operator, uses, &[&expr])?,
                    )?
                }
                _ => return Ok(expr),
            };
        }
    }

    pub(super) fn call_arguments(&mut self) -> Res<Vec<Expr>> {
        self.parenthesized(|parser| parser.expanded_list(")", Self::initializer_clause))
    }

    fn call(&mut self, start: usize, uses: u32, callee: Expr) -> Res<Expr> {
        if self.body.host.is_some() && !callee.is_dependent() {
            return self.host_call(start, callee);
        }
        let args = self.call_arguments()?;
        let cx = self.since(start);
        if callee.is_dependent() || args.iter().any(Expr::is_dependent) {
            return Ok(cx.dependent_operator("cl", &[], std::iter::once(&callee).chain(&args)));
        }
        cx.call(callee, args, self.lookup_limit(uses))
    }

    /// A call whose arguments may have types that are not known, so long as only one function can be meant.
    fn host_call(&mut self, start: usize, callee: Expr) -> Res<Expr> {
        let callee_end = callee.site.end as usize;
        let args = self.parenthesized(|parser| parser.expanded_list(")", Self::host_argument))?;
        let cx = self.since(start);
        if args.iter().any(Expr::is_dependent) {
            let mut functions = Vec::new();
            for &function in callee.as_overloads().iter().flat_map(|set| &set.functions) {
                let function = *cx.canonical(function)?;
                functions.extend((!functions.contains(&function)).then_some(function));
            }
            if functions.len() > 1 {
                return cx.unsupported("choosing an overload by arguments of unknown type");
            }
        }
        self.note_callee(start..callee_end, &callee, &args);
        if let Some(function) = callee.as_overloads().and_then(|set| self.sole_callee(set, &args)) {
            self.note_resolved(start..callee_end, &function);
            let all = cx.list(args);
            self.note_resolved(0..0, &all);
            return Ok(cx.unknown());
        }
        let call = cx.call(callee, args, None)?;
        self.note_resolved(start..callee_end, &call);
        Ok(call)
    }

    fn host_argument(&mut self) -> Res<Expr> {
        let start = self.cursor.pos;
        self.initializer_clause().or_else(|_| {
            self.cursor.pos = start;
            self.skip_argument();
            self.note_unread(start);
            self.salvage(start..self.cursor.pos);
            Ok(self.since(start).unknown())
        })
    }

    /// `kernel<<<configuration>>>(arguments)`
    fn launch(&mut self, start: usize, kernel: Expr) -> Res<Expr> {
        if self.body.host.is_none() {
            return self.here().unsupported("launching a kernel from device code");
        }
        let configuration = self.cursor.pos;
        while (0..4).map(|ahead| self.cursor.nth(ahead)).ne([">", ">", ">", "("]) {
            if matches!(self.cursor.peek(), ";" | "") || !self.cursor.skip() {
                return self.expected("`>>>`");
            }
        }
        self.note_unread(configuration);
        self.cursor.pos += 3;
        let call = self.host_call(start, kernel)?;
        Ok(self.since(start).prvalue(ExprKind::Launch(call), Type::VOID))
    }

    fn member_access(&mut self, start: usize, mut object: Expr) -> Res<Expr> {
        let through_pointer = self.cursor.bump() == "->";
        if object.is_dependent() {
            return self.dependent_member(start, &object, through_pointer);
        }
        if through_pointer {
            object = self.pointed_object(start, object)?;
        }
        if self.cursor.eat("~") {
            return self.destructor_call(start, object);
        }
        self.cursor.eat("template");
        let name_at = self.cursor.pos;
        let meaning = if self.cursor.at("operator") && self.is_conversion_name() {
            return self.conversion_call(start, object);
        } else if !object.ty.is_class() {
            return self.since(start).mismatch(format!("{} has no members", self.cx.describe(&object)));
        } else {
            self.member_name(object.ty)?
        };
        let cx = self.since(start);
        let (member, declared) = match (meaning, object.ty.as_class()) {
            (Meaning::Field(item), Some(class)) => {
                let field = self.field_in(cx, class, item)?;
                (cx.field(object, field), field.ty)
            }
            (Meaning::Value(value, declared), _) => match value.as_overloads() {
                Some(set) => {
                    let set = Overloads { object: Some(object), argument_dependent: false, ..set.clone() };
                    (cx.overloads(set), declared)
                }
                None if is_plain_name(&object) => (value, declared),
                None => (cx.sequence(object, value)?, declared),
            },
            _ => return self.since(name_at).mismatch("this member is not a value"),
        };
        self.last_entity = Some((start..self.cursor.pos, declared));
        Ok(member)
    }

    /// The name after `.`, which is looked for in the object's class before the scopes around.
    fn member_name(&mut self, class: Type) -> Res<Meaning> {
        let start = self.cursor.pos;
        let qualifier = Qualifier::Type(class);
        let may_be_qualifier = self.cursor.at_identifier() && matches!(self.cursor.nth(1), "::" | "<");
        let is_outside = may_be_qualifier
            && self.lookup_in(qualifier, self.cursor.tokens[start].text, Wanted::Anything, self.here())?
                == Found::Nothing;
        if is_outside
            && (self.cursor.nth(1) == "::"
                || self.lookup(self.cursor.tokens[start].text, Wanted::TypeOrNamespace)? != Found::Nothing)
        {
            return self.name(Wanted::Anything);
        }
        self.name_from(start, Some(qualifier), Wanted::Anything, usize::MAX)
    }

    /// What `pointer->` refers to, through any chain of `operator->`.
    fn pointed_object(&self, start: usize, mut pointer: Expr) -> Res<Expr> {
        const LONGEST_CHAIN: usize = 256;
        let cx = self.since(start);
        for _ in 0..LONGEST_CHAIN {
            match cx.overloaded("->", std::slice::from_ref(&pointer), &OperatorScope::default())? {
                Some(next) => pointer = next,
                None => break,
            }
        }
        match cx.rvalue(pointer)? {
            pointer if pointer.ty.is_pointer() => Ok(cx.deref(pointer)),
            other => cx.mismatch(format!("`->` needs a pointer, not `{}`", other.ty)),
        }
    }

    fn dependent_member(&mut self, start: usize, object: &Expr, through_pointer: bool) -> Res<Expr> {
        self.cursor.eat("~");
        let is_template = self.cursor.eat("template");
        let name = self.unqualified_name()?;
        let args = if is_template && self.cursor.at("<") { vec![Arg::Pack(self.template_args()?)] } else { Vec::new() };
        let cx = self.since(start);
        let member = cx.dependent(Term::new(TermOp::Name(name), args));
        self.last_entity = Some((start..self.cursor.pos, member.ty));
        Ok(cx.dependent_operator(if through_pointer { "pt" } else { "dt" }, &[], [object, &member]))
    }

    /// `object.~T()`, after the `~`.
    fn destructor_call(&mut self, start: usize, object: Expr) -> Res<Expr> {
        self.identifier()?;
        if self.cursor.at("<") {
            self.template_args()?;
        }
        self.parenthesized(|_| Ok(()))?;
        let cx = self.since(start);
        Ok(cx.prvalue(ExprKind::Destroy(cx.materialize(object)), Type::VOID))
    }

    fn is_conversion_name(&self) -> bool {
        let mut cursor = self.cursor;
        cursor.bump();
        cursor.operator_name() == names::conversion()
    }

    /// `object.operator T()`
    fn conversion_call(&mut self, start: usize, object: Expr) -> Res<Expr> {
        self.cursor.bump();
        let ty = self.specifiers()?.ty;
        let ty = self.pointer_operators(ty, &mut Default::default())?;
        self.parenthesized(|_| Ok(()))?;
        self.since(start).cast(crate::sema::CastKind::Static, object, ty)
    }
}
