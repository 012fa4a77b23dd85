//! Folding and selection ranges, for both grammars.

use tower_lsp_server::ls_types::{FoldingRange, FoldingRangeKind, Position, Range, SelectionRange, Uri};

use super::trees::bytes;
use crate::lsp::query::Query;

/// The answer nests as deeply as this, and clients read it recursively.
const MAX_SELECTIONS: usize = 48;

#[derive(Default)]
struct Folder {
    ranges: Vec<FoldingRange>,
    /// The lines of the open braces.
    braces: Vec<u32>,
    /// For each open `#if`, the line of its current branch, and the braces that were open before it.
    conditionals: Vec<(u32, Vec<u32>)>,
}

impl Folder {
    fn fold(&mut self, start_line: u32, end_line: u32, kind: Option<FoldingRangeKind>) {
        self.ranges.push(FoldingRange { start_line, end_line, kind, ..Default::default() });
    }

    /// Joins it to one of its kind that ends on the line before.
    fn fold_run(&mut self, start_line: u32, end_line: u32, kind: FoldingRangeKind) {
        match self.ranges.last_mut() {
            Some(last) if last.kind.as_ref() == Some(&kind) && last.end_line + 1 == start_line => {
                last.end_line = end_line
            }
            _ => self.fold(start_line, end_line, Some(kind)),
        }
    }

    fn directive(&mut self, name: &str, line: u32) {
        if matches!(name, "elif" | "elifdef" | "elifndef" | "else" | "endif")
            && let Some((start, braces)) = self.conditionals.pop()
        {
            self.fold(start, line.saturating_sub(1), Some(FoldingRangeKind::Region));
            // Each branch may open the same brace.
            if name != "endif" {
                self.braces.clone_from(&braces);
                self.conditionals.push((line, braces));
            }
        } else if matches!(name, "if" | "ifdef" | "ifndef") {
            self.conditionals.push((line, self.braces.clone()));
        }
    }
}

/// Goes by tokens rather than by the shape of the tree, which macros often spoil. A closing line stays visible.
pub fn folding_ranges(query: &Query, uri: &Uri) -> Option<Vec<FoldingRange>> {
    let path = &query.state.path_of(uri);
    let parsed = query.parsed(path).filter(|_| super::is_ours(query, path))?;
    let (rope, mut folder) = (&parsed.rope, Folder::default());
    let line_of = |byte: usize| rope.byte_to_line(byte.min(rope.len_bytes())) as u32;
    parsed.visit(|node| {
        let first = || line_of(node.start_byte());
        let last = || line_of(node.start_byte() + parsed.text(node).trim_end().len());
        let starts_line = || {
            rope.get_byte_slice(rope.line_to_byte(first() as usize)..node.start_byte())
                .is_some_and(|before| before.chars().all(char::is_whitespace))
        };
        match node.kind() {
            _ if node.is_missing() => {}
            "comment" if starts_line() => folder.fold_run(first(), last(), FoldingRangeKind::Comment),
            "preproc_include" => folder.fold_run(first(), last(), FoldingRangeKind::Imports),
            "preproc_def" | "preproc_function_def" => {
                let is_continued = |&line: &u32| {
                    rope.get_line(line as usize).is_some_and(|line| line.to_string().trim_end().ends_with('\\'))
                };
                folder.fold(first(), first() + (first()..).take_while(is_continued).count() as u32, None);
            }
            "{" | "open" => folder.braces.push(first()),
            "}" | "close" => {
                if let Some(start) = folder.braces.pop() {
                    folder.fold(start, first().saturating_sub(1), None);
                }
            }
            kind if kind.starts_with('#') || kind == "preproc_directive" => {
                folder.directive(parsed.text(node).trim_start_matches(['#', ' ', '\t']), first());
            }
            _ => return true,
        }
        false
    });
    folder.ranges.retain(|range| range.start_line < range.end_line);
    folder.ranges.sort_by_key(|range| (range.start_line, std::cmp::Reverse(range.end_line)));
    folder.ranges.dedup_by_key(|range| range.start_line);
    Some(folder.ranges)
}

pub fn selection_ranges(query: &Query, uri: &Uri, positions: &[Position]) -> Option<Vec<SelectionRange>> {
    let path = &query.state.path_of(uri);
    let parsed = query.parsed(path).filter(|_| super::is_ours(query, path))?;
    // PTX's tree is flat, so its blocks and functions come from elsewhere.
    let blocks = if super::is_ptx(path) { super::ptx::blocks(&parsed) } else { Vec::new() };
    let select = |&position: &Position| {
        let offset = query.offset(path, position);
        let mut around: Vec<_> = blocks.iter().filter(|block| block.contains(&offset)).cloned().collect();
        let mut cursor = parsed.tree.walk();
        around.push(0..parsed.rope.len_bytes() as u32);
        while cursor.goto_first_child_for_byte(offset as usize).is_some()
            && cursor.node().start_byte() <= offset as usize
        {
            around.push(bytes(cursor.node()));
        }
        around.sort_by_key(|range| std::cmp::Reverse(range.len()));
        around.dedup_by(|inner, outer| inner == outer || inner.start < outer.start || inner.end > outer.end);
        let innermost = &around[around.len().saturating_sub(MAX_SELECTIONS)..];
        let nested = innermost.iter().fold(None, |parent: Option<SelectionRange>, bytes| {
            let range = Range::new(query.position(path, bytes.start), query.position(path, bytes.end));
            Some(SelectionRange { range, parent: parent.map(Box::new) })
        });
        nested.unwrap_or_default()
    };
    Some(positions.iter().map(select).collect())
}
