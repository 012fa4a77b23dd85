//! Builds candle's kernel files with a release ptxlens and with `nvcc -ptx`, and prints the CPU time of each.

use std::process::Command;

use anyhow::Result;
use ptxlens_suites::compiler::{binary, output_of};
use ptxlens_suites::toolkit::{CANDLE_FILES, CANDLE_OPTIONS, candle_file, nvcc_command};

/// User and system time of every process that has ended, with those that they started, in seconds.
#[cfg(unix)]
fn children_time() -> Result<f64> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

#[cfg(not(unix))]
fn children_time() -> Result<f64> {
    anyhow::bail!("the benchmark measures CPU time only on Unix")
}

fn main() -> Result<()> {
    let (ptxlens, folder) = (binary("release")?, tempfile::tempdir()?);
    let print_row =
        |name: &str, [ours, theirs]: [f64; 2]| println!("{name:<12}{ours:>10.3}{theirs:>10.3}{:>9.1}x", theirs / ours);
    let mut totals = [0.0; 2];
    println!("{:<12}{:>10}{:>10}{:>10}", "CPU seconds", "ptxlens", "nvcc", "ratio");
    for name in CANDLE_FILES {
        let file = candle_file(name)?;
        let mut ours = Command::new(&ptxlens);
        ours.args(["build", "--backend", "native"]);
        let mut times = [0.0; 2];
        for (index, mut command) in [ours, nvcc_command()?].into_iter().enumerate() {
            let before = children_time()?;
            output_of(command.args(CANDLE_OPTIONS).arg(&file).arg("-o").arg(folder.path().join("out.ptx")))?;
            times[index] = children_time()? - before;
            totals[index] += times[index];
        }
        print_row(name, times);
    }
    print_row("total", totals);
    Ok(())
}
