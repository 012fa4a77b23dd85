//! What a piece of PTX needs of the target and the version. The facts are in `requirements.txt`.

use std::fmt;
use std::sync::LazyLock;

use ptxlens_source::{Arch, ArchVariant, PtxVersion};
use rustc_hash::FxHashMap;

use crate::{parse_arch, parse_version, scan};

/// The targets that have a feature: those that can run code for any one of a list of them.
#[derive(Debug, PartialEq, Eq)]
pub struct Targets(Vec<Arch>);

impl Targets {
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

struct Rule {
    /// Whether it has to be absent, and the modifiers of which any one counts.
    conditions: Vec<(bool, Vec<&'static str>)>,
    version: PtxVersion,
    /// The architecture from which an earlier version will do, and that version.
    sooner: Option<(Arch, PtxVersion)>,
    targets: Targets,
}

impl Rule {
    fn read(pattern: &'static str, version: &str, targets: &str) -> Result<Self, String> {
        let condition = |part: &'static str| (part.starts_with('!'), part.trim_start_matches('!').split('|').collect());
        let targets = targets.split(',').map(|number| parse_arch(&format!("sm_{number}"))).collect::<Result<_, _>>()?;
        let conditions = pattern.split('.').filter(|part| !part.is_empty()).map(condition).collect();
        let (version, sooner) = version.split_once(',').unwrap_or((version, ""));
        let sooner = match sooner.split_once('=') {
            Some((number, version)) => Some((parse_arch(&format!("sm_{number}"))?, parse_version(version)?)),
            None => None,
        };
        Ok(Self { conditions, version: parse_version(version)?, sooner, targets: Targets(targets) })
    }

    fn version_on(&self, arch: Arch) -> PtxVersion {
        self.sooner.filter(|(first, _)| arch.number >= first.number).map_or(self.version, |(_, version)| version)
    }

    fn matches(&self, modifiers: &str) -> bool {
        let has = |wanted: &&str| {
            modifiers
                .split('.')
                .any(|part| wanted.strip_suffix('*').map_or(part == *wanted, |start| part.starts_with(start)))
        };
        self.conditions.iter().all(|(is_absent, choices)| choices.iter().any(has) != *is_absent)
    }
}

/// `text` up to the first dot that does not start it, and the rest.
fn split_modifiers(text: &str) -> (&str, &str) {
    text.split_at(text.match_indices('.').map(|(at, _)| at).find(|&at| at > 0).unwrap_or(text.len()))
}

static RULES: LazyLock<FxHashMap<&'static str, Vec<Rule>>> = LazyLock::new(|| {
    let mut rules = FxHashMap::<_, Vec<_>>::default();
    for line in include_str!("requirements.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let [version, targets, pattern] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("a requirement has three fields: {line}");
        };
        let (names, modifiers) = split_modifiers(pattern);
        for name in names.split('|') {
            let rule = Rule::read(modifiers, version, targets).unwrap_or_else(|problem| panic!("{line}: {problem}"));
            rules.entry(name).or_default().push(rule);
        }
    }
    rules
});

/// What the statements in `code` need beyond sm_20 and PTX 2.3, with the versions as they are for `arch`. Words that the
/// table does not know need nothing.
pub fn needs(code: &str, arch: Arch) -> Vec<Need<'_>> {
    let mut needs = Vec::new();
    for word in scan::significant_words(code) {
        let (name, modifiers) = split_modifiers(word);
        let rules = RULES.get(name).into_iter().flatten().filter(|rule| rule.matches(modifiers));
        needs.extend(rules.map(|rule| Need { word, version: rule.version_on(arch), targets: &rule.targets }));
    }
    needs
}

#[cfg(test)]
mod tests {
    use super::*;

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
