//! The places that `a.b`, `a[i]` and `a.*` name.

use ptxlens_source::Name;

use super::memory::{Place, Where};
use super::observer::Seen;
use super::value::Val;
use super::{Outcome, Sema};
use crate::model::{Const, Data, Repr, Type, TypeKind};
use crate::syntax::tree::{ContainerKind, Expr, ExprKind, Packing, PointerSize};

impl<'db> Sema<'db> {
    pub(super) fn place(&mut self, expr: &'db Expr) -> Outcome<Place> {
        self.place_within(expr, Self::place)
    }

    /// A place whose address may be taken. A part of a constant stays beside the other parts, and is no copy.
    pub(super) fn addressed_place(&mut self, expr: &'db Expr) -> Outcome<Place> {
        self.place_within(expr, |sema, whole| {
            let whole = sema.addressed_place(whole)?;
            let has_parts = matches!(*whole.ty(), TypeKind::Array { .. })
                || whole.ty().is(ContainerKind::Struct) && !whole.ty().is_packed();
            if has_parts { sema.in_memory(whole) } else { Ok(whole) }
        })
    }

    /// `outer` gives the place of what stands before a `.` or a `[`.
    fn place_within(&mut self, expr: &'db Expr, outer: fn(&mut Self, &'db Expr) -> Outcome<Place>) -> Outcome<Place> {
        self.enter(expr, |sema| match &*expr.kind {
            ExprKind::Name(name) => sema.name(*name),
            ExprKind::Field(object, name) => {
                let object = outer(sema, object)?;
                sema.observe_member(name.at, &object)?;
                sema.at(name.at, |sema| sema.field(object, name.name))
            }
            ExprKind::Index(object, index) => {
                let (object, index) = (outer(sema, object)?, sema.typed(index, Type::usize())?);
                sema.element(object, &index)
            }
            ExprKind::Deref(pointer) => {
                let pointer = sema.expr(pointer, None)?;
                sema.dereference(&pointer)
            }
            ExprKind::Unwrap(optional) => sema.place(optional).and_then(|optional| sema.unwrap(optional)),
            ExprKind::Builtin(name, args) if name.name == "@field" && args.len() == 2 => {
                let (object, name) = (outer(sema, &args[0])?, sema.text(&args[1])?);
                sema.field(object, name.as_str().into())
            }
            _ => sema.expr(expr, None).map(Place::holding),
        })
    }

    fn dereference(&mut self, pointer: &Val) -> Outcome<Place> {
        match self.pointer_of(pointer.ty)?.size {
            PointerSize::One | PointerSize::C => self.pointee(pointer),
            PointerSize::Slice
                if let Some(len) = self.part(pointer, 1)?.as_int().and_then(|len| len.try_into().ok()) =>
            {
                let (first, sentinel) = (self.pointee(pointer)?, self.pointer_of(pointer.ty)?.sentinel.clone());
                let array = TypeKind::Array { len, element: first.ty(), sentinel };
                self.offset_place(first, 0, array.into())
            }
            _ => fail!(self, TypeMismatch, "`{}` points at several items, and needs an index", pointer.ty),
        }
    }

    /// Through a pointer to one item, as `.` and `[]` go unasked.
    pub(super) fn through_pointer(&mut self, object: Place) -> Outcome<Place> {
        match object.ty().as_pointer() {
            Some(pointer) if pointer.size == PointerSize::One => {
                self.load(&object).and_then(|value| self.pointee(&value))
            }
            _ => Ok(object),
        }
    }

    /// The type that a place holds, if it holds one.
    pub(super) fn type_in(&mut self, place: &Place) -> Outcome<Option<Type>> {
        if *place.ty() != TypeKind::Type {
            return Ok(None);
        }
        self.load(place).and_then(|value| self.as_type(value)).map(Some)
    }

    pub(super) fn field(&mut self, object: Place, name: Name) -> Outcome<Place> {
        if let (Some(pointer), "ptr") = (object.ty().as_pointer(), name.as_str())
            && let TypeKind::Array { element, sentinel, .. } = pointer.pointee.kind()
        {
            let many = crate::model::Pointer {
                pointee: *element,
                sentinel: sentinel.clone(),
                ..pointer.with_size(PointerSize::Many)
            };
            return Ok(Place::holding(self.load(&object)?.retyped(many.into())));
        }
        let pointee = object.ty().as_pointer().filter(|pointer| pointer.size == PointerSize::One);
        if let Some((_, len)) =
            pointee.map_or(object.ty(), |pointer| pointer.pointee).as_sequence().filter(|_| name == "len")
        {
            return Ok(Place::holding(Val::usize(len)));
        }
        let object = self.through_pointer(object)?;
        if let Some(namespace) = self.type_in(&object)? {
            return self.static_member(namespace, name);
        }
        let ty = object.ty();
        match (ty.container().map(|container| container.0), name.as_str()) {
            (None, "ptr" | "len") if ty.is_slice() => self.part_place(object, (name == "len").into()),
            (Some(ContainerKind::Tuple), "len") => Ok(Place::holding(Val::usize(self.shape(ty)?.fields.len() as u64))),
            (Some(ContainerKind::Struct | ContainerKind::Tuple | ContainerKind::Union), _) => {
                let index = self.field_index(ty, name)?;
                self.field_at(object, index)
            }
            _ => fail!(self, TypeMismatch, "`{ty}` has no field `{name}`"),
        }
    }

    pub(super) fn static_member(&mut self, namespace: Type, name: Name) -> Outcome<Place> {
        if let Some(decl) = self.visible_member(namespace, name)? {
            self.warn_if_outdated(decl);
            return self.decl_place(decl);
        }
        let found = match &*namespace {
            TypeKind::ErrorSet(names) if names.as_ref().is_none_or(|names| names.contains(&name)) => Some(Const {
                ty: if names.is_some() { namespace } else { Type::errors([name]) },
                data: Data::Name(name),
            }),
            _ if namespace.is(ContainerKind::Enum) => self.enumerator(namespace, name)?,
            _ if namespace.is(ContainerKind::Union) && !namespace.is_packed() => match self.shape(namespace)?.tag {
                Some(tag) => self.enumerator(tag, name)?,
                None => None,
            },
            _ => None,
        };
        found.map_or_else(|| self.no_member(namespace, name), |value| Ok(Place::holding(value.into())))
    }

    pub(super) fn field_at(&mut self, object: Place, index: usize) -> Outcome<Place> {
        let shape = self.shape(object.ty())?;
        let field = &shape.fields[index];
        if shape.packing == Packing::Packed {
            let offset = self.bit_offset(object.ty(), index)?;
            return self.bits_place(object, offset, field.ty);
        }
        let inherited = object.pointer.align;
        let mut place = match self.layout(object.ty())?.repr {
            Repr::Union { payload, .. } => match self.known_at(&object)?.map(|known| known.data) {
                Some(Data::Variant(active, value)) if active == index && matches!(object.at, Where::Value(_)) => {
                    return Ok(Place::holding((*value).clone().into()));
                }
                Some(Data::Variant(active, _))
                    if active != index && shape.packing == Packing::Auto && self.is_comptime =>
                {
                    fail!(self, TypeInvalid, "the union holds `{}`, not `{}`", shape.fields[active].name, field.name)
                }
                _ => self.offset_place(object, payload, field.ty)?,
            },
            _ => self.part_place(object, index as u64)?,
        };
        if !matches!(place.at, Where::Value(_)) && inherited.is_none() {
            place.pointer.align = field.align;
        }
        Ok(place)
    }

    pub(super) fn bit_offset(&mut self, ty: Type, index: usize) -> Outcome<u32> {
        let before = if ty.is(ContainerKind::Union) { 0 } else { index };
        self.shape(ty)?.fields[..before].iter().map(|field| self.bit_size(field.ty)).sum()
    }

    /// One of the parts that the type's [`Repr`] lists.
    pub(super) fn part_place(&mut self, whole: Place, index: u64) -> Outcome<Place> {
        let layout = self.layout(whole.ty())?;
        match (&whole.at, layout.repr.part(index), &layout.repr) {
            (Where::Value(value), ..) => self.part(value, index).map(Place::holding),
            (_, Some((ty, _)), _) if whole.pointer.bits.is_some() => {
                let width = self.bit_size(ty)?;
                self.bits_place(whole, index as u32 * width, ty)
            }
            (_, Some((ty, Some(offset))), _) => self.offset_place(whole, offset, ty),
            (_, Some((ty, None)), &Repr::Bits { width, .. }) => self.bits_place(whole, index as u32 * width, ty),
            _ => self.part(&Const::undefined(whole.ty()).into(), index).map(Place::holding),
        }
    }

    pub(super) fn element(&mut self, object: Place, index: &Val) -> Outcome<Place> {
        let object = self.through_pointer(object)?;
        let (ty, known) = (object.ty(), index.as_int().and_then(|index| u64::try_from(index).ok()));
        match (ty.kind(), known) {
            (TypeKind::Pointer(pointer), _) if pointer.size != PointerSize::One => {
                let value = self.load(&object)?;
                if let (Some(index), true) = (known, pointer.size == PointerSize::Slice)
                    && let Some(len) = self.part(&value, 1)?.as_int()
                    && len + u8::from(pointer.sentinel.is_some()) <= index.into()
                {
                    fail!(self, SpaceOutOfBounds, "index {index} is outside a slice of length {len}");
                }
                self.pointee(&value).and_then(|first| self.advance(first, index))
            }
            (TypeKind::Array { .. } | TypeKind::Vector { .. }, Some(index)) => self.part_place(object, index),
            (&TypeKind::Array { element, .. }, None) => {
                self.offset_place(object, 0, element).and_then(|first| self.advance(first, index))
            }
            // Zig took a run-time lane until 0.16.
            (&TypeKind::Vector { element, .. }, None) if matches!(self.layout(ty)?.repr, Repr::Elements { .. }) => {
                self.offset_place(object, 0, element).and_then(|first| self.advance(first, index))
            }
            (_, Some(index)) if ty.is(ContainerKind::Tuple) => self.part_place(object, index),
            _ if ty.is(ContainerKind::Tuple) || ty.lanes().is_some() => {
                fail!(self, TypeNotConstant, "an index of `{ty}` must be known at compile time")
            }
            _ => fail!(self, TypeMismatch, "`{ty}` cannot be indexed"),
        }
    }

    /// The length of what can be indexed. `None` for a many-item pointer.
    pub(super) fn length(&mut self, value: &Val) -> Outcome<Option<Val>> {
        let ty = match value.ty.as_pointer() {
            Some(pointer) if pointer.size == PointerSize::Slice => return self.part(value, 1).map(Some),
            Some(pointer) if pointer.size == PointerSize::One => pointer.pointee,
            Some(_) => return Ok(None),
            None => value.ty,
        };
        match ty.as_sequence() {
            Some((_, len)) => Ok(Some(Val::usize(len))),
            None if ty.is(ContainerKind::Tuple) => Ok(Some(Val::usize(self.shape(ty)?.fields.len() as u64))),
            None => fail!(self, TypeMismatch, "`{}` has no elements", value.ty),
        }
    }

    /// The elements of anything whose length is known.
    pub(super) fn each_element(&mut self, value: &Val) -> Outcome<Vec<Val>> {
        let Some(len) = self.length(value)?.and_then(|len| u64::try_from(len.as_int()?).ok()) else {
            fail!(self, TypeNotConstant, "the length of this `{}` must be known at compile time", value.ty)
        };
        self.count_steps(len)?;
        let element =
            |index| self.element(Place::holding(value.clone()), &Val::usize(index)).and_then(|place| self.load(&place));
        (0..len).map(element).collect()
    }

    pub(super) fn active_tag(&mut self, union: &Place) -> Outcome<Val> {
        let Repr::Union { tag: Some((ty, offset)), .. } = self.layout(union.ty())?.repr else {
            fail!(self, TypeMismatch, "`{}` has no tag", union.ty())
        };
        if let Some(Const { data: Data::Variant(index, _), .. }) = self.known_at(union)? {
            return self.variant_tag(union.ty(), index).map(Val::from);
        }
        self.offset_place(union.clone(), offset, ty).and_then(|tag| self.load(&tag))
    }

    pub(super) fn observe_member(&mut self, at: crate::syntax::tree::Run, object: &Place) -> Outcome<()> {
        if self.observations.is_some() {
            let seen = match self.type_in(object)? {
                Some(namespace) => Seen::Static(namespace),
                None => Seen::Member(object.ty()),
            };
            self.observe(at, seen);
        }
        Ok(())
    }
}
