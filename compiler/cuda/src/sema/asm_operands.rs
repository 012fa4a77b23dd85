//! An asm operand's constraint, and whether its value suits it.
//!
//! Where the intent is plain, a wrong constraint does not stop the function. The operand gets the right one and keeps
//! the fault, so that the checks can tell whether the statement is sound once it is mended.

use ptxlens_ir::{self as ir, AsmInput, AsmOutput, Constraint, OperandSource};
use ptxlens_source::{Code, Edit, Finding, Part, Severity, Site};

use super::{Res, Sema};
use crate::model::{Expr, ExprKind, Type};

pub struct AsmOperand<'db> {
    /// At the constraint.
    cx: Sema<'db>,
    constraint: String,
    /// `None` where the statement is read without types.
    pub value: Option<Expr>,
    pub source: OperandSource,
    /// Other instantiations may have other types, so no letter is certain.
    is_instance: bool,
}

impl<'db> AsmOperand<'db> {
    pub fn new(cx: Sema<'db>, constraint: String, value: Option<Expr>, site: Site, is_instance: bool) -> Self {
        let make_read_write = Some(Edit { at: cx.site.with_part(Part::Text { start: 0, end: 1 }), text: "+".into() });
        let source = OperandSource {
            constraint: cx.site,
            value: site,
            space: None,
            fault: None,
            to_shared: Vec::new(),
            make_read_write,
        };
        Self { cx, constraint, value, source, is_instance }
    }

    pub fn output(&mut self) -> Res<AsmOutput> {
        let Constraint::Register(written) = self.constraint()? else { return self.refuse() };
        // nvcc sees through a cast that changes no bit.
        if let Some(value) = &mut self.value
            && let Some(place) = cast_place(self.cx, value)
        {
            *value = place;
        }
        if self.value.as_ref().is_some_and(|value| !value.is_lvalue() || value.ty.is_const()) {
            return self.cx.at(self.source.value).mismatch("an asm output must be something that can be assigned");
        }
        let register = self.register(written)?;
        if !self.constraint.starts_with(['=', '+']) {
            let message = "an output's constraint starts with `=`, or with `+` if the statement also reads it";
            let finding = Finding::new(Code::AsmConstraint, self.cx.site, message);
            self.fault(finding.with_fix("make it an output", [self.edit(0, 0, "=")]));
        }
        Ok(AsmOutput { register, read: self.constraint.starts_with('+') })
    }

    pub fn input(&mut self, outputs: &[AsmOutput]) -> Res<AsmInput> {
        let number = |value: Expr| self.cx.scalar_operand(value.clone()).or_else(|_| self.cx.rvalue(value));
        self.value = self.value.take().map(number).transpose()?;
        if let Ok(index) = self.constraint.parse::<u32>() {
            let Some(output) = outputs.get(index as usize) else { return self.refuse() };
            self.register(output.register)?;
            self.refused_by_nvcc("nvcc refuses an input that is tied to an output; give the output `+` instead");
            return Ok(AsmInput::Tied(index));
        }
        if self.constraint.starts_with(['=', '+']) {
            let message = "an input's constraint has no `=` or `+`; outputs come before the second `:`";
            let finding = Finding::new(Code::AsmConstraint, self.cx.site, message);
            self.fault(finding.with_fix("make it a plain input", [self.edit(0, 1, "")]));
        }
        let float_register =
            self.value.as_ref().and_then(|value| self.natural_register(value.ty)).filter(|ty| ty.is_float());
        Ok(AsmInput::Operand(match self.constraint()? {
            Constraint::Immediate if let Some(right) = float_register.map(Constraint::Register) => {
                let message = "`n` takes an integer constant, but this is a floating-point value";
                self.fault(self.with_letter(Finding::new(Code::AsmConstraint, self.cx.site, message), right));
                right
            }
            Constraint::Immediate => self.immediate().map(|()| Constraint::Immediate)?,
            Constraint::Register(written) => {
                self.offer_conversion(written);
                Constraint::Register(self.register(written)?)
            }
            Constraint::Either(written) => {
                let register = self.register(written)?;
                self.refused_by_nvcc("nvcc allows only one letter in a constraint");
                if register.is_float() { Constraint::Register(register) } else { Constraint::Either(register) }
            }
        }))
    }

    fn letters(&self) -> &str {
        self.constraint.trim_start_matches(['=', '+', '&'])
    }

    fn edit(&self, start: usize, end: usize, text: &str) -> Edit<Site> {
        Edit { at: self.cx.site.with_part(Part::Text { start: start as u32, end: end as u32 }), text: text.into() }
    }

    /// The first error is the one that the user sees.
    fn fault(&mut self, finding: Finding) {
        if self.source.fault.as_ref().is_none_or(|earlier| earlier.severity < finding.severity) {
            self.source.fault = Some(finding);
        } else if finding.severity == Severity::Error {
            self.source.fault.iter_mut().for_each(|earlier| earlier.fixes.clear());
        }
    }

    /// clang takes it, and so does the native compiler.
    fn refused_by_nvcc(&mut self, message: &str) {
        self.fault(Finding::new(Code::AsmConstraint, self.cx.site, message).with_severity(Severity::Warning));
    }

    fn constraint(&mut self) -> Res<Constraint> {
        // nvcc has no constraint for predicates.
        if let Some(constraint) = Constraint::parse(self.letters()).filter(|_| !self.letters().contains('b')) {
            return Ok(constraint);
        }
        let (right, advice) = match (self.letters(), &self.value) {
            ("i", value) if !value.as_ref().is_some_and(|value| value.ty.is_floating()) => {
                (Some(Constraint::Immediate), "constant")
            }
            ("m" | "C" | "q", _) | (_, None) => (None, ""),
            (_, Some(value)) => (self.natural_register(value.ty).map(Constraint::Register), "type"),
        };
        let Some(right) = right else {
            // A statement that is read without types is never lowered, so any register will do to go on with.
            return match self.refuse() {
                Err(failure) if self.value.is_none() && !failure.code.is_unsupported() => {
                    self.fault(Finding::clone(&failure));
                    Ok(Constraint::Register(ir::Type::I64))
                }
                refusal => refusal,
            };
        };
        let message = format!(
            "`{}` is not a constraint in device code; this {advice} takes `{}`",
            self.letters(),
            right.letters()
        );
        let finding = Finding::new(Code::AsmConstraint, self.cx.site, message);
        self.fault(self.with_letter(finding, right));
        Ok(right)
    }

    fn refuse<T>(&self) -> Res<T> {
        let message = match self.letters() {
            "C" | "q" => return self.cx.unsupported(format_args!("the constraint `{}`", self.constraint)),
            "m" => "device code has no `m` constraint; pass the address with `l`, and write the operand in `[]`".into(),
            _ => format!(
                "`{}` is not a constraint for this operand; registers are `h`, `r`, `l`, `f` and `d`",
                self.constraint
            ),
        };
        self.cx.error(Code::AsmConstraint, message)
    }

    fn with_letter(&self, finding: Finding, right: Constraint) -> Finding {
        let prefix = &self.constraint[..self.constraint.len() - self.letters().len()];
        let edit = Edit { at: self.cx.site, text: format!("\"{prefix}{}\"", right.letters()) };
        if self.is_instance { finding } else { finding.with_fix(format!("use `{}`", right.letters()), [edit]) }
    }

    fn natural_register(&self, ty: Type) -> Option<ir::Type> {
        match self.cx.size_of(ty).ok().filter(|_| ty.is_scalar())? {
            4 if ty.is_floating() => Some(ir::Type::F32),
            8 if ty.is_floating() => Some(ir::Type::F64),
            size @ (2 | 4 | 8) => ir::Type::int_of_size(size as u32),
            _ => None,
        }
    }

    /// The register that the value belongs in.
    fn register(&mut self, written: ir::Type) -> Res<ir::Type> {
        let Some(ty) = self.value.as_ref().map(|value| value.ty.unqualified()) else { return Ok(written) };
        let cx = self.cx.at(self.source.value);
        if !ty.is_scalar() {
            return cx.error(Code::AsmOperandSize, format!("an asm operand must be a number or a pointer, not `{ty}`"));
        }
        let (natural, bits) = (self.natural_register(ty), 8 * cx.size_of(ty)?);
        if natural == Some(written) || cx.site.builtin && bits == u64::from(written.bits()) {
            return Ok(written);
        }
        let kind = |is_float| if is_float { "float" } else { "integer" };
        let message = format!(
            "`{}` is for a {}-bit {}, but `{ty}` is a {bits}-bit {}",
            Constraint::Register(written).letters(),
            written.bits(),
            kind(written.is_float()),
            if ty.is_pointer() { "pointer" } else { kind(ty.is_floating()) },
        );
        let Some(natural) = natural.filter(|_| !cx.site.builtin) else {
            return cx.error(Code::AsmOperandSize, message.replace(" a 8", " an 8"));
        };
        let finding = Finding::new(Code::AsmOperandSize, cx.site, message);
        self.fault(self.with_letter(finding, Constraint::Register(natural)));
        Ok(natural)
    }

    fn immediate(&mut self) -> Res<()> {
        let Some(value) = self.value.take() else { return Ok(()) };
        let mut value = self.cx.scalar_operand(value)?;
        match self.cx.scalar_constant(&value) {
            Ok(Some(constant)) => value = self.cx.literal(constant, value.ty),
            Err(failure) if failure.code.is_unsupported() => {}
            _ => {
                let message = "`n` takes a constant expression, and this is known only at run time or after inlining";
                self.fault(Finding::new(Code::AsmNotConstant, self.source.value, message));
            }
        }
        self.value = Some(self.cx.promote(value));
        Ok(())
    }

    fn offer_conversion(&mut self, written: ir::Type) {
        let pointee = self.value.as_ref().and_then(|value| value.ty.pointee());
        let cast = match written {
            _ if pointee.is_none_or(|pointee| pointee.is_volatile() || pointee.as_function().is_some()) => return,
            ir::Type::I32 => "(unsigned)",
            ir::Type::I64 => "",
            _ => return,
        };
        self.source.to_shared = vec![
            Edit { at: self.source.value.with_part(Part::Before), text: format!("{cast}__cvta_generic_to_shared(") },
            Edit { at: self.source.value.with_part(Part::After), text: ")".into() },
        ];
    }
}

fn cast_place(cx: Sema<'_>, value: &Expr) -> Option<Expr> {
    let layout = |ty: Type| Some((cx.size_of(ty).ok()?, ty.is_floating()));
    match &*value.kind {
        ExprKind::Cast(inner) if layout(inner.ty)? == layout(value.ty)? => cast_place(cx, inner),
        ExprKind::Load(place) => Some(place.clone()),
        _ => None,
    }
}
