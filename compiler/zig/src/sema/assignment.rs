//! Assigning `.{…}`. Zig writes its entries straight to the destination, one by one, so later ones see the earlier.
//!
//! That is always followed for a struct or an array. A vector or a packed struct is better stored whole, and a choice
//! better made first, so those are written in place only where the value names the variable that it is assigned to.

use ptxlens_source::Name;

use super::init::Entries;
use super::memory::{Place, Where};
use super::value::Val;
use super::{Outcome, Sema};
use crate::model::{Address, Base, TypeKind};
use crate::syntax::tree::{ContainerKind, Expr, ExprKind, Operator};

fn root_name(target: &Expr) -> Option<Name> {
    match &*target.kind {
        ExprKind::Name(name) => Some(*name),
        ExprKind::Field(outer, _) | ExprKind::Index(outer, _) | ExprKind::Deref(outer) | ExprKind::Unwrap(outer) => {
            root_name(outer)
        }
        _ => None,
    }
}

fn descendants(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let mut pending = vec![expr];
    std::iter::from_fn(move || pending.pop().inspect(|next| pending.extend(next.children())))
}

/// The `.{…}`s that can be the value of `expr`.
fn resulting_lists(expr: &Expr) -> Vec<&Expr> {
    let (mut pending, mut lists) = (vec![expr], Vec::new());
    while let Some(next) = pending.pop() {
        let label = match &*next.kind {
            ExprKind::Block(label, _) => *label,
            ExprKind::Loop(syntax) => syntax.label,
            ExprKind::Switch(syntax) => syntax.label,
            _ => None,
        };
        if let Some(label) = label {
            pending.extend(descendants(next).filter_map(|inner| match &*inner.kind {
                ExprKind::Break(Some(own), value) if own.name == label.name => value.as_ref(),
                _ => None,
            }));
        }
        match &*next.kind {
            ExprKind::Init(None, _) => lists.push(next),
            ExprKind::If(syntax) => pending.extend(syntax.otherwise.iter().chain([&syntax.then]).map(|arm| &arm.body)),
            ExprKind::Switch(syntax) => pending.extend(syntax.prongs.iter().map(|prong| &prong.branch.body)),
            ExprKind::Binary(Operator::OrElse, _, fallback) | ExprKind::Catch(_, _, fallback) => pending.push(fallback),
            _ => {}
        }
    }
    lists
}

impl<'db> Sema<'db> {
    pub(super) fn assign(&mut self, target: &'db Expr, value: &'db Expr) -> Outcome<()> {
        let place = self.place(target)?;
        let is_composite =
            place.ty().innermost().container().is_some() || place.ty().innermost().as_sequence().is_some();
        let is_on_device = !self.is_comptime && !matches!(place.at, Where::Known(Address { base: Base::Cell(_), .. }));
        let reads_itself = root_name(target).filter(|_| is_composite && is_on_device).is_some_and(|root| {
            descendants(value).any(|inner| matches!(*inner.kind, ExprKind::Name(name) if name == root))
        });
        self.assign_place(&place, value, reads_itself)
    }

    fn assign_place(&mut self, place: &Place, value: &'db Expr, reads_itself: bool) -> Outcome<()> {
        let is_plain = matches!(*place.ty(), TypeKind::Array { .. })
            || place.ty().is(ContainerKind::Struct) && !place.ty().is_packed();
        if let (ExprKind::Init(None, entries), true) = (&*value.kind, is_plain)
            && self.enter(value, |sema| sema.write_entries(place, entries, reads_itself))?
        {
            return Ok(());
        }
        let outer = self.destinations.len();
        let lists = if reads_itself { resulting_lists(value) } else { Vec::new() };
        self.destinations.extend(lists.into_iter().map(|list| (list, place.clone())));
        let value = self.typed(value, place.ty());
        self.destinations.truncate(outer);
        self.store(place, value?)
    }

    /// The value of a `.{…}` that has a destination, once it is written there.
    pub(super) fn written_in_place(&mut self, list: &'db Expr, entries: &'db Entries) -> Outcome<Option<Val>> {
        let destination = self.destinations.iter().rfind(|entry| std::ptr::eq(entry.0, list));
        let Some(mut place) = destination.map(|entry| entry.1.clone()) else { return Ok(None) };
        while place.ty() != place.ty().innermost() {
            place = self.payload_place(place)?;
        }
        let ty = place.ty();
        if let ([(name @ Some(_), value)], true) = (entries, ty.is(ContainerKind::Union)) {
            let (index, _) = self.entry_target(ty, 0, *name, 1)?;
            let field = self.field_at(place, index)?;
            self.assign_place(&field, value, true)?;
            return self.load(&field).and_then(|payload| self.with_fields(ty, vec![(index, payload)])).map(Some);
        }
        self.write_entries(&place, entries, true)?.then(|| self.load(&place)).transpose()
    }

    /// Does nothing, and says so, unless the place has a part for each entry.
    fn write_entries(&mut self, place: &Place, entries: &'db Entries, reads_itself: bool) -> Outcome<bool> {
        let ty = place.ty();
        let count = match *ty {
            TypeKind::Array { len, sentinel: None, .. } | TypeKind::Vector { len, .. } => len as usize,
            _ if ty.is(ContainerKind::Struct) || ty.is(ContainerKind::Tuple) => {
                let fields = &self.shape(ty)?.fields;
                if fields.iter().any(|field| field.is_comptime) { 0 } else { fields.len() }
            }
            _ => 0,
        };
        if entries.is_empty() || count < entries.len() || place.pointer.is_const {
            return Ok(false);
        }
        let part_at = |sema: &mut Self, index: usize| match ty.container() {
            Some(_) => sema.field_at(place.clone(), index),
            None => sema.part_place(place.clone(), index as u64),
        };
        let mut written = rustc_hash::FxHashSet::default();
        for (position, (name, value)) in entries.iter().enumerate() {
            let (index, _) = self.entry_target(ty, position, *name, entries.len())?;
            part_at(self, index).and_then(|part| self.assign_place(&part, value, reads_itself))?;
            written.insert(index);
        }
        for index in (0..count).filter(|index| !written.contains(index)) {
            let default = self.default_of(ty, index)?;
            part_at(self, index).and_then(|part| self.store(&part, default))?;
        }
        Ok(true)
    }
}
