//! What users are told about each code, and how they name one.
//!
//! The texts are in `explanations/`, a file for each family and a `## code` section for each code. A block fenced as
//! `cuda faulty` must get exactly its section's code, and one fenced as `cuda mended` nothing. A first line of
//! `// ptxlens check FLAGS` gives it flags. `cuda hinted` is for the codes that only the editor shows. The binary's
//! end-to-end tests run them.

use std::str::FromStr;
use std::sync::LazyLock;

use crate::{Code, Severity};

const FILES: [&str; 8] = [
    include_str!("../explanations/syntax.md"),
    include_str!("../explanations/type.md"),
    include_str!("../explanations/space.md"),
    include_str!("../explanations/asm.md"),
    include_str!("../explanations/target.md"),
    include_str!("../explanations/sync.md"),
    include_str!("../explanations/perf.md"),
    include_str!("../explanations/unsupported.md"),
];

/// Git may have checked the files out with CRLF.
static FAMILIES: LazyLock<[String; 8]> = LazyLock::new(|| FILES.map(|text| text.replace("\r\n", "\n")));

/// How alike, from 0 to 1, a known name must be to be suggested.
const MIN_SIMILARITY: f64 = 0.5;

/// The heading and the text of each section.
fn sections(family: &str) -> impl Iterator<Item = (&str, &str)> {
    family.split("\n## ").skip(1).filter_map(|section| section.split_once('\n')).map(|(name, text)| (name, text.trim()))
}

impl Code {
    /// The `asm` of `asm-carry`.
    pub fn family(self) -> &'static str {
        self.name().split('-').next().unwrap_or_default()
    }

    /// Whether `name` is that of the code or of its family.
    pub fn is_named(self, name: &str) -> bool {
        name == self.name() || name == self.family()
    }

    /// Whether settings and comments may change its level. They may not where no right PTX can be made after it.
    pub fn is_adjustable(self) -> bool {
        match self {
            Code::SyntaxWarningDirective => true,
            Code::SpaceHostCall
            | Code::SpaceHostVariable
            | Code::SpaceSharedInitializer
            | Code::AsmConstraint
            | Code::AsmOperandSize
            | Code::AsmOperandNumber
            | Code::AsmNotConstant => false,
            _ => !matches!(self.family(), "syntax" | "type" | "unsupported"),
        }
    }

    /// Markdown, with examples. It follows on from the [summary](Self::summary).
    pub fn explanation(self) -> &'static str {
        let mut all = FAMILIES.iter().flat_map(|family| sections(family));
        all.find(|(name, _)| *name == self.name()).map_or("", |(_, text)| text)
    }

    /// A sentence such as "A warning by default."
    #[doc(hidden)]
    pub fn level_in_words(self) -> &'static str {
        match (self.severity(), self.is_adjustable()) {
            (Severity::Error, true) => "An error by default.",
            (Severity::Error, false) => "Always an error.",
            (Severity::Warning, _) => "A warning by default.",
            (Severity::Note, true) => "A note by default.",
            (Severity::Note, false) => "Always a note.",
        }
    }
}

impl FromStr for Code {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Code::ALL.iter().copied().find(|code| code.name() == name);
        found.ok_or_else(|| unknown_name(name, Code::ALL.iter().map(|code| code.name())))
    }
}

pub(crate) fn unknown_name(name: &str, known: impl Iterator<Item = &'static str>) -> String {
    let wanted = name.to_ascii_lowercase().replace('_', "-");
    let similarity = |known: &str| {
        let without_family = known.split_once('-').map_or(known, |(_, rest)| rest);
        let [whole, part] = [known, without_family].map(|text| strsim::normalized_damerau_levenshtein(&wanted, text));
        whole.max(part)
    };
    let best =
        known.max_by(|a, b| similarity(a).total_cmp(&similarity(b))).filter(|best| similarity(best) >= MIN_SIMILARITY);
    let advice = best.map_or("`ptxlens explain` lists them".into(), |best| format!("did you mean `{best}`?"));
    format!("there is no code `{}`; {advice}", name.escape_debug())
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE_START: &str = "# Diagnostics

<!-- Generated from compiler/source/src/codes.rs and compiler/source/explanations. Edit those. -->

Each finding has a code, `family-what`. `ptxlens explain CODE` prints its section of this page. Settings and comments can
[change its level](cli.md#levels), except where it says \"always\".

| Code | Level | Meaning |
|---|---|---|
";

    fn reference_page() -> String {
        let (mut table, mut body) = (String::new(), String::new());
        for family in FAMILIES.iter() {
            body += &format!("\n#{}\n", family.split("\n## ").next().unwrap().trim());
            for (name, text) in sections(family) {
                let code: Code = name.parse().unwrap();
                let level = format!("{}{:?}", if code.is_adjustable() { "" } else { "always " }, code.severity());
                table += &format!("| [`{name}`](#{name}) | {} | {} |\n", level.to_lowercase(), code.summary());
                body += &format!("\n### {name}\n\n{} {}\n\n{text}\n", code.summary(), code.level_in_words());
            }
        }
        [PAGE_START, &table, &body].concat()
    }

    #[test]
    fn every_code_has_one_explanation() {
        for code in Code::ALL {
            assert!(!code.explanation().is_empty(), "add `## {}` to explanations/{}.md", code.name(), code.family());
        }
        assert_eq!(FAMILIES.iter().flat_map(|family| sections(family)).count(), Code::ALL.len());
    }

    #[test]
    fn the_reference_page_is_fresh() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/diagnostics.md");
        if std::env::var_os("PTXLENS_RECORD").is_some_and(|value| value == "1") {
            std::fs::write(path, reference_page()).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).is_ok_and(|page| page.replace("\r\n", "\n") == reference_page()),
            "docs/diagnostics.md is stale: run `PTXLENS_RECORD=1 cargo test -p ptxlens-source`"
        );
    }
}
