//! What a name means: a local, a value that a container captured, or a declaration.

use ptxlens_ir::Access;
use ptxlens_lowering::Scalar;
use ptxlens_source::Name;

use super::control::Label;
use super::memory::{Place, Where};
use super::value::{Held, Val};
use super::{Effect, Outcome, Sema, Stop};
use crate::model::{Captured, Decl, Declared, Type, TypeKind, digest};
use crate::syntax::tree::{Capture, Container, Expr, Ident, ItemKind};
use crate::syntax::{self, FileId};

/// The body or the declaration that is being read.
pub struct Frame<'db> {
    pub decl: Decl,
    /// `None` for a name whose value is not to be had.
    pub locals: Vec<(Name, Option<Place>)>,
    pub labels: Vec<Label>,
    pub defers: Vec<Deferred<'db>>,
    /// `@setFloatMode(.optimized)` is in force.
    pub may_fuse: bool,
}

#[derive(Clone, Copy)]
pub struct Deferred<'db> {
    pub on_error: bool,
    pub capture: Option<Capture>,
    pub body: &'db Expr,
}

impl Frame<'_> {
    pub fn new(decl: Decl) -> Self {
        Self { decl, locals: Vec::new(), labels: Vec::new(), defers: Vec::new(), may_fuse: false }
    }
}

impl<'db> Sema<'db> {
    pub(super) fn bind(&mut self, name: Ident, mut place: Place) {
        self.observe_place(name.at, &place);
        if let Some(address) = self.generic_address_in(&place) {
            // The editor finds the pointers whose spaces it shows by their slots.
            let slot = self.at(name.at, |sema| sema.b.create_slot(8, 8, name.name));
            let slot = self.b.slot_address(slot);
            self.b.store(slot, address, Access::new(ptxlens_ir::Type::Ptr, 8));
            if !place.ty().innermost().is_slice() {
                place.at = Where::Runtime(slot);
            }
        }
        self.frame.locals.push((name.name, Some(place)));
    }

    /// The address in a constant that is a run-time pointer or slice of no named space.
    fn generic_address_in(&self, place: &Place) -> Option<ptxlens_ir::Value> {
        let Where::Value(value) = &place.at else { return None };
        let thin = match &value.held {
            Held::Parts(parts) if value.ty.is_slice() => &parts[0],
            _ => value,
        };
        match thin.held {
            Held::Scalar(Scalar::Pointer(address)) if thin.ty.as_pointer().is_some() => Some(address),
            _ => None,
        }
    }

    pub(super) fn bind_value(&mut self, name: Ident, value: Val) {
        self.bind(name, Place::holding(value));
    }

    /// Forgets the names that `step` declares.
    pub(super) fn scoped<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let (locals, may_fuse) = (self.frame.locals.len(), self.frame.may_fuse);
        let result = step(self);
        self.frame.locals.truncate(locals);
        self.frame.may_fuse = may_fuse;
        result
    }

    /// Does `step` in another declaration.
    pub(super) fn within<T>(&mut self, frame: &mut Frame<'db>, step: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.frame, frame);
        let result = step(self);
        std::mem::swap(&mut self.frame, frame);
        result
    }

    fn local(&self, name: Name) -> Option<&Option<Place>> {
        self.frame.locals.iter().rev().find(|local| local.0 == name).map(|local| &local.1)
    }

    pub(super) fn name(&mut self, name: Name) -> Outcome<Place> {
        if let Some(local) = self.local(name) {
            return local.clone().ok_or(Stop::Unknown);
        }
        let owners = std::iter::successors(Some(self.frame.decl.owner), |owner| owner.as_declared()?.parent);
        for owner in owners.clone() {
            if let Some(decl) = self.member(owner, name) {
                return self.decl_place(decl);
            }
            let captures = owner.as_declared().into_iter().flat_map(|declared| &declared.captures);
            match captures.into_iter().find(|capture| capture.0 == name).map(|capture| &capture.1) {
                Some(Captured::Known(value)) => return Ok(Place::holding(value.clone().into())),
                Some(&Captured::Runtime(ty)) if self.is_probing => return self.any_value(ty).map(Place::holding),
                Some(Captured::Unknown) => return Err(Stop::Unknown),
                Some(_) => fail!(self, TypeNotConstant, "`{name}` is a run-time value of the enclosing function"),
                None => {}
            }
        }
        owners.clone().try_for_each(|owner| self.refuse_mixins(owner))?;
        let locals = self.frame.locals.iter().map(|local| local.0);
        let known: Vec<Name> = locals.chain(owners.flat_map(|owner| self.declared_names(owner))).collect();
        self.undeclared(name, &known, format!("`{name}` is not declared"))
    }

    pub(super) fn member(&self, owner: Type, name: Name) -> Option<Decl> {
        let declared = owner.as_declared()?;
        Some(Decl { owner, item: syntax::member(self.db, declared.item, declared.index, name)? })
    }

    /// A declaration as code outside its container names it.
    pub(super) fn visible_member(&mut self, owner: Type, name: Name) -> Outcome<Option<Decl>> {
        let Some(decl) = self.member(owner, name) else { return self.refuse_mixins(owner).map(|()| None) };
        if !self.can_see(decl) {
            fail!(self, TypeInvalid, "`{name}` is not marked `pub`");
        }
        Ok(Some(decl))
    }

    pub(super) fn can_see(&self, decl: Decl) -> bool {
        decl.item.file == self.frame.decl.item.file || decl.item.syntax(self.db).is_some_and(|item| item.is_public)
    }

    fn refuse_mixins(&self, owner: Type) -> Outcome<()> {
        let is_mixin = |decl: &Decl| decl.item.syntax(self.db).is_some_and(|item| item.kind == ItemKind::Mixin);
        if eager_members(self.db, owner).iter().any(is_mixin) {
            unsupported!(self, "`usingnamespace`");
        }
        Ok(())
    }

    pub(super) fn no_member<T>(&mut self, owner: Type, name: Name) -> Outcome<T> {
        if owner.as_declared().is_some_and(|declared| declared.item.file.is_builtin) {
            fail!(self, UnsupportedLibrary, "ptxlens's own `std` has no `{name}` in `{owner}`");
        }
        let mut known = self.declared_names(owner);
        if let Some(Ok(shape)) = owner.container().map(|_| self.shape(owner)) {
            known.extend(shape.fields.iter().map(|field| field.name));
        }
        self.undeclared(name, &known, format!("`{owner}` has no member named `{name}`"))
    }

    pub(super) fn container(&mut self, index: u32, local_name: Name) -> Outcome<Type> {
        let syntax = self.item(self.frame.decl.item)?.containers.get(index as usize).ok_or(Stop::Unknown)?;
        let mut captures = Vec::new();
        for &name in &syntax.captures {
            let Some(place) = self.local(name).cloned() else { continue };
            let Some(place) = place else {
                self.observations.as_ref().ok_or(Stop::Unknown)?;
                captures.push((name, Captured::Unknown));
                continue;
            };
            let captured = match self.known_at(&place)? {
                Some(value) => Captured::Known(self.freeze(value)?),
                None => Captured::Runtime(place.pointer.pointee),
            };
            captures.push((name, captured));
        }
        Ok(self.notice(declared_type(self.frame.decl, index, syntax, captures, local_name)))
    }

    pub(super) fn file_type(&mut self, file: FileId) -> Type {
        self.notice(Type::file(file))
    }

    fn notice(&mut self, ty: Type) -> Type {
        if !eager_members(self.db, ty).is_empty() {
            self.record(Effect::Noticed(ty));
        }
        ty
    }
}

/// The type that a container in `decl` is.
pub fn declared_type(
    decl: Decl,
    index: u32,
    syntax: &Container,
    captures: Vec<(Name, Captured)>,
    local_name: Name,
) -> Type {
    let parts: Vec<u64> = captures.iter().map(|capture| digest(&capture.1)).collect();
    let digest = digest(&format_args!("{decl:#}{index}{parts:?}"));
    let (item, kind, packing, parent) = (decl.item, syntax.kind, syntax.packing, Some(decl.owner));
    TypeKind::Declared(Declared { item, index, kind, packing, parent, captures, local_name, digest }).into()
}

/// The members that are analysed whether or not anything uses them.
pub fn eager_members(db: &dyn ptxlens_source::Db, owner: Type) -> Vec<Decl> {
    let container = owner.as_declared().and_then(|own| own.item.syntax(db)?.containers.get(own.index as usize));
    container.into_iter().flat_map(|container| &container.eager).map(|&item| Decl { owner, item }).collect()
}
