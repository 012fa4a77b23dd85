//! Hands each message to the session, or to the feature that answers it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use ptxlens_analysis::editor::Urgency::{Background, Urgent};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::abilities::Abilities;
use super::capabilities::capabilities;
use super::diagnostics::{self, SET_TARGET_COMMAND};
use super::ptx::{self, EMIT_COMMAND};
use super::query::Query;
use super::session::Session;
use super::worker::Worker;
use super::workspace::Subject;
use super::{assembly, hover, names, spaces, status, syntax};

pub(super) struct Handlers {
    pub worker: Worker,
    pub client: Client,
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix watches the client"))]
    pub jobs: Arc<super::jobs::Jobs>,
    pub abilities: OnceLock<Abilities>,
    pub was_shut_down: Arc<AtomicBool>,
}

impl Handlers {
    pub async fn ptx(&self, params: ptx::PreviewParams) -> Result<Option<ptx::Preview>> {
        self.worker.ask(Background, move |query| ptx::preview(query, &params)).await
    }

    pub async fn renumber(&self, params: ptx::RenumberParams) -> Result<Value> {
        tokio::task::spawn_blocking(move || ptx::renumber(&params)).await.map_err(|_| Error::internal_error())
    }

    pub async fn status(&self, params: status::Params) -> Result<Value> {
        self.worker.ask(Urgent, move |query| status::status(query, &params)).await
    }
}

fn argument<T: DeserializeOwned>(params: &ExecuteCommandParams, index: usize, what: &str) -> Result<T> {
    let argument = params.arguments.get(index).and_then(|argument| T::deserialize(argument).ok());
    argument.ok_or_else(|| Error::invalid_params(format!("`{}` takes {what}", params.command)))
}

impl LanguageServer for Handlers {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let client = self.abilities.get_or_init(|| Abilities::of(&params)).clone();
        let capabilities = capabilities(&client);
        #[cfg(unix)]
        if let Some(process) = params.process_id {
            super::ending::with_client(process, self.jobs.clone());
        }
        #[expect(deprecated, reason = "some clients send only the root")]
        let folders: Vec<Uri> =
            params.workspace_folders.into_iter().flatten().map(|folder| folder.uri).chain(params.root_uri).collect();
        let options = params.initialization_options.unwrap_or_default();
        self.worker.tell(move |session| session.initialize(client, &folders, options));
        let server_info = Some(ServerInfo { name: "ptxlens".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
        Ok(InitializeResult { capabilities, server_info, ..Default::default() })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.worker.tell(Session::greet);
    }

    async fn shutdown(&self) -> Result<()> {
        self.was_shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.worker.tell(move |session| session.open(&params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.worker.tell(move |session| session.change(&params));
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.worker.tell(Session::save);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.worker.tell(move |session| session.close(&params.text_document.uri));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        self.worker.tell(move |session| session.files_changed(&params.changes));
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        let mut settings = params.settings;
        // Some clients only say that there is a change.
        if settings.is_null() && self.abilities.get().is_some_and(Abilities::gives_settings) {
            let section = ConfigurationItem { scope_uri: None, section: Some("ptxlens".into()) };
            let found = self.client.configuration(vec![section]).await.unwrap_or_default().pop();
            settings = found.filter(Value::is_object).map(|keys| json!({"ptxlens": keys})).unwrap_or_default();
        }
        self.worker.tell(move |session| session.configure(settings));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.worker.tell(move |session| session.change_folders(&params.event));
    }

    async fn diagnostic(&self, params: DocumentDiagnosticParams) -> Result<DocumentDiagnosticReportResult> {
        self.worker.tell(Session::note_pull);
        self.worker.ask(Background, move |query| Ok(diagnostics::pull(query, &params.text_document.uri))).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let uri = params.text_document.uri.clone();
        self.worker
            .ask_about(uri, Background, move |query, subject| diagnostics::actions(query, subject, &params))
            .await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.worker
            .ask_about(text_document.uri, Urgent, move |query, subject| hover::hover(query, subject, position))
            .await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let InlayHintParams { text_document, range, .. } = params;
        self.worker
            .ask_about(text_document.uri, Background, move |query, subject| spaces::inlay_hints(query, subject, range))
            .await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.worker
            .ask_about(text_document.uri, Urgent, move |query, subject| {
                Ok(names::go_to(query, subject, position, names::Goal::Definition))
            })
            .await
    }

    async fn goto_declaration(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.worker
            .ask_about(text_document.uri, Urgent, move |query, subject| {
                Ok(names::go_to(query, subject, position, names::Goal::Declaration))
            })
            .await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        self.worker
            .ask_about(text_document.uri, Background, move |query, subject| {
                Ok(names::references(query, subject, position, params.context.include_declaration))
            })
            .await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.worker
            .ask_about(text_document.uri, Urgent, move |query, subject| Ok(names::highlights(query, subject, position)))
            .await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.worker
            .ask_about(params.text_document.uri, Background, move |query, subject| {
                names::prepare_rename(query, subject, params.position)
            })
            .await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        self.worker
            .ask_about(text_document.uri, Background, move |query, subject| {
                names::rename(query, subject, position, &params.new_name)
            })
            .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position.clone();
        let complete = move |query: &Query, subject: &Subject| {
            let mut instructions = assembly::complete(query, subject, query.offset(&subject.path, position))?;
            // In PTX it starts a guard, not an instruction.
            if params.context.as_ref().is_some_and(|context| context.trigger_character.as_deref() == Some("@")) {
                instructions.iter_mut().for_each(Vec::clear);
            }
            let mut items = instructions.or_else(|| names::completions(query, subject, &params));
            items
                .iter_mut()
                .flatten()
                .flat_map(|item| &mut item.kind)
                .for_each(|kind| *kind = query.state.client.completion_kind(*kind));
            Ok(items.map(Into::into))
        };
        self.worker.ask_about(text_document.uri, Urgent, complete).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.worker
            .ask_about(text_document.uri, Urgent, move |query, subject| {
                Ok(names::signature_help(query, subject, position))
            })
            .await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.worker
            .ask_about(params.text_document.uri, Urgent, move |query, subject| {
                Ok(names::semantic_tokens(query, subject, None).map(Into::into))
            })
            .await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        self.worker
            .ask_about(params.text_document.uri, Urgent, move |query, subject| {
                Ok(names::semantic_tokens(query, subject, Some(params.range)).map(Into::into))
            })
            .await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.worker
            .ask_about(params.text_document.uri, Urgent, move |query, subject| {
                Ok(syntax::document_symbols(query, subject))
            })
            .await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.worker.ask(Urgent, move |query| Ok(syntax::folding_ranges(query, &params.text_document.uri))).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.worker
            .ask(Urgent, move |query| Ok(syntax::selection_ranges(query, &params.text_document.uri, &params.positions)))
            .await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        self.worker.ask(Background, move |query| Ok(Some(syntax::workspace_symbols(query, &params.query).into()))).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.worker.ask_about(params.text_document.uri, Background, ptx::lenses).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let uri = || argument::<Uri>(&params, 0, "a document's URI");
        match params.command.as_str() {
            EMIT_COMMAND => {
                let uri = uri()?;
                self.worker.ask(Background, move |query| ptx::emit(query, &uri).map(Some)).await
            }
            SET_TARGET_COMMAND => {
                let (uri, target) = (uri()?, argument::<String>(&params, 1, "a target after the URI")?);
                let written = self.worker.ask(Urgent, move |query| diagnostics::set_target(query, &uri, &target)).await;
                self.worker.tell(Session::project_changed);
                written.map(Some)
            }
            other => Err(Error::invalid_params(format!("there is no command `{other}`"))),
        }
    }
}
