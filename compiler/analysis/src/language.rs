//! Which front end reads a file.

use std::path::Path;

use ptxlens_ir::FrontEnd;
use ptxlens_source::{Contents, Db, Unit};

use crate::Error;
use crate::ptx::PtxText;

struct Language {
    front_end: &'static dyn FrontEnd,
    endings: &'static [&'static str],
    /// Of one file. So many, in the dearest shape, take about 1.5 GB.
    most_tokens: usize,
}

static CUDA: Language =
    Language { front_end: &ptxlens_cuda::Cuda, endings: &["cu", "cuh", "h", "hpp"], most_tokens: 2_500_000 };
static LLVM: Language = Language { front_end: &ptxlens_llvm::Llvm, endings: &["ll"], most_tokens: 8_000_000 };
static ZIG: Language = Language { front_end: &ptxlens_zig::Zig, endings: &["zig"], most_tokens: 5_000_000 };
static PTX: Language = Language { front_end: &PtxText, endings: &["ptx"], most_tokens: 5_000_000 };

impl Language {
    fn has(&self, path: &Path) -> bool {
        path.extension().is_some_and(|ending| self.endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
    }
}

fn find(path: &Path) -> Option<&'static Language> {
    [&CUDA, &LLVM, &ZIG, &PTX].into_iter().find(|language| language.has(path))
}

pub(crate) fn compilable(path: &Path) -> Result<&Path, Error> {
    if PTX.has(path) { Err(Error::AlreadyPtx(path.into())) } else { Ok(path) }
}

pub(crate) fn of_path(path: &Path) -> Option<&'static dyn FrontEnd> {
    Some(find(path)?.front_end)
}

/// Sets aside a text that is too long for its front end, by a count of words and marks that takes no memory.
pub(crate) fn within_limit(path: &Path, contents: Contents) -> Contents {
    let limit = find(path).unwrap_or(&CUDA).most_tokens;
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || byte == b'_';
    let starts_token = |pair: &&[u8]| !(pair[1].is_ascii_whitespace() || is_in_word(pair[1]) && is_in_word(pair[0]));
    match &contents {
        Contents::Text(text)
            if text.len() > limit && text.as_bytes().windows(2).filter(starts_token).count() > limit =>
        {
            Contents::TooLong(limit)
        }
        _ => contents,
    }
}

pub(crate) fn of(db: &dyn Db, unit: Unit) -> &'static dyn FrontEnd {
    of_path(unit.file(db).path(db)).expect("a unit is only made for a known language")
}

pub(crate) fn is_cuda(db: &dyn Db, unit: Unit) -> bool {
    CUDA.has(unit.file(db).path(db))
}
