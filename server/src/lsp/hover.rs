//! The Markdown for a hover on a function's name.

use ptxlens_analysis::{Arch, Build, NamedFunctions};

use crate::backend::NATIVE;

pub(super) const MAX_FUNCTIONS: usize = 4;
const MAX_LINES: usize = 400;

/// A run of backticks that is longer than any in `text`, so that nothing in it can close the code early.
fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

fn block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

fn inline_code(text: &str) -> String {
    let (fence, padding) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", text.replace(['\n', '\r'], " "))
}

fn section(name: &str, build: &Build, arch: Arch) -> String {
    let heading = format!("{} for {arch}, by {NATIVE}", inline_code(name));
    let Some(ptx) = &build.ptx else {
        let Some(reason) = build.diagnostics.iter().find(|diagnostic| diagnostic.blocks_output()) else {
            return format!("{} has no definition in this file.", inline_code(name));
        };
        return format!(
            "{heading}\n\nThere is no PTX:\n\n{}",
            block("text", &format!("{}: {}", reason.code.name(), reason.message))
        );
    };
    let shown: String = ptx.text.split_inclusive('\n').take(MAX_LINES).collect();
    let rest = match ptx.text[shown.len()..].lines().count() {
        0 => String::new(),
        count => format!("\n\n{count} more lines. The command `ptxlens.emitPtx` writes the whole module."),
    };
    format!("{heading}\n\n{}{rest}", block("ptx", &shown))
}

pub(super) fn markdown(found: &NamedFunctions, arch: Arch) -> String {
    if found.functions.is_empty() {
        return "No device code instantiates this template, so it has no PTX.".into();
    }
    let mut sections: Vec<String> = found.functions.iter().map(|(name, build)| section(name, build, arch)).collect();
    sections.extend((found.omitted > 0).then(|| format!("And {} more.", found.omitted)));
    sections.join("\n\n---\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backticks_in_the_code_do_not_end_it() {
        assert_eq!(block("ptx", "// ```\n"), "````ptx\n// ```\n````");
        assert_eq!(inline_code("f<'`'>"), "`` f<'`'> ``");
    }
}
