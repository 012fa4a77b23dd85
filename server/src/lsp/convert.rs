//! Between LSP's URIs and UTF-16 positions, and the compiler's paths and byte offsets.

use std::path::PathBuf;

use ptxlens_analysis::{Span, normalise};
use ropey::Rope;
use tower_lsp_server::ls_types::{Position, Range, TextDocumentContentChangeEvent, Uri};

use crate::sources::Sources;

/// `None` for a document that is no file, such as an untitled one.
pub(super) fn file_path(uri: &Uri) -> Option<PathBuf> {
    uri.scheme().as_str().eq_ignore_ascii_case("file").then(|| uri.to_file_path())?.map(|path| normalise(&path))
}

/// The index of the character at `position`. Past the end of a line or of the text, it is that end.
pub(super) fn char_index(rope: &Rope, position: Position) -> usize {
    let Some(line) = rope.get_line(position.line as usize) else { return rope.len_chars() };
    let ending = line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\n' | '\r')).count();
    let column = (position.character as usize).min(line.len_utf16_cu() - ending);
    rope.line_to_char(position.line as usize) + line.utf16_cu_to_char(column)
}

pub(super) fn apply(rope: &mut Rope, change: &TextDocumentContentChangeEvent) {
    let Some(range) = change.range else { return *rope = Rope::from_str(&change.text) };
    let (start, end) = (char_index(rope, range.start), char_index(rope, range.end));
    rope.remove(start.min(end)..start.max(end));
    rope.insert(start.min(end), &change.text);
}

pub(super) fn range(sources: &mut Sources<'_>, span: &Span) -> Range {
    let [start, end] = [span.start, span.end].map(|offset| {
        let point = sources.point(&span.path, offset);
        Position::new(point.line as u32, point.utf16_column as u32)
    });
    Range { start, end }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, start: (u32, u32), end: (u32, u32)) -> String {
        let mut rope = Rope::from_str(text);
        let range = Some(Range::new(Position::new(start.0, start.1), Position::new(end.0, end.1)));
        apply(&mut rope, &TextDocumentContentChangeEvent { range, range_length: None, text: "_".into() });
        rope.to_string()
    }

    #[test]
    fn positions_count_utf16_and_stop_at_the_end() {
        assert_eq!(edited("a😀b\n", (0, 3), (0, 4)), "a😀_\n");
        assert_eq!(edited("ab\r\ncd", (0, 1), (0, 99)), "a_\r\ncd");
        assert_eq!(edited("a\u{2028}b\nc", (1, 0), (9, 9)), "a\u{2028}b\n_");
    }
}
