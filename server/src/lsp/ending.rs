//! Ends the server, and the tools that it runs, when no message says to.

use std::sync::Arc;
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};
use tokio::signal::unix::{SignalKind, signal};

use super::jobs::Jobs;

const LOOK_PERIOD: Duration = Duration::from_secs(1);

/// The tools have process groups of their own, so a signal that ends the server would not reach them.
pub(super) fn on_signals(jobs: &Arc<Jobs>) -> std::io::Result<()> {
    for kind in [SignalKind::terminate(), SignalKind::hangup(), SignalKind::interrupt()] {
        let (mut signals, jobs) = (signal(kind)?, jobs.clone());
        tokio::spawn(async move {
            signals.recv().await;
            jobs.close();
            std::process::exit(128 + kind.as_raw_value());
        });
    }
    Ok(())
}

/// An editor's other children can keep our input open after it has gone. One that cannot be seen to begin with is outside
/// our container, and is not watched.
pub(super) fn with_client(process: u32, jobs: Arc<Jobs>) {
    let is_there = |process: &Pid| test_kill_process(*process) != Err(Errno::SRCH);
    if let Some(process) = i32::try_from(process).ok().and_then(Pid::from_raw).filter(is_there) {
        tokio::spawn(async move {
            while is_there(&process) {
                tokio::time::sleep(LOOK_PERIOD).await;
            }
            jobs.close();
            std::process::exit(1);
        });
    }
}
