//! Checks that a function is well formed. A failure is a bug in a front end or in a pass, never in the user's code.
//!
//! It checks the number and types of arguments, that edges suit their targets, and that each definition dominates its
//! uses. It does not look at unreachable blocks, or compare a call with its callee.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::cfg::Cfg;
use crate::{AtomicOp, Block, CastOp, Exit, Function, Inst, Op, Space, Terminator, Type, Value};

pub fn verify(function: &Function) -> Result<(), String> {
    let cfg = Cfg::new(function);
    let homes = function.defining_blocks();
    let mut defined = EntitySet::new();
    for &block in &cfg.order {
        let data = &function.blocks[block];
        let fail = |what: &str, problem: &str| Err(format!("{}, {block}: `{what}` {problem}", function.symbol.name));
        data.params.iter().for_each(|&param| _ = defined.insert(param));
        for &value in &data.insts {
            let inst = &function.values[value];
            let problem = if !inst.args.iter().all(|&arg| is_available(function, &cfg, &homes, &defined, arg, block)) {
                "uses a value that does not dominate it"
            } else if !defined.insert(value) {
                "is in the function twice"
            } else if !is_well_typed(function, inst) {
                "has the wrong types"
            } else {
                continue;
            };
            let types: Vec<_> = inst.args.iter().map(|&arg| function.values[arg].ty).collect();
            return fail(&format!("{} {types:?} -> {:?}", crate::text::mnemonic(inst), inst.ty), problem);
        }
        let terminator = &data.terminator;
        if !terminator.uses().all(|value| is_available(function, &cfg, &homes, &defined, value, block)) {
            return fail(&format!("{:?}", terminator.exit), "uses a value that does not dominate it");
        }
        if !is_well_formed(function, terminator) {
            return fail(&format!("{:?}", terminator.exit), "has the wrong value or edges");
        }
    }
    Ok(())
}

fn is_available(
    function: &Function,
    cfg: &Cfg,
    homes: &SecondaryMap<Value, Option<Block>>,
    defined: &EntitySet<Value>,
    value: Value,
    at: Block,
) -> bool {
    function.values.get(value).is_some_and(|inst| inst.op.is_floating())
        || defined.contains(value) && homes[value].is_some_and(|home| cfg.dominates(home, at))
}

fn is_well_formed(function: &Function, terminator: &Terminator) -> bool {
    let type_of = |&value: &Value| function.values[value].ty;
    let ty = terminator.value.as_ref().and_then(type_of);
    let (edges, has_right_value) = match &terminator.exit {
        Exit::Jump => (1, ty.is_none()),
        Exit::Branch => (2, ty == Some(Type::I1)),
        Exit::Switch(cases) => (cases.len() + 1, ty.is_some_and(Type::is_int)),
        Exit::Return if function.signature.returns_bytes() => (0, matches!(ty, None | Some(Type::Ptr))),
        Exit::Return => (0, ty == function.signature.result_type()),
        Exit::Unreachable => (0, ty.is_none()),
    };
    has_right_value
        && terminator.edges.len() == edges
        && terminator.edges.iter().all(|edge| {
            let params = &function.blocks[edge.to].params;
            edge.to != function.entry() && params.iter().map(type_of).eq(edge.args.iter().map(type_of))
        })
}

fn is_well_typed(function: &Function, inst: &Inst) -> bool {
    use Type::{I1, I64, Ptr};
    if let (Op::Result(index), &[source], Some(ty)) = (&inst.op, inst.args.as_slice(), inst.ty) {
        return match &function.values[source].op {
            Op::Load(access) => access.lanes > 1 && *index < access.lanes.into() && access.ty == ty,
            Op::Call(call) => {
                call.in_pieces
                    && call
                        .signature
                        .result
                        .and_then(|result| result.pieces().nth(*index as usize))
                        .is_some_and(|piece| piece.1 == ty)
            }
            Op::Asm(asm) => asm.outputs.get(*index as usize).is_some_and(|output| output.register == ty),
            _ => false,
        };
    }
    let Some(args) = inst.args.iter().map(|&arg| function.values[arg].ty).collect::<Option<Vec<Type>>>() else {
        return false;
    };
    let address = |space: Option<Space>| if space.is_some() { I64 } else { Ptr };
    let all = |types: &[Type], ty: Type| types.iter().all(|&other| other == ty);
    let suits = |ty: Type, float: bool| if float { ty.is_float() } else { ty.is_int() };
    match (&inst.op, args.as_slice(), inst.ty) {
        (Op::Binary { op, .. }, [_, _], Some(ty)) => all(&args, ty) && suits(ty, op.is_float()),
        (Op::Unary(op), [_], Some(ty)) => all(&args, ty) && suits(ty, op.is_float()),
        (Op::Fma, [_, _, _], Some(ty)) => all(&args, ty) && ty.is_float(),
        (Op::Compare(condition), &[a, b], Some(I1)) => a == b && a.is_float() == condition.is_float(),
        (Op::Cast(op), &[from], Some(to)) => is_valid_cast(*op, from, to),
        (Op::Select, &[I1, a, b], Some(ty)) => a == ty && b == ty,
        (Op::PtrAdd, [Ptr, I64], Some(Ptr)) => true,
        (Op::ToSpace(_), [Ptr], Some(I64)) | (Op::FromSpace(_), [I64], Some(Ptr)) => true,
        (Op::IsSpace(_), [Ptr], Some(I1)) => true,
        (Op::SpecialRegister(_), [], Some(ty)) => ty.is_int(),
        (Op::Load(access), &[at], ty) => {
            at == address(access.space)
                && access.ty != I1
                && matches!(access.lanes, 1 | 2 | 4)
                && ty == (access.lanes == 1).then_some(access.ty)
        }
        (Op::Store(access), [at, lanes @ ..], None) => {
            *at == address(access.space)
                && access.ty != I1
                && matches!(access.lanes, 1 | 2 | 4)
                && lanes.len() == access.lanes.into()
                && all(lanes, access.ty)
        }
        (Op::Copy(_), [Ptr, Ptr], None) | (Op::Zero(_), [Ptr], None) | (Op::Trap | Op::Report(_), [], None) => true,
        (Op::Atomic(atomic), [at, operands @ ..], Some(ty)) => {
            *at == address(atomic.space)
                && operands.len() == 1 + usize::from(atomic.op == AtomicOp::Cas)
                && all(operands, ty)
        }
        (Op::Call(call), _, ty) if call.in_pieces => {
            let pieces = call.signature.params.iter().flat_map(|param| param.pieces()).map(|piece| piece.1);
            ty == call.signature.result_type()
                && pieces.chain(call.callee.is_none().then_some(Ptr)).eq(args.iter().copied())
        }
        (Op::Call(call), _, ty) => {
            let expected = call.signature.argument_types().chain(call.callee.is_none().then_some(Ptr));
            ty == call.signature.result_type() && expected.eq(args.iter().copied())
        }
        (Op::Opaque(_), ..) => true,
        (Op::Asm(asm), _, None) => args.len() == asm.argument_count(),
        (Op::Get(variable), [], Some(ty)) | (Op::Set(variable), &[ty], None) => function.variables[*variable] == ty,
        _ => false,
    }
}

fn is_valid_cast(op: CastOp, from: Type, to: Type) -> bool {
    match op {
        CastOp::Trunc => from.is_int() && to.is_int() && to.bits() < from.bits(),
        CastOp::ZExt | CastOp::SExt => from.is_int() && to.is_int() && to.bits() > from.bits(),
        CastOp::FpToSi | CastOp::FpToUi => from.is_float() && matches!(to, Type::I32 | Type::I64),
        CastOp::SiToFp | CastOp::UiToFp => from.is_int() && to.is_float(),
        CastOp::FpExt => (from, to) == (Type::F32, Type::F64),
        CastOp::FpTrunc => (from, to) == (Type::F64, Type::F32),
        CastOp::Bitcast => {
            from.bits() == to.bits() && (from.is_int() && to.is_float() || from.is_float() && to.is_int())
        }
        CastOp::PtrToInt => (from, to) == (Type::Ptr, Type::I64),
        CastOp::IntToPtr => (from, to) == (Type::I64, Type::Ptr),
    }
}
