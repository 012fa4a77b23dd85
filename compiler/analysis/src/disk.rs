//! Reads source files.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use ptxlens_source::Contents;

/// Decoding holds a file three times.
const MAX_FILE_SIZE: u64 = 256 << 20;
/// The coarsest clock among file systems. Two writes this close together may leave the same stamp.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// Tells one version of a file from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(SystemTime, u64);

impl Stamp {
    /// `None` if the file is missing, or so new that it could change unnoticed.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = std::fs::metadata(path).ok()?;
        let modified = metadata.modified().ok()?;
        (modified.elapsed().ok()? > CLOCK_STEP).then_some(Self(modified, metadata.len()))
    }
}

/// A file's text as the compiler would read it, or why there is none.
pub fn read_text(path: &Path) -> Result<Arc<str>, String> {
    match read(path) {
        Contents::Text(text) => Ok(text),
        other => Err(other.fault().unwrap_or_default()),
    }
}

/// A pipe or a device could block for ever, so only regular files are opened. To an `#include`, a folder is no file.
pub(crate) fn read(path: &Path) -> Contents {
    let bytes = match std::fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => return Contents::Missing,
        Ok(metadata) if !metadata.is_file() => return Contents::Unreadable("it is not a regular file".into()),
        Ok(metadata) if metadata.len() > MAX_FILE_SIZE => {
            return Contents::Unreadable("it is larger than 256 MiB".into());
        }
        found => found.and_then(|_| std::fs::read(path)),
    };
    match bytes {
        Ok(bytes) => decode(&bytes),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Contents::Missing,
        Err(error) => Contents::Unreadable(error.to_string()),
    }
}

/// UTF-8, or what a byte order mark says. Bytes that are not valid become U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> Contents {
    Contents::Text(encoding_rs::UTF_8.decode(bytes).0.into())
}
