//! The text of the built-in headers, put off until it is needed.
//!
//! Including a built-in header obeys its directives and only notes where its other lines are. Those are expanded later, a
//! *section* at a time: a header that has `#pragma once`, with those that it includes which have none, or the part of
//! that from one `#pragma section NAME` to the next. They see the macros
//! of the headers and of the compiler, and none of the user's.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ptxlens_source::{Db, Name, Unit};

use super::expand::Macro;
use super::headers::builtin_header;
use super::{File, OpenFile, Preprocessed, Preprocessor, State};
use crate::lex::{Lexeme, lex_part};

#[derive(Clone, Debug)]
pub(super) enum Step {
    /// With `None`, an `#undef`.
    Macro(Name, Option<Arc<Macro>>),
    Text {
        section: usize,
        file: u32,
        text: &'static str,
        bytes: Range<usize>,
    },
}

/// The numbers of files are left out, since the user's own includes move them.
impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Step::Macro(name, Some(a)), Step::Macro(other, Some(b))) => name == other && a.is_spelled_like(b),
            (Step::Macro(name, None), Step::Macro(other, None)) => name == other,
            (Step::Text { text: a, bytes, .. }, Step::Text { text: b, bytes: other, .. }) => {
                std::ptr::eq(*a, *b) && bytes == other
            }
            _ => false,
        }
    }
}

impl Eq for Step {}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Each one's header and name, in the order that their text starts.
    pub sections: Vec<(&'static Path, Name)>,
    steps: Vec<Step>,
    file_count: usize,
}

impl PartialEq for Plan {
    fn eq(&self, other: &Self) -> bool {
        self.sections == other.sections && self.steps == other.steps
    }
}

impl Eq for Plan {}

impl Plan {
    fn add(&mut self, step: Step, file_count: usize) {
        self.steps.push(step);
        self.file_count = file_count;
    }

    pub fn expand(&self, db: &dyn Db, unit: Unit, wanted: usize) -> Preprocessed {
        let is_wanted = |step: &Step| matches!(step, Step::Text { section, .. } if *section == wanted);
        let end = self.steps.iter().rposition(is_wanted).map_or(0, |last| last + 1);
        let mut state = State::default();
        state.macros.reserve(end);
        let bytes = self
            .steps
            .iter()
            .filter(|step| is_wanted(step))
            .map(|step| if let Step::Text { bytes, .. } = step { bytes.len() } else { 0 });
        let expected: usize = bytes.sum();
        state.output.tokens.reserve(expected);
        state.output.origins.reserve(expected);
        let file = File { path: self.sections[wanted].0.into(), builtin: true, line_shift: 0, presumed_name: None };
        state.output.files.resize(self.file_count, file);
        let mut preprocessor = Preprocessor::new(db, unit, state);
        preprocessor.replay = Some((wanted, self.steps[..end].iter()));
        preprocessor.run().output
    }
}

impl Preprocessor<'_> {
    /// Notes a `#define` or `#undef` that the built-in headers are to see.
    pub(super) fn plan_macro(&mut self, name: Name, definition: Option<&Arc<Macro>>) {
        let (output, file) = (&mut self.state.output, self.open_files.last());
        // Of the command line, only what comes before the first header.
        let is_seen = file.is_some_and(|open| open.header.is_some() || output.plan.sections.is_empty());
        if is_seen {
            Arc::make_mut(&mut output.plan).add(Step::Macro(name, definition.cloned()), output.files.len());
        }
    }

    /// The open header that the present text belongs to.
    pub(super) fn section_owner(&mut self) -> Option<&mut OpenFile> {
        let is_once = |open: &OpenFile| open.header.is_some() && self.state.included_once.contains(&open.file);
        let first = || self.open_files.iter().position(|open| open.header.is_some());
        let index = self.open_files.iter().rposition(is_once).or_else(first)?;
        self.open_files.get_mut(index)
    }

    pub(super) fn plan_text(&mut self, unread: Lexeme) {
        let owner = self.section_owner().and_then(|open| Some((open.header?, open.section)));
        let Some((owner, (file, path))) =
            owner.zip(self.open_files.last().and_then(|open| Some((open.file, open.header?))))
        else {
            return;
        };
        let output = &mut self.state.output;
        let plan = Arc::make_mut(&mut output.plan);
        let known = plan.sections.iter().rposition(|each| std::ptr::eq(each.0, owner.0) && each.1 == owner.1);
        plan.sections.extend(known.is_none().then_some(owner));
        let (section, bytes) = (known.unwrap_or(plan.sections.len() - 1), unread.start as usize..unread.end as usize);
        plan.add(
            Step::Text { section, file, text: builtin_header(path).unwrap_or_default(), bytes },
            output.files.len(),
        );
    }

    /// Opens the next lines of the section that is being expanded, if there are any.
    pub(super) fn open_planned_text(&mut self) -> Option<()> {
        let (wanted, steps) = self.replay.as_mut()?;
        loop {
            match steps.next()? {
                Step::Macro(name, Some(definition)) => _ = self.state.macros.insert(*name, definition.clone()),
                Step::Macro(name, None) => _ = self.state.macros.remove(name),
                Step::Text { section, file, text, bytes } if section == wanted => {
                    self.open(*file, lex_part(text, bytes.clone()).collect(), 0);
                    return Some(());
                }
                Step::Text { .. } => {}
            }
        }
    }
}
