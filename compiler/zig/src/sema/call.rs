//! Calls: evaluated at compile time, inlined, or made on the device.

use ptxlens_lowering::Scalar;

use super::control::LabelKind;
use super::memory::Place;
use super::observer::Seen;
use super::scope::Frame;
use super::value::Val;
use super::{Outcome, Sema, Stop};
use crate::model::{Address, Argument, Base, Convention, Data, Decl, FunctionType, Instance, Type, TypeKind};
use crate::syntax::tree::{ContainerKind, Expr, ExprKind, ItemKind, Linkage, Param, PointerSize, Prototype};

const MAX_CALL_DEPTH: u32 = 2000;
const MAX_CALLS_SHOWN: usize = 8;

pub enum Arg<'db> {
    Written(&'db Expr),
    Given(Val),
    /// What stands before the dot of a method's call.
    Receiver(Place),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Usual,
    Inline,
    Comptime,
}

impl<'db> Sema<'db> {
    pub(super) fn call_expr(&mut self, callee: &'db Expr, args: &'db [Expr], want: Option<Type>) -> Outcome<Val> {
        let (function, receiver) = match &*callee.kind {
            ExprKind::Field(object, name) => {
                let object = self.addressed_place(object)?;
                self.observe_member(name.at, &object)?;
                self.at(name.at, |sema| sema.method(object, name.name))?
            }
            ExprKind::EnumLiteral(name) => self.at(name.at, |sema| {
                let Some(scope) = Self::literal_scope(want) else {
                    fail!(sema, TypeMismatch, "no type is wanted here in which to find `.{}`", name.name)
                };
                sema.observe(name.at, Seen::Static(scope));
                Ok((sema.static_member(scope, name.name).and_then(|place| sema.load(&place))?, None))
            })?,
            _ => (self.expr(callee, None)?, None),
        };
        self.call(
            function,
            receiver.map(Arg::Receiver).into_iter().chain(args.iter().map(Arg::Written)).collect(),
            Manner::Usual,
        )
    }

    fn method(&mut self, object: Place, name: ptxlens_source::Name) -> Outcome<(Val, Option<Place>)> {
        let object = self.through_pointer(object)?;
        let ty = object.ty();
        match self.visible_member(ty, name)? {
            Some(decl) => Ok((self.decl_place(decl).and_then(|place| self.load(&place))?, Some(object))),
            None if ty.is(ContainerKind::Enum) || ty.is(ContainerKind::Opaque) => self.no_member(ty, name),
            None => Ok((self.field(object, name).and_then(|place| self.load(&place))?, None)),
        }
    }

    pub(super) fn call(&mut self, mut callee: Val, args: Vec<Arg<'db>>, manner: Manner) -> Outcome<Val> {
        let ty = callee.ty.as_pointer().map_or(callee.ty, |pointer| pointer.pointee);
        let TypeKind::Function(function) = ty.kind() else {
            fail!(self, TypeMismatch, "a `{}` cannot be called", callee.ty)
        };
        if function.params.len() != args.len() {
            let receiver = usize::from(matches!(args.first(), Some(Arg::Receiver(_))));
            if function.params.is_empty() && receiver > 0 {
                fail!(self, TypeOverload, "this function has no parameter for the value before the dot");
            }
            fail!(
                self,
                TypeOverload,
                "expected {} arguments, found {}",
                function.params.len() - receiver,
                args.len() - receiver
            );
        }
        if function.convention == Convention::Kernel {
            fail!(self, TypeInvalid, "a kernel is launched by the host, and cannot be called");
        }
        if let Some(&Data::Pointer(Address { base: Base::Decl(decl), offset: 0 })) = callee.data()
            && self.decl_place(decl)?.ty() == ty
        {
            callee = self.decl_place(decl).and_then(|place| self.load(&place))?;
        }
        if let Some(&Data::Function(decl)) = callee.data() {
            // The function's own type, and not one that it was coerced to.
            let TypeKind::Function(own) = self.decl_place(decl)?.ty().kind() else { return Err(Stop::Unknown) };
            return self.call_declared(decl, own, args, manner);
        }
        self.require_runtime("a call through a run-time pointer")?;
        let mut values = Vec::new();
        for (arg, param) in args.into_iter().zip(&function.params) {
            values.push(self.argument(arg, param.ty, false)?);
        }
        let address = self.register(&callee)?;
        let result = function.result.ok_or(Stop::Unknown)?;
        self.emit_call(function.convention, values, result, |b, signature, args| {
            b.call_indirect(address, signature, args)
        })
    }

    fn argument(&mut self, arg: Arg<'db>, ty: Option<Type>, is_comptime: bool) -> Outcome<Val> {
        let value = match arg {
            Arg::Written(expr) if is_comptime => return self.constant(expr, ty).map(Val::from),
            Arg::Written(expr) => return self.wanted(expr, ty),
            Arg::Given(value) => value,
            Arg::Receiver(place) => {
                let pointer =
                    ty.map(|ty| ty.innermost().as_pointer().filter(|pointer| pointer.size != PointerSize::Slice));
                if matches!(pointer, Some(None)) { self.load(&place) } else { self.pointer_to(place) }?
            }
        };
        let value = self.coerce_to_any(value, ty)?;
        if is_comptime { self.known(value).map(Val::from) } else { Ok(value) }
    }

    pub(super) fn function_syntax(&self, decl: Decl) -> Outcome<(&'db Prototype, Option<&'db Expr>)> {
        match &self.item(decl.item)?.kind {
            ItemKind::Function(prototype, body) => Ok((prototype, body.as_ref())),
            _ => Err(Stop::Unknown),
        }
    }

    /// Does `step` in the callee. A failure there is told of the call.
    fn in_callee<T>(&mut self, frame: &mut Frame<'db>, step: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.call_depth == MAX_CALL_DEPTH {
            fail!(self, UnsupportedLimit, "calls nest {MAX_CALL_DEPTH} deep at compile time");
        }
        self.call_depth += 1;
        let outcome = self.within(frame, step);
        self.call_depth -= 1;
        let site = self.b.site();
        outcome.map_err(|stop| match stop {
            Stop::Failed(finding) if !finding.at.builtin && !finding.code.is_unsupported() && !site.builtin => {
                let is_new = finding.notes.len() < MAX_CALLS_SHOWN && finding.notes.iter().all(|note| note.at != site);
                Stop::Failed(if is_new {
                    (*finding).clone().with_note(site, "called from here").into()
                } else {
                    finding
                })
            }
            other => self.moved_to_user(other),
        })
    }

    fn call_declared(
        &mut self,
        decl: Decl,
        function: &FunctionType,
        args: Vec<Arg<'db>>,
        manner: Manner,
    ) -> Outcome<Val> {
        let (prototype, body) = self.function_syntax(decl)?;
        let mut frame = Frame::new(decl);
        let mut is_comptime = self.is_comptime || manner == Manner::Comptime;
        is_comptime |= function.result.map_or(Ok(false), |ty| self.is_comptime_only(ty))?;
        let mut values = Vec::new();
        for ((arg, param), declared) in args.into_iter().zip(&prototype.params).zip(&function.params) {
            let ty = match (declared.ty, &param.ty) {
                (None, Some(written)) => Some(self.in_callee(&mut frame, |sema| sema.type_expr(written))?),
                (ty, _) => ty,
            };
            let must_be_known =
                is_comptime || param.is_comptime || ty.map_or(Ok(false), |ty| self.is_comptime_only(ty))?;
            let value = self.argument(arg, ty, must_be_known)?;
            frame.locals.push((param.name.name, Some(Place::holding(value.clone()))));
            values.push(value);
        }
        let result =
            function.result.map_or_else(|| self.in_callee(&mut frame, |sema| sema.result_type(prototype)), Ok)?;
        is_comptime |= self.is_comptime_only(result)?;
        match body {
            Some(body) if is_comptime => self.evaluate_call(&mut frame, body, values, result),
            Some(body) if function.convention == Convention::Inline || manner == Manner::Inline => {
                self.b.enter_call();
                let outcome = self.in_callee(&mut frame, |sema| sema.body(body, result));
                self.b.leave_call();
                outcome
            }
            None if is_comptime => {
                fail!(self, TypeNotConstant, "an `extern` function cannot be called at compile time")
            }
            None if decl.item.name.starts_with("llvm.") => self.intrinsic(&decl.item.name, &values, result),
            _ => self.call_instance(decl, function, &prototype.params, values, result),
        }
    }

    pub(super) fn body(&mut self, body: &'db Expr, result: Type) -> Outcome<Val> {
        self.at(body.at, |sema| {
            sema.labelled(LabelKind::Function, None, Some(result), |sema| {
                let value = sema.expr(body, None)?;
                let end = crate::syntax::tree::Run { start: body.at.end.saturating_sub(1), ..body.at };
                if *result.innermost() != TypeKind::Void {
                    sema.at(end, |sema| {
                        fail!(sema, TypeInvalid, "the function can end here without returning a `{result}`")
                    })?;
                }
                Ok(value)
            })
        })
    }

    fn evaluate_call(
        &mut self,
        frame: &mut Frame<'db>,
        body: &'db Expr,
        values: Vec<Val>,
        result: Type,
    ) -> Outcome<Val> {
        let known = values.into_iter().map(|value| self.known(value)).collect::<Outcome<Vec<_>>>()?;
        let is_pure = !known.iter().any(|value| value.has_cells());
        let key =
            is_pure.then(|| Instance { decl: frame.decl, arguments: known.into_iter().map(Argument::Known).collect() });
        if let Some(value) = key.as_ref().and_then(|key| self.comptime_results.get(key)) {
            return Ok(value.clone().into());
        }
        let value = self.in_callee(frame, |sema| sema.comptime(|sema| sema.body(body, result)))?;
        let value = self.known(value)?;
        self.comptime_results.extend(key.filter(|_| !value.has_cells()).map(|key| (key, value.clone())));
        Ok(value.into())
    }

    fn call_instance(
        &mut self,
        decl: Decl,
        function: &FunctionType,
        params: &[Param],
        values: Vec<Val>,
        result: Type,
    ) -> Outcome<Val> {
        let (mut arguments, mut passed) = (Vec::new(), Vec::new());
        for (value, param) in values.into_iter().zip(params) {
            if param.is_comptime || self.is_comptime_only(value.ty)? {
                arguments.push(Argument::Known(self.known(value).and_then(|known| self.freeze(known))?));
            } else {
                arguments.push(Argument::Runtime(value.ty));
                passed.push(value);
            }
        }
        if !function.is_generic() && passed.len() == params.len() {
            arguments.clear();
        }
        let is_math = self.item(decl.item)?.linkage == Linkage::Extern && decl.item.name.starts_with("__nv_");
        let symbol = self.function_symbol(Instance { decl, arguments })?;
        self.emit_call(function.convention, passed, result, |b, signature, args| {
            b.call(
                if is_math { ptxlens_ir::Symbol::library(&symbol.name, &signature) } else { symbol },
                signature,
                args,
            )
        })
    }

    pub(super) fn intrinsic(&mut self, name: &str, values: &[Val], result: Type) -> Outcome<Val> {
        let (mut args, mut kinds) = (Vec::new(), Vec::new());
        for value in values {
            for leaf in self.scalars_of(value.clone())? {
                args.push(match leaf.ty.as_pointer() {
                    Some(_) => Scalar::Pointer(self.pointee(&leaf).and_then(|place| self.address(&place))?),
                    None => self.scalar(&leaf)?,
                });
            }
        }
        let template = crate::model::Const::undefined(result).into();
        for leaf in self.scalars_of(template)? {
            kinds.push(if leaf.ty.as_pointer().is_some() {
                ptxlens_lowering::Kind::Pointer
            } else {
                self.kind_of(leaf.ty)?
            });
        }
        let results = ptxlens_lowering::intrinsic(&mut self.b, self.options, name, &args, &kinds);
        let results = results.map_err(|finding| Stop::Failed(finding.into()))?;
        self.of_scalars(result, &mut results.into_iter())
    }

    fn scalars_of(&mut self, value: Val) -> Outcome<Vec<Val>> {
        if self.layout(value.ty)?.repr.part_count() == 0 {
            return Ok(Vec::from_iter((self.size_of(value.ty)? > 0).then_some(value)));
        }
        Ok(self.parts(&value)?.into_iter().map(|part| self.scalars_of(part)).collect::<Outcome<Vec<_>>>()?.concat())
    }

    fn of_scalars(&mut self, ty: Type, scalars: &mut impl Iterator<Item = Scalar>) -> Outcome<Val> {
        let layout = self.layout(ty)?;
        if *ty == TypeKind::NoReturn {
            return self.unreachable();
        }
        if layout.size == 0 {
            return self.only_value(ty).map(Val::from);
        }
        if layout.repr.part_count() == 0 {
            let scalar = scalars.next().ok_or(Stop::Unknown)?;
            return Ok(if ty.as_pointer().is_some() {
                self.pointer_from(ty, scalar.value())
            } else {
                Val::scalar(ty, scalar)
            });
        }
        let types = (0..).map_while(|index| layout.repr.part(index));
        let parts = types.map(|(ty, _)| self.of_scalars(ty, scalars)).collect::<Outcome<_>>()?;
        self.assemble(ty, parts)
    }
}
