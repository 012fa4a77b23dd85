//! Has calls pass and return short aggregates as scalars, so that those need not be in memory.

use std::sync::Arc;

use super::edit::{Cursor, align_at};
use crate::{Access, Call, Function, Op, Param, Value};

const MOST_PIECES: usize = 32;

fn is_worth_splitting(op: &Op) -> bool {
    let Op::Call(call) = op else { return false };
    let all = || call.signature.params.iter().chain(&call.signature.result);
    all().any(|param| matches!(param, Param::Bytes { .. }))
        && all().all(|param| param.pieces().nth(MOST_PIECES).is_none())
}

pub(super) fn run(function: &mut Function) {
    if !function.instructions().any(|(_, inst)| is_worth_splitting(&inst.op)) {
        return;
    }
    for block in function.blocks.keys() {
        Cursor::rewrite(function, block, |cursor, value| match &cursor.function.values[value].op {
            op @ Op::Call(call) if is_worth_splitting(op) => split(cursor, value, &call.clone()),
            _ => cursor.keep(value),
        });
    }
}

fn split(cursor: &mut Cursor<'_>, value: Value, call: &Call) {
    let mut given = std::mem::take(&mut cursor.function.values[value].args).into_iter();
    let destination = call.signature.returns_bytes().then(|| given.next()).flatten();
    let mut args = Vec::new();
    for (&param, arg) in call.signature.params.iter().zip(&mut given) {
        match param {
            Param::Scalar { .. } => args.push(arg),
            Param::Bytes { align, .. } => args.extend(param.pieces().map(|(offset, ty)| {
                let address = cursor.offset(arg, offset.into());
                cursor.load(address, Access::new(ty, align_at(align, offset)))[0]
            })),
        }
    }
    let inst = &mut cursor.function.values[value];
    (inst.op, inst.args) =
        (Op::Call(Arc::new(Call { in_pieces: true, ..call.clone() })), args.into_iter().chain(given).collect());
    cursor.keep(value);
    let (Some(destination), Some(result @ Param::Bytes { align, .. })) = (destination, call.signature.result) else {
        return;
    };
    let pieces = (0..)
        .zip(result.pieces())
        .map(|(index, (offset, ty))| (offset, ty, cursor.push(Op::Result(index), Some(ty), &[value])));
    for (offset, ty, piece) in pieces.collect::<Vec<_>>() {
        let address = cursor.offset(destination, offset.into());
        cursor.store(address, &[piece], Access::new(ty, align_at(align, offset)));
    }
}
