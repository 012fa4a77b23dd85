//! Gathers the `perf` hints of a unit.

use ptxlens_ir::{Symbol, passes};
use ptxlens_source::{Db, Finding, Unit};

use super::{Compilation, Snapshot};
use crate::database::Database;
use crate::levels::Judge;
use crate::queries::{Item, UnitProgram, lowered, simplified};
use crate::reach::{Stage, Walk, function_nodes};
use crate::{Error, Report, bugs, language, requests};

#[salsa::tracked]
fn double_hints(db: &dyn Db, item: Item<'_>) -> Vec<Finding> {
    let function = lowered(db, item).function.clone().filter(|function| !function.site().builtin);
    function.map(|function| ptxlens_checks::check_doubles(&function)).unwrap_or_default()
}

#[salsa::tracked(returns(copy))]
fn may_waste_memory(db: &dyn Db, item: Item<'_>) -> bool {
    simplified(db, item).as_deref().is_some_and(|each| !each.site().builtin && ptxlens_checks::may_waste_memory(each))
}

/// As for `ptx`, nothing that the function reaches may have a finding that blocks output.
#[salsa::tracked]
fn memory_hints(db: &dyn Db, item: Item<'_>) -> Vec<Finding> {
    let (unit, Some(function)) = (item.unit(db), simplified(db, item)) else { return Vec::new() };
    ptxlens_checks::check_memory(&passes::optimise(function, &UnitProgram { db, unit }, unit.options(db)))
}

fn hints(db: &Database, unit: Unit) -> Vec<Report> {
    let roots = language::of(db, unit).roots(db, unit);
    let kernels = function_nodes(&roots.kernels);
    let mut all = Walk::new(db, unit, Stage::Lowered);
    let mut faults = all.reach_from(&kernels);
    if all.is_cut_short {
        return Vec::new();
    }
    let mut emitted = Walk::new(db, unit, Stage::Simplified);
    faults.extend(emitted.reach_from(&kernels));
    all.reach_from(&function_nodes(&roots.device_functions));
    // Asking function by function repeats those walks for each.
    let are_all_sound = !faults.iter().any(Finding::blocks_output);
    let is_sound = |db: &Database, symbol| {
        are_all_sound || !requests::reports_alone(db, unit, symbol).iter().any(Report::blocks_output)
    };
    let of_memory = |db: &Database, &symbol: &Symbol| {
        let item = Item::new(db, unit, symbol);
        let is_wanted = || may_waste_memory(db, item) && is_sound(db, symbol);
        bugs::findings_of(db, unit, symbol, || if is_wanted() { memory_hints(db, item).clone() } else { Vec::new() })
    };
    let mut findings = db.map_in_parallel(&emitted.functions, of_memory).concat();
    let of_doubles = |db: &Database, &symbol: &Symbol| {
        bugs::findings_of(db, unit, symbol, || double_hints(db, Item::new(db, unit, symbol)).clone())
    };
    findings.extend(db.map_in_parallel(&all.functions, of_doubles).concat());
    Judge::new(db, unit, &[]).reports(Vec::new(), findings)
}

impl Snapshot {
    pub fn hints(&self, unit: &Compilation) -> Result<Vec<Report>, Error> {
        self.db.request(&unit.path, &unit.options, hints)
    }
}
