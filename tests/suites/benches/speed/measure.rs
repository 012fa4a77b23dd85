//! Timing a process, and printing tables.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

pub struct Usage {
    pub seconds: f64,
    /// User and system time, with that of the processes that it started.
    pub cpu_seconds: f64,
    pub peak_bytes: f64,
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

/// The median of each figure.
pub fn usage(command: &mut Command, runs: usize) -> Result<Usage> {
    let mut all = Vec::new();
    for _ in 0..runs {
        let start = Instant::now();
        let used =
            command.stdout(Stdio::null()).spawn().with_context(|| format!("cannot start {command:?}"))?.wait4()?;
        ensure!(used.status.success(), "{command:?}: {}", used.status);
        let cpu = used.rusage.utime + used.rusage.stime;
        all.push([start.elapsed().as_secs_f64(), cpu.as_secs_f64(), used.rusage.maxrss as f64]);
    }
    let [seconds, cpu_seconds, peak_bytes] = [0, 1, 2].map(|at| median(all.iter().map(|each| each[at]).collect()));
    Ok(Usage { seconds, cpu_seconds, peak_bytes })
}

pub fn header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn time(seconds: f64) -> String {
    match seconds {
        ..0.1 => format!("{:.1} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

pub fn memory(bytes: f64) -> String {
    format!("{:.0} MB", bytes / 1e6)
}

/// A peer's figure, and how many times ours it is.
pub fn beside(ours: f64, theirs: f64, show: fn(f64) -> String) -> String {
    format!("{} ({:.1}x)", show(theirs), theirs / ours)
}
