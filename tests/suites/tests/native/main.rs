//! The end-to-end suites that need only this workspace.

mod behaviours;
mod llvm;
mod manual;
mod optimiser;

use std::process::ExitCode;

use anyhow::Result;
use ptxlens_suites::compiler::ptxlens;
use ptxlens_suites::runner::{Suite, same_text};
use ptxlens_suites::{examples, language, math, zig};

fn main() -> Result<ExitCode> {
    let mut suite = Suite::default();
    examples::add_cases(&mut suite, "examples", "", ptxlens);
    behaviours::add_cases(&mut suite);
    optimiser::add_cases(&mut suite);
    manual::add_cases(&mut suite);
    for run in language::runs()? {
        suite.add(format!("language::{}", run.name), move || {
            let transcript = run.transcript(&ptxlens(&run.file, &run.options())?)?;
            same_text(("nvcc, as recorded", &run.expected()?), ("ptxlens", &transcript))
        });
    }
    for program in zig::programs()? {
        suite.add(format!("zig::{}", program.name), move || program.compare("ptxlens", &ptxlens(&program.file, &[])?));
    }
    zig::math::add_cases(&mut suite, ptxlens);
    llvm::add_cases(&mut suite)?;
    math::add_cases(&mut suite, "math", ptxlens);
    Ok(suite.run())
}
