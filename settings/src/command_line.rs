//! Takes from a build's command line, for nvcc or clang, the flags that bear on the PTX. Nothing else of it is kept, and
//! its program is never run.

use std::path::{Path, PathBuf};

use ptxlens_analysis::{Arch, ArchVariant, MacroFlag, normalise, parse_arch};

use crate::paths::{file_in, joined, read_text};
use crate::{Failure, Settings};

/// What nvcc defines for `-G`, `--extended-lambda` and `--default-stream per-thread`.
pub const DEBUG_MACRO: &str = "__CUDACC_DEBUG__";
pub const LAMBDA_MACRO: &str = "__CUDACC_EXTENDED_LAMBDA__";
pub const PER_THREAD_MACRO: &str = "CUDA_API_PER_THREAD_DEFAULT_STREAM";

/// A response file may name itself.
const MAX_RESPONSE_FILES: usize = 64;
/// The steps of a compilation, which Bear records beside the command that starts them.
const INNER_PROGRAMS: [&str; 6] = ["cicc", "cudafe++", "cc1plus", "ptxas", "fatbinary", "nvlink"];

#[derive(Default)]
pub(super) struct Flags {
    pub settings: Settings,
    pub warnings: Vec<String>,
    /// The compilation database that has the command.
    pub database: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Include,
    SystemInclude,
    Define,
    Undefine,
    Target,
    Standard,
    Fmad,
    Contraction,
    Flush,
    Division,
    SquareRoot,
    Stream,
    /// Flags for the host's compiler, which also preprocesses device code.
    Host,
    Relocatable,
    ResponseFile,
    PreInclude,
    /// Its value is for another tool, and may look like a flag.
    Other,
}

/// The flags with a value, which may follow an `=` or be the next argument.
const VALUED: &[(Meaning, &[&str])] = &[
    (Meaning::Include, &["-I", "--include-path", "--include-directory", "-iquote"]),
    (Meaning::SystemInclude, &["-isystem", "--system-include", "-idirafter"]),
    (Meaning::Define, &["-D", "--define-macro"]),
    (Meaning::Undefine, &["-U", "--undefine-macro"]),
    (
        Meaning::Target,
        &["-arch", "--gpu-architecture", "-gencode", "--generate-code", "--cuda-gpu-arch", "--offload-arch"],
    ),
    (Meaning::Standard, &["-std", "--std"]),
    (Meaning::Fmad, &["-fmad", "--fmad"]),
    (Meaning::Contraction, &["-ffp-contract"]),
    (Meaning::Flush, &["-ftz", "--ftz"]),
    (Meaning::Division, &["-prec-div", "--prec-div"]),
    (Meaning::SquareRoot, &["-prec-sqrt", "--prec-sqrt"]),
    (Meaning::Stream, &["-default-stream", "--default-stream"]),
    (Meaning::Host, &["-Xcompiler", "--compiler-options"]),
    (Meaning::Relocatable, &["-rdc", "--relocatable-device-code"]),
    (Meaning::ResponseFile, &["-optf", "--options-file"]),
    (Meaning::PreInclude, &["-include", "--pre-include"]),
    (Meaning::Other, &["-o", "-MF", "-MT", "-Xptxas", "--ptxas-options", "-Xclang"]),
    (
        Meaning::Other,
        &["-Xcudafe", "-Xcicc", "-Xfatbin", "-Xlinker", "-Xnvlink", "-Xcuda-ptxas", "-Xarch_host", "-mllvm"],
    ),
];
/// Those whose value may also follow at once.
const JOINED: [&str; 5] = ["-I", "-D", "-U", "-isystem", "-iquote"];

/// Splits a command into its arguments, as the system that it was written for does.
pub fn split(command: &str) -> Result<Vec<String>, Failure> {
    // On Windows a backslash escapes only a quote.
    let is_for_windows =
        cfg!(windows) || command.to_ascii_lowercase().split([' ', '"']).any(|word| word.ends_with(".exe"));
    let command = if is_for_windows { command.replace('\\', "\\\\").replace("\\\\\"", "\\\"") } else { command.into() };
    Ok(shlex::split(&command.replace('\r', " ")).ok_or("a command has a quote that is never closed")?)
}

/// The flags in a value of `-Xcompiler` that bear on preprocessing, each with its value joined on.
pub fn host_flags(value: &str) -> Vec<String> {
    let mut words = at_commas(value).into_iter().flat_map(|part| split(&part).unwrap_or_default());
    // Only MSVC's flags start with a slash, and elsewhere that is a path.
    let (mut flags, mark) = (Vec::new(), if value.starts_with('/') { '/' } else { '-' });
    while let Some(word) = words.next() {
        let Some(rest) = word.strip_prefix(['-', mark]).filter(|rest| rest.starts_with(['D', 'U', 'I'])) else {
            continue;
        };
        match rest.len() {
            _ if word.starts_with('/') && rest.contains('/') => {}
            1 => flags.extend(words.next().map(|value| format!("-{rest}{value}"))),
            _ => flags.push(format!("-{rest}")),
        }
    }
    flags
}

/// `None` if it is not the command that the build gave.
pub(super) fn read(mut pending: Vec<String>, directory: &Path) -> Result<Option<Flags>, Failure> {
    let programs = pending.iter().take_while(|word| !word.starts_with(['-', '@']));
    let programs: Vec<&str> =
        programs.filter_map(|program| Path::new(program.rsplit('\\').next()?).file_stem()?.to_str()).collect();
    let is_nvcc = programs.iter().any(|program| program.starts_with("nvcc"));
    let is_step = |word: &String| matches!(word.as_str(), "-cc1" | "-D__NVCC__");
    if programs.first().is_none_or(|first| INNER_PROGRAMS.contains(first)) || pending.iter().any(is_step) {
        return Ok(None);
    }
    pending.reverse();
    let (mut flags, mut system, mut targets, mut files) = (Flags::default(), Vec::new(), Vec::new(), 0);
    // clang lets device code call any constexpr function.
    flags.settings.relaxed_constexpr = (!is_nvcc).then_some(true);
    while let Some(argument) = pending.pop() {
        let settings = &mut flags.settings;
        let Some((meaning, value)) = valued(&argument, &mut pending) else {
            switch(&argument, settings);
            continue;
        };
        let values = if is_nvcc { at_commas(&value) } else { vec![value.clone()] }.into_iter();
        let folders = values.clone().map(|folder| normalise(&joined(directory, folder.as_ref())));
        match meaning {
            Meaning::Include => settings.include.extend(folders),
            Meaning::SystemInclude => system.extend(folders.filter(|folder| !is_host_library(folder))),
            Meaning::Define => settings.macro_flags.extend(values.map(MacroFlag::Define)),
            Meaning::Undefine => settings.macro_flags.extend(values.map(MacroFlag::Undefine)),
            Meaning::Target => targets.extend(targets_in(&value)),
            Meaning::Standard => settings.std = standard(&value).or(settings.std),
            Meaning::Fmad => settings.fmad = Some(value == "true"),
            Meaning::Contraction => settings.fmad = Some(value != "off"),
            Meaning::Flush => settings.ftz = Some(value == "true"),
            Meaning::Division => settings.prec_div = Some(value == "true"),
            Meaning::SquareRoot => settings.prec_sqrt = Some(value == "true"),
            Meaning::Stream if value == "per-thread" => {
                settings.macro_flags.push(MacroFlag::Define(PER_THREAD_MACRO.into()))
            }
            Meaning::Host => pending.extend(host_flags(&value).into_iter().rev()),
            Meaning::Relocatable => settings.rdc = Some(value == "true"),
            Meaning::ResponseFile => {
                for file in folders.rev() {
                    files += 1;
                    if files > MAX_RESPONSE_FILES {
                        return Err(format!("the response file {} names itself", file.display()).into());
                    }
                    match read_text(&file) {
                        Ok(text) => pending.extend(split(&text)?.into_iter().rev()),
                        Err(failure) => flags.warnings.push(format!("{failure}, so its flags are left out")),
                    }
                }
            }
            Meaning::PreInclude => settings.pre_include.extend(values.map(|name| file_in(directory, name.as_ref()))),
            Meaning::Stream | Meaning::Other => {}
        }
    }
    flags.settings.include.extend(system);
    // A bare name may be a built-in header's. A path that leads nowhere is one that the build has yet to write.
    let (settings, warnings) = (&mut flags.settings, &mut flags.warnings);
    let is_missing = |name: &mut PathBuf| {
        name.iter().count() > 1
            && !name.is_file()
            && !settings.include.iter().any(|folder| folder.join(&name).is_file())
    };
    let missing = settings.pre_include.extract_if(.., is_missing);
    warnings.extend(
        missing.map(|name| format!("the build includes {}, which is missing, so it is left out", name.display())),
    );
    // What the oldest target lacks fails the whole build.
    flags.settings.arch = targets.into_iter().min_by_key(|arch| (arch.number, arch.variant != ArchVariant::Portable));
    Ok(Some(flags))
}

fn valued(argument: &str, pending: &mut Vec<String>) -> Option<(Meaning, String)> {
    if let Some(file) = argument.strip_prefix('@') {
        return Some((Meaning::ResponseFile, file.into()));
    }
    let mut flags = VALUED.iter().flat_map(|(meaning, names)| names.iter().map(move |name| (*meaning, *name)));
    flags.find_map(|(meaning, name)| match argument.strip_prefix(name)? {
        "" => Some((meaning, pending.pop()?)),
        rest => Some((meaning, rest.strip_prefix('=').or(JOINED.contains(&name).then_some(rest))?.into())),
    })
}

fn switch(argument: &str, settings: &mut Settings) {
    match argument.trim_start_matches('-') {
        _ if !argument.starts_with('-') => {}
        "use_fast_math" | "use-fast-math" | "ffast-math" => settings.fast_math = Some(true),
        "expt-relaxed-constexpr" => settings.relaxed_constexpr = Some(true),
        "dc" | "device-c" | "fgpu-rdc" | "fcuda-rdc" => settings.rdc = Some(true),
        "fgpu-flush-denormals-to-zero" | "fcuda-flush-denormals-to-zero" => settings.ftz = Some(true),
        "lineinfo" | "generate-line-info" => settings.lineinfo = Some(true),
        "G" | "device-debug" => settings.macro_flags.push(MacroFlag::Define(DEBUG_MACRO.into())),
        "extended-lambda" | "expt-extended-lambda" => settings.macro_flags.push(MacroFlag::Define(LAMBDA_MACRO.into())),
        _ => {}
    }
}

/// nvcc splits a value at each comma that is neither escaped nor in quotes.
fn at_commas(value: &str) -> Vec<String> {
    let (mut parts, mut is_quoted) = (Vec::<String>::new(), false);
    let mut continues = false;
    for piece in value.split(',') {
        match parts.last_mut().filter(|_| continues) {
            Some(last) => *last = format!("{},{piece}", last.trim_end_matches('\\')),
            None => parts.push(piece.into()),
        }
        is_quoted ^= piece.matches('"').count() % 2 == 1;
        continues = is_quoted || piece.ends_with('\\');
    }
    parts
}

/// Reads `sm_80`, `sm_80,sm_90` or `arch=compute_80,code=[sm_80,sm_86]`. `native` and `all` name none.
fn targets_in(value: &str) -> Vec<Arch> {
    let value = value.split_once("arch=").map_or(value, |(_, rest)| rest.split(',').next().unwrap_or(rest));
    value.split(',').filter_map(|name| parse_arch(name.trim_matches('"')).ok()).collect()
}

/// The nearest standard that ptxlens has.
fn standard(value: &str) -> Option<u8> {
    match value.split_once("++")?.1 {
        "98" | "03" | "0x" | "11" => Some(11),
        "1y" | "14" => Some(14),
        "1z" | "17" => Some(17),
        _ => Some(20),
    }
}

/// The system's own headers need its compiler, and must not hide the built-in ones.
fn is_host_library(folder: &Path) -> bool {
    ["stdio.h", "cstddef", "stddef.h"].iter().any(|header| folder.join(header).is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(command: &str) -> Option<Settings> {
        read(split(command).unwrap(), Path::new("/b")).unwrap().map(|flags| flags.settings)
    }

    fn defines(settings: &Settings) -> Vec<&str> {
        settings.macro_flags.iter().map(|(MacroFlag::Define(text) | MacroFlag::Undefine(text))| text.as_str()).collect()
    }

    #[test]
    fn nvcc_as_cmake_calls_it() {
        let found = settings(
            r#"ccache /t/nvcc -DA=1,B=2 -DS=\"x,y\" '-DL=1\,2' -isystem=/sys -I../inc -Xcompiler -DHOST -std=c++20
               "--generate-code=arch=compute_90a,code=[sm_90a]" -gencode arch=compute_75,code=sm_86 --use_fast_math
               -rdc=true -x cu -c k.cu -o -Dnot"#,
        )
        .unwrap();
        assert_eq!(defines(&found), ["A=1", "B=2", "S=\"x,y\"", "L=1,2", "HOST"]);
        assert_eq!(found.include, [normalise("/inc".as_ref()), normalise("/sys".as_ref())]);
        assert_eq!((found.arch, found.std), (parse_arch("sm_75").ok(), Some(20)));
        assert_eq!((found.fast_math, found.rdc, found.relaxed_constexpr), (Some(true), Some(true), None));
    }

    #[test]
    fn nvcc_on_windows() {
        let found =
            settings(r#""C:\Program Files\nvcc.exe" -I..\inc\sub -DA,B -Xcompiler="/EHsc /D HOST" -ftz=true -G k.cu"#)
                .unwrap();
        assert_eq!(defines(&found), ["A", "B", "HOST", DEBUG_MACRO]);
        assert_eq!((&found.include[..], found.ftz), (&[normalise("/inc/sub".as_ref())][..], Some(true)));
    }

    #[test]
    fn a_path_for_the_host_compiler_is_no_flag() {
        for value in ["-Wl,-rpath,/Data", "/Users/a/b", "-I", "-fPIC"] {
            assert_eq!(host_flags(value), [""; 0]);
        }
    }

    #[test]
    fn a_header_that_is_not_generated_yet_is_left_out() {
        let flags =
            read(split("nvcc -include cstdint -include out/pch.hxx k.cu").unwrap(), Path::new("/b")).unwrap().unwrap();
        assert_eq!((&flags.settings.pre_include[..], flags.warnings.len()), (&["cstdint".into()][..], 1));
    }

    #[test]
    fn clang_keeps_its_commas() {
        let found = settings("clang++ -D F(a,b)=a --cuda-gpu-arch=sm_89 -std=gnu++2b -ffp-contract=off k.cu").unwrap();
        assert_eq!(defines(&found), ["F(a,b)=a"]);
        assert_eq!((found.arch, found.std, found.fmad), (parse_arch("sm_89").ok(), Some(20), Some(false)));
    }

    #[test]
    fn the_steps_of_a_compilation_are_passed_over() {
        let steps =
            ["gcc -D__CUDA_ARCH__=800 -D__NVCC__ -E k.cu", "clang -cc1 k.cu", "/t/cicc --orig_src_file_name k.cu", ""];
        assert!(steps.iter().all(|step| settings(step).is_none()));
    }
}
