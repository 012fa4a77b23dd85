//! The hover on a function's name, or on a macro that defines functions.

use ptxlens_analysis::editor::DeviceFunction;
use ptxlens_analysis::{Arch, Span};

use super::functions::{self, Compiled};
use super::module::why_not;
use super::summary::{self, counted};
use crate::Failure;
use crate::backend::NATIVE;
use crate::lsp::hover::Section;
use crate::lsp::jobs::Pending;
use crate::lsp::markdown::{block, inline_code};
use crate::lsp::query::Query;
use crate::lsp::workspace::Subject;
use crate::vendor::Vendor;

const MAX_FUNCTIONS: usize = 4;
const MAX_NAMES: usize = 12;
/// For all the functions together.
const MAX_LINES: usize = 400;
const MAX_OTHER_UNITS: usize = 3;

pub fn hover(query: &Query, subject: &Subject, offset: u32) -> Result<Option<Section>, Failure> {
    if query.is_for_host(subject) {
        return Ok(None);
    }
    let Some((span, found)) = query.compiler.functions_named_at(&subject.unit, &subject.path, offset)? else {
        return Ok(None);
    };
    let elsewhere = found.is_empty().then(|| instantiated_elsewhere(query, subject, &span)).flatten();
    let (subject, found) = elsewhere.as_ref().map_or((subject, &found), |(subject, found)| (subject, found));
    let (shown, omitted) = found.split_at(found.len().min(MAX_FUNCTIONS));
    let mut compiled = functions::native(query, subject, shown)?;
    let mut omitted: Vec<String> = omitted.iter().map(|function| function.name.clone()).collect();
    let mut remarks = Vec::new();
    if functions::needs_vendor(query, subject, &compiled)? {
        match query.vendor_module(subject) {
            Err(failure) if failure.is::<Pending>() => return Err(failure),
            Err(failure) => {
                let (tool, why) = (Vendor::of(&subject.unit.path)?.name(), failure.to_string());
                remarks.push(format!("There is no PTX from {tool}:\n\n{}", block("text", first_lines(&why, 8))));
            }
            Ok(module) => {
                let around = query
                    .compiler
                    .definition_around(&subject.unit, &span.path, span.start)?
                    .filter(|_| found.is_empty());
                let matches = functions::vendor_matches(query, &module, found, around.as_ref());
                let (shown, rest) = matches.split_at(matches.len().min(MAX_FUNCTIONS));
                if shown.is_empty() {
                    remarks.push(format!("{} has inlined or dropped this function.", module.compiler));
                } else {
                    (compiled, omitted) = (
                        functions::vendor(query, &module, shown),
                        rest.iter().map(|each| each.source_name()).collect(),
                    );
                }
            }
        }
    }
    if compiled.is_empty() && remarks.is_empty() {
        remarks.push(match why_not(&query.compiler.reports(&subject.unit)?, query) {
            Some(reason) => {
                format!("No device code that compiles uses this, so it has no PTX:\n\n{}", block("text", &reason))
            }
            None => "No device code instantiates this template, so it has no PTX.".into(),
        });
    }
    let room = MAX_LINES / compiled.len().max(1);
    let unit = (subject.unit.path != subject.path).then(|| query.state.name_of(&subject.unit.path));
    let sections = compiled.iter().map(|function| section(function, subject.unit.options.arch, unit.as_deref(), room));
    let parts: Vec<String> = remarks.into_iter().chain(sections).chain(more(&omitted)).collect();
    Ok(Some(Section { span, markdown: parts.join("\n\n---\n\n") }))
}

/// The unit that a header is read in may not use one of its templates, though another does.
fn instantiated_elsewhere(query: &Query, subject: &Subject, name: &Span) -> Option<(Subject, Vec<DeviceFunction>)> {
    let text = query.compiler.text(&name.path).filter(|_| subject.path != subject.unit.path)?;
    let (word, units) = (text.get(name.start as usize..name.end as usize)?, query.likely_includers(&subject.path));
    let others = units.iter().filter(|unit| **unit != subject.unit.path && query.peek(unit).contains(word));
    others.take(MAX_OTHER_UNITS).find_map(|unit| {
        let other = query.subject_within(&subject.path, unit)?;
        let (_, found) = query.compiler.functions_named_at(&other.unit, &other.path, name.start).ok()??;
        (!found.is_empty()).then_some((other, found))
    })
}

fn first_lines(text: &str, count: usize) -> &str {
    &text[..text.split_inclusive('\n').take(count).map(str::len).sum()]
}

fn section(function: &Compiled, arch: Arch, unit: Option<&str>, room: usize) -> String {
    let (name, unit) =
        (inline_code(&function.name), unit.map(|unit| format!(", in {}", inline_code(unit))).unwrap_or_default());
    let (code, figures) = match &function.outcome {
        Ok(compiled) => compiled,
        Err(refusal) => {
            return match &refusal.reason {
                Some(reason) => {
                    format!("{name} for {arch}, by {NATIVE}{unit}\n\nThere is no PTX:\n\n{}", block("text", reason))
                }
                None => format!("{name} has no definition in this file."),
            };
        }
    };
    let shown = first_lines(&code.text, room);
    let rest = match code.text[shown.len()..].lines().count() {
        0 => String::new(),
        count => format!("\n\n{}. The PTX preview shows them all.", counted(count as u64, "more line")),
    };
    format!(
        "{name} for {arch}, by {}{unit}  \n{}\n\n{}{rest}",
        code.compiler,
        summary::describe(figures),
        block("ptx", shown)
    )
}

fn more(names: &[String]) -> Option<String> {
    let listed: Vec<String> = names.iter().take(MAX_NAMES).map(|name| inline_code(name)).collect();
    let ending = if names.len() > MAX_NAMES { ", …" } else { "." };
    (!names.is_empty()).then(|| format!("And {} more, in the PTX preview: {}{ending}", names.len(), listed.join(", ")))
}
