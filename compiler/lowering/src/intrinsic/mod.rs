//! LLVM's intrinsic functions, on scalars. The types that a name ends in are passed over: the operands have them too.

mod numbers;
mod nvvm;
mod table;

use ptxlens_ir::{BinaryOp, Builder, CastOp, Type, UnaryOp};
use ptxlens_source::{Code, Finding, Options};

use crate::memory::{self, Run};
use crate::{Int, Kind, Scalar, integer, ptx};

/// They say something to an optimiser or a debugger, and do nothing.
const HINTS: &str = "assume donothing sideeffect fake.use lifetime.start lifetime.end invariant.end var.annotation \
    experimental.noalias.scope.decl dbg.declare dbg.value dbg.assign dbg.label prefetch pseudoprobe";
/// They give their first argument.
const IDENTITIES: &str = "expect expect.with.probability ssa.copy arithmetic.fence annotation ptr.annotation \
    launder.invariant.group strip.invariant.group";
const OTHERS: &str = "trap ubsantrap debugtrap is.constant objectsize invariant.start ptrmask readcyclecounter \
    readsteadycounter memcpy memcpy.inline memmove memset memset.inline allow.runtime.check allow.ubsan.check \
    returnaddress frameaddress";

struct Call<'a> {
    options: &'a Options,
    /// Without `llvm.` or the types.
    name: &'a str,
    /// The types that followed the name.
    suffix: &'a str,
    args: &'a [Scalar],
    results: &'a [Kind],
}

/// `name` starts with `llvm.`. Vectors and structs among the arguments and results are given element by element, and
/// a pointer into any space as a generic address.
pub fn intrinsic(
    b: &mut Builder,
    options: &Options,
    name: &str,
    args: &[Scalar],
    results: &[Kind],
) -> Result<Vec<Scalar>, Box<Finding>> {
    let whole = name.strip_prefix("llvm.").unwrap_or(name);
    let mut stems =
        std::iter::successors(Some(whole), |stem| stem.rsplit_once('.').filter(|end| is_type(end.1)).map(|end| end.0));
    let Some(stem) = stems.find(|stem| is_known(stem)) else {
        let message = format!("the native compiler does not cover the intrinsic `{name}`");
        return Err(Finding::new(Code::UnsupportedConstruct, b.site(), message).into());
    };
    let call = Call { options, name: stem, suffix: &whole[stem.len()..], args, results };
    let values = match stem.strip_prefix("nvvm.") {
        Some(name) => nvvm::lower(b, &Call { name, ..call }),
        None => numbers::lower(b, &call).or_else(|| other(b, &call)),
    };
    values.filter(|values| values.iter().map(Scalar::kind).eq(results.iter().copied())).ok_or_else(|| {
        let list =
            |kinds: &mut dyn Iterator<Item = Kind>| kinds.map(|kind| kind.to_string()).collect::<Vec<_>>().join(", ");
        let (given, wanted) = (list(&mut args.iter().map(Scalar::kind)), list(&mut results.iter().copied()));
        let message = format!("`{name}` has no form that takes ({given}) and gives ({wanted})");
        Finding::new(Code::TypeMismatch, b.site(), message).into()
    })
}

/// Each intrinsic that is covered, without the types that an overloaded one's name ends in.
pub fn intrinsic_names() -> impl Iterator<Item = String> {
    let own = [HINTS, IDENTITIES, OTHERS].into_iter().chain(numbers::NAMES).flat_map(str::split_whitespace);
    own.map(|name| format!("llvm.{name}")).chain(nvvm::names().map(|name| format!("llvm.nvvm.{name}")))
}

fn is_among(name: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == name)
}

fn is_known(name: &str) -> bool {
    match name.strip_prefix("nvvm.") {
        Some(name) => nvvm::is_known(name),
        None => [HINTS, IDENTITIES, OTHERS].into_iter().chain(numbers::NAMES).any(|list| is_among(name, list)),
    }
}

/// Such as `i32`, `v4f32`, `p3` or `p0i8`.
fn is_type(word: &str) -> bool {
    let rest = ["i", "f", "bf", "p", "v"].iter().find_map(|letter| word.strip_prefix(letter));
    rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn other(b: &mut Builder, call: &Call<'_>) -> Option<Vec<Scalar>> {
    let result = match (call.name, call.args, call.results) {
        (name, ..) if is_among(name, HINTS) => return Some(Vec::new()),
        (name, [first, ..], _) if is_among(name, IDENTITIES) => first.clone(),
        ("trap" | "ubsantrap", ..) => {
            b.trap();
            return Some(Vec::new());
        }
        ("debugtrap", [], _) => {
            ptx::with_effect(b, "brkpt;".into(), &[], &[]);
            return Some(Vec::new());
        }
        ("is.constant", [value], _) => Int::constant(b, 1, b.as_constant(value.value()).is_some().into()).into(),
        ("allow.runtime.check" | "allow.ubsan.check", ..) => Int::constant(b, 1, 1).into(),
        // The size is not known, which is told as nothing or as everything.
        ("objectsize", [_, least, ..], &[Kind::Int(bits)]) => {
            Int::constant(b, bits, if b.as_constant(least.value())? == 0 { -1 } else { 0 }).into()
        }
        ("invariant.start" | "returnaddress" | "frameaddress", ..) => Scalar::Pointer(b.null()),
        ("ptrmask", &[Scalar::Pointer(pointer), Scalar::Int(ref mask)], _) => {
            // As an offset, so that what is known of the pointer is kept.
            let (number, mask) = (b.cast(CastOp::PtrToInt, pointer, Type::I64), integer::resize(b, mask, 64, true));
            let unwanted = b.unary(UnaryOp::Not, mask.low());
            let excess = b.binary(BinaryOp::And, number, unwanted);
            let back = b.unary(UnaryOp::Neg, excess);
            Scalar::Pointer(b.ptr_add(pointer, back))
        }
        ("readcyclecounter", [], _) => Int::new(64, b.special_register("clock64", Type::I64)).into(),
        ("readsteadycounter", [], _) => Int::new(64, b.special_register("globaltimer", Type::I64)).into(),
        (name, &[Scalar::Pointer(to), ref from, Scalar::Int(ref length), .., ref volatile], _) => {
            let volatile = b.as_constant(volatile.value())? != 0;
            let run = Run { length: integer::resize(b, length, 64, false).low(), align: 1, volatile };
            match (name.trim_end_matches(".inline"), from.kind()) {
                ("memcpy", Kind::Pointer) => memory::copy(b, to, from.value(), run),
                ("memmove", Kind::Pointer) => memory::move_bytes(b, to, from.value(), run),
                ("memset", Kind::Int(8)) => memory::fill(b, to, from.value(), run),
                _ => return None,
            }
            return Some(Vec::new());
        }
        _ => return None,
    };
    Some(vec![result])
}
