//! The outline: a unit's tokens split into named declarations, with no name resolved and no type known.
//!
//! The whole table is rebuilt on every edit. Everything else reads it through the narrow queries here, whose results
//! hold no file positions, so an edit inside one function leaves them equal for all others.

mod angles;
mod classes;
pub mod cursor;
mod declaration;
mod declarators;
mod skim;

pub use declaration::*;

use std::sync::Arc;

use ptxlens_source::{Db, Name, Unit};
use rustc_hash::FxHashMap;
use ustr::{UstrMap, UstrSet};

use crate::lex::Token;
use crate::preprocess::preprocessed;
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

#[derive(Debug, Default)]
pub struct Outline {
    /// In source order, a class before its members.
    pub entries: Vec<Entry>,
    index: FxHashMap<DeclId, usize>,
    named: FxHashMap<(Namespace, Name), Vec<DeclId>>,
    elaborations: UstrMap<Vec<DeclId>>,
    /// What is declared as such in any scope.
    templates: UstrSet,
    concepts: UstrSet,
    pub errors: Vec<SyntaxError>,
}

impl Outline {
    pub fn entry(&self, id: DeclId) -> Option<&Entry> {
        self.index.get(&id).map(|&index| &self.entries[index])
    }
}

#[salsa::tracked(no_eq)]
pub fn outline(db: &dyn Db, unit: Unit) -> Outline {
    Skimmer::unit(preprocessed(db, unit))
}

/// The outline of the lambda, class, enumeration or other declaration at token `position` of `owner`.
#[salsa::tracked(no_eq)]
pub fn local_outline(db: &dyn Db, unit: Unit, owner: DeclId, position: usize) -> Outline {
    Skimmer::local(decl(db, unit, owner), all_tokens(db, unit, owner), position, &|name| is_concept(db, unit, name))
}

/// Whether a concept has this name, in any scope.
#[salsa::tracked(returns(copy))]
pub fn is_concept(db: &dyn Db, unit: Unit, name: Name) -> bool {
    outline(db, unit).concepts.contains(&name)
}

/// Whether a template has this name, in any scope.
#[salsa::tracked(returns(copy))]
pub fn is_template(db: &dyn Db, unit: Unit, name: Name) -> bool {
    outline(db, unit).templates.contains(&name)
}

fn entry(db: &dyn Db, unit: Unit, id: DeclId) -> Option<&Entry> {
    match id.local_root() {
        Some((owner, position)) => local_outline(db, unit, owner, position).entry(id),
        None => outline(db, unit).entry(id),
    }
}

/// A declaration that an edit removed is [`DeclKind::Broken`].
#[salsa::tracked(returns(deref))]
pub fn decl(db: &dyn Db, unit: Unit, id: DeclId) -> Arc<Decl> {
    entry(db, unit, id).map_or_else(|| Arc::new(Decl::new(id, DeclKind::Broken)), |entry| entry.decl.clone())
}

/// The declaration's tokens with its body.
#[salsa::tracked(returns(deref))]
pub fn all_tokens(db: &dyn Db, unit: Unit, id: DeclId) -> Vec<Token> {
    let Some(entry) = entry(db, unit, id) else { return Vec::new() };
    let run = match id.local_root() {
        Some((owner, _)) => all_tokens(db, unit, owner),
        None => &preprocessed(db, unit).tokens,
    };
    run[entry.tokens.clone()].to_vec()
}

/// The index among the unit's tokens of the declaration's first. Reading this defeats reuse.
pub fn first_token(db: &dyn Db, unit: Unit, id: DeclId) -> Option<usize> {
    let base = match id.local_root() {
        Some((owner, _)) => first_token(db, unit, owner)?,
        None => 0,
    };
    Some(base + entry(db, unit, id)?.tokens.start)
}

#[salsa::tracked(returns(copy))]
pub fn line_of(db: &dyn Db, unit: Unit, id: DeclId, position: usize) -> u32 {
    first_token(db, unit, id).map_or(0, |first| preprocessed(db, unit).line(first + position))
}

/// Every declaration of `name` in `namespace`, in source order.
#[salsa::tracked(returns(deref))]
pub fn declared(db: &dyn Db, unit: Unit, namespace: Namespace, name: Name) -> Vec<DeclId> {
    outline(db, unit).named.get(&(namespace, name)).cloned().unwrap_or_default()
}

/// How many of [`declared`] come no later than `point`.
#[salsa::tracked(returns(copy))]
pub fn declared_by(db: &dyn Db, unit: Unit, namespace: Namespace, name: Name, point: DeclId) -> usize {
    let outline = outline(db, unit);
    let limit = outline.index.get(&point);
    declared(db, unit, namespace, name).partition_point(|id| outline.index.get(id) <= limit)
}

/// The declarations of `name` that add to one made elsewhere: out-of-line definitions, specialisations and explicit
/// instantiations.
#[salsa::tracked(returns(deref))]
pub fn elaborations(db: &dyn Db, unit: Unit, name: Name) -> Vec<DeclId> {
    outline(db, unit).elaborations.get(&name).cloned().unwrap_or_default()
}

#[salsa::tracked]
pub fn opaque_headers(db: &dyn Db, unit: Unit) -> Vec<Name> {
    preprocessed(db, unit).opaque_headers.clone()
}
