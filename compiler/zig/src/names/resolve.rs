//! What a name in a file means. A bare name is found in the text; one after a dot needs the analyser.

use ptxlens_ir::names::{Certainty, NameKind};
use ptxlens_source::{Db, Name, Unit};

use super::definitions::{self, Definition, Role};
use crate::model::{Const, Convention, Data, Instance, Type, TypeKind};
use crate::sema::observer::{self, Observation, Seen};
use crate::sema::queries;
use crate::sema::symbol::SymbolKey;
use crate::syntax::lex::{Token, TokenKind};
use crate::syntax::tree::{ContainerKind, ItemKind, PointerSize};
use crate::syntax::{self, FileId, ItemId, ParsedFile};
use crate::{files, module};

/// Of one generic function. More would seldom tell anything new.
const MOST_INSTANCES_READ: usize = 8;

#[derive(Clone, Copy)]
pub struct Reader<'db> {
    pub db: &'db dyn Db,
    pub unit: Unit,
    pub file: FileId,
    pub parsed: &'db ParsedFile,
}

pub struct Meaning<'db> {
    pub definitions: Vec<&'db Definition>,
    pub certainty: Certainty,
}

impl<'db> Reader<'db> {
    pub fn new(db: &'db dyn Db, unit: Unit, file: FileId) -> Self {
        Self { db, unit, file, parsed: syntax::parsed(db, file) }
    }

    /// The token that is `step` from another, or else the file's last.
    pub fn near(&self, index: u32, step: i32) -> Token {
        let tokens = &self.parsed.tokens;
        *index
            .checked_add_signed(step)
            .and_then(|index| tokens.get(index as usize))
            .unwrap_or(&tokens[tokens.len() - 1])
    }

    /// What the analyser saw in an item, on its own and in the instances that kernels reach.
    pub fn observations(&self, item: ItemId) -> impl Iterator<Item = &'db Observation> + use<'db> {
        let Self { db, unit, .. } = *self;
        let general = observer::in_general(db, item).map(|decl| Instance { decl, arguments: Vec::new() });
        let reached = module::instances(db, unit).get(&item).into_iter().flatten().take(MOST_INSTANCES_READ);
        let reached = reached.filter_map(|&symbol| match SymbolKey::of(symbol)? {
            SymbolKey::Function(instance, ..) => Some(instance.clone()),
            _ => None,
        });
        general.into_iter().chain(reached).flat_map(move |instance| observer::observations(db, unit, instance))
    }

    /// Where the name after the dot at `index` is looked up, whether or not it is there yet.
    pub fn seen_after_dot(&self, index: u32) -> Vec<Seen> {
        let Some((item, position)) = self.parsed.owner_of(index) else { return Vec::new() };
        let mut found = Vec::new();
        for Observation { at, seen } in self.observations(item.syntax.id) {
            let is_lookup = !matches!(seen, Seen::Declared { .. });
            if at.start == position + 1 && at.end <= position + 2 && is_lookup && !found.contains(seen) {
                found.push(seen.clone());
            }
        }
        if found.is_empty() {
            found.extend(self.namespace_before(index).map(Seen::Static));
        }
        found
    }

    /// In code that is not analysed, `a.b.` can still be followed through constants.
    fn namespace_before(&self, dot: u32) -> Option<Type> {
        let steps = (0..)
            .take_while(|step| self.near(dot, -2 * step).is(".") && self.near(dot, -2 * step - 1).is_name())
            .count() as i32;
        let first = Some(self.near(dot, 1 - 2 * steps)).filter(|_| steps > 0 && !self.near(dot, -2 * steps).is("."))?;
        let mut namespace =
            self.type_named(definitions::of(self.db, self.file).visible(first.text, first.start, false)?)?;
        for step in (0..steps - 1).rev() {
            let name = self.near(dot, -2 * step - 1).text;
            namespace = self
                .type_named(self.members(&Seen::Static(namespace)).into_iter().find(|each| each.name.name == name)?)?;
        }
        Some(namespace)
    }

    /// The value of a container's constant or function.
    pub fn value(&self, definition: &Definition) -> Option<&'db Const> {
        let item = definition.item.syntax(self.db).filter(|_| definition.role == Role::Declaration)?;
        if matches!(&item.kind, ItemKind::Variable(variable, _) if !variable.is_const) {
            return None;
        }
        queries::value(self.db, self.unit, observer::in_general(self.db, definition.item)?).outcome.as_ref().ok()
    }

    pub fn type_named(&self, definition: &Definition) -> Option<Type> {
        if let Data::Type(ty) = self.value(definition)?.data { Some(ty) } else { None }
    }

    /// The function that a declaration is, or is another name of.
    pub fn function_named(&self, definition: &Definition) -> Option<ItemId> {
        match &definition.item.syntax(self.db).filter(|_| definition.role == Role::Declaration)?.kind {
            ItemKind::Function(..) => Some(definition.item),
            _ if let Data::Function(decl) = self.value(definition)?.data => Some(decl.item),
            _ => None,
        }
    }

    /// The fields and declarations that can follow a dot.
    pub fn members(&self, seen: &Seen) -> Vec<&'db Definition> {
        let Some(declared) = looked_in(seen).and_then(Type::as_declared) else { return Vec::new() };
        let has_fields = match seen {
            Seen::Static(_) => matches!(declared.kind, ContainerKind::Enum | ContainerKind::Union),
            _ => declared.kind != ContainerKind::Enum,
        };
        let is_member = |definition: &&Definition| match definition.role {
            Role::Field(index) | Role::Enumerator(index) => {
                has_fields && (definition.item, index) == (declared.item, declared.index)
            }
            Role::Declaration if definition.item.parent == Some((declared.item, declared.index)) => match seen {
                Seen::Member(_) => self.function_named(definition).is_some(),
                _ => matches!(seen, Seen::Static(_)),
            },
            _ => false,
        };
        definitions::of(self.db, declared.item.file).all.iter().filter(is_member).collect()
    }

    /// `None` for a token that is no name of the user's or the library's.
    pub fn meaning(&self, index: u32) -> Option<Meaning<'db>> {
        let (token, own) = (self.near(index, 0), definitions::of(self.db, self.file));
        let (before, earlier) = (self.near(index, -1), self.near(index, -2));
        let is_operand = before.is("[") && self.near(index, 1).is("]") && self.near(index, 2).kind == TokenKind::String;
        if !token.is_name() || is_operand {
            return None;
        }
        let declared = own.named(token.text).find(|each| each.range.start == token.start);
        let definitions = match declared {
            _ if before.is(".") && earlier.is("error") => self.everywhere(token.text, |role| role == Role::Error),
            Some(Definition { role: Role::Error, .. }) => self.everywhere(token.text, |role| role == Role::Error),
            Some(definition) => vec![definition],
            None if before.is(".") => return Some(self.member(index, token.text)),
            None if token.kind == TokenKind::Identifier && syntax::primitive(&token.text) => return None,
            None => Vec::from_iter(own.visible(
                token.text,
                token.start,
                before.is(":") && (earlier.is("break") || earlier.is("continue")),
            )),
        };
        Some(Meaning { definitions, certainty: Certainty::Resolved })
    }

    fn member(&self, index: u32, name: Name) -> Meaning<'db> {
        let seen = self.seen_after_dot(index - 1);
        let mut definitions: Vec<_> =
            seen.iter().flat_map(|seen| self.members(seen)).filter(|each| each.name.name == name).collect();
        definitions.dedup();
        // The tag that a union makes for itself has no declaration, and a literal's type may be another's later.
        let is_known = |seen: &Seen| looked_in(seen).is_some_and(|ty| !matches!(*ty, TypeKind::Anonymous(_)));
        if !seen.is_empty() && seen.iter().all(is_known) {
            return Meaning { definitions, certainty: Certainty::Resolved };
        }
        let definitions =
            self.everywhere(name, |role| matches!(role, Role::Declaration | Role::Field(_) | Role::Enumerator(_)));
        let is_own_tag =
            matches!(seen[..], [Seen::Static(tag)] if tag.is(ContainerKind::Enum)) && definitions.len() == 1;
        Meaning { definitions, certainty: if is_own_tag { Certainty::Resolved } else { Certainty::Candidates } }
    }

    fn everywhere(&self, name: Name, is_wanted: impl Fn(Role) -> bool) -> Vec<&'db Definition> {
        let named = files::all(self.db, self.unit).iter().flat_map(|&file| definitions::of(self.db, file).named(name));
        named.filter(|each| is_wanted(each.role)).collect()
    }

    pub fn kind(&self, definition: &Definition) -> NameKind {
        match definition.role {
            Role::Declaration => self.declaration_kind(definition),
            Role::Field(_) => NameKind::Field,
            Role::Enumerator(_) | Role::Error => NameKind::Enumerator,
            Role::Local { .. } => NameKind::Variable,
            Role::Parameter { is_type: true, .. } => NameKind::TypeParameter,
            Role::Parameter { is_comptime: true, .. } => NameKind::ConstantParameter,
            Role::Parameter { .. } => NameKind::Parameter,
            Role::Label => NameKind::Label,
        }
    }

    fn declaration_kind(&self, definition: &Definition) -> NameKind {
        let value = self.value(definition);
        match value.map(|value| (&*value.ty, &value.data)) {
            Some((TypeKind::Function(function), _)) if function.convention == Convention::Kernel => NameKind::Kernel,
            Some((_, Data::Type(ty))) if ty.is(ContainerKind::Enum) || ty.is_errors() => NameKind::Enum,
            Some((_, Data::Type(ty))) if ty.as_declared().is_some_and(|own| own.parent.is_none()) => {
                NameKind::Namespace
            }
            Some((_, Data::Type(ty))) => {
                if ty.container().is_some() {
                    NameKind::Struct
                } else {
                    NameKind::Alias
                }
            }
            _ if self.function_named(definition).is_some() => NameKind::Function,
            _ => NameKind::Variable,
        }
    }
}

/// The type whose members follow the dot, which goes through one pointer unasked.
pub fn looked_in(seen: &Seen) -> Option<Type> {
    match *seen {
        Seen::Member(ty) => {
            Some(ty.as_pointer().filter(|own| own.size == PointerSize::One).map_or(ty, |own| own.pointee))
        }
        Seen::Static(ty) | Seen::Field(ty) => Some(ty),
        Seen::Declared { .. } => None,
    }
}
