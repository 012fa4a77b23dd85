//! Inline asm: the string of constraints, matched with a call's results and arguments.

use ptxlens_ir::{AsmSource, AsmSyntax, OperandSource};
use ptxlens_lowering::asm::{self, Role, Statement};
use ptxlens_lowering::{Kind, Scalar};
use ptxlens_source::{Code, Edit, Part, Site};

use super::values::window_of;
use super::{Lowerer, Parts};
use crate::faults::{Outcome, fail, unsupported};
use crate::tree::{Call, InlineAsm, Operand};
use crate::types::Type;

/// One of the comma-separated constraints, and the byte that it starts at.
type Constraint<'a> = (usize, &'a str);

fn text(string: Site, start: usize, length: usize) -> Site {
    string.with_part(Part::Text { start: start as u32, end: (start + length) as u32 })
}

/// A short vector goes in one register.
fn register_kind(ty: Type, at: Site) -> Outcome<Kind> {
    match (ty.lanes(), ty.bits()) {
        (Some(_), Some(bits @ ..=64)) => Ok(Kind::Int(bits as u32)),
        _ => Lowerer::exported_kind(ty, at),
    }
}

impl Lowerer<'_> {
    pub(super) fn asm(&mut self, call: &Call, asm: &InlineAsm) -> Outcome<Parts> {
        let (all, result) = (asm.constraints.as_str(), call.prototype.result.0);
        let starts = std::iter::once(0).chain(all.match_indices(',').map(|(comma, _)| comma + 1));
        let mut constraints: Vec<Constraint<'_>> = starts.zip(all.split(',')).filter(|_| !all.is_empty()).collect();
        let has_clobber = constraints.iter().any(|constraint| constraint.1 == "~{memory}");
        constraints.retain(|constraint| !constraint.1.starts_with('~'));
        let results: Vec<Type> = match result {
            _ if result.is_void() => Vec::new(),
            _ if result.is_aggregate() => result.members().map(|member| member.0).collect(),
            _ => vec![result],
        };
        check_counts(asm, &constraints, results.len(), call.args.len())?;
        let mut roles = Vec::new();
        for (&ty, &(start, letters)) in results.iter().zip(&constraints) {
            roles.push((
                Role::Output(register_kind(ty, call.callee_at)?),
                text(asm.constraints_at, start, letters.len()),
                None,
            ));
        }
        for (operand, _) in &call.args {
            roles.push((self.input(operand)?, operand.at, window_of(operand.ty)));
        }
        let describe = |((role, value, space), (start, written)): ((Role, Site, _), Constraint<'_>)| {
            let letters = written.trim_start_matches(['=', '&', '%']);
            let letters_at = Some(text(asm.constraints_at, start + written.len() - letters.len(), letters.len()));
            let constraint = text(asm.constraints_at, start, written.len());
            let source =
                OperandSource { constraint, value, space, fault: None, to_shared: Vec::new(), make_read_write: None };
            (asm::Operand { letters: letters.into(), letters_at, role }, source)
        };
        let (operands, sources) = roles.into_iter().zip(constraints).map(describe).unzip();
        let source = AsmSource {
            template: asm.template_at,
            operands: sources,
            add_volatile: Edit { at: asm.keyword_at.with_part(Part::After), text: " sideeffect".into() },
            add_memory_clobber: Edit {
                at: text(asm.constraints_at, all.len(), 0),
                text: if all.is_empty() { "~{memory}" } else { ",~{memory}" }.into(),
            },
        };
        // LLVM moves no access past a statement with side effects, whatever it says that it clobbers.
        let (volatile, clobbers_memory) = (asm.has_side_effects, asm.has_side_effects || has_clobber);
        let (template, syntax) = (asm.template.clone(), AsmSyntax::Dollar);
        let outputs =
            asm::statement(&mut self.b, Statement { template, syntax, volatile, clobbers_memory, operands, source })?;
        let output = |(scalar, ty): (Scalar, Type)| match scalar {
            Scalar::Int(bits) if ty.lanes().is_some() => self.unpacked(&[bits], ty),
            _ => Ok(vec![self.imported(scalar, ty)]),
        };
        Ok(outputs.into_iter().zip(results).map(output).collect::<Outcome<Vec<_>>>()?.concat())
    }

    fn input(&mut self, operand: &Operand) -> Outcome<Role> {
        let (kind, parts) = (register_kind(operand.ty, operand.at)?, self.value(operand)?);
        Ok(match operand.ty {
            ty if ty.lanes().is_some() => Role::Input(self.packed(&parts, ty, [kind.bits()]).remove(0).into()),
            ty if window_of(ty).is_some() => Role::Offset(self.bits_of(&parts[0], ty)),
            _ => Role::Input(parts[0].clone()),
        })
    }
}

fn check_counts(asm: &InlineAsm, constraints: &[Constraint<'_>], results: usize, args: usize) -> Outcome<()> {
    let site = |&(start, written): &Constraint<'_>| text(asm.constraints_at, start, written.len());
    if let Some(odd) = constraints.iter().find(|constraint| constraint.1.contains(['*', '{', '|', '!'])) {
        return unsupported(site(odd), format!("the constraint `{}`", odd.1));
    }
    if let Some(updated) = constraints.iter().find(|constraint| constraint.1.starts_with('+')) {
        let message = "LLVM has no `+`: write `=`, and add an input whose constraint is this output's number";
        return fail(Code::AsmConstraint, site(updated), message);
    }
    let outputs = constraints.iter().take_while(|constraint| constraint.1.starts_with('=')).count();
    if let Some(late) = constraints[outputs..].iter().find(|constraint| constraint.1.starts_with('=')) {
        return fail(Code::AsmConstraint, site(late), "the outputs come before the inputs");
    }
    let count = |number: usize, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let (listed, found) = match constraints.len() - outputs {
        _ if outputs != results => (count(outputs, "output"), count(results, "result")),
        inputs if inputs != args => (count(inputs, "input"), count(args, "argument")),
        _ => return Ok(()),
    };
    fail(Code::AsmConstraint, asm.constraints_at, format!("the constraints list {listed}, but the call has {found}"))
}
