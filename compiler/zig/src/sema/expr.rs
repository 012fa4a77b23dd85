//! Expressions. `want` is Zig's result type: what the value will be coerced to, which casts and `.{…}` take theirs from.

use ptxlens_source::Name;

use super::observer::Seen;
use super::peer::merged_errors;
use super::value::Val;
use super::{Outcome, Sema, Stop};
use crate::model::{Const, Data, Type, TypeKind};
use crate::syntax::tree::{Arithmetic, ContainerKind, Expr, ExprKind, Ident, Operator, PointerSize, Prefix, Run};

impl<'db> Sema<'db> {
    pub(super) fn enter<T>(&mut self, expr: &Expr, step: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.at(expr.at, |sema| {
            sema.count_steps(1)?;
            crate::with_stack(|| step(sema))
        })
    }

    /// The tokens that are being analysed.
    pub(super) fn run(&self) -> Run {
        Run { start: self.b.site().start, end: self.b.site().end }
    }

    pub(super) fn expr(&mut self, expr: &'db Expr, want: Option<Type>) -> Outcome<Val> {
        self.enter(expr, |sema| sema.evaluate(expr, want))
    }

    pub(super) fn typed(&mut self, expr: &'db Expr, ty: Type) -> Outcome<Val> {
        self.enter(expr, |sema| {
            let value = sema.evaluate(expr, Some(ty))?;
            let from = value.ty;
            sema.coerce(value, ty).map_err(|stop| sema.with_space_cast(stop, from, ty))
        })
    }

    pub(super) fn constant(&mut self, expr: &'db Expr, want: Option<Type>) -> Outcome<Const> {
        self.enter(expr, |sema| {
            let value =
                sema.comptime(|sema| sema.evaluate(expr, want).and_then(|value| sema.coerce_to_any(value, want)))?;
            sema.known(value)
        })
    }

    pub(super) fn typed_constant(&mut self, expr: &'db Expr, ty: Type) -> Outcome<Const> {
        self.constant(expr, Some(ty))
    }

    pub(super) fn count(&mut self, expr: &'db Expr) -> Outcome<u64> {
        let value = self.typed_constant(expr, Type::usize())?;
        self.at(expr.at, |sema| Ok(sema.defined_int(&value)?.try_into().unwrap_or_default()))
    }

    pub(super) fn text(&mut self, expr: &'db Expr) -> Outcome<String> {
        let value = self.typed_constant(expr, Type::unsigned(8).const_slice())?;
        self.at(expr.at, |sema| sema.text_of(value.into()))
    }

    pub(super) fn text_of(&mut self, value: Val) -> Outcome<String> {
        let mut bytes = Vec::new();
        for element in self.each_element(&value)? {
            bytes.push(self.defined_int(&self.known(element)?)?.try_into().unwrap_or_default());
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn evaluate(&mut self, expr: &'db Expr, want: Option<Type>) -> Outcome<Val> {
        let known = |kind: TypeKind, data| Ok(Const { ty: kind.into(), data }.into());
        match &*expr.kind {
            ExprKind::Missing => Err(Stop::Unknown),
            ExprKind::Integer(value) => Ok(Const::number(value.clone()).into()),
            ExprKind::Float(bits) => known(TypeKind::ComptimeFloat, Data::Float(*bits)),
            ExprKind::String(bytes) => Ok(Const::string(bytes).into()),
            ExprKind::Primitive(word) => self.primitive(word),
            ExprKind::EnumLiteral(name) => self.enum_literal(*name, want),
            ExprKind::Error(name) => known(TypeKind::ErrorSet(Some(vec![name.name])), Data::Name(name.name)),
            ExprKind::Unreachable => self.unreachable(),
            ExprKind::Name(_)
            | ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Deref(_)
            | ExprKind::Unwrap(_) => self.place(expr).and_then(|place| self.load(&place)),
            ExprKind::Prefix(prefix, operand) => self.prefixed(*prefix, operand, want),
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right, want),
            ExprKind::Catch(left, capture, right) => self.catch(left, *capture, right, want),
            ExprKind::Slice { of, start, end, sentinel } => self.slice(of, start, end.as_ref(), sentinel.as_ref()),
            ExprKind::Call(callee, args) => self.call_expr(callee, args, want),
            ExprKind::Builtin(name, args) => self.builtin(expr, *name, args, want),
            ExprKind::Init(None, entries) if let Some(value) = self.written_in_place(expr, entries)? => Ok(value),
            ExprKind::Init(ty, entries) => self.init(ty.as_ref(), entries, want),
            ExprKind::Block(label, statements) => self.block(*label, statements, want),
            ExprKind::If(syntax) => self.if_expr(syntax, want),
            ExprKind::Loop(syntax) => self.loop_expr(syntax, want),
            ExprKind::Switch(syntax) => self.switch(syntax, want),
            ExprKind::Break(label, value) => self.break_expr(*label, value.as_ref()),
            ExprKind::Continue(label, value) => self.continue_expr(*label, value.as_ref()),
            ExprKind::Return(value) => self.return_expr(value.as_ref()),
            ExprKind::Comptime(inner) => {
                let value = self.comptime(|sema| sema.expr(inner, want))?;
                self.known(value).map(Val::from)
            }
            ExprKind::Defer { .. } | ExprKind::Declare(..) | ExprKind::Assign(..) | ExprKind::Destructure(..) => {
                self.effect(expr).map(Val::from)
            }
            ExprKind::Asm(syntax) => self.asm(syntax),
            ExprKind::Container(index) => self.container(*index, Name::default()).map(Val::from),
            ExprKind::ErrorSet(names) => Ok(Type::errors(names.iter().map(|name| name.name)).into()),
            ExprKind::ErrorUnion(errors, payload) => self.error_union_type(errors, payload).map(Val::from),
            ExprKind::Pointer(syntax) => self.pointer_type(syntax).map(Val::from),
            ExprKind::Array { len, sentinel, element } => {
                self.count(len).and_then(|len| self.array_type(len, sentinel.as_ref(), element)).map(Val::from)
            }
            ExprKind::Function(prototype) => self.function_type(prototype, None).map(Val::from),
            ExprKind::Unsupported(keyword) => unsupported!(self, "`{keyword}`"),
        }
    }

    fn primitive(&self, word: &str) -> Outcome<Val> {
        Ok(match word {
            "true" | "false" => (word == "true").into(),
            "null" => Const::null().into(),
            "undefined" => Const::undefined(TypeKind::Undefined.into()).into(),
            _ if let Some(ty) = Type::primitive(word) => ty.into(),
            _ => fail!(self, TypeInvalid, "`{word}` has no value"),
        })
    }

    /// The container in which `.name` is looked up where this type is wanted.
    pub(super) fn literal_scope(want: Option<Type>) -> Option<Type> {
        let ty = want?.innermost();
        let pointee = ty.as_pointer().filter(|pointer| pointer.size == PointerSize::One).map(|pointer| pointer.pointee);
        Some(pointee.map_or(ty, Type::innermost)).filter(|ty| ty.container().is_some())
    }

    fn enum_literal(&mut self, name: Ident, want: Option<Type>) -> Outcome<Val> {
        if let Some(scope) = Self::literal_scope(want) {
            self.observe(name.at, Seen::Static(scope));
            let has_fields = scope.is(ContainerKind::Enum) || scope.is(ContainerKind::Union);
            if !has_fields || self.member(scope, name.name).is_some() {
                return self.static_member(scope, name.name).and_then(|place| self.load(&place));
            }
        }
        Ok(Const::literal(&name.name).into())
    }

    fn prefixed(&mut self, prefix: Prefix, operand: &'db Expr, want: Option<Type>) -> Outcome<Val> {
        match prefix {
            Prefix::Address => self.address_of(operand, want),
            Prefix::Try => self.try_expr(operand, want),
            Prefix::Optional => Ok(self.type_expr(operand)?.optional().into()),
            Prefix::Not => {
                let value = self.expr(operand, None)?;
                self.coerce(value.clone(), value.ty.with_lane(Type::bool())).and_then(|value| self.complement(value))
            }
            Prefix::Complement => self.expr(operand, None).and_then(|value| self.complement(value)),
            Prefix::Negate | Prefix::NegateWrapping => {
                self.expr(operand, None).and_then(|value| self.negate(value, prefix == Prefix::NegateWrapping))
            }
        }
    }

    fn binary(&mut self, operator: Operator, left: &'db Expr, right: &'db Expr, want: Option<Type>) -> Outcome<Val> {
        match operator {
            Operator::OrElse => self.or_else(left, right, want),
            Operator::And | Operator::Or => self.logical(operator == Operator::Or, left, right),
            _ => self.expr(left, None).and_then(|left| self.operate(operator, left, right, None)),
        }
    }

    /// `right_want` is what an assignment such as `+=` wants of its right side.
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        left: Val,
        right: &'db Expr,
        right_want: Option<Type>,
    ) -> Outcome<Val> {
        let right_want = match operator {
            Operator::Arithmetic(op @ (Arithmetic::Shl(_) | Arithmetic::Shr)) => shift_type(op, left.ty),
            Operator::Repeat => return self.count(right).and_then(|times| self.repeat(left, times)),
            Operator::Compare(_) if let ExprKind::EnumLiteral(name) = *right.kind => {
                Self::literal_scope(Some(left.ty))
                    .into_iter()
                    .for_each(|scope| self.observe(name.at, Seen::Static(scope)));
                None
            }
            _ => right_want,
        };
        let right = self.expr(right, right_want)?;
        match operator {
            Operator::Arithmetic(op) => self.arithmetic(op, left, right),
            Operator::Compare(comparison) => self.compare(comparison, left, right),
            Operator::Concatenate => self.concatenate(left, right),
            Operator::MergeErrors => match (self.as_type(left)?, self.as_type(right)?) {
                (a, b) if a.is_errors() && b.is_errors() => Ok(merged_errors(a, b).into()),
                _ => fail!(self, TypeMismatch, "`||` joins error sets; `or` joins conditions"),
            },
            _ => fail!(self, TypeInvalid, "this operator cannot assign"),
        }
    }
}

/// The type of the amount by which a value is shifted, if it has a fixed one.
pub fn shift_type(op: Arithmetic, shifted: Type) -> Option<Type> {
    let saturates = op == Arithmetic::Shl(crate::syntax::tree::Overflow::Saturate);
    Some(shifted.with_lane(shifted.lane().as_int().filter(|_| !saturates)?.log2()))
}
