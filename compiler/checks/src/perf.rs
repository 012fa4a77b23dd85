//! Hints: code that is right, and probably slower than its author meant.

use cranelift_entity::{EntitySet, SecondaryMap};
use ptxlens_ir::cfg::Cfg;
use ptxlens_ir::{CastOp, Function, Inst, Op, SlotData, Type, Value, spaces};
use ptxlens_source::{Code, Finding};

use crate::origins::is_named;

fn is_the_users(slot: &SlotData) -> bool {
    !slot.site.builtin && is_named(slot.name)
}

fn is_generic_access(op: &Op) -> bool {
    match op {
        Op::Load(access) | Op::Store(access) => access.space.is_none(),
        Op::Atomic(atomic) => atomic.space.is_none(),
        _ => false,
    }
}

/// Whether [`check_memory`] could find anything. It spares optimising most functions.
pub fn may_waste_memory(simplified: &Function) -> bool {
    let sets = spaces::infer(simplified, &Cfg::new(simplified));
    let is_unknown = |inst: &Inst| match inst.op {
        Op::Copy(_) | Op::Zero(_) => inst.args.iter().any(|&address| sets[address].single().is_none()),
        _ => is_generic_access(&inst.op) && sets[inst.args[0]].single().is_none(),
    };
    simplified.slots.values().any(is_the_users) || simplified.instructions().any(|(_, inst)| is_unknown(inst))
}

/// The variables that an optimised function keeps in local memory, and its accesses whose space is not known.
pub fn check_memory(optimised: &Function) -> Vec<Finding> {
    let local = optimised.slots.values().filter(|slot| is_the_users(slot)).map(|slot| {
        // The passes make slots of their own.
        let is_copy = slot.site == optimised.site() || slot.name == "argument";
        let subject = if is_copy { "a copy of a parameter or result".into() } else { format!("`{}`", slot.name) };
        let message = format!(
            "{subject} is in local memory, not in registers: it is indexed at run time, or its address is passed on"
        );
        Finding::new(Code::PerfLocalArray, slot.site, message)
    });
    let generic = optimised.instructions().filter(|(_, inst)| is_generic_access(&inst.op)).map(|(_, inst)| {
        let message = "this access stays generic, since its pointer is not known to be in one address space";
        crate::finding(optimised, inst.loc, Code::PerfGenericAccess, message.into())
    });
    local.chain(generic).filter(|finding| !finding.at.builtin).collect()
}

/// Where a lowered function widens a value to `double` without being told to, only to narrow the result again.
pub fn check_doubles(lowered: &Function) -> Vec<Finding> {
    let site = |value: Value| lowered.origins[lowered.values[value].loc].site;
    let is_arithmetic = |inst: &Inst| {
        inst.ty == Some(Type::F64) && matches!(inst.op, Op::Binary { .. } | Op::Unary(_) | Op::Fma | Op::Call(_))
    };
    let insts: Vec<(Value, &Inst)> = lowered.instructions().collect();
    let mut narrowed = EntitySet::new();
    for &(value, inst) in insts.iter().rev() {
        if inst.op == Op::Cast(CastOp::FpTrunc) || is_arithmetic(inst) && narrowed.contains(value) {
            inst.args.iter().for_each(|&arg| _ = narrowed.insert(arg));
        }
    }
    // A cast that is written out has a site of its own.
    let is_implicit = |value: Value, user: Value, casts: &[CastOp]| match &lowered.values[value] {
        Inst { op: Op::Cast(cast), ty: Some(Type::F64), .. } => casts.contains(cast) && site(value) == site(user),
        _ => false,
    };
    let (mut follows_hint, mut findings) = (SecondaryMap::<Value, bool>::new(), Vec::new());
    for (value, inst) in insts {
        let constant = inst.args.iter().filter(|&&arg| lowered.values[arg].ty == Some(Type::F64));
        let constant = constant.filter_map(|&arg| lowered.as_constant(arg)).map(f64::from_bits).next();
        let widens = |casts: &[CastOp]| inst.args.iter().any(|&arg| is_implicit(arg, value, casts));
        let creeps = match inst.op {
            // With any other constant, the comparison can be made in `float`.
            Op::Compare(_) => widens(&[CastOp::FpExt]) && constant.is_some_and(|each| f64::from(each as f32) != each),
            _ if !is_arithmetic(inst) || !narrowed.contains(value) => continue,
            // Such as `pow(x, 2.5)`, which widens inside.
            Op::Call(_) if inst.args.iter().any(|&arg| lowered.values[arg].ty == Some(Type::F32)) => constant.is_some(),
            _ => widens(&[CastOp::FpExt]) || constant.is_some() && widens(&[CastOp::SiToFp, CastOp::UiToFp]),
        };
        let is_told = inst.args.iter().any(|&arg| follows_hint[arg]);
        follows_hint[value] = creeps || is_told;
        if creeps && !is_told && !site(value).builtin {
            let reason = constant.map_or("an operand is one".into(), |each| format!("`{each:?}` is one"));
            let message = format!("this `float` code is computed in `double`, because {reason}");
            findings.push(Finding::new(Code::PerfDouble, site(value), message));
        }
    }
    findings
}
