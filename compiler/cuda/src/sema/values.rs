//! Building expressions, and moving between their value categories.

use std::rc::Rc;

use internment::Intern;
use ptxlens_source::Code;

use super::{Field, Res, Sema};
use crate::model::{
    Arg, Category, Expr, ExprKind, Int, Item, Kind, Literal, Overloads, Quals, Reference, Term, TermOp, Type,
};
use crate::outline::Flags;

impl Sema<'_> {
    pub fn expr(self, kind: ExprKind, ty: Type, category: Category) -> Expr {
        Expr { kind: Rc::new(kind), ty, category, site: self.site }
    }

    pub fn prvalue(self, kind: ExprKind, ty: Type) -> Expr {
        self.expr(kind, if ty.is_scalar() { ty.unqualified() } else { ty }, Category::Prvalue)
    }

    pub fn lvalue(self, kind: ExprKind, ty: Type) -> Expr {
        self.expr(kind, ty, Category::Lvalue)
    }

    pub fn literal(self, literal: Literal, ty: Type) -> Expr {
        self.prvalue(ExprKind::Literal(literal), ty)
    }

    pub fn integer(self, value: i128, ty: Type) -> Expr {
        self.literal(Literal::Int(value), ty)
    }

    pub fn boolean(self, truth: bool) -> Expr {
        self.integer(truth.into(), Type::BOOL)
    }

    pub fn string(self, bytes: Vec<u8>) -> Expr {
        self.string_of(bytes, Int::Char)
    }

    /// `bytes` holds the characters in little-endian order, without a terminator.
    pub fn string_of(self, bytes: Vec<u8>, character: Int) -> Expr {
        let ty = Type::from(character)
            .qualified(Quals::CONST)
            .array_of(bytes.len() as u64 / u64::from(character.size()) + 1);
        self.lvalue(ExprKind::String(bytes), ty)
    }

    pub fn list(self, items: Vec<Expr>) -> Expr {
        self.prvalue(ExprKind::List(items), Type::VOID)
    }

    pub fn dependent(self, term: Term) -> Expr {
        self.prvalue(ExprKind::Dependent(term), Term::unknown().into())
    }

    /// Depends on something, in a way that is not recorded.
    pub fn unknown(self) -> Expr {
        self.dependent(Term::unknown())
    }

    pub fn overloads(self, set: Overloads) -> Expr {
        self.lvalue(ExprKind::Overloads(set), Type::VOID)
    }

    /// An operator on operands of which some depend on template parameters.
    pub fn dependent_operator<'a>(
        self,
        code: &'static str,
        leading: &[Arg],
        operands: impl IntoIterator<Item = &'a Expr>,
    ) -> Expr {
        let operands = leading.iter().copied().chain(operands.into_iter().map(|operand| self.as_term_operand(operand)));
        self.dependent(Term::new(TermOp::Operator(code), operands.collect()))
    }

    pub fn as_term_operand(self, expr: &Expr) -> Arg {
        match &*expr.kind {
            ExprKind::Dependent(term) => Arg::Term(*term),
            ExprKind::Constant { storage: Some(written), .. } if written.is_dependent() => {
                self.as_term_operand(written)
            }
            ExprKind::Literal(Literal::Int(value)) | ExprKind::Constant { value: Literal::Int(value), .. } => {
                Arg::Value(expr.ty.unqualified(), *value)
            }
            ExprKind::Overloads(set) if set.object.is_none() => {
                let qualifier =
                    set.functions.first().filter(|_| !set.argument_dependent).map(|&function| Arg::Template(function));
                let operands = set.args.map(Arg::Pack).into_iter().chain(qualifier).collect();
                Arg::Term(Term::new(TermOp::Name(set.name), operands))
            }
            _ => Arg::Term(Term::unknown()),
        }
    }

    /// The result of a call or cast whose declared type is `ty`. `kind` gives a pointer if that is a reference.
    pub fn result(self, kind: ExprKind, ty: Type) -> Expr {
        let value = self.prvalue(kind, ty.stored());
        match ty.reference_kind() {
            None => value,
            Some(Reference::Rvalue) if ty.referent().as_function().is_none() => {
                self.expr(ExprKind::Deref(value), ty.referent(), Category::Xvalue)
            }
            Some(_) => self.lvalue(ExprKind::Deref(value), ty.referent()),
        }
    }

    /// Stands for any result of type `ty`, when asking what could be done with one.
    pub fn probe(self, ty: Type) -> Expr {
        self.result(ExprKind::Bound(0), ty)
    }

    /// Resolves the name of a function that has no overloads, and refuses what has no type by itself.
    pub fn settle(self, expr: Expr) -> Res<Expr> {
        match &*expr.kind {
            ExprKind::Overloads(set) => match self.choose_function(&set.functions, set.args, None)? {
                Some(function) => {
                    let named = self.function_value(function)?;
                    Ok(if expr.is_lvalue() { named } else { self.address_of(named) })
                }
                None => self.error(Code::TypeOverload, format!("cannot tell which `{}` is meant", set.name)),
            },
            ExprKind::List(_) | ExprKind::Designated(..) => self.mismatch("a braced list is not a value by itself"),
            _ => Ok(expr),
        }
    }

    pub fn function_value(self, function: Item) -> Res<Expr> {
        if self.has_object(function) {
            return self.unsupported("pointers to members");
        }
        Ok(self.lvalue(ExprKind::Function(function), self.function_type(function)?))
    }

    /// The function that `expr` converts to a pointer to, if it is a lambda with no captures.
    pub fn as_plain_function(self, expr: &Expr) -> Res<Option<Expr>> {
        let Some(closure) = expr.ty.as_class().filter(|_| self.is_closure(expr.ty)) else { return Ok(None) };
        let name = crate::outline::names::invoker();
        let set = Overloads {
            name,
            functions: self.own_members(closure, name)?.clone(),
            args: None,
            object: None,
            argument_dependent: false,
        };
        Ok((!set.functions.is_empty()).then(|| self.overloads(set)))
    }

    /// The value of a scalar, or the address of an array or function. A class is left as it is.
    pub fn rvalue(self, expr: Expr) -> Res<Expr> {
        let expr = self.settle(expr)?;
        let cx = self.at(expr.site);
        match expr.ty.kind {
            Kind::Array(_) | Kind::Function(_) => {
                let ty = expr.ty.decayed();
                return Ok(cx.prvalue(ExprKind::AddressOf(cx.materialize(expr)), ty));
            }
            _ if !expr.is_glvalue() || !expr.ty.is_scalar() => return Ok(expr),
            _ => {}
        }
        let ty = expr.ty;
        Ok(match &*expr.kind {
            ExprKind::Constant { value, .. } => cx.literal(*value, ty),
            ExprKind::Conditional(test, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|arm| crate::with_stack(|| cx.rvalue(arm.clone())));
                cx.prvalue(ExprKind::Conditional(test.clone(), then?, otherwise?), ty)
            }
            ExprKind::Comma(first, last) => cx.prvalue(ExprKind::Comma(first.clone(), cx.rvalue(last.clone())?), ty),
            _ => cx.prvalue(ExprKind::Load(expr), ty),
        })
    }

    /// A glvalue for the expression, in a temporary if it has no address.
    pub fn materialize(self, expr: Expr) -> Expr {
        let ty = expr.ty;
        if expr.is_glvalue() { expr } else { self.expr(ExprKind::Materialize(expr), ty, Category::Xvalue) }
    }

    pub fn address_of(self, place: Expr) -> Expr {
        let ty = place.ty.pointer();
        self.prvalue(ExprKind::AddressOf(place), ty)
    }

    pub fn deref(self, pointer: Expr) -> Expr {
        let ty = pointer.ty.pointee().unwrap_or(Type::VOID);
        self.lvalue(ExprKind::Deref(pointer), ty)
    }

    /// The part of `object` that has type `ty` at `offset`, with the object's qualifiers.
    pub fn part(self, object: Expr, offset: u64, ty: Type) -> Expr {
        self.field(object, Field { item: None, ty, offset, bits: None })
    }

    pub fn field(self, object: Expr, field: Field) -> Expr {
        if let ExprKind::RegisterVector(register) = &*object.kind
            && let Some(item) = field.item
        {
            let name = format!("{register}.{}", item.name());
            return self.prvalue(
                ExprKind::Intrinsic(crate::model::Intrinsic::SpecialRegister(name.as_str().into()), Vec::new()),
                field.ty,
            );
        }
        let base = self.materialize(object);
        let (mut quals, category) = (base.ty.cv(), base.category);
        if field.item.is_some_and(|item| self.has(item, Flags::MUTABLE)) {
            quals -= Quals::CONST;
        }
        let kind = ExprKind::Field { base, offset: field.offset, bits: field.bits };
        if !field.ty.is_reference() {
            return self.expr(kind, field.ty.qualified(quals), category);
        }
        let pointer = self.lvalue(kind, field.ty.stored());
        self.deref(self.prvalue(ExprKind::Load(pointer), field.ty.stored()))
    }

    /// `object` as a glvalue of its base `class`.
    pub fn as_base(self, object: Expr, class: Item) -> Res<Expr> {
        match object.ty.as_class() {
            Some(own) if own == class => Ok(self.materialize(object)),
            Some(own) if let Some(offset) = self.offset_of_part(own, class)? => {
                Ok(self.part(object, offset, Type::of_class(class)))
            }
            _ => self.mismatch(format!("`{}` is not a `{class}`", object.ty)),
        }
    }

    /// Evaluates `expr` for its effects alone.
    pub fn discard(self, expr: Expr) -> Res<Expr> {
        let mut expr = self.settle(expr)?;
        if expr.ty.is_volatile()
            && matches!(*expr.kind, ExprKind::Deref(_) | ExprKind::Field { .. } | ExprKind::Variable(_))
        {
            expr = self.rvalue(expr)?;
        }
        Ok(if expr.ty.is_void() { expr } else { self.prvalue(ExprKind::Discard(expr), Type::VOID) })
    }

    /// `decltype((expr))`
    pub fn reference_type(self, expr: &Expr) -> Type {
        match expr.category {
            Category::Prvalue => expr.ty,
            Category::Xvalue => expr.ty.reference(Reference::Rvalue),
            Category::Lvalue => expr.ty.reference(Reference::Lvalue),
        }
    }

    /// The expression that a template argument stands for.
    pub fn arg_value(self, arg: Arg) -> Res<Expr> {
        match arg {
            Arg::Value(ty, value) => Ok(self.integer(value, ty)),
            Arg::Term(term) => Ok(self.dependent(term)),
            Arg::Address(ty, item) => {
                let is_function = self.decl(item.decl).kind == crate::outline::DeclKind::Function;
                let named = if is_function { self.function_value(item)? } else { self.variable(item)? };
                Ok(if ty.is_reference() { named } else { self.prvalue(ExprKind::AddressOf(named), ty) })
            }
            _ => self.mismatch(format!("`{arg}` is not a value")),
        }
    }

    /// The template argument that an expression is.
    pub fn as_arg(self, expr: Expr) -> Res<Arg> {
        if expr.is_dependent() {
            return Ok(self.as_term_operand(&expr));
        }
        match &*expr.kind {
            ExprKind::Overloads(set) => return Ok(Arg::Overloads(Intern::new((set.functions.clone(), set.args)))),
            ExprKind::Function(item) => return Ok(Arg::Address(expr.ty.pointer(), *item)),
            // Whether the variable or its value is meant depends on the parameter.
            ExprKind::Variable(item) => return Ok(Arg::Address(self.reference_type(&expr), *item)),
            ExprKind::Constant { storage: Some(storage), .. } if matches!(*storage.kind, ExprKind::Variable(_)) => {
                return self.as_arg(storage.clone());
            }
            ExprKind::AddressOf(named) if let ExprKind::Variable(item) | ExprKind::Function(item) = *named.kind => {
                return Ok(Arg::Address(expr.ty, item));
            }
            _ => {}
        }
        self.value_arg(expr)
    }

    pub(super) fn value_arg(self, expr: Expr) -> Res<Arg> {
        match self.scalar_operand(expr.clone()) {
            Ok(value) if value.ty.is_floating() => self.unsupported("floating-point template arguments"),
            Ok(value) if value.ty.is_pointer() && value.literal().is_none() => {
                self.unsupported("this pointer as a template argument")
            }
            Ok(value) => Ok(Arg::Value(value.ty, self.integer_constant(value)?)),
            Err(_) if expr.ty.is_class() => self.unsupported("template arguments of class type"),
            Err(failure) => Err(failure),
        }
    }

    /// The expression's type, for a message.
    pub fn describe(self, expr: &Expr) -> String {
        match &*expr.kind {
            ExprKind::List(_) | ExprKind::Designated(..) => "a braced list".to_owned(),
            ExprKind::Overloads(set) => format!("the function `{}`", set.name),
            _ => format!("`{}`", expr.ty),
        }
    }
}
