//! Adds up the sources of settings for one file.

use std::path::{Path, PathBuf};

use ptxlens_analysis::{HostAbi, MacroFlag, Options, normalise};
use serde::Serialize;

use crate::keys::{Backend, Host, Settings};
use crate::paths::read_text;
use crate::{Failure, compile_commands};

pub const PROJECT_FILE: &str = "ptxlens.toml";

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

impl Settings {
    /// The defaults, under the source's compile command, under its project file, under each of `layers` in turn. Only
    /// CUDA has compile commands.
    pub fn configure(source: &Path, is_cuda: bool, layers: &[(Source, &Self)]) -> Result<Configuration, Failure> {
        let source = normalise(source);
        let project = Self::of_project(&source)?;
        let layers = [&[(Source::ProjectFile, &project)], layers].concat();
        let mut warnings = Vec::new();
        let database = layers.iter().rev().find_map(|(_, layer)| layer.compile_commands.as_deref());
        let command = if is_cuda { compile_commands::flags_of(&source, database, &mut warnings)? } else { None };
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
        options.pre_includes.extend(self.pre_include.iter().cloned());
        options.modules.extend(self.modules.iter().map(|(name, path)| (name.clone(), normalise(path))));
        options.macros.extend(self.define.iter().cloned().map(MacroFlag::Define));
        options.macros.extend(self.undefine.iter().cloned().map(MacroFlag::Undefine));
        options.macros.extend(self.macro_flags.iter().cloned());
        options.cpp_standard = self.std.unwrap_or(options.cpp_standard);
        options.fast_math = self.fast_math.unwrap_or(options.fast_math);
        options.ftz = self.ftz.or(options.ftz);
        options.precise_division = self.prec_div.or(options.precise_division);
        options.precise_sqrt = self.prec_sqrt.or(options.precise_sqrt);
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
