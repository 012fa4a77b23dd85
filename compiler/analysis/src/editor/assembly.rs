//! Hover and completion in PTX, whether it is a file or an asm template.

use std::path::Path;

use ptxlens_ir::EmbeddedPtx;
use ptxlens_isa::assist::{self, Suggestion};
use ptxlens_isa::instruction::Description;

use super::{Compilation, Snapshot};
use crate::{Arch, Error, Span, language};

/// An instruction with its modifiers, or a special register.
pub struct PtxWord {
    pub at: Span,
    pub text: String,
    pub description: Description,
    /// The target that the code is for.
    pub arch: Arch,
}

impl Snapshot {
    fn ptx_at(&self, unit: &Compilation, path: &Path, offset: u32) -> Result<Option<EmbeddedPtx>, Error> {
        self.db.request(&unit.path, &unit.options, |db, unit| language::of(db, unit).ptx_at(db, path, offset))
    }

    pub fn ptx_word_at(&self, unit: &Compilation, path: &Path, offset: u32) -> Result<Option<PtxWord>, Error> {
        Ok(self.ptx_at(unit, path, offset)?.and_then(|EmbeddedPtx { start, code, arch }| {
            let (bytes, text, description) = assist::describe_at(&code, (offset - start) as usize)?;
            let at = Span { path: path.into(), start: start + bytes.start as u32, end: start + bytes.end as u32 };
            Some(PtxWord { at, text, description, arch: arch.unwrap_or(unit.options.arch) })
        }))
    }

    /// What they would replace, and the suggestions. `None` if the place is not in PTX.
    pub fn ptx_suggestions(
        &self,
        unit: &Compilation,
        path: &Path,
        offset: u32,
    ) -> Result<Option<(Span, Vec<Suggestion>)>, Error> {
        Ok(self.ptx_at(unit, path, offset)?.and_then(|EmbeddedPtx { start, code, arch }| {
            let (from, suggestions) =
                assist::suggest(code.get(..(offset - start) as usize)?, arch.unwrap_or(unit.options.arch));
            Some((Span { path: path.into(), start: start + from as u32, end: offset }, suggestions))
        }))
    }
}
