//! Finds the asm template around a place in a file, from its tokens alone, so that it may be half typed or in a macro.

use ptxlens_ir::EmbeddedPtx;

use crate::lex::{Lexeme, TokenKind};

pub fn template_at(text: &str, lexemes: &[Lexeme], offset: u32) -> Option<EmbeddedPtx> {
    let last = lexemes.partition_point(|lexeme| lexeme.start < offset).checked_sub(1)?;
    // A quote that is not closed is a token by itself, and the rest of its line is read as code.
    let mut on_line = (0..=last).rev().take_while(|&index| lexemes[index].line == lexemes[last].line);
    let unclosed = on_line.find(|&index| lexemes[index].token.text == "\"");
    let is_in_template = |&index: &usize| !matches!(lexemes[index].token.text.as_str(), ":" | "::" | ";" | "{" | "}");
    let mut before = (0..unclosed.unwrap_or(last)).rev().take_while(is_in_template);
    let keyword = before.find(|&index| lexemes[index].token.canonical().text == "asm")?;
    let (start, mut code, mut is_inside) = (lexemes[keyword].start, String::new(), false);
    for index in (keyword..unclosed.map_or(lexemes.len(), |quote| quote + 1)).take_while(is_in_template) {
        let (Lexeme { token, end, .. }, from) = (lexemes[index], lexemes[index].start as usize);
        let literal = match token.kind {
            TokenKind::String => text.get(from..end as usize)?,
            _ if Some(index) == unclosed => text.get(from..)?.split(['\n', '\r']).next()?,
            _ => continue,
        };
        let (skipped, inside) = contents(literal, token.kind)?;
        is_inside |= (from + skipped..=from + skipped + inside.len()).contains(&(offset as usize));
        code.extend(std::iter::repeat_n(' ', from + skipped - start as usize - code.len()));
        code.push_str(&inside);
    }
    is_inside.then_some(EmbeddedPtx { start, code, arch: None })
}

/// Where a literal's characters start, and those with each escape written out and padded to its old length.
fn contents(literal: &str, kind: TokenKind) -> Option<(usize, String)> {
    let (prefix, rest) = literal.split_once('"')?;
    if prefix.ends_with('R') {
        let (delimiter, rest) = rest.split_once('(')?;
        return Some((prefix.len() + delimiter.len() + 2, rest.rsplit_once(')')?.0.replace("%%", " %")));
    }
    let rest = if kind == TokenKind::String { rest.strip_suffix('"')? } else { rest };
    let escapes = [("\\\\", "  "), ("\\n", "\n "), ("\\t", "  "), ("\\r", "  "), ("\\", " "), ("%%", " %")];
    Some((
        prefix.len() + 1,
        escapes.into_iter().fold(rest.into(), |text: String, (escape, plain)| text.replace(escape, plain)),
    ))
}
