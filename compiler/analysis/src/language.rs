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
    Language { front_end: &ptxlens_cuda::Cuda, endings: &["cu", "cuh", "h", "hpp"], most_tokens: 3_000_000 };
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
    match &contents {
        Contents::Text(text) if text.len() > limit && token_count(text) > limit => Contents::TooLong(limit),
        _ => contents,
    }
}

/// Words, numbers and single marks.
fn token_count(text: &str) -> usize {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || byte == b'_';
    let (mut count, mut first, mut last) = (0, b' ', b' ');
    for byte in text.bytes() {
        let is_in_number = first.is_ascii_digit() && (byte == b'.' || b"+-".contains(&byte) && b"eE".contains(&last));
        if !(is_in_word(first) && is_in_word(byte) || is_in_number) {
            (count, first) = (count + usize::from(!byte.is_ascii_whitespace()), byte);
        }
        last = byte;
    }
    count
}

pub(crate) fn of(db: &dyn Db, unit: Unit) -> &'static dyn FrontEnd {
    of_path(unit.file(db).path(db)).expect("a unit is only made for a known language")
}

pub(crate) fn is_cuda(db: &dyn Db, unit: Unit) -> bool {
    CUDA.has(unit.file(db).path(db))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_number_is_one_token() {
        assert_eq!(super::token_count("{ -1.5e-3f, a.é_2 }"), 8);
    }
}
