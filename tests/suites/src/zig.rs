//! The programs in `tests/zig`.
//!
//! As in [`crate::language`], a program has a *transcript*, and `NAME.expected` holds the one that zig's PTX gives. It
//! is the interface, what each `case_` kernel recorded, and what each launch wrote. Comments say what to do:
//!
//! ```text
//! // launch: scale<<<2, 8x8>>>([]f32[100]=-9..9, f32=0.5)     see `launch`
//! // for zig: OLD => NEW     zig gets the program with this replaced, where it cannot build what ptxlens can
//! ```

pub mod math;

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::compiler::load;
use crate::runner::same_text;
use crate::{language, launch, repository};

#[derive(Clone)]
pub struct Program {
    pub name: String,
    pub file: PathBuf,
    source: String,
}

pub fn programs() -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for entry in fs::read_dir(repository().join("tests/zig"))? {
        let file = entry?.path();
        let Some(name) = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".zig")) else { continue };
        programs.push(Program { name: name.into(), source: fs::read_to_string(&file)?, file });
    }
    programs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(programs)
}

impl Program {
    fn comments(&self, key: &'static str) -> impl Iterator<Item = &str> {
        self.source.lines().filter_map(move |line| line.strip_prefix(key))
    }

    pub fn source_for_zig(&self) -> Result<String> {
        self.comments("// for zig: ").try_fold(self.source.clone(), |source, change| {
            let (old, new) = change.split_once(" => ").context("a replacement is `OLD => NEW`")?;
            Ok(source.replace(old, new))
        })
    }

    pub fn expected_path(&self) -> PathBuf {
        self.file.with_extension("expected")
    }

    pub fn transcript(&self, ptx: &str) -> Result<String> {
        let module = load(ptx)?;
        let mut transcript = language::transcript(&module, language::usual_launch())?;
        let mut executor = crate::machine::Executor::new(&module);
        executor.device.set_step_limit(20_000_000);
        for call in self.comments("// launch: ") {
            let written = launch::run(&mut executor, call).unwrap_or_else(|error| format!("FAILED: {error:#}\n"));
            write!(transcript, "\n{call}\n{written}")?;
        }
        ensure!(transcript.contains("\n\n"), "the program has no case and no launch");
        Ok(transcript)
    }

    /// Fails unless `ptx`, which `compiler` made, gives the recorded transcript.
    pub fn compare(&self, compiler: &str, ptx: &str) -> Result<()> {
        let expected = fs::read_to_string(self.expected_path())
            .context("record it with PTXLENS_RECORD=1 cargo test-vendor")?
            .replace("\r\n", "\n");
        let found = launch::snapped_to(&expected, &self.transcript(ptx)?);
        same_text(("zig, as recorded", &expected), (compiler, &found))
    }
}
