//! Hover and completion on instructions, in asm strings and PTX files.

use ptxlens_analysis::editor::{Description, PtxWord, Suggestion, SuggestionKind};
use tower_lsp_server::ls_types::*;

use super::hover::Section;
use super::markdown::block;
use super::query::Query;
use super::workspace::Subject;
use crate::Failure;

const MAX_FORMS: usize = 6;

fn needs(description: &Description) -> String {
    let version = description.version.map(|version| format!("PTX {version}"));
    let needs: Vec<String> = description.targets.map(ToString::to_string).into_iter().chain(version).collect();
    if needs.is_empty() { "Every target has it.".into() } else { format!("Needs {}.", needs.join(", and ")) }
}

pub(super) fn hover(query: &Query, subject: &Subject, offset: u32) -> Result<Option<Section>, Failure> {
    let Some(PtxWord { at, text, description, arch }) =
        query.compiler.ptx_word_at(&subject.unit, &subject.path, offset)?
    else {
        return Ok(None);
    };
    let form = |operands: &String| match description.name {
        name if name.starts_with('%') => format!(".sreg {operands} {name};"),
        _ => format!("{};", format!("{text} {operands}").trim_end()),
    };
    let forms: Vec<String> = description.operands.iter().take(MAX_FORMS).map(form).collect();
    let forms = block("ptx", &if forms.is_empty() { text.clone() } else { forms.join("\n") });
    let lacking = description
        .targets
        .filter(|targets| !targets.includes(arch))
        .map(|_| format!(" **The target, {arch}, lacks it.**"));
    let markdown =
        format!("{forms}\n\n{}\n\n{}{}", description.summary, needs(&description), lacking.unwrap_or_default());
    Ok(Some(Section { span: at, markdown }))
}

/// `None` if the place is not in PTX.
pub(super) fn complete(query: &Query, subject: &Subject, offset: u32) -> Result<Option<Vec<CompletionItem>>, Failure> {
    let Some((replaced, suggestions)) = query.compiler.ptx_suggestions(&subject.unit, &subject.path, offset)? else {
        return Ok(None);
    };
    let range = query.range(&replaced);
    let item = |(index, Suggestion { text, kind, description }): (usize, Suggestion)| CompletionItem {
        label: text.into(),
        kind: Some(match kind {
            SuggestionKind::Instruction => CompletionItemKind::FUNCTION,
            SuggestionKind::Modifier => CompletionItemKind::ENUM_MEMBER,
            SuggestionKind::Register => CompletionItemKind::VARIABLE,
        }),
        detail: description.as_ref().and_then(|found| found.operands.first().cloned()),
        documentation: description.map(|found| Documentation::String(format!("{} {}", found.summary, needs(&found)))),
        sort_text: Some(format!("{index:04}")),
        text_edit: Some(TextEdit::new(range, text.into()).into()),
        ..Default::default()
    };
    Ok(Some(suggestions.into_iter().enumerate().map(item).collect()))
}
