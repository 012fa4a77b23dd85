//! The rules that are checked on the IR, and so hold for every source language and for `.ptx` files. They read
//! simplified functions, and point at the innermost line of the user's that an instruction came from.
//!
//! This crate is internal to ptxlens. Programs should depend on `ptxlens-analysis`.

mod asm;
mod flow;
mod lift;
mod origins;
mod perf;
mod ptx;
mod size;
mod space;
mod sync;
mod target;

pub use asm::statement::check_statement;
pub use origins::{Cause, Provenance, provenances, with_probes};
pub use perf::{check_doubles, check_memory, may_waste_memory};
pub use ptx::check_module;
pub use size::{check_constant_memory, check_shared_memory};
pub use space::check_result;
pub use target::check_code;

use ptxlens_ir::cfg::Cfg;
use ptxlens_ir::{Function, Loc, Op, Program};
use ptxlens_source::{Code, Finding, Options, Severity};

use lift::Lifted;
use sync::Evidence;

/// How many of the calls that lead to a finding are shown.
pub const MAX_CALLS_SHOWN: usize = 4;

/// What the asm statements of a function as lowered show, each by itself.
pub fn check_lowered(function: &Function) -> Vec<Finding> {
    let statements =
        function.instructions().filter_map(|(_, inst)| if let Op::Asm(asm) = &inst.op { Some(asm) } else { None });
    statements.flat_map(|asm| check_statement(asm)).collect()
}

/// Every rule for a simplified function that the module holds. `with_callees` is the same with the calls that were left
/// in it inlined too, if there are any, so that pointers and conditions are followed into them.
pub fn check_emitted(
    function: &Function,
    with_callees: Option<&Function>,
    program: &dyn Program,
    options: &Options,
) -> Vec<Finding> {
    let (lifted, mut findings) = asm::sequence::lift(function, program, Some(options));
    findings.extend(reports(function));
    findings.extend(asm::check_constants(function));
    findings.extend(size::check_passed_sizes(function));
    findings.extend(size::check_kernel_parameters(function, options));
    findings.extend(target::check_target(function, options));
    let whole = with_callees.map_or(lifted, |whole| asm::sequence::lift(whole, program, None).0);
    findings.extend(check_paths(&whole, program, Evidence::Dependence));
    findings
}

/// The rules for a simplified device function that may be inlined anywhere, or nowhere. Its callers may open a scope or
/// set the carry for it, unless it has none.
pub fn check_alone(function: &Function, program: &dyn Program, has_callers: bool) -> Vec<Finding> {
    let (lifted, mut findings) = asm::sequence::lift(function, program, None);
    findings.retain_mut(|finding| match finding.code {
        Code::AsmUndeclared => {
            finding.severity = Severity::Warning;
            !has_callers
        }
        Code::AsmRedeclared | Code::AsmMissingVolatile => true,
        _ => false,
    });
    // What is for the host is a fault only if a kernel gets there.
    findings.extend(reports(function).filter(|finding| finding.code == Code::SpaceOutOfBounds));
    let cfg = Cfg::new(&lifted.function);
    findings.extend(space::check(&lifted, &cfg, program));
    // A caller knows more of which threads there are.
    findings.extend(if has_callers { Vec::new() } else { sync::check(&lifted, &cfg, Evidence::Dependence) });
    findings
}

/// The front end's findings about places that are still there.
fn reports(function: &Function) -> impl Iterator<Item = Finding> {
    function.instructions().filter_map(|(_, inst)| match &inst.op {
        Op::Report(finding) => Some(with_calls(function, inst.loc, Finding::clone(finding))),
        _ => None,
    })
}

fn check_paths(lifted: &Lifted<'_>, program: &dyn Program, evidence: Evidence) -> Vec<Finding> {
    let cfg = Cfg::new(&lifted.function);
    [space::check(lifted, &cfg, program), sync::check(lifted, &cfg, evidence)].concat()
}

fn finding(function: &Function, loc: Loc, code: Code, message: String) -> Finding {
    with_calls(function, loc, Finding::new(code, function.user_site(loc), message))
}

/// Adds the calls that lead to `loc`.
fn with_calls(function: &Function, loc: Loc, finding: Finding) -> Finding {
    let calls = function.sites(loc).filter(|site| !site.builtin).skip(1).take(MAX_CALLS_SHOWN);
    calls.fold(finding, |finding, call| finding.with_note(call, "called from here"))
}
