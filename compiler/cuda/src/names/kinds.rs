//! What sort of thing a target is.

use ptxlens_ir::Space;
use ptxlens_ir::names::NameKind;

use super::reading::{Holder, Local, Target};
use crate::outline::{Decl, DeclKind, Flags};
use crate::sema::{Sema, space_of};

pub fn is_value(kind: NameKind) -> bool {
    use NameKind::*;
    matches!(kind, Variable | Parameter | ConstantParameter | Field | Enumerator) || is_function(kind)
}

pub fn is_function(kind: NameKind) -> bool {
    matches!(kind, NameKind::Function | NameKind::Method | NameKind::Kernel)
}

impl<'db> Sema<'db> {
    pub(super) fn local_of(self, target: Target) -> Option<&'db Local> {
        if let Target::Local(decl, at) = target { self.reading(decl).local_at(at) } else { None }
    }

    pub(super) fn kind_of_decl(self, decl: &Decl) -> NameKind {
        match decl.kind {
            DeclKind::Namespace(_) | DeclKind::NamespaceAlias | DeclKind::UsingDirective => NameKind::Namespace,
            DeclKind::Alias | DeclKind::Typedef | DeclKind::UsingDeclaration | DeclKind::Concept => NameKind::Alias,
            DeclKind::Class | DeclKind::Broken if decl.is(Flags::CLASS_KEY) => NameKind::Class,
            DeclKind::Class | DeclKind::Broken => NameKind::Struct,
            DeclKind::Enum => NameKind::Enum,
            DeclKind::Enumerator { .. } => NameKind::Enumerator,
            DeclKind::Function if decl.is(Flags::GLOBAL) => NameKind::Kernel,
            DeclKind::Function if matches!(self.home(decl.id), Holder::Class(_)) => NameKind::Method,
            DeclKind::Function => NameKind::Function,
            DeclKind::Variable | DeclKind::StaticAssert => NameKind::Variable,
            DeclKind::Field => NameKind::Field,
        }
    }

    pub(super) fn kind_of(self, target: Target) -> NameKind {
        match target {
            Target::Local(..) => self.local_of(target).map_or(NameKind::Variable, |local| local.kind),
            Target::Decl(id) => self.kind_of_decl(self.decl(id)),
            Target::Namespace(_) => NameKind::Namespace,
        }
    }

    /// The space that a variable is declared to be in.
    pub(super) fn declared_space(self, target: Target) -> Option<Space> {
        let flags = match target {
            Target::Local(..) => self.local_of(target)?.flags,
            Target::Decl(id) => self.decl(id).attributes.flags,
            Target::Namespace(_) => return None,
        };
        (self.kind_of(target) == NameKind::Variable && flags.intersects(Flags::DEVICE_STORAGE)).then(|| space_of(flags))
    }

    pub(super) fn is_readonly(self, target: Target) -> bool {
        match target {
            Target::Local(..) => self.local_of(target).is_some_and(|local| local.is_readonly),
            Target::Decl(id) => match self.decl(id).kind {
                DeclKind::Variable | DeclKind::Field => self.head(id).is_readonly,
                kind => matches!(kind, DeclKind::Enumerator { .. }),
            },
            Target::Namespace(_) => false,
        }
    }

    pub(super) fn is_builtin_target(self, target: Target) -> bool {
        match target {
            Target::Local(id, _) | Target::Decl(id) => self.decl(id).builtin,
            Target::Namespace(namespace) => namespace
                .split()
                .and_then(|(parent, name)| self.visible(parent, name, None).first())
                .is_none_or(|&first| self.decl(first).builtin),
        }
    }
}
