//! The Zig front end. `docs/zig.md` says what it covers, and how it works.
//!
//! This crate is internal to ptxlens. Programs should depend on `ptxlens-analysis`.

mod files;
mod library;
mod model;
mod module;
mod names;
mod positions;
mod real;
mod sema;
mod syntax;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ptxlens_ir::{Asm, EmbeddedPtx, FrontEnd, Lowered, LoweredGlobal, Roots, Symbol};
use ptxlens_source::{Code, Db, Finding, Location, Report, Site, Span, Unit};

use crate::model::{Instance, TypeKind};
use crate::names::function_at;
use crate::sema::queries::{self, Analysed};
use crate::sema::symbol::{SymbolKey, linked_as};
use crate::sema::{Stop, observer};
use crate::syntax::tree::ItemKind;
use crate::syntax::{ItemId, ParsedItem};

pub struct Zig;

/// Code nests as deep as its writer likes.
fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 16 << 20, step)
}

/// What stopped an analysis, as a finding.
fn failure<T>(db: &dyn Db, unit: Unit, key: &SymbolKey, analysed: &Analysed<T>) -> Vec<Finding> {
    let at = key.decl(db, unit).item.site(Default::default());
    Vec::from_iter(analysed.outcome.as_ref().err().map(|stop| match stop {
        Stop::Failed(finding) => (**finding).clone(),
        _ => Finding::new(Code::UnsupportedConstruct, at, "the native compiler could not follow this declaration"),
    }))
}

fn item_of(symbol: Symbol) -> Option<ItemId> {
    Some(SymbolKey::of(symbol)?.declaration()?.item)
}

fn is_function(item: &ParsedItem) -> bool {
    matches!(item.syntax.kind, ItemKind::Function(_, Some(_)))
}

impl FrontEnd for Zig {
    fn roots(&self, db: &dyn Db, unit: Unit) -> Arc<Roots> {
        module::module(db, unit).roots.clone()
    }

    fn is_always_relocatable(&self) -> bool {
        true
    }

    fn diagnostics(&self, db: &dyn Db, unit: Unit) -> Vec<Report> {
        if !module::is_for_gpu(db, unit) {
            return Vec::new();
        }
        let parsed = files::all(db, unit).iter().map(|&file| syntax::parsed(db, file));
        let findings = parsed
            .flat_map(|file| file.items.iter().filter_map(|item| item.syntax.error.as_ref()).chain(&file.warnings));
        let root = positions::span(files::root(db, unit), 0..0);
        findings
            .map(|finding| {
                finding.clone().map(|site| positions::locate(db, site).map_or(root.clone(), |found| found.span))
            })
            .collect()
    }

    fn why_unread(&self, db: &dyn Db, unit: Unit) -> Option<Report> {
        let message = "the native compiler reads a Zig file only if it has a kernel, or other code for an NVIDIA GPU";
        let start = positions::span(files::root(db, unit), 0..0);
        (!module::is_for_gpu(db, unit)).then(|| Report::new(Code::UnsupportedConstruct, start, message))
    }

    fn function(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> Arc<Lowered> {
        let Some(key) = SymbolKey::of(symbol) else { return Arc::default() };
        let analysed = queries::function(db, unit, key);
        Arc::new(Lowered {
            function: analysed.outcome.clone().ok().flatten(),
            findings: failure(db, unit, key, analysed),
        })
    }

    fn global(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> Arc<LoweredGlobal> {
        let Some(key) = SymbolKey::of(symbol) else { return Arc::default() };
        let analysed = queries::global(db, unit, key);
        Arc::new(LoweredGlobal { global: analysed.outcome.clone().ok(), findings: failure(db, unit, key, analysed) })
    }

    /// Code that Zig does not analyse may be for another machine.
    fn written_asm(&self, _: &dyn Db, _: Unit) -> Vec<Arc<Asm>> {
        Vec::new()
    }

    fn host_findings(&self, _: &dyn Db, _: Unit) -> Vec<Finding> {
        Vec::new()
    }

    fn locate(&self, db: &dyn Db, _: Unit, site: Site) -> Option<Location> {
        positions::locate(db, site)
    }

    fn functions_at(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<(Span, Vec<Symbol>)> {
        let (name, item) = function_at(db, unit, path, offset).filter(|_| module::is_for_gpu(db, unit))?;
        let decl = observer::in_general(db, item)?;
        let is_generic = sema::has_captures(decl.owner)
            || queries::header(db, unit, decl)
                .outcome
                .as_ref()
                .is_ok_and(|header| matches!(&*header.ty, TypeKind::Function(own) if own.is_generic()));
        if is_generic {
            return Some((name, Vec::new()));
        }
        if let Some(reached) = module::instances(db, unit).get(&item) {
            return Some((name, reached.clone()));
        }
        // What no kernel reaches may be host code, and then has no PTX to show.
        let instance = Instance { decl, arguments: Vec::new() };
        let (link_name, linkage) = linked_as(db, &instance);
        let symbol = SymbolKey::Function(instance, link_name, linkage).symbol();
        self.function(db, unit, symbol).function.is_some().then(|| (name, vec![symbol]))
    }

    fn is_defined_at(&self, db: &dyn Db, unit: Unit, symbol: Symbol, path: &Path, offset: u32) -> bool {
        function_at(db, unit, path, offset).is_some_and(|(_, item)| item_of(symbol) == Some(item))
    }

    fn site_of(&self, _: &dyn Db, _: Unit, symbol: Symbol) -> Option<Site> {
        Some(item_of(symbol)?.site(syntax::tree::Run { start: 0, end: 1 }))
    }

    fn extent(&self, db: &dyn Db, _: Unit, symbol: Symbol) -> Option<Span> {
        let item = item_of(symbol).filter(|item| !item.file.is_builtin)?;
        let parsed = syntax::parsed(db, item.file);
        Some(positions::span(item.file, parsed.extent(parsed.item(item)?)?))
    }

    fn extent_around(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<Span> {
        let file = files::id_of(db, unit, path);
        let parsed = syntax::parsed(db, file);
        let mut extents = parsed.items.iter().filter(|item| is_function(item)).filter_map(|item| parsed.extent(item));
        extents.find(|extent| (extent.start..=extent.end).contains(&offset)).map(|extent| positions::span(file, extent))
    }

    fn ptx_at(&self, db: &dyn Db, path: &Path, offset: u32) -> Option<EmbeddedPtx> {
        let name = path.file_stem()?.to_string_lossy().as_ref().into();
        let file = syntax::FileId::new(syntax::FileKey { path: path.into(), name, is_builtin: false });
        positions::ptx_at(syntax::parsed(db, file), offset).filter(|_| files::has_gpu_marks(db, file, ()))
    }

    fn display_name(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> String {
        let whole = match SymbolKey::of(symbol) {
            Some(SymbolKey::Function(instance, _, ptxlens_ir::Linkage::Internal)) => instance.to_string(),
            Some(SymbolKey::Variable(decl, _, ptxlens_ir::Linkage::Internal)) => decl.to_string(),
            _ => return symbol.name.to_string(),
        };
        whole.strip_prefix(&format!("{}.", files::root(db, unit).name)).unwrap_or(&whole).into()
    }

    fn is_instance(&self, _: &dyn Db, _: Unit, symbol: Symbol) -> bool {
        matches!(SymbolKey::of(symbol), Some(SymbolKey::Function(instance, ..)) if instance.is_generic())
    }

    fn names(&self) -> Option<&dyn ptxlens_ir::names::Names> {
        Some(self)
    }

    fn files(&self, db: &dyn Db, unit: Unit) -> Vec<PathBuf> {
        files::all(db, unit).iter().map(|file| file.path.to_path_buf()).collect()
    }
}
