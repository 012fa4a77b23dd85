//! The front end for LLVM IR as text. `docs/llvm.md` says what it covers.
//!
//! This crate is internal to ptxlens. Programs should depend on `ptxlens-analysis`.

mod annotations;
mod faults;
mod lex;
mod lower;
mod module;
mod names;
mod outline;
mod parse;
mod positions;
mod roots;
mod tree;
mod types;
mod variables;
mod verify;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ptxlens_ir::{Asm, EmbeddedPtx, FrontEnd, Lowered, LoweredGlobal, Roots, Symbol};
use ptxlens_source::{Db, Finding, Location, Report, Site, Span, Unit};

use outline::ItemId;
use positions::Source;

pub struct Llvm;

impl FrontEnd for Llvm {
    fn roots(&self, db: &dyn Db, unit: Unit) -> Arc<Roots> {
        roots::roots(db, unit.file(db)).clone()
    }

    fn is_always_relocatable(&self) -> bool {
        true
    }

    /// All text belongs to some item, so every fault has a site.
    fn diagnostics(&self, _: &dyn Db, _: Unit) -> Vec<Report> {
        Vec::new()
    }

    fn function(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> Arc<Lowered> {
        ItemId::of(symbol.handle).map(|id| lower::lowered_function(db, unit, id.name).clone()).unwrap_or_default()
    }

    fn global(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> Arc<LoweredGlobal> {
        let lowered = |id: ItemId| variables::lowered_variable(db, unit.file(db), id.name).clone();
        ItemId::of(symbol.handle).map(lowered).unwrap_or_default()
    }

    /// There are no templates, so every function is lowered.
    fn written_asm(&self, _: &dyn Db, _: Unit) -> Vec<Arc<Asm>> {
        Vec::new()
    }

    /// A module for nvptx64 has no host code.
    fn host_findings(&self, _: &dyn Db, _: Unit) -> Vec<Finding> {
        Vec::new()
    }

    fn locate(&self, db: &dyn Db, unit: Unit, site: Site) -> Option<Location> {
        let span = Source::new(db, unit.file(db)).locate(site)?;
        Some(Location { spelling: Some(span.clone()), span, macros: Vec::new(), is_editable: true })
    }

    fn functions_at(&self, db: &dyn Db, _: Unit, path: &Path, offset: u32) -> Option<(Span, Vec<Symbol>)> {
        Source::of_path(db, path).function_at(offset).map(|(name, symbol)| (name, vec![symbol]))
    }

    fn is_defined_at(&self, db: &dyn Db, _: Unit, symbol: Symbol, path: &Path, offset: u32) -> bool {
        Source::of_path(db, path).function_at(offset).is_some_and(|(_, named)| named == symbol)
    }

    fn site_of(&self, _: &dyn Db, _: Unit, symbol: Symbol) -> Option<Site> {
        Some(ItemId::of(symbol.handle)?.site(0..1))
    }

    fn extent(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> Option<Span> {
        let source = Source::new(db, unit.file(db));
        Some(source.extent(source.outline.item(ItemId::of(symbol.handle)?)?))
    }

    fn extent_around(&self, db: &dyn Db, _: Unit, path: &Path, offset: u32) -> Option<Span> {
        Source::of_path(db, path).function_around(offset)
    }

    fn ptx_at(&self, db: &dyn Db, path: &Path, offset: u32) -> Option<EmbeddedPtx> {
        Source::of_path(db, path).template_at(offset)
    }

    fn display_name(&self, _: &dyn Db, _: Unit, symbol: Symbol) -> String {
        let written = |id: ItemId| String::from_utf8_lossy(&lex::name_bytes(&id.name)).into_owned();
        ItemId::of(symbol.handle).map_or_else(|| symbol.name.to_string(), written)
    }

    fn names(&self) -> Option<&dyn ptxlens_ir::names::Names> {
        Some(self)
    }

    fn files(&self, db: &dyn Db, unit: Unit) -> Vec<PathBuf> {
        vec![unit.file(db).path(db).clone()]
    }
}
