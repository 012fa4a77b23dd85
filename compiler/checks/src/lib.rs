//! The rules that are checked on the IR, and so hold for every source language. They read simplified functions, and
//! point at the innermost line of the user's that an instruction came from.
//!
//! This crate is internal to ptxlens. Programs should depend on `ptxlens-analysis`.

mod asm;
mod size;
mod target;

pub use asm::{check_asm_constants, check_asm_templates};
pub use size::{check_kernel_parameters, check_passed_sizes};
pub use target::{check_code, check_target};

use ptxlens_ir::{Function, Loc};
use ptxlens_source::{Code, Finding};

/// How many of the calls that lead to a finding are shown.
const MAX_CALLS_SHOWN: usize = 4;

fn finding(function: &Function, loc: Loc, code: Code, message: String) -> Finding {
    let calls = function.sites(loc).filter(|site| !site.builtin).skip(1).take(MAX_CALLS_SHOWN);
    calls.fold(Finding::new(code, function.user_site(loc), message), |finding, call| {
        finding.with_note(call, "called from here")
    })
}
