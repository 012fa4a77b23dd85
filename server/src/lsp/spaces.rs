//! Inlay hints and hover for the address spaces of pointers.

use std::collections::HashSet;

use ptxlens_analysis::Span;
use ptxlens_analysis::editor::{Cause, Pointer, PointerOrigin};
use tower_lsp_server::ls_types::*;

use super::hover::Section;
use super::markdown::inline_code;
use super::query::Query;
use super::workspace::Subject;
use crate::Failure;
use crate::language::Language;

const MAX_REASONS: usize = 6;

pub(super) fn inlay_hints(query: &Query, subject: &Subject, range: Range) -> Result<Option<Vec<InlayHint>>, Failure> {
    if !query.state.preferences.inlay_hints || query.is_for_host(subject) {
        return Ok(Some(Vec::new()));
    }
    let [start, end] = [range.start, range.end].map(|position| query.offset(&subject.path, position));
    let pointers = query.compiler.pointers(&subject.unit, &subject.path, start..end)?;
    let is_shown = |pointer: &&Pointer| {
        pointer.is_variable
            && pointer.origins.iter().any(|origin| origin.space.is_some())
            && name_at(query, &pointer.at).is_some()
    };
    let hint = |pointer: &Pointer| InlayHint {
        position: query.range(&pointer.at).end,
        label: spaces(pointer).join(" | ").into(),
        kind: Some(InlayHintKind::TYPE),
        text_edits: None,
        tooltip: Some(MarkupContent { kind: MarkupKind::Markdown, value: explain(query, pointer) }.into()),
        padding_left: Some(true),
        padding_right: None,
        data: None,
    };
    Ok(Some(pointers.iter().filter(is_shown).map(hint).collect()))
}

pub(super) fn hover(query: &Query, subject: &Subject, offset: u32) -> Result<Option<Section>, Failure> {
    let text = query.compiler.text(&subject.path).unwrap_or_default();
    let is_in_name = |c| subject.language().is_in_name(c);
    let Some((before, after)) = text.split_at_checked(offset as usize) else { return Ok(None) };
    let (start, end) =
        (before.trim_end_matches(is_in_name).len(), text.len() - after.trim_start_matches(is_in_name).len());
    let (word, span) =
        (&text[start..end], Span { path: subject.path.as_path().into(), start: start as u32, end: end as u32 });
    if word.is_empty() || text[end..].trim_start().starts_with('(') {
        return Ok(None);
    }
    let from =
        query.compiler.definition_around(&subject.unit, &subject.path, offset)?.map_or(span.start, |all| all.start);
    let pointers = query.compiler.pointers(&subject.unit, &subject.path, from..span.end)?;
    let here = pointers.iter().filter(|pointer| pointer.at.end == span.end).max_by_key(|pointer| pointer.at.start);
    // Where it is assigned to, it is not read.
    let is_assigned =
        ["=", "+=", "-=", "++", "--"].iter().any(|operator| text[end..].trim_start().starts_with(operator))
            && !text[..start].trim_end().ends_with(|c: char| is_in_name(c) || ".>".contains(c));
    let is_namesake = |pointer: &&Pointer| pointer.is_variable && name_at(query, &pointer.at).as_deref() == Some(word);
    let pointer = here.or_else(|| pointers.iter().rfind(is_namesake).filter(|_| is_assigned));
    Ok(pointer.map(|pointer| Section { span, markdown: explain(query, pointer) }))
}

fn name_at(query: &Query, span: &Span) -> Option<String> {
    let text = query.compiler.text(&span.path)?;
    let is_in_name = |c| Language::of(&span.path).is_in_name(c);
    text.get(span.start as usize..span.end as usize).filter(|name| name.chars().all(is_in_name)).map(String::from)
}

fn space_of(origin: &PointerOrigin) -> String {
    format!("{}{}", origin.space.unwrap_or("unknown"), if origin.is_offset { " offset" } else { "" })
}

fn spaces(pointer: &Pointer) -> Vec<String> {
    let mut spaces: Vec<String> = pointer.origins.iter().map(space_of).collect();
    spaces.sort_unstable();
    spaces.dedup();
    spaces
}

fn explain(query: &Query, pointer: &Pointer) -> String {
    let spaces = spaces(pointer);
    let heading = spaces.iter().map(|space| format!("**{space}**")).collect::<Vec<_>>().join(" or ");
    // Kernels that a template or a macro makes mostly agree. Each reason comes with how many other kernels give it.
    let mut reasons: Vec<(&PointerOrigin, HashSet<&str>)> = Vec::new();
    for origin in &pointer.origins {
        let likeness = |each: &PointerOrigin| match each.cause {
            Cause::Parameter(name) | Cause::ParameterItself(name) => (space_of(each), Some(name), None),
            _ => (space_of(each), None, each.cause_at.clone()),
        };
        match reasons.iter_mut().find(|(told, _)| likeness(told) == likeness(origin)) {
            Some((told, others)) => others.extend((told.root != origin.root).then_some(origin.root.as_str())),
            None => reasons.push((origin, HashSet::new())),
        }
    }
    let line = |(origin, others): &(&PointerOrigin, HashSet<&str>)| {
        let which = if spaces.len() > 1 { format!("{}: ", space_of(origin)) } else { String::new() };
        format!("\n- {which}{}", reason(query, origin, others.len(), &pointer.at))
    };
    let more = reasons.len().checked_sub(MAX_REASONS + 1).map(|count| format!("\n- and {} more", count + 1));
    let lines: String = reasons.iter().take(MAX_REASONS).map(line).chain(more).collect();
    format!("Address space: {heading}\n{lines}")
}

fn reason(query: &Query, origin: &PointerOrigin, other_roots: usize, pointer: &Span) -> String {
    let root = inline_code(&origin.root);
    let others = if other_roots > 0 { format!(" and {other_roots} more") } else { String::new() };
    let place = origin.cause_at.as_ref().map_or_else(String::new, |at| {
        let line = query.range(at).start.line + 1;
        if at.path == pointer.path {
            format!(" (line {line})")
        } else {
            format!(" ({}, line {line})", inline_code(&query.state.name_of(&at.path)))
        }
    });
    let parameter = |name: &str| {
        if name.starts_with(|c| Language::of(&pointer.path).is_in_name(c)) {
            format!("the parameter {}", inline_code(name))
        } else {
            "a parameter".into()
        }
    };
    match origin.cause {
        Cause::Variable(_) => {
            let name = origin.cause_at.as_ref().and_then(|at| name_at(query, at));
            format!(
                "it points into {}{place}",
                name.map_or("a temporary or built-in object".into(), |name| inline_code(&name))
            )
        }
        Cause::Parameter(name) if origin.is_root_kernel => {
            format!("it comes from {} of the kernel {root}{place}{others}, which the host passes", parameter(&name))
        }
        Cause::Parameter(name) => format!("it comes from {} of {root}, which no kernel calls", parameter(&name)),
        Cause::ParameterItself(name) => format!("it points into {} of {root}{place}", parameter(&name)),
        Cause::Conversion => format!("it is converted{place}"),
        Cause::Unknown => "it is read from memory or made from an integer, so accesses through it are generic".into(),
    }
}
