//! Cold builds: candle's files, and one small kernel.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use ptxlens_suites::toolkit::{self, CANDLE_FILES, CANDLE_OPTIONS, candle_file, nvcc_command};
use ptxlens_suites::{llvm, repository};

use crate::measure::{beside, header, time, usage};

pub fn ptxlens_build(ptxlens: &Path, file: &Path) -> Command {
    let mut command = Command::new(ptxlens);
    command.args(["build", "--backend", "native", "-o", "-"]).arg(file);
    command
}

pub fn nvcc_build(file: &Path) -> Result<Command> {
    let mut command = nvcc_command()?;
    command.args(CANDLE_OPTIONS).arg(file).args(["-o", "/dev/null"]);
    Ok(command)
}

/// What clang and clangd need to read CUDA 13 for sm_80.
pub fn clang_options() -> Result<Vec<String>> {
    let (cuda, stand_ins) = (toolkit::folder()?.display(), repository().join("tests/suites/tests/vendor/clang"));
    let fixed = "-xcuda --cuda-device-only --cuda-gpu-arch=sm_80 -std=c++17 -w -Xclang -target-sdk-version=13.0";
    let paths = [format!("--cuda-path={cuda}"), format!("-I{cuda}/include/cccl"), format!("-I{}", stand_ins.display())];
    Ok(fixed.split(' ').map(String::from).chain(paths).collect())
}

fn clang_build(file: &Path) -> Result<Command> {
    let mut command = llvm::tool("clang++");
    command.args(clang_options()?).args(["-O3", "-S", "-o", "-"]).arg(file);
    Ok(command)
}

pub fn candle(ptxlens: &Path) -> Result<()> {
    let row = |name: &str, [ours, alone, nvcc, clang]: [f64; 4]| {
        let [nvcc, clang] = [nvcc, clang].map(|theirs| beside(ours, theirs, time));
        println!("| {name} | {} | {} | {nvcc} | {clang} |", time(ours), time(alone));
    };
    header(&["CPU time of a cold build", "ptxlens", "On one thread", "nvcc", "clang++"]);
    let (mut all, mut lesser) = ([0.0; 4], [0.0; 4]);
    for name in CANDLE_FILES {
        let file = candle_file(name)?;
        let times = [
            usage(ptxlens_build(ptxlens, &file).args(CANDLE_OPTIONS), 5)?.cpu_seconds,
            usage(ptxlens_build(ptxlens, &file).args(CANDLE_OPTIONS).env("RAYON_NUM_THREADS", "1"), 5)?.cpu_seconds,
            usage(&mut nvcc_build(&file)?, 1)?.cpu_seconds,
            usage(&mut clang_build(&file)?, 1)?.cpu_seconds,
        ];
        row(&format!("`{name}.cu`"), times);
        for (index, seconds) in times.into_iter().enumerate() {
            all[index] += seconds;
            lesser[index] += if name == "quantized" { 0.0 } else { seconds };
        }
    }
    row("All 11", all);
    row("All but `quantized.cu`", lesser);
    Ok(())
}

pub fn small(ptxlens: &Path) -> Result<()> {
    let (cuda, zig_file) = (repository().join("examples/saxpy.cu"), repository().join("examples/saxpy.zig"));
    let (ours, own_zig) =
        (usage(&mut ptxlens_build(ptxlens, &cuda), 51)?, usage(&mut ptxlens_build(ptxlens, &zig_file), 51)?);
    let (folder, mut zig) = (tempfile::tempdir()?, Command::new(toolkit::zig_folder()?.join("zig")));
    zig.args("build-obj -target nvptx64-cuda -mcpu sm_80 -O ReleaseFast -fno-emit-bin -femit-asm=out.ptx".split(' '));
    zig.arg(&zig_file).env("ZIG_GLOBAL_CACHE_DIR", folder.path()).current_dir(&folder);
    header(&["Elapsed time for one small kernel", "ptxlens, whole process", "Peer"]);
    for (name, ours, theirs) in [
        ("`saxpy.cu`, beside warm NVRTC", ours.seconds, crate::nvrtc::warm_seconds(&std::fs::read_to_string(&cuda)?)?),
        ("`saxpy.cu`, beside nvcc", ours.seconds, usage(&mut nvcc_build(&cuda)?, 3)?.seconds),
        ("`saxpy.cu`, beside clang++", ours.seconds, usage(&mut clang_build(&cuda)?, 3)?.seconds),
        ("`saxpy.zig`, beside zig", own_zig.seconds, usage(&mut zig, 5)?.seconds),
    ] {
        println!("| {name} | {} | {} |", time(ours), beside(ours, theirs, time));
    }
    Ok(())
}
