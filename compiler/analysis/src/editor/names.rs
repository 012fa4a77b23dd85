//! Names, in any language: what is asked of one unit. [`super::names_search`] has what spans several.

use std::ops::Range;
use std::path::Path;

use ptxlens_ir::names::{CallHelp, Classified, Completion, Declared, Description, Mention, Names};
use ptxlens_source::{Db, Unit};

use super::{Compilation, Snapshot};
use crate::database::Database;
use crate::{Span, language};

/// A byte offset in a file that `unit` reads.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub unit: &'a Compilation,
    pub path: &'a Path,
    pub offset: u32,
}

impl Snapshot {
    /// The default where the unit cannot be read, or its language knows no names.
    pub(super) fn ask_names<T: Default + Send>(
        &self,
        unit: &Compilation,
        ask: impl FnOnce(&dyn Names, &dyn Db, Unit) -> T + Send,
    ) -> T {
        let answer = |db: &Database, unit| Some(ask(language::of(db, unit).names()?, db, unit));
        self.db.request(&unit.path, &unit.options, answer).ok().flatten().unwrap_or_default()
    }

    /// A snapshot that shares no work with this one, and whose memory goes with it. It reads the files as they are on
    /// disk, except those in `open`.
    pub fn scratch<'a>(&self, open: impl IntoIterator<Item = &'a Path>) -> Snapshot {
        self.unwind_if_interrupted();
        let mut db = Database::default();
        open.into_iter().for_each(|path| db.set_overlay(path, self.text(path).as_deref()));
        db.cancellation = self.db.cancellation.clone();
        Snapshot { db }
    }

    pub fn mention_at(&self, at: Cursor<'_>) -> Option<Mention> {
        self.ask_names(at.unit, |names, db, unit| names.mention_at(db, unit, at.path, at.offset))
    }

    /// The mentions in the same file of what is at the cursor.
    pub fn mentions_nearby(&self, at: Cursor<'_>) -> Vec<Mention> {
        self.ask_names(at.unit, |names, db, unit| {
            let wanted =
                names.mention_at(db, unit, at.path, at.offset).map(|mention| mention.entities).unwrap_or_default();
            let mut all =
                wanted.first().map(|first| names.mentions(db, unit, &first.name, Some(at.path))).unwrap_or_default();
            all.retain(|mention| mention.means_any(&wanted));
            all
        })
    }

    pub fn included_at(&self, at: Cursor<'_>) -> Option<Span> {
        self.ask_names(at.unit, |names, db, unit| names.included_at(db, unit, at.path, at.offset))
    }

    pub fn name_completions(&self, at: Cursor<'_>) -> Vec<Completion> {
        self.ask_names(at.unit, |names, db, unit| names.completions(db, unit, at.path, at.offset))
    }

    pub fn call_help(&self, at: Cursor<'_>) -> Option<CallHelp> {
        self.ask_names(at.unit, |names, db, unit| names.call_help(db, unit, at.path, at.offset))
    }

    pub fn describe_name(&self, at: Cursor<'_>) -> Option<Description> {
        self.ask_names(at.unit, |names, db, unit| names.describe(db, unit, at.path, at.offset))
    }

    pub fn classified_names(&self, unit: &Compilation, path: &Path) -> Vec<Classified> {
        self.ask_names(unit, |names, db, unit| names.classify(db, unit, path))
    }

    pub fn inactive_text(&self, unit: &Compilation, path: &Path) -> Vec<Range<u32>> {
        self.ask_names(unit, |names, db, unit| names.inactive(db, unit, path))
    }

    pub fn declared_names(&self, unit: &Compilation, path: &Path) -> Vec<Declared> {
        self.ask_names(unit, |names, db, unit| names.outline(db, unit, path))
    }
}
