//! The PTX of single functions, from either compiler.

use std::collections::HashSet;

use ptxlens_analysis::editor::{DeviceFunction, Tally, declared_variable};
use ptxlens_analysis::{Span, editor};

use super::module::{Code, VendorModule};
use crate::Failure;
use crate::backend::is_only_unsupported;
use crate::lsp::query::Query;
use crate::lsp::workspace::Subject;
use crate::vendor::listing::Function;

pub(super) struct Compiled {
    /// As the source spells it.
    pub name: String,
    pub link_name: String,
    pub is_kernel: bool,
    pub outcome: Result<(Code, Figures), Refusal>,
}

#[derive(Clone)]
pub(super) struct Figures {
    /// Its shared bytes take in those of the module's variables that the function uses.
    pub tally: Tally,
    pub has_dynamic_shared: bool,
}

pub(super) struct Refusal {
    /// The code and message of the first reason. `None` for a function that is only declared.
    pub reason: Option<String>,
    /// With the place of that reason.
    pub failure: Failure,
    pub is_only_unsupported: bool,
}

pub(super) fn native(query: &Query, subject: &Subject, functions: &[DeviceFunction]) -> Result<Vec<Compiled>, Failure> {
    let compiled = |(function, listing): (&DeviceFunction, editor::FunctionListing)| {
        let first = listing.build.reports.iter().find(|report| report.blocks_output());
        let reason = first.map(|first| format!("{}: {}", first.code.name(), first.message));
        let is_only_unsupported = is_only_unsupported(&listing.build);
        let outcome = Code::native(listing.build, query).map(|code| {
            let tally = Tally { shared_bytes: listing.shared_bytes, ..Tally::of(&code.text) };
            (code, Figures { tally, has_dynamic_shared: listing.has_dynamic_shared })
        });
        Compiled {
            name: function.name.clone(),
            link_name: function.link_name().into(),
            is_kernel: function.is_kernel,
            outcome: outcome.map_err(|failure| Refusal { reason, failure, is_only_unsupported }),
        }
    };
    Ok(functions.iter().zip(query.compiler.listings(&subject.unit, functions)?).map(compiled).collect())
}

/// The vendor's functions that are `known` by name, or else are defined within `extent`. The second way finds those that the
/// native compiler cannot name, and those whose names nvcc salts.
pub(super) fn vendor_matches<'a>(
    query: &Query,
    module: &'a VendorModule,
    known: &[DeviceFunction],
    extent: Option<&Span>,
) -> Vec<&'a Function> {
    let names: HashSet<&str> = known.iter().map(DeviceFunction::link_name).collect();
    let extents = known.iter().filter_map(|function| function.extent.as_ref()).chain(extent);
    let lines: HashSet<_> = extents.map(|extent| (&extent.path, query.range(extent))).collect();
    let is_inside = |function: &&Function| {
        let is_on =
            |path, line| lines.iter().any(|at| at.0 == path && (at.1.start.line..=at.1.end.line).contains(line));
        function.defined_at.as_ref().is_some_and(|(path, line)| is_on(path, line))
    };
    let functions = module.listing.functions.iter();
    let named: Vec<&Function> = functions.clone().filter(|function| names.contains(function.name.as_str())).collect();
    if !named.is_empty() && named.len() == known.len() {
        named
    } else {
        functions.filter(is_inside).chain(named).fold(Vec::new(), push_new)
    }
}

fn push_new<'a>(mut functions: Vec<&'a Function>, new: &'a Function) -> Vec<&'a Function> {
    functions.extend(functions.iter().all(|known| known.lines != new.lines).then_some(new));
    functions
}

pub(super) fn vendor(query: &Query, module: &VendorModule, functions: &[&Function]) -> Vec<Compiled> {
    let outside = module.listing.text_around(|_| true);
    let variables: Vec<_> =
        outside.iter().flat_map(|text| text.lines()).filter_map(|line| declared_variable(line, ".shared")).collect();
    let compiled = |function: &&Function| {
        let text = module.listing.text_of(function);
        let mut figures = Figures { tally: Tally::of(text), has_dynamic_shared: false };
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$');
        for (_, size) in variables.iter().filter(|(name, _)| words.clone().any(|word| word == *name)) {
            figures.tally.shared_bytes += size.unwrap_or(0);
            figures.has_dynamic_shared |= size.is_none();
        }
        Compiled {
            name: function.source_name(),
            link_name: function.name.clone(),
            is_kernel: function.is_kernel,
            outcome: Ok((Code::vendor(module, text, function.lines.clone(), query), figures)),
        }
    };
    functions.iter().map(compiled).collect()
}

/// Whether the vendor's compiler is worth asking about what the native compiler gave as `compiled`.
pub(super) fn needs_vendor(query: &Query, subject: &Subject, compiled: &[Compiled]) -> Result<bool, Failure> {
    let is_lacking = |each: &Compiled| each.outcome.as_ref().is_err_and(|refusal| refusal.is_only_unsupported);
    let is_chosen = subject.backend == ptxlens_settings::Backend::Vendor;
    Ok((is_chosen || compiled.is_empty() || compiled.iter().any(is_lacking)) && query.uses_vendor(subject)?)
}
