//! From a use in a reading to the things that it means, each known by its first declaration.

use ptxlens_ir::names::Certainty;
use ptxlens_source::{Db, Name, Unit};

use super::reading::{Holder, Role, Target, Use};
use super::scopes::lexical_namespace;
use crate::lex::Token;
use crate::model::{Item, Scope};
use crate::outline::cursor::Cursor;
use crate::outline::{self, Decl, DeclId, DeclKind, Flags, Parent};
use crate::parse::Fact;
use crate::sema::Sema;

/// All the declarations of what `id` declares, in order. A template's specialisations count as its own.
#[salsa::tracked(returns(deref))]
fn family(db: &dyn Db, unit: Unit, id: DeclId) -> Vec<DeclId> {
    let cx = Sema::new(db, unit);
    let decl = cx.decl(id);
    if decl.kind == DeclKind::Function && decl.builtin {
        return vec![id];
    }
    let is_type = |decl: &Decl| {
        matches!(decl.kind, DeclKind::Class | DeclKind::Enum | DeclKind::Broken | DeclKind::Typedef | DeclKind::Alias)
    };
    let own = if decl.kind == DeclKind::Function { cx.general_form(id) } else { Some(id) };
    let is_same = |other: &Decl| match (decl.kind, other.kind) {
        (DeclKind::Function, DeclKind::Function) if !other.builtin => {
            own.zip(cx.general_form(other.id)).is_some_and(|(own, other)| cx.is_same_function(own, other))
        }
        (DeclKind::Function, _) => false,
        (kind, other_kind) => kind == other_kind || is_type(decl) && is_type(other),
    };
    cx.siblings(id).into_iter().filter(|&other| other == id || is_same(cx.decl(other))).collect()
}

impl<'db> Sema<'db> {
    pub(super) fn family(self, id: DeclId) -> &'db [DeclId] {
        family(self.db, self.unit, id)
    }

    pub(super) fn first_of(self, target: Target) -> Target {
        if let Target::Decl(id) = target { Target::Decl(self.family(id)[0]) } else { target }
    }

    pub(super) fn firsts(self, targets: impl IntoIterator<Item = Target>) -> Vec<Target> {
        let mut firsts = Vec::new();
        for first in targets.into_iter().map(|target| self.first_of(target)) {
            firsts.extend((!firsts.contains(&first)).then_some(first));
        }
        firsts
    }

    /// The functions that an out-of-line definition or specialisation could be about.
    fn elaborated(self, id: DeclId) -> Vec<DeclId> {
        let decl = self.decl(id);
        let needs_template =
            decl.is(Flags::SPECIALIZATION | Flags::INSTANTIATION) && matches!(self.home(id), Holder::Namespace(_));
        let fits = |other: &Decl| {
            other.kind == DeclKind::Function
                && !other.is(Flags::ELABORATION)
                && (other.is_template() || !needs_template)
        };
        self.siblings(id).into_iter().filter(|&other| fits(self.decl(other))).collect()
    }

    /// The declaration that a function's out-of-line definition or specialisation adds to, or else itself.
    fn general_form(self, id: DeclId) -> Option<DeclId> {
        if !self.decl(id).is(Flags::ELABORATION) {
            return Some(id);
        }
        match &self.elaborated(id)[..] {
            [only] => Some(*only),
            all => self
                .concrete_item(id)
                .map(|function| function.decl)
                .or_else(|| all.iter().copied().find(|&other| self.parameter_key(other) == self.parameter_key(id))),
        }
    }

    fn is_same_function(self, one: DeclId, other: DeclId) -> bool {
        let is_member = |id: DeclId| matches!(id.parent, Parent::Member(_)) && !self.decl(id).is(Flags::FRIEND);
        if one == other || is_member(one) || is_member(other) {
            return one == other;
        }
        let (first, second) = (self.decl(one), self.decl(other));
        if first.params().len() != second.params().len()
            || self.head(one).parameters.len() != self.head(other).parameters.len()
        {
            return false;
        }
        let item = |id| Item::new(id, Scope::Namespace(lexical_namespace(id)));
        match (self.signature(item(one)), self.signature(item(other))) {
            _ if first.is(Flags::C_LINKAGE) && second.is(Flags::C_LINKAGE) => true,
            (Ok(own), Ok(theirs)) if !first.is_template() || first.is(Flags::FRIEND) || second.is(Flags::FRIEND) => {
                own.ty.params == theirs.ty.params
            }
            (Ok(_), Ok(_)) => self.canonical(item(one)).ok() == self.canonical(item(other)).ok(),
            _ => self.parameter_key(one) == self.parameter_key(other),
        }
    }

    /// A function's parameters as written, without their names, and the qualifiers after them.
    pub(super) fn parameter_key(self, id: DeclId) -> Vec<Name> {
        let (decl, head) = (self.decl(id), self.head(id));
        let is_name = |at: usize| head.use_at(at).is_some_and(|used| used.role == Role::Declaration);
        let mut key = Vec::new();
        for (tokens, default) in &head.parameters {
            let written = (tokens.start..*default).filter(|&at| !is_name(at)).map(|at| decl.head[at].text);
            key.extend(written.filter(|word| *word != "__restrict__").chain([",".into()]));
        }
        let close = decl.head.iter().rposition(|token| token.text == ")").unwrap_or(0);
        key.extend(decl.head[close..].iter().map(|token| token.text).filter(|word| *word == "const"));
        key
    }

    pub(super) fn resolve(self, id: DeclId, used: &Use) -> (Vec<Target>, Certainty) {
        let tokens = outline::all_tokens(self.db, self.unit, id);
        let name = tokens[used.at].text;
        if used.role == Role::Declaration {
            let is_unmatched = used.targets == [Target::Decl(id)]
                && self.decl(id).kind == DeclKind::Function
                && self.general_form(id).is_none();
            return match is_unmatched {
                true => (self.firsts(self.elaborated(id).into_iter().map(Target::Decl)), Certainty::Candidates),
                false => (self.firsts(used.targets.iter().copied()), Certainty::Resolved),
            };
        }
        let is_called = tokens.get(used.at + 1).is_some_and(|next| next.text == "(");
        let mut candidates = used.targets.clone();
        if used.role == Role::Bare && is_called && candidates.iter().all(|&target| self.is_free_function(target)) {
            candidates.extend(self.found_through_arguments(id, name));
        }
        let mut candidates = self.firsts(candidates);
        // A specialisation may get its member from a base that is not known.
        if candidates.len() == 1 && !matches!(used.role, Role::Member(Holder::Template(_))) {
            return (candidates, Certainty::Resolved);
        }
        let chosen = self.firsts(self.facts_at(id, used.at).into_iter().filter_map(|fact| match fact {
            Fact::Item(item) => Some(self.target_of_item(item)),
            _ => None,
        }));
        if !chosen.is_empty() && !self.has_unread_instances(id) {
            return (chosen, Certainty::Resolved);
        }
        if candidates.is_empty() && matches!(used.role, Role::Member(_)) {
            return (if chosen.is_empty() { self.members_anywhere(name) } else { chosen }, Certainty::Candidates);
        }
        if let Some(count) = argument_count(&tokens[used.at + 1..])
            && candidates.iter().any(|&target| self.may_take(target, count))
        {
            candidates.retain(|&target| self.may_take(target, count));
        }
        let certainty = if candidates.len() == 1 { Certainty::Resolved } else { Certainty::Candidates };
        (candidates, certainty)
    }

    pub(super) fn is_free_function(self, target: Target) -> bool {
        matches!(target, Target::Decl(id) if self.decl(id).kind == DeclKind::Function && matches!(self.home(id), Holder::Namespace(_)))
    }

    /// The user's functions that a call in `caller` could find through the types of its arguments alone.
    fn found_through_arguments(self, caller: DeclId, name: Name) -> impl Iterator<Item = Target> {
        let is_generic = self.concrete_scope(caller).is_none();
        let may_be_found = move |&id: &DeclId| {
            let decl = self.decl(id);
            let is_elsewhere = decl.is(Flags::FRIEND)
                || !lexical_namespace(caller).ancestors().any(|own| own == lexical_namespace(id));
            !decl.builtin && self.is_free_function(Target::Decl(id)) && (is_generic || is_elsewhere)
        };
        self.namesakes(name).iter().copied().filter(may_be_found).map(Target::Decl)
    }

    /// The members of any of the user's classes that are called `name`.
    pub(super) fn members_anywhere(self, name: Name) -> Vec<Target> {
        let is_member = |&id: &DeclId| !self.decl(id).builtin && matches!(self.home(id), Holder::Class(_));
        self.firsts(self.namesakes(name).iter().copied().filter(is_member).map(Target::Decl))
    }

    /// Whether a function may take this many arguments.
    fn may_take(self, target: Target, count: usize) -> bool {
        let Target::Decl(id) = target else { return true };
        self.family(id).iter().any(|&id| {
            let (decl, parameters) = (self.decl(id), &self.head(id).parameters);
            let required = parameters.iter().filter(|(tokens, default)| tokens.end == *default).count();
            decl.kind != DeclKind::Function
                || decl.head.iter().any(|token| token.text == "...")
                || (required..=parameters.len()).contains(&count)
        })
    }
}

/// Of the call whose `(` starts `tokens`, unless a comma might separate template arguments or a pack is expanded.
fn argument_count(tokens: &[Token]) -> Option<usize> {
    let mut cursor = Cursor { tokens, pos: 0 };
    cursor.eat("(").then_some(())?;
    let (mut count, mut in_angles) = (usize::from(!cursor.at(")")), false);
    loop {
        match cursor.peek() {
            ")" => return Some(count),
            "..." | ";" | "" => return None,
            "," if in_angles => return None,
            "," => count += 1,
            "<" => in_angles = true,
            _ => {}
        }
        cursor.skip().then_some(())?;
    }
}
