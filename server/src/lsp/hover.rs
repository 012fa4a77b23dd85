//! Puts a hover together from what each feature has to say.

use ptxlens_analysis::Span;
use tower_lsp_server::ls_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use super::query::Query;
use super::workspace::Subject;
use super::{assembly, markdown, names, ptx, spaces};
use crate::Failure;

/// What one feature says of the text at `span`.
pub(super) struct Section {
    pub span: Span,
    pub markdown: String,
}

pub(super) fn hover(query: &Query, subject: &Subject, position: Position) -> Result<Option<Hover>, Failure> {
    let offset = query.offset(&subject.path, position);
    let sections = [
        ptx::hover(query, subject, offset)?,
        names::hover(query, subject, position),
        assembly::hover(query, subject, offset)?,
        spaces::hover(query, subject, offset)?,
    ];
    let sections: Vec<Section> = sections.into_iter().flatten().collect();
    Ok(sections.first().map(|first| {
        let value = sections.iter().map(|section| section.markdown.as_str()).collect::<Vec<_>>().join("\n\n---\n\n");
        let contents = HoverContents::Markup(match query.state.client.shows_markdown() {
            true => MarkupContent { kind: MarkupKind::Markdown, value },
            false => MarkupContent { kind: MarkupKind::PlainText, value: markdown::as_plain_text(&value) },
        });
        Hover { contents, range: Some(query.range(&first.span)) }
    }))
}
