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
    // Typing `>` or `:` asks for members only as the end of `->` or `::`.
    if params.context.as_ref().is_some_and(|context| context.trigger_character.is_some()) {
        let text = query.compiler.text(at.path)?;
        let before = text.get(..at.offset as usize)?;
        [".", "->", "::"].iter().any(|access| before.ends_with(access)).then_some(())?;
    }
    let items = query.compiler.name_completions(at).into_iter().map(|completion| CompletionItem {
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
