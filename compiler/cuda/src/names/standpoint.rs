//! The scopes that are open at an offset of a file, for text that is not among the unit's tokens or is not typed yet.

use std::ops::Range;

use ptxlens_ir::names::NameKind;

use super::reading::{Holder, Local, Shape, Target};
use super::scopes::{Level, Place};
use super::text::{Line, Text};
use super::walk::Walker;
use crate::lex::Token;
use crate::model::{Item, Scope};
use crate::outline::cursor::Cursor;
use crate::outline::{self, DeclId, DeclKind, Flags, Namespace, names};
use crate::parse::Fact;
use crate::sema::{Sema, Wanted};

pub struct Standpoint<'db> {
    cx: Sema<'db>,
    /// The declaration around it, or else the last before it.
    decl: DeclId,
    locals: Vec<Local>,
    outer: Vec<Level>,
    at: usize,
    /// How many of the unit's tokens come before it.
    pub token: usize,
}

/// One `namespace name { ... }`.
pub struct NamespaceBlock {
    pub namespace: Namespace,
    pub name_at: usize,
    pub tokens: Range<usize>,
}

impl<'db> Sema<'db> {
    /// Those in the user's files, outer ones first.
    pub(super) fn namespace_blocks(self) -> Vec<NamespaceBlock> {
        let unit = self.preprocessed();
        let mut blocks: Vec<NamespaceBlock> = Vec::new();
        // For each open brace, the namespace inside it and the blocks that it opens.
        let mut open: Vec<(Namespace, Range<usize>)> = Vec::new();
        let mut cursor = Cursor { tokens: &unit.tokens, pos: 0 };
        while !cursor.at_end() {
            let (start, first) = (cursor.pos, blocks.len());
            let mut namespace = open.last().map_or(Namespace::GLOBAL, |(namespace, _)| *namespace);
            match cursor.bump() {
                "{" => open.push((namespace, 0..0)),
                "}" => {
                    let closed = open.pop().map_or(0..0, |(_, closed)| closed);
                    blocks[closed].iter_mut().for_each(|block| block.tokens.end = cursor.pos);
                }
                "namespace" if !unit.is_builtin(start) => {
                    let mut named = Vec::new();
                    while let Some(name) = cursor.eat_identifier() {
                        named.push((cursor.pos - 1, name));
                        cursor.eat("::");
                    }
                    if !cursor.eat("{") {
                        continue;
                    }
                    named.extend(named.is_empty().then_some((start, names::anonymous())));
                    for (name_at, name) in named {
                        namespace = namespace.child(name);
                        blocks.push(NamespaceBlock { namespace, name_at, tokens: start..unit.tokens.len() });
                    }
                    open.push((namespace, first..blocks.len()));
                }
                _ => {}
            }
        }
        blocks
    }

    /// The last token written before `offset`. In a macro's body, that is in one of its expansions.
    fn token_before(self, text: &Text<'_>, offset: u32) -> Option<usize> {
        let unit = self.preprocessed();
        let last = text.count_before(offset).checked_sub(1);
        let is_on_line = |last: usize| text.continues_line(last, offset);
        if let Some(Line::Define(define)) = last.filter(|&last| is_on_line(last)).map(|last| text.line(last)) {
            let body = text.lexemes[define.name].start..offset;
            let inside = (0..unit.tokens.len())
                .filter(|&at| unit.spelling(at).file == text.file && body.contains(&unit.spelling(at).start));
            if let Some(token) = inside.max_by_key(|&at| unit.spelling(at).start) {
                return Some(token);
            }
        }
        let written =
            (0..unit.tokens.len()).map(|at| (at, unit.written(at))).filter(|(_, written)| written.file == text.file);
        let before = written.clone().filter(|(_, written)| written.start < offset);
        let own = before
            .max_by_key(|(_, written)| if written.end <= offset { written.end } else { written.start })
            .map(|(at, _)| at);
        // What an `#include` above it brings in comes before it too.
        let next = written.clone().find(|(_, written)| written.start >= offset).map_or(unit.tokens.len(), |(at, _)| at);
        let is_include_between =
            |own: usize| own + 1 < next && (own + 1..next).all(|at| unit.written(at).file != text.file);
        own.filter(|&own| !is_include_between(own) || next == unit.tokens.len() && text.file != 0)
            .or(next.checked_sub(1))
    }

    pub(super) fn standpoint(self, text: &Text<'_>, offset: u32) -> Option<Standpoint<'db>> {
        let (tokens, entries) = (&self.preprocessed().tokens, &outline::outline(self.db, self.unit).entries);
        let last = self.token_before(text, offset)?;
        let is_finished = matches!(tokens[last].text.as_str(), ";" | "}");
        // A function that lacks its `}` goes on.
        let is_open = |range: &Range<usize>| {
            let count = |brace: &str| tokens[range.clone()].iter().filter(|token| token.text == brace).count();
            !is_finished || range.end > last + 1 || count("{") > count("}")
        };
        let around = entries.iter().filter(|entry| entry.tokens.contains(&last) && is_open(&entry.tokens));
        let around = around
            .filter(|entry| !matches!(entry.decl.kind, DeclKind::Namespace(_)))
            .min_by_key(|entry| entry.tokens.len());
        let (decl, locals, outer, at) = match around {
            Some(entry) => {
                let (decl, reading) = (&entry.decl, self.reading(entry.decl.id));
                let is_class = matches!(decl.kind, DeclKind::Class | DeclKind::Broken) && decl.is(Flags::DEFINED);
                let outer = match is_class {
                    true => self.levels_in(Holder::Class(decl.id), super::scopes::lexical_namespace(decl.id)),
                    false => reading.outer.clone(),
                };
                (decl.id, reading.locals.clone(), outer, last + usize::from(is_finished) - entry.tokens.start)
            }
            None => {
                let blocks = self.namespace_blocks();
                let block = blocks.iter().rfind(|block| block.tokens.contains(&last) && is_open(&block.tokens));
                let outer = vec![Level::Namespaces(block.map_or(Namespace::GLOBAL, |block| block.namespace))];
                (entries.iter().rfind(|entry| entry.tokens.start <= last)?.decl.id, Vec::new(), outer, usize::MAX)
            }
        };
        Some(Standpoint { cx: self, decl, locals, outer, at, token: last + 1 })
    }
}

impl Standpoint<'_> {
    pub fn place(&self) -> Place<'_> {
        Place { cx: self.cx, decl: self.decl, locals: &self.locals, outer: &self.outer, at: self.at }
    }

    /// The shape of an expression and the meaning of its last name. Where `is_enough` says that the written types do
    /// not tell them, the variables take their types from an instantiation.
    pub fn evaluate(&mut self, tokens: &[Token], is_enough: impl Fn(Shape, &[Target]) -> bool) -> (Shape, Vec<Target>) {
        let (shape, targets) = Walker::fragment(self.place(), tokens);
        if is_enough(shape, &targets) {
            return (shape, targets);
        }
        for token in tokens {
            if let [target] = self.place().lookup(token.text, Wanted::Anything)[..]
                && let Some(shape) = self.instantiated_shape(target)
            {
                match self.locals.iter_mut().find(|local| target == Target::Local(self.decl, local.at)) {
                    Some(local) => local.shape = shape,
                    // A local that no token declares stands in for what is declared outside.
                    None => {
                        let local = Local::new(token.text, usize::MAX - self.locals.len(), NameKind::Variable);
                        self.locals.push(Local { shape, visible: 0..usize::MAX, ..local });
                    }
                }
            }
        }
        Walker::fragment(self.place(), tokens)
    }

    fn instantiated_shape(&self, target: Target) -> Option<Shape> {
        let cx = self.cx;
        let mentions = cx.reading(self.decl).uses.iter().filter(|used| used.targets == [target]);
        let noted = mentions.flat_map(|used| cx.facts_at(self.decl, used.at)).filter_map(|fact| match fact {
            Fact::Type(ty) | Fact::Value(ty, _) => Some(ty),
            Fact::Item(_) => None,
        });
        let field = match target {
            Target::Decl(id) if cx.decl(id).kind == DeclKind::Field => Some(id),
            _ => None,
        };
        let fields = field.into_iter().flat_map(|field| {
            let classes = cx.class_instances(|class| {
                cx.classes_of(Holder::Template(class)).iter().any(|&id| cx.home(field) == Holder::Class(id))
            });
            classes
                .into_iter()
                .filter_map(move |class| cx.declared_type(Item::new(field, Scope::Class(class))).ok().copied())
        });
        noted.chain(fields).map(Shape::from).find(|shape| shape.holder != Holder::Unknown)
    }
}
