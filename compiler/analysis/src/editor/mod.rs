//! What the language server asks. It is no part of the stable API.
//!
//! Requests run on [`Snapshot`]s, several at a time. A change to the [`Compiler`] interrupts them, and waits until every
//! snapshot is dropped.

mod assembly;
mod functions;
mod hints;
mod names;
mod names_search;
mod pointers;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::database::Database;
use crate::{Build, Compiler, Error, Options, Report, Span, language};

pub use crate::disk::{Stamp, read_text};
pub use assembly::PtxWord;
pub use functions::{DeviceFunction, FunctionListing};
pub use pointers::{Pointer, PointerOrigin};
pub use ptxlens_checks::Cause;
pub use ptxlens_isa::assist::{Suggestion, SuggestionKind};
pub use ptxlens_isa::instruction::Description;
pub use ptxlens_isa::{Tally, declared_variable, targets};

pub use self::{names::Cursor, names_search::NameSearch, names_search::SearchScope};
pub use ptxlens_ir::names as naming;
pub use ptxlens_isa::syntax::language as ptx_language;

/// A file that is compiled, and how. The files that it includes are asked about through it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Compilation {
    pub path: PathBuf,
    pub options: Options,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Urgency {
    /// Work on a whole file.
    #[default]
    Background,
    /// Someone waits at the cursor, so it does not queue behind the other kind.
    Urgent,
}

/// Stops one piece of work at its next step. Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn unwind_if_cancelled(&self) {
        if self.is_cancelled() {
            resume_unwind(Box::new(Interruption::Cancelled));
        }
    }
}

/// Why work on a snapshot gave no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interruption {
    /// A file changed, or other work that this waited for was stopped. A new snapshot may succeed.
    Outdated,
    Cancelled,
    /// A bug, which the panic hook has reported.
    Panicked,
}

/// Runs work that uses a snapshot.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Interruption> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast::<Interruption>() {
        Ok(interruption) => *interruption,
        Err(payload) if payload.is::<salsa::Cancelled>() => Interruption::Outdated,
        Err(_) => Interruption::Panicked,
    })
}

/// The files as they were at one moment.
pub struct Snapshot {
    db: Database,
}

impl Compiler {
    #[doc(hidden)]
    pub fn snapshot(&self, urgency: Urgency, cancellation: Cancellation) -> Snapshot {
        let mut db = self.db.clone();
        (db.urgency, db.cancellation) = (urgency, cancellation);
        Snapshot { db }
    }

    /// How many compilations it remembers. It forgets none.
    #[doc(hidden)]
    pub fn compilation_count(&self) -> usize {
        self.db.unit_count()
    }

    /// As [`reload`](Self::reload), and gives the files that had changed.
    #[doc(hidden)]
    pub fn reload_changed(&mut self) -> Vec<PathBuf> {
        self.db.reload()
    }
}

impl Snapshot {
    /// For loops that take long and ask the compiler nothing.
    pub fn unwind_if_interrupted(&self) {
        self.db.cancellation.unwind_if_cancelled();
        salsa::Database::unwind_if_revision_cancelled(&self.db);
    }

    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        self.db.text(path)
    }

    pub fn reports(&self, unit: &Compilation) -> Result<Vec<Report>, Error> {
        self.db.reports(&unit.path, &unit.options)
    }

    pub fn build(&self, unit: &Compilation) -> Result<Build, Error> {
        self.db.build(&unit.path, &unit.options)
    }

    /// The files that the unit reads, itself included.
    pub fn inputs(&self, unit: &Compilation) -> Result<Vec<PathBuf>, Error> {
        self.db.inputs(&unit.path, &unit.options)
    }

    /// The project's own files that the unit asks for and does not find, as it names them.
    pub fn missing_files(&self, unit: &Compilation) -> Result<Vec<(String, Span)>, Error> {
        self.db.request(&unit.path, &unit.options, |db, unit| language::of(db, unit).missing_files(db, unit))
    }
}
