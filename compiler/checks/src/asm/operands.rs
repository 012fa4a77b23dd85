//! Whether a statement reads and writes its operands as their constraints say.

use ptxlens_ir::{Asm, AsmInput, AsmSource};
use ptxlens_isa::instruction::{Control, Meaning, Role};
use ptxlens_isa::syntax::{Instruction, OperandKind, Word};
use ptxlens_source::{Code, Finding, Severity};
use rustc_hash::FxHashMap;

use super::reading::Reading;
use super::statement::Line;

/// Whether an output has a value at some point of the text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State<'a> {
    Unwritten,
    /// Under this predicate, or with `true` under its negation.
    WrittenIf(&'a str, bool),
    WrittenOnSomePaths,
    Written,
}

fn merged<'a>(a: Option<Vec<State<'a>>>, b: Option<Vec<State<'a>>>) -> Option<Vec<State<'a>>> {
    let (Some(a), Some(b)) = (&a, &b) else { return a.or(b) };
    Some(a.iter().zip(b).map(|(&a, &b)| if a == b { a } else { State::WrittenOnSomePaths }).collect())
}

/// The operands that an instruction names, with their roles.
fn uses<'a>(reading: &Reading, instruction: &Instruction<'a>, meaning: &Meaning) -> Vec<(usize, Word<'a>, Role)> {
    let mut found = Vec::new();
    for (operand, &role) in instruction.operands.iter().zip(&meaning.roles) {
        operand.for_each_name(&mut |word| found.extend(reading.operand(word.text).map(|number| (number, word, role))));
    }
    found
}

/// `xor a, a, a` gives the same whatever `a` held, and so does a `wgmma` that scales its accumulator by zero.
fn cancels_its_sources(reading: &Reading, instruction: &Instruction<'_>) -> bool {
    if instruction.opcode.text.starts_with("wgmma") {
        let scale =
            instruction.operands.iter().skip(3).find(
                |each| !matches!(each.kind, OperandKind::Name { name, .. } if reading.operand(name.text).is_some()),
            );
        return scale.is_some_and(|scale| {
            scale.kind == OperandKind::Integer(0) || reading.has_stand_ins && scale.kind == OperandKind::Integer(1)
        });
    }
    let name = |index: usize| match instruction.operands.get(index)?.kind {
        OperandKind::Name { name, .. } => Some(name.text),
        _ => None,
    };
    matches!(instruction.opcode.text.split('.').next(), Some("xor" | "sub" | "subc")) && name(1) == name(2)
}

/// The `q` and `p` of `setp p|q, a, b`.
fn opposite_predicates<'a>(instruction: &Instruction<'a>) -> Option<(&'a str, &'a str)> {
    let [first, _, _] = &instruction.operands[..] else { return None };
    let OperandKind::Pair(pair) = &first.kind else { return None };
    let [OperandKind::Name { name: p, .. }, OperandKind::Name { name: q, .. }] = [&pair[0].kind, &pair[1].kind] else {
        return None;
    };
    instruction.opcode.text.starts_with("setp").then_some((q.text, p.text))
}

pub(super) fn check(asm: &Asm, source: &AsmSource, reading: &Reading, lines: &[Line<'_>]) -> Vec<Finding> {
    let first_state = |(number, output): (u32, &ptxlens_ir::AsmOutput)| {
        if output.read || asm.inputs.contains(&AsmInput::Tied(number)) { State::Written } else { State::Unwritten }
    };
    // `None` where control cannot be. A branch backwards brings nothing that was not there the first time.
    let mut states: Option<Vec<State>> = Some((0..).zip(&asm.outputs).map(first_state).collect());
    let (mut at_labels, mut opposites) = (FxHashMap::default(), FxHashMap::<&str, &str>::default());
    let (mut early_reads, mut findings) = (Vec::<(usize, Word, bool)>::new(), Vec::new());
    for line in lines {
        let (instruction, meaning) = match line {
            Line::Label(label) => {
                states = merged(states, at_labels.remove(label).flatten());
                continue;
            }
            Line::Instruction(instruction, meaning) => (*instruction, meaning),
        };
        let Some(now) = &mut states else { continue };
        let guard = instruction.guard.map(|guard| match opposites.get(guard.predicate.text) {
            Some(opposite) => State::WrittenIf(opposite, !guard.negated),
            None => State::WrittenIf(guard.predicate.text, guard.negated),
        });
        opposites.extend(opposite_predicates(instruction));
        let uses = uses(reading, instruction, meaning);
        for &(number, word, role) in uses.iter().filter(|each| each.2 != Role::Written && each.0 < now.len()) {
            let has_value = now[number] == State::Written || Some(now[number]) == guard;
            if !has_value
                && !cancels_its_sources(reading, instruction)
                && early_reads.iter().all(|read| read.0 != number)
            {
                early_reads.push((number, word, now[number] == State::Unwritten && role != Role::ReadAndWritten));
            }
        }
        for &(number, word, _) in uses.iter().filter(|each| matches!(each.2, Role::Written | Role::ReadAndWritten)) {
            let Some(state) = now.get_mut(number) else {
                findings.extend(findings.is_empty().then(|| written_input(source, reading, number, word)));
                continue;
            };
            *state = match (*state, guard) {
                (State::Written, _) | (_, None) => State::Written,
                (State::WrittenIf(a, is_a_negated), Some(State::WrittenIf(b, is_b_negated)))
                    if a == b && is_a_negated != is_b_negated =>
                {
                    State::Written
                }
                (_, Some(guard)) => guard,
            };
        }
        match (meaning.effects.control, instruction.operands.first().map(|operand| &operand.kind)) {
            (Control::Branch, Some(OperandKind::Name { name, .. })) => {
                let arriving = at_labels.entry(name.text).or_default();
                *arriving = merged(arriving.take(), states.clone());
            }
            (Control::IndirectBranch, _) => return findings,
            (Control::Stop, _) => {}
            _ => continue,
        }
        states = states.filter(|_| guard.is_some());
    }
    let with_plus = |finding: Finding, numbers: &mut dyn Iterator<Item = usize>| match numbers
        .map(|number| source.operands[number].make_read_write.clone())
        .collect::<Option<Vec<_>>>()
    {
        Some(edits) => finding.with_fix("use `+`, which keeps the old value", edits),
        None => finding,
    };
    if let Some(&(number, word, is_sure)) = early_reads.first() {
        let message =
            format!("`%{number}` is read before it is written, but `=` says that its old value is not needed");
        let mut finding = Finding::new(Code::AsmOutputRead, reading.site(word.at), message)
            .with_note(source.operands[number].constraint, "declared write-only here");
        finding.severity = if is_sure { Severity::Error } else { Severity::Warning };
        findings.push(with_plus(finding, &mut early_reads.iter().map(|read| read.0)));
    }
    let states = states.unwrap_or_default();
    let is_unwritten =
        |&number: &usize| states[number] != State::Written && early_reads.iter().all(|read| read.0 != number);
    let (never, sometimes): (Vec<_>, Vec<_>) =
        (0..states.len()).filter(is_unwritten).partition(|&number| states[number] == State::Unwritten);
    if let Some(&number) = sometimes.first() {
        let message =
            format!("`%{number}` is written only under a condition, and otherwise `=` leaves it with any value");
        let finding = Finding::new(Code::AsmOutputUnwritten, source.operands[number].constraint, message);
        findings.push(with_plus(finding, &mut sometimes.into_iter()));
    }
    if let Some(&number) = never.first().filter(|_| findings.is_empty()) {
        let message = format!("the statement never writes its output `%{number}`, which is left with any value");
        findings.push(Finding::new(Code::AsmOutputUnwritten, source.operands[number].constraint, message));
    }
    findings
}

fn written_input(source: &AsmSource, reading: &Reading, number: usize, word: Word<'_>) -> Finding {
    let message =
        format!("`%{number}` is an input, so what is written to it is lost, or spoils a value that is still in use");
    Finding::new(Code::AsmInputWritten, reading.site(word.at), message)
        .with_note(source.operands[number].constraint, "listed as an input here; outputs come after the first `:`")
}
