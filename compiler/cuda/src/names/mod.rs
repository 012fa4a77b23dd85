//! What an editor asks about names. `docs/navigation.md` says how the parts fit together.

mod calls;
mod collisions;
mod complete;
mod describe;
mod glossary;
mod instances;
mod kinds;
mod mentions;
mod print;
mod reading;
mod rename;
mod resolve;
mod scopes;
mod standpoint;
mod survey;
mod text;
mod walk;

use std::ops::Range;
use std::path::Path;

use ptxlens_ir::names::{CallHelp, Classified, Completion, Declared, Description, Mention, Names, Obstacle, Renaming};
use ptxlens_source::{Db, Span, Unit};

use crate::Cuda;
use crate::preprocess::Spelling;
use crate::sema::Sema;
use mentions::Occurrences;
use text::Text;

/// The default if the unit does not read `path`.
fn in_file<'db, T: Default>(
    db: &'db dyn Db,
    unit: Unit,
    path: &Path,
    answer: impl FnOnce(Sema<'db>, &Text<'db>) -> T,
) -> T {
    let cx = Sema::new(db, unit);
    cx.text_of(path).map(|text| answer(cx, &text)).unwrap_or_default()
}

impl Names for Cuda {
    fn mention_at(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<Mention> {
        in_file(db, unit, path, |cx, text| {
            Occurrences::at(cx, text, offset).map(|(mut occurrences, spelled)| occurrences.mention(text, &spelled))
        })
    }

    fn mentions(&self, db: &dyn Db, unit: Unit, name: &str, only_in: Option<&Path>) -> Vec<Mention> {
        let cx = Sema::new(db, unit);
        let is_wanted = |file: u32| only_in.is_none_or(|path| **cx.preprocessed().path(file) == *path);
        let mut occurrences = Occurrences::within(cx, name.into(), |at| is_wanted(at.file));
        let mut mentions = Vec::new();
        for text in cx.preprocessed().user_file_indices().filter(|&file| is_wanted(file)).map(|file| cx.text(file)) {
            mentions.extend(occurrences.all_in(&text).iter().map(|spelled| occurrences.mention(&text, spelled)));
        }
        mentions
    }

    fn included_at(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<Span> {
        in_file(db, unit, path, |cx, text| {
            let is_here =
                |line: &Spelling| line.file == text.file && (line.start.saturating_sub(1)..=line.end).contains(&offset);
            let &(_, file) = cx.preprocessed().includes().iter().find(|(line, _)| is_here(line))?;
            Some(cx.preprocessed().span_of(Spelling { file, start: 0, end: 0 }))
        })
    }

    fn obstacles(&self, db: &dyn Db, unit: Unit, renaming: &Renaming<'_>) -> Vec<Obstacle> {
        rename::obstacles(Sema::new(db, unit), renaming)
    }

    fn completions(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Vec<Completion> {
        in_file(db, unit, path, |cx, text| complete::completions(cx, text, offset))
    }

    fn call_help(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<CallHelp> {
        in_file(db, unit, path, |cx, text| calls::call_help(cx, text, offset))
    }

    fn describe(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<Description> {
        in_file(db, unit, path, |cx, text| describe::describe(cx, text, offset))
    }

    fn classify(&self, db: &dyn Db, unit: Unit, path: &Path) -> Vec<Classified> {
        in_file(db, unit, path, survey::classify)
    }

    fn inactive(&self, db: &dyn Db, unit: Unit, path: &Path) -> Vec<Range<u32>> {
        in_file(db, unit, path, |_, text| text.skipped.iter().filter_map(|&branch| text.lines_within(branch)).collect())
    }

    fn outline(&self, db: &dyn Db, unit: Unit, path: &Path) -> Vec<Declared> {
        in_file(db, unit, path, survey::declared)
    }
}
