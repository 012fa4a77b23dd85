//! The line of figures above each kernel. It never waits for a vendor tool: the client is told when there is more to show.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use ptxlens_analysis::Arch;
use serde_json::json;
use tower_lsp_server::ls_types::{CodeLens, Command, Position, Range};

use super::EMIT_COMMAND;
use super::functions::{self, Compiled};
use super::summary::SEPARATOR;
use crate::lsp::jobs::key_of;
use crate::lsp::query::Query;
use crate::lsp::workspace::Subject;
use crate::vendor::listing::Listing;
use crate::vendor::occupancy::occupancy;
use crate::vendor::ptxas::{Assembly, Usage};
use crate::vendor::{Tool, Vendor};
use crate::{Failure, lock};

/// Our plug-ins have it.
const PREVIEW_COMMAND: &str = "ptxlens.preview";
const MAX_USAGES_KEPT: usize = 50_000;

/// The kernels of each definition: several, for a template or a macro.
type Groups = BTreeMap<Position, Vec<Compiled>>;

pub fn lenses(query: &Query, subject: &Subject) -> Result<Option<Vec<CodeLens>>, Failure> {
    if !query.state.preferences.code_lens || query.is_for_host(subject) {
        return Ok(Some(Vec::new()));
    }
    let native = native_groups(query, subject)?;
    let vendor = vendor_groups(query, subject, &native).unwrap_or_default();
    let is_native_module = vendor.is_none() && !query.uses_vendor(subject).unwrap_or(true);
    let has_module = is_native_module || vendor.is_some();
    let maker = if vendor.is_some() { format!("{} PTX", Vendor::of(&subject.unit.path)?.name()) } else { "PTX".into() };
    let groups = vendor.unwrap_or(native);
    let usages = has_module.then(|| usages(query, subject, &groups).ok()).flatten().unwrap_or_default();
    let uri = query.state.uri_of(&subject.path);
    let lens = |(&at, kernels): (&Position, &Vec<Compiled>)| {
        // A lens that came and went with each typing error would make the text jump.
        let title = title(kernels, &usages, subject.unit.options.arch).unwrap_or_else(|| refusal(kernels).into());
        let title = format!("{maker}: {title}");
        let command = match query.state.client.is_plug_in() {
            true => Command::new(title, PREVIEW_COMMAND.into(), Some(vec![json!(uri), json!(at)])),
            false => Command::new(title, EMIT_COMMAND.into(), Some(vec![json!(uri)])),
        };
        CodeLens { range: Range::new(at, at), command: Some(command), data: None }
    };
    Ok(Some(groups.iter().map(lens).collect()))
}

fn native_groups(query: &Query, subject: &Subject) -> Result<Groups, Failure> {
    let mut kernels = query.compiler.functions_in(&subject.unit, &subject.path)?;
    kernels.retain(|function| function.is_kernel);
    let mut groups = Groups::new();
    for (kernel, compiled) in kernels.iter().zip(functions::native(query, subject, &kernels)?) {
        let start = kernel.extent.as_ref().map(|extent| query.range(extent).start).unwrap_or_default();
        groups.entry(start).or_default().push(compiled);
    }
    Ok(groups)
}

/// A vendor's compiler is slow, so for the lenses alone it is run only on saved text.
fn vendor_groups(query: &Query, subject: &Subject, native: &Groups) -> Result<Option<Groups>, Failure> {
    if !query.uses_vendor(subject)? || !query.vendor_inputs(subject)?.are_saved {
        return Ok(None);
    }
    let module = query.vendor_module(subject)?;
    let mut groups = Groups::new();
    let (mut starts, mut kernels) = (Vec::new(), Vec::new());
    for kernel in module.listing.functions.iter().filter(|each| each.is_kernel) {
        let start = match &kernel.defined_at {
            Some((path, line)) if **path == *subject.path => {
                let line = query.line_span(path, *line);
                let extent = query.compiler.definition_around(&subject.unit, path, line.start)?.unwrap_or(line);
                Some(query.range(&extent).start)
            }
            Some(_) => None,
            None => native.iter().find(|(_, all)| all.iter().any(|each| each.link_name == kernel.name)).map(|at| *at.0),
        };
        starts.extend(start);
        kernels.extend(start.map(|_| kernel));
    }
    for (start, compiled) in starts.into_iter().zip(functions::vendor(query, &module, &kernels)) {
        groups.entry(start).or_default().push(compiled);
    }
    Ok(Some(groups))
}

/// What ptxas has said so far of these kernels, by name. It is started on the others.
fn usages(query: &Query, subject: &Subject, groups: &Groups) -> Result<HashMap<String, Usage>, Failure> {
    if groups.is_empty() {
        return Ok(HashMap::new());
    }
    let (ptxas, options, jobs) = (query.tool(Tool::Ptxas)?, &subject.unit.options, query.state.jobs.clone());
    let listing = Listing::read(&query.module(subject)?.text, |_| None, false);
    let surroundings = key_of(&(&ptxas, listing.text_around(|function| function.is_kernel)));
    let texts: HashMap<&str, &str> =
        listing.functions.iter().map(|each| (each.name.as_str(), listing.text_of(each))).collect();
    let (mut known, mut wanted) = (HashMap::new(), BTreeMap::new());
    for name in groups.values().flatten().map(|kernel| &kernel.link_name) {
        let key = key_of(&(surroundings, texts.get(name.as_str())));
        match lock(&jobs.usages).get(&key) {
            Some(&usage) => _ = known.insert(name.clone(), usage),
            None => _ = wanted.insert(name.clone(), key),
        }
    }
    if !wanted.is_empty() {
        let job = query.job(subject, Tool::Ptxas, key_of(&wanted))?;
        let kernels = wanted.keys().cloned().collect();
        let assembly = Assembly { ptx: listing.text, arch: options.arch, is_relocatable: options.relocatable, kernels };
        _ = query.state.jobs.result(job, &query.state.outbox, move |leash| {
            let found = assembly.usages(&ptxas, leash)?;
            let mut kept = lock(&jobs.usages);
            if kept.len() > MAX_USAGES_KEPT {
                kept.clear();
            }
            kept.extend(wanted.iter().filter_map(|(name, &key)| Some((key, *found.get(name)?))));
            Ok(())
        });
    }
    Ok(known)
}

fn refusal(kernels: &[Compiled]) -> &'static str {
    match kernels.iter().all(|kernel| kernel.outcome.as_ref().is_err_and(|refusal| refusal.is_only_unsupported)) {
        true => "none, since the native compiler does not cover this code",
        false => "none, because of errors",
    }
}

/// `None` if no kernel compiled.
fn title(kernels: &[Compiled], usages: &HashMap<String, Usage>, arch: Arch) -> Option<String> {
    let figures: Vec<_> =
        kernels.iter().filter_map(|kernel| Some((kernel, &kernel.outcome.as_ref().ok()?.1))).collect();
    let tallies = figures.iter().map(|(_, figures)| &figures.tally);
    let assembled =
        figures.iter().map(|(kernel, figures)| Some((usages.get(&kernel.link_name)?, figures.tally.block_size)));
    let assembled: Vec<_> = assembled.collect::<Option<_>>().unwrap_or_default();
    let occupancies = assembled.iter().filter_map(|(usage, bound)| occupancy(arch, usage, *bound));
    let is_dynamic = figures.iter().any(|(_, figures)| figures.has_dynamic_shared);
    let spills = assembled.iter().map(|(usage, _)| usage.spill_store_bytes.into());
    let threads = spread(occupancies.clone().map(|each| each.block_size.into()), " threads");
    let parts = [
        (kernels.len() > 1).then(|| format!("{} kernels", kernels.len())),
        Some(spread(tallies.clone().map(|tally| tally.instructions.into()), " instructions")?),
        spread(tallies.clone().map(|tally| tally.shared_bytes), " B shared"),
        is_dynamic.then(|| "dynamic shared".into()),
        spread(tallies.map(|tally| tally.local_bytes), " B local"),
        spread(assembled.iter().map(|(usage, _)| usage.registers.into()), " registers"),
        spread(spills, " B spilled").or((!assembled.is_empty()).then(|| "no spills".into())),
        threads.map(|threads| {
            let percent = spread(occupancies.map(|each| each.percent.into()), "%").unwrap_or_else(|| "0%".into());
            format!("{}{percent} occupancy at {threads}", if is_dynamic { "at most " } else { "" })
        }),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(SEPARATOR))
}

/// Such as `12–40 instructions`. `None` if there is nothing but zeros.
fn spread(values: impl Iterator<Item = u64> + Clone, unit: &str) -> Option<String> {
    let range: RangeInclusive<u64> = values.clone().min()?..=values.max().filter(|&most| most > 0)?;
    Some(match range.into_inner() {
        (1, 1) => format!("1{}", unit.trim_end_matches('s')),
        (least, most) if least == most => format!("{most}{unit}"),
        (least, most) => format!("{least}–{most}{unit}"),
    })
}
