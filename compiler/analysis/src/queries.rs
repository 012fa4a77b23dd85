//! The queries that take one function from its lowered form to PTX.
//!
//! `simplified` asks for the simplified form of each callee, but only of those that `inlinable` has found to be on no
//! cycle of calls, so the queries never form a cycle themselves.

use std::sync::Arc;

use ptxlens_emit::FunctionPtx;
use ptxlens_ir::{Function, Global, Inline, Lowered, LoweredGlobal, Op, Program, RelocationTarget, Symbol, passes};
use ptxlens_source::{Db, Finding, Handle, Site, Unit};
use rustc_hash::FxHashSet;
use salsa::plumbing::FromId;

use crate::{language, library};

/// How long a chain of calls is followed. A template that instantiates itself without end stops here.
pub(crate) const MAX_CALL_DEPTH: usize = 512;
/// How many functions one can need. A template that instantiates itself twice at each level stops here.
pub(crate) const MAX_REACHED: usize = 50_000;

/// A function of a unit.
#[salsa::interned(debug)]
pub(crate) struct Item<'db> {
    #[returns(copy)]
    pub unit: Unit,
    #[returns(copy)]
    pub symbol: Symbol,
}

pub(crate) fn is_from_front_end(symbol: Symbol) -> bool {
    symbol.handle != Handle::none()
}

pub(crate) fn lowered(db: &dyn Db, item: Item<'_>) -> Arc<Lowered> {
    let (unit, symbol) = (item.unit(db), item.symbol(db));
    match symbol {
        _ if library::defines(db, unit, symbol) => library::function(db, item).clone(),
        _ if is_from_front_end(symbol) => language::of(db, unit).function(db, unit, symbol),
        _ => Arc::default(),
    }
}

pub(crate) fn global(db: &dyn Db, unit: Unit, symbol: Symbol) -> Arc<LoweredGlobal> {
    match library::defines(db, unit, symbol) {
        true => library::global(db, unit, symbol),
        false => language::of(db, unit).global(db, unit, symbol),
    }
}

pub(crate) fn display_name(db: &dyn Db, unit: Unit, symbol: Symbol) -> String {
    match library::defines(db, unit, symbol) {
        true => symbol.name.to_string(),
        false => language::of(db, unit).display_name(db, unit, symbol),
    }
}

/// What a function, by itself, names and has wrong with it.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Summary {
    /// `None` if it has no body.
    pub site: Option<Site>,
    pub references: Vec<(RelocationTarget, Site)>,
    /// The templates of the user's asm statements in it.
    pub asm: Vec<Site>,
    pub findings: Vec<Finding>,
}

impl Summary {
    fn of(function: &Function, findings: Vec<Finding>) -> Self {
        let references = function.references().into_iter().map(|(target, loc)| (target, function.user_site(loc)));
        let asm = function.instructions().filter_map(|(_, inst)| match &inst.op {
            Op::Asm(asm) => Some(asm.source.as_ref()?.template),
            _ => None,
        });
        Self { site: Some(function.site()), references: references.collect(), asm: asm.collect(), findings }
    }
}

#[salsa::tracked]
pub(crate) fn lowered_summary(db: &dyn Db, item: Item<'_>) -> Summary {
    let lowered = lowered(db, item);
    let findings = lowered.findings.clone();
    match &lowered.function {
        Some(function) => Summary::of(function, [findings, ptxlens_checks::check_lowered(function)].concat()),
        None => Summary { findings, ..Summary::default() },
    }
}

/// It has no positions, so most edits to a body leave it, and so what is known of recursion, as it was.
#[salsa::tracked]
fn callees<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Item<'db>> {
    let functions = lowered_summary(db, item).references.iter().filter_map(|(target, _)| match *target {
        RelocationTarget::Function(symbol) => Some(Item::new(db, item.unit(db), symbol)),
        RelocationTarget::Global(_) => None,
    });
    functions.collect()
}

/// Whether every chain of calls from the function ends, in good time, without coming back to it.
#[salsa::tracked(returns(copy))]
pub(crate) fn inlinable<'db>(db: &'db dyn Db, item: Item<'db>) -> bool {
    let mut seen = FxHashSet::default();
    let mut stack = vec![callees(db, item).iter()];
    while let Some(pending) = stack.last_mut() {
        match pending.next().copied() {
            Some(callee) if callee == item || stack.len() > MAX_CALL_DEPTH || seen.len() > MAX_REACHED => return false,
            Some(callee) if seen.insert(callee) => stack.push(callees(db, callee).iter()),
            Some(_) => {}
            None => _ = stack.pop(),
        }
    }
    true
}

pub(crate) struct UnitProgram<'db> {
    pub db: &'db dyn Db,
    pub unit: Unit,
}

impl Program for UnitProgram<'_> {
    fn function(&self, symbol: Symbol) -> Option<Arc<Function>> {
        let item = Item::new(self.db, self.unit, symbol);
        inlinable(self.db, item).then(|| inline_body(self.db, item).clone())?
    }

    fn global(&self, symbol: Symbol) -> Option<Arc<Global>> {
        global(self.db, self.unit, symbol).global.clone()
    }

    fn unwind_if_interrupted(&self) {
        self.db.unwind_if_revision_cancelled();
    }
}

/// Shields the callers of a function that is never inlined from edits to it.
#[salsa::tracked]
fn inline_body(db: &dyn Db, item: Item<'_>) -> Option<Arc<Function>> {
    simplified(db, item).clone().filter(|function| function.attributes.inline != Inline::Never)
}

#[salsa::tracked]
pub(crate) fn simplified(db: &dyn Db, item: Item<'_>) -> Option<Arc<Function>> {
    let lowered = lowered(db, item);
    Some(Arc::new(passes::simplify(lowered.function.as_ref()?, &UnitProgram { db, unit: item.unit(db) })))
}

/// What a function that is emitted, with its callees inlined, still names.
#[salsa::tracked]
pub(crate) fn simplified_summary(db: &dyn Db, item: Item<'_>) -> Summary {
    simplified(db, item).as_ref().map(|function| Summary::of(function, Vec::new())).unwrap_or_default()
}

/// The optimised function is the largest thing that the compiler makes and has no other reader, so it is not kept.
/// Neither the function, nor any that it reaches, may have a finding that blocks output.
#[salsa::tracked]
pub(crate) fn ptx(db: &dyn Db, item: Item<'_>) -> Option<Arc<FunctionPtx>> {
    let (unit, options) = (item.unit(db), item.unit(db).options(db));
    let optimised = passes::optimise(simplified(db, item).as_ref()?, &UnitProgram { db, unit }, options);
    Some(Arc::new(ptxlens_emit::emit_function(&optimised, options)))
}

/// A query and its key, such as `ptx(saxpy)`. The keys of a front end's queries are left out.
pub(crate) fn describe(db: &dyn Db, key: salsa::DatabaseKeyIndex) -> String {
    let query = db.ingredient_debug_name(key.ingredient_index());
    match &*query {
        "lowered_summary" | "callees" | "inlinable" | "inline_body" | "simplified" | "simplified_summary"
        | "emitted_findings" | "result_findings" | "ptx" => {
            format!("{query}({})", Item::from_id(key.key_index()).symbol(db).name)
        }
        _ => query.into_owned(),
    }
}
