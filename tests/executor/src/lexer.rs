//! PTX text as tokens.

use crate::ParseError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    /// A name, with its `%` or `$` if it has one.
    Word(&'a str),
    /// A directive or modifier, without its dot.
    Dot(&'a str),
    Number(&'a str),
    Text,
    Punct(u8),
    End,
}

/// Each token with its line. The last is [`Token::End`].
pub(crate) fn tokenize(text: &str) -> Result<Vec<(Token<'_>, u32)>, ParseError> {
    let bytes = text.as_bytes();
    let in_word = |at: usize| bytes.get(at).is_some_and(|&c| c.is_ascii_alphanumeric() || c == b'_' || c == b'$');
    let mut tokens = Vec::new();
    let (mut at, mut line) = (0, 1);
    while let Some(&first) = bytes.get(at) {
        let start = at;
        at += 1;
        let past = |from: usize, closer: &str| match text[from..].find(closer) {
            Some(length) => Ok(from + length + closer.len()),
            None => Err(ParseError { line, message: format!("missing `{closer}`") }),
        };
        let token = match first {
            b'\n' => {
                line += 1;
                continue;
            }
            b' ' | b'\t' | b'\r' => continue,
            b'/' if bytes.get(at) == Some(&b'/') => {
                at = text[at..].find('\n').map_or(text.len(), |length| at + length);
                continue;
            }
            b'/' if bytes.get(at) == Some(&b'*') => {
                at = past(at + 1, "*/")?;
                line += text[start..at].matches('\n').count() as u32;
                continue;
            }
            b'"' => {
                at = past(at, "\"")?;
                Token::Text
            }
            b'0'..=b'9' => {
                let is_decimal = !bytes.get(at).is_some_and(|c| b"xXfFdD".contains(c));
                let after_exponent = |at: usize| is_decimal && b"eE".contains(&bytes[at - 1]);
                while in_word(at)
                    || bytes.get(at).is_some_and(|c| *c == b'.' || b"+-".contains(c) && after_exponent(at))
                {
                    at += 1;
                }
                Token::Number(&text[start..at])
            }
            b'.' => {
                while in_word(at) || text[at..].starts_with("::") {
                    at += if in_word(at) { 1 } else { 2 };
                }
                Token::Dot(&text[start + 1..at])
            }
            _ if first == b'%' || in_word(start) => {
                while in_word(at) {
                    at += 1;
                }
                Token::Word(&text[start..at])
            }
            _ if first.is_ascii_punctuation() => Token::Punct(first),
            _ => return Err(ParseError { line, message: format!("stray byte {first:#x}") }),
        };
        tokens.push((token, line));
    }
    tokens.push((Token::End, line));
    Ok(tokens)
}
