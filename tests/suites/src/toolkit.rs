//! NVIDIA's tools, zig and other projects' kernels, at pinned versions, installed on first use into a cache outside the checkout.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::check::ensure_clean_ptx;
use crate::compiler::{cargo, output_of};
use crate::runner::Shared;

const NVCC_PACKAGES: &[&str] = &[
    "nvidia-cuda-nvcc==13.0.88",
    "nvidia-cuda-crt==13.0.88",
    "nvidia-nvvm==13.0.88",
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-cuda-cccl==13.0.85",
];
const LIBRARY_PACKAGES: &[&str] = &[
    "nvidia-cublas==13.1.0.3",
    "nvidia-curand==10.4.0.35",
    "nvidia-cufft==12.0.0.61",
    "nvidia-cuda-profiler-api==13.0.85",
];
const NEWEST_PTXAS_PACKAGES: &[&str] = &["nvidia-cuda-nvcc==13.5.37"];
const NVDISASM_PACKAGES: &[&str] = &["nvidia-cuda-nvdisasm==13.5.76"];
const NVRTC_PACKAGES: &[&str] = &["nvidia-cuda-nvrtc==13.0.88"];
const ZIG_PACKAGES: &[&str] = &["ziglang==0.17.1"];
const CANDLE_VERSION: &str = "0.11.1";
const SPPARK_VERSION: &str = "0.1.16";

/// The files that candle compiles to PTX, and the options that its build script passes.
pub const CANDLE_FILES: [&str; 11] =
    ["affine", "binary", "cast", "conv", "fill", "indexing", "quantized", "reduce", "sort", "ternary", "unary"];
pub const CANDLE_OPTIONS: &[&str] = &["-arch=sm_80", "-std=c++17", "-O3", "--expt-relaxed-constexpr"];

fn cache() -> Result<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let user_cache = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let folder = variable("PTXLENS_TEST_CACHE").or(user_cache.map(|folder| folder.join("ptxlens-tests")));
    let folder = folder.context("set PTXLENS_TEST_CACHE to a folder for the tools")?;
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

pub(crate) fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// The toolkit folder of these PyPI packages of NVIDIA's.
fn install(packages: &[&str]) -> Result<PathBuf> {
    Ok(pip_install(packages)?.join("nvidia/cu13"))
}

/// A folder that holds these PyPI packages. It appears whole or not at all.
fn pip_install(packages: &[&str]) -> Result<PathBuf> {
    let folder = cache()?.join(packages.join("+").replace("nvidia-", "").replace("==", "-"));
    if !folder.exists() {
        eprintln!("installing {}", packages.join(" "));
        let staging = tempfile::tempdir_in(cache()?)?;
        let pip = ["-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:", "--target"];
        output_of(Command::new("python3").args(pip).arg(staging.path()).args(packages))?;
        // Another run may have finished first.
        fs::rename(staging.path(), &folder).or_else(|error| if folder.exists() { Ok(()) } else { Err(error) })?;
    }
    Ok(folder)
}

/// The CUDA toolkit that nvcc is part of.
pub fn folder() -> Result<&'static PathBuf> {
    static FOLDER: Shared<PathBuf> = Shared::new();
    FOLDER.get(|| install(NVCC_PACKAGES).context("cannot install nvcc"))
}

fn tool(name: &str) -> Result<PathBuf> {
    Ok(folder()?.join("bin").join(name))
}

/// A file in the cache's folder `kind`, which `make` writes once for each `key`.
pub fn cached(kind: &str, ending: &str, key: impl Hash, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = cache()?.join(kind);
    let file = folder.join(digest((NVCC_PACKAGES, key))).with_extension(ending);
    if !file.exists() {
        fs::create_dir_all(&folder)?;
        let output = tempfile::NamedTempFile::new_in(&folder)?.into_temp_path();
        make(&output)?;
        output.persist(&file)?;
    }
    Ok(file)
}

/// What a command prints, or its complaint if it fails. It runs once for each `key`.
pub(crate) fn cached_outcome(
    kind: &str,
    key: impl Hash,
    command: impl FnOnce() -> Result<Command>,
) -> Result<Result<String, String>> {
    let file = cached(kind, "txt", key, |file| {
        let output = command()?.output()?;
        // A tool that was killed has given no verdict.
        ensure!(output.status.code().is_some(), "a tool was stopped: {}", output.status);
        let (mark, text) = if output.status.success() { (b"+", output.stdout) } else { (b"-", output.stderr) };
        Ok(fs::write(file, [&mark[..], &text].concat())?)
    })?;
    let text = String::from_utf8_lossy(&fs::read(file)?).into_owned();
    Ok(text.strip_prefix('+').map(str::to_owned).ok_or_else(|| text[1..].to_owned()))
}

/// The headers of the libraries that projects call from the host.
pub(crate) fn library_headers() -> Result<PathBuf> {
    static FOLDER: Shared<PathBuf> = Shared::new();
    Ok(FOLDER.get(|| install(LIBRARY_PACKAGES).context("cannot install CUDA's libraries"))?.join("include"))
}

/// ptxas's verdict on a module for sm_80 or later, without optimising it.
pub fn quick_assembly(ptx: &str) -> Result<Result<(), String>> {
    let folder = tempfile::tempdir()?;
    let outcome = cached_outcome("ptxas-output", ptx, || {
        fs::write(folder.path().join("module.ptx"), ptx)?;
        let target = ptx.lines().find_map(|line| line.strip_prefix(".target ")).context("the module has no .target")?;
        // Making code of a huge kernel takes ptxas many minutes, and for a virtual target it only checks.
        let is_huge = ptx.split(".entry").any(|kernel| kernel.lines().count() > 50_000);
        let target = if is_huge { target.replace("sm_", "compute_") } else { target.into() };
        let mut ptxas = Command::new(tool("ptxas")?);
        ptxas.args(["-arch", &target, "-O0", "--compile-only", "module.ptx"]).current_dir(&folder);
        Ok(ptxas)
    })?;
    Ok(outcome.map(drop))
}

/// The contents of a CUDA file and of the headers beside it.
pub fn with_headers(file: &Path) -> Result<Vec<Vec<u8>>> {
    let mut inputs = vec![file.to_owned()];
    for entry in fs::read_dir(file.parent().context("a file is in a folder")?)? {
        inputs.extend(Some(entry?.path()).filter(|path| path.extension().is_some_and(|ending| ending == "cuh")));
    }
    inputs.sort();
    Ok(inputs.iter().map(fs::read).collect::<Result<_, _>>()?)
}

/// The folders that hold nvcc, ptxas and nvdisasm.
pub fn tool_folders() -> Result<[PathBuf; 2]> {
    static FOLDER: Shared<PathBuf> = Shared::new();
    let nvdisasm = FOLDER.get(|| install(NVDISASM_PACKAGES).context("cannot install nvdisasm"))?;
    Ok([tool("")?, nvdisasm.join("bin")])
}

pub fn nvrtc_folder() -> Result<PathBuf> {
    Ok(install(NVRTC_PACKAGES).context("cannot install NVRTC")?.join("lib"))
}

/// What `ptxas -v` says of each function of a module for sm_80.
pub fn resource_usage(ptx: &str) -> Result<String> {
    let report = cached("ptxas-output", "usage", ptx, |report| {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("module.ptx"), ptx)?;
        let output =
            Command::new(tool("ptxas")?).args(["-v", "-arch=sm_80", "module.ptx"]).current_dir(&folder).output()?;
        ensure!(output.status.success(), "ptxas refuses the module: {}", String::from_utf8_lossy(&output.stderr));
        Ok(fs::write(report, [output.stdout, output.stderr].concat())?)
    })?;
    Ok(fs::read_to_string(report)?)
}

pub fn newest_ptxas() -> Result<PathBuf> {
    static FOLDER: Shared<PathBuf> = Shared::new();
    Ok(FOLDER.get(|| install(NEWEST_PTXAS_PACKAGES).context("cannot install the newest ptxas"))?.join("bin/ptxas"))
}

/// The folder that holds `cuda/` in a release of CCCL.
pub fn cccl_headers(release: &str) -> Result<PathBuf> {
    let package = format!("nvidia-cuda-cccl=={release}");
    let folder = if NVCC_PACKAGES.contains(&package.as_str()) { install(NVCC_PACKAGES) } else { install(&[&package]) };
    Ok(folder.context("cannot install CCCL")?.join("include/cccl"))
}

pub fn nvcc_command() -> Result<Command> {
    let mut command = Command::new(tool("nvcc")?);
    command.args(["-ptx", "-w"]);
    Ok(command)
}

/// nvcc's PTX. It is cached under the contents of the file and of the headers beside it.
pub fn nvcc(file: &Path, options: &[&str]) -> Result<String> {
    let made = cached("nvcc-output", "ptx", (file.file_name(), options, with_headers(file)?), |output| {
        output_of(nvcc_command()?.args(options).arg(file).arg("-o").arg(output))
            .context("nvcc refuses the file")
            .map(drop)
    })?;
    Ok(fs::read_to_string(made)?)
}

/// As [`nvcc`], and fails if `ptxlens check` has anything to say about the PTX.
pub fn checked_nvcc(file: &Path, options: &[&str]) -> Result<String> {
    let ptx = nvcc(file, options)?;
    ensure_clean_ptx(&ptx).context("in nvcc's PTX").map(|()| ptx)
}

/// The folder that holds the `zig` program.
pub fn zig_folder() -> Result<PathBuf> {
    static FOLDER: Shared<PathBuf> = Shared::new();
    Ok(FOLDER.get(|| pip_install(ZIG_PACKAGES).context("cannot install zig"))?.join("ziglang"))
}

/// zig's PTX for sm_80, were `source` the text of `file`. It is cached under that and the files in `support` beside it.
pub fn zig(file: &Path, source: &str) -> Result<String> {
    Ok(fs::read_to_string(run_zig(file, source)?)?)
}

/// The file of LLVM IR that [`zig`]'s PTX was made from.
pub fn zig_ir(file: &Path, source: &str) -> Result<PathBuf> {
    Ok(run_zig(file, source)?.with_extension("ll"))
}

fn run_zig(file: &Path, source: &str) -> Result<PathBuf> {
    let name = PathBuf::from(file.file_name().context("a file has a name")?);
    let mut files = vec![(name.clone(), source.to_owned())];
    for entry in fs::read_dir(file.with_file_name("support")).into_iter().flatten() {
        let entry = entry?;
        files.push((Path::new("support").join(entry.file_name()), fs::read_to_string(entry.path())?));
    }
    files.sort();
    let folder = cache()?.join("zig-output");
    let cached = folder.join(digest((ZIG_PACKAGES, &files)) + ".ptx");
    if !cached.exists() || !cached.with_extension("ll").exists() {
        fs::create_dir_all(&folder)?;
        let copy = tempfile::tempdir_in(&folder)?;
        fs::create_dir(copy.path().join("support"))?;
        files.iter().try_for_each(|(path, text)| fs::write(copy.path().join(path), text))?;
        let mut zig = Command::new(zig_folder()?.join("zig"));
        zig.args(["build-obj", "-target", "nvptx64-cuda", "-mcpu", "sm_80", "-O", "ReleaseFast", "-fno-emit-bin"]);
        zig.args(["-femit-asm=module.ptx", "-femit-llvm-ir=module.ll"]).arg(name);
        zig.env("ZIG_GLOBAL_CACHE_DIR", folder.join("cache"));
        output_of(zig.current_dir(&copy)).context("zig refuses the file")?;
        fs::rename(copy.path().join("module.ll"), cached.with_extension("ll"))?;
        fs::rename(copy.path().join("module.ptx"), &cached)?;
    }
    Ok(cached)
}

/// As [`assemble`], and fails if `ptxlens check` has anything to say about the module.
pub fn assemble_and_check(ptx: &str) -> Result<()> {
    assemble(ptx)?;
    ensure_clean_ptx(ptx)
}

/// Fails unless the `ptxas` that comes with nvcc accepts the module.
pub fn assemble(ptx: &str) -> Result<()> {
    assemble_with(&tool("ptxas")?, ptx)
}

pub fn assemble_with(ptxas: &Path, ptx: &str) -> Result<()> {
    let (_, target) = ptx.rsplit_once(".target sm_").context("the module has no .target")?;
    let target = target.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or(target);
    // ptxas 13 checks older targets, but generates code only for sm_75 and later, and has renamed sm_101.
    let arch = match target.trim_end_matches(['a', 'f']).parse::<u32>()? {
        ..75 => "75".into(),
        101 => target.replace("101", "110"),
        _ => target.into(),
    };
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("module.ptx"), ptx)?;
    let arguments = [&format!("-arch=sm_{arch}"), "module.ptx", "-o", "module.cubin"];
    output_of(Command::new(ptxas).args(arguments).current_dir(&folder)).map(drop).context("ptxas refuses the module")
}

/// One of [`CANDLE_FILES`], downloaded by cargo.
pub fn candle_file(name: &str) -> Result<PathBuf> {
    static FOLDER: Shared<PathBuf> = Shared::new();
    let fetch = || fetch_crate("candle-kernels", CANDLE_VERSION).context("cannot fetch candle-kernels");
    Ok(FOLDER.get(fetch)?.join(format!("src/{name}.cu")))
}

/// The folder that holds sppark's `ff/` and `ntt/`, downloaded by cargo.
pub fn sppark_folder() -> Result<PathBuf> {
    static FOLDER: Shared<PathBuf> = Shared::new();
    Ok(FOLDER.get(|| fetch_crate("sppark", SPPARK_VERSION).context("cannot fetch sppark"))?.join("sppark"))
}

pub(crate) fn fetch_crate(name: &str, version: &str) -> Result<PathBuf> {
    let folder = cache()?.join(format!("{name}-{version}"));
    fs::create_dir_all(&folder)?;
    let manifest = format!(
        "[workspace]\n[package]\nname = 'corpus'\nedition = '2024'\n[lib]\npath = 'unused.rs'\n\
         [dependencies]\n{name} = '={version}'\n"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    let metadata = output_of(cargo().args(["metadata", "--format-version=1"]).current_dir(&folder))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages.find(|package| package["name"] == name).and_then(|found| found["manifest_path"].as_str());
    Ok(Path::new(manifest.context("cargo did not list it")?).with_file_name(""))
}
