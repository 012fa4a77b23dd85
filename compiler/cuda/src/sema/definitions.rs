//! Which declaration defines a class, enumeration or variable: the primary one, an out-of-line one, or a
//! specialisation.

use super::constraints::Constrained;
use internment::Intern;
use ptxlens_source::{Code, Finding};

use super::deduction::Deducer;
use super::{Res, Sema, bind, softly, symbolic_args};
use crate::model::{Arg, Args, Item, Scope, flatten};
use crate::outline::{self, Decl, DeclId, DeclKind, Flags, Parent};
use crate::parse::Parser;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// Only a declaration, if nothing defines the item.
    pub decl: DeclId,
    /// The scope to read it in, with its template parameters bound.
    pub scope: Scope,
    /// The arguments of its own template parameters, which for a partial specialisation are not the item's.
    pub args: Vec<Arg>,
}

pub(super) fn defined_twice<T>(item: Item, earlier: &Decl, later: &Decl) -> Res<T> {
    let finding = Finding::new(Code::TypeRedefinition, later.name_site(), format!("`{item}` is defined twice"));
    Err(finding.with_note(earlier.name_site(), "the first definition").into())
}

query! {
    fn definition(cx, item: Item) -> Definition {
        let first = cx.decl(item.decl);
        if let Some(specialization) = cx.specialization(item)? {
            return Ok(specialization);
        }
        let mut declarations: Vec<_> = cx.redeclarations(item).into_iter().map(|decl| (decl, item.scope)).collect();
        declarations.extend(cx.elaborations(item).into_iter().filter(|(decl, _)| !decl.names_arguments()));
        let completeness = |decl: &Decl| (decl.is(Flags::DEFINED), !decl.is(Flags::EXTERN), decl.is(Flags::SPECIALIZATION));
        let best = declarations.into_iter().max_by_key(|(decl, _)| completeness(decl));
        let (decl, scope) = best.unwrap_or((first, item.scope));
        let params = if first.is_template() { decl.params() } else { &[] };
        let args = item.arg_list().to_vec();
        Ok(Definition { decl: decl.id, scope: scope.with_bindings(bind(params, &args)), args })
    }
}

query! {
    /// The arguments after the name in `specialization`, which is of `template`, given its own parameters' arguments.
    fn pattern(cx, template: Item, specialization: DeclId, scope: Scope, args: Args) -> Args {
        let decl = cx.decl(specialization);
        let mut parser = Parser::new(cx, decl, scope.with_bindings(bind(decl.params(), &args)));
        parser.cursor.pos = decl.name_at + 1;
        let written = parser.template_args()?;
        cx.at(decl.name_site()).complete_args(template, written).copied()
    }
}

impl<'db> Sema<'db> {
    /// The declarations of the item's name and kind in its own scope.
    pub fn redeclarations(self, item: Item) -> Vec<&'db Decl> {
        let first = self.decl(item.decl);
        let siblings = match item.decl.parent {
            _ if item.name().is_empty() => return vec![first],
            Parent::Namespace(namespace) => self.visible(namespace, item.name(), None),
            Parent::Member(class) => &self.decl(class).members,
            Parent::Local(..) => return vec![first],
        };
        let same_name = siblings.iter().filter(|id| id.name == item.name()).map(|&id| self.decl(id));
        let same_kind = |decl: &&Decl| decl.kind == first.kind || decl.kind == DeclKind::Broken;
        let befriended = |decl: &&Decl| decl.is(Flags::FRIEND) == first.is(Flags::FRIEND);
        same_name.filter(same_kind).filter(befriended).filter(|decl| !decl.is(Flags::ELABORATION)).collect()
    }

    /// A class, enumeration or variable as its first declaration declares it.
    pub fn first_declared(self, item: Item) -> Item {
        self.redeclarations(item).first().map_or(item, |first| item.redeclared(first.id))
    }

    /// The out-of-line definitions and specialisations that name the item's scope, each with the scope to read it in.
    pub fn elaborations(self, item: Item) -> Vec<(&'db Decl, Scope)> {
        let first = self.decl(item.decl);
        let all = outline::elaborations(self.db, self.unit, item.name()).iter().map(|&id| self.decl(id));
        all.filter(|decl| (decl.kind == first.kind || decl.kind == DeclKind::Broken) && !decl.is(Flags::INSTANTIATION))
            .filter_map(|decl| Some((decl, self.scope_of_elaboration(decl, item, first.is_template())?)))
            .collect()
    }

    fn scope_of_elaboration(self, decl: &'db Decl, item: Item, is_template: bool) -> Option<Scope> {
        let holds_item = |scope: Scope| match (scope, item.scope) {
            (Scope::Namespace(named), Scope::Namespace(own)) => {
                named == own || self.inline_children(named).contains(&own)
            }
            _ => scope == item.scope,
        };
        let lexical = match decl.id.parent {
            Parent::Namespace(namespace) => Scope::Namespace(namespace),
            parent => return (parent == item.decl.parent).then_some(item.scope),
        };
        if !decl.is(Flags::QUALIFIED) {
            return holds_item(lexical).then_some(item.scope);
        }
        // Each header before the item's own belongs to a class template around it.
        let mut headers = &decl.templates[..decl.templates.len().checked_sub(is_template.into())?];
        let mut bindings = Vec::new();
        for class in std::iter::successors(item.owner(), |class| class.owner()) {
            let super::Definition { decl: class_decl, scope, args } = self.definition(class).ok()?;
            if !args.is_empty() {
                let (params, outer) = headers.split_last()?;
                let class = Constrained { decl: self.decl(*class_decl), scope: *scope, args };
                let is_alike =
                    || params.len() == args.len() && self.repeats_constraints(decl, outer.len(), lexical, class);
                (params.is_empty() || is_alike()).then_some(())?;
                bindings.extend(bind(params, args));
                headers = outer;
            }
        }
        let named = Parser::new(self, decl, lexical.with_bindings(bindings.clone())).declared_scope().ok()?;
        (headers.is_empty() && holds_item(named)).then(|| item.scope.with_bindings(bindings))
    }

    /// The explicit specialisation for the item's arguments, or else the most specialised partial one that fits.
    fn specialization(self, item: Item) -> Res<Option<Definition>> {
        let Some(args) = item.args else { return Ok(None) };
        let template = item.template();
        let mut matches = Vec::new();
        for (decl, scope) in self.elaborations(item) {
            if decl.names_arguments()
                && let Some(own_args) = self.match_pattern(template, decl, scope, args)?
            {
                matches.push((decl, scope, own_args));
            }
        }
        // Of a specialisation's own redeclarations, the definition comes last.
        matches.sort_by_key(|(decl, ..)| decl.is(Flags::DEFINED));
        for (decl, scope, own_args) in matches.iter().rev() {
            let own_pattern = *self.pattern(template, decl.id, *scope, symbolic_args(decl.params()))?;
            let mut most_specialized = true;
            for (other, other_scope, other_args) in matches.iter().filter(|(other, ..)| other.id != decl.id) {
                most_specialized &= self.match_pattern(template, other, *other_scope, own_pattern)?.is_some();
                // Between equal patterns, the constraints decide.
                if most_specialized && other.is(Flags::CONSTRAINED) {
                    let other_pattern =
                        *self.pattern(template, other.id, *other_scope, symbolic_args(other.params()))?;
                    let own = Constrained { decl, scope: *scope, args: own_args };
                    let rival = Constrained { decl: other, scope: *other_scope, args: other_args };
                    most_specialized = self.match_pattern(template, decl, *scope, other_pattern)?.is_none()
                        || !self.is_more_constrained(rival, own)?;
                }
            }
            if most_specialized {
                let scope = scope.with_bindings(bind(decl.params(), own_args));
                return Ok(Some(Definition { decl: decl.id, scope, args: own_args.to_vec() }));
            }
        }
        match matches.is_empty() {
            true => Ok(None),
            false => {
                self.error(Code::UnsupportedConstruct, format!("cannot tell which specialisation suits `{item}` best"))
            }
        }
    }

    /// The arguments for a specialisation's own parameters that make its pattern equal to `args`.
    fn match_pattern(self, template: Item, decl: &'db Decl, scope: Scope, args: Args) -> Res<Option<Args>> {
        let pattern = self.pattern(template, decl.id, scope, symbolic_args(decl.params()));
        // A specialisation for a type of an unread library matches no type that is known here.
        let Ok(pattern) = pattern else {
            return match pattern {
                Err(failure) if failure.code != Code::UnsupportedLibrary && decl.is_template() => Err(failure),
                _ => Ok(None),
            };
        };
        let mut deducer = Deducer::new(self, decl.params().len());
        if !deducer.lists(&flatten(pattern), &flatten(&args)) {
            return Ok(None);
        }
        let deduced = deducer.slots.into_iter().zip(decl.params());
        let own_args: Option<Vec<_>> =
            deduced.map(|(slot, param)| slot.or_else(|| param.pack.then(|| Arg::pack(Vec::new())))).collect();
        let Some(own_args) = own_args.map(Intern::new) else { return Ok(None) };
        if !self.meets_constraints(Constrained { decl, scope, args: own_args.as_ref() })? {
            return Ok(None);
        }
        let substituted = softly(self.pattern(template, decl.id, scope, own_args))?;
        Ok((substituted == Some(&args)).then_some(own_args))
    }
}
