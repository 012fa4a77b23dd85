//! Which units may include a header, by their `#include` lines alone. The compiler then says which do.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use ptxlens_analysis::editor::{Stamp, read_text};

use super::files::{is_unit, nearness};
use crate::lock;
use crate::lsp::query::Query;

pub fn included_names(text: &str) -> Vec<String> {
    let name = |line: &str| {
        let rest =
            line.trim_start_matches([' ', '\t', '\u{feff}']).strip_prefix('#')?.trim_start().strip_prefix("include")?;
        Some(rest.split(['"', '<', '>']).nth(1)?.replace('\\', "/"))
    };
    text.split(['\n', '\r']).filter_map(name).collect()
}

/// Whether `#include "name"` could find `path`, from some folder.
fn may_name(name: &str, path: &Path) -> bool {
    let below = Path::new(name).components().rev().take_while(|part| matches!(part, Component::Normal(_)));
    below.zip(path.components().rev()).all(|(wanted, found)| wanted == found)
}

impl Query {
    /// For want of sources, they are the headers that nothing includes. The open ones come first, then a namesake, then those that include it most directly, then the nearest.
    pub fn likely_includers(&self, header: &Path) -> Arc<[PathBuf]> {
        if let Some(known) = lock(&self.state.workspace.includers).get(header) {
            return known.clone();
        }
        let _progress = self.state.outbox.progress(format!("Finding what includes {}", self.state.name_of(header)));
        let files = self.workspace_files(Some(header));
        let includes: Vec<Arc<[String]>> = files.iter().map(|file| self.includes_of(file)).collect();
        let mut users: HashMap<&OsStr, Vec<(&Path, &str)>> = HashMap::new();
        for (file, name) in
            files.iter().zip(&includes).flat_map(|(file, names)| names.iter().map(move |name| (file, name)))
        {
            users.entry(Path::new(name).file_name().unwrap_or_default()).or_default().push((file, name));
        }
        let (mut pending, mut seen, mut units) = (VecDeque::from([(header, 0)]), HashSet::from([header]), Vec::new());
        let mut outermost = Vec::new();
        while let Some((included, steps)) = pending.pop_front() {
            let named = users.get(included.file_name().unwrap_or_default()).into_iter().flatten();
            let named: Vec<&Path> =
                named.filter(|(user, name)| *user != included && may_name(name, included)).map(|each| each.0).collect();
            outermost.extend((named.is_empty() && included != header).then(|| (included, steps - 1)));
            for user in named {
                if seen.insert(user) {
                    units.extend(is_unit(user).then_some((user, steps)));
                    pending.push_back((user, steps + 1));
                }
            }
        }
        if units.is_empty() {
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
        let names: Arc<[String]> = included_names(&self.peek(path)).into();
        lock(cache).extend(stamp.map(|stamp| (path.into(), (stamp, names.clone()))));
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_however_the_line_is_written() {
        let names =
            included_names("\u{feff}#include \"a.h\"\r  #  include<b/c.cuh> // \"x\"\r\n// #include <d>\n#include M\n");
        assert_eq!(names, ["a.h", "b/c.cuh"]);
        assert!(may_name("../b/c.cuh", "/p/b/c.cuh".as_ref()) && !may_name("a/c.cuh", "/p/b/c.cuh".as_ref()));
    }
}
