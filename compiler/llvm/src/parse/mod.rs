//! Reads the tokens of one item, and checks what can be checked on the way.

mod attributes;
mod body;
mod calls;
mod constants;
mod headers;
mod memory;
mod miscellany;
mod operations;
mod types;

use ptxlens_source::{Code, Db, Edit, Finding, Name, Part, Site, SourceFile};

pub use attributes::{ATTRIBUTES, Group};
pub use body::OPCODES;
pub use constants::VALUE_WORDS;
pub use types::{TYPE_WORDS, resolve};

use crate::faults::{Outcome, fail, misspelt};
use crate::lex::{Kind, Token};
use crate::outline::{ItemId, item_tokens};
use crate::tree::{Position, Use};

/// How deeply types and constants may nest.
pub const MAX_DEPTH: u32 = 200;

pub struct Parser<'db> {
    db: &'db dyn Db,
    file: SourceFile,
    tokens: &'db [Token],
    /// The item's first token, from which other sites are made.
    origin: Site,
    next: usize,
    depth: u32,
    /// The instruction being read. Without one, only constants are values.
    position: Option<Position>,
    uses: Vec<Use>,
    /// The tokens that name types.
    pub type_tokens: Vec<usize>,
}

impl<'db> Parser<'db> {
    pub fn new(db: &'db dyn Db, file: SourceFile, id: ItemId) -> Self {
        Self::of_tokens(db, file, id, item_tokens(db, file, id))
    }

    pub fn of_tokens(db: &'db dyn Db, file: SourceFile, id: ItemId, tokens: &'db [Token]) -> Self {
        let (uses, type_tokens) = (Vec::new(), Vec::new());
        Self { db, file, tokens, origin: id.site(0..1), next: 0, depth: 0, position: None, uses, type_tokens }
    }

    fn peek_at(&self, ahead: usize) -> Token {
        let end = || Token { kind: Kind::End, text: Name::default(), starts_line: true };
        self.tokens.get(self.next + ahead).copied().unwrap_or_else(end)
    }

    fn peek(&self) -> Token {
        self.peek_at(0)
    }

    fn text(&self) -> &'static str {
        self.peek().text.as_str()
    }

    fn advance(&mut self) -> Token {
        let token = self.peek();
        self.next = (self.next + 1).min(self.tokens.len());
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        self.peek().is(text) && self.advance().is(text)
    }

    fn eat_kind(&mut self, kind: Kind) -> Option<Token> {
        (self.peek().kind == kind).then(|| self.advance())
    }

    /// Takes the next token if it is one of the words of `list`.
    fn eat_any(&mut self, list: &str) -> Option<&'static str> {
        (self.peek().kind == Kind::Word && is_among(self.text(), list)).then(|| self.advance().text.as_str())
    }

    fn site(&self, start: usize, end: usize) -> Site {
        Site { start: start as u32, end: end as u32, ..self.origin }
    }

    /// The next token, or the last if there is none.
    fn here(&self) -> Site {
        let index = self.next.min(self.tokens.len().saturating_sub(1));
        self.site(index, index + 1)
    }

    fn previous(&self) -> Site {
        self.site(self.next.saturating_sub(1), self.next.max(1))
    }

    fn since(&self, start: usize) -> Site {
        self.site(start, self.next.max(start + 1))
    }

    /// What is missing at the end of a line is reported on that line.
    fn unexpected(&self, wanted: &str) -> Box<Finding> {
        let found = self.peek();
        let (code, at, message) = match found.kind {
            Kind::Invalid if found.text.starts_with('"') => {
                (Code::SyntaxToken, self.here(), "this string is not closed".into())
            }
            Kind::Invalid if found.is("/*") => (Code::SyntaxToken, self.here(), "this comment is not closed".into()),
            _ if found.starts_line && self.next > 0 => {
                (Code::SyntaxUnexpected, self.previous(), format!("expected {wanted} after this"))
            }
            _ => return self.stray(wanted),
        };
        Finding::new(code, at, message).into()
    }

    /// As [`Self::unexpected`], but always at the next token.
    fn stray(&self, wanted: &str) -> Box<Finding> {
        let found = self.peek();
        let shown: String = found.text.chars().take_while(|&c| c != '\n').take(40).collect();
        let shown = if found.kind == Kind::Label { format!("{}:", &shown[1..]) } else { shown };
        let code = if found.kind == Kind::Invalid { Code::SyntaxToken } else { Code::SyntaxUnexpected };
        Finding::new(code, self.here(), format!("expected {wanted}, but found `{shown}`")).into()
    }

    /// As [`Self::unexpected`], where one of the words of `list` was wanted.
    fn not_among(&self, wanted: &str, list: &str) -> Box<Finding> {
        match self.peek() {
            found if found.kind == Kind::Word && !found.starts_line => {
                misspelt(*self.unexpected(wanted), &found.text, list.split_whitespace()).into()
            }
            _ => self.unexpected(wanted),
        }
    }

    fn expect(&mut self, text: &str) -> Outcome<()> {
        if self.eat(text) {
            return Ok(());
        }
        let finding = self.not_among(&format!("`{text}`"), text);
        let found = self.peek();
        let is_left_out = match text {
            "," => !found.starts_line && found.nesting() >= 0 && (self.starts_type() || self.starts_value()),
            ")" | "]" => found.starts_line,
            _ => false,
        };
        let edit = Edit { at: self.previous().with_part(Part::After), text: text.into() };
        Err(if is_left_out { finding.with_fix(format!("add `{text}`"), [edit]).into() } else { finding })
    }

    fn expect_kind(&mut self, kind: Kind, wanted: &str) -> Outcome<Token> {
        self.eat_kind(kind).ok_or_else(|| self.unexpected(wanted))
    }

    fn expect_end(&self) -> Outcome<()> {
        match self.peek() {
            found if found.kind == Kind::End => Ok(()),
            found if found.starts_line => Err(self.stray_item()),
            _ => Err(self.unexpected("the end of the line")),
        }
    }

    fn stray_item(&self) -> Box<Finding> {
        let finding = *self.stray("a function, a global, a type, attributes or metadata");
        misspelt(finding, self.text(), ["define", "declare", "attributes", "target", "source_filename"]).into()
    }

    fn count<T: std::str::FromStr>(&mut self, wanted: &str) -> Outcome<T> {
        let number = self.text().parse().ok().filter(|_| self.peek().kind == Kind::Integer);
        number.ok_or_else(|| self.unexpected(wanted)).inspect(|_| self.next += 1)
    }

    /// The number after `align`.
    fn alignment(&mut self) -> Outcome<u32> {
        match self.count::<u64>("an alignment")? {
            align if !align.is_power_of_two() || align > 1 << 32 => {
                fail(Code::TypeInvalid, self.previous(), "an alignment is a power of two, up to 2³²")
            }
            align => Ok(align.min(1 << 31) as u32),
        }
    }

    /// `addrspace(N)`, if it is next.
    fn address_space(&mut self) -> Outcome<Option<u32>> {
        if !self.eat("addrspace") {
            return Ok(None);
        }
        self.expect("(")?;
        // The data layout's spaces for allocas, globals and code are all the generic one.
        let is_symbolic = matches!(self.text(), "\"A\"" | "\"G\"" | "\"P\"") && self.advance().kind == Kind::String;
        let number = if is_symbolic { 0 } else { self.count("the number of an address space")? };
        self.expect(")").map(|()| Some(number))
    }

    /// Items with commas between them, and then `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                let goes_on = self.peek().is(",") || self.starts_type() && !self.peek().starts_line;
                self.expect(if goes_on && !self.peek().is("{") { "," } else { close })?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Passes the bracket that is next, and all up to its partner.
    fn skip_brackets(&mut self) -> Outcome<()> {
        let (open, mut depth) = (self.next, 0);
        loop {
            if self.peek().kind == Kind::Invalid {
                return Err(self.unexpected("a closing bracket"));
            }
            if self.peek().kind == Kind::End || self.position.is_some() && depth > 0 && self.starts_statement() {
                return fail(Code::SyntaxUnexpected, self.site(open, open + 1), "this bracket is not closed");
            }
            depth += self.advance().nesting();
            if depth <= 0 {
                return Ok(());
            }
        }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth >= MAX_DEPTH {
            return Err(too_deep(self.here()));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

pub fn too_deep(at: Site) -> Box<Finding> {
    Finding::new(Code::UnsupportedLimit, at, format!("types or constants nest more than {MAX_DEPTH} deep")).into()
}

pub fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == word)
}
