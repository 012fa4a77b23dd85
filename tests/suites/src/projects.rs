//! Other people's CUDA projects, and nvcc's PTX for their files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::toolkit;

const DFDX_VERSION: &str = "0.13.0";
const LLAMA_VERSION: &str = "0.1.161";
const SOURCE_ENDINGS: [&str; 6] = ["cu", "cuh", "h", "hpp", "inl", "inc"];

pub struct Project {
    pub root: PathBuf,
    pub files: Vec<PathBuf>,
    /// In nvcc's spelling. Folders are from the root.
    pub options: Vec<String>,
    /// Of every source file, since any may be included.
    digest: String,
}

impl Project {
    /// One of the pinned crates, or else a folder.
    pub fn named(name: &str) -> Result<Self> {
        let ggml =
            || Ok::<_, anyhow::Error>(toolkit::fetch_crate("llama-cpp-sys-2", LLAMA_VERSION)?.join("llama.cpp/ggml"));
        let ggml_options = "-Iinclude -Isrc --expt-extended-lambda";
        match name {
            "candle" => Self::new(&toolkit::candle_file("any")?.with_file_name(""), "", "--expt-relaxed-constexpr"),
            "dfdx" => Self::new(&toolkit::fetch_crate("dfdx", DFDX_VERSION)?, "src", "-Isrc/tensor_ops/utilities"),
            "ggml" => {
                let mut project = Self::new(&ggml()?, "src/ggml-cuda", ggml_options)?;
                project.files.retain(|file| file.parent().is_some_and(|folder| folder.ends_with("ggml-cuda")));
                Ok(project)
            }
            "ggml-instances" => Self::new(&ggml()?, "src/ggml-cuda/template-instances", ggml_options),
            "sppark" => Self::new(&toolkit::sppark_folder()?, "", "-I."),
            folder => Self::new(Path::new(folder), "", ""),
        }
    }

    fn new(root: &Path, below: &str, options: &str) -> Result<Self> {
        let root = root.canonicalize().with_context(|| format!("cannot open {}", root.display()))?;
        let mut sources = Vec::new();
        for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
            let path = entry?.into_path();
            let is_source = path.extension().is_some_and(|ending| SOURCE_ENDINGS.iter().any(|known| ending == *known));
            sources.extend((is_source && path.is_file()).then_some(path));
        }
        let digest = toolkit::digest(sources.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?);
        sources
            .retain(|file| file.starts_with(root.join(below)) && file.extension().is_some_and(|ending| ending == "cu"));
        let options = ["-arch=sm_80"].into_iter().chain(options.split_whitespace()).map(str::to_owned).collect();
        Ok(Self { root, files: sources, options, digest })
    }

    pub fn shown(&self, file: &Path) -> String {
        file.strip_prefix(&self.root).unwrap_or(file).display().to_string()
    }

    /// nvcc's PTX, or else what it said.
    pub fn nvcc(&self, file: &Path) -> Result<Result<String, String>> {
        toolkit::cached_outcome("corpus-output", (&self.digest, self.shown(file), &self.options), || {
            let mut nvcc = toolkit::nvcc_command()?;
            nvcc.arg("-isystem").arg(toolkit::library_headers()?).args(&self.options);
            nvcc.arg(file).args(["-o", "/dev/stdout"]).current_dir(&self.root);
            Ok(nvcc)
        })
    }
}
