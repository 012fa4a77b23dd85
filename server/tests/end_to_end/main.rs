//! Tests that run the `ptxlens` binary as a user or an editor does.

mod cli;
mod codegen;
mod lsp;
mod project;
