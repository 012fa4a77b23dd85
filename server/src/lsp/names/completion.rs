//! Completion of names, and signature help.

use ptxlens_analysis::editor::naming::{NameKind, Overload};
use tower_lsp_server::ls_types::*;

use super::cursor;
use crate::lsp::query::Query;
use crate::lsp::workspace::Subject;

fn item_kind(kind: NameKind) -> CompletionItemKind {
    match kind {
        NameKind::Namespace => CompletionItemKind::MODULE,
        NameKind::Struct => CompletionItemKind::STRUCT,
        NameKind::Class | NameKind::Alias => CompletionItemKind::CLASS,
        NameKind::Enum => CompletionItemKind::ENUM,
        NameKind::Enumerator => CompletionItemKind::ENUM_MEMBER,
        NameKind::TypeParameter => CompletionItemKind::TYPE_PARAMETER,
        NameKind::ConstantParameter | NameKind::Macro => CompletionItemKind::CONSTANT,
        NameKind::Kernel | NameKind::Function => CompletionItemKind::FUNCTION,
        NameKind::Method => CompletionItemKind::METHOD,
        NameKind::Field => CompletionItemKind::FIELD,
        NameKind::Variable | NameKind::Parameter => CompletionItemKind::VARIABLE,
        NameKind::Label => CompletionItemKind::REFERENCE,
        NameKind::Keyword => CompletionItemKind::KEYWORD,
    }
}

pub fn completions(query: &Query, subject: &Subject, params: &CompletionParams) -> Option<Vec<CompletionItem>> {
    let at = cursor(query, subject, params.text_document_position.position)?;
    let (language, text) = (subject.language(), query.compiler.text(at.path)?);
    let before = text.get(..at.offset as usize)?;
    // The characters that ask are those of all languages, and `>` and `:` count only as the end of `->` or `::`.
    if params.context.as_ref().is_some_and(|context| context.trigger_character.is_some()) {
        language.completion_prefixes.iter().any(|prefix| before.ends_with(prefix)).then_some(())?;
    }
    // An editor's idea of a word may leave out the `%` or `@` that a name starts with, and end at a `.` inside it.
    let typed = &before[before.trim_end_matches(|c| language.is_in_name(c)).len()..];
    let is_mark = |c| language.name_characters.contains(c);
    let edit = |name: &str| {
        let replaced = if name.starts_with(is_mark) { typed } else { typed.trim_start_matches(is_mark) };
        let [start, end] = [at.offset - replaced.len() as u32, at.offset].map(|offset| query.position(at.path, offset));
        TextEdit::new(Range::new(start, end), name.into()).into()
    };
    let items = query.compiler.name_completions(at).into_iter().map(|completion| CompletionItem {
        text_edit: typed.contains(is_mark).then(|| edit(&completion.name)),
        // Without it, Neovim 0.11 leaves the filtering of an item that has an edit to the server.
        filter_text: typed.contains(is_mark).then(|| completion.name.clone()),
        kind: Some(item_kind(completion.kind)),
        detail: Some(completion.detail).filter(|detail| !detail.is_empty()),
        sort_text: Some(format!("{}{}", completion.distance, completion.name)),
        label: completion.name,
        ..Default::default()
    });
    Some(items.collect()).filter(|items: &Vec<_>| !items.is_empty())
}

pub fn signature_help(query: &Query, subject: &Subject, position: Position) -> Option<SignatureHelp> {
    let help = query.compiler.call_help(cursor(query, subject, position)?)?;
    let has_offsets = query
        .state
        .client
        .has("/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport");
    let signatures: Vec<_> = help.overloads.into_iter().map(|overload| signature(overload, has_offsets)).collect();
    let active_parameter = signatures[help.active].active_parameter;
    Some(SignatureHelp { signatures, active_signature: Some(help.active as u32), active_parameter })
}

fn signature(overload: Overload, has_offsets: bool) -> SignatureInformation {
    let units = |end: usize| overload.label[..end].encode_utf16().count() as u32;
    let parameters = overload.parameters.iter().map(|bytes| ParameterInformation {
        label: match has_offsets {
            true => ParameterLabel::LabelOffsets([units(bytes.start), units(bytes.end)]),
            false => ParameterLabel::Simple(overload.label[bytes.clone()].to_owned()),
        },
        documentation: None,
    });
    SignatureInformation {
        parameters: Some(parameters.collect()),
        // One past the last marks none; to leave it out would mark the first.
        active_parameter: Some(overload.active_parameter.unwrap_or(overload.parameters.len()) as u32),
        documentation: overload.comment.map(Documentation::String),
        label: overload.label,
    }
}
