//! What the front end reuses, survives and tells an editor. What it reports is tested in `compiler/checks/tests/rules`,
//! and what it computes in `tests/zig`.

mod navigation;
mod output;
mod reuse;
mod robustness;
#[path = "../../../../tests/front_ends/mod.rs"]
mod support;

use std::path::{Path, PathBuf};

use ptxlens_analysis::normalise;

fn main_file() -> PathBuf {
    normalise(Path::new("/project/main.zig"))
}
