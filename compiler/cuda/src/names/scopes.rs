//! Lookup by declaration rather than by instantiation, so that it works in a template that has no arguments.

use ptxlens_source::{Db, Name, Unit};

use super::reading::{Holder, Local, Shape, Target};
use crate::model::{Binding, Scope};
use crate::outline::{self, Decl, DeclId, DeclKind, Flags, Namespace, Parent, names};
use crate::sema::{Found, Res, Sema, Wanted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// The locals of the block at this depth.
    Block(u32),
    Class(DeclId),
    /// The template parameters of a class.
    Parameters(DeclId),
    /// A namespace and all around it.
    Namespaces(Namespace),
}

/// A point in a declaration, and the scopes that are open there.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub cx: Sema<'a>,
    pub decl: DeclId,
    pub locals: &'a [Local],
    pub outer: &'a [Level],
    pub at: usize,
}

/// Every declaration of `name` outside all bodies.
#[salsa::tracked(returns(deref))]
fn namesakes(db: &dyn Db, unit: Unit, name: Name) -> Vec<DeclId> {
    let own = outline::outline(db, unit).entries.iter().map(|entry| entry.decl.id).filter(|id| id.name == name);
    outline::library(db, unit).namesakes(db, name).chain(own).collect()
}

impl<'a> Place<'a> {
    pub fn new(cx: Sema<'a>, decl: DeclId, at: usize) -> Self {
        let reading = cx.reading(decl);
        Self { cx, decl, locals: &reading.locals, outer: &reading.outer, at }
    }

    /// Innermost first.
    pub fn visible(self) -> impl Iterator<Item = &'a Local> {
        self.locals.iter().rev().filter(move |local| local.visible.contains(&self.at))
    }

    pub fn levels(self) -> Vec<Level> {
        let deepest = self.visible().map(|local| local.block).max().unwrap_or(0);
        (0..=deepest).rev().map(Level::Block).chain(self.outer.iter().copied()).collect()
    }

    fn targets_of(self, local: &Local) -> Vec<Target> {
        local.imports.clone().unwrap_or_else(|| vec![Target::Local(self.decl, local.at)])
    }

    pub fn lookup(self, name: Name, wanted: Wanted) -> Vec<Target> {
        let is_wanted = |local: &&Local| wanted == Wanted::Anything || !super::kinds::is_value(local.kind);
        if let Some(local) = self.visible().filter(|local| local.name == name).find(is_wanted) {
            return self.targets_of(local);
        }
        let mut found = self.outer.iter().map(|&level| self.find(level, name, wanted));
        found.find(|targets| !targets.is_empty()).unwrap_or_default()
    }

    pub fn find(self, level: Level, name: Name, wanted: Wanted) -> Vec<Target> {
        match level {
            Level::Block(depth) => {
                let found = self.visible().find(|local| local.name == name && local.block == depth);
                found.map(|local| self.targets_of(local)).unwrap_or_default()
            }
            Level::Class(class) => self.cx.class_members(class, name, wanted, false, &mut Vec::new()),
            Level::Parameters(class) => {
                Vec::from_iter(parameter_token(self.cx.decl(class), name).map(|at| Target::Local(class, at)))
            }
            Level::Namespaces(namespace) => {
                let scope = Scope::Namespace(namespace);
                self.cx.targets(self.cx.lookup(scope, name, wanted, self.decl, self.used_namespaces()))
            }
        }
    }

    pub fn used_namespaces(self) -> Vec<Namespace> {
        let directives = self.visible().filter(|local| local.name == names::using_directive());
        let mut used = Vec::new();
        for target in directives.flat_map(|local| local.imports.iter().flatten()) {
            if let Holder::Namespace(namespace) = self.shape_of(*target).holder {
                let binding = [(names::using_directive(), Binding::Namespace(namespace))];
                self.cx.find_binding(&binding, names::anonymous(), Wanted::Anything, &mut used);
            }
        }
        used
    }

    pub fn member(self, holder: Holder, name: Name, wanted: Wanted) -> Vec<Target> {
        if let Holder::Local(class) = holder {
            let members = self.locals.iter().filter(|local| local.owner == Some(class) && local.name == name);
            return members.map(|local| Target::Local(self.decl, local.at)).collect();
        }
        self.cx.members_named(holder, name, wanted, &mut Vec::new())
    }

    pub fn local(self, target: Target) -> Option<&'a Local> {
        match target {
            Target::Local(decl, at) if decl == self.decl => self.locals.iter().rev().find(|local| local.at == at),
            _ => None,
        }
    }

    /// Of a value, a type, or a function's result.
    pub fn shape_of(self, target: Target) -> Shape {
        match target {
            Target::Local(..) => self.local(target).map(|local| local.shape).unwrap_or_default(),
            Target::Namespace(namespace) => Holder::Namespace(namespace).into(),
            Target::Decl(id) => match self.cx.decl(id).kind {
                DeclKind::Class | DeclKind::Enum | DeclKind::Broken => self.cx.holder_of_class(id).into(),
                _ => Some(self.cx.outward(id).shape)
                    .filter(|shape| !matches!(shape.holder, Holder::Local(_)))
                    .unwrap_or_default(),
            },
        }
    }
}

/// The token that declares the template parameter `name`.
pub fn parameter_token(decl: &Decl, name: Name) -> Option<usize> {
    let all = || decl.templates.iter().flatten();
    let param = all().find(|param| param.name == name)?;
    let next = all().map(|other| other.start).find(|&start| start > param.start);
    let end = param.default.or(next).unwrap_or(decl.start).min(decl.head.len());
    (param.start..end).rev().find(|&at| decl.head[at].text == name)
}

impl<'db> Sema<'db> {
    pub(super) fn namesakes(self, name: Name) -> &'db [DeclId] {
        namesakes(self.db, self.unit, name)
    }

    pub(super) fn target_of(self, id: DeclId) -> Target {
        if let DeclKind::Namespace(namespace) = self.decl(id).kind {
            Target::Namespace(namespace)
        } else {
            Target::Decl(id)
        }
    }

    fn targets(self, found: Res<Found>) -> Vec<Target> {
        let Ok(Found::Items(items)) = found else { return Vec::new() };
        items.into_iter().map(|item| self.target_of(item.decl)).collect()
    }

    /// The class or namespace that the declaration adds a name to.
    pub(super) fn home(self, id: DeclId) -> Holder {
        let decl = self.decl(id);
        match id.parent {
            _ if decl.is(Flags::QUALIFIED) => self.outward(id).qualifier,
            Parent::Member(_) if decl.is(Flags::FRIEND) => Holder::Namespace(lexical_namespace(id)),
            Parent::Member(class) => Holder::Class(class),
            Parent::Namespace(namespace) => Holder::Namespace(namespace),
            Parent::Local(..) => Holder::Unknown,
        }
    }

    /// The declarations of the same name in the same scope, wherever they are written, in order.
    pub(super) fn siblings(self, id: DeclId) -> Vec<DeclId> {
        let home = self.home(id);
        if id.name.is_empty() || home == Holder::Unknown {
            return vec![id];
        }
        self.namesakes(id.name).iter().copied().filter(|&other| other == id || self.home(other) == home).collect()
    }

    /// A class's definition, and those of its specialisations.
    pub(super) fn class_definitions(self, id: DeclId) -> Vec<DeclId> {
        let defines = |decl: &Decl| {
            matches!(decl.kind, DeclKind::Class | DeclKind::Enum | DeclKind::Broken) && decl.is(Flags::DEFINED)
        };
        self.siblings(id).into_iter().filter(|&other| defines(self.decl(other))).collect()
    }

    fn holder_of_class(self, id: DeclId) -> Holder {
        match self.class_definitions(id)[..] {
            [] => Holder::Unknown,
            [only] => Holder::Class(only),
            _ => Holder::Template(id),
        }
    }

    /// The scopes that code in `holder` sees.
    pub(super) fn levels_in(self, mut holder: Holder, fallback: Namespace) -> Vec<Level> {
        let mut levels = Vec::new();
        while let Holder::Class(class) = holder
            && !levels.contains(&Level::Class(class))
        {
            levels.extend([Level::Class(class), Level::Parameters(class)]);
            holder = self.home(class);
        }
        levels.push(Level::Namespaces(if let Holder::Namespace(namespace) = holder { namespace } else { fallback }));
        levels
    }

    /// The definitions whose members `holder` may have.
    pub(super) fn classes_of(self, holder: Holder) -> Vec<DeclId> {
        match holder {
            Holder::Class(class) => vec![class],
            Holder::Template(template) => self.class_definitions(template),
            Holder::Instance(class) => Vec::from_iter(self.definition(class).map(|definition| definition.decl)),
            Holder::Unknown | Holder::Namespace(_) | Holder::Local(_) => Vec::new(),
        }
    }

    pub(super) fn members_named(
        self,
        holder: Holder,
        name: Name,
        wanted: Wanted,
        seen: &mut Vec<DeclId>,
    ) -> Vec<Target> {
        match holder {
            Holder::Namespace(namespace) => self.targets(self.qualified_lookup(namespace, name, wanted, None)),
            Holder::Instance(class) => self.targets(self.member_lookup(class, name, wanted, true)),
            _ => {
                let classes = self.classes_of(holder).into_iter();
                classes.flat_map(|class| self.class_members(class, name, wanted, true, seen)).collect()
            }
        }
    }

    /// The named members, with those of anonymous structs and unions.
    pub(super) fn own_declarations(self, class: DeclId) -> Vec<&'db Decl> {
        let mut found = Vec::new();
        for member in self.decl(class).members.iter().map(|&id| self.decl(id)) {
            match member.defined_type {
                Some(inner) if member.id.name.is_empty() => found.extend(self.own_declarations(inner)),
                _ if member.is(Flags::FRIEND | Flags::ELABORATION) => {}
                _ => found.push(member),
            }
        }
        found
    }

    fn class_members(
        self,
        class: DeclId,
        name: Name,
        wanted: Wanted,
        qualified: bool,
        seen: &mut Vec<DeclId>,
    ) -> Vec<Target> {
        if seen.contains(&class) {
            return Vec::new();
        }
        seen.push(class);
        let may_declare = |id: &DeclId| id.name == name || id.name.is_empty();
        let own =
            if self.decl(class).members.iter().any(may_declare) { self.own_declarations(class) } else { Vec::new() };
        let mut found = Vec::new();
        for member in own.into_iter().filter(|member| member.id.name == name) {
            match member.kind {
                DeclKind::UsingDeclaration => {
                    found.extend(self.outward(member.id).use_at(member.name_at).iter().flat_map(|used| &used.targets));
                }
                DeclKind::Function | DeclKind::Variable | DeclKind::Field if wanted != Wanted::Anything => {}
                _ => found.push(Target::Decl(member.id)),
            }
        }
        if found.is_empty() && name == class.name {
            found.push(Target::Decl(class));
        }
        if found.is_empty() && self.decl(class).head.len() > self.decl(class).declarator {
            for &(base, _) in self.outward(class).bases.iter().filter(|(_, dependent)| qualified || !dependent) {
                found.extend(crate::with_stack(|| self.members_named(base, name, wanted, seen)));
            }
        }
        found
    }
}

pub fn lexical_namespace(id: DeclId) -> Namespace {
    match id.parent {
        Parent::Namespace(namespace) => namespace,
        Parent::Member(owner) | Parent::Local(owner, _) => lexical_namespace(owner),
    }
}
