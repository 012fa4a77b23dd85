//! What would go wrong if a name were replaced.

use ptxlens_ir::names::{Certainty, Obstacle, Renaming};
use ptxlens_source::Name;

use super::definitions::{self, Definition, Role};
use super::resolve::Reader;
use crate::positions;
use crate::syntax::lex::{self, TokenKind};
use crate::syntax::{self, literal};

pub fn bad_name(name: &str) -> Option<Obstacle> {
    let is_plain = matches!(lex::lex(name)[..], [only, _] if only.kind == TokenKind::Identifier && only.text == name);
    let cause = format!("`{name}` is not a name that Zig allows");
    (!is_plain || syntax::primitive(name)).then_some(Obstacle { cause, at: None, is_doubt: false })
}

/// Zig lets no name hide another, so any overlap of two scopes is a clash.
fn clashes(a: &Definition, b: &Definition) -> bool {
    let container = |each: &Definition| match each.role {
        Role::Declaration => each.item.parent,
        Role::Field(index) | Role::Enumerator(index) => Some((each.item, index)),
        _ => None,
    };
    let overlap = a.scope.start.max(b.scope.start) < a.scope.end.min(b.scope.end);
    overlap && (a.role == Role::Label) == (b.role == Role::Label)
        || container(a).is_some() && container(a) == container(b)
        || (a.role, b.role) == (Role::Error, Role::Error)
}

impl Reader<'_> {
    pub fn obstacles(&self, renaming: &Renaming<'_>) -> Vec<Obstacle> {
        let Some(view) = renaming.views.first() else { return Vec::new() };
        let (name, own, mut found) = (Name::from(view.name.as_str()), definitions::of(self.db, self.file), Vec::new());
        let mut refuse = |cause: String, range, is_doubt| {
            found.push(Obstacle { cause, at: Some(positions::span(self.file, range)), is_doubt })
        };
        let is_renamed = |each: &&Definition| {
            renaming
                .views
                .iter()
                .any(|view| view.declarations.contains(&positions::span(self.file, each.range.clone())))
        };
        for renamed in own.named(name).filter(is_renamed) {
            let others = renaming.new_name.into_iter().flat_map(|new| own.named(new.into()));
            for other in others.filter(|other| clashes(renamed, other)) {
                refuse(format!("`{}` is already declared", other.name.name), other.range.clone(), false);
            }
        }
        for (index, token) in (0..).zip(&self.parsed.tokens) {
            let spells_it = || {
                literal::string(&self.parsed.text, &[*token])
                    .is_some_and(|text| text.iter().map(|each| each.0).eq(name.bytes()))
            };
            let is_reflection = token.kind == TokenKind::String && self.near(index, -1).is(",") && !view.is_local;
            if is_reflection && spells_it() {
                refuse(format!("`{name}` may be named by a string"), token.start..token.end, false);
            }
            let Some(mention) = (token.text == name)
                .then(|| self.mention(index))
                .flatten()
                .filter(|each| each.means_any(renaming.views))
            else {
                continue;
            };
            if mention.certainty != Certainty::Resolved {
                refuse(format!("it cannot be told which `{name}` is meant"), token.start..token.end, true);
            }
        }
        found
    }
}
