//! What is worked out once for each declaration or container, and kept until what it read changes.

use std::cell::Cell;
use std::sync::Arc;

use ptxlens_ir::{Function, Global, Space};
use ptxlens_source::{Code, Db, Finding, Unit, bug_in, contained};

use super::symbol::SymbolKey;
use super::{Effect, Outcome, Sema, Stop};
use crate::model::{Const, Decl, Layout, Shape, Type};
use crate::syntax::tree::Run;

/// Declarations that wait on one another. A generic type can make a chain of them that has no end.
const MAX_DEPTH: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Analysed<T> {
    pub outcome: Outcome<T>,
    pub effects: Vec<Effect>,
}

/// All that a variable's address depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub ty: Type,
    pub is_const: bool,
    pub is_extern: bool,
    pub align: Option<u32>,
    pub space: Option<Space>,
}

thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });

struct Nesting;

impl Drop for Nesting {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}

fn analyse<'db, T>(
    db: &'db dyn Db,
    unit: Unit,
    decl: Decl,
    step: impl FnOnce(&mut Sema<'db>) -> Outcome<T>,
) -> Analysed<T> {
    DEPTH.set(DEPTH.get() + 1);
    let _nesting = Nesting;
    if DEPTH.get() > MAX_DEPTH {
        return stopped(decl, Code::UnsupportedLimit, &format!("declarations depend on one another {MAX_DEPTH} deep"));
    }
    let mut sema = Sema::new(db, unit, decl);
    let bug =
        || Err(Stop::Failed(Arc::new(bug_in(format_args!("`{}`", decl.item.name), decl.item.site(Run::default())))));
    let outcome = contained(db, || crate::with_stack(|| step(&mut sema))).unwrap_or_else(bug);
    Analysed { outcome, effects: sema.effects }
}

fn stopped<T>(decl: Decl, code: Code, message: &str) -> Analysed<T> {
    let finding = Finding::new(code, decl.item.site(Run::default()), message);
    Analysed { outcome: Err(Stop::Failed(Arc::new(finding))), effects: Vec::new() }
}

/// Zig resolves types in finer steps, and so accepts some of these.
fn circular<T>(_: &dyn Db, _: salsa::Id, _: Unit, decl: Decl) -> Analysed<T> {
    stopped(decl, Code::UnsupportedConstruct, "this declaration needs its own value, type or size")
}

fn circular_type<T>(db: &dyn Db, id: salsa::Id, unit: Unit, ty: Type) -> Analysed<T> {
    circular(db, id, unit, inside(ty))
}

fn circular_field<T>(db: &dyn Db, id: salsa::Id, unit: Unit, ty: Type, _: usize) -> Analysed<T> {
    circular(db, id, unit, inside(ty))
}

/// Where the fields of a declared container are read.
fn inside(owner: Type) -> Decl {
    Decl { owner, item: owner.as_declared().expect("only declared containers have queries").item }
}

#[salsa::tracked(cycle_result = circular)]
pub fn header(db: &dyn Db, unit: Unit, decl: Decl) -> Analysed<Header> {
    analyse(db, unit, decl, Sema::resolve_header)
}

/// A constant's value, a variable's first value, a function, or the `void` of a `comptime` block.
#[salsa::tracked(cycle_result = circular)]
pub fn value(db: &dyn Db, unit: Unit, decl: Decl) -> Analysed<Const> {
    analyse(db, unit, decl, Sema::resolve_value)
}

#[salsa::tracked(cycle_result = circular_type)]
pub fn shape(db: &dyn Db, unit: Unit, ty: Type) -> Analysed<Shape> {
    analyse(db, unit, inside(ty), Sema::resolve_shape)
}

#[salsa::tracked(cycle_result = circular_field)]
pub fn field_default(db: &dyn Db, unit: Unit, ty: Type, field: usize) -> Analysed<Option<Const>> {
    analyse(db, unit, inside(ty), |sema| sema.resolve_default(field))
}

#[salsa::tracked(cycle_result = circular_type)]
pub fn layout(db: &dyn Db, unit: Unit, ty: Type) -> Analysed<Arc<Layout>> {
    analyse(db, unit, inside(ty), |sema| sema.lay_out_container(ty).map(Arc::new))
}

#[salsa::tracked(cycle_result = circular_type)]
pub fn is_comptime_only(db: &dyn Db, unit: Unit, ty: Type) -> Analysed<bool> {
    analyse(db, unit, inside(ty), |sema| sema.holds_comptime_only(ty, &mut Vec::new()))
}

/// The bytes and the bits of a type that `owner` has in it.
pub fn measure(db: &dyn Db, unit: Unit, owner: Type, ty: Type) -> Option<(u64, u32)> {
    analyse(db, unit, inside(owner), |sema| Ok((sema.size_of(ty)?, sema.bit_size(ty).unwrap_or(0)))).outcome.ok()
}

/// `None` for one that is only declared.
#[salsa::tracked]
pub fn function(db: &dyn Db, unit: Unit, key: &'static SymbolKey) -> Analysed<Option<Arc<Function>>> {
    analyse(db, unit, key.decl(db, unit), |sema| sema.lower_function(key))
}

#[salsa::tracked]
pub fn global(db: &dyn Db, unit: Unit, key: &'static SymbolKey) -> Analysed<Arc<Global>> {
    analyse(db, unit, key.decl(db, unit), |sema| sema.lower_global(key).map(Arc::new))
}

impl<'db> Sema<'db> {
    /// Takes on another analysis's effects, and its failure.
    pub(super) fn depend_on<T>(&mut self, other: &'db Analysed<T>) -> Outcome<&'db T> {
        other.effects.iter().for_each(|effect| self.record(effect.clone()));
        other.outcome.as_ref().map_err(|stop| self.moved_to_user(stop.clone()))
    }

    pub(super) fn moved_to_user(&self, stop: Stop) -> Stop {
        match stop {
            Stop::Failed(finding) if finding.at.builtin => {
                Stop::Failed(Arc::new(Finding::new(finding.code, self.b.site(), &finding.message)))
            }
            other => other,
        }
    }
}
