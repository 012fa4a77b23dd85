//! Variables that outlive a call: at namespace scope, static members, and static locals.

use std::sync::Arc;

use internment::Intern;
use ptxlens_ir::{Global, GlobalRef, Initializer, Linkage, Space, Symbol};
use ptxlens_source::{Code, Handle, Name, Site};

use super::definitions::defined_twice;
use super::{Res, Sema};
use crate::mangle;
use crate::model::{Expr, ExprKind, Item, Literal, Type};
use crate::outline::{Decl, DeclKind, Flags, Parent, Valued};
use crate::parse::Parser;

/// The variable of a static local or a string literal. It is interned whole, so its symbol alone gives it back.
pub fn intern_global(global: Global) -> GlobalRef {
    let global: &'static Global = Intern::new(global).as_ref();
    GlobalRef { symbol: Symbol { handle: Handle::new(global), ..global.symbol }, ..global.reference() }
}

/// A variable of the module's own, in global memory and with no initialiser.
pub fn internal_global(name: &str, size: u64, align: u32) -> Global {
    let (symbol, site, space, linkage) = (Symbol::external(name), Site::none(), Space::Global, Linkage::Internal);
    Global { symbol, site, space, size, align, linkage, managed: false, read_only: false, initializer: None }
}

/// An `extern __shared__` array. All of them start at one address, so those of one name and alignment are one.
pub fn dynamic_shared(name: Name, align: u32) -> GlobalRef {
    const DEFAULT_ALIGN: u32 = 16;
    let name = if align > DEFAULT_ALIGN { format!("{name}${align}") } else { name.to_string() };
    intern_global(Global {
        space: Space::Shared,
        linkage: Linkage::Extern,
        ..internal_global(&name, 0, align.max(DEFAULT_ALIGN))
    })
}

pub fn space_of(flags: Flags) -> Space {
    if flags.contains(Flags::SHARED) {
        Space::Shared
    } else if flags.contains(Flags::CONSTANT) {
        Space::Constant
    } else {
        Space::Global
    }
}

query! {
    fn variable_type(cx, variable: Item) -> Type {
        cx.check_one_definition(variable)?;
        let mut parser = cx.variable_parser(variable)?;
        let declared = parser.object_declarator()?.ty;
        let needs_initializer = declared.placeholder().is_some() || declared.as_array().is_some_and(|array| array.length.is_none());
        if needs_initializer && parser.decl.is(Flags::DEFINED) { Ok(parser.initializer(declared)?.0) } else { Ok(declared) }
    }
}

query! {
    /// The value of a `const` scalar that has a constant initialiser.
    fn variable_value(cx, variable: Item) -> Option<Literal> {
        let ty = *cx.variable_type(variable)?;
        let mut parser = cx.variable_parser(variable)?;
        if !ty.is_scalar() || ty.cv() != crate::model::Quals::CONST || !parser.decl.is(Flags::DEFINED) {
            return Ok(None);
        }
        let declared = parser.object_declarator()?.ty;
        let (_, init) = parser.initializer(declared)?;
        match cx.scalar_constant(&init) {
            Err(failure) if failure.code == Code::TypeNotConstant && !parser.decl.is(Flags::CONSTEXPR) => Ok(None),
            outcome => outcome,
        }
    }
}

query! {
    fn variable_reference(cx, variable: Item) -> GlobalRef {
        let (ty, flags) = (*cx.variable_type(variable)?, cx.variable_flags(variable)?);
        let mut parser = cx.variable_parser(variable)?;
        let decl = parser.decl;
        let align = cx.at(decl.name_site()).align_of(ty.stored())?.max(parser.alignment(&decl.attributes)?);
        let name = mangle::variable(cx, variable)?;
        if flags.contains(Flags::SHARED | Flags::EXTERN) && decl.is(Flags::EXTERN) && ty.as_array().is_some_and(|array| array.length.is_none()) {
            return Ok(dynamic_shared(name, align));
        }
        Ok(GlobalRef { symbol: Symbol { name, handle: variable.handle() }, space: cx.at(decl.name_site()).only_space(flags)?, align })
    }
}

query! {
    fn variable_global(cx, variable: Item) -> Arc<Global> {
        let (reference, flags) = (*cx.variable_reference(variable)?, cx.variable_flags(variable)?);
        let mut parser = cx.variable_parser(variable)?;
        let decl = parser.decl;
        let cx = cx.at(decl.name_site());
        let declared = parser.object_declarator()?.ty;
        let is_extern = decl.is(Flags::EXTERN) && !decl.is(Flags::DEFINED);
        let (ty, init) = if is_extern { (declared, None) } else { parser.initializer(declared).map(|(ty, init)| (ty, Some(init)))? };
        let linkage = if is_extern && cx.options().relocatable {
            Linkage::Extern
        } else if !flags.intersects(Flags::DEVICE_STORAGE) || cx.has_internal_linkage(variable)? {
            Linkage::Internal
        } else if variable.is_instantiated() && !decl.is(Flags::SPECIALIZATION) || flags.contains(Flags::INLINE) {
            Linkage::Weak
        } else {
            Linkage::Visible
        };
        Ok(Arc::new(Global {
            symbol: reference.symbol,
            site: cx.site,
            space: reference.space,
            size: if linkage == Linkage::Extern { cx.size_of(ty.stored()).unwrap_or(0) } else { cx.size_of(ty.stored())? },
            align: reference.align,
            linkage,
            managed: flags.contains(Flags::MANAGED),
            read_only: cx.is_read_only(variable)?,
            initializer: cx.static_initializer(flags, decl.is(Flags::DEFINED), init.as_ref())?,
        }))
    }
}

impl<'db> Sema<'db> {
    /// A parser of the declaration that has the initialiser, if any has.
    pub fn variable_parser(self, variable: Item) -> Res<Parser<'db>> {
        let definition = self.definition(variable)?;
        match self.decl(definition.decl) {
            decl if decl.kind == DeclKind::Variable => Ok(Parser::new(self, decl, definition.scope)),
            _ => self.broken(variable),
        }
    }

    fn check_one_definition(self, variable: Item) -> Res<()> {
        if !matches!(variable.decl.parent, Parent::Namespace(_)) || self.decl(variable.decl).is_template() {
            return Ok(());
        }
        let defines = |decl: &&Decl| {
            decl.kind == DeclKind::Variable && !decl.builtin && (decl.is(Flags::DEFINED) || !decl.is(Flags::EXTERN))
        };
        let mut definitions = self.redeclarations(variable).into_iter().filter(defines);
        match (definitions.next(), definitions.next()) {
            (Some(earlier), Some(later)) => defined_twice(variable, earlier, later),
            _ => Ok(()),
        }
    }

    /// The space that a variable's qualifiers name, which must be one.
    pub fn only_space(self, flags: Flags) -> Res<Space> {
        let qualifiers =
            [(Flags::SHARED, "__shared__"), (Flags::CONSTANT, "__constant__"), (Flags::MANAGED, "__managed__")];
        let mut written = qualifiers.into_iter().filter(|&(flag, _)| flags.contains(flag));
        match (written.next(), written.next()) {
            (Some((_, first)), Some((_, second))) => {
                self.invalid(format!("a variable cannot be both `{first}` and `{second}`"))
            }
            _ => Ok(space_of(flags)),
        }
    }

    pub fn variable_flags(self, variable: Item) -> Res<Flags> {
        Ok(self.decl(variable.decl).attributes.flags | self.decl(self.definition(variable)?.decl).attributes.flags)
    }

    pub fn is_read_only(self, variable: Item) -> Res<bool> {
        let (ty, flags) = (*self.variable_type(variable)?, self.variable_flags(variable)?);
        let is_constant = ty.cv() == crate::model::Quals::CONST || ty.is_reference();
        let has_value =
            flags.intersects(Flags::DEFINED | Flags::CONSTEXPR) || ty.is_class() && !flags.contains(Flags::EXTERN);
        Ok(is_constant
            && has_value
            && !flags.intersects(Flags::SHARED | Flags::MANAGED)
            && !self.has_mutable_member(ty)?)
    }

    pub fn has_mutable_member(self, ty: Type) -> Res<bool> {
        let Some(class) = ty.innermost().as_class() else { return Ok(false) };
        for part in self.parts(class)? {
            if part.item.is_some_and(|field| self.has(field, Flags::MUTABLE)) || self.has_mutable_member(part.ty)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The initial bytes of a variable with these flags. `written` says whether the source has an initialiser.
    pub fn static_initializer(self, flags: Flags, written: bool, init: Option<&Expr>) -> Res<Option<Initializer>> {
        match init {
            _ if flags.contains(Flags::SHARED)
                && written
                && init.is_some_and(|init| !self.is_empty_class(init.ty).unwrap_or(false)) =>
            {
                self.error(Code::SpaceSharedInitializer, "a `__shared__` variable cannot have an initialiser")
            }
            Some(init) if !flags.contains(Flags::SHARED) => {
                let bytes = self.evaluate(init, !flags.contains(Flags::CONSTEXPR))?;
                Ok((written || bytes.bytes.iter().any(|&byte| byte != 0) || !bytes.relocations.is_empty())
                    .then_some(bytes))
            }
            _ => Ok(None),
        }
    }

    pub fn global(self, symbol: Symbol) -> Res<Arc<Global>> {
        match (symbol.handle.get::<Global>(), Item::from_handle(symbol.handle)) {
            (Some(global), _) => Ok(Arc::new(Global { symbol, ..global.clone() })),
            (_, Some(variable)) => self.variable_global(variable).cloned(),
            _ => self.error(Code::TypeUndefined, format!("`{}` is not defined", symbol.name)),
        }
    }

    /// The expression that names a variable.
    pub fn variable(self, variable: Item) -> Res<Expr> {
        let ty = *self.variable_type(variable)?;
        let decl = self.decl(variable.decl);
        if let Some(position) = decl.attributes.positions(Valued::SpecialRegister).next().filter(|_| decl.builtin) {
            let register = decl.head[position + 1].text.trim_matches('"').into();
            return Ok(self.prvalue(ExprKind::RegisterVector(register), ty));
        }
        let storage = self.lvalue(ExprKind::Variable(variable), ty.stored());
        match *self.variable_value(variable)? {
            Some(value) => Ok(self.lvalue(ExprKind::Constant { value, storage: Some(storage) }, ty)),
            None if ty.is_reference() => Ok(self.deref(self.rvalue(storage)?)),
            None => Ok(storage),
        }
    }
}
