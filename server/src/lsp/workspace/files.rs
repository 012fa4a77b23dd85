//! Lists the workspace's sources.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::language::{Language, OUTPUT_FOLDERS};
use crate::lock;
use crate::lsp::query::Query;

/// An editor may be started in a home folder.
const MAX_ENTRIES: usize = 200_000;
/// What is installed there is no part of the project.
const PACKAGE_FOLDERS: [&str; 3] = ["node_modules", "site-packages", "dist-packages"];

impl Query {
    /// The sources and headers of every folder, of the project that holds `near`, and those that are open, in order. Hidden
    /// files and those that git ignores are left out.
    pub fn workspace_files(&self, near: Option<&Path>) -> Vec<PathBuf> {
        self.files_where(near, |path| Language::of(path).has_file(path))
    }

    /// Those that are in the language of `path`.
    pub fn files_like(&self, path: &Path) -> Vec<PathBuf> {
        let mut files = self.workspace_files(Some(path));
        files.retain(|file| Language::of(file).id == Language::of(path).id);
        files
    }

    /// As that, with files of any kind, since any can be included.
    pub(super) fn files_where(&self, near: Option<&Path>, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let workspace = &self.state.workspace;
        let mut files: Vec<PathBuf> = self.state.documents.keys().cloned().collect();
        for root in workspace.folders.iter().cloned().chain(near.map(|path| workspace.root_of(path))) {
            let known = lock(&workspace.files).get(&root).cloned();
            let listed = known.unwrap_or_else(|| self.list(&root));
            files.extend(listed.iter().filter(|path| is_wanted(path)).cloned());
            lock(&workspace.files).insert(root, listed);
        }
        files.sort_unstable();
        files.dedup();
        files
    }

    pub fn list(&self, root: &Path) -> Arc<[PathBuf]> {
        let _progress = self.state.outbox.progress("Listing the workspace".into());
        let mut walk = ignore::WalkBuilder::new(root);
        walk.follow_links(true).require_git(false).parents(false).sort_by_file_name(Ord::cmp);
        walk.filter_entry(|entry| {
            !PACKAGE_FOLDERS.iter().chain(&OUTPUT_FOLDERS).any(|&name| entry.file_name() == name)
        });
        let entries = walk.build().take(MAX_ENTRIES).flatten().inspect(|_| self.compiler.unwind_if_interrupted());
        let is_file = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_file());
        entries.filter(is_file).map(ignore::DirEntry::into_path).collect()
    }
}

/// How many leading components two paths share.
pub(super) fn nearness(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}
