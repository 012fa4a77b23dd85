//! One instance of a function, as IR.

use std::sync::Arc;

use ptxlens_ir::{Attributes, Builder, Function, Inline, Signature};

use super::memory::Place;
use super::symbol::SymbolKey;
use super::{Outcome, Sema, Stop, reached};
use crate::model::{Argument, Convention, FunctionType, Instance, Type, TypeKind};
use crate::syntax::tree::Prototype;

impl<'db> Sema<'db> {
    pub(super) fn own_function_type(&mut self) -> Outcome<&'static FunctionType> {
        match self.decl_place(self.frame.decl)?.ty().kind() {
            TypeKind::Function(function) => Ok(function),
            _ => Err(Stop::Unknown),
        }
    }

    pub(super) fn lower_function(&mut self, key: &'static SymbolKey) -> Outcome<Option<Arc<Function>>> {
        self.is_linking = true;
        let SymbolKey::Function(instance, _, linkage) = key else { return Ok(None) };
        let (prototype, Some(body)) = self.function_syntax(instance.decl)? else { return Ok(None) };
        let name = self.site(self.item(instance.decl.item)?.name.at);
        self.b.set_site(name);
        let function = self.own_function_type()?;
        let convention = if function.convention == Convention::Inline { Convention::Auto } else { function.convention };
        let arguments = self.arguments_of(instance, function)?;
        let result = function.result.map_or_else(|| self.generic_result(prototype, &arguments), Ok)?;
        if convention == Convention::Kernel && !matches!(*result, TypeKind::Void | TypeKind::NoReturn) {
            self.at(prototype.result.at, |sema| fail!(sema, TypeInvalid, "a kernel returns `void`, not `{result}`"))?;
        }
        self.require_runtime_type(result)?;
        let attributes = Attributes {
            kernel: convention == Convention::Kernel,
            linkage: *linkage,
            inline: if prototype.is_noinline { Inline::Never } else { Inline::Default },
            is_instance: instance.is_generic(),
            ..Attributes::default()
        };
        let signature = Signature { params: Vec::new(), result: self.result_param(result, convention)? };
        self.b = Builder::new(key.symbol(), signature, attributes, name);
        self.is_comptime = false;
        self.receive_arguments(prototype, &arguments, convention)?;
        if let Some(value) = reached(self.body(body, result))? {
            self.b.set_site(self.site(crate::syntax::tree::Run { start: body.at.end.saturating_sub(1), ..body.at }));
            self.emit_return(value, convention)?;
        }
        let finished =
            std::mem::replace(&mut self.b, Builder::new(key.symbol(), Signature::default(), attributes, name));
        Ok(Some(Arc::new(finished.finish())))
    }

    fn arguments_of(&mut self, instance: &Instance, function: &FunctionType) -> Outcome<Vec<Argument>> {
        if instance.arguments.len() == function.params.len() {
            return Ok(instance.arguments.clone());
        }
        let types: Option<Vec<Type>> =
            function.params.iter().map(|param| param.ty.filter(|_| !param.is_comptime)).collect();
        let Some(types) = types else { fail!(self, TypeInvalid, "a generic function has no code of its own") };
        types.into_iter().map(|ty| self.require_runtime_type(ty).map(|()| Argument::Runtime(ty))).collect()
    }

    fn generic_result(&mut self, prototype: &'db Prototype, arguments: &[Argument]) -> Outcome<Type> {
        self.scoped(|sema| {
            for (param, argument) in prototype.params.iter().zip(arguments) {
                let value = match argument {
                    Argument::Known(known) => known.clone().into(),
                    Argument::Runtime(ty) => sema.any_value(*ty)?,
                };
                sema.frame.locals.push((param.name.name, Some(Place::holding(value))));
            }
            sema.result_type(prototype)
        })
    }

    fn receive_arguments(
        &mut self,
        prototype: &'db Prototype,
        arguments: &[Argument],
        convention: Convention,
    ) -> Outcome<()> {
        let hidden = self.b.function().signature.returns_bytes();
        let mut described =
            Vec::from_iter(hidden.then(|| ptxlens_ir::Argument { name: "result".into(), pointee_align: 1 }));
        for (param, argument) in prototype.params.iter().zip(arguments) {
            let value = self.at(param.at, |sema| {
                let ty = match argument {
                    Argument::Known(known) => return Ok(known.clone().into()),
                    Argument::Runtime(ty) => *ty,
                };
                let (passing, mut values) = (sema.passing(ty, convention, param.is_noalias)?, Vec::new());
                for own in sema.params_for(ty, passing, param.is_noalias)? {
                    sema.b.signature_mut().params.push(own);
                    values.push(sema.b.param(described.len()));
                    let pointer = ty
                        .as_pointer()
                        .filter(|_| values.len() == 1 && own == ptxlens_ir::Param::scalar(ptxlens_ir::Type::Ptr));
                    let pointee_align = pointer.map_or(Ok(1), |pointer| sema.alignment_of(pointer))?;
                    described.push(ptxlens_ir::Argument { name: param.name.name, pointee_align });
                }
                sema.receive(ty, passing, &values)
            })?;
            self.bind_value(param.name, value);
        }
        self.b.describe_arguments(described);
        Ok(())
    }
}

impl Instance {
    pub fn is_generic(&self) -> bool {
        !self.arguments.is_empty() || has_captures(self.decl.owner)
    }
}

pub fn has_captures(ty: Type) -> bool {
    ty.as_declared().is_some_and(|declared| !declared.captures.is_empty() || declared.parent.is_some_and(has_captures))
}
