//! Keeping what a template's signature says as it was written, where nvcc's mangled names do.

use super::Parser;
use crate::model::{Arg, Expr, ExprKind, Term, TermOp, Type};
use crate::sema::{Res, Sema};

impl<'db> Parser<'db> {
    /// Applies an operator. In a template's signature, a result that folds keeps the operator and its operands too,
    /// because the mangled name spells them out.
    pub(super) fn as_written<const N: usize>(
        &self,
        start: usize,
        code: impl FnOnce() -> &'static str,
        ty: Option<Type>,
        operands: [Expr; N],
        apply: impl FnOnce(Sema<'db>, [Expr; N]) -> Res<Expr>,
    ) -> Res<Expr> {
        let (cx, kept) = (self.since(start), self.reads_pattern.then(|| operands.clone()));
        let result = apply(cx, operands)?;
        let Some((value, operands)) = result.literal().zip(kept) else { return Ok(result) };
        let written = cx.dependent_operator(code(), ty.map(Arg::Type).as_slice(), &operands);
        Ok(cx.prvalue(ExprKind::Constant { value, storage: Some(written) }, result.ty))
    }

    /// nvcc writes a constant variable's name instead of its value where it must be widened to suit the other operand.
    pub(super) fn with_named_constants(&self, mut operands: [Expr; 2]) -> [Expr; 2] {
        for (index, other) in [(0, 1), (1, 0)] {
            if self.reads_pattern
                && let ExprKind::Constant { storage: Some(storage), .. } = &*operands[index].kind
                && let ExprKind::Variable(variable) = *storage.kind
                && storage.ty.as_int().is_some_and(|int| int.size() < 8)
                && operands[other].is_dependent()
                && self.is_wide(self.cx.as_term_operand(&operands[other]))
            {
                operands[index] =
                    self.cx.at(storage.site).dependent(Term::new(TermOp::Variable, vec![Arg::Template(variable)]));
            }
        }
        operands
    }

    /// Whether the value is known to have 64 bits whatever the template's arguments are.
    fn is_wide(&self, value: Arg) -> bool {
        let has_64_bits = |ty: Type| ty.as_int().is_some_and(|int| int.size() == 8);
        let Arg::Term(term) = value else {
            return matches!(value, Arg::Value(ty, _) | Arg::Type(ty) if has_64_bits(ty));
        };
        match term.op {
            TermOp::Param { index, .. } => self.decl.params().get(index as usize).is_some_and(|&param| {
                let mut parser = Parser::new(self.cx, self.decl, self.scope).with_bindings(self.bindings.clone());
                self.cursor.pos >= self.decl.start && parser.template_param_type(param).is_ok_and(has_64_bits)
            }),
            TermOp::Operator("st" | "sz" | "at" | "az" | "sZ") => true,
            TermOp::Operator("cv" | "sc" | "ls" | "rs" | "ng") => self.is_wide(term.operands[0]),
            TermOp::Operator("pl" | "mi" | "ml" | "dv" | "rm" | "an" | "or" | "eo") => {
                term.operands.iter().any(|&operand| self.is_wide(operand))
            }
            _ => false,
        }
    }
}
