//! The declarations of the built-in headers. A section is expanded and outlined when one of its names is first looked up.
//!
//! They come before all of the user's, and no edit changes them unless it changes which headers are included.

use std::sync::{Arc, OnceLock};

use ptxlens_source::{Db, Name, Unit};

use super::index::{Index, role};
use super::skim::Skimmer;
use super::{DeclId, Entry, Namespace, Outline};
use crate::preprocess::{Plan, Preprocessed, preprocessed};

pub struct Section {
    pub text: Preprocessed,
    pub outline: Outline,
}

pub struct Library {
    unit: Unit,
    plan: Arc<Plan>,
    index: Index,
    sections: Vec<OnceLock<Section>>,
}

#[salsa::tracked(returns(clone))]
fn plan(db: &dyn Db, unit: Unit) -> Arc<Plan> {
    preprocessed(db, unit).plan.clone()
}

#[salsa::tracked(no_eq)]
pub fn library(db: &dyn Db, unit: Unit) -> Library {
    let plan = plan(db, unit);
    Library {
        unit,
        index: Index::of(&plan.sections),
        sections: plan.sections.iter().map(|_| OnceLock::new()).collect(),
        plan,
    }
}

impl Library {
    pub fn section(&self, db: &dyn Db, number: u8) -> Option<&Section> {
        Some(self.sections.get(usize::from(number))?.get_or_init(|| {
            let text = self.plan.expand(db, self.unit, number.into());
            Section { outline: Skimmer::unit(&text, self, Some(number)), text }
        }))
    }

    /// `None` for what is the user's, or is local to a body.
    pub fn entry(&self, db: &dyn Db, id: DeclId) -> Option<(&Entry, &Preprocessed)> {
        let section = self.section(db, id.section?)?;
        Some((section.outline.entry(id)?, &section.text))
    }

    /// Grows in the order that they are declared.
    pub fn position(&self, db: &dyn Db, id: DeclId) -> Option<(u8, usize)> {
        Some((id.section?, *self.section(db, id.section?)?.outline.tables.positions.get(&id)?))
    }

    /// Whether a section gives `name` this role. With `before`, only an earlier section counts.
    pub fn has(&self, name: Name, role: &str, before: Option<u8>) -> bool {
        self.index.sections(&name, |each| each == role).any(|section| before.is_none_or(|before| section < before))
    }

    fn outlines(&self, db: &dyn Db, name: Name, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &Outline> {
        let mut numbers: Vec<u8> = self.index.sections(&name, is_wanted).collect();
        numbers.dedup();
        numbers.into_iter().filter_map(move |number| Some(&self.section(db, number)?.outline))
    }

    pub fn declared(&self, db: &dyn Db, namespace: Namespace, name: Name) -> Vec<DeclId> {
        let is_here = |role: &str| role.strip_suffix("::").is_some_and(|path| namespace.is_spelled(path));
        let found = self.outlines(db, name, is_here).filter_map(|outline| outline.tables.named.get(&(namespace, name)));
        // Many sections open `std`, and any one of them tells as much as all.
        let most = if self.has(name, role::NAMESPACE, None) { 1 } else { usize::MAX };
        found.take(most).flatten().copied().collect()
    }

    pub fn elaborations(&self, db: &dyn Db, name: Name) -> impl Iterator<Item = DeclId> {
        let outlines = self.outlines(db, name, |each| each == role::ELABORATION);
        outlines.filter_map(move |outline| outline.tables.elaborations.get(&name)).flatten().copied()
    }

    /// In any scope.
    pub fn namesakes(&self, db: &dyn Db, name: Name) -> impl Iterator<Item = DeclId> {
        let entries = self.outlines(db, name, |_| true).flat_map(|outline| &outline.entries);
        entries.map(|entry| entry.decl.id).filter(move |id| id.name == name)
    }

    /// Reads every section.
    pub fn entries(&self, db: &dyn Db) -> impl Iterator<Item = &Entry> {
        let sections = (0..self.sections.len() as u8).filter_map(move |number| self.section(db, number));
        sections.flat_map(|section| &section.outline.entries)
    }
}
