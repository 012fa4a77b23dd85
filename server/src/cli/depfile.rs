//! The rules that tell Make and Ninja what each module was built from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::shown;
use crate::Failure;
use crate::output::write_module;

pub(super) struct Rule {
    pub module: PathBuf,
    pub inputs: Vec<PathBuf>,
}

pub(super) fn write(path: &Path, rules: &[Rule]) -> Result<(), Failure> {
    let mut text = String::new();
    let mut all_inputs = BTreeSet::new();
    for rule in rules {
        if same_file::is_same_file(&rule.module, path).unwrap_or(false) {
            return Err(format!("{} is the module, so it cannot be the depfile too", path.display()).into());
        }
        let inputs = rule.inputs.iter().map(|input| escaped(&shown(input))).collect::<Result<BTreeSet<_>, _>>()?;
        text += &format!("{}:", escaped(&rule.module)?);
        text.extend(inputs.iter().map(|input| format!(" {input}")));
        text.push('\n');
        all_inputs.extend(inputs);
    }
    // Without a rule of its own, a header that is deleted would stop Make.
    text.extend(all_inputs.iter().map(|input| format!("{input}:\n")));
    write_module(path, &text, &rules.iter().flat_map(|rule| rule.inputs.clone()).collect::<Vec<_>>())
}

fn escaped(path: &Path) -> Result<String, Failure> {
    let refuse = || format!("{path:?} cannot be written in a depfile, where Make would read it as something else");
    let mut text = String::new();
    for character in path.to_str().ok_or_else(refuse)?.chars() {
        match character {
            '\\' if cfg!(windows) => text.push('/'),
            ':' if cfg!(windows) => text.push(':'),
            ' ' | '#' | ':' => text.extend(['\\', character]),
            '$' => text += "$$",
            _ if character.is_control() || "\\;=|%*?[".contains(character) => return Err(refuse().into()),
            _ => text.push(character),
        }
    }
    Ok(text)
}
