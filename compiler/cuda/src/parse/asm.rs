//! Inline `asm` statements.

use ptxlens_ir::{Asm, AsmInput, AsmOutput, Constraint};
use ptxlens_source::Code;

use super::Parser;
use crate::lex::TokenKind;
use crate::model::{AsmStatement, Expr, Stmt};
use crate::sema::{Res, Sema};

struct Operand<'db> {
    constraint: String,
    /// At the constraint.
    cx: Sema<'db>,
    value: Expr,
}

impl Operand<'_> {
    fn refuse<T>(&self) -> Res<T> {
        match self.constraint.as_str() {
            "C" | "q" | "=q" | "+q" => self.cx.unsupported(format_args!("the constraint `{}`", self.constraint)),
            other => self.cx.error(Code::AsmConstraint, format!("`{other}` is not a constraint for this operand")),
        }
    }

    fn check_size(&self, register: ptxlens_ir::Type) -> Res<()> {
        let (ty, cx) = (self.value.ty, self.cx.at(self.value.site));
        if !ty.is_scalar() {
            return cx.error(Code::AsmOperandSize, format!("an asm operand must be a number or a pointer, not `{ty}`"));
        }
        match cx.size_of(ty)? {
            size if size == u64::from(register.size()) => Ok(()),
            size => {
                let message =
                    format!("`{ty}` has {} bits, but `{}` is for {}", 8 * size, self.constraint, register.bits());
                cx.error(Code::AsmOperandSize, message)
            }
        }
    }

    fn output(&self) -> Res<AsmOutput> {
        let letters = self.constraint.strip_prefix(['=', '+']).map(|letters| letters.trim_start_matches('&'));
        let Some(Constraint::Register(register)) = letters.and_then(Constraint::parse) else { return self.refuse() };
        if !self.value.is_lvalue() || self.value.ty.is_const() {
            return self.cx.at(self.value.site).mismatch("an asm output must be something that can be assigned");
        }
        self.check_size(register)?;
        Ok(AsmOutput { register, read: self.constraint.starts_with('+') })
    }

    fn input(&mut self, outputs: &[AsmOutput]) -> Res<AsmInput> {
        self.value = self.cx.rvalue(self.value.clone())?;
        let (input, register) = match (self.constraint.parse::<u32>(), Constraint::parse(&self.constraint)) {
            (Ok(index), _) if let Some(output) = outputs.get(index as usize) => {
                (AsmInput::Tied(index), Some(output.register))
            }
            (_, Some(constraint)) => (AsmInput::Operand(constraint), constraint.register()),
            _ => return self.refuse(),
        };
        match register {
            Some(register) => self.check_size(register)?,
            None => {
                self.value = self.cx.scalar_operand(self.value.clone())?;
                if let Ok(Some(constant)) = self.cx.scalar_constant(&self.value) {
                    self.value = self.cx.literal(constant, self.value.ty);
                }
                self.value = self.cx.promote(self.value.clone());
            }
        }
        Ok(input)
    }
}

impl<'db> Parser<'db> {
    pub(super) fn asm_statement(&mut self) -> Res<Stmt> {
        let start = self.cursor.pos;
        self.cursor.bump();
        let mut volatile = false;
        while matches!(self.cursor.peek(), "volatile" | "inline") {
            volatile |= self.cursor.bump() == "volatile";
        }
        self.expect("(")?;
        let template = self.text()?;
        let (mut outputs, mut inputs, mut clobbers_memory, mut section) = (Vec::new(), Vec::new(), false, 0);
        while matches!(self.cursor.peek(), ":" | "::") {
            section += self.cursor.bump().len();
            while self.cursor.kind() == TokenKind::String {
                match section {
                    1 => outputs.push(self.asm_operand()?),
                    2 => inputs.push(self.asm_operand()?),
                    _ => clobbers_memory |= self.text()? == "memory",
                }
                // nvcc does not insist on the comma.
                self.cursor.eat(",");
            }
        }
        self.expect(")")?;
        let site = self.site(start);
        self.expect(";")?;
        let output_kinds = outputs.iter().map(Operand::output).collect::<Res<Vec<_>>>()?;
        let input_kinds = inputs.iter_mut().map(|input| input.input(&output_kinds)).collect::<Res<_>>()?;
        let mut asm = Asm::new(template, output_kinds, input_kinds);
        (asm.volatile, asm.clobbers_memory, asm.verbatim) = (volatile, clobbers_memory, section == 0);
        let values = |operands: Vec<Operand>| operands.into_iter().map(|operand| operand.value).collect();
        Ok(Stmt::Asm(AsmStatement { asm, outputs: values(outputs), inputs: values(inputs), site }))
    }

    fn text(&mut self) -> Res<String> {
        self.string_bytes().map(|(bytes, _)| String::from_utf8_lossy(&bytes).into_owned())
    }

    fn asm_operand(&mut self) -> Res<Operand<'db>> {
        let start = self.cursor.pos;
        let constraint = self.text()?;
        let cx = self.since(start);
        Ok(Operand { constraint, cx, value: self.parenthesized(Self::expression)? })
    }
}
