//! A temporary folder to run `ptxlens` in.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Project {
    folder: TempDir,
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Its standard output, once it is seen to have ended with `status`.
    #[track_caller]
    pub fn expect(self, status: i32) -> String {
        assert_eq!(self.status, status, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn expect_message(self, status: i32, message: &str) {
        assert!(self.stderr.contains(message), "no `{message}` in:\n{}", self.stderr);
        self.expect(status);
    }
}

impl From<&mut Command> for Run {
    fn from(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().expect("it was not killed"), stdout, stderr }
    }
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        dunce::canonicalize(&self.folder).unwrap().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// A child copies the script, since a file that this process had open for writing could not be run while another test
    /// forks.
    #[cfg(unix)]
    pub fn install(&self, name: &str, script: &str) {
        let draft = format!("{name}.draft");
        self.write(&draft, script);
        assert!(Command::new("install").arg(self.path(&draft)).arg(self.path(name)).status().unwrap().success());
    }

    pub fn read(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.path(name)).ok()
    }

    /// `arguments` are split at spaces. The only tools that it can find are those in the project's `bin`.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ptxlens"));
        command.args(arguments.split_whitespace()).current_dir(self.path("")).env("PATH", self.path("bin"));
        for variable in ["CUDA_HOME", "CUDA_PATH", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX"] {
            command.env_remove(variable);
        }
        for tool in ["NVCC", "PTXAS", "NVDISASM", "ZIG", "LLC"] {
            command.env_remove(format!("PTXLENS_{tool}"));
        }
        command.env("HOME", self.path("home")).env("NO_COLOR", "1");
        command
    }

    /// What `check` finds, each as the given fields of its JSON with spaces between them.
    #[track_caller]
    pub fn findings(&self, arguments: &str, fields: &[&str]) -> Vec<String> {
        let run = self.run(&format!("check --format json {arguments}"));
        assert!(run.status < 2, "{}", run.stderr);
        let show = |found: &Value| {
            let values =
                fields.iter().map(|&field| found[field].as_str().map_or(found[field].to_string(), String::from));
            values.collect::<Vec<_>>().join(" ").replace('\\', "/").replace('"', "")
        };
        serde_json::from_str::<Vec<Value>>(&run.stdout).unwrap().iter().map(show).collect()
    }

    pub fn run(&self, arguments: &str) -> Run {
        (&mut self.command(arguments)).into()
    }
}
