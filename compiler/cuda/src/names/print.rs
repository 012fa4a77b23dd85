//! Declarations as C++, from their tokens after macro expansion, spaced as they were written.

use std::ops::Range;

use super::reading::Target;
use crate::lex::{Token, TokenKind};
use crate::outline::cursor::Cursor;
use crate::outline::{self, DeclId, DeclKind};
use crate::preprocess::{MacroDefinition, Spelling};
use crate::sema::Sema;

/// A longer initialiser is left out.
const LONGEST_INITIALIZER: usize = 32;

#[derive(Default)]
pub struct Printed {
    pub text: String,
    /// Each token printed, by its number in the declaration, with its bytes.
    tokens: Vec<(usize, Range<usize>)>,
}

impl Printed {
    /// The bytes that these tokens became.
    pub fn bytes_of(&self, tokens: &Range<usize>) -> Range<usize> {
        let mut inside = self.tokens.iter().filter(|(token, _)| tokens.contains(token)).map(|(_, bytes)| bytes);
        let first = inside.next().cloned().unwrap_or_default();
        first.start..inside.next_back().map_or(first.end, |last| last.end)
    }
}

pub fn macro_head(definition: &MacroDefinition) -> String {
    let parameters = definition.parameters().map(|parameters| format!("({})", parameters.join(", ")));
    format!("{}{}", definition.name, parameters.unwrap_or_default())
}

impl Sema<'_> {
    pub(super) fn print(self, id: DeclId, ranges: &[Range<usize>]) -> Printed {
        let (decl, mut printed) = (self.decl(id), Printed::default());
        let Some((text, first)) = outline::source_of(self.db, self.unit, id) else { return printed };
        let tokens = outline::all_tokens(self.db, self.unit, id);
        let mut previous: Option<usize> = None;
        for range in ranges {
            let mut cursor = Cursor { tokens: &tokens[..range.end.min(tokens.len())], pos: range.start };
            while !cursor.at_end() {
                let at = cursor.pos;
                let word = match cursor.peek() {
                    "__attribute__" => qualifiers(&mut cursor, decl.builtin),
                    "inline" if decl.builtin || cursor.nth(4) == "always_inline" => {
                        cursor.bump();
                        continue;
                    }
                    _ => cursor.bump().to_owned(),
                };
                if word.is_empty() {
                    continue;
                }
                let has_space = previous.is_some_and(|before| Self::needs_space(text, first + before, first + at));
                printed.text.extend(has_space.then_some(' '));
                printed.tokens.push((at, printed.text.len()..printed.text.len() + word.len()));
                printed.text.push_str(&word);
                previous = Some(at);
            }
        }
        printed
    }

    /// As written, where the two tokens or the macros that made them stand side by side.
    fn needs_space(unit: &crate::preprocess::Preprocessed, left: usize, right: usize) -> bool {
        let (before, after) = (unit.tokens[left], unit.tokens[right]);
        let gap = |left: Spelling, right: Spelling| {
            right.start.checked_sub(left.end).filter(|&gap| left.file == right.file && gap < 2)
        };
        let written = gap(unit.spelling(left), unit.spelling(right)).or(gap(unit.written(left), unit.written(right)));
        match (before.text.as_str(), after.text.as_str(), written) {
            _ if before.is_word() && after.is_word() => true,
            ("(" | "[", ..) | (_, ")" | "]" | ",", _) => false,
            (_, "(", _) if before.kind == TokenKind::Identifier && unit.is_from_macro(right) => false,
            _ if before.kind == TokenKind::JoinedAngle => false,
            (.., Some(gap)) => gap > 0,
            ("=" | ",", ..) => true,
            ("<" | "::" | "*" | "&" | "~", ..) | (_, "(" | "[" | "<" | ">" | "::", _) => false,
            _ => true,
        }
    }

    /// Without any body. `with_templates` adds the template headers.
    pub(super) fn print_declaration(self, id: DeclId, with_templates: bool) -> Printed {
        let decl = self.decl(id);
        let (start, end) = (if with_templates { 0 } else { decl.start }, decl.head.len());
        let until = |word: &str| (decl.start..end).find(|&at| decl.head[at].text == word).unwrap_or(end);
        match decl.kind {
            DeclKind::Variable | DeclKind::Field | DeclKind::Typedef => {
                // Earlier declarators of the same declaration are not this one's.
                let specifiers_end = self.head(id).specifiers_end.min(until("{")).min(decl.declarator);
                let declarator = without_long_initializer(&decl.head, decl.declarator..end);
                self.print(id, &[start..specifiers_end, declarator])
            }
            DeclKind::Function => self.print(id, std::slice::from_ref(&(start..end))),
            _ => self.print(id, std::slice::from_ref(&(start..until("{").min(until(";"))))),
        }
    }

    pub(super) fn print_target(self, target: Target) -> String {
        match (target, self.local_of(target)) {
            (Target::Local(id, _), Some(local)) => {
                let tokens = outline::all_tokens(self.db, self.unit, id);
                let body = local.specifiers.clone().find(|&at| tokens[at].text == "{").unwrap_or(local.specifiers.end);
                self.print(
                    id,
                    &[local.specifiers.start..body, without_long_initializer(tokens, local.declarator.clone())],
                )
                .text
            }
            (Target::Local(..), None) => String::new(),
            (Target::Decl(id), _) => self.print_declaration(id, true).text,
            (Target::Namespace(namespace), _) => format!("namespace {namespace}"),
        }
    }
}

fn without_long_initializer(tokens: &[Token], declarator: Range<usize>) -> Range<usize> {
    let end = declarator.end.min(tokens.len());
    let start = (declarator.start..end).find(|&at| matches!(tokens[at].text.as_str(), "=" | "{")).unwrap_or(end);
    declarator.start..if end - start > LONGEST_INITIALIZER { start } else { end }
}

/// The `__attribute__((...))` at the cursor, as the CUDA qualifiers that it came from.
fn qualifiers(cursor: &mut Cursor<'_>, is_builtin: bool) -> String {
    cursor.bump();
    let mut inside = *cursor;
    cursor.skip();
    inside.pos += 2;
    let mut words = Vec::new();
    while inside.pos + 2 < cursor.pos {
        let (name, arguments) = (inside.bump().trim_matches('_'), inside.pos);
        if inside.at("(") {
            inside.skip();
        }
        let arguments: String = inside.tokens[arguments..inside.pos].iter().map(|token| token.text.as_str()).collect();
        words.push(match name {
            "always_inline" | "noinline" | "special_register" if is_builtin => continue,
            "," => continue,
            "always_inline" => "__forceinline__".to_owned(),
            "aligned" => format!("__align__{arguments}"),
            "host" | "device" | "global" | "shared" | "constant" | "managed" | "grid_constant" | "launch_bounds"
            | "maxnreg" | "cluster_dims" => {
                format!("__{name}__{}", arguments.replace(',', ", "))
            }
            _ => format!("__attribute__(({name}{arguments}))"),
        });
    }
    words.join(" ")
}
