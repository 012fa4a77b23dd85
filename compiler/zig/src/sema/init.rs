//! `T{…}` and `.{…}`.

use std::sync::Arc;

use super::memory::{Place, Where};
use super::observer::Seen;
use super::pointers::array_behind;
use super::value::{Held, Val};
use super::{Outcome, Sema};
use crate::model::{Const, Data, Member, Repr, Shape, Type, TypeKind};
use crate::syntax::tree::{ContainerKind, Expr, ExprKind, Ident};

pub type Entries = [(Option<Ident>, Expr)];

impl<'db> Sema<'db> {
    pub(super) fn init(
        &mut self,
        written: Option<&'db Expr>,
        entries: &'db Entries,
        want: Option<Type>,
    ) -> Outcome<Val> {
        let ty = match written.map(|written| (written, &*written.kind)) {
            Some((_, ExprKind::Array { len, sentinel, element })) if *len.kind == ExprKind::Primitive("_".into()) => {
                self.array_type(entries.len() as u64, sentinel.as_ref(), element)?
            }
            Some((written, _)) => self.type_expr(written)?.innermost(),
            None if let Some(pattern) = want.and_then(Type::as_pattern) => return self.anonymous(entries, &pattern),
            None => match want.map(Type::innermost) {
                Some(ty) if ty.as_sequence().is_some() || ty.container().is_some() || *ty == TypeKind::Void => ty,
                _ => return self.anonymous(entries, &[]),
            },
        };
        if *ty == TypeKind::Void && entries.is_empty() {
            return Ok(().into());
        }
        let is_listed = ty.as_sequence().is_some() || ty.is(ContainerKind::Tuple);
        let mut values = Vec::new();
        for (position, (name, value)) in entries.iter().enumerate() {
            let (index, part) = self.entry_target(ty, position, *name, entries.len())?;
            values.push((index, self.typed(value, part)?));
        }
        if is_listed && entries.first().is_none_or(|entry| entry.0.is_none()) {
            return self.listed(ty, values.into_iter().map(|entry| entry.1).collect());
        }
        self.with_fields(ty, values)
    }

    /// Which part an entry gives, and its type.
    pub(super) fn entry_target(
        &mut self,
        ty: Type,
        position: usize,
        name: Option<Ident>,
        count: usize,
    ) -> Outcome<(usize, Type)> {
        match (name, ty.as_sequence()) {
            (Some(name), None) if ty.container().is_some() && !ty.is(ContainerKind::Enum) => self.at(name.at, |sema| {
                sema.observe(name.at, Seen::Field(ty));
                let index = sema.field_index(ty, name.name)?;
                Ok((index, sema.shape(ty)?.fields[index].ty))
            }),
            (None, Some((element, len))) if len == count as u64 => Ok((position, element)),
            (None, Some((_, len))) => fail!(self, TypeMismatch, "`{ty}` needs {len} elements, not {count}"),
            (None, None)
                if ty.is(ContainerKind::Tuple)
                    && let Some(field) = self.shape(ty)?.fields.get(position) =>
            {
                Ok((position, field.ty))
            }
            _ => {
                self.observe(self.run(), Seen::Field(ty));
                fail!(self, TypeMismatch, "`{ty}` cannot be made from this list")
            }
        }
    }

    fn anonymous(&mut self, entries: &'db Entries, wanted: &[Option<Type>]) -> Outcome<Val> {
        let value =
            |(index, entry): (usize, &'db (_, Expr))| self.wanted(&entry.1, *wanted.get(index).unwrap_or(&None));
        let values = entries.iter().enumerate().map(value).collect::<Outcome<Vec<_>>>()?;
        if entries.first().is_none_or(|entry| entry.0.is_none()) {
            return self.tuple(values);
        }
        let names = entries.iter().filter_map(|entry| entry.0);
        let fields = names.zip(&values).map(|(name, value)| Member::new(name.name, value.ty));
        self.literal_of(Shape::new(ContainerKind::Struct, fields.collect()), values)
    }

    pub(super) fn tuple(&mut self, values: Vec<Val>) -> Outcome<Val> {
        self.literal_of(Shape::tuple(values.iter().map(|value| value.ty)), values)
    }

    /// The known values become `comptime` fields.
    fn literal_of(&mut self, mut shape: Shape, values: Vec<Val>) -> Outcome<Val> {
        for (field, value) in shape.fields.iter_mut().zip(&values) {
            field.value = value.known().filter(|known| !known.has_cells());
            field.is_comptime = field.value.is_some();
        }
        self.assemble(TypeKind::Anonymous(shape).into(), values)
    }

    /// An array, a vector or a tuple of these elements, which are coerced.
    pub(super) fn listed(&mut self, ty: Type, elements: Vec<Val>) -> Outcome<Val> {
        let Some((element, len)) = ty.as_sequence() else {
            let fields = &self.shape(ty)?.fields;
            if elements.len() != fields.len() {
                fail!(self, TypeMismatch, "`{ty}` needs {} elements, not {}", fields.len(), elements.len());
            }
            let coerced = elements.into_iter().zip(fields).map(|(value, field)| self.coerce(value, field.ty));
            let values = coerced.collect::<Outcome<Vec<_>>>()?;
            return self.with_fields(ty, values.into_iter().enumerate().collect());
        };
        if elements.len() as u64 != len {
            fail!(self, TypeMismatch, "`{ty}` needs {len} elements, not {}", elements.len());
        }
        let elements = elements.into_iter().map(|value| self.coerce(value, element)).collect::<Outcome<_>>()?;
        self.assemble(ty, elements)
    }

    /// A struct or a union with these fields, by their indices. The rest have their defaults.
    pub(super) fn with_fields(&mut self, ty: Type, mut given: Vec<(usize, Val)>) -> Outcome<Val> {
        let shape = self.shape(ty)?;
        if shape.kind == ContainerKind::Union {
            let (Some((index, value)), true) = (given.pop(), given.is_empty()) else {
                fail!(self, TypeMismatch, "a union is made from exactly one field")
            };
            return self.variant(ty, index, value);
        }
        if matches!(shape.kind, ContainerKind::Enum | ContainerKind::Opaque) {
            fail!(self, TypeMismatch, "`{ty}` cannot be made from a list");
        }
        let mut values = vec![None; shape.fields.len()];
        for (index, value) in given {
            let field = &shape.fields[index];
            if field.is_comptime && !self.is_fixed_value(ty, index, &value)? {
                fail!(self, TypeInvalid, "the `comptime` field `{}` can have only its default value", field.name);
            }
            if values[index].replace(value).is_some() {
                fail!(self, TypeRedefinition, "the field `{}` is given twice", field.name);
            }
        }
        let complete = |(index, value): (usize, Option<Val>)| value.map_or_else(|| self.default_of(ty, index), Ok);
        let values = values.into_iter().enumerate().map(complete).collect::<Outcome<_>>()?;
        if ty.is_packed() { self.pack(ty, values) } else { self.assemble(ty, values) }
    }

    fn is_fixed_value(&mut self, ty: Type, index: usize, value: &Val) -> Outcome<bool> {
        let default = self.field_default(ty, index)?;
        let is_simple = |data: &Data| matches!(data, Data::Int(_) | Data::Float(_) | Data::Bool(_) | Data::Type(_));
        Ok(value.data().zip(default).is_some_and(|(data, default)| *data == default.data || !is_simple(data)))
    }

    pub(super) fn default_of(&mut self, ty: Type, index: usize) -> Outcome<Val> {
        let name = self.shape(ty)?.fields[index].name;
        match self.field_default(ty, index)? {
            Some(default) => Ok(default.into()),
            None => fail!(self, TypeMismatch, "the field `{name}` of `{ty}` is missing"),
        }
    }

    fn variant(&mut self, ty: Type, index: usize, value: Val) -> Outcome<Val> {
        if ty.is_packed() {
            return self.pack(ty, vec![value]);
        }
        if let Some(known) = value.known() {
            return Ok(Const { ty, data: Data::Variant(index, Arc::new(known)) }.into());
        }
        let tag = if self.shape(ty)?.tag.is_some() { self.variant_tag(ty, index)? } else { ().into() };
        self.union_of(ty, tag.into(), value)
    }

    pub(super) fn union_of(&mut self, ty: Type, tag: Val, payload: Val) -> Outcome<Val> {
        self.require_runtime_type(ty)?;
        let slot = self.temporary(ty)?;
        if let Repr::Union { tag: tag_place, payload: offset } = self.layout(ty)?.repr {
            for (offset, value) in [(tag_place.map_or(0, |place| place.1), tag), (offset, payload)] {
                self.offset_place(slot.clone(), offset, value.ty).and_then(|place| self.store(&place, value))?;
            }
        }
        Ok(Val { ty, held: Held::Memory(self.address(&slot)?) })
    }

    /// `&operand`
    pub(super) fn address_of(&mut self, operand: &'db Expr, want: Option<Type>) -> Outcome<Val> {
        let wanted = want.and_then(|want| want.innermost().as_pointer());
        let inner = match (&*operand.kind, wanted) {
            (ExprKind::Init(None, entries), Some(pointer)) => array_behind(pointer, entries.len() as u64),
            (ExprKind::EnumLiteral(_) | ExprKind::Call(..) | ExprKind::Builtin(..), Some(pointer))
                if pointer.size == crate::syntax::tree::PointerSize::One =>
            {
                array_behind(pointer, 0)
                    .filter(|_| !matches!(&*operand.kind, ExprKind::Builtin(name, _) if name.name == "@field"))
            }
            _ => None,
        };
        let place = match inner {
            Some(ty) if matches!(*operand.kind, ExprKind::EnumLiteral(_)) => Place::holding(self.typed(operand, ty)?),
            Some(ty) => {
                let value = self.expr(operand, Some(ty))?;
                let is_converted = value.ty.is_number() && ty.is_number() || value.ty.lanes().is_some();
                Place::holding(if is_converted { self.coerce(value, ty)? } else { value })
            }
            None => self.addressed_place(operand)?,
        };
        if let (Where::Value(value), Some(pointer)) = (&place.at, wanted)
            && value.ty.as_sequence().is_some_and(|array| array.1 == 0)
        {
            let place = self.in_memory(place)?;
            let empty = crate::model::Pointer { space: pointer.space, ..place.pointer.clone() };
            return self.address_as(place, empty.into());
        }
        self.pointer_to(place)
    }
}
