//! What the analyser tells the editor of one declaration: the types of its locals, and where each `.name` is looked up.

use ptxlens_ir::Space;
use ptxlens_source::{Db, Name, Unit};

use super::control::LabelKind;
use super::memory::{Place, Where};
use super::scope::declared_type;
use super::{Outcome, Sema};
use crate::model::{Argument, Captured, Const, Decl, Instance, Type};
use crate::syntax::ItemId;
use crate::syntax::tree::{ItemKind, Run};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Seen {
    /// A name that is being declared.
    Declared { ty: Type, value: Option<Const>, space: Option<Space> },
    /// A field or a method of a value of this type.
    Member(Type),
    /// A declaration or an enumerator of this type.
    Static(Type),
    /// A field in an initialiser.
    Field(Type),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    /// Empty where the name is still to be typed.
    pub at: Run,
    pub seen: Seen,
}

/// The declaration in the instance of its container that knows nothing of what it captures.
pub fn in_general(db: &dyn Db, item: ItemId) -> Option<Decl> {
    let owner = item.parent.map_or(Some(Type::file(item.file)), |(parent, index)| general_type(db, parent, index))?;
    Some(Decl { owner, item })
}

pub fn general_type(db: &dyn Db, item: ItemId, index: u32) -> Option<Type> {
    if item.parent.is_none() && index == 0 {
        return Some(Type::file(item.file));
    }
    let syntax = item.syntax(db)?.containers.get(index as usize)?;
    let captures = syntax.captures.iter().map(|&name| (name, Captured::Unknown)).collect();
    Some(declared_type(in_general(db, item)?, index, syntax, captures, Name::default()))
}

#[salsa::tracked(lru = 512)]
pub fn observations(db: &dyn Db, unit: Unit, instance: Instance) -> Vec<Observation> {
    let mut sema = Sema::new(db, unit, instance.decl);
    sema.observations = Some(Vec::new());
    // What was seen before a failure is still true.
    _ = sema.observe_item(&instance.arguments);
    sema.observations.unwrap_or_default()
}

impl Sema<'_> {
    pub(super) fn is_observed(&self) -> bool {
        self.observations.is_some() && self.call_depth == 0
    }

    pub(super) fn observe(&mut self, at: Run, seen: Seen) {
        let observation = Observation { at, seen };
        // The rounds of an unrolled loop would repeat themselves without end.
        if let (0, Some(observations)) = (self.call_depth, &mut self.observations)
            && observations.iter().filter(|other| other.at == at).count() < 4
        {
            observations.push(observation);
        }
    }

    pub(super) fn observe_place(&mut self, at: Run, place: &Place) {
        if self.is_observed() {
            let value = if let Where::Value(value) = &place.at {
                value.known().filter(|known| !known.has_cells())
            } else {
                None
            };
            self.observe(at, Seen::Declared { ty: place.ty(), value, space: place.pointer.space });
        }
    }

    fn observe_item(&mut self, arguments: &[Argument]) -> Outcome<()> {
        let decl = self.frame.decl;
        let item = self.item(decl.item)?;
        match &item.kind {
            ItemKind::Function(prototype, body) => {
                for (index, param) in prototype.params.iter().enumerate() {
                    let written = param.ty.as_ref().and_then(|written| self.type_expr(written).ok());
                    let value = match arguments.get(index) {
                        Some(Argument::Known(known)) => Some(known.clone().into()),
                        Some(Argument::Runtime(ty)) => self.any_value(*ty).ok(),
                        None => written.filter(|_| !param.is_comptime).and_then(|ty| self.any_value(ty).ok()),
                    };
                    match (value, written.filter(|_| !param.is_comptime)) {
                        (Some(value), _) => self.bind_value(param.name, value),
                        (None, Some(ty)) => self.bind_unread(param.name.name, ty),
                        (None, None) => self.frame.locals.push((param.name.name, None)),
                    }
                }
                _ = prototype.convention.as_ref().map(|written| self.choice(written, "CallingConvention"));
                let result = self.result_type(prototype).ok();
                self.is_comptime = false;
                if let Some(body) = body {
                    self.labelled(LabelKind::Function, None, result, |sema| sema.expr(body, None))?;
                }
            }
            ItemKind::Variable(variable, value) => {
                let ty = variable.ty.as_ref().and_then(|written| self.type_expr(written).ok());
                _ = variable.space.as_ref().map(|written| self.space(written));
                let value = value
                    .as_ref()
                    .and_then(|value| self.constant(value, ty).ok())
                    .filter(|value| variable.is_const && !value.has_cells());
                let place = self.decl_place(decl)?;
                self.observe(item.name.at, Seen::Declared { ty: place.ty(), value, space: place.pointer.space });
            }
            ItemKind::Comptime(block) => _ = self.expr(block, None),
            ItemKind::File | ItemKind::Test(_) | ItemKind::Mixin => {}
        }
        self.observe_fields(item)
    }

    fn observe_fields(&mut self, item: &'_ crate::syntax::tree::Item) -> Outcome<()> {
        let decl = self.frame.decl;
        for index in 0..item.containers.len() as u32 {
            let Some(owner) = general_type(self.db, decl.item, index) else { continue };
            self.frame = super::scope::Frame::new(Decl { owner, ..decl });
            self.is_comptime = true;
            for field in &self.own_container()?.fields {
                let Some(Ok(ty)) = field.ty.as_ref().map(|written| self.type_expr(written)) else { continue };
                _ = field.value.as_ref().map(|value| self.typed_constant(value, ty));
            }
        }
        Ok(())
    }
}
