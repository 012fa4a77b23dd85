//! `ptxlens build`

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ptxlens_settings::Settings;

use super::arguments::Build;
use super::depfile::{self, Rule};
use super::{Status, human, print, progress, report_failure};
use crate::output::{module_name, write_module};
use crate::sources::Sources;
use crate::{Failure, backend, new_compiler};

pub(super) fn run(arguments: &Build, settings: &Settings) -> Result<Status, Failure> {
    let destinations = destinations(arguments)?;
    if arguments.depfile.is_some() && destinations.contains(&None) {
        return Err("`--depfile` needs a file for the module, and not `-o -`".into());
    }
    let mut rules = Vec::new();
    let build = |(done, (source, destination)): (usize, (&PathBuf, Option<PathBuf>))| {
        progress::show(source, done, arguments.files.len());
        build_file(source, destination.as_deref(), arguments, settings, &mut rules).unwrap_or_else(report_failure)
    };
    let status = arguments.files.iter().zip(destinations).enumerate().map(build).fold(Status::Clean, Status::max);
    if let (Some(path), Status::Clean) = (&arguments.depfile, status) {
        depfile::write(path, &rules)?;
    }
    Ok(status)
}

/// Where each file's module goes; `None` is standard output.
fn destinations(arguments: &Build) -> Result<Vec<Option<PathBuf>>, Failure> {
    let is_folder = |path: &Path| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let folder = match (&arguments.output, arguments.files.len()) {
        (Some(path), 1) if path == "-" => return Ok(vec![None]),
        (Some(path), _) if path == "-" => return Err("`-o -` takes one file, since modules cannot be joined".into()),
        (Some(path), 1) if !is_folder(path) => return Ok(vec![Some(path.clone())]),
        (output, _) => output.clone().or(arguments.output_directory.clone()).unwrap_or_default(),
    };
    let mut sources = HashMap::new();
    let place = |source: &PathBuf| {
        let path = folder.join(module_name(source));
        match sources.insert(path.clone(), source.clone()) {
            Some(other) => {
                Err(format!("{} and {} would both be written to {}", other.display(), source.display(), path.display())
                    .into())
            }
            None => Ok(Some(path)),
        }
    };
    arguments.files.iter().map(place).collect()
}

fn build_file(
    source: &Path,
    destination: Option<&Path>,
    arguments: &Build,
    settings: &Settings,
    rules: &mut Vec<Rule>,
) -> Result<Status, Failure> {
    if source.is_dir() {
        return Err(format!("{} is a folder; `build` takes files", source.display()).into());
    }
    let configuration = super::configure(source, settings)?;
    // Each file gets its own compiler, so memory does not grow with their number.
    let mut compiler = new_compiler();
    let outcome = backend::build(&mut compiler, source, &configuration, arguments.function.as_deref())?;
    human::reports(&mut Sources::new(&compiler), outcome.diagnostics.iter().map(|report| (report, &[][..])));
    outcome.remark.iter().for_each(|remark| human::note(remark));
    human::write(&outcome.vendor_messages);
    let Some(module) = outcome.module else {
        human::error(&format!("could not compile {}{}", source.display(), human::because(&outcome.diagnostics)));
        return Ok(Status::FaultyCode.or_bug(&outcome.diagnostics));
    };
    match destination {
        None => print(&module.text)?,
        Some(path) => {
            let inputs = compiler.inputs(source, &configuration.options).unwrap_or_else(|_| vec![source.into()]);
            write_module(path, &module.text, &[&inputs[..], &arguments.files].concat())?;
            rules.push(Rule { module: path.into(), inputs });
        }
    }
    // The system frees the last one faster.
    if arguments.files.last().is_some_and(|last| last == source) {
        std::mem::forget(compiler);
    }
    Ok(Status::Clean)
}
