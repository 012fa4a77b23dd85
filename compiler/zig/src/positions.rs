//! Between sites and the bytes of a file.

use std::ops::Range;

use ptxlens_ir::EmbeddedPtx;
use ptxlens_source::{Db, Location, Part, Site, Span};

use crate::syntax::lex::{Token, TokenKind};
use crate::syntax::tree::Run;
use crate::syntax::{self, FileId, ItemId, ParsedFile, literal};

pub fn span(file: FileId, range: Range<u32>) -> Span {
    Span { path: file.path.clone(), start: range.start, end: range.end }
}

pub fn locate(db: &dyn Db, site: Site) -> Option<Location> {
    let item = ItemId::of(site).filter(|item| !item.file.is_builtin)?;
    let parsed = syntax::parsed(db, item.file);
    let tokens = parsed.tokens_of(item, Run { start: site.start, end: site.end }).unwrap_or(&parsed.tokens[..1]);
    let whole = tokens[0].start..tokens[tokens.len() - 1].end;
    let exact = match site.part {
        Part::Whole => Some(whole.clone()),
        Part::Before => Some(whole.start..whole.start),
        Part::After => Some(whole.end..whole.end),
        Part::Text { start, end } => text_range(parsed, tokens, start as usize..end as usize),
    };
    let (is_editable, span) = (exact.is_some(), span(item.file, exact.unwrap_or(whole)));
    Some(Location { spelling: is_editable.then(|| span.clone()), span, macros: Vec::new(), is_editable })
}

/// Where some bytes of a string are written, if the tokens are one literal.
fn text_range(parsed: &ParsedFile, tokens: &[Token], bytes: Range<usize>) -> Option<Range<u32>> {
    let (places, last) = (literal::string(&parsed.text, tokens)?, tokens.last()?);
    let end_of_text = last.end - u32::from(last.kind == TokenKind::String);
    let start = places.get(bytes.start).map_or(end_of_text, |place| place.1.start);
    Some(
        start..if bytes.is_empty() {
            start
        } else {
            places.get(bytes.end - 1).map_or(end_of_text, |place| place.1.end)
        },
    )
}

/// The template of the `asm` around a byte, with each escape and quote made spaces.
pub fn ptx_at(parsed: &ParsedFile, offset: u32) -> Option<EmbeddedPtx> {
    let is_text = |token: &Token| {
        matches!(token.kind, TokenKind::String | TokenKind::Line)
            || token.kind == TokenKind::Invalid && token.spelling(&parsed.text).starts_with('"')
    };
    let holds =
        |token: &Token| token.start < offset && offset + u32::from(token.kind == TokenKind::String) <= token.end;
    let index = parsed.tokens.iter().position(|token| is_text(token) && holds(token))?;
    let first = parsed.tokens[..index].iter().rposition(|token| !is_text(token))? + 1;
    let before: Vec<&Token> =
        parsed.tokens[..first].iter().rev().filter(|token| !token.is("volatile")).take(2).collect();
    if !matches!(before[..], [open, keyword] if open.is("(") && keyword.is("asm")) {
        return None;
    }
    let start = parsed.tokens[first].start;
    let mut code = String::new();
    for token in parsed.tokens[first..].iter().take_while(|token| is_text(token)) {
        let (spelling, gap) = (token.spelling(&parsed.text), (token.start - start) as usize - code.len());
        code.extend((0..gap).map(|index| if index == 0 { '\n' } else { ' ' }));
        match token.kind {
            TokenKind::Line => code.push_str(&spelling.replacen("\\\\", "  ", 1)),
            _ => code.push_str(&spelling.replace("\\n", "\n ").replace("\\t", "  ").replace(['"', '\\'], " ")),
        }
    }
    Some(EmbeddedPtx { start, code, arch: None })
}
