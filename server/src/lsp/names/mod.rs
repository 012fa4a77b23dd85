//! The requests about names. `docs/navigation.md` describes them.

mod completion;
mod hover;
mod places;
mod rename;
mod scope;
mod tokens;

use ptxlens_analysis::editor::Cursor;
use tower_lsp_server::ls_types::*;

use super::abilities::Abilities;
use super::query::Query;
use super::workspace::Subject;

pub(super) use completion::{completions, signature_help};
pub(super) use hover::hover;
pub(super) use places::{Goal, go_to, highlights, references};
pub(super) use rename::{prepare_rename, rename};
pub(super) use tokens::semantic_tokens;

/// `None` where the answer is left to the language's usual server.
fn cursor<'a>(query: &Query, subject: &'a Subject, position: Position) -> Option<Cursor<'a>> {
    let at = Cursor { unit: &subject.unit, path: &subject.path, offset: query.offset(&subject.path, position) };
    (!query.state.shares(&subject.path)).then_some(at)
}

/// What this module and [`super::syntax`] answer.
pub(super) fn capabilities(client: &Abilities) -> ServerCapabilities {
    let rename = RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    let characters = |all: &[&str]| Some(all.iter().map(|&character| character.to_owned()).collect());
    let tokens = SemanticTokensOptions {
        legend: tokens::legend(),
        range: Some(true),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    ServerCapabilities {
        definition_provider: Some(OneOf::Left(true)),
        declaration_provider: Some(DeclarationCapability::Simple(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(if client.has("/textDocument/rename/prepareSupport") {
            OneOf::Right(rename)
        } else {
            OneOf::Left(true)
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters(&["(", ",", "<"]),
            retrigger_characters: characters(&[")"]),
            ..Default::default()
        }),
        semantic_tokens_provider: Some(tokens.into()),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        selection_range_provider: Some(true.into()),
        ..Default::default()
    }
}
