//! What holds of a settings file, whatever is in it.

use ptxlens_settings::{COMMANDS_FILE, PROJECT_FILE, Settings};
use serde_json::json;
use tempfile::TempDir;

use crate::Document;

const KERNEL: &str = "#ifndef N\n#define N 1\n#endif\n__global__ void k(float *p) { p[N] = 1 / p[0] + p[1] * p[2]; }";

/// Tries `text` as each settings file, and as a compile command. It is refused with a reason, or its options compile.
pub fn check(text: &str) {
    let command = json!([{"directory": ".", "file": "k.cu", "command": text}]).to_string();
    let folder = TempDir::new().expect("the folder can be made");
    let source = folder.path().join("k.cu");
    for (name, contents) in [(PROJECT_FILE, text), (COMMANDS_FILE, text), (COMMANDS_FILE, &command)] {
        let path = folder.path().join(name);
        std::fs::write(&path, contents).expect("the file can be written");
        match Settings::configure(&source, true, &[]) {
            Ok(configured) if configured.origins.is_empty() => {}
            Ok(configured) => _ = Document::new(source.clone(), configured.options).examine(KERNEL, 0),
            Err(failure) => {
                assert!(failure.to_string().contains("in ") || failure.to_string().contains("cannot read"), "{failure}")
            }
        }
        std::fs::remove_file(path).expect("the file can be removed");
    }
}
