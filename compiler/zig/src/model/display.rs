//! Types and values as text. The alternate form, `{:#}`, tells any two apart, for [`digest`].

use std::fmt::{self, Display, Formatter};
use std::hash::Hasher;

use ptxlens_ir::Space;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Quad;
use rustc_hash::FxHasher;

use super::{Address, Argument, Base, Captured, Const, Convention, Data, Decl, Declared, FunctionType, Instance};
use super::{Pointer, Shape, Type, TypeKind};
use crate::syntax::tree::{ContainerKind, PointerSize};

const PARTS_SHOWN: usize = 16;

/// The same on every run, as the hash of an interned value is not.
pub fn digest(value: &dyn Display) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(format!("{value:#}").as_bytes());
    hasher.finish()
}

/// Writes the pieces in turn, each in the formatter's own form.
macro_rules! put {
    ($f:ident, $($piece:expr),+) => {{ $(Display::fmt(&$piece, $f)?;)+ Ok::<(), fmt::Error>(()) }};
}

fn list<T: Display>(f: &mut Formatter<'_>, separator: &str, entries: impl IntoIterator<Item = T>) -> fmt::Result {
    for (index, entry) in entries.into_iter().enumerate() {
        if index == PARTS_SHOWN && !f.alternate() {
            return put!(f, separator, "…");
        }
        put!(f, if index > 0 { separator } else { "" }, entry)?;
    }
    Ok(())
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        crate::with_stack(|| match self.kind() {
            TypeKind::Type => put!(f, "type"),
            TypeKind::Void => put!(f, "void"),
            TypeKind::NoReturn => put!(f, "noreturn"),
            TypeKind::Bool => put!(f, "bool"),
            TypeKind::ComptimeInt => put!(f, "comptime_int"),
            TypeKind::ComptimeFloat => put!(f, "comptime_float"),
            TypeKind::Null => put!(f, "@TypeOf(null)"),
            TypeKind::Undefined => put!(f, "@TypeOf(undefined)"),
            TypeKind::EnumLiteral => put!(f, "@EnumLiteral()"),
            TypeKind::AnyOpaque => put!(f, "anyopaque"),
            TypeKind::Int(int) if let Some(alias) = int.alias => put!(f, alias),
            TypeKind::Int(int) => put!(f, if int.signed { "i" } else { "u" }, int.bits),
            TypeKind::Float(bits) => put!(f, "f", bits),
            TypeKind::Pointer(pointer) => put!(f, pointer),
            TypeKind::Array { len, element, sentinel: None } => put!(f, "[", len, "]", element),
            TypeKind::Array { len, element, sentinel: Some(end) } => put!(f, "[", len, ":", end, "]", element),
            TypeKind::Vector { len, element } => put!(f, "@Vector(", len, ", ", element, ")"),
            TypeKind::Optional(payload) => put!(f, "?", payload),
            TypeKind::ErrorSet(None) => put!(f, "anyerror"),
            TypeKind::ErrorSet(Some(names)) => put!(f, "error{", fmt::from_fn(|f| list(f, ",", names)), "}"),
            TypeKind::InferredErrors => put!(f, "error{…}"),
            TypeKind::ErrorUnion { errors, payload } => put!(f, errors, "!", payload),
            TypeKind::Function(function) => put!(f, function),
            TypeKind::Declared(declared) => put!(f, declared),
            TypeKind::Anonymous(shape) => put!(f, shape),
        })
    }
}

impl Display for Pointer {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let end = fmt::from_fn(|f| self.sentinel.iter().try_for_each(|end| put!(f, ":", end)));
        match self.size {
            PointerSize::One => put!(f, "*"),
            PointerSize::Many => put!(f, "[*", end, "]"),
            PointerSize::Slice => put!(f, "[", end, "]"),
            PointerSize::C => put!(f, "[*c]"),
        }?;
        match (self.align, self.bits) {
            (align, Some(bits)) => put!(f, "align(", align.unwrap_or(1), ":", bits.offset, ":", bits.host, ") "),
            (Some(align), None) => put!(f, "align(", align, ") "),
            (None, None) => Ok(()),
        }?;
        if let Some(space) = self.space {
            put!(f, "addrspace(.", if space == Space::Constant { "constant" } else { space.name() }, ") ")?;
        }
        let words = [(self.allows_zero, "allowzero "), (self.is_const, "const "), (self.is_volatile, "volatile ")];
        words.iter().filter(|word| word.0).try_for_each(|word| put!(f, word.1))?;
        put!(f, self.pointee)
    }
}

impl Display for FunctionType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let or_any =
            |ty: Option<Type>| fmt::from_fn(move |f| if let Some(ty) = ty { put!(f, ty) } else { put!(f, "anytype") });
        let params = self.params.iter().map(|param| {
            fmt::from_fn(move |f| put!(f, if param.is_comptime { "comptime " } else { "" }, or_any(param.ty)))
        });
        let convention = match self.convention {
            Convention::Auto => "",
            Convention::Inline => "callconv(.@\"inline\") ",
            Convention::Device => "callconv(.c) ",
            Convention::Kernel => "callconv(.kernel) ",
        };
        put!(f, "fn (", fmt::from_fn(|f| list(f, ", ", params.clone())), ") ", convention, or_any(self.result))
    }
}

impl Display for Declared {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(owner) = self.parent else { return put!(f, self.item.file.name) };
        if f.alternate() {
            return put!(f, "#", self.digest);
        }
        let is_in_field = owner.as_declared().is_some_and(|owner| owner.item == self.item);
        if is_in_field { put!(f, owner, "__", self.index) } else { put!(f, Decl { owner, item: self.item }) }?;
        let known = self.captures.iter().filter(|capture| matches!(capture.1, Captured::Known(_)));
        if known.clone().next().is_some() {
            put!(f, "(", fmt::from_fn(|f| list(f, ",", known.clone().map(|capture| &capture.1))), ")")?;
        }
        if self.local_name.is_empty() { Ok(()) } else { put!(f, ".", self.local_name) }
    }
}

impl Display for Captured {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Captured::Known(value) => put!(f, value),
            Captured::Runtime(ty) => put!(f, ty),
            Captured::Unknown => put!(f, "?"),
        }
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let fields = self.fields.iter().map(|field| {
            fmt::from_fn(move |f| {
                put!(f, if field.is_comptime { "comptime " } else { "" })?;
                match self.kind {
                    ContainerKind::Tuple => put!(f, field.ty),
                    ContainerKind::Enum => put!(f, field.name),
                    _ => put!(f, field.name, ": ", field.ty),
                }?;
                field.align.iter().try_for_each(|align| put!(f, " align(", align, ")"))?;
                field.value.iter().try_for_each(|value| put!(f, " = ", value))
            })
        });
        let keyword = match self.kind {
            ContainerKind::Enum => "enum",
            ContainerKind::Union => "union",
            _ => "struct",
        };
        put!(f, ["", "extern ", "packed "][self.packing as usize], keyword)?;
        self.tag.iter().try_for_each(|tag| put!(f, "(", tag, ")"))?;
        put!(f, " { ", fmt::from_fn(|f| list(f, ", ", fields.clone())), " }")
    }
}

impl Display for Decl {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        put!(f, self.owner, ".", self.item.name)?;
        if f.alternate() { put!(f, "/", self.item.ordinal, "/") } else { Ok(()) }
    }
}

impl Display for Instance {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        put!(f, self.decl)?;
        if self.arguments.is_empty() {
            Ok(())
        } else {
            put!(f, "(", fmt::from_fn(|f| list(f, ", ", &self.arguments)), ")")
        }
    }
}

impl Display for Argument {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Argument::Known(value) => put!(f, value),
            Argument::Runtime(ty) => put!(f, "_: ", ty),
        }
    }
}

impl Display for Const {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if f.alternate() {
            put!(f, "(", self.ty, ")")?;
        }
        crate::with_stack(|| match &self.data {
            Data::Undefined => put!(f, "undefined"),
            Data::Nothing => put!(f, if *self.ty == TypeKind::Void { "{}" } else { "null" }),
            Data::Bool(value) => put!(f, value),
            Data::Int(value) => put!(f, value),
            Data::Float(bits) if f.alternate() => put!(f, bits),
            Data::Float(bits) => put!(f, crate::real::decimal(self.ty, Quad::from_bits(*bits))),
            Data::Type(ty) => put!(f, ty),
            Data::Name(name) => put!(f, if *self.ty == TypeKind::EnumLiteral { "." } else { "error." }, name),
            Data::Function(decl) => put!(f, decl),
            Data::Pointer(address) => put!(f, address),
            Data::Parts(parts) if self.ty.is_slice() && !f.alternate() => put!(f, parts[0]),
            Data::Parts(parts) => put!(f, ".{ ", fmt::from_fn(|f| list(f, ", ", parts.iter())), " }"),
            Data::Repeat(element) => put!(f, "@splat(", element, ")"),
            Data::Variant(index, payload) => put!(f, ".{ ", index, " = ", payload, " }"),
        })
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.base {
            Base::Zero => return put!(f, "@ptrFromInt(", self.offset, ")"),
            Base::Cell(index) => put!(f, "&var", index),
            Base::Constant(value) if let Some(text) = text_of(&value).filter(|_| !f.alternate()) => {
                write!(f, "{text:?}")
            }
            Base::Constant(value) => put!(f, "&", *value),
            Base::Decl(decl) => put!(f, "&", decl),
            Base::External(name, _) => put!(f, "&", name),
        }?;
        if self.offset == 0 { Ok(()) } else { put!(f, " + ", self.offset) }
    }
}

fn text_of(array: &Const) -> Option<String> {
    let (Data::Parts(parts), Some((element, len))) = (&array.data, array.ty.as_sequence()) else { return None };
    let bytes = parts.iter().take(len as usize).map(|part| u8::try_from(part.as_int()?).ok());
    String::from_utf8(bytes.collect::<Option<_>>()?).ok().filter(|_| element == Type::unsigned(8))
}
