//! `asm` expressions.

use super::lex::TokenKind;
use super::parser::Parser;
use super::tree::{Asm, AsmOperand, ExprKind};

impl Parser<'_> {
    /// From just after the keyword.
    pub(super) fn asm(&mut self) -> Asm {
        let (keyword_at, is_volatile) = (self.since(self.position() - 1), self.eat("volatile"));
        self.expect("(");
        let (template, outputs, inputs) = (self.expr(), Vec::new(), Vec::new());
        let (clobbers, names_memory, colons, clobbers_at, close_at) = Default::default();
        let mut asm = Asm {
            is_volatile,
            template,
            outputs,
            inputs,
            clobbers,
            names_memory,
            colons,
            keyword_at,
            clobbers_at,
            close_at,
        };
        while asm.colons < 3 && self.eat(":") {
            asm.colons += 1;
            let start = self.position();
            match asm.colons {
                1 => asm.outputs = self.operands(),
                2 => asm.inputs = self.operands(),
                _ if self.peek(0).kind == TokenKind::String => asm.names_memory = self.string_clobbers(),
                _ => asm.clobbers = (!self.at(")")).then(|| self.expr()),
            }
            asm.clobbers_at = self.since(if asm.colons == 3 { start } else { self.position() });
        }
        let start = self.position();
        self.expect(")");
        Asm { close_at: self.since(start), ..asm }
    }

    fn string(&mut self) -> String {
        if self.peek(0).kind != TokenKind::String {
            self.expected("a string");
        } else if let ExprKind::String(bytes) = self.literal() {
            return String::from_utf8_lossy(&bytes).into_owned();
        }
        String::new()
    }

    fn operands(&mut self) -> Vec<AsmOperand> {
        let mut operands = Vec::new();
        if self.peek(0).kind == TokenKind::String {
            self.expected("the operand's name, as in `[x] \"r\" (x)`");
        }
        while self.eat("[") {
            let name = self.ident();
            self.expect("]");
            let (start, constraint) = (self.position(), self.string());
            let constraint_at = self.since(start);
            self.expect("(");
            let (is_result, value) = (self.eat("->"), self.expr());
            self.expect(")");
            operands.push(AsmOperand { name, constraint, constraint_at, is_result, value });
            if !self.eat(",") {
                break;
            }
        }
        operands
    }

    /// Gives whether memory is among them. PTX has no other clobber, and Zig none for it.
    fn string_clobbers(&mut self) -> bool {
        let (start, mut names) = (self.position(), Vec::new());
        while self.peek(0).kind == TokenKind::String {
            names.push(self.string());
            self.eat(",");
        }
        let names_memory = names.iter().any(|name| name == "memory");
        let today = if names_memory { ".{ .memory = true }" } else { ".{}" };
        self.outdated(self.since(start), "Zig now takes clobbers as a struct, not as strings", Some(today.into()));
        names_memory
    }
}
