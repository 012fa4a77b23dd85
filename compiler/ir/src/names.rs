//! What an editor asks of a source language about names. The answers are plain data, with byte offsets.

use std::ops::Range;
use std::path::Path;

use ptxlens_source::{Db, Span, Unit};

pub use crate::Space;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NameKind {
    Namespace,
    Struct,
    Class,
    Enum,
    Enumerator,
    Alias,
    TypeParameter,
    /// A parameter whose value is given at compile time.
    ConstantParameter,
    Kernel,
    Function,
    Method,
    Field,
    Variable,
    Parameter,
    Label,
    Macro,
    Keyword,
}

/// Something that has a name, as one unit knows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entity {
    pub name: String,
    pub kind: NameKind,
    /// Where its name is written in each declaration in the user's files, definitions included.
    pub declarations: Vec<Span>,
    pub definitions: Vec<Span>,
    /// What a linker would match it by, if other units can declare it for themselves.
    pub link_key: Option<String>,
    pub is_builtin: bool,
    /// Only the code of one declaration can name it.
    pub is_local: bool,
}

impl Entity {
    /// Whether two views, perhaps from different units, are of one thing. Two programs may each define a `main`.
    pub fn is(&self, other: &Entity) -> bool {
        let is_linked = self.link_key.is_some()
            && self.link_key == other.link_key
            && (self.is_builtin || self.definitions.is_empty() || other.definitions.is_empty());
        self.name == other.name && is_linked || self.shares_declaration(other)
    }

    pub fn shares_declaration(&self, other: &Entity) -> bool {
        self.name == other.name && self.declarations.iter().any(|span| other.declarations.contains(span))
    }
}

/// One spelling of a name in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub span: Span,
    /// Several where a macro or template gives it several meanings, or where it cannot be told which is meant.
    pub entities: Vec<Entity>,
    pub certainty: Certainty,
    pub is_written_to: bool,
    /// It is in a macro's body, to which other units may give other meanings.
    pub is_in_macro: bool,
}

impl Mention {
    pub fn means_any(&self, wanted: &[Entity]) -> bool {
        self.entities.iter().any(|entity| wanted.iter().any(|wanted| wanted.is(entity)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It means each of the entities somewhere.
    Resolved,
    /// It is compiled, but the entities are only what it could mean.
    Candidates,
    /// It is not compiled, and the entities are what it would probably mean.
    NotCompiled,
}

pub struct Renaming<'a> {
    /// Each unit's view of what is renamed.
    pub views: &'a [Entity],
    /// `None` to ask only whether any new name would do.
    pub new_name: Option<&'a str>,
}

/// A reason not to rename.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// A sentence to which " at" and a place can be added.
    pub cause: String,
    pub at: Option<Span>,
    /// It says only that this unit cannot tell what is meant there, which another unit may.
    pub is_doubt: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub name: String,
    pub kind: NameKind,
    /// Its declaration, on one line.
    pub detail: String,
    /// Lower for what is declared nearer.
    pub distance: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overload {
    pub label: String,
    /// Bytes of `label`.
    pub parameters: Vec<Range<usize>>,
    pub active_parameter: Option<usize>,
    pub comment: Option<String>,
}

/// The call that the cursor is in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallHelp {
    pub overloads: Vec<Overload>,
    pub active: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    pub span: Span,
    /// The language of `code`, as Markdown names it.
    pub language: &'static str,
    pub code: String,
    pub comment: Option<String>,
    pub layouts: Vec<TypeLayout>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeLayout {
    pub name: String,
    pub size: u64,
    pub align: u32,
    /// By offset.
    pub parts: Vec<LayoutPart>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayoutPart {
    pub offset: u64,
    pub size: u64,
    /// For a bit-field, which bits of those bytes.
    pub bits: Option<Range<u32>>,
    /// The field or base with its type. `None` for padding.
    pub declaration: Option<String>,
}

/// What a name in a file is, for colouring it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Classified {
    pub range: Range<u32>,
    pub kind: NameKind,
    /// The space that a variable is declared in.
    pub space: Option<Space>,
    pub is_declaration: bool,
    pub is_readonly: bool,
    pub is_builtin: bool,
}

/// An entry of a file's outline. Entries nest as their ranges do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declared {
    pub name: String,
    pub kind: NameKind,
    pub detail: String,
    pub range: Range<u32>,
    pub name_range: Range<u32>,
}

/// A source language's knowledge of names. `path` is the unit's own file, or one that it includes.
pub trait Names: Sync {
    fn mention_at(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<Mention>;

    /// Every spelling of `name` in the unit's files, or in the one given.
    fn mentions(&self, db: &dyn Db, unit: Unit, name: &str, only_in: Option<&Path>) -> Vec<Mention>;

    /// The start of the file that the line at `offset` includes.
    fn included_at(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<Span>;

    /// What would go wrong in this unit if each mention of the entity were replaced.
    fn obstacles(&self, db: &dyn Db, unit: Unit, renaming: &Renaming<'_>) -> Vec<Obstacle>;

    fn completions(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Vec<Completion>;

    fn call_help(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<CallHelp>;

    fn describe(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<Description>;

    /// In the order of the text.
    fn classify(&self, db: &dyn Db, unit: Unit, path: &Path) -> Vec<Classified>;

    /// The text that conditional compilation leaves out, in order.
    fn inactive(&self, db: &dyn Db, unit: Unit, path: &Path) -> Vec<Range<u32>>;

    fn outline(&self, db: &dyn Db, unit: Unit, path: &Path) -> Vec<Declared>;
}
