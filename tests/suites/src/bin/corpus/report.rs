//! The verdicts as text.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::verdict::{Finding, Outcome, Verdict};

const MOST_LISTED: usize = 40;
const MOST_DIFFERENCES: usize = 4;

pub fn line(verdict: &Verdict) -> String {
    let (word, detail) = match &verdict.outcome {
        Outcome::Built => ("built", String::new()),
        Outcome::Unsupported => ("unsupported", String::new()),
        Outcome::FalseError => ("FALSE ERROR", String::new()),
        Outcome::Refused(complaint) => ("nvcc refuses", format!(": {complaint}")),
        Outcome::Rejected(complaint) => ("PTXAS REJECTS", format!(": {complaint}")),
        Outcome::Crashed(complaint) => ("CRASHED", format!(": {complaint}")),
        Outcome::Mismatch(lines) => {
            // Those of one compiler come first.
            let shown = lines.iter().step_by(lines.len().div_ceil(MOST_DIFFERENCES));
            (
                "MISMATCH",
                format!(", {} lines", lines.len()) + &shown.map(|line| format!("\n    {line}")).collect::<String>(),
            )
        }
    };
    format!("{word:<14}{:>5}  {}{detail}", verdict.kernels, verdict.file)
}

pub fn summary(all: &[Verdict]) -> String {
    let accepted: Vec<&Verdict> = all.iter().filter(|each| !matches!(each.outcome, Outcome::Refused(_))).collect();
    let count = |is_meant: fn(&Verdict) -> bool| accepted.iter().filter(|each| is_meant(each)).count();
    let built = || accepted.iter().filter(|each| each.outcome == Outcome::Built);
    let kernels = |verdicts: &mut dyn Iterator<Item = &&Verdict>| verdicts.map(|each| each.kernels).sum::<usize>();
    let rows = [
        ("Files that nvcc accepts", format!("{} of {}", accepted.len(), all.len())),
        ("Files built", format!("{} of {}", built().count(), accepted.len())),
        (
            "Files with kernels built",
            format!("{} of {}", built().filter(|each| each.kernels > 0).count(), count(|each| each.kernels > 0)),
        ),
        ("Kernels built", format!("{} of {}", kernels(&mut built()), kernels(&mut accepted.iter()))),
        ("Unsupported", count(|each| each.outcome == Outcome::Unsupported).to_string()),
        ("Name or layout mismatches", count(|each| matches!(each.outcome, Outcome::Mismatch(_))).to_string()),
        ("Rejected by ptxas", count(|each| matches!(each.outcome, Outcome::Rejected(_))).to_string()),
        ("With false errors", count(|each| each.outcome == Outcome::FalseError).to_string()),
        ("Crashes", count(|each| matches!(each.outcome, Outcome::Crashed(_))).to_string()),
    ];
    let mut text: String = rows.iter().map(|(label, value)| format!("{label:<28}{value}\n")).collect();
    let whole = |finding: &Finding| format!("{}: {}", finding.code, finding.message);
    text += &ranking("False errors", &accepted, |_, finding| (finding.severity == "error").then(|| whole(finding)));
    text += &ranking("Warnings", &accepted, |_, finding| (finding.severity == "warning").then(|| finding.code.clone()));
    text + &ranking("Unsupported, by the kernels of the files that it stops", &accepted, |verdict, finding| {
        (verdict.outcome != Outcome::Built && finding.code.starts_with("unsupported")).then(|| whole(finding))
    })
}

fn ranking(title: &str, verdicts: &[&Verdict], key: impl Fn(&Verdict, &Finding) -> Option<String>) -> String {
    let mut groups: BTreeMap<String, (BTreeMap<&str, usize>, BTreeSet<&str>)> = BTreeMap::new();
    for verdict in verdicts {
        for (key, finding) in verdict.findings.iter().filter_map(|finding| Some((key(verdict, finding)?, finding))) {
            let (files, places) = groups.entry(key).or_default();
            files.insert(&verdict.file, verdict.kernels);
            places.insert(&finding.place);
        }
    }
    let mut rows =
        Vec::from_iter(groups.iter().map(|(key, (files, places))| (files.values().sum::<usize>(), files, key, places)));
    rows.sort_by_key(|row| Reverse((row.0, row.1.len())));
    let mut text = if rows.is_empty() { String::new() } else { format!("\n{title}\nkernels  files places\n") };
    for (kernels, files, key, places) in rows.iter().take(MOST_LISTED) {
        _ = writeln!(
            text,
            "{kernels:>7}{:>7}{:>7}  {key} ({})",
            files.len(),
            places.len(),
            places.first().unwrap_or(&"")
        );
    }
    text + &rows.len().checked_sub(MOST_LISTED + 1).map_or(String::new(), |rest| format!("and {} more\n", rest + 1))
}
