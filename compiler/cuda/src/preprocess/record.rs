//! What preprocessing leaves no token for, but an editor asks about: macros, includes and the branches not taken.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ptxlens_source::{Name, Span};

use super::expand::Macro;
use super::{Origin, PpToken, Preprocessed, spell};

/// Bytes of one of the unit's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spelling {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Spelling {
    pub fn holds(self, inner: Spelling) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

impl From<Origin> for Spelling {
    fn from(origin: Origin) -> Self {
        Self { file: origin.file, start: origin.start, end: origin.end }
    }
}

#[derive(Clone, Debug)]
pub struct MacroDefinition {
    pub name: Name,
    pub name_at: Spelling,
    /// From the name to the end of the body.
    pub whole: Spelling,
    /// The unit's tokens during which it is defined.
    pub tokens: Range<usize>,
    definition: Arc<Macro>,
}

impl MacroDefinition {
    /// As they are written. `None` for an object-like macro.
    pub fn parameters(&self) -> Option<Vec<String>> {
        let mut written: Vec<_> = self.definition.parameters.as_ref()?.iter().map(Name::to_string).collect();
        if let Some(last) = written.last_mut().filter(|_| self.definition.variadic) {
            *last = format!("{}...", last.trim_start_matches("__VA_ARGS__"));
        }
        Some(written)
    }

    pub fn body(&self) -> String {
        spell(&self.definition.replacement)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    macros: Vec<MacroDefinition>,
    /// Each `#include` of a user's file, with that file.
    includes: Vec<(Spelling, u32)>,
    /// Each branch of an `#if`, from the end of its directive to the name of the next, and whether it was taken.
    branches: Vec<(Spelling, bool)>,
    /// The operands of `##`.
    pasted: Vec<Spelling>,
}

impl Preprocessed {
    pub(super) fn note_macro(&mut self, line: &[PpToken], definition: Arc<Macro>) {
        let name_at = Spelling::from(line[0].origin);
        let whole = Spelling { end: line[line.len() - 1].origin.end, ..name_at };
        let tokens = self.tokens.len()..usize::MAX;
        self.record.macros.push(MacroDefinition { name: line[0].token.text, name_at, whole, tokens, definition });
    }

    pub(super) fn note_undefined(&mut self, index: u32) {
        self.record.macros[index as usize].tokens.end = self.tokens.len();
    }

    pub(super) fn note_include(&mut self, line: Origin, file: u32) {
        self.record.includes.push((line.into(), file));
    }

    pub(super) fn note_branch(&mut self, branch: Origin, taken: bool) {
        if !self.is_builtin_file(branch.file) {
            self.record.branches.push((branch.into(), taken));
        }
    }

    pub(super) fn note_pasted(&mut self, operands: [Origin; 2]) {
        let files = &self.files;
        let written = operands.into_iter().filter(|operand| !files[operand.file as usize].builtin);
        self.record.pasted.extend(written.map(Spelling::from));
    }

    /// In the order that they were defined.
    pub fn macros(&self) -> &[MacroDefinition] {
        &self.record.macros
    }

    /// Each expansion: where the macro's name is spelled, up to its `)` if that is in the same text, and the macro.
    pub fn macro_uses(&self) -> impl Iterator<Item = (Spelling, &MacroDefinition)> {
        self.expansions.iter().map(|used| (used.used_at.into(), &self.record.macros[used.definition as usize]))
    }

    pub fn includes(&self) -> &[(Spelling, u32)] {
        &self.record.includes
    }

    pub fn is_pasted(&self, operand: Spelling) -> bool {
        self.record.pasted.contains(&operand)
    }

    /// The branches that no inclusion of the file took, in order.
    pub fn skipped_branches(&self, file: u32) -> Vec<Spelling> {
        let mut all: Vec<_> = self.record.branches.iter().filter(|(branch, _)| branch.file == file).collect();
        all.sort_by_key(|(branch, taken)| (branch.start, !taken));
        all.dedup_by_key(|(branch, _)| branch.start);
        all.into_iter().filter(|(_, taken)| !taken).map(|&(branch, _)| branch).collect()
    }

    pub fn user_file(&self, path: &Path) -> Option<u32> {
        self.files.iter().position(|file| !file.builtin && *file.path == *path).map(|index| index as u32)
    }

    pub fn user_file_indices(&self) -> impl Iterator<Item = u32> {
        (0..self.files.len() as u32).filter(|&file| !self.is_builtin_file(file))
    }

    pub fn is_builtin_file(&self, file: u32) -> bool {
        self.files[file as usize].builtin
    }

    pub fn path(&self, file: u32) -> &Arc<Path> {
        &self.files[file as usize].path
    }

    pub fn span_of(&self, spelling: Spelling) -> Span {
        Span { path: self.path(spelling.file).clone(), start: spelling.start, end: spelling.end }
    }

    /// Where the token's characters are, which for one made by `##` is that operator.
    pub fn spelling(&self, token: usize) -> Spelling {
        self.origins[token].into()
    }

    /// The token's spelling, or the outermost use of the macro whose body holds it.
    pub fn written(&self, token: usize) -> Spelling {
        self.outermost(self.origins[token]).into()
    }
}
