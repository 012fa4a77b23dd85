//! Initialisation from braces and from string literals.

use super::overloads::{Best, Resolution};
use super::{Res, Sema};
use crate::lex::literal::little_endian;
use crate::model::{Element, Expr, ExprKind, Int, Item, Kind, Quals, Type};

impl Sema<'_> {
    /// `T{items...}` if `direct`, and `T x = {items...}` if not.
    pub fn initialize_from_list(self, ty: Type, items: &[Expr], direct: bool) -> Res<Expr> {
        if ty.is_dependent() || items.iter().any(Expr::is_dependent) {
            return Ok(self.unknown());
        }
        if ty.is_reference() {
            return self.convert(self.list(items.to_vec()), ty);
        }
        let is_aggregate = self.is_aggregate(ty)?;
        if let [only] = items {
            if let Some(initialized) = self.initialize_from_string(ty, only)? {
                return Ok(initialized);
            }
            if direct && ty.is_enum() && only.ty.as_int().is_some() {
                return Ok(self.cast_scalar(self.rvalue(only.clone())?, ty));
            }
            if ty.is_scalar() || ty.is_class() && is_aggregate && self.reference_distance(only, ty)?.is_some() {
                return if direct { self.construct(ty, items.to_vec()) } else { self.convert(only.clone(), ty) };
            }
        }
        if is_aggregate {
            let mut rest = items;
            let initialized = self.initialize_aggregate(ty, &mut rest)?;
            return match rest.first() {
                Some(extra) => self.at(extra.site).mismatch(format!("too many initialisers for `{ty}`")),
                None => Ok(initialized),
            };
        }
        match (ty.as_class(), self.initializer_list_element(ty)) {
            (_, Some(element)) => self.initializer_list(ty, element, items),
            _ if items.is_empty() => self.value_initialize(ty),
            (Some(class), None) => self.construct_from_list(class, items),
            (None, None) => self.mismatch(format!("too many initialisers for `{ty}`")),
        }
    }

    pub(super) fn is_aggregate(self, ty: Type) -> Res<bool> {
        match ty.kind {
            Kind::Class(class) => Ok(self.special_members(class)?.aggregate),
            kind => Ok(matches!(kind, Kind::Array(_))),
        }
    }

    fn construct_from_list(self, class: Item, items: &[Expr]) -> Res<Expr> {
        let whole = [self.list(items.to_vec())];
        let mut resolution = Resolution::new(self);
        for &constructor in &self.special_members(class)?.constructors {
            let first = self.usable_signature(constructor)?.and_then(|signature| signature.ty.params.first());
            if first.is_some_and(|first| self.initializer_list_element(first.referent()).is_some()) {
                resolution.add(constructor, None, None, &whole)?;
            }
        }
        match resolution.best(true)? {
            Best::One(chosen) => self.call_constructor(class, chosen.callee, whole.to_vec()),
            _ => self.construct(Type::of_class(class), items.to_vec()),
        }
    }

    /// The list's two fields point to a temporary array and count it.
    fn initializer_list(self, ty: Type, element: Type, items: &[Expr]) -> Res<Expr> {
        let array = element.qualified(Quals::CONST).array_of(items.len() as u64);
        let first = self.rvalue(self.initialize_from_list(array, items, false)?)?;
        let count = self.integer(items.len() as i128, self.size_type());
        let elements = vec![Element::at(0, first), Element::at(8, count)];
        Ok(self.prvalue(ExprKind::Aggregate { zeroed: false, elements }, ty))
    }

    /// `None` unless `ty` is an array of characters and `expr` a string literal.
    pub(super) fn initialize_from_string(self, ty: Type, expr: &Expr) -> Res<Option<Expr>> {
        let (Some(array), ExprKind::String(bytes)) = (ty.as_array(), &*expr.kind) else { return Ok(None) };
        let character = expr.ty.innermost().unqualified();
        let int = match array.element.kind {
            Kind::Int(int @ (Int::SChar | Int::UChar)) if character == Type::CHAR => int,
            Kind::Int(int) if character == int.into() => int,
            _ => return Ok(None),
        };
        let characters = bytes.chunks(int.size() as usize);
        let count = array.count().unwrap_or(characters.len() as u64 + 1);
        if characters.len() as u64 >= count {
            return self.mismatch(format!("this string is too long for `{ty}`"));
        }
        let element = |(index, bytes): (u64, &[u8])| {
            let value = little_endian(bytes).into();
            Element::at(index * u64::from(int.size()), self.integer(int.wrap(value), int.into()))
        };
        let elements = (0..).zip(characters).map(element).collect();
        Ok(Some(self.prvalue(ExprKind::Aggregate { zeroed: true, elements }, array.element.array_of(count))))
    }

    /// Takes from `items` as many as the aggregate has room for.
    fn initialize_aggregate(self, ty: Type, items: &mut &[Expr]) -> Res<Expr> {
        let (mut elements, mut ty, mut zeroed) = (Vec::new(), ty, false);
        if let Some(array) = ty.as_array() {
            let size = self.size_of(array.element)?;
            while !items.is_empty() && array.count().is_none_or(|count| (elements.len() as u64) < count) {
                let before = items.len();
                elements.push(Element::at(elements.len() as u64 * size, self.initialize_part(array.element, items)?));
                if items.len() == before {
                    return self.mismatch(format!("too many initialisers for `{}`", array.element));
                }
            }
            let given = elements.len() as u64;
            let count = array.count().unwrap_or(given);
            if given < count {
                let rest = self.initialize_from_list(array.element, &[], false)?;
                zeroed = rest.is_zero();
                elements.extend((!zeroed).then(|| Element { count: count - given, ..Element::at(given * size, rest) }));
            }
            ty = array.element.array_of(count);
        } else if let Some(class) = ty.as_class() {
            zeroed = self.initialize_parts(class, items, &mut elements)?;
        }
        Ok(self.prvalue(ExprKind::Aggregate { zeroed, elements }, ty))
    }

    /// Returns whether the object must be zeroed first.
    fn initialize_parts(self, class: Item, items: &mut &[Expr], elements: &mut Vec<Element>) -> Res<bool> {
        let is_union = self.layout(class)?.is_union;
        let parts = self.parts(class)?;
        if is_union && items.is_empty() {
            let defaults = self.initialize_members(class, &[])?;
            elements.extend((!defaults.is_uninitialized()).then(|| Element::at(0, defaults)));
            return Ok(true);
        }
        let mut zeroed = is_union;
        for part in parts {
            zeroed |= part.bits.is_some();
            let init = match items.first().map(|item| &*item.kind) {
                Some(ExprKind::Designated(name, value)) if part.item.is_some_and(|item| item.name() == *name) => {
                    *items = &items[1..];
                    Some(self.at(value.site).convert(value.clone(), part.ty)?)
                }
                Some(ExprKind::Designated(name, _)) => {
                    match part.ty.as_class().filter(|_| part.item.is_some_and(|item| item.name().is_empty())) {
                        Some(anonymous) if !self.own_members(anonymous, *name)?.is_empty() => {
                            Some(self.initialize_aggregate(part.ty, items)?)
                        }
                        _ => None,
                    }
                }
                Some(_) => Some(self.initialize_part(part.ty, items)?),
                None => None,
            };
            match init {
                Some(init) => elements.push(Element { bits: part.bits, ..Element::at(part.offset, init) }),
                None if is_union => continue,
                None => match self.default_member_initializer(&part)? {
                    Some(element) => elements.push(element),
                    None if part.ty.is_reference() => {
                        return self.invalid(format!("a reference member of `{class}` has no initialiser"));
                    }
                    None => match self.nested(|| self.initialize_from_list(part.ty, &[], false))? {
                        init if init.is_zero() => zeroed = true,
                        init => elements.push(Element::at(part.offset, init)),
                    },
                },
            }
            if is_union {
                break;
            }
        }
        Ok(zeroed)
    }

    /// Initialises a member or element from the next item, or, where its own braces are left out, from several.
    fn initialize_part(self, ty: Type, items: &mut &[Expr]) -> Res<Expr> {
        let item = &items[0];
        let cx = self.at(item.site);
        let takes_whole = item.as_list().is_some()
            || !cx.is_aggregate(ty)?
            || cx.initialize_from_string(ty, item)?.is_some()
            || ty.is_class() && cx.conversion(item, ty, true)?.is_some();
        if !takes_whole {
            return cx.nested(|| cx.initialize_aggregate(ty, items));
        }
        *items = &items[1..];
        cx.convert(item.clone(), ty)
    }
}
