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
#[cfg(unix)]
mod ending;
mod handlers;
mod hover;
mod inlet;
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

use ptxlens_settings::Settings;
use tokio::io::BufReader;
use tower_lsp_server::{LspService, Server};

use crate::Failure;
use handlers::Handlers;
use jobs::Jobs;
use outbox::Outbox;
use worker::Worker;

/// Edits count as handlers too, so a low limit would let slow requests hold them up.
const MAX_HANDLERS: usize = 4096;
const INPUT_BUFFER: usize = 1 << 20;

/// Serves until the client leaves. Gives whether it asked for a shutdown first.
pub fn serve(flags: Settings) -> Result<bool, Failure> {
    hold_little_memory();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let was_shut_down = Arc::new(AtomicBool::new(false));
    let (outbox, postman) = Outbox::new();
    let jobs = Arc::new(Jobs::default());
    let worker = Worker::start(flags, outbox, jobs.clone())?;
    let (service, socket) = LspService::build(|client| {
        runtime.spawn(postman.deliver(client.clone()));
        Handlers {
            worker,
            client,
            jobs: jobs.clone(),
            abilities: Default::default(),
            was_shut_down: was_shut_down.clone(),
        }
    })
    .custom_method("ptxlens/ptx", Handlers::ptx)
    .custom_method("ptxlens/renumber", Handlers::renumber)
    .custom_method("ptxlens/status", Handlers::status)
    .custom_method(inlet::MALFORMED_METHOD, |_: &Handlers, params| inlet::refuse(params))
    .finish();
    let ((relayed, input), tools) = (tokio::io::duplex(INPUT_BUFFER), jobs.clone());
    runtime.spawn(async move {
        _ = inlet::relay(BufReader::new(tokio::io::stdin()), relayed).await;
        // The server still waits for the requests that it has, and those may wait for a tool.
        tools.close();
    });
    #[cfg(unix)]
    runtime.block_on(async { ending::on_signals(&jobs) })?;
    let server = Server::new(input, tokio::io::stdout(), socket).concurrency_level(MAX_HANDLERS);
    runtime.block_on(server.serve(service));
    jobs.close();
    // A read of standard input may still be waiting.
    runtime.shutdown_background();
    Ok(was_shut_down.load(Ordering::Relaxed))
}

/// Huge pages, and keeping freed ones for a while, speed a short run but nearly double what a server holds.
fn hold_little_memory() {
    // The system may refuse, which does no harm.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    // SAFETY: options must not be set while other threads allocate, and there are none yet.
    unsafe { libmimalloc_sys::mi_option_set(libmimalloc_sys::mi_option_purge_delay, 0) };
}
