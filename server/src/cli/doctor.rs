//! `ptxlens doctor`

use std::fmt::Display;
use std::path::{Path, PathBuf};

use ptxlens_analysis::{Code, MacroFlag, normalise};
use ptxlens_settings::{Backend, COMMANDS_FILE, Configuration, PROJECT_FILE, Settings, Source, project_file};

use super::json::severity_name;
use super::{Status, print, shown};
use crate::Failure;
use crate::backend::NATIVE;
use crate::language::Language;
use crate::vendor::Tool;

pub(super) fn run(file: Option<&Path>, flags: &Settings) -> Result<Status, Failure> {
    file.map(ptxlens_settings::read_text).transpose()?;
    let file = normalise(file.unwrap_or("new.cu".as_ref()));
    let (configuration, language) = (super::configure(&file, flags)?, Language::of(&file));
    let path_or_none = |path: Option<PathBuf>| path.map_or("none".into(), |path| shown(&path).display().to_string());
    let tool =
        |tool: Tool| row(tool.name(), tool.find().map_or_else(|why| why.to_string(), |at| at.display().to_string()));
    let sections = [
        format!("{NATIVE} on {} {}\n", std::env::consts::OS, std::env::consts::ARCH),
        [
            format!("For {}\n", shown(&file).display()),
            row("language", language.id),
            row(PROJECT_FILE, path_or_none(project_file(&file))),
            row(COMMANDS_FILE, path_or_none(configuration.database.clone())),
            row("compiler", compiler(configuration.backend, language)),
        ]
        .concat(),
        format!("Settings\n{}", settings(&configuration)),
        format!("Vendor tools, all optional\n{}", Tool::ALL.map(tool).concat()),
    ];
    print(&sections.join("\n")).map(|()| Status::Clean)
}

fn row(name: &str, value: impl Display) -> String {
    format!("  {name:23}{value}\n")
}

fn compiler(backend: Backend, language: &Language) -> String {
    let Some(vendor) = language.vendor else { return "none: PTX is only checked".into() };
    match (backend, vendor.name(), vendor.tool.find().is_ok()) {
        (Backend::Native, ..) => "native".into(),
        (Backend::Auto, name, true) => format!("native, or {name} for unsupported code"),
        (Backend::Auto, name, false) => format!("native, with no {name} to fall back on"),
        (Backend::Vendor, name, true) => name.into(),
        (Backend::Vendor, name, false) => format!("{name}, which is missing"),
    }
}

fn settings(configuration: &Configuration) -> String {
    let options = &configuration.options;
    let list = |items: Vec<String>| if items.is_empty() { "none".into() } else { items.join(" ") };
    let macro_flag = |flag: &MacroFlag| match flag {
        MacroFlag::Define(text) => format!("-D{text}"),
        MacroFlag::Undefine(name) => format!("-U{name}"),
    };
    let level = |&code: &Code| {
        let level = options.levels.of(code, code.severity());
        (level != Some(code.severity())).then(|| format!("{}={}", code.name(), level.map_or("allow", severity_name)))
    };
    let values = [
        ("arch", options.arch.to_string()),
        ("ptx-version", options.ptx_version.map_or("the lowest possible".into(), |version| version.to_string())),
        ("backend", format!("{:?}", configuration.backend).to_lowercase()),
        ("host-abi", format!("{:?}", options.host_abi).to_lowercase()),
        ("std", format!("c++{}", options.cpp_standard)),
        ("include", list(options.include_dirs.iter().map(|folder| shown(folder).display().to_string()).collect())),
        ("pre-include", list(options.pre_includes.iter().map(|file| shown(file).display().to_string()).collect())),
        ("define", list(options.macros.iter().map(macro_flag).collect())),
        ("modules", list(options.modules.iter().map(|(name, at)| format!("{name}={}", shown(at).display())).collect())),
        ("fast-math", options.fast_math.to_string()),
        ("ftz", options.flushes_subnormals().to_string()),
        ("prec-div", options.rounds_division().to_string()),
        ("prec-sqrt", options.rounds_sqrt().to_string()),
        ("fmad", options.fmad.to_string()),
        ("relaxed-constexpr", options.relaxed_constexpr.to_string()),
        ("rdc", options.relocatable.to_string()),
        ("lineinfo", options.line_info.to_string()),
        ("levels", list(Code::ALL.iter().filter_map(level).collect())),
    ];
    values.map(|(key, value)| row(key, format!("{value}{}", origin(key, configuration)))).concat()
}

/// Such as `  (from the flags, over ptxlens.toml)`, or nothing for a default.
fn origin(key: &str, configuration: &Configuration) -> String {
    let name = |source: Source| match source {
        Source::CompileCommands => COMMANDS_FILE,
        Source::ProjectFile => PROJECT_FILE,
        Source::Default | Source::Flags | Source::Editor => "the flags",
    };
    let sources = configuration.origins.iter().rev().filter(|&&(given, _)| given == key);
    let names: Vec<&str> = sources.map(|&(_, source)| name(source)).collect();
    let joint =
        if ["include", "pre-include", "define", "modules", "levels"].contains(&key) { " and " } else { ", over " };
    if names.is_empty() { String::new() } else { format!("  (from {})", names.join(joint)) }
}
