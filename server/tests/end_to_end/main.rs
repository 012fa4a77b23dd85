//! Tests that run the `ptxlens` binary as a user or an editor does.

mod cli;
mod codegen;
mod depfile;
mod explain;
mod fixes;
mod folders;
mod levels;
mod lsp;
mod project;
mod targets;
#[cfg(unix)]
mod vendors;
