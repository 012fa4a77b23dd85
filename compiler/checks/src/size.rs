//! Limits on sizes.

use std::sync::Arc;

use ptxlens_ir::{Function, Global, Linkage, Loc, Op, Param, Signature, Space};
use ptxlens_isa::{MAX_PARAMETER_BYTES, PORTABLE_PARAMETER_BYTES, parameter_feature};
use ptxlens_source::{Arch, ArchVariant, Code, Finding, Options, Site};

use crate::finding;
use crate::target::check_feature;

/// PTX has no way to copy a parameter in a loop, so the code grows with its size.
const MAX_PASSED: u32 = 1 << 16;
/// Of a device function's.
pub(crate) const MAX_PARAMETER_ALIGNMENT: u32 = 128;
const MAX_CONSTANT_BYTES: u64 = 64 << 10;
const MOST_VARIABLES_SHOWN: usize = 4;

/// An aggregate that the function takes or returns, or passes in a call that was not inlined, must not be huge.
pub(crate) fn check_passed_sizes(function: &Function) -> Vec<Finding> {
    let fault = |(signature, loc): (&Signature, Loc)| {
        let is_kernel = loc == Loc::FUNCTION && function.attributes.kernel;
        let (code, message) = signature.params.iter().chain(&signature.result).find_map(|param| match *param {
            Param::Bytes { size, .. } if size > MAX_PASSED => Some((
                Code::UnsupportedLimit,
                format!("passing {size} bytes by value is past the limit of {MAX_PASSED}"),
            )),
            Param::Bytes { align, .. } if align > MAX_PARAMETER_ALIGNMENT && !is_kernel => Some((
                Code::UnsupportedLimit,
                format!("PTX cannot pass a value that is aligned to {align} bytes to a function"),
            )),
            _ => None,
        })?;
        Some(finding(function, loc, code, message))
    };
    let calls = function.instructions().filter_map(|(_, inst)| match &inst.op {
        Op::Call(call) => Some((&call.signature, inst.loc)),
        _ => None,
    });
    std::iter::once((&function.signature, Loc::FUNCTION)).chain(calls).filter_map(fault).collect()
}

pub(crate) fn check_kernel_parameters(function: &Function, options: &Options) -> Option<Finding> {
    let bytes = function.attributes.kernel.then(|| function.signature.kernel_parameter_bytes())?;
    parameter_fault(bytes, function.site(), options)
}

/// A kernel's parameters must fit in the room that the target and the version have for them.
pub(crate) fn parameter_fault(bytes: u64, kernel: Site, options: &Options) -> Option<Finding> {
    let (code, message) = if bytes > MAX_PARAMETER_BYTES {
        let message = format!("a kernel may have {MAX_PARAMETER_BYTES} bytes of parameters, and this has {bytes}");
        (Code::SpaceParameterLimit, message)
    } else {
        let subject = format!("a kernel with {bytes} bytes of parameters, more than {PORTABLE_PARAMETER_BYTES},");
        check_feature(parameter_feature(bytes)?, options, |_| subject.clone())?
    };
    Some(Finding::new(code, kernel, message))
}

/// The variables of `space`, each with where it ends if they are laid out in order.
fn laid_out(variables: &[Arc<Global>], space: Space) -> impl Iterator<Item = (&Global, u64)> {
    let in_space =
        variables.iter().filter(move |variable| variable.space == space && variable.linkage != Linkage::Extern);
    in_space.scan(0u64, |end, variable| {
        *end = end.next_multiple_of(variable.align.max(1).into()) + variable.size.min(1 << 40);
        Some((&**variable, *end))
    })
}

/// `variables` are those that the kernel at `kernel` uses, through its calls too.
pub fn check_shared_memory(kernel: Site, variables: &[Arc<Global>], options: &Options) -> Option<Finding> {
    let limit = max_static_shared_bytes(options.arch);
    let mut shared: Vec<&Global> = laid_out(variables, Space::Shared).map(|(variable, _)| variable).collect();
    // The order that ptxas chooses decides the padding, so none is counted.
    let total =
        Some(shared.iter().map(|variable| variable.size.min(1 << 40)).sum::<u64>()).filter(|&total| total > limit)?;
    shared.sort_by_key(|variable| std::cmp::Reverse(variable.size));
    let remedy =
        format!("{} allows a kernel {limit}; more has to be dynamic, with its size given at the launch", options.arch);
    if shared[0].size > limit && !shared[0].site.builtin {
        let message = format!("this takes {} bytes of static shared memory, but {remedy}", shared[0].size);
        return Some(
            Finding::new(Code::SpaceSharedLimit, shared[0].site, message).with_note(kernel, "used by this kernel"),
        );
    }
    let message = format!("this kernel has {total} bytes of static shared memory, but {remedy}");
    let note = |finding: Finding, variable: &&Global| {
        finding.with_note(variable.site, format!("this takes {}", variable.size))
    };
    Some(shared.iter().take(MOST_VARIABLES_SHOWN).fold(Finding::new(Code::SpaceSharedLimit, kernel, message), note))
}

/// `variables` are all of a module's, in order.
pub fn check_constant_memory(variables: &[Arc<Global>]) -> Option<Finding> {
    let (variable, _) = laid_out(variables, Space::Constant).find(|&(_, end)| end > MAX_CONSTANT_BYTES)?;
    let (_, total) = laid_out(variables, Space::Constant).last()?;
    let message = format!("a module may have {MAX_CONSTANT_BYTES} bytes of constant memory, and this one has {total}");
    let others =
        laid_out(variables, Space::Constant).map(|(other, _)| other).filter(|other| other.symbol != variable.symbol);
    let note = |finding: Finding, other: &Global| finding.with_note(other.site, format!("this takes {}", other.size));
    Some(others.take(MOST_VARIABLES_SHOWN).fold(Finding::new(Code::SpaceConstantLimit, variable.site, message), note))
}

/// Only the targets for one exact architecture may fill a multiprocessor statically.
fn max_static_shared_bytes(arch: Arch) -> u64 {
    let kibibytes = match (arch.variant, arch.number) {
        (ArchVariant::Specific, ..120) => 227,
        (ArchVariant::Specific, _) => 99,
        _ => 48,
    };
    kibibytes << 10
}
