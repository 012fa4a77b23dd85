//! Rules for the operands of inline asm.

use ptxlens_ir::{AsmInput, AsmPiece, Constraint, Function, Op};
use ptxlens_source::{Code, Finding};

use crate::finding;

/// Each operand number must name an operand. This needs no context, so it runs on a function as lowered.
pub fn check_asm_templates(function: &Function) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (_, inst) in function.instructions() {
        let Op::Asm(asm) = &inst.op else { continue };
        let count = asm.outputs.len() + asm.inputs.len();
        let missing = asm.pieces().find_map(|piece| match piece {
            AsmPiece::Operand(number) if number >= count => Some(number),
            _ => None,
        });
        let unmatched = asm.inputs.iter().find_map(|input| match *input {
            AsmInput::Tied(output) if output as usize >= asm.outputs.len() => Some(output),
            _ => None,
        });
        let message = match (missing, unmatched, count) {
            (Some(number), _, 0) => format!("the template uses `%{number}`, but the statement has no operands"),
            (Some(number), ..) => format!("the template uses `%{number}`, but the last operand is `%{}`", count - 1),
            (_, Some(output), _) => format!("the constraint `{output}` names no output"),
            _ => continue,
        };
        findings.push(finding(function, inst.loc, Code::AsmOperandNumber, message));
    }
    findings
}

/// An `n` operand must have become a constant.
pub fn check_asm_constants(function: &Function) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (_, inst) in function.instructions() {
        let Op::Asm(asm) = &inst.op else { continue };
        for (number, (input, &value)) in (asm.outputs.len()..).zip(asm.inputs.iter().zip(&inst.args)) {
            if *input == AsmInput::Operand(Constraint::Immediate) && function.as_constant(value).is_none() {
                let message = format!("operand `%{number}` has the constraint `n`, but its value is not a constant");
                findings.push(finding(function, inst.loc, Code::AsmNotConstant, message));
            }
        }
    }
    findings
}
