//! Lets a command line that was written for nvcc work as it is.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{ArgAction, Args};
use ptxlens_analysis::{Arch, parse_arch};
use ptxlens_settings::{DEBUG_MACRO, LAMBDA_MACRO, PER_THREAD_MACRO, host_flags, read_text, split};

use crate::Failure;

/// An options file may name itself.
const MAX_OPTIONS_FILES: usize = 64;

/// The flags that only nvcc's users would give. Most do not change the PTX.
#[derive(Args)]
pub(super) struct NvccFlags {
    #[arg(short = 'G', long, hide = true)]
    device_debug: bool,
    #[arg(long, alias = "expt-extended-lambda", hide = true)]
    extended_lambda: bool,
    #[arg(long, hide = true)]
    default_stream: Option<String>,
    #[arg(long = "ptx", hide = true, short = 'w', short_alias = 'g', aliases = SWITCHES.split(' '), action = ArgAction::Count)]
    _switches: u8,
    #[arg(long = "optimize", hide = true, short = 'O', short_alias = 't', aliases = VALUED.split(' '), allow_hyphen_values = true)]
    _values: Vec<OsString>,
    #[arg(short = 'x', long = "x", hide = true, value_parser = ["cu"])]
    _language: Option<String>,
    #[arg(short = 'm', long = "machine", hide = true, value_parser = ["64"])]
    _machine: Option<String>,
}

const SWITCHES: &str = "m64 debug disable-warnings allow-unsupported-compiler use-local-env restrict \
    extra-device-vectorization forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts \
    resource-usage res-usage Wreorder Wdefault-stream-launch Wmissing-launch-bounds Wext-lambda-captures-this \
    Wno-deprecated-declarations Wno-deprecated-gpu-targets display-error-number err-no";
const VALUED: &str = "Xptxas ptxas-options Xlinker linker-options Xnvlink nvlink-options \
    Xcudafe Xfatbin ccbin compiler-bindir code gpu-code maxrregcount cudart threads split-compile Werror diag-error \
    diag-suppress diag-warn ftemplate-depth ftemplate-backtrace-limit compress-mode";

impl NvccFlags {
    /// Those that nvcc defines for these flags.
    pub fn macros(&self) -> impl Iterator<Item = String> {
        let is_per_thread = self.default_stream.as_deref() == Some("per-thread");
        let all =
            [(self.device_debug, DEBUG_MACRO), (self.extended_lambda, LAMBDA_MACRO), (is_per_thread, PER_THREAD_MACRO)];
        all.into_iter().filter(|&(is_given, _)| is_given).map(|(_, name)| name.into())
    }
}

/// Reads `arch=compute_80,code=sm_80`.
pub(super) fn parse_gencode(text: &str) -> Result<Arch, String> {
    parse_arch(text.split(',').find_map(|part| part.strip_prefix("arch=")).ok_or("it has no `arch=`")?)
}

/// The macros of `A,B` or `A=1,B=2`. Any other comma belongs to a value, as in `LIST=1,2` or `F(a,b)`.
pub(super) fn macros_in(text: &str) -> Vec<String> {
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let is_definition = |part: &str| part.split_once('=').is_some_and(|(name, _)| is_name(name));
    let is_list = text.split(',').skip_while(|part| is_name(part)).all(is_definition)
        && !text.contains(['"', '(', '{', '<', '[']);
    if is_list { text.split(',').map(String::from).collect() } else { vec![text.into()] }
}

/// The paths of `a,b`, unless something has that name.
pub(super) fn paths_in(list: &Path) -> Vec<PathBuf> {
    list.to_str()
        .filter(|_| !list.exists())
        .map_or(vec![list.into()], |text| text.split(',').map(PathBuf::from).collect())
}

/// nvcc writes long flags with one dash, as in `-arch=sm_80`, so those among `long_names` get a second. Options files are
/// read, and the macros and folders in `-Xcompiler` take its place.
pub(super) fn respelled(
    arguments: impl Iterator<Item = OsString>,
    long_names: &[&str],
) -> Result<Vec<OsString>, Failure> {
    let (mut pending, mut done, mut files) = (Vec::from_iter(arguments), Vec::new(), 0);
    pending.reverse();
    while let Some(argument) = pending.pop_if(|argument| argument != "--") {
        let flag = argument.to_str().and_then(|text| text.strip_prefix('-')).unwrap_or_default().to_owned();
        let (name, joined) = flag.split_once('=').map_or((&*flag, None), |(name, value)| (name, Some(value)));
        let mut value = || {
            joined
                .map(String::from)
                .or_else(|| pending.pop()?.into_string().ok())
                .ok_or(format!("`-{name}` needs a value"))
        };
        let inner = match name.trim_start_matches('-') {
            "Xcompiler" | "compiler-options" => host_flags(&value()?),
            "optf" | "options-file" if files == MAX_OPTIONS_FILES => return Err("an options file names itself".into()),
            "optf" | "options-file" => {
                files += 1;
                split(&read_text(Path::new(&value()?))?)?
            }
            _ => {
                done.push(if long_names.contains(&name) {
                    ["-".into(), argument].into_iter().collect()
                } else {
                    argument
                });
                continue;
            }
        };
        pending.extend(inner.into_iter().rev().map(OsString::from));
    }
    Ok(done.into_iter().chain(pending.into_iter().rev()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_list_of_macros_is_split() {
        assert_eq!(macros_in("A,B,C=1,D=x"), ["A", "B", "C=1", "D=x"]);
        for whole in ["LIST=1,2", "TYPES=int,float", "F(a,b)=a", "S=\"a,b=c\"", "T=P<a,b=1>"] {
            assert_eq!(macros_in(whole), [whole]);
        }
    }
}
