//! Tests that run the `ptxlens` binary as a user or an editor does.

mod abi;
mod cli;
mod codegen;
mod depfile;
mod doctor;
mod explain;
mod fixes;
mod folders;
mod levels;
#[cfg(target_os = "linux")]
mod limits;
mod lsp;
mod nvcc_flags;
mod project;
mod saved_files;
mod schema;
mod targets;
#[cfg(unix)]
mod vendors;
