//! `asm` expressions.

use ptxlens_ir::{AsmSource, AsmSyntax, OperandSource, Space};
use ptxlens_lowering::asm::{self, Operand, Role, Statement};
use ptxlens_source::{Code, Edit, Finding, Part, Site};

use super::memory::Place;
use super::value::Val;
use super::{Effect, Outcome, Sema, Stop};
use crate::model::{Repr, Type, TypeKind};
use crate::syntax::tree::{Asm, AsmOperand};

const MEMORY_CLOBBER: &str = ".{ .memory = true }";

/// Where an output goes: to a place, or to the expression's own value.
struct Destination {
    ty: Type,
    place: Option<Place>,
}

fn text_part(site: Site, start: usize, end: usize) -> Site {
    site.with_part(Part::Text { start: start as u32, end: end as u32 })
}

impl<'db> Sema<'db> {
    pub(super) fn asm(&mut self, syntax: &'db Asm) -> Outcome<Val> {
        if self.frame.labels.is_empty() && self.call_depth == 0 && self.is_comptime {
            let text = self.text(&syntax.template)?;
            asm::check_declarations(&text, self.b.site()).map_err(|finding| Stop::Failed(finding.into()))?;
            self.record(Effect::Declared(text));
            return Ok(().into());
        }
        self.require_runtime("`asm`")?;
        let template = self.text(&syntax.template)?;
        let (mut operands, mut sources, mut destinations, mut names) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (index, written) in syntax.outputs.iter().chain(&syntax.inputs).enumerate() {
            let (name, is_output) = (written.name.name, index < syntax.outputs.len());
            if name != "_" && names.contains(&name) {
                self.at(written.name.at, |sema| fail!(sema, AsmOperandNumber, "there is already an operand `{name}`"))?;
            }
            let (role, space) = self.enter(&written.value, |sema| match is_output {
                true => Ok((sema.output(written, &mut destinations)?, None)),
                false => sema.input(written),
            })?;
            let (operand, source) = self.operand(written, role, is_output);
            let source = OperandSource { space, ..source };
            operands.push(operand);
            sources.push(source);
            names.push(name);
        }
        let source = self.asm_source(syntax, sources);
        if syntax.outputs.is_empty() && !syntax.is_volatile {
            let finding = Finding::new(
                Code::AsmMissingVolatile,
                self.site(syntax.keyword_at),
                "an `asm` with no output must be `volatile`",
            );
            let finding = finding
                .with_severity(ptxlens_source::Severity::Error)
                .with_fix("add `volatile`", [source.add_volatile]);
            return Err(Stop::Failed(finding.into()));
        }
        let (volatile, clobbers_memory) = (syntax.is_volatile, self.clobbers_memory(syntax)?);
        let statement =
            Statement { template, syntax: AsmSyntax::Named(names.into()), volatile, clobbers_memory, operands, source };
        let outputs = asm::statement(&mut self.b, statement).map_err(|finding| Stop::Failed(finding.into()))?;
        let mut result = Val::from(());
        for (scalar, Destination { ty, place }) in outputs.into_iter().zip(destinations) {
            let held_as = self.register_type(ty)?;
            let value =
                if held_as == ty { Val::scalar(ty, scalar) } else { self.bit_cast(Val::scalar(held_as, scalar), ty)? };
            match place {
                Some(place) => self.store(&place, value)?,
                None => result = value,
            }
        }
        Ok(result)
    }

    /// A short vector goes in a register as its bits.
    fn register_type(&mut self, ty: Type) -> Outcome<Type> {
        match self.layout(ty)?.repr {
            Repr::Scalar(_) => Ok(ty),
            _ if ty.lanes().is_some() => self.bit_size(ty).map(Type::unsigned),
            _ => unsupported!(self, "an asm operand of type `{ty}`"),
        }
    }

    fn in_register(&mut self, value: Val) -> Outcome<ptxlens_lowering::Scalar> {
        let ty = self.register_type(value.ty)?;
        let value = if ty == value.ty { value } else { self.bit_cast(value, ty)? };
        self.scalar(&value)
    }

    fn output(&mut self, written: &'db AsmOperand, destinations: &mut Vec<Destination>) -> Outcome<Role> {
        if written.is_result && destinations.iter().any(|other| other.place.is_none()) {
            fail!(self, TypeInvalid, "only one output can be the result; give the others variables");
        }
        let place = (!written.is_result).then(|| self.place(&written.value)).transpose()?;
        let ty = place.as_ref().map_or_else(|| self.type_expr(&written.value), |place| Ok(place.ty()))?;
        let role = match &place {
            Some(place) if place.pointer.is_const => fail!(self, TypeInvalid, "an output cannot be a constant"),
            Some(place) if written.constraint.starts_with('+') => {
                Role::Updated(self.load(place).and_then(|old| self.in_register(old))?)
            }
            _ => Role::Output(self.register_type(ty).and_then(|ty| self.kind_of(ty))?),
        };
        destinations.push(Destination { ty, place });
        Ok(role)
    }

    fn input(&mut self, written: &'db AsmOperand) -> Outcome<(Role, Option<Space>)> {
        if written.is_result {
            fail!(self, SyntaxUnexpected, "`->` gives the type of an output, and this is an input");
        }
        let value = self.expr(&written.value, None)?;
        let ty = match (&*value.ty, written.constraint.as_str()) {
            (TypeKind::ComptimeInt | TypeKind::ComptimeFloat, "f") => TypeKind::Float(32).into(),
            (TypeKind::ComptimeFloat, _) | (TypeKind::ComptimeInt, "d") => TypeKind::Float(64).into(),
            (TypeKind::ComptimeInt, _) => {
                Type::int(value.as_int().is_some_and(|int| int.sign() == num_bigint::Sign::Minus), 64)
            }
            _ => value.ty,
        };
        let value = self.coerce(value, ty)?;
        let space = ty.innermost().as_pointer().and_then(|pointer| pointer.space);
        let role = match space {
            Some(space) if space != Space::Global && !ty.is_slice() => Role::Offset(self.int(&value)?),
            _ => Role::Input(self.in_register(value)?),
        };
        Ok((role, space))
    }

    fn operand(&self, written: &AsmOperand, role: Role, is_output: bool) -> (Operand, OperandSource) {
        let (text, constraint) = (written.constraint.as_str(), self.site(written.constraint_at));
        let letters = text.trim_start_matches(['=', '+', '&']);
        let marks = text.len() - letters.len();
        let marked = |mark: &str| Edit { at: text_part(constraint, 0, marks), text: mark.into() };
        let fault = |message, fix, mark| {
            Some(Finding::new(Code::AsmConstraint, constraint, message).with_fix(fix, [marked(mark)]))
        };
        let fault = match (is_output, text.starts_with(['=', '+'])) {
            (true, false) => fault("an output's constraint starts with `=` or `+`", "add `=`", "="),
            (true, true) if written.is_result && text.starts_with('+') => {
                fault("a result has no value to start from", "use `=`", "=")
            }
            (false, true) => fault("an input's constraint has no `=` or `+`", "remove it", ""),
            _ => None,
        };
        let value = self.site(written.value.at);
        let around = |part, text: &str| Edit { at: value.with_part(part), text: text.into() };
        let to_shared = match role {
            Role::Input(ptxlens_lowering::Scalar::Pointer(_)) => {
                vec![
                    around(Part::Before, "@as(*addrspace(.shared) const volatile anyopaque, @ptrCast(@addrSpaceCast("),
                    around(Part::After, ")))"),
                ]
            }
            _ => Vec::new(),
        };
        let make_read_write = (is_output && !written.is_result).then(|| marked("+"));
        let operand =
            Operand { letters: letters.into(), letters_at: Some(text_part(constraint, marks, text.len())), role };
        (operand, OperandSource { constraint, value, space: None, fault, to_shared, make_read_write })
    }

    fn asm_source(&self, syntax: &Asm, operands: Vec<OperandSource>) -> AsmSource {
        let add_memory_clobber = match syntax.clobbers_at.start < syntax.clobbers_at.end {
            true => Edit { at: self.site(syntax.clobbers_at), text: MEMORY_CLOBBER.into() },
            false => {
                let colons =
                    if syntax.colons < 3 { format!(" {}", ":".repeat(3 - syntax.colons)) } else { String::new() };
                Edit {
                    at: self.site(syntax.close_at).with_part(Part::Before),
                    text: format!("{colons} {MEMORY_CLOBBER}"),
                }
            }
        };
        let add_volatile = Edit { at: self.site(syntax.keyword_at).with_part(Part::After), text: " volatile".into() };
        AsmSource { template: self.site(syntax.template.at), operands, add_volatile, add_memory_clobber }
    }

    fn clobbers_memory(&mut self, syntax: &'db Asm) -> Outcome<bool> {
        let Some(written) = &syntax.clobbers else { return Ok(syntax.names_memory) };
        let clobbers = self.lang("assembly.Clobbers").and_then(|ty| self.typed_constant(written, ty))?;
        Ok(self.field_value(&clobbers, "memory")?.data == crate::model::Data::Bool(true))
    }
}
