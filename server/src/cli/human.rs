//! Messages for people, on standard error, in the style of rustc.

use std::io::Write;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use ptxlens_analysis::{Diagnostic, Severity, Span};

use super::shown;
use crate::sources::Sources;

/// More than this many diagnostics for one file are only counted.
const MAX_SHOWN: usize = 100;

/// Colours are kept only on a terminal. If standard error is closed, there is nobody to tell.
pub(super) fn write(text: &str) {
    _ = anstream::stderr().write_all(text.as_bytes());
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

pub(super) fn diagnostics(sources: &mut Sources<'_>, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics.iter().take(MAX_SHOWN) {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let title = level.primary_title(&diagnostic.message).id(diagnostic.code.name());
        let mut groups = vec![title.element(snippet(sources, &diagnostic.at))];
        groups.extend(
            diagnostic
                .notes
                .iter()
                .map(|note| Level::NOTE.primary_title(&note.message).element(snippet(sources, &note.at))),
        );
        write(&(render(&groups) + "\n"));
    }
    if diagnostics.len() > MAX_SHOWN {
        note(&format!("{} more are not shown; `check --format json` lists all", diagnostics.len() - MAX_SHOWN));
    }
}

/// The lines that `span` is on.
fn snippet(sources: &mut Sources<'_>, span: &Span) -> Snippet<'static, Annotation<'static>> {
    let rope = sources.rope(&span.path);
    let on_boundary = |offset: u32| rope.char_to_byte(rope.byte_to_char((offset as usize).min(rope.len_bytes())));
    let (start, end) = (on_boundary(span.start), on_boundary(span.end.max(span.start)));
    let (first, last) = (rope.byte_to_line(start), rope.byte_to_line(end));
    let base = rope.line_to_byte(first);
    Snippet::source(rope.byte_slice(base..rope.line_to_byte(last + 1)).to_string())
        .line_start(first + 1)
        .path(shown(&span.path).display().to_string())
        .annotation(AnnotationKind::Primary.span(start - base..end - base))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `: 2 errors, 1 warning`, or nothing.
pub(super) fn because(diagnostics: &[Diagnostic]) -> String {
    let of = |severity| diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count();
    let unsupported = diagnostics.iter().filter(|diagnostic| diagnostic.code.is_unsupported()).count();
    let counts =
        [(of(Severity::Error), "error"), (of(Severity::Warning), "warning"), (unsupported, "unsupported construct")];
    let parts: Vec<String> =
        counts.into_iter().filter(|count| count.0 > 0).map(|(count, noun)| counted(count, noun)).collect();
    if parts.is_empty() { String::new() } else { format!(": {}", parts.join(", ")) }
}

pub(super) fn summary(files: usize, diagnostics: &[Diagnostic]) {
    let found = because(diagnostics);
    write(&format!("Checked {}{}\n", counted(files, "file"), if found.is_empty() { ": no problems" } else { &found }));
}
