//! The request `ptxlens/ptx`: a module or some of its functions, as PTX or SASS, with a map to the source.

use std::collections::HashMap;
use std::ops;

use ptxlens_analysis::Span;
use ptxlens_settings::Backend;
use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types::{Location, Position, Range, TextDocumentIdentifier};

use super::functions::{self, Compiled};
use super::module::{Code, LineMap};
use crate::Failure;
use crate::lsp::jobs::key_of;
use crate::lsp::query::Query;
use crate::lsp::workspace::Subject;
use crate::vendor::ptxas::Assembly;
use crate::vendor::{Tool, sass};

/// A larger map takes an editor too long to read, so it is made coarser.
const MAX_EXACT_ENTRIES: usize = 10_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PreviewParams {
    text_document: TextDocumentIdentifier,
    position: Option<Position>,
    view: Option<View>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum View {
    Ptx,
    Sass,
}

#[derive(Serialize)]
pub struct Preview {
    text: String,
    compiler: String,
    target: String,
    map: Vec<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    functions: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<Range>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    start_line: u32,
    end_line: u32,
    #[serde(flatten)]
    location: Location,
}

pub fn preview(query: &Query, params: &PreviewParams) -> Result<Option<Preview>, Failure> {
    let (subject, is_sass) = (query.subject(&params.text_document.uri)?, params.view == Some(View::Sass));
    let Some(position) = params.position else {
        query.require_device_code(&subject)?;
        let code = if is_sass { machine_code(query, &subject, Vec::new())? } else { query.module(&subject)? };
        return Ok(Some(Preview::new(query, &subject, code)));
    };
    let Some((extent, mut compiled)) = functions_around(query, &subject, position)? else { return Ok(None) };
    compiled.retain(|function| function.is_kernel || !is_sass);
    if compiled.is_empty() {
        return Ok(None);
    }
    let names: Vec<String> = compiled.iter().map(|function| function.name.clone()).collect();
    let code = match is_sass {
        true => machine_code(query, &subject, compiled.into_iter().map(|kernel| kernel.link_name).collect())?,
        false => joined(compiled)?,
    };
    Ok(Some(Preview {
        functions: Some(names),
        range: Some(query.range(&extent)),
        ..Preview::new(query, &subject, code)
    }))
}

fn functions_around(
    query: &Query,
    subject: &Subject,
    position: Position,
) -> Result<Option<(Span, Vec<Compiled>)>, Failure> {
    let code = query.line_span(&subject.path.as_path().into(), position.line);
    let offset = query.offset(&subject.path, position).max(code.start);
    let Some(extent) = query.compiler.definition_around(&subject.unit, &subject.path, offset)? else { return Ok(None) };
    let mut found = query.compiler.functions_in(&subject.unit, &subject.path)?;
    found.retain(|function| function.extent.as_ref() == Some(&extent));
    let mut compiled = functions::native(query, subject, &found)?;
    if functions::needs_vendor(query, subject, &compiled)? {
        let module = query.vendor_module(subject)?;
        let matches = functions::vendor_matches(query, &module, &found, Some(&extent));
        // What the vendor's compiler has inlined, only the native compiler can show by itself.
        if !matches.is_empty() {
            compiled = functions::vendor(query, &module, &matches);
        }
    }
    // A caller that is broken instantiates nothing.
    if compiled.is_empty()
        && subject.backend != Backend::Vendor
        && let Some(reason) = query.first_error(subject)
    {
        return Err(reason.into());
    }
    Ok(Some((extent, compiled)))
}

fn joined(functions: Vec<Compiled>) -> Result<Code, Failure> {
    let (mut all, mut lines) = (Code::default(), 0);
    for function in functions {
        let (code, _) = function.outcome.map_err(|refusal| refusal.failure)?;
        let mut heading = if all.text.is_empty() { String::new() } else { "\n".into() };
        if function.name != function.link_name {
            heading += &format!("// {}\n", function.name.replace(['\n', '\r'], " "));
        }
        lines += heading.matches('\n').count() as u32;
        let moved = |map: LineMap| map.into_iter().map(move |(run, span)| (lines + run.start..lines + run.end, span));
        all.map.extend(moved(code.map));
        all.calls.extend(moved(code.calls));
        lines += code.text.lines().count() as u32;
        all.text.extend([heading, code.text]);
        all.compiler = code.compiler;
    }
    Ok(all)
}

/// Of `kernels`, or of the whole module if there are none.
fn machine_code(query: &Query, subject: &Subject, kernels: Vec<String>) -> Result<Code, Failure> {
    let no_sass = |missing| format!("there is no SASS: {missing}");
    let (ptxas, nvdisasm) = (query.tool(Tool::Ptxas).map_err(no_sass)?, query.tool(Tool::Nvdisasm).map_err(no_sass)?);
    let (module, options) = (query.module(subject)?, &subject.unit.options);
    let assembly = Assembly { ptx: module.text, arch: options.arch, is_relocatable: options.relocatable, kernels };
    let job = query.job(subject, Tool::Ptxas, key_of(&(&ptxas, &nvdisasm, &assembly)))?;
    let work = move |leash: &_| sass::disassemble(&assembly, &ptxas, &nvdisasm, leash);
    let sass = query.state.jobs.result(job, &query.state.outbox, work)?;
    let mut made_from: HashMap<u32, Vec<u32>> = HashMap::new();
    sass.origins.iter().for_each(|&(line, ptx_line)| made_from.entry(ptx_line).or_default().push(line));
    let through = |map: LineMap| {
        let mut runs = LineMap::new();
        for (ptx_lines, span) in map {
            let mut lines: Vec<u32> = ptx_lines.filter_map(|line| made_from.get(&line)).flatten().copied().collect();
            lines.sort_unstable();
            runs.extend(
                lines.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0]..run[0] + run.len() as u32, span.clone())),
            );
        }
        runs.sort_by_key(|(run, _)| run.start);
        runs
    };
    let compiler = format!("{}, {}", module.compiler, sass.assembler);
    Ok(Code { text: sass.text.clone(), compiler, map: through(module.map), calls: through(module.calls) })
}

impl Preview {
    fn new(query: &Query, subject: &Subject, code: Code) -> Self {
        let mut locations: HashMap<Span, Option<Location>> = HashMap::new();
        let mut place = |map: LineMap| {
            let entry = |(lines, span): (ops::Range<u32>, Span)| {
                let location = locations.entry(span).or_insert_with_key(|span| query.location(span)).clone()?;
                Some(Entry { start_line: lines.start, end_line: lines.end, location })
            };
            map.into_iter().filter_map(entry).collect::<Vec<_>>()
        };
        let mut map = place(code.map);
        // Other clients may count on entries that are exact and do not overlap.
        if query.state.client.is_plug_in() {
            if map.len() > MAX_EXACT_ENTRIES {
                map.dedup_by(|next, last| last.absorb(next));
            }
            map.extend(place(code.calls));
        }
        let target = subject.unit.options.arch.to_string();
        Self { text: code.text, compiler: code.compiler, target, map, functions: None, range: None }
    }
}

impl Entry {
    /// Takes in the next entry if it follows on, and is from the same line of the source.
    fn absorb(&mut self, next: &Self) -> bool {
        let (range, other) = (&mut self.location.range, next.location.range);
        let is_same = self.end_line == next.start_line
            && self.location.uri == next.location.uri
            && range.start.line == other.start.line;
        if is_same {
            (self.end_line, *range) =
                (next.end_line, Range::new(range.start.min(other.start), range.end.max(other.end)));
        }
        is_same
    }
}
