//! Which definition a name stands for.

use std::cell::OnceCell;
use std::ops::Range;

use ptxlens_ir::names::{Certainty, Classified, Entity, Mention, NameKind};
use ptxlens_source::Name;
use rustc_hash::FxHashMap;

use crate::lex::{Kind, number_of};
use crate::module::header;
use crate::outline::{Item, ItemKind};
use crate::parse::Parser;
use crate::positions::Source;
use crate::tree::{Body, Declared, Header};
use crate::types::space_of;

#[derive(Clone, Copy)]
pub(super) enum Meaning<'db> {
    /// A parameter, value or block, with the token that defines it. One with an implied number has the first of its own.
    Local(NameKind, usize),
    Item(&'db Item),
    /// One that the file does not declare.
    Intrinsic,
}

impl<'db> Source<'db> {
    pub(super) fn header_of(self, item: &Item) -> Option<&'db Header> {
        let is_global = item.id.ordinal == 0 && item.id.name.starts_with('@');
        is_global.then(|| header(self.db, self.file, item.id.name).as_ref()?.as_deref().ok())?
    }

    pub(super) fn kind_of(self, item: &Item) -> NameKind {
        match (item.kind, self.header_of(item).map(|header| &header.what)) {
            (_, Some(Declared::Function { attributes, .. })) if attributes.kernel => NameKind::Kernel,
            (ItemKind::Definition | ItemKind::Declaration, _) | (_, Some(Declared::Alias)) => NameKind::Function,
            (ItemKind::Type, _) => NameKind::Struct,
            _ => NameKind::Variable,
        }
    }

    /// That of a function or of what a variable holds, and otherwise nothing.
    pub(super) fn type_of(self, item: &Item) -> String {
        match self.header_of(item).map(|header| (&header.what, header.address_space)) {
            Some((Declared::Function { prototype, .. }, _)) => prototype.ty().to_string(),
            Some((Declared::Variable { ty, .. }, 0)) => ty.to_string(),
            Some((Declared::Variable { ty, .. }, space)) => format!("addrspace({space}) {ty}"),
            _ => String::new(),
        }
    }

    /// The labels of a function's blocks. Those in parentheses are fields of attributes or metadata.
    pub(super) fn labels(self, item: &Item) -> Vec<usize> {
        let tokens = &self.outline.tokens;
        let is_label = |&index: &usize| {
            tokens[index].kind == Kind::Label
                && (tokens[index].starts_line || !matches!(&*tokens[index - 1].text, "(" | ","))
        };
        item.tokens.clone().filter(|_| item.kind == ItemKind::Definition).filter(is_label).collect()
    }

    /// The bytes of a name without its sigil or its colon.
    pub(super) fn bare_range(self, token: usize) -> Range<u32> {
        let Range { start, end } = self.outline.ranges[token];
        if self.outline.tokens[token].kind == Kind::Label { start..end - 1 } else { start + 1..end }
    }

    /// The tokens of each parameter or argument, in the parentheses that open at `open`.
    pub(super) fn enclosed(self, open: usize, limit: usize) -> Vec<Range<usize>> {
        let (tokens, mut parts, mut start, mut depth) = (&self.outline.tokens, Vec::new(), open + 1, 0);
        for (index, token) in tokens[..limit].iter().enumerate().skip(open) {
            depth += token.nesting();
            if depth == 1 && token.is(",") || depth <= 0 {
                parts.extend((start < index).then_some(start..index));
                start = index + 1;
            }
            if depth <= 0 {
                break;
            }
        }
        parts
    }
}

/// The names that one item can use.
pub(super) struct Scope<'db> {
    source: Source<'db>,
    item: &'db Item,
    pub locals: FxHashMap<Name, (NameKind, usize)>,
    body: OnceCell<Body>,
}

impl<'db> Scope<'db> {
    pub fn new(source: Source<'db>, item: &'db Item) -> Self {
        let (tokens, mut locals) = (&source.outline.tokens, FxHashMap::default());
        if let (ItemKind::Definition | ItemKind::Declaration, Some(name)) = (item.kind, item.name_at) {
            let named = source.enclosed(name + 1, item.tokens.end).into_iter().filter(|param| param.len() > 1);
            let params = named.map(|param| (NameKind::Parameter, param.end - 1));
            let values = (name..item.tokens.end - 1).filter(|&index| tokens[index + 1].is("="));
            let labels = source.labels(item).into_iter().map(|index| (NameKind::Label, index));
            for (kind, index) in params.chain(values.map(|index| (NameKind::Variable, index))).chain(labels) {
                if matches!(tokens[index].kind, Kind::Local | Kind::Label) {
                    locals.entry(tokens[index].text).or_insert((kind, index));
                }
            }
        }
        Self { source, item, locals, body: OnceCell::new() }
    }

    pub fn local(&self, name: Name) -> Option<usize> {
        self.locals.get(&name).map(|local| local.1)
    }

    pub fn body(&self) -> &Body {
        let header = self.source.header_of(self.item).filter(|_| self.item.kind == ItemKind::Definition);
        let read = |header| Parser::new(self.source.db, self.source.file, self.item.id).body(header);
        self.body.get_or_init(|| header.map(read).unwrap_or_default())
    }

    /// Whether a name that is both a type and a value is the type here.
    fn is_type(&self, token: usize) -> bool {
        let own = token - self.item.tokens.start;
        let is_in_header = self.source.header_of(self.item).is_none_or(|header| own < header.rest);
        let is_defining = self.local(self.source.outline.tokens[token].text) == Some(token);
        !is_defining
            && (is_in_header || self.item.kind != ItemKind::Definition || self.body().type_tokens.contains(&own))
    }

    fn implied(&self, name: Name) -> Option<Meaning<'db>> {
        let local = number_of(&name).and_then(|_| self.body().locals.get(&name))?;
        let kind = match local.position {
            None => NameKind::Parameter,
            _ if local.ty.is_some_and(|ty| ty.shape == crate::types::Shape::Label) => NameKind::Label,
            _ => NameKind::Variable,
        };
        Some(Meaning::Local(kind, self.item.tokens.start + local.at.start as usize))
    }

    pub fn meaning(&self, token: usize) -> Option<Meaning<'db>> {
        let (outline, name) = (self.source.outline, self.source.outline.tokens[token].text);
        let local = || self.locals.get(&name).map(|&(kind, index)| Meaning::Local(kind, index));
        match outline.tokens[token].kind {
            Kind::Label => local().filter(|_| self.local(name) == Some(token)),
            Kind::Local => match (local().or_else(|| self.implied(name)), outline.named(name)) {
                (Some(local), item) if item.is_none() || !self.is_type(token) => Some(local),
                (_, item) => item.map(Meaning::Item),
            },
            // A comdat goes by the name of what is in it.
            Kind::Comdat => outline.named(format!("@{}", &name[1..]).into()).map(Meaning::Item),
            Kind::Global | Kind::Metadata | Kind::Group => {
                outline.named(name).map(Meaning::Item).or(name.starts_with("@llvm.").then_some(Meaning::Intrinsic))
            }
            _ => None,
        }
    }

    pub fn mention(&self, token: usize) -> Option<Mention> {
        let (source, written) = (self.source, self.source.outline.tokens[token]);
        let meaning = self.meaning(token);
        (meaning.is_some() || matches!(written.kind, Kind::Local | Kind::Global)).then_some(())?;
        let entity = |meaning| {
            let (kind, at, is_defined) = match meaning {
                Meaning::Local(kind, index) => (kind, Some(index), true),
                Meaning::Item(item) => (source.kind_of(item), item.name_at, item.kind != ItemKind::Declaration),
                Meaning::Intrinsic => (NameKind::Function, None, false),
            };
            // What has an implied number is written nowhere, so it cannot be renamed.
            let is_implied = at.is_some_and(|at| source.outline.tokens[at].text.get(1..) != written.text.get(1..));
            let range = |at: usize| if is_implied { source.outline.ranges[at].clone() } else { source.bare_range(at) };
            let declarations = Vec::from_iter(at.map(|at| source.span(range(at))));
            let is_builtin = written.text.starts_with("@llvm.");
            let entity = Entity {
                name: written.text[1..].to_owned(),
                kind,
                definitions: if is_defined { declarations.clone() } else { Vec::new() },
                declarations,
                link_key: is_builtin.then(|| written.text.to_string()),
                is_builtin,
                is_local: matches!(meaning, Meaning::Local(..)),
            };
            (entity, is_implied)
        };
        let (entities, implied): (Vec<_>, Vec<bool>) = meaning.map(entity).into_iter().unzip();
        let certainty = if implied == [false] { Certainty::Resolved } else { Certainty::Candidates };
        Some(Mention {
            span: source.span(source.bare_range(token)),
            entities,
            certainty,
            is_written_to: false,
            is_in_macro: false,
        })
    }

    pub fn classify(&self, token: usize) -> Option<Classified> {
        let written = self.source.outline.tokens[token];
        matches!(written.kind, Kind::Global | Kind::Local | Kind::Label).then_some(())?;
        let (kind, defined_at, header) = match self.meaning(token)? {
            Meaning::Local(kind, index) => (kind, Some(index), None),
            Meaning::Item(item) => (self.source.kind_of(item), item.name_at, self.source.header_of(item)),
            Meaning::Intrinsic => (NameKind::Function, None, None),
        };
        let Range { start, end } = self.source.outline.ranges[token];
        Some(Classified {
            range: start..end - u32::from(written.kind == Kind::Label),
            kind,
            space: header
                .filter(|_| kind == NameKind::Variable)
                .and_then(|header| space_of(header.address_space.max(1))),
            is_declaration: defined_at == Some(token),
            is_readonly: header
                .is_some_and(|header| matches!(header.what, Declared::Variable { is_read_only: true, .. })),
            is_builtin: written.text.starts_with("@llvm."),
        })
    }
}
