//! Paths as settings spell them.

use std::path::{Path, PathBuf};

use ptxlens_analysis::{editor, identity, normalise};

use crate::Failure;

pub fn read_text(path: &Path) -> Result<String, Failure> {
    Ok(editor::read_text(path).map_err(|reason| format!("cannot read {}: {reason}", path.display()))?.as_ref().into())
}

/// A project is shared with Windows, so a backslash separates folders unless a file has it in its name.
pub(crate) fn joined(folder: &Path, path: &Path) -> PathBuf {
    match path.to_str().filter(|text| text.contains('\\') && !folder.join(path).exists()) {
        Some(text) => folder.join(text.replace('\\', "/")),
        None => folder.join(path),
    }
}

/// A file that is not in `folder` keeps its name, to be looked for in the include folders.
pub(crate) fn file_in(folder: &Path, name: &Path) -> PathBuf {
    Some(normalise(&joined(folder, name))).filter(|path| path.is_file()).unwrap_or_else(|| name.into())
}

/// `path`, reached through the same links as `model`.
pub(crate) fn spelled_like(path: &Path, model: &Path) -> PathBuf {
    let real = identity(path);
    let through = |folder: &Path| Some(normalise(&folder.join(real.strip_prefix(identity(folder)).ok()?)));
    model.ancestors().skip(1).find_map(through).unwrap_or_else(|| path.into())
}
