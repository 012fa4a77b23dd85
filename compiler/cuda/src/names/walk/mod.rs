//! Making a [`Reading`]. Nothing here fails: each rule takes what it recognises and leaves the rest to its caller.

mod classes;
mod declarations;
mod expressions;
mod own;
mod paths;
mod statements;

use ptxlens_ir::names::NameKind;
use ptxlens_source::Name;

use super::reading::{Holder, Local, Reading, Role, Shape, Target, Use};
use super::scopes::{Place, lexical_namespace};
use crate::lex::Token;
use crate::outline::cursor::Cursor;
use crate::outline::{Decl, DeclId, Parent};
use crate::sema::Sema;

const NESTING_LIMIT: u32 = 300;
/// Telling a declaration from an expression reads names twice, which nesting could multiply without end.
const READS_PER_TOKEN: usize = 32;

pub struct Walker<'a> {
    cx: Sema<'a>,
    decl: DeclId,
    cursor: Cursor<'a>,
    reading: Reading,
    block: u32,
    nesting: u32,
    reads_left: usize,
    /// The local class whose body this is in.
    class: Option<usize>,
    /// For tokens that are not the declaration's own, the place in it where they stand.
    stands_at: Option<usize>,
}

impl<'a> Walker<'a> {
    fn new(cx: Sema<'a>, decl: DeclId, tokens: &'a [Token], reading: Reading) -> Self {
        let (cursor, reads_left) = (Cursor { tokens, pos: 0 }, READS_PER_TOKEN * tokens.len());
        Self { cx, decl, cursor, reading, block: 0, nesting: 0, reads_left, class: None, stands_at: None }
    }

    pub fn read(cx: Sema<'a>, decl: &Decl, tokens: &'a [Token]) -> Reading {
        let namespace = lexical_namespace(decl.id);
        let around = if let Parent::Member(class) = decl.id.parent { Holder::Class(class) } else { Holder::Unknown };
        let reading = Reading { outer: cx.levels_in(around, namespace), ..Reading::default() };
        let mut walker = Self::new(cx, decl.id, tokens, reading);
        walker.own_declaration(decl);
        walker.resolve_labels();
        walker.reading.uses.sort_by_key(|each| each.at);
        walker.reading.uses.dedup_by_key(|each| each.at);
        walker.reading
    }

    /// Reads an expression that is not among the unit's tokens as if it stood at `place`. Gives its shape, and what its
    /// last name means.
    pub fn fragment(place: Place<'a>, tokens: &'a [Token]) -> (Shape, Vec<Target>) {
        let mut walker = Self::standing_at(place, tokens);
        let shape = walker.expression(&[]);
        // The last name outside template arguments.
        let mut depth = 0;
        let last = tokens.iter().rposition(|token| {
            depth += i32::from(token.text == ">") - i32::from(token.text == "<");
            depth == 0 && token.text != "<"
        });
        let last = walker.reading.uses.into_iter().find(|each| Some(each.at) == last);
        (shape, last.map(|each| each.targets).unwrap_or_default())
    }

    /// What `->` leads to from an object.
    pub fn through_arrow(place: Place<'a>, object: Shape) -> Shape {
        Self::standing_at(place, &[]).operator_shape(object, "->")
    }

    fn standing_at(place: Place<'a>, tokens: &'a [Token]) -> Self {
        let reading = Reading { locals: place.locals.to_vec(), outer: place.outer.to_vec(), ..Reading::default() };
        Self { stands_at: Some(place.at), ..Self::new(place.cx, place.decl, tokens, reading) }
    }

    fn place(&self) -> Place<'_> {
        let at = self.stands_at.unwrap_or(self.cursor.pos);
        Place { cx: self.cx, decl: self.decl, locals: &self.reading.locals, outer: &self.reading.outer, at }
    }

    fn note(&mut self, at: usize, role: Role, targets: Vec<Target>) {
        self.reading.uses.push(Use { at, role, targets });
    }

    fn new_local(&self, name: Name, at: usize, kind: NameKind) -> Local {
        Local { block: self.block, ..Local::new(name, at, kind) }
    }

    /// Declares the name at token `at`, and gives the local's index.
    fn declare(&mut self, at: usize, kind: NameKind) -> usize {
        self.reading.locals.push(self.new_local(self.cursor.tokens[at].text, at, kind));
        self.note(at, Role::Declaration, vec![Target::Local(self.decl, at)]);
        self.reading.locals.len() - 1
    }

    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let first = self.reading.locals.len();
        self.block += 1;
        let outcome = rule(self);
        self.block -= 1;
        for local in &mut self.reading.locals[first..] {
            local.visible.end = local.visible.end.min(self.cursor.pos + usize::from(self.cursor.at_end()));
        }
        outcome
    }

    /// Runs a rule that can contain itself.
    fn nested<T: Default>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let Some(reads_left) = self.reads_left.checked_sub(1) else {
            self.cursor.pos = self.cursor.tokens.len();
            return T::default();
        };
        self.reads_left = reads_left;
        if self.nesting > NESTING_LIMIT {
            self.cursor.skip();
            return T::default();
        }
        self.nesting += 1;
        let outcome = crate::with_stack(|| rule(self));
        self.nesting -= 1;
        outcome
    }

    /// Runs `rule` for its answer alone.
    fn looking_ahead<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let (pos, uses, locals) = (self.cursor.pos, self.reading.uses.len(), self.reading.locals.len());
        let answer = rule(self);
        self.cursor.pos = pos;
        self.reading.uses.truncate(uses);
        self.reading.locals.truncate(locals);
        answer
    }

    fn at_closer(&self) -> bool {
        matches!(self.cursor.peek(), ")" | "]" | "}" | ";" | "")
    }

    /// A label may come after its `goto`.
    fn resolve_labels(&mut self) {
        let Reading { uses, locals, .. } = &mut self.reading;
        for jump in uses.iter_mut().filter(|each| each.role == Role::Label) {
            let name = self.cursor.tokens[jump.at].text;
            let labels = locals.iter().filter(|local| local.kind == NameKind::Label && local.name == name);
            jump.targets = labels.map(|label| Target::Local(self.decl, label.at)).collect();
        }
    }
}
