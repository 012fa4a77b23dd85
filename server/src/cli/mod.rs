//! The command line. `docs/cli.md` describes it.

mod arguments;
mod build;
mod check;
mod depfile;
mod doctor;
mod explain;
mod fix;
mod human;
mod json;
mod nvcc_flags;
mod progress;
mod sarif;
mod survey;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

use ptxlens_analysis::{Code, Report};
use ptxlens_settings::{Configuration, Settings, Source};

use crate::{Failure, lock};
use arguments::Command;

/// The exit status. Of several files, the worst decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    FaultyCode = 1,
    Failed = 2,
    Bug = 101,
}

impl Status {
    /// `self`, unless a bug of ours is among the reports.
    fn or_bug(self, reports: &[Report]) -> Self {
        if reports.iter().any(|report| report.code == Code::UnsupportedBug) { Self::Bug } else { self }
    }
}

pub fn run() -> ExitCode {
    let status = match arguments::parse() {
        Ok((Command::Build(arguments), settings)) => build::run(&arguments, &settings),
        Ok((Command::Check(arguments), settings)) => check::run(&arguments, &settings),
        Ok((Command::Lsp(_), settings)) => crate::lsp::serve(settings)
            .map(|was_shut_down| if was_shut_down { Status::Clean } else { Status::FaultyCode }),
        Ok((Command::Explain { code }, _)) => explain::run(code),
        Ok((Command::Doctor(arguments), settings)) => doctor::run(arguments.file.as_deref(), &settings),
        Ok((Command::Completions { shell }, _)) => print(&arguments::completions(shell)).map(|()| Status::Clean),
        Err(failure) => Err(failure),
    };
    progress::finish();
    ExitCode::from(status.unwrap_or_else(report_failure) as u8)
}

fn configure(source: &Path, flags: &Settings) -> Result<Configuration, Failure> {
    static TOLD: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let configuration = crate::language::configure(source, &[(Source::Flags, flags)])?;
    let new = configuration.warnings.iter().filter(|&warning| lock(&TOLD).insert(warning.clone()));
    new.for_each(|warning| human::note(warning));
    Ok(configuration)
}

fn report_failure(failure: Failure) -> Status {
    human::error(failure.to_string().trim_end());
    Status::Failed
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    match progress::hidden(|| out.write_all(text.as_bytes()).and_then(|()| out.flush())) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// A path as it is shown: from the working folder, if it is inside that.
fn shown(path: &Path) -> PathBuf {
    std::env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path).into()
}
