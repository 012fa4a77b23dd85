//! What a piece of PTX needs of the target and the version. The facts are in `table/`.

use std::fmt;

use ptxlens_source::{Arch, ArchVariant, PtxVersion};
use rustc_hash::FxHashMap;
use text_size::TextRange;

use crate::instruction::availability::{applying, removal_fault, unknown_name};
use crate::instruction::opcode::Opcode;
use crate::instruction::table::{OperandFact, Rule, headings_under};
use crate::scan;
use crate::syntax::{Statement, parse_fragment};

/// The targets that have a feature: those that can run code for any one of a list of them.
#[derive(Debug, PartialEq, Eq)]
pub struct Targets(Vec<Arch>);

impl Targets {
    pub(crate) fn new(choices: Vec<Arch>) -> Self {
        Self(choices)
    }

    pub(crate) fn oldest(&self) -> Option<Arch> {
        self.0.first().copied()
    }

    pub(crate) fn is_every(&self) -> bool {
        self.includes(Arch { number: 20, variant: ArchVariant::Portable })
    }

    pub fn includes(&self, arch: Arch) -> bool {
        // sm_101 became sm_110, so it is not of sm_100's family.
        let number = if arch.number == 101 { 110 } else { arch.number };
        self.0.iter().any(|needed| match needed.variant {
            ArchVariant::Portable => arch.number >= needed.number,
            ArchVariant::Specific => arch.variant == ArchVariant::Specific && number == needed.number,
            ArchVariant::Family => {
                arch.variant != ArchVariant::Portable && number / 10 == needed.number / 10 && number >= needed.number
            }
        })
    }

    /// Grows with how new and how few the targets are.
    pub fn strictness(&self) -> u32 {
        let rank = |arch: &Arch| u32::from(arch.number) * 2 + u32::from(arch.variant != ArchVariant::Portable);
        self.0.iter().map(rank).min().unwrap_or(0)
    }
}

impl fmt::Display for Targets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, arch) in self.0.iter().enumerate() {
            let separator = match index {
                0 => "",
                _ if index + 1 == self.0.len() => " or ",
                _ => ", ",
            };
            write!(f, "{separator}{arch}{}", if arch.variant == ArchVariant::Portable { " or newer" } else { "" })?;
        }
        Ok(())
    }
}

/// One condition on one word of the code. A word may have several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Need<'a> {
    /// An opcode with its modifiers, a directive or a special register.
    pub word: &'a str,
    pub version: PtxVersion,
    pub targets: &'static Targets,
}

/// What the statements in `code` need beyond sm_20 and PTX 2.3, with the versions as they are for `arch`. Words that
/// the table does not know need nothing.
///
/// The code may be an asm template, or an opcode without operands. Where a need depends on the type of a register that
/// the code does not declare, it is counted.
pub fn needs(code: &str, arch: Arch) -> Vec<Need<'_>> {
    let need = |word, rule: &'static Rule| Need { word, version: rule.version_on(arch), targets: &rule.targets };
    let (mut needs, mut depends_on_operands) = (Vec::new(), false);
    for word in scan::significant_words(code) {
        if word.starts_with('.') {
            needs.extend(
                headings_under(word).iter().flat_map(|heading| &heading.entry().needs).map(|rule| need(word, rule)),
            );
        } else if let Some(opcode) = Opcode::from_text(word) {
            let rules = &opcode.heading.entry().needs;
            needs.extend(
                rules.iter().filter(|rule| rule.condition.holds(&opcode.modifiers)).map(|rule| need(word, rule)),
            );
            depends_on_operands |=
                word.len() < code.len() && rules.iter().any(|rule| rule.condition.operand().is_some());
        }
    }
    // Parsing costs far more than scanning, and few instructions call for it.
    if depends_on_operands {
        needs.extend(rules_on_operands(code).into_iter().map(|(word, rule)| need(word, rule)));
    }
    needs
}

/// Why `code`, as for [`needs`], has an instruction that is gone from the version, or from the newest if none is given.
pub fn removal(code: &str, arch: Arch, version: Option<PtxVersion>) -> Option<String> {
    let has_removals = |word| Opcode::from_text(word).is_some_and(|opcode| !opcode.heading.entry().removals.is_empty());
    scan::significant_words(code).into_iter().find(|word| has_removals(word))?;
    parse_fragment(code).statements.iter().find_map(|statement| match statement {
        Statement::Instruction(instruction) => Some(removal_fault(instruction, &unknown_name, arch, version)?.message),
        _ => None,
    })
}

fn rules_on_operands(code: &str) -> Vec<(&str, &'static Rule)> {
    let (mut found, mut declared) = (Vec::new(), FxHashMap::default());
    for statement in parse_fragment(code).statements {
        match statement {
            Statement::Declaration(declaration) => _ = declared.insert(declaration.name.text, declaration.entity),
            Statement::Instruction(instruction) => {
                let Some(opcode) = Opcode::read(instruction.opcode) else { continue };
                let names = |name: &str| declared.get(name).copied().or_else(|| unknown_name(name));
                let in_doubt = |fact: OperandFact, at: TextRange| {
                    // An asm statement's own operands are never predicates.
                    let is_own = code[at].strip_prefix('%').is_some_and(|number| number.parse::<u32>().is_ok());
                    Some(!(is_own && fact.kinds == ["pred"]))
                };
                let rules = applying(&opcode.heading.entry().needs, &instruction, &opcode, &names, &in_doubt);
                let rules = rules.into_iter().filter(|(rule, _)| rule.condition.operand().is_some());
                found.extend(rules.map(|(rule, _)| (instruction.opcode.text, rule)));
            }
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_arch;

    fn version(code: &str) -> Option<String> {
        needs(code, Arch::default()).iter().map(|need| need.version).max().map(|version| version.to_string())
    }

    fn runs_on(code: &str, arch: &str) -> bool {
        needs(code, Arch::default()).iter().all(|need| need.targets.includes(parse_arch(arch).unwrap()))
    }

    #[test]
    fn modifiers_and_registers_raise_the_version() {
        assert_eq!(version("add.f32 a, b, c;"), None);
        assert_eq!(version("shfl.sync.bfly.b32 a, b, 1, 31, -1;").as_deref(), Some("6.0"));
        assert_eq!(version("fma.rn.bf16x2 a, b, c, d;").as_deref(), Some("7.0"));
        assert_eq!(version("add.bf16x2 a, b, c;").as_deref(), Some("7.8"));
        assert_eq!(version("mov.u32 a, %clusterid.x;").as_deref(), Some("7.8"));
    }

    #[test]
    fn specific_targets_are_exact_and_families_are_not() {
        let (wgmma, tcgen) = ("wgmma.fence.sync.aligned;", "tcgen05.fence::before_thread_sync;");
        assert!(runs_on(wgmma, "sm_90a") && !runs_on(wgmma, "sm_90") && !runs_on(wgmma, "sm_100a"));
        assert!(runs_on(tcgen, "sm_100f") && runs_on(tcgen, "sm_103a") && runs_on(tcgen, "sm_101a"));
        assert!(!runs_on(tcgen, "sm_100") && !runs_on(tcgen, "sm_120a"));
    }
}
