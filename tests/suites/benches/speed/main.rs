//! Runs ptxlens and its peers side by side, and prints the tables of docs/performance.md. It needs Linux.

mod builds;
mod code;
mod editing;
mod measure;
mod nvrtc;
mod scaling;
mod server;

use std::path::Path;

use anyhow::{Result, ensure};

type Part = fn(&Path) -> Result<()>;

/// A child's peak memory counts this process's, so scaling is measured while that is small.
const PARTS: [(&str, Part); 6] = [
    ("scaling", scaling::run),
    ("small", builds::small),
    ("candle", builds::candle),
    ("editing", editing::run),
    ("registers", code::registers),
    ("instructions", code::instructions),
];

fn main() -> Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let names = PARTS.map(|(name, _)| name);
    ensure!(
        wanted.iter().all(|name| names.contains(&name.as_str())),
        "usage: cargo benchmark [{}]...",
        names.join("|")
    );
    let ptxlens = ptxlens_suites::compiler::binary("release")?;
    ptxlens_suites::compiler::use_binary(&ptxlens)?;
    let mut parts = PARTS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|each| each == name));
    parts.try_for_each(|(_, run)| run(&ptxlens))
}
