//! What a unit's module holds. As in Zig, that is whatever its exports reach, and a container's exports count once any
//! code that is analysed has named the container.

use std::sync::Arc;

use ptxlens_ir::{Linkage, RelocationTarget, Roots, Symbol};
use ptxlens_source::{Code, Db, Finding, Name, Site, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Convention, Decl, Instance, Type, TypeKind};
use crate::sema::queries::{self, Analysed};
use crate::sema::symbol::{SymbolKey, is_ptx_name};
use crate::sema::{Effect, Stop, eager_members};
use crate::syntax::lex::Token;
use crate::syntax::tree::{self, ItemKind};
use crate::{files, library, syntax};

/// A generic function can make instances of itself without end.
const MAX_SYMBOLS: usize = 20_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Module {
    pub roots: Arc<Roots>,
    /// Every function that the exports reach, themselves included.
    pub functions: Vec<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Export {
    symbol: Symbol,
    decl: Decl,
    linkage: Linkage,
    is_kernel: bool,
    is_function: bool,
    at: Site,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Discovery {
    noticed: Vec<Type>,
    exports: Vec<Export>,
    declarations: Vec<String>,
    findings: Vec<Finding>,
}

impl Discovery {
    fn report(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    fn take<'a, T>(&mut self, db: &dyn Db, unit: Unit, analysed: &'a Analysed<T>) -> Option<&'a T> {
        self.follow(db, unit, &analysed.effects);
        if let Err(Stop::Failed(finding)) = &analysed.outcome {
            self.report((**finding).clone());
        }
        analysed.outcome.as_ref().ok()
    }

    fn follow(&mut self, db: &dyn Db, unit: Unit, effects: &[Effect]) {
        for effect in effects {
            match *effect {
                Effect::Noticed(ty) => crate::with_stack(|| self.notice(db, unit, ty)),
                Effect::Exported { decl, name, is_weak, at } => {
                    self.export(db, unit, decl, name, if is_weak { Linkage::Weak } else { Linkage::Visible }, at);
                }
                Effect::Declared(ref text) if self.declarations.contains(text) => {}
                Effect::Declared(ref text) => self.declarations.push(text.clone()),
                Effect::Warned(ref warning) => self.report(warning.clone()),
            }
        }
    }

    fn notice(&mut self, db: &dyn Db, unit: Unit, ty: Type) {
        if self.noticed.contains(&ty) {
            return;
        }
        self.noticed.push(ty);
        for decl in eager_members(db, ty) {
            let Some(item) = decl.item.syntax(db) else { continue };
            let at = decl.item.site(item.name.at);
            if self.noticed.len() > MAX_SYMBOLS / 10 {
                return self.report(Finding::new(
                    Code::UnsupportedLimit,
                    at,
                    "too many containers have `comptime` blocks or exports",
                ));
            }
            match (item.linkage, &item.kind) {
                (tree::Linkage::Export, ItemKind::Function(..) | ItemKind::Variable(..)) => {
                    self.export(db, unit, decl, decl.item.name, Linkage::Visible, at)
                }
                _ => _ = self.take(db, unit, queries::value(db, unit, decl)),
            }
        }
    }

    fn export(&mut self, db: &dyn Db, unit: Unit, decl: Decl, name: Name, linkage: Linkage, at: Site) {
        if let Some(other) = self.exports.iter().find(|other| other.symbol.name == name) {
            if other.decl != decl {
                let finding = Finding::new(Code::TypeRedefinition, at, format!("`{name}` is exported twice"));
                self.report(finding.with_note(other.at, "it is exported here too"));
            }
            return;
        }
        if !is_ptx_name(&name) {
            return self.report(Finding::new(
                Code::TypeInvalid,
                at,
                format!("`{}` cannot be a name in PTX", name.escape_debug()),
            ));
        }
        let header = queries::header(db, unit, decl);
        let prototype = decl
            .item
            .syntax(db)
            .and_then(|item| if let ItemKind::Function(prototype, _) = &item.kind { Some(prototype) } else { None });
        // One whose type is faulty may be a kernel, and its own findings say what is wrong.
        let is_kernel = match header.outcome.as_ref().map(|header| header.ty.kind()) {
            Ok(TypeKind::Function(function)) => prototype.is_some() && function.convention == Convention::Kernel,
            Ok(_) => false,
            Err(_) => prototype.is_some_and(|prototype| prototype.convention.is_some()),
        };
        let key = match prototype {
            Some(_) => SymbolKey::Function(Instance { decl, arguments: Vec::new() }, name, linkage),
            None => SymbolKey::Variable(decl, name, linkage),
        };
        self.exports.push(Export {
            symbol: key.symbol(),
            decl,
            linkage,
            is_kernel,
            is_function: prototype.is_some(),
            at,
        });
        self.follow(db, unit, &header.effects);
    }
}

/// What is exported before any function's body is read.
#[salsa::tracked]
fn declared(db: &dyn Db, unit: Unit) -> Discovery {
    let mut discovery = Discovery::default();
    discovery.notice(db, unit, Type::file(files::root(db, unit)));
    discovery
}

/// The name that `@export` gives a variable.
#[salsa::tracked(returns(copy))]
pub fn export_of(db: &dyn Db, unit: Unit, decl: Decl) -> Option<(Name, Linkage)> {
    declared(db, unit)
        .exports
        .iter()
        .find(|export| export.decl == decl)
        .map(|export| (export.symbol.name, export.linkage))
}

#[salsa::tracked(returns(copy))]
pub fn definition_of(db: &dyn Db, unit: Unit, name: Name) -> Option<Symbol> {
    declared(db, unit).exports.iter().map(|export| export.symbol).find(|symbol| symbol.name == name)
}

/// Whether the unit is for an NVIDIA GPU at all. A host program is not, even if it imports a file that is.
#[salsa::tracked(returns(copy))]
pub fn is_for_gpu(db: &dyn Db, unit: Unit) -> bool {
    let has_marks = |&file: &syntax::FileId| files::has_gpu_marks(db, file, ());
    let has_kernels = || declared(db, unit).exports.iter().any(|export| export.is_kernel);
    let all = files::all(db, unit);
    let vendors = || all.iter().map(|&file| files::vendors_named(db, file, ()));
    let is_for_another = vendors().any(|named| named.other) && !vendors().any(|named| named.may_be_nvidia);
    !is_for_another && (has_marks(&files::root(db, unit)) || all.iter().any(has_marks) && has_kernels())
}

#[salsa::tracked]
pub fn module(db: &dyn Db, unit: Unit) -> Module {
    if !is_for_gpu(db, unit) {
        return Module::default();
    }
    let mut discovery = declared(db, unit).clone();
    let (mut reached, mut seen, mut next, mut exports_taken) = (Vec::new(), FxHashSet::default(), 0, 0);
    loop {
        reached.extend(
            discovery.exports[exports_taken..].iter().map(|export| export.symbol).filter(|&symbol| seen.insert(symbol)),
        );
        exports_taken = discovery.exports.len();
        let Some(&symbol) = reached.get(next) else { break };
        next += 1;
        if next > MAX_SYMBOLS {
            let message = format!("the module has more than {MAX_SYMBOLS} functions and variables");
            discovery.report(Finding::new(Code::UnsupportedLimit, discovery.exports[0].at, message));
            break;
        }
        reached.extend(uses(db, unit, symbol, &mut discovery).into_iter().filter(|&symbol| seen.insert(symbol)));
    }
    check_exports(db, unit, &mut discovery);
    let exports = |wanted: fn(&Export) -> bool| {
        discovery.exports.iter().filter(|export| wanted(export)).map(|export| export.symbol).collect()
    };
    reached.retain(|&symbol| matches!(SymbolKey::of(symbol), Some(SymbolKey::Function(..))));
    let device_functions: Vec<Symbol> = exports(|export| export.is_function && !export.is_kernel);
    let (kernels, variables) = (exports(|export| export.is_kernel), exports(|export| !export.is_function));
    let Discovery { declarations, findings, .. } = discovery;
    let roots =
        Roots { kernels, exports: device_functions.clone(), device_functions, variables, declarations, findings };
    Module { roots: Arc::new(roots), functions: reached }
}

fn uses(db: &dyn Db, unit: Unit, symbol: Symbol, discovery: &mut Discovery) -> Vec<Symbol> {
    let targets: Vec<RelocationTarget> = match SymbolKey::of(symbol) {
        None => Vec::new(),
        Some(key @ SymbolKey::Function(..)) => {
            let function = queries::function(db, unit, key);
            discovery.follow(db, unit, &function.effects);
            function
                .outcome
                .iter()
                .flatten()
                .flat_map(|function| function.references())
                .map(|(target, _)| target)
                .collect()
        }
        Some(key) => {
            let global = queries::global(db, unit, key);
            discovery.follow(db, unit, &global.effects);
            global.outcome.iter().flat_map(|global| global.relocations()).map(|relocation| relocation.target).collect()
        }
    };
    let symbol_of = |target| match target {
        RelocationTarget::Function(symbol) => symbol,
        RelocationTarget::Global(global) => global.symbol,
    };
    targets.into_iter().map(symbol_of).collect()
}

/// Code reaches a variable by one name, so under any other it would be a second variable.
fn check_exports(db: &dyn Db, unit: Unit, discovery: &mut Discovery) {
    for export in discovery.exports.clone().into_iter().filter(|export| !export.is_function) {
        let used = export_of(db, unit, export.decl).map_or(export.decl.item.name, |(name, _)| name);
        let is_keyword = export.decl.item.syntax(db).is_some_and(|item| item.linkage == tree::Linkage::Export);
        if used != export.symbol.name || !is_keyword && export_of(db, unit, export.decl).is_none() {
            let message = "the native compiler does not cover a variable that is exported twice, or from a function";
            discovery.report(Finding::new(Code::UnsupportedConstruct, export.at, message));
        }
    }
}

/// Every error that the unit spells, in the order that it first does. An error's number is one more than its index.
#[salsa::tracked]
pub fn error_names(db: &dyn Db, unit: Unit) -> Vec<Name> {
    let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
    for file in files::all(db, unit).iter().copied().chain(library::files()) {
        let tokens = &syntax::parsed(db, file).tokens;
        for (index, _) in tokens.iter().enumerate().filter(|(_, token)| token.is("error")) {
            let limit = if tokens[index + 1].is("{") { usize::MAX } else { 1 };
            let listed = tokens.iter().skip(index + 2).take(limit).take_while(|token| token.is_name() || token.is(","));
            names.extend(
                listed.filter(|token| Token::is_name(token)).map(|token| token.text).filter(|&name| seen.insert(name)),
            );
        }
    }
    names
}

#[salsa::tracked(returns(copy))]
pub fn error_number(db: &dyn Db, unit: Unit, name: Name) -> Option<u16> {
    (error_names(db, unit).iter().position(|&known| known == name)? + 1).try_into().ok()
}

/// The functions of the module that each declaration is.
#[salsa::tracked]
pub fn instances(db: &dyn Db, unit: Unit) -> FxHashMap<syntax::ItemId, Vec<Symbol>> {
    let mut by_item = FxHashMap::<_, Vec<_>>::default();
    for &symbol in &module(db, unit).functions {
        if let Some(decl) = SymbolKey::of(symbol).and_then(SymbolKey::declaration) {
            by_item.entry(decl.item).or_default().push(symbol);
        }
    }
    by_item
}
