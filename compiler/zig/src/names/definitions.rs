//! Every name that a file declares, and where in the text it can be used. This takes no types.

use std::ops::Range;

use ptxlens_source::{Db, Name};
use rustc_hash::FxHashMap;

use crate::syntax::tree::{
    Branch, Capture, ContainerKind, Expr, ExprKind, Ident, ItemKind, Prototype, Run, Target, Variable,
};
use crate::syntax::{self, FileId, ItemId, ParsedFile, ParsedItem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The item itself.
    Declaration,
    /// Of the item's container with this index.
    Field(u32),
    Enumerator(u32),
    Local {
        is_const: bool,
    },
    Parameter {
        is_comptime: bool,
        is_type: bool,
    },
    Label,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: Ident,
    pub role: Role,
    pub item: ItemId,
    /// The bytes of the name, and of all that declares it.
    pub range: Range<u32>,
    pub extent: Range<u32>,
    /// Where the bare name means this. It is empty for what needs a dot.
    pub scope: Range<u32>,
}

#[derive(Default)]
pub struct Definitions {
    /// In the order of the text.
    pub all: Vec<Definition>,
    by_name: FxHashMap<Name, Vec<usize>>,
}

impl Definitions {
    pub fn named(&self, name: Name) -> impl Iterator<Item = &Definition> {
        self.by_name.get(&name).into_iter().flatten().map(|&index| &self.all[index])
    }

    /// What a bare name, or a label, means at a byte.
    pub fn visible(&self, name: Name, offset: u32, is_label: bool) -> Option<&Definition> {
        let found =
            self.named(name).filter(|each| each.is_visible_at(offset) && (each.role == Role::Label) == is_label);
        found.max_by_key(|each| each.scope.start)
    }
}

impl Definition {
    pub fn is_visible_at(&self, offset: u32) -> bool {
        self.scope.contains(&offset)
    }

    pub fn is_local(&self) -> bool {
        matches!(self.role, Role::Local { .. } | Role::Parameter { .. } | Role::Label)
    }
}

pub fn of(db: &dyn Db, file: FileId) -> &Definitions {
    collected(db, file, ())
}

#[salsa::tracked(no_eq)]
fn collected(db: &dyn Db, file: FileId, _key: ()) -> Definitions {
    let (parsed, mut found) = (syntax::parsed(db, file), Definitions::default());
    for item in &parsed.items {
        Collector { parsed, item, all: &mut found.all }.item();
    }
    found.all.sort_by_key(|definition| definition.range.start);
    for (index, definition) in found.all.iter().enumerate() {
        found.by_name.entry(definition.name.name).or_default().push(index);
    }
    found
}

struct Collector<'a> {
    parsed: &'a ParsedFile,
    item: &'a ParsedItem,
    all: &'a mut Vec<Definition>,
}

impl Collector<'_> {
    fn range(&self, run: Run) -> Range<u32> {
        self.parsed.range(self.item.syntax.id, run).unwrap_or_default()
    }

    /// From the token before `start` on. Code that is still being typed reaches as far as the next token.
    fn scope(&self, start: u32, end: u32) -> Range<u32> {
        let index =
            |position: u32| self.item.tokens.get(position.max(1) as usize - 1).map_or(0, |&index| index as usize);
        let (tokens, last) = (&self.parsed.tokens, index(end));
        let is_closed = tokens[last].is("}") || tokens[last].is(";");
        tokens[index(start)].end..if is_closed {
            tokens[last].end
        } else {
            tokens.get(last + 1).map_or(u32::MAX, |next| next.start + 1)
        }
    }

    fn define(&mut self, name: Ident, role: Role, extent: Run, scope: Range<u32>) {
        if !name.name.is_empty() && name.name != "_" {
            let (item, range, extent) = (self.item.syntax.id, self.range(name.at), self.range(extent));
            self.all.push(Definition { name, role, item, range, extent, scope });
        }
    }

    fn item(&mut self) {
        let syntax = &*self.item.syntax;
        match &syntax.kind {
            ItemKind::Function(prototype, body) => {
                self.parameters(prototype, self.item.tokens.len() as u32);
                prototype.children().chain(body).for_each(|expr| self.expr(expr));
            }
            ItemKind::Variable(variable, value) => variable.children().chain(value).for_each(|expr| self.expr(expr)),
            ItemKind::Comptime(block) | ItemKind::Test(block) => self.expr(block),
            ItemKind::File | ItemKind::Mixin => {}
        }
        for (index, container) in (0..).zip(&syntax.containers) {
            let role = if container.kind == ContainerKind::Enum { Role::Enumerator(index) } else { Role::Field(index) };
            container.argument.iter().for_each(|expr| self.expr(expr));
            for field in &container.fields {
                self.define(field.name, role, field.at, 0..0);
                [&field.ty, &field.align, &field.value].into_iter().flatten().for_each(|expr| self.expr(expr));
            }
            let is_file = syntax.kind == ItemKind::File && index == 0;
            let scope = if is_file { 0..u32::MAX } else { self.scope(container.at.start + 1, container.at.end) };
            for item in container.members.iter().filter_map(|&member| self.parsed.item(member)) {
                let whole = Run { start: 0, end: item.tokens.len() as u32 };
                Collector { parsed: self.parsed, item, all: self.all }.define(
                    item.syntax.name,
                    Role::Declaration,
                    whole,
                    scope.clone(),
                );
            }
        }
    }

    fn parameters(&mut self, prototype: &Prototype, end: u32) {
        for param in &prototype.params {
            let is_type = param.ty.as_ref().is_some_and(|ty| *ty.kind == ExprKind::Primitive("type".into()));
            self.define(
                param.name,
                Role::Parameter { is_comptime: param.is_comptime, is_type },
                param.at,
                self.scope(param.at.end, end),
            );
        }
    }

    fn captures(&mut self, captures: &[Capture], body: &Expr) {
        for Capture { name, .. } in captures {
            self.define(*name, Role::Local { is_const: true }, name.at, self.scope(name.at.end, body.at.end));
        }
    }

    fn branches<'e>(&mut self, branches: impl IntoIterator<Item = &'e Branch>) {
        branches.into_iter().for_each(|branch| self.captures(&branch.captures, &branch.body));
    }

    fn label(&mut self, label: Option<Ident>, whole: Run) {
        label.into_iter().for_each(|name| self.define(name, Role::Label, name.at, self.scope(name.at.end, whole.end)));
    }

    fn locals(&mut self, statement: &Expr, block: Run) {
        let variables: Vec<&Variable> = match &*statement.kind {
            ExprKind::Declare(variable, _) => vec![variable],
            ExprKind::Destructure(targets, _) => targets
                .iter()
                .filter_map(|target| if let Target::New(variable) = target { Some(variable) } else { None })
                .collect(),
            _ => return,
        };
        for variable in variables {
            let mut scope = self.scope(statement.at.end, block.end);
            // Not in a word that is being typed at the end of its own value.
            scope.start += 1;
            self.define(variable.name, Role::Local { is_const: variable.is_const }, statement.at, scope);
        }
    }

    fn expr(&mut self, expr: &Expr) {
        match &*expr.kind {
            ExprKind::Block(label, statements) => {
                self.label(*label, expr.at);
                statements.iter().for_each(|statement| self.locals(statement, expr.at));
            }
            ExprKind::If(syntax) => self.branches([&syntax.then].into_iter().chain(&syntax.otherwise)),
            ExprKind::Loop(syntax) => {
                self.label(syntax.label, expr.at);
                self.branches([&syntax.body].into_iter().chain(&syntax.otherwise));
            }
            ExprKind::Switch(syntax) => {
                self.label(syntax.label, expr.at);
                self.branches(syntax.prongs.iter().map(|prong| &prong.branch));
            }
            ExprKind::Catch(_, capture, body) | ExprKind::Defer { capture, body, .. } => {
                self.captures(capture.as_slice(), body)
            }
            ExprKind::Function(prototype) => self.parameters(prototype, expr.at.end),
            ExprKind::ErrorSet(names) => names.iter().for_each(|&name| self.define(name, Role::Error, name.at, 0..0)),
            _ => {}
        }
        crate::with_stack(|| expr.children().into_iter().for_each(|child| self.expr(child)));
    }
}
