//! The thread that owns the session. A panic costs one job, not the server.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};

use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};

use super::session::Session;
use crate::Failure;

/// LSP's `RequestFailed`.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

type Job = Box<dyn FnOnce(&mut Session) + Send>;

pub(super) struct Worker {
    jobs: Sender<Job>,
}

impl Worker {
    pub fn start(session: Session) -> std::io::Result<Self> {
        let (jobs, queue) = mpsc::channel();
        std::thread::Builder::new().name("ptxlens-session".into()).spawn(move || work(session, &queue))?;
        Ok(Self { jobs })
    }

    pub fn tell(&self, job: impl FnOnce(&mut Session) + Send + 'static) {
        _ = self.jobs.send(Box::new(job));
    }

    /// A request that is cancelled before its turn is not run.
    pub async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Session) -> std::result::Result<T, Failure> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.tell(move |session| {
            if !reply.is_closed() {
                _ = reply.send(job(session));
            }
        });
        let error = |code, message: String| Error { code, message: message.into(), data: None };
        let answer =
            answer.await.map_err(|_| error(ErrorCode::InternalError, "ptxlens hit a bug; its log has more".into()))?;
        answer.map_err(|failure| error(REQUEST_FAILED, failure.to_string()))
    }
}

/// Diagnostics are worked out only while no job waits, so a burst of edits is checked once.
fn work(mut session: Session, queue: &Receiver<Job>) {
    loop {
        let job: Job = match queue.try_recv() {
            Ok(job) => job,
            Err(_) if session.has_stale_diagnostics() => Box::new(Session::diagnose_next),
            Err(_) => match queue.recv() {
                Ok(job) => job,
                Err(_) => return,
            },
        };
        if catch_unwind(AssertUnwindSafe(|| job(&mut session))).is_err() {
            session.recover();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_fails_one_request_and_the_next_is_answered() {
        let worker = Worker::start(Session::new(Default::default(), tokio::sync::mpsc::unbounded_channel().0)).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let failed = runtime.block_on(worker.ask::<()>(|_| panic!("planted")));
        assert_eq!(failed.unwrap_err().code, ErrorCode::InternalError);
        assert_eq!(runtime.block_on(worker.ask(|_| Ok(7))), Ok(7));
    }
}
