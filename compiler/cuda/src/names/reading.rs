//! What each name in one declaration means, as far as scopes and written types tell.
//!
//! The compiler's parser needs every type, so it cannot read a template that has no arguments, a discarded branch or
//! the rest of a statement that failed. A reading needs none, and covers them all. It holds token numbers only, so an
//! edit to one function leaves the readings of the others as they are.

use std::ops::Range;

use ptxlens_ir::names::NameKind;
use ptxlens_source::{Db, Name, Unit};

use super::scopes::Level;
use super::walk::Walker;
use crate::model::{Item, Kind, Type};
use crate::outline::{self, DeclId, Flags, Namespace};
use crate::sema::Sema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Declared by this token of a declaration: a parameter, a template parameter, or anything in a body.
    Local(DeclId, usize),
    Decl(DeclId),
    Namespace(Namespace),
}

/// What holds the names that may follow `.` or `::`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Holder {
    #[default]
    Unknown,
    Namespace(Namespace),
    /// The definition of a class or enumeration.
    Class(DeclId),
    /// A class template or any of its specialisations.
    Template(DeclId),
    /// A class as the compiler knows it, with its arguments.
    Instance(Item),
    /// A class or enumeration defined at this token of the declaration being read.
    Local(usize),
}

/// As much of a type as finding members needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub holder: Holder,
    /// How many pointers or array bounds are around it.
    pub depth: u8,
}

impl Shape {
    pub fn deeper(self, levels: u8) -> Self {
        Self { depth: self.depth.saturating_add(levels), ..self }
    }

    /// What a pointer or array holds. An overloaded operator could give anything.
    pub fn element(self) -> Self {
        self.depth.checked_sub(1).map_or_else(Self::default, |depth| Self { depth, ..self })
    }

    pub fn members(self) -> Holder {
        if self.depth == 0 { self.holder } else { Holder::Unknown }
    }
}

impl From<Holder> for Shape {
    fn from(holder: Holder) -> Self {
        Self { holder, depth: 0 }
    }
}

impl From<Type> for Shape {
    fn from(ty: Type) -> Self {
        match ty.referent().kind {
            Kind::Pointer(inner) => Shape::from(*inner).deeper(1),
            Kind::Array(array) => Shape::from(array.element).deeper(1),
            Kind::Class(class) => Holder::Instance(class).into(),
            Kind::Enum { item, .. } => Holder::Class(item.decl).into(),
            _ => Shape::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    pub name: Name,
    pub at: usize,
    pub kind: NameKind,
    pub flags: Flags,
    pub is_readonly: bool,
    pub shape: Shape,
    /// The tokens at which its name finds it.
    pub visible: Range<usize>,
    /// How deeply its block is nested.
    pub block: u32,
    /// The token of the local class or enumeration that it is a member of.
    pub owner: Option<usize>,
    pub specifiers: Range<usize>,
    /// With any initialiser.
    pub declarator: Range<usize>,
    /// What a using-declaration or using-directive brings in.
    pub imports: Option<Vec<Target>>,
}

impl Local {
    pub fn new(name: Name, at: usize, kind: NameKind) -> Self {
        Self {
            name,
            at,
            kind,
            flags: Flags::empty(),
            is_readonly: matches!(kind, NameKind::ConstantParameter | NameKind::Enumerator),
            shape: Shape::default(),
            visible: at..usize::MAX,
            block: 0,
            owner: None,
            specifiers: at..at,
            declarator: at..at.saturating_add(1),
            imports: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Declaration,
    /// Looked up in the scopes around it.
    Bare,
    /// After `.`, `->` or `::`.
    Member(Holder),
    Label,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Use {
    pub at: usize,
    pub role: Role,
    /// Empty if nothing was found. Several for overloads, and for the members of a template's specialisations.
    pub targets: Vec<Target>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// By token.
    pub uses: Vec<Use>,
    pub locals: Vec<Local>,
    /// The scopes around the declaration, innermost first.
    pub outer: Vec<Level>,
    /// What its qualifier names.
    pub qualifier: Holder,
    /// Of the variable, the alias or the function's result.
    pub shape: Shape,
    pub is_readonly: bool,
    pub specifiers_end: usize,
    /// Each base, and whether it is written with a template parameter.
    pub bases: Vec<(Holder, bool)>,
    /// The tokens of each of a function's parameters, and where its default starts.
    pub parameters: Vec<(Range<usize>, usize)>,
}

impl Reading {
    pub fn use_at(&self, token: usize) -> Option<&Use> {
        self.uses.binary_search_by_key(&token, |each| each.at).ok().map(|index| &self.uses[index])
    }

    pub fn local_at(&self, token: usize) -> Option<&Local> {
        self.locals.iter().find(|local| local.at == token)
    }
}

fn unread(_: &dyn Db, _: salsa::Id, _: Unit, _: DeclId) -> Reading {
    Reading::default()
}

/// The reading of the head, as other readings see it. `int n = S<N - 1>::n` looks at itself, and finds nothing.
#[salsa::tracked(cycle_result = unread)]
fn outward_reading(db: &dyn Db, unit: Unit, id: DeclId) -> Reading {
    let decl = outline::decl(db, unit, id);
    crate::with_stack(|| Walker::read(Sema::new(db, unit), decl, &decl.head))
}

/// No reading depends on this one, so it is whole even where the outward one is in a cycle.
#[salsa::tracked]
fn head_reading(db: &dyn Db, unit: Unit, id: DeclId) -> Reading {
    let decl = outline::decl(db, unit, id);
    Walker::read(Sema::new(db, unit), decl, &decl.head)
}

#[salsa::tracked]
fn body_reading(db: &dyn Db, unit: Unit, id: DeclId) -> Reading {
    Walker::read(Sema::new(db, unit), outline::decl(db, unit, id), outline::all_tokens(db, unit, id))
}

impl<'db> Sema<'db> {
    pub(super) fn outward(self, id: DeclId) -> &'db Reading {
        outward_reading(self.db, self.unit, id)
    }

    /// The reading without any body.
    pub(super) fn head(self, id: DeclId) -> &'db Reading {
        head_reading(self.db, self.unit, id)
    }

    /// A class's members have readings of their own.
    pub(super) fn reading(self, id: DeclId) -> &'db Reading {
        let decl = self.decl(id);
        let has_body = decl.kind == outline::DeclKind::Function && decl.is(Flags::DEFINED);
        if has_body { body_reading(self.db, self.unit, id) } else { self.head(id) }
    }
}
