//! The builtins that convert.

use ptxlens_source::{Code, Edit, Finding, Part};

use super::Use;
use crate::model::{Address, Base, Const, Data, Pointer, Type, TypeKind};
use crate::real;
use crate::sema::memory::Place;
use crate::sema::value::Val;
use crate::sema::{Effect, Outcome, Sema};
use crate::syntax::tree::{Arithmetic, ContainerKind, Expr, ExprKind, Ident, Overflow, PointerSize, Run};

const POINTER_CASTS: [&str; 5] = ["ptrCast", "alignCast", "constCast", "volatileCast", "addrSpaceCast"];

impl<'db> Sema<'db> {
    pub(super) fn cast(&mut self, call: Use<'db>) -> Outcome<Option<Val>> {
        let Use { name, args, .. } = call;
        Ok(Some(match name {
            "as" => self.type_expr(&args[0]).and_then(|ty| self.typed(&args[1], ty))?,
            "bitCast" => {
                let to = self.needed(call)?;
                self.expr(&args[0], None).and_then(|value| self.bit_cast(value, to))?
            }
            "intCast" | "truncate" | "floatCast" | "intFromFloat" | "floatFromInt" => {
                let (to, value) = (self.needed(call)?, self.expr(&args[0], None)?);
                self.lanewise([value], |sema, [lane]| sema.cast_number(name, lane, to.lane()))?
            }
            "intFromBool" => {
                let value = self.expr(&args[0], None)?;
                self.lanewise([value], |sema, [lane]| {
                    sema.coerce(lane, Type::bool()).and_then(|lane| sema.bit_cast(lane, Type::unsigned(1)))
                })?
            }
            "intFromEnum" | "backingInt" => self.expr(&args[0], None).and_then(|value| self.backing_int(value))?,
            "enumFromInt" | "fromBackingInt" => {
                let ty = self.needed(call)?;
                let tag = self.tag_type(ty)?;
                let number = self.expr(&args[0], (name == "fromBackingInt").then_some(tag))?;
                self.cast_number("intCast", number, tag).and_then(|number| self.with_backing_int(number, ty))?
            }
            "intFromError" => {
                let error = self.typed(&args[0], Type::any_error())?;
                self.bit_cast(error, Type::unsigned(16))?
            }
            "errorFromInt" => {
                let number = self.typed(&args[0], Type::unsigned(16))?;
                let names = number.as_int().map(|number| {
                    (crate::module::error_names(self.db, self.unit), usize::try_from(number).unwrap_or(0))
                });
                match names.map(|(names, number)| names.get(number.wrapping_sub(1))) {
                    Some(Some(&name)) => Const { ty: Type::any_error(), data: Data::Name(name) }.into(),
                    Some(None) => unsupported!(self, "an error given by a fixed number"),
                    None => number.retyped(Type::any_error()),
                }
            }
            "errorCast" => {
                let (want, value) = (self.needed(call).map(|_| call.want)?, self.expr(&args[0], None)?);
                let errors = TypeKind::InferredErrors.into();
                let ty = if let TypeKind::ErrorUnion { payload, .. } = *value.ty {
                    TypeKind::ErrorUnion { errors, payload }.into()
                } else {
                    errors
                };
                self.coerce(value, ty).and_then(|value| self.coerce_to_any(value, want))?
            }
            "intFromPtr" => {
                let value = self.expr(&args[0], None)?;
                self.lanewise([value], |sema, [lane]| sema.int_from_pointer(lane))?
            }
            "ptrFromInt" => {
                let ty = self.pointer_wanted(call)?;
                let number = self.typed(&args[0], ty.with_lane(Type::usize()))?;
                self.lanewise([number], |sema, [lane]| {
                    sema.pointer_of(ty.lane().innermost())?;
                    sema.pointer_from_int(lane, ty.lane())
                })?
            }
            "fieldParentPtr" => self.pointer_casts(call)?,
            _ if POINTER_CASTS.contains(&name) => self.pointer_casts(call)?,
            _ => return Ok(None),
        }))
    }

    pub(super) fn cast_number(&mut self, name: &str, value: Val, to: Type) -> Outcome<Val> {
        let (from, floats) =
            (value.ty, (matches!(name, "floatCast" | "intFromFloat"), matches!(name, "floatCast" | "floatFromInt")));
        for (ty, is_float) in [(from, floats.0), (to, floats.1)] {
            if !(if is_float { ty.is_float() || *ty == TypeKind::ComptimeInt } else { ty.is_integer() })
                && *ty != TypeKind::Undefined
            {
                fail!(
                    self,
                    TypeMismatch,
                    "`@{name}` expected {}, found `{ty}`",
                    if is_float { "a float" } else { "an integer" }
                );
            }
        }
        if let (Some(wide), Some(narrow), "truncate") = (from.as_int(), to.as_int(), name)
            && narrow.bits > 0
            && (wide.signed != narrow.signed && wide.bits > 0 || wide.bits < narrow.bits)
        {
            fail!(
                self,
                TypeMismatch,
                "`@truncate` cannot make `{to}` from `{from}`: it keeps the sign, and only narrows"
            );
        }
        let Some(known) = value.known() else {
            self.require_runtime_type(to)?;
            return self.convert_number(&value, to);
        };
        let converted = match (real::of(&known), known.as_int(), to.as_int()) {
            (None, ..) => Const::undefined(to),
            (Some(exact), ..) if to.is_float() => real::rounded(to, exact),
            (_, Some(number), Some(int)) if name == "truncate" => Const::int(to, int.wrap(number.clone())),
            (_, Some(_), _) => known,
            (Some(exact), ..) => real::to_int(exact).map_or(known, Const::number),
        };
        self.coerce(converted.into(), to)
    }

    fn backing_int(&mut self, mut value: Val) -> Outcome<Val> {
        if value.ty.is(ContainerKind::Union) && !value.ty.is_packed() {
            value = self.active_tag(&Place::holding(value))?;
        }
        let tag = self.tag_type(value.ty)?;
        if value.ty.is_packed() { self.bit_cast(value, tag) } else { Ok(value.retyped(tag)) }
    }

    fn with_backing_int(&mut self, number: Val, ty: Type) -> Outcome<Val> {
        if ty.is_packed() {
            return self.bit_cast(number, ty);
        }
        let shape = self.shape(ty)?;
        if let Some(number) = number.as_int().filter(|number| !shape.is_open && shape.enumerator(number).is_none()) {
            fail!(self, TypeInvalid, "`{ty}` has no value {number}");
        }
        Ok(number.retyped(ty))
    }

    fn int_from_pointer(&mut self, value: Val) -> Outcome<Val> {
        self.pointer_of(value.ty.innermost())?;
        let value = self.thin(value)?;
        if let Some(&Data::Pointer(Address { base: Base::Zero, offset })) = value.data() {
            return Ok(Val::usize(offset));
        }
        self.require_runtime("an address")?;
        Ok(Val::scalar(Type::usize(), self.int(&value)?))
    }

    /// As [`Self::needed`], but an optional pointer stays one, since the value may be null.
    fn pointer_wanted(&self, call: Use<'db>) -> Outcome<Type> {
        let pointer = self.needed(call)?;
        let want = call.want.map(|want| if let TypeKind::ErrorUnion { payload, .. } = *want { payload } else { want });
        Ok(want.filter(|want| **want == TypeKind::Optional(pointer) && pointer.spares_zero()).unwrap_or(pointer))
    }

    /// Nested pointer casts are one cast, which may do what any of them allows.
    fn pointer_casts(&mut self, call: Use<'db>) -> Outcome<Val> {
        let (mut allowed, mut args) = (vec![call.name], call.args);
        while let ([only], true) = (args, allowed.len() <= POINTER_CASTS.len())
            && let ExprKind::Builtin(inner, inner_args) = &*only.kind
            && let name = &inner.name.as_str()[1..]
            && (POINTER_CASTS.contains(&name) && inner_args.len() == 1
                || name == "fieldParentPtr" && inner_args.len() == 2)
        {
            allowed.push(name);
            args = inner_args;
        }
        let value = self.expr(&args[args.len() - 1], None)?;
        let mut from = self.pointer_of(value.ty.innermost())?.clone();
        (from.is_const, from.is_volatile) =
            (from.is_const && !allowed.contains(&"constCast"), from.is_volatile && !allowed.contains(&"volatileCast"));
        if allowed.iter().all(|name| matches!(*name, "constCast" | "volatileCast")) {
            let ty = Type::from(from);
            return Ok(value.clone().retyped(if value.ty == value.ty.innermost() { ty } else { ty.optional() }));
        }
        let ty = self.pointer_wanted(call)?;
        let to = self.pointer_of(ty.innermost())?;
        let mut value = value.retyped(from.clone().into());
        if let [field, _] = args {
            value = self.parent_pointer(value, field, to)?;
            allowed.push("ptrCast");
        }
        self.check_pointer_cast(self.pointer_of(value.ty)?, to, &allowed)?;
        self.cast_pointer(value, to).map(|pointer| pointer.retyped(ty))
    }

    fn check_pointer_cast(&mut self, from: &Pointer, to: &Pointer, allowed: &[&str]) -> Outcome<()> {
        let (given, wanted) = (Type::from(from.clone()), Type::from(to.clone()));
        if from.space != to.space && (from.space.is_some() && to.space.is_some() || !allowed.contains(&"addrSpaceCast"))
        {
            return self.mismatch(given, wanted);
        }
        let elements =
            from.pointee.as_sequence().filter(|_| from.size == PointerSize::One && to.size != PointerSize::One);
        let keeps_pointee = *to.pointee == TypeKind::AnyOpaque
            || self.is_compatible(from.pointee, to.pointee)?
            || elements.map_or(Ok(false), |(element, _)| self.is_compatible(element, to.pointee))?
            || from.pointee.as_sequence().is_some_and(|array| Some(array) == to.pointee.as_sequence());
        let needs = [
            ("constCast", from.is_const && !to.is_const),
            ("volatileCast", from.is_volatile && !to.is_volatile),
            ("ptrCast", !keeps_pointee),
            ("alignCast", self.alignment_of(from)? < self.alignment_of(to)?),
        ];
        match needs.into_iter().find(|(cast, is_needed)| *is_needed && !allowed.contains(cast)) {
            Some((cast, _)) => fail!(self, TypeMismatch, "from `{given}` to `{wanted}` needs `@{cast}` too"),
            None => Ok(()),
        }
    }

    fn cast_pointer(&mut self, value: Val, to: &Pointer) -> Outcome<Val> {
        let from = self.pointer_of(value.ty)?;
        let thin_type = if to.size == PointerSize::Slice { to.with_size(PointerSize::Many) } else { to.clone() }.into();
        let thin = self.thin(value.clone())?;
        let thin = match from.space == to.space
            || thin.is_known()
                && (self.is_comptime
                    || to.space.is_none()
                        && !matches!(thin.data(), Some(Data::Pointer(Address { base: Base::Zero, .. }))))
        {
            true => thin.retyped(thin_type),
            false => self
                .pointee(&thin)
                .and_then(|place| self.address(&place))
                .map(|address| self.pointer_from(thin_type, address))?,
        };
        if to.size != PointerSize::Slice {
            return Ok(thin);
        }
        let count = match from.size {
            PointerSize::Slice => self.part(&value, 1)?,
            PointerSize::One => Val::usize(1),
            _ => fail!(self, TypeMismatch, "`{}` has no length to give a slice", value.ty),
        };
        let (old, new) = (self.size_of(from.pointee)?, self.size_of(to.pointee)?);
        let len =
            match from.pointee.as_sequence().filter(|array| from.size == PointerSize::One && array.0 == to.pointee) {
                Some((_, len)) => Val::usize(len),
                None if old == new => count,
                None => {
                    let bytes = self.arithmetic(Arithmetic::Mul(Overflow::Wrap), count, Val::usize(old))?;
                    self.arithmetic(Arithmetic::DivExact, bytes, Val::usize(new))?
                }
            };
        self.assemble(to.clone().into(), vec![thin, len])
    }

    fn parent_pointer(&mut self, value: Val, field: &'db Expr, to: &Pointer) -> Outcome<Val> {
        let (name, mut place) = (self.text(field)?, self.pointee(&value)?);
        let offset = if place.pointer.bits.take().is_some() { 0 } else { self.field_offset(to.pointee, &name)? / 8 };
        place.pointer.align = Some(self.alignment_of(&place.pointer)?);
        self.offset_place(place, offset.wrapping_neg(), to.pointee).and_then(|parent| self.pointer_to(parent))
    }

    /// `@addrSpaceCast(.generic, pointer)`, as Zig had it before 0.11.
    pub(super) fn old_space_cast(&mut self, name: Ident, args: &'db [Expr]) -> Outcome<Val> {
        let (space, value) = (self.space(&args[0])?, self.expr(&args[1], None)?);
        let from = self.pointer_of(value.ty)?;
        let to = Pointer { space, ..from.clone() };
        self.check_pointer_cast(from, &to, &["addrSpaceCast"])?;
        let message = "`@addrSpaceCast` now takes only the pointer, and gets the space from its result type";
        let mut warning = Finding::new(Code::SyntaxOutdated, self.site(name.at), message);
        if let Some(spelled) = self.spelling(&to).filter(|_| self.call_depth == 0 && !self.is_in_generic()) {
            let head = self.site(Run { start: name.at.start, end: args[1].at.start });
            let edits = [
                Edit { at: head, text: format!("@as({spelled}, @addrSpaceCast(") },
                Edit { at: self.site(args[1].at).with_part(Part::After), text: ")".into() },
            ];
            warning = warning.with_fix("give the type by `@as`", edits);
        }
        self.record(Effect::Warned(warning));
        self.cast_pointer(value, &to)
    }

    fn is_in_generic(&self) -> bool {
        self.b.function().attributes.is_instance
    }

    /// The type as this file can write it, if it is made of built-in types and the file's own.
    fn spelling(&self, pointer: &Pointer) -> Option<String> {
        let mut innermost = pointer.pointee;
        while let Some(inner) =
            innermost.as_sequence().map(|array| array.0).or(innermost.as_pointer().map(|pointer| pointer.pointee))
        {
            innermost = inner;
        }
        let text = Type::from(pointer.clone()).to_string();
        match innermost.as_declared() {
            None => (innermost.is_number() || *innermost == TypeKind::Bool).then_some(text),
            Some(declared) => {
                let is_plain = declared.parent == Some(Type::file(self.frame.decl.item.file))
                    && declared.index == 0
                    && declared.captures.is_empty();
                let is_constant = declared
                    .item
                    .syntax(self.db)
                    .is_some_and(|item| matches!(item.kind, crate::syntax::tree::ItemKind::Variable(..)));
                (is_plain && is_constant).then(|| text.replace(&innermost.to_string(), &declared.item.name))
            }
        }
    }
}
