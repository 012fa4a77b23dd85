//! Names as expressions, casts that look like calls, and the builtins that take types.

use ptxlens_source::Name;

use super::Parser;
use super::names::Meaning;
use crate::lex::TokenKind;
use crate::model::{Arg, Expr, ExprKind, Int, Item, Kind, Overloads, Stmt, Term, TermOp, Type};
use crate::outline::cursor::is_type_keyword;
use crate::outline::{line_of, names};
use crate::sema::{CastKind, Found, Res, Sema, Wanted, is_builtin_function, is_type_trait};

impl<'db> Parser<'db> {
    pub(super) fn primary_expression(&mut self) -> Res<Expr> {
        let (start, cx) = (self.cursor.pos, self.here());
        match (self.cursor.kind(), self.cursor.peek()) {
            (TokenKind::Number, _) => self.number(),
            (TokenKind::String, _) => self.string(),
            (TokenKind::Character, _) => self.character(),
            (_, "noexcept") => {
                self.cursor.bump();
                let operand = self.unevaluated(|parser| parser.parenthesized(Self::expression))?;
                self.since(start).is_noexcept(&operand)
            }
            (TokenKind::Line, _) => {
                self.cursor.bump();
                Ok(cx.integer(line_of(cx.db, cx.unit, self.decl.id, start).into(), Type::INT))
            }
            (_, "true" | "false") => Ok(cx.boolean(self.cursor.bump() == "true")),
            (_, "nullptr") => {
                self.cursor.bump();
                Ok(cx.integer(0, Kind::Nullptr.into()))
            }
            (_, "this") => {
                self.cursor.bump();
                self.object(cx)?
                    .map_or_else(|| cx.invalid("there is no `this` here"), |object| Ok(cx.address_of(object)))
            }
            (_, "(") if self.cursor.nth(1) == "{" => self.parenthesized(Self::statement_expression),
            (_, "(") if self.at_fold() => self.parenthesized(Self::fold),
            (_, "(") => self.parenthesized(Self::expression).map(|inner| self.without_argument_lookup(inner)),
            (_, "[") => self.lambda(),
            (_, "static_cast") => self.named_cast(CastKind::Static),
            (_, "reinterpret_cast") => self.named_cast(CastKind::Reinterpret),
            (_, "const_cast") => self.named_cast(CastKind::Const),
            (_, word @ ("dynamic_cast" | "typeid" | "throw")) => cx.unsupported(format_args!("`{word}`")),
            (_, "typename" | "__typeof__") => self.named_type().and_then(|ty| self.functional_cast(start, ty)),
            (_, word) if is_type_keyword(word) => {
                let ty = self.specifiers()?.ty;
                self.functional_cast(start, ty)
            }
            _ if self.at_name() => self.name_expression(),
            _ => self.expected("an expression"),
        }
    }

    fn without_argument_lookup(&self, expr: Expr) -> Expr {
        match expr.as_overloads() {
            Some(set) => Expr {
                kind: ExprKind::Overloads(Overloads { argument_dependent: false, ..set.clone() }).into(),
                ..expr
            },
            None => expr,
        }
    }

    fn named_cast(&mut self, kind: CastKind) -> Res<Expr> {
        let start = self.cursor.pos;
        self.cursor.bump();
        let ty = self.bracketed("<", ">", Self::type_id)?;
        let operand = self.parenthesized(Self::expression)?;
        self.apply_cast(start, kind, operand, ty)
    }

    /// `T(...)` or `T{...}`, after the type.
    pub(super) fn functional_cast(&mut self, start: usize, ty: Type) -> Res<Expr> {
        let is_list = self.cursor.at("{");
        let mut args = match self.cursor.peek() {
            "{" => self.braced_items()?,
            "(" => self.call_arguments()?,
            _ => return self.since(start).mismatch(format!("`{ty}` is a type, not a value")),
        };
        let cx = self.since(start);
        let ty = match ty.as_term().filter(|term| term.op == TermOp::Deduced) {
            Some(term) if !args.iter().any(Expr::is_dependent) => cx.deduce_class(term.operands[0], &args)?,
            _ => ty,
        };
        if ty.is_dependent() || args.iter().any(Expr::is_dependent) {
            return Ok(cx.dependent_operator(if is_list { "tl" } else { "cv" }, &[Arg::Type(ty)], &args));
        }
        let made = match &args[..] {
            _ if is_list => cx.initialize_from_list(ty, &args, true)?,
            [only] if only.as_list().is_none() => return self.apply_cast(start, CastKind::Any, args.remove(0), ty),
            _ => cx.construct(ty, args)?,
        };
        Ok(if ty.is_reference() { cx.result(ExprKind::Retype(made), ty) } else { made })
    }

    /// `*this`, if there is one.
    pub(super) fn object(&mut self, cx: Sema<'db>) -> Res<Option<Expr>> {
        let Some(binding) = self.visible_binding(names::this()) else { return Ok(None) };
        let (object, _) = self.binding_value(cx, names::this(), binding)?;
        self.dependent_uses += u32::from(object.ty.as_class().is_some_and(Item::is_instantiated));
        Ok(Some(object))
    }

    /// The object that a bare use of `member` means. Without a `this`, one that cannot be evaluated.
    fn implicit_object(&mut self, cx: Sema<'db>, member: Item) -> Res<Option<Expr>> {
        let Some(owner) = member.owner() else { return Ok(None) };
        if let Some(object) = self.object(cx)?
            && let Some(class) = object.ty.as_class()
            && (class == owner
                || cx.base_distance(class, owner)?.is_some()
                || owner.name().is_empty() && cx.offset_of_part(class, owner)?.is_some())
        {
            return Ok(Some(object));
        }
        Ok(Some(cx.lvalue(ExprKind::Unavailable(names::this()), Type::of_class(owner))))
    }

    fn name_expression(&mut self) -> Res<Expr> {
        let start = self.cursor.pos;
        let meaning = self.name(Wanted::Anything)?;
        let cx = self.since(start);
        let (expr, declared) = match meaning {
            Meaning::Type(ty) => return self.functional_cast(start, ty),
            Meaning::Dependent(term) if self.cursor.at("{") => return self.functional_cast(start, term.into()),
            Meaning::Dependent(term) => (cx.dependent(term), term.into()),
            Meaning::Value(value, declared) => {
                match value.as_overloads().filter(|set| set.functions.iter().any(|&function| cx.has_object(function))) {
                    Some(set) => {
                        let set = Overloads { object: self.implicit_object(cx, set.functions[0])?, ..set.clone() };
                        (cx.overloads(set), declared)
                    }
                    None => (value, declared),
                }
            }
            Meaning::Field(item) => {
                let ty = *cx.declared_type(item)?;
                let object =
                    self.implicit_object(cx, item)?.filter(|object| !matches!(*object.kind, ExprKind::Unavailable(_)));
                match object.and_then(|object| Some((object.ty.as_class()?, object))) {
                    Some((class, object)) => (cx.field(object, self.field_in(cx, class, item)?), ty),
                    // Only its type can be wanted, and the class may not be complete yet.
                    None => (cx.part(cx.lvalue(ExprKind::Unavailable(item.name()), Type::VOID), 0, ty), ty),
                }
            }
            Meaning::Undeclared(name, None) => return self.undeclared_expression(start, name),
            Meaning::Undeclared(name, namespace) => return cx.undeclared(name, namespace),
            Meaning::Template(template) if matches!(self.cursor.peek(), "(" | "{") => {
                return self.functional_cast(start, Term::new(TermOp::Deduced, vec![template]).into());
            }
            Meaning::Template(_) | Meaning::Namespace(_) => return cx.mismatch("this is not a value"),
        };
        let names_instance =
            expr.as_overloads().is_some_and(|set| set.args.is_some()) && !matches!(self.cursor.peek(), "(" | "<<");
        if self.body.host.is_some()
            && names_instance
            && let Ok(instance) = cx.settle(expr.clone())
        {
            self.note_resolved(start..self.cursor.pos, &instance);
        }
        self.last_entity = Some((start..self.cursor.pos, declared));
        Ok(expr)
    }

    /// A builtin, or a function that only its arguments' namespaces can declare.
    fn undeclared_expression(&mut self, start: usize, name: Name) -> Res<Expr> {
        let cx = self.since(start);
        match name.as_str() {
            "__func__" | "__FUNCTION__" => {
                Ok(cx.string(self.decl.head.get(self.decl.name_at).map_or("", |token| &token.text).into()))
            }
            "__PRETTY_FUNCTION__" => {
                Ok(cx.string(self.body.function.map(|function| function.to_string()).unwrap_or_default().into()))
            }
            "requires" if matches!(self.cursor.peek(), "(" | "{") => self.requires_expression(start),
            _ if !self.cursor.at("(") => cx.undeclared(name, None),
            "__builtin_bit_cast" => {
                let (ty, value) = self.parenthesized(|parser| {
                    let ty = parser.type_id()?;
                    parser.expect(",")?;
                    Ok((ty, parser.assignment_expression()?))
                })?;
                self.since(start).bit_cast(ty, value)
            }
            "__builtin_offsetof" => self.parenthesized(Self::offset_of),
            builtin if is_builtin_function(builtin) => {
                self.call_arguments().and_then(|args| self.since(start).call_builtin(builtin, &args))
            }
            test if is_type_trait(test) => {
                let types = self.parenthesized(|parser| parser.expanded_list(")", Self::type_id))?;
                let cx = self.since(start);
                if types.iter().any(|ty| ty.is_dependent()) {
                    Ok(cx.unknown())
                } else {
                    Ok(cx.boolean(cx.type_trait(test, &types)?))
                }
            }
            _ => {
                let set = Overloads { name, functions: Vec::new(), args: None, object: None, argument_dependent: true };
                Ok(cx.overloads(set))
            }
        }
    }

    /// `type, member.member[index]...`
    fn offset_of(&mut self) -> Res<Expr> {
        let start = self.cursor.pos;
        let mut ty = self.type_id()?;
        let mut offset = 0;
        while !self.cursor.at(")") {
            let cx = self.here();
            if let (true, Some(array)) = (self.cursor.at("["), ty.as_array()) {
                ty = array.element;
                offset += self.bracketed("[", "]", Self::integer_constant)? * i128::from(cx.size_of(ty)?);
                continue;
            }
            self.cursor.bump();
            let name = self.identifier()?;
            match (self.lookup_in(super::names::Qualifier::Type(ty), name, Wanted::Anything, cx)?, ty.as_class()) {
                (Found::Items(items), Some(class)) => {
                    let field = cx.field_in(class, items[0])?;
                    (ty, offset) = (field.ty, offset + i128::from(field.offset));
                }
                _ => return self.no_member(cx, ty, name),
            }
        }
        let cx = self.since(start);
        Ok(cx.cast_scalar(cx.integer(Int::Long.wrap(offset), Int::Long.into()), cx.size_type()))
    }

    /// GNU's `({ statements; value; })`, inside the parentheses.
    fn statement_expression(&mut self) -> Res<Expr> {
        let start = self.cursor.pos;
        if self.body.function.is_none() {
            return self.here().unsupported("a statement expression outside a function");
        }
        self.runtime_uses += 1;
        let mut statements = self.block()?;
        let cx = self.since(start);
        let value = match statements.last() {
            Some(Stmt::Expr(last)) if let ExprKind::Discard(value) = &*last.kind => {
                Some(cx.convert(value.clone(), value.ty.decayed())?)
            }
            _ => None,
        };
        statements.truncate(statements.len() - usize::from(value.is_some()));
        let ty = value.as_ref().map_or(Type::VOID, |value| value.ty);
        Ok(cx.prvalue(ExprKind::Statements(statements, value), ty))
    }
}
