//! The rules of C++: lookup, templates, layout, conversions, overloading and initialisation.
//!
//! Facts about an item are queries, worked out from its tokens when first asked for. A fault is a value, so that
//! substitution can fail quietly and a broken declaration stops only the code that uses it.

/// Declares a salsa query that can fail, and the [`Sema`] method that calls it.
macro_rules! query {
    ($(#[$doc:meta])* fn $name:ident($cx:ident, $($arg:ident: $ty:ty),*) -> $result:ty $body:block) => {
        const _: () = {
            use ptxlens_source::{Db, Unit};

            fn cycle(_: &dyn Db, _: salsa::Id, _: Unit, $(_: $ty),*) -> Res<$result> {
                Err(crate::sema::cycle_failure())
            }

            #[salsa::tracked(cycle_result = cycle)]
            fn $name(db: &dyn Db, unit: Unit, $($arg: $ty),*) -> Res<$result> {
                let $cx = Sema::new(db, unit);
                $cx.contained("what this needs", || $cx.nested(|| $body))
            }

            impl<'db> Sema<'db> {
                $(#[$doc])*
                pub fn $name(self, $($arg: $ty),*) -> Res<&'db $result> {
                    $name(self.db, self.unit, $($arg),*).as_ref().map_err(|failure| self.placed(failure))
                }
            }
        };
    };
}

mod asm_operands;
mod availability;
mod builtins;
mod calls;
mod casts;
mod classes;
mod constants;
mod constraints;
mod conversions;
mod deduction;
mod definitions;
mod enums;
mod functions;
mod guides;
mod initialization;
mod layout;
mod linking;
mod lists;
mod lookup;
mod operators;
mod overloads;
mod scalars;
mod special_members;
mod templates;
mod traits;
mod values;
mod variables;

pub use asm_operands::AsmOperand;
pub use builtins::is_builtin_function;
pub(crate) use calls::is_plain_name;
pub use casts::CastKind;
pub use definitions::Definition;
pub use functions::Signature;
pub use layout::Field;
pub use lookup::{Found, Wanted};
pub use operators::{OperatorScope, operator_code};
pub use scalars::is_comparison;
pub use templates::{bind, symbolic_args};
pub use traits::is_type_trait;
pub use variables::{dynamic_shared, intern_global, internal_global, space_of};

use std::cell::Cell;
use std::sync::Arc;

use ptxlens_source::{Code, Db, Finding, HostAbi, Options, Site, Unit};

use crate::model::{Int, Item, Type};
use crate::outline::{self, Decl, DeclId, Flags};

pub type Failure = Arc<Finding>;
pub type Res<T> = Result<T, Failure>;

/// Counts queries and grammar rules in progress.
pub const NESTING_LIMIT: u32 = 5000;
/// Counts all of those that one function or fact needs, which bounds recursion that is wide rather than deep.
const STEP_LIMIT: u32 = 1_000_000;

thread_local! {
    static NESTING: Cell<u32> = const { Cell::new(0) };
 static STEPS: Cell<u32> = const { Cell::new(0) };
}

/// The database, and the place in the source that is being worked on.
#[derive(Clone, Copy)]
pub struct Sema<'db> {
    pub db: &'db dyn Db,
    pub unit: Unit,
    pub site: Site,
    pub library: &'db outline::Library,
}

fn cycle_failure() -> Failure {
    Arc::new(Finding::new(Code::UnsupportedConstruct, Site::none(), "this needs a declaration that depends on itself"))
}

/// A substitution's outcome: a fault in the code means no match, but what is unsupported must not be guessed at.
pub fn softly<T>(outcome: Res<T>) -> Res<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(failure) if failure.code.is_unsupported() => Err(failure),
        Err(_) => Ok(None),
    }
}

impl<'db> Sema<'db> {
    pub fn new(db: &'db dyn Db, unit: Unit) -> Self {
        Self { db, unit, site: Site::none(), library: outline::library(db, unit) }
    }

    pub fn at(self, site: Site) -> Self {
        Self { site, ..self }
    }

    pub fn options(self) -> &'db Options {
        self.unit.options(self.db)
    }

    pub fn decl(self, id: DeclId) -> &'db Decl {
        self.library.entry(self.db, id).map_or_else(|| outline::decl(self.db, self.unit, id), |(entry, _)| &entry.decl)
    }

    pub fn has(self, item: Item, any_of: Flags) -> bool {
        self.decl(item.decl).is(any_of)
    }

    pub fn is_windows(self) -> bool {
        self.options().host_abi == HostAbi::Windows
    }

    pub fn long(self) -> Int {
        if self.is_windows() { Int::Long32 } else { Int::Long }
    }

    pub fn ptrdiff_type(self) -> Type {
        if self.is_windows() { Int::LongLong } else { Int::Long }.into()
    }

    pub fn size_type(self) -> Type {
        if self.is_windows() { Int::ULongLong } else { Int::ULong }.into()
    }

    pub fn failure(self, code: Code, message: impl Into<String>) -> Failure {
        Arc::new(Finding::new(code, self.site, message))
    }

    pub fn error<T>(self, code: Code, message: impl Into<String>) -> Res<T> {
        Err(self.failure(code, message))
    }

    pub fn mismatch<T>(self, message: impl Into<String>) -> Res<T> {
        self.error(Code::TypeMismatch, message)
    }

    pub fn invalid<T>(self, message: impl Into<String>) -> Res<T> {
        self.error(Code::TypeInvalid, message)
    }

    /// `construct` completes "the native compiler does not support".
    pub fn unsupported<T>(self, construct: impl std::fmt::Display) -> Res<T> {
        self.error(Code::UnsupportedConstruct, format!("the native compiler does not support {construct}"))
    }

    /// A failure that has no place in the user's code takes the current one.
    pub fn placed(self, failure: &Failure) -> Failure {
        if !failure.at.builtin || self.site.builtin {
            return failure.clone();
        }
        let mut moved = Finding::clone(failure);
        moved.at = self.site;
        Arc::new(moved)
    }

    /// Turns a bug of ours into a failure here. Each query does so itself, since salsa may run it again outside its callers.
    pub fn contained<T>(self, subject: impl std::fmt::Display, work: impl FnOnce() -> Res<T>) -> Res<T> {
        ptxlens_source::contained(self.db, work)
            .unwrap_or_else(|| Err(ptxlens_source::bug_in(subject, self.site).into()))
    }

    /// As [`Self::contained`], for work on all of `decl`.
    pub fn contained_in<T>(self, decl: &crate::outline::Decl, work: impl FnOnce() -> Res<T>) -> Res<T> {
        self.at(decl.name_site()).contained(format_args!("`{}`", decl.id.name), work)
    }

    /// Runs one level of a recursion whose depth the user's code decides.
    pub fn nested<T>(self, work: impl FnOnce() -> Res<T>) -> Res<T> {
        struct Restore(u32);
        impl Drop for Restore {
            fn drop(&mut self) {
                NESTING.set(self.0);
            }
        }
        let outer = Restore(NESTING.get());
        let steps = if outer.0 == 0 { 0 } else { STEPS.get().saturating_add(1) };
        STEPS.set(steps);

        if outer.0 > NESTING_LIMIT || steps > STEP_LIMIT {
            // The counts are no input of the query that they stop, so its failure must not outlive the next edit.
            self.db.report_untracked_read();
            let fault = if steps > STEP_LIMIT { "take too many steps" } else { "nest too deeply" };
            return self.error(Code::UnsupportedLimit, format!("templates or expressions {fault}"));
        }
        NESTING.set(outer.0 + 1);
        crate::with_stack(work)
    }
}
