//! The analyser. As Zig's own does, it types, evaluates and lowers in one pass: an operation on values that are known
//! gives a known value, and any other writes IR. A branch that is known not to run is never read.

/// Ends the analysis with an error at the current place.
macro_rules! fail {
    ($sema:expr, $code:ident, $($message:tt)+) => {
        return Err($sema.stop(ptxlens_source::Code::$code, format!($($message)+)))
    };
}

/// Ends the analysis at valid code that is not covered.
macro_rules! unsupported {
    ($sema:expr, $($what:tt)+) => {
        fail!($sema, UnsupportedConstruct, "the native compiler does not cover {}", format_args!($($what)+))
    };
}

mod abi;
mod access;
mod advice;
mod arithmetic;
mod asm;
mod assignment;
mod bits;
pub mod builtins;
mod call;
mod coerce;
mod compare;
mod comptime_memory;
mod control;
mod declaration;
mod expr;
mod fold;
mod function;
mod init;
mod layout;
mod loops;
mod memory;
pub mod observer;
mod optional;
mod peer;
mod pointers;
pub mod queries;
mod scope;
mod shape;
mod slicing;
mod statement;
mod switch;
pub mod symbol;
mod type_expr;
mod value;

use std::sync::Arc;

use ptxlens_ir::{Attributes, Builder, Signature, Symbol};
use ptxlens_source::{Code, Db, Finding, Name, Options, Site, Unit};
use rustc_hash::FxHashMap;

use self::comptime_memory::Cell;
pub use self::function::has_captures;
use self::memory::Place;
use self::observer::Observation;
use self::scope::Frame;
pub use self::scope::eager_members;
use crate::model::{Const, Decl, Instance, Layout, Type};
use crate::syntax::ItemId;
use crate::syntax::tree::{Expr, Item, Run};

/// Expressions evaluated for one declaration. Zig's own quota can be raised without end.
const MAX_STEPS: u32 = 10_000_000;
const MAX_INSTRUCTIONS: usize = 2_000_000;

/// Why an expression gives no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Control goes elsewhere.
    Diverged,
    Failed(Arc<Finding>),
    /// It needs a name whose value is not to be had, such as a generic function's parameter.
    Unknown,
}

pub type Outcome<T> = Result<T, Stop>;

/// What analysing a declaration means for the module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A container was named, so its exports and `comptime` blocks count.
    Noticed(Type),
    Exported {
        decl: Decl,
        name: Name,
        is_weak: bool,
        at: Site,
    },
    /// PTX that stands outside any function.
    Declared(String),
    Warned(Finding),
}

pub struct Sema<'db> {
    db: &'db dyn Db,
    unit: Unit,
    options: &'db Options,
    b: Builder,
    frame: Frame<'db>,
    is_comptime: bool,
    /// Inside `@TypeOf`, where nothing runs.
    is_probing: bool,
    /// It makes a function or a variable of the module, and so may ask what the module exports.
    is_linking: bool,
    /// How many conditions and loops that run on the device enclose this place.
    runtime_depth: u32,
    call_depth: u32,
    steps: u32,
    cells: Vec<Cell>,
    /// The `.{…}`s that are written in place, and where.
    destinations: Vec<(&'db Expr, Place)>,
    effects: Vec<Effect>,
    layouts: FxHashMap<Type, Arc<Layout>>,
    comptime_results: FxHashMap<Instance, Const>,
    /// For the editor. With these, analysis goes on past a faulty statement.
    observations: Option<Vec<Observation>>,
}

impl<'db> Sema<'db> {
    /// Starts at compile time, in `decl`.
    fn new(db: &'db dyn Db, unit: Unit, decl: Decl) -> Self {
        let site = decl.item.site(Run::default());
        Self {
            db,
            unit,
            options: unit.options(db),
            b: Builder::new(Symbol::external(""), Signature::default(), Attributes::default(), site),
            frame: Frame::new(decl),
            is_comptime: true,
            is_probing: false,
            is_linking: false,
            runtime_depth: 0,
            call_depth: 0,
            steps: 0,
            cells: Vec::new(),
            destinations: Vec::new(),
            effects: Vec::new(),
            layouts: FxHashMap::default(),
            comptime_results: FxHashMap::default(),
            observations: None,
        }
    }

    fn site(&self, at: Run) -> Site {
        self.frame.decl.item.site(at)
    }

    /// Does `step` with `at` as the place of its code and its errors.
    fn at<T>(&mut self, at: Run, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.b.site();
        self.b.set_site(self.site(at));
        let result = step(self);
        self.b.set_site(outer);
        result
    }

    /// Our `std` is smaller than Zig's, so what fails in it may well be valid.
    fn stop(&self, code: Code, message: String) -> Stop {
        let at = self.b.site();
        Stop::Failed(Arc::new(match at.builtin && !code.is_unsupported() && code != Code::TypeStaticAssert {
            true => {
                Finding::new(Code::UnsupportedLibrary, at, format!("ptxlens's own `std` cannot do this: {message}"))
            }
            false => Finding::new(code, at, message),
        }))
    }

    fn record(&mut self, effect: Effect) {
        if !self.effects.contains(&effect) {
            self.effects.push(effect);
        }
    }

    fn count_steps(&mut self, steps: u64) -> Outcome<()> {
        let before = self.steps;
        self.steps = before.saturating_add(steps.try_into().unwrap_or(u32::MAX));
        if before >> 12 != self.steps >> 12 {
            self.db.unwind_if_revision_cancelled();
        }
        if self.steps > MAX_STEPS {
            fail!(self, UnsupportedLimit, "this takes more than {MAX_STEPS} steps at compile time");
        }
        if self.b.function().values.len() > MAX_INSTRUCTIONS {
            fail!(self, UnsupportedLimit, "this function has more than {MAX_INSTRUCTIONS} instructions");
        }
        Ok(())
    }

    /// An item's syntax, if it has no error.
    fn item(&self, id: ItemId) -> Outcome<&'db Item> {
        let item = id.syntax(self.db).ok_or(Stop::Unknown)?;
        match &item.error {
            Some(error) if self.observations.is_none() => Err(Stop::Failed(Arc::new(error.clone()))),
            _ => Ok(item),
        }
    }

    fn comptime<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_comptime, true);
        let result = step(self);
        self.is_comptime = outer;
        result
    }

    /// Does `step` as code that may run on the device any number of times.
    fn conditionally<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        self.runtime_depth += 1;
        let result = step(self);
        self.runtime_depth -= 1;
        result
    }

    fn require_runtime(&self, what: &str) -> Outcome<()> {
        if self.is_comptime {
            fail!(self, TypeNotConstant, "{what} cannot be evaluated at compile time");
        }
        Ok(())
    }
}

/// `None` if control went elsewhere.
fn reached<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(Stop::Diverged) => Ok(None),
        other => other.map(Some),
    }
}
