//! Finding included files, among the user's and the built-in ones.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use include_dir::{Dir, include_dir};
use path_clean::PathClean;
use ptxlens_source::{Code, Contents, Name, SourceFile};
use rustc_hash::FxHashMap;

use super::{MAIN_FILE, Origin, PpToken, Preprocessor, State, lexemes, spell};
use crate::lex::{Lexeme, TokenKind, lex_directives};

const INCLUDE_DEPTH_LIMIT: usize = 200;

static EMBEDDED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/include");

struct BuiltinHeader {
    path: &'static Path,
    text: &'static str,
    lexemes: OnceLock<Arc<[Lexeme]>>,
}

static BUILTIN_HEADERS: LazyLock<FxHashMap<&'static Path, BuiltinHeader>> = LazyLock::new(|| {
    let mut headers = FxHashMap::default();
    let mut folders = vec![&EMBEDDED];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files() {
            let text = file.contents_utf8().expect("built-in headers are UTF-8");
            headers.insert(file.path(), BuiltinHeader { path: file.path(), text, lexemes: OnceLock::new() });
        }
    }
    headers
});

pub fn builtin_header(path: impl AsRef<Path>) -> Option<&'static str> {
    BUILTIN_HEADERS.get(path.as_ref()).map(|header| header.text)
}

#[cfg(test)]
pub fn builtin_paths() -> Vec<&'static Path> {
    BUILTIN_HEADERS.keys().copied().collect()
}

/// Whether the CUDA toolkit may declare `name` even though the built-in headers do not.
pub fn may_name_toolkit_feature(name: &str) -> bool {
    let has_camel_prefix =
        |prefix| name.strip_prefix(prefix).is_some_and(|rest: &str| rest.starts_with(char::is_uppercase));
    let listed = builtin_header("ptxlens/missing_names.txt");
    name.starts_with("__")
        || name.starts_with("CU")
        || has_camel_prefix("cuda")
        || has_camel_prefix("cu")
        || listed.is_some_and(|list| list.lines().any(|line| line == name))
}

/// Whether `header` belongs to the toolkit or the C and C++ libraries, which people also include with quotes.
fn is_system_header(header: &str) -> bool {
    const PREFIXES: &[&str] = &[
        "cuda/",
        "cub/",
        "thrust/",
        "cooperative_groups",
        "cublas",
        "cufft",
        "curand",
        "cusparse",
        "cusolver",
        "cudnn",
        "cuComplex",
        "cudaEGL",
        "cudaGL",
        "cudaProfiler",
        "cuda_awbarrier",
        "cuda_fp",
        "cuda_gl_interop",
        "cuda_pipeline",
        "cuda_profiler_api",
        "nvrtc",
        "nvtx3/",
        "nvToolsExt",
        "nccl",
        "mma.h",
        "sys/",
    ];
    const NAMES: &[&str] = &[
        "algorithm",
        "array",
        "chrono",
        "ctime",
        "errno.h",
        "fstream",
        "inttypes.h",
        "iostream",
        "map",
        "memory",
        "omp.h",
        "random",
        "sstream",
        "stdarg.h",
        "string",
        "time.h",
        "tuple",
        "unistd.h",
        "vector",
    ];
    PREFIXES.iter().any(|prefix| header.starts_with(prefix)) || NAMES.contains(&header)
}

/// Whether `header` comes with C, C++ or the operating system.
pub fn is_standard_header(header: &str) -> bool {
    const C_HEADERS: &str = "alloca assert byteswap complex conio cpuid ctype direct dirent dlfcn elf endian err errno \
        execinfo fcntl features fenv float getopt glob grp intrin inttypes io libgen limits locale malloc math memory netdb \
        omp poll process pthread pwd regex sched search semaphore setjmp signal stdalign stdarg stdatomic stdbool stddef \
        stdint stdio stdlib string strings syslog tchar termios threads time unistd utime wchar wctype windows winsock2";
    match header.strip_suffix(".h") {
        Some(stem) => {
            C_HEADERS.split(' ').any(|known| known == stem) || stem.starts_with("sys/") || stem.ends_with("intrin")
        }
        None => !header.contains(['.', '/']),
    }
}

/// The built-in headers that code can rely on one that is not read to include.
fn brought_along(header: &str) -> &'static [&'static str] {
    match header {
        _ if header.starts_with("cublas") => &["stdint.h", "cuComplex.h", "cuda_bf16.h"],
        _ if header.starts_with("cufft") => &["cufft.h"],
        _ if ["cub/", "thrust/", "cuda/"].iter().any(|folder| header.starts_with(folder)) => &["stdint.h", "float.h"],
        "chrono" | "fstream" | "iostream" | "memory" | "random" | "sstream" | "string" => &["stdint.h"],
        "map" | "unordered_map" | "vector" => &["tuple"],
        _ => &[],
    }
}

enum Header {
    User(SourceFile),
    Builtin(&'static BuiltinHeader),
}

struct HeaderName {
    text: String,
    quoted: bool,
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, line: &[PpToken], next: bool, at: Origin) -> Result<(), String> {
        let name = self.header_name(line)?;
        match self.find_header(&name, next) {
            Some(header) => self.open_header(header, at),
            None => self.skip_header(&name, at),
        }
        Ok(())
    }

    fn skip_header(&mut self, name: &HeaderName, at: Origin) {
        if name.quoted && !is_system_header(&name.text) {
            let message = format!("cannot find `{}`; name its folder with `-I`", name.text);
            self.report(Code::SyntaxInclude, at, message);
        }
        if !name.quoted && name.text.ends_with(".cuh") && !is_system_header(&name.text) {
            let message = format!("cannot find `{}`, which may define kernels; name its folder with `-I`", name.text);
            self.report(Code::UnsupportedLibrary, at, message);
        }
        if (name.quoted || !is_standard_header(&name.text)) && !is_system_header(&name.text) {
            let span = self.state.output.span(at);
            self.state.output.missing_headers.push((name.text.clone(), span));
        }
        let (opaque, new) = (&mut self.state.output.opaque_headers, Name::from(name.text.as_str()));
        if !opaque.contains(&new) {
            opaque.push(new);
            opaque.sort_by_key(|header| is_standard_header(header));
        }
        for header in brought_along(&name.text) {
            self.open_header(Header::Builtin(&BUILTIN_HEADERS[Path::new(header)]), at);
        }
    }

    fn open_header(&mut self, header: Header, at: Origin) {
        let (file, lexemes, path) = match header {
            Header::Builtin(header) => {
                let lexemes = header.lexemes.get_or_init(|| lex_directives(header.text).into());
                (self.file_index(header.path, true), lexemes.clone(), Some(header.path))
            }
            Header::User(file) => {
                let path = file.path(self.db);
                let refusal =
                    file.contents(self.db).fault().map(|reason| format!("cannot read `{}`: {reason}", path.display()));
                match (refusal, file.contents(self.db)) {
                    (Some(refusal), Contents::TooLong(_)) => self.stop(at, refusal),
                    (Some(refusal), _) => self.report(Code::SyntaxInclude, at, refusal),
                    (None, _) => {}
                }
                let known = self.state.output.files.len();
                let index = self.file_index(path, false);
                if index as usize == known {
                    self.notice_alias(file, index);
                }
                self.state.output.note_include(at, index);
                (index, lexemes(self.db, file), None)
            }
        };
        if self.open_files.len() > INCLUDE_DEPTH_LIMIT {
            self.stop(at, format!("includes nest more than {INCLUDE_DEPTH_LIMIT} deep"));
        } else if !self.state.included_once.contains(&file) {
            self.charge(lexemes.len(), at);
            self.open(file, lexemes, 0);
            self.open_files.last_mut().into_iter().for_each(|open| open.header = path);
        }
    }

    /// `#pragma once` holds for a file under any of its names.
    fn notice_alias(&mut self, file: SourceFile, index: u32) {
        let State { included_once, user_files, .. } = &mut self.state;
        let is_alias =
            |&(other, known): &(SourceFile, u32)| included_once.contains(&known) && self.db.is_same_file(file, other);
        if user_files.iter().any(is_alias) {
            included_once.insert(index);
        }
        user_files.push((file, index));
    }

    pub(super) fn has_include(&mut self, operand: &[PpToken]) -> Result<bool, String> {
        let name = self.header_name(operand)?;
        Ok(self.find_header(&name, false).is_some() || is_system_header(&name.text))
    }

    fn header_name(&mut self, line: &[PpToken]) -> Result<HeaderName, String> {
        let is_computed = line.first().is_some_and(|first| first.token.is_word());
        let line = if is_computed { self.expand_all(line) } else { line.to_vec() };
        match (line.first(), line.iter().position(|token| token.text() == ">")) {
            (Some(first), _) if first.token.kind == TokenKind::String => {
                Ok(HeaderName { text: first.text().trim_matches('"').replace('\\', "/"), quoted: true })
            }
            (Some(first), Some(close)) if first.text() == "<" => {
                Ok(HeaderName { text: spell(&line[1..close]).replace('\\', "/"), quoted: false })
            }
            _ => Err("expected \"FILE\" or <FILE>".to_owned()),
        }
    }

    fn find_header(&self, name: &HeaderName, next: bool) -> Option<Header> {
        let (files, open) = (&self.state.output.files, self.open_files.last()?);
        // The command line quotes only the files of `-include`, which stand at the top of the main file.
        let is_pre_include = name.quoted && open.header.is_none() && files[open.file as usize].builtin;
        let including = &files[if is_pre_include { MAIN_FILE } else { open.file } as usize];
        // A `..` after a link leads where the link does, so only the paths of built-in headers can be cleaned.
        let beside = (name.quoted && !next).then(|| including.path.with_file_name("").join(&name.text));
        let builtin = |path: &Path| BUILTIN_HEADERS.get(path).map(Header::Builtin);
        if including.builtin {
            return beside.and_then(|path| builtin(&path.clean())).or_else(|| builtin(Path::new(&name.text)));
        }
        let user = |path: PathBuf| {
            let file = self.db.file(&path);
            (*file.contents(self.db) != Contents::Missing).then_some(Header::User(file))
        };
        let folders = &self.options.include_dirs;
        let own_folder = folders.iter().position(|folder| next && including.path.starts_with(folder.clean()));
        // A toolkit's own headers need nvcc, so a `-I` that names their folder must not hide the built-in ones.
        let is_toolkit = |folder: &PathBuf| {
            ["crt/host_defines.h", "nv/target"].iter().any(|marker| user(folder.join(marker)).is_some())
        };
        let mut searched =
            folders[own_folder.map_or(0, |index| index + 1)..].iter().filter(|folder| !is_toolkit(folder));
        beside
            .and_then(user)
            .or_else(|| searched.find_map(|folder| user(folder.join(&name.text))))
            .or_else(|| builtin(Path::new(&name.text)))
    }
}
