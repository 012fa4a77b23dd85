//! The request `ptxlens/status`: how a document is compiled, and which tools there are.

use ptxlens_analysis::editor::targets;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tower_lsp_server::ls_types::TextDocumentIdentifier;

use super::query::Query;
use crate::Failure;
use crate::vendor::Tool;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Params {
    text_document: Option<TextDocumentIdentifier>,
}

pub(super) fn status(query: &Query, params: &Params) -> Result<Value, Failure> {
    let subject = params.text_document.as_ref().map(|document| query.subject(&document.uri)).transpose()?;
    let in_first_folder = || query.state.workspace.first_folder().join("new.cu");
    let configuration =
        query.state.configure(&subject.as_ref().map_or_else(in_first_folder, |each| each.unit.path.clone()))?;
    let tool = |tool: Tool| (tool.name().into(), json!(query.tool(tool).ok().map(|path| path.display().to_string())));
    Ok(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "target": configuration.options.arch.to_string(),
        "targetSource": configuration.arch_source,
        "backend": configuration.backend,
        "isForHost": subject.as_ref().is_some_and(|subject| query.is_for_host(subject)),
        "unit": subject.and_then(|subject| query.state.uri_of(&subject.unit.path)),
        "targets": targets().map(|target| target.0.to_string()).collect::<Vec<_>>(),
        "tools": Map::from_iter(Tool::ALL.map(tool)),
    }))
}
