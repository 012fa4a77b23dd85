//! Between LSP's positions and the compiler's byte offsets.

use ropey::Rope;
use tower_lsp_server::ls_types::{Position, TextDocumentContentChangeEvent};

/// What a position's column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    /// Past the end of a line or of the text, it is that end. Inside a character, it is its start.
    pub fn offset(self, rope: &Rope, position: Position) -> usize {
        let Some(line) = rope.get_line(position.line as usize) else { return rope.len_bytes() };
        let ending = line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\n' | '\r')).count();
        let column = position.character as usize;
        let characters = match self {
            Self::Utf8 => line.byte_to_char(column.min(line.len_bytes() - ending)),
            Self::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu() - ending)),
        };
        rope.line_to_byte(position.line as usize) + line.char_to_byte(characters)
    }

    pub fn position(self, rope: &Rope, offset: usize) -> Position {
        let index = rope.byte_to_char(offset.min(rope.len_bytes()));
        let line = rope.char_to_line(index);
        let before = rope.slice(rope.line_to_char(line)..index);
        Position::new(line as u32, if self == Self::Utf8 { before.len_bytes() } else { before.len_utf16_cu() } as u32)
    }

    /// The bytes that a change replaces.
    pub fn replaced(self, rope: &Rope, change: &TextDocumentContentChangeEvent) -> std::ops::Range<usize> {
        let Some(range) = change.range else { return 0..rope.len_bytes() };
        let (start, end) = (self.offset(rope, range.start), self.offset(rope, range.end));
        start.min(end)..start.max(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offsets(text: &str, line: u32, character: u32) -> [usize; 2] {
        [Encoding::Utf8, Encoding::Utf16].map(|each| each.offset(&Rope::from_str(text), Position::new(line, character)))
    }

    #[test]
    fn positions_count_code_units_and_stop_at_the_end() {
        assert_eq!(offsets("a😀b\n", 0, 3), [1, 5]);
        assert_eq!(offsets("a😀b\n", 0, 5), [5, 6]);
        assert_eq!(offsets("ab\r\ncd", 0, 99), [2, 2]);
        assert_eq!(offsets("a\u{2028}b\nc", 1, 0), [6, 6]);
        assert_eq!(offsets("a", 9, 9), [1, 1]);
        let rope = Rope::from_str("\r\né😀b");
        assert_eq!([Encoding::Utf8, Encoding::Utf16].map(|each| each.position(&rope, 8).character), [6, 3]);
    }
}
