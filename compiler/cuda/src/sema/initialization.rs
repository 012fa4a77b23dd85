//! Initialisation from values. The initialiser of a reference is a pointer to what it binds to.

use ptxlens_source::Code;

use super::conversions::binds_temporaries;
use super::overloads::{Best, Callee, Resolution};
use super::{Res, Sema};
use crate::model::{Element, Expr, ExprKind, Item, Kind, Literal, Reference, Type};
use crate::outline::{Flags, names};

impl<'db> Sema<'db> {
    /// Copy-initialisation, which is also implicit conversion.
    pub fn convert(self, expr: Expr, to: Type) -> Res<Expr> {
        if expr.is_dependent() || to.is_dependent() {
            return Ok(self.unknown());
        }
        if to.is_reference() {
            return self.bind_reference(expr, to);
        }
        if let Some(items) = expr.as_list() {
            return self.nested(|| self.initialize_from_list(to, items, false));
        }
        if let Some(initialized) = self.initialize_from_string(to, &expr)? {
            return Ok(initialized);
        }
        match (to.as_class(), self.reference_distance(&expr, to)?) {
            (Some(_), Some(0)) if !expr.is_glvalue() => Ok(expr),
            (Some(class), Some(_)) => self.construct_class(class, vec![expr], false),
            _ if to.is_class() || expr.ty.is_class() => self.convert_by_function(expr, to, false),
            _ => self.convert_scalar(expr, to),
        }
    }

    fn cannot_convert<T>(self, expr: &Expr, to: Type) -> Res<T> {
        self.mismatch(format!("{} does not convert to `{to}`", self.describe(expr)))
    }

    fn convert_scalar(self, mut expr: Expr, to: Type) -> Res<Expr> {
        let drops_string_const = matches!(*expr.kind, ExprKind::String(_)) && to.pointee() == Some(Type::CHAR);
        if !to.is_scalar() || !drops_string_const && self.conversion(&expr, to, false)?.is_none() {
            return self.cannot_convert(&expr, to);
        }
        if let Some((set, target)) = expr.as_overloads().zip(to.pointee().and_then(Type::as_function))
            && let Some(function) = self.choose_function(&set.functions, set.args, Some(target))?
        {
            expr = self.function_value(function)?;
        }
        let value = self.rvalue(expr)?;
        match value.ty.pointee().and_then(Type::as_class).zip(to.pointee().and_then(Type::as_class)) {
            Some((derived, base)) if derived != base => {
                self.shift_pointer(value, to, self.offset_of_part(derived, base)?.unwrap_or(0), false)
            }
            _ => Ok(self.cast_scalar(value, to)),
        }
    }

    fn convert_by_function(self, expr: Expr, to: Type, direct: bool) -> Res<Expr> {
        if let Some(function) = self.as_plain_function(&expr)?.filter(|_| to.is_scalar()) {
            return self.convert(function, to);
        }
        let chosen = match self.user_conversion(&expr, to, direct)? {
            Best::One(chosen) => chosen,
            Best::None => return self.cannot_convert(&expr, to),
            Best::Ambiguous(_) => {
                let message = format!("{} converts to `{to}` in more than one way", self.describe(&expr));
                return self.error(Code::TypeOverload, message);
            }
        };
        match (chosen.function(), to.as_class()) {
            (Some(function), _) if function.name() == names::conversion() => {
                self.convert(self.call_function(function, Some(expr), Vec::new())?, to)
            }
            (_, Some(class)) => self.call_constructor(class, chosen.callee, vec![expr]),
            _ => self.cannot_convert(&expr, to),
        }
    }

    fn bind_reference(self, expr: Expr, to: Type) -> Res<Expr> {
        let referent = to.referent();
        if let Some([only]) = expr.as_list()
            && self.reference_distance(only, referent)?.is_some()
        {
            return self.bind_reference(only.clone(), to);
        }
        if referent.as_function().is_some() {
            return self.convert(expr, referent.pointer());
        }
        let is_related = self.reference_distance(&expr, referent)?.is_some();
        let place = if is_related && self.conversion(&expr, to, false)?.is_none() {
            let what = if expr.is_lvalue() { "an lvalue" } else { "a temporary" };
            return self.mismatch(format!("`{to}` cannot bind to {what} of type `{}`", expr.ty));
        } else if let Some(class) = referent.as_class().filter(|_| is_related) {
            self.as_base(expr, class)?
        } else if is_related && expr.bits().is_none() {
            self.materialize(expr)
        } else if expr.ty.is_class() && (!binds_temporaries(to) || self.converts_to_lvalue(&expr, to)?) {
            return self.convert_by_function(expr, to, false);
        } else if binds_temporaries(to) {
            self.materialize(self.convert(expr, referent.unqualified())?)
        } else {
            return self.mismatch(format!("`{to}` cannot bind to {}", self.describe(&expr)));
        };
        Ok(self.prvalue(ExprKind::AddressOf(place), to.stored()))
    }

    fn converts_to_lvalue(self, expr: &Expr, to: Type) -> Res<bool> {
        for function in self.conversion_functions(expr.ty)? {
            let result = self.signature(function)?.ty.result;
            if result.reference_kind() == Some(Reference::Lvalue)
                && result.referent().unqualified() == to.referent().unqualified()
            {
                return Ok(to.reference_kind() == Some(Reference::Lvalue));
            }
        }
        Ok(false)
    }

    /// Direct-initialisation: `T(args...)`.
    pub fn construct(self, ty: Type, mut args: Vec<Expr>) -> Res<Expr> {
        if ty.is_dependent() || args.iter().any(Expr::is_dependent) {
            return Ok(self.unknown());
        }
        match (ty.as_class(), &args[..]) {
            (_, []) => self.value_initialize(ty),
            (Some(class), [only]) if !only.is_glvalue() && only.ty.as_class() == Some(class) => Ok(args.remove(0)),
            (Some(class), _) => self.construct_class(class, args, true),
            (None, [only]) if only.ty.is_class() && !ty.is_reference() => {
                self.convert_by_function(args.remove(0), ty, true)
            }
            (None, [only]) if only.ty.kind == Kind::Nullptr && ty.is_bool() => Ok(self.boolean(false)),
            (None, [_]) => self.convert(args.remove(0), ty),
            (None, _) => self.mismatch(format!("`{ty}` takes one initialiser, not {}", args.len())),
        }
    }

    /// Conversion to `bool` for a condition, where an explicit conversion function serves.
    pub fn condition(self, expr: Expr) -> Res<Expr> {
        if expr.is_dependent() { Ok(expr) } else { self.construct(Type::BOOL, vec![expr]) }
    }

    pub(super) fn constructor_resolution<'a>(
        self,
        class: Item,
        args: &'a [Expr],
        direct: bool,
    ) -> Res<Resolution<'a, 'db>> {
        let members = self.special_members(class)?;
        let mut resolution = Resolution::new(self);
        for &constructor in &members.constructors {
            if direct || !self.has(constructor, Flags::EXPLICIT) {
                resolution.add(constructor, None, None, args)?;
            }
        }
        if args.is_empty() && members.implicit_default {
            resolution.add_implicit_default();
        }
        for &reference in &members.implicit_constructors {
            resolution.add_implicit_copy(class, reference, None, args)?;
        }
        Ok(resolution)
    }

    pub(super) fn construct_class(self, class: Item, args: Vec<Expr>, direct: bool) -> Res<Expr> {
        let resolution = self.constructor_resolution(class, &args, direct)?;
        let callee = match resolution.best(true)? {
            Best::One(chosen) => chosen.callee,
            // A conversion function that gives the class itself wins, as its result need not be copied.
            _ if let [only] = &args[..]
                && only.ty.is_class()
                && self.reference_distance(only, Type::of_class(class))?.is_none()
                && let Ok(converted) = self.convert_by_function(only.clone(), Type::of_class(class), direct) =>
            {
                return Ok(converted);
            }
            Best::None
                if direct
                    && !args.is_empty()
                    && self.options().cpp_standard >= 20
                    && self.is_aggregate(Type::of_class(class))? =>
            {
                return self.initialize_from_list(Type::of_class(class), &args, true);
            }
            best => return Err(resolution.failure(&best, &format_args!("{class}::{}", class.name()), &args)),
        };
        self.call_constructor(class, callee, args)
    }

    pub(super) fn call_constructor(self, class: Item, callee: Callee, mut args: Vec<Expr>) -> Res<Expr> {
        match self.as_implicit(callee)? {
            Callee::ImplicitDefault => self.initialize_members(class, &[]),
            Callee::ImplicitCopy(reference) => self.implicit_copy(class, reference, args.remove(0)),
            Callee::Function(chosen) => {
                let (constructor, args) = (*self.canonical(chosen)?, self.arguments_for(chosen, args)?);
                let owner = constructor.owner().unwrap_or(class);
                let built = self.prvalue(ExprKind::Construct { constructor, args }, Type::of_class(owner));
                self.inherit(class, owner, built)
            }
        }
    }

    /// An object of `class` whose base `owner` is `built` by an inherited constructor.
    fn inherit(self, class: Item, owner: Item, built: Expr) -> Res<Expr> {
        for base in self.bases(class)?.iter().filter(|_| class != owner) {
            if self.base_distance(base.class, owner)?.is_some() {
                return self.initialize_members(class, &[(base.class, self.inherit(base.class, owner, built)?)]);
            }
        }
        Ok(built)
    }

    /// A special member that is `= default` does what the implicit one would.
    pub(super) fn as_implicit(self, callee: Callee) -> Res<Callee> {
        let Callee::Function(function) = callee else { return Ok(callee) };
        let is_special = function.name() == names::constructor() || function.name() == names::operator("=");
        if !is_special
            || self.has(function, Flags::DEFINED)
            || !self.declarations(*self.canonical(function)?)?.flags.contains(Flags::DEFAULTED)
        {
            return Ok(callee);
        }
        let first = self.signature(function)?.ty.params.first();
        Ok(first.map_or(Callee::ImplicitDefault, |param| {
            Callee::ImplicitCopy(param.reference_kind().unwrap_or(Reference::Lvalue))
        }))
    }

    /// `T x;`
    pub fn default_initialize(self, ty: Type) -> Res<Expr> {
        match ty.kind {
            Kind::Class(class) => self.construct_class(class, Vec::new(), true),
            Kind::Array(array) => self.repeat(ty, self.default_initialize(array.element)?),
            Kind::Reference(..) => self.invalid("a reference must be initialised"),
            _ => Ok(self.prvalue(ExprKind::Aggregate { zeroed: false, elements: Vec::new() }, ty)),
        }
    }

    /// `T()`
    pub fn value_initialize(self, ty: Type) -> Res<Expr> {
        match ty.kind {
            Kind::Class(class) => {
                let built = self.construct_class(class, Vec::new(), true)?;
                if matches!(*built.kind, ExprKind::Construct { .. }) {
                    return Ok(built);
                }
                let elements = if built.is_uninitialized() { Vec::new() } else { vec![Element::at(0, built)] };
                Ok(self.prvalue(ExprKind::Aggregate { zeroed: true, elements }, ty))
            }
            Kind::Array(array) => self.repeat(ty, self.value_initialize(array.element)?),
            Kind::Void => self.discard(self.boolean(false)),
            _ if ty.is_floating() => Ok(self.literal(Literal::float(0.0), ty)),
            _ if ty.is_scalar() => Ok(self.integer(0, ty)),
            _ => self.invalid(format!("`{ty}` must be initialised with a value")),
        }
    }

    /// An array with every element initialised by `init`.
    fn repeat(self, array: Type, init: Expr) -> Res<Expr> {
        let count = array.as_array().and_then(|array| array.count()).unwrap_or(0);
        let zeroed = init.is_zero();
        let elements = if zeroed || init.is_uninitialized() {
            Vec::new()
        } else {
            vec![Element { count, ..Element::at(0, init) }]
        };
        Ok(self.prvalue(ExprKind::Aggregate { zeroed, elements }, array))
    }
}
