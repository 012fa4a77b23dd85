//! The inputs of the compiler.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Options;

#[salsa::db]
pub trait Db: salsa::Database {
    /// The one input for `path`, read on first use. A missing file is an input too, so that creating it
    /// invalidates whatever looked for it.
    fn file(&self, path: &Path) -> SourceFile;

    /// Whether links make them one file.
    fn is_same_file(&self, first: SourceFile, second: SourceFile) -> bool {
        first == second
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Decoded text, with no byte order mark. Line endings are as saved.
    Text(Arc<str>),
    Missing,
    /// The file exists but could not be read, for the reason given.
    Unreadable(String),
    /// It has more tokens than this, the most that its language may have.
    TooLong(usize),
}

impl Contents {
    /// Why there is no text.
    pub fn fault(&self) -> Option<String> {
        match self {
            Self::Text(_) => None,
            Self::Missing => Some("there is no such file".into()),
            Self::Unreadable(reason) => Some(reason.clone()),
            Self::TooLong(limit) => Some(format!("it has more than {limit} tokens")),
        }
    }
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
