//! Runs the rules: the queries that check one function, and the limits that hold for several together.

use std::cell::RefCell;
use std::sync::Arc;

use ptxlens_ir::{Asm, Function, Global, Inline, Linkage, Op, Program, RelocationTarget, Symbol, passes};
use ptxlens_source::{Db, Finding, Severity, Site, Unit};
use rustc_hash::FxHashSet;

use crate::database::Database;
use crate::queries::{self, Item, UnitProgram, inlinable, lowered, lowered_summary, simplified, simplified_summary};
use crate::{bugs, language};

/// Offers for inlining the user's functions that the emitter will call: once if they are recursive.
struct WholeProgram<'db> {
    program: UnitProgram<'db>,
    offered: RefCell<FxHashSet<Symbol>>,
}

fn is_the_users(db: &dyn Db, item: Item<'_>) -> bool {
    lowered_summary(db, item).site.is_some_and(|site| !site.builtin)
}

impl Program for WholeProgram<'_> {
    fn function(&self, symbol: Symbol) -> Option<Arc<Function>> {
        let (db, item) = (self.program.db, Item::new(self.program.db, self.program.unit, symbol));
        let is_offered = is_the_users(db, item) && (inlinable(db, item) || self.offered.borrow_mut().insert(symbol));
        let mut function = Function::clone(is_offered.then(|| simplified(db, item).as_ref())??);
        function.attributes.inline = Inline::Default;
        Some(Arc::new(function))
    }

    fn global(&self, symbol: Symbol) -> Option<Arc<Global>> {
        self.program.global(symbol)
    }

    fn unwind_if_interrupted(&self) {
        self.program.unwind_if_interrupted();
    }
}

/// What is wrong in a function that the module holds.
#[salsa::tracked]
pub(crate) fn emitted_findings(db: &dyn Db, item: Item<'_>) -> Vec<Finding> {
    let Some(function) = simplified(db, item) else { return Vec::new() };
    let (unit, options) = (item.unit(db), item.unit(db).options(db));
    let whole = WholeProgram { program: UnitProgram { db, unit }, offered: RefCell::default() };
    let calls_user = function.instructions().any(|(_, inst)| {
        matches!(&inst.op, Op::Call(call) if call.callee.is_some_and(|callee| is_the_users(db, Item::new(db, unit, callee))))
    });
    let with_callees = calls_user.then(|| passes::simplify(function, &whole));
    let mut findings = ptxlens_checks::check_emitted(function, with_callees.as_ref(), &whole.program, options);
    let directives = ptxlens_checks::check_code(&ptxlens_emit::directives(&function.attributes).join(";"), options);
    findings.extend(directives.map(|(code, message)| Finding::new(code, function.site(), message)));
    findings
}

#[salsa::tracked]
fn result_findings(db: &dyn Db, item: Item<'_>) -> Vec<Finding> {
    let function = is_the_users(db, item).then(|| simplified(db, item).as_deref()).flatten();
    function.map(ptxlens_checks::check_result).unwrap_or_default()
}

#[salsa::tracked]
fn alone_findings(db: &dyn Db, item: Item<'_>, has_callers: bool) -> Vec<Finding> {
    let program = UnitProgram { db, unit: item.unit(db) };
    simplified(db, item)
        .as_ref()
        .map(|function| ptxlens_checks::check_alone(function, &program, has_callers))
        .unwrap_or_default()
}

#[salsa::tracked]
fn statement_findings(_db: &dyn Db, _unit: Unit, asm: Arc<Asm>) -> Vec<Finding> {
    ptxlens_checks::check_statement(&asm).iter().map(at_most_warning).collect()
}

/// nvcc builds a file whatever is wrong with the PTX of code that it never emits, and libraries hold such code. So unless
/// `-rdc=true` would emit the function, the rules' own errors in it are only warnings.
pub(crate) fn if_unused(db: &dyn Db, item: Item<'_>, findings: &[Finding]) -> Vec<Finding> {
    let is_dormant =
        || lowered(db, item).function.as_ref().is_some_and(|each| each.attributes.linkage != Linkage::Visible);
    let soften = |finding: &Finding| {
        if finding.code.is_adjustable() && is_dormant() { at_most_warning(finding) } else { finding.clone() }
    };
    findings.iter().map(soften).collect()
}

fn at_most_warning(finding: &Finding) -> Finding {
    finding.clone().with_severity(finding.severity.min(Severity::Warning))
}

/// Which of `functions` hand their callers pointers to their own variables.
pub(crate) fn results(db: &Database, unit: Unit, functions: &[Symbol]) -> Vec<Finding> {
    let front_end = language::of(db, unit);
    let functions: Vec<Symbol> =
        functions.iter().copied().filter(|&symbol| !front_end.is_self_contained(db, unit, symbol)).collect();
    db.map_in_parallel(&functions, |db, &symbol| {
        bugs::findings_of(db, unit, symbol, || result_findings(db, Item::new(db, unit, symbol)).clone())
    })
    .concat()
}

/// What `device_functions` have wrong whoever calls them. `all` holds any callers.
pub(crate) fn alone(db: &Database, unit: Unit, device_functions: &[Symbol], all: &[Symbol]) -> Vec<Finding> {
    let references = all.iter().flat_map(|&symbol| &lowered_summary(db, Item::new(db, unit, symbol)).references);
    let called: FxHashSet<RelocationTarget> = references.map(|&(target, _)| target).collect();
    let findings = db.map_in_parallel(device_functions, |db, &symbol| {
        let item = Item::new(db, unit, symbol);
        let has_callers = called.contains(&RelocationTarget::Function(symbol));
        bugs::findings_of(db, unit, symbol, || if_unused(db, item, alone_findings(db, item, has_callers)))
    });
    findings.concat()
}

/// What is wrong with the asm statements that none of `lowered` has: those of templates that nothing instantiates, of
/// discarded branches, and of functions with other faults. None of it is emitted, so they are warnings.
pub(crate) fn never_lowered(db: &Database, unit: Unit, lowered: &[Symbol]) -> Vec<Finding> {
    let mut written = language::of(db, unit).written_asm(db, unit);
    let functions = lowered.iter().filter(|_| !written.is_empty()).map(|&symbol| Item::new(db, unit, symbol));
    let seen: FxHashSet<Site> = functions.flat_map(|item| &lowered_summary(db, item).asm).copied().collect();
    written.retain(|asm| asm.source.as_ref().is_some_and(|source| !seen.contains(&source.template)));
    db.map_in_parallel(&written, |db, asm| statement_findings(db, unit, asm.clone()).clone()).concat()
}

/// The limits on the shared memory of each kernel among `functions`, and on the constant memory of `variables`.
pub(crate) fn sizes(db: &Database, unit: Unit, functions: &[Symbol], variables: &[Symbol]) -> Vec<Finding> {
    let global = |symbol| queries::global(db, unit, symbol).global.clone();
    let variables: Vec<Arc<Global>> = variables.iter().copied().filter_map(global).collect();
    let mut findings = Vec::from_iter(ptxlens_checks::check_constant_memory(&variables));
    for &symbol in functions {
        let kernel = simplified(db, Item::new(db, unit, symbol)).as_ref().filter(|each| each.attributes.kernel);
        let Some(kernel) = kernel else { continue };
        let (mut pending, mut seen, mut used) = (vec![symbol], FxHashSet::default(), Vec::new());
        while let Some(function) = pending.pop() {
            for &(target, _) in &simplified_summary(db, Item::new(db, unit, function)).references {
                match target {
                    _ if !seen.insert(target) => {}
                    RelocationTarget::Function(callee) if functions.contains(&callee) => pending.push(callee),
                    RelocationTarget::Global(variable) => used.extend(global(variable.symbol)),
                    RelocationTarget::Function(_) => {}
                }
            }
        }
        findings.extend(ptxlens_checks::check_shared_memory(kernel.site(), &used, unit.options(db)));
    }
    findings
}
