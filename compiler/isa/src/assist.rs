//! What an editor shows at a place in PTX that may be half typed.

use std::ops::Range;

use ptxlens_source::Arch;

use crate::instruction::{Description, describe, next_modifiers, opcodes, special_register, special_registers};
use crate::scan::significant_words;

/// Each opcode, and each operand that starts with `%`, with its bytes.
fn words(code: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    significant_words(code).into_iter().map(move |word| {
        let start = word.as_ptr().addr() - code.as_ptr().addr();
        (start..start + word.len(), word.split_whitespace().collect())
    })
}

/// The instruction or special register at byte `offset`: its bytes, its text without blanks, and what the table says.
pub fn describe_at(code: &str, offset: usize) -> Option<(Range<usize>, String, Description)> {
    let (bytes, word) = words(code).find(|(bytes, _)| bytes.contains(&offset))?;
    let register = word.split('.').next().filter(|name| name.starts_with('%'));
    let description = describe(register.unwrap_or(&word))?;
    Some((bytes, word, description))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SuggestionKind {
    Instruction,
    Modifier,
    Register,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    pub text: &'static str,
    pub kind: SuggestionKind,
    /// Of the word as it would then be.
    pub description: Option<Description>,
}

/// What `arch` has that can stand at the end of `before`, and the byte from which it would replace what is there.
pub fn suggest(before: &str, arch: Arch) -> (usize, Vec<Suggestion>) {
    // A letter makes a word of nothing, and shows whether the place is in a comment.
    let code = format!("{before}x");
    let Some((bytes, word)) = words(&code).last().filter(|(bytes, _)| bytes.end == code.len()) else {
        return (before.len(), Vec::new());
    };
    let named = |names: Vec<&'static str>, kind| {
        let suggestion =
            |name: &'static str| Suggestion { text: name.trim_start_matches('%'), kind, description: describe(name) };
        let runs = |each: &Suggestion| {
            each.description.as_ref().and_then(|found| found.targets).is_none_or(|on| on.includes(arch))
        };
        names.into_iter().map(suggestion).filter(runs).collect()
    };
    let Some((head, _)) = word.rsplit_once('.') else {
        return match word.starts_with('%') {
            true => (bytes.start + 1, named(special_registers(), SuggestionKind::Register)),
            false => (bytes.start, named(opcodes(), SuggestionKind::Instruction)),
        };
    };
    let next = match special_register(head) {
        Some(register) if register.ty.lanes > 1 => vec!["x", "y", "z"],
        _ => usual_first(head, arch),
    };
    let modifier =
        |text| Suggestion { text, kind: SuggestionKind::Modifier, description: describe(&format!("{head}.{text}")) };
    (before.rfind('.').map_or(0, |dot| dot + 1), next.into_iter().map(modifier).collect())
}

/// Modifiers may come in any order, but those that are usually written before the last one are seldom wanted after it.
fn usual_first(opcode: &str, arch: Arch) -> Vec<&'static str> {
    let (before, last) = opcode.rsplit_once('.').unwrap_or_default();
    let choices = next_modifiers(before, arch);
    let earlier = &choices[..choices.iter().position(|&choice| choice == last).unwrap_or(0)];
    let mut next = next_modifiers(opcode, arch);
    next.sort_by_key(|modifier| earlier.contains(modifier));
    next
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suggested(before: &str, arch: &str) -> (usize, Vec<&'static str>) {
        let (start, suggestions) = suggest(before, crate::parse_arch(arch).unwrap());
        (start, suggestions.into_iter().map(|each| each.text).collect())
    }

    #[test]
    fn what_is_suggested_follows_the_place_and_the_target() {
        let has = |before, arch, text| suggested(before, arch).1.contains(&text);
        assert!(has("mov.b32 a, 1; @p ", "sm_80", "cp.async") && !has("", "sm_75", "cp.async"));
        assert!(has("{ wg", "sm_90a", "wgmma.fence") && !has("{ wg", "sm_90", "wgmma.fence"));
        assert!(has("mov.u32 a, %cl", "sm_90", "clusterid") && !has("mov.u32 a, %cl", "sm_80", "clusterid"));
        assert_eq!(suggested("mul .wide.s", "sm_80"), (10, vec!["u32", "s32", "u16", "s16"]));
        let place = |text| suggested("ld.global.", "sm_80").1.iter().position(|&each| each == text).unwrap();
        assert!(place("f32") < place("volatile"));
        assert_eq!(suggested("mov.u32 a, %tid.", "sm_80"), (16, vec!["x", "y", "z"]));
        assert!(["add.s32 a, ", "// ld.", ".reg .", "."].iter().all(|before| suggested(before, "sm_80").1.is_empty()));
    }

    #[test]
    fn opcodes_and_special_registers_are_described() {
        let name = |offset| describe_at("@p redux.sync .add.s32 a, %laneid, %r1;", offset).map(|found| found.2.name);
        assert_eq!([1, 16, 23, 28, 36].map(name), [None, Some("redux"), None, Some("%laneid"), None]);
    }
}
