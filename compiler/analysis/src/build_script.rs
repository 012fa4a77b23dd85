//! Compiles kernels from a `build.rs`, and tells cargo when to do so again.

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use line_index::{LineIndex, WideEncoding};

use crate::{Compiler, Diagnostic, HostAbi, Options, Severity, Span};

/// Why [`compile_for_cargo`] made no module. Its `Debug` form is its message, since that is what `main` prints.
#[derive(Clone, PartialEq, Eq)]
pub struct BuildScriptError(String);

impl fmt::Display for BuildScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for BuildScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for BuildScriptError {}

/// Compiles `source` to the file `name` in cargo's `OUT_DIR`, and returns its path.
///
/// Cargo runs the script again when `source` or a file that it includes changes, and shows the warnings. The host ABI is
/// that of cargo's target, whatever `options` say.
///
/// ```no_run
/// ptxlens_analysis::compile_for_cargo("kernels/scale.cu", "scale.ptx", &Default::default())?;
/// # Ok::<(), ptxlens_analysis::BuildScriptError>(())
/// ```
pub fn compile_for_cargo(source: impl AsRef<Path>, name: &str, options: &Options) -> Result<PathBuf, BuildScriptError> {
    let folder = env::var_os("OUT_DIR")
        .ok_or_else(|| BuildScriptError("OUT_DIR is not set, so this is not a build script that cargo runs".into()))?;
    let destination = Path::new(&folder).join(name);
    let mut options = options.clone();
    options.host_abi = if env::var_os("CARGO_CFG_WINDOWS").is_some() { HostAbi::Windows } else { HostAbi::Linux };
    let module = compile(&mut Compiler::new(), source.as_ref(), &options).map_err(BuildScriptError)?;
    module.instructions.iter().for_each(|instruction| println!("cargo::{instruction}"));
    fs::write(&destination, module.ptx)
        .map_err(|error| BuildScriptError(format!("cannot write {}: {error}", destination.display())))?;
    Ok(destination)
}

#[derive(Debug)]
struct Module {
    ptx: String,
    /// For cargo, one line each.
    instructions: Vec<String>,
}

fn compile(compiler: &mut Compiler, source: &Path, options: &Options) -> Result<Module, String> {
    let build = compiler.build(source, options).map_err(|error| error.to_string())?;
    let messages: String = build.diagnostics.iter().map(|diagnostic| describe(compiler, diagnostic)).collect();
    let ptx = build.ptx.ok_or_else(|| format!("could not compile {}\n{}", source.display(), messages.trim_end()))?;
    let mut instructions = Vec::new();
    for input in compiler.inputs(source, options).map_err(|error| error.to_string())? {
        if input.to_string_lossy().contains('\n') {
            return Err(format!("cargo cannot watch {input:?}, which has a line break in its path"));
        }
        instructions.push(format!("rerun-if-changed={}", input.display()));
    }
    instructions.extend(messages.lines().map(|line| format!("warning={line}")));
    Ok(Module { ptx: ptx.text, instructions })
}

fn describe(compiler: &Compiler, diagnostic: &Diagnostic) -> String {
    let severity = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    };
    let Diagnostic { code, message, at, notes, .. } = diagnostic;
    let notes = notes.iter().map(|note| format!("  {}: {}\n", position(compiler, &note.at), note.message));
    format!("{}: {severity}[{}]: {message}\n{}", position(compiler, at), code.name(), notes.collect::<String>())
}

fn position(compiler: &Compiler, at: &Span) -> String {
    let index = LineIndex::new(&compiler.text(&at.path).unwrap_or_default());
    match index.try_line_col(at.start.into()).and_then(|bytes| index.to_wide(WideEncoding::Utf32, bytes)) {
        Some(point) => format!("{}:{}:{}", at.path.display(), point.line + 1, point.col + 1),
        None => at.path.display().to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::normalise;

    fn compiled(files: &[(&str, &str)]) -> Result<Module, String> {
        let mut compiler = Compiler::new();
        files.iter().for_each(|(path, text)| compiler.set_text(path.as_ref(), Some(text)));
        compile(&mut compiler, files[0].0.as_ref(), &Options::default())
    }

    fn shown(path: &str) -> String {
        normalise(path.as_ref()).display().to_string()
    }

    #[test]
    fn cargo_watches_the_users_files_and_no_built_in_header() {
        let source =
            "#include <cuda_fp16.h>\n#include \"sé ven.h\"\nextern \"C\" __global__ void k(int* p) { *p = N; }";
        let mut module = compiled(&[("k.cu", source), ("sé ven.h", "#define N 7\n")]).unwrap();
        assert!(module.ptx.contains(".entry k("));
        module.instructions.sort();
        assert_eq!(module.instructions, ["k.cu", "sé ven.h"].map(|path| format!("rerun-if-changed={}", shown(path))));
    }

    #[test]
    fn an_error_names_its_line_and_column() {
        let error = compiled(&[("k.cu", "__global__ void k(int* p) {\r\n  /* é */ *p = missing;\r\n}")]).unwrap_err();
        assert!(error.starts_with(&format!("could not compile k.cu\n{}:2:16: error[", shown("k.cu"))), "{error}");
    }

    #[test]
    fn unsupported_code_makes_no_module() {
        let source = "#include <cub/cub.cuh>\n__global__ void k(int* p) { *p = cub::LaneId(); }";
        assert!(compiled(&[("k.cu", source)]).unwrap_err().contains("note[unsupported-library]"));
    }

    #[test]
    fn a_warning_goes_to_cargo() {
        let module = compiled(&[("k.cu", "__global__ void k() { if (threadIdx.x < 5) __syncthreads(); }")]).unwrap();
        let start = format!("warning={}:1:", shown("k.cu"));
        assert!(module.instructions.iter().any(|line| line.starts_with(&start) && line.contains("warning[sync-")));
    }

    #[test]
    fn a_path_cannot_become_an_instruction() {
        assert!(compiled(&[("a\ncargo::rustc-cfg=b.cu", "")]).unwrap_err().contains("has a line break in its path"));
    }
}
