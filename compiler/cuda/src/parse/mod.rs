//! The parser, which resolves and types as it reads.
//!
//! It reads one declaration's tokens in one scope. To instantiate a template, it reads the same tokens again with
//! the arguments bound; to get a signature's pattern, with each parameter bound to itself.

mod asm;
mod bodies;
mod constraints;
mod control;
mod declarations;
mod declarators;
mod expressions;
mod facts;
mod lambdas;
mod literals;
mod locals;
mod names;
mod packs;
mod patterns;
mod postfix;
mod primaries;
mod recovery;
mod requirements;
mod salvage;
mod specifiers;
mod statements;

pub use asm::untyped_asm;
pub use bodies::HostReading;
pub use constraints::Constraint;
pub use expressions::binary_precedence;
pub use facts::Fact;

use ptxlens_source::{Code, Name, Site};

use crate::model::{Binding, Item, Scope, Type};
use crate::outline::cursor::Cursor;
use crate::outline::{Decl, DeclId};
use crate::sema::{Res, Sema, bind};

pub struct Parser<'db> {
    cx: Sema<'db>,
    pub decl: &'db Decl,
    pub cursor: Cursor<'db>,
    scope: Scope,
    /// The names declared since `scope`, innermost last.
    bindings: Vec<(Name, Binding)>,
    /// Where the innermost block's bindings start.
    block_start: usize,
    /// Template parameters are bound to themselves.
    reads_pattern: bool,
    /// A function's own `noexcept` is evaluated only where its type is needed, and is no part of its signature.
    reads_own_noexcept: bool,
    packs: packs::Packs,
    peeked: Option<names::Peeked>,
    /// A `>` ends the expression instead of comparing.
    in_template_args: bool,
    /// The tokens and declared type of the last name or member access, for `decltype`.
    last_entity: Option<(std::ops::Range<usize>, Type)>,
    /// Counts the names read whose meaning depends on a template parameter.
    dependent_uses: u32,
    /// Counts the names read that certainly have no value at compile time.
    runtime_uses: u32,
    body: bodies::BodyState,
}

impl<'db> Parser<'db> {
    pub fn new(cx: Sema<'db>, decl: &'db Decl, scope: Scope) -> Self {
        Self {
            cx,
            decl,
            cursor: Cursor { tokens: &decl.head, pos: decl.start },
            scope,
            bindings: Vec::new(),
            block_start: 0,
            reads_pattern: false,
            reads_own_noexcept: false,
            packs: packs::Packs::default(),
            peeked: None,
            in_template_args: false,
            last_entity: None,
            dependent_uses: 0,
            runtime_uses: 0,
            body: bodies::BodyState::default(),
        }
    }

    /// Reads the item's own declaration.
    pub fn of_item(cx: Sema<'db>, item: Item) -> Self {
        let decl = cx.decl(item.decl);
        Self::new(cx, decl, item.scope).with_bindings(bind(decl.params(), item.arg_list()))
    }

    pub fn with_bindings(self, bindings: Vec<(Name, Binding)>) -> Self {
        let is_symbolic = |binding: &Binding| matches!(binding, Binding::Arg(arg) if arg.is_dependent());
        let reads_pattern = bindings.iter().any(|(_, binding)| match binding {
            Binding::Pack(elements) => elements.iter().any(is_symbolic),
            single => is_symbolic(single),
        });
        Self { block_start: bindings.len(), bindings, reads_pattern, ..self }
    }

    /// Lookup sees what is declared up to this declaration.
    fn point(&self) -> DeclId {
        self.decl.id.outermost()
    }

    /// The tokens from `start` to the cursor.
    fn site(&self, start: usize) -> Site {
        self.decl.site(start, self.cursor.pos.max(start + 1))
    }

    fn since(&self, start: usize) -> Sema<'db> {
        self.cx.at(self.site(start))
    }

    fn here(&self) -> Sema<'db> {
        self.since(self.cursor.pos)
    }

    fn expected<T>(&self, what: &str) -> Res<T> {
        self.here().error(Code::SyntaxUnexpected, format!("expected {what}, found {}", self.cursor.describe()))
    }

    fn expect(&mut self, text: &str) -> Res<()> {
        if self.cursor.eat(text) {
            return Ok(());
        }
        // A forgotten `;` belongs to the line before the token that shows it missing.
        let at = if text == ";" { self.cursor.pos.saturating_sub(1) } else { self.cursor.pos };
        let message = format!("expected `{text}` before {}", self.cursor.describe());
        self.cx.at(self.decl.site(at, at + 1)).error(Code::SyntaxUnexpected, message)
    }

    fn identifier(&mut self) -> Res<Name> {
        self.cursor.eat_identifier().map_or_else(|| self.expected("a name"), Ok)
    }

    /// Runs a rule that can contain itself.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        self.here().nested(|| rule(self))
    }

    /// Reads `open`, `rule` and `close`. Inside brackets other than `<>`, a `>` compares again.
    fn bracketed<T>(&mut self, open: &str, close: &str, rule: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        self.expect(open)?;
        let outer = std::mem::replace(&mut self.in_template_args, open == "<");
        let inside = self.nested(rule);
        self.in_template_args = outer;
        let inside = inside?;
        self.expect(close).map(|()| inside)
    }

    fn parenthesized<T>(&mut self, rule: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        self.bracketed("(", ")", rule)
    }

    /// Runs `rule` at `position`, then returns to where the cursor was.
    fn at_position<T>(&mut self, position: usize, rule: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let resume = std::mem::replace(&mut self.cursor.pos, position);
        let outcome = rule(self);
        self.cursor.pos = resume;
        outcome
    }

    /// Runs `rule`, and goes back as if it had not if it fails or gives `None`.
    fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Res<Option<T>>) -> Option<T> {
        let (start, packs) = (self.cursor.pos, self.packs.mark());
        let outcome = rule(self).ok().flatten();
        if outcome.is_none() {
            self.cursor.pos = start;
            self.packs.rewind(packs);
        }
        outcome
    }

    /// Runs `rule` in a block scope of its own.
    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.block_start, self.bindings.len());
        let outcome = rule(self);
        self.bindings.truncate(self.block_start);
        self.block_start = outer;
        outcome
    }
}
