//! The math library for languages other than CUDA: the built-in headers, read as a CUDA unit beside the user's.

use std::path::PathBuf;
use std::sync::Arc;

use ptxlens_cuda::Cuda;
use ptxlens_ir::{FrontEnd, Global, Linkage, Lowered, LoweredGlobal, Symbol};
use ptxlens_source::{Code, Contents, Db, Finding, Options, Site, SourceFile, Unit};

use crate::queries::Item;

/// Whether `symbol` is a function of the library, or something that such a function uses.
pub(crate) fn defines(db: &dyn Db, unit: Unit, symbol: Symbol) -> bool {
    symbol.library_signature().is_some() || Cuda::made(symbol) && !crate::language::is_cuda(db, unit)
}

/// The user's macros and include folders must not reach the library.
#[salsa::tracked(returns(copy))]
fn library_unit(db: &dyn Db, unit: Unit) -> Unit {
    let (user, mut options) = (unit.options(db), Options::default());
    (options.arch, options.fast_math, options.fmad) = (user.arch, user.fast_math, user.fmad);
    (options.ftz, options.precise_division, options.precise_sqrt) =
        (user.ftz, user.precise_division, user.precise_sqrt);
    Unit::new(db, SourceFile::new(db, PathBuf::from("libdevice.cu"), Contents::Text(Cuda::LIBRARY.into())), options)
}

/// A finding has no site of the user's, and so is moved to the call.
#[salsa::tracked]
pub(crate) fn function(db: &dyn Db, item: Item<'_>) -> Arc<Lowered> {
    let (library, symbol) = (library_unit(db, item.unit(db)), item.symbol(db));
    let refusal = |code, message: String| {
        Arc::new(Lowered { function: None, findings: vec![Finding::new(code, Site::none(), message)] })
    };
    let declared = symbol.library_signature();
    let Some(defined) = declared.map_or(Some(symbol), |_| Cuda::function_named(db, library, symbol.name)) else {
        return refusal(Code::UnsupportedLibrary, format!("the built-in math library has no `{}`", symbol.name));
    };
    let lowered = Cuda.function(db, library, defined);
    let Some(mut function) = lowered.function.as_deref().cloned() else { return lowered };
    if let Some(declared) = declared.filter(|declared| !declared.is_compatible(&function.signature)) {
        let message = format!("`{}` has the signature `{}`, not `{declared}`", symbol.name, function.signature);
        return refusal(Code::TypeMismatch, message);
    }
    (function.symbol, function.attributes.linkage) = (symbol, Linkage::Internal);
    Arc::new(Lowered { function: Some(Arc::new(function)), findings: lowered.findings.clone() })
}

pub(crate) fn global(db: &dyn Db, unit: Unit, symbol: Symbol) -> Arc<LoweredGlobal> {
    let lowered = Cuda.global(db, library_unit(db, unit), symbol);
    let internal = |global: &Global| Arc::new(Global { linkage: Linkage::Internal, ..global.clone() });
    Arc::new(LoweredGlobal { global: lowered.global.as_deref().map(internal), findings: lowered.findings.clone() })
}
