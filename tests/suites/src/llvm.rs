//! LLVM's tools, which Debian's `clang-22` and `llvm-22` install, and the programs in `tests/llvm`.
//!
//! A program there has `case_` kernels like those of [`crate::language`], and is built together with `frame.ll`.
//! `NAME.expected` holds the transcript of llc's PTX.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::compiler::{Compiler, load, output_of};
use crate::runner::Shared;
use crate::{language, repository, toolkit};

pub fn tool(name: &str) -> Command {
    Command::new(format!("{name}-22"))
}

/// What the tools say of their release, under which their output is cached.
pub fn version() -> Result<&'static String> {
    static VERSION: Shared<String> = Shared::new();
    VERSION.get(|| output_of(tool("clang").arg("--version")).context("install Debian's clang-22 and llvm-22"))
}

/// Calls `use_file` with `text` in a file named `module.ll`.
pub fn with_module<T>(text: &str, use_file: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("module.ll");
    fs::write(&file, text)?;
    use_file(&file)
}

/// llc's PTX, with what the module needs of NVIDIA's libdevice. The only option is `-arch=`.
pub fn llc(file: &Path, options: &[&str]) -> Result<String> {
    let arch = options.iter().find_map(|option| option.strip_prefix("-arch=")).unwrap_or("sm_80");
    let text = fs::read_to_string(file)?;
    let made = toolkit::cached("llc-output", "ptx", (version()?, &text, arch), |output| {
        let linked = tempfile::NamedTempFile::new()?.into_temp_path();
        let needs_library = text.contains("@__nv_");
        if needs_library {
            let mut link = tool("llvm-link");
            link.args(["--only-needed", "--internalize", "--suppress-warnings", "-o"]).arg(&linked).arg(file);
            output_of(link.arg(toolkit::folder()?.join("nvvm/libdevice/libdevice.10.bc")))?;
        }
        let mut llc = tool("llc");
        llc.args(["-mtriple=nvptx64-nvidia-cuda", &format!("-mcpu={arch}"), "-mattr=+ptx88", "-o"]).arg(output);
        output_of(llc.arg(if needs_library { &linked } else { file })).context("llc refuses the module").map(drop)
    })?;
    Ok(fs::read_to_string(made)?)
}

/// The transcript of a module whose `case_` kernels use `frame.ll`.
pub fn transcript(text: &str, compile: Compiler, options: &[&str]) -> Result<String> {
    let whole = text.to_owned() + &fs::read_to_string(repository().join("tests/llvm/frame.ll"))?;
    let ptx = with_module(&whole, |file| compile(file, options))?;
    language::transcript(&load(&ptx)?, language::usual_launch())
}

#[derive(Clone)]
pub struct Program {
    pub name: String,
    file: PathBuf,
}

pub fn programs() -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for entry in fs::read_dir(repository().join("tests/llvm"))? {
        let file = entry?.path();
        let name = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".ll")).filter(|&name| name != "frame");
        programs.extend(name.map(|name| Program { name: name.into(), file: file.clone() }));
    }
    programs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(programs)
}

impl Program {
    pub fn expected_path(&self) -> PathBuf {
        self.file.with_extension("expected")
    }

    pub fn expected(&self) -> Result<String> {
        let text =
            fs::read_to_string(self.expected_path()).context("record it with PTXLENS_RECORD=1 cargo test-vendor")?;
        Ok(text.replace("\r\n", "\n"))
    }

    pub fn transcript(&self, compile: Compiler) -> Result<String> {
        transcript(&fs::read_to_string(&self.file)?, compile, &[])
    }
}
