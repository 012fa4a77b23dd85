//! Which front end reads a file.

use std::path::Path;

use ptxlens_ir::FrontEnd;
use ptxlens_source::{Db, Unit};

use crate::Error;
use crate::ptx::PtxText;

const CUDA_ENDINGS: &[&str] = &["cu", "cuh", "h", "hpp"];

/// Each front end, with the endings of its files.
const LANGUAGES: &[(&dyn FrontEnd, &[&str])] = &[
    (&ptxlens_cuda::Cuda, CUDA_ENDINGS),
    (&ptxlens_llvm::Llvm, &["ll"]),
    (&ptxlens_zig::Zig, &["zig"]),
    (&PtxText, &["ptx"]),
];

pub(crate) fn compilable(path: &Path) -> Result<&Path, Error> {
    let is_ptx = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ptx"));
    if is_ptx { Err(Error::AlreadyPtx(path.into())) } else { Ok(path) }
}

pub(crate) fn of_path(path: &Path) -> Option<&'static dyn FrontEnd> {
    let ending = path.extension()?.to_str()?.to_ascii_lowercase();
    LANGUAGES.iter().find(|language| language.1.contains(&ending.as_str())).map(|language| language.0)
}

pub(crate) fn of(db: &dyn Db, unit: Unit) -> &'static dyn FrontEnd {
    of_path(unit.file(db).path(db)).expect("a unit is only made for a known language")
}

pub(crate) fn is_cuda(db: &dyn Db, unit: Unit) -> bool {
    let ending = unit.file(db).path(db).extension().unwrap_or_default();
    CUDA_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
}
