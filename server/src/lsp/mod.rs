//! The language server. `docs/lsp.md` describes what it offers.
//!
//! The handlers only queue jobs for the [`worker`], which owns the documents and the compiler. Each queues its job
//! before it first waits, so jobs run in the order that their messages came.

mod convert;
mod hover;
mod session;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;
use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{LanguageServer, LspService, Server};

use crate::Failure;
use crate::settings::Settings;
use session::{Outgoing, Session};
use worker::Worker;

const EMIT_COMMAND: &str = "ptxlens.emitPtx";

/// Serves until the client leaves. Gives whether it asked for a shutdown first.
pub fn serve(flags: Settings) -> std::result::Result<bool, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let was_shut_down = Arc::new(AtomicBool::new(false));
    let (outbox, mut outgoing) = tokio::sync::mpsc::unbounded_channel();
    let worker = Worker::start(Session::new(flags, outbox))?;
    let (service, socket) = LspService::build(|client| {
        runtime.spawn(async move {
            while let Some(message) = outgoing.recv().await {
                match message {
                    Outgoing::Diagnostics(params) => {
                        client.publish_diagnostics(params.uri, params.diagnostics, params.version).await
                    }
                    Outgoing::Message(kind, text) => client.show_message(kind, text).await,
                }
            }
        });
        Handlers { worker, was_shut_down: was_shut_down.clone() }
    })
    .custom_method("ptxlens/ptx", Handlers::ptx)
    .finish();
    runtime.block_on(Server::new(tokio::io::stdin(), tokio::io::stdout(), socket).serve(service));
    // A read of standard input may still be waiting.
    runtime.shutdown_background();
    Ok(was_shut_down.load(Ordering::Relaxed))
}

struct Handlers {
    worker: Worker,
    was_shut_down: Arc<AtomicBool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PtxParams {
    text_document: TextDocumentIdentifier,
}

impl Handlers {
    async fn ptx(&self, params: PtxParams) -> Result<Value> {
        self.worker.ask(move |session| session.ptx(&params.text_document.uri)).await
    }
}

impl LanguageServer for Handlers {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        #[expect(deprecated, reason = "some clients send only the root")]
        let root =
            params.workspace_folders.into_iter().flatten().map(|folder| folder.uri).chain(params.root_uri).next();
        let options = params.initialization_options;
        self.worker.tell(move |session| session.initialize(root.as_ref(), options));
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        };
        Ok(InitializeResult {
            capabilities: ServerCapabilities {
                text_document_sync: Some(sync.into()),
                hover_provider: Some(true.into()),
                execute_command_provider: Some(ExecuteCommandOptions {
                    commands: vec![EMIT_COMMAND.into()],
                    ..Default::default()
                }),
                ..Default::default()
            },
            server_info: Some(ServerInfo { name: "ptxlens".into(), version: Some(env!("CARGO_PKG_VERSION").into()) }),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.worker.tell(Session::report_settings);
    }

    async fn shutdown(&self) -> Result<()> {
        self.was_shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.worker.tell(|session| session.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.worker.tell(|session| session.change(params));
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.worker.tell(Session::invalidate);
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.worker.tell(Session::invalidate);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.worker.tell(move |session| session.close(&params.text_document.uri));
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        self.worker.ask(move |session| session.hover(&at.text_document.uri, at.position)).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        if params.command != EMIT_COMMAND {
            return Err(Error::invalid_params(format!("there is no command `{}`", params.command)));
        }
        let uri = params.arguments.first().and_then(|argument| argument.as_str()?.parse::<Uri>().ok());
        let uri = uri.ok_or_else(|| Error::invalid_params(format!("`{EMIT_COMMAND}` takes a document's URI")))?;
        self.worker.ask(move |session| session.emit(&uri).map(Some)).await
    }
}
