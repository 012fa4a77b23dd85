//! Checks a document, and puts what is found in LSP's terms.

mod actions;
mod board;

use std::path::{Path, PathBuf};

use ptxlens_analysis::{self as analysis, Code, Report, Severity};
use tower_lsp_server::ls_types::*;

use super::query::Query;
use super::workspace::Subject;
use crate::Failure;
use crate::language::Joining;

pub(super) use actions::{SET_TARGET_COMMAND, actions, set_target};
pub(super) use board::Board;

/// What checking one document gave.
#[derive(Default)]
pub(super) struct Check {
    /// In itself, and in the files that it includes.
    found: Vec<(PathBuf, Diagnostic)>,
    inputs: Vec<PathBuf>,
}

impl Check {
    pub fn failed(path: &Path, severity: DiagnosticSeverity, message: String) -> Self {
        Self { found: vec![at_top(path, severity, message)], inputs: Vec::new() }
    }
}

fn at_top(path: &Path, severity: DiagnosticSeverity, message: String) -> (PathBuf, Diagnostic) {
    (
        path.into(),
        Diagnostic { severity: Some(severity), source: Some("ptxlens".into()), message, ..Default::default() },
    )
}

pub(super) fn check(query: &Query, path: &Path) -> Result<Check, Failure> {
    let subject = query.subject_at(path)?;
    if query.is_for_host(&subject) {
        // An edit to any of these may give it a kernel.
        return Ok(Check { found: Vec::new(), inputs: query.compiler.inputs(&subject.unit).unwrap_or_default() });
    }
    let reports = match reports(query, &subject) {
        Err(analysis::Error::UnknownLanguage(_)) => return Ok(Check::default()),
        checked => checked?,
    };
    let (subject, reports) = as_fragment(query, &subject, &reports).unwrap_or((subject, reports));
    let warnings =
        subject.warnings.iter().map(|warning| at_top(path, DiagnosticSeverity::INFORMATION, warning.clone()));
    let found = reports.iter().map(|report| (report.at.path.to_path_buf(), diagnostic(query, &subject, report)));
    Ok(Check { found: warnings.chain(found).collect(), inputs: query.compiler.inputs(&subject.unit)? })
}

/// A source that lacks declarations may be a piece of another, which includes it as if it were a header.
fn as_fragment(query: &Query, alone: &Subject, found: &[Report]) -> Option<(Subject, Vec<Report>)> {
    let undeclared = |all: &[Report]| all.iter().filter(|each| each.code == Code::TypeUndeclared).count();
    let can_be_piece = alone.path == alone.unit.path && alone.language().joining == Joining::Included;
    let includers = (can_be_piece && undeclared(found) > 0).then(|| query.likely_includers(&alone.path))?;
    let within = query.subject_within(&alone.path, includers.first()?)?;
    reports(query, &within).ok().filter(|fewer| undeclared(fewer) < undeclared(found)).map(|fewer| (within, fewer))
}

/// Of the unit that a header is read in, only the header's own are wanted, and hints only for files that are open.
fn reports(query: &Query, subject: &Subject) -> Result<Vec<Report>, analysis::Error> {
    let mut reports = query.compiler.reports(&subject.unit)?;
    let hints = query.compiler.hints(&subject.unit)?.into_iter();
    reports.extend(hints.filter(|hint| query.state.documents.contains_key(&*hint.at.path)));
    reports.retain(|report| subject.path == subject.unit.path || *report.at.path == *subject.path);
    Ok(reports)
}

pub(super) fn pull(query: &Query, uri: &Uri) -> DocumentDiagnosticReportResult {
    let path = query.state.path_of(uri);
    let check = check(query, &path)
        .unwrap_or_else(|failure| Check::failed(&path, DiagnosticSeverity::ERROR, failure.to_string()));
    let items = check.found.into_iter().filter(|found| found.0 == path).map(|found| found.1).collect();
    let full_document_diagnostic_report = FullDocumentDiagnosticReport { result_id: None, items };
    let report = RelatedFullDocumentDiagnosticReport { related_documents: None, full_document_diagnostic_report };
    DocumentDiagnosticReport::Full(report).into()
}

/// Whether the report is about a target that the user never chose.
fn is_about_default_target(subject: &Subject, report: &Report) -> bool {
    report.code.family() == "target" && !subject.has_arch
}

fn diagnostic(query: &Query, subject: &Subject, report: &Report) -> Diagnostic {
    let (severity, hint) = match report.severity {
        _ if is_about_default_target(subject, report) => {
            (DiagnosticSeverity::INFORMATION, "; no target is configured, so set `arch` in ptxlens.toml")
        }
        Severity::Error => (DiagnosticSeverity::ERROR, ""),
        Severity::Warning => (DiagnosticSeverity::WARNING, ""),
        Severity::Note if report.code.family() == "perf" => (DiagnosticSeverity::HINT, ""),
        Severity::Note => (DiagnosticSeverity::INFORMATION, ""),
    };
    let related = report.notes.iter().filter_map(|note| {
        Some(DiagnosticRelatedInformation { location: query.location(&note.at)?, message: note.message.clone() })
    });
    Diagnostic {
        related_information: Some(related.collect()),
        range: query.range(&report.at),
        severity: Some(severity),
        code: Some(NumberOrString::String(report.code.name().into())),
        source: Some("ptxlens".into()),
        message: format!("{}{hint}", report.message),
        ..Default::default()
    }
}
