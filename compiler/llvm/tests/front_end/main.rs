//! What the front end reuses, survives and tells an editor. What it reports is tested in `compiler/checks/tests/rules`,
//! and what it computes in `tests/llvm`.

mod navigation;
mod reuse;
mod robustness;

use std::path::{Path, PathBuf};

use ptxlens_analysis::{Build, Compiler, Options, normalise};

fn main_file() -> PathBuf {
    normalise(Path::new("/project/main.ll"))
}

fn build(compiler: &mut Compiler, text: &str) -> Build {
    compiler.set_text(&main_file(), Some(text));
    compiler.build(&main_file(), &Options::default()).unwrap()
}
