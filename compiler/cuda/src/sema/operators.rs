//! Operators: an overload if one suits, and otherwise the built-in meaning.

use ptxlens_source::Code;

use super::overloads::{Best, Callee, Resolution};
use super::{Res, Sema, softly};
use crate::model::{Category, Expr, ExprKind, Item, Kind, Type};
use crate::outline;
use crate::outline::{DeclId, names};
use crate::preprocess::is_standard_header;

/// What ordinary lookup finds for an operator where it is written.
#[derive(Default)]
pub struct OperatorScope {
    pub functions: Vec<Item>,
    /// Limits argument-dependent lookup.
    pub point: Option<DeclId>,
}

/// An operator's code in mangled names.
pub fn operator_code(spelling: &str, unary: bool) -> Option<&'static str> {
    const UNARY: &[(&str, &str)] = &[("+", "ps"), ("-", "ng"), ("&", "ad"), ("*", "de")];
    const CODES: &[(&str, &str)] = &[
        ("+", "pl"),
        ("-", "mi"),
        ("*", "ml"),
        ("/", "dv"),
        ("%", "rm"),
        ("&", "an"),
        ("|", "or"),
        ("^", "eo"),
        ("~", "co"),
        ("!", "nt"),
        ("=", "aS"),
        ("+=", "pL"),
        ("-=", "mI"),
        ("*=", "mL"),
        ("/=", "dV"),
        ("%=", "rM"),
        ("&=", "aN"),
        ("|=", "oR"),
        ("^=", "eO"),
        ("<<", "ls"),
        (">>", "rs"),
        ("<<=", "lS"),
        (">>=", "rS"),
        ("==", "eq"),
        ("!=", "ne"),
        ("<", "lt"),
        (">", "gt"),
        ("<=", "le"),
        (">=", "ge"),
        ("&&", "aa"),
        ("||", "oo"),
        ("++", "pp"),
        ("--", "mm"),
        (",", "cm"),
        ("->", "pt"),
        ("()", "cl"),
        ("[]", "ix"),
        ("new", "nw"),
        ("new[]", "na"),
        ("delete", "dl"),
        ("delete[]", "da"),
    ];
    let unary_codes = if unary { UNARY } else { &[] };
    unary_codes.iter().chain(CODES).find(|(text, _)| *text == spelling).map(|&(_, code)| code)
}

impl Sema<'_> {
    /// The call of the overload that suits `operands`, if any does.
    pub fn overloaded(self, operator: &str, operands: &[Expr], scope: &OperatorScope) -> Res<Option<Expr>> {
        if !operands.iter().any(|operand| operand.ty.is_class() || operand.ty.is_enum()) {
            return Ok(None);
        }
        let name = names::operator(operator);
        let (first, rest) = (&operands[0], &operands[1..]);
        let mut resolution = Resolution::new(self);
        let class = first.ty.as_class();
        if let Some(class) = class.filter(|&class| self.class_decl(class).is_ok()) {
            // Every class has its own assignment, which hides its bases'.
            let members = if operator == "=" {
                self.own_members(class, name)?.clone()
            } else {
                self.member_functions(class, name)?
            };
            for function in members {
                resolution.add(function, None, Some(first), rest)?;
            }
            if operator == "=" {
                for &reference in &self.special_members(class)?.implicit_assignments {
                    resolution.add_implicit_copy(class, reference, Some(first), rest)?;
                }
            }
        }
        let has_class = operands.iter().any(|operand| operand.ty.is_class());
        if !matches!(operator, "=" | "[]" | "->") {
            let mut functions = scope.functions.clone();
            self.argument_dependent_lookup(name, operands, scope.point, &mut functions)?;
            for function in functions {
                resolution.add(function, None, None, operands)?;
            }
        }
        let chosen = match resolution.best(has_class)? {
            Best::One(chosen) => chosen,
            Best::None if class.is_none() || operator != "=" => return Ok(None),
            // A built-in operator may beat them all.
            Best::Ambiguous(_) if operator != "=" && self.have_scalar_conversions(operands)? => return Ok(None),
            best => return Err(resolution.failure(&best, &name, operands)),
        };
        if let Some(function) = chosen.function()
            && self.ties_with_builtin(operator, function, operands)?
        {
            let (left, right) = (first.ty, rest[0].ty);
            let message =
                format!("`{operator}` on `{left}` and `{right}` could convert either to the other; cast one of them");
            return self.error(Code::TypeOverload, message);
        }
        match (self.as_implicit(chosen.callee)?, class) {
            (Callee::ImplicitCopy(reference), Some(class)) => {
                self.implicit_assignment(class, reference, first.clone(), rest[0].clone()).map(Some)
            }
            (Callee::Function(function), _) if self.has_object(function) => {
                self.call_function(function, Some(first.clone()), rest.to_vec()).map(Some)
            }
            (Callee::Function(function), _) if has_class || self.takes_enum(function, operands)? => {
                self.call_function(function, None, operands.to_vec()).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// With a class and a number, an overload that converts the number is no better than the built-in operator that
    /// converts the class.
    fn ties_with_builtin(self, operator: &str, function: Item, operands: &[Expr]) -> Res<bool> {
        let (Some(number), Some(class)) = (
            operands.iter().position(|operand| self.is_arithmetic(operand.ty)),
            operands.iter().find(|operand| operand.ty.is_class()),
        ) else {
            return Ok(false);
        };
        let param = number
            .checked_sub(self.has_object(function).into())
            .and_then(|index| self.signature(function).ok()?.ty.params.get(index));
        let is_arithmetic = matches!(operator, "+" | "-" | "*" | "/") || super::scalars::is_comparison(operator);
        Ok(is_arithmetic
            && param.is_some_and(|param| param.referent().is_class())
            && self.conversion(class, operands[number].ty.unqualified(), true)?.is_some()
            && self.conversion_functions(class.ty)?.iter().all(|function| !self.decl(function.decl).is_template()))
    }

    fn have_scalar_conversions(self, operands: &[Expr]) -> Res<bool> {
        for operand in operands.iter().filter(|operand| operand.ty.is_class()) {
            if softly(self.scalar_operand(operand.clone()))?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn takes_enum(self, function: Item, operands: &[Expr]) -> Res<bool> {
        let mut pairs = self.signature(function)?.ty.params.iter().zip(operands);
        Ok(pairs.any(|(param, operand)| operand.ty.is_enum() && param.referent().kind == operand.ty.kind))
    }

    /// The value of a scalar, or of the scalar that a class converts to.
    pub fn scalar_operand(self, expr: Expr) -> Res<Expr> {
        self.scalar_operand_like(expr, |_| true, None)
    }

    /// Of a class's conversions to a type that `suits`, takes the only one, or else the one to `preferred`.
    fn scalar_operand_like(self, expr: Expr, suits: impl Fn(Type) -> bool, preferred: Option<Type>) -> Res<Expr> {
        if !expr.ty.is_class() {
            return self.rvalue(expr);
        }
        if let Some(function) = self.as_plain_function(&expr)? {
            return self.rvalue(function);
        }
        let mut targets = Vec::new();
        for function in self.conversion_functions(expr.ty)? {
            if !self.has(function, crate::outline::Flags::EXPLICIT) && !self.decl(function.decl).is_template() {
                let target = self.result_type(function)?.referent().decayed();
                targets.extend((target.is_scalar() && suits(target) && !targets.contains(&target)).then_some(target));
            }
        }
        // `operator T*()` and `operator const T*() const` are one choice, which the object's own type makes.
        if targets.len() > 1 && targets.iter().all(|target| target.is_pointer()) {
            targets.retain(|target| target.pointee().is_some_and(Type::is_const) == expr.ty.is_const());
        }
        match (&targets[..], preferred.filter(|preferred| targets.contains(preferred))) {
            (&[target], _) | (_, Some(target)) => self.convert(expr, target),
            // Libraries give operators to `float4` and its kin.
            ([], _)
                if expr.ty.as_class().is_some_and(|class| self.decl(class.decl).builtin)
                    && let Some(header) = outline::opaque_headers(self.db, self.unit)
                        .first()
                        .filter(|header| !is_standard_header(header)) =>
            {
                let message = format!(
                    "`{}` has no such operator, unless from a header that is not read, such as `{header}`",
                    expr.ty
                );
                self.error(Code::UnsupportedLibrary, message)
            }
            ([], _) => {
                self.mismatch(format!("`{}` has no such operator, and converts to no number or pointer", expr.ty))
            }
            _ => {
                self.error(Code::TypeOverload, format!("`{}` converts to more than one type that suits here", expr.ty))
            }
        }
    }

    fn modifiable(self, place: &Expr) -> Res<()> {
        if !place.is_lvalue() || place.as_overloads().is_some() {
            self.mismatch("only a variable, or another lvalue, can be modified")
        } else if place.ty.is_const() {
            self.mismatch(format!("this has type `{}`, so it cannot be modified", place.ty))
        } else if !place.ty.is_scalar() {
            self.mismatch(format!("`{}` cannot be modified by this operator", place.ty))
        } else {
            Ok(())
        }
    }

    pub fn binary(self, operator: &'static str, left: Expr, right: Expr, scope: &OperatorScope) -> Res<Expr> {
        let operands = [left, right];
        if operands.iter().any(Expr::is_dependent) {
            return Ok(self.dependent_operator(operator_code(operator, false).unwrap_or(""), &[], &operands));
        }
        if let Some(call) = self.overloaded(operator, &operands, scope)? {
            return Ok(call);
        }
        let [left, right] = operands;
        match operator {
            "," => self.sequence(left, right),
            "&&" => Ok(self.choose_between(self.condition(left)?, self.condition(right)?, self.boolean(false))),
            "||" => Ok(self.choose_between(self.condition(left)?, self.boolean(true), self.condition(right)?)),
            "=" => {
                self.modifiable(&left)?;
                let ty = left.ty;
                Ok(self.lvalue(ExprKind::Assign { place: left, value: self.convert(right, ty)? }, ty))
            }
            "[]" => self.subscript(left, right),
            "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => {
                let operand = self.scalar_operand_like(right, |_| true, Some(left.ty.unqualified()))?;
                self.update(&operator[..operator.len() - 1], left, operand, false)
            }
            _ => {
                let (left_type, right_type) = (self.promoted_type(left.ty), self.promoted_type(right.ty));
                let left = self.scalar_operand_like(left, |_| true, Some(right_type))?;
                self.scalar_binary(operator, left, self.scalar_operand_like(right, |_| true, Some(left_type))?)
            }
        }
    }

    fn subscript(self, base: Expr, index: Expr) -> Res<Expr> {
        let category =
            if base.ty.as_array().is_some() && !base.is_lvalue() { Category::Xvalue } else { Category::Lvalue };
        let (base, index) = if self.is_integral(base.ty) { (index, base) } else { (base, index) };
        let pointer = self.scalar_operand_like(base, Type::is_pointer, None)?;
        let index = self.scalar_operand_like(index, |ty| self.is_integral(ty), Some(self.ptrdiff_type()))?;
        match pointer.ty.pointee().filter(|element| !element.is_void() && self.is_integral(index.ty)) {
            Some(element) => {
                Ok(self.expr(ExprKind::Deref(self.offset_pointer(pointer, index, false)?), element, category))
            }
            None => self.mismatch(format!("`{}` cannot be indexed by `{}`", pointer.ty, index.ty)),
        }
    }

    /// The scalar that a class converts to a modifiable reference to, if it does; otherwise the expression itself.
    fn referred_scalar(self, expr: Expr) -> Res<Expr> {
        for function in self.conversion_functions(expr.ty)? {
            let result = self.signature(function)?.ty.result;
            if result.is_reference() && result.referent().is_scalar() && !result.referent().is_const() {
                return Ok(self.deref(self.convert(expr, result)?));
            }
        }
        Ok(expr)
    }

    /// `place = place operator operand`, with `place` evaluated once.
    fn update(self, operator: &'static str, place: Expr, operand: Expr, yields_old: bool) -> Res<Expr> {
        let place = self.referred_scalar(place)?;
        self.modifiable(&place)?;
        let ty = place.ty;
        let mut old = self.prvalue(ExprKind::Bound(0), ty);
        if place.bits().is_some_and(|bits| bits.width < 32) {
            old = self.cast_scalar(old, Type::INT);
        }
        let operand = self.promote(operand);
        let computed = self.scalar_binary(operator, old, self.prvalue(ExprKind::Bound(1), operand.ty))?;
        let kind = ExprKind::Update { place, operand, update: self.convert(computed, ty)?, yields_old };
        Ok(if yields_old { self.prvalue(kind, ty) } else { self.lvalue(kind, ty) })
    }

    /// A prefix operator.
    pub fn unary(self, operator: &'static str, operand: Expr, scope: &OperatorScope) -> Res<Expr> {
        if operand.is_dependent() {
            return Ok(self.dependent_operator(operator_code(operator, true).unwrap_or(""), &[], [&operand]));
        }
        if let Some(call) = self.overloaded(operator, std::slice::from_ref(&operand), scope)? {
            return Ok(call);
        }
        match operator {
            "++" | "--" => self.update(&operator[1..], operand, self.integer(1, Type::INT), false),
            "&" if operand.as_overloads().is_some() => Ok(Expr { category: Category::Prvalue, ..operand }),
            "&" if !operand.is_lvalue() || operand.bits().is_some() => self.mismatch("this has no address"),
            "&" => Ok(self.address_of(operand)),
            "*" => match self.scalar_operand_like(operand, Type::is_pointer, None)? {
                pointer if pointer.ty.pointee().is_some_and(|pointee| !pointee.is_void()) => Ok(self.deref(pointer)),
                other => self.mismatch(format!("`{}` cannot be dereferenced", other.ty)),
            },
            "!" => {
                let test = self.condition(operand)?;
                let folded = test.literal().map(|literal| self.boolean(literal.is_zero()));
                Ok(folded.unwrap_or_else(|| self.prvalue(ExprKind::Unary("!", test), Type::BOOL)))
            }
            _ => self.scalar_unary(operator, self.scalar_operand(operand)?),
        }
    }

    /// `operand++` or `operand--`
    pub fn postfix(self, operator: &'static str, operand: Expr, scope: &OperatorScope) -> Res<Expr> {
        if operand.is_dependent() {
            return Ok(self.dependent_operator(operator_code(operator, true).unwrap_or(""), &[], [&operand]));
        }
        match self.overloaded(operator, &[operand.clone(), self.integer(0, Type::INT)], scope)? {
            Some(call) => Ok(call),
            None => self.update(&operator[1..], operand, self.integer(1, Type::INT), true),
        }
    }

    pub fn conditional(self, test: Expr, then: Expr, otherwise: Expr) -> Res<Expr> {
        if [&test, &then, &otherwise].into_iter().any(Expr::is_dependent) {
            return Ok(self.dependent_operator("qu", &[], [&test, &then, &otherwise]));
        }
        let test = self.condition(test)?;
        let (mut then, mut otherwise) = (self.settle(then)?, self.settle(otherwise)?);
        if then.ty.kind != otherwise.ty.kind && (then.ty.is_class() || otherwise.ty.is_class()) {
            (then, otherwise) = self.match_class_arms(then, otherwise)?;
        }
        let ty = then.ty.qualified(otherwise.ty.cv());
        let same_type = then.ty.unqualified() == otherwise.ty.unqualified();
        let are_places =
            then.is_glvalue() && then.category == otherwise.category && then.bits().or(otherwise.bits()).is_none();
        let (then, otherwise) = if same_type && are_places {
            (Expr { ty, ..then }, Expr { ty, ..otherwise })
        } else if same_type && ty.is_class() {
            (self.convert(then, ty.unqualified())?, self.convert(otherwise, ty.unqualified())?)
        } else {
            self.match_scalar_arms(self.scalar_operand(then)?, self.scalar_operand(otherwise)?)?
        };
        Ok(self.choose_between(test, then, otherwise))
    }

    fn match_scalar_arms(self, then: Expr, otherwise: Expr) -> Res<(Expr, Expr)> {
        let (a, b) = (then.ty, otherwise.ty);
        if a == b {
            Ok((then, otherwise))
        } else if self.is_arithmetic(a) && self.is_arithmetic(b) {
            Ok(self.balance(then, otherwise))
        } else {
            let unified = self.unify_pointers(then, otherwise)?;
            unified.map_or_else(|| self.mismatch(format!("the two results have different types, `{a}` and `{b}`")), Ok)
        }
    }

    /// Converts one arm to the type of the other, where exactly one converts.
    fn match_class_arms(self, then: Expr, otherwise: Expr) -> Res<(Expr, Expr)> {
        let converted = |from: &Expr, to: &Expr| -> Res<Option<Expr>> {
            match (to.ty.kind, self.reference_distance(from, to.ty)?) {
                (Kind::Class(base), Some(_)) if from.is_lvalue() && to.is_lvalue() => {
                    self.as_base(from.clone(), base).map(Some)
                }
                _ => softly(self.convert(from.clone(), to.ty.decayed())),
            }
        };
        match (converted(&then, &otherwise)?, converted(&otherwise, &then)?) {
            (Some(then), None) => Ok((then, otherwise)),
            (None, Some(otherwise)) => Ok((then, otherwise)),
            (None, None) => Ok((then, otherwise)),
            (Some(_), Some(_)) => self
                .error(Code::TypeOverload, format!("`{}` and `{}` each convert to the other", then.ty, otherwise.ty)),
        }
    }
}
