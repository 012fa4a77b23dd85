//! The rules for inline asm. [`statement`] judges a statement by itself, and [`sequence`] the statements of a function
//! together.

mod operands;
mod percent;
mod reading;
pub(crate) mod sequence;
pub(crate) mod statement;

use ptxlens_ir::{AsmInput, Constraint, Function, Op};
use ptxlens_source::{Code, Finding};

/// An `n` operand that its front end let pass must have become a constant.
pub(crate) fn check_constants(function: &Function) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (_, inst) in function.instructions() {
        let Op::Asm(asm) = &inst.op else { continue };
        for (number, (input, &value)) in (asm.outputs.len()..).zip(asm.inputs.iter().zip(&inst.args)) {
            let is_reported = asm.source.as_ref().is_some_and(|source| source.operands[number].fault.is_some());
            if *input == AsmInput::Operand(Constraint::Immediate)
                && function.as_constant(value).is_none()
                && !is_reported
            {
                let message = format!(
                    "operand `{}` has the constraint `n`, but its value is not a constant",
                    asm.syntax().spell(number)
                );
                findings.push(crate::finding(function, inst.loc, Code::AsmNotConstant, message));
            }
        }
    }
    findings
}
