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
        &queries::display_name(db, unit, symbol),
        language::of(db, unit).site_of(db, unit, symbol).unwrap_or(Site::none()),
    )
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::sync::{Arc, Mutex};

    use super::*;
    use crate::{Code, Compiler, Options};

    fn source(number: u32) -> String {
        let good = "extern \"C\" __global__ void good(int *p) { *p = 1; }";
        format!("{good}\nextern \"C\" __global__ void bad(int *p) {{ p[{number}] = 2; }}")
    }

    /// Has each query that an edit from `before` to `after` runs panic in turn, and gives those that were not contained.
    fn uncontained(path: &str, before: &str, after: &str) -> Vec<String> {
        let (path, options) = (Path::new(path), Options::default());
        let (ran, planted) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(None)));
        let (record, plant) = (ran.clone(), planted.clone());
        let mut compiler = Compiler {
            db: Database::observed(move |key| {
                record.lock().unwrap().push(key);
                let is_planted = *plant.lock().unwrap() == Some(key);
                assert!(!is_planted, "planted");
            }),
        };
        let check = |compiler: &mut Compiler, text: &str| {
            compiler.set_text(path, Some(text));
            assert!(compiler.build_function(path, &options, "good").unwrap().ptx.is_some());
            compiler.reports(path, &options).unwrap().into_iter().map(|report| report.code).collect::<Vec<_>>()
        };
        check(&mut compiler, before);
        ran.lock().unwrap().clear();
        check(&mut compiler, after);
        let keys = ran.lock().unwrap().clone();
        let mut escaped = Vec::new();
        for (key, name) in Vec::from_iter(keys.into_iter().map(|key| (key, queries::describe(&compiler.db, key)))) {
            assert_eq!(check(&mut compiler, before), []);
            *planted.lock().unwrap() = Some(key);
            match catch_unwind(AssertUnwindSafe(|| check(&mut compiler, after))) {
                Ok(codes) => assert!(codes.iter().all(|&code| code == Code::UnsupportedBug), "{name}: {codes:?}"),
                Err(_) => escaped.push(name),
            }
            *planted.lock().unwrap() = None;
        }
        escaped
    }

    #[test]
    fn so_does_one_in_zig_or_in_host_code() {
        let zig =
            "export fn good() callconv(.kernel) void {}\nexport fn bad(p: *u32) callconv(.kernel) void { p.* = 1; }";
        let cuda = "extern \"C\" __global__ void good() {}\nvoid host() { good<<<1, 2>>>(); }";
        for (path, text, reading) in [("planted.zig", zig, "function"), ("planted.cu", cuda, "examine")] {
            let escaped = uncontained(path, text, &text.replace('1', "3"));
            assert!(!escaped.is_empty() && !escaped.iter().any(|name| name == reading), "{escaped:?}");
        }
    }

    #[test]
    fn a_panic_in_any_stage_costs_only_its_function() {
        let (path, options) = (Path::new("planted.cu"), Options::default());
        let (ran, planted) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(None)));
        let (record, plant) = (ran.clone(), planted.clone());
        let mut compiler = Compiler {
            db: Database::observed(move |key| {
                record.lock().unwrap().push(key);
                let is_planted = *plant.lock().unwrap() == Some(key);
                assert!(!is_planted, "planted");
            }),
        };
        compiler.set_text(path, Some(&source(0)));
        compiler.build(path, &options).unwrap();
        for (number, stage) in (1..).zip(["lowered_summary", "simplified", "emitted_findings", "ptx"]) {
            let is_meant = |key: &_| queries::describe(&compiler.db, *key) == format!("{stage}(bad)");
            *planted.lock().unwrap() = ran.lock().unwrap().iter().copied().find(is_meant);
            compiler.set_text(path, Some(&source(number)));
            let build = compiler.build(path, &options).unwrap();
            let found: Vec<_> = build.diagnostics.iter().map(|each| (each.code, each.at.start as usize)).collect();
            assert_eq!(found, [(Code::UnsupportedBug, source(number).find("bad").unwrap())], "{stage}");
            assert!(build.ptx.is_none());
            assert!(compiler.reports(path, &options).is_ok());
            assert!(compiler.build_function(path, &options, "good").unwrap().ptx.is_some());
            *planted.lock().unwrap() = None;
            assert!(compiler.build(path, &options).unwrap().ptx.is_some());
        }
    }
}
