//! The `ptxlens` program: the command line and the language server.

mod backend;
mod cli;
mod language;
mod lsp;
mod output;
mod sources;
mod uris;
mod vendor;

use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ptxlens_analysis::Compiler;
use ptxlens_settings::Failure;

/// The compiler makes and drops many small objects on several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report_panic(panic);
        anstream::eprintln!(
            "This is a bug in ptxlens, not in your code. `ptxlens explain unsupported-bug` says how to report it."
        );
    }));
    cli::run()
}

/// With `PTXLENS_LOG=queries`, it names each query that it runs on standard error.
fn new_compiler() -> Compiler {
    if std::env::var_os("PTXLENS_LOG").is_some_and(|topic| topic == "queries") {
        Compiler::with_query_log(|query| anstream::eprintln!("query: {query}"))
    } else {
        Compiler::new()
    }
}

/// What our locks guard is whole at every step, so unwinding past one does not spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
