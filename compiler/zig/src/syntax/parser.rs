//! The parser's state. It never stops: after an error it goes on as best it can, so that half-typed code still has a
//! tree for the editor, and each item keeps only its first error.

use std::sync::Arc;

use ptxlens_source::{Code, Edit, Finding, Name, Part};

use super::lex::{Token, TokenKind};
use super::tree::{Container, Expr, ExprKind, Ident, Item, ItemKind, Linkage, Run};
use super::{ItemId, ParsedItem};

/// Trees are walked by recursion.
const MAX_DEPTH: u32 = 1000;

/// An item that is being read.
pub(super) struct OpenItem {
    pub id: ItemId,
    /// The index in the file of each of its tokens.
    pub tokens: Vec<u32>,
    pub containers: Vec<Option<Container>>,
    pub locals: Vec<Name>,
    pub error: Option<Finding>,
}

impl OpenItem {
    pub fn new(id: ItemId) -> Self {
        Self { id, tokens: Vec::new(), containers: Vec::new(), locals: Vec::new(), error: None }
    }
}

pub(super) struct Parser<'t> {
    pub text: &'t str,
    pub tokens: &'t [Token],
    pub next: usize,
    pub item: OpenItem,
    pub finished: Vec<ParsedItem>,
    pub warnings: Vec<Finding>,
    pub depth: u32,
}

impl Parser<'_> {
    pub fn peek(&self, ahead: usize) -> Token {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub fn at(&self, text: &str) -> bool {
        self.peek(0).is(text)
    }

    pub fn at_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.at(text))
    }

    pub fn at_end(&self) -> bool {
        self.peek(0).kind == TokenKind::End
    }

    /// The number that the next token will have in its item.
    pub fn position(&self) -> u32 {
        self.item.tokens.len() as u32
    }

    pub fn since(&self, start: u32) -> Run {
        Run { start, end: self.position() }
    }

    pub fn bump(&mut self) -> Token {
        let token = self.peek(0);
        if !self.at_end() {
            self.item.tokens.push(self.next as u32);
            self.next += 1;
        }
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.at(text) && self.bump().is(text)
    }

    pub fn expect(&mut self, text: &str) {
        if self.eat(text) {
            return;
        }
        let is_first = self.item.error.is_none();
        self.expected(&format!("`{text}`"));
        let gap = self.tokens[self.next.max(1) - 1].end as usize..self.peek(0).start as usize;
        let ends_line = self.at("}") || self.at_end() || self.text.get(gap).is_some_and(|gap| gap.contains('\n'));
        if let Some(error) = self.item.error.take_if(|error| is_first && error.code == Code::SyntaxUnexpected) {
            let edit = Edit { at: error.at.with_part(Part::After), text: text.into() };
            self.item.error = Some(if text == ";" && ends_line { error.with_fix("add `;`", [edit]) } else { error });
        }
    }

    /// The error stands on the last token that made sense.
    pub fn expected(&mut self, what: &str) {
        let found = self.peek(0);
        let spelling = found.spelling(self.text);
        if found.kind == TokenKind::Invalid {
            let start = self.position();
            self.bump();
            let message = match spelling.contains(['"', '\'']) {
                true => "this literal is not closed".into(),
                false => format!("`{}` cannot stand here", spelling.escape_debug()),
            };
            return self.error(Code::SyntaxToken, self.since(start), message);
        }
        let found = match found.kind {
            TokenKind::End => "the end of the file".into(),
            TokenKind::String | TokenKind::Line => "a string".into(),
            _ => format!("`{spelling}`"),
        };
        if self.position() == 0 {
            self.bump();
        }
        let last = self.since(self.position().saturating_sub(1));
        self.error(Code::SyntaxUnexpected, last, format!("expected {what}, found {found}"));
    }

    pub fn error(&mut self, code: Code, at: Run, message: impl Into<String>) {
        self.item.error.get_or_insert(Finding::new(code, self.item.id.site(at), message));
    }

    /// A spelling of older Zig, which still builds. `today` takes its place.
    pub fn outdated(&mut self, at: Run, message: impl Into<String>, today: Option<String>) {
        let at = self.item.id.site(at);
        let finding = Finding::new(Code::SyntaxOutdated, at, message);
        self.warnings.push(match today {
            Some(text) => finding.with_fix(format!("write `{text}`"), [Edit { at, text }]),
            None => finding,
        });
    }

    pub fn ident(&mut self) -> Ident {
        let start = self.position();
        if !self.peek(0).is_name() {
            self.expected("a name");
            return Ident { name: Name::default(), at: Run { start, end: start } };
        }
        Ident { name: self.bump().text, at: self.since(start) }
    }

    /// A name that is being declared inside an item.
    pub fn local(&mut self) -> Ident {
        let ident = self.ident();
        self.item.locals.push(ident.name);
        ident
    }

    pub fn node(&self, start: u32, kind: ExprKind) -> Expr {
        Expr { kind: Box::new(kind), at: self.since(start) }
    }

    /// Counts a level of the tree. Past the limit, the rest of the file is given up.
    pub fn deepen(&mut self) {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let last = self.since(self.position().saturating_sub(1));
            self.error(Code::UnsupportedLimit, last, format!("the code nests more than {MAX_DEPTH} deep"));
            self.next = self.tokens.len() - 1;
        }
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.depth;
        self.deepen();
        let read = crate::with_stack(|| read(self));
        self.depth = depth;
        read
    }

    /// Entries with commas between them, up to and with `close`.
    pub fn list<T>(&mut self, close: &str, mut entry: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut entries = Vec::new();
        while !self.at(close) && !self.at_end() {
            entries.push(entry(self));
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close);
        entries
    }

    /// The expression in `keyword(…)`.
    pub fn attribute(&mut self, keyword: &str) -> Option<Expr> {
        self.eat(keyword).then(|| self.parenthesised())
    }

    pub fn parenthesised(&mut self) -> Expr {
        self.expect("(");
        let inside = self.expr();
        self.expect(")");
        inside
    }

    pub fn close(&mut self, open: OpenItem, name: Ident, is_public: bool, linkage: Linkage, kind: ItemKind) {
        let OpenItem { id, tokens, containers, error, .. } = open;
        let containers = containers.into_iter().flatten().collect();
        let syntax = Arc::new(Item { id, name, is_public, linkage, kind, containers, error });
        self.finished.push(ParsedItem { syntax, tokens });
    }
}
