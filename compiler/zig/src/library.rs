//! Our own `std` and `builtin`, which are written in Zig and are part of the binary.

use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use include_dir::{Dir, include_dir};
use rustc_hash::FxHashMap;

use crate::syntax::{FileId, FileKey, ParsedFile};

static SOURCES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/std");

/// Each is parsed when it is first used.
static FILES: LazyLock<FxHashMap<FileId, (&str, OnceLock<ParsedFile>)>> = LazyLock::new(|| {
    let entry =
        |file: &'static include_dir::File<'_>| Some((id_of(file.path()), (file.contents_utf8()?, OnceLock::new())));
    SOURCES.files().filter_map(entry).collect()
});

fn id_of(path: &Path) -> FileId {
    let name = match &*path.with_extension("").to_string_lossy() {
        root @ ("std" | "builtin") => root.into(),
        part => format!("std.{part}").into(),
    };
    FileId::new(FileKey { path: path.into(), name, is_builtin: true })
}

pub fn file(name: &str) -> Option<FileId> {
    SOURCES.get_file(name).map(|file| id_of(file.path()))
}

pub fn files() -> impl Iterator<Item = FileId> {
    SOURCES.files().map(|file| id_of(file.path()))
}

pub fn parsed(file: FileId) -> &'static ParsedFile {
    let (text, parsed) = &FILES[&file];
    parsed.get_or_init(|| ParsedFile::new(file, (*text).into()))
}
