//! The thread that owns the session, and the threads that answer requests. A panic costs one job, not the server.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Weak};

use ptxlens_analysis::editor::{self, Cancellation, Interruption, Urgency};
use ptxlens_settings::Settings;
use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::Uri;

use super::jobs::{Jobs, Pending};
use super::outbox::Outbox;
use super::query::Query;
use super::session::Session;
use super::state::State;
use super::workspace::Subject;
use crate::Failure;

/// LSP's `RequestFailed`.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

type Job = Box<dyn FnOnce(&mut Session) + Send>;

/// What became of work on a [`Query`].
pub(super) type Outcome<T> = std::result::Result<Answer<T>, Interruption>;

type Answer<T> = std::result::Result<T, Failure>;

pub(super) struct Worker(Arc<Sender<Job>>);

/// The session's own way back to its thread. It does not keep that thread alive.
#[derive(Clone)]
pub(super) struct Mailbox(Weak<Sender<Job>>);

impl Mailbox {
    pub fn tell(&self, job: impl FnOnce(&mut Session) + Send + 'static) {
        if let Some(jobs) = self.0.upgrade() {
            _ = jobs.send(Box::new(job));
        }
    }
}

struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Worker {
    pub fn start(flags: Settings, outbox: Outbox, jobs: Arc<Jobs>) -> std::io::Result<Self> {
        let (sender, queue) = mpsc::channel();
        let sender = Arc::new(sender);
        let session = Session::new(flags, outbox, jobs, Mailbox(Arc::downgrade(&sender)));
        std::thread::Builder::new().name("ptxlens-session".into()).spawn(move || work(session, &queue))?;
        Ok(Self(sender))
    }

    pub fn tell(&self, job: impl FnOnce(&mut Session) + Send + 'static) {
        _ = self.0.send(Box::new(job));
    }

    /// Answers from the newest text: an edit meanwhile starts it again.
    pub async fn ask<T: Send + 'static>(
        &self,
        urgency: Urgency,
        answer: impl Fn(&Query) -> Answer<T> + Send + Sync + 'static,
    ) -> Result<T> {
        self.attempt(|_| None, urgency, answer).await
    }

    /// Answers about a document as it is now, and fails with `ContentModified` if an edit to it cuts that short. There is no
    /// answer for a document that cannot be compiled at all, since its diagnostics say why.
    pub async fn ask_about<T: Send + 'static>(
        &self,
        uri: Uri,
        urgency: Urgency,
        answer: impl Fn(&Query, &Subject) -> Answer<Option<T>> + Send + Sync + 'static,
    ) -> Result<Option<T>> {
        let about = uri.clone();
        let answer = move |query: &Query| match query.subject(&uri).map(|subject| answer(query, &subject)) {
            Ok(Err(failure)) if failure.is::<ptxlens_analysis::Error>() => Ok(None),
            answered => answered.unwrap_or(Ok(None)),
        };
        self.attempt(move |state| state.version_of(&about), urgency, answer).await
    }

    /// It is tried again after an interruption, so long as `version` gives what it first gave.
    async fn attempt<T: Send + 'static>(
        &self,
        version: impl Fn(&State) -> Option<i32> + Clone + Send + 'static,
        urgency: Urgency,
        answer: impl Fn(&Query) -> Answer<T> + Send + Sync + 'static,
    ) -> Result<T> {
        let error = |code, message: String| Error { code, message: message.into(), data: None };
        let (answer, guard) = (Arc::new(answer), CancelOnDrop(Cancellation::default()));
        let mut first_version = None;
        loop {
            let ((reply, replied), (note, noted)) = (oneshot::channel(), oneshot::channel());
            let (answer, cancellation, version_in) = (answer.clone(), guard.0.clone(), version.clone());
            self.tell(move |session| {
                let version = version_in(session.state());
                if note.send(version).is_ok() && first_version.is_none_or(|first| first == version) {
                    session.notice_disk();
                    let query = session.query(urgency, cancellation);
                    spawn(query, move |query| answer(query), |outcome| _ = reply.send(outcome));
                }
            });
            let version = noted.await.unwrap_or_default();
            if *first_version.get_or_insert(version) != version {
                return Err(Error::content_modified());
            }
            match replied.await.unwrap_or(Err(Interruption::Panicked)) {
                Ok(Ok(answer)) => return Ok(answer),
                Ok(Err(failure)) => match failure.downcast::<Pending>() {
                    Ok(pending) => pending.wait().await,
                    Err(failure) => return Err(error(REQUEST_FAILED, failure.to_string())),
                },
                Err(Interruption::Outdated) => {}
                Err(Interruption::Cancelled) => return Err(Error::request_cancelled()),
                Err(Interruption::Panicked) => {
                    return Err(error(ErrorCode::InternalError, "ptxlens hit a bug; its log has more".into()));
                }
            }
        }
    }
}

/// The query is dropped before `then` runs.
pub(super) fn spawn<T>(
    query: Query,
    work: impl FnOnce(&Query) -> Answer<T> + Send + 'static,
    then: impl FnOnce(Outcome<T>) + Send + 'static,
) {
    std::thread::spawn(move || then(editor::catch(move || work(&query))));
}

/// A check starts only while no job waits, so a burst of edits is checked once.
fn work(mut session: Session, queue: &Receiver<Job>) {
    loop {
        let job: Job = match queue.try_recv() {
            Ok(job) => job,
            Err(_) if session.can_start_check() => Box::new(Session::start_check),
            Err(_) => match queue.recv() {
                Ok(job) => job,
                Err(_) => return,
            },
        };
        if editor::catch(|| job(&mut session)).is_err() {
            session.replace_compiler();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start() -> (Worker, tokio::runtime::Runtime) {
        let worker = Worker::start(Settings::default(), Outbox::new().0, Arc::default()).unwrap();
        (worker, tokio::runtime::Builder::new_current_thread().build().unwrap())
    }

    #[test]
    fn a_panic_fails_one_request_and_the_next_is_answered() {
        let (worker, runtime) = start();
        worker.tell(|_| panic!("planted"));
        let failed = runtime.block_on(worker.ask::<()>(Urgency::Urgent, |_| panic!("planted")));
        assert_eq!(failed.unwrap_err().code, ErrorCode::InternalError);
        assert_eq!(runtime.block_on(worker.ask(Urgency::Urgent, |_| Ok(7))), Ok(7));
    }

    #[test]
    fn an_edit_interrupts_a_request_that_would_never_end() {
        use tower_lsp_server::ls_types::*;
        let (worker, runtime) = start();
        let uri: Uri = "untitled:k".parse().unwrap();
        let item = TextDocumentItem::new(uri.clone(), "cuda".into(), 1, "int a;".into());
        worker.tell(move |session| session.open(&item));
        let (mailbox, text_document) =
            (Mailbox(Arc::downgrade(&worker.0)), VersionedTextDocumentIdentifier::new(uri.clone(), 2));
        let endless = worker.ask_about::<()>(uri, Urgency::Urgent, move |query, _| {
            let content_changes =
                vec![TextDocumentContentChangeEvent { range: None, range_length: None, text: "int b;".into() }];
            let change = DidChangeTextDocumentParams { text_document: text_document.clone(), content_changes };
            mailbox.tell(move |session| session.change(&change));
            loop {
                query.compiler.unwind_if_interrupted();
            }
        });
        assert_eq!(runtime.block_on(endless).unwrap_err().code, ErrorCode::ContentModified);
    }
}
