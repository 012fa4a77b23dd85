//! `ptxlens check`

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ptxlens_analysis::{Diagnostic, Severity};

use super::arguments::{Check, Format};
use super::{Status, human, machine, print, report_failure};
use crate::settings::Settings;
use crate::sources::Sources;
use crate::{Failure, new_compiler};

pub(super) fn run(arguments: &Check, settings: &Settings) -> Result<Status, Failure> {
    let files = arguments.paths.iter().map(|path| files_in(path)).collect::<Result<Vec<_>, _>>()?.concat();
    let mut status = Status::Clean;
    let mut all: Vec<Diagnostic> = Vec::new();
    let mut seen = HashSet::new();
    let mut records = Vec::new();
    for file in &files {
        let mut compiler = new_compiler();
        let checked = Settings::configure(file, &[settings])
            .and_then(|configuration| Ok(compiler.check(file, &configuration.options)?));
        let mut diagnostics = checked.unwrap_or_else(|failure| {
            status = report_failure(failure);
            Vec::new()
        });
        // A fault in a header is told once, however many files include it.
        diagnostics.retain(|diagnostic| seen.insert((diagnostic.at.clone(), diagnostic.message.clone())));
        let mut sources = Sources::new(&compiler);
        match arguments.format {
            Format::Human => human::diagnostics(&mut sources, &diagnostics),
            _ => records.extend(diagnostics.iter().map(|diagnostic| machine::Record::new(&mut sources, diagnostic))),
        }
        all.extend(diagnostics);
    }
    match arguments.format {
        Format::Human if status == Status::Clean || !all.is_empty() => human::summary(files.len(), &all),
        Format::Human => {}
        Format::Json => print(&format!("{}\n", serde_json::to_string_pretty(&records)?))?,
        Format::Sarif => print(&format!("{:#}\n", machine::sarif(&records)))?,
    }
    let has_errors = all.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    Ok(status.max(if has_errors { Status::FaultyCode } else { Status::Clean }))
}

/// Headers are checked through the files that include them. Hidden files, and those that git ignores, are left out.
fn files_in(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(path).sort_by_file_name(Ord::cmp).build() {
        let found = entry?.into_path();
        if found.extension().is_some_and(|ending| ending == "cu") && found.is_file() {
            files.push(found);
        }
    }
    if files.is_empty() { Err(format!("there is no .cu file in {}", path.display()).into()) } else { Ok(files) }
}
