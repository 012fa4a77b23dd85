//! Matching template arguments to parameters.

use internment::Intern;
use ptxlens_source::{Code, Name};

use super::{Res, Sema};
use crate::model::{Arg, Args, Binding, Item, Kind, Term, TermOp, Type};
use crate::outline::{Decl, DeclKind, Flags, ParamKind, TemplateParam};
use crate::parse::Parser;

const MOST_NAMES_IN_TYPE: u32 = 250_000;

pub fn bind(params: &[TemplateParam], args: &[Arg]) -> Vec<(Name, Binding)> {
    let binding = |param: &TemplateParam, arg| match arg {
        Arg::Pack(elements) if elements.is_empty() && param.kind == ParamKind::Type => Binding::NoTypes,
        _ => arg.into(),
    };
    params.iter().zip(args).map(|(param, &arg)| (param.name, binding(param, arg))).collect()
}

/// Each parameter standing for itself.
pub fn symbolic_args(params: &[TemplateParam]) -> Args {
    let symbolic = |(index, param): (u32, &TemplateParam)| {
        let term = Term::leaf(TermOp::Param { index, pack: param.pack });
        let arg = if param.kind == ParamKind::Type { Arg::Type(term.into()) } else { Arg::Term(term) };
        if param.pack { Arg::pack(vec![arg.expansion()]) } else { arg }
    };
    Intern::new((0..).zip(params).map(symbolic).collect())
}

query! {
    /// One argument for each parameter of `template`, from those written and the defaults.
    fn complete_args(cx, template: Item, written: Args) -> Args {
        let slots = cx.distribute(template, &written)?;
        cx.fill_args(template, Intern::new(slots)).copied()
    }
}

query! {
    /// Converts the known arguments to their parameters' types, and gives the others their defaults.
    fn fill_args(cx, template: Item, slots: Intern<Vec<Option<Arg>>>) -> Args {
        let decl = cx.decl(template.decl);
        let mut args = Vec::with_capacity(slots.len());
        for (slot, param) in slots.iter().zip(decl.params()) {
            let arg = match slot {
                Some(arg) => *arg,
                None if param.pack => Arg::pack(Vec::new()),
                None => cx.default_arg(template, &args)?,
            };
            args.push(cx.coerce_arg(template, &args, arg)?);
        }
        let args = Intern::new(args);
 cx.check_weight(Arg::Pack(args))?;
        let item = template.with_args(args);
        if decl.is(Flags::CONSTRAINED) && decl.kind != DeclKind::Concept && !*cx.satisfied(item)? {
            return cx.error(Code::TypeTemplate, format!("`{item}` does not satisfy its constraints"));
        }
        Ok(args)
    }
}

impl<'db> Sema<'db> {
    pub fn check_weight(self, arg: Arg) -> Res<()> {
        match arg.weight() {
            ..=MOST_NAMES_IN_TYPE => Ok(()),
            _ => {
                self.error(Code::UnsupportedLimit, format!("this takes more than {MOST_NAMES_IN_TYPE} names to spell"))
            }
        }
    }

    /// Gives each parameter its written argument, and a pack all that remain.
    pub fn distribute(self, template: Item, mut written: &[Arg]) -> Res<Vec<Option<Arg>>> {
        let params = self.decl(template.decl).params();
        let mut slots = Vec::with_capacity(params.len());
        for param in params {
            let taken = if param.pack { written.len() } else { written.len().min(1) };
            slots.push(written.first().map(|&first| if param.pack { Arg::pack(written.to_vec()) } else { first }));
            written = &written[taken..];
        }
        match written {
            [] => Ok(slots),
            _ => self.error(Code::TypeTemplate, format!("`{template}` takes only {} template arguments", params.len())),
        }
    }

    /// A parser that sees the parameters before the next one bound to `earlier`.
    fn param_parser(self, template: Item, decl: &'db Decl, earlier: &[Arg]) -> Parser<'db> {
        Parser::new(self, decl, template.scope).with_bindings(bind(decl.params(), earlier))
    }

    fn default_arg(self, template: Item, earlier: &[Arg]) -> Res<Arg> {
        let first = self.decl(template.decl);
        let declarations = if first.kind == DeclKind::Function { vec![first] } else { self.redeclarations(template) };
        for decl in declarations {
            if let Some(default) = decl.params().get(earlier.len()).and_then(|param| param.default) {
                let mut parser = self.param_parser(template, decl, earlier);
                parser.cursor.pos = default;
                return parser.template_arg();
            }
        }
        let param = first.params()[earlier.len()].name;
        self.error(Code::TypeTemplate, format!("`{template}` has no argument for its template parameter `{param}`"))
    }

    /// `arg` as the argument of the parameter that comes after `earlier`.
    pub fn coerce_arg(self, template: Item, earlier: &[Arg], arg: Arg) -> Res<Arg> {
        let decl = self.decl(template.decl);
        let param = decl.params()[earlier.len()];
        let refuse = |wanted: &str| {
            let message =
                format!("the template parameter `{}` of `{template}` takes {wanted}, not `{arg}`", param.name);
            self.error(Code::TypeTemplate, message)
        };
        match (param.kind, arg) {
            (_, Arg::Pack(elements)) => {
                let coerced = elements.iter().map(|&element| self.coerce_arg(template, earlier, element));
                coerced.collect::<Res<_>>().map(Arg::pack)
            }
            (_, Arg::Term(_)) | (ParamKind::Type, Arg::Type(_)) | (ParamKind::Template, Arg::Template(_)) => Ok(arg),
            (ParamKind::Type, _) => refuse("a type"),
            // A class's own name, inside it, also names its template.
            (ParamKind::Template, Arg::Type(Type { kind: Kind::Class(class), .. })) if class.args.is_some() => {
                Ok(Arg::Template(class.template()))
            }
            (ParamKind::Template, _) => refuse("a template"),
            // What looks like the parameter's type may be a concept from a header that is not read.
            (ParamKind::Value, Arg::Type(_) | Arg::Template(_)) => {
                self.param_parser(template, decl, earlier).template_param_type(param).and(refuse("a value"))
            }
            (ParamKind::Value, _) => {
                let ty = self.param_parser(template, decl, earlier).template_param_type(param)?;
                self.coerce_value(arg, ty)?.map_or_else(|| refuse(&format!("a constant of type `{ty}`")), Ok)
            }
        }
    }

    fn coerce_value(self, arg: Arg, ty: Type) -> Res<Option<Arg>> {
        let is_auto = ty.placeholder().is_some();
        Ok(match arg {
            Arg::Overloads(set) => {
                let target = ty.referent().pointee().unwrap_or(ty.referent()).as_function().filter(|_| !is_auto);
                let Some(function) = self.choose_function(&set.0, set.1, target)? else { return Ok(None) };
                Some(Arg::Address(if is_auto { self.function_type(function)?.pointer() } else { ty }, function))
            }
            Arg::Address(named, variable) if named.is_reference() && !ty.is_reference() => {
                let value = match named.referent().decayed() {
                    pointer if pointer != named.referent().unqualified() => Arg::Address(pointer, variable),
                    _ => self.value_arg(self.arg_value(arg)?)?,
                };
                return self.coerce_value(value, ty);
            }
            _ if is_auto || ty.is_dependent() => Some(arg),
            Arg::Address(_, item) => (ty.is_pointer() || ty.is_reference()).then_some(Arg::Address(ty, item)),
            Arg::Value(from, _) if from == ty => Some(arg),
            Arg::Value(from, value) => match ty.kind {
                Kind::Int(int) if self.is_integral(from) => Some(Arg::Value(ty, int.wrap(value))),
                Kind::Pointer(_) if value == 0 => Some(Arg::Value(ty, 0)),
                _ => None,
            },
            _ => None,
        })
    }

    /// The type that a class or alias template names with the written arguments.
    pub fn instantiate_type(self, template: Arg, written: Args) -> Res<Type> {
        let deferred = || Ok(Term::new(TermOp::Apply, [&[template], &written[..]].concat()).into());
        let Arg::Template(template) = template else { return deferred() };
        let decl = self.decl(template.decl);
        // How many arguments an expansion gives is not known yet, so it cannot be matched to single parameters.
        let fixed = decl.params().iter().take_while(|param| !param.pack).count();
        if written.iter().take(fixed).any(|arg| arg.pattern().is_some()) {
            return deferred();
        }
        let item = template.with_args(*self.complete_args(template, written)?);
        match decl.kind {
            DeclKind::Class => Ok(Type::of_class(item)),
            DeclKind::Alias => self.declared_type(item).copied(),
            _ => self.broken(template),
        }
    }
}
