//! A name's declaration, comment and layout, as Markdown.

use ptxlens_analysis::editor::naming::TypeLayout;
use tower_lsp_server::ls_types::Position;

use super::cursor;
use crate::lsp::hover::Section;
use crate::lsp::markdown::{block, escaped};
use crate::lsp::query::Query;
use crate::lsp::workspace::Subject;

const MAX_LAYOUT_ROWS: usize = 64;

pub fn hover(query: &Query, subject: &Subject, position: Position) -> Option<Section> {
    let description = query.compiler.describe_name(cursor(query, subject, position)?)?;
    let mut parts = vec![block(description.language, &description.code)];
    parts.extend(description.comment.as_deref().map(escaped));
    parts.extend(description.layouts.iter().map(|layout| block("text", &table(layout))));
    Some(Section { span: description.span, markdown: parts.join("\n\n") })
}

fn table(layout: &TypeLayout) -> String {
    let padding: u64 = layout.parts.iter().filter(|part| part.declaration.is_none()).map(|part| part.size).sum();
    let mut table =
        format!("{}: size {}, alignment {}, padding {padding}\noffset  size", layout.name, layout.size, layout.align);
    for part in layout.parts.iter().take(MAX_LAYOUT_ROWS) {
        table +=
            &format!("\n{:>6}{:>6}  {}", part.offset, part.size, part.declaration.as_deref().unwrap_or("(padding)"));
        table.extend(part.bits.as_ref().map(|bits| format!(" : {} (from bit {})", bits.len(), bits.start)));
    }
    table.extend(layout.parts.len().checked_sub(MAX_LAYOUT_ROWS + 1).map(|more| format!("\nand {} more", more + 1)));
    table
}
