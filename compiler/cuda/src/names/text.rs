//! One file as it is written: its lexemes, directives and comments, whether or not they are compiled.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ptxlens_source::{Contents, Name};

use crate::lex::{Lexeme, Token, TokenKind};
use crate::preprocess::{Preprocessed, Spelling, lexemes, preprocessed};
use crate::sema::Sema;

pub struct Text<'db> {
    pub file: u32,
    pub source: &'db str,
    pub lexemes: Arc<[Lexeme]>,
    pub skipped: Vec<Spelling>,
    line_starts: Vec<usize>,
}

/// Lexeme indices.
pub struct Define {
    pub name: usize,
    pub parameters: Range<usize>,
    pub end: usize,
}

pub enum Line {
    Code,
    Define(Define),
    /// A directive whose names can only be macros.
    Condition,
    /// One whose words are not names.
    Other,
}

impl<'db> Sema<'db> {
    pub(super) fn preprocessed(self) -> &'db Preprocessed {
        preprocessed(self.db, self.unit)
    }

    pub(super) fn text(self, file: u32) -> Text<'db> {
        let input = self.db.file(self.preprocessed().path(file));
        let source = if let Contents::Text(text) = input.contents(self.db) { &**text } else { "" };
        let lexemes = lexemes(self.db, input);
        let line_starts = (0..lexemes.len()).filter(|&at| lexemes[at].starts_line).collect();
        Text { file, source, lexemes, skipped: self.preprocessed().skipped_branches(file), line_starts }
    }

    pub(super) fn text_of(self, path: &Path) -> Option<Text<'db>> {
        self.preprocessed().user_file(path).map(|file| self.text(file))
    }

    /// Whether the user wrote `name` itself at `spelling`, rather than the `##` that made it.
    pub(super) fn is_spelled(self, name: Name, spelling: Spelling) -> bool {
        let unit = self.preprocessed();
        !unit.is_builtin_file(spelling.file) && {
            let all = lexemes(self.db, self.db.file(unit.path(spelling.file)));
            all.binary_search_by_key(&spelling.start, |lexeme| lexeme.start)
                .is_ok_and(|index| all[index].token.text == name)
        }
    }
}

impl Text<'_> {
    pub fn word(&self, index: usize) -> &'static str {
        self.lexemes.get(index).map_or("", |lexeme| lexeme.token.text.as_str())
    }

    pub fn before(&self, index: usize) -> &'static str {
        index.checked_sub(1).map_or("", |previous| self.word(previous))
    }

    pub fn is_identifier(&self, index: usize) -> bool {
        self.lexemes.get(index).is_some_and(|lexeme| lexeme.token.kind == TokenKind::Identifier)
    }

    pub fn spelling(&self, index: usize) -> Spelling {
        Spelling { file: self.file, start: self.lexemes[index].start, end: self.lexemes[index].end }
    }

    /// How many lexemes start before `offset`.
    pub fn count_before(&self, offset: u32) -> usize {
        self.lexemes.partition_point(|lexeme| lexeme.start < offset)
    }

    /// The identifier that `offset` is in or at either end of.
    pub fn name_at(&self, offset: u32) -> Option<usize> {
        let next = self.count_before(offset);
        let touches = |&index: &usize| {
            self.is_identifier(index) && (self.lexemes[index].start..=self.lexemes[index].end).contains(&offset)
        };
        [next, next.wrapping_sub(1)].into_iter().find(touches)
    }

    pub fn skipped_branch(&self, index: usize) -> Option<Spelling> {
        self.skipped.iter().copied().find(|branch| branch.holds(self.spelling(index)))
    }

    /// The whole lines of a branch, between its directives.
    pub fn lines_within(&self, branch: Spelling) -> Option<Range<u32>> {
        let inside = self.source.get(branch.start as usize..(branch.end as usize).min(self.source.len()))?;
        let start = inside.find(['\n', '\r'])? + 1;
        let end = if branch.end == u32::MAX { inside.len() } else { inside.rfind(['\n', '\r'])? + 1 };
        (start < end).then(|| branch.start + start as u32..branch.start + end as u32)
    }

    /// Whether `offset` is on the logical line of the lexeme before it.
    pub fn continues_line(&self, last: usize, offset: u32) -> bool {
        let gap = self.source.get(self.lexemes[last].end as usize..offset as usize).unwrap_or_default();
        gap.split('\n').rev().skip(1).all(|line| line.trim_end().ends_with('\\'))
    }

    /// The lexemes of the logical line around one.
    pub fn line_range(&self, index: usize) -> Range<usize> {
        let next = self.line_starts.partition_point(|&start| start <= index);
        self.line_starts[..next].last().copied().unwrap_or(0)
            ..self.line_starts.get(next).copied().unwrap_or(self.lexemes.len())
    }

    pub fn line(&self, index: usize) -> Line {
        let line = self.line_range(index);
        let (name, directive) = (line.start + 2, self.word(line.start + 1));
        match directive {
            _ if self.word(line.start) != "#" => Line::Code,
            _ if index < name => Line::Other,
            "define" => {
                let has_parameters =
                    name + 1 < line.end && self.word(name + 1) == "(" && !self.lexemes[name + 1].after_space;
                let close = (name..line.end).find(|&at| self.word(at) == ")").filter(|_| has_parameters);
                Line::Define(Define {
                    name,
                    parameters: close.map_or(name..name, |close| name + 2..close),
                    end: line.end,
                })
            }
            "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "undef" => Line::Condition,
            "pragma" if self.word(name) == "unroll" && index > name => Line::Code,
            "pragma" if matches!(self.word(name), "omp" | "acc") && self.is_in_parentheses(name..index) => Line::Code,
            _ => Line::Other,
        }
    }

    /// Whether these lexemes leave a `(` open.
    fn is_in_parentheses(&self, before: Range<usize>) -> bool {
        let count = |word: &str| before.clone().filter(|&at| self.word(at) == word).count();
        count("(") > count(")")
    }

    pub fn is_in_pragma(&self, index: usize) -> bool {
        let start = self.line_range(index).start;
        self.word(start) == "#" && self.word(start + 1) == "pragma"
    }

    pub fn defines(&self) -> impl Iterator<Item = Define> {
        let directives = (0..self.lexemes.len().saturating_sub(2))
            .filter(|&at| self.lexemes[at].starts_line && self.word(at) == "#");
        directives.filter_map(|hash| match self.line(hash + 2) {
            Line::Define(define) if define.name == hash + 2 => Some(define),
            _ => None,
        })
    }

    /// The parameter of the macro being defined that the lexeme names.
    pub fn macro_parameter(&self, define: &Define, index: usize) -> Option<usize> {
        define.parameters.clone().find(|&at| index > define.name && self.lexemes[at].token == self.lexemes[index].token)
    }

    /// The bracket that the one at `close` closes.
    pub fn opener(&self, close: usize) -> Option<usize> {
        const FURTHEST: usize = 4096;
        let (open, closes): (_, fn(&str) -> i32) = match self.word(close) {
            ")" => ("(", |word| i32::from(word == ")")),
            "]" => ("[", |word| i32::from(word == "]")),
            "}" => ("{", |word| i32::from(word == "}")),
            _ => ("<", |word| if matches!(word, ">" | ">>") { word.len() as i32 } else { 0 }),
        };
        let mut depth = 0;
        (close.saturating_sub(FURTHEST)..=close).rev().take_while(|&at| open == "{" || self.word(at) != ";").find(
            |&at| {
                depth += closes(self.word(at)) - i32::from(self.word(at) == open);
                depth <= 0
            },
        )
    }

    /// The `{` of the list in which the `.` at `dot` starts a designator.
    pub fn designated_list(&self, dot: usize) -> Option<usize> {
        matches!(self.before(dot), "{" | ",").then_some(())?;
        let mut at = dot;
        loop {
            at = at.checked_sub(1)?;
            match self.word(at) {
                "{" => return Some(at),
                "(" | "[" | ";" => return None,
                ")" | "]" | "}" => at = self.opener(at)?,
                _ => {}
            }
        }
    }

    /// The tokens of the postfix expression or qualified name that ends just before lexeme `end`.
    pub fn operand_before(&self, end: usize) -> Vec<Token> {
        let mut start = end;
        while let Some(last) = start.checked_sub(1) {
            let follows = if start == end { "." } else { self.word(start) };
            let is_access = matches!(follows, "." | "->" | "::");
            start = match self.word(last) {
                "." | "->" | "::" if start == end || self.is_identifier(start) || follows == "template" => last,
                "template" if self.is_identifier(start) => last,
                ")" | "]" if is_access || matches!(follows, "(" | "[") => self.opener(last).unwrap_or(start),
                ">" | ">>" if start == end || matches!(follows, "(" | "::") => self
                    .opener(last)
                    .filter(|&open| self.lexemes[open.saturating_sub(1)].token.is_word())
                    .unwrap_or(start),
                word if self.is_identifier(last) || word == "this" || word.ends_with("_cast") => {
                    if is_access || matches!(follows, "(" | "[" | "<") { last } else { start }
                }
                _ => start,
            };
            if start > last {
                break;
            }
        }
        let split = |lexeme: &Lexeme| match lexeme.token.text.as_str() {
            ">>" => vec![Token::new(TokenKind::Punctuator, ">"); 2],
            _ => vec![lexeme.token.canonical()],
        };
        self.lexemes[start..end].iter().flat_map(split).collect()
    }

    pub fn is_in_comment_or_literal(&self, offset: u32) -> bool {
        let count = self.count_before(offset);
        let mut gap_start = 0;
        if let Some(last) = count.checked_sub(1) {
            let (lexeme, line) = (self.lexemes[last], self.line_range(last));
            let is_unclosed =
                |lexeme: &Lexeme| lexeme.token.kind == TokenKind::Invalid && lexeme.token.text.ends_with(['"', '\'']);
            let is_on_line = self.continues_line(last, offset);
            match lexeme.token.kind {
                TokenKind::String | TokenKind::Character if offset < lexeme.end => return true,
                TokenKind::Number if offset <= lexeme.end => return true,
                _ if lexeme.token.text == "/*" => return true,
                _ if is_on_line && self.lexemes[line.start..count].iter().any(is_unclosed) => return true,
                _ => gap_start = lexeme.end as usize,
            }
        }
        let mut gap = self.source.get(gap_start..offset as usize).unwrap_or_default();
        while let Some((_, comment)) = gap.split_once('/') {
            let rest = match comment.strip_prefix('*') {
                Some(block) => block.split_once("*/"),
                None => comment.split_once(['\n', '\r']),
            };
            let Some((_, rest)) = rest else { return true };
            gap = rest;
        }
        false
    }

    /// The text between the lexeme and the one before.
    fn gap_before(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |previous| self.lexemes[previous].end as usize);
        let end = self.lexemes.get(index).map_or(self.source.len(), |lexeme| lexeme.start as usize);
        self.source.get(start..end).unwrap_or_default()
    }

    /// The comment right above the line that `offset` is on, or else the one that ends that line.
    pub fn comment_for(&self, offset: u32) -> Option<String> {
        let line = self.line_range(self.count_before(offset + 1).checked_sub(1)?);
        // The first line of the gap ends the code before, and the last starts this.
        let lines: Vec<_> = self.gap_before(line.start).split('\n').skip(usize::from(line.start > 0)).collect();
        let above = &lines[..lines.len().saturating_sub(1)];
        let mut in_block = false;
        let length = above.iter().rev().take_while(|line| {
            in_block = (in_block || line.contains("*/")) && !line.contains("/*");
            in_block || !line.trim().is_empty()
        });
        let above = &above[above.len() - length.count()..];
        let after = Vec::from_iter(self.gap_before(line.end).lines().next());
        let bare = |line: &&str| {
            let line = line.trim().trim_end_matches("*/").trim_start_matches(['/', '*', '!', '<']);
            line.trim().to_owned()
        };
        let comment = if above.is_empty() { &after } else { above }.iter().map(bare).collect::<Vec<_>>().join("\n");
        Some(comment.trim().to_owned()).filter(|comment| !comment.is_empty())
    }
}
