//! Syntax trees. An open document keeps its last one, and is reparsed from it when next asked about.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ptxlens_analysis::editor::catch;
use ropey::Rope;
use tree_sitter::{InputEdit, Node, ParseOptions, ParseState, Parser, Point, Tree};

use crate::language::{Language, Reading};
use crate::lock;
use crate::lsp::query::Query;

/// Recovering from errors can take quadratic time, so the parser gets one progress report, which is a hundred steps,
/// for each of these.
const BYTES_PER_REPORT: usize = 4;
const LEAST_REPORTS: usize = 1000;

static LAST_PARSED: Mutex<BTreeMap<PathBuf, Parsed>> = Mutex::new(BTreeMap::new());

/// Offsets are the compiler's, which do not count a byte order mark.
#[derive(Clone)]
pub struct Parsed {
    pub rope: Rope,
    pub tree: Tree,
}

impl Parsed {
    pub fn text(&self, node: Node<'_>) -> String {
        self.rope.get_byte_slice(node.byte_range()).map(String::from).unwrap_or_default()
    }

    /// Calls `enter` on each node in order, and on its children if that returns true. It does not recurse, since the
    /// text decides the depth.
    pub fn visit<'a>(&'a self, mut enter: impl FnMut(Node<'a>) -> bool) {
        let mut cursor = self.tree.walk();
        loop {
            if enter(cursor.node()) && cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
            }
        }
    }
}

pub fn bytes(node: Node<'_>) -> Range<u32> {
    node.start_byte() as u32..node.end_byte() as u32
}

/// The one edit that turns `old` into `new`.
fn difference(old: &Rope, new: &Rope) -> InputEdit {
    let start_byte = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let backwards =
        [old, new].map(|rope| rope.bytes_at(rope.len_bytes()).reversed().take(rope.len_bytes() - start_byte));
    let [old_tail, new_tail] = backwards;
    let same_tail = old_tail.zip(new_tail).take_while(|(a, b)| a == b).count();
    let (old_end_byte, new_end_byte) = (old.len_bytes() - same_tail, new.len_bytes() - same_tail);
    let point = |rope: &Rope, byte: usize| {
        let row = rope.byte_to_line(byte);
        Point::new(row, byte - rope.line_to_byte(row))
    };
    InputEdit {
        start_byte,
        old_end_byte,
        new_end_byte,
        start_position: point(old, start_byte),
        old_end_position: point(old, old_end_byte),
        new_end_position: point(new, new_end_byte),
    }
}

impl Query {
    /// `None` if the language has no grammar, or the parser gives up.
    pub(super) fn parsed(&self, path: &Path) -> Option<Parsed> {
        let Reading::Grammar(grammar) = Language::of(path).reading else { return None };
        let open = self.state.documents.get(path);
        let mut rope = open.map_or_else(|| Rope::from_str(&self.peek(path)), |document| document.rope.clone());
        if open.is_some() && rope.get_char(0) == Some('\u{feff}') {
            rope.remove(..1);
        }
        let mut last = lock(&LAST_PARSED).get(path).cloned();
        match &mut last {
            Some(last) if last.rope == rope => return Some(last.clone()),
            Some(last) => last.tree.edit(&difference(&last.rope, &rope)),
            None => {}
        }
        let parsed = Parsed { tree: self.parse(&grammar(), &rope, last.as_ref().map(|last| &last.tree))?, rope };
        let mut kept = lock(&LAST_PARSED);
        kept.insert(path.into(), parsed.clone());
        kept.retain(|path, _| self.state.documents.contains_key(path));
        Some(parsed)
    }

    fn parse(&self, grammar: &tree_sitter::Language, rope: &Rope, old: Option<&Tree>) -> Option<Tree> {
        let mut parser = Parser::new();
        parser.set_language(grammar).ok()?;
        let mut reports = 0..LEAST_REPORTS + rope.len_bytes() / BYTES_PER_REPORT;
        // Nothing may unwind through the parser's C frames.
        let mut go_on = |_: &ParseState| match reports.next().is_some()
            && catch(|| self.compiler.unwind_if_interrupted()).is_ok()
        {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        let mut read = |offset: usize, _| match rope.get_chunk_at_byte(offset) {
            Some((chunk, start, ..)) => &chunk.as_bytes()[offset - start..],
            None => &[],
        };
        let tree = parser.parse_with_options(&mut read, old, Some(ParseOptions::new().progress_callback(&mut go_on)));
        self.compiler.unwind_if_interrupted();
        tree
    }
}
