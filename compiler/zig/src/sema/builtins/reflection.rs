//! The builtins that tell of types.

use ptxlens_ir::Space;
use ptxlens_source::Name;

use super::Use;
use crate::model::{Const, Convention, Data, Decl, Member, Repr, Shape, Type, TypeKind};
use crate::sema::memory::Place;
use crate::sema::value::Val;
use crate::sema::{Outcome, Sema};
use crate::syntax::tree::{Comparison, ContainerKind, Packing};

/// `.{ .name = value, … }`, to be coerced to a type of `std.lang`.
pub(super) fn record<const N: usize>(fields: [(&str, Const); N]) -> Const {
    let members = fields.iter().map(|(name, value)| Member::new((*name).into(), value.ty));
    Const::parts(
        TypeKind::Anonymous(Shape::new(ContainerKind::Struct, members.collect())).into(),
        fields.map(|field| field.1),
    )
}

/// `&.{ value, … }`
fn list(values: impl IntoIterator<Item = Const>) -> Const {
    let values = Vec::from_iter(values);
    Const::parts(TypeKind::Anonymous(Shape::tuple(values.iter().map(|value| value.ty))).into(), values).reference()
}

fn names(names: impl IntoIterator<Item = Name>) -> Const {
    list(names.into_iter().map(|name| Const::string(name.as_bytes())))
}

fn or_null(value: Option<impl Into<Const>>) -> Const {
    value.map_or(Const::null(), Into::into)
}

fn pointer_or_null(value: Option<Const>) -> Const {
    or_null(value.map(Const::reference))
}

impl<'db> Sema<'db> {
    pub(super) fn reflect(&mut self, Use { name, args, .. }: Use<'db>) -> Outcome<Option<Val>> {
        Ok(Some(match name {
            "sizeOf" | "alignOf" | "bitSizeOf" => {
                let ty = self.type_expr(&args[0])?;
                let number = match name {
                    "alignOf" => self.layout(ty)?.align.into(),
                    _ if self.is_comptime_only(ty)? => {
                        fail!(self, TypeMismatch, "`{ty}` exists only at compile time, and has no size")
                    }
                    "sizeOf" => self.size_of(ty)?,
                    _ => self.bit_size(ty)?.into(),
                };
                Const::number(number).into()
            }
            "offsetOf" | "bitOffsetOf" | "hasField" | "hasDecl" | "FieldType" => {
                let (ty, field) = (self.type_expr(&args[0])?, self.text(&args[1])?);
                match name {
                    "offsetOf" => Const::number(self.field_offset(ty, &field)? / 8).into(),
                    "bitOffsetOf" => Const::number(self.field_offset(ty, &field)?).into(),
                    "hasDecl" => self.has_decl(ty, field.into())?.into(),
                    "hasField" if ty.container().is_some() => self.shape(ty)?.position(field.into()).is_some().into(),
                    "hasField" => (field == "len" && (ty.is_slice() || ty.as_sequence().is_some())
                        || field == "ptr" && ty.is_slice())
                    .into(),
                    _ => self
                        .field_index(ty, field.into())
                        .and_then(|index| Ok(self.shape(ty)?.fields[index].ty))?
                        .into(),
                }
            }
            "typeName" => Const::string(self.type_expr(&args[0])?.to_string().as_bytes()).into(),
            "tagName" | "errorName" => self.expr(&args[0], None).and_then(|value| self.name_of(value))?,
            "typeInfo" => {
                let (ty, info) = (self.type_expr(&args[0])?, self.lang("Type")?);
                self.type_info(ty).and_then(|literal| self.coerce(literal.into(), info))?
            }
            _ => return Ok(None),
        }))
    }

    /// Code that asks whether `std` has something must not be told no because ours lacks it.
    fn has_decl(&mut self, ty: Type, name: Name) -> Outcome<bool> {
        match self.member(ty, name) {
            None if ty.as_declared().is_some_and(|declared| declared.item.file.is_builtin) => self.no_member(ty, name),
            found => Ok(found.is_some_and(|decl| self.can_see(decl))),
        }
    }

    /// In bits.
    pub(super) fn field_offset(&mut self, ty: Type, name: &str) -> Outcome<u64> {
        let index = self.field_index(ty, name.into())?;
        match &self.layout(ty)?.repr {
            _ if ty.is_packed() => self.bit_offset(ty, index).map(u64::from),
            Repr::Union { payload, .. } => Ok(payload * 8),
            repr if let Some((_, Some(offset))) = repr.part(index as u64) => Ok(offset * 8),
            _ => fail!(self, TypeMismatch, "`{name}` has no place in `{ty}`"),
        }
    }

    fn name_of(&mut self, mut value: Val) -> Outcome<Val> {
        let sentinel = Some(Const::int(Type::unsigned(8), 0));
        let text: Type =
            crate::model::Pointer { sentinel, ..self.pointer_of(Type::unsigned(8).const_slice())?.clone() }.into();
        if let Some(known) = value.known() {
            return Ok(Const::string(self.tag_name(&known)?.as_bytes()).into());
        }
        if value.ty.is(ContainerKind::Union) {
            value = self.active_tag(&Place::holding(value))?;
        }
        let ty = value.ty;
        let cases: Vec<Const> = match &*ty {
            TypeKind::ErrorSet(Some(names)) => names.iter().map(|&name| Const { ty, data: Data::Name(name) }).collect(),
            _ if ty.is_errors() => crate::module::error_names(self.db, self.unit)
                .iter()
                .map(|&name| Const { ty, data: Data::Name(name) })
                .collect(),
            _ if ty.is(ContainerKind::Enum) => {
                self.shape(ty)?.fields.iter().filter_map(|field| Some(Const { ty, ..field.value.clone()? })).collect()
            }
            _ => fail!(self, TypeMismatch, "a `{ty}` has no name"),
        };
        let mut parts = self.parts(&Const::undefined(text).into())?;
        for case in cases {
            let name = Const::string(self.tag_name(&case)?.as_bytes());
            let (name, is_it) =
                (self.coerce(name.into(), text)?, self.compare(Comparison::Equal, value.clone(), case.into())?);
            for (part, own) in parts.iter_mut().zip(self.parts(&name)?) {
                *part = if part.is_undefined() { own } else { self.select(&is_it, own, part.clone())? };
            }
        }
        self.assemble(text, parts)
    }

    fn type_info(&mut self, ty: Type) -> Outcome<Const> {
        let (tag, payload) = match ty.kind() {
            TypeKind::Null => ("null", ().into()),
            TypeKind::Undefined => ("undefined", ().into()),
            TypeKind::EnumLiteral => ("enum_literal", ().into()),
            TypeKind::AnyOpaque => ("opaque", record([("decl_names", names([]))])),
            TypeKind::Int(int) => {
                let signedness = Const::literal(if int.signed { "signed" } else { "unsigned" });
                ("int", record([("signedness", signedness), ("bits", Const::number(int.bits))]))
            }
            TypeKind::Float(bits) => ("float", record([("bits", Const::number(*bits))])),
            TypeKind::Pointer(pointer) => {
                let space = pointer
                    .space
                    .map_or("generic", |space| if space == Space::Constant { "constant" } else { space.name() });
                let attrs = record([
                    ("const", pointer.is_const.into()),
                    ("volatile", pointer.is_volatile.into()),
                    ("allowzero", pointer.allows_zero.into()),
                    ("addrspace", Const::literal(space)),
                    ("align", or_null(pointer.align.map(Const::number))),
                ]);
                let size = Const::literal(["one", "many", "slice", "c"][pointer.size as usize]);
                let end = pointer_or_null(pointer.sentinel.clone());
                (
                    "pointer",
                    record([
                        ("size", size),
                        ("attrs", attrs),
                        ("child", pointer.pointee.into()),
                        ("sentinel_ptr", end),
                    ]),
                )
            }
            TypeKind::Array { len, element, sentinel } => (
                "array",
                record([
                    ("len", Const::number(*len)),
                    ("child", (*element).into()),
                    ("sentinel_ptr", pointer_or_null(sentinel.clone())),
                ]),
            ),
            &TypeKind::Vector { len, element } => {
                ("vector", record([("len", Const::number(len)), ("child", element.into())]))
            }
            &TypeKind::Optional(child) => ("optional", record([("child", child.into())])),
            TypeKind::ErrorSet(set) => ("error_set", record([("error_names", or_null(set.clone().map(names)))])),
            TypeKind::InferredErrors => unsupported!(self, "`@typeInfo` of an inferred error set"),
            &TypeKind::ErrorUnion { errors, payload } => {
                ("error_union", record([("error_set", errors.into()), ("payload", payload.into())]))
            }
            TypeKind::Function(function) => {
                let convention = match function.convention {
                    Convention::Auto => "auto",
                    Convention::Inline => "inline",
                    Convention::Device => "nvptx_device",
                    Convention::Kernel => "nvptx_kernel",
                };
                let params = || function.params.iter();
                (
                    "fn",
                    record([
                        ("attrs", record([("callconv", Const::literal(convention))])),
                        ("is_generic", function.is_generic().into()),
                        ("return_type", or_null(function.result)),
                        ("param_types", list(params().map(|param| or_null(param.ty)))),
                        ("param_attrs", list(params().map(|param| record([("noalias", param.is_noalias.into())])))),
                    ]),
                )
            }
            TypeKind::Declared(_) | TypeKind::Anonymous(_) => self.container_info(ty)?,
            _ => return Ok(Const::literal(&ty.to_string())),
        };
        Ok(record([(tag, payload)]))
    }

    fn container_info(&mut self, ty: Type) -> Outcome<(&'static str, Const)> {
        let shape = self.shape(ty)?;
        let members = ty.as_declared().and_then(|own| own.item.syntax(self.db)?.containers.get(own.index as usize));
        let decls = members.into_iter().flat_map(|container| &container.members).map(|&item| Decl { owner: ty, item });
        let public = decls.filter(|decl| decl.item.syntax(self.db).is_some_and(|item| item.is_public));
        let decl_names = ("decl_names", names(public.map(|decl| decl.item.name)));
        let field_names = ("field_names", names(shape.fields.iter().map(|field| field.name)));
        let field_types = ("field_types", list(shape.fields.iter().map(|field| field.ty.into())));
        let layout = ("layout", Const::literal(["auto", "extern", "packed"][shape.packing as usize]));
        let (backing, tag) = if shape.packing == Packing::Packed { (shape.tag, None) } else { (None, shape.tag) };
        let (backing, tag) = (("backing_integer", or_null(backing)), ("tag_type", or_null(tag)));
        let align = |field: &Member| ("align", or_null(field.align.map(Const::number)));
        Ok(match shape.kind {
            ContainerKind::Opaque => ("opaque", record([decl_names])),
            ContainerKind::Enum => {
                let mode = ("mode", Const::literal(if shape.is_open { "nonexhaustive" } else { "exhaustive" }));
                let values = ("field_values", list(shape.fields.iter().filter_map(|field| field.value.clone())));
                ("enum", record([tag, mode, field_names, values, decl_names]))
            }
            ContainerKind::Union => {
                let attrs = ("field_attrs", list(shape.fields.iter().map(|field| record([align(field)]))));
                ("union", record([layout, tag, backing, field_names, field_types, attrs, decl_names]))
            }
            ContainerKind::Struct | ContainerKind::Tuple => {
                let mut attrs = Vec::new();
                for (index, field) in shape.fields.iter().enumerate() {
                    let default = ("default_value_ptr", pointer_or_null(self.field_default(ty, index)?));
                    attrs.push(record([("comptime", field.is_comptime.into()), align(field), default]));
                }
                let is_tuple = ("is_tuple", (shape.kind == ContainerKind::Tuple).into());
                (
                    "struct",
                    record([
                        is_tuple,
                        layout,
                        backing,
                        field_names,
                        field_types,
                        ("field_attrs", list(attrs)),
                        decl_names,
                    ]),
                )
            }
        })
    }
}
