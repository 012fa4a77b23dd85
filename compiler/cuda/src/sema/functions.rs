//! A function's signature, its declarations and its definition.

use super::constraints::Constrained;
use ptxlens_source::Code;

use super::{Definition, Res, Sema, bind, softly, symbolic_args};
use crate::model::{FunctionType, Item, Kind, Scope, Type};
use crate::outline::{Decl, DeclId, Flags, Parent, names};
use crate::parse::Parser;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// As declared, but for `noexcept`: the result may be `auto`.
    pub ty: &'static FunctionType,
    /// For each parameter, the position of its default argument.
    pub defaults: Vec<Option<usize>>,
}

impl Signature {
    pub fn accepts_count(&self, arguments: usize) -> bool {
        // The defaults after the first may be on other declarations.
        self.defaults.get(arguments..).map_or(self.ty.variadic, |missing| missing.first().is_none_or(Option::is_some))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declarations {
    /// Those of all its declarations together.
    pub flags: Flags,
    /// Each declaration, with the scope to read it in.
    pub all: Vec<Definition>,
    pub definition: Option<Definition>,
    /// It has an explicit specialisation, whose definition is no instantiation.
    pub specialized: bool,
}

query! {
    /// For a template with no arguments, in terms of its parameters.
    fn signature(cx, function: Item) -> Signature {
        let decl = cx.decl(function.decl);
        let args = function.args.unwrap_or_else(|| symbolic_args(decl.params()));
        Parser::new(cx, decl, function.scope).with_bindings(bind(decl.params(), &args)).signature()
    }
}

query! {
    fn has_noexcept_type(cx, function: Item) -> bool {
        Parser::of_item(cx, function).has_noexcept_type()
    }
}

query! {
    /// The same function as its first declaration declares it.
    fn canonical(cx, function: Item) -> Item {
        if cx.has(function, Flags::FRIEND) {
            return Ok(function);
        }
        let earlier = cx.redeclarations(function).into_iter().take_while(|decl| decl.id != function.decl);
        for decl in earlier {
            if cx.declares(decl, function.scope, function) {
                return Ok(function.redeclared(decl.id));
            }
        }
        Ok(function)
    }
}

query! {
    /// The function template instance that an explicit specialisation or instantiation names, if it is in `scope`.
    fn named_instance(cx, declaration: DeclId, scope: Scope) -> Item {
        let decl = cx.decl(declaration);
        let cx = cx.at(decl.name_site());
        let (explicit, signature) = Parser::new(cx, decl, scope).specialization_head()?;
        let found = match scope {
            Scope::Namespace(namespace) => {
                cx.qualified_lookup(namespace, declaration.name, super::Wanted::Anything, Some(declaration))?
            }
            Scope::Class(class) => super::Found::Items(cx.own_members(class, declaration.name)?.clone()),
            _ => super::Found::Nothing,
        };
        let super::Found::Items(mut functions) = found else { return cx.undeclared(declaration.name, None) };
        functions.retain(|function| function.is_instantiated() || cx.decl(function.decl).is_template());
        let mut matches = Vec::new();
        if signature.ty.result.placeholder().is_some() {
            for &function in &functions {
                matches.extend(softly(cx.deduce_function(function, explicit, Some(signature.ty)))?);
            }
        } else {
            matches.extend(cx.choose_function(&functions, explicit, Some(signature.ty))?);
        }
        match matches[..] {
            [instance, ..] => cx.canonical(instance).copied(),
            [] => cx.error(Code::TypeTemplate, format!("no template `{}` has an instance of this type", declaration.name)),
        }
    }
}

query! {
    /// `function` must be [`Sema::canonical`].
    fn declarations(cx, function: Item) -> Declarations {
        let first = cx.decl(function.decl);
        let in_scope = cx.redeclarations(function).into_iter().map(|decl| (decl, function.scope));
        let (mut general, mut special) = (Vec::new(), Vec::new());
        for (decl, scope) in in_scope.chain(cx.elaborations(function)) {
            let is_specialization = decl.is(Flags::SPECIALIZATION);
            if is_specialization && first.is_template() {
                if cx.specializes(decl, function)? {
                    special.push(Definition { decl: decl.id, scope, args: Vec::new() });
                }
            } else if decl.id == first.id || cx.declares(decl, scope, function) {
                let args = function.arg_list().to_vec();
                let scope = scope.with_bindings(bind(if first.is_template() { decl.params() } else { &[] }, &args));
                if is_specialization { &mut special } else { &mut general }.push(Definition { decl: decl.id, scope, args });
            }
        }
        let specialized = !special.is_empty();
        let all = if specialized { special } else { general };
        let mut flags = all.iter().fold(Flags::empty(), |flags, each| flags | cx.decl(each.decl).attributes.flags);
        if specialized {
            let execution = Flags::HOST | Flags::DEVICE | Flags::GLOBAL;
            let inherited = if flags.intersects(execution) { Flags::empty() } else { execution };
            flags |= first.attributes.flags & (Flags::STATIC | Flags::EXPLICIT | inherited);
        }
        let mut defined = all.iter().filter(|each| cx.decl(each.decl).is(Flags::DEFINED | Flags::DEFAULTED));
        let definition = defined.next_back().cloned();
        if let (Some(later), Some(earlier)) = (&definition, defined.next_back().map(|each| cx.decl(each.decl)))
            && !earlier.builtin
        {
            return super::definitions::defined_twice(function, earlier, cx.decl(later.decl));
        }
        Ok(Declarations { flags, all, definition, specialized })
    }
}

query! {
    fn function_symbol(cx, function: Item) -> ptxlens_ir::Symbol {
        Ok(ptxlens_ir::Symbol { name: crate::mangle::function(cx, function)?, handle: function.handle() })
    }
}

query! {
    /// The result type of a function that is declared with `auto`.
    fn deduced_result(cx, function: Item) -> Type {
        match &cx.declarations(function)?.definition {
            Some(definition) => Parser::of_body(cx, function, definition).first_returned_type(),
            None => cx.invalid(format!("the result type of `{function}` is not known without its definition")),
        }
    }
}

impl<'db> Sema<'db> {
    /// Whether `decl`, read in `scope`, declares the same function or template as `function`.
    fn declares(self, decl: &'db Decl, scope: Scope, function: Item) -> bool {
        let first = self.decl(function.decl);
        let params = if first.is_template() { decl.params() } else { &[] };
        let is_other_template = !first.is_template() && decl.is_template() && !decl.is(Flags::QUALIFIED);
        let shape = |params: &[crate::outline::TemplateParam]| {
            params.iter().map(|param| (param.kind, param.pack)).collect::<Vec<_>>()
        };
        if is_other_template || shape(params) != shape(first.params()) {
            return false;
        }
        let Ok(own) = self.signature(function.template()) else { return false };
        let args = symbolic_args(params);
        let parser = |decl, scope| {
            Parser::new(self, decl, scope)
                .with_bindings(bind(Decl::params(decl).get(..params.len()).unwrap_or(&[]), &args))
        };
        let other = match decl.is(Flags::ELABORATION) {
            true => parser(decl, scope).signature().map(|signature| signature.ty),
            false => self.signature(Item::new(decl.id, scope)).map(|signature| signature.ty),
        };
        let Ok(other) = other else { return false };
        // Templates can differ in nothing but their result, or the type of a template parameter.
        let result_matters = first.is_template() || function.name() == names::conversion();
        let param_types = |decl, scope| parser(decl, scope).template_param_types().ok();
        *other == FunctionType { result: if result_matters { own.ty.result } else { other.result }, ..own.ty.clone() }
            && (params.is_empty() || param_types(decl, scope) == param_types(first, function.scope))
            && self.have_same_constraints(
                Constrained { decl, scope, args: args.as_ref() },
                Constrained { decl: first, scope: function.scope, args: args.as_ref() },
            )
    }

    fn specializes(self, decl: &Decl, function: Item) -> Res<bool> {
        match self.named_instance(decl.id, function.scope) {
            Ok(&instance) => Ok(instance == function),
            // One for a type of an unread library is for no type that is known here.
            Err(failure) if failure.code == Code::UnsupportedLibrary => Ok(false),
            Err(failure) => Err(failure),
        }
    }

    /// The function that a declaration outside all templates declares.
    pub fn declared_function(self, decl: &'db Decl, lexical: Scope) -> Res<Item> {
        let cx = self.at(decl.name_site());
        let scope = if decl.is(Flags::QUALIFIED) { Parser::new(cx, decl, lexical).declared_scope()? } else { lexical };
        if decl.is(Flags::SPECIALIZATION | Flags::INSTANTIATION) {
            return cx.named_instance(decl.id, scope).copied();
        }
        if !decl.is(Flags::QUALIFIED) {
            return cx.canonical(Item::new(decl.id, scope)).copied();
        }
        let candidates = match scope {
            Scope::Class(class) => cx.own_members(class, decl.id.name)?.clone(),
            _ => cx.visible(scope.namespace(), decl.id.name, None).iter().map(|&id| Item::new(id, scope)).collect(),
        };
        Parser::new(cx, decl, scope).signature()?;
        match candidates.into_iter().find(|&candidate| cx.declares(decl, scope, candidate)) {
            Some(function) => cx.canonical(function).copied(),
            None => cx.error(Code::TypeUndeclared, "this matches no earlier declaration"),
        }
    }

    pub fn result_type(self, function: Item) -> Res<Type> {
        match self.signature(function)?.ty.result {
            declared if declared.placeholder().is_none() => Ok(declared),
            _ => self.deduced_result(*self.canonical(function)?).copied(),
        }
    }

    pub fn function_type(self, function: Item) -> Res<Type> {
        let ty = FunctionType { noexcept: *self.has_noexcept_type(function)?, ..self.throwing_type(function)? };
        Ok(Kind::Function(internment::Intern::new(ty)).into())
    }

    /// Whether the function's type converts to `target`. Its `noexcept` is evaluated only if that asks for it.
    pub fn suits_type(self, function: Item, target: &FunctionType) -> Res<bool> {
        Ok(target.converts_to(&self.throwing_type(function)?)
            && (!target.noexcept || *self.has_noexcept_type(function)?))
    }

    fn throwing_type(self, function: Item) -> Res<FunctionType> {
        let declared = self.signature(function)?.ty;
        Ok(FunctionType { result: self.result_type(function)?, ..declared.clone() })
    }

    /// Whether the function is a member that is not static.
    pub fn has_object(self, function: Item) -> bool {
        matches!(function.decl.parent, Parent::Member(_)) && !self.has(function, Flags::STATIC | Flags::FRIEND)
    }
}
