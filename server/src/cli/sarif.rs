//! Reports as SARIF 2.1.0.

use std::collections::BTreeMap;
use std::path::Path;

use ptxlens_analysis::Code;
use serde_json::{Value, json};

use super::json::{Extent, FixRecord, Place, Record, severity_name};
use crate::uris;

fn uri(path: &Path) -> String {
    if path.is_absolute() {
        uris::file_uri(path).map(|uri| uri.as_str().into()).unwrap_or_default()
    } else {
        uris::reference(path)
    }
}

fn artifact(file: &str) -> Value {
    json!({"uri": uri(Path::new(file))})
}

fn start(place: &Place) -> Value {
    json!({"startLine": place.line, "startColumn": place.column})
}

fn region(extent: &Extent) -> Value {
    let mut region = start(&extent.start);
    region["endLine"] = extent.end_line.into();
    region["endColumn"] = extent.end_column.into();
    region
}

/// In SARIF's messages, braces are placeholders and brackets are links.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](")})
}

fn rule(code: Code) -> Value {
    let explanation = code.explanation();
    let first_paragraph = explanation.split("\n\n").next().unwrap_or_default();
    let mut help = message(explanation);
    help["markdown"] = help["text"].clone();
    json!({
        "id": code.name(),
        "shortDescription": message(code.summary()),
        "fullDescription": message(&first_paragraph.replace('\n', " ")),
        "help": help,
        "defaultConfiguration": {"level": severity_name(code.severity())},
    })
}

fn fix(fix: &FixRecord) -> Value {
    let mut files: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    for edit in &fix.edits {
        let replacement = json!({"deletedRegion": region(&edit.extent), "insertedContent": {"text": edit.text}});
        files.entry(&edit.extent.start.file).or_default().push(replacement);
    }
    let change = |(file, replacements)| json!({"artifactLocation": artifact(file), "replacements": replacements});
    json!({"description": message(&fix.message), "artifactChanges": files.into_iter().map(change).collect::<Vec<_>>()})
}

fn result(record: &Record) -> Value {
    let location = |place: &Place, region: Value| json!({"artifactLocation": artifact(&place.file), "region": region});
    let related = record.notes.iter().enumerate().map(|(id, note)| {
        let location = location(&note.place, start(&note.place));
        json!({"id": id, "physicalLocation": location, "message": message(&note.message)})
    });
    json!({
        "ruleId": record.code.name(),
        "level": record.severity,
        "message": message(&record.message),
        "locations": [{"physicalLocation": location(&record.extent.start, region(&record.extent))}],
        "relatedLocations": related.collect::<Vec<_>>(),
        "fixes": record.fixes.iter().map(fix).collect::<Vec<_>>(),
        "properties": {"targets": record.targets},
    })
}

/// Without `is_complete`, a file could not be checked, so that no results do not mean no faults.
pub(super) fn log(records: &[Record], is_complete: bool) -> Value {
    let codes: BTreeMap<_, _> = records.iter().map(|record| (record.code.name(), record.code)).collect();
    let rules: Vec<_> = codes.into_values().map(rule).collect();
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "ptxlens", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": is_complete}],
            "columnKind": "unicodeCodePoints",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "results": records.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::fix::tests::mended_example;
    use crate::sources::Sources;

    #[test]
    fn the_edits_of_one_file_are_one_change() {
        let (compiler, report) = mended_example();
        let result = result(&Record::new(&mut Sources::new(&compiler), &report, &[]));
        let replacement = |line, [start, end]: [u32; 2], text| {
            let region = json!({"startLine": line, "startColumn": start, "endLine": line, "endColumn": end});
            json!({"deletedRegion": region, "insertedContent": {"text": text}})
        };
        let replacements = [replacement(1, [6, 6], ";"), replacement(2, [5, 6], "22")];
        let changes = json!([{"artifactLocation": {"uri": "a.cu"}, "replacements": replacements}]);
        assert_eq!(result["fixes"], json!([{"description": {"text": "mend it"}, "artifactChanges": changes}]));
    }
}
