//! The `llvm.nvvm.*` intrinsics. Those that the optimiser and the checks must see through become the IR's own
//! operations, and the rest come from the [table](super::table).

use ptxlens_ir::{Access, BinaryOp, Builder, CacheHint, Scope, Space, Type};

use super::{Call, table};
use crate::atomic::{self, Order, Ordering, Update};
use crate::{Int, Kind, Scalar, integer};

const REGISTER_PREFIX: &str = "read.ptx.sreg.";
const REGISTERS: &str = "{tid,ntid,ctaid,nctaid,clusterid,nclusterid,cluster.ctaid,cluster.nctaid}.{x,y,z,w} \
    laneid warpid nwarpid smid nsmid gridid warpsize lanemask.{eq,le,lt,ge,gt} clock clock64 globaltimer \
    globaltimer.lo pm{0,1,2,3} cluster.{ctarank,nctarank} {total,aggr,dynamic}_smem_size";
const OPERATIONS: &str = "isspacep.{global,shared,const,local} {ldg,ldu}.global.{i,f,p} \
    ptr.gen.to.{global,shared,constant,local,param} ptr.{global,shared,constant,local}.to.gen \
    atomic.{add,and,or,xor,min,max,inc,dec,exch,cas}.gen.i.{cta,sys} atomic.add.gen.f.{cta,sys} \
    atomic.load.{add,inc.32,dec.32} move.{i16,i32,i64,float,double,ptr} bitcast.{f2i,i2f,ll2d,d2ll} \
    rotate.{b32,b64,right.b64} swap.lo.hi.b64 internal.addrspace.wrap";

static OWN_NAMES: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
    let expand = |list: &'static str| list.split_whitespace().flat_map(table::spellings).map(|spelling| spelling.name);
    let registers = expand(REGISTERS).chain((0..32).map(|number| format!("envreg{number}")));
    registers.map(|register| format!("{REGISTER_PREFIX}{register}")).chain(expand(OPERATIONS)).collect()
});

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    OWN_NAMES.iter().map(String::as_str).chain(table::names())
}

pub(super) fn is_known(name: &str) -> bool {
    table::has(name) || OWN_NAMES.iter().any(|own| own == name)
}

pub(super) fn lower(b: &mut Builder, call: &Call<'_>) -> Option<Vec<Scalar>> {
    if table::has(call.name) {
        return table::lower(b, call);
    }
    let (family, rest) = call.name.split_once('.')?;
    let result = match (family, call.args, call.results) {
        ("read", [], _) => special_register(b, call.name.strip_prefix(REGISTER_PREFIX)?),
        ("isspacep", &[Scalar::Pointer(pointer)], _) => {
            Int::new(1, b.is_space(Space::from_name(rest)?, pointer)).into()
        }
        ("ldg" | "ldu", &[Scalar::Pointer(pointer), _], kinds) => return read_only_load(b, family, pointer, kinds),
        ("ptr" | "move" | "internal", [value], _) => value.clone(),
        ("bitcast", [value], &[kind]) if value.kind().bits() == kind.bits() => {
            let bits = value.to_bits(b);
            Scalar::from_bits(b, kind, &bits)
        }
        ("rotate", [Scalar::Int(value), Scalar::Int(amount)], _) => {
            let (op, amount) = (if rest == "right.b64" { BinaryOp::UShr } else { BinaryOp::Shl }, amount);
            let amount = integer::resize(b, amount, value.bits, false);
            integer::funnel_shift(b, op, [value, value, &amount]).into()
        }
        ("swap", [Scalar::Int(value)], _) => {
            let half = Int::constant(b, value.bits, 32);
            integer::funnel_shift(b, BinaryOp::Shl, [value, value, &half]).into()
        }
        ("atomic", &[Scalar::Pointer(address), ref operands @ ..], _) => atomic(b, call, rest, address, operands)?,
        _ => return None,
    };
    Some(vec![result])
}

fn special_register(b: &mut Builder, name: &str) -> Scalar {
    let (base, axis) = match name.rsplit_once('.') {
        Some((base, "x" | "y" | "z" | "w")) => name.split_at(base.len()),
        _ => (name, ""),
    };
    let ty = if matches!(name, "clock64" | "globaltimer") { Type::I64 } else { Type::I32 };
    let value = match name {
        "warpsize" => b.int(ty, 32),
        _ => b.special_register(&format!("{}{axis}", base.replace('.', "_")), ty),
    };
    Int::new(ty.bits(), value).into()
}

/// `ldu` only promises that a warp reads one address, so a plain load does for it.
fn read_only_load(b: &mut Builder, family: &str, pointer: ptxlens_ir::Value, kinds: &[Kind]) -> Option<Vec<Scalar>> {
    let &kind = kinds.first().filter(|kind| matches!(kind.bits(), 8 | 16 | 32 | 64))?;
    let ty = kind.parts().next()?;
    let lanes =
        [4, 2, 1].into_iter().find(|&lanes| kinds.len().is_multiple_of(lanes) && lanes as u32 * ty.size() <= 16)?;
    let (size, hint) = (lanes as u32 * ty.size(), (family == "ldg").then_some(CacheHint::Nc));
    let access = Access { lanes: lanes as u8, hint, untyped: true, ..Access::new(ty, size) };
    let groups = (0..kinds.len() / lanes).flat_map(|group| {
        let address = b.ptr_offset(pointer, group as i64 * i64::from(size));
        b.load_lanes(address, access)
    });
    Some(groups.map(|value| Scalar::new(kind, value)).collect())
}

fn atomic(
    b: &mut Builder,
    call: &Call<'_>,
    name: &str,
    address: ptxlens_ir::Value,
    operands: &[Scalar],
) -> Option<Scalar> {
    let kind = operands.first()?.kind();
    if !matches!(kind.bits(), 16 | 32 | 64) || operands.iter().any(|operand| operand.kind() != kind) {
        return None;
    }
    let scope = name.rsplit('.').next().and_then(Scope::from_name).unwrap_or(Scope::Gpu);
    let order = Order { ordering: Ordering::Relaxed, scope };
    let how = match (name.trim_start_matches("load.").split('.').next()?, kind, operands) {
        ("cas", _, [expected, new]) => {
            let old = atomic::compare_exchange(b, call.options, order, address, [expected.value(), new.value()]).0;
            return Some(Scalar::new(kind, old));
        }
        (_, _, [_, _, ..]) => return None,
        ("add", Kind::Float(float), _) => Update::Float(float, BinaryOp::FAdd),
        (_, Kind::Float(_) | Kind::Pointer, _) => return None,
        ("add", ..) => Update::Add,
        ("and", ..) => Update::And,
        ("or", ..) => Update::Or,
        ("xor", ..) => Update::Xor,
        ("min", ..) => Update::SMin,
        ("max", ..) => Update::SMax,
        ("inc", ..) => Update::IncrementWrap,
        ("dec", ..) => Update::DecrementWrap,
        ("exch", ..) => Update::Exchange,
        _ => return None,
    };
    Some(Scalar::new(kind, atomic::update(b, call.options, order, how, address, operands[0].value())))
}
