//! The flags, in ptxlens's spelling and in nvcc's.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgAction, ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use ptxlens_analysis::{Arch, Code, MacroFlag, PtxVersion, parse_arch, parse_version};

use crate::Failure;
use crate::settings::{Backend, Host, Settings, parse_module, parse_standard};

/// Compiles CUDA C++, Zig and LLVM IR to PTX with no CUDA toolkit, and shows it in your editor
#[derive(Parser)]
#[command(name = "ptxlens", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile files to PTX
    #[command(args_override_self = true)]
    Build(Build),
    /// Report what is wrong with files, and write no PTX
    #[command(args_override_self = true)]
    Check(Check),
    /// Run the language server on standard input and output
    #[command(args_override_self = true)]
    Lsp(Lsp),
    /// Explain a diagnostic's code, or list the codes
    Explain {
        /// Such as asm-operand-size
        code: Option<Code>,
    },
    /// Say which settings, target and vendor tools apply to a file, and why
    #[command(args_override_self = true)]
    Doctor(Doctor),
    /// Print a script that completes these commands in a shell
    Completions { shell: Shell },
}

#[derive(Args)]
pub struct Build {
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Where to write the module: a file, `-` for standard output, or a folder [default: NAME.ptx]
    #[arg(short, long, alias = "output-file", value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// The folder to write each NAME.ptx in
    #[arg(long, alias = "odir", value_name = "DIR", conflicts_with = "output")]
    pub output_directory: Option<PathBuf>,
    /// Also write Make rules that name the files each module was built from
    #[arg(long, value_name = "FILE")]
    pub depfile: Option<PathBuf>,
    /// Which compiler to use [default: auto]
    #[arg(long)]
    backend: Option<Backend>,
    /// Emit only this function and what it needs
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
pub struct Check {
    /// Files, or folders to search for .cu, .cuh, .zig, .ll and .ptx files
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[arg(long, default_value = "human")]
    pub format: Format,
    /// Apply the fixes to the files, then report what is left
    #[arg(long)]
    pub fix: bool,
    /// Exit with status 1 on a warning too
    #[arg(long)]
    pub deny_warnings: bool,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Human,
    Json,
    Sarif,
}

#[derive(Args)]
pub struct Doctor {
    /// [default: a new .cu file in the working folder]
    pub file: Option<PathBuf>,
    /// Which compiler to use [default: auto]
    #[arg(long)]
    backend: Option<Backend>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
pub struct Lsp {
    /// Some clients pass this, and it is the only transport
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
#[command(next_help_heading = "Compilation")]
struct Shared {
    /// The target, from sm_20 on; `check` takes several, with commas between them [default: sm_80]
    #[arg(long, alias = "gpu-architecture", value_parser = parse_arch, value_delimiter = ',', action = ArgAction::Set)]
    arch: Vec<Arch>,
    #[arg(long, alias = "generate-code", hide = true, value_parser = parse_gencode)]
    gencode: Vec<Arch>,
    /// The PTX version [default: the lowest that the target and the code allow]
    #[arg(long, value_name = "VERSION", value_parser = parse_version)]
    ptx_version: Option<PtxVersion>,
    /// Search this folder for included files
    #[arg(short = 'I', long = "include-path", alias = "isystem", value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Let Zig code import this file by that name
    #[arg(long = "module", value_name = "NAME=FILE", value_parser = parse_module)]
    modules: Vec<(String, PathBuf)>,
    /// Define a macro
    #[arg(short = 'D', long = "define-macro", value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', long = "undefine-macro", value_name = "NAME")]
    undefine: Vec<String>,
    /// The host whose data model the kernels share [default: this one's]
    #[arg(long, value_name = "HOST")]
    host_abi: Option<Host>,
    /// The C++ standard [default: c++17]
    #[arg(long, value_parser = parse_standard)]
    std: Option<u8>,
    /// Approximate math functions and division, and flush float subnormals to zero
    #[arg(long = "use_fast_math", alias = "use-fast-math")]
    fast_math: bool,
    /// Fuse multiplications and additions [default: true]
    #[arg(long, value_name = "BOOL")]
    fmad: Option<bool>,
    /// Only inline and fold constants, to tell whether the optimiser is at fault
    #[arg(long)]
    no_optimise: bool,
    /// Let device code call constexpr host functions
    #[arg(long)]
    expt_relaxed_constexpr: bool,
    /// Emit visible device functions, and allow undefined ones [default: false]
    #[arg(long, alias = "relocatable-device-code", value_name = "BOOL")]
    rdc: Option<bool>,
    /// Write .file and .loc directives
    #[arg(long, alias = "generate-line-info")]
    lineinfo: bool,
    #[command(flatten)]
    _ignored: Ignored,
}

/// nvcc's flags that do not change the PTX, so that a build's command line works as it is.
#[derive(Args)]
struct Ignored {
    #[arg(long = "ptx", hide = true, short = 'w', short_alias = 'g', aliases = IGNORED_SWITCHES, action = ArgAction::Count)]
    _switches: u8,
    #[arg(long = "optimize", hide = true, short = 'O', aliases = IGNORED_WITH_VALUE, allow_hyphen_values = true)]
    _values: Vec<OsString>,
    #[arg(short = 'x', hide = true, value_parser = ["cu"])]
    _language: Option<String>,
}

const IGNORED_SWITCHES: [&str; 5] =
    ["m64", "expt-extended-lambda", "extended-lambda", "Wno-deprecated-gpu-targets", "allow-unsupported-compiler"];
const IGNORED_WITH_VALUE: [&str; 8] =
    ["Xcompiler", "compiler-options", "Xptxas", "ptxas-options", "ccbin", "compiler-bindir", "default-stream", "code"];

/// Reads `arch=compute_80,code=sm_80`.
fn parse_gencode(text: &str) -> Result<Arch, String> {
    parse_arch(text.split(',').find_map(|part| part.strip_prefix("arch=")).ok_or("it has no `arch=`")?)
}

/// nvcc writes long flags with one dash, as in `-arch=sm_80`. This gives them a second.
fn with_two_dashes(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let command = Build::augment_args(clap::Command::new("build"));
    let names = command
        .get_arguments()
        .flat_map(|flag| flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default()));
    // `-output` is `-o utput`.
    let names: Vec<&str> = names.filter(|&name| name != "output").collect();
    let mut has_flags = true;
    let respell = |argument: OsString| {
        has_flags &= argument != "--";
        let name = argument.to_str().and_then(|text| text.strip_prefix('-')?.split('=').next());
        if has_flags && name.is_some_and(|name| names.contains(&name)) {
            ["-".into(), argument].into_iter().collect()
        } else {
            argument
        }
    };
    arguments.map(respell).collect()
}

/// Exits if the flags cannot be read, or ask for help.
pub fn parse() -> Result<(Command, Settings), Failure> {
    let matches = Arguments::command().get_matches_from(with_two_dashes(std::env::args_os()));
    let command = Arguments::from_arg_matches(&matches)?.command;
    let (shared, backend) = match &command {
        Command::Build(Build { shared, backend, .. }) | Command::Doctor(Doctor { shared, backend, .. }) => {
            (shared, *backend)
        }
        Command::Check(Check { shared, .. }) | Command::Lsp(Lsp { shared, .. }) => (shared, None),
        Command::Explain { .. } | Command::Completions { .. } => return Ok((command, Settings::default())),
    };
    if let ([first, second, ..], Command::Build(_) | Command::Lsp(_) | Command::Doctor(_)) =
        (&shared.targets()[..], &command)
    {
        let message = format!("a module has one target, but the flags name {first} and {second}");
        return Err(format!("{message}; only `check` takes several").into());
    }
    let settings = shared.settings(matches.subcommand().map_or(&matches, |(_, own)| own));
    Ok((command, Settings { backend, ..settings }))
}

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "ptxlens", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

impl Check {
    /// Empty if the flags name none.
    pub fn targets(&self) -> Vec<Arch> {
        self.shared.targets()
    }
}

impl Shared {
    fn targets(&self) -> Vec<Arch> {
        let mut seen = HashSet::new();
        self.arch.iter().chain(&self.gencode).copied().filter(|&arch| seen.insert(arch)).collect()
    }

    fn settings(&self, matches: &ArgMatches) -> Settings {
        let positions = |id| matches.indices_of(id).into_iter().flatten();
        let mut macros: Vec<_> = positions("define").zip(self.define.iter().cloned().map(MacroFlag::Define)).collect();
        macros.extend(positions("undefine").zip(self.undefine.iter().cloned().map(MacroFlag::Undefine)));
        macros.sort_by_key(|&(position, _)| position);
        Settings {
            arch: self.targets().first().copied(),
            ptx_version: self.ptx_version,
            host_abi: self.host_abi,
            include: self.include.clone(),
            modules: self.modules.iter().cloned().collect(),
            macro_flags: macros.into_iter().map(|(_, flag)| flag).collect(),
            std: self.std,
            fast_math: self.fast_math.then_some(true),
            fmad: self.fmad,
            optimise: self.no_optimise.then_some(false),
            relaxed_constexpr: self.expt_relaxed_constexpr.then_some(true),
            rdc: self.rdc,
            lineinfo: self.lineinfo.then_some(true),
            ..Settings::default()
        }
    }
}
