//! The outline: a unit's tokens split into named declarations, with no name resolved and no type known.
//!
//! The whole table is rebuilt on every edit. Everything else reads it through the narrow queries here, whose results
//! hold no file positions, so an edit inside one function leaves them equal for all others.

mod angles;
mod built_in;
mod classes;
pub mod cursor;
mod declaration;
mod declarators;
mod index;
mod skim;

pub use built_in::{Library, library};
pub use declaration::*;
pub use skim::TOO_DEEP;

use std::sync::Arc;

use ptxlens_source::{Db, Name, Unit};
use rustc_hash::FxHashMap;
use ustr::{UstrMap, UstrSet};

use crate::lex::Token;
use crate::preprocess::{Preprocessed, preprocessed};
use index::role;
use skim::Skimmer;

#[derive(Debug)]
pub struct Entry {
    pub decl: Arc<Decl>,
    /// The declaration's tokens, body included, in the run that was outlined.
    pub tokens: std::ops::Range<usize>,
}

#[derive(Debug)]
pub struct SyntaxError {
    pub at: usize,
    pub message: String,
    /// The tokens that were passed over.
    pub skipped: std::ops::Range<usize>,
    /// The `{` of a body whose end had to be guessed.
    pub unclosed: Option<usize>,
}

/// What an edit inside a body leaves as it was.
#[derive(Debug, Default, PartialEq, Eq)]
struct Tables {
    /// One for each entry.
    declarations: Vec<Arc<Decl>>,
    positions: FxHashMap<DeclId, usize>,
    named: FxHashMap<(Namespace, Name), Vec<DeclId>>,
    elaborations: UstrMap<Vec<DeclId>>,
    /// What is declared as such in any scope.
    templates: UstrSet,
    concepts: UstrSet,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// In source order, a class before its members.
    pub entries: Vec<Entry>,
    tables: Arc<Tables>,
    pub errors: Vec<SyntaxError>,
}

impl Outline {
    pub fn entry(&self, id: DeclId) -> Option<&Entry> {
        self.tables.positions.get(&id).map(|&index| &self.entries[index])
    }
}

/// Of the user's code alone. The built-in headers are in the [`Library`].
#[salsa::tracked(no_eq)]
pub fn outline(db: &dyn Db, unit: Unit) -> Outline {
    Skimmer::unit(preprocessed(db, unit), library(db, unit), None)
}

/// Spares the thousands of queries about names from running again after an edit to a body.
#[salsa::tracked(returns(deref))]
fn tables(db: &dyn Db, unit: Unit) -> Arc<Tables> {
    outline(db, unit).tables.clone()
}

/// The outline of the lambda, class, enumeration or other declaration at token `position` of `owner`.
#[salsa::tracked(no_eq)]
pub fn local_outline(db: &dyn Db, unit: Unit, owner: DeclId, position: usize) -> Outline {
    Skimmer::local(decl(db, unit, owner), all_tokens(db, unit, owner), position, &|name| is_concept(db, unit, name))
}

/// Whether a concept has this name, in any scope.
#[salsa::tracked(returns(copy))]
pub fn is_concept(db: &dyn Db, unit: Unit, name: Name) -> bool {
    tables(db, unit).concepts.contains(&name) || library(db, unit).has(name, role::CONCEPT, None)
}

/// Whether a template has this name, in any scope.
#[salsa::tracked(returns(copy))]
pub fn is_template(db: &dyn Db, unit: Unit, name: Name) -> bool {
    tables(db, unit).templates.contains(&name) || library(db, unit).has(name, role::TEMPLATE, None)
}

fn entry(db: &dyn Db, unit: Unit, id: DeclId) -> Option<&Entry> {
    match id.local_root() {
        Some((owner, position)) => local_outline(db, unit, owner, position).entry(id),
        None => outline(db, unit).entry(id),
    }
}

fn built_in(db: &dyn Db, unit: Unit, id: DeclId) -> Option<(&Entry, &Preprocessed)> {
    id.section.and_then(|_| library(db, unit).entry(db, id))
}

/// A declaration that an edit removed is [`DeclKind::Broken`].
pub fn decl(db: &dyn Db, unit: Unit, id: DeclId) -> &Decl {
    built_in(db, unit, id).map_or_else(|| own_decl(db, unit, id), |(entry, _)| &entry.decl)
}

#[salsa::tracked(returns(deref))]
fn own_decl(db: &dyn Db, unit: Unit, id: DeclId) -> Arc<Decl> {
    let found = match id.local_root() {
        Some(_) => entry(db, unit, id).map(|entry| &entry.decl),
        None => tables(db, unit).positions.get(&id).map(|&index| &tables(db, unit).declarations[index]),
    };
    found.cloned().unwrap_or_else(|| Arc::new(Decl::new(id, DeclKind::Broken)))
}

/// The declaration's tokens with its body.
pub fn all_tokens(db: &dyn Db, unit: Unit, id: DeclId) -> &[Token] {
    built_in(db, unit, id).map_or_else(|| own_tokens(db, unit, id), |(entry, text)| &text.tokens[entry.tokens.clone()])
}

#[salsa::tracked(returns(deref))]
fn own_tokens(db: &dyn Db, unit: Unit, id: DeclId) -> Vec<Token> {
    let Some(entry) = entry(db, unit, id) else { return Vec::new() };
    let run = match id.local_root() {
        Some((owner, _)) => all_tokens(db, unit, owner),
        None => &preprocessed(db, unit).tokens,
    };
    run[entry.tokens.clone()].to_vec()
}

/// The text that the declaration is in, be it the user's or built in, and the index there of its first token.
pub fn source_of(db: &dyn Db, unit: Unit, id: DeclId) -> Option<(&Preprocessed, usize)> {
    if let Some((entry, text)) = built_in(db, unit, id) {
        return Some((text, entry.tokens.start));
    }
    let (text, base) = match id.local_root() {
        Some((owner, _)) => source_of(db, unit, owner)?,
        None => (preprocessed(db, unit), 0),
    };
    Some((text, base + entry(db, unit, id)?.tokens.start))
}

/// The index among the unit's tokens of the declaration's first. Reading this defeats reuse.
pub fn first_token(db: &dyn Db, unit: Unit, id: DeclId) -> Option<usize> {
    id.outermost().section.is_none().then(|| source_of(db, unit, id))?.map(|(_, first)| first)
}

#[salsa::tracked(returns(copy))]
pub fn line_of(db: &dyn Db, unit: Unit, id: DeclId, position: usize) -> u32 {
    first_token(db, unit, id).map_or(0, |first| preprocessed(db, unit).line(first + position))
}

/// The declarations of `name` in `namespace` up to `point`, or all of them, in order.
pub fn visible(db: &dyn Db, unit: Unit, namespace: Namespace, name: Name, point: Option<DeclId>) -> &[DeclId] {
    if let Some(point) = point.filter(|point| point.section.is_some()) {
        let (all, library) = (declared_in_library(db, unit, namespace, name), library(db, unit));
        let limit = all.first().and_then(|_| library.position(db, point));
        return &all[..all.partition_point(|&id| library.position(db, id) <= limit)];
    }
    let all = declared(db, unit, namespace, name);
    match (point, all.last()) {
        (Some(point), Some(last)) if last.section.is_none() => &all[..declared_by(db, unit, namespace, name, point)],
        _ => all,
    }
}

#[salsa::tracked(returns(deref))]
fn declared_in_library(db: &dyn Db, unit: Unit, namespace: Namespace, name: Name) -> Vec<DeclId> {
    library(db, unit).declared(db, namespace, name)
}

#[salsa::tracked(returns(deref))]
fn declared(db: &dyn Db, unit: Unit, namespace: Namespace, name: Name) -> Vec<DeclId> {
    let mut all = library(db, unit).declared(db, namespace, name);
    all.extend(tables(db, unit).named.get(&(namespace, name)).into_iter().flatten());
    all
}

/// How many of [`declared`] come no later than `point`.
#[salsa::tracked(returns(copy))]
fn declared_by(db: &dyn Db, unit: Unit, namespace: Namespace, name: Name, point: DeclId) -> usize {
    let positions = &tables(db, unit).positions;
    let limit = positions.get(&point);
    declared(db, unit, namespace, name).partition_point(|id| positions.get(id) <= limit)
}

/// The declarations of `name` that add to one made elsewhere: out-of-line definitions, specialisations and explicit
/// instantiations.
#[salsa::tracked(returns(deref))]
pub fn elaborations(db: &dyn Db, unit: Unit, name: Name) -> Vec<DeclId> {
    let own = tables(db, unit).elaborations.get(&name).into_iter().flatten().copied();
    library(db, unit).elaborations(db, name).chain(own).collect()
}

#[salsa::tracked]
pub fn opaque_headers(db: &dyn Db, unit: Unit) -> Vec<Name> {
    preprocessed(db, unit).opaque_headers.clone()
}
