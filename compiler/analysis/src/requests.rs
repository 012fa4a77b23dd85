//! The answers to the library's requests, made of the queries for single functions.

use std::path::Path;
use std::sync::Arc;

use ptxlens_ir::{Function, Linkage, Roots, Symbol};
use ptxlens_source::{Code, Finding, Report, Span, Unit};
use rustc_hash::FxHashSet;

use crate::database::Database;
use crate::levels::Judge;
use crate::place::Placer;
use crate::queries::{self, Item};
use crate::reach::{Node, Stage, Walk, function_nodes};
use crate::{Build, Error, NamedFunctions, bugs, language, link, rules};

/// `None` if it has no body, or a bug stops it, which the walks report.
fn lowered(db: &Database, unit: Unit, symbol: Symbol) -> Option<Arc<Function>> {
    bugs::contain(db, unit, symbol, || queries::lowered(db, Item::new(db, unit, symbol)).function.clone()).ok()?
}

/// What the module holds even if nothing uses it.
fn exported(db: &Database, unit: Unit, roots: &Roots) -> Vec<Node> {
    let exports: FxHashSet<Symbol> = roots.exports.iter().copied().collect();
    let is_visible =
        |symbol| lowered(db, unit, symbol).is_none_or(|function| function.attributes.linkage == Linkage::Visible);
    let is_exported =
        |&&symbol: &&Symbol| exports.contains(&symbol) || unit.options(db).relocatable && is_visible(symbol);
    let functions =
        roots.kernels.iter().chain(roots.device_functions.iter().filter(is_exported)).copied().map(Node::Function);
    functions.chain(roots.variables.iter().copied().map(Node::Variable)).collect()
}

/// The findings in all that `roots` need, and the walk that found those of the first stage.
fn examine<'db>(db: &'db Database, unit: Unit, roots: &[Node]) -> (Vec<Finding>, Walk<'db>) {
    let mut walk = Walk::new(db, unit, Stage::Lowered);
    let mut findings = walk.reach_from(roots);
    if !walk.is_cut_short {
        let mut module = Walk::new(db, unit, Stage::Simplified);
        findings.extend(module.reach_from(roots));
        findings.extend(rules::results(db, unit, &walk.functions));
        findings.extend(rules::sizes(db, unit, &module.functions, &module.variables));
    }
    (findings, walk)
}

struct Examined<'db> {
    exported: Vec<Node>,
    /// What bears on the module.
    needed: Vec<Finding>,
    /// What the device functions that the module does not need show as lowered.
    unneeded: Vec<Finding>,
    /// It has reached both kinds.
    walk: Walk<'db>,
}

/// With `for_build`, only errors are looked for in what the module does not need.
fn examine_unit(db: &Database, unit: Unit, for_build: bool) -> Examined<'_> {
    let roots = language::of(db, unit).roots(db, unit);
    let exported = exported(db, unit, &roots);
    let (needed, mut walk) = examine(db, unit, &exported);
    (walk.is_past_module, walk.skips_built_in) = (true, for_build);
    let unneeded = walk.reach_from(&function_nodes(&roots.device_functions));
    Examined { exported, needed: [roots.findings.clone(), needed].concat(), unneeded, walk }
}

pub(crate) fn check(db: &Database, unit: Unit) -> Vec<Report> {
    let (front_end, Examined { exported, needed, unneeded, walk }) =
        (language::of(db, unit), examine_unit(db, unit, false));
    let mut findings = [needed, unneeded].concat();
    if !walk.is_cut_short {
        findings.extend(rules::results(db, unit, &walk.functions));
        findings.extend(rules::alone(db, unit, &front_end.roots(db, unit).device_functions, &walk.functions));
    }
    findings.extend(rules::never_lowered(db, unit, &walk.functions));
    findings.extend(front_end.host_findings(db, unit));
    Judge::new(db, unit, &exported).reports(front_end.diagnostics(db, unit), findings)
}

pub(crate) fn build(db: &Database, unit: Unit) -> Build {
    if let Some(reason) = language::of(db, unit).why_unread(db, unit) {
        return Build::new(None, vec![reason]);
    }
    let Examined { exported, mut needed, unneeded, .. } = examine_unit(db, unit, true);
    // What the language forbids is an error anywhere, but code that is not emitted never comes before ptxas.
    needed
        .extend(unneeded.into_iter().filter(|finding| !finding.code.is_unsupported() && !finding.code.is_adjustable()));
    build_module(db, unit, &exported, needed)
}

fn build_module(db: &Database, unit: Unit, roots: &[Node], findings: Vec<Finding>) -> Build {
    let mut judge = Judge::new(db, unit, roots);
    let diagnostics = judge.reports(language::of(db, unit).diagnostics(db, unit), findings);
    if diagnostics.iter().any(Report::blocks_output) {
        return Build::new(None, diagnostics);
    }
    let mut placer = Placer::new(db, unit);
    let (module, faults) = link::link(db, unit, roots);
    let diagnostics = judge.reports(diagnostics, faults);
    let ptx = (!diagnostics.iter().any(Report::blocks_output)).then(|| {
        let module = ptxlens_emit::emit_module(&module, unit.options(db), &mut |site| placer.line(site));
        placer.ptx(module.text, &module.sites, &module.inlined)
    });
    Build::new(ptx, diagnostics)
}

/// The roots, and each defined function that they lead to, which takes in the instantiations of templates.
pub(crate) fn all_functions(db: &Database, unit: Unit) -> Vec<Symbol> {
    let roots = language::of(db, unit).roots(db, unit);
    let mut functions = [&roots.kernels[..], &roots.device_functions].concat();
    let mut walk = Walk::new(db, unit, Stage::Lowered);
    walk.reach_from(&function_nodes(&functions));
    let mut seen: FxHashSet<Symbol> = functions.iter().copied().collect();
    functions.extend(walk.functions.into_iter().chain(walk.failed).filter(|&symbol| seen.insert(symbol)));
    functions
}

/// Whether `wanted` is the source's name for a function, with or without its namespaces and template arguments.
fn is_called(display_name: &str, wanted: &str) -> bool {
    let [full, wanted] = [display_name, wanted].map(|name| name.replace(' ', ""));
    let mut depth = 0;
    let mut bare = full.clone();
    bare.retain(|c| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth == 0 && c != '>'
    });
    [full, bare]
        .iter()
        .any(|name| name.strip_suffix(&wanted).is_some_and(|rest| rest.is_empty() || rest.ends_with("::")))
}

pub(crate) fn build_function(db: &Database, unit: Unit, name: &str) -> Result<Build, Error> {
    let front_end = language::of(db, unit);
    let roots = front_end.roots(db, unit);
    let mut chosen: Vec<Symbol> = roots.kernels.iter().copied().filter(|kernel| kernel.name == name).collect();
    if chosen.is_empty() {
        chosen = all_functions(db, unit);
        chosen.retain(|&symbol| symbol.name == name || is_called(&queries::display_name(db, unit, symbol), name));
    }
    if chosen.is_empty() {
        // The function may be there, in code that could not be read.
        let diagnostics = Judge::new(db, unit, &[]).reports(front_end.diagnostics(db, unit), roots.findings.clone());
        let is_hidden = diagnostics.iter().any(Report::blocks_output);
        return if is_hidden { Ok(Build::new(None, diagnostics)) } else { Err(Error::NoSuchFunction(name.into())) };
    }
    let chosen = function_nodes(&chosen);
    Ok(build_module(db, unit, &chosen, examine(db, unit, &chosen).0))
}

/// The name at byte `offset` of `path`, and the functions that it stands for.
pub(crate) fn symbols_at(db: &Database, unit: Unit, path: &Path, offset: u32) -> Option<(Span, Vec<Symbol>)> {
    let front_end = language::of(db, unit);
    let (name, mut symbols) = front_end.functions_at(db, unit, path, offset)?;
    if symbols.is_empty() {
        symbols = all_functions(db, unit);
        symbols.retain(|&symbol| front_end.is_defined_at(db, unit, symbol, path, offset));
    }
    Some((name, symbols))
}

pub(crate) fn functions_at(
    db: &Database,
    unit: Unit,
    path: &Path,
    offset: u32,
    limit: usize,
) -> Option<NamedFunctions> {
    let (front_end, (name, symbols)) = (language::of(db, unit), symbols_at(db, unit, path, offset)?);
    let shown = &symbols[..symbols.len().min(limit)];
    let functions = db.map_in_parallel(shown, |db, &symbol| {
        (front_end.display_name(db, unit, symbol), build_alone(db, unit, symbol))
    });
    Some(NamedFunctions { name, omitted: symbols.len() - functions.len(), functions })
}

/// What is wrong with one function and all that it needs.
fn findings_alone(db: &Database, unit: Unit, symbol: Symbol) -> Vec<Finding> {
    let (mut findings, _) = examine(db, unit, &[Node::Function(symbol)]);
    // A device function's asm may rely on that of its callers.
    let is_kernel = lowered(db, unit, symbol).is_some_and(|each| each.attributes.kernel);
    findings.retain(|each| is_kernel || !matches!(each.code, Code::AsmUndeclared | Code::AsmBraces | Code::AsmCarry));
    findings
}

pub(crate) fn reports_alone(db: &Database, unit: Unit, symbol: Symbol) -> Vec<Report> {
    Judge::new(db, unit, &[Node::Function(symbol)]).reports(Vec::new(), findings_alone(db, unit, symbol))
}

/// The file's own errors that touch the function, such as a missing `}`, after which its text was read by guesswork.
fn faults_in_definition(db: &Database, unit: Unit, symbol: Symbol) -> Vec<Report> {
    let front_end = language::of(db, unit);
    let mut faults = front_end.diagnostics(db, unit);
    let extent = (!faults.is_empty()).then(|| front_end.extent(db, unit, symbol)).flatten();
    let is_inside =
        |at: &Span| extent.as_ref().is_some_and(|all| all.path == at.path && all.start < at.start && at.end < all.end);
    faults.retain(|fault| {
        fault.blocks_output() && fault.notes.iter().map(|note| &note.at).chain([&fault.at]).any(is_inside)
    });
    faults
}

pub(crate) fn build_alone(db: &Database, unit: Unit, symbol: Symbol) -> Build {
    let roots = [Node::Function(symbol)];
    let mut judge = Judge::new(db, unit, &roots);
    let reports = judge.reports(faults_in_definition(db, unit, symbol), findings_alone(db, unit, symbol));
    let is_sound = |reports: &[Report]| !reports.iter().any(Report::blocks_output);
    let emit = || is_sound(&reports).then(|| queries::ptx(db, Item::new(db, unit, symbol)).as_ref()).flatten();
    let (function, faults) = match bugs::contain(db, unit, symbol, emit) {
        Ok(function) => (function, function.map_or(Vec::new(), |each| link::target_faults(each, unit.options(db)))),
        Err(bug) => (None, vec![*bug]),
    };
    let reports = judge.reports(reports, faults);
    let ptx = function
        .filter(|_| is_sound(&reports))
        .map(|function| Placer::new(db, unit).ptx(function.text.clone(), &function.sites, &function.inlined));
    Build::new(ptx, reports)
}

#[cfg(test)]
mod tests {
    use super::is_called;

    #[test]
    fn a_function_is_found_by_any_tail_of_its_name() {
        let name = "ops::Sum<float, 4>::run<ns::T>";
        assert!(["run", "Sum::run", "ops::Sum<float,4>::run<ns::T>"].iter().all(|wanted| is_called(name, wanted)));
        assert!(["un", "Sum", "T", "run<int>"].iter().all(|wanted| !is_called(name, wanted)));
    }
}
