//! Definitions, declarations, references and highlights.

use ptxlens_analysis::Span;
use ptxlens_analysis::editor::Cursor;
use ptxlens_analysis::editor::naming::NameKind;
use tower_lsp_server::ls_types::*;

use super::cursor;
use super::scope::Reach;
use crate::language::is_ptx;
use crate::lsp::query::Query;
use crate::lsp::syntax::ptx_mentions;
use crate::lsp::workspace::Subject;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Definition,
    Declaration,
}

fn locations(query: &Query, spans: &[Span]) -> Option<Vec<Location>> {
    Some(spans.iter().filter_map(|span| query.location(span)).collect()).filter(|found: &Vec<_>| !found.is_empty())
}

pub fn go_to(query: &Query, subject: &Subject, position: Position, goal: Goal) -> Option<GotoDefinitionResponse> {
    let spans = if is_ptx(&subject.path) {
        let mut declarations = ptx_mentions(query, &subject.path, position);
        declarations.retain(|mention| mention.is_declaration);
        // A function's definition follows its prototypes.
        let chosen = if goal == Goal::Definition { declarations.last() } else { declarations.first() };
        Vec::from_iter(chosen.map(|mention| mention.span.clone()))
    } else {
        destinations(query, cursor(query, subject, position)?, goal)?
    };
    locations(query, &spans).map(GotoDefinitionResponse::Array)
}

fn destinations(query: &Query, at: Cursor<'_>, goal: Goal) -> Option<Vec<Span>> {
    if let Some(included) = query.compiler.included_at(at) {
        return Some(vec![included]);
    }
    let entities = query.compiler.mention_at(at)?.entities;
    let is_defined_elsewhere =
        entities.iter().any(|entity| entity.definitions.is_empty() && !entity.declarations.is_empty());
    if goal == Goal::Definition && is_defined_elsewhere {
        let definitions = query.search_name(at, Reach::Likeliest)?.definitions();
        if !definitions.is_empty() {
            return Some(definitions);
        }
    }
    let mut spans = Vec::new();
    for entity in entities {
        let prototypes: Vec<_> =
            entity.declarations.iter().filter(|span| !entity.definitions.contains(span)).cloned().collect();
        let wants_prototype = goal == Goal::Declaration && entity.kind != NameKind::Macro;
        let found = if entity.definitions.is_empty() || wants_prototype && !prototypes.is_empty() {
            prototypes
        } else {
            entity.definitions
        };
        spans.extend(found.into_iter().filter(|span| !spans.contains(span)).collect::<Vec<_>>());
    }
    Some(spans)
}

pub fn references(
    query: &Query,
    subject: &Subject,
    position: Position,
    with_declarations: bool,
) -> Option<Vec<Location>> {
    let spans = if is_ptx(&subject.path) {
        let mentions = ptx_mentions(query, &subject.path, position).into_iter();
        mentions.filter(|mention| with_declarations || !mention.is_declaration).map(|mention| mention.span).collect()
    } else {
        query.search_name(cursor(query, subject, position)?, Reach::Likeliest)?.references(with_declarations)
    };
    locations(query, &spans)
}

pub fn highlights(query: &Query, subject: &Subject, position: Position) -> Option<Vec<DocumentHighlight>> {
    let highlight = |span: &Span, is_written_to: bool| DocumentHighlight {
        range: query.range(span),
        kind: Some(if is_written_to { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }),
    };
    Some(if is_ptx(&subject.path) {
        ptx_mentions(query, &subject.path, position)
            .iter()
            .map(|each| highlight(&each.span, each.is_written_to))
            .collect()
    } else {
        let mentions = query.compiler.mentions_nearby(cursor(query, subject, position)?);
        mentions.iter().map(|each| highlight(&each.span, each.is_written_to)).collect()
    })
}
