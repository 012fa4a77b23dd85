//! The builtins that make types, and `@unionInit`.

use super::Use;
use crate::model::{Const, Data, Member, Pointer, Shape, Type, TypeKind};
use crate::sema::value::Val;
use crate::sema::{Outcome, Sema};
use crate::syntax::tree::{ContainerKind, Expr, Packing, PointerSize};

const MAX_LANES: u64 = 1 << 20;

impl<'db> Sema<'db> {
    pub(super) fn construct(&mut self, Use { name, args, .. }: Use<'db>) -> Outcome<Option<Val>> {
        let ty: Type = match name {
            "EnumLiteral" => TypeKind::EnumLiteral.into(),
            "Int" => {
                let (signedness, bits) =
                    (self.choice(&args[0], "Signedness")?, self.typed_constant(&args[1], Type::unsigned(16))?);
                Type::int(signedness == "signed", self.defined_int(&bits)?.try_into().unwrap_or_default())
            }
            "Vector" => {
                let (len, element) = (self.count(&args[0])?, self.type_expr(&args[1])?);
                let is_pointer = element.innermost().as_pointer().is_some() && self.size_of(element)? == 8;
                if !is_pointer && !matches!(*element, TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Bool) {
                    fail!(self, TypeMismatch, "a vector holds integers, floats, booleans or pointers, not `{element}`");
                }
                if len > MAX_LANES {
                    fail!(self, UnsupportedLimit, "a vector has more than {MAX_LANES} lanes");
                }
                element.vector(len)
            }
            "Tuple" => TypeKind::Anonymous(Shape::tuple(self.type_list(&args[0], None)?)).into(),
            "Pointer" => self.made_pointer(args)?,
            "Struct" => self.made_container(ContainerKind::Struct, args)?,
            "Union" => self.made_container(ContainerKind::Union, args)?,
            "Enum" => self.made_enum(args)?,
            "unionInit" => {
                let (ty, field) = (self.type_expr(&args[0])?, self.text(&args[1])?);
                let index = self.field_index(ty, field.into())?;
                let value = self.shape(ty).and_then(|shape| self.typed(&args[2], shape.fields[index].ty))?;
                return self.with_fields(ty, vec![(index, value)]).map(Some);
            }
            _ => return Ok(None),
        };
        Ok(Some(ty.into()))
    }

    /// A slice, or a pointer to an array of `len`.
    fn known_list(&mut self, written: &'db Expr, element: Type, len: Option<usize>) -> Outcome<Vec<Const>> {
        let ty = len.map_or(element.const_slice(), |len| {
            Pointer { is_const: true, ..Pointer::to(element.array(len as u64)) }.into()
        });
        let list = self.typed_constant(written, ty)?.into();
        self.each_element(&list)?.into_iter().map(|value| self.known(value)).collect()
    }

    fn type_list(&mut self, written: &'db Expr, len: Option<usize>) -> Outcome<Vec<Type>> {
        self.known_list(written, TypeKind::Type.into(), len)?
            .into_iter()
            .map(|value| self.as_type(value.into()))
            .collect()
    }

    fn named_members(&mut self, written: &'db Expr) -> Outcome<Vec<Member>> {
        let names = self.known_list(written, Type::unsigned(8).const_slice(), None)?;
        names.into_iter().map(|name| Ok(Member::new(self.text_of(name.into())?.into(), Type::void()))).collect()
    }

    fn flag(&mut self, attributes: &Const, name: &str) -> Outcome<bool> {
        Ok(self.field_value(attributes, name)?.data == Data::Bool(true))
    }

    fn optional_field(&mut self, attributes: &Const, name: &str) -> Outcome<Option<Const>> {
        self.field_value(attributes, name).and_then(|value| self.option(value))
    }

    fn align_field(&mut self, attributes: &Const) -> Outcome<Option<u32>> {
        let align = self.optional_field(attributes, "align")?;
        align.map(|align| self.checked_alignment(self.defined_int(&align)?.try_into().unwrap_or_default())).transpose()
    }

    fn made_pointer(&mut self, args: &'db [Expr]) -> Outcome<Type> {
        let size = match self.choice(&args[0], "Type.Pointer.Size")?.as_str() {
            "one" => PointerSize::One,
            "many" => PointerSize::Many,
            "slice" => PointerSize::Slice,
            _ => PointerSize::C,
        };
        let attributes = self.lang("Type.Pointer.Attributes").and_then(|ty| self.typed_constant(&args[1], ty))?;
        let pointee = self.type_expr(&args[2])?;
        let sentinel = self.typed_constant(&args[3], pointee.optional()).and_then(|sentinel| self.option(sentinel))?;
        let space = self.optional_field(&attributes, "addrspace")?;
        let space = space.map_or(Ok(None), |space| self.tag_name(&space).and_then(|name| self.space_named(&name)))?;
        let (is_const, is_volatile) = (self.flag(&attributes, "const")?, self.flag(&attributes, "volatile")?);
        let (allows_zero, align) = (self.flag(&attributes, "allowzero")?, self.align_field(&attributes)?);
        Ok(Pointer { size, pointee, is_const, is_volatile, allows_zero, align, space, sentinel, bits: None }.into())
    }

    fn made_container(&mut self, kind: ContainerKind, args: &'db [Expr]) -> Outcome<Type> {
        let packing = match self.choice(&args[0], "Type.ContainerLayout")?.as_str() {
            "auto" => Packing::Auto,
            "extern" => Packing::Extern,
            _ => Packing::Packed,
        };
        let tag =
            self.typed_constant(&args[1], Type::from(TypeKind::Type).optional()).and_then(|tag| self.option(tag))?;
        let (tag, mut fields) = (tag.map(|tag| self.as_type(tag.into())).transpose()?, self.named_members(&args[2])?);
        let attribute_type = self.lang(if kind == ContainerKind::Union {
            "Type.Union.FieldAttributes"
        } else {
            "Type.Struct.FieldAttributes"
        })?;
        let types = self.type_list(&args[3], Some(fields.len()))?;
        let attributes = self.known_list(&args[4], attribute_type, Some(fields.len()))?;
        for ((field, ty), attributes) in fields.iter_mut().zip(types).zip(attributes) {
            (field.ty, field.align) = (ty, self.align_field(&attributes)?);
            if kind == ContainerKind::Struct {
                field.is_comptime = self.flag(&attributes, "comptime")?;
                if let Some(Const { data: Data::Pointer(address), .. }) =
                    self.optional_field(&attributes, "default_value_ptr")?
                {
                    field.value = self.read_known(address, ty)?.map(|value| self.freeze(value)).transpose()?;
                }
            }
        }
        Ok(TypeKind::Anonymous(self.completed(Shape { packing, tag, ..Shape::new(kind, fields) })?).into())
    }

    fn made_enum(&mut self, args: &'db [Expr]) -> Outcome<Type> {
        let (tag, mode, mut fields) =
            (self.type_expr(&args[0])?, self.choice(&args[1], "Type.Enum.Mode")?, self.named_members(&args[2])?);
        if !tag.is_integer() {
            fail!(self, TypeMismatch, "an enum's tag must be an integer, not `{tag}`");
        }
        let values = self.known_list(&args[3], tag, Some(fields.len()))?;
        fields.iter_mut().zip(values).for_each(|(field, value)| field.value = Some(value));
        Ok(TypeKind::Anonymous(Shape {
            tag: Some(tag),
            is_open: mode == "nonexhaustive",
            ..Shape::new(ContainerKind::Enum, fields)
        })
        .into())
    }
}
