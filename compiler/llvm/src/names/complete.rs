//! The names and words that can stand at the cursor. A name is offered with its sigil.

use ptxlens_ir::names::{Completion, NameKind};
use rustc_hash::FxHashSet;

use super::meaning::Scope;
use crate::lex::{Kind, is_name_byte};
use crate::lower::intrinsic_names;
use crate::outline::ItemKind;
use crate::parse::{ATTRIBUTES, OPCODES, TYPE_WORDS, VALUE_WORDS};
use crate::positions::Source;

const ITEM_WORDS: &str = "define declare attributes target source_filename";
const OTHER_WORDS: &str = "addrspace ptx_kernel global constant internal private external type to asm sideeffect \
    volatile atomic inbounds nuw nsw syncscope monotonic acquire release acq_rel seq_cst";

fn words<'a>(lists: impl IntoIterator<Item = &'a str>, distance: u8) -> impl Iterator<Item = Completion> {
    let keyword =
        move |word: &str| Completion { name: word.into(), kind: NameKind::Keyword, detail: String::new(), distance };
    lists.into_iter().flat_map(str::split_whitespace).map(keyword)
}

pub(super) fn completions(source: Source<'_>, offset: u32) -> Vec<Completion> {
    let outline = source.outline;
    let Some(before) = outline.text.get(..offset as usize) else { return Vec::new() };
    let lead = before.trim_end_matches(|c: char| c.is_ascii() && is_name_byte(c as u8));
    let sigil = lead.chars().next_back().filter(|c| matches!(c, '%' | '@'));
    let start = (lead.len() - usize::from(sigil.is_some())) as u32;
    let previous = outline.ranges.partition_point(|range| range.start < start).checked_sub(1);
    let gap = previous.map_or(Some(lead), |index| lead.get(outline.ranges[index].end as usize..));
    let is_in_comment = |gap: &str| gap.rsplit(['\n', '\r']).next().is_some_and(|line| line.contains(';'));
    let is_number = sigil.is_none() && before[lead.len()..].starts_with(|c: char| !c.is_ascii_alphabetic());
    let is_in_string = previous.is_some_and(|index| {
        outline.tokens[index].kind == Kind::Invalid && outline.tokens[index].text.starts_with('"')
    });
    let Some(gap) = gap.filter(|gap| !is_in_comment(gap) && !is_number && !lead.ends_with(['!', '#'])) else {
        return Vec::new();
    };
    let starts_line = previous.is_none() || gap.contains(['\n', '\r']);
    if is_in_string && !starts_line {
        return Vec::new();
    }
    let previous_text = previous.map_or("", |index| outline.tokens[index].text.as_str());
    let function = previous.and_then(|index| {
        outline.item_of_token(index).filter(|item| index + 1 < item.tokens.end || previous_text != "}")
    });
    let function = function.filter(|item| item.kind == ItemKind::Definition);
    let mut found = Vec::new();
    if sigil.is_none() {
        match function {
            Some(_) if starts_line || previous_text == "=" => return words(OPCODES, 0).collect(),
            None if starts_line => return words([ITEM_WORDS], 0).collect(),
            _ => found.extend(words([TYPE_WORDS, VALUE_WORDS, OTHER_WORDS], 2).chain(words([ATTRIBUTES], 3))),
        }
    }
    let (wants_label, is_wanted) =
        (previous_text == "label", |name: &str| sigil.is_none_or(|sigil| name.starts_with(sigil)));
    if let Some(scope) = function.filter(|_| is_wanted("%")).map(|item| Scope::new(source, item)) {
        for (name, &(kind, _)) in scope.locals.iter().filter(|(_, local)| !wants_label || local.0 == NameKind::Label) {
            let detail =
                scope.body().locals.get(name).and_then(|local| local.ty).map(|ty| ty.to_string()).unwrap_or_default();
            found.push(Completion {
                name: name.to_string(),
                kind,
                detail,
                distance: u8::from(kind == NameKind::Label),
            });
        }
    }
    if wants_label {
        found.retain(|completion| completion.kind == NameKind::Label);
    } else {
        let items =
            outline.items.iter().filter(|item| item.id.name.starts_with(['@', '%']) && is_wanted(&item.id.name));
        found.extend(items.map(|item| Completion {
            name: item.id.name.to_string(),
            kind: source.kind_of(item),
            detail: source.type_of(item),
            distance: 1,
        }));
    }
    if sigil == Some('@') {
        let intrinsic = |name| Completion {
            name: format!("@{name}"),
            kind: NameKind::Function,
            detail: "intrinsic".into(),
            distance: 4,
        };
        found.extend(intrinsic_names().map(intrinsic));
    }
    found.sort_by(|a, b| (a.distance, &a.name).cmp(&(b.distance, &b.name)));
    let mut seen = FxHashSet::default();
    found.retain(|completion| seen.insert(completion.name.clone()));
    found
}
