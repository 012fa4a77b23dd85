//! Renaming, which is refused unless it is sure to be complete.

use std::collections::BTreeMap;

use ptxlens_analysis::Span;
use ptxlens_analysis::editor::Cursor;
use ptxlens_analysis::editor::naming::Obstacle;
use tower_lsp_server::ls_types::*;

use super::cursor;
use super::scope::Reach;
use crate::Failure;
use crate::lsp::query::Query;
use crate::lsp::workspace::Subject;

/// The name at the cursor, and every span to replace. Without a new name, it only looks nearby for a reason to refuse.
fn spans(query: &Query, at: Cursor<'_>, new_name: Option<&str>) -> Result<Option<(Span, Vec<Span>)>, Failure> {
    let _progress = query.state.outbox.progress("Checking the rename".into());
    let reach = if new_name.is_some() { Reach::Everywhere } else { Reach::Nearest };
    let Some(search) = query.search_name(at, reach) else { return Ok(None) };
    let spans = match query.compiler.rename(&search, new_name) {
        // A unit that was left out may settle it, and the rename itself will read them all.
        Err(obstacle) if reach == Reach::Nearest && query.may_be_settled(&obstacle, &search) => Ok(Vec::new()),
        outcome => outcome,
    };
    let spans = spans.and_then(|spans| match query.host_mention(&search.views, at.path) {
        Some(at) => {
            let cause = format!("`{}` also appears in a C or C++ file, which is not read,", search.views[0].name);
            Err(Obstacle { cause, at: Some(at), is_doubt: false })
        }
        None => Ok(spans),
    });
    let refusal = |obstacle: Obstacle| {
        let place = obstacle.at.map(|at| {
            let position = query.position(&at.path, at.start);
            format!(" at {}:{}:{}", query.state.name_of(&at.path), position.line + 1, position.character + 1)
        });
        format!("cannot rename: {}{}", obstacle.cause, place.unwrap_or_default())
    };
    Ok(Some((search.start.span.clone(), spans.map_err(refusal)?)))
}

pub fn prepare_rename(
    query: &Query,
    subject: &Subject,
    position: Position,
) -> Result<Option<PrepareRenameResponse>, Failure> {
    let Some(at) = cursor(query, subject, position) else { return Ok(None) };
    Ok(spans(query, at, None)?.map(|(name, _)| PrepareRenameResponse::Range(query.range(&name))))
}

pub fn rename(
    query: &Query,
    subject: &Subject,
    position: Position,
    new_name: &str,
) -> Result<Option<WorkspaceEdit>, Failure> {
    let Some(at) = cursor(query, subject, position) else { return Ok(None) };
    let Some((_, spans)) = spans(query, at, Some(new_name))? else { return Ok(None) };
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for span in &spans {
        by_file.entry(&*span.path).or_default().push(TextEdit::new(query.range(span), new_name.to_owned()));
    }
    let mut files = Vec::new();
    for (path, edits) in by_file {
        let uri = query.state.uri_of(path).ok_or_else(|| format!("cannot rename: {} has no URI", path.display()))?;
        files.push((uri, query.state.documents.get(path).map(|document| document.version), edits));
    }
    // With versions, the client refuses edits to text that has changed since.
    Ok(Some(if query.state.client.has("/workspace/workspaceEdit/documentChanges") {
        let versioned = files.into_iter().map(|(uri, version, edits)| TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: edits.into_iter().map(OneOf::Left).collect(),
        });
        WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(versioned.collect())), ..Default::default() }
    } else {
        WorkspaceEdit::new(files.into_iter().map(|(uri, _, edits)| (uri, edits)).collect())
    }))
}
