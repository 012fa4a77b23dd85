//! `ptxlens check`

use ptxlens_analysis::Severity;
use ptxlens_settings::Settings;

use super::arguments::{Check, Format};
use super::fix::Mender;
use super::json::Record;
use super::survey::{Finding, Survey};
use super::{Status, human, print, report_failure, sarif, shown};
use crate::Failure;
use crate::sources::Sources;

pub(super) fn run(arguments: &Check, settings: &Settings) -> Result<Status, Failure> {
    let survey = Survey::new(&arguments.paths, settings, arguments.targets())?;
    let mut status = if arguments.fix { fix(&survey) } else { Status::Clean };
    let names_targets = arguments.targets().len() > 1;
    let (mut files, mut all, mut records) = (0, Vec::new(), Vec::new());
    let passed_over = survey.run(|checked| {
        files += 1;
        status = checked.failures.into_iter().map(report_failure).fold(status, Status::max);
        let mut sources = Sources::new(&checked.compiler);
        let findings = checked.findings.iter().map(|Finding { report, targets }| (report, &targets[..]));
        match arguments.format {
            Format::Human if names_targets => human::reports(&mut sources, findings),
            Format::Human => human::reports(&mut sources, findings.map(|(report, _)| (report, &[][..]))),
            _ => records.extend(findings.map(|(report, targets)| Record::new(&mut sources, report, targets))),
        }
        all.extend(checked.findings.into_iter().map(|finding| finding.report));
    });
    for header in passed_over {
        let name = shown(header);
        human::note(&format!(
            "{} was not checked: nothing here includes it, and it does not compile by itself; name it to see why",
            name.display()
        ));
    }
    match arguments.format {
        Format::Human if status == Status::Clean || !all.is_empty() => human::summary(files, &all),
        Format::Human => {}
        Format::Json => print(&format!("{}\n", serde_json::to_string_pretty(&records)?))?,
        Format::Sarif => print(&format!("{:#}\n", sarif::log(&records, status.or_bug(&all) == Status::Clean)))?,
    }
    let is_faulty = match all.iter().map(|report| report.severity).max() {
        Some(Severity::Error) => true,
        Some(Severity::Warning) if arguments.deny_warnings => {
            human::error("there are warnings, and `--deny-warnings` is given");
            true
        }
        _ => false,
    };
    Ok(status.max(if is_faulty { Status::FaultyCode } else { Status::Clean }).or_bug(&all))
}

/// Nothing is written until every file is checked, so a header that several include is mended once.
fn fix(survey: &Survey<'_>) -> Status {
    let mut mender = Mender::default();
    survey.run(|checked| {
        for fix in checked.findings.iter().flat_map(|finding| &finding.report.fixes) {
            mender.add(&checked.compiler, fix);
        }
    });
    let mut status = Status::Clean;
    for (path, outcome) in mender.write() {
        match outcome {
            Ok(count) => {
                human::note(&format!("applied {} to {}", human::counted(count, "fix"), shown(&path).display()))
            }
            Err(failure) => status = report_failure(failure),
        }
    }
    status
}
