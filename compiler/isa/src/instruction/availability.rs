//! What an instruction needs of the target and the version, and the fault if they lack it.

use ptxlens_source::{Arch, Code, PtxVersion};
use text_size::TextRange;

use super::opcode::Opcode;
use super::operands::Names;
use super::resolve::bind;
use super::special::heading_of;
use super::table::{OperandFact, Rule};
use crate::syntax::Instruction;
use crate::{Entity, Fault, Targets};

/// One condition that an instruction puts on the target and the version.
#[derive(Clone)]
pub struct Requirement {
    /// The name, modifier, operand or special register that is responsible.
    pub at: TextRange,
    /// What has the need, as a message names it: `` `atom.add.f64` ``.
    pub subject: String,
    rule: &'static Rule,
}

impl Requirement {
    pub fn targets(&self) -> &'static Targets {
        &self.rule.targets
    }

    pub fn version_on(&self, arch: Arch) -> PtxVersion {
        self.rule.version_on(arch)
    }
}

/// Those of `rules` that apply. `in_doubt` answers a question about an operand that `names` cannot.
pub(crate) fn applying(
    rules: &'static [Rule],
    instruction: &Instruction,
    opcode: &Opcode,
    names: Names,
    in_doubt: &dyn Fn(OperandFact, TextRange) -> Option<bool>,
) -> Vec<(&'static Rule, Option<TextRange>)> {
    let binding = std::cell::LazyCell::new(|| bind(instruction, opcode, names).ok());
    let place = |name| Some(binding.as_ref()?.operand(&instruction.operands, name)?.at);
    let answer = |fact: OperandFact| {
        let known = binding.as_ref()?.answer(&instruction.operands, names, fact);
        known.or_else(|| in_doubt(fact, place(fact.operand)?))
    };
    let rules = rules.iter().filter(|rule| rule.condition.holds_with(&opcode.modifiers, &answer));
    rules.map(|rule| (rule, rule.condition.operand().and_then(place))).collect()
}

/// The last modifier that the rule's condition names is the one to blame, unless it names an operand.
fn requirement(rule: &'static Rule, opcode: &Opcode, operand: Option<TextRange>) -> Requirement {
    let witnesses = rule.condition.witnesses(&opcode.modifiers);
    let spelled = opcode.spelled_with(|modifier| witnesses.iter().any(|witness| witness.at == modifier.at));
    let subject = if operand.is_some() { format!("`{spelled}` with this operand") } else { format!("`{spelled}`") };
    Requirement { at: operand.or(witnesses.last().map(|last| last.at)).unwrap_or(opcode.name_at), subject, rule }
}

/// All that an instruction is known to need beyond sm_20 and PTX 2.3.
pub fn needs_of(instruction: &Instruction, names: &dyn Fn(&str) -> Option<Entity>) -> Vec<Requirement> {
    let mut needs = Vec::new();
    if let Some(opcode) = Opcode::read(instruction.opcode) {
        let rules = applying(&opcode.heading.entry().needs, instruction, &opcode, names, &|_, _| None);
        needs.extend(rules.into_iter().map(|(rule, operand)| requirement(rule, &opcode, operand)));
    }
    let mut visit = |name: crate::syntax::Word| {
        if let Some(heading) = heading_of(name.text).filter(|_| names(name.text).is_none()) {
            let need = |rule| Requirement { at: name.at, subject: format!("`{}`", heading.name), rule };
            needs.extend(heading.entry().needs.iter().map(need));
        }
    };
    instruction.guard.iter().for_each(|guard| visit(guard.predicate));
    instruction.operands.iter().for_each(|operand| operand.for_each_name(&mut visit));
    needs
}

/// Takes every name but those of special registers to be declared out of sight.
pub(crate) fn unknown_name(name: &str) -> Option<Entity> {
    heading_of(name).is_none().then_some(Entity::Unknown)
}

/// [`target_fault_among`] where the declarations are not known.
pub fn target_fault(instruction: &Instruction, arch: Arch, version: Option<PtxVersion>) -> Option<Fault> {
    target_fault_among(instruction, &unknown_name, arch, version)
}

/// The gravest way in which the target or the version lacks the instruction. Without a version, any will do, except
/// that what newer versions have removed counts as gone.
pub fn target_fault_among(
    instruction: &Instruction,
    names: &dyn Fn(&str) -> Option<Entity>,
    arch: Arch,
    version: Option<PtxVersion>,
) -> Option<Fault> {
    let needs = needs_of(instruction, names);
    let lacking = needs.iter().rev().filter(|need| !need.targets().includes(arch));
    if let Some(need) = lacking.max_by_key(|need| need.targets().strictness()) {
        let message = format!("{} needs {}, but the target is {arch}", need.subject, need.targets());
        return Some(Fault::new(Code::TargetArch, need.at, message));
    }
    let too_old = version.and_then(|chosen| {
        let need = needs.iter().rev().max_by_key(|need| need.version_on(arch))?;
        let (subject, needed) = (&need.subject, need.version_on(arch));
        let message = || format!("{subject} needs PTX {needed} or newer, but the chosen version is {chosen}");
        (needed > chosen).then(|| Fault::new(Code::TargetVersion, need.at, message()))
    });
    too_old.or_else(|| removal_fault(instruction, names, arch, version))
}

pub(crate) fn removal_fault(
    instruction: &Instruction,
    names: Names,
    arch: Arch,
    version: Option<PtxVersion>,
) -> Option<Fault> {
    let opcode = Opcode::read(instruction.opcode)?;
    let removals = applying(&opcode.heading.entry().removals, instruction, &opcode, names, &|_, _| None);
    let is_gone = |rule: &Rule| rule.targets.includes(arch) && version.is_none_or(|v| v >= rule.version_on(arch));
    let (rule, operand) = removals.into_iter().find(|(rule, _)| is_gone(rule))?;
    let Requirement { at, mut subject, .. } = requirement(rule, &opcode, operand);
    if let [only] = rule.condition.remedies()[..] {
        subject += &format!(" without `.{only}`");
    }
    let targets = if rule.targets.is_every() { String::new() } else { format!(" for {}", rule.targets) };
    let advice = if rule.advice.is_empty() { String::new() } else { format!("; {}", rule.advice) };
    let message = format!("{subject} was removed in PTX {}{targets}{advice}", rule.version_on(arch));
    Some(Fault::new(Code::TargetRemoved, at, message))
}
