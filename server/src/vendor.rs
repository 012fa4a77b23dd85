//! Runs nvcc, if it is installed. Its path never comes from a project's files.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use ptxlens_analysis::{MacroFlag, Options, normalise};
use wait_timeout::ChildExt;

use crate::Failure;
use crate::settings::native_host_abi;

const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

pub struct Run {
    /// Such as `nvcc 13.0.88`.
    pub compiler: String,
    /// `None` if nvcc refused the code.
    pub ptx: Option<String>,
    /// What nvcc printed.
    pub messages: String,
}

/// Relative entries of `PATH` are passed over, since they would find a program in the project.
fn find_nvcc() -> Option<PathBuf> {
    let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
    let homes =
        ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(std::env::var_os).map(|home| Path::new(&home).join("bin"));
    on_path.into_iter().chain(homes).filter(|dir| dir.is_absolute()).find_map(|dir| which::which(dir.join("nvcc")).ok())
}

/// nvcc hands its arguments on through a shell, inside double quotes, and splits some at commas.
fn harmless(prefix: &str, value: impl Into<OsString>) -> Result<OsString, Failure> {
    let value = value.into();
    let text = value.to_string_lossy();
    let special = if cfg!(windows) { "\"%,&|^<>" } else { "\"$`\\," };
    if let Some(found) = text.chars().find(|&c| c.is_control() || special.contains(c)) {
        return Err(format!("{text:?} is not passed to nvcc, which would give the {found:?} in it a meaning").into());
    }
    Ok([prefix.into(), value].into_iter().collect())
}

fn arguments(source: &Path, options: &Options) -> Result<Vec<OsString>, Failure> {
    if options.ptx_version.is_some() || options.host_abi != native_host_abi() {
        return Err("nvcc cannot be given a PTX version or another host's ABI".into());
    }
    let mut arguments: Vec<OsString> = ["-ptx", "-x", "cu"].map(Into::into).into();
    arguments.extend([format!("-arch={}", options.arch).into(), format!("-std=c++{}", options.cpp_standard).into()]);
    let switches = [
        (options.fast_math, "--use_fast_math"),
        (!options.fmad, "-fmad=false"),
        (options.relaxed_constexpr, "--expt-relaxed-constexpr"),
        (options.relocatable, "-rdc=true"),
        (options.line_info, "-lineinfo"),
        // The native compiler always allows these.
        (true, "--expt-extended-lambda"),
    ];
    arguments.extend(switches.into_iter().filter(|switch| switch.0).map(|switch| switch.1.into()));
    for dir in &options.include_dirs {
        arguments.push(harmless("-I", normalise(dir))?);
    }
    for flag in &options.macros {
        let (prefix, text) = match flag {
            MacroFlag::Define(text) => ("-D", text),
            MacroFlag::Undefine(text) => ("-U", text),
        };
        if !text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            return Err(format!("{text:?} does not start with the name of a macro").into());
        }
        arguments.push(harmless(prefix, text)?);
    }
    arguments.push(harmless("", normalise(source))?);
    Ok(arguments)
}

pub fn compile(source: &Path, options: &Options) -> Result<Run, Failure> {
    let nvcc = find_nvcc().ok_or("there is no nvcc on PATH or under CUDA_HOME")?;
    let scratch = tempfile::tempdir()?;
    let (module, log) = (scratch.path().join("module.ptx"), scratch.path().join("log"));
    let printed = File::create(&log)?;
    let mut command = Command::new(&nvcc);
    command.args(arguments(source, options)?).arg("-o").arg(&module).current_dir(&scratch);
    command.stdin(Stdio::null()).stdout(printed.try_clone()?).stderr(printed);
    let mut child = command.spawn().map_err(|error| format!("cannot run {}: {error}", nvcc.display()))?;
    let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
        child.kill().and_then(|()| child.wait())?;
        return Err(format!("nvcc did not finish in {} minutes", TIME_LIMIT.as_secs() / 60).into());
    };
    let read = |path: &Path| std::fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let ptx =
        status.success().then(|| read(&module)).transpose().map_err(|error| format!("nvcc wrote no PTX: {error}"))?;
    let release = ptx.iter().flat_map(|ptx| ptx.lines().take(10)).find_map(|line| line.split_once(", V"));
    let compiler = release.map_or_else(|| "nvcc".into(), |(_, version)| format!("nvcc {}", version.trim()));
    Ok(Run { compiler, ptx, messages: read(&log)? })
}
