//! Text to preprocessing tokens.

pub mod literal;
mod token;

pub use token::{Token, TokenKind};

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

/// A token with its place in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub token: Token,
    pub start: u32,
    pub end: u32,
    pub line: u32,
    pub starts_line: bool,
    pub after_space: bool,
}

/// Longest first, so that the first match is the right one.
const LONG_PUNCTUATORS: &[&str] = &[
    "...", "<<=", ">>=", "->*", "<=>", "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##", ".*",
];

pub fn lex(text: &str) -> Vec<Lexeme> {
    let spliced = Spliced::new(text);
    let code = &*spliced.text;
    let bytes = code.as_bytes();
    let mut lexemes = Vec::with_capacity(bytes.len() / 4);
    // Interning takes a lock, and most spellings recur.
    let mut spelled = FxHashMap::<&str, Token>::with_capacity_and_hasher(bytes.len() / 64, Default::default());
    let (mut at, mut newlines, mut splices) = (0, 0, 0);
    let (mut starts_line, mut after_space) = (true, false);
    while let Some(&first) = bytes.get(at) {
        let second = bytes.get(at + 1).copied().unwrap_or(0);
        let (length, token) = match first {
            b' ' => (bytes[at..].iter().take_while(|&&byte| byte == b' ').count(), None),
            b'\n' => {
                newlines += 1;
                starts_line = true;
                (1, None)
            }
            b'\t' | b'\r' | 0x0b | 0x0c | 0x1a => (1, None),
            b'/' if second == b'/' => (code[at..].find('\n').unwrap_or(bytes.len() - at), None),
            b'/' if second == b'*' => match code[at + 2..].find("*/") {
                Some(end) => {
                    newlines += count_newlines(&code[at..at + end + 2]);
                    (end + 4, None)
                }
                None => (2, Some(Token::new(TokenKind::Invalid, "/*"))),
            },
            _ if let Some(single) = Token::single(first, second) => (1, Some(single)),
            _ => {
                let (length, kind) = scan_token(&code[at..]);
                let spelling = &code[at..at + length];
                (length, Some(*spelled.entry(spelling).or_insert_with(|| Token::spelled(kind, spelling))))
            }
        };
        if let Some(token) = token {
            let start = spliced.original_offset(at, &mut splices);
            let line = 1 + newlines + splices as u32;
            let end = spliced.original_offset(at + length - 1, &mut splices) + 1;
            lexemes.push(Lexeme { token, start, end, line, starts_line, after_space });
            starts_line = false;
            if token.kind == TokenKind::String {
                newlines += count_newlines(&token.text);
            } else if token.kind == TokenKind::Invalid && token.text == "/*" {
                break;
            }
        }
        after_space = token.is_none();
        at += length;
    }
    lexemes
}

/// The lexemes of the bytes `part` of `text`, which start a line. They have no line numbers of use.
pub fn lex_part(text: &str, part: Range<usize>) -> impl Iterator<Item = Lexeme> {
    let shift = part.start as u32;
    lex(&text[part]).into_iter().map(move |each| Lexeme { start: each.start + shift, end: each.end + shift, ..each })
}

/// The directives of a built-in header, with one [`TokenKind::Unread`] for each run of other lines. Such a header has
/// no block comments, and does not indent a `#`.
pub fn lex_directives(text: &str) -> Vec<Lexeme> {
    let mut runs: Vec<(bool, Range<usize>)> = Vec::new();
    let (mut start, mut is_continued) = (0, false);
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        let is_directive = line.starts_with('#') && !line.starts_with("#pragma unroll");
        match runs.last_mut() {
            _ if line.starts_with("//") || line.trim_ascii().is_empty() => {}
            Some((kind, run)) if is_continued || *kind == is_directive => run.end = end,
            _ => runs.push((is_directive, start..end)),
        }
        (start, is_continued) = (end, line.trim_ascii_end().ends_with('\\'));
    }
    let (mut lexemes, token) = (Vec::new(), Token::new(TokenKind::Unread, ""));
    for (is_directive, run) in runs {
        let (start, end) = (run.start as u32, run.end as u32);
        match is_directive {
            true => lexemes.extend(lex_part(text, run)),
            false => lexemes.push(Lexeme { token, start, end, line: 0, starts_line: true, after_space: true }),
        }
    }
    lexemes
}

fn count_newlines(text: &str) -> u32 {
    text.bytes().filter(|&byte| byte == b'\n').count() as u32
}

/// Where the bytes `part` of a token's `spelling` are in `written`, if that is the token, perhaps over several lines.
pub fn written_range(written: &str, spelling: &str, part: Range<usize>) -> Option<Range<u32>> {
    let (spliced, mut splices) = (Spliced::new(written), 0);
    let start = spliced.original_offset(part.start, &mut splices);
    (spliced.text == spelling).then(|| start..spliced.original_offset(part.end - 1, &mut splices) + 1)
}

/// Text with its backslash-newlines removed.
struct Spliced<'a> {
    text: Cow<'a, str>,
    /// For each splice, its offset in `text` and the bytes removed up to and including it.
    removed: Vec<(usize, usize)>,
}

impl<'a> Spliced<'a> {
    fn new(written: &'a str) -> Self {
        // As for gcc, a carriage return alone ends a line too. The replacement keeps every offset.
        let original: Cow<'a, str> = match written.contains('\r') {
            true => written.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n").into(),
            false => written.into(),
        };
        let (mut text, mut removed, mut copied) = (String::new(), Vec::new(), 0);
        for (backslash, _) in original.match_indices('\\') {
            if let Some(after) = original[backslash + 1..].trim_start_matches([' ', '\t', '\r']).strip_prefix('\n') {
                text.push_str(&original[copied..backslash]);
                copied = original.len() - after.len();
                removed.push((text.len(), copied - text.len()));
            }
        }
        Self { text: if removed.is_empty() { original } else { (text + &original[copied..]).into() }, removed }
    }

    /// Offsets must be asked for in order; `passed` counts the splices before the last one asked for.
    fn original_offset(&self, offset: usize, passed: &mut usize) -> u32 {
        while self.removed.get(*passed).is_some_and(|&(at, _)| at <= offset) {
            *passed += 1;
        }
        (offset + passed.checked_sub(1).map_or(0, |last| self.removed[last].1)) as u32
    }
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// The length and kind of the token that `text` starts with. Any word is an identifier here.
fn scan_token(text: &str) -> (usize, TokenKind) {
    let bytes = text.as_bytes();
    let first = text.chars().next().unwrap_or_default();
    if first.is_ascii_digit() || first == '.' && bytes.get(1).is_some_and(u8::is_ascii_digit) {
        return (scan_number(bytes), TokenKind::Number);
    }
    let mut length = bytes.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    if bytes.get(length).is_some_and(|&next| next == b'$' || !next.is_ascii()) {
        length = text.find(|character| !is_word_character(character)).unwrap_or(text.len());
    }
    match (&text[..length], bytes.get(length)) {
        ("R" | "LR" | "uR" | "UR" | "u8R", Some(b'"')) => scan_raw_string(text, length),
        ("" | "L" | "u" | "U" | "u8", Some(b'"' | b'\'')) => scan_quoted(bytes, length),
        ("", _) if token::PUNCTUATION.contains(first) => {
            let may_be_long = bytes.get(1).is_some_and(|second| b".<>=:+-&|#*".contains(second));
            let long = may_be_long.then(|| LONG_PUNCTUATORS.iter().find(|long| text.starts_with(**long))).flatten();
            (long.map_or(1, |long| long.len()), TokenKind::Punctuator)
        }
        ("", _) => (first.len_utf8(), TokenKind::Invalid),
        _ => (length, TokenKind::Identifier),
    }
}

fn scan_number(bytes: &[u8]) -> usize {
    let mut length = 1;
    while let Some(&byte) = bytes.get(length) {
        let exponent_sign = matches!(byte, b'+' | b'-') && matches!(bytes[length - 1], b'e' | b'E' | b'p' | b'P');
        let separator = byte == b'\'' && bytes.get(length + 1).is_some_and(u8::is_ascii_alphanumeric);
        if !(byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_' || exponent_sign || separator) {
            break;
        }
        length += 1;
    }
    length
}

fn scan_quoted(bytes: &[u8], opening: usize) -> (usize, TokenKind) {
    let quote = bytes[opening];
    let mut at = opening + 1;
    while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != b'\n') {
        if byte == quote {
            return (at + 1, if quote == b'"' { TokenKind::String } else { TokenKind::Character });
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    (opening + 1, TokenKind::Invalid)
}

fn scan_raw_string(text: &str, opening: usize) -> (usize, TokenKind) {
    let end = text[opening + 1..].split_once('(').and_then(|(delimiter, body)| {
        let closing = format!("){delimiter}\"");
        Some(text.len() - body.len() + body.find(&closing)? + closing.len())
    });
    end.map_or((opening + 1, TokenKind::Invalid), |end| (end, TokenKind::String))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spellings(text: &str) -> Vec<&'static str> {
        lex(text).iter().map(|lexeme| lexeme.token.text.as_str()).collect()
    }

    #[test]
    fn takes_the_longest_token() {
        assert_eq!(spellings("a+++b>>=1'000u 1e+3f...x"), ["a", "++", "+", "b", ">>=", "1'000u", "1e+3f...x"]);
        assert_eq!(spellings(r#"R"x(a)")x" u8"\"" '\''"#), [r#"R"x(a)")x""#, r#"u8"\"""#, r"'\''"]);
    }

    #[test]
    fn every_line_ending_ends_a_comment() {
        assert_eq!(spellings("a // x\rb // y\r\nc // z\nd"), ["a", "b", "c", "d"]);
    }

    #[test]
    fn splices_keep_offsets_and_lines() {
        let lexemes = lex("ab\\\r\ncd /* é\n */ e");
        assert_eq!(lexemes[0].token.text, "abcd");
        assert_eq!((lexemes[0].start, lexemes[0].end, lexemes[0].line), (0, 7, 1));
        assert_eq!((lexemes[1].start, lexemes[1].line, lexemes[1].starts_line), (18, 3, false));
    }
}
