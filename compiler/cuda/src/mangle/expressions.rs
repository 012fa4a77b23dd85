//! Expressions in mangled names: template arguments, and what a signature computes from them.

use ptxlens_source::Name;

use super::Mangler;
use crate::model::{Arg, Kind, Scope, Term, TermOp, Type, flatten};
use crate::outline::{DeclKind, Flags, Namespace};
use crate::sema::Res;

impl Mangler<'_> {
    pub(super) fn expression(&mut self, arg: Arg) -> Res<()> {
        match arg {
            Arg::Value(ty, value) => self.enclosed("L", |mangler| {
                mangler.ty(ty)?;
                let digits = match ty.kind {
                    Kind::Nullptr => String::new(),
                    _ if ty.is_signed() => value.to_string().replace('-', "n"),
                    _ => (value as u128).to_string(),
                };
                mangler.push(&digits);
                Ok(())
            }),
            Arg::Address(ty, item) => {
                self.push(if ty.is_reference() { "" } else { "ad" });
                let is_function = self.cx.decl(item.decl).kind == DeclKind::Function;
                self.enclosed("L_Z", |mangler| match is_function && !mangler.cx.has(item, Flags::C_LINKAGE) {
                    true => mangler.encoding(item),
                    false => mangler.name(item, None),
                })
            }
            Arg::Term(term) => crate::with_stack(|| self.dependent_expression(term)),
            Arg::Type(ty) => self.ty(ty),
            _ => self.inexact("u7unknownE"),
        }
    }

    fn dependent_expression(&mut self, term: Term) -> Res<()> {
        let all =
            |mangler: &mut Self, operands: &[Arg]| operands.iter().try_for_each(|&operand| mangler.expression(operand));
        match (term.op, &term.operands[..]) {
            (TermOp::Param { index, .. }, _) => {
                self.sequence_number("T", index as usize, 10);
                Ok(())
            }
            (TermOp::FunctionParam { index, quals }, _) => {
                self.push(if self.in_parameters { "fL0p" } else { "fp" });
                self.qualifiers(quals);
                self.sequence_number("", index as usize, 10);
                Ok(())
            }
            (TermOp::Member(name), [Arg::Type(qualifier), args @ ..]) => {
                // nvcc takes a member template that is not called for a function whose address is wanted.
                self.push(if args.is_empty() || self.text.ends_with("cl") { "" } else { "ad" });
                self.qualifier(*qualifier)?;
                self.unresolved_name(name, args)
            }
            // nvcc leaves out a variable template's arguments here.
            (TermOp::Variable, &[Arg::Template(variable), ..]) => self.enclosed("L_Z", |mangler| {
                match variable.args.is_some() && variable.owner().is_none() && !mangler.cx.has(variable, Flags::INLINE)
                {
                    true => mangler.internal_name(variable.template()),
                    false => mangler.name(variable.template(), None),
                }
            }),
            (TermOp::Name(name), operands) => {
                if let Some(&Arg::Template(item)) = operands.last()
                    && item.scope != Scope::Namespace(Namespace::GLOBAL)
                {
                    self.enclosed("sr", |mangler| mangler.scope_levels(item.scope))?;
                }
                self.unresolved_name(name, operands)
            }
            (TermOp::Expansion, operands) => {
                self.push("sp");
                all(self, operands)
            }
            (TermOp::Operator("cv"), [ty, args @ ..]) if args.len() != 1 => {
                self.push("cv");
                self.expression(*ty)?;
                self.enclosed("_", |mangler| all(mangler, args))
            }
            (TermOp::Operator(code @ ("cl" | "tl")), operands) => self.enclosed(code, |mangler| all(mangler, operands)),
            (TermOp::Operator(code), operands) => {
                self.push(code);
                all(self, operands)
            }
            _ => self.inexact("u7unknownE"),
        }
    }

    /// The dependent type before the `::` in an expression.
    fn qualifier(&mut self, ty: Type) -> Res<()> {
        let mut root = ty.unqualified();
        while let Some((TermOp::Member(_), Arg::Type(outer))) =
            root.as_term().and_then(|term| Some((term.op, *term.operands.first()?)))
        {
            root = outer.unqualified();
        }
        if root == ty.unqualified() && !root.is_class() {
            self.push("sr");
            return self.ty(root);
        }
        self.enclosed(if root.is_class() { "sr" } else { "srN" }, |mangler| mangler.qualifier_levels(ty))
    }

    /// Unlike a prefix, these are never substituted.
    fn qualifier_levels(&mut self, ty: Type) -> Res<()> {
        match (ty.as_class(), ty.as_term()) {
            (Some(class), _) => {
                self.scope_levels(class.scope)?;
                self.unqualified(class)?;
                class.args.map_or(Ok(()), |args| self.args(&args))
            }
            (_, Some(term))
                if let (TermOp::Member(name), [Arg::Type(outer), args @ ..]) = (term.op, &term.operands[..]) =>
            {
                self.qualifier_levels(*outer)?;
                self.unresolved_name(name, args)
            }
            _ => self.ty(ty.unqualified()),
        }
    }

    fn scope_levels(&mut self, scope: Scope) -> Res<()> {
        match scope {
            Scope::Class(class) => self.qualifier_levels(Type::of_class(class)),
            Scope::Namespace(namespace) => {
                namespace.path().iter().for_each(|name| self.namespace_name(name));
                Ok(())
            }
            _ => self.inexact(""),
        }
    }

    fn unresolved_name(&mut self, name: Name, operands: &[Arg]) -> Res<()> {
        if name.starts_with("operator") {
            return self.inexact("on");
        }
        self.source_name(&name);
        match operands.first() {
            Some(Arg::Pack(args)) => self.args(&flatten(args)),
            _ => Ok(()),
        }
    }
}
