//! Folding and selection ranges, from a grammar or from the brackets.

use std::collections::HashSet;
use std::ops;
use std::path::Path;

use tower_lsp_server::ls_types::{FoldingRange, FoldingRangeKind, Position, Range, SelectionRange, Uri};

use super::brackets;
use super::trees::{Parsed, bytes};
use crate::language::{Language, Reading, is_ptx};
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

/// The bytes of each entry of the front end's outline.
fn declarations(query: &Query, path: &Path) -> Vec<ops::Range<u32>> {
    let declared = query.subject_alone(path).map(|subject| query.compiler.declared_names(&subject.unit, path));
    declared.unwrap_or_default().into_iter().map(|declared| declared.range).collect()
}

/// A closing line stays visible.
pub fn folding_ranges(query: &Query, uri: &Uri) -> Option<Vec<FoldingRange>> {
    let path = &query.state.path_of(uri);
    let mut folder = match Language::of(path).reading {
        _ if query.state.shares(path) => return None,
        Reading::Grammar(_) => fold_tokens(&query.parsed(path)?),
        Reading::Brackets { line_comment, line_string } => {
            fold_layout(query, path, brackets::read(&query.compiler.text(path)?, line_comment, line_string))
        }
    };
    folder.ranges.retain(|range| range.start_line < range.end_line);
    folder.ranges.sort_by_key(|range| (range.start_line, std::cmp::Reverse(range.end_line)));
    folder.ranges.dedup_by_key(|range| range.start_line);
    Some(folder.ranges)
}

fn fold_layout(query: &Query, path: &Path, layout: brackets::Layout) -> Folder {
    let mut folder = Folder::default();
    let line_of = |byte: usize| query.position(path, byte as u32).line;
    for line in layout.comments.into_iter().map(line_of) {
        folder.fold_run(line, line, FoldingRangeKind::Comment);
    }
    for pair in &layout.pairs {
        folder.fold(line_of(pair.start), line_of(pair.end).saturating_sub(1), None);
    }
    // What no bracket closes, such as a labelled run of instructions.
    let closings: HashSet<u32> = folder
        .ranges
        .iter()
        .filter(|range| range.kind.is_none() && range.start_line <= range.end_line)
        .map(|range| range.end_line + 1)
        .collect();
    for declared in declarations(query, path) {
        let [first, last] = [declared.start, declared.end.saturating_sub(1)].map(|byte| line_of(byte as usize));
        if !closings.contains(&last) {
            folder.fold(first, last, None);
        }
    }
    folder
}

/// Goes by tokens rather than by the shape of the tree, which macros often spoil.
fn fold_tokens(parsed: &Parsed) -> Folder {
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
    folder
}

pub fn selection_ranges(query: &Query, uri: &Uri, positions: &[Position]) -> Option<Vec<SelectionRange>> {
    let path = &query.state.path_of(uri);
    let (language, text) = (Language::of(path), query.peek(path));
    let (parsed, blocks) = match language.reading {
        _ if query.state.shares(path) => return None,
        Reading::Grammar(_) => {
            let parsed = query.parsed(path)?;
            // PTX's tree is flat, so its blocks and functions come from elsewhere.
            let blocks = if is_ptx(path) { super::ptx::blocks(&parsed) } else { Vec::new() };
            (Some(parsed), blocks)
        }
        Reading::Brackets { line_comment, line_string } => {
            let pairs = brackets::read(&text, line_comment, line_string).pairs;
            let pairs = pairs.into_iter().map(|pair| pair.start as u32..pair.end as u32);
            (None, pairs.chain(declarations(query, path)).collect())
        }
    };
    let select = |&position: &Position| {
        let offset = query.offset(path, position);
        let mut around: Vec<_> = blocks.iter().filter(|block| block.contains(&offset)).cloned().collect();
        around.push(0..text.len() as u32);
        if let Some(parsed) = &parsed {
            let mut cursor = parsed.tree.walk();
            while cursor.goto_first_child_for_byte(offset as usize).is_some()
                && cursor.node().start_byte() <= offset as usize
            {
                around.push(bytes(cursor.node()));
            }
        } else if let Some((before, after)) = text.split_at_checked(offset as usize) {
            let is_in_name = |c| language.is_in_name(c);
            let (start, rest) = (before.trim_end_matches(is_in_name).len(), after.trim_start_matches(is_in_name).len());
            around.push(start as u32..(text.len() - rest) as u32);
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
