//! Keeps a bug of ours to the function that it shows in.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ptxlens_ir::Symbol;
use ptxlens_source::{Finding, Site, Unit, bug_in};
use salsa::Cancelled;

use crate::database::Database;
use crate::editor::Interruption;
use crate::{language, queries};

/// A query on a cycle keeps failing in the name of the thread that first failed in it.
const ATTEMPTS: usize = 8;

/// Does work on `symbol`, and turns a panic into a finding. It must not be called from inside a query, which would then
/// not know all that it depends on.
pub(crate) fn contain<T>(
    db: &Database,
    unit: Unit,
    symbol: Symbol,
    mut work: impl FnMut() -> T,
) -> Result<T, Box<Finding>> {
    for _ in 0..ATTEMPTS {
        match catch_unwind(AssertUnwindSafe(&mut work)) {
            Ok(answer) => return Ok(answer),
            // Another thread failed in a query that this one waited for. Running it here shows why.
            Err(payload) if matches!(payload.downcast_ref(), Some(Cancelled::PropagatedPanic)) => {}
            Err(payload) if payload.is::<Cancelled>() || payload.is::<Interruption>() => resume_unwind(payload),
            Err(_) => break,
        }
    }
    Err(finding(db, unit, symbol).into())
}

/// The findings of a rule about `symbol`, or the one that it failed.
pub(crate) fn findings_of(
    db: &Database,
    unit: Unit,
    symbol: Symbol,
    rule: impl FnMut() -> Vec<Finding>,
) -> Vec<Finding> {
    contain(db, unit, symbol, rule).unwrap_or_else(|bug| vec![*bug])
}

fn finding(db: &Database, unit: Unit, symbol: Symbol) -> Finding {
    bug_in(
        format_args!("`{}`", queries::display_name(db, unit, symbol)),
        language::of(db, unit).site_of(db, unit, symbol).unwrap_or(Site::none()),
    )
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::sync::{Arc, Mutex};

    use super::*;
    use crate::{Code, Compiler, Options};

    /// Edits `bad` while the query `stage` panics, for the key that it last had and for new ones. Gives whether that stopped
    /// the module.
    fn with_bug_in(path: &str, text: &str, stage: &str) -> bool {
        let (path, options) = (Path::new(path), Options::default());
        let (ran, planted) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(None::<salsa::DatabaseKeyIndex>)));
        let (record, plant) = (ran.clone(), planted.clone());
        let mut compiler = Compiler {
            db: Database::observed(move |key| {
                record.lock().unwrap().push(key);
                let is_like = |planted: salsa::DatabaseKeyIndex| {
                    planted.ingredient_index() == key.ingredient_index() && planted.key_index() <= key.key_index()
                };
                let is_planted = plant.lock().unwrap().is_some_and(is_like);
                assert!(!is_planted, "planted");
            }),
        };
        let mut after_edit = |number: &str| {
            compiler.set_text(path, Some(&text.replace('1', number)));
            let (reports, build) = (compiler.reports(path, &options).unwrap(), compiler.build(path, &options).unwrap());
            assert!(compiler.build_function(path, &options, "good").unwrap().ptx.is_some(), "{stage}");
            let is_meant = |key: &_| queries::describe(&compiler.db, *key) == stage;
            let key = ran.lock().unwrap().drain(..).rfind(is_meant);
            let found = reports.iter().chain(&build.reports).map(|each| (each.code, each.at.start as usize));
            (Vec::from_iter(found), build.ptx.is_none(), key)
        };
        let (_, _, key) = after_edit("2");
        *planted.lock().unwrap() = key;
        let (mut found, is_stopped, _) = after_edit("3");
        found.dedup();
        assert_eq!(found, [(Code::UnsupportedBug, text.find("c3").or(text.find("bad")).unwrap())], "{stage}");
        *planted.lock().unwrap() = None;
        assert!(matches!(after_edit("4"), (found, false, _) if found.is_empty()));
        is_stopped
    }

    #[test]
    fn a_panic_in_any_stage_costs_only_its_function() {
        let cuda = r#"extern "C" { __global__ void good() {} __global__ void bad(int *p) { *p = 1; } }"#;
        for stage in ["lowered_summary", "simplified", "emitted_findings", "ptx"] {
            assert!(with_bug_in("planted.cu", cuda, &format!("{stage}(bad)")));
        }
        let zig = "const c2 = 0; const c3 = 0; const c4 = 0; export fn good() callconv(.kernel) void {}
            export fn bad(p: *u8) callconv(.kernel) void { p.* = c1; }";
        assert!(with_bug_in("planted.zig", zig, "value"));
        let host = "__global__ void good() {} void bad() { good<<<1, 8>>>(); }";
        assert!(!with_bug_in("planted.cu", host, "examine"));
    }
}
