//! Builds every `.cu` file of a project with ptxlens and with nvcc, and reports how far they agree. See docs/testing.md.

mod report;
mod verdict;

use anyhow::{Result, bail};
use ptxlens_suites::compiler::binary;
use ptxlens_suites::projects::Project;
use rayon::prelude::*;

const USAGE: &str = "usage: cargo corpus candle|dfdx|ggml|ggml-instances|sppark|FOLDER [--only TEXT] [NVCC OPTION...]";

fn main() -> Result<()> {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    let only = match arguments.iter().position(|argument| argument == "--only") {
        Some(at) if at + 1 < arguments.len() => arguments.drain(at..at + 2).nth(1),
        Some(_) => bail!(USAGE),
        None => None,
    };
    let Some((name, options)) = arguments.split_first().filter(|(name, _)| !name.starts_with('-')) else {
        bail!(USAGE)
    };
    let mut project = Project::named(name)?;
    project.options.extend_from_slice(options);
    project.files.retain(|file| only.as_ref().is_none_or(|text| file.to_string_lossy().contains(text)));
    let ptxlens = binary("release")?;
    let judge = |file| {
        let verdict = verdict::judge(&ptxlens, &project, file)?;
        eprintln!("{}", report::line(&verdict));
        Ok(verdict)
    };
    let verdicts = project.files.iter().par_bridge().map(|file| judge(file)).collect::<Result<Vec<_>>>()?;
    print!("{}", report::summary(&verdicts));
    Ok(())
}
