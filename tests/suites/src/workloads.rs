//! Launches of other projects' kernels, which `workloads.txt` lists.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ptxlens_executor::Module;

use crate::compiler::ptxlens;
use crate::projects::Project;

const TABLE: &str = include_str!("workloads.txt");

/// Each type that `T` stands for, as a mangled name spells it, and how far its inexact results may differ.
const ELEMENTS: [(&str, &str, &str); 3] = [("f16", "6__half", "4e-3"), ("f32", "f", "2e-6"), ("f64", "d", "1e-14")];

/// One file, and the rows under it.
pub struct Workloads {
    pub project: &'static str,
    pub file: &'static str,
    rows: Vec<&'static str>,
}

pub fn all() -> Vec<Workloads> {
    let mut files: Vec<Workloads> = Vec::new();
    for line in TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match (line.strip_prefix("  "), files.last_mut()) {
            (Some(row), Some(file)) => file.rows.push(row),
            _ => {
                files.extend(line.split_once(' ').map(|(project, file)| Workloads { project, file, rows: Vec::new() }))
            }
        }
    }
    files
}

fn matches(pattern: &str, name: &str) -> bool {
    pattern.split('*').try_fold(name, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

impl Workloads {
    fn path(&self, project: &Project) -> Result<PathBuf> {
        project.files.iter().find(|file| file.ends_with(self.file)).cloned().context("the project has no such file")
    }

    /// nvcc's PTX, and ours.
    pub fn build(&self, project: &Project) -> Result<[String; 2]> {
        let path = self.path(project)?;
        let theirs = project.nvcc(&path)?.map_err(anyhow::Error::msg)?;
        let rooted = |option: &String| match option.strip_prefix("-I") {
            Some(folder) => format!("-I{}", project.root.join(folder).display()),
            None => option.clone(),
        };
        let options: Vec<String> = project.options.iter().map(rooted).collect();
        Ok([theirs, ptxlens(&path, &options.iter().map(String::as_str).collect::<Vec<_>>())?])
    }

    /// A launch of each kernel of `module` that a row is for, as [`crate::launch`] takes them, in one order for every compiler.
    pub fn launches(&self, module: &Module) -> Result<Vec<String>> {
        let mut launches = Vec::new();
        for row in &self.rows {
            let (pattern, call) = row.split_once("<<<").context("a row is a launch")?;
            let before = launches.len();
            for (element, mangled, tolerance) in &ELEMENTS[if pattern.contains('{') { 0..3 } else { 1..2 }] {
                let pattern = pattern.replace("{T}", element).replace("{mangled}", mangled);
                let call = call.replace('T', element).replace('~', &format!("~{tolerance}"));
                let mut kernels: Vec<_> = module.kernels().filter(|kernel| matches(&pattern, &kernel.name)).collect();
                kernels.sort_by_cached_key(|kernel| crate::interface::unsalted(&kernel.name));
                launches.extend(kernels.iter().map(|kernel| format!("{}<<<{call}", kernel.name)));
            }
            ensure!(launches.len() > before, "no kernel is called {pattern}");
        }
        Ok(launches)
    }
}
