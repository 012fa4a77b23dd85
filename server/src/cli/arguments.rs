//! The flags, in ptxlens's spelling and in nvcc's.

use std::collections::HashSet;

use std::path::PathBuf;

use clap::{ArgAction, ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use ptxlens_analysis::{Arch, Code, MacroFlag, PtxVersion, parse_arch, parse_version};
use ptxlens_settings::{Backend, Host, Settings, parse_module, parse_standard};

use super::nvcc_flags::{NvccFlags, macros_in, parse_gencode, paths_in, respelled};
use crate::Failure;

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
    #[arg(long, aliases = ["MF", "dependency-output"], value_name = "FILE")]
    pub depfile: Option<PathBuf>,
    #[arg(long = "MD", aliases = ["MMD", "MP"], hide = true, requires = "depfile", action = ArgAction::Count)]
    _wants_depfile: u8,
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
    /// Some clients pass this, and `initialize` names the same process
    #[arg(long = "clientProcessId", hide = true)]
    client_process: Option<u32>,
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
    #[arg(short = 'I', long = "include-path", value_name = "DIR")]
    include: Vec<PathBuf>,
    #[arg(long, alias = "isystem", hide = true)]
    system_include: Vec<PathBuf>,
    /// Read this header ahead of each file
    #[arg(long, alias = "include", value_name = "FILE")]
    pre_include: Vec<PathBuf>,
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
    /// Flush float subnormals to zero [default: only with fast math]
    #[arg(long, value_name = "BOOL")]
    ftz: Option<bool>,
    /// Round float division correctly [default: unless with fast math]
    #[arg(long, value_name = "BOOL")]
    prec_div: Option<bool>,
    /// Round float square roots correctly [default: unless with fast math]
    #[arg(long, value_name = "BOOL")]
    prec_sqrt: Option<bool>,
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
    nvcc: NvccFlags,
}

/// Exits if the flags cannot be read, or ask for help.
pub fn parse() -> Result<(Command, Settings), Failure> {
    let build = Build::augment_args(clap::Command::new("build"));
    let names = build
        .get_arguments()
        .flat_map(|flag| flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default()));
    // `-output` is `-o utput`.
    let names: Vec<&str> = names.filter(|&name| name != "output").collect();
    let matches = Arguments::command().get_matches_from(respelled(std::env::args_os(), &names)?);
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
        let flags = |id, texts: &[String], flag: fn(String) -> MacroFlag| {
            let each = |(position, text): (usize, &String)| {
                macros_in(text).into_iter().map(move |text| (position, flag(text)))
            };
            positions(id).zip(texts).flat_map(each).collect::<Vec<_>>()
        };
        let mut macros: Vec<_> = self.nvcc.macros().map(|name| (0, MacroFlag::Define(name))).collect();
        macros.extend(flags("define", &self.define, MacroFlag::Define));
        macros.extend(flags("undefine", &self.undefine, MacroFlag::Undefine));
        macros.sort_by_key(|&(position, _)| position);
        Settings {
            arch: self.targets().first().copied(),
            ptx_version: self.ptx_version,
            host_abi: self.host_abi,
            include: self.include.iter().chain(&self.system_include).flat_map(|list| paths_in(list)).collect(),
            pre_include: self.pre_include.iter().flat_map(|list| paths_in(list)).collect(),
            modules: self.modules.iter().cloned().collect(),
            macro_flags: macros.into_iter().map(|(_, flag)| flag).collect(),
            std: self.std,
            fast_math: self.fast_math.then_some(true),
            ftz: self.ftz,
            prec_div: self.prec_div,
            prec_sqrt: self.prec_sqrt,
            fmad: self.fmad,
            optimise: self.no_optimise.then_some(false),
            relaxed_constexpr: self.expt_relaxed_constexpr.then_some(true),
            rdc: self.rdc,
            lineinfo: self.lineinfo.then_some(true),
            ..Settings::default()
        }
        .based_in("".as_ref())
    }
}
