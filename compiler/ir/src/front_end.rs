//! What the rest of the compiler asks of a source language.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ptxlens_source::{Arch, Db, Finding, Location, Report, Site, Span, Unit};

use crate::{Asm, Function, Global, Symbol};

/// What a unit defines, each list in the order of the source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Roots {
    pub kernels: Vec<Symbol>,
    /// Every device function that is no template and is defined in the user's files.
    pub device_functions: Vec<Symbol>,
    /// Those of them that the module holds even if nothing calls them. With `-rdc=true`, so it does the visible ones.
    pub exports: Vec<Symbol>,
    /// The variables that the module holds whether or not code uses them.
    pub variables: Vec<Symbol>,
    /// The user's own PTX that declares variables for asm statements to name.
    pub declarations: Vec<String>,
    /// Findings about no one function. One that blocks output blocks the whole module.
    pub findings: Vec<Finding>,
}

/// With no function, the symbol is wrong or unsupported if a finding blocks output, and external if none does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lowered {
    pub function: Option<Arc<Function>>,
    pub findings: Vec<Finding>,
}

/// As [`Lowered`], except that an external variable is a [`Global`] of `Extern` linkage.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoweredGlobal {
    pub global: Option<Arc<Global>>,
    pub findings: Vec<Finding>,
}

/// PTX in a file. Each byte of `code` stands for the byte of the file that is as far from `start`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EmbeddedPtx {
    pub start: u32,
    pub code: String,
    /// The target, if the file names its own.
    pub arch: Option<Arch>,
}

/// A source language. Each method is backed by the front end's own queries. A finding may have a built-in site: the
/// caller moves it to the user's call that reaches it. Symbols from [`Symbol::external`] are never asked about.
pub trait FrontEnd: Sync {
    fn roots(&self, db: &dyn Db, unit: Unit) -> Arc<Roots>;

    /// Whether the language's own linkage says what other modules see and may define, as if `-rdc=true` were given.
    fn is_always_relocatable(&self) -> bool {
        false
    }

    /// What is wrong with the files as a whole: the preprocessor's findings, and syntax outside functions.
    fn diagnostics(&self, db: &dyn Db, unit: Unit) -> Vec<Report>;

    /// Why the unit is left alone, if it is. A check has nothing to say of it, and a build must not make an empty module.
    fn why_unread(&self, _db: &dyn Db, _unit: Unit) -> Option<Report> {
        None
    }

    fn function(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> Arc<Lowered>;

    fn global(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> Arc<LoweredGlobal>;

    /// The asm statements of the user's device code, read without types, so that those which are never lowered can be
    /// checked too.
    fn written_asm(&self, db: &dyn Db, unit: Unit) -> Vec<Arc<Asm>>;

    /// Where code that runs on the host misuses the device's memory, or hands the device its own.
    fn host_findings(&self, db: &dyn Db, unit: Unit) -> Vec<Finding>;

    /// `None` for a built-in site.
    fn locate(&self, db: &dyn Db, unit: Unit, site: Site) -> Option<Location>;

    /// The name at byte `offset`, and the functions that it defines or calls, templates aside. For the use of a macro,
    /// they are the functions that it defines. For a template's name the list is empty.
    fn functions_at(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<(Span, Vec<Symbol>)>;

    /// Whether `symbol` is, or is an instantiation of, the function whose name is at byte `offset`.
    fn is_defined_at(&self, db: &dyn Db, unit: Unit, symbol: Symbol, path: &Path, offset: u32) -> bool;

    /// A place in its declaration, found without compiling it.
    fn site_of(&self, _db: &dyn Db, _unit: Unit, _symbol: Symbol) -> Option<Site> {
        None
    }

    /// All of the function's definition, or of the macro use that makes it.
    fn extent(&self, _db: &dyn Db, _unit: Unit, _symbol: Symbol) -> Option<Span> {
        None
    }

    /// The [extent](Self::extent) of the function, or template of one, that holds byte `offset`.
    fn extent_around(&self, _db: &dyn Db, _unit: Unit, _path: &Path, _offset: u32) -> Option<Span> {
        None
    }

    /// The files that the unit asks for and does not find, as it names them, but for a system's or a toolkit's.
    fn missing_files(&self, _db: &dyn Db, _unit: Unit) -> Vec<(String, Span)> {
        Vec::new()
    }

    /// The PTX that holds byte `offset`, from the start of a statement or earlier. It may be half typed.
    fn ptx_at(&self, db: &dyn Db, path: &Path, offset: u32) -> Option<EmbeddedPtx>;

    /// The qualified name as the source spells it, with any template arguments.
    fn display_name(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> String;

    /// Whether it is made from a template or a generic function, so that its callers are part of what it is.
    fn is_instance(&self, db: &dyn Db, unit: Unit, symbol: Symbol) -> bool {
        self.display_name(db, unit, symbol).contains('<')
    }

    /// Whether it is a built-in function that no code of the user's goes into, so that no fault of theirs can show in it.
    fn is_self_contained(&self, _db: &dyn Db, _unit: Unit, _symbol: Symbol) -> bool {
        false
    }

    /// What an editor can ask about names, if the language answers that.
    fn names(&self) -> Option<&dyn crate::names::Names> {
        None
    }

    /// Every file of the user's that the unit reads.
    fn files(&self, db: &dyn Db, unit: Unit) -> Vec<PathBuf>;
}

/// The other functions and variables, for the interpreter and the passes.
pub trait Program {
    /// The body to run or inline for a call of `symbol`, if there is one.
    fn function(&self, symbol: Symbol) -> Option<Arc<Function>>;

    fn global(&self, symbol: Symbol) -> Option<Arc<Global>>;

    /// Called between passes, since those of a large function can take seconds.
    fn unwind_if_interrupted(&self) {}
}
