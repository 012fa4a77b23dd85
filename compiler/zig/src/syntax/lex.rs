//! Splits Zig text into tokens. It never fails: what is malformed becomes an `Invalid` token.

use std::sync::LazyLock;

use ptxlens_source::Name;
use rustc_hash::FxHashSet;

use super::literal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Identifier,
    /// `@"name"`, whose text is the name alone.
    Quoted,
    /// A keyword or punctuation.
    Fixed,
    Builtin,
    Number,
    Character,
    String,
    /// One line of a multiline string.
    Line,
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// Empty for literals, which are read from the file so that they are not interned as they are typed.
    pub text: Name,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        self.kind == TokenKind::Fixed && self.text == text
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, TokenKind::Identifier | TokenKind::Quoted)
    }

    pub fn spelling<'t>(&self, text: &'t str) -> &'t str {
        &text[self.start as usize..self.end as usize]
    }
}

pub const KEYWORDS: &str = "addrspace align allowzero and anyframe anytype asm break callconv catch comptime const \
    continue defer else enum errdefer error export extern fn for if inline linksection noalias noinline nosuspend opaque \
    or orelse packed pub resume return struct suspend switch test threadlocal try union unreachable var volatile while";

/// Longest first.
const PUNCTUATION: &[&str] = &[
    "<<|=", "<<=", "<<|", ">>=", "+%=", "+|=", "-%=", "-|=", "*%=", "*|=", "...", "<<", ">>", "<=", ">=", "==", "!=",
    "=>", "->", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "+%", "+|", "-%", "-|", "*%", "*|", "++", "||", "..",
    ".*", "+", "-", "*", "/", "%", "&", "|", "^", "~", "!", "?", "<", ">", "=", "(", ")", "[", "]", "{", "}", ",", ".",
    ":", ";",
];

pub fn is_keyword(word: &str) -> bool {
    static ALL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| KEYWORDS.split(' ').collect());
    ALL.contains(word)
}

/// The last token is `End`.
pub fn lex(text: &str) -> Vec<Token> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n']);
        if rest.starts_with("//") {
            rest = &rest[line_length(rest)..];
            continue;
        }
        let (kind, length) = first_token(rest);
        let name = match kind {
            TokenKind::Identifier | TokenKind::Fixed | TokenKind::Builtin => rest[..length].into(),
            TokenKind::Quoted => {
                let bytes = literal::characters(&rest[1..length]).map_while(|each| Some(each.ok()?.0));
                String::from_utf8_lossy(&Vec::from_iter(bytes)).as_ref().into()
            }
            _ => Name::default(),
        };
        let start = (text.len() - rest.len()) as u32;
        tokens.push(Token { kind, text: name, start, end: start + length as u32 });
        if kind == TokenKind::End {
            return tokens;
        }
        rest = &rest[length..];
    }
}

fn line_length(text: &str) -> usize {
    text.find(['\r', '\n']).unwrap_or(text.len())
}

fn word_length(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

fn first_token(text: &str) -> (TokenKind, usize) {
    match *text.as_bytes() {
        [] => (TokenKind::End, 0),
        [b'"', ..] => quoted(TokenKind::String, text, 0),
        [b'\'', ..] => quoted(TokenKind::Character, text, 0),
        [b'@', b'"', ..] => quoted(TokenKind::Quoted, text, 1),
        [b'@', ..] => (TokenKind::Builtin, 1 + word_length(&text[1..])),
        [b'\\', b'\\', ..] => (TokenKind::Line, line_length(text)),
        [b'0'..=b'9', ..] => (TokenKind::Number, number_length(text)),
        [first, ..] => match word_length(text) {
            0 => match PUNCTUATION.iter().find(|each| each.as_bytes()[0] == first && text.starts_with(**each)) {
                Some(punctuation) => (TokenKind::Fixed, punctuation.len()),
                None => (TokenKind::Invalid, text.ceil_char_boundary(1)),
            },
            length if is_keyword(&text[..length]) => (TokenKind::Fixed, length),
            length => (TokenKind::Identifier, length),
        },
    }
}

fn quoted(kind: TokenKind, text: &str, quote_at: usize) -> (TokenKind, usize) {
    let (bytes, mut at) = (text.as_bytes(), quote_at + 1);
    while let Some(&byte) = bytes.get(at).filter(|byte| !b"\r\n".contains(byte)) {
        if byte == bytes[quote_at] {
            return (kind, at + 1);
        }
        at += if byte == b'\\' && matches!(bytes.get(at + 1), Some(b'\\' | b'"' | b'\'')) { 2 } else { 1 };
    }
    (TokenKind::Invalid, at)
}

fn number_length(text: &str) -> usize {
    let exponents = if text.starts_with("0x") { ['p', 'P'] } else { ['e', 'E'] };
    let mut length = word_length(text);
    if text[length..].starts_with('.') && word_length(&text[length + 1..]) > 0 {
        length += 1 + word_length(&text[length + 1..]);
    }
    if text[..length].ends_with(exponents) && text[length..].starts_with(['+', '-']) {
        length += 1 + word_length(&text[length + 1..]);
    }
    length
}
