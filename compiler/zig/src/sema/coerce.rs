//! The conversions that Zig makes unasked.

use ptxlens_lowering::{Kind, Scalar, float, integer};

use super::memory::Place;
use super::value::{Held, Val};
use super::{Outcome, Sema};
use crate::model::{Const, Data, Type, TypeKind};
use crate::real;
use crate::syntax::tree::ContainerKind;

impl Sema<'_> {
    pub(super) fn coerce(&mut self, value: Val, to: Type) -> Outcome<Val> {
        let from = value.ty;
        if from == to || to.as_pattern().is_some() {
            return Ok(value);
        }
        match crate::with_stack(|| self.try_coerce(value, to))? {
            Some(coerced) => Ok(coerced),
            None => self.mismatch(from, to),
        }
    }

    pub(super) fn coerce_to_any(&mut self, value: Val, want: Option<Type>) -> Outcome<Val> {
        match want {
            Some(ty) => self.coerce(value, ty),
            None => Ok(value),
        }
    }

    pub(super) fn coerce_constant(&mut self, value: Const, to: Type) -> Outcome<Const> {
        self.coerce(value.into(), to).and_then(|value| self.known(value))
    }

    pub(super) fn mismatch<T>(&self, from: Type, to: Type) -> Outcome<T> {
        if let (Some(given), Some(wanted)) = (from.innermost().as_pointer(), to.innermost().as_pointer())
            && given.space != wanted.space
        {
            let advice = match given.space.is_some() && wanted.space.is_some() {
                true => "the two spaces do not overlap",
                false => "`@addrSpaceCast` converts between them",
            };
            fail!(self, SpaceMismatch, "expected `{to}`, found `{from}`: {advice}");
        }
        fail!(self, TypeMismatch, "expected `{to}`, found `{from}`")
    }

    fn try_coerce(&mut self, value: Val, to: Type) -> Outcome<Option<Val>> {
        let from = value.ty;
        if *from == TypeKind::Undefined {
            return Ok(Some(Const::undefined(to).into()));
        }
        if self.is_compatible(from, to)? {
            return Ok(Some(value.retyped(to)));
        }
        Ok(Some(match (from.kind(), to.kind()) {
            (TypeKind::Null, TypeKind::Optional(_)) => self.none(to)?,
            (&TypeKind::Optional(_), &TypeKind::Optional(payload)) if self.nesting(from) >= self.nesting(to) => {
                let is_present = self.is_present(&value)?;
                return self
                    .branch(is_present, Some(to), |sema, is_present| match is_present {
                        true => sema.payload(&value).and_then(|inner| sema.coerce(inner, payload)),
                        false => Ok(Const::null().into()),
                    })
                    .map(Some);
            }
            (_, &TypeKind::Optional(payload)) => {
                let inner = self.coerce(value, payload)?;
                self.wrap(inner, to)?
            }
            (TypeKind::ErrorUnion { .. }, &TypeKind::ErrorUnion { payload, errors }) => {
                let is_present = self.is_present(&value)?;
                return self
                    .branch(is_present, Some(to), |sema, is_present| match is_present {
                        true => sema.payload(&value).and_then(|inner| sema.coerce(inner, payload)),
                        false => sema.error_of(&value).and_then(|error| sema.coerce(error, errors)),
                    })
                    .map(Some);
            }
            (_, &TypeKind::ErrorUnion { errors, payload }) if from.is_errors() => {
                let error = self.coerce(value, errors)?;
                self.assemble(to, vec![Const::undefined(payload).into(), error])?
            }
            (_, &TypeKind::ErrorUnion { payload, .. }) => {
                let inner = self.coerce(value, payload)?;
                self.wrap(inner, to)?
            }
            (_, TypeKind::ErrorSet(Some(names))) if from.is_errors() => match value.data() {
                Some(Data::Name(name)) if names.contains(name) => value.retyped(to),
                _ => return Ok(None),
            },
            _ if from.is_number() && to.is_number() => return self.coerce_number(value, to),
            (_, TypeKind::Pointer(pointer)) => return self.coerce_pointer(value, pointer),
            _ if to.as_sequence().is_some() || to.is(ContainerKind::Tuple) => return self.coerce_elements(value, to),
            _ => return self.coerce_container(value, to),
        }))
    }

    fn nesting(&self, ty: Type) -> u32 {
        if let TypeKind::Optional(payload) = *ty { 1 + self.nesting(payload) } else { 0 }
    }

    /// Whether every value of `from` is one of `to`, with the same bits.
    pub(super) fn is_compatible(&mut self, from: Type, to: Type) -> Outcome<bool> {
        Ok(match (from.kind(), to.kind()) {
            _ if from == to => true,
            (TypeKind::Int(a), TypeKind::Int(b)) => (a.signed, a.bits) == (b.signed, b.bits),
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => a.size == b.size && self.pointer_suits(a, b)?,
            (TypeKind::Optional(a), TypeKind::Optional(b)) => {
                a.spares_zero() == b.spares_zero() && self.is_compatible(*a, *b)?
            }
            (TypeKind::ErrorSet(Some(a)), TypeKind::ErrorSet(Some(b))) => a.iter().all(|name| b.contains(name)),
            (TypeKind::ErrorSet(None), TypeKind::ErrorSet(Some(_))) => false,
            (TypeKind::ErrorUnion { errors: a, payload: x }, TypeKind::ErrorUnion { errors: b, payload: y }) => {
                self.is_compatible(*a, *b)? && self.is_compatible(*x, *y)?
            }
            (
                TypeKind::Array { len: n, element: a, sentinel: x },
                TypeKind::Array { len: m, element: b, sentinel: y },
            ) => n == m && x == y && self.is_compatible(*a, *b)?,
            (TypeKind::Vector { len: n, element: a }, TypeKind::Vector { len: m, element: b }) => {
                n == m && self.is_compatible(*a, *b)?
            }
            (TypeKind::Function(a), TypeKind::Function(b)) => {
                let params = a.params.iter().zip(&b.params).map(|(own, other)| (other.ty, own.ty));
                let mut suits = a.convention == b.convention && a.params.len() == b.params.len();
                for pair in params.chain([(a.result, b.result)]) {
                    suits &= match pair {
                        (Some(from), Some(to)) => *from == TypeKind::NoReturn || self.is_compatible(from, to)?,
                        (from, to) => from == to,
                    };
                }
                suits
            }
            _ => from.is_errors() && to.is_errors(),
        })
    }

    fn coerce_number(&mut self, value: Val, to: Type) -> Outcome<Option<Val>> {
        let from = value.ty;
        if let Some(known) = value.known() {
            return self.coerce_known_number(known, to).map(|known| Some(known.into()));
        }
        let is_lossless = match (&*from, &*to) {
            (TypeKind::Int(a), TypeKind::Int(b)) => b.holds_all(*a),
            (TypeKind::Int(a), TypeKind::Float(_)) => a.bits - u32::from(a.signed) <= real::precision(to),
            (TypeKind::Float(a), TypeKind::Float(b)) => a <= b,
            _ => fail!(self, TypeNotConstant, "a `{to}` must be known at compile time, and this `{from}` is not"),
        };
        is_lossless.then(|| self.convert_number(&value, to)).transpose()
    }

    fn coerce_known_number(&mut self, value: Const, to: Type) -> Outcome<Const> {
        let Some(exact) = real::of(&value) else { return Ok(Const::undefined(to)) };
        if to.is_float() {
            let rounded = real::rounded(to, exact);
            let is_exact = real::of(&rounded) == Some(exact) || exact.partial_cmp(&exact).is_none();
            if !is_exact && *value.ty != TypeKind::ComptimeFloat {
                fail!(self, TypeMismatch, "`{to}` cannot hold {value} exactly");
            }
            return Ok(rounded);
        }
        let whole = value.as_int().cloned().or_else(|| real::to_int(exact).filter(|int| real::from_int(int) == exact));
        match whole.filter(|whole| to.as_int().is_none_or(|int| int.holds(whole))) {
            Some(whole) => Ok(Const::int(to, whole)),
            None => fail!(self, TypeMismatch, "`{to}` cannot hold {value}"),
        }
    }

    /// A run-time number as another type. An integer is cut or extended, and a float is rounded.
    pub(super) fn convert_number(&mut self, value: &Val, to: Type) -> Outcome<Val> {
        if self.size_of(to)? == 0 {
            return self.only_value(to).map(Val::from);
        }
        let signed = |ty: Type| ty.as_int().is_some_and(|int| int.signed);
        let scalar = match (self.scalar(value)?, self.kind_of(to)?) {
            (Scalar::Float(from, x), Kind::Float(float)) => {
                Scalar::Float(float, float::convert(&mut self.b, self.options, x, from, float))
            }
            (Scalar::Float(from, x), kind) => {
                integer::from_float(&mut self.b, self.options, x, from, signed(to), kind.bits()).into()
            }
            (Scalar::Int(int), Kind::Float(float)) => {
                Scalar::Float(float, integer::to_float(&mut self.b, self.options, &int, signed(value.ty), float))
            }
            (_, kind) => self.resized(value, kind.bits())?.into(),
        };
        Ok(Val::scalar(to, scalar))
    }

    fn coerce_elements(&mut self, value: Val, to: Type) -> Outcome<Option<Val>> {
        if value.ty.as_sequence().is_none() && !value.ty.is(ContainerKind::Tuple) {
            return Ok(None);
        }
        if let (Some((from, len)), Some((element, wanted))) = (value.ty.as_sequence(), to.as_sequence()) {
            let drops_sentinel = matches!(*to, TypeKind::Array { sentinel: None, .. }) && value.ty.lanes().is_none();
            if len != wanted {
                return Ok(None);
            }
            if drops_sentinel && matches!(value.held, Held::Memory(_)) && self.is_compatible(from, element)? {
                return Ok(Some(value.retyped(to)));
            }
        }
        let elements = self.elements(&value)?;
        self.listed(to, elements).map(Some)
    }

    fn coerce_container(&mut self, value: Val, to: Type) -> Outcome<Option<Val>> {
        let (from, is_union) = (value.ty, to.is(ContainerKind::Union));
        if let (TypeKind::EnumLiteral, Some(&Data::Name(name))) = (&*from, value.data()) {
            if to.is(ContainerKind::Enum) {
                return self
                    .enumerator(to, name)?
                    .map_or_else(|| self.no_member(to, name), |found| Ok(Some(found.into())));
            }
            return is_union
                .then(|| self.field_index(to, name).and_then(|index| self.bare_variant(to, index)))
                .transpose();
        }
        if from.is(ContainerKind::Union) && self.shape(from)?.tag == Some(to) && !from.is_packed() {
            return self.active_tag(&Place::holding(value)).map(Some);
        }
        if is_union && self.shape(to)?.tag == Some(from) && !to.is_packed() {
            if let Some(field) = value.as_int().zip(Some(self.shape(from)?)).and_then(|(n, shape)| shape.enumerator(n))
            {
                return self.field_index(to, field.name).and_then(|index| self.bare_variant(to, index)).map(Some);
            }
            return self.union_of(to, value, ().into()).map(Some);
        }
        // Zig before 0.14 let `.{ .x = 1 }` take its type later.
        let is_literal = matches!(&*from, TypeKind::Anonymous(shape) if shape.kind == ContainerKind::Struct || shape.fields.is_empty());
        if is_literal && (is_union || to.is(ContainerKind::Struct)) {
            let (shape, mut fields) = (self.shape(from)?, Vec::new());
            for (field, part) in shape.fields.iter().zip(self.parts(&value)?) {
                let index = self.field_index(to, field.name)?;
                let ty = self.shape(to)?.fields[index].ty;
                fields.push((index, self.coerce(part, ty)?));
            }
            return self.with_fields(to, fields).map(Some);
        }
        Ok(None)
    }

    fn bare_variant(&mut self, ty: Type, index: usize) -> Outcome<Val> {
        let field = &self.shape(ty)?.fields[index];
        if self.size_of(field.ty)? != 0 {
            fail!(self, TypeMismatch, "the field `{}` of `{ty}` needs a value", field.name);
        }
        let payload = self.only_value(field.ty)?;
        self.with_fields(ty, vec![(index, payload.into())])
    }
}
