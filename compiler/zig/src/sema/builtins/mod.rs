//! Calls of builtins.

mod atomics;
mod casts;
mod construction;
mod memory;
mod module;
mod numbers;
mod reflection;
mod table;
mod vectors;

use ptxlens_ir::Type as IrType;
use ptxlens_lowering::Int;

pub use self::table::{BUILTINS, parameters};
use super::call::{Arg, Manner};
use super::memory::Place;
use super::value::Val;
use super::{Outcome, Sema, Stop, reached};
use crate::model::{Const, Type, TypeKind};
use crate::syntax::tree::{Arithmetic, Comparison, Expr, Ident};

/// A call of a builtin whose number of arguments is right.
#[derive(Clone, Copy)]
struct Use<'db> {
    /// Without the `@`.
    name: &'static str,
    args: &'db [Expr],
    want: Option<Type>,
}

impl<'db> Sema<'db> {
    pub(super) fn builtin(
        &mut self,
        whole: &'db Expr,
        name: Ident,
        args: &'db [Expr],
        want: Option<Type>,
    ) -> Outcome<Val> {
        let is_ours = self.frame.decl.item.file.is_builtin && name.name.starts_with("@library");
        let word = name.name.as_str();
        match parameters(word) {
            _ if is_ours => {}
            Some(list) if list.last() == Some(&"...") && args.len() + 1 >= list.len() => {}
            Some(list) if list.len() == args.len() => {}
            Some(_) if word == "@addrSpaceCast" && args.len() == 2 => return self.old_space_cast(name, args),
            Some(_) if table::had_more_arguments(word) => {
                unsupported!(self, "`{word}` with the arguments that older Zig gave it")
            }
            Some(list) => {
                fail!(self, TypeOverload, "`{word}` takes ({}), and is given {} arguments", list.join(", "), args.len())
            }
            None if table::is_elsewhere(word) => unsupported!(self, "`{word}`"),
            None => self.at(name.at, |sema| fail!(sema, TypeUndeclared, "Zig has no builtin `{word}`"))?,
        }
        if word == "@field" {
            return self.place(whole).and_then(|place| self.load(&place));
        }
        let call = Use { name: &word[1..], args, want };
        let families = [
            Self::cast,
            Self::numeric,
            Self::reflect,
            Self::construct,
            Self::on_vectors,
            Self::on_memory,
            Self::atomic,
            Self::on_module,
            Self::general,
        ];
        for family in families {
            if let Some(value) = family(self, call)? {
                return Ok(value);
            }
        }
        unsupported!(self, "`{word}`")
    }

    /// The result type of a builtin that has no other way to know it.
    fn needed(&self, call: Use<'db>) -> Outcome<Type> {
        match call.want {
            Some(ty) => Ok(ty.innermost()),
            None => fail!(self, TypeMismatch, "`@{}` needs a result type; `@as` gives one", call.name),
        }
    }

    fn each_value(&mut self, args: &'db [Expr]) -> Outcome<Vec<Val>> {
        args.iter().map(|arg| self.expr(arg, None)).collect()
    }

    pub(super) fn field_value(&mut self, whole: &Const, name: &str) -> Outcome<Const> {
        let index = self.field_index(whole.ty, name.into())?;
        let part = self.field_at(Place::holding(whole.clone().into()), index).and_then(|place| self.load(&place))?;
        self.known(part)
    }

    /// A known optional's payload.
    fn option(&mut self, optional: Const) -> Outcome<Option<Const>> {
        let optional = optional.into();
        let is_present = self.is_present(&optional)?.as_bool() == Some(true);
        is_present.then(|| self.payload(&optional).and_then(|payload| self.known(payload))).transpose()
    }

    fn general(&mut self, Use { name, args, .. }: Use<'db>) -> Outcome<Option<Val>> {
        Ok(Some(match name {
            "This" => self.frame.decl.owner.into(),
            "TypeOf" => self.type_of(args)?.into(),
            "inComptime" => self.is_comptime.into(),
            "compileError" => {
                let message = self.text(&args[0])?;
                fail!(self, TypeStaticAssert, "{message}")
            }
            "compileLog" => {
                let shown =
                    |value: &Val| value.known().map_or(format!("a run-time `{}`", value.ty), |known| known.to_string());
                let values: Vec<String> = self.each_value(args)?.iter().map(shown).collect();
                fail!(self, TypeStaticAssert, "`@compileLog` stops the build, and shows: {}", values.join(", "))
            }
            "setFloatMode" => {
                self.frame.may_fuse = self.choice(&args[0], "FloatMode")? == "optimized";
                ().into()
            }
            "branchHint" => self.choice(&args[0], "BranchHint").map(|_| ().into())?,
            "setEvalBranchQuota" | "setRuntimeSafety" | "disableInstrumentation" | "disableIntrinsics" => {
                args.iter().try_for_each(|arg| {
                    self.constant(arg, (name == "setEvalBranchQuota").then(|| Type::unsigned(32))).map(drop)
                })?;
                ().into()
            }
            "panic" if self.is_comptime => fail!(self, TypeStaticAssert, "`@panic` is reached at compile time"),
            "panic" | "trap" => {
                self.require_runtime("`@trap`")?;
                self.each_value(args)?;
                self.b.trap();
                return self.unreachable().map(Some);
            }
            "breakpoint" => self.intrinsic("llvm.debugtrap", &[], Type::void())?,
            "returnAddress" => self.at_runtime(Val::usize(0))?,
            "errorReturnTrace" => Const::null().into(),
            "call" => {
                let manner = match self.choice(&args[0], "CallModifier")?.as_str() {
                    "always_inline" => Manner::Inline,
                    "compile_time" => Manner::Comptime,
                    _ => Manner::Usual,
                };
                let (callee, tuple) = (self.expr(&args[1], None)?, self.expr(&args[2], None)?);
                let given = self.each_element(&tuple)?.into_iter().map(Arg::Given).collect();
                self.call(callee, given, manner)?
            }
            "workItemId" => self.dimension("tid", &args[0], 0)?,
            "workGroupId" => self.dimension("ctaid", &args[0], 0)?,
            "workGroupSize" => self.dimension("ntid", &args[0], 1)?,
            _ => return Ok(None),
        }))
    }

    /// The code goes to a block that nothing reaches.
    fn type_of(&mut self, args: &'db [Expr]) -> Outcome<Type> {
        let (block, scratch) = (self.b.current_block(), self.b.create_block());
        let outer = (std::mem::replace(&mut self.is_comptime, false), std::mem::replace(&mut self.is_probing, true));
        let exits: Vec<_> = self.frame.labels.iter().map(super::control::Label::exit_counts).collect();
        self.b.switch_to(scratch);
        let values = reached(self.each_value(args));
        self.b.switch_to(block);
        self.frame.labels.iter_mut().zip(exits).for_each(|(label, counts)| label.forget_since(counts));
        (self.is_comptime, self.is_probing) = outer;
        values?.map_or(Ok(TypeKind::NoReturn.into()), |values| self.peer_type(&values))
    }

    fn dimension(&mut self, register: &str, axis: &'db Expr, beyond: u32) -> Outcome<Val> {
        self.require_runtime("a thread's position")?;
        let (ty, axis) = (Type::unsigned(32), self.typed(axis, Type::unsigned(32))?);
        let mut result = Val::from(Const::int(ty, beyond));
        for (index, letter) in ["x", "y", "z"].into_iter().enumerate() {
            let is_meant = self.compare(Comparison::Equal, axis.clone(), Const::number(index).into())?;
            if self.decided(&is_meant)? != Some(false) {
                let value = Val::scalar(
                    ty,
                    Int::new(32, self.b.special_register(&format!("{register}.{letter}"), IrType::I32)),
                );
                result = self.select(&is_meant, value, result)?;
            }
        }
        Ok(result)
    }

    fn one_of<const N: usize>(values: Vec<Val>) -> Outcome<[Val; N]> {
        values.try_into().map_err(|_| Stop::Unknown)
    }

    fn combine(&mut self, op: Arithmetic, args: &'db [Expr]) -> Outcome<Val> {
        let [left, right] = Self::one_of(self.each_value(args)?)?;
        self.arithmetic(op, left, right)
    }
}
