//! Which of the workspace's files a name may reach.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ptxlens_analysis::Span;
use ptxlens_analysis::editor::naming::{Entity, Obstacle};
use ptxlens_analysis::editor::{Compilation, Cursor, NameSearch, SearchScope};

use crate::language::{Joining, Language, included_names};
use crate::lsp::query::Query;

/// The host compiler's files, which are not read.
const HOST_ENDINGS: [&str; 4] = ["c", "cc", "cpp", "cxx"];

/// A header that everything includes would otherwise have the whole project read for each search.
const LIKELIEST_INCLUDERS: usize = 6;
const NEAREST_UNITS: usize = 4;

/// Which units are read. Each includer of a header may expand or instantiate it in its own way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// A few of the likeliest.
    Nearest,
    /// Each file that has the name, a header in some of its includers.
    Likeliest,
    Everywhere,
}

fn find_word(text: &str, word: &str) -> Option<usize> {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut starts = text.match_indices(word).map(|(start, _)| start);
    starts.find(|&start| !text[..start].ends_with(is_in_word) && !text[start + word.len()..].starts_with(is_in_word))
}

impl Query {
    pub(super) fn search_name(&self, at: Cursor<'_>, reach: Reach) -> Option<NameSearch> {
        let _progress = (reach == Reach::Likeliest).then(|| self.state.outbox.progress("Looking for the name".into()));
        self.compiler.search_name(at, |name| self.scope_of(name, at, reach))
    }

    /// Whether the obstacle is a doubt about a file that a unit outside the search includes.
    pub(super) fn may_be_settled(&self, obstacle: &Obstacle, search: &NameSearch) -> bool {
        let includers = obstacle.at.as_ref().filter(|_| obstacle.is_doubt).map(|at| self.likely_includers(&at.path));
        includers.is_some_and(|includers| includers.iter().any(|unit| !search.has_read(unit)))
    }

    /// The units that spell the name, or include a file that does.
    fn scope_of(&self, name: &str, at: Cursor<'_>, wanted: Reach) -> SearchScope {
        let most = if wanted == Reach::Everywhere { usize::MAX } else { LIKELIEST_INCLUDERS };
        let mut paths = Vec::new();
        for file in self.files_like(at.path) {
            if find_word(&self.peek(&file), name).is_some() {
                let includers = self.likely_includers(&file);
                let is_unit = Language::of(&file).is_source(&file);
                paths.extend((is_unit || includers.is_empty()).then_some(file));
                paths.extend(includers.iter().take(most).cloned());
            }
        }
        paths.sort_by_key(|path| (!self.state.documents.contains_key(path), path.clone()));
        paths.dedup();
        paths.truncate(if wanted == Reach::Nearest { NEAREST_UNITS } else { usize::MAX });
        let model = (wanted != Reach::Everywhere && !at.unit.options.include_dirs.is_empty()).then_some(at.unit);
        let units = paths.iter().filter_map(|path| self.compilation_of(path, model)).collect();
        SearchScope { units, open: self.state.documents.keys().cloned().collect() }
    }

    /// Finding a unit's include folders preprocesses it several times, which is not worth keeping for a closed file. One
    /// in the folder of `model` borrows them instead.
    fn compilation_of(&self, path: &Path, model: Option<&Compilation>) -> Option<Compilation> {
        if self.state.documents.contains_key(path) {
            return self.subject_alone(path).ok().map(|subject| subject.unit);
        }
        let configuration = self.state.configure(path).ok()?;
        let mut unit = Compilation { path: path.into(), options: configuration.options };
        if configuration.has_include_dirs || Language::of(path).joining != Joining::Included {
            return Some(unit);
        }
        if let Some(model) = model.filter(|model| model.path.parent().is_some_and(|folder| path.starts_with(folder))) {
            unit.options.include_dirs.clone_from(&model.options.include_dirs);
            return Some(unit);
        }
        let scratch = self.compiler.scratch(self.state.documents.keys().map(PathBuf::as_path));
        Query::new(scratch, self.state.clone()).subject_alone(path).ok().map(|subject| subject.unit)
    }

    /// Where a C or C++ file that can see the entity has its name.
    pub(super) fn host_mention(&self, views: &[Entity], near: &Path) -> Option<Span> {
        (Language::of(near).joining == Joining::Included).then_some(())?;
        let name = &views.iter().find(|view| !view.is_local)?.name;
        let is_host =
            |path: &Path| path.extension().is_some_and(|ending| HOST_ENDINGS.iter().any(|host| ending == *host));
        // Listed anew, since no watcher tells of such files.
        let workspace = &self.state.workspace;
        let roots: BTreeSet<PathBuf> = workspace.folders.iter().cloned().chain([workspace.root_of(near)]).collect();
        let files = roots.iter().flat_map(|root| self.list(root).to_vec());
        let mut headers = None;
        files.filter(|path| is_host(path)).find_map(|path| {
            let text = self.peek(&path);
            let start = find_word(&text, name)? as u32;
            let headers = headers.get_or_insert_with(|| self.headers_declaring(views, near));
            let is_linked = views.iter().any(|view| view.link_key.is_some());
            (is_linked || includes_any(&text, headers)).then(|| Span {
                path: path.into(),
                start,
                end: start + name.len() as u32,
            })
        })
    }

    /// The names of the files that declare it, and of those that include one of them.
    fn headers_declaring(&self, views: &[Entity], near: &Path) -> HashSet<PathBuf> {
        let file_name = |path: &Path| path.file_name().map(OsStr::to_owned).map(PathBuf::from);
        let mut names: HashSet<_> =
            views.iter().flat_map(|view| &view.declarations).filter_map(|at| file_name(&at.path)).collect();
        let mut others: Vec<_> = self.files_like(near).into_iter().map(|path| (self.peek(&path), path)).collect();
        loop {
            let includers: Vec<_> = others.extract_if(.., |(text, _)| includes_any(text, &names)).collect();
            if includers.is_empty() {
                return names;
            }
            names.extend(includers.iter().filter_map(|(_, path)| file_name(path)));
        }
    }
}

fn includes_any(text: &str, file_names: &HashSet<PathBuf>) -> bool {
    included_names(text)
        .iter()
        .filter_map(|name| Path::new(name).file_name())
        .any(|name| file_names.contains(Path::new(name)))
}
