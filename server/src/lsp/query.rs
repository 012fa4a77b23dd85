//! All that one request can see.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ptxlens_analysis::Span;
use ptxlens_analysis::editor::Snapshot;
use ropey::Rope;
use tower_lsp_server::ls_types::{Location, Position, Range};

use super::state::State;

/// While one exists, no edit can be applied. So work on it either asks the compiler, which interrupts it, or is brief.
pub(super) struct Query {
    pub compiler: Snapshot,
    pub state: Arc<State>,
    ropes: RefCell<HashMap<PathBuf, Rope>>,
}

impl Query {
    pub fn new(compiler: Snapshot, state: Arc<State>) -> Self {
        Self { compiler, state, ropes: RefCell::default() }
    }

    /// The text as the client has it, and how many bytes at its start the compiler does not count: a byte order mark.
    fn rope(&self, path: &Path) -> (Rope, usize) {
        if let Some(document) = self.state.documents.get(path) {
            let mark = document.rope.get_char(0).filter(|&first| first == '\u{feff}');
            return (document.rope.clone(), mark.map_or(0, char::len_utf8));
        }
        let read = || Rope::from_str(&self.compiler.text(path).unwrap_or_default());
        (self.ropes.borrow_mut().entry(path.into()).or_insert_with(read).clone(), 0)
    }

    pub fn offset(&self, path: &Path, position: Position) -> u32 {
        let (rope, skipped) = self.rope(path);
        self.state.encoding.offset(&rope, position).saturating_sub(skipped) as u32
    }

    pub fn position(&self, path: &Path, offset: u32) -> Position {
        let (rope, skipped) = self.rope(path);
        self.state.encoding.position(&rope, offset as usize + skipped)
    }

    pub fn range(&self, span: &Span) -> Range {
        Range::new(self.position(&span.path, span.start), self.position(&span.path, span.end))
    }

    pub fn location(&self, span: &Span) -> Option<Location> {
        Some(Location { uri: self.state.uri_of(&span.path)?, range: self.range(span) })
    }

    /// A line, less its indentation and its ending.
    pub fn line_span(&self, path: &Arc<Path>, line: u32) -> Span {
        let [start, end] = [0, u32::MAX].map(|column| self.offset(path, Position::new(line, column)));
        let text = self.compiler.text(path).unwrap_or_default();
        let code = text.get(start as usize..end as usize).unwrap_or_default().trim_start();
        Span { path: path.clone(), start: end - code.len() as u32, end }
    }
}
