//! Expressions that spell types.

use ptxlens_ir::Space;
use ptxlens_source::Name;

use super::value::Val;
use super::{Outcome, Sema, Stop};
use crate::library;
use crate::model::{Const, Convention, Data, FunctionType, Parameter, Pointer, Type, TypeKind};
use crate::syntax::tree::{ContainerKind, Expr, Linkage, PointerType, Prototype};

const MAX_ALIGN: u64 = 1 << 29;

impl<'db> Sema<'db> {
    pub(super) fn as_type(&self, value: Val) -> Outcome<Type> {
        match value.data() {
            Some(&Data::Type(ty)) => Ok(ty),
            _ => fail!(self, TypeMismatch, "expected a type, found a value of type `{}`", value.ty),
        }
    }

    pub(super) fn type_expr(&mut self, expr: &'db Expr) -> Outcome<Type> {
        let value = self.typed_constant(expr, TypeKind::Type.into())?;
        self.at(expr.at, |sema| sema.as_type(value.into()))
    }

    /// A type of `std.lang`, by its path there.
    pub(super) fn lang(&mut self, path: &str) -> Outcome<Type> {
        path.split('.').try_fold(Type::file(library::file("lang.zig").ok_or(Stop::Unknown)?), |namespace, name| {
            self.static_member(namespace, name.into())
                .and_then(|place| self.load(&place))
                .and_then(|ty| self.as_type(ty))
        })
    }

    /// The name of an enum's value, or of a union's field.
    pub(super) fn tag_name(&mut self, value: &Const) -> Outcome<Name> {
        let name = match &value.data {
            Data::Name(name) => Some(*name),
            Data::Variant(index, _) => Some(self.shape(value.ty)?.fields[*index].name),
            Data::Int(number) if value.ty.is(ContainerKind::Enum) => {
                self.shape(value.ty)?.enumerator(number).map(|field| field.name)
            }
            _ => None,
        };
        name.map_or_else(|| fail!(self, TypeMismatch, "this value of `{}` has no name", value.ty), Ok)
    }

    /// Which value of an enum of `std.lang` an expression has.
    pub(super) fn choice(&mut self, expr: &'db Expr, path: &str) -> Outcome<Name> {
        let value = self.lang(path).and_then(|ty| self.typed_constant(expr, ty))?;
        self.at(expr.at, |sema| sema.tag_name(&value))
    }

    pub(super) fn space(&mut self, expr: &'db Expr) -> Outcome<Option<Space>> {
        let name = self.choice(expr, "AddressSpace")?;
        self.at(expr.at, |sema| sema.space_named(&name))
    }

    pub(super) fn space_named(&self, name: &str) -> Outcome<Option<Space>> {
        match name {
            "generic" => Ok(None),
            "constant" => Ok(Some(Space::Constant)),
            _ if let Some(space) = Space::from_name(name) => Ok(Some(space)),
            _ => fail!(self, SpaceMismatch, "NVIDIA GPUs have no address space `.{name}`"),
        }
    }

    pub(super) fn alignment(&mut self, expr: &'db Expr) -> Outcome<u32> {
        let bytes = self.count(expr)?;
        self.at(expr.at, |sema| sema.checked_alignment(bytes))
    }

    pub(super) fn checked_alignment(&self, bytes: u64) -> Outcome<u32> {
        if !bytes.is_power_of_two() || bytes > MAX_ALIGN {
            fail!(self, TypeInvalid, "an alignment is a power of two up to {MAX_ALIGN}, and {bytes} is not");
        }
        Ok(bytes as u32)
    }

    fn sentinel(&mut self, written: Option<&'db Expr>, element: Type) -> Outcome<Option<Const>> {
        written.map(|written| self.typed_constant(written, element).and_then(|value| self.freeze(value))).transpose()
    }

    pub(super) fn array_type(&mut self, len: u64, sentinel: Option<&'db Expr>, element: &'db Expr) -> Outcome<Type> {
        let element = self.type_expr(element)?;
        Ok(TypeKind::Array { len, element, sentinel: self.sentinel(sentinel, element)? }.into())
    }

    pub(super) fn pointer_type(&mut self, syntax: &'db PointerType) -> Outcome<Type> {
        let &PointerType { size, is_const, is_volatile, allows_zero, .. } = syntax;
        let pointee = self.type_expr(&syntax.pointee)?;
        let sentinel = self.sentinel(syntax.sentinel.as_ref(), pointee)?;
        let align = syntax.align.as_ref().map(|written| self.alignment(written)).transpose()?;
        let space = syntax.space.as_ref().map_or(Ok(None), |written| self.space(written))?;
        Ok(Pointer { size, pointee, is_const, is_volatile, allows_zero, align, space, sentinel, bits: None }.into())
    }

    pub(super) fn error_union_type(&mut self, errors: &'db Expr, payload: &'db Expr) -> Outcome<Type> {
        let (errors, payload) = (self.type_expr(errors)?, self.type_expr(payload)?);
        if !errors.is_errors() {
            fail!(self, TypeMismatch, "expected an error set before `!`, found `{errors}`");
        }
        Ok(TypeKind::ErrorUnion { errors, payload }.into())
    }

    pub(super) fn result_type(&mut self, prototype: &'db Prototype) -> Outcome<Type> {
        let payload = self.type_expr(&prototype.result)?;
        Ok(if prototype.infers_errors {
            TypeKind::ErrorUnion { errors: TypeKind::InferredErrors.into(), payload }.into()
        } else {
            payload
        })
    }

    /// `linkage` is that of the function being declared, and `None` where only a type is spelled.
    pub(super) fn function_type(&mut self, prototype: &'db Prototype, linkage: Option<Linkage>) -> Outcome<Type> {
        let convention = match &prototype.convention {
            Some(written) => match self.choice(written, "CallingConvention")?.as_str() {
                "auto" => Convention::Auto,
                "inline" => Convention::Inline,
                "nvptx_device" => Convention::Device,
                "nvptx_kernel" => Convention::Kernel,
                other => self.at(written.at, |sema| unsupported!(sema, "the calling convention `.{other}`"))?,
            },
            None if prototype.is_inline => Convention::Inline,
            None if matches!(linkage, Some(Linkage::Export | Linkage::Extern)) => Convention::Device,
            None => Convention::Auto,
        };
        if prototype.is_variadic {
            unsupported!(self, "functions with `...`");
        }
        let unless_generic = |outcome: Outcome<Type>| {
            if outcome == Err(Stop::Unknown) && linkage.is_some() { Ok(None) } else { outcome.map(Some) }
        };
        self.scoped(|sema| {
            let mut params = Vec::new();
            for param in &prototype.params {
                let ty = param.ty.as_ref().map_or(Ok(None), |written| unless_generic(sema.type_expr(written)))?;
                params.push(Parameter { ty, is_comptime: param.is_comptime, is_noalias: param.is_noalias });
                match ty.filter(|_| !param.is_comptime && !param.name.name.is_empty()) {
                    Some(ty) if !matches!(*ty, TypeKind::Type) => sema.bind_unread(param.name.name, ty),
                    _ => sema.frame.locals.push((param.name.name, None)),
                }
            }
            let result = unless_generic(sema.result_type(prototype))?;
            Ok(TypeKind::Function(FunctionType { params, result, convention }).into())
        })
    }

    /// A parameter of which only the type is of use. Its size may not be known yet.
    pub(super) fn bind_unread(&mut self, name: Name, ty: Type) {
        let at = super::memory::Where::Runtime(self.b.null());
        self.frame
            .locals
            .push((name, Some(super::memory::Place { pointer: Pointer { is_const: true, ..Pointer::to(ty) }, at })));
    }
}
