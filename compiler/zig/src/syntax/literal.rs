//! The values of literals.

use std::ops::Range;

use num_bigint::BigInt;
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round};

use super::lex::{Token, TokenKind};
use super::tree::ExprKind;

/// More digits than any integer type holds.
const MAX_NUMBER_LENGTH: usize = 70_000;

pub fn number(spelling: &str) -> Option<ExprKind> {
    let digits = spelling.replace('_', "");
    let (radix, body) = match digits.split_at_checked(2).filter(|_| digits.len() < MAX_NUMBER_LENGTH) {
        Some(("0x", body)) => (16, body),
        Some(("0o", body)) => (8, body),
        Some(("0b", body)) => (2, body),
        _ => (10, digits.get(..MAX_NUMBER_LENGTH).map_or(&*digits, |_| "")),
    };
    if let Some(value) = BigInt::parse_bytes(body.as_bytes(), radix) {
        return Some(ExprKind::Integer(value));
    }
    let exponent = if radix == 16 && !body.contains(['p', 'P']) { "p0" } else { "" };
    let value = Quad::from_str_r(&format!("{digits}{exponent}"), Round::NearestTiesToEven).ok()?.value;
    Some(ExprKind::Float(value.to_bits()))
}

/// The bytes of a quoted literal, each with the part of `spelling` that gives it.
pub fn characters(spelling: &str) -> impl Iterator<Item = Result<(u8, Range<usize>), ()>> {
    let (mut at, end) = (1, spelling.len() - 1);
    let runs = std::iter::from_fn(move || {
        let rest = spelling.get(at..end).filter(|rest| !rest.is_empty())?;
        let (bytes, length) = first_character(rest).unwrap_or((Vec::new(), rest.len()));
        at += length;
        Some((bytes, at - length..at))
    });
    runs.flat_map(|(bytes, range)| {
        let fault = bytes.is_empty().then_some(Err(()));
        bytes.into_iter().map(move |byte| Ok((byte, range.clone()))).chain(fault)
    })
}

fn first_character(text: &str) -> Option<(Vec<u8>, usize)> {
    let encoded = |character: char| character.to_string().into_bytes();
    Some(match *text.as_bytes() {
        [b'\\', b'n', ..] => (vec![b'\n'], 2),
        [b'\\', b'r', ..] => (vec![b'\r'], 2),
        [b'\\', b't', ..] => (vec![b'\t'], 2),
        [b'\\', byte @ (b'\\' | b'\'' | b'"'), ..] => (vec![byte], 2),
        [b'\\', b'x', ..] => (vec![u8::from_str_radix(text.get(2..4)?, 16).ok()?], 4),
        [b'\\', b'u', b'{', ..] => {
            let (digits, _) = text[3..].split_once('}')?;
            (encoded(char::from_u32(u32::from_str_radix(digits, 16).ok()?)?), digits.len() + 4)
        }
        [b'\\', ..] => return None,
        _ => text.chars().next().map(|character| (encoded(character), character.len_utf8()))?,
    })
}

pub fn character(spelling: &str) -> Option<u32> {
    let bytes: Vec<u8> = characters(spelling).map(|each| Some(each.ok()?.0)).collect::<Option<_>>()?;
    match (&bytes[..], String::from_utf8_lossy(&bytes).chars().collect::<Vec<_>>().as_slice()) {
        (&[byte], _) => Some(byte.into()),
        (_, &[character]) => Some(character.into()),
        _ => None,
    }
}

/// The bytes of a string or of the lines of one, each with the bytes of the file that give it.
pub fn string(text: &str, tokens: &[Token]) -> Option<Vec<(u8, Range<u32>)>> {
    let mut bytes = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::Line => {
                let line = token.spelling(text).bytes().zip(token.start..).skip(2);
                bytes.extend(line.map(|(byte, at)| (byte, at..at + 1)));
                bytes.extend((index + 1 < tokens.len()).then_some((b'\n', token.end..token.end)));
            }
            TokenKind::String if tokens.len() == 1 => {
                for each in characters(token.spelling(text)) {
                    let (byte, range) = each.ok()?;
                    bytes.push((byte, token.start + range.start as u32..token.start + range.end as u32));
                }
            }
            _ => return None,
        }
    }
    Some(bytes)
}
