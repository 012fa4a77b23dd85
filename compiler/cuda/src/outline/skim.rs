//! Splitting tokens into declarations: namespaces, templates, `using`, and recovery from errors.

use super::{Library, Tables};
use std::sync::Arc;

use ptxlens_source::Name;
use rustc_hash::FxHashMap;

use super::angles::KnownNames;
use super::cursor::Cursor;
use super::{
    Attributes, Clause, Decl, DeclId, DeclKind, DeclPath, Entry, Flags, Namespace, Outline, ParamKind, Parent,
    SyntaxError, TemplateParam, names,
};
use crate::lex::{Token, TokenKind};
use crate::preprocess::Preprocessed;

const NESTING_LIMIT: usize = 256;
/// What is expected past that limit.
pub const TOO_DEEP: &str = "less deeply nested declarations";

/// Says what was expected at the cursor.
pub(super) type Skimmed<T = ()> = Result<T, &'static str>;

enum Source<'a> {
    Unit(&'a Preprocessed),
    /// The owner, and which names are concepts in the unit around it.
    Local(&'a Decl, &'a dyn Fn(Name) -> bool),
}

/// Where a declaration stands.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub parent: Parent,
    /// The nearest namespace, unless that is outside the tokens being outlined.
    pub namespace: Option<Namespace>,
    /// What the surroundings give to each declaration: linkage and access.
    pub flags: Flags,
    pub depth: usize,
}

/// What has been read of a declaration. Positions are indices into the skimmer's tokens.
#[derive(Clone)]
pub(super) struct Draft {
    pub first: usize,
    pub start: usize,
    pub templates: Vec<Vec<TemplateParam>>,
    pub clauses: Vec<Clause>,
    pub attributes: Attributes,
    pub defined_type: Option<DeclId>,
    pub name: Name,
    pub declarator: usize,
    pub qualifier: usize,
    pub name_at: usize,
}

pub(super) struct Skimmer<'a> {
    pub cursor: Cursor<'a>,
    pub known: KnownNames<'a>,
    pub outline: Outline,
    /// Tokens among which no `<` is closed, so that a run of them is searched once.
    pub unclosed: std::ops::Range<usize>,
    tables: Tables,
    source: Source<'a>,
    ordinals: FxHashMap<(Parent, Name), u32>,
}

impl<'a> Skimmer<'a> {
    fn new(source: Source<'a>, tokens: &'a [Token], pos: usize) -> Self {
        let (known, outline, tables, ordinals) = Default::default();
        Self { cursor: Cursor { tokens, pos }, known, outline, unclosed: 0..0, tables, source, ordinals }
    }

    /// The user's tokens, or those of one section of the library.
    pub fn unit(unit: &'a Preprocessed, library: &'a Library, section: Option<u8>) -> Outline {
        let mut skimmer = Self::new(Source::Unit(unit), &unit.tokens, 0);
        (skimmer.known.library, skimmer.known.section) = (Some(library), section);
        let global = Namespace::GLOBAL;
        let place =
            Place { parent: Parent::Namespace(global), namespace: Some(global), flags: Flags::empty(), depth: 0 };
        while !skimmer.cursor.at_end() {
            skimmer.declaration(place);
        }
        skimmer.finish()
    }

    fn finish(self) -> Outline {
        let declarations = self.outline.entries.iter().map(|entry| entry.decl.clone()).collect();
        let tables =
            Tables { declarations, templates: self.known.templates, concepts: self.known.concepts, ..self.tables };
        Outline { tables: Arc::new(tables), ..self.outline }
    }

    pub fn is_concept(&self, name: Name) -> bool {
        match self.source {
            Source::Unit(_) => self.known.is_concept(name),
            Source::Local(_, is_concept) => is_concept(name),
        }
    }

    pub fn local(
        owner: &'a Decl,
        tokens: &'a [Token],
        position: usize,
        is_concept: &'a dyn Fn(Name) -> bool,
    ) -> Outline {
        let mut skimmer = Self::new(Source::Local(owner, is_concept), tokens, position.min(tokens.len()));
        let place =
            Place { parent: Parent::Local(owner.id, position), namespace: None, flags: Flags::empty(), depth: 0 };
        let mut draft = skimmer.draft(place);
        let outcome = match skimmer.cursor.peek() {
            "[" => skimmer.lambda(place, draft),
            _ => skimmer.tagged_type(place, &mut draft),
        };
        if let Err(expected) = outcome {
            skimmer.report(expected, position);
        }
        skimmer.finish()
    }

    pub fn draft(&self, place: Place) -> Draft {
        let at = self.cursor.pos;
        Draft {
            first: at,
            start: at,
            templates: Vec::new(),
            clauses: Vec::new(),
            attributes: Attributes { flags: place.flags, valued: Vec::new() },
            defined_type: None,
            name: names::anonymous(),
            declarator: at,
            qualifier: at,
            name_at: at,
        }
    }

    /// Records a declaration whose head ends at `head_end` and which itself ends at the cursor.
    pub fn add(&mut self, place: Place, kind: DeclKind, draft: &Draft, head_end: usize) -> DeclId {
        let ordinal = self.ordinals.entry((place.parent, draft.name)).or_default();
        let id = DeclId::new(DeclPath {
            parent: place.parent,
            name: draft.name,
            ordinal: *ordinal,
            section: self.known.section,
        });
        *ordinal += 1;
        let first = draft.first;
        let mut decl = Decl::new(id, kind);
        decl.attributes = draft.attributes.clone();
        decl.attributes.valued.iter_mut().for_each(|(_, position)| *position -= first);
        decl.templates = draft.templates.clone();
        for param in decl.templates.iter_mut().flatten() {
            param.start -= first;
            param.default = param.default.map(|position| position - first);
            param.concept = param.concept.map(|position| position - first);
        }
        let shifted =
            |clause: &Clause| Clause { tokens: clause.tokens.start - first..clause.tokens.end - first, ..*clause };
        decl.clauses = draft.clauses.iter().map(shifted).collect();
        let has_concept = decl.templates.iter().flatten().any(|param| param.concept.is_some());
        decl.attributes.flags.set(Flags::CONSTRAINED, has_concept || !decl.clauses.is_empty());
        [decl.start, decl.declarator, decl.qualifier, decl.name_at] =
            [draft.start, draft.declarator, draft.qualifier, draft.name_at].map(|position| position - first);
        decl.defined_type = draft.defined_type;
        decl.head = self.cursor.tokens[first..head_end].into();
        (decl.builtin, decl.packing) = match self.source {
            Source::Local(owner, _) => (owner.builtin, owner.packing),
            Source::Unit(unit) => {
                let changes = unit.packing.partition_point(|&(from, _)| from <= first);
                (unit.is_builtin(first), unit.packing[..changes].last().and_then(|&(_, packing)| packing))
            }
        };
        self.known.learn(&decl);
        if decl.is(Flags::ELABORATION) && !decl.is(Flags::FRIEND) {
            self.tables.elaborations.entry(id.name).or_default().push(id);
        } else if let Parent::Namespace(namespace) = place.parent {
            self.publish(namespace, id);
        }
        if let Parent::Member(parent) = place.parent {
            self.decl_mut(parent).members.push(id);
        }
        self.tables.positions.insert(id, self.outline.entries.len());
        self.outline.entries.push(Entry { decl: Arc::new(decl), tokens: first..self.cursor.pos });
        id
    }

    pub fn publish(&mut self, namespace: Namespace, id: DeclId) {
        self.tables.named.entry((namespace, id.name)).or_default().push(id);
    }

    pub fn entry_mut(&mut self, id: DeclId) -> &mut Entry {
        let index = self.tables.positions[&id];
        &mut self.outline.entries[index]
    }

    pub fn decl_mut(&mut self, id: DeclId) -> &mut Decl {
        Arc::make_mut(&mut self.entry_mut(id).decl)
    }

    pub fn expect(&mut self, text: &str, expected: &'static str) -> Skimmed {
        if self.cursor.eat(text) { Ok(()) } else { Err(expected) }
    }

    pub fn report(&mut self, expected: &str, skipped_from: usize) {
        let found = if self.cursor.at_end() { "the end of the file".to_owned() } else { self.cursor.describe() };
        let at = self.cursor.pos;
        let message = format!("expected {expected}, found {found}");
        self.outline.errors.push(SyntaxError { at, message, skipped: skipped_from..at, unclosed: None });
    }

    /// Reads declarations up to and including the `}` of a block whose `{` has been read.
    pub fn declarations(&mut self, mut place: Place) -> Skimmed {
        place.depth += 1;
        if place.depth > NESTING_LIMIT {
            return Err(TOO_DEEP);
        }
        while !self.cursor.at_end() && !self.cursor.at("}") {
            if matches!(self.cursor.peek(), "public" | "protected" | "private") && self.cursor.nth(1) == ":" {
                place.flags.set(Flags::NOT_PUBLIC, self.cursor.bump() != "public");
                self.cursor.bump();
            } else {
                crate::with_stack(|| self.declaration(place));
            }
        }
        self.expect("}", "`}`")
    }

    fn declaration(&mut self, place: Place) {
        let first = self.cursor.pos;
        let outer_params = self.known.params.len();
        if let Err(expected) = self.any_declaration(place) {
            self.report(expected, first);
            self.recover(first);
            if let Some(error) = self.outline.errors.last_mut() {
                error.skipped.end = self.cursor.pos;
            }
            // The class is not the one that the user means, so nothing may be compiled from it.
            if let Parent::Member(class) = place.parent {
                self.decl_mut(class).kind = DeclKind::Broken;
            }
        }
        self.known.params.truncate(outer_params);
    }

    /// Moves to where the next declaration most likely starts.
    fn recover(&mut self, first: usize) {
        if self.cursor.pos == first && self.cursor.at("}") {
            self.cursor.bump();
            return;
        }
        while !self.cursor.at_end() && !self.cursor.at("}") && !self.cursor.eat(";") {
            if self.cursor.pos > first && self.starts_device_declaration() {
                return;
            }
            let is_block = self.cursor.at("{");
            if self.cursor.skip() && is_block {
                return;
            }
        }
    }

    pub fn starts_device_declaration(&self) -> bool {
        match self.cursor.peek() {
            "template" => self.cursor.nth(1) == "<",
            "extern" => self.cursor.nth_kind(1) == TokenKind::String,
            "__attribute__" => matches!(self.cursor.nth(3), "global" | "device" | "host"),
            _ => false,
        }
    }

    fn any_declaration(&mut self, mut place: Place) -> Skimmed {
        if self.cursor.eat(";") {
            return Ok(());
        }
        if self.cursor.kind() == TokenKind::Unroll {
            self.cursor.bump();
            self.cursor.skip();
            return Ok(());
        }
        let mut is_extern = false;
        while self.cursor.at("extern") && self.cursor.nth_kind(1) == TokenKind::String {
            self.cursor.bump();
            place.flags.set(Flags::C_LINKAGE, self.cursor.bump() == "\"C\"");
            if self.cursor.eat("{") {
                return self.declarations(place);
            }
            is_extern = true;
        }
        let mut draft = self.draft(place);
        draft.attributes.flags.set(Flags::EXTERN, is_extern);
        if self.cursor.at("extern") && self.cursor.nth(1) == "template" {
            draft.attributes.flags |= Flags::EXTERN;
            self.cursor.bump();
        }
        while self.cursor.eat("template") {
            if !self.cursor.at("<") {
                draft.attributes.flags |= Flags::INSTANTIATION;
                break;
            }
            let params = self.template_params(0)?;
            draft.attributes.flags.set(Flags::SPECIALIZATION, params.is_empty());
            draft.templates.push(params);
            self.header_clause(&mut draft);
        }
        draft.start = self.cursor.pos;
        match (self.cursor.peek(), self.cursor.nth(1)) {
            ("namespace", _) | ("inline", "namespace") => self.namespace(place, draft),
            ("using", _) => self.using(place, draft),
            ("static_assert", _) => self.up_to_semicolon(place, DeclKind::StaticAssert, &draft),
            ("concept", name) if !draft.templates.is_empty() && self.cursor.nth(2) == "=" => {
                draft.name = Name::from(name);
                self.up_to_semicolon(place, DeclKind::Concept, &draft)
            }
            ("asm", _) => Err("a declaration"),
            _ => self.simple_declaration(place, draft),
        }
    }

    /// Any `requires` after the template header that was just read.
    pub fn header_clause(&mut self, draft: &mut Draft) {
        self.requires_clause(draft.templates.len().checked_sub(1), draft);
    }

    pub fn requires_clause(&mut self, header: Option<usize>, draft: &mut Draft) {
        if !self.cursor.eat("requires") {
            return;
        }
        let start = self.cursor.pos;
        loop {
            if self.cursor.eat("requires") && self.cursor.at("(") {
                self.cursor.skip();
            }
            if self.cursor.at_identifier() || self.cursor.at("::") {
                self.qualified_name();
            } else {
                self.cursor.skip();
            }
            if !self.cursor.eat("&&") && !self.cursor.eat("||") {
                return draft.clauses.push(Clause { header, tokens: start..self.cursor.pos });
            }
        }
    }

    fn up_to_semicolon(&mut self, place: Place, kind: DeclKind, draft: &Draft) -> Skimmed {
        while !matches!(self.cursor.peek(), ";" | "}" | "") && !self.starts_device_declaration() {
            self.cursor.skip();
        }
        self.expect(";", "`;`")?;
        self.add(place, kind, draft, self.cursor.pos);
        Ok(())
    }

    fn namespace(&mut self, mut place: Place, mut draft: Draft) -> Skimmed {
        let Parent::Namespace(mut namespace) = place.parent else { return Err("a member") };
        let mut inline = self.cursor.eat("inline");
        self.cursor.bump();
        self.cursor.skip_attributes();
        loop {
            inline |= self.cursor.eat("inline");
            draft.name_at = self.cursor.pos;
            draft.name = self.cursor.eat_identifier().unwrap_or_else(names::anonymous);
            if self.cursor.eat("=") {
                draft.declarator = self.cursor.pos;
                return self.up_to_semicolon(place, DeclKind::NamespaceAlias, &draft);
            }
            let child = namespace.child(draft.name);
            let reopened = self.tables.named.get(&(namespace, draft.name)).is_some_and(|earlier| {
                earlier
                    .iter()
                    .any(|id| self.outline.entries[self.tables.positions[id]].decl.kind == DeclKind::Namespace(child))
            });
            if !reopened {
                self.add(place, DeclKind::Namespace(child), &draft, draft.first);
                if inline || draft.name.is_empty() {
                    let directive = Draft { name: names::using_directive(), ..draft.clone() };
                    self.add(place, DeclKind::Namespace(child), &directive, draft.first);
                }
            }
            (namespace, inline) = (child, false);
            place = Place { parent: Parent::Namespace(child), namespace: Some(child), ..place };
            if !self.cursor.eat("::") {
                break;
            }
        }
        self.cursor.skip_attributes();
        self.expect("{", "`{`")?;
        self.declarations(place)
    }

    fn using(&mut self, place: Place, mut draft: Draft) -> Skimmed {
        self.cursor.bump();
        if self.cursor.eat("namespace") {
            (draft.name, draft.declarator) = (names::using_directive(), self.cursor.pos);
            return self.up_to_semicolon(place, DeclKind::UsingDirective, &draft);
        }
        if self.cursor.eat("enum") {
            return self.using_enum(place, draft);
        }
        loop {
            self.cursor.eat("typename");
            draft.qualifier = self.cursor.pos;
            let path = self.qualified_name().ok_or("a name")?;
            (draft.name, draft.name_at) = (path.name, path.name_at);
            self.cursor.attributes(&mut draft.attributes);
            if self.cursor.eat("=") {
                draft.declarator = self.cursor.pos;
                if matches!(self.cursor.peek(), "struct" | "class" | "union" | "enum") {
                    let mut inner = self.draft(place);
                    self.tagged_type(place, &mut inner)?;
                    draft.defined_type = inner.defined_type;
                }
                return self.up_to_semicolon(place, DeclKind::Alias, &draft);
            }
            self.cursor.eat("...");
            if path.owner == Some(path.name) && matches!(place.parent, Parent::Member(_)) {
                draft.name = names::inherited_constructors();
            }
            self.add(place, DeclKind::UsingDeclaration, &draft, self.cursor.pos);
            if !self.cursor.eat(",") {
                return self.expect(";", "`;`");
            }
        }
    }

    /// Reads `<...>` after `template`.
    pub fn template_params(&mut self, depth: usize) -> Skimmed<Vec<TemplateParam>> {
        self.expect("<", "`<`")?;
        let mut params = Vec::new();
        while !self.cursor.eat(">") {
            if !params.is_empty() {
                self.expect(",", "`,` or `>`")?;
            }
            let param = self.template_param(depth)?;
            self.known.params.push((param.name, param.kind));
            params.push(param);
        }
        Ok(params)
    }

    fn template_param(&mut self, depth: usize) -> Skimmed<TemplateParam> {
        let start = self.cursor.pos;
        let mut kind = ParamKind::Type;
        if depth < NESTING_LIMIT && self.cursor.eat("template") {
            let outer = self.known.params.len();
            self.template_params(depth + 1)?;
            self.known.params.truncate(outer);
            kind = ParamKind::Template;
        }
        let before = self.cursor;
        let concept = self.eat_concept().then_some(before.pos);
        let has_key = concept.is_some() || matches!(self.cursor.bump(), "typename" | "class");
        let mut probe = std::mem::replace(&mut self.cursor, before);
        let is_placeholder = probe.at("auto");
        let mut pack = probe.eat("...");
        let mut name = probe.eat_identifier().unwrap_or_else(names::anonymous);
        if has_key && matches!(probe.peek(), "," | ">" | "=") {
            self.cursor = probe;
        } else {
            kind = ParamKind::Value;
            (name, pack) = self.value_parameter()?;
        }
        let default = self.cursor.eat("=").then_some(self.cursor.pos);
        if default.is_some() {
            self.skip_expression(&[",", ">"]);
        }
        let concept = concept.filter(|_| kind == ParamKind::Type || is_placeholder);
        Ok(TemplateParam { name, kind, pack, start, default, concept })
    }
}
