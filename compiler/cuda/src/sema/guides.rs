//! Deducing a class template's arguments from an initialiser.

use internment::Intern;

use super::deduction::Deducer;
use super::overloads::{Best, Resolution};
use super::{Res, Sema, bind, softly, symbolic_args};
use crate::model::{Arg, Binding, Expr, Item, Scope, Type};
use crate::outline::{Decl, Flags, names};
use crate::parse::Parser;

impl Sema<'_> {
    /// A copy keeps its type; otherwise a deduction guide decides, or else the constructors if they agree.
    pub fn deduce_class(self, template: Arg, args: &[Expr]) -> Res<Type> {
        let Arg::Template(template) = template else { return self.mismatch("this is not a class template") };
        if let [only] = args
            && only.ty.as_class().is_some_and(|class| class.template() == template)
        {
            return Ok(only.ty.unqualified());
        }
        let mut guides = Resolution::new(self);
        if let Scope::Namespace(namespace) = template.scope {
            for &guide in self.visible(namespace, names::deduction_guide(template.name()), None) {
                guides.add(Item::new(guide, template.scope), None, None, args)?;
            }
        }
        let best = guides.best(true)?;
        if let Best::One(chosen) = &best
            && let Some(guide) = chosen.function()
        {
            return self.result_type(guide);
        }
        let mut deduced = Vec::new();
        for primary in self.redeclarations(template).into_iter().filter(|decl| decl.is(Flags::DEFINED)) {
            for &member in primary.members.iter().filter(|member| member.name == names::constructor()) {
                let ty = self.deduce_from_constructor(template, primary, self.decl(member), args)?;
                deduced.extend(ty.filter(|ty| !deduced.contains(ty)));
            }
        }
        match (best, &deduced[..]) {
            (Best::None, &[ty]) => Ok(ty),
            (Best::None, []) if args.is_empty() => {
                self.instantiate_type(Arg::Template(template), Intern::new(Vec::new()))
            }
            _ => self.unsupported(format_args!("deducing the arguments of `{template}` from this initialiser")),
        }
    }

    fn deduce_from_constructor(
        self,
        template: Item,
        primary: &Decl,
        constructor: &Decl,
        args: &[Expr],
    ) -> Res<Option<Type>> {
        let symbolic = symbolic_args(primary.params());
        let mut bindings = bind(primary.params(), &symbolic);
        bindings.push((template.name(), Binding::Items(Intern::new(vec![template.with_args(symbolic)]))));
        // Read outside its class, a constructor that uses its own template parameters or the class's members fails.
        let Ok(signature) = Parser::new(self, constructor, template.scope).with_bindings(bindings).signature() else {
            return self
                .unsupported(format_args!("deducing the arguments of `{template}` through this kind of constructor"));
        };
        let mut deducer = Deducer::new(self, symbolic.len());
        let has_pack = signature.ty.params.iter().any(|&param| Arg::Type(param).pattern().is_some());
        if !has_pack && !signature.accepts_count(args.len()) || !deducer.call(&signature.ty.params, args) {
            return Ok(None);
        }
        let complete = softly(self.fill_args(template, Intern::new(deducer.slots)))?;
        Ok(complete.map(|&args| Type::of_class(template.with_args(args))))
    }
}
