//! Finds what the chosen architecture or PTX version lacks.

use ptxlens_ir::{AtomicOp, CacheHint, Function, Inst, Op, Scope};
use ptxlens_isa::{Need, needs, removal};
use ptxlens_source::{Code, Finding, Options};
use rustc_hash::FxHashMap;

use crate::finding;

/// Lifting checks the statements that the user wrote, and can say which characters are at fault.
pub(crate) fn check_target(function: &Function, options: &Options) -> Vec<Finding> {
    let mut verdicts = FxHashMap::default();
    let verdict = |code: &String| {
        let removed = || Some((Code::TargetRemoved, removal(code, options.arch, options.ptx_version)?));
        check_code(code, options).or_else(removed)
    };
    let mut findings = Vec::new();
    for (_, inst) in function.instructions() {
        let Some(code) = ptx_of(inst) else { continue };
        if let Some((code, message)) = verdicts.entry(code).or_insert_with_key(verdict) {
            findings.push(finding(function, inst.loc, *code, message.clone()));
        }
    }
    findings
}

/// The gravest fault of a run of PTX under `options`: that of the architecture, or else that of the version.
pub fn check_code(code: &str, options: &Options) -> Option<(Code, String)> {
    check_feature(code, options, |word| format!("`{word}`"))
}

/// As [`check_code`], with `describe` to say what the word at fault stands for.
pub(crate) fn check_feature(
    code: &str,
    options: &Options,
    describe: impl Fn(&str) -> String,
) -> Option<(Code, String)> {
    let needs = needs(code, options.arch);
    let lacking = needs.iter().filter(|need| !need.targets.includes(options.arch));
    if let Some(Need { word, targets, .. }) = lacking.max_by_key(|need| need.targets.strictness()) {
        return Some((
            Code::TargetArch,
            format!("{} needs {targets}, but the target is {}", describe(word), options.arch),
        ));
    }
    let chosen = options.ptx_version?;
    let Need { word, version, .. } =
        needs.iter().max_by_key(|need| need.version).filter(|need| need.version > chosen)?;
    let message = format!("{} needs PTX {version} or newer, but the chosen version is {chosen}", describe(word));
    Some((Code::TargetVersion, message))
}

/// The PTX that an instruction stands for, if some targets lack it.
fn ptx_of(inst: &Inst) -> Option<String> {
    Some(match &inst.op {
        Op::Asm(asm) if asm.source.is_none() => asm.template().replace("%%", "%"),
        Op::SpecialRegister(name) => format!("%{name}"),
        Op::Load(access) if access.hint == Some(CacheHint::Nc) => "ld.global.nc".into(),
        Op::ToSpace(space) | Op::FromSpace(space) => format!("cvta.{}", space.name()),
        Op::IsSpace(space) => format!("isspacep.{}", space.name()),
        Op::Atomic(atomic) => {
            let ty = inst.ty?;
            let scope = if atomic.scope == Scope::Gpu { String::new() } else { format!(".{}", atomic.scope.name()) };
            let kind = match atomic.op {
                AtomicOp::And | AtomicOp::Or | AtomicOp::Xor | AtomicOp::Exch | AtomicOp::Cas => 'b',
                _ if ty.is_float() => 'f',
                _ if atomic.signed => 's',
                _ => 'u',
            };
            format!("atom{scope}.{}.{kind}{}", atomic.op.name(), ty.bits())
        }
        _ => return None,
    })
}
