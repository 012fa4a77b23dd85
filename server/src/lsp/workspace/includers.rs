//! Which units may include or import a file, by their text alone. The compiler then says which do.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use ptxlens_analysis::editor::{Compilation, Stamp, read_text};
use ptxlens_analysis::normalise;

use super::files::nearness;
use crate::Failure;
use crate::language::{Joining, Language};
use crate::lock;
use crate::lsp::query::Query;

/// Whether `#include "name"` could find `path`, from some folder.
fn may_name(name: &str, path: &Path) -> bool {
    let below = Path::new(name).components().rev().take_while(|part| matches!(part, Component::Normal(_)));
    below.zip(path.components().rev()).all(|(wanted, found)| wanted == found)
}

/// Where the name in `user` leads, if the language looks nowhere else.
fn imported_path(user: &Path, name: &str, modules: &BTreeMap<String, PathBuf>) -> Option<PathBuf> {
    let path = || modules.get(name).cloned().unwrap_or_else(|| normalise(&user.with_file_name(name)));
    matches!(Language::of(user).joining, Joining::Imported { .. }).then(path)
}

impl Query {
    fn may_be_unit(&self, path: &Path) -> bool {
        match Language::of(path).joining {
            Joining::Imported { kernel_words } => {
                let text = self.peek(path);
                kernel_words.iter().any(|word| text.contains(word))
            }
            _ => Language::of(path).is_source(path),
        }
    }

    /// The unit's files, and all that they import. A compiler that gives up on some code does not come to every import in it.
    pub fn inputs_with_imports(&self, unit: &Compilation) -> Result<Vec<PathBuf>, Failure> {
        let mut paths = self.compiler.inputs(unit)?;
        let (mut seen, mut next): (HashSet<PathBuf>, _) = (paths.iter().cloned().collect(), 0);
        while let Some(user) = paths.get(next).cloned() {
            let names = self.includes_of(&user);
            let imported = names.iter().filter_map(|name| imported_path(&user, name, &unit.options.modules));
            let exists = |path: &PathBuf| path.is_file() || self.state.documents.contains_key(path);
            paths.extend(imported.filter(|path| exists(path) && seen.insert(path.clone())));
            next += 1;
        }
        Ok(paths)
    }

    /// For want of sources, they are the headers that nothing includes. The open ones come first, then a namesake, then those that include it most directly, then the nearest.
    pub fn likely_includers(&self, header: &Path) -> Arc<[PathBuf]> {
        if let Some(known) = lock(&self.state.workspace.includers).get(header) {
            return known.clone();
        }
        let _progress = self.state.outbox.progress(format!("Finding what includes {}", self.state.name_of(header)));
        let files = self.files_like(header);
        let includes: Vec<Arc<[String]>> = files.iter().map(|file| self.includes_of(file)).collect();
        let modules =
            self.state.configure(header).map(|configuration| configuration.options.modules).unwrap_or_default();
        let mut users: HashMap<&OsStr, Vec<(&Path, &str)>> = HashMap::new();
        for (file, name) in
            files.iter().zip(&includes).flat_map(|(file, names)| names.iter().map(move |name| (file, name)))
        {
            let named = modules.get(name).map_or(Path::new(name), PathBuf::as_path);
            users.entry(named.file_name().unwrap_or_default()).or_default().push((file, name));
        }
        let (mut pending, mut seen, mut units) = (VecDeque::from([(header, 0)]), HashSet::from([header]), Vec::new());
        let mut outermost = Vec::new();
        while let Some((included, steps)) = pending.pop_front() {
            let named = users.get(included.file_name().unwrap_or_default()).into_iter().flatten();
            let leads_here = |user: &Path, name: &str| {
                imported_path(user, name, &modules).map_or_else(|| may_name(name, included), |path| path == included)
            };
            let named: Vec<&Path> =
                named.filter(|(user, name)| *user != included && leads_here(user, name)).map(|each| each.0).collect();
            outermost.extend((named.is_empty() && included != header).then(|| (included, steps - 1)));
            for user in named {
                if seen.insert(user) {
                    units.extend(self.may_be_unit(user).then_some((user, steps)));
                    pending.push_back((user, steps + 1));
                }
            }
        }
        if units.is_empty() && Language::of(header).joining == Joining::Included {
            units = outermost;
        }
        units.sort_by_key(|&(unit, steps)| {
            let is_closed = !self.state.documents.contains_key(unit);
            (is_closed, unit.file_stem() != header.file_stem(), steps, Reverse(nearness(unit, header)), unit)
        });
        let units: Arc<[PathBuf]> = units.into_iter().map(|(unit, _)| unit.into()).collect();
        lock(&self.state.workspace.includers).insert(header.into(), units.clone());
        units
    }

    /// A file's text, without making the compiler keep it.
    pub fn peek(&self, path: &Path) -> Arc<str> {
        self.compiler.unwind_if_interrupted();
        let open = self.state.documents.contains_key(path).then(|| self.compiler.text(path)).flatten();
        open.or_else(|| read_text(path).ok()).unwrap_or_default()
    }

    fn includes_of(&self, path: &Path) -> Arc<[String]> {
        let stamp = Stamp::of(path).filter(|_| !self.state.documents.contains_key(path));
        let cache = &self.state.workspace.includes;
        if let Some((_, names)) = lock(cache).get(path).filter(|known| Some(known.0) == stamp) {
            return names.clone();
        }
        let names: Arc<[String]> = (Language::of(path).named_files)(&self.peek(path)).into();
        lock(cache).extend(stamp.map(|stamp| (path.into(), (stamp, names.clone()))));
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_matched_from_its_end() {
        assert!(may_name("../b/c.cuh", "/p/b/c.cuh".as_ref()) && !may_name("a/c.cuh", "/p/b/c.cuh".as_ref()));
    }
}
