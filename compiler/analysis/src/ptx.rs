//! `.ptx` files, which are checked but not compiled: a language with faults and no functions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ptxlens_ir::{Asm, EmbeddedPtx, FrontEnd, Lowered, LoweredGlobal, Roots, Symbol};
use ptxlens_source::{Contents, Db, Finding, Location, Report, Site, Span, Unit};

pub(crate) struct PtxText;

#[salsa::tracked(returns(clone))]
fn ptx_reports(db: &dyn Db, unit: Unit) -> Vec<Report> {
    let Contents::Text(text) = unit.file(db).contents(db) else { return Vec::new() };
    let path: Arc<Path> = unit.file(db).path(db).as_path().into();
    let span = |range: ptxlens_isa::TextRange| Span {
        path: path.clone(),
        start: range.start().into(),
        end: range.end().into(),
    };
    ptxlens_checks::check_module(text, unit.options(db)).into_iter().map(|fault| fault.map(span)).collect()
}

impl FrontEnd for PtxText {
    fn roots(&self, _: &dyn Db, _: Unit) -> Arc<Roots> {
        Arc::default()
    }

    fn diagnostics(&self, db: &dyn Db, unit: Unit) -> Vec<Report> {
        ptx_reports(db, unit)
    }

    fn function(&self, _: &dyn Db, _: Unit, _: Symbol) -> Arc<Lowered> {
        Arc::default()
    }

    fn global(&self, _: &dyn Db, _: Unit, _: Symbol) -> Arc<LoweredGlobal> {
        Arc::default()
    }

    fn written_asm(&self, _: &dyn Db, _: Unit) -> Vec<Arc<Asm>> {
        Vec::new()
    }

    fn host_findings(&self, _: &dyn Db, _: Unit) -> Vec<Finding> {
        Vec::new()
    }

    fn locate(&self, _: &dyn Db, _: Unit, _: Site) -> Option<Location> {
        None
    }

    fn functions_at(&self, _: &dyn Db, _: Unit, _: &Path, _: u32) -> Option<(Span, Vec<Symbol>)> {
        None
    }

    fn is_defined_at(&self, _: &dyn Db, _: Unit, _: Symbol, _: &Path, _: u32) -> bool {
        false
    }

    /// The line, less the head of a function whose body starts on it.
    fn ptx_at(&self, db: &dyn Db, path: &Path, offset: u32) -> Option<EmbeddedPtx> {
        let Contents::Text(text) = db.file(path).contents(db) else { return None };
        let (before, after) = text.split_at_checked(offset as usize)?;
        let mut line = before.rsplit(['\n', '\r']).next()?;
        if line.trim_start().starts_with(['.', ')']) {
            line = line.split_once('{').map_or(line, |(_, body)| body);
        }
        let target = text.lines().find_map(|line| line.trim_start().strip_prefix(".target")).unwrap_or_default();
        let arch = target.split([' ', '\t', ',']).find_map(|name| ptxlens_isa::parse_arch(name).ok());
        let code = [line, after.split(['\n', '\r']).next()?].concat();
        Some(EmbeddedPtx { start: offset - line.len() as u32, code, arch })
    }

    fn display_name(&self, _: &dyn Db, _: Unit, symbol: Symbol) -> String {
        symbol.name.to_string()
    }

    fn files(&self, db: &dyn Db, unit: Unit) -> Vec<PathBuf> {
        vec![unit.file(db).path(db).clone()]
    }
}
