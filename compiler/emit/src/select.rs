//! Decides which instructions are folded into others, and so which values need a register at all.

use cranelift_entity::{EntitySet, SecondaryMap};
use ptxlens_ir::{BinaryOp, CastOp, Function, Op, Param, Space, Type, Value};

/// An instruction that does the work of several.
#[derive(Clone, Copy)]
pub(crate) enum Fused {
    /// A 64-bit product of 32-bit factors. The second may be a 64-bit constant that fits.
    MulWide {
        signed: bool,
        factors: [Value; 2],
        addend: Option<Value>,
    },
    Mad([Value; 3]),
    /// A 64-bit shift by a 32-bit amount.
    Shift([Value; 2]),
}

/// Where an access starts from.
#[derive(Clone, Copy)]
pub(crate) enum Root {
    Computed(Value),
    /// A variable, slot or parameter, by the value that is its generic address.
    Named(Value, Space),
}

pub(crate) struct Selection {
    pub fused: SecondaryMap<Value, Option<Fused>>,
    pub needed: EntitySet<Value>,
    pub uses: SecondaryMap<Value, u32>,
}

/// The space of the variable, slot or aggregate parameter that `value` is the address of.
pub(crate) fn home_space(function: &Function, value: Value) -> Option<Space> {
    match &function.values[value].op {
        Op::GlobalAddress(global) => Some(global.space),
        Op::SlotAddress(_) => Some(Space::Local),
        Op::Param(index) => matches!(function.signature.param_of_argument(*index as usize)?, Param::Bytes { .. })
            .then_some(Space::Param),
        _ => None,
    }
}

/// What `value` is the offset of, if it is just that of something with a name.
pub(crate) fn named_offset(function: &Function, value: Value) -> Option<Root> {
    let inst = &function.values[value];
    let Op::ToSpace(space) = inst.op else { return None };
    (home_space(function, inst.args[0]) == Some(space)).then(|| Root::Named(inst.args[0], space))
}

/// `address` as a root and a displacement. `space` is that of the access.
pub(crate) fn split_address(function: &Function, address: Value, space: Option<Space>) -> (Root, i64) {
    let (base, offset) = function.split_constant_offset(address);
    if offset.unsigned_abs() >= 1 << 30 {
        return (Root::Computed(address), 0);
    }
    let named =
        named_offset(function, base).filter(|root| matches!(root, Root::Named(_, home) if Some(*home) == space));
    (named.unwrap_or(Root::Computed(base)), offset)
}

/// As [`split_address`], for the generic address of an aggregate that is passed or returned.
pub(crate) fn split_aggregate_address(function: &Function, address: Value) -> (Root, i64) {
    match split_address(function, address, None) {
        (Root::Computed(base), offset) if home_space(function, base) == Some(Space::Local) => {
            (Root::Named(base, Space::Local), offset)
        }
        other => other,
    }
}

fn widened(function: &Function, value: Value) -> Option<(bool, Value)> {
    let inst = &function.values[value];
    let Op::Cast(op @ (CastOp::SExt | CastOp::ZExt)) = inst.op else { return None };
    (function.type_of(inst.args[0]) == Type::I32).then(|| (op == CastOp::SExt, inst.args[0]))
}

fn fuse(function: &Function, uses: &SecondaryMap<Value, u32>, block: &[Value], value: Value) -> Option<Fused> {
    let inst = &function.values[value];
    let (&Op::Binary { op, .. }, &[a, b]) = (&inst.op, &inst.args[..]) else { return None };
    match (op, inst.ty?) {
        (BinaryOp::Mul, Type::I64) => {
            let (signed, left) = widened(function, a)?;
            let right = match function.as_constant(b) {
                Some(bits) => (bits < 1 << 31).then_some(b)?,
                None => widened(function, b).filter(|right| right.0 == signed)?.1,
            };
            Some(Fused::MulWide { signed, factors: [left, right], addend: None })
        }
        (BinaryOp::Add, Type::I32 | Type::I64) => [(a, b), (b, a)].into_iter().find_map(|(product, addend)| {
            let inner = &function.values[product];
            // Values are numbered in order, so this keeps a product from being pulled into a loop.
            let is_own = uses[product] == 1 && product >= block[0];
            (is_own && matches!(inner.op, Op::Binary { op: BinaryOp::Mul, .. })).then_some(())?;
            match fuse(function, uses, block, product) {
                Some(Fused::MulWide { signed, factors, .. }) => {
                    Some(Fused::MulWide { signed, factors, addend: Some(addend) })
                }
                _ if function.as_constant(inner.args[1]).is_some_and(u64::is_power_of_two) => None,
                _ => Some(Fused::Mad([inner.args[0], inner.args[1], addend])),
            }
        }),
        (BinaryOp::Shl | BinaryOp::SShr | BinaryOp::UShr, Type::I64) => {
            Some(Fused::Shift([a, widened(function, b)?.1]))
        }
        _ => None,
    }
}

/// Goes backward, so that every use of a value is seen before its definition.
pub(crate) fn select(function: &Function) -> Selection {
    let uses = function.use_counts();
    let mut fused = function.value_table();
    let mut needed = EntitySet::with_capacity(function.values.len());
    let computed = |(root, _): (Root, i64)| if let Root::Computed(value) = root { Some(value) } else { None };
    for block in function.blocks.values().rev() {
        match block.terminator.value {
            Some(result) if block.terminator.edges.is_empty() && function.signature.returns_bytes() => {
                needed.extend(computed(split_aggregate_address(function, result)));
            }
            _ => needed.extend(block.terminator.uses()),
        }
        for &value in block.insts.iter().rev() {
            let inst = &function.values[value];
            if !needed.contains(value) && inst.op.is_pure() {
                continue;
            }
            needed.insert(value);
            fused[value] = fuse(function, &uses, &block.insts, value);
            let mut access = |space| {
                needed.extend(computed(split_address(function, inst.args[0], space)));
                needed.extend(inst.args[1..].iter().copied());
            };
            match (&inst.op, fused[value]) {
                (_, Some(Fused::MulWide { factors, addend, .. })) => needed.extend(factors.into_iter().chain(addend)),
                (_, Some(Fused::Shift(inputs))) => needed.extend(inputs),
                (_, Some(Fused::Mad(inputs))) => needed.extend(inputs),
                (Op::Load(how) | Op::Store(how), _) => access(how.space),
                (Op::Atomic(how), _) => access(how.space),
                (Op::ToSpace(_), _) if named_offset(function, value).is_some() => {}
                (Op::Call(call), _) if !call.in_pieces => {
                    needed.extend(inst.args.iter().enumerate().filter_map(|(index, &arg)| {
                        let is_aggregate = index == 0 && call.signature.returns_bytes()
                            || matches!(call.signature.param_of_argument(index), Some(Param::Bytes { .. }));
                        if is_aggregate { computed(split_aggregate_address(function, arg)) } else { Some(arg) }
                    }))
                }
                _ => needed.extend(inst.args.iter().copied()),
            }
        }
    }
    Selection { fused, needed, uses }
}
