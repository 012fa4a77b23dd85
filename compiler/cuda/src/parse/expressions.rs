//! Operators, from the comma down to the prefix ones.

use super::Parser;
use super::declarators::Context;
use crate::lex::TokenKind;
use crate::model::{Arg, Expr, ExprKind, Intrinsic, Scope, Type};
use crate::outline::{DeclId, names};
use crate::sema::{CastKind, Found, OperatorScope, Res, Sema, Wanted, operator_code};

/// Higher binds tighter.
pub fn binary_precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | "<=" | ">" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

pub(super) fn is_assignment(operator: &str) -> bool {
    matches!(operator, "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=")
}

impl<'db> Parser<'db> {
    /// How far argument-dependent lookup sees, for operands read since the count of dependent names was `uses`.
    pub(super) fn lookup_limit(&self, uses: u32) -> Option<DeclId> {
        (self.dependent_uses == uses).then(|| self.point())
    }

    pub(super) fn operator_scope(&self, operator: &str, uses: u32, operands: &[&Expr]) -> Res<OperatorScope> {
        if !operands.iter().any(|operand| operand.ty.is_class() || operand.ty.is_enum())
            || matches!(operator, "=" | "[]")
        {
            return Ok(OperatorScope::default());
        }
        // Members of the enclosing class do not hide operators outside it.
        let (name, mut directives) = (names::operator(operator), Vec::new());
        let found = match self.cx.find_binding(&self.bindings, name, Wanted::Anything, &mut directives) {
            Some(crate::model::Binding::Items(items)) => Found::Items(items.to_vec()),
            _ => self.here().lookup(
                Scope::Namespace(self.scope.namespace()),
                name,
                Wanted::Anything,
                self.point(),
                directives,
            )?,
        };
        let functions = if let Found::Items(functions) = found { functions } else { Vec::new() };
        Ok(OperatorScope { functions, point: self.lookup_limit(uses) })
    }

    pub(super) fn apply_binary(
        &self,
        start: usize,
        uses: u32,
        operator: &'static str,
        left: Expr,
        right: Expr,
    ) -> Res<Expr> {
        let scope = self.operator_scope(operator, uses, &[&left, &right])?;
        let code = || operator_code(operator, false).unwrap_or_default();
        self.as_written(start, code, None, self.with_named_constants([left, right]), |cx, [left, right]| {
            let may_be_rewritten = cx.options().cpp_standard >= 20 && crate::sema::is_comparison(operator);
            let kept = may_be_rewritten.then(|| [left.clone(), right.clone()]);
            match (cx.binary(operator, left, right, &scope), kept) {
                (Err(failure), Some(operands)) if !failure.code.is_unsupported() => {
                    self.rewritten_comparison(cx, uses, operator, operands)?.ok_or(failure)
                }
                (outcome, _) => outcome,
            }
        })
    }

    /// C++20 makes the comparisons that a class lacks from its `==`, taken either way round, or from its `<=>`.
    fn rewritten_comparison(&self, cx: Sema<'db>, uses: u32, operator: &str, operands: [Expr; 2]) -> Res<Option<Expr>> {
        let [left, right] = &operands;
        let scope = self.operator_scope("==", uses, &[left, right])?;
        for ordered in
            [operands.clone(), [right.clone(), left.clone()]].iter().filter(|_| matches!(operator, "==" | "!="))
        {
            if let Some(equal) = cx.overloaded("==", ordered, &scope)? {
                return if operator == "==" {
                    Ok(Some(equal))
                } else {
                    cx.unary("!", equal, &OperatorScope::default()).map(Some)
                };
            }
        }
        let name = names::operator("<=>");
        let mut three_way = Vec::new();
        cx.argument_dependent_lookup(name, &operands, None, &mut three_way)?;
        for class in operands.iter().filter_map(|operand| operand.ty.as_class()) {
            three_way.extend(cx.member_functions(class, name)?);
        }
        if three_way.is_empty() { Ok(None) } else { cx.unsupported("the operator `<=>`") }
    }

    pub(super) fn apply_unary(&self, start: usize, uses: u32, operator: &'static str, operand: Expr) -> Res<Expr> {
        let scope = self.operator_scope(operator, uses, &[&operand])?;
        let code = || operator_code(operator, true).unwrap_or_default();
        self.as_written(start, code, None, [operand], |cx, [operand]| cx.unary(operator, operand, &scope))
    }

    pub(super) fn apply_cast(&self, start: usize, kind: CastKind, operand: Expr, ty: Type) -> Res<Expr> {
        self.as_written(start, || kind.code(), Some(ty), [operand], |cx, [operand]| cx.cast(kind, operand, ty))
    }

    pub(super) fn expression(&mut self) -> Res<Expr> {
        let (start, uses) = (self.cursor.pos, self.dependent_uses);
        let mut left = self.assignment_expression()?;
        while self.cursor.eat(",") {
            let right = self.assignment_expression()?;
            left = self.apply_binary(start, uses, ",", left, right)?;
        }
        Ok(left)
    }

    pub(super) fn assignment_expression(&mut self) -> Res<Expr> {
        let (start, uses) = (self.cursor.pos, self.dependent_uses);
        let left = self.conditional_expression()?;
        if !is_assignment(self.cursor.peek()) {
            return Ok(left);
        }
        let operator = self.cursor.bump();
        let right = self.nested(Self::initializer_clause)?;
        self.apply_binary(start, uses, operator, left, right)
    }

    /// An expression or a braced list.
    pub fn initializer_clause(&mut self) -> Res<Expr> {
        let start = self.cursor.pos;
        if self.cursor.at("{") {
            self.braced_items().map(|items| self.since(start).list(items))
        } else {
            self.assignment_expression()
        }
    }

    pub(super) fn braced_items(&mut self) -> Res<Vec<Expr>> {
        self.bracketed("{", "}", |parser| {
            parser.expanded_list("}", |parser| {
                let start = parser.cursor.pos;
                if !parser.cursor.eat(".") {
                    return parser.initializer_clause();
                }
                let name = parser.identifier()?;
                parser.cursor.eat("=");
                let value = parser.initializer_clause()?;
                Ok(parser.since(start).prvalue(ExprKind::Designated(name, value), Type::VOID))
            })
        })
    }

    pub(super) fn conditional_expression(&mut self) -> Res<Expr> {
        let start = self.cursor.pos;
        let test = self.binary_expression(1)?;
        if !self.cursor.at("?") {
            return Ok(test);
        }
        if self.cursor.nth(1) == ":" {
            return self.here().unsupported("`?:` with no middle operand");
        }
        let then = self.bracketed("?", ":", Self::expression)?;
        let otherwise = self.nested(Self::assignment_expression)?;
        self.as_written(
            start,
            || "qu",
            None,
            [test, then, otherwise],
            |cx, [test, then, otherwise]| cx.conditional(test, then, otherwise),
        )
    }

    fn binary_expression(&mut self, weakest: u8) -> Res<Expr> {
        /// Each operator adds a level to the tree, which is dropped by recursion.
        const LONGEST_CHAIN: usize = 20_000;
        let (start, uses) = (self.cursor.pos, self.dependent_uses);
        let mut left = self.cast_expression()?;
        for _ in 0..LONGEST_CHAIN {
            let (operator, length) = match self.cursor.peek() {
                ">" if self.in_template_args => return Ok(left),
                ">" if self.cursor.kind() == TokenKind::JoinedAngle => (">>", 2),
                ".*" | "->*" | "<=>" => {
                    return self.here().unsupported(format_args!("the operator `{}`", self.cursor.peek()));
                }
                operator => (operator, 1),
            };
            let Some(precedence) = binary_precedence(operator).filter(|&precedence| precedence >= weakest) else {
                return Ok(left);
            };
            self.cursor.pos += length;
            let right = self.binary_expression(precedence + 1)?;
            left = self.apply_binary(start, uses, operator, left, right)?;
        }
        self.here().error(
            ptxlens_source::Code::UnsupportedLimit,
            format!("an expression has more than {LONGEST_CHAIN} operators"),
        )
    }

    pub(super) fn cast_expression(&mut self) -> Res<Expr> {
        let (start, uses) = (self.cursor.pos, self.dependent_uses);
        match self.cursor.peek() {
            "(" if !self.at_fold()
                && let Some(ty) = self.parenthesized_type()? =>
            {
                if self.cursor.at("{") {
                    let literal = self.functional_cast(start, ty)?;
                    return self.postfix_operators(start, uses, literal);
                }
                let operand = self.nested(Self::cast_expression)?;
                self.apply_cast(start, CastKind::Any, operand, ty)
            }
            operator @ ("+" | "-" | "!" | "~" | "*" | "&" | "++" | "--") => {
                self.cursor.bump();
                let operand = self.nested(Self::cast_expression)?;
                let names_member = matches!(&*operand.kind, ExprKind::Field { base, .. } if matches!(*base.kind, ExprKind::Unavailable(_)));
                if operator == "&"
                    && (names_member
                        || self.cursor.tokens[self.cursor.pos - 2].text == "::"
                            && matches!(*operand.kind, ExprKind::Field { .. }))
                {
                    return self.since(start).unsupported("pointers to members");
                }
                self.apply_unary(start, uses, operator, operand)
            }
            "sizeof" | "alignof" => self.size_expression(),
            "new" | "delete" => self.allocation(start),
            "::" if matches!(self.cursor.nth(1), "new" | "delete") => {
                self.cursor.bump();
                self.allocation(start)
            }
            _ => {
                let primary = self.primary_expression()?;
                self.postfix_operators(start, uses, primary)
            }
        }
    }

    fn size_expression(&mut self) -> Res<Expr> {
        let start = self.cursor.pos;
        let is_size = self.cursor.bump() == "sizeof";
        if self.cursor.eat("...") {
            return self.pack_size(start);
        }
        let operand = self.nested(Self::type_or_expression)?;
        let cx = self.since(start);
        let ty = match operand {
            Ok(ty) if ty.is_dependent() => {
                return Ok(cx.dependent_operator(if is_size { "st" } else { "at" }, &[Arg::Type(ty)], []));
            }
            Err(expr) if expr.is_dependent() => {
                return Ok(cx.dependent_operator(if is_size { "sz" } else { "az" }, &[], [&expr]));
            }
            Ok(ty) => ty,
            Err(expr) => expr.ty,
        };
        let bytes = if is_size { cx.size_of(ty)? } else { cx.align_of(ty)?.into() };
        Ok(cx.integer(bytes.into(), cx.size_type()))
    }

    fn allocation(&mut self, start: usize) -> Res<Expr> {
        if self.cursor.bump() == "delete" {
            let is_array = self.cursor.eat("[") && self.cursor.eat("]");
            let pointer = self.nested(Self::cast_expression)?;
            return self.deletion(self.since(start), pointer, is_array);
        }
        let mut placement = Vec::new();
        let mut ty = self.parenthesized_type()?;
        if ty.is_none() && self.cursor.at("(") {
            placement = self.call_arguments()?;
            ty = self.parenthesized_type()?;
        }
        let mut count = None;
        if ty.is_none() {
            let specifiers = self.specifiers()?;
            let element = self.pointer_operators(specifiers.ty, &mut Default::default())?;
            count = if self.cursor.at("[") { Some(self.bracketed("[", "]", Self::expression)?) } else { None };
            ty = Some(if self.cursor.at("[") { self.declarator(element, Context::TypeId)?.ty } else { element });
        }
        if count.is_some() && self.cursor.at("{") {
            return self.since(start).unsupported("this form of `new`");
        }
        let (ty, init) = self.initialization(ty.unwrap_or(Type::VOID), start)?;
        let cx = self.since(start);
        if ty.is_dependent() || init.is_dependent() || placement.iter().any(Expr::is_dependent) {
            return Ok(cx.unknown());
        }
        if self.has_own_allocator(ty, "new")? || count.is_some() && !init.is_uninitialized() || placement.len() > 1 {
            return cx.unsupported("this form of `new`");
        }
        let address = match placement.pop() {
            Some(place) if place.ty.decayed().is_pointer() => cx.rvalue(place)?,
            Some(_) => return cx.unsupported("this form of `new`"),
            None => {
                let size = cx.integer(cx.size_of(ty)?.into(), cx.size_type());
                let total = count.map_or(Ok(size.clone()), |count| {
                    cx.scalar_binary("*", cx.convert(count, cx.size_type())?, size)
                })?;
                cx.prvalue(ExprKind::Intrinsic(Intrinsic::Runtime("malloc"), vec![total]), ty.pointer())
            }
        };
        Ok(cx.prvalue(ExprKind::Emplace { pointer: cx.cast_scalar(address, ty.pointer()), init }, ty.pointer()))
    }

    fn has_own_allocator(&self, ty: Type, operator: &str) -> Res<bool> {
        let name = names::operator(operator);
        let is_replaced = self.cx.visible(Default::default(), name, None).iter().any(|&id| !self.cx.decl(id).builtin);
        Ok(is_replaced
            || ty
                .as_class()
                .map_or(Ok(false), |class| self.here().member_functions(class, name).map(|own| !own.is_empty()))?)
    }

    fn deletion(&self, cx: Sema<'db>, pointer: Expr, is_array: bool) -> Res<Expr> {
        let pointer = cx.scalar_operand(pointer)?;
        let Some(ty) = pointer.ty.pointee() else {
            return cx.mismatch(format!("`delete` takes a pointer, not `{}`", pointer.ty));
        };
        if self.has_own_allocator(ty, "delete")? || is_array && cx.needs_destruction(ty)? {
            return cx.unsupported("this form of `delete`");
        }
        let bound = cx.prvalue(ExprKind::Bound(0), pointer.ty);
        let destroy = cx.prvalue(ExprKind::Destroy(cx.deref(bound.clone())), Type::VOID);
        let free = cx.prvalue(ExprKind::Intrinsic(Intrinsic::Runtime("free"), vec![bound.clone()]), Type::VOID);
        let body =
            cx.choose_between(cx.condition(bound)?, cx.sequence(destroy, free)?, cx.value_initialize(Type::VOID)?);
        Ok(cx.prvalue(ExprKind::Let { values: vec![pointer], body }, Type::VOID))
    }
}
