//! How good the PTX is beside nvcc's: the registers that ptxas gives it, and the instructions that it executes.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use ptxlens_suites::compiler::load;
use ptxlens_suites::machine::{Executor, Machine};
use ptxlens_suites::pairs::Pair;
use ptxlens_suites::projects::Project;
use ptxlens_suites::toolkit::{CANDLE_FILES, resource_usage};
use ptxlens_suites::{interface, workloads};
use rayon::prelude::*;

use crate::measure::header;

/// A kernel, with nvcc's figure and ours.
type Figure = (String, [f64; 2]);

/// The figures of each file, by project. `PTXLENS_CASES` picks files, and has every figure printed.
fn survey(measure: fn(&Pair) -> Result<Vec<Figure>>) -> Result<BTreeMap<String, Vec<Figure>>> {
    let filter = std::env::var("PTXLENS_CASES").ok();
    let is_wanted =
        |name: String| filter.as_ref().is_none_or(|filter| filter.split(',').any(|part| name.contains(part)));
    let candle = CANDLE_FILES.into_iter().filter(|file| is_wanted(format!("candle {file}")));
    let mut pairs = candle.map(Pair::of_candle).collect::<Result<Vec<_>>>()?;
    for name in ["dfdx", "ggml"] {
        let project = Project::named(name)?;
        for file in
            workloads::all().iter().filter(|file| file.project == name && is_wanted(format!("{name} {}", file.file)))
        {
            pairs.push(Pair::of_workloads(file, &project)?);
        }
    }
    pairs.extend(is_wanted("timed".into()).then(|| Pair::of_timed("small")).transpose()?);
    let figures = pairs.par_iter().with_max_len(1).map(|pair| measure(pair).context(pair.name.clone()));
    let mut projects = BTreeMap::<String, Vec<Figure>>::new();
    for (pair, figures) in pairs.iter().zip(figures.collect::<Result<Vec<_>>>()?) {
        for (kernel, [theirs, ours]) in figures.iter().filter(|_| filter.is_some()) {
            eprintln!("{:.3}\t{theirs}\t{ours}\t{}\t{kernel}", ours / theirs, pair.name);
        }
        projects.entry(pair.name.split(' ').next().unwrap_or_default().into()).or_default().extend(figures);
    }
    Ok(projects)
}

fn print(title: &str, projects: BTreeMap<String, Vec<Figure>>) {
    header(&[title, "Count", "Geometric mean of ours over nvcc's", "Worst"]);
    let all: Vec<Figure> = projects.values().flatten().cloned().collect();
    for (name, figures) in projects.into_iter().chain([("All".into(), all)]) {
        let ratios = || figures.iter().map(|(_, [theirs, ours])| ours / theirs);
        let mean = (ratios().map(f64::ln).sum::<f64>() / figures.len() as f64).exp();
        println!("| {name} | {} | {mean:.3} | {:.2} |", figures.len(), ratios().fold(0.0, f64::max));
    }
}

/// Each kernel's registers, and its bytes of stack frame and spills.
fn resources(ptx: &str) -> Result<BTreeMap<String, [f64; 2]>> {
    let report = resource_usage(ptx)?;
    let kernel = |part: &str| {
        let before = |words: &str| part.split_once(words)?.0.rsplit(' ').next()?.parse::<f64>().ok();
        let local = before(" bytes stack frame")? + before(" bytes spill stores")?;
        Some((interface::unsalted(part.split_once('\'')?.0), [before(" registers")?, local]))
    };
    report
        .split("Compiling entry function '")
        .skip(1)
        .map(kernel)
        .collect::<Option<_>>()
        .context("cannot read ptxas's report")
}

fn resource_figures(pair: &Pair, index: usize) -> Result<Vec<Figure>> {
    let (theirs, ours) = (resources(&pair.ptx[0])?, resources(&pair.ptx[1])?);
    let figure = |(name, theirs): (String, [f64; 2])| Some((name.clone(), [theirs[index], ours.get(&name)?[index]]));
    theirs.into_iter().map(figure).collect::<Option<_>>().context("a kernel is missing")
}

pub fn registers(_: &Path) -> Result<()> {
    print("Registers of a kernel, after ptxas", survey(|pair| resource_figures(pair, 0))?);
    let only_ours = |pair: &Pair| {
        Ok(resource_figures(pair, 1)?.into_iter().filter(|(_, [theirs, ours])| *theirs == 0.0 && *ours > 0.0).collect())
    };
    let kernels: Vec<Figure> = survey(only_ours)?.into_values().flatten().collect();
    println!("\nKernels with a stack frame or spills where nvcc's has none: {}", kernels.len());
    kernels.iter().for_each(|(name, [_, bytes])| println!("- `{name}`, {bytes} bytes"));
    Ok(())
}

fn steps(pair: &Pair) -> Result<Vec<Figure>> {
    let modules = [load(&pair.ptx[0])?, load(&pair.ptx[1])?];
    let figures = pair.trials.iter().map(|trial| {
        let [mut theirs, mut ours] = modules.each_ref().map(Executor::new);
        trial.compare(&mut theirs, &mut ours).flatten().context(trial.kernel().to_owned())?;
        Ok((trial.kernel().into(), [theirs.cost()?, ours.cost()?]))
    });
    figures.collect()
}

pub fn instructions(_: &Path) -> Result<()> {
    print("Instructions of a launch, in the executor", survey(steps)?);
    Ok(())
}
