//! Keeps `ptxlens.schema.json` true. With `PTXLENS_RECORD=1` the test writes it.

use std::collections::BTreeMap;

use ptxlens_analysis::editor::targets;
use ptxlens_analysis::{Code, Levels, Severity};
use ptxlens_settings::Settings;
use serde_json::{Value, json};

fn levels() -> Value {
    let choices = [
        ("allow", None),
        ("note", Some(Severity::Note)),
        ("warning", Some(Severity::Warning)),
        ("error", Some(Severity::Error)),
    ];
    let level = |name: &'static str, description: String| {
        let allowed = choices.iter().filter(|choice| Levels::default().set(name, choice.1).is_ok());
        (name, json!({"description": description, "enum": allowed.map(|choice| choice.0).collect::<Vec<_>>()}))
    };
    let both = |code: &Code| {
        [level(code.family(), format!("Every `{}` code.", code.family())), level(code.name(), code.summary().into())]
    };
    json!(Code::ALL.iter().flat_map(both).collect::<BTreeMap<_, _>>())
}

fn schema() -> Value {
    let names = targets().map(|target| target.0.to_string());
    let arches: Vec<String> =
        names.chain(targets().map(|target| target.0.to_string().replace("sm_", "compute_"))).collect();
    let list = |description| json!({"description": description, "type": "array", "items": {"type": "string"}});
    let switch = |default, description| json!({"description": description, "type": "boolean", "default": default});
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "ptxlens.toml",
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "arch": {"description": "The target.", "enum": arches, "default": "sm_80"},
            "ptx-version": {
                "description": "The `.version` to write. By default it is the lowest that the target and the code allow.",
                "type": "string",
                "pattern": "^[0-9]\\.[0-9]$",
            },
            "host-abi": {"description": "The host whose data model the kernels share.", "enum": ["linux", "windows"]},
            "include": list("Folders to search for included files, relative to this file."),
            "pre-include": list("Headers to read ahead of each file, relative to this file or to an include folder."),
            "modules": {
                "description": "The modules that Zig code imports by name, each with its first file, relative to this file.",
                "type": "object",
                "additionalProperties": {"type": "string"},
            },
            "define": list("Macros to define, each as NAME or NAME=VALUE."),
            "undefine": list("Macros to undefine."),
            "std": {"description": "The C++ standard.", "enum": ["c++11", "c++14", "c++17", "c++20"], "default": "c++17"},
            "fast-math": switch(false, "Approximate math functions and division, and flush float subnormals to zero."),
            "ftz": {"description": "Flush float subnormals to zero. By default, only with fast-math.", "type": "boolean"},
            "prec-div": {"description": "Round float division correctly. By default, unless with fast-math.", "type": "boolean"},
            "prec-sqrt": {"description": "Round float square roots correctly. By default, unless with fast-math.", "type": "boolean"},
            "fmad": switch(true, "Fuse multiplications and additions."),
            "relaxed-constexpr": switch(false, "Let device code call constexpr host functions."),
            "rdc": switch(false, "Emit visible device functions, and allow undefined ones."),
            "lineinfo": switch(false, "Write .file and .loc directives."),
            "backend": {
                "description": "Which compiler makes the PTX. `auto` is the native one, and nvcc, zig or llc for what that does not cover.",
                "enum": ["auto", "native", "vendor"],
                "default": "auto",
            },
            "compile-commands": {
                "description": "A compile_commands.json or its folder, relative to this file. By default the nearest is used.",
                "type": "string",
            },
            "levels": {
                "description": "The severity of a code, or of a family of codes.",
                "type": "object",
                "additionalProperties": false,
                "properties": levels(),
            },
        },
    })
}

#[test]
fn the_schema_has_the_keys_that_are_read_and_is_up_to_date() {
    let refusal = serde_json::from_value::<Settings>(json!({"?": 0})).unwrap_err().to_string();
    let mut read: Vec<&str> = refusal.split('`').skip(3).step_by(2).collect();
    read.sort_unstable();
    let schema = schema();
    assert_eq!(read, schema["properties"].as_object().unwrap().keys().collect::<Vec<_>>());

    let (path, text) = (concat!(env!("CARGO_MANIFEST_DIR"), "/ptxlens.schema.json"), format!("{schema:#}\n"));
    if std::env::var_os("PTXLENS_RECORD").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().lines().eq(text.lines()), "run the test with PTXLENS_RECORD=1");
}
