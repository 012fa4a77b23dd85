//! What is wrong with one asm statement wherever it stands. None of this needs the types or values of its operands.

use ptxlens_ir::{Asm, AsmSource, AsmSyntax};
use ptxlens_isa::instruction::{Meaning, Role, resolve, special_register};
use ptxlens_isa::syntax::{Instruction, Statement, Word};
use ptxlens_isa::{Entity, Scopes, StateSpace};
use ptxlens_source::{Code, Finding, Severity};

use super::reading::Reading;
use super::{operands, percent};

/// A statement's instructions and labels, in order.
pub(super) enum Line<'a> {
    Label(&'a str),
    Instruction(&'a Instruction<'static>, Meaning),
}

/// The findings have no notes about calls. A built-in statement has none at all.
pub fn check_statement(asm: &Asm) -> Vec<Finding> {
    let Some(source) = &asm.source else { return Vec::new() };
    let reading = Reading::new(asm, |_| None, 0);
    let (lines, mut findings) = match (percent::check(asm, source.template), &reading) {
        (Some(finding), _) => (None, vec![finding]),
        (None, Some(reading)) => resolved(asm, reading),
        (None, None) => (None, Vec::new()),
    };
    let whole = reading.as_ref().zip(lines.as_deref());
    if let Some((reading, lines)) = whole {
        findings.extend(operands::check(asm, source, reading, lines).into_iter().map(|each| reading.respelled(each)));
        findings.extend(missing_volatile(asm, source, reading, lines));
    }
    let is_sound = whole.is_some() && findings.iter().all(|finding| finding.code == Code::AsmMissingVolatile);
    let mut faults = Vec::new();
    for (number, operand) in source.operands.iter().enumerate() {
        let Some(mut fault) = operand.fault.clone() else { continue };
        if fault.code == Code::AsmOperandSize && whole.is_some_and(|(_, lines)| is_shared_address(lines, number)) {
            fault.fixes.clear();
            if operand.to_shared.is_empty() {
                faults.push(fault);
                continue;
            }
            fault = fault.with_fix(CONVERT_TO_SHARED, operand.to_shared.clone());
        }
        let is_short = |reading: &Reading| reading.registers[number].is_some_and(|ty| ty.bits() < 64);
        let is_short_address =
            whole.is_some_and(|(reading, lines)| is_short(reading) && is_long_address(lines, number));
        fault.fixes.retain(|_| is_sound && !is_short_address);
        faults.push(fault);
    }
    // The rest was judged with constraints that the user did not write.
    if faults.iter().any(|fault| fault.severity == Severity::Error) {
        findings
            .retain(|finding| matches!(finding.code, Code::AsmPercent | Code::AsmOperandNumber | Code::AsmSemicolon));
    }
    [faults, findings].concat()
}

pub(crate) const CONVERT_TO_SHARED: &str = "convert the pointer to an offset in shared memory";

/// The lines, if all are valid.
fn resolved<'a>(asm: &Asm, reading: &'a Reading) -> (Option<Vec<Line<'a>>>, Vec<Finding>) {
    let mut findings: Vec<Finding> =
        reading.fragment.faults.iter().map(|fault| reading.finding(fault.clone())).collect();
    let (mut scopes, mut lines, mut is_whole) = (Scopes::new(), Vec::new(), findings.is_empty());
    for statement in &reading.fragment.statements {
        findings.extend(declared_operand(reading, statement, scopes.depth() > 0));
        match statement {
            Statement::Open(_) => scopes.open(),
            Statement::Close(_) if !scopes.close() => scopes = Scopes::new(),
            Statement::Label(label) => lines.push(Line::Label(label.text)),
            Statement::Declaration(declared) => {
                let (name, at) = (declared.name.text, reading.site(declared.name.at));
                if let Err(&earlier) = scopes.declare(name, declared.count, declared.entity, at) {
                    findings.push(crate::lift::redeclared(name, at, earlier));
                }
            }
            Statement::Instruction(instruction) => {
                let own = |name: &str| reading.entity(name).or_else(|| Some(scopes.lookup(name)?.0));
                // Any other name may come from a statement before this one.
                let names =
                    |name: &str| own(name).or_else(|| special_register(name).is_none().then_some(Entity::Unknown));
                let is_number =
                    |word: &Word| word.text.strip_prefix('%').is_some_and(|rest| rest.parse::<u32>().is_ok());
                let mut stray = None;
                for operand in instruction.operands.iter().filter(|_| *asm.syntax() == AsmSyntax::Verbatim) {
                    operand.for_each_name(&mut |word| {
                        stray = stray.or(Some(word).filter(|word| is_number(word) && own(word.text).is_none()));
                    });
                }
                match (stray, resolve(instruction, &names)) {
                    (Some(word), _) => findings.push(percent::missing_operand(asm, word.text, reading.site(word.at))),
                    (_, Ok(meaning)) => {
                        lines.push(Line::Instruction(instruction, meaning));
                        continue;
                    }
                    (_, Err(fault)) if reading.has_stand_ins && fault.code == Code::AsmOperandValue => {}
                    (_, Err(fault)) => findings.push(reading.finding(fault)),
                }
                is_whole = false;
            }
            Statement::Close(_) | Statement::Directive(_) => {}
        }
    }
    (is_whole.then_some(lines), findings)
}

/// An operand is one of the compiler's registers. In braces PTX lets another take its name, which hides it.
fn declared_operand(reading: &Reading, statement: &Statement<'_>, is_in_braces: bool) -> Option<Finding> {
    let name = match statement {
        Statement::Declaration(declared) if declared.count.is_none() => declared.name,
        Statement::Label(label) => *label,
        _ => return None,
    };
    reading.operand(name.text)?;
    let message = format!("`{}` is an operand, which the compiler declares", name.text);
    let finding = reading.respelled(Finding::new(Code::AsmRedeclared, reading.site(name.at), message));
    Some(if is_in_braces { finding.with_severity(Severity::Warning) } else { finding })
}

/// Whether the operand is used as a generic or global address.
fn is_long_address(lines: &[Line<'_>], number: usize) -> bool {
    let is_long =
        |role: &&Role| matches!(role, Role::Address(memory) if matches!(memory.space, None | Some(StateSpace::Global)));
    roles_of(instructions(lines), &format!("%{number}")).iter().any(is_long)
}

fn is_shared_address(lines: &[Line<'_>], number: usize) -> bool {
    is_only_shared_address(instructions(lines), &format!("%{number}"))
}

fn instructions<'a>(lines: &'a [Line<'a>]) -> impl Iterator<Item = (&'a Instruction<'static>, &'a Meaning)> {
    lines.iter().filter_map(|line| match line {
        Line::Instruction(instruction, meaning) => Some((*instruction, meaning)),
        Line::Label(_) => None,
    })
}

fn roles_of<'a, 't: 'a>(
    instructions: impl Iterator<Item = (&'a Instruction<'t>, &'a Meaning)>,
    name: &str,
) -> Vec<&'a Role> {
    let mut roles = Vec::new();
    for (operand, role) in
        instructions.flat_map(|(instruction, meaning)| instruction.operands.iter().zip(&meaning.roles))
    {
        operand.for_each_name(&mut |word| roles.extend((word.text == name).then_some(role)));
    }
    roles
}

/// Whether `name` is used, and only ever as an offset in shared memory.
pub(crate) fn is_only_shared_address<'a, 't: 'a>(
    instructions: impl Iterator<Item = (&'a Instruction<'t>, &'a Meaning)>,
    name: &str,
) -> bool {
    let roles = roles_of(instructions, name);
    let is_shared = |role: &&Role| matches!(role, Role::Address(memory) if memory.space == Some(StateSpace::Shared));
    !roles.is_empty() && roles.iter().all(is_shared)
}

/// A statement with outputs and no clobber is taken for a pure function of its inputs.
fn missing_volatile(asm: &Asm, source: &AsmSource, reading: &Reading, lines: &[Line<'_>]) -> Option<Finding> {
    if asm.is_volatile() || asm.clobbers_memory {
        return None;
    }
    let (word, message) = lines.iter().find_map(|line| {
        let Line::Instruction(instruction, Meaning { effects, .. }) = line else { return None };
        let mut changing = None;
        for operand in &instruction.operands {
            operand.for_each_name(&mut |word| {
                changing = changing.or(special_register(word.text).filter(|register| register.varies).map(|_| word));
            });
        }
        let word = changing.unwrap_or(instruction.opcode);
        let (fact, risk) = match word.text {
            // They change only when a thread is moved, and no program can tell a stale value from a fresh one.
            "%smid" | "%warpid" => return None,
            _ if effects.has_side_effect && effects.meeting.is_none() || effects.orders_memory => {
                ("does more than give a result", "it may be dropped, merged or moved")
            }
            _ if effects.varies && effects.meeting.is_none() => {
                ("can give a new result each time", "two reads may become one")
            }
            _ => return None,
        };
        Some((word, format!("`{}` {fact}, but without `{}` {risk}", word.text, source.volatile_word())))
    })?;
    let finding = Finding::new(Code::AsmMissingVolatile, reading.site(word.at), message);
    Some(with_volatile_added(finding, source))
}

pub(crate) fn with_volatile_added(finding: Finding, source: &AsmSource) -> Finding {
    finding.with_fix(format!("add `{}`", source.volatile_word()), [source.add_volatile.clone()])
}
