//! What becomes of one file.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use ptxlens_suites::compiler::load;
use ptxlens_suites::projects::Project;
use ptxlens_suites::{interface, toolkit};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// With nvcc's kernels and variables, and ptxas accepts it.
    Built,
    /// It does not count. This is nvcc's first complaint.
    Refused(String),
    Unsupported,
    FalseError,
    /// The lines of the two interfaces that the other lacks.
    Mismatch(Vec<String>),
    Rejected(String),
    Crashed(String),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub severity: String,
    pub code: String,
    pub message: String,
    pub place: String,
}

pub struct Verdict {
    pub file: String,
    /// As nvcc has them.
    pub kernels: usize,
    pub outcome: Outcome,
    pub findings: Vec<Finding>,
}

fn interface_of(ptx: &str) -> Result<BTreeSet<String>> {
    Ok(interface::describe(&load(&interface::without_code(ptx))?).lines().map(str::to_owned).collect())
}

/// A note about a library stands for the later ones in its file, which it lists.
fn findings(project: &Project, json: &Value) -> Vec<Finding> {
    let text = |json: &Value, key: &str| json[key].as_str().unwrap_or_default().to_owned();
    let is_like = |note: &&Value| {
        json["code"] == "unsupported-library"
            && !text(note, "message").starts_with("in `")
            && !text(note, "message").starts_with("in the macro")
    };
    let finding = |each: &Value| {
        let place = format!("{}:{}", project.shown(Path::new(&text(each, "file"))), each["line"]);
        Finding { severity: text(json, "severity"), code: text(json, "code"), message: text(each, "message"), place }
    };
    std::iter::once(json).chain(json["notes"].as_array().into_iter().flatten().filter(is_like)).map(finding).collect()
}

fn first_complaint(text: &str) -> String {
    let mut lines = text.lines();
    lines.clone().find(|line| line.contains("error") || line.contains("panic")).or(lines.next()).unwrap_or("").into()
}

pub fn judge(ptxlens: &Path, project: &Project, file: &Path) -> Result<Verdict> {
    let mut verdict = Verdict { file: project.shown(file), kernels: 0, outcome: Outcome::Built, findings: Vec::new() };
    let refused =
        |complaint: String, verdict| Verdict { outcome: Outcome::Refused(first_complaint(&complaint)), ..verdict };
    let reference = match project.nvcc(file)? {
        Ok(ptx) => ptx,
        Err(complaint) => return Ok(refused(complaint, verdict)),
    };
    let theirs = interface_of(&reference)?;
    verdict.kernels = theirs.iter().filter(|line| line.starts_with("kernel ")).count();
    let run = |arguments: &[&str]| {
        Command::new(ptxlens).args(arguments).args(&project.options).arg(file).current_dir(&project.root).output()
    };
    let (checked, built) = (run(&["check", "--format", "json"])?, run(&["build", "--backend", "native", "-o", "-"])?);
    if let Some(crashed) = [&checked, &built].into_iter().find(|output| !matches!(output.status.code(), Some(0 | 1))) {
        let complaint = format!("{}: {}", crashed.status, first_complaint(&String::from_utf8_lossy(&crashed.stderr)));
        return Ok(Verdict { outcome: Outcome::Crashed(complaint), ..verdict });
    }
    let listed: Vec<Value> = serde_json::from_slice(&checked.stdout)?;
    verdict.findings = listed.iter().flat_map(|json| findings(project, json)).collect();
    let has_error = verdict.findings.iter().any(|finding| finding.severity == "error");
    // `nvcc -ptx` stops before ptxas, which may well agree with an error.
    if has_error && let Err(complaint) = toolkit::quick_assembly(&reference)? {
        return Ok(refused(complaint, verdict));
    }
    verdict.outcome = match built.status.success() {
        _ if has_error || String::from_utf8_lossy(&built.stderr).contains("\nerror[") => Outcome::FalseError,
        false => Outcome::Unsupported,
        true => compare(&String::from_utf8(built.stdout)?, &theirs)?,
    };
    Ok(verdict)
}

fn compare(ptx: &str, theirs: &BTreeSet<String>) -> Result<Outcome> {
    let ours = interface_of(ptx)?;
    if ours != *theirs {
        let missing = theirs.difference(&ours).map(|line| format!("only nvcc:    {line}"));
        let extra = ours.difference(theirs).map(|line| format!("only ptxlens: {line}"));
        return Ok(Outcome::Mismatch(missing.chain(extra).collect()));
    }
    Ok(toolkit::quick_assembly(ptx)?.map_or_else(|text| Outcome::Rejected(first_complaint(&text)), |()| Outcome::Built))
}
