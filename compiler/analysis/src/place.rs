//! Turns sites into places in files. This is the last step, so that moving code changes nothing before it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use line_index::LineIndex;
use ptxlens_emit::SourceLine;
use ptxlens_source::{Code, Contents, Db, Edit, Finding, Location, Note, Report, Site, Span, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Ptx, language};

pub(crate) struct Placer<'db> {
    db: &'db dyn Db,
    unit: Unit,
    spans: FxHashMap<Site, Option<Span>>,
    lines: FxHashMap<Arc<Path>, Option<LineIndex>>,
}

impl<'db> Placer<'db> {
    pub fn new(db: &'db dyn Db, unit: Unit) -> Self {
        Self { db, unit, spans: FxHashMap::default(), lines: FxHashMap::default() }
    }

    fn locate(&self, site: Site) -> Option<Location> {
        (!site.builtin).then(|| language::of(self.db, self.unit).locate(self.db, self.unit, site))?
    }

    pub fn span(&mut self, site: Site) -> Option<Span> {
        if !self.spans.contains_key(&site) {
            self.spans.insert(site, self.locate(site).map(|location| location.span));
        }
        self.spans[&site].clone()
    }

    pub fn line(&mut self, site: Site) -> Option<SourceLine> {
        let Span { path, start, .. } = self.span(site)?;
        let index = self.lines.entry(path.clone()).or_insert_with(|| match self.db.file(&path).contents(self.db) {
            Contents::Text(text) => Some(LineIndex::new(text)),
            _ => None,
        });
        let position = index.as_ref()?.try_line_col(start.into())?;
        Some(SourceLine { path, line: position.line + 1, column: position.col + 1 })
    }

    /// Joins neighbouring lines of PTX that come from one site.
    pub fn ptx(&mut self, text: String, sites: &[(u32, Site)], inlined: &[(Range<u32>, Site)]) -> Ptx {
        let lines = |run: &[(u32, Site)]| run[0].0..run[run.len() - 1].0 + 1;
        let runs = sites.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1);
        let map = runs.filter_map(|run| Some((lines(run), self.span(run[0].1)?))).collect();
        let call = |(run, call): &(Range<u32>, Site)| {
            Some((lines(&sites[run.start as usize..run.end as usize]), self.span(*call)?))
        };
        Ptx { text, map, calls: inlined.iter().filter_map(call).collect() }
    }

    /// Adds `findings` to those already `placed`, in the order of the files. Of the same fault in several
    /// instantiations or callers, the first is kept.
    pub fn diagnostics(&mut self, mut placed: Vec<Report>, findings: Vec<Finding>) -> Vec<Report> {
        let mut seen = FxHashSet::default();
        for finding in findings {
            if seen.insert((finding.at, finding.code, finding.message.clone())) {
                placed.push(self.diagnostic(finding));
            }
        }
        let mut seen = FxHashSet::default();
        placed.retain(|diagnostic| seen.insert((diagnostic.at.clone(), diagnostic.code, diagnostic.message.clone())));
        placed.sort_by(|a, b| (&a.at.path, a.at.start).cmp(&(&b.at.path, b.at.start)));
        placed
    }

    fn diagnostic(&mut self, finding: Finding) -> Report {
        let (span, mut notes) = match self.locate(finding.at) {
            Some(location) => shown_at(finding.code, location),
            None => {
                let path = self.unit.file(self.db).path(self.db).as_path().into();
                (Span { path, start: 0, end: 0 }, Vec::new())
            }
        };
        let placed = |note: Note<Site>| Some(Note { at: self.span(note.at)?, message: note.message });
        notes.extend(finding.notes.into_iter().filter_map(placed).filter(|note| note.at != span));
        let mut report = Report::new(finding.code, span, finding.message);
        (report.severity, report.notes) = (finding.severity, notes);
        for fix in finding.fixes {
            if let Some(edits) = fix.edits.into_iter().map(|edit| self.edit(edit)).collect::<Option<Vec<_>>>() {
                report = report.with_fix(fix.message, edits);
            }
        }
        report
    }

    fn edit(&self, edit: Edit<Site>) -> Option<Edit> {
        let location = self.locate(edit.at).filter(|location| location.is_editable)?;
        Some(Edit { at: location.spelling?, text: edit.text })
    }
}

/// A fault in the text of an asm string is shown where the text is. Any other depends on how the macro is used.
fn shown_at(code: Code, Location { span, macros, spelling, .. }: Location) -> (Span, Vec<Note>) {
    match (spelling, macros.last()) {
        (Some(spelling), Some((name, _))) if code.family() == "asm" => {
            (spelling, vec![Note { at: span, message: format!("in this use of `{name}`") }])
        }
        _ => {
            let note = |(name, at)| Note { at, message: format!("in the macro `{name}`") };
            (span, macros.into_iter().map(note).collect())
        }
    }
}
