//! Parameters, results and calls, laid out as llc does.
//!
//! Integers of up to 64 bits, `float`, `double` and pointers are scalars, and all else is an array of bytes. Variable
//! arguments go in a buffer, whose address is one more parameter.

use ptxlens_ir::{self as ir, Access, Argument, BinaryOp, Param, Signature, Value};
use ptxlens_lowering::{Int, Kind, Scalar, integer};
use ptxlens_source::{Code, Site};

use super::memory::Spot;
use super::values::{check_type, kinds_of};
use super::{Lowerer, Parts};
use crate::faults::{Outcome, fail, invalid, unsupported};
use crate::module::aliasee;
use crate::tree::{Call, Declared, Expression, Header, Operand, Passing, Prototype};
use crate::types::{Shape, Type};

const MAX_BYTES: u64 = 1 << 16;
const MAX_ALIGN: u32 = 128;

fn param(&(ty, passing): &(Type, Passing), at: Site) -> Outcome<Param> {
    let is_scalar = match ty.shape {
        Shape::Int(bits) => bits <= 64,
        Shape::Float(float) => float.held_as().is_float(),
        _ => ty.is_pointer() && passing.by_value.is_none(),
    };
    if is_scalar {
        let ty = Lowerer::exported_kind(ty, at)?.parts().next().unwrap_or(ir::Type::I64);
        return Ok(Param::Scalar {
            ty,
            signed: passing.is_signed,
            restrict: passing.is_restrict && ty == ir::Type::Ptr,
        });
    }
    let held = passing.by_value.unwrap_or(ty);
    if !held.is_sized {
        return unsupported(at, format!("passing a `{held}`"));
    }
    if held.size > MAX_BYTES {
        return fail(Code::UnsupportedLimit, at, format!("`{held}` has more than {MAX_BYTES} bytes to pass by value"));
    }
    kinds_of(ty, at)?;
    let asked = passing.by_value.and(passing.align).unwrap_or(1);
    let align = passing.stack_align.unwrap_or(held.align.min(MAX_ALIGN).max(asked));
    Ok(Param::Bytes { size: held.size as u32, align, grid_constant: passing.is_grid_constant })
}

pub(super) fn signature(prototype: &Prototype, at: Site) -> Outcome<Signature> {
    let mut params = prototype.params.iter().map(|each| param(each, at)).collect::<Outcome<Vec<_>>>()?;
    params.extend(prototype.is_variadic.then(|| Param::scalar(ir::Type::Ptr)));
    let result = (!prototype.result.0.is_void()).then(|| param(&prototype.result, at)).transpose()?;
    Ok(Signature { params, result })
}

impl Lowerer<'_> {
    pub(super) fn receive_parameters(&mut self, header: &Header) -> Outcome<()> {
        let Declared::Function { names, attributes, .. } = &header.what else { return Ok(()) };
        let signature = self.b.function().signature.clone();
        let first = usize::from(signature.returns_bytes());
        let mut arguments = vec![Argument { name: "".into(), pointee_align: 1 }; signature.argument_types().count()];
        for (index, (&(name, at), &(ty, passing))) in names.iter().zip(&self.prototype.params).enumerate() {
            self.b.set_site(at);
            arguments[first + index] = Argument { name, pointee_align: passing.align.unwrap_or(1) };
            let value = self.b.param(first + index);
            // A kernel's pointers are known to be global already.
            let parts = match passing.by_value.is_some() || attributes.kernel && ty.address_space() == Some(1) {
                true => vec![Scalar::Pointer(value)],
                false => self.received(signature.params[index], ty, value)?,
            };
            self.values.insert(name, parts);
        }
        self.b.describe_arguments(arguments);
        Ok(())
    }

    /// What a parameter or a result holds. `value` is it, or the address of its bytes.
    fn received(&mut self, param: Param, ty: Type, value: Value) -> Outcome<Parts> {
        let scalar = match (param, Self::exported_kind(ty, self.b.site())) {
            (Param::Bytes { align, .. }, _) => return self.read(Spot::new(value, align), ty),
            (Param::Scalar { ty: held, .. }, Ok(Kind::Int(bits))) => {
                integer::resize(&mut self.b, &Int::new(held.bits(), value), bits, false).into()
            }
            (_, kind) => Scalar::new(kind?, value),
        };
        Ok(vec![self.imported(scalar, ty)])
    }

    fn sent_scalar(&mut self, operand: &Operand, held: ir::Type, signed: bool) -> Outcome<Value> {
        let scalar = self.scalar(operand)?;
        Ok(match self.exported(&scalar, operand.ty) {
            Scalar::Int(int) => integer::resize(&mut self.b, &int, held.bits(), signed).low(),
            other => other.value(),
        })
    }

    fn sent(&mut self, param: Param, (operand, passing): &(Operand, Passing)) -> Outcome<Value> {
        let (size, align) = match param {
            Param::Scalar { ty, signed, .. } => return self.sent_scalar(operand, ty, signed),
            Param::Bytes { size, align, .. } => (size, align),
        };
        if passing.by_value.is_some_and(|ty| passing.align.unwrap_or(ty.align) >= align) {
            return self.pointer(operand);
        }
        let copy = self.slot(size.into(), align, "")?;
        self.put(copy, align, operand, *passing).map(|()| copy)
    }

    /// Writes an argument to memory.
    fn put(&mut self, to: Value, align: u32, operand: &Operand, passing: Passing) -> Outcome<()> {
        let parts = self.value(operand)?;
        match passing.by_value {
            Some(ty) => {
                self.b.copy(to, parts[0].value(), ty.size as u32, align.min(passing.align.unwrap_or(ty.align)), false)
            }
            None => self.write(Spot::new(to, align), operand.ty, &parts),
        }
        Ok(())
    }

    pub(super) fn ret(&mut self, operand: Option<&Operand>) -> Outcome<()> {
        let value = match (operand, self.b.function().signature.result) {
            (Some(operand), Some(Param::Scalar { ty, signed, .. })) => Some(self.sent_scalar(operand, ty, signed)?),
            (Some(operand), Some(Param::Bytes { align, .. })) => {
                let to = self.b.param(0);
                self.put(to, align, operand, Passing::default()).map(|()| None)?
            }
            _ => None,
        };
        self.b.ret(value);
        Ok(())
    }

    pub(super) fn call(&mut self, call: &Call, callee: &Operand) -> Outcome<Parts> {
        let mut signature = signature(&call.prototype, call.callee_at)?;
        let mut symbol = None;
        let mut passings: Vec<Passing> = call.args.iter().map(|arg| arg.1).collect();
        if let Expression::Global(named) = &callee.without_bitcasts().value {
            let header = aliasee(self.db, self.file, named)?;
            let Declared::Function { prototype, attributes, .. } = &header.what else {
                return invalid(call.callee_at, format!("`{}` is a variable, and cannot be called", header.name));
            };
            if attributes.kernel {
                return invalid(
                    call.callee_at,
                    format!("`{}` is a kernel, and only a launch can start it", header.name),
                );
            }
            if header.name == "@__nvvm_reflect" && header.linkage == ir::Linkage::Extern {
                return self.reflect(call);
            }
            let declared = self::signature(prototype, call.callee_at)?;
            if prototype.ty() == call.prototype.ty() {
                // A call need not repeat its callee's `byval`.
                passings.iter_mut().zip(&prototype.params).for_each(|(own, theirs)| own.by_value = theirs.1.by_value);
            } else if !declared.is_compatible(&signature) {
                let (name, declared, called) = (header.name, prototype.ty(), call.prototype.ty());
                let message = format!("`{name}` is declared as `{declared}`, but called as `{called}`");
                return crate::faults::mismatch(call.callee_at, message);
            }
            (symbol, signature) = (Some(self.function_symbol(&header, call.callee_at)?), declared);
        }
        let mut args = Vec::new();
        if let Some(Param::Bytes { size, align, .. }) = signature.result {
            args.push(self.slot(size.into(), align, "")?);
        }
        let (fixed, rest) = call.args.split_at(call.prototype.params.len());
        for ((&param, (operand, _)), passing) in signature.params.iter().zip(fixed).zip(passings) {
            args.push(self.sent(param, &(operand.clone(), passing))?);
        }
        if call.prototype.is_variadic {
            args.push(self.variable_arguments(rest)?);
        }
        let result = signature.result;
        let value = match symbol {
            Some(symbol) => self.b.call(symbol, signature, &args),
            None => {
                let pointer = self.pointer(callee)?;
                self.b.call_indirect(pointer, signature, &args)
            }
        };
        result.map_or(Ok(Parts::new()), |result| {
            self.received(result, call.prototype.result.0, value.unwrap_or_else(|| args[0]))
        })
    }

    fn variable_arguments(&mut self, args: &[(Operand, Passing)]) -> Outcome<Value> {
        for (operand, passing) in args {
            param(&(operand.ty, *passing), operand.at)?;
        }
        let fields = args.iter().map(|(operand, passing)| passing.by_value.unwrap_or(operand.ty)).collect();
        let buffer = Type::new(Shape::Struct { name: None, is_packed: false, fields });
        let start = self.slot(buffer.size.max(1), buffer.align.max(8), "")?;
        for ((operand, passing), (field, offset)) in args.iter().zip((0..).map_while(|index| buffer.member(index))) {
            let to = self.b.ptr_offset(start, offset as i64);
            self.put(to, field.align, operand, *passing)?;
        }
        Ok(start)
    }

    /// A `va_list` is the address of the next argument in the buffer.
    pub(super) fn start_arguments(&mut self, list: &Operand) -> Outcome<()> {
        if !self.prototype.is_variadic {
            return invalid(self.b.site(), "this function takes no variable arguments");
        }
        let last = self.b.function().signature.argument_types().count() - 1;
        let (list, buffer) = (self.pointer(list)?, self.b.param(last));
        self.b.store(list, buffer, Access::new(ir::Type::Ptr, 8));
        Ok(())
    }

    pub(super) fn next_argument(&mut self, list: &Operand, ty: Type) -> Outcome<Parts> {
        check_type(ty, self.b.site())?;
        let (list, access) = (self.pointer(list)?, Access::new(ir::Type::Ptr, 8));
        let next = self.b.load(list, access);
        let number = self.b.cast(ir::CastOp::PtrToInt, next, ir::Type::I64);
        let negated = self.b.unary(ir::UnaryOp::Neg, number);
        let padding = self.b.binary_constant(BinaryOp::And, negated, u64::from(ty.align) - 1);
        let start = self.b.ptr_add(next, padding);
        let end = self.b.ptr_offset(start, ty.size as i64);
        self.b.store(list, end, access);
        self.read(Spot::new(start, ty.align), ty)
    }
}
