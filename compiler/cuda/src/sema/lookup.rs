//! Finding what a name means in a scope.

use ptxlens_source::{Code, Name};

use super::{Res, Sema, softly};
use crate::model::{Arg, Binding, Expr, Item, Kind, Scope, Type, flatten};
use crate::outline::{self, DeclId, DeclKind, Flags, Namespace, Parent, names};
use crate::parse::Parser;
use crate::preprocess::may_name_toolkit_feature;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    Nothing,
    Binding(Binding),
    /// One item, or functions that overload each other.
    Items(Vec<Item>),
}

/// Which declarations a lookup can find.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Anything,
    /// Before `::`, or after `struct`: variables and functions do not hide types.
    TypeOrNamespace,
}

query! {
    /// What a namespace alias, using-directive or using-declaration names.
    fn used_by(cx, item: Item) -> Found {
        Parser::of_item(cx, item).used_name()
    }
}

query! {
    /// The members of `class` itself that are called `name`.
    fn own_members(cx, class: Item, name: Name) -> Vec<Item> {
        let mut items = Vec::new();
        for &member in &cx.class_decl(class)?.members {
            if member.name != name && !member.name.is_empty() {
                continue;
            }
            let decl = cx.decl(member);
            let item = cx.member_item(member, Scope::Class(class));
            match (decl.kind, decl.defined_type) {
                (DeclKind::Field, Some(anonymous)) if member.name.is_empty() => {
                    items.extend(cx.own_members(Item::new(anonymous, Scope::Class(class)), name)?);
                }
                _ if member.name != name || decl.is(Flags::FRIEND | Flags::ELABORATION) => {}
                (DeclKind::UsingDeclaration, _) => {
                    if let Found::Items(used) = cx.used_by(item)? {
                        items.extend(used);
                    }
                }
                _ => items.push(item),
            }
        }
        Ok(items)
    }
}

impl Sema<'_> {
    /// An enumerator belongs to its enumeration, even where it is found in the scope around that.
    pub fn member_item(self, id: DeclId, scope: Scope) -> Item {
        match (id.parent, self.decl(id).kind) {
            (Parent::Member(owner), DeclKind::Enumerator { .. }) => Item::new(id, Scope::Enum(Item::new(owner, scope))),
            _ => Item::new(id, scope),
        }
    }

    /// Looks outward from `scope`, at what is declared up to `point`. `directives` are those of the enclosing blocks.
    pub fn lookup(
        self,
        mut scope: Scope,
        name: Name,
        wanted: Wanted,
        point: DeclId,
        mut directives: Vec<Namespace>,
    ) -> Res<Found> {
        loop {
            let (found, parent) = match scope {
                Scope::Frame(frame) => {
                    let found = self.find_binding(&frame.bindings, name, wanted, &mut directives);
                    (found.map_or(Found::Nothing, Found::Binding), frame.parent)
                }
                Scope::Class(class) => (self.member_lookup(class, name, wanted, false)?, self.definition(class)?.scope),
                Scope::Enum(item) => (self.enumerator_lookup(item, name)?, item.scope),
                Scope::Namespace(namespace) => {
                    self.add_directives(namespace, Some(point), &mut directives);
                    let mut items = self.namespace_members(namespace, name, Some(point))?;
                    // A used namespace's names count as declared in the nearest namespace around both.
                    for &used in &directives {
                        if used.ancestors().skip(1).any(|ancestor| ancestor == namespace) {
                            items.extend(self.namespace_members(used, name, Some(point))?);
                        }
                    }
                    let found = self.choose(items, wanted);
                    let Some((parent, _)) = namespace.split() else { return Ok(found) };
                    (found, Scope::Namespace(parent))
                }
            };
            if found != Found::Nothing {
                return Ok(found);
            }
            scope = parent;
        }
    }

    /// The last binding of `name`. Collects the using-directives passed on the way.
    pub fn find_binding(
        self,
        bindings: &[(Name, Binding)],
        name: Name,
        wanted: Wanted,
        directives: &mut Vec<Namespace>,
    ) -> Option<Binding> {
        for &(bound, ref binding) in bindings.iter().rev() {
            match binding {
                Binding::Namespace(used) if bound == names::using_directive() => self.add_used(*used, None, directives),
                _ if bound != name => {}
                Binding::Local { .. }
                | Binding::Constant { .. }
                | Binding::Static { .. }
                | Binding::Capture { .. }
                | Binding::Unavailable { .. }
                    if wanted == Wanted::TypeOrNamespace => {}
                _ => return Some(*binding),
            }
        }
        None
    }

    fn add_used(self, used: Namespace, point: Option<DeclId>, directives: &mut Vec<Namespace>) {
        if !directives.contains(&used) {
            directives.push(used);
            self.add_directives(used, point, directives);
        }
    }

    fn add_directives(self, namespace: Namespace, point: Option<DeclId>, directives: &mut Vec<Namespace>) {
        for &id in self.visible(namespace, names::using_directive(), point) {
            // A directive does not help to find its own namespace, and one for an unread library adds nothing.
            if Some(id) != point
                && let Ok(used) = self.namespace_of(Item::new(id, Scope::Namespace(namespace)))
            {
                self.add_used(used, point, directives);
            }
        }
    }

    /// The namespace that a namespace, alias or directive stands for.
    pub fn namespace_of(self, item: Item) -> Res<Namespace> {
        if let DeclKind::Namespace(namespace) = self.decl(item.decl).kind {
            return Ok(namespace);
        }
        match self.used_by(item)? {
            Found::Binding(Binding::Namespace(namespace)) => Ok(*namespace),
            _ => self.invalid("expected a namespace"),
        }
    }

    fn namespace_members(self, namespace: Namespace, name: Name, point: Option<DeclId>) -> Res<Vec<Item>> {
        let mut items = Vec::new();
        for &id in self.visible(namespace, name, point) {
            let item = self.member_item(id, Scope::Namespace(namespace));
            match self.decl(id).kind {
                DeclKind::UsingDeclaration | DeclKind::Typedef | DeclKind::Alias | DeclKind::NamespaceAlias
                    if Some(id) == point => {}
                DeclKind::UsingDeclaration => {
                    if let Found::Items(used) = self.used_by(item)? {
                        items.extend(used);
                    }
                }
                _ => items.push(item),
            }
        }
        Ok(items)
    }

    /// `namespace::name`
    pub fn qualified_lookup(
        self,
        namespace: Namespace,
        name: Name,
        wanted: Wanted,
        point: Option<DeclId>,
    ) -> Res<Found> {
        let mut items = self.namespace_members(namespace, name, point)?;
        let mut used = Vec::new();
        if items.is_empty() {
            self.add_directives(namespace, point, &mut used);
        } else {
            used = self.inline_children(namespace);
        }
        for namespace in used {
            items.extend(self.namespace_members(namespace, name, point)?);
        }
        Ok(self.choose(items, wanted))
    }

    /// The inline and unnamed namespaces inside `namespace`, at any depth.
    pub fn inline_children(self, namespace: Namespace) -> Vec<Namespace> {
        let mut children = Vec::new();
        for &id in self.visible(namespace, names::using_directive(), None) {
            if let DeclKind::Namespace(child) = self.decl(id).kind {
                children.push(child);
                children.extend(self.inline_children(child));
            }
        }
        children
    }

    /// Searches the bases too; those that depend on a template parameter only for a qualified name.
    pub fn member_lookup(self, class: Item, name: Name, wanted: Wanted, qualified: bool) -> Res<Found> {
        let found = self.choose(self.own_members(class, name)?.clone(), wanted);
        if found != Found::Nothing {
            return Ok(found);
        }
        if name == class.name() {
            return Ok(Found::Items(vec![class]));
        }
        let mut inherited = Found::Nothing;
        for base in self.bases(class)?.iter().filter(|base| qualified || !base.dependent) {
            match self.nested(|| self.member_lookup(base.class, name, wanted, true))? {
                Found::Nothing => {}
                found if inherited == Found::Nothing || inherited == found => inherited = found,
                _ => return self.error(Code::TypeOverload, format!("several bases of `{class}` declare `{name}`")),
            }
        }
        Ok(inherited)
    }

    pub fn enumerator_lookup(self, item: Item, name: Name) -> Res<Found> {
        let members = &self.decl(self.definition(item)?.decl).members;
        let found = members.iter().find(|member| member.name == name);
        Ok(found.map_or(Found::Nothing, |&id| Found::Items(vec![Item::new(id, Scope::Enum(item))])))
    }

    /// Of one scope's declarations of a name, functions and variables hide a class, which stands for its typedefs.
    fn choose(self, mut items: Vec<Item>, wanted: Wanted) -> Found {
        let priority = |item: &Item| match self.decl(item.decl).kind {
            DeclKind::Function if wanted == Wanted::Anything => Some(0),
            DeclKind::Variable | DeclKind::Field | DeclKind::Enumerator { .. } if wanted == Wanted::Anything => Some(1),
            DeclKind::Function | DeclKind::Variable | DeclKind::Field | DeclKind::Enumerator { .. } => None,
            DeclKind::Class | DeclKind::Enum => Some(2),
            _ => Some(3),
        };
        let Some((best, first)) =
            items.iter().filter_map(|item| Some((priority(item)?, *item))).min_by_key(|pair| pair.0)
        else {
            return Found::Nothing;
        };
        if best > 0 {
            return Found::Items(vec![first]);
        }
        items.retain(|item| priority(item) == Some(0));
        Found::Items(items)
    }

    /// Adds the functions called `name` in the namespaces and classes that the arguments' types come from.
    pub fn argument_dependent_lookup(
        self,
        name: Name,
        args: &[Expr],
        point: Option<DeclId>,
        functions: &mut Vec<Item>,
    ) -> Res<()> {
        let mut associated = Vec::new();
        for arg in args {
            self.associate(arg.ty, &mut associated)?;
        }
        let mut namespaces: Vec<Namespace> = Vec::new();
        let mut found = Vec::new();
        for item in associated {
            let mut namespace = item.scope.namespace();
            while let Some((parent, _)) = namespace.split()
                && self.inline_children(parent).contains(&namespace)
            {
                namespace = parent;
            }
            if !namespaces.contains(&namespace) {
                namespaces.push(namespace);
                namespaces.extend(self.inline_children(namespace));
            }
            if let Some(class) = softly(self.class_decl(item))? {
                let friends = class.members.iter().filter(|id| id.name == name);
                let defined =
                    friends.filter(|&&id| self.decl(id).attributes.flags.contains(Flags::FRIEND | Flags::DEFINED));
                found.extend(defined.map(|&id| Item::new(id, Scope::Class(item))));
            }
        }
        for namespace in namespaces {
            found.extend(self.namespace_members(namespace, name, point)?);
        }
        for item in found {
            if !functions.contains(&item) && self.decl(item.decl).kind == DeclKind::Function {
                functions.push(item);
            }
        }
        Ok(())
    }

    fn associate(self, ty: Type, associated: &mut Vec<Item>) -> Res<()> {
        let (Kind::Class(item) | Kind::Enum { item, .. }) = ty.kind else {
            for part in Arg::Type(ty).parts() {
                if let Arg::Type(part) = part {
                    self.associate(part, associated)?;
                }
            }
            return Ok(());
        };
        if associated.contains(&item) {
            return Ok(());
        }
        associated.push(item);
        associated.extend(item.owner().filter(|owner| !associated.contains(owner)));
        let bases = if ty.is_class() { softly(self.bases(item))? } else { None };
        let bases = bases.into_iter().flatten().map(|base| Arg::Type(Type::of_class(base.class)));
        for arg in flatten(item.arg_list()).into_iter().chain(bases) {
            if let Arg::Type(related) = arg {
                self.nested(|| self.associate(related, associated))?;
            }
        }
        Ok(())
    }

    fn likeliest_opaque_header(self, name: &str) -> Option<Name> {
        let headers = outline::opaque_headers(self.db, self.unit);
        let namesake = headers.iter().find(|header| header.split(['/', '.']).next() == name.split("::").next());
        namesake.or(headers.first()).copied()
    }

    /// Whether the toolkit's version of a built-in class or function may have members or overloads that ours lacks.
    pub fn is_from_partial_library(self, item: Item) -> bool {
        self.decl(item.decl).builtin && {
            let namespace = item.scope.namespace().to_string();
            let is_traits = namespace.starts_with("cuda::std") && !item.name().contains("atomic");
            matches!(namespace.split("::").next(), Some("cooperative_groups" | "cuda")) && !is_traits
        }
    }

    /// The fault for a name that nothing declares, unless code that was not read may declare it.
    pub fn undeclared<T>(self, name: Name, namespace: Option<Namespace>) -> Res<T> {
        let qualifier = namespace.map(|namespace| namespace.to_string()).unwrap_or_default();
        let spelled = if qualifier.is_empty() { name.to_string() } else { format!("{qualifier}::{name}") };
        let is_library =
            matches!(spelled.split("::").next(), Some("std" | "cuda" | "nv" | "nvcuda" | "cooperative_groups"));
        if is_library || may_name_toolkit_feature(&name) {
            let message = format!("`{spelled}` is not in the native compiler's built-in headers");
            self.error(Code::UnsupportedLibrary, message)
        } else if let Some(header) = self.likeliest_opaque_header(&spelled) {
            let message =
                format!("`{spelled}` is not declared, unless by a header that is not read, such as `{header}`");
            self.error(Code::UnsupportedLibrary, message)
        } else {
            self.error(Code::TypeUndeclared, format!("`{spelled}` is not declared"))
        }
    }
}

impl<'db> Sema<'db> {
    /// The declarations of `name` in `namespace` up to `point`, or all of them.
    pub fn visible(self, namespace: Namespace, name: Name, point: Option<DeclId>) -> &'db [DeclId] {
        outline::visible(self.db, self.unit, namespace, name, point)
    }
}
