//! Quick fixes.

use std::collections::HashMap;

use ptxlens_analysis::{Arch, Fix, Report, parse_arch};
use ptxlens_settings::{PROJECT_FILE, project_file};
use serde_json::{Value, json};
use tower_lsp_server::ls_types::*;

use super::{diagnostic, is_about_default_target, reports};
use crate::lsp::query::Query;
use crate::lsp::workspace::Subject;
use crate::{Failure, output};

pub const SET_TARGET_COMMAND: &str = "ptxlens.setTarget";
/// Our plug-ins have it.
const PICK_TARGET_COMMAND: &str = "ptxlens.pickTarget";

pub fn actions(
    query: &Query,
    subject: &Subject,
    params: &CodeActionParams,
) -> Result<Option<CodeActionResponse>, Failure> {
    let is_wanted = |kind: &CodeActionKind| *kind == CodeActionKind::QUICKFIX || *kind == CodeActionKind::EMPTY;
    if params.context.only.as_ref().is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
        return Ok(Some(Vec::new()));
    }
    let mut actions: Vec<CodeAction> = Vec::new();
    for report in reports(query, subject)?.iter().filter(|report| *report.at.path == *subject.path) {
        let range = query.range(&report.at);
        // The cursor need only be on its line: in Neovim it is often far from the fault.
        if range.end.line < params.range.start.line || params.range.end.line < range.start.line {
            continue;
        }
        let fixes = report.fixes.iter().filter_map(|fix| edit(query, fix));
        for action in fixes.chain(target_commands(query, subject, report, &params.text_document.uri)) {
            if !actions.iter().any(|known| (&known.edit, &known.command) == (&action.edit, &action.command)) {
                let diagnostics = Some(vec![diagnostic(query, subject, report)]);
                actions.push(CodeAction { kind: Some(CodeActionKind::QUICKFIX), diagnostics, ..action });
            }
        }
    }
    let touches = |found: &Diagnostic| found.range.start <= params.range.end && params.range.start <= found.range.end;
    actions.sort_by_key(|action| !action.diagnostics.iter().flatten().any(touches));
    Ok(Some(actions.into_iter().map(CodeActionOrCommand::from).collect()))
}

fn edit(query: &Query, fix: &Fix) -> Option<CodeAction> {
    let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
    for edit in &fix.edits {
        let Location { uri, range } = query.location(&edit.at)?;
        changes.entry(uri).or_default().push(TextEdit::new(range, edit.text.clone()));
    }
    let mut title = fix.message.clone();
    if let Some(first) = title.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    Some(CodeAction { title, edit: Some(WorkspaceEdit::new(changes)), is_preferred: Some(true), ..Default::default() })
}

fn target_commands(query: &Query, subject: &Subject, report: &Report, uri: &Uri) -> Vec<CodeAction> {
    let action = |title: String, command: &str, arguments: Vec<Value>| CodeAction {
        command: Some(Command::new(title.clone(), command.into(), Some(arguments))),
        title,
        ..Default::default()
    };
    let set =
        wanted_target(&report.message, subject.unit.options.arch).filter(|_| is_about_default_target(subject, report));
    let set = set.map(|arch| {
        action(
            format!("Set the target to {arch} in {PROJECT_FILE}"),
            SET_TARGET_COMMAND,
            vec![json!(uri), json!(arch.to_string())],
        )
    });
    let can_pick = is_about_default_target(subject, report) && query.state.client.is_plug_in();
    set.into_iter()
        .chain(can_pick.then(|| action("Choose a target…".into(), PICK_TARGET_COMMAND, vec![json!(uri)])))
        .collect()
}

/// The first that a message names, other than the one in use.
fn wanted_target(message: &str, current: Arch) -> Option<Arch> {
    let words = message.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter_map(|word| parse_arch(word).ok()).find(|&arch| arch != current).filter(|_| message.contains(" needs "))
}

/// Writes `arch` in the document's project file, which is made if there is none. The rest of it stays as it is.
pub fn set_target(query: &Query, uri: &Uri, target: &str) -> Result<Value, Failure> {
    let (arch, unit) = (parse_arch(target)?, query.subject(uri)?.unit.path);
    let path = project_file(&unit).unwrap_or_else(|| query.state.workspace.root_of(&unit).join(PROJECT_FILE));
    if !path.exists() {
        output::write_module(&path, &format!("arch = \"{arch}\"\n"), &[])?;
        return Ok(json!({"path": path.to_string_lossy()}));
    }
    let text = std::fs::read_to_string(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let keys = toml::de::DeTable::parse(&text[start..])?;
    let (replaced, new) = match keys.get_ref().get("arch") {
        Some(old) => (start + old.span().start..start + old.span().end, format!("\"{arch}\"")),
        None => {
            // Comments at the top may be a licence, or name the schema.
            let top: usize = text[start..]
                .split_inclusive('\n')
                .take_while(|line| line.starts_with('#') && line.ends_with('\n'))
                .map(str::len)
                .sum();
            (
                start + top..start + top,
                format!("arch = \"{arch}\"{}", if text.contains("\r\n") { "\r\n" } else { "\n" }),
            )
        }
    };
    output::rewrite(&path, [&text[..replaced.start], &new, &text[replaced.end..]].concat().as_bytes())?;
    Ok(json!({"path": path.to_string_lossy()}))
}
