//! Splits a file into its top-level items. Everything else reads one item's tokens, which hold no positions, so an edit
//! reaches only the item that it is in.

use std::ops::Range;
use std::sync::Arc;

use internment::Intern;
use ptxlens_source::{Contents, Db, Handle, Name, Part, Site, SourceFile};
use rustc_hash::FxHashMap;

use crate::lex::{self, Kind, Token};

/// What an item defines, such as `@f`, `%T`, `#0` or `!1`, and how many items before it claim the same. One that
/// defines nothing has an empty name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemId {
    pub name: Name,
    pub ordinal: u32,
}

impl ItemId {
    pub fn named(name: Name) -> Self {
        Self { name, ordinal: 0 }
    }

    pub fn handle(self) -> Handle {
        Handle::new(Intern::new(self).as_ref())
    }

    pub fn of(handle: Handle) -> Option<Self> {
        handle.get().copied()
    }

    pub fn site(self, tokens: Range<usize>) -> Site {
        let (start, end) = (tokens.start as u32, tokens.end as u32);
        Site { item: self.handle(), start, end, part: Part::Whole, builtin: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Definition,
    Declaration,
    /// A variable or an alias.
    Global,
    Type,
    Attributes,
    Metadata,
    /// The target, a comdat and so on, or text that is nothing.
    Other,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Item {
    pub id: ItemId,
    pub kind: ItemKind,
    /// Among the file's tokens, as is `name_at`.
    pub tokens: Range<usize>,
    pub name_at: Option<usize>,
}

impl Item {
    pub fn site_of(&self, token: usize) -> Site {
        self.id.site(token - self.tokens.start..token + 1 - self.tokens.start)
    }

    pub fn name_site(&self) -> Site {
        self.site_of(self.name_at.unwrap_or(self.tokens.start))
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Outline {
    pub text: Arc<str>,
    pub tokens: Vec<Token>,
    /// The bytes of each token.
    pub ranges: Vec<Range<u32>>,
    pub items: Vec<Item>,
    index: FxHashMap<ItemId, usize>,
}

impl Outline {
    pub fn item(&self, id: ItemId) -> Option<&Item> {
        self.index.get(&id).map(|&index| &self.items[index])
    }

    pub fn named(&self, name: Name) -> Option<&Item> {
        self.item(ItemId::named(name))
    }

    pub fn tokens_of(&self, item: &Item) -> &[Token] {
        &self.tokens[item.tokens.clone()]
    }

    pub fn item_of_token(&self, token: usize) -> Option<&Item> {
        self.items.get(self.items.partition_point(|item| item.tokens.end <= token))
    }

    pub fn bytes_of(&self, tokens: Range<usize>) -> Range<u32> {
        self.ranges[tokens.start].start..self.ranges[tokens.end - 1].end
    }

    pub fn text_of(&self, tokens: Range<usize>) -> &str {
        let Range { start, end } = self.bytes_of(tokens);
        &self.text[start as usize..end as usize]
    }
}

/// No item can start inside another, so this holds however the brackets before it are broken.
fn item_starting(tokens: &[Token]) -> Option<ItemKind> {
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text.as_str());
    Some(match (tokens[0].kind, text(0), text(1)) {
        (Kind::Word, "define", _) => ItemKind::Definition,
        (Kind::Word, "declare", _) => ItemKind::Declaration,
        (Kind::Word, "attributes", _) => ItemKind::Attributes,
        (Kind::Word, "target", "triple" | "datalayout") | (Kind::Word, "source_filename" | "module", _) => {
            ItemKind::Other
        }
        (Kind::Global, _, "=") => ItemKind::Global,
        (Kind::Local, _, "=") if text(2) == "type" => ItemKind::Type,
        (Kind::Metadata, _, "=") => ItemKind::Metadata,
        (Kind::Comdat | Kind::Summary, _, "=") => ItemKind::Other,
        _ => return None,
    })
}

/// A function ends at the line that closes its body, so that stray text after it does not spoil it.
fn item_length(tokens: &[Token], kind: ItemKind) -> usize {
    let (mut depth, mut has_parameters) = (0, false);
    for (index, token) in tokens.iter().enumerate().skip(1) {
        if item_starting(&tokens[index..]).is_some() {
            return index;
        }
        has_parameters |= token.kind == Kind::Global;
        depth += i32::from(token.is("{")) - i32::from(token.is("}"));
        if kind == ItemKind::Definition && has_parameters && depth == 0 && token.is("}") && token.starts_line {
            return index + 1;
        }
    }
    tokens.len()
}

#[salsa::tracked(no_eq)]
pub fn outline(db: &dyn Db, file: SourceFile) -> Outline {
    let Contents::Text(text) = file.contents(db) else { return Outline::default() };
    let (tokens, ranges) = lex::lex(text);
    let (mut items, mut counts, mut start) = (Vec::new(), FxHashMap::<Name, u32>::default(), 0);
    while start < tokens.len() {
        let kind = item_starting(&tokens[start..]).unwrap_or(ItemKind::Other);
        let range = start..start + item_length(&tokens[start..], kind);
        let first_of = |wanted: Kind| range.clone().find(|&index| tokens[index].kind == wanted);
        let name_at = match kind {
            ItemKind::Definition | ItemKind::Declaration => first_of(Kind::Global)
                .filter(|&name| !tokens[start..name].windows(2).any(|pair| pair[0].is("{") && pair[1].starts_line)),
            ItemKind::Attributes => first_of(Kind::Group),
            ItemKind::Other if tokens[start].kind != Kind::Comdat => None,
            _ => Some(start),
        };
        let name = name_at.map_or_else(Name::default, |index| tokens[index].text);
        let ordinal = *counts.entry(name).and_modify(|count| *count += 1).or_default();
        start = range.end;
        items.push(Item { id: ItemId { name, ordinal }, kind, tokens: range, name_at });
    }
    let index = items.iter().enumerate().map(|(index, item)| (item.id, index)).collect();
    Outline { text: text.clone(), tokens, ranges, items, index }
}

/// Empty if there is no such item.
#[salsa::tracked(returns(deref))]
pub fn item_tokens(db: &dyn Db, file: SourceFile, id: ItemId) -> Vec<Token> {
    let outline = outline(db, file);
    outline.item(id).map(|item| outline.tokens_of(item).to_vec()).unwrap_or_default()
}
