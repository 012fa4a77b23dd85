//! The inputs of the compiler.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Options;

#[salsa::db]
pub trait Db: salsa::Database {
    /// The one input for `path`, read on first use. A missing file is an input too, so that creating it
    /// invalidates whatever looked for it.
    fn file(&self, path: &Path) -> SourceFile;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Decoded text, with no byte order mark. Line endings are as saved.
    Text(Arc<str>),
    Missing,
    /// The file exists but could not be read, for the reason given.
    Unreadable(String),
}

#[salsa::input(debug)]
pub struct SourceFile {
    pub path: PathBuf,
    pub contents: Contents,
}

/// A file compiled under a set of options.
#[salsa::input(debug)]
pub struct Unit {
    #[returns(copy)]
    pub file: SourceFile,
    pub options: Options,
}
