//! Settings, from flags, the editor, `ptxlens.toml` or `compile_commands.json`, and the options that they add up to.

mod command_line;
mod compile_commands;
#[cfg(test)]
mod schema;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use ptxlens_analysis::{
    Arch, HostAbi, Levels, MacroFlag, Options, PtxVersion, Severity, editor, normalise, parse_arch, parse_version,
};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::Failure;
use crate::language::{Joining, Language};

pub use compile_commands::FILE_NAME as COMMANDS_FILE;

pub const PROJECT_FILE: &str = "ptxlens.toml";

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// The native compiler, or nvcc, zig or llc for code that it does not support
    #[default]
    Auto,
    /// Only the native compiler
    Native,
    /// Only nvcc, zig or llc
    Vendor,
}

#[derive(Clone, Copy, Debug, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    Linux,
    Windows,
}

/// One source of settings. What it leaves out falls to a weaker source.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    #[serde(deserialize_with = "arch")]
    pub arch: Option<Arch>,
    #[serde(deserialize_with = "version")]
    pub ptx_version: Option<PtxVersion>,
    pub host_abi: Option<Host>,
    pub include: Vec<PathBuf>,
    #[serde(deserialize_with = "modules")]
    pub modules: BTreeMap<String, PathBuf>,
    pub define: Vec<String>,
    pub undefine: Vec<String>,
    /// `-D` and `-U`, whose order matters.
    #[serde(skip)]
    pub macro_flags: Vec<MacroFlag>,
    #[serde(deserialize_with = "standard")]
    pub std: Option<u8>,
    pub fast_math: Option<bool>,
    pub fmad: Option<bool>,
    #[serde(skip)]
    pub optimise: Option<bool>,
    pub relaxed_constexpr: Option<bool>,
    pub rdc: Option<bool>,
    pub lineinfo: Option<bool>,
    pub backend: Option<Backend>,
    pub compile_commands: Option<PathBuf>,
    #[serde(deserialize_with = "levels")]
    pub levels: Levels,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Allow,
    Note,
    Warning,
    Error,
}

fn levels<'de, D: Deserializer<'de>>(from: D) -> Result<Levels, D::Error> {
    let mut levels = Levels::default();
    // A family sorts before its codes, so a code's own level wins.
    for (name, level) in Option::<BTreeMap<String, Level>>::deserialize(from)?.unwrap_or_default() {
        let severity = match level {
            Level::Allow => None,
            Level::Note => Some(Severity::Note),
            Level::Warning => Some(Severity::Warning),
            Level::Error => Some(Severity::Error),
        };
        levels.set(&name, severity).map_err(de::Error::custom)?;
    }
    Ok(levels)
}

fn modules<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, PathBuf>, D::Error> {
    let modules = BTreeMap::<String, PathBuf>::deserialize(from)?;
    modules.keys().try_for_each(|name| check_module_name(name)).map_err(de::Error::custom)?;
    Ok(modules)
}

/// The name becomes one of zig's arguments.
fn check_module_name(name: &str) -> Result<(), String> {
    let is_word = name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) && !name.starts_with('-');
    match is_word && !["", "std", "builtin", "root"].contains(&name) {
        true => Ok(()),
        false => Err(format!("`{name}` cannot be the name of a module")),
    }
}

pub fn parse_module(text: &str) -> Result<(String, PathBuf), String> {
    let (name, path) = text.split_once('=').ok_or("expected NAME=FILE")?;
    check_module_name(name).map(|()| (name.into(), path.into()))
}

fn parsed<'de, D: Deserializer<'de>, T>(from: D, parse: fn(&str) -> Result<T, String>) -> Result<Option<T>, D::Error> {
    Option::<String>::deserialize(from)?.map(|text| parse(&text).map_err(de::Error::custom)).transpose()
}

fn arch<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Arch>, D::Error> {
    parsed(from, parse_arch)
}

fn version<'de, D: Deserializer<'de>>(from: D) -> Result<Option<PtxVersion>, D::Error> {
    parsed(from, parse_version)
}

fn standard<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u8>, D::Error> {
    parsed(from, parse_standard)
}

pub fn parse_standard(text: &str) -> Result<u8, String> {
    let year = [11, 14, 17, 20].into_iter().find(|year| text == format!("c++{year}"));
    year.ok_or_else(|| format!("`{text}` is not one of c++11, c++14, c++17 and c++20"))
}

/// Where a setting came from, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Default,
    #[serde(rename = "compile_commands.json")]
    CompileCommands,
    #[serde(rename = "ptxlens.toml")]
    ProjectFile,
    Flags,
    Editor,
}

/// How one file is compiled.
#[derive(Clone)]
pub struct Configuration {
    pub options: Options,
    pub backend: Backend,
    pub arch_source: Source,
    /// Whether the project itself says where included files are.
    pub has_include_dirs: bool,
    /// Whether anything says if device code may call `constexpr` host functions.
    pub has_constexpr_rule: bool,
    /// What could not be taken over from the project's build.
    pub warnings: Vec<String>,
    /// The `compile_commands.json` that it has a command from.
    pub database: Option<PathBuf>,
    /// Each key that something sets, with that source, weakest first.
    pub origins: Vec<(&'static str, Source)>,
}

/// The nearest `ptxlens.toml` above `source`.
pub fn project_file(source: &Path) -> Option<PathBuf> {
    source.ancestors().skip(1).map(|folder| folder.join(PROJECT_FILE)).find(|path| path.is_file())
}

/// The one name of a file that several paths lead to.
pub fn identity(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| normalise(path))
}

fn read_text(path: &Path) -> Result<String, Failure> {
    Ok(editor::read_text(path).map_err(|reason| format!("cannot read {}: {reason}", path.display()))?.as_ref().into())
}

impl Settings {
    /// Makes the paths relative to `folder`.
    pub fn based_in(mut self, folder: &Path) -> Self {
        let paths = self.include.iter_mut().chain(self.modules.values_mut()).chain(&mut self.compile_commands);
        paths.for_each(|path| *path = folder.join(&path));
        self
    }

    /// The defaults, under the source's compile command, under its project file, under each of `layers` in turn.
    pub fn configure(source: &Path, layers: &[(Source, &Self)]) -> Result<Configuration, Failure> {
        let source = normalise(source);
        let project = Self::of_project(&source)?;
        let layers = [&[(Source::ProjectFile, &project)], layers].concat();
        let mut warnings = Vec::new();
        let database = layers.iter().rev().find_map(|(_, layer)| layer.compile_commands.as_deref());
        let command = match Language::of(&source).joining {
            Joining::Included => compile_commands::flags_of(&source, database, &mut warnings)?,
            Joining::Alone | Joining::Imported { .. } => None,
        };
        let has_include_dirs = command.is_some() || !project.include.is_empty();
        let has_constexpr_rule = command.is_some() || layers.iter().any(|(_, layer)| layer.relaxed_constexpr.is_some());
        let command = command.unwrap_or_default();
        warnings.extend(command.warnings);
        let mut options = Options::default();
        options.host_abi = native_host_abi();
        let mut configuration = Configuration {
            options,
            backend: Backend::default(),
            arch_source: Source::Default,
            has_include_dirs,
            has_constexpr_rule,
            warnings,
            database: command.database,
            origins: Vec::new(),
        };
        command.settings.apply(Source::CompileCommands, &mut configuration);
        layers.iter().for_each(|(source, layer)| layer.apply(*source, &mut configuration));
        Ok(configuration)
    }

    fn of_project(source: &Path) -> Result<Self, Failure> {
        let Some(path) = project_file(source) else { return Ok(Self::default()) };
        let settings: Self =
            toml::from_str(&read_text(&path)?).map_err(|error| format!("in {}: {error}", path.display()))?;
        Ok(settings.based_in(path.parent().unwrap_or(&path)))
    }

    /// Those that it sets. `define` stands for `undefine` too.
    fn keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        let keys = [
            ("arch", self.arch.is_some()),
            ("ptx-version", self.ptx_version.is_some()),
            ("host-abi", self.host_abi.is_some()),
            ("include", !self.include.is_empty()),
            ("modules", !self.modules.is_empty()),
            ("define", self.define.len() + self.undefine.len() + self.macro_flags.len() > 0),
            ("std", self.std.is_some()),
            ("fast-math", self.fast_math.is_some()),
            ("fmad", self.fmad.is_some()),
            ("relaxed-constexpr", self.relaxed_constexpr.is_some()),
            ("rdc", self.rdc.is_some()),
            ("lineinfo", self.lineinfo.is_some()),
            ("backend", self.backend.is_some()),
            ("levels", self.levels != Levels::default()),
        ];
        keys.into_iter().filter(|&(_, is_set)| is_set).map(|(key, _)| key)
    }

    fn apply(&self, source: Source, configuration: &mut Configuration) {
        configuration.origins.extend(self.keys().map(|key| (key, source)));
        configuration.backend = self.backend.unwrap_or(configuration.backend);
        configuration.arch_source = self.arch.map_or(configuration.arch_source, |_| source);
        let options = &mut configuration.options;
        options.arch = self.arch.unwrap_or(options.arch);
        options.ptx_version = self.ptx_version.or(options.ptx_version);
        options.host_abi = match self.host_abi {
            Some(Host::Linux) => HostAbi::Linux,
            Some(Host::Windows) => HostAbi::Windows,
            None => options.host_abi,
        };
        options.include_dirs.splice(..0, self.include.iter().cloned());
        options.modules.extend(self.modules.iter().map(|(name, path)| (name.clone(), normalise(path))));
        options.macros.extend(self.define.iter().cloned().map(MacroFlag::Define));
        options.macros.extend(self.undefine.iter().cloned().map(MacroFlag::Undefine));
        options.macros.extend(self.macro_flags.iter().cloned());
        options.cpp_standard = self.std.unwrap_or(options.cpp_standard);
        options.fast_math = self.fast_math.unwrap_or(options.fast_math);
        options.fmad = self.fmad.unwrap_or(options.fmad);
        options.optimise = self.optimise.unwrap_or(options.optimise);
        options.relaxed_constexpr = self.relaxed_constexpr.unwrap_or(options.relaxed_constexpr);
        options.relocatable = self.rdc.unwrap_or(options.relocatable);
        options.line_info = self.lineinfo.unwrap_or(options.line_info);
        options.levels.extend(&self.levels);
    }
}

pub fn native_host_abi() -> HostAbi {
    if cfg!(windows) { HostAbi::Windows } else { HostAbi::Linux }
}
