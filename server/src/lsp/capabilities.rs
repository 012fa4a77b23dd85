//! What the server says that it can do.

use tower_lsp_server::ls_types::*;

use super::abilities::Abilities;
use super::convert::Encoding;
use super::diagnostics::SET_TARGET_COMMAND;
use super::ptx::EMIT_COMMAND;

pub(super) fn capabilities(client: &Abilities) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let pull =
        DiagnosticOptions { identifier: Some("ptxlens".into()), inter_file_dependencies: true, ..Default::default() };
    let actions = CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]), ..Default::default() };
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    ServerCapabilities {
        position_encoding: Some(match client.encoding() {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(sync.into()),
        diagnostic_provider: client.is_offered_pull().then_some(DiagnosticServerCapabilities::Options(pull)),
        code_action_provider: Some(if client.has("/textDocument/codeAction/codeActionLiteralSupport") {
            actions.into()
        } else {
            true.into()
        }),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some([".", "%", ">", ":", "@"].map(String::from).into()),
            ..Default::default()
        }),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![EMIT_COMMAND.into(), SET_TARGET_COMMAND.into()],
            ..Default::default()
        }),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
        ..super::names::capabilities(client)
    }
}
