//! What the compiler makes of a name, where scopes alone do not tell: the overload of a call, the member of a dependent
//! type, the type behind `auto`. A template is read once for each instantiation that the unit's code leads to.

use ptxlens_source::{Db, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reading::Target;
use crate::model::{ExprKind, Item, Scope};
use crate::outline::{self, DeclId, DeclKind, Flags, Parent, names};
use crate::parse::{Fact, Parser};
use crate::roots::Concrete;
use crate::sema::Sema;

/// For one function, with its lambdas. Some kernels have thousands.
const MOST_INSTANCES: usize = 64;

#[derive(Debug, Default, PartialEq, Eq)]
struct Noted {
    /// The declaration outside all bodies whose tokens these are.
    owner: Option<DeclId>,
    /// By token.
    facts: Vec<(usize, Fact)>,
    reaches: Vec<Item>,
}

#[derive(Debug, Default)]
struct Instances {
    of: FxHashMap<DeclId, Vec<Item>>,
    /// Those with more instances than were read.
    cut_short: FxHashSet<DeclId>,
}

/// Where a local declaration starts among the tokens of the outermost one around it.
fn offset_in_outermost(cx: Sema<'_>, id: DeclId) -> usize {
    let Some((owner, position)) = id.local_root() else { return 0 };
    let entry = outline::local_outline(cx.db, cx.unit, owner, position).entry(id);
    offset_in_outermost(cx, owner) + entry.map_or(0, |entry| entry.tokens.start)
}

#[salsa::tracked]
fn noted(db: &dyn Db, unit: Unit, function: Item) -> Noted {
    let cx = Sema::new(db, unit);
    let Some(definition) = cx.declarations(function).ok().and_then(|found| found.definition.as_ref()) else {
        return Noted::default();
    };
    let reading = Parser::of_body(cx, function, definition).noted_reading();
    let named = reading.locals.iter().filter(|local| !local.name.is_empty() && local.ty.placeholder().is_none());
    let variables = named.map(|local| (local.site.start as usize, Fact::Value(local.ty, None)));
    let offset = offset_in_outermost(cx, definition.decl);
    let mut facts: Vec<_> =
        reading.facts.into_iter().flatten().chain(variables).map(|(at, fact)| (offset + at, fact)).collect();
    facts.sort_by_key(|&(at, _)| at);
    let operators =
        reading.closures.iter().filter_map(|&(closure, _)| cx.own_members(closure, names::operator("()")).ok());
    let mut reaches: Vec<Item> =
        operators.flatten().copied().filter(|call| !cx.decl(call.decl).is_template()).collect();
    // A call in a constant expression is in no statement.
    let is_function = |item: &Item| {
        let decl = cx.decl(item.decl);
        decl.kind == DeclKind::Function
            && decl.is(Flags::CONSTEXPR)
            && !item.dependent
            && decl.is_template() == item.args.is_some()
    };
    let chosen = facts.iter().filter_map(|&(_, fact)| if let Fact::Item(item) = fact { Some(item) } else { None });
    reaches.extend(chosen.filter(is_function).filter_map(|callee| cx.canonical(callee).ok()));
    for statement in &reading.statements {
        statement.walk(&mut |expr| {
            if let ExprKind::Function(callee) | ExprKind::Construct { constructor: callee, .. } = *expr.kind
                && !reaches.contains(&callee)
            {
                reaches.push(callee);
            }
        });
    }
    Noted { owner: Some(definition.decl.outermost()), facts, reaches }
}

#[salsa::tracked(no_eq)]
fn instances(db: &dyn Db, unit: Unit) -> Instances {
    let cx = Sema::new(db, unit);
    let declarations = outline::outline(db, unit).entries.iter().map(|entry| &entry.decl);
    let roots = declarations.filter(|decl| !decl.builtin && decl.is(Flags::DEFINED | Flags::INSTANTIATION));
    let mut pending: Vec<Item> = roots.filter_map(|decl| cx.concrete_function(decl.id)).collect();
    let (mut found, mut seen, mut next) = (Instances::default(), FxHashSet::default(), 0);
    while let Some(&function) = pending.get(next) {
        next += 1;
        if !seen.insert(function) || cx.decl(function.decl).builtin {
            continue;
        }
        let definition = cx.declarations(function).ok().and_then(|found| found.definition.as_ref());
        let Some(owner) = definition.map(|definition| definition.decl.outermost()) else { continue };
        let known = found.of.entry(owner).or_default();
        if known.len() < MOST_INSTANCES {
            known.push(function);
            pending.extend(&noted(db, unit, function).reaches);
        } else {
            found.cut_short.insert(owner);
        }
    }
    found
}

impl<'db> Sema<'db> {
    /// The scope of a declaration that is inside no template.
    pub(super) fn concrete_scope(self, id: DeclId) -> Option<Scope> {
        match id.parent {
            _ if self.decl(id).templates.iter().any(|params| !params.is_empty()) => None,
            Parent::Namespace(namespace) => Some(Scope::Namespace(namespace)),
            Parent::Member(owner) if self.decl(owner).kind == DeclKind::Enum => {
                self.concrete_item(owner).map(Scope::Enum)
            }
            Parent::Member(class) => self.concrete_item(class).map(Scope::Class),
            Parent::Local(..) => None,
        }
    }

    pub(super) fn concrete_item(self, id: DeclId) -> Option<Item> {
        Concrete { decl: self.decl(id), scope: self.concrete_scope(id)? }.item(self).ok()
    }

    fn concrete_function(self, id: DeclId) -> Option<Item> {
        (self.decl(id).kind == DeclKind::Function).then(|| self.concrete_item(id))?
    }

    /// The instantiations of a function's definition, and of the lambdas in it.
    pub(super) fn instances_of(self, id: DeclId) -> &'db [Item] {
        instances(self.db, self.unit).of.get(&id).map_or(&[], Vec::as_slice)
    }

    pub(super) fn has_unread_instances(self, id: DeclId) -> bool {
        self.concrete_function(id).is_none() && instances(self.db, self.unit).cut_short.contains(&id)
    }

    /// What the name at `token` of a function is, in each instantiation.
    pub(super) fn facts_at(self, id: DeclId, token: usize) -> Vec<Fact> {
        let of_instance = |function: Item| {
            let noted = noted(self.db, self.unit, function);
            let facts = if noted.owner == Some(id) { &noted.facts[..] } else { &[] };
            let rest = &facts[facts.partition_point(|&(at, _)| at < token)..];
            rest.iter().take_while(|&&(at, _)| at == token).map(|&(_, fact)| fact).collect::<Vec<_>>()
        };
        let decl = self.decl(id);
        if decl.kind != DeclKind::Function || !decl.is(Flags::DEFINED) {
            return Vec::new();
        }
        // Only a template or a lambda needs the rest of the unit to be read.
        match self
            .concrete_function(id)
            .map(|function| (of_instance(function), &noted(self.db, self.unit, function).reaches))
        {
            Some((own, reaches)) if !own.is_empty() || reaches.iter().all(|callee| callee.decl.outermost() != id) => {
                own
            }
            _ => self.instances_of(id).iter().flat_map(|&function| of_instance(function)).collect(),
        }
    }

    /// The instantiations of a class template that functions name or belong to.
    pub(super) fn class_instances(self, is_template: impl Fn(DeclId) -> bool) -> Vec<Item> {
        let mut classes = Vec::new();
        for entry in &outline::outline(self.db, self.unit).entries {
            for &function in self.instances_of(entry.decl.id) {
                let types = noted(self.db, self.unit, function).facts.iter().filter_map(|(_, fact)| match fact {
                    Fact::Type(ty) | Fact::Value(ty, _) => ty.referent().innermost().as_class(),
                    Fact::Item(item) => item.owner(),
                });
                for class in types.chain(function.owner()) {
                    if !class.dependent && !classes.contains(&class) && is_template(class.decl) {
                        classes.push(class);
                    }
                }
            }
        }
        classes
    }

    pub(super) fn target_of_item(self, item: Item) -> Target {
        match item.decl.local_root() {
            Some(_) => Target::Local(
                item.decl.outermost(),
                offset_in_outermost(self, item.decl) + self.decl(item.decl).name_at,
            ),
            None => self.target_of(item.decl),
        }
    }
}
