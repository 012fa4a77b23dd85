//! Diagnostics for programs: ptxlens's own JSON, and SARIF 2.1.0. Columns count characters.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ptxlens_analysis::{Diagnostic, Severity, Span};
use serde::Serialize;
use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use super::shown;
use crate::sources::Sources;

/// What has to be escaped in a part of a URI's path.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Serialize)]
struct Place {
    file: String,
    line: usize,
    column: usize,
}

#[derive(Serialize)]
struct NoteRecord {
    #[serde(flatten)]
    place: Place,
    message: String,
}

#[derive(Serialize)]
pub(super) struct Record {
    #[serde(flatten)]
    place: Place,
    end_line: usize,
    end_column: usize,
    severity: &'static str,
    code: &'static str,
    #[serde(skip)]
    summary: &'static str,
    message: String,
    notes: Vec<NoteRecord>,
    /// No diagnostic has a fix yet.
    fixes: [Value; 0],
}

fn place(sources: &mut Sources<'_>, span: &Span) -> Place {
    let start = sources.point(&span.path, span.start);
    Place { file: shown(&span.path).display().to_string(), line: start.line + 1, column: start.column + 1 }
}

impl Record {
    pub fn new(sources: &mut Sources<'_>, diagnostic: &Diagnostic) -> Self {
        let end = sources.point(&diagnostic.at.path, diagnostic.at.end);
        Self {
            place: place(sources, &diagnostic.at),
            end_line: end.line + 1,
            end_column: end.column + 1,
            severity: match diagnostic.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
                Severity::Note => "note",
            },
            code: diagnostic.code.name(),
            summary: diagnostic.code.summary(),
            message: diagnostic.message.clone(),
            notes: (diagnostic.notes.iter())
                .map(|note| NoteRecord { place: place(sources, &note.at), message: note.message.clone() })
                .collect(),
            fixes: [],
        }
    }
}

fn uri(path: &Path) -> String {
    if let Some(uri) = Uri::from_file_path(path).filter(|_| path.is_absolute()) {
        return uri.as_str().into();
    }
    path.iter()
        .map(|part| utf8_percent_encode(&part.to_string_lossy(), RESERVED).to_string())
        .collect::<Vec<_>>()
        .join("/")
}

fn physical_location(place: &Place) -> Value {
    let artifact = json!({"uri": uri(Path::new(&place.file))});
    json!({"artifactLocation": artifact, "region": {"startLine": place.line, "startColumn": place.column}})
}

/// In SARIF's messages, braces are placeholders and brackets are links.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](")})
}

pub(super) fn sarif(records: &[Record]) -> Value {
    let rules: BTreeMap<_, _> = records.iter().map(|record| (record.code, record.summary)).collect();
    let rules: Vec<_> =
        rules.into_iter().map(|(id, text)| json!({"id": id, "shortDescription": {"text": text}})).collect();
    let result = |record: &Record| {
        let mut location = physical_location(&record.place);
        location["region"]["endLine"] = record.end_line.into();
        location["region"]["endColumn"] = record.end_column.into();
        let related = record.notes.iter().enumerate().map(|(id, note)| {
            json!({"id": id, "physicalLocation": physical_location(&note.place), "message": message(&note.message)})
        });
        json!({
            "ruleId": record.code,
            "level": record.severity,
            "message": message(&record.message),
            "locations": [{"physicalLocation": location}],
            "relatedLocations": related.collect::<Vec<_>>(),
        })
    };
    json!({
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "ptxlens", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": records.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}
