//! Calls: resolving the callee, and converting the arguments.

use super::overloads::Resolution;
use super::{Res, Sema};
use crate::model::{Arg, Expr, ExprKind, FunctionType, Intrinsic, Item, Kind, Overloads, Type};
use crate::outline::{DeclId, Flags, names};
use crate::parse::Parser;

impl Sema<'_> {
    /// `point` limits argument-dependent lookup; in a template it is `None`, and the whole unit is seen.
    pub fn call(self, callee: Expr, args: Vec<Expr>, point: Option<DeclId>) -> Res<Expr> {
        if let Some(set) = callee.as_overloads() {
            let why = |failure| self.unavailable(set.name, &args).filter(|_| set.object.is_none()).unwrap_or(failure);
            let function = self.resolve_call(set, &args, point).map_err(why)?;
            return self.call_function(function, set.object.clone(), args);
        }
        if let Some(class) = callee.ty.as_class() {
            let name = names::operator("()");
            let functions = self.member_functions(class, name)?;
            if !functions.is_empty() {
                let set = Overloads { name, functions, args: None, object: Some(callee), argument_dependent: false };
                return self.call(self.overloads(set), args, point);
            }
        }
        if let ExprKind::Function(function) = *callee.kind {
            return self.call_function(function, None, args);
        }
        let described = self.describe(&callee);
        let pointer = self.scalar_operand(callee).ok();
        let Some((function, callee)) =
            pointer.and_then(|pointer| Some((pointer.ty.pointee()?.as_function()?, pointer)))
        else {
            return self.mismatch(format!("{described} cannot be called"));
        };
        if args.len() < function.params.len() || args.len() > function.params.len() && !function.variadic {
            return self.mismatch(format!(
                "this function takes {} arguments, not {}",
                function.params.len(),
                args.len()
            ));
        }
        let args = self.convert_args(function, args)?;
        Ok(self.result(ExprKind::Call { callee, args }, function.result))
    }

    pub fn resolve_call(self, set: &Overloads, args: &[Expr], point: Option<DeclId>) -> Res<Item> {
        let mut functions = set.functions.clone();
        if set.argument_dependent {
            self.argument_dependent_lookup(set.name, args, point, &mut functions)?;
        }
        if functions.is_empty() {
            return self.undeclared(set.name, None);
        }
        let mut resolution = Resolution::new(self);
        for &function in &functions {
            resolution.add(function, set.args, set.object.as_ref(), args)?;
        }
        resolution.choose(&set.name, args)?.function().map_or_else(|| self.invalid("this cannot be called"), Ok)
    }

    /// Calls a template of the built-in headers that does part of the language's work.
    pub fn call_helper(self, name: &str, explicit: Arg, args: Vec<Expr>) -> Res<Expr> {
        let found = self.qualified_lookup(Default::default(), name.into(), super::Wanted::Anything, None)?;
        let super::Found::Items(functions) = found else { return self.undeclared(name.into(), None) };
        let explicit = Some(vec![explicit].into());
        let set = Overloads { name: name.into(), functions, args: explicit, object: None, argument_dependent: false };
        self.call(self.overloads(set), args, None)
    }

    pub fn member_functions(self, class: Item, name: ptxlens_source::Name) -> Res<Vec<Item>> {
        match self.member_lookup(class, name, super::Wanted::Anything, true)? {
            super::Found::Items(functions) => Ok(functions),
            _ => Ok(Vec::new()),
        }
    }

    /// Calls a function that overload resolution chose.
    pub fn call_function(self, chosen: Item, object: Option<Expr>, args: Vec<Expr>) -> Res<Expr> {
        if let Some(copy) = self.constant_size_copy(chosen, &args)? {
            return Ok(copy);
        }
        let function = *self.canonical(chosen)?;
        let mut args = self.arguments_for(chosen, args)?;
        let result = self.result_type(function)?;
        if function.name() == "printf" && self.decl(function.decl).builtin {
            return Ok(self.prvalue(ExprKind::Intrinsic(Intrinsic::Printf, args), result));
        }
        let mut evaluated_first = None;
        match (function.owner().filter(|_| self.has_object(function)), object) {
            (Some(class), Some(object)) => args.insert(0, self.address_of(self.as_base(object, class)?)),
            (Some(_), None) => return self.invalid(format!("`{function}` can only be called on an object")),
            (None, object) => evaluated_first = object.filter(|object| !is_plain_name(object)),
        }
        let callee = self.lvalue(ExprKind::Function(function), Type::VOID);
        let call = self.result(ExprKind::Call { callee, args }, result);
        evaluated_first.map_or(Ok(call.clone()), |object| self.sequence(object, call))
    }

    pub fn sequence(self, first: Expr, last: Expr) -> Res<Expr> {
        let last = self.settle(last)?;
        let (ty, category) = (last.ty, last.category);
        match first.literal() {
            Some(_) => Ok(last),
            None => Ok(self.expr(ExprKind::Comma(self.discard(first)?, last), ty, category)),
        }
    }

    /// The converted arguments, with the defaults for those left out.
    pub(super) fn arguments_for(self, function: Item, mut args: Vec<Expr>) -> Res<Vec<Expr>> {
        if self.has(function, Flags::DELETED) {
            return self.invalid(format!("`{function}` is deleted"));
        }
        let ty = self.signature(function)?.ty;
        for index in args.len()..ty.params.len() {
            args.push(self.nested(|| self.default_argument(function, index)).map_err(|failure| self.placed(&failure))?);
        }
        self.convert_args(ty, args)
    }

    fn default_argument(self, function: Item, index: usize) -> Res<Expr> {
        let redeclarations = self.redeclarations(function).into_iter().map(|decl| function.redeclared(decl.id));
        for declared in std::iter::once(function).chain(redeclarations) {
            if (declared == function || self.canonical(declared).ok() == self.canonical(function).ok())
                && let Some(&Some(position)) = self.signature(declared)?.defaults.get(index)
            {
                let mut parser = Parser::of_item(self, declared);
                parser.cursor.pos = position;
                return parser.initializer_clause();
            }
        }
        self.invalid(format!("parameter {} of `{function}` has no default argument", index + 1))
    }

    fn convert_args(self, function: &FunctionType, args: Vec<Expr>) -> Res<Vec<Expr>> {
        let convert = |(index, arg): (usize, Expr)| match function.params.get(index) {
            _ if arg.is_dependent() => Ok(arg),
            Some(&param) => self.at(arg.site).convert(arg, param),
            None => {
                let value = self.rvalue(arg)?;
                Ok(if value.ty.kind == Kind::Float {
                    self.cast_scalar(value, Type::DOUBLE)
                } else if value.ty.is_scalar() {
                    self.promote(value)
                } else {
                    value
                })
            }
        };
        args.into_iter().enumerate().map(convert).collect()
    }

    /// A `memcpy` of a known size is a plain copy, which the optimiser sees through.
    fn constant_size_copy(self, function: Item, args: &[Expr]) -> Res<Option<Expr>> {
        const LARGEST_INLINE_COPY: i128 = 1024;
        let [destination, source, size] = args else { return Ok(None) };
        if function.name() != "memcpy" || !self.decl(function.decl).builtin || args.iter().any(Expr::is_dependent) {
            return Ok(None);
        }
        let Some(size @ 0..=LARGEST_INLINE_COPY) = self.rvalue(size.clone())?.as_integer() else { return Ok(None) };
        // People copy precisely because a pointer may be misaligned, so only a variable's own alignment is trusted.
        let alignment = |pointer: &Expr| match &*pointer.kind {
            ExprKind::AddressOf(place) if matches!(*place.kind, ExprKind::Local(_)) => self.align_of(place.ty),
            _ => Ok(1),
        };
        let copy = Intrinsic::Copy { size: size as u32, align: alignment(destination)?.min(alignment(source)?) };
        let mut converted = self.arguments_for(function, args.to_vec())?;
        converted.pop();
        Ok(Some(self.prvalue(ExprKind::Intrinsic(copy, converted), Type::VOID.pointer())))
    }
}

/// An object whose evaluation does nothing, so that naming a static member through it stays a constant.
pub(crate) fn is_plain_name(object: &Expr) -> bool {
    match &*object.kind {
        ExprKind::Local(_)
        | ExprKind::Unavailable(_)
        | ExprKind::Variable(_)
        | ExprKind::Static(_)
        | ExprKind::This => true,
        ExprKind::Deref(inner) | ExprKind::Load(inner) | ExprKind::Field { base: inner, .. } => is_plain_name(inner),
        _ => object.is_uninitialized() || object.is_zero(),
    }
}
