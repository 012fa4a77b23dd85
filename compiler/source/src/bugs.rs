//! Keeps a bug of ours to the function that it shows in, where one query works through many functions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Code, Db, Finding, Site};

/// Does `work` inside a query. `None` if it panics.
pub fn contained<T>(db: &dyn Db, work: impl FnOnce() -> T) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).ok();
    if outcome.is_none() {
        db.unwind_if_revision_cancelled();
        // What the work would have gone on to read is not known, so any edit may mend it.
        db.report_untracked_read();
    }
    outcome
}

/// Tells of a bug of ours in compiling `subject`.
pub fn bug_in(subject: impl std::fmt::Display, at: Site) -> Finding {
    let message = format!(
        "ptxlens met a bug of its own in compiling {subject}; `ptxlens explain unsupported-bug` says how to report it"
    );
    Finding::new(Code::UnsupportedBug, at, message)
}
