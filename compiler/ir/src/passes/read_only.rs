//! Reads through the cache for unchanging data whatever a kernel reaches by a `restrict` pointer and never writes.

use crate::cfg::Cfg;
use crate::{CacheHint, Function, Op, Param, Type, Value};

/// The bit for a pointer that comes from anywhere else. The others each stand for one parameter.
const OTHER: u64 = 1 << 63;

pub(super) fn run(function: &mut Function) {
    let is_restricted = |param: &Param| matches!(param, Param::Scalar { ty: Type::Ptr, restrict: true, .. });
    if !function.attributes.kernel || !function.signature.params.iter().any(is_restricted) {
        return;
    }
    let mut sources = function.value_table::<u64>();
    for ((op, _), &value) in &function.floating {
        sources[value] = match *op {
            Op::Param(index @ ..63) if is_restricted(&function.signature.params[index as usize]) => 1 << index,
            Op::Undef | Op::Const(0) => 0,
            _ => OTHER,
        };
    }
    let (cfg, mut written, mut changed) = (Cfg::new(function), OTHER, true);
    while std::mem::take(&mut changed) {
        for data in cfg.order.iter().map(|&block| &function.blocks[block]) {
            for (value, inst) in data.insts.iter().map(|&value| (value, &function.values[value])) {
                let of = |args: &[Value]| args.iter().fold(0, |all, &arg| all | sources[arg]);
                sources[value] = match inst.op {
                    // An offset from null is how some code makes a pointer of an integer.
                    Op::PtrAdd if function.as_constant(inst.args[0]).is_none() => of(&inst.args[..1]),
                    Op::Select => of(&inst.args[1..]),
                    Op::Load(_) | Op::Compare(_) | Op::IsSpace(_) => OTHER,
                    _ => {
                        written |= of(&inst.args);
                        OTHER
                    }
                };
            }
            for edge in &data.terminator.edges {
                for (&param, &arg) in function.blocks[edge.to].params.iter().zip(&edge.args) {
                    changed |= cfg.is_reentered(edge.to) && sources[arg] & !sources[param] != 0;
                    sources[param] |= sources[arg];
                }
            }
        }
    }
    for &value in function.blocks.values().flat_map(|block| &block.insts) {
        let inst = &mut function.values[value];
        if let Op::Load(access) = &mut inst.op
            && access.hint.is_none()
            && !access.volatile
            && sources[inst.args[0]] != 0
            && sources[inst.args[0]] & written == 0
        {
            access.hint = Some(CacheHint::Nc);
        }
    }
}
