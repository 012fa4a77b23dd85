//! Calls, the ABI, and intrinsics.

use ptxlens_ir::{self as ir, Access, CastOp, Condition, Param, Signature, Symbol, Value};
use ptxlens_source::{Code, Finding, Severity};

use super::{Lowerer, Place, scalar_type};
use crate::model::{Expr, ExprKind, Int, Intrinsic, Item, Type};
use crate::outline::Flags;
use crate::sema::{Res, Sema};

/// A `bool` is passed as a byte.
fn abi_type(ty: Type) -> ir::Type {
    if ty.is_bool() { ir::Type::I8 } else { scalar_type(ty) }
}

/// A kernel takes any class by value.
pub(super) fn abi_param(cx: Sema<'_>, ty: Type, is_kernel: bool) -> Res<Param> {
    if !super::is_passed_in_memory(ty) || !is_kernel && cx.is_passed_by_address(ty)? {
        return Ok(Param::Scalar { ty: abi_type(ty), signed: ty.is_signed(), restrict: false });
    }
    let size = u32::try_from(cx.size_of(ty)?).or_else(|_| cx.invalid(format!("`{ty}` is too large to pass")))?;
    Ok(Param::bytes(size, cx.align_of(ty)?))
}

pub(super) fn with_result(cx: Sema<'_>, mut params: Vec<Param>, result: Type) -> Res<Signature> {
    let mut returned = if result.is_void() { None } else { Some(abi_param(cx, result.stored(), false)?) };
    if result.is_class() && cx.is_returned_by_address(result)? {
        params.splice(0..0, returned.take().map(|_| Param::scalar(ir::Type::Ptr)));
    }
    Ok(Signature { params, result: returned })
}

impl Lowerer<'_> {
    pub(super) fn passed(&mut self, value: Value) -> Value {
        if self.builder.type_of(value) == ir::Type::I1 {
            self.builder.cast(CastOp::ZExt, value, ir::Type::I8)
        } else {
            value
        }
    }

    pub(super) fn received(&mut self, value: Value, ty: Type) -> Value {
        if !ty.is_bool() {
            return value;
        }
        let zero = self.builder.constant(ir::Type::I8, 0);
        self.builder.compare(Condition::Ne, value, zero)
    }

    /// As [`Self::callee_symbol`], for a call that is made here and now.
    fn called_symbol(&mut self, function: Item) -> Res<Symbol> {
        let (cx, flags) = (self.here(), self.here().declarations(function)?.flags);
        let is_for_host =
            !flags.intersects(Flags::DEVICE | Flags::GLOBAL | Flags::LAMBDA | Flags::DEFAULTED | Flags::CONSTEXPR);
        if !is_for_host || !self.may_be_host_only() || cx.site.builtin || cx.decl(function.decl).builtin {
            return self.callee_symbol(function);
        }
        // nvcc only warns too, and then takes the path for one that is never taken.
        let message =
            format!("`{function}` is a host function, so a kernel that gets here traps; mark it `__device__` too");
        self.leave_to_host(Finding::new(Code::SpaceHostCall, cx.site, message).with_severity(Severity::Warning));
        Ok(Symbol::external(&function.name()))
    }

    /// The symbol of a function that this code uses, after checking that the device may.
    pub(super) fn callee_symbol(&mut self, function: Item) -> Res<Symbol> {
        let cx = self.here();
        let declarations = cx.declarations(function)?;
        let (flags, is_builtin) = (declarations.flags, cx.decl(function.decl).builtin);
        if flags.contains(Flags::GLOBAL) {
            return cx.invalid(format!("`{function}` is a kernel, so it is launched and not called"));
        }
        if let Some(class) = function.owner().filter(|_| cx.has_object(function)) {
            // The function may be virtual, which laying its class out refuses.
            cx.layout(class)?;
        }
        let is_relaxed = flags.contains(Flags::CONSTEXPR)
            && (cx.options().relaxed_constexpr || is_builtin || !self.is_device_code() || cx.site.builtin);
        if self.flags.is_some() && !is_relaxed && !flags.intersects(Flags::DEVICE | Flags::LAMBDA | Flags::DEFAULTED) {
            if is_builtin && function.name().starts_with("cuda") {
                return cx.unsupported("the device runtime");
            }
            let advice = if flags.contains(Flags::CONSTEXPR) { ", or pass `--expt-relaxed-constexpr`" } else { "" };
            self.report_host_use(
                Code::SpaceHostCall,
                format!("`{function}` is a host function; to call it here, mark it `__device__`{advice}"),
            );
        } else if declarations.definition.is_none() && function.is_instantiated() && !cx.options().relocatable {
            return cx.error(Code::UnsupportedConstruct, format!("no definition of `{function}` was found"));
        }
        cx.function_symbol(function).copied()
    }

    /// A call, constructor or intrinsic. A class result goes to `destination`.
    pub(super) fn call(&mut self, expr: &Expr, destination: Option<Value>) -> Res<Option<Value>> {
        let (callee, args, result) = match &*expr.kind {
            ExprKind::Intrinsic(intrinsic, args) => return self.intrinsic(*intrinsic, args, expr.ty, destination),
            ExprKind::Construct { constructor, args } => (Ok(self.called_symbol(*constructor)?), args, Type::VOID),
            ExprKind::Call { callee, args } => match *callee.kind {
                ExprKind::Function(function) => (Ok(self.called_symbol(function)?), args, expr.ty),
                _ => (Err(self.value(callee)?), args, expr.ty),
            },
            _ => return self.here().unsupported("this expression"),
        };
        let mut values = Vec::from_iter(destination);
        let mut params = Vec::from_iter(destination.filter(|_| result.is_void()).map(|_| Param::scalar(ir::Type::Ptr)));
        for arg in args {
            params.push(abi_param(self.here(), arg.ty, false)?);
            values.push(self.argument(arg)?);
        }
        let signature = with_result(self.here(), params, result)?;
        let returned = match callee {
            Ok(symbol) => self.builder.call(symbol, signature, &values),
            Err(pointer) => self.builder.call_indirect(pointer, signature, &values),
        };
        Ok(returned.map(|value| self.received(value, result)))
    }

    fn argument(&mut self, arg: &Expr) -> Res<Value> {
        if arg.ty.is_scalar() {
            return self.value(arg).map(|value| self.passed(value));
        }
        self.materialize(arg, arg)
    }

    fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Expr],
        ty: Type,
        destination: Option<Value>,
    ) -> Res<Option<Value>> {
        if let Intrinsic::Printf = intrinsic {
            return self.printf(args);
        }
        let values = self.values(args)?;
        let builder = &mut self.builder;
        Ok(Some(match intrinsic {
            Intrinsic::Unary(op) => builder.unary(op, values[0]),
            Intrinsic::Binary(op) => builder.binary(op, values[0], values[1]),
            Intrinsic::Fma => builder.fma(values[0], values[1], values[2]),
            Intrinsic::SpecialRegister(name) => builder.special_register(&name, ir::Type::I32),
            Intrinsic::Atomic(op, scope) => builder.atomic(op, ty.is_signed(), scope, values[0], &values[1..]),
            Intrinsic::ToSpace(space) => builder.to_space(space, values[0]),
            Intrinsic::FromSpace(space) => builder.from_space(space, values[0]),
            Intrinsic::IsSpace(space) => builder.is_space(space, values[0]),
            Intrinsic::Bitcast => builder.cast(CastOp::Bitcast, values[0], scalar_type(ty)),
            Intrinsic::Copy { size, align } => {
                builder.copy(values[0], values[1], size, align, false);
                values[0]
            }
            Intrinsic::Load { hint, element, lanes } => {
                let access = hinted(hint, element, lanes);
                let loaded = builder.load_lanes(values[0], access);
                let Some(address) = destination else { return Ok(Some(self.received(loaded[0], ty))) };
                for (lane, value) in (0..).zip(loaded) {
                    let place = self.part(Place::new(address, access.ty.size()), lane * u64::from(access.ty.size()));
                    self.store(place, value);
                }
                return Ok(None);
            }
            Intrinsic::Store { hint, element, lanes } => {
                let access = hinted(hint, element, lanes);
                let lane = |lane: u8| {
                    let address = builder.ptr_offset(values[1], i64::from(lane) * i64::from(access.ty.size()));
                    builder.load(address, Access::new(access.ty, access.ty.size()))
                };
                let stored: Vec<_> = (0..lanes).map(lane).collect();
                builder.store_lanes(values[0], &stored, access);
                return Ok(None);
            }
            Intrinsic::Runtime(name) => return self.call_runtime(name, &values, ty),
            Intrinsic::Trap | Intrinsic::Printf => {
                builder.trap();
                return Ok(None);
            }
        }))
    }

    fn call_runtime(&mut self, name: &str, args: &[Value], result: Type) -> Res<Option<Value>> {
        let params = args.iter().map(|&arg| Param::scalar(self.builder.type_of(arg))).collect();
        let signature = with_result(self.cx, params, result)?;
        Ok(self.builder.call(Symbol::external(name), signature, args))
    }

    /// `vprintf` takes the arguments in a buffer, each aligned to its own size.
    fn printf(&mut self, args: &[Expr]) -> Res<Option<Value>> {
        if let Some(class) = args.iter().find(|arg| !arg.ty.is_scalar() || arg.ty.is_wide()) {
            return self.cx.at(class.site).unsupported(format_args!("passing `{}` to `printf`", class.ty));
        }
        let values = self.values(args)?;
        let mut size = 0u64;
        let offsets = values[1..].iter().map(|&value| {
            let bytes = u64::from(self.builder.type_of(value).size());
            size = size.next_multiple_of(bytes) + bytes;
            size - bytes
        });
        let offsets: Vec<_> = offsets.collect();
        let mut buffer = self.builder.null();
        if size > 0 {
            let place = self.temporary(Type::from(Int::ULong).array_of(size.div_ceil(8)))?;
            for (offset, &value) in offsets.into_iter().zip(&values[1..]) {
                let part = self.part(place, offset);
                self.store(part, value);
            }
            buffer = place.address;
        }
        self.call_runtime("vprintf", &[values[0], buffer], Type::INT)
    }
}

fn hinted(hint: ir::CacheHint, element: Type, lanes: u8) -> Access {
    let ty = abi_type(element);
    Access { lanes, hint: Some(hint), signed: element.is_signed(), ..Access::new(ty, ty.size() * u32::from(lanes)) }
}
