//! The asm statements of a function, read in order as one text, and lifted into the function.

use std::sync::Arc;

use ptxlens_ir::cfg::{Cfg, Loops};
use ptxlens_ir::{Asm, AsmInput, Constraint, Function, Loc, Op, Program, Terminator, Unroll, Value};
use ptxlens_isa::syntax::Statement;
use ptxlens_isa::{TextRange, TextSize};
use ptxlens_source::{Code, Edit, Finding, Options, Severity, Site};
use rustc_hash::FxHashMap;

use super::reading::Reading;
use super::statement::check_statement;
use crate::lift::{Lifted, Lifter, Run, Step};
use crate::with_calls;

struct Placed {
    value: Value,
    asm: Arc<Asm>,
    reading: Arc<Reading>,
    loc: Loc,
    /// It has faults of its own, which are reported elsewhere.
    is_faulty: bool,
}

/// The statements that the rules need to see into. Of the built-in ones, only volatile ones touch memory or other threads.
fn read_all(function: &Function) -> (Vec<Placed>, bool) {
    let (mut placed, mut is_all_read) = (Vec::new(), true);
    let (mut readings, mut verdicts) = (FxHashMap::default(), FxHashMap::default());
    for (value, inst) in function.instructions() {
        let Op::Asm(asm) = &inst.op else { continue };
        if asm.source.is_none() && !asm.volatile {
            continue;
        }
        let is_immediate = |index: usize| match asm.inputs[index] {
            AsmInput::Operand(Constraint::Immediate) => true,
            AsmInput::Operand(Constraint::Either(_)) => asm.source.is_none(),
            _ => false,
        };
        let constant = |index: usize| {
            let arg = inst.args[index];
            function.as_constant(arg).filter(|_| is_immediate(index)).map(|bits| function.type_of(arg).signed(bits))
        };
        let constants: Vec<_> = (0..asm.inputs.len()).map(constant).collect();
        let serial = if asm.pieces().any(|piece| piece == ptxlens_ir::AsmPiece::Unique) { placed.len() } else { 0 };
        let reading = (readings.entry((Arc::as_ptr(asm), constants, serial)))
            .or_insert_with(|| Reading::new(asm, constant, serial).map(Arc::new));
        let is_faulty = *verdicts
            .entry(Arc::as_ptr(asm))
            .or_insert_with(|| check_statement(asm).iter().any(Finding::blocks_output));
        let is_closed = !asm.scoping().shares_names() && !asm.scoping().uses_carry;
        is_all_read &= is_closed || reading.as_ref().is_some_and(|reading| reading.fragment.faults.is_empty());
        let new = |reading| Placed { value, asm: asm.clone(), reading, loc: inst.loc, is_faulty };
        placed.extend(reading.clone().map(new));
    }
    (placed, is_all_read)
}

/// The function with its asm lifted, and what is wrong with the statements together. With `options`, the target's
/// faults are among them.
pub(crate) fn lift<'f>(
    function: &'f Function,
    program: &dyn Program,
    options: Option<&Options>,
) -> (Lifted<'f>, Vec<Finding>) {
    let (placed, is_all_read) = read_all(function);
    if placed.is_empty() {
        return (Lifted::unchanged(function), Vec::new());
    }
    let statements = placed
        .iter()
        .enumerate()
        .flat_map(|(run, each)| each.reading.fragment.statements.iter().map(move |statement| (run, statement)));
    let mut lifter = Lifter::new(function.clone(), statements, options);
    let mut pending = placed.iter().enumerate().peekable();
    let mut found: Vec<(usize, Finding)> = Vec::new();
    for (block, data) in &function.blocks {
        lifter.function.blocks[block].insts.clear();
        lifter.function.blocks[block].terminator = Terminator::unreachable();
        lifter.block = block;
        let mut outputs = FxHashMap::default();
        for &value in &data.insts {
            if let Some((index, each)) = pending.next_if(|(_, each)| each.value == value) {
                let reading = &*each.reading;
                let run = Run {
                    index,
                    loc: each.loc,
                    asm: Some(&each.asm),
                    is_faulty: each.is_faulty,
                    site: &|range| reading.site(range),
                    operand: &|name| reading.operand(name).zip(reading.entity(name)),
                };
                let registers =
                    lifter.pass_operands(&each.asm, &reading.registers, &function.values[value].args, each.loc);
                let faults = lifter.run(&run, &reading.fragment.statements, &registers);
                let syntax = reading.fragment.faults.iter().map(|fault| reading.finding(fault.clone()));
                let is_reported = !each.is_faulty && each.asm.source.is_some() && !reading.has_stand_ins;
                // The text of an intrinsic is right, but the user chooses its constants.
                let is_users = |fault: &&Finding| {
                    fault.code == Code::AsmOperandValue && each.asm.source.is_none() && !reading.has_stand_ins
                };
                let at_call =
                    |fault: &Finding| Finding::new(fault.code, function.origins[each.loc].site, &fault.message);
                found.extend(faults.iter().filter(is_users).map(|fault| (index, at_call(fault))));
                let faults = faults.into_iter().map(|fault| reading.respelled(fault));
                found.extend(syntax.chain(faults).filter(|_| is_reported).map(|finding| (index, finding)));
                outputs.insert(value, registers);
                continue;
            }
            let inst = &mut lifter.function.values[value];
            if let Op::Result(index) = inst.op
                && let Some(register) = outputs.get(&inst.args[0]).and_then(|registers| registers[index as usize])
            {
                inst.op = Op::Get(register);
                inst.args.clear();
            }
            lifter.function.blocks[lifter.block].insts.push(value);
        }
        lifter.function.blocks[lifter.block].terminator = data.terminator.clone();
    }
    found.extend(lifter.unclosed_brace());
    if !is_all_read {
        // What was not read may hold the declaration or the brace.
        found.retain(|(_, finding)| !matches!(finding.code, Code::AsmUndeclared | Code::AsmBraces));
    }
    found.extend(declared_in_loops(function, &placed));
    let is_private = |each: &Placed| {
        let template = each.asm.source.as_ref().map(|source| source.template);
        let lenders = placed.iter().enumerate().filter(|(index, _)| lifter.lends_names(*index));
        !lenders
            .map(|(_, lender)| lender.asm.source.as_ref().map(|source| source.template))
            .any(|other| other == template)
    };
    let mut findings = Vec::new();
    for (index, mut finding) in found {
        let each = &placed[index];
        if finding.code == Code::AsmRedeclared
            && let Some(edits) = braces_around(each).filter(|_| is_private(each))
        {
            finding = finding.with_fix("give each copy a scope of its own", edits);
        }
        findings.push(with_calls(function, each.loc, finding));
    }
    let lifted = lifter.finish(program);
    if is_all_read && placed.iter().all(|each| !each.is_faulty) {
        findings.extend(check_carries(&lifted));
    }
    (lifted, findings)
}

fn braces_around(each: &Placed) -> Option<[Edit<Site>; 2]> {
    let (source, scoping) = (each.asm.source.as_ref()?, each.asm.scoping());
    let start = each.reading.site(TextRange::empty(TextSize::new(0)));
    let length = each.asm.template().len() as u32;
    let end = source.template.with_part(ptxlens_source::Part::Text { start: length, end: length });
    let ends_in_comment = each.asm.template().rsplit('\n').next()?.contains("//");
    (scoping.opens + scoping.closes == 0 && !ends_in_comment)
        .then(|| [Edit { at: start, text: "{ ".into() }, Edit { at: end, text: " }".into() }])
}

/// Unrolling copies a statement as inlining does, but whether nvcc unrolls a loop is its own choice.
fn declared_in_loops(function: &Function, placed: &[Placed]) -> Vec<(usize, Finding)> {
    if !placed.iter().any(|each| each.asm.scoping().declares) {
        return Vec::new();
    }
    let (loops, homes) = (Loops::new(&Cfg::new(function)), function.defining_blocks());
    let innermost = |each: &Placed| loops.around(homes[each.value]?).next();
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for (index, each) in placed.iter().enumerate() {
        let scoping = each.asm.scoping();
        open.truncate(open.len().saturating_sub(scoping.closes as usize));
        let header = innermost(each).filter(|&header| open.last() != Some(&Some(header)));
        let is_asked_to_unroll =
            |header| matches!(function.blocks[header].unroll, Some(Unroll::Full | Unroll::Count(2..)));
        let name = each.reading.fragment.statements.iter().find_map(|statement| match statement {
            Statement::Declaration(declaration) => Some(declaration.name),
            Statement::Label(label) => Some(*label),
            _ => None,
        });
        if let Some(name) = name.filter(|_| scoping.declares && !each.asm.template().contains("%="))
            && let Some(header) = header.filter(|&header| function.blocks[header].unroll != Some(Unroll::Never))
        {
            let when = if is_asked_to_unroll(header) { "when" } else { "if" };
            let message = format!("`{}` is declared again for each turn {when} the loop is unrolled", name.text);
            let finding = Finding::new(Code::AsmRedeclared, each.reading.site(name.at), message);
            found.push((index, finding.with_severity(Severity::Warning)));
        }
        open.extend(std::iter::repeat_n(innermost(each), scoping.opens as usize));
    }
    found
}

/// The carry must have a writer, and the compiler must keep the two statements in order.
pub(crate) fn check_carries(lifted: &Lifted<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (_, inst) in lifted.function.instructions() {
        let Some(Step::ReadsCarry(reader)) = lifted.step(inst) else { continue };
        let carry = &lifted.function.values[inst.args[0]];
        if carry.op == Op::Undef {
            let message =
                format!("`{}` reads the carry flag, but no `.cc` instruction before it sets the flag", reader.opcode);
            findings.push(crate::finding(&lifted.function, inst.loc, Code::AsmCarry, message));
        }
        let Some(Step::SetsCarry(writer)) = lifted.step(carry) else { continue };
        for (side, loc) in [(writer, carry.loc), (reader, inst.loc)].into_iter().filter(|_| writer.run != reader.run) {
            let Some(asm) = side.asm.as_ref().filter(|asm| !asm.is_volatile()) else { continue };
            let Some(source) = &asm.source else { continue };
            let message = format!(
                "`{}` shares the carry flag with another statement, but without `{}` it may be dropped or moved",
                side.opcode,
                source.volatile_word()
            );
            let finding = crate::finding(&lifted.function, loc, Code::AsmMissingVolatile, message);
            findings.push(super::statement::with_volatile_added(finding, source));
        }
    }
    findings
}
