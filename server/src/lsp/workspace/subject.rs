//! Decides how a document is compiled: in which unit, and with which include folders if the project names none.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ptxlens_analysis::editor::Compilation;
use ptxlens_settings::{Backend, Source};
use tower_lsp_server::ls_types::Uri;

use super::files::nearness;
use crate::language::{Joining, Language, is_ptx};
use crate::lsp::query::Query;
use crate::{Failure, lock};

/// Each costs a run of the preprocessor.
const MAX_INCLUDERS_TRIED: usize = 6;
const MAX_SEARCH_ROUNDS: usize = 12;

/// A document, and the unit that it is read in.
pub struct Subject {
    pub path: PathBuf,
    /// The document itself, or a file that includes it.
    pub unit: Compilation,
    pub backend: Backend,
    pub has_arch: bool,
    /// The folders of `unit` that no setting names.
    pub found_folders: Vec<PathBuf>,
    /// What the user should know of how the settings came about.
    pub warnings: Vec<String>,
}

impl Subject {
    pub fn language(&self) -> &'static Language {
        Language::of(&self.unit.path)
    }
}

/// What looking in the workspace for missing includes gave.
#[derive(Clone, Default)]
pub(super) struct Search {
    folders: Vec<PathBuf>,
    /// The names that are nowhere.
    unfound: Vec<String>,
    warnings: Vec<String>,
}

impl Query {
    pub fn subject(&self, uri: &Uri) -> Result<Subject, Failure> {
        self.subject_at(&self.state.path_of(uri))
    }

    pub fn subject_at(&self, path: &Path) -> Result<Subject, Failure> {
        let includers = if self.is_unit(path) { Default::default() } else { self.likely_includers(path) };
        let included = includers.iter().take(MAX_INCLUDERS_TRIED).find_map(|unit| self.subject_within(path, unit));
        included.map_or_else(|| self.subject_alone(path), Ok)
    }

    /// Whether it is compiled by itself, and not as part of another file.
    fn is_unit(&self, path: &Path) -> bool {
        match Language::of(path).joining {
            Joining::Imported { .. } => {
                self.subject_alone(path).is_ok_and(|alone| self.compiler.has_kernels(&alone.unit))
            }
            _ => Language::of(path).is_source(path),
        }
    }

    /// Whether it has no code for the GPU, so that there is nothing to say of it unasked.
    pub fn is_for_host(&self, subject: &Subject) -> bool {
        match subject.language().joining {
            Joining::Imported { .. } => !self.compiler.has_device_code(&subject.unit),
            _ => self.compiler.text(&subject.unit.path).is_some_and(|text| (subject.language().is_foreign)(&text)),
        }
    }

    /// For what is asked of a unit's PTX.
    pub fn require_device_code(&self, subject: &Subject) -> Result<(), Failure> {
        match self.is_for_host(subject) {
            true => Err(format!("{} has no code for an NVIDIA GPU", self.state.name_of(&subject.path)).into()),
            false => Ok(()),
        }
    }

    /// `None` unless `unit` does include `path`.
    pub fn subject_within(&self, path: &Path, unit: &Path) -> Option<Subject> {
        let subject = Subject { path: path.into(), ..self.subject_alone(unit).ok()? };
        let is_read = self.compiler.inputs(&subject.unit).ok()?.contains(&subject.path);
        (is_read && !self.is_for_host(&subject)).then_some(subject)
    }

    /// As a unit of its own, even if it is a header.
    pub fn subject_alone(&self, path: &Path) -> Result<Subject, Failure> {
        let configuration = self.state.configure(path)?;
        let mut unit = Compilation { path: path.into(), options: configuration.options };
        unit.options.relaxed_constexpr |= !configuration.has_constexpr_rule;
        let is_searched = !configuration.has_include_dirs && Language::of(path).joining == Joining::Included;
        let search = if is_searched { self.search(&unit) } else { Search::default() };
        unit.options.include_dirs.extend(search.folders.iter().cloned());
        Ok(Subject {
            path: path.into(),
            unit,
            backend: if is_ptx(path) { Backend::Native } else { configuration.backend },
            // A PTX file names its own target.
            has_arch: configuration.arch_source != Source::Default || is_ptx(path),
            found_folders: search.folders,
            warnings: [configuration.warnings, search.warnings].concat(),
        })
    }

    /// The names that the unit does not find even in the folders of `search`, each with the file that asks for it.
    fn missing(&self, unit: &Compilation, search: &Search) -> Vec<(String, PathBuf)> {
        let mut unit = unit.clone();
        unit.options.include_dirs.extend(search.folders.iter().cloned());
        let missing = self.compiler.missing_files(&unit).unwrap_or_default().into_iter();
        missing
            .filter(|(name, _)| !search.unfound.contains(name))
            .map(|(name, at)| (name, at.path.to_path_buf()))
            .collect()
    }

    /// A header that is found may miss others, so it takes rounds.
    fn search(&self, unit: &Compilation) -> Search {
        let known = lock(&self.state.workspace.searches).get(unit).cloned();
        if let Some(known) = known.filter(|known| self.missing(unit, known).is_empty()) {
            return known;
        }
        let mut search = Search::default();
        for round in 0..=MAX_SEARCH_ROUNDS {
            let missing = self.missing(unit, &search);
            if missing.is_empty() {
                break;
            }
            let names: HashSet<_> = missing.iter().map(|(name, _)| Path::new(name).file_name()).collect();
            let files = self.files_where(Some(&unit.path), |path| names.contains(&path.file_name()));
            let (files, folders_before) =
                (if round < MAX_SEARCH_ROUNDS { &files[..] } else { &[] }, search.folders.len());
            for (name, asker) in missing {
                search.look_for(name, &asker, files, folders_before);
            }
        }
        lock(&self.state.workspace.searches).insert(unit.clone(), search.clone());
        search
    }
}

impl Search {
    /// Takes the file that is nearest to the one that asks. The folders from `new_folders` on have not been tried yet.
    fn look_for(&mut self, name: String, asker: &Path, files: &[PathBuf], new_folders: usize) {
        let depth = Path::new(&name).components().count();
        let matches = files.iter().filter(|file| file.ends_with(&name));
        let mut folders: Vec<&Path> = matches.filter_map(|file| file.ancestors().nth(depth)).collect();
        if folders.iter().any(|&folder| self.folders[new_folders..].iter().any(|added| added == folder)) {
            return;
        }
        folders.sort_by_key(|folder| (Reverse(nearness(folder, asker)), folder.components().count()));
        let Some(&nearest) = folders.first().filter(|&&folder| !self.folders.iter().any(|tried| tried == folder))
        else {
            return self.unfound.push(name);
        };
        if let Some(rival) = folders.get(1).filter(|rival| nearness(rival, asker) == nearness(nearest, asker)) {
            self.warnings.push(format!(
                "`{name}` is taken from {}, but {} has one too; set `include` in ptxlens.toml to choose",
                nearest.display(),
                rival.display()
            ));
        }
        self.folders.push(nearest.into());
    }
}
