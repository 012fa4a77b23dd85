//! Runs the [`cases`]. A diagnostic that no comment claims fails a case, and so does one that is left after its fix.

mod cases;

use std::path::Path;
use std::process::ExitCode;

use cases::Case;
use libtest_mimic::{Arguments, Failed, Trial};
use ptxlens_analysis::{Compiler, Options, Report, Severity, parse_arch, parse_version};

fn main() -> ExitCode {
    let cases = cases::all(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rules"));
    let trials = cases.into_iter().map(|case| Trial::test(case.name.clone(), move || run(&case)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn check(case: &Case, code: &str) -> Vec<Report> {
    let mut options = Options::default();
    for flag in case.flags().chunks(2) {
        match flag {
            ["--arch", arch] => options.arch = parse_arch(arch).unwrap(),
            ["--ptx-version", version] => options.ptx_version = Some(parse_version(version).unwrap()),
            other => panic!("the cases have no flag {other:?}"),
        }
    }
    let (mut compiler, path) = (Compiler::new(), Path::new(case.file_name));
    compiler.set_text(path, Some(code));
    compiler.reports(path, &options).unwrap()
}

fn run(case: &Case) -> Result<(), Failed> {
    let reports = check(case, &case.code);
    let mut unclaimed: Vec<&Report> = reports.iter().collect();
    let line_of = |report: &Report| case.code[..report.at.start as usize].matches('\n').count();
    let text_of = |report: &Report| &case.code[report.at.start as usize..report.at.end as usize];
    let mut problems = Vec::new();
    for (line, claim) in case.claims() {
        let (code, range) = (claim.split_whitespace().next(), claim.split('`').nth(1));
        let found = unclaimed.iter().position(|report| {
            (line_of(report), Some(report.code.name())) == (line, code)
                && !claim.contains(if report.severity == Severity::Error { " warning" } else { " error" })
                && range.is_none_or(|range| range == text_of(report))
                && report.fixes.is_empty() != claim.ends_with(" fix")
        });
        match found {
            Some(index) => _ = unclaimed.remove(index),
            None => problems.push(format!("line {}: no {}", line + 1, claim.trim())),
        }
    }
    problems.extend(unclaimed.into_iter().map(|report| {
        let fix = if report.fixes.is_empty() { "" } else { " fix" };
        format!("line {}: {} `{}`{fix}: {}", line_of(report) + 1, report.code.name(), text_of(report), report.message)
    }));
    let mut edits: Vec<_> =
        reports.iter().filter_map(|report| report.fixes.first()).flat_map(|fix| &fix.edits).collect();
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.at.start));
    edits.dedup();
    if !edits.is_empty() {
        let mut mended = case.code.clone();
        edits.iter().for_each(|edit| mended.replace_range(edit.at.start as usize..edit.at.end as usize, &edit.text));
        let (left, unfixed) = (check(case, &mended), reports.iter().filter(|report| report.fixes.is_empty()).count());
        problems.extend((left.len() != unfixed).then(|| format!("after the fixes:\n{mended}{left:#?}")));
    }
    if problems.is_empty() { Ok(()) } else { Err(problems.join("\n").into()) }
}
