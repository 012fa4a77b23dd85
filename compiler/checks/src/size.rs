//! Limits on sizes.

use ptxlens_ir::{Function, Loc, Op, Param, Signature};
use ptxlens_source::{Code, Finding};

use crate::finding;

/// PTX has no way to copy a parameter in a loop, so the code grows with its size.
const MAX_PASSED: u32 = 1 << 16;

/// An aggregate that the function takes or returns, or passes in a call that was not inlined, must not be huge.
pub fn check_passed_sizes(function: &Function) -> Vec<Finding> {
    let fault = |(signature, loc): (&Signature, Loc)| {
        let size = signature.params.iter().chain(&signature.result).find_map(|param| match *param {
            Param::Bytes { size, .. } if size > MAX_PASSED => Some(size),
            _ => None,
        })?;
        let message = format!("passing {size} bytes by value is past the limit of {MAX_PASSED}");
        Some(finding(function, loc, Code::UnsupportedLimit, message))
    };
    let calls = function.instructions().filter_map(|(_, inst)| match &inst.op {
        Op::Call(call) => Some((&call.signature, inst.loc)),
        _ => None,
    });
    std::iter::once((&function.signature, Loc::FUNCTION)).chain(calls).filter_map(fault).collect()
}
