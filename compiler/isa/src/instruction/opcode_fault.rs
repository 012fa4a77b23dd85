//! Says what is wrong with an opcode that fits no form.

use std::ops::ControlFlow;

use ptxlens_source::{Code, Edit};
use text_size::TextRange;

use super::fit::{Filling, Misfit, fill};
use super::opcode::{Modifier, Opcode, parts};
use super::table::{Condition, Flag, Form, family_of, headings, headings_under};
use super::wording::{either, either_modifier, near};
use crate::Fault;
use crate::syntax::{Instruction, Word};

/// Tells whether the instruction would be valid with another opcode.
pub(super) type Retry<'a> = &'a dyn Fn(&str) -> bool;

/// Adds the likely spellings of part `index` of the opcode, and a fix if there is only one and it makes the instruction
/// valid.
fn suggest(mut fault: Fault, word: Word, index: usize, candidates: Vec<&str>, retry: Retry) -> Fault {
    let parts = parts(word);
    let near = near(parts[index].text, candidates);
    let works = |candidate: &str| {
        let texts = parts.iter().enumerate().map(|(at, part)| if at == index { candidate } else { part.text });
        retry(&texts.collect::<Vec<_>>().join("."))
    };
    let working: Vec<_> = near.iter().copied().filter(|candidate| works(candidate.1)).collect();
    let likely = if working.is_empty() { &near } else { &working };
    let Some(&(least, _)) = likely.first() else { return fault };
    let dot = if index == 0 { "" } else { "." };
    let nearest = likely.iter().take_while(|candidate| candidate.0 == least).take(4);
    fault.message += &format!("; did you mean {}?", either(nearest.map(|(_, text)| format!("`{dot}{text}`"))));
    match working[..] {
        [(_, only)] if near.len() == 1 => {
            fault.with_fix(format!("write `{dot}{only}`"), [Edit { at: parts[index].at, text: format!("{dot}{only}") }])
        }
        _ => fault,
    }
}

/// The parts that can follow `parts` in the name of an instruction.
pub(super) fn next_name_parts(parts: &[Modifier]) -> Vec<&'static str> {
    let next = |name: &'static str| {
        let mut own = name.split('.');
        parts.iter().all(|part| own.next() == Some(part.text)).then(|| own.next()).flatten()
    };
    let under = parts.first().map_or(&[][..], |root| headings_under(root.text));
    let mut next: Vec<_> = under.iter().filter_map(|heading| next(heading.name)).collect();
    next.sort_unstable();
    next.dedup();
    next
}

/// For an opcode that starts with no name in the table.
pub(super) fn unknown_instruction(word: Word, retry: Retry) -> Fault {
    let parts = parts(word);
    let known = (1..=parts.len()).take_while(|&length| !next_name_parts(&parts[..length]).is_empty()).count();
    let spelled = |length: usize| parts[..length].iter().map(|part| part.text).collect::<Vec<_>>().join(".");
    let choices = next_name_parts(&parts[..known]);
    let Some(wrong) = parts.get(known) else {
        let message = format!("`{}` must go on with {}", spelled(known), either_modifier(choices));
        return Fault::new(Code::AsmUnknownInstruction, word.at, message);
    };
    let message = format!("`{}` is not a PTX instruction", spelled(known + 1));
    let mut fault = Fault::new(Code::AsmUnknownInstruction, wrong.at, message);
    if known == 0 {
        let roots = headings().filter(|heading| heading.is_instruction()).filter_map(|h| h.name.split('.').next());
        return suggest(fault, word, 0, roots.collect(), retry);
    }
    if near(wrong.text, choices.iter().copied()).is_empty() {
        fault.message += &format!("; `{}` goes on with {}", spelled(known), either_modifier(choices.iter().copied()));
    }
    suggest(fault, word, known, choices, retry)
}

pub(super) fn modifier_fault(instruction: &Instruction, opcode: &Opcode, retry: Retry) -> Fault {
    let word = instruction.opcode;
    let entry = opcode.heading.entry();
    let Some(modifier) = opcode.modifiers.iter().find(|modifier| !entry.has_modifier(modifier.text)) else {
        return nearest_form_fault(instruction, opcode);
    };
    let name = opcode.heading.name;
    let has_operand = |flag| entry.forms.iter().flat_map(|form| &form.operands).any(|operand| operand.is(flag));
    if modifier.text == "const" && has_operand(Flag::Writes) {
        let message = format!("`{name}` cannot write to `.const` memory, which is read-only on the device");
        return Fault::new(Code::SpaceConstantWrite, modifier.at, message);
    }
    if modifier.text == "local" && has_operand(Flag::Atomic) {
        let message = format!("`{name}` cannot work on `.local` memory, which has no atomic operations");
        return Fault::new(Code::SpaceLocalAtomic, modifier.at, message);
    }
    // A real modifier in the wrong instruction is no slip of the pen, so the choices in its place help more.
    if modifier.family.is_some() && !entry.modifiers().any(|known| known.eq_ignore_ascii_case(modifier.text)) {
        return nearest_form_fault(instruction, opcode);
    }
    let parts = parts(word);
    let index = parts.iter().position(|part| part.at == modifier.at).unwrap_or(0);
    let candidates = entry.modifiers().chain(next_name_parts(&parts[..index])).collect();
    let fault = Fault::new(Code::AsmModifier, modifier.at, format!("`{name}` has no modifier `.{}`", modifier.text));
    suggest(fault, word, index, candidates, retry)
}

struct Attempt<'a> {
    form: &'static Form,
    filling: Filling<'a>,
    misfits: Vec<Misfit>,
}

impl<'a> Attempt<'a> {
    fn new(form: &'static Form, modifiers: &[Modifier<'a>]) -> Option<Self> {
        let mut misfits = Vec::new();
        let report = |misfit| {
            misfits.push(misfit);
            ControlFlow::Continue(())
        };
        let filling = fill(form, modifiers, report).continue_value()?;
        // A stray modifier and an empty slot of its family are one mistake.
        for index in 0..misfits.len() {
            let Some(&Misfit::Stray { modifier }) = misfits.get(index) else { continue };
            let family = modifiers[modifier].family.filter(|family| !family.noun.is_empty());
            let is_kin = |slot: usize| family.is_some() && form.slots[slot].family == family;
            if let Some(slot) = (0..form.slots.len()).find(|&slot| is_kin(slot) && filling.get(slot).is_none()) {
                misfits[index] = Misfit::Wrong { modifier, slot };
                misfits.retain(|&misfit| misfit != Misfit::Missing { slot });
            }
        }
        Some(Self { form, filling, misfits })
    }

    /// The types say best which form was meant, and then the number of operands.
    fn cost(&self, modifiers: &[Modifier], operands: usize) -> usize {
        let cost = |misfit: &Misfit| match *misfit {
            Misfit::Missing { .. } | Misfit::Late { .. } => 2,
            Misfit::Wrong { modifier, .. } | Misfit::Stray { modifier } if modifiers[modifier].is_type() => 7,
            Misfit::Wrong { .. } | Misfit::Clash { .. } => 3,
            Misfit::Stray { .. } => 4,
        };
        let needed =
            self.form.operands.iter().filter(|spec| !spec.is(Flag::Optional) && spec.condition.holds(modifiers));
        self.misfits.iter().map(cost).sum::<usize>() + if needed.count() > operands { 2 } else { 0 }
    }
}

/// Where the opcode has one type, names those that would have made the modifier fit.
fn other_types(attempts: &[Attempt], modifiers: &[Modifier]) -> Option<String> {
    let mut types = (0..modifiers.len()).filter(|&index| modifiers[index].is_type());
    let only = types.next().filter(|_| types.next().is_none())?;
    let choices = attempts.iter().filter_map(|attempt| match attempt.misfits[..] {
        [Misfit::Wrong { modifier, slot }] if modifier == only => Some(&attempt.form.slots[slot].choices),
        _ => None,
    });
    Some(either_modifier(choices.flatten().copied())).filter(|list| !list.is_empty())
}

fn nearest_form_fault(instruction: &Instruction, opcode: &Opcode) -> Fault {
    let (word, modifiers, operands) = (instruction.opcode, &opcode.modifiers, instruction.operands.len());
    let mut attempts: Vec<_> = opcode.heading.entry().forms.iter().filter_map(|f| Attempt::new(f, modifiers)).collect();
    let other_types = other_types(&attempts, modifiers);
    let goes_with = |index: usize| match &other_types {
        Some(types) if !modifiers[index].is_type() => format!(", which goes with {types}"),
        _ => String::new(),
    };
    let least = attempts.iter().map(|attempt| attempt.cost(modifiers, operands)).min();
    attempts.retain(|attempt| Some(attempt.cost(modifiers, operands)) == least);
    let fault = |at: TextRange, message: String| Fault::new(Code::AsmModifier, at, message);
    let Some((best, &misfit)) = attempts.first().and_then(|best| Some((best, best.misfits.first()?))) else {
        return fault(word.at, format!("`{}` is not a valid opcode", opcode.spelled()));
    };
    // What the equally near forms would take in the same place.
    let choices = attempts.iter().filter_map(|attempt| match (*attempt.misfits.first()?, misfit) {
        (Misfit::Missing { slot }, Misfit::Missing { .. }) => Some(&attempt.form.slots[slot].choices),
        (Misfit::Wrong { slot, modifier }, Misfit::Wrong { modifier: wrong, .. }) if modifier == wrong => {
            Some(&attempt.form.slots[slot].choices)
        }
        _ => None,
    });
    let choices: Vec<&str> = choices.flatten().copied().collect();
    let without = |index: usize| {
        let rest = opcode.spelled_with(|other| other.at != modifiers[index].at);
        if rest.len() <= 32 { format!("`{rest}`") } else { format!("this `{}`", opcode.heading.name) }
    };
    match misfit {
        Misfit::Missing { .. } => fault(word.at, format!("`{}` needs {}", opcode.spelled(), offer(&choices))),
        Misfit::Stray { modifier } => {
            let Modifier { text, at, .. } = modifiers[modifier];
            fault(at, format!("{} does not take `.{text}`{}", without(modifier), goes_with(modifier)))
        }
        Misfit::Wrong { modifier, .. } => {
            let Modifier { text, at, .. } = modifiers[modifier];
            let (subject, choices) = (without(modifier), either_modifier(choices));
            fault(at, format!("{subject} takes {choices} here, not `.{text}`{}", goes_with(modifier)))
        }
        Misfit::Late { modifier } => {
            let Modifier { text, at, .. } = modifiers[modifier];
            fault(at, format!("`.{text}` must come directly after `{}`", opcode.heading.name))
        }
        Misfit::Clash { modifier, slot } => {
            let Modifier { text, at, .. } = modifiers[modifier];
            match best.filling.get(slot).filter(|&other| other != text) {
                Some(other) => fault(at, format!("`.{text}` cannot be combined with `.{other}`")),
                None => fault(at, format!("`.{text}` is given once too often")),
            }
        }
    }
}

/// `a rounding mode: .rn or .rz`
fn offer(choices: &[&str]) -> String {
    let noun = |choice: &&str| family_of(choice).map_or("", |family| family.noun);
    let list = either_modifier(choices.iter().copied());
    // On their own, these are the halves of a product and not comparisons.
    let are_halves = choices.iter().all(|choice| matches!(*choice, "lo" | "hi"));
    match choices.first().map(noun) {
        Some(first) if !are_halves && !first.is_empty() && choices.iter().all(|choice| noun(choice) == first) => {
            format!("{first}: {list}")
        }
        _ => list,
    }
}

/// For a `never` line that the modifiers offend. Its first term names the modifier to blame.
pub(super) fn ban_fault(word: Word, opcode: &Opcode, condition: &Condition, reason: &str) -> Fault {
    let witnesses = condition.witnesses(&opcode.modifiers);
    let remedies = condition.remedies();
    let message = match &witnesses[..] {
        _ if !reason.is_empty() => reason.to_owned(),
        [first, others @ ..] if remedies.is_empty() => {
            let others: Vec<_> = others.iter().map(|other| format!("`.{}`", other.text)).collect();
            format!("`.{}` cannot be combined with {}", first.text, others.join(" and "))
        }
        _ => {
            let subject = opcode.spelled_with(|modifier| witnesses.iter().any(|witness| witness.at == modifier.at));
            format!("`{subject}` needs {}", offer(&remedies))
        }
    };
    Fault::new(Code::AsmModifier, witnesses.first().map_or(word.at, |first| first.at), message)
}
