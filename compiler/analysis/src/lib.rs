//! The ptxlens compiler as a library. The command line and the language server use nothing else.
//!
//! A [`Compiler`] remembers what it has worked out, so after an edit it redoes only what the edit affects. A `build.rs`
//! needs only [`compile_for_cargo`].
//!
//! ```no_run
//! use ptxlens_analysis::{Compiler, Options, parse_arch};
//!
//! let mut options = Options::default();
//! options.arch = parse_arch("sm_89")?;
//! let build = Compiler::new().build("kernels.cu".as_ref(), &options)?;
//! for diagnostic in &build.diagnostics {
//!     eprintln!("{}: {}", diagnostic.code.name(), diagnostic.message);
//! }
//! std::fs::write("kernels.ptx", build.ptx.ok_or("the kernels did not compile")?.text)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bugs;
mod build_script;
mod database;
mod disk;
#[doc(hidden)]
pub mod editor;
mod language;
mod levels;
mod library;
mod link;
mod place;
mod ptx;
mod queries;
mod reach;
mod requests;
mod rules;
mod units;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::database::Database;

pub use build_script::{BuildScriptError, compile_for_cargo};
#[doc(hidden)]
pub use database::{identity, normalise};
pub use ptxlens_isa::{parse_arch, parse_version};
pub use ptxlens_source::{
    Arch, ArchVariant, Code, Diagnostic, Edit, Fix, HostAbi, Levels, MacroFlag, Note, Options, PtxVersion, Report,
    Severity, Span,
};

/// Why a request could not be started. Faults in the code are [`Diagnostic`]s instead.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    Unreadable {
        path: PathBuf,
        reason: String,
    },
    UnknownLanguage(PathBuf),
    /// It is PTX already, which can be checked but not built.
    AlreadyPtx(PathBuf),
    InvalidOptions(String),
    NoSuchFunction(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Unreadable { path, reason } => write!(f, "cannot read {}: {reason}", path.display()),
            Error::UnknownLanguage(path) => {
                write!(
                    f,
                    "cannot tell the language of {} from its ending; CUDA files end in .cu or .cuh, Zig in .zig, LLVM IR in .ll and PTX in .ptx",
                    path.display()
                )
            }
            Error::AlreadyPtx(path) => write!(f, "{} is PTX already; it can be checked, but not built", path.display()),
            Error::InvalidOptions(reason) => f.write_str(reason),
            Error::NoSuchFunction(name) => write!(f, "there is no kernel or device function named `{name}`"),
        }
    }
}

impl std::error::Error for Error {}

/// The outcome of compiling. It has PTX unless a diagnostic is an error or tells of unsupported code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Build {
    pub ptx: Option<Ptx>,
    pub diagnostics: Vec<Diagnostic>,
    /// The same diagnostics, each with its fixes.
    pub reports: Vec<Report>,
}

impl Build {
    fn new(ptx: Option<Ptx>, reports: Vec<Report>) -> Self {
        Self { ptx, diagnostics: reports.iter().cloned().map(Diagnostic::from).collect(), reports }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ptx {
    pub text: String,
    /// Runs of lines of the text, counted from 0 and in order, each with the source that it came from.
    pub map: Vec<(Range<u32>, Span)>,
    /// Runs of lines again, each with a call that they were inlined through.
    #[doc(hidden)]
    pub calls: Vec<(Range<u32>, Span)>,
}

/// The functions that a name in the source stands for: several, for a template or a macro.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NamedFunctions {
    pub name: Span,
    /// Each one's name as the source spells it, and the PTX of it alone, which is not a whole module.
    pub functions: Vec<(String, Build)>,
    /// How many more there are than were asked for.
    pub omitted: usize,
}

/// Requests block until they are answered, and share one pool of threads.
#[derive(Default)]
pub struct Compiler {
    db: Database,
}

impl Compiler {
    pub fn new() -> Self {
        Self::default()
    }

    /// Has `text` stand in for the file at `path`, which need not exist. `None` goes back to the file.
    pub fn set_text(&mut self, path: &Path, text: Option<&str>) {
        self.db.set_overlay(path, text);
    }

    /// Notices changes on disk. Without this, each file is read once.
    pub fn reload(&mut self) {
        self.db.reload();
    }

    /// The text that [`Span`]s in `path` refer to.
    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        self.db.text(path)
    }

    /// Everything that is wrong or unsupported, in device functions that no kernel calls too.
    pub fn check(&mut self, path: &Path, options: &Options) -> Result<Vec<Diagnostic>, Error> {
        Ok(self.reports(path, options)?.into_iter().map(Diagnostic::from).collect())
    }

    /// What [`check`](Self::check) finds, with the fixes.
    pub fn reports(&mut self, path: &Path, options: &Options) -> Result<Vec<Report>, Error> {
        self.db.reports(path, options)
    }

    /// The module: each kernel, what the kernels need, and each device variable.
    pub fn build(&mut self, path: &Path, options: &Options) -> Result<Build, Error> {
        self.db.build(path, options)
    }

    /// A module of just the functions called `name`, in PTX or in the source, and what they need.
    pub fn build_function(&mut self, path: &Path, options: &Options, name: &str) -> Result<Build, Error> {
        self.db.build_function(path, options, name)
    }

    /// At most `limit` of the functions whose name is at byte `offset` of the file.
    pub fn functions_at(
        &mut self,
        path: &Path,
        options: &Options,
        offset: u32,
        limit: usize,
    ) -> Result<Option<NamedFunctions>, Error> {
        self.db.request(path, options, |db, unit| requests::functions_at(db, unit, &normalise(path), offset, limit))
    }

    /// The files that compiling `path` reads, itself included.
    pub fn inputs(&mut self, path: &Path, options: &Options) -> Result<Vec<PathBuf>, Error> {
        self.db.inputs(path, options)
    }

    /// A compiler that calls `log` with the name of each query that salsa runs rather than reuses.
    #[doc(hidden)]
    pub fn with_query_log(log: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { db: Database::with_log(Box::new(log)) }
    }
}
