//! The workspace's folders, and what is remembered of the files in them.

mod files;
mod includers;
mod subject;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ptxlens_analysis::editor::{Compilation, Stamp};
use ptxlens_analysis::normalise;
use ptxlens_settings::{COMMANDS_FILE, PROJECT_FILE};
use tower_lsp_server::ls_types::Uri;

use crate::language::LANGUAGES;
use crate::lock;
use crate::uris;

pub(super) use subject::Subject;

pub(super) fn watched_files() -> [String; 3] {
    let endings = LANGUAGES.iter().flat_map(|language| [language.sources, language.headers].concat());
    // An `.rsp` file holds more of a compile command's flags.
    let endings: Vec<&str> = endings.chain(["rsp"]).collect();
    [format!("**/*.{{{}}}", endings.join(",")), format!("**/{PROJECT_FILE}"), format!("**/{COMMANDS_FILE}")]
}

const SMALL_FILE_COUNT: usize = 5_000;

type Shared<Key, Value> = Arc<Mutex<HashMap<Key, Value>>>;

/// A cache is forgotten by replacing it, so that a request which is still running cannot put an old answer in the new one.
#[derive(Clone, Default)]
pub(super) struct Workspace {
    pub folders: Vec<PathBuf>,
    /// The files under each root.
    files: Shared<PathBuf, Arc<[PathBuf]>>,
    /// The names that each saved file includes.
    includes: Shared<PathBuf, (Stamp, Arc<[String]>)>,
    /// The units that seem to include each header, the likeliest first.
    includers: Shared<PathBuf, Arc<[PathBuf]>>,
    searches: Shared<Compilation, subject::Search>,
}

impl Workspace {
    pub fn change_folders(&mut self, added: &[Uri], removed: &[Uri]) {
        self.folders.retain(|folder| !removed.iter().any(|uri| uris::file_path(uri).as_ref() == Some(folder)));
        for folder in added.iter().filter_map(uris::file_path) {
            self.folders.extend((!self.folders.contains(&folder)).then_some(folder));
        }
        self.forget_files();
    }

    /// A file has come or gone.
    pub fn forget_files(&mut self) {
        self.files = Shared::default();
        self.forget_choices();
    }

    /// What includes what may have changed.
    pub fn forget_choices(&mut self) {
        (self.includers, self.searches) = Default::default();
    }

    /// Whether it can be listed again at each edit.
    pub fn is_small(&self) -> bool {
        lock(&self.files).values().map(|files| files.len()).sum::<usize>() <= SMALL_FILE_COUNT
    }

    pub fn first_folder(&self) -> PathBuf {
        self.folders.first().cloned().unwrap_or_else(|| normalise(Path::new(".")))
    }

    /// The innermost that holds `path`.
    pub fn folder_of(&self, path: &Path) -> Option<&Path> {
        self.folders.iter().filter(|folder| path.starts_with(folder)).max().map(PathBuf::as_path)
    }

    /// The top of the project that `path` belongs to, even outside the folders.
    pub fn root_of(&self, path: &Path) -> PathBuf {
        let is_marked = |folder: &&Path| {
            [".git", PROJECT_FILE, COMMANDS_FILE, "build.zig"].iter().any(|name| folder.join(name).exists())
        };
        let marked = || path.ancestors().skip(1).find(is_marked);
        self.folder_of(path).or_else(marked).or(path.parent()).unwrap_or(path).into()
    }
}
