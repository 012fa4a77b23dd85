//! Text to tokens. What is no token becomes one of kind `Invalid`, for the parser to report.

use std::fmt::Write;
use std::ops::Range;

use ptxlens_source::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Word,
    Global,
    /// A value, a block or a type.
    Local,
    /// `name:`, whose text is `%name`.
    Label,
    /// `!name` or `!0`.
    Metadata,
    /// `#0`, a group of attributes.
    Group,
    /// `#dbg_value` and the like.
    Record,
    Comdat,
    Summary,
    Integer,
    Float,
    String,
    Punctuation,
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    pub kind: Kind,
    /// A name has its sigil, and only the quotes and escapes that it needs.
    pub text: Name,
    pub starts_line: bool,
}

impl Token {
    /// Whether it is this word or punctuation.
    pub fn is(self, text: &str) -> bool {
        self.text == text
    }

    /// The bytes of a string, or of a name without its sigil.
    pub fn bytes(self) -> Vec<u8> {
        name_bytes(&self.text)
    }

    pub fn string(self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }

    /// How it changes the depth of brackets.
    pub fn nesting(self) -> i32 {
        match self.text.as_str() {
            "(" | "[" | "{" | "<" => 1,
            ")" | "]" | "}" | ">" => -1,
            _ => 0,
        }
    }
}

pub fn name_bytes(text: &str) -> Vec<u8> {
    let bare = text.strip_prefix(['@', '%', '$', '!']).unwrap_or(text);
    let inside = bare.strip_prefix('"').map_or(bare, |rest| rest.strip_suffix('"').unwrap_or(rest));
    unescape(inside).map(|(_, byte)| byte).collect()
}

/// The number of an unnamed value, such as `%3`.
pub fn number_of(name: &str) -> Option<u32> {
    name.get(1..).filter(|digits| digits.starts_with(|c: char| c.is_ascii_digit()))?.parse().ok()
}

/// Each byte that the inside of a string stands for, with where it is spelled.
pub fn unescape(inside: &str) -> impl Iterator<Item = (usize, u8)> {
    let (bytes, mut at) = (inside.as_bytes(), 0);
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
    std::iter::from_fn(move || {
        let (byte, length) = match bytes[at..] {
            [] => return None,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let (Some(high), Some(low)) = (digit(high), digit(low)) => (high << 4 | low, 3),
            [byte, ..] => (byte, 1),
        };
        at += length;
        Some((at - length, byte))
    })
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

/// The one spelling of a name that was written in quotes.
fn canonical(sigil: char, quoted: &str) -> Name {
    let bytes = name_bytes(quoted);
    let is_plain = bytes.first().is_some_and(|first| !first.is_ascii_digit()) && bytes.iter().all(|&b| is_name_byte(b));
    let (mut text, quote) = (String::from(sigil), if is_plain { "" } else { "\"" });
    text += quote;
    for byte in bytes {
        _ = match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.write_char(byte.into()),
            _ => write!(text, "\\{byte:02X}"),
        };
    }
    Name::from(&(text + quote))
}

fn run(text: &str, is_part: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| is_part(byte)).count()
}

fn line_length(text: &str) -> usize {
    run(text, |byte| byte != b'\n' && byte != b'\r')
}

/// A string may span lines. But if the next quote seems to open another, this one was left open by mistake.
fn string_length(text: &str) -> Option<usize> {
    let length = text[1..].find('"')? + 2;
    let is_one_line = line_length(&text[..length]) == length;
    (is_one_line || text[length..].chars().next().is_none_or(|c| c.is_whitespace() || ",)}(".contains(c)))
        .then_some(length)
}

fn number(text: &str) -> (Kind, usize) {
    let digits = |from: usize| from + run(&text[from..], |byte| byte.is_ascii_digit());
    let sign = usize::from(text.starts_with(['-', '+']));
    let whole = digits(sign);
    if text.starts_with("0x") || whole == sign {
        let length = 1 + run(&text[1..], |byte| byte.is_ascii_alphanumeric());
        let is_float = sign == 0 || matches!(&text[1..length], "inf" | "qnan");
        return (if is_float { Kind::Float } else { Kind::Invalid }, length);
    }
    if !text[whole..].starts_with('.') {
        return (if text.starts_with('+') { Kind::Invalid } else { Kind::Integer }, whole);
    }
    let fraction = digits(whole + 1);
    match text.as_bytes()[fraction..] {
        [b'e' | b'E', b'0'..=b'9', ..] => (Kind::Float, digits(fraction + 1)),
        [b'e' | b'E', b'-' | b'+', b'0'..=b'9', ..] => (Kind::Float, digits(fraction + 2)),
        _ => (Kind::Float, fraction),
    }
}

/// The token that `text` starts with: its kind, its length, and its text if that is not as written.
fn token(text: &str) -> (Kind, usize, Option<Name>) {
    let (first, name) = (text.as_bytes()[0], run(text, is_name_byte));
    if name > 0 && text[name..].starts_with(':') {
        return (Kind::Label, name + 1, Some(Name::from(&format!("%{}", &text[..name]))));
    }
    let (kind, length) = match first {
        b'"' => match string_length(text) {
            Some(length) if text[length..].starts_with(':') => {
                return (Kind::Label, length + 1, Some(canonical('%', &text[..length])));
            }
            Some(length) => (Kind::String, length),
            None => (Kind::Invalid, line_length(text)),
        },
        b'@' | b'%' | b'$' => {
            let kind = [(b'@', Kind::Global), (b'%', Kind::Local)].iter().find(|sigil| sigil.0 == first);
            let (kind, rest) = (kind.map_or(Kind::Comdat, |sigil| sigil.1), &text[1..]);
            match rest.bytes().next() {
                Some(b'"') if let Some(length) = string_length(rest) => {
                    return (kind, length + 1, Some(canonical(first.into(), &rest[..length])));
                }
                Some(b'0'..=b'9') => (kind, 1 + run(rest, |byte| byte.is_ascii_digit())),
                Some(byte) if is_name_byte(byte) => (kind, 1 + run(rest, is_name_byte)),
                _ => (Kind::Invalid, 1),
            }
        }
        b'!' | b'#' | b'^' => match (first, run(&text[1..], |byte| is_name_byte(byte) || byte == b'\\')) {
            (b'!', 0) => (Kind::Punctuation, 1),
            (_, 0) => (Kind::Invalid, 1),
            (b'!', length) => (Kind::Metadata, length + 1),
            (b'^', length) => (Kind::Summary, length + 1),
            (_, length) if text.as_bytes()[1].is_ascii_digit() => (Kind::Group, length + 1),
            (_, length) => (Kind::Record, length + 1),
        },
        b'0'..=b'9' | b'-' | b'+' => number(text),
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
            let length = run(text, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
            match text.get(..3) {
                Some("u0x" | "s0x") => (Kind::Integer, length),
                Some("f0x") => (Kind::Float, length),
                _ => (Kind::Word, length),
            }
        }
        b'.' if text.starts_with("...") => (Kind::Punctuation, 3),
        b'/' if text.starts_with("/*") => (Kind::Invalid, 2),
        _ if b"=,*()[]{}<>|:".contains(&first) => (Kind::Punctuation, 1),
        _ => (Kind::Invalid, text.chars().next().map_or(1, char::len_utf8)),
    };
    (kind, length, None)
}

/// The tokens, and the bytes that each is written in.
pub fn lex(text: &str) -> (Vec<Token>, Vec<Range<u32>>) {
    let (mut tokens, mut ranges, mut at, mut starts_line) = (Vec::new(), Vec::new(), 0, true);
    let last_comment_end = text.rfind("*/");
    while let Some(&first) = text.as_bytes().get(at) {
        let rest = &text[at..];
        at += match first {
            b'\n' | b'\r' => {
                starts_line = true;
                1
            }
            b' ' | b'\t' | 0 => 1,
            b';' => line_length(rest),
            b'/' if rest.starts_with("/*") && last_comment_end >= Some(at + 2) => {
                rest[2..].find("*/").map_or(rest.len(), |end| end + 4)
            }
            _ => {
                let (kind, length, name) = token(rest);
                let text = name.unwrap_or_else(|| rest[..length].into());
                tokens.push(Token { kind, text, starts_line: std::mem::take(&mut starts_line) });
                ranges.push(at as u32..(at + length) as u32);
                length
            }
        };
    }
    (tokens, ranges)
}
