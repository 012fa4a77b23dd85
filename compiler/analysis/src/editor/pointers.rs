//! The address spaces of the pointers in a file, over all the kernels that reach them.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ptxlens_checks::{Cause, Provenance};
use ptxlens_ir::{Function, Global, Inline, Program, RelocationTarget, Space, Symbol, passes};
use ptxlens_source::{Db, Site, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Compilation, Snapshot};
use crate::database::Database;
use crate::queries::{Item, UnitProgram, inlinable, lowered, lowered_summary};
use crate::{Error, Span, language, requests};

/// A variable that holds an address, or an expression that reads one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub at: Span,
    pub is_variable: bool,
    pub origins: Vec<PointerOrigin>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PointerOrigin {
    /// Such as `shared`. `None` if it is not known.
    pub space: Option<&'static str>,
    /// It is an offset in the space, and no generic address.
    pub is_offset: bool,
    pub cause: Cause,
    /// The declaration of the variable or the function that the cause tells of, or the conversion.
    pub cause_at: Option<Span>,
    /// The kernel that it was followed from, or else the function that no kernel calls.
    pub root: String,
    pub is_root_kernel: bool,
}

/// Inlines the user's functions with their probes, whether or not the emitter would.
struct ProbedProgram<'db>(UnitProgram<'db>);

impl Program for ProbedProgram<'_> {
    fn function(&self, symbol: Symbol) -> Option<Arc<Function>> {
        let (db, item) = (self.0.db, Item::new(self.0.db, self.0.unit, symbol));
        let is_the_users = lowered_summary(db, item).site.is_some_and(|site| !site.builtin);
        if is_the_users && inlinable(db, item) { probed_callee(db, item).clone() } else { self.0.function(symbol) }
    }

    fn global(&self, symbol: Symbol) -> Option<Arc<Global>> {
        self.0.global(symbol)
    }

    fn unwind_if_interrupted(&self) {
        self.0.unwind_if_interrupted();
    }
}

fn probed(db: &dyn Db, item: Item<'_>) -> Option<Function> {
    let with_probes = ptxlens_checks::with_probes(lowered(db, item).function.as_ref()?);
    Some(passes::simplify(&with_probes, &ProbedProgram(UnitProgram { db, unit: item.unit(db) })))
}

#[salsa::tracked]
fn probed_callee(db: &dyn Db, item: Item<'_>) -> Option<Arc<Function>> {
    let mut function = probed(db, item)?;
    function.attributes.inline = Inline::Always;
    Some(Arc::new(function))
}

#[salsa::tracked]
fn provenances(db: &dyn Db, item: Item<'_>) -> Vec<Provenance> {
    let program = UnitProgram { db, unit: item.unit(db) };
    probed(db, item).map(|function| ptxlens_checks::provenances(&function, &program)).unwrap_or_default()
}

/// The kernels, and the functions that nothing calls, that lead to a function which `is_wanted`. Each comes with whether
/// it is a kernel.
fn roots(db: &Database, unit: Unit, is_wanted: impl Fn(Symbol) -> bool) -> Vec<(Symbol, bool)> {
    let (all, roots) = (requests::all_functions(db, unit), language::of(db, unit).roots(db, unit));
    let mut callers: FxHashMap<Symbol, Vec<Symbol>> = FxHashMap::default();
    for &caller in &all {
        for (target, _) in &lowered_summary(db, Item::new(db, unit, caller)).references {
            if let RelocationTarget::Function(callee) = *target {
                callers.entry(callee).or_default().extend((callee != caller).then_some(caller));
            }
        }
    }
    let mut pending: Vec<Symbol> = all.iter().copied().filter(|&symbol| is_wanted(symbol)).collect();
    let mut leading: FxHashSet<Symbol> = pending.iter().copied().collect();
    while let Some(callee) = pending.pop() {
        pending.extend(callers.get(&callee).into_iter().flatten().filter(|&&caller| leading.insert(caller)));
    }
    let kernels: FxHashSet<Symbol> = roots.kernels.iter().copied().collect();
    let is_root = |symbol: &Symbol| kernels.contains(symbol) || callers.get(symbol).is_none_or(Vec::is_empty);
    all.into_iter()
        .filter(|symbol| leading.contains(symbol) && is_root(symbol))
        .map(|root| (root, kernels.contains(&root)))
        .collect()
}

fn pointers(db: &Database, unit: Unit, path: &Path, bytes: Range<u32>) -> Vec<Pointer> {
    let front_end = language::of(db, unit);
    let overlaps = |span: &Span| *span.path == *path && span.start <= bytes.end && bytes.start <= span.end;
    // What a macro's body declares is shown there, and not at each use.
    let place = |site: Site| {
        let location = front_end.locate(db, unit, site)?;
        let in_macro = location.macros.into_iter().next().map(|(_, span)| span);
        location.spelling.or(in_macro.filter(|_| site.end == site.start + 1))
    };
    let is_in_definition =
        front_end.extent_around(db, unit, path, bytes.start).is_some_and(|extent| bytes.end <= extent.end);
    let roots = roots(db, unit, |symbol| {
        front_end.extent(db, unit, symbol).is_some_and(|extent| !is_in_definition || overlaps(&extent))
    });
    let found = db.map_in_parallel(&roots, |db, &(root, _)| provenances(db, Item::new(db, unit, root)).clone());
    let mut places: FxHashMap<Site, Option<Span>> = FxHashMap::default();
    let mut place = |site: Site| places.entry(site).or_insert_with(|| place(site)).clone();
    let (mut pointers, mut indices) = (Vec::<Pointer>::new(), FxHashMap::default());
    for (&(root, is_root_kernel), found) in roots.iter().zip(found) {
        let name = front_end.display_name(db, unit, root);
        for Provenance { site, is_variable, space, is_offset, cause, cause_at, .. } in found {
            let Some(at) = place(site).filter(overlaps) else { continue };
            let index = match indices.entry((at.clone(), is_variable)) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => {
                    pointers.push(Pointer { at, is_variable, origins: Vec::new() });
                    *entry.insert(pointers.len() - 1)
                }
            };
            let (space, cause_at) = (space.map(space_name), cause_at.and_then(&mut place));
            pointers[index].origins.push(PointerOrigin {
                space,
                is_offset,
                cause,
                cause_at,
                root: name.clone(),
                is_root_kernel,
            });
        }
    }
    // What a function that nothing calls would be passed says nothing against what kernels do pass.
    for Pointer { origins, .. } in
        pointers.iter_mut().filter(|each| each.origins.iter().any(|origin| origin.is_root_kernel))
    {
        origins.retain(|origin| origin.is_root_kernel || origin.space.is_some());
    }
    pointers.sort_by_key(|pointer| (pointer.at.start, pointer.at.end));
    pointers
}

fn space_name(space: Space) -> &'static str {
    if space == Space::Constant { "constant" } else { space.name() }
}

impl Snapshot {
    /// Those that touch `bytes` of `path`, in order. Code that is never reached or never instantiated has none.
    pub fn pointers(&self, unit: &Compilation, path: &Path, bytes: Range<u32>) -> Result<Vec<Pointer>, Error> {
        self.db.request(&unit.path, &unit.options, |db, unit| pointers(db, unit, path, bytes))
    }
}
