//! The declaration itself, whose parts the outline has already found.

use std::ops::Range;

use super::Walker;
use super::paths::Sort;
use crate::model::{Item, Scope};
use crate::names::reading::{Holder, Role, Shape, Target};
use crate::names::scopes::lexical_namespace;
use crate::outline::{Decl, DeclKind, Namespace, names};
use crate::sema::Wanted;

impl Walker<'_> {
    pub(super) fn own_declaration(&mut self, decl: &Decl) {
        while self.cursor.pos < decl.start.min(self.cursor.tokens.len()) {
            match (self.cursor.peek(), self.cursor.previous()) {
                ("<", "template") => self.template_parameters(),
                _ if self.at_path() && !self.cursor.at("requires") => drop(self.path(Wanted::Anything)),
                _ => drop(self.cursor.bump()),
            }
        }
        self.cursor.pos = decl.start;
        self.block += 1;
        match decl.kind {
            DeclKind::Class | DeclKind::Enum | DeclKind::Broken => {
                while self.cursor.pos < decl.qualifier && !self.cursor.at_attribute() && !self.cursor.at_end() {
                    self.cursor.bump();
                }
                self.attributes();
                self.own_name(decl);
                self.cursor.pos = decl.declarator;
                self.reading.bases = self.base_clause();
            }
            DeclKind::Function | DeclKind::Variable | DeclKind::Field | DeclKind::Typedef => self.own_declarator(decl),
            DeclKind::Alias | DeclKind::NamespaceAlias => {
                self.note(decl.name_at, Role::Declaration, vec![Target::Decl(decl.id)]);
                self.cursor.pos = decl.declarator;
                self.reading.shape = match decl.defined_type {
                    Some(defined) => Holder::Class(defined).into(),
                    None => self.type_id(),
                };
                if decl.kind == DeclKind::NamespaceAlias {
                    let alias = Item::new(decl.id, Scope::Namespace(lexical_namespace(decl.id)));
                    self.reading.shape = self.cx.namespace_of(alias).map_or(Holder::Unknown, Holder::Namespace).into();
                }
            }
            DeclKind::Enumerator { .. } => {
                self.note(decl.name_at, Role::Declaration, vec![Target::Decl(decl.id)]);
                self.cursor.pos = decl.declarator;
                self.expression(&[]);
            }
            DeclKind::UsingDeclaration | DeclKind::UsingDirective => {
                self.cursor.pos = if decl.kind == DeclKind::UsingDirective { decl.declarator } else { decl.qualifier };
                self.path(Wanted::Anything);
            }
            DeclKind::StaticAssert | DeclKind::Concept => {
                if decl.kind == DeclKind::Concept {
                    self.note(decl.start + 1, Role::Declaration, vec![Target::Decl(decl.id)]);
                    self.cursor.bump();
                }
                self.cursor.bump();
                self.expression(&[]);
            }
            DeclKind::Namespace(_) => {}
        }
    }

    fn own_declarator(&mut self, decl: &Decl) {
        let specifiers = self.specifiers(Some(decl));
        // `REGISTER(name);`, with a macro from a header that is not read, only looks like a declaration.
        let is_unknown = self.reading.uses.last().is_some_and(|used| used.targets.is_empty());
        if is_unknown && decl.kind != DeclKind::Function && self.cursor.at("(") && self.cursor.nth(2) == ")" {
            return;
        }
        self.reading.specifiers_end = std::mem::replace(&mut self.cursor.pos, decl.declarator);
        let prefix = self.prefix(&specifiers, decl.qualifier);
        self.own_name(decl);
        self.reading.is_readonly = prefix.is_const;
        let shape = specifiers.shape.deeper(prefix.pointers);
        if decl.kind == DeclKind::Function {
            while !self.cursor.at("(") && !self.cursor.at_end() {
                self.cursor.bump();
            }
            let (parameters, trailing) = self.function_rest();
            (self.reading.parameters, self.reading.shape) = (parameters, trailing.unwrap_or(shape));
        } else {
            self.reading.shape = shape.deeper(self.suffixes(&prefix, decl.kind == DeclKind::Variable));
            self.initializer(self.reading.shape, false);
        }
    }

    /// From here on, the scopes are those of the qualifier.
    fn own_name(&mut self, decl: &Decl) {
        if decl.id.name.is_empty() {
            return;
        }
        if decl.qualifier < decl.name_at {
            self.cursor.pos = decl.qualifier;
            let global = self.cursor.eat("::").then_some(Holder::Namespace(Namespace::GLOBAL));
            let named = match global {
                Some(global) if self.cursor.pos >= decl.name_at => global,
                _ => self.path_from(global, Wanted::TypeOrNamespace, decl.name_at).shape.members(),
            };
            self.reading.qualifier = self.specialization_named(named, decl);
            self.reading.outer = self.cx.levels_in(self.reading.qualifier, lexical_namespace(decl.id));
        }
        self.cursor.pos = decl.name_at;
        if self.cursor.eat("operator") {
            if self.cursor.operator_name() == names::conversion() {
                self.specifiers(None);
            }
        } else if decl.id.name.starts_with('<') {
            // A constructor, destructor or deduction guide spells its class.
            self.path_from(None, Wanted::TypeOrNamespace, 0);
        } else {
            self.note(decl.name_at, Role::Declaration, vec![Target::Decl(decl.id)]);
            self.cursor.bump();
        }
        if self.cursor.at("<") {
            self.template_arguments();
        }
    }

    /// The specialisation whose arguments are spelled as the qualifier's are, or else the primary template.
    fn specialization_named(&self, holder: Holder, decl: &Decl) -> Holder {
        let Holder::Template(template) = holder else { return holder };
        let qualifier = decl.head.get(decl.qualifier..decl.name_at - 1).unwrap_or_default();
        let mut definitions: Vec<_> =
            self.cx.class_definitions(template).into_iter().map(|id| self.cx.decl(id)).collect();
        definitions.sort_by_key(|class| !class.names_arguments());
        let fits = |class: &&Decl| {
            !class.names_arguments()
                || class.head.get(class.name_at..class.declarator).is_some_and(|name| qualifier.ends_with(name))
        };
        definitions.into_iter().find(fits).map_or(Holder::Unknown, |class| Holder::Class(class.id))
    }

    /// From a function's or lambda's parameters to the end of its body. Gives the parameters and any trailing result.
    pub(super) fn function_rest(&mut self) -> (Vec<(Range<usize>, usize)>, Option<Shape>) {
        let parameters = if self.cursor.at("(") { self.parameters() } else { Vec::new() };
        let mut trailing = None;
        loop {
            self.attributes();
            match self.cursor.peek() {
                "->" => {
                    self.cursor.bump();
                    trailing = Some(self.type_id());
                }
                "requires" => {
                    self.cursor.bump();
                    self.expression(&["{"]);
                }
                "(" => drop(self.group()),
                ":" => self.member_initializers(),
                "const" | "volatile" | "__restrict__" | "&" | "&&" | "mutable" | "constexpr" | "noexcept" | "throw"
                | "override" | "final" | "try" => drop(self.cursor.bump()),
                "{" => {
                    self.nested(Self::block);
                    return (parameters, trailing);
                }
                _ => return (parameters, trailing),
            }
        }
    }

    /// A parameter does not hide the field of the same name here.
    fn member_initializers(&mut self) {
        while self.cursor.eat(":") || self.cursor.eat(",") {
            let class = self.own_class();
            let member = |walker: &mut Self| walker.path_from(Some(class), Wanted::Anything, 0);
            let named = if self.looking_ahead(member).sort == Sort::Value {
                member(self)
            } else {
                self.path(Wanted::TypeOrNamespace)
            };
            self.initializer(named.shape, false);
            self.cursor.eat("...");
        }
    }
}
