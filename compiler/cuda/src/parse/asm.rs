//! Inline `asm` statements.

use std::sync::Arc;

use ptxlens_ir::{Asm, AsmSource, AsmSyntax};
use ptxlens_source::{Code, Db, Edit, Part, Site, Unit};

use super::Parser;
use crate::lex::TokenKind;
use crate::model::{AsmStatement, Expr, Stmt};
use crate::outline::{DeclId, all_tokens};
use crate::sema::{AsmOperand, Res, Sema};

/// The sections of a statement, by the number of colons before them.
const OUTPUTS: usize = 1;
const INPUTS: usize = 2;
const CLOBBERS: usize = 3;

/// The statements in a function's tokens, as far as they can be read without names or types.
#[salsa::tracked]
pub fn untyped_asm(db: &dyn Db, unit: Unit, function: DeclId) -> Vec<Arc<Asm>> {
    let cx = Sema::new(db, unit);
    let decl = cx.decl(function);
    let mut parser = Parser::new(cx, decl, crate::model::Scope::Namespace(Default::default()));
    parser.cursor.tokens = all_tokens(db, unit, function);
    let tokens = parser.cursor.tokens;
    let starts = (decl.head.len()..tokens.len()).filter(|&at| tokens[at].text == "asm");
    let read = |start| {
        parser.cursor.pos = start;
        let statement = parser.asm(|parser| if parser.cursor.skip() { Ok(None) } else { parser.expected("`)`") });
        statement.ok().map(|statement| Arc::new(statement.asm))
    };
    starts.filter_map(read).collect()
}

impl<'db> Parser<'db> {
    pub(super) fn asm_statement(&mut self) -> Res<Stmt> {
        self.asm(|parser| parser.parenthesized(Self::expression).map(Some)).map(Stmt::Asm)
    }

    /// `value` reads an operand's expression with its parentheses.
    fn asm(&mut self, value: fn(&mut Self) -> Res<Option<Expr>>) -> Res<AsmStatement> {
        let start = self.cursor.pos;
        self.cursor.bump();
        let add_volatile = Edit { at: self.site(start).with_part(Part::After), text: " volatile".into() };
        let mut volatile = false;
        while matches!(self.cursor.peek(), "volatile" | "inline" | "const") {
            volatile |= self.cursor.bump() == "volatile";
        }
        self.expect("(")?;
        let (template, template_site) = self.text()?;
        let (mut outputs, mut inputs, mut clobbers_memory, mut section) = (Vec::new(), Vec::new(), false, 0);
        while matches!(self.cursor.peek(), ":" | "::") {
            section += self.cursor.bump().len();
            // An operand may have a name, so long as the template does not use it.
            while self.cursor.kind() == TokenKind::String || self.cursor.at("[") && !template.contains("%[") {
                if self.cursor.at("[") {
                    self.cursor.skip();
                }
                match section {
                    OUTPUTS => outputs.push(self.asm_operand(value)?),
                    INPUTS => inputs.push(self.asm_operand(value)?),
                    _ => clobbers_memory = self.memory_clobber().map(|()| true)?,
                }
                // nvcc does not insist on the comma.
                self.cursor.eat(",");
            }
        }
        if self.cursor.at("[") && section > 0 {
            return self
                .here()
                .error(Code::AsmConstraint, "in device code operands have numbers, not names: write `%0`");
        }
        let colons = ":".repeat(CLOBBERS.saturating_sub(section));
        let last = self.site(self.cursor.pos - 1).with_part(Part::After);
        let add_memory_clobber = Edit { at: last, text: format!(" {colons} \"memory\"").replace("  ", " ") };
        self.expect(")")?;
        let site = self.site(start);
        self.expect(";")?;
        let output_kinds = outputs.iter_mut().map(AsmOperand::output).collect::<Res<Vec<_>>>()?;
        let input_kinds = inputs.iter_mut().map(|input| input.input(&output_kinds)).collect::<Res<_>>()?;
        let mut asm = Asm::new(template, output_kinds, input_kinds);
        (asm.volatile, asm.clobbers_memory) = (volatile, clobbers_memory);
        if outputs.is_empty() && inputs.is_empty() {
            asm = asm.with_syntax(AsmSyntax::Verbatim);
        }
        asm.source = (!site.builtin).then(|| {
            let operands = outputs.iter().chain(&inputs).map(|operand| operand.source.clone()).collect();
            Arc::new(AsmSource { template: template_site, operands, add_volatile, add_memory_clobber })
        });
        let values = |operands: Vec<AsmOperand>| operands.into_iter().filter_map(|operand| operand.value).collect();
        Ok(AsmStatement { asm, outputs: values(outputs), inputs: values(inputs), site })
    }

    fn text(&mut self) -> Res<(String, Site)> {
        let start = self.cursor.pos;
        let (bytes, _) = self.string_bytes()?;
        Ok((String::from_utf8_lossy(&bytes).into_owned(), self.site(start)))
    }

    fn memory_clobber(&mut self) -> Res<()> {
        match self.text()? {
            (clobber, _) if clobber == "memory" => Ok(()),
            (other, site) => {
                let message = format!("`{other}` cannot be clobbered: in device code the only clobber is `memory`");
                self.cx.at(site).error(Code::AsmConstraint, message)
            }
        }
    }

    fn asm_operand(&mut self, value: fn(&mut Self) -> Res<Option<Expr>>) -> Res<AsmOperand<'db>> {
        let (constraint, site) = self.text()?;
        if !self.cursor.at("(") {
            return self.expected("`(`");
        }
        let first = self.cursor.pos + 1;
        let value = value(self)?;
        let value_site = self.decl.site(first, (self.cursor.pos - 1).max(first + 1));
        let is_instance = self.body.function.is_some_and(|function| function.is_instantiated());
        Ok(AsmOperand::new(self.cx.at(site), constraint, value, value_site, is_instance))
    }
}
