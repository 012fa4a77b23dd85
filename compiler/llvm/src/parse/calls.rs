//! Calls: of functions, of intrinsics and of inline asm.

use super::operations::FAST_MATH;
use super::{ATTRIBUTES, Parser};
use crate::faults::{Outcome, invalid, mismatch, unsupported};
use crate::lex::Kind;
use crate::module::header;
use crate::tree::{Action, Call, Callee, Declared, Expression, InlineAsm, Operand, Passing, Prototype};
use crate::types::{Shape, Type};

impl Parser<'_> {
    /// Gives whether it is that of a kernel. NVPTX treats all the others alike.
    pub(super) fn calling_convention(&mut self) -> Outcome<bool> {
        const KERNEL: u32 = 71;
        if self.eat("cc") {
            return Ok(self.count::<u32>("the number of a calling convention")? == KERNEL);
        }
        let word = self.text();
        let number = word.strip_prefix("cc").and_then(|digits| digits.parse::<u32>().ok());
        let is_named = word.ends_with("cc") || super::is_among(word, "ptx_kernel ptx_device spir_func spir_kernel");
        if self.peek().kind == Kind::Word && (is_named || number.is_some()) {
            self.advance();
        }
        Ok(word == "ptx_kernel" || number == Some(KERNEL))
    }

    /// After `call`.
    pub(super) fn call(&mut self) -> Outcome<(Action, Type)> {
        while self.eat_any(FAST_MATH).is_some() {}
        self.calling_convention()?;
        let returned = self.passing(None)?;
        let space = self.address_space()?.unwrap_or(0);
        let (type_start, ty) = (self.next, self.any_type()?);
        let (type_at, start) = (self.since(type_start), self.next);
        let callee = self.callee(space)?;
        let callee_at = self.since(start);
        self.expect("(")?;
        let forwards = |p: &mut Self| p.eat("...").then(|| unsupported(p.previous(), "forwarding variable arguments"));
        let args = self.list(")", |p| forwards(p).unwrap_or_else(|| p.argument()))?;
        self.function_attributes(false)?;
        // Operand bundles say nothing that NVPTX acts on.
        if self.peek().is("[") {
            self.skip_brackets()?;
        }
        let mut params: Vec<(Type, Passing)> = args.iter().map(|(arg, passing)| (arg.ty, *passing)).collect();
        let prototype = match &ty.shape {
            &Shape::Function { result, params: ref wanted, is_variadic } => {
                if args.len() < wanted.len() || args.len() > wanted.len() && !is_variadic {
                    return mismatch(
                        callee_at,
                        format!("`{ty}` takes {} arguments, but gets {}", wanted.len(), args.len()),
                    );
                }
                if let Some(((arg, _), wanted)) = args.iter().zip(wanted).find(|((arg, _), wanted)| arg.ty != **wanted)
                {
                    return mismatch(arg.at, format!("this is a `{}`, but `{wanted}` is wanted", arg.ty));
                }
                params.truncate(wanted.len());
                Prototype { result: (result, returned), params, is_variadic }
            }
            Shape::Label | Shape::Metadata => return invalid(type_at, format!("no function returns a `{ty}`")),
            _ => Prototype { result: (ty, returned), params, is_variadic: false },
        };
        if let Callee::Intrinsic(name) = callee {
            self.check_declaration(&name, &prototype, callee_at)?;
        }
        let ty = prototype.result.0;
        Ok((Action::Call(Call { callee, callee_at, prototype, args }), ty))
    }

    /// An intrinsic needs no declaration, but must be called as any declares it.
    fn check_declaration(&self, name: &str, called: &Prototype, at: ptxlens_source::Site) -> Outcome<()> {
        let declared = header(self.db, self.file, format!("@{name}").into()).clone().transpose()?;
        match declared.as_deref().map(|header| &header.what) {
            Some(Declared::Function { prototype, .. }) if prototype.ty() != called.ty() => {
                mismatch(at, format!("`@{name}` is declared as `{}`, but called as `{}`", prototype.ty(), called.ty()))
            }
            _ => Ok(()),
        }
    }

    fn callee(&mut self, space: u32) -> Outcome<Callee> {
        if self.peek().kind == Kind::Global && self.text().starts_with("@llvm.") {
            return Ok(Callee::Intrinsic(self.advance().text[1..].into()));
        }
        if !self.eat("asm") {
            return self.value(Type::pointer(space)).map(Callee::Pointer);
        }
        let (keyword_at, has_side_effects) = (self.previous(), self.eat("sideeffect"));
        while self.eat_any("alignstack inteldialect unwind").is_some() {}
        let text = self.eat_kind(Kind::String).ok_or_else(|| self.not_among("the text of the asm", "sideeffect"))?;
        let template_at = self.previous();
        if self.peek().kind == Kind::String {
            let at = template_at.with_part(ptxlens_source::Part::After);
            return Err(self
                .unexpected("`,`")
                .with_fix("add `,`", [ptxlens_source::Edit { at, text: ",".into() }])
                .into());
        }
        self.expect(",")?;
        let constraints = self.expect_kind(Kind::String, "a string of constraints")?.string();
        let (template, constraints_at) = (text.string(), self.previous());
        let asm = InlineAsm { template, template_at, constraints, constraints_at, keyword_at, has_side_effects };
        Ok(Callee::Asm(asm.into()))
    }

    fn argument(&mut self) -> Outcome<(Operand, Passing)> {
        let (start, ty) = (self.next, self.value_type()?);
        if ty.shape == Shape::Metadata {
            if self.starts_type() { self.operand().map(drop) } else { self.metadata() }?;
            // What is only described need not be defined by then.
            self.uses.pop_if(|used| used.at.start as usize > start);
            return Ok((Operand { ty, value: Expression::Undefined, at: self.since(start) }, Passing::default()));
        }
        let passing = self.passing(Some(start))?;
        check_passing(ty, passing, self.since(start))?;
        let is_followed = matches!(self.peek_at(1).kind, Kind::Local | Kind::Global | Kind::Integer | Kind::Float);
        if self.peek().kind == Kind::Word && is_followed && !self.starts_value() && !self.peek_at(1).starts_line {
            return Err(self.not_among("an attribute or a value", ATTRIBUTES));
        }
        Ok((self.value(ty)?, passing))
    }
}

pub(super) fn check_passing(ty: Type, passing: Passing, at: ptxlens_source::Site) -> Outcome<()> {
    let misplaced = [
        ("byval", passing.by_value.is_some() && !ty.is_pointer()),
        ("noalias", passing.is_restrict && !ty.is_pointer()),
        ("align", passing.align.is_some() && !ty.lane().is_pointer()),
        ("signext", passing.is_signed && !ty.lane().is_int()),
    ];
    match misplaced.into_iter().find(|attribute| attribute.1) {
        Some((word, _)) => mismatch(at, format!("`{word}` does not apply to `{ty}`")),
        None => Ok(()),
    }
}

impl Prototype {
    pub fn ty(&self) -> Type {
        let params = self.params.iter().map(|param| param.0).collect();
        Type::new(Shape::Function { result: self.result.0, params, is_variadic: self.is_variadic })
    }
}
