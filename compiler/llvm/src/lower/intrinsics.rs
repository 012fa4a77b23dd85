//! Calls of `llvm.*`. Those on scalars are shared with other front ends; here are the ones that need LLVM's own types
//! or attributes.

use ptxlens_ir::BinaryOp;
use ptxlens_lowering::memory::{self, Run};
use ptxlens_lowering::{Int, Kind, Scalar, integer, intrinsic};

use super::memory::Spot;
use super::values::{kind_of, kinds_of};
use super::{Lowerer, Parts};
use crate::annotations::module_flag;
use crate::faults::{Outcome, mismatch, unsupported};
use crate::outline::ItemId;
use crate::parse::Parser;
use crate::tree::{Call, Expression, Operand, Operation};
use crate::types::Type;

const REDUCTIONS: &str = "add mul and or xor smin smax umin umax fadd fmul fmin fmax fminimum fmaximum";
const OWN: &str = "va_start va_end va_copy stepvector vector.reverse masked.load masked.store masked.gather \
    masked.scatter nvvm.reflect";

/// The intrinsics that are covered, without the types that their names may end in.
pub fn names() -> impl Iterator<Item = String> {
    let reductions = REDUCTIONS.split(' ').map(|name| format!("llvm.vector.reduce.{name}"));
    ptxlens_lowering::intrinsic_names()
        .chain(reductions)
        .chain(OWN.split_whitespace().map(|name| format!("llvm.{name}")))
}

impl Lowerer<'_> {
    pub(super) fn intrinsic(&mut self, call: &Call, name: &str) -> Outcome<Parts> {
        let words: Vec<&str> = name.split('.').skip(1).collect();
        let (args, result): (Vec<&Operand>, _) =
            (call.args.iter().map(|arg| &arg.0).collect(), call.prototype.result.0);
        let is_pointer = |operand: &Operand| operand.ty.is_pointer();
        match (&words[..], &args[..]) {
            (["dbg" | "lifetime" | "va_end", ..] | ["experimental", "convergence" | "noalias", ..], _)
                if result.scalars == 0 => {}
            (["memcpy" | "memmove" | "memset", ..], &[to, from, length, volatile])
                if result.is_void() && is_pointer(to) && length.ty.is_int() && !words.contains(&"element") =>
            {
                self.bulk(words[0], call, [to, from, length, volatile])?;
            }
            (["va_start", ..], [list]) if result.is_void() && is_pointer(list) => self.start_arguments(list)?,
            (["va_copy", ..], [to, from]) if result.is_void() && is_pointer(to) && is_pointer(from) => {
                let (to, from) = (self.pointer(to)?, self.pointer(from)?);
                self.b.copy(to, from, 8, 8, false);
            }
            (["nvvm", "reflect"], _) => return self.reflect(call),
            (["vector", "reduce", operation, ..], [.., vector])
                if vector.ty.lane() == result && vector.ty != result =>
            {
                return self.reduce(name, operation, &args, result);
            }
            (["vector", "reverse", ..], [vector]) if vector.ty == result => {
                return Ok(self.value(vector)?.into_iter().rev().collect());
            }
            (["stepvector", ..], []) if result.lane().is_int() => {
                let bits = kind_of(result.lane(), call.callee_at)?.bits();
                return Ok((0..result.scalars)
                    .map(|lane| Int::constant(&mut self.b, bits, lane as i64).into())
                    .collect());
            }
            (["masked", kind @ ("load" | "gather" | "store" | "scatter"), ..], _) => return self.masked(kind, call),
            _ => return self.shared_intrinsic(name, &args, result),
        }
        Ok(Parts::new())
    }

    /// NVVM's take a vector as a whole, and LLVM's own a lane at a time.
    fn shared_intrinsic(&mut self, name: &str, args: &[&Operand], result: Type) -> Outcome<Parts> {
        let at = self.b.site();
        let values = args.iter().map(|arg| self.value(arg)).collect::<Outcome<Vec<_>>>()?;
        let lanes = args.first().and_then(|first| first.ty.lanes()).filter(|_| !name.starts_with("llvm.nvvm."));
        let Some(lanes) = lanes.filter(|_| !result.is_void()) else {
            let parts = intrinsic(&mut self.b, self.options, name, &values.concat(), &kinds_of(result, at)?)?;
            let is_loaded = name.starts_with("llvm.nvvm.ld");
            let typed = parts.into_iter().zip(result.leaves());
            return Ok(typed.map(|(part, ty)| if is_loaded { self.imported(part, ty) } else { part }).collect());
        };
        let vectors: Vec<Type> =
            if result.is_aggregate() { result.members().map(|member| member.0).collect() } else { vec![result] };
        let kinds = vectors.iter().map(|vector| kind_of(vector.lane(), at)).collect::<Outcome<Vec<Kind>>>()?;
        let is_even = vectors.iter().all(|vector| vector.lanes() == Some(lanes))
            && args.iter().all(|arg| arg.ty.lanes().map_or(arg.ty.scalars == 1, |own| own == lanes));
        if !is_even {
            return unsupported(at, format!("the intrinsic `{name}` with these types"));
        }
        let mut results = vec![Parts::new(); kinds.len()];
        for lane in 0..lanes as usize {
            let args: Parts = values.iter().map(|parts| parts[lane % parts.len()].clone()).collect();
            let parts = intrinsic(&mut self.b, self.options, name, &args, &kinds)?;
            results.iter_mut().zip(parts).for_each(|(vector, part)| vector.push(part));
        }
        Ok(results.concat())
    }

    fn bulk(&mut self, kind: &str, call: &Call, [to, from, length, volatile]: [&Operand; 4]) -> Outcome<()> {
        let Some(volatile) = volatile.integer().map(|flag| flag != 0) else {
            return crate::faults::fail(
                ptxlens_source::Code::TypeNotConstant,
                volatile.at,
                "this is `true` or `false`",
            );
        };
        let pointers = call.args.iter().filter(|arg| arg.0.ty.is_pointer());
        let align = pointers.map(|arg| arg.1.align.unwrap_or(1)).min().unwrap_or(1);
        let (to, source, length) = (self.pointer(to)?, self.scalar(from)?, self.int(length)?);
        let run = Run { length: integer::resize(&mut self.b, &length, 64, false).low(), align, volatile };
        match (kind, source.kind()) {
            ("memcpy", Kind::Pointer) => memory::copy(&mut self.b, to, source.value(), run),
            ("memmove", Kind::Pointer) => memory::move_bytes(&mut self.b, to, source.value(), run),
            ("memset", Kind::Int(8)) => memory::fill(&mut self.b, to, source.value(), run),
            _ => return mismatch(from.at, format!("`llvm.{kind}` does not take `{}` here", from.ty)),
        }
        Ok(())
    }

    /// In the order of the lanes, after the starting value if there is one.
    fn reduce(&mut self, name: &str, operation: &str, args: &[&Operand], ty: Type) -> Outcome<Parts> {
        let at = self.b.site();
        if !crate::parse::is_among(operation, REDUCTIONS) {
            return unsupported(at, format!("the intrinsic `{name}`"));
        }
        if operation.starts_with('f') != ty.is_float() || ty.is_pointer() || args.iter().any(|arg| arg.ty.lane() != ty)
        {
            return mismatch(at, format!("`{name}` does not take these types"));
        }
        let lanes = args.iter().map(|arg| self.value(arg)).collect::<Outcome<Vec<_>>>()?.concat();
        let mut total = lanes[0].clone();
        for lane in &lanes[1..] {
            total = match BinaryOp::from_name(operation) {
                Some(op) => self.binary(op.strict(), false, &total, lane),
                None => {
                    let (name, kind) = (format!("llvm.{}", &operation[1..]), total.kind());
                    intrinsic(&mut self.b, self.options, &name, &[total, lane.clone()], &[kind])?.swap_remove(0)
                }
            };
        }
        Ok(vec![total])
    }

    /// Older IR has the alignment as an argument after the address, and newer as its attribute.
    fn masked(&mut self, kind: &str, call: &Call) -> Outcome<Parts> {
        let is_load = matches!(kind, "load" | "gather");
        let mut args: Vec<_> = call.args.iter().collect();
        let align = (args.len() == 4).then(|| args.remove(if is_load { 1 } else { 2 }).0.integer()).flatten();
        let ((&[address, mask, data], true) | (&[data, address, mask], false)) = (&args[..], is_load) else {
            return mismatch(call.callee_at, format!("`llvm.masked.{kind}` takes three arguments"));
        };
        let (ty, lane) = (data.0.ty, data.0.ty.lane());
        let is_well_typed = ty.lanes().is_some()
            && mask.0.ty == Type::int(1).with_lanes(ty.lanes())
            && address.0.ty.lane().is_pointer()
            && address.0.ty.lanes() == ty.lanes().filter(|_| matches!(kind, "gather" | "scatter"))
            && call.prototype.result.0 == if is_load { ty } else { Type::void() };
        if !is_well_typed {
            return mismatch(call.callee_at, format!("`llvm.masked.{kind}` does not take these types"));
        }
        if lane.bits() != Some(8 * lane.size) {
            return unsupported(call.callee_at, format!("a masked access of `{ty}`"));
        }
        let align = align
            .map(|align| align as u32)
            .filter(|align| align.is_power_of_two())
            .or(address.1.align)
            .unwrap_or(lane.align);
        let (pointers, tests, mut lanes) = (self.value(&address.0)?, self.value(&mask.0)?, self.value(&data.0)?);
        for (index, (value, test)) in lanes.iter_mut().zip(tests).enumerate() {
            let offset = if address.0.ty.is_pointer() { index as u64 * lane.size } else { 0 };
            let spot = Spot::new(pointers[index % pointers.len()].value(), align).plus(offset);
            let variables: Vec<_> = value.kind().parts().map(|part| self.b.create_variable(part)).collect();
            let set = |l: &mut Self, value: &Scalar| {
                variables.iter().zip(value.parts()).for_each(|(&to, &part)| l.b.set(to, part))
            };
            let (active, after) = (self.b.create_block(), self.b.create_block());
            set(self, value);
            self.b.branch(test.value(), active, after);
            self.b.switch_to(active);
            match is_load {
                true => self.read(spot, lane).map(|loaded| set(self, &loaded[0]))?,
                false => self.write(spot, lane, std::slice::from_ref(value)),
            }
            self.b.jump(after);
            self.b.switch_to(after);
            let mut parts = variables.iter().map(|&variable| self.b.get(variable)).collect::<Vec<_>>().into_iter();
            *value = Scalar::from_fn(value.kind(), |part| parts.next().unwrap_or_else(|| self.b.undef(part)));
        }
        Ok(if is_load { lanes } else { Parts::new() })
    }

    /// `__nvvm_reflect`, by which libraries ask about the target.
    pub(super) fn reflect(&mut self, call: &Call) -> Outcome<Parts> {
        let question = call.args.first().filter(|_| call.prototype.result.0 == Type::int(32));
        let Some(question) = question.and_then(|arg| self.string_at(&arg.0)) else {
            return unsupported(call.callee_at, "`__nvvm_reflect` of anything but a constant string");
        };
        let flag = |key| module_flag(self.db, self.file, key).unwrap_or(0);
        let answer = match question.strip_suffix(&[0]).unwrap_or(&question) {
            b"__CUDA_ARCH" => 10 * u32::from(self.options.arch.number),
            b"__CUDA_FTZ" => flag("nvvm-reflect-ftz"),
            b"__CUDA_PREC_SQRT" => flag("nvvm-reflect-prec-sqrt"),
            _ => 0,
        };
        Ok(vec![Int::constant(&mut self.b, 32, answer.into()).into()])
    }

    fn string_at(&self, pointer: &Operand) -> Option<Vec<u8>> {
        match &pointer.value {
            Expression::Global(header) => {
                match Parser::new(self.db, self.file, ItemId::named(header.name)).initializer(header).ok()?.value {
                    Expression::Bytes(bytes) => Some(bytes),
                    _ => None,
                }
            }
            Expression::Computed(operation) => match &**operation {
                Operation::Convert(_, base) | Operation::Address { base, offset: 0, .. } => self.string_at(base),
                _ => None,
            },
            _ => None,
        }
    }
}
