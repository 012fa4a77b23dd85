//! The keys of `ptxlens.toml`, which the editor's settings share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use ptxlens_analysis::{Arch, Levels, MacroFlag, PtxVersion, Severity, parse_arch, parse_version};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::paths::{file_in, joined};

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
    pub pre_include: Vec<PathBuf>,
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
    pub ftz: Option<bool>,
    pub prec_div: Option<bool>,
    pub prec_sqrt: Option<bool>,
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

impl Settings {
    /// Makes the paths relative to `folder`.
    pub fn based_in(mut self, folder: &Path) -> Self {
        let paths = self.include.iter_mut().chain(self.modules.values_mut()).chain(&mut self.compile_commands);
        paths.for_each(|path| *path = joined(folder, path));
        self.pre_include.iter_mut().for_each(|name| *name = file_in(folder, name));
        self
    }

    /// Those that it sets. `define` stands for `undefine` too.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        let keys = [
            ("arch", self.arch.is_some()),
            ("ptx-version", self.ptx_version.is_some()),
            ("host-abi", self.host_abi.is_some()),
            ("include", !self.include.is_empty()),
            ("pre-include", !self.pre_include.is_empty()),
            ("modules", !self.modules.is_empty()),
            ("define", self.define.len() + self.undefine.len() + self.macro_flags.len() > 0),
            ("std", self.std.is_some()),
            ("fast-math", self.fast_math.is_some()),
            ("ftz", self.ftz.is_some()),
            ("prec-div", self.prec_div.is_some()),
            ("prec-sqrt", self.prec_sqrt.is_some()),
            ("fmad", self.fmad.is_some()),
            ("relaxed-constexpr", self.relaxed_constexpr.is_some()),
            ("rdc", self.rdc.is_some()),
            ("lineinfo", self.lineinfo.is_some()),
            ("backend", self.backend.is_some()),
            ("levels", self.levels != Levels::default()),
        ];
        keys.into_iter().filter(|&(_, is_set)| is_set).map(|(key, _)| key)
    }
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
