//! Named cases, reported like ordinary Rust tests.

use std::process::ExitCode;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, bail};
use libtest_mimic::{Arguments, Trial};

#[derive(Default)]
pub struct Suite(Vec<Trial>);

impl Suite {
    pub fn add(&mut self, name: impl Into<String>, case: impl FnOnce() -> Result<()> + Send + 'static) {
        self.0.push(Trial::test(name, || case().map_err(|error| format!("{error:#}").into())));
    }

    /// Those that `is_slow` picks by name run only with a filter or `--include-ignored`, and are otherwise listed as ignored.
    pub fn with_slow(self, is_slow: impl Fn(&str) -> bool) -> Self {
        let mark = |case: Trial| {
            let is_slow = is_slow(case.name());
            case.with_ignored_flag(is_slow)
        };
        Self(self.0.into_iter().map(mark).collect())
    }

    /// Runs the cases whose names contain the command line's filter, or else `PTXLENS_CASES`.
    pub fn run(self) -> ExitCode {
        let mut arguments = Arguments::from_args();
        arguments.filter = arguments.filter.or_else(|| std::env::var("PTXLENS_CASES").ok());
        arguments.include_ignored |= arguments.filter.is_some();
        libtest_mimic::run(&arguments, self.0).exit_code()
    }
}

/// Work that several cases need. It is done once, and if it fails they all do.
pub struct Shared<T>(OnceLock<Result<T>>);

impl<T> Shared<T> {
    pub const fn new() -> Shared<T> {
        Shared(OnceLock::new())
    }

    pub fn get(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        let mut is_first = false;
        let made = self.0.get_or_init(|| {
            is_first = true;
            make()
        });
        // Only the first case repeats the whole story.
        made.as_ref().map_err(|error| if is_first { anyhow!("{error:#}") } else { anyhow!("{error}") })
    }
}

impl<T> Default for Shared<T> {
    fn default() -> Shared<T> {
        Shared::new()
    }
}

/// Fails with the lines that differ.
pub fn same_text(expected: (&str, &str), found: (&str, &str)) -> Result<()> {
    if expected.1 != found.1 {
        let difference = similar::TextDiff::from_lines(expected.1, found.1);
        bail!("{}", difference.unified_diff().context_radius(1).header(expected.0, found.0));
    }
    Ok(())
}

/// Whether to rewrite recorded results instead of checking them.
pub fn is_recording() -> bool {
    std::env::var_os("PTXLENS_RECORD").is_some_and(|value| value == "1")
}
