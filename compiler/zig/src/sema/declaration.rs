//! A container's variables, constants and functions: their types, their values and their memory.

use ptxlens_ir::{Global, Linkage, Space};
use ptxlens_source::{Code, Edit, Finding, Severity};

use super::memory::{Place, Where};
use super::queries::{self, Header};
use super::symbol::SymbolKey;
use super::{Effect, Outcome, Sema, Stop};
use crate::model::{Base, Const, Data, Decl, Pointer};
use crate::syntax::tree::{self, Expr, ItemKind, Variable};

impl<'db> Sema<'db> {
    pub(super) fn header(&mut self, decl: Decl) -> Outcome<&'db Header> {
        self.depend_on(queries::header(self.db, self.unit, decl))
    }

    pub(super) fn decl_place(&mut self, decl: Decl) -> Outcome<Place> {
        let &Header { ty, is_const, align, space, .. } = self.header(decl)?;
        Ok(Place {
            pointer: Pointer { is_const, align, space, ..Pointer::to(ty) },
            at: Where::Known(Base::Decl(decl).start()),
        })
    }

    fn own_item(&mut self) -> Outcome<&'db tree::Item> {
        let item = self.item(self.frame.decl.item)?;
        self.b.set_site(self.site(item.name.at));
        Ok(item)
    }

    pub(super) fn resolve_header(&mut self) -> Outcome<Header> {
        let item = self.own_item()?;
        let is_extern = item.linkage == tree::Linkage::Extern;
        let variable = match &item.kind {
            ItemKind::Variable(variable, _) => variable,
            ItemKind::Function(prototype, body) => {
                if body.is_none() != is_extern {
                    fail!(self, TypeInvalid, "a function has a body unless it is `extern`");
                }
                let ty = self.function_type(prototype, Some(item.linkage))?;
                return Ok(Header { ty, is_const: true, is_extern: false, align: None, space: None });
            }
            _ => return Err(Stop::Unknown),
        };
        let ty = match &variable.ty {
            Some(written) => self.type_expr(written)?,
            None => self.depend_on(queries::value(self.db, self.unit, self.frame.decl))?.ty,
        };
        let align = variable.align.as_ref().map(|written| self.alignment(written)).transpose()?;
        let space = variable.space.as_ref().map_or(Ok(None), |written| self.space(written))?;
        if !variable.is_const && self.is_comptime_only(ty)? {
            fail!(self, TypeInvalid, "a variable of type `{ty}` must be `const`; give it a run-time type");
        }
        Ok(Header { ty, is_const: variable.is_const, is_extern, align, space })
    }

    pub(super) fn resolve_value(&mut self) -> Outcome<Const> {
        let decl = self.frame.decl;
        let value = match &self.own_item()?.kind {
            ItemKind::Function(..) => Const { ty: self.header(decl)?.ty, data: Data::Function(decl) },
            ItemKind::Variable(variable, Some(written)) => {
                let ty = variable.ty.as_ref().map(|_| self.header(decl).map(|header| header.ty)).transpose()?;
                self.constant(written, ty)?
            }
            ItemKind::Variable(_, None) => fail!(self, TypeInvalid, "this variable needs a value, or `undefined`"),
            ItemKind::Comptime(block) => self.constant(block, None)?,
            ItemKind::Mixin => unsupported!(self, "`usingnamespace`"),
            ItemKind::File | ItemKind::Test(_) => ().into(),
        };
        self.freeze(value)
    }

    pub(super) fn lower_global(&mut self, key: &'static SymbolKey) -> Outcome<Global> {
        self.is_linking = true;
        let (symbol, site) = (key.symbol(), self.b.site());
        let mut global = Global {
            symbol,
            site,
            space: Space::Global,
            size: 0,
            align: 1,
            linkage: Linkage::Internal,
            managed: false,
            read_only: true,
            initializer: None,
        };
        let (pointer, value) = match key {
            SymbolKey::Constant(value) => (Pointer::to(value.ty), Some(&**value)),
            SymbolKey::External(_, ty) => {
                global.linkage = Linkage::Extern;
                (self.pointer_of(ty.innermost())?.clone(), None)
            }
            SymbolKey::Variable(decl, _, linkage) => {
                let item = self.own_item()?;
                let pointer = self.decl_place(*decl)?.pointer;
                let is_defined = *linkage != Linkage::Extern;
                let mut value =
                    is_defined.then(|| self.depend_on(queries::value(self.db, self.unit, *decl))).transpose()?;
                if let ItemKind::Variable(variable, written) = &item.kind {
                    self.check_space(&pointer, variable, written.as_ref().zip(value))?;
                }
                value.take_if(|_| pointer.space == Some(Space::Shared));
                (global.site, global.linkage) = (self.b.site(), *linkage);
                global.read_only = pointer.is_const && *linkage == Linkage::Internal && value.is_some();
                (pointer, value)
            }
            SymbolKey::Function(..) => return Err(Stop::Unknown),
        };
        self.require_runtime_type(pointer.pointee)?;
        let size = self.size_of(pointer.pointee)?;
        global.size = if global.linkage == Linkage::Extern {
            size * u64::from(pointer.size == tree::PointerSize::One)
        } else {
            size.max(1)
        };
        (global.space, global.align) = (pointer.space.unwrap_or(Space::Global), self.alignment_of(&pointer)?);
        global.initializer =
            value.filter(|value| value.data != Data::Undefined).map(|value| self.initializer(value)).transpose()?;
        Ok(global)
    }

    fn check_space(&mut self, pointer: &Pointer, variable: &Variable, value: Option<(&Expr, &Const)>) -> Outcome<()> {
        match (pointer.space, value) {
            (Some(space @ (Space::Local | Space::Param)), _) => {
                unsupported!(self, "a container's variable in `.{}` memory", space.name())
            }
            (Some(Space::Constant), _) if !variable.is_const => {
                fail!(self, SpaceConstantWrite, "device code cannot change `.constant` memory, so this must be `const`")
            }
            (Some(Space::Shared), Some((written, value))) if value.data != Data::Undefined => {
                let at = self.site(written.at);
                let message = "shared memory cannot have an initial value; it starts `undefined`";
                let mut finding = Finding::new(Code::SpaceSharedInitializer, at, message);
                if variable.ty.is_some() {
                    finding = finding.with_fix("write `undefined`", [Edit { at, text: "undefined".into() }]);
                }
                // zig drops zeros without a word.
                if self.initializer(value)? != Default::default() {
                    return Err(Stop::Failed(finding.into()));
                }
                self.record(Effect::Warned(finding.with_severity(Severity::Warning)));
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
