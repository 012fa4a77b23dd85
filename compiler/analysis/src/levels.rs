//! Applies the user's levels and `ptxlens: allow(…)` comments to findings, before anything is decided by them.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ptxlens_source::{Code, Contents, Db, Finding, Note, Report, Span, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::database::Database;
use crate::language;
use crate::place::Placer;
use crate::queries::{self, Item};
use crate::reach::Node;

const MARKER: &str = "ptxlens:";
/// What starts a comment in any of the languages, or continues one.
const COMMENT_STARTS: [&str; 5] = ["//", "/*", "*", ";", "#"];

pub(crate) struct Judge<'a> {
    db: &'a Database,
    unit: Unit,
    /// What is to be emitted.
    roots: &'a [Node],
    comments: FxHashMap<Arc<Path>, Vec<Allowance>>,
    /// What comments have silenced so far.
    silenced: FxHashSet<(Span, Code)>,
    /// Worked out when it is first needed.
    refusals: Option<FxHashSet<Code>>,
}

/// The codes and families that one comment names, and the bytes of the lines that it covers.
#[derive(Debug, PartialEq)]
struct Allowance {
    names: Vec<String>,
    lines: Range<u32>,
}

impl<'a> Judge<'a> {
    pub fn new(db: &'a Database, unit: Unit, roots: &'a [Node]) -> Self {
        Self { db, unit, roots, comments: FxHashMap::default(), silenced: FxHashSet::default(), refusals: None }
    }

    /// `placed` and `findings` together, at the levels that the user chose, in the order of the files.
    pub fn reports(&mut self, mut placed: Vec<Report>, mut findings: Vec<Finding>) -> Vec<Report> {
        let mut placer = Placer::new(self.db, self.unit);
        let mut seen = FxHashSet::default();
        findings.retain(|finding| seen.insert(finding.clone()));
        // Equal faults are merged last, since a comment at one call says nothing about another.
        let new = findings.into_iter().flat_map(|finding| placer.diagnostics(Vec::new(), vec![finding]));
        // The emitter finds a target's faults again, without the notes that led to the comment.
        placed.extend(new.filter(|report| !self.silenced.contains(&(report.at.clone(), report.code))));
        placed.retain_mut(|report| self.adjust(report));
        with_one_library_note(placer.diagnostics(placed, Vec::new()))
    }

    /// Returns whether the report is kept.
    fn adjust(&mut self, report: &mut Report) -> bool {
        if !report.code.is_adjustable() {
            return true;
        }
        let places = report.notes.iter().map(|note| &note.at);
        let is_allowed = [&report.at].into_iter().chain(places).any(|span| self.is_allowed_at(report.code, span));
        let level = self.unit.options(self.db).levels.of(report.code, report.severity).filter(|_| !is_allowed);
        if report.blocks_output() && level != Some(report.severity) && self.is_refusal(report.code) {
            return true;
        }
        self.silenced.extend(is_allowed.then(|| (report.at.clone(), report.code)));
        report.severity = level.unwrap_or(report.severity);
        level.is_some()
    }

    fn is_allowed_at(&mut self, code: Code, span: &Span) -> bool {
        let db = self.db;
        let comments =
            self.comments.entry(span.path.clone()).or_insert_with(|| match db.file(&span.path).contents(db) {
                Contents::Text(text) if text.contains(MARKER) => allowances(text),
                _ => Vec::new(),
            });
        let last = span.end.saturating_sub(1).max(span.start);
        let mut near = comments.iter().filter(|comment| comment.lines.start <= last && span.start < comment.lines.end);
        near.any(|comment| comment.names.iter().any(|name| code.is_named(name)))
    }

    /// Whether the front end gave up on something that the roots need, with this code. Lowering it would leave the
    /// module without that function or variable, whatever the registry says of the code.
    fn is_refusal(&mut self, code: Code) -> bool {
        self.refusals.get_or_insert_with(|| refusals(self.db, self.unit, self.roots)).contains(&code)
    }
}

/// Code that is built on an unread library names it on every other line, so each file's first note stands for the rest.
fn with_one_library_note(reports: Vec<Report>) -> Vec<Report> {
    let (mut kept, mut first) = (Vec::<Report>::new(), None::<usize>);
    for report in reports {
        match first.filter(|&first| kept[first].at.path == report.at.path) {
            _ if report.code != Code::UnsupportedLibrary => kept.push(report),
            Some(first) => kept[first].notes.push(Note { at: report.at, message: report.message }),
            None => {
                first = Some(kept.len());
                kept.push(report);
            }
        }
    }
    kept
}

fn refusals(db: &Database, unit: Unit, roots: &[Node]) -> FxHashSet<Code> {
    let mut codes = FxHashSet::default();
    let mut add = |findings: &[Finding]| {
        codes.extend(findings.iter().filter(|finding| finding.blocks_output()).map(|finding| finding.code));
    };
    add(&language::of(db, unit).roots(db, unit).findings);
    let mut seen = FxHashSet::default();
    let mut pending: Vec<(Node, usize)> = roots.iter().map(|&root| (root, 0)).collect();
    while let Some((node, depth)) = pending.pop() {
        // Past these there is an `unsupported-limit`, and so no module.
        if depth > queries::MAX_CALL_DEPTH || seen.len() > roots.len() * queries::MAX_REACHED {
            break;
        }
        match node {
            _ if !seen.insert(node) => {}
            Node::Function(symbol) => {
                let summary = queries::lowered_summary(db, Item::new(db, unit, symbol));
                pending.extend(summary.references.iter().map(|&(target, _)| (target.into(), depth + 1)));
                if summary.site.is_none() {
                    add(&summary.findings);
                }
            }
            Node::Variable(symbol) => {
                let lowered = queries::global(db, unit, symbol);
                match &lowered.global {
                    Some(global) => pending.extend(global.relocations().iter().map(|to| (to.target.into(), depth + 1))),
                    None => add(&lowered.findings),
                }
            }
        }
    }
    codes
}

fn allowances(text: &str) -> Vec<Allowance> {
    // This keeps the offsets.
    let text = text.replace("\r\n", " \n").replace('\r', "\n");
    let mut found: Vec<Allowance> = Vec::new();
    // The comments from this index on stand alone, and wait for the line that they are about.
    let mut waiting = 0;
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let end = start + line.len() as u32;
        let mut is_alone = false;
        for (at, _) in line.match_indices(MARKER) {
            let (before, after) = (&line[..at], &line[at + MARKER.len()..]);
            if let Some(names) = names_in(after).filter(|_| is_in_comment(before)) {
                found.push(Allowance { names, lines: start..end });
                is_alone = is_only_comment(line);
            }
        }
        if !is_alone {
            found[waiting..].iter_mut().for_each(|allowance| allowance.lines = start..end);
            waiting = found.len();
        }
        start = end;
    }
    found
}

/// Reads ` allow(a, b)`.
fn names_in(text: &str) -> Option<Vec<String>> {
    let (list, _) = text.trim_start().strip_prefix("allow")?.trim_start().strip_prefix('(')?.split_once(')')?;
    Some(list.split(',').map(|name| name.trim().to_owned()).collect())
}

fn is_in_comment(before: &str) -> bool {
    before.contains("//")
        || before.contains("/*")
        || COMMENT_STARTS.iter().any(|start| before.trim_end().ends_with(start))
}

/// In a macro's definition, such a line ends in a backslash.
fn is_only_comment(line: &str) -> bool {
    let line = line.trim().trim_end_matches('\\').trim_end();
    let is_directive = line.starts_with('#') && !line[1..].trim_start().starts_with(MARKER);
    let is_dereference = line.starts_with('*') && !line.starts_with("* ");
    let has_code_after = !line.starts_with("//") && line.split_once("*/").is_some_and(|(_, rest)| !rest.is_empty());
    COMMENT_STARTS.iter().any(|start| line.starts_with(start)) && !is_directive && !is_dereference && !has_code_after
}

#[cfg(test)]
mod tests {
    use super::allowances;

    /// The line that each comment is about, less any comment on it.
    fn covered(text: &str) -> Vec<&str> {
        let lines =
            allowances(text).into_iter().map(|found| &text[found.lines.start as usize..found.lines.end as usize]);
        lines.map(|line| line.split("//").next().unwrap_or_default().trim()).collect()
    }

    #[test]
    fn a_comment_covers_its_own_line_or_the_next() {
        assert_eq!(covered("a; // ptxlens: allow(asm)\r\nb;"), ["a;"]);
        assert_eq!(covered("*p = 1; // ptxlens: allow(asm)\nb;"), ["*p = 1;"]);
        assert_eq!(covered("#warning w // ptxlens: allow(syntax)\nb;"), ["#warning w"]);
        assert_eq!(covered("  // It is safe. ptxlens:allow (asm)\r; ptxlens: allow(sync)\ra;\rb;"), ["a;", "a;"]);
        assert_eq!(covered("/* ptxlens: allow(asm) */ \\\na;"), ["a;"]);
        assert_eq!(covered("/* ptxlens: allow(asm) */ a;\nb;"), ["/* ptxlens: allow(asm) */ a;"]);
        assert_eq!(covered("puts(\"ptxlens: allow(asm)\"); // ptxlens: deny(asm)"), [""; 0]);
    }
}
