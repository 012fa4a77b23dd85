//! What the command line and the server need to know of each language. What a file means is its front end's business.

use std::path::Path;

use ptxlens_analysis::editor::ptx_language;
use ptxlens_settings::{Configuration, Settings, Source};

use crate::Failure;
use crate::vendor::{Vendor, llc, nvcc, zig};

pub struct Language {
    /// What editors call it.
    pub id: &'static str,
    /// The endings of the files that are compiled by themselves. An untitled document gets the first.
    pub sources: &'static [&'static str],
    /// The endings of the files that are read through those.
    pub headers: &'static [&'static str],
    pub joining: Joining,
    /// The files and modules that a text asks for, by a look that needs no compiler.
    pub named_files: fn(&str) -> Vec<String>,
    /// Whether a text with one of those endings is plainly for something other than an NVIDIA GPU.
    pub is_foreign: fn(&str) -> bool,
    pub vendor: Option<Vendor>,
    /// The language's usual server. The setting of that name leaves to it what it also offers.
    pub usual_server: Option<&'static str>,
    pub reading: Reading,
    /// What a name can hold besides letters, digits and `_`.
    pub name_characters: &'static str,
    /// Typing one of these asks for the names that can follow it.
    pub completion_prefixes: &'static [&'static str],
}

/// How files make up a unit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joining {
    /// Each is a unit.
    Alone,
    /// As in C: a file may rely on its includer, and on a build's include folders and macros.
    Included,
    /// By paths from the file that asks. Any file can be a unit's first, and most files are not for the GPU at all.
    Imported {
        /// A file with none of these words declares no kernel.
        kernel_words: &'static [&'static str],
    },
}

/// How the text is read as it is typed, for folding and selection.
#[derive(Clone, Copy)]
pub enum Reading {
    Grammar(fn() -> tree_sitter::Language),
    /// No published grammar reads today's language, so the brackets are matched, outside strings and these.
    Brackets {
        line_comment: &'static str,
        line_string: Option<&'static str>,
    },
}

const CUDA: Language = Language {
    id: "cuda",
    sources: &["cu"],
    headers: &["cuh", "h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "def"],
    joining: Joining::Included,
    named_files: included_names,
    is_foreign: |_| false,
    vendor: Some(nvcc::VENDOR),
    usual_server: Some("clangd"),
    reading: Reading::Grammar(|| tree_sitter_cuda::LANGUAGE.into()),
    name_characters: "",
    completion_prefixes: &[".", "->", "::"],
};

const ZIG: Language = Language {
    id: "zig",
    sources: &["zig"],
    headers: &["zon"],
    joining: Joining::Imported { kernel_words: &["callconv", "@export"] },
    named_files: imported_names,
    is_foreign: |_| false,
    vendor: Some(zig::VENDOR),
    usual_server: Some("zls"),
    reading: Reading::Brackets { line_comment: "//", line_string: Some(r"\\") },
    name_characters: "@",
    completion_prefixes: &[".", "@"],
};

const LLVM: Language = Language {
    id: "llvm",
    sources: &["ll"],
    headers: &[],
    joining: Joining::Alone,
    named_files: |_| Vec::new(),
    is_foreign: is_foreign_ir,
    vendor: Some(llc::VENDOR),
    usual_server: None,
    reading: Reading::Brackets { line_comment: ";", line_string: None },
    name_characters: "%@.$-",
    completion_prefixes: &["%", "@", "."],
};

const PTX: Language = Language {
    id: "ptx",
    sources: &["ptx"],
    headers: &[],
    joining: Joining::Alone,
    named_files: |_| Vec::new(),
    is_foreign: |_| false,
    vendor: None,
    usual_server: None,
    reading: Reading::Grammar(ptx_language),
    name_characters: "",
    completion_prefixes: &[],
};

pub const LANGUAGES: [&Language; 4] = [&CUDA, &ZIG, &LLVM, &PTX];

/// What `zig build` writes there is a copy or a product of the sources.
pub const OUTPUT_FOLDERS: [&str; 3] = ["zig-cache", "zig-out", "zig-pkg"];

pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|found| endings.iter().any(|ending| found.eq_ignore_ascii_case(ending)))
}

/// How `source` is compiled, under each of `layers` in turn.
pub fn configure(source: &Path, layers: &[(Source, &Settings)]) -> Result<Configuration, Failure> {
    Settings::configure(source, Language::of(source).joining == Joining::Included, layers)
}

pub fn is_ptx(path: &Path) -> bool {
    PTX.is_source(path)
}

impl Language {
    /// A file of no known ending is CUDA, since `#include` takes any.
    pub fn of(path: &Path) -> &'static Self {
        LANGUAGES.into_iter().find(|language| language.has_file(path)).unwrap_or(&CUDA)
    }

    /// Editors have several names for CUDA.
    pub fn named(id: &str) -> &'static Self {
        LANGUAGES.into_iter().find(|language| language.id == id).unwrap_or(&CUDA)
    }

    pub fn is_source(&self, path: &Path) -> bool {
        has_ending(path, self.sources)
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.is_source(path) || has_ending(path, self.headers)
    }

    pub fn is_in_name(&self, character: char) -> bool {
        character.is_alphanumeric() || character == '_' || self.name_characters.contains(character)
    }
}

pub fn included_names(text: &str) -> Vec<String> {
    let name = |line: &str| {
        let rest =
            line.trim_start_matches([' ', '\t', '\u{feff}']).strip_prefix('#')?.trim_start().strip_prefix("include")?;
        Some(rest.split(['"', '<', '>']).nth(1)?.replace('\\', "/"))
    };
    text.split(['\n', '\r']).filter_map(name).collect()
}

fn imported_names(text: &str) -> Vec<String> {
    let name = |rest: &str| {
        let (name, _) = rest.trim_start().strip_prefix('(')?.trim_start().strip_prefix('"')?.split_once('"')?;
        Some(name.to_owned())
    };
    text.split("@import").skip(1).filter_map(name).collect()
}

/// IR names its triple itself, or in the `RUN` line of a test. Flex gives its C++ scanners the same ending.
fn is_foreign_ir(text: &str) -> bool {
    let is_telling =
        |line: &str| line.contains("target triple") || line.contains("-mtriple") || line.trim_end() == "%%";
    !text.contains("nvptx") && text.lines().any(is_telling)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_however_the_line_is_written() {
        let names =
            included_names("\u{feff}#include \"a.h\"\r  #  include<b/c.cuh> // \"x\"\r\n// #include <d>\n#include M\n");
        assert_eq!(names, ["a.h", "b/c.cuh"]);
        let names = imported_names("const a = @import(\"std\"); _ = @import (\r\n \"../é b.zig\",\n).c; @import(");
        assert_eq!(names, ["std", "../é b.zig"]);
    }
}
