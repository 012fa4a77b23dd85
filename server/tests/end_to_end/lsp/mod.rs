//! The language server, over a real connection to the binary.

mod basics;
mod burst;
pub mod editor;
mod fixes;
mod insight;
mod llvm;
mod malformed;
mod navigation;
mod outline;
mod preview;
mod projects;
mod protocol;
#[cfg(unix)]
mod tools;
mod zig;
