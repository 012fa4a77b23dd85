//! The language server. `docs/lsp.md` describes what it offers, and how it runs.
//!
//! The [`handlers`] only queue jobs for the [`worker`]'s thread, which owns the [`session`]. Each queues its job before it
//! first waits, so jobs start in the order that their messages came. A request is then answered on a thread of its own,
//! from a [`query`]: the session's state and files as they were at its turn.

mod abilities;
mod assembly;
mod capabilities;
mod convert;
mod diagnostics;
mod handlers;
mod hover;
mod jobs;
mod markdown;
mod names;
mod outbox;
mod preferences;
mod ptx;
mod query;
mod session;
mod spaces;
mod state;
mod status;
mod syntax;
mod worker;
mod workspace;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio_util::io::InspectReader;
use tower_lsp_server::{LspService, Server};

use crate::Failure;
use crate::settings::Settings;
use handlers::Handlers;
use jobs::Jobs;
use outbox::Outbox;
use worker::Worker;

/// Edits count as handlers too, so a low limit would let slow requests hold them up.
const MAX_HANDLERS: usize = 4096;

/// Serves until the client leaves. Gives whether it asked for a shutdown first.
pub fn serve(flags: Settings) -> Result<bool, Failure> {
    // Huge pages speed a short run, but nearly double what a server holds. The system may refuse, which does no harm.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let was_shut_down = Arc::new(AtomicBool::new(false));
    let (outbox, postman) = Outbox::new();
    let jobs = Arc::new(Jobs::default());
    let worker = Worker::start(flags, outbox, jobs.clone())?;
    let (service, socket) = LspService::build(|client| {
        runtime.spawn(postman.deliver(client.clone()));
        Handlers { worker, client, abilities: Default::default(), was_shut_down: was_shut_down.clone() }
    })
    .custom_method("ptxlens/ptx", Handlers::ptx)
    .custom_method("ptxlens/renumber", Handlers::renumber)
    .custom_method("ptxlens/status", Handlers::status)
    .finish();
    // At the end of its input the server still waits for the requests that it has, and those may wait for a tool.
    let input = InspectReader::new(tokio::io::stdin(), |bytes: &[u8]| {
        if bytes.is_empty() {
            jobs.close();
        }
    });
    let server = Server::new(input, tokio::io::stdout(), socket).concurrency_level(MAX_HANDLERS);
    runtime.block_on(server.serve(service));
    jobs.close();
    // A read of standard input may still be waiting.
    runtime.shutdown_background();
    Ok(was_shut_down.load(Ordering::Relaxed))
}
