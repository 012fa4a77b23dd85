//! From a file's text to its items.

mod assembly;
mod builtins;
mod children;
mod declarations;
mod expressions;
pub mod lex;
pub mod literal;
mod parser;
mod statements;
pub mod tree;

use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use internment::Intern;
use ptxlens_source::{Contents, Db, Finding, Handle, Name, Part, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use self::lex::Token;
use self::parser::{OpenItem, Parser};
use self::tree::{Item, Run};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct FileKey {
    /// For a built-in file, its path in the library.
    pub path: Arc<Path>,
    /// Its path from the unit's folder, which the names of its types and symbols start with.
    pub name: Name,
    pub is_builtin: bool,
}

pub type FileId = Intern<FileKey>;

/// An item is its place among declarations, which most edits leave as it was.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ItemKey {
    pub file: FileId,
    /// The item that holds it, and which of that one's containers does.
    pub parent: Option<(ItemId, u32)>,
    pub name: Name,
    /// How many of its name come before it.
    pub ordinal: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemId(Intern<ItemKey>);

impl Deref for ItemId {
    type Target = ItemKey;

    fn deref(&self) -> &ItemKey {
        &self.0
    }
}

impl ItemId {
    pub fn root(file: FileId) -> Self {
        Self(Intern::new(ItemKey { file, parent: None, name: Name::default(), ordinal: 0 }))
    }

    fn child(self, container: u32, name: Name, ordinal: u32) -> Self {
        Self(Intern::new(ItemKey { file: self.file, parent: Some((self, container)), name, ordinal }))
    }

    pub fn site(self, Run { start, end }: Run) -> Site {
        Site { item: Handle::new(self.0.as_ref()), start, end, part: Part::Whole, builtin: self.file.is_builtin }
    }

    pub fn of(site: Site) -> Option<Self> {
        site.item.get::<ItemKey>().map(|key| Self(Intern::new(key.clone())))
    }

    /// `None` once an edit has removed it.
    pub fn syntax(self, db: &dyn Db) -> Option<&Item> {
        match self.file.is_builtin {
            true => Some(&parsed(db, self.file).item(self)?.syntax),
            false => item_syntax(db, self, ()).as_deref(),
        }
    }
}

/// The declaration of a name in one of an item's containers.
pub fn member(db: &dyn Db, item: ItemId, container: u32, name: Name) -> Option<ItemId> {
    if item.file.is_builtin { find_member(db, item, container, name) } else { user_member(db, item, container, name) }
}

fn find_member(db: &dyn Db, item: ItemId, container: u32, name: Name) -> Option<ItemId> {
    let members = &item.syntax(db)?.containers.get(container as usize)?.members;
    members.iter().copied().find(|member| member.name == name && !name.is_empty())
}

/// So that a new declaration disturbs only the code that names it.
#[salsa::tracked(returns(copy))]
fn user_member(db: &dyn Db, item: ItemId, container: u32, name: Name) -> Option<ItemId> {
    find_member(db, item, container, name)
}

pub struct ParsedItem {
    pub syntax: Arc<Item>,
    /// The index in the file of each of its tokens.
    pub tokens: Vec<u32>,
}

pub struct ParsedFile {
    pub text: Arc<str>,
    pub tokens: Vec<Token>,
    /// In the order that they end, so the file's own is last.
    pub items: Vec<ParsedItem>,
    pub warnings: Vec<Finding>,
    indices: FxHashMap<ItemId, usize>,
}

impl ParsedFile {
    pub fn new(file: FileId, text: Arc<str>) -> Self {
        let (tokens, item) = (lex::lex(&text), OpenItem::new(ItemId::root(file)));
        let (finished, warnings) = Default::default();
        let mut parser = Parser { text: &text, tokens: &tokens, next: 0, item, finished, warnings, depth: 0 };
        parser.file();
        let Parser { finished: items, warnings, .. } = parser;
        let indices = items.iter().enumerate().map(|(index, item)| (item.syntax.id, index)).collect();
        Self { text, tokens, items, warnings, indices }
    }

    pub fn item(&self, id: ItemId) -> Option<&ParsedItem> {
        Some(&self.items[*self.indices.get(&id)?])
    }

    /// The file's tokens from the first of a run to its last. An empty run, which stands for its item, has the name.
    pub fn tokens_of(&self, id: ItemId, mut run: Run) -> Option<&[Token]> {
        let item = self.item(id)?;
        if run == Run::default() {
            run = item.syntax.name.at;
        }
        let last = *item.tokens.get(run.end.checked_sub(1)? as usize)?;
        let first = item.tokens.get(run.start as usize).map_or(last, |&first| first.min(last));
        Some(&self.tokens[first as usize..=last as usize])
    }

    pub fn range(&self, id: ItemId, run: Run) -> Option<Range<u32>> {
        self.tokens_of(id, run).map(|tokens| tokens[0].start..tokens[tokens.len() - 1].end)
    }

    /// All of an item.
    pub fn extent(&self, item: &ParsedItem) -> Option<Range<u32>> {
        self.range(item.syntax.id, Run { start: 0, end: item.tokens.len() as u32 })
    }

    /// The token at a byte, or that ends there. A name wins over what touches it.
    pub fn token_at(&self, offset: u32) -> Option<u32> {
        let first = self.tokens.partition_point(|token| token.end < offset);
        let touching = (first..self.tokens.len()).take(2).filter(|&index| self.tokens[index].start <= offset);
        touching
            .max_by_key(|&index| self.tokens[index].is_name() || self.tokens[index].kind == lex::TokenKind::Builtin)
            .map(|index| index as u32)
    }

    /// The item that a token is in, and its number there.
    pub fn owner_of(&self, token: u32) -> Option<(&ParsedItem, u32)> {
        self.items.iter().find_map(|item| Some((item, item.tokens.binary_search(&token).ok()? as u32)))
    }
}

/// The whole file, positions and all. What reads this runs again on every edit to it.
pub fn parsed(db: &dyn Db, file: FileId) -> &ParsedFile {
    if file.is_builtin { crate::library::parsed(file) } else { parsed_text(db, file, ()) }
}

#[salsa::tracked(no_eq)]
fn parsed_text(db: &dyn Db, file: FileId, _key: ()) -> ParsedFile {
    match db.file(&file.path).contents(db) {
        Contents::Text(text) => ParsedFile::new(file, text.clone()),
        _ => ParsedFile::new(file, "".into()),
    }
}

#[salsa::tracked]
fn item_syntax(db: &dyn Db, id: ItemId, _key: ()) -> Option<Arc<Item>> {
    Some(parsed(db, id.file).item(id)?.syntax.clone())
}

pub const PRIMITIVES: &str = "anyerror anyopaque bool c_char c_int c_long c_longdouble c_longlong c_short c_uint \
    c_ulong c_ulonglong c_ushort comptime_float comptime_int f128 f16 f32 f64 f80 false isize noreturn null true type \
    undefined usize void";

/// Whether a word has a meaning that no declaration gives it.
pub fn primitive(word: &str) -> bool {
    let is_width = |digits: &str| digits.parse::<u16>().is_ok_and(|bits| bits.to_string() == digits);
    static NAMED: LazyLock<FxHashSet<&str>> = LazyLock::new(|| PRIMITIVES.split(' ').collect());
    word == "_" || word.strip_prefix(['i', 'u']).is_some_and(is_width) || NAMED.contains(word)
}
