//! The device functions of a unit, by where they are in the source, and the PTX of each alone.

use std::path::Path;
use std::sync::Arc;

use ptxlens_ir::{Linkage, RelocationTarget, Roots, Space, Symbol};
use ptxlens_source::Unit;
use rustc_hash::FxHashSet;

use super::{Compilation, Snapshot};
use crate::database::Database;
use crate::queries::{self, Item};
use crate::{Build, Error, Span, language, requests};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceFunction {
    /// As the source spells it, with any template arguments.
    pub name: String,
    pub is_kernel: bool,
    /// Its definition, or the macro use that makes it.
    pub extent: Option<Span>,
    symbol: Symbol,
}

impl DeviceFunction {
    /// Its name in PTX.
    pub fn link_name(&self) -> &str {
        &self.symbol.name
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionListing {
    /// The function alone, which is not a whole module.
    pub build: Build,
    /// The static shared memory of it and what it calls.
    pub shared_bytes: u64,
    pub has_dynamic_shared: bool,
}

impl Snapshot {
    fn roots(&self, unit: &Compilation) -> Arc<Roots> {
        self.db
            .request(&unit.path, &unit.options, |db, unit| language::of(db, unit).roots(db, unit))
            .unwrap_or_default()
    }

    pub fn has_kernels(&self, unit: &Compilation) -> bool {
        !self.roots(unit).kernels.is_empty()
    }

    /// Whether the front end finds anything in it to compile or to remark on.
    pub fn has_device_code(&self, unit: &Compilation) -> bool {
        *self.roots(unit) != Roots::default()
    }

    /// The name at byte `offset` of `path`, and the functions that it defines or calls.
    pub fn functions_named_at(
        &self,
        unit: &Compilation,
        path: &Path,
        offset: u32,
    ) -> Result<Option<(Span, Vec<DeviceFunction>)>, Error> {
        self.db.request(&unit.path, &unit.options, |db, unit| {
            let (name, symbols) = requests::symbols_at(db, unit, path, offset)?;
            Some((name, describe(db, unit, &symbols, |_| true)))
        })
    }

    /// Those that `path` defines, with each instantiation of its templates.
    pub fn functions_in(&self, unit: &Compilation, path: &Path) -> Result<Vec<DeviceFunction>, Error> {
        self.db.request(&unit.path, &unit.options, |db, unit| {
            let is_here = |extent: Option<&Span>| extent.is_some_and(|extent| *extent.path == *path);
            describe(db, unit, &requests::all_functions(db, unit), is_here)
        })
    }

    /// The definition of the function or template, or the macro use that makes one, that holds byte `offset`.
    pub fn definition_around(&self, unit: &Compilation, path: &Path, offset: u32) -> Result<Option<Span>, Error> {
        self.db
            .request(&unit.path, &unit.options, |db, unit| language::of(db, unit).extent_around(db, unit, path, offset))
    }

    /// One for each of `functions`. Errors in other functions do not matter.
    pub fn listings(&self, unit: &Compilation, functions: &[DeviceFunction]) -> Result<Vec<FunctionListing>, Error> {
        self.db.request(&unit.path, &unit.options, |db, unit| {
            db.map_in_parallel(functions, |db, function| listing(db, unit, function.symbol))
        })
    }
}

fn describe(
    db: &Database,
    unit: Unit,
    symbols: &[Symbol],
    is_wanted: impl Fn(Option<&Span>) -> bool,
) -> Vec<DeviceFunction> {
    let front_end = language::of(db, unit);
    let kernels: FxHashSet<Symbol> = front_end.roots(db, unit).kernels.iter().copied().collect();
    let describe = |&symbol: &Symbol| {
        let extent = front_end.extent(db, unit, symbol);
        is_wanted(extent.as_ref()).then(|| DeviceFunction {
            name: queries::display_name(db, unit, symbol),
            is_kernel: kernels.contains(&symbol),
            extent,
            symbol,
        })
    };
    symbols.iter().filter_map(describe).collect()
}

fn listing(db: &Database, unit: Unit, symbol: Symbol) -> FunctionListing {
    let build = requests::build_alone(db, unit, symbol);
    let mut pending = Vec::from_iter(build.ptx.as_ref().map(|_| symbol));
    let (mut seen, mut shared_bytes, mut has_dynamic_shared) = (FxHashSet::default(), 0u64, false);
    while let Some(function) = pending.pop() {
        let references = queries::ptx(db, Item::new(db, unit, function)).iter().flat_map(|ptx| &ptx.references);
        for &(target, _) in references.filter(|(target, _)| seen.insert(*target)) {
            match target {
                RelocationTarget::Function(callee) => pending.push(callee),
                RelocationTarget::Global(variable) if variable.space == Space::Shared => {
                    let lowered = queries::global(db, unit, variable.symbol);
                    match &lowered.global {
                        Some(global) if global.linkage == Linkage::Extern => has_dynamic_shared = true,
                        Some(global) => {
                            shared_bytes =
                                shared_bytes.next_multiple_of(global.align.max(1).into()) + global.size.min(1 << 40)
                        }
                        None => {}
                    }
                }
                RelocationTarget::Global(_) => {}
            }
        }
    }
    FunctionListing { build, shared_bytes, has_dynamic_shared }
}
