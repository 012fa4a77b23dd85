//! From sites to places in the file, and from places to tokens.

use std::ops::Range;
use std::path::Path;

use ptxlens_ir::{EmbeddedPtx, Linkage, Symbol};
use ptxlens_source::{Db, Part, Site, SourceFile, Span};

use crate::lex::{Kind, unescape};
use crate::module::{aliasee, header, symbol};
use crate::outline::{Item, ItemId, ItemKind, Outline, outline};

/// A file with its outline.
#[derive(Clone, Copy)]
pub struct Source<'db> {
    pub db: &'db dyn Db,
    pub file: SourceFile,
    pub outline: &'db Outline,
}

impl<'db> Source<'db> {
    pub fn new(db: &'db dyn Db, file: SourceFile) -> Self {
        Self { db, file, outline: outline(db, file) }
    }

    pub fn of_path(db: &'db dyn Db, path: &Path) -> Self {
        Self::new(db, db.file(path))
    }

    pub fn span(self, Range { start, end }: Range<u32>) -> Span {
        Span { path: self.file.path(self.db).as_path().into(), start, end }
    }

    pub fn extent(self, item: &Item) -> Span {
        self.span(self.outline.bytes_of(item.tokens.clone()))
    }

    pub fn locate(self, site: Site) -> Option<Span> {
        let item = self.outline.item(ItemId::of(site.item)?)?;
        let index = |number: u32| (item.tokens.start + number as usize).min(item.tokens.end - 1);
        let tokens = index(site.start)..index(site.end.saturating_sub(1).max(site.start)) + 1;
        let Range { start, end } = self.outline.bytes_of(tokens.clone());
        Some(self.span(match site.part {
            Part::Whole => start..end,
            Part::Before => start..start,
            Part::After => end..end,
            Part::Text { start: first, end: last } => {
                let inside = self.outline.text_of(tokens).strip_prefix('"')?.strip_suffix('"')?;
                let place = |byte: u32| {
                    let spelled = unescape(inside).nth(byte as usize).map_or(inside.len(), |(at, _)| at);
                    start + 1 + inside.floor_char_boundary(spelled) as u32
                };
                place(first)..place(last)
            }
        }))
    }

    /// The token that holds byte `offset`, or a name that ends there.
    pub fn token_at(self, offset: u32) -> Option<usize> {
        let (ranges, tokens) = (&self.outline.ranges, &self.outline.tokens);
        let started = ranges.partition_point(|range| range.start <= offset);
        let touching = (started.saturating_sub(2)..started).filter(|&index| offset <= ranges[index].end);
        touching.max_by_key(|&index| tokens[index].kind != Kind::Punctuation)
    }

    /// The last item that starts before byte `offset`.
    pub fn item_before(self, offset: u32) -> Option<&'db Item> {
        self.outline.item_of_token(self.outline.ranges.partition_point(|range| range.start <= offset).checked_sub(1)?)
    }

    pub fn function_around(self, offset: u32) -> Option<Span> {
        let item = self.item_before(offset).filter(|item| item.kind == ItemKind::Definition)?;
        Some(self.extent(item)).filter(|extent| offset <= extent.end)
    }

    /// The name at byte `offset`, if it is that of a function which the file defines.
    pub fn function_at(self, offset: u32) -> Option<(Span, Symbol)> {
        let index = self.token_at(offset).filter(|&index| self.outline.tokens[index].kind == Kind::Global)?;
        let name = self.outline.tokens[index].text;
        let (name, linkage) = match header(self.db, self.file, name).as_ref()? {
            Ok(named) => aliasee(self.db, self.file, named).map(|target| (target.name, target.linkage)).ok()?,
            Err(_) => (name, Linkage::Visible),
        };
        self.outline.named(name).filter(|item| item.kind == ItemKind::Definition)?;
        Some((self.span(self.outline.ranges[index].clone()), symbol(self.db, self.file, name, linkage)))
    }

    /// The asm template that holds byte `offset`, with each escape written out and padded to its old length.
    pub fn template_at(self, offset: u32) -> Option<EmbeddedPtx> {
        let index = self.token_at(offset)?;
        let is_flag = |word: &&str| matches!(*word, "sideeffect" | "alignstack" | "inteldialect" | "unwind");
        let mut before = self.outline.tokens[..index].iter().rev().map(|token| token.text.as_str());
        before.find(|word| !is_flag(word)).filter(|&word| word == "asm")?;
        let rest = self.outline.text_of(index..index + 1).strip_prefix('"')?;
        let (inside, start) = (rest.strip_suffix('"').unwrap_or(rest), self.outline.ranges[index].start + 1);
        let mut code = vec![b' '; inside.len()];
        unescape(inside).filter(|(_, byte)| byte.is_ascii()).for_each(|(at, byte)| code[at] = byte);
        let code = String::from_utf8_lossy(&code).replace("$$", " $");
        (start..=start + inside.len() as u32).contains(&offset).then_some(EmbeddedPtx { start, code, arch: None })
    }
}
