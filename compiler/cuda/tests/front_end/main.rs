//! What the front end reports, reuses and survives. What it computes is tested in `tests/language`.

mod diagnostics;
mod limits;
mod names;
mod navigation;
mod reuse;

use std::path::Path;

use ptxlens_analysis::{Build, Compiler, Options};

fn main_file() -> &'static Path {
    Path::new("/project/main.cu")
}

fn build(compiler: &mut Compiler, text: &str) -> Build {
    compiler.set_text(main_file(), Some(text));
    compiler.build(main_file(), &Options::default()).unwrap()
}
