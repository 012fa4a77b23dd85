//! Blocks, and telling one kind of statement from another.

use ptxlens_source::Code;

use super::Parser;
use crate::lex::TokenKind;
use crate::model::{Binding, Stmt};
use crate::sema::Res;

impl<'db> Parser<'db> {
    pub(super) fn block(&mut self) -> Res<Vec<Stmt>> {
        self.expect("{")?;
        let outer = std::mem::replace(&mut self.in_template_args, false);
        let statements = self.scoped(Self::statements);
        self.in_template_args = outer;
        Ok(statements)
    }

    /// Reads up to and including a block's `}`. The outline has already reported one that is missing.
    pub(super) fn statements(&mut self) -> Vec<Stmt> {
        let mut statements = Vec::new();
        while !self.cursor.eat("}") && !self.cursor.at_end() {
            self.statement(&mut statements);
        }
        statements
    }

    /// A statement in a scope of its own, such as the body of a loop.
    pub(super) fn substatement(&mut self) -> Stmt {
        let mut statements = Vec::new();
        self.scoped(|parser| parser.statement(&mut statements));
        Stmt::Block(statements)
    }

    /// A statement that cannot be read costs one finding, and reading goes on after it.
    fn statement(&mut self, output: &mut Vec<Stmt>) {
        let (start, packs) = (self.cursor.pos, self.packs.mark());
        self.cx.db.unwind_if_revision_cancelled();
        let mut outcome = self.nested(|parser| parser.any_statement(output));
        if !self.packs.rewind(packs).is_empty() && outcome.is_ok() {
            outcome = self.since(start).unsupported("a pack that is expanded outside the lambda that uses it");
        }
        if let Err(failure) = outcome {
            self.recover(&failure, start, Self::skip_statement);
        }
    }

    fn any_statement(&mut self, output: &mut Vec<Stmt>) -> Res<()> {
        while self.cursor.at("[") && self.cursor.at_attribute() {
            self.cursor.skip();
        }
        let (start, cx) = (self.cursor.pos, self.here());
        let statement = match self.cursor.peek() {
            "{" => Stmt::Block(self.block()?),
            "if" => self.scoped(Self::if_statement)?,
            "for" | "while" | "do" => self.scoped(|parser| parser.loop_statement(None))?,
            "switch" => self.scoped(Self::switch_statement)?,
            "return" => self.return_statement()?,
            "asm" => self.asm_statement()?,
            "case" | "default" => {
                output.push(self.case_label()?);
                return self.labelled(output);
            }
            "break" | "continue" | "goto" => self.jump_statement()?,
            "using" => return self.local_using(),
            "static_assert" => return self.static_assert(),
            "try" | "catch" if self.body.host.is_some() => {
                if self.cursor.bump() == "catch" {
                    self.cursor.skip();
                }
                Stmt::Block(self.block()?)
            }
            "try" => return cx.unsupported("exceptions"),
            "namespace" => {
                self.cursor.bump();
                let name = self.identifier()?;
                self.expect("=")?;
                let namespace = self.namespace_name()?;
                self.bindings.push((name, Binding::Namespace(namespace)));
                return self.expect(";");
            }
            "__attribute__" if self.cursor.nth(3).contains("fallthrough") => {
                self.cursor.skip_attributes();
                return self.expect(";");
            }
            _ if self.cursor.kind() == TokenKind::Unroll => return self.unrolled(output),
            _ if self.cursor.at_identifier() && self.cursor.nth(1) == ":" => {
                let label = self.identifier()?;
                self.cursor.bump();
                if self.body.labels.contains(&label) {
                    return self
                        .since(start)
                        .error(Code::TypeRedefinition, format!("the label `{label}` is defined twice"));
                }
                self.body.labels.push(label);
                output.push(Stmt::Label(label));
                return self.labelled(output);
            }
            _ => return self.simple_statement(output),
        };
        output.push(statement);
        Ok(())
    }

    /// Nothing, a declaration or an expression, with its `;`.
    pub(super) fn simple_statement(&mut self, output: &mut Vec<Stmt>) -> Res<()> {
        if self.cursor.eat(";") {
            return Ok(());
        }
        if self.at_declaration()? {
            self.declaration(output)?;
        } else {
            let expr = self.expression()?;
            output.push(Stmt::Expr(self.cx.at(expr.site).discard(expr)?));
        }
        self.expect(";")
    }

    /// The statement after a label. Further labels are left to the block, so that a long run of them does not nest.
    fn labelled(&mut self, output: &mut Vec<Stmt>) -> Res<()> {
        while matches!(self.cursor.peek(), "case" | "default") {
            output.push(self.case_label()?);
        }
        if !self.cursor.at("}") {
            self.statement(output);
        }
        Ok(())
    }

    fn jump_statement(&mut self) -> Res<Stmt> {
        let site = self.here().site;
        let statement = match self.cursor.bump() {
            "break" => Stmt::Break(site),
            "continue" => Stmt::Continue(site),
            _ => {
                let label = self.identifier()?;
                self.body.gotos.push((label, site));
                Stmt::Goto(label, site)
            }
        };
        self.expect(";").map(|()| statement)
    }

    /// As for nvcc, a count that is no positive constant, or a pragma before no loop, is ignored.
    fn unrolled(&mut self, output: &mut Vec<Stmt>) -> Res<()> {
        use ptxlens_ir::Unroll;
        self.cursor.bump();
        let unroll = match self.cursor.nth(1) {
            ")" => Some(Unroll::Full),
            _ => match self.at_position(self.cursor.pos, |parser| parser.parenthesized(Self::integer_constant)) {
                Ok(1) => Some(Unroll::Never),
                Ok(count @ 2..) => Some(Unroll::Count(count.try_into().unwrap_or(u32::MAX))),
                _ => None,
            },
        };
        self.cursor.skip();
        if !matches!(self.cursor.peek(), "for" | "while" | "do") {
            return self.labelled(output);
        }
        output.push(self.scoped(|parser| parser.loop_statement(unroll))?);
        Ok(())
    }
}
