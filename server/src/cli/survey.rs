//! Finds the files that `check` is given, and checks each for each target.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use ptxlens_analysis::editor::read_text;
use ptxlens_analysis::{Arch, Compiler, Report, Severity, identity};
use ptxlens_settings::Settings;

use crate::language::{Language, OUTPUT_FOLDERS, has_ending};
use crate::{Failure, new_compiler};

pub(super) struct Finding {
    pub report: Report,
    pub targets: Vec<Arch>,
}

/// What checking one file gave.
pub(super) struct Checked {
    /// It holds the texts that the findings point into.
    pub compiler: Compiler,
    /// Less those that an earlier file had: a fault in a header is told once.
    pub findings: Vec<Finding>,
    pub failures: Vec<Failure>,
    /// The file, and all that it includes.
    inputs: Vec<PathBuf>,
}

pub(super) struct Survey<'a> {
    files: Vec<PathBuf>,
    /// Those found in folders.
    headers: Vec<PathBuf>,
    settings: &'a Settings,
    /// Empty leaves the target to each file's settings.
    targets: Vec<Arch>,
}

impl<'a> Survey<'a> {
    pub fn new(paths: &[PathBuf], settings: &'a Settings, targets: Vec<Arch>) -> Result<Self, Failure> {
        let mut survey = Self { files: Vec::new(), headers: Vec::new(), settings, targets };
        for path in paths {
            if path.is_dir() { survey.search(path)? } else { survey.files.push(path.clone()) }
        }
        let mut seen = HashSet::new();
        survey.files.retain(|file| seen.insert(identity(file)));
        survey.headers.retain(|header| seen.insert(identity(header)));
        Ok(survey)
    }

    /// Leaves out hidden files, those that git ignores or a build writes, those for another processor, and `.h` and
    /// `.hpp` files, most of which are for the host.
    fn search(&mut self, folder: &Path) -> Result<(), Failure> {
        let mut is_empty = true;
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.filter_entry(|entry| !OUTPUT_FOLDERS.iter().any(|&name| entry.file_name() == name));
        for entry in walk.sort_by_file_name(Ord::cmp).build() {
            let found = entry?.into_path();
            let language = Language::of(&found);
            if language.is_source(&found) && found.is_file() {
                is_empty = false;
                if !read_text(&found).is_ok_and(|text| (language.is_foreign)(&text)) {
                    self.files.push(found);
                }
            } else if has_ending(&found, &["cuh"]) && found.is_file() {
                is_empty = false;
                self.headers.push(found);
            }
        }
        if is_empty {
            return Err(
                format!("there is no .cu file in {}, and no .cuh, .zig, .ll or .ptx file", folder.display()).into()
            );
        }
        Ok(())
    }

    /// Checks the files, and then the headers that none of them includes. Returns the headers that were passed over.
    pub fn run(&self, mut take: impl FnMut(Checked)) -> Vec<&Path> {
        let mut covered = HashSet::new();
        let mut told = HashSet::new();
        let mut passed_over = Vec::new();
        for (index, path) in self.files.iter().chain(&self.headers).enumerate() {
            let is_header = index >= self.files.len();
            if is_header && covered.contains(&identity(path)) {
                continue;
            }
            super::progress::show(path, index, self.files.len() + self.headers.len());
            let mut checked = self.check(path);
            if is_header && checked.findings.iter().any(|finding| may_need_includer(&finding.report)) {
                passed_over.push(path.as_path());
                continue;
            }
            covered.extend(checked.inputs.iter().map(|input| identity(input)));
            checked.findings.retain_mut(|Finding { report, targets }| {
                targets.retain(|&target| told.insert((likeness(report), target)));
                !targets.is_empty()
            });
            take(checked);
        }
        passed_over.retain(|header| !covered.contains(&identity(header)));
        passed_over
    }

    fn check(&self, path: &Path) -> Checked {
        // Each file gets its own compiler, so memory does not grow with their number.
        let mut checked =
            Checked { compiler: new_compiler(), findings: Vec::new(), failures: Vec::new(), inputs: Vec::new() };
        let mut options = match super::configure(path, self.settings) {
            Ok(configuration) => configuration.options,
            Err(failure) => return Checked { failures: vec![failure], ..checked },
        };
        let targets = if self.targets.is_empty() { &[options.arch][..] } else { &self.targets };
        let mut indices = HashMap::new();
        for &target in targets {
            options.arch = target;
            let reports = checked.compiler.reports(path, &options).unwrap_or_else(|error| {
                checked.failures.push(error.into());
                Vec::new()
            });
            checked.inputs.extend(checked.compiler.inputs(path, &options).unwrap_or_default());
            for report in reports {
                match indices.entry(likeness(&report)) {
                    Entry::Vacant(entry) => {
                        entry.insert(checked.findings.len());
                        checked.findings.push(Finding { report, targets: vec![target] });
                    }
                    Entry::Occupied(entry) => checked.findings[*entry.get()].targets.push(target),
                }
            }
        }
        checked.failures.dedup_by_key(|failure| failure.to_string());
        checked.findings.sort_by_key(|finding| (finding.report.at.path.clone(), finding.report.at.start));
        checked
    }
}

/// What two reports of one fault share. Their notes may tell of different ways to it.
fn likeness(report: &Report) -> impl Eq + std::hash::Hash + use<> {
    (report.at.clone(), report.code, report.severity, report.message.clone())
}

/// Whether a header may have this fault only because it is read without what its includer declares and defines.
fn may_need_includer(report: &Report) -> bool {
    report.severity == Severity::Error && matches!(report.code.family(), "syntax" | "type")
}
