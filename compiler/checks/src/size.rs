//! Limits on sizes.

use ptxlens_ir::{Function, Loc, Op, Param, Signature};
use ptxlens_isa::{MAX_PARAMETER_BYTES, PORTABLE_PARAMETER_BYTES, parameter_feature};
use ptxlens_source::{Code, Finding, Options};

use crate::finding;
use crate::target::check_feature;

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

/// A kernel's parameters must fit in the room that the target and the version have for them.
pub fn check_kernel_parameters(function: &Function, options: &Options) -> Option<Finding> {
    let bytes = function.attributes.kernel.then(|| function.signature.kernel_parameter_bytes())?;
    let (code, message) = if bytes > MAX_PARAMETER_BYTES {
        (
            Code::TypeInvalid,
            format!("a kernel may have {MAX_PARAMETER_BYTES} bytes of parameters, and this has {bytes}"),
        )
    } else {
        let subject = format!("a kernel with {bytes} bytes of parameters, more than {PORTABLE_PARAMETER_BYTES},");
        check_feature(parameter_feature(bytes)?, options, |_| subject.clone())?
    };
    Some(finding(function, Loc::FUNCTION, code, message))
}
