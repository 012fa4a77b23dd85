//! The CUDA C++ front end. `docs/architecture.md` follows a kernel through it.
//!
//! This crate is internal to ptxlens. Programs should depend on `ptxlens-analysis`.

mod asm_text;
mod host_memory;
mod launches;
mod lex;
mod lower;
mod mangle;
mod model;
mod names;
mod outline;
mod parse;
mod positions;
mod preprocess;
mod roots;
mod sema;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ptxlens_ir::{Asm, EmbeddedPtx, FrontEnd, Lowered, LoweredGlobal, Roots, Symbol};
use ptxlens_source::{Contents, Db, Finding, Location, Name, Report, Site, Span, Unit};

use model::{Item, Scope};
use outline::Namespace;
use sema::Sema;

pub struct Cuda;

impl Cuda {
    /// The text of a unit that defines the math library under the names of NVIDIA's libdevice.
    pub const LIBRARY: &str = "#include <ptxlens/libdevice.h>\n";

    /// The function of the global namespace that is called `name`, which must not be overloaded.
    pub fn function_named(db: &dyn Db, unit: Unit, name: Name) -> Option<Symbol> {
        let (cx, scope) = (Sema::new(db, unit), Scope::Namespace(Namespace::GLOBAL));
        let &id = cx.visible(Namespace::GLOBAL, name, None).first()?;
        cx.function_symbol(cx.declared_function(cx.decl(id), scope).ok()?).ok().copied()
    }

    /// Whether this front end made `symbol`.
    pub fn made(symbol: Symbol) -> bool {
        Item::from_handle(symbol.handle).is_some()
    }
}

impl FrontEnd for Cuda {
    fn roots(&self, db: &dyn Db, unit: Unit) -> Arc<Roots> {
        roots::roots(db, unit)
    }

    fn diagnostics(&self, db: &dyn Db, unit: Unit) -> Vec<Report> {
        positions::file_diagnostics(Sema::new(db, unit)).into_iter().map(Report::from).collect()
    }

    fn function(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> Arc<Lowered> {
        Item::from_handle(symbol.handle)
            .map(|function| lower::lowered_body(db, unit, function).clone())
            .unwrap_or_default()
    }

    fn global(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> Arc<LoweredGlobal> {
        let cx = Sema::new(db, unit);
        let cx = Item::from_handle(symbol.handle).map_or(cx, |variable| cx.at(cx.decl(variable.decl).name_site()));
        Arc::new(match cx.global(symbol) {
            Ok(global) => LoweredGlobal { global: Some(global), findings: Vec::new() },
            Err(failure) => LoweredGlobal { global: None, findings: vec![Finding::clone(&failure)] },
        })
    }

    fn written_asm(&self, db: &dyn Db, unit: Unit) -> Vec<Arc<Asm>> {
        roots::written_asm(Sema::new(db, unit))
    }

    fn host_findings(&self, db: &dyn Db, unit: Unit) -> Vec<Finding> {
        host_memory::host_findings(Sema::new(db, unit))
    }

    fn locate(&self, db: &dyn Db, unit: Unit, site: Site) -> Option<Location> {
        positions::locate(Sema::new(db, unit), site)
    }

    fn functions_at(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<(Span, Vec<Symbol>)> {
        positions::functions_at(Sema::new(db, unit), path, offset)
    }

    fn is_defined_at(&self, db: &dyn Db, unit: Unit, symbol: Symbol, path: &Path, offset: u32) -> bool {
        Item::from_handle(symbol.handle)
            .is_some_and(|function| positions::is_defined_at(Sema::new(db, unit), function, path, offset))
    }

    fn site_of(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> Option<Site> {
        Some(Sema::new(db, unit).decl(Item::from_handle(symbol.handle)?.decl).name_site())
    }

    fn extent(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> Option<Span> {
        positions::extent(Sema::new(db, unit), Item::from_handle(symbol.handle)?)
    }

    fn extent_around(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<Span> {
        positions::extent_around(Sema::new(db, unit), path, offset)
    }

    fn missing_files(&self, db: &dyn Db, unit: Unit) -> Vec<(String, Span)> {
        preprocess::preprocessed(db, unit).missing_headers.clone()
    }

    fn ptx_at(&self, db: &dyn Db, path: &Path, offset: u32) -> Option<EmbeddedPtx> {
        let Contents::Text(text) = db.file(path).contents(db) else { return None };
        asm_text::template_at(text, &preprocess::lexemes(db, db.file(path)), offset)
    }

    fn display_name(&self, _: &dyn Db, _: Unit, symbol: Symbol) -> String {
        Item::from_handle(symbol.handle).map_or_else(|| symbol.name.to_string(), |item| item.to_string())
    }

    fn is_self_contained(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> bool {
        let function = Item::from_handle(symbol.handle)
            .filter(|function| function.decl.section.is_some() && !function.is_instantiated());
        // A program may define a built-in function again.
        let declarations = function.and_then(|function| Sema::new(db, unit).declarations(function).ok());
        declarations.is_some_and(|found| found.all.iter().all(|each| each.decl.section.is_some()))
    }

    fn names(&self) -> Option<&dyn ptxlens_ir::names::Names> {
        Some(self)
    }

    fn files(&self, db: &dyn Db, unit: Unit) -> Vec<PathBuf> {
        preprocess::preprocessed(db, unit).user_files().map(|path| path.to_path_buf()).collect()
    }
}

/// Runs a step of a recursion whose depth the user's code decides, on a new stack if this one is running out.
fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 16 << 20, step)
}
