//! The fields of a container.

use num_bigint::BigInt;
use ptxlens_source::Name;

use super::{Outcome, Sema, Stop, queries};
use crate::model::{Const, Member, Shape, Type, TypeKind};
use crate::syntax::tree::{Container, ContainerKind, Packing};

impl<'db> Sema<'db> {
    pub(super) fn shape(&mut self, ty: Type) -> Outcome<&'db Shape> {
        match ty.kind() {
            TypeKind::Anonymous(shape) => Ok(shape),
            TypeKind::Declared(_) => self.depend_on(queries::shape(self.db, self.unit, ty)),
            _ => fail!(self, TypeMismatch, "`{ty}` has no fields"),
        }
    }

    pub(super) fn field_index(&mut self, ty: Type, name: Name) -> Outcome<usize> {
        self.shape(ty)?.position(name).map_or_else(|| self.no_member(ty, name), Ok)
    }

    pub(super) fn field_default(&mut self, ty: Type, index: usize) -> Outcome<Option<Const>> {
        match ty.kind() {
            TypeKind::Declared(_) => self.depend_on(queries::field_default(self.db, self.unit, ty, index)).cloned(),
            _ => Ok(self.shape(ty)?.fields[index].value.clone()),
        }
    }

    /// An enum's integer, a union's enum, or a packed container's integer.
    pub(super) fn tag_type(&mut self, ty: Type) -> Outcome<Type> {
        match self.shape(ty)?.tag {
            Some(tag) => Ok(tag),
            None => fail!(self, TypeMismatch, "`{ty}` has no tag"),
        }
    }

    pub(super) fn enumerator(&mut self, ty: Type, name: Name) -> Outcome<Option<Const>> {
        let shape = self.shape(ty)?;
        Ok(shape.position(name).and_then(|index| Some(Const { ty, ..shape.fields[index].value.clone()? })))
    }

    /// The value of its enum that stands for a union's field.
    pub(super) fn variant_tag(&mut self, ty: Type, index: usize) -> Outcome<Const> {
        let (tag, name) = (self.tag_type(ty)?, self.shape(ty)?.fields[index].name);
        self.enumerator(tag, name)?.map_or_else(|| self.no_member(tag, name), Ok)
    }

    pub(super) fn own_container(&mut self) -> Outcome<&'db Container> {
        let declared = self.frame.decl.owner.as_declared().ok_or(Stop::Unknown)?;
        let container = self.item(declared.item)?.containers.get(declared.index as usize).ok_or(Stop::Unknown)?;
        self.b.set_site(self.site(container.fields.first().map_or(container.at, |field| field.at)));
        Ok(container)
    }

    pub(super) fn resolve_shape(&mut self) -> Outcome<Shape> {
        let syntax = self.own_container()?;
        let argument = syntax.argument.as_ref().map(|written| self.type_expr(written)).transpose()?;
        let mut shape = Shape { packing: syntax.packing, tag: argument, ..Shape::new(syntax.kind, Vec::new()) };
        if syntax.kind == ContainerKind::Enum {
            return self.enum_shape(syntax, argument);
        }
        for (index, field) in syntax.fields.iter().enumerate() {
            let name = if syntax.kind == ContainerKind::Tuple { index.to_string().into() } else { field.name.name };
            if shape.position(name).is_some() {
                self.at(field.name.at, |sema| fail!(sema, TypeRedefinition, "there is already a field `{name}`"))?;
            }
            let ty = field.ty.as_ref().map_or(Ok(Type::void()), |written| self.type_expr(written))?;
            let align = field.align.as_ref().map(|written| self.alignment(written)).transpose()?;
            shape.fields.push(Member { name, ty, align, is_comptime: field.is_comptime, value: None });
        }
        if syntax.has_own_tag {
            shape.tag = Some(TypeKind::Anonymous(self.enum_shape(syntax, argument)?).into());
        }
        self.completed(shape)
    }

    /// Checks what stands for the tag, and gives a packed container its integer.
    pub(super) fn completed(&mut self, mut shape: Shape) -> Outcome<Shape> {
        if shape.packing == Packing::Packed {
            let widths = shape.fields.iter().map(|field| self.bit_size(field.ty)).collect::<Outcome<Vec<_>>>()?;
            let bits = match shape.kind {
                ContainerKind::Union => widths.into_iter().max().unwrap_or(0),
                _ => widths.into_iter().fold(0, u32::saturating_add),
            };
            let backing = *shape.tag.get_or_insert(Type::unsigned(bits));
            if backing.as_int().is_none_or(|int| int.bits != bits) {
                fail!(self, TypeInvalid, "the fields have {bits} bits, which `{backing}` does not");
            }
        } else if let Some(tag) = shape.tag.filter(|tag| !tag.is(ContainerKind::Enum)) {
            fail!(self, TypeMismatch, "`{tag}` is not an enum");
        }
        Ok(shape)
    }

    fn enum_shape(&mut self, syntax: &'db Container, written: Option<Type>) -> Outcome<Shape> {
        let named = || syntax.fields.iter().filter(|field| field.name.name != "_");
        let tag = written.unwrap_or(Type::fitting(&BigInt::ZERO, &named().count().saturating_sub(1).into()));
        if !tag.is_integer() {
            fail!(self, TypeMismatch, "an enum's tag must be an integer, not `{tag}`");
        }
        let is_open = named().count() < syntax.fields.len();
        let mut shape = Shape { tag: Some(tag), is_open, ..Shape::new(ContainerKind::Enum, Vec::new()) };
        let mut next = BigInt::ZERO;
        for field in named() {
            let value = self.at(field.at, |sema| {
                let value = match &field.value {
                    Some(written) => sema.typed_constant(written, tag)?,
                    None => sema.coerce_constant(Const::number(next.clone()), tag)?,
                };
                let number = sema.defined_int(&value)?;
                if shape.enumerator(&number).is_some() || shape.position(field.name.name).is_some() {
                    fail!(sema, TypeRedefinition, "the enum already has this name, or the value {number}");
                }
                next = number + 1;
                Ok(Some(value))
            })?;
            shape.fields.push(Member { value, ..Member::new(field.name.name, Type::void()) });
        }
        Ok(shape)
    }

    pub(super) fn resolve_default(&mut self, index: usize) -> Outcome<Option<Const>> {
        let Some(written) = self.own_container()?.fields.get(index).and_then(|field| field.value.as_ref()) else {
            return Ok(None);
        };
        let ty = self.shape(self.frame.decl.owner)?.fields[index].ty;
        let value = self.typed_constant(written, ty)?;
        self.freeze(value).map(Some)
    }
}
