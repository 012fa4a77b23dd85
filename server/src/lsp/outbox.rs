//! What the server sends of its own accord, from any thread.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::*;

use super::abilities::Abilities;
use super::workspace::watched_files;

/// Work that ends sooner is not worth a flash in the status bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

enum Outgoing {
    Greet(Abilities),
    Diagnostics(PublishDiagnosticsParams),
    Message(MessageType, String),
    Progress(String, oneshot::Receiver<()>),
    Refresh(Refresh),
}

/// What the client should ask for again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Refresh {
    Diagnostics,
    Lenses,
    /// Lenses, hints and colours, after an edit to another file.
    Decorations,
    /// Those and the preview, after a change that was no edit.
    Everything,
}

enum Changed {}

impl notification::Notification for Changed {
    type Params = Value;
    const METHOD: &'static str = "ptxlens/changed";
}

#[derive(Clone)]
pub(super) struct Outbox(UnboundedSender<Outgoing>);

pub(super) struct Postman(UnboundedReceiver<Outgoing>);

/// The work is shown as going on until this is dropped.
pub(super) struct Progress {
    _end: oneshot::Sender<()>,
}

impl Outbox {
    pub fn new() -> (Self, Postman) {
        let (sender, receiver) = unbounded_channel();
        (Self(sender), Postman(receiver))
    }

    /// Asks for file watchers. From now on the client is sent what it can take.
    pub fn greet(&self, abilities: Abilities) {
        _ = self.0.send(Outgoing::Greet(abilities));
    }

    pub fn publish(&self, diagnostics: PublishDiagnosticsParams) {
        _ = self.0.send(Outgoing::Diagnostics(diagnostics));
    }

    pub fn show(&self, kind: MessageType, text: String) {
        _ = self.0.send(Outgoing::Message(kind, text));
    }

    pub fn refresh(&self, what: Refresh) {
        _ = self.0.send(Outgoing::Refresh(what));
    }

    #[must_use]
    pub fn progress(&self, title: String) -> Progress {
        let (end, ended) = oneshot::channel();
        _ = self.0.send(Outgoing::Progress(title, ended));
        Progress { _end: end }
    }
}

impl Postman {
    /// Requests are tasks of their own, so that a client that does not answer one holds up nothing else.
    pub async fn deliver(mut self, client: Client) {
        let (mut abilities, mut last_token) = (Abilities::default(), 0);
        while let Some(message) = self.0.recv().await {
            match message {
                Outgoing::Greet(announced) => {
                    abilities = announced;
                    if abilities.watches_files() {
                        tokio::spawn(watch_files(client.clone()));
                    }
                }
                Outgoing::Diagnostics(params) => {
                    client.publish_diagnostics(params.uri, params.diagnostics, params.version).await
                }
                Outgoing::Message(kind, text) => client.show_message(kind, text).await,
                Outgoing::Progress(title, ended) if abilities.has("/window/workDoneProgress") => {
                    last_token += 1;
                    tokio::spawn(show_progress(client.clone(), ProgressToken::Number(last_token), title, ended));
                }
                Outgoing::Progress(..) => {}
                Outgoing::Refresh(what) => refresh(&client, &abilities, what).await,
            }
        }
    }
}

async fn watch_files(client: Client) {
    let watchers: Vec<Value> = watched_files().iter().map(|pattern| json!({"globPattern": pattern})).collect();
    let (id, method) = ("ptxlens-files".into(), "workspace/didChangeWatchedFiles".into());
    let register_options = Some(json!({"watchers": watchers}));
    _ = client.register_capability(vec![Registration { id, method, register_options }]).await;
}

async fn show_progress(client: Client, token: ProgressToken, title: String, mut ended: oneshot::Receiver<()>) {
    let is_slow = tokio::time::timeout(PROGRESS_DELAY, &mut ended).await.is_err();
    if is_slow && client.create_work_done_progress(token.clone()).await.is_ok() {
        let progress = client.progress(token, title).begin().await;
        _ = ended.await;
        progress.finish().await;
    }
}

async fn refresh(client: &Client, abilities: &Abilities, what: Refresh) {
    fn send<R: request::Request<Params = ()> + 'static>(client: &Client, is_wanted: bool) {
        let client = client.clone();
        if is_wanted {
            tokio::spawn(async move { _ = client.send_request::<R>(()).await });
        }
    }
    let can = |feature: &str| abilities.has(&format!("/workspace/{feature}/refreshSupport"));
    let is_wide = matches!(what, Refresh::Decorations | Refresh::Everything);
    send::<request::WorkspaceDiagnosticRefresh>(
        client,
        what == Refresh::Diagnostics && abilities.refreshes_diagnostics(),
    );
    send::<request::CodeLensRefresh>(client, what != Refresh::Diagnostics && can("codeLens"));
    send::<request::InlayHintRefreshRequest>(client, is_wide && can("inlayHint"));
    send::<request::SemanticTokensRefresh>(client, is_wide && can("semanticTokens"));
    if abilities.is_plug_in() && (what == Refresh::Everything || what == Refresh::Lenses && !can("codeLens")) {
        client.send_notification::<Changed>(json!({})).await;
    }
}
