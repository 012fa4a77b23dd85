//! Settings, from flags, the editor, `ptxlens.toml` or `compile_commands.json`, and the options that they add up to.
//!
//! It is a part of the `ptxlens` program, and has no stable API.

mod command_line;
mod compile_commands;
mod configuration;
mod keys;
mod paths;

pub use command_line::{DEBUG_MACRO, LAMBDA_MACRO, PER_THREAD_MACRO, host_flags, split};
pub use compile_commands::FILE_NAME as COMMANDS_FILE;
pub use configuration::{Configuration, PROJECT_FILE, Source, native_host_abi, project_file};
pub use keys::{Backend, Host, Settings, parse_module, parse_standard};
pub use paths::read_text;

/// Bad usage, or a failure to read or write, in words for the user.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;
