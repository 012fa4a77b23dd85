//! Where the user's pointers point, for the editor to show.
//!
//! Simplifying leaves no trace of variables. So a copy of each lowered function gets a *probe* wherever a variable is given
//! a value or a pointer is read: an instruction that does nothing, and that no pass removes.

use ptxlens_ir::cfg::Cfg;
use ptxlens_ir::{Function, Inst, Op, Origin, Program, Space, Type, Value};
use ptxlens_source::{Name, Site};
use rustc_hash::FxHashSet;

use crate::flow::pointers::{self, Form, Object, Target};
use crate::lift::Lifted;

/// On what a variable holds. The probe's site is the variable's name.
const VARIABLE_PROBE: Op = Op::Opaque(u32::MAX);
/// The same for an integer, which matters only if it is an offset in a space.
const INTEGER_PROBE: Op = Op::Opaque(u32::MAX - 1);
/// On the pointer that an expression reads.
const READ_PROBE: Op = Op::Opaque(u32::MAX - 2);

pub(crate) fn is_probe(op: &Op) -> bool {
    [VARIABLE_PROBE, INTEGER_PROBE, READ_PROBE].contains(op)
}

/// Why a pointer is in its space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// It points into this variable.
    Variable(Name),
    /// It comes from this parameter of the function that was examined, which may have no name.
    Parameter(Name),
    /// It points into the function's copy of this parameter.
    ParameterItself(Name),
    Conversion,
    /// It is not known where it comes from.
    Unknown,
}

/// One thing that the pointer at `site` may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Provenance {
    pub site: Site,
    /// Whether the site declares a variable, rather than reads a pointer.
    pub is_variable: bool,
    pub is_integer: bool,
    pub space: Option<Space>,
    /// It is an offset in the space, and no generic address.
    pub is_offset: bool,
    pub cause: Cause,
    pub cause_at: Option<Site>,
}

pub fn with_probes(lowered: &Function) -> Function {
    let mut function = lowered.clone();
    for (block, data) in &lowered.blocks {
        let mut insts = Vec::with_capacity(data.insts.len());
        for &value in &data.insts {
            insts.push(value);
            for (op, site, probed) in probes_after(lowered, value).filter(|(_, site, _)| !site.builtin) {
                let loc = function.origins.push(Origin { site, inlined_at: None });
                insts.push(function.create(op, None, &[probed], loc));
            }
        }
        function.blocks[block].insts = insts;
    }
    function
}

/// A variable's reads count too, since it may have been written through a reference.
fn probes_after(function: &Function, value: Value) -> impl Iterator<Item = (Op, Site, Value)> {
    let Inst { op, args, loc, .. } = &function.values[value];
    let variable = |ty: Type| match function.values[args[0]].op {
        Op::SlotAddress(slot) => {
            Some(function.slots[slot]).filter(|slot| slot.size == ty.size() && is_named(slot.name))
        }
        _ => None,
    };
    let probes = match op {
        Op::Load(access) if access.ty == Type::Ptr && access.lanes == 1 => [
            variable(access.ty).map(|slot| (VARIABLE_PROBE, slot.site, value)),
            Some((READ_PROBE, function.origins[*loc].site, value)),
        ],
        // A reference.
        Op::Get(_) if function.values[value].ty == Some(Type::Ptr) => {
            [None, Some((READ_PROBE, function.origins[*loc].site, value))]
        }
        Op::Store(access) if matches!(access.ty, Type::Ptr | Type::I32 | Type::I64) && access.lanes == 1 => {
            let probe = if access.ty == Type::Ptr { VARIABLE_PROBE } else { INTEGER_PROBE };
            [variable(access.ty).map(|slot| (probe, slot.site, args[1])), None]
        }
        _ => [None, None],
    };
    probes.into_iter().flatten()
}

pub(crate) fn is_named(name: Name) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

/// `probed` is simplified, with the probes of its callees inlined too.
pub fn provenances(probed: &Function, program: &dyn Program) -> Vec<Provenance> {
    let (lifted, _) = crate::asm::sequence::lift(probed, program, None);
    let function = &*lifted.function;
    let pointers = pointers::infer(function, &Cfg::new(function));
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    for (_, probe) in function.instructions().filter(|(_, inst)| is_probe(&inst.op)) {
        let unknown = Provenance {
            site: function.origins[probe.loc].site,
            is_variable: probe.op != READ_PROBE,
            is_integer: probe.op == INTEGER_PROBE,
            space: None,
            is_offset: false,
            cause: Cause::Unknown,
            cause_at: None,
        };
        let known = |target: &Target| {
            let (cause, cause_at) = cause_of(&lifted, program, target);
            let cause_at = cause_at.filter(|site| !site.builtin);
            Provenance { space: target.space, is_offset: target.form == Form::Offset, cause, cause_at, ..unknown }
        };
        let pointer = &pointers[probe.args[0]];
        let all = pointer.targets.iter().map(known).chain(pointer.is_unknown.then_some(unknown));
        found.extend(all.filter(|each| seen.insert(*each)));
    }
    let offsets: FxHashSet<Site> = found.iter().filter(|each| each.is_offset).map(|each| each.site).collect();
    found.retain(|each| !each.is_integer || offsets.contains(&each.site));
    found
}

fn cause_of(lifted: &Lifted<'_>, program: &dyn Program, target: &Target) -> (Cause, Option<Site>) {
    let function = &*lifted.function;
    let argument = |index: u32| function.arguments.get(index as usize).map(|each| each.name).unwrap_or_default();
    match target.object {
        Object::Slot(slot) => (Cause::Variable(function.slots[slot].name), Some(function.slots[slot].site)),
        Object::Variable(symbol) => {
            (Cause::Variable(symbol.name), lifted.variable(symbol, program).map(|global| global.site))
        }
        Object::Argument(index) => (Cause::ParameterItself(argument(index)), Some(function.site())),
        Object::Pointee(index) => (Cause::Parameter(argument(index)), Some(function.site())),
        Object::Anonymous => (Cause::Conversion, target.converted_at.map(|loc| function.user_site(loc))),
    }
}
