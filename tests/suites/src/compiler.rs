//! Runs the ptxlens binary.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use ptxlens_executor::Module;

use crate::repository;
use crate::runner::Shared;

/// Either ptxlens or nvcc: a CUDA file and options, in nvcc's spelling, to PTX.
pub type Compiler = fn(&Path, &[&str]) -> Result<String>;

/// The standard output of a command that must succeed.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let complaint: Vec<_> = output.stderr.split_inclusive(|&byte| byte == b'\n').take(60).collect();
    ensure!(
        output.status.success(),
        "{command:?}: {}\n{}",
        output.status,
        String::from_utf8_lossy(&complaint.concat())
    );
    Ok(String::from_utf8(output.stdout)?)
}

pub fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // Build scripts watch these, so passing on this crate's own would rebuild them on every run.
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        command.env_remove(name);
    }
    command
}

/// The binary that `PTXLENS` names, or else this workspace's, brought up to date in `profile`.
pub fn binary(profile: &str) -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("PTXLENS") {
        return Ok(repository().join(path));
    }
    let arguments = ["build", "--bin", "ptxlens", "--message-format=json-render-diagnostics", "--profile", profile];
    let messages = output_of(cargo().args(arguments).current_dir(repository())).context("ptxlens does not build")?;
    let executable =
        |line: &str| Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.into());
    messages.lines().rev().find_map(executable).context("cargo built no executable")
}

static BINARY: Shared<PathBuf> = Shared::new();

/// In place of a debug build. It must come before any other use.
pub fn use_binary(path: &Path) -> Result<()> {
    BINARY.get(|| Ok(path.into())).map(drop)
}

pub fn ptxlens_command() -> Result<Command> {
    Ok(Command::new(BINARY.get(|| binary("dev"))?))
}

/// `ptxlens build` with the native back end, writing to standard output.
fn build_command(file: &Path, options: &[&str]) -> Result<Command> {
    let mut command = ptxlens_command()?;
    command.args(["build", "--backend", "native", "-o", "-"]).args(options).arg(file);
    Ok(command)
}

pub fn ptxlens(file: &Path, options: &[&str]) -> Result<String> {
    output_of(&mut build_command(file, options)?).with_context(|| format!("ptxlens cannot build {}", file.display()))
}

/// For builds that should fail.
pub fn ptxlens_output(file: &Path, options: &[&str]) -> Result<Output> {
    Ok(build_command(file, options)?.output()?)
}

/// Calls `use_file` with `source` in a file named `kernel.cu`.
pub fn with_source<T>(source: &str, use_file: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("kernel.cu");
    std::fs::write(&file, source)?;
    use_file(&file)
}

pub fn load(ptx: &str) -> Result<Module> {
    Module::parse(ptx).map_err(|error| {
        let line = ptx.lines().nth((error.line as usize).saturating_sub(1)).unwrap_or("");
        anyhow::anyhow!("the executor cannot read {error}: {}", line.trim())
    })
}
