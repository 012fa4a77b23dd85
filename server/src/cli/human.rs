//! Messages for people, on standard error, in the style of rustc.

use std::io::Write;
use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Patch, Renderer, Snippet};
use ptxlens_analysis::{Arch, Edit, Report, Severity, Span};

use super::{progress, shown};
use crate::sources::Sources;

/// More than this many diagnostics for one file are only counted.
const MAX_SHOWN: usize = 100;

/// Colours are kept only on a terminal. If standard error is closed, there is nobody to tell.
pub(super) fn write(text: &str) {
    _ = progress::hidden(|| anstream::stderr().write_all(text.as_bytes()));
}

fn render(groups: &[Group<'_>]) -> String {
    Renderer::styled().render(groups) + "\n"
}

pub(super) fn error(message: &str) {
    write(&render(&[Group::with_title(Level::ERROR.secondary_title(message))]));
}

pub(super) fn note(message: &str) {
    write(&render(&[Group::with_title(Level::NOTE.primary_title(message))]));
}

/// Each report comes with the targets to name under it, if any.
pub(super) fn reports<'a>(sources: &mut Sources<'_>, mut all: impl Iterator<Item = (&'a Report, &'a [Arch])>) {
    for (report, targets) in all.by_ref().take(MAX_SHOWN) {
        write(&(render(&groups(sources, report, targets)) + "\n"));
    }
    let hidden = all.count();
    if hidden > 0 {
        note(&format!("{hidden} more are not shown; `check --format json` lists all"));
    }
}

/// Only primary titles are used, since the renderer passes on control characters in the others.
fn groups<'a>(sources: &mut Sources<'_>, report: &'a Report, targets: &[Arch]) -> Vec<Group<'a>> {
    let level = match report.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let names: Vec<String> = targets.iter().map(Arch::to_string).collect();
    let footer = (!names.is_empty()).then(|| Level::NOTE.message(format!("for {}", names.join(", "))));
    let title = level.primary_title(&report.message).id(report.code.name());
    let mut groups = vec![title.element(underlined(sources, &report.at)).elements(footer)];
    for note in &report.notes {
        groups.push(Level::NOTE.primary_title(&note.message).element(underlined(sources, &note.at)));
    }
    for fix in &report.fixes {
        let mut edits: Vec<&Edit> = fix.edits.iter().collect();
        edits.sort_by_key(|edit| (&edit.at.path, edit.at.start));
        let files = edits.chunk_by(|a, b| a.at.path == b.at.path).map(|edits| patched(sources, edits));
        groups.push(Level::HELP.primary_title(&fix.message).elements(files));
    }
    groups
}

fn underlined(sources: &mut Sources<'_>, span: &Span) -> Snippet<'static, Annotation<'static>> {
    let (snippet, ranges) = excerpt(sources, &[span]);
    snippet.annotations(ranges.into_iter().map(|range| AnnotationKind::Primary.span(range)))
}

fn patched<'a>(sources: &mut Sources<'_>, edits: &[&'a Edit]) -> Snippet<'a, Patch<'a>> {
    let (snippet, ranges) = excerpt(sources, &edits.iter().map(|edit| &edit.at).collect::<Vec<_>>());
    snippet.patches(ranges.into_iter().zip(edits).map(|(range, edit)| Patch::new(range, &edit.text)))
}

/// The lines that `spans` are on, and where each is in them. They are of one file, in order, and there is at least one.
fn excerpt<'a, T: Clone>(sources: &mut Sources<'_>, spans: &[&Span]) -> (Snippet<'a, T>, Vec<Range<usize>>) {
    let rope = sources.rope(&spans[0].path);
    let on_boundary = |offset: u32| rope.char_to_byte(rope.byte_to_char((offset as usize).min(rope.len_bytes())));
    let ranges: Vec<_> =
        spans.iter().map(|span| on_boundary(span.start)..on_boundary(span.end.max(span.start))).collect();
    let (first, last) = (rope.byte_to_line(ranges[0].start), rope.byte_to_line(ranges[ranges.len() - 1].end));
    let base = rope.line_to_byte(first);
    let snippet = Snippet::source(rope.byte_slice(base..rope.line_to_byte(last + 1)).to_string())
        .line_start(first + 1)
        .path(shown(&spans[0].path).display().to_string());
    (snippet, ranges.into_iter().map(|range| range.start - base..range.end - base).collect())
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!(
        "{count} {noun}{}",
        if count == 1 {
            ""
        } else if noun.ends_with('x') {
            "es"
        } else {
            "s"
        }
    )
}

/// Such as `: 2 errors, 1 warning`, or nothing.
pub(super) fn because(diagnostics: &[Report]) -> String {
    let of = |severity| diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count();
    let unsupported = diagnostics.iter().filter(|diagnostic| diagnostic.code.is_unsupported()).count();
    let counts = [
        (of(Severity::Error), "error"),
        (of(Severity::Warning), "warning"),
        (of(Severity::Note).saturating_sub(unsupported), "note"),
        (unsupported, "unsupported construct"),
    ];
    let parts: Vec<String> =
        counts.into_iter().filter(|count| count.0 > 0).map(|(count, noun)| counted(count, noun)).collect();
    if parts.is_empty() { String::new() } else { format!(": {}", parts.join(", ")) }
}

pub(super) fn summary(files: usize, diagnostics: &[Report]) {
    let found = because(diagnostics);
    write(&format!("Checked {}{}\n", counted(files, "file"), if found.is_empty() { ": no problems" } else { &found }));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::fix::tests::mended_example;

    #[test]
    fn a_fix_is_shown_as_the_mended_lines() {
        let (compiler, report) = mended_example();
        let text = Renderer::plain().render(&groups(&mut Sources::new(&compiler), &report, &[Arch::default()]));
        for part in ["= note: for sm_80", "help: mend it", "1 ~ é = a;", "2 ~ b = 22;"] {
            assert!(text.contains(part), "no `{part}` in:\n{text}");
        }
    }
}
