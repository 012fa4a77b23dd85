//! Declarators: the part of a declaration that makes pointers, arrays and functions of a type, and names it.

use internment::Intern;
use ptxlens_source::Name;

use super::Parser;
use super::packs::Expandable;
use crate::model::{Arg, Args, Binding, FunctionType, Kind, Quals, Reference, Scope, Term, TermOp, Type};
use crate::outline::{Attributes, DeclKind, Flags, names};
use crate::sema::Res;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// No name.
    TypeId,
    Parameter,
    /// A variable in a function, where a `(` after the name may open an initialiser.
    Local,
    /// What the parser's own declaration declares.
    Own,
}

#[derive(Clone)]
pub(super) struct Parameter {
    pub name: Name,
    /// Adjusted to a pointer, but with its own qualifiers.
    pub ty: Type,
    pub flags: Flags,
    pub default: Option<usize>,
    /// Its type is written with a template parameter.
    pub is_dependent: bool,
    is_pack: bool,
}

impl Expandable for Parameter {
    fn unexpanded(self, parser: &Parser<'_>) -> Self {
        Self { ty: self.ty.unqualified().unexpanded(parser), ..self }
    }
}

/// A parameter as written: one, or a pack of any number.
pub(super) struct ParameterGroup {
    pub name: Name,
    pub is_pack: bool,
    pub parameters: Vec<Parameter>,
}

pub struct Declarator {
    pub ty: Type,
    pub(super) name: Name,
    pub(super) name_at: usize,
    pub(super) is_pack: bool,
    pub(super) attributes: Attributes,
    /// Those of the function that is declared.
    pub(super) parameters: Vec<ParameterGroup>,
    pub(super) template_args: Option<Args>,
}

impl<'db> Parser<'db> {
    pub fn type_id(&mut self) -> Res<Type> {
        let ty = self.specifiers()?.ty;
        Ok(self.declarator(ty, Context::TypeId)?.ty)
    }

    pub(super) fn declarator(&mut self, ty: Type, context: Context) -> Res<Declarator> {
        let mut declarator = self.unnamed(ty);
        self.declarator_into(&mut declarator, context)?;
        Ok(declarator)
    }

    pub(super) fn unnamed(&self, ty: Type) -> Declarator {
        let (attributes, parameters) = Default::default();
        Declarator {
            ty,
            name: names::anonymous(),
            name_at: self.cursor.pos,
            is_pack: false,
            attributes,
            parameters,
            template_args: None,
        }
    }

    pub(super) fn pointer_operators(&mut self, mut ty: Type, attributes: &mut Attributes) -> Res<Type> {
        loop {
            self.cursor.attributes(attributes);
            let cx = self.here();
            ty = match self.cursor.peek() {
                "*" if ty.is_reference() => return cx.invalid("there are no pointers to references"),
                "&" | "&&" if ty.is_void() => return cx.invalid("there are no references to `void`"),
                "*" => ty.pointer(),
                "&" => ty.reference(Reference::Lvalue),
                "&&" => ty.reference(Reference::Rvalue),
                _ => return Ok(ty),
            };
            self.cursor.bump();
            self.cursor.attributes(attributes);
            ty = ty.qualified(self.qualifiers());
        }
    }

    fn declarator_into(&mut self, declarator: &mut Declarator, context: Context) -> Res<()> {
        declarator.ty = self.pointer_operators(declarator.ty, &mut declarator.attributes)?;
        if self.at_inner_declarator(context)? {
            // What follows the parentheses applies to the type first.
            let inner = self.cursor.pos;
            self.cursor.skip();
            let has_operator =
                matches!(self.cursor.tokens.get(inner + 1).map(|token| token.text.as_str()), Some("*" | "&" | "&&"));
            self.suffixes(declarator, if has_operator { Context::TypeId } else { context })?;
            return self.at_position(inner, |parser| {
                parser.parenthesized(|parser| parser.declarator_into(declarator, context))
            });
        }
        let names_pack = self.cursor.nth_kind(1) == crate::lex::TokenKind::Identifier
            || declarator.ty.is_dependent()
            || self.packs.mark() > 0;
        declarator.is_pack |= context == Context::Parameter && names_pack && self.cursor.eat("...");
        declarator.name_at = self.cursor.pos;
        match context {
            Context::TypeId => {}
            Context::Own => self.own_name(declarator)?,
            _ if self.cursor.at_identifier() && self.cursor.nth(1) == "::" => {
                return self.here().unsupported("pointers to members");
            }
            _ => declarator.name = self.cursor.eat_identifier().unwrap_or(declarator.name),
        }
        self.suffixes(declarator, context)
    }

    fn at_inner_declarator(&mut self, context: Context) -> Res<bool> {
        Ok(self.cursor.at("(")
            && match (self.cursor.nth(1), context) {
                ("*" | "&" | "&&", _) => true,
                (_, Context::Own) => self.cursor.pos < self.decl.name_at,
                (_, Context::Local) => true,
                (_, Context::Parameter) if self.cursor.nth_kind(1) == crate::lex::TokenKind::Identifier => {
                    self.at_position(self.cursor.pos + 1, Self::peek_type)?.is_none()
                }
                _ => false,
            })
    }

    /// Passes over the name that the outline found, whose qualifier was resolved when its scope was.
    fn own_name(&mut self, declarator: &mut Declarator) -> Res<()> {
        if self.cursor.pos < self.decl.qualifier {
            return self.here().unsupported("pointers to members");
        }
        (self.cursor.pos, declarator.name, declarator.name_at) =
            (self.decl.name_at, self.decl.id.name, self.decl.name_at);
        if self.cursor.eat("operator") {
            if self.cursor.operator_name() == names::conversion() {
                let ty = self.specifiers()?.ty;
                declarator.ty = self.pointer_operators(ty, &mut declarator.attributes)?;
            }
        } else {
            self.cursor.eat("~");
            self.cursor.eat_identifier();
        }
        if self.cursor.at("<") {
            declarator.template_args = Some(self.template_args()?);
        }
        Ok(())
    }

    fn suffixes(&mut self, declarator: &mut Declarator, context: Context) -> Res<()> {
        self.cursor.attributes(&mut declarator.attributes);
        let start = self.cursor.pos;
        if self.cursor.at("[") {
            let length = self.bracketed("[", "]", Self::array_length)?;
            self.nested(|parser| parser.suffixes(declarator, Context::TypeId))?;
            let element = declarator.ty;
            if element.is_void() || element.is_reference() || element.as_function().is_some() {
                return self.since(start).invalid(format!("there are no arrays of `{element}`"));
            }
            declarator.ty = element.array(length);
        } else if self.at_parameters(context)? {
            self.scoped(|parser| parser.function_suffix(declarator, context == Context::Own))?;
        }
        // nvcc ignores a name for the assembler in device code.
        if context == Context::Own && self.cursor.eat("asm") {
            self.cursor.skip();
        }
        self.cursor.attributes(&mut declarator.attributes);
        Ok(())
    }

    fn array_length(&mut self) -> Res<Option<Arg>> {
        self.qualifiers();
        if self.cursor.at("]") {
            return Ok(None);
        }
        let length = self.expression()?;
        let cx = self.cx.at(length.site);
        if length.is_dependent() {
            return Ok(Some(cx.as_term_operand(&length)));
        }
        match cx.integer_constant(length)? {
            ..0 => cx.invalid("an array cannot have a negative length"),
            count => Ok(Type::VOID.array_of(count as u64).as_array().and_then(|array| array.length)),
        }
    }

    fn at_parameters(&mut self, context: Context) -> Res<bool> {
        if !self.cursor.at("(") || context == Context::Own && self.decl.kind == DeclKind::Variable {
            return Ok(false);
        }
        let start = self.cursor.pos;
        if matches!(context, Context::Own | Context::Parameter)
            || matches!(self.cursor.nth(1), ")" | "..." | "__attribute__")
        {
            return Ok(true);
        }
        if self.at_position(start + 1, Self::peek_type)?.is_none() {
            return Ok(false);
        }
        let mut are_parameters = context != Context::Local;
        if !are_parameters {
            self.attempt(|parser| {
                are_parameters = parser.scoped(|parser| parser.parenthesized(Self::parameter_list)).is_ok();
                Ok(None::<()>)
            });
        }
        Ok(are_parameters)
    }

    /// Reads parameters and what follows them. A lambda may leave out the parentheses.
    pub(super) fn function_suffix(&mut self, declarator: &mut Declarator, is_own: bool) -> Res<()> {
        let start = self.cursor.pos;
        let (groups, variadic) =
            if self.cursor.at("(") { self.parenthesized(Self::parameter_list)? } else { Default::default() };
        let params =
            groups.iter().flat_map(|group| &group.parameters).map(|parameter| parameter.ty.unqualified()).collect();
        let mut function = FunctionType {
            result: declarator.ty,
            params,
            variadic,
            quals: Quals::empty(),
            reference: None,
            noexcept: false,
        };
        loop {
            self.cursor.attributes(&mut declarator.attributes);
            function.quals |= self.qualifiers() & Quals::CV;
            match self.cursor.peek() {
                "&" => function.reference = Some(Reference::Lvalue),
                "&&" => function.reference = Some(Reference::Rvalue),
                "mutable" | "constexpr" | "consteval" => {}
                "noexcept" | "throw"
                    if self.cx.options().cpp_standard >= 17 && (!is_own || self.reads_own_noexcept) =>
                {
                    function.noexcept = self.exception_specification()?;
                    continue;
                }
                "noexcept" | "throw" => self.cursor.pos += usize::from(self.cursor.nth(1) == "("),
                _ if self.cursor.at_attribute() => continue,
                _ => break,
            }
            self.cursor.skip();
        }
        if self.cursor.eat("->") {
            if let (Scope::Class(class), true) = (self.scope, is_own && !self.decl.is(Flags::LAMBDA)) {
                let ty = Type::of_class(class).qualified(function.quals);
                self.bindings.push((names::this(), Binding::Unavailable { ty, parameter: None }));
            }
            function.result = self.type_id()?;
        }
        if function.result.as_array().is_some() || function.result.as_function().is_some() {
            return self.since(start).invalid(format!("a function cannot return `{}`", function.result));
        }
        if is_own && self.decl.is(Flags::LAMBDA) && !self.decl.is(Flags::MUTABLE | Flags::STATIC) {
            function.quals = Quals::CONST;
        }
        declarator.ty = Kind::Function(Intern::new(function)).into();
        declarator.parameters = groups;
        self.since(start).check_weight(Arg::Type(declarator.ty))
    }

    /// Whether it says that the function never throws.
    fn exception_specification(&mut self) -> Res<bool> {
        if self.cursor.eat("throw") {
            let is_empty = self.cursor.nth(1) == ")";
            self.cursor.skip();
            return Ok(is_empty);
        }
        self.cursor.bump();
        if !self.cursor.at("(") {
            return Ok(true);
        }
        let condition = self.parenthesized(Self::expression)?;
        let cx = self.cx.at(condition.site);
        if condition.is_dependent() {
            return cx.unsupported("a function type whose `noexcept` depends on a template parameter");
        }
        Ok(cx.integer_constant(cx.condition(condition)?)? != 0)
    }

    /// Also gives whether the list ends in `...`.
    pub(super) fn parameter_list(&mut self) -> Res<(Vec<ParameterGroup>, bool)> {
        let mut groups = Vec::new();
        if self.cursor.at("void") && self.cursor.nth(1) == ")" {
            self.cursor.bump();
        }
        while !matches!(self.cursor.peek(), ")" | "...") {
            let group = self.parameter_group()?;
            let index = groups.len() as u32;
            let binding = |parameter: &Parameter| match Arg::Type(parameter.ty).pattern() {
                Some(_) => Binding::Arg(
                    Arg::Term(Term::leaf(TermOp::FunctionParam { index, quals: Quals::empty() })).expansion(),
                ),
                None => Binding::Unavailable { ty: parameter.ty, parameter: Some(index) },
            };
            self.bind_group(&group, binding);
            groups.push(group);
            if !self.cursor.eat(",") {
                break;
            }
        }
        Ok((groups, self.cursor.eat("...")))
    }

    pub(super) fn bind_group(&mut self, group: &ParameterGroup, binding: impl FnMut(&Parameter) -> Binding) {
        let elements: Vec<_> = group.parameters.iter().map(binding).collect();
        let binding =
            if group.is_pack { Some(Binding::Pack(Intern::new(elements))) } else { elements.first().copied() };
        self.bindings.extend(binding.filter(|_| !group.name.is_empty()).map(|binding| (group.name, binding)));
    }

    fn parameter_group(&mut self) -> Res<ParameterGroup> {
        let (start, mut name, mut parameters) = (self.cursor.pos, names::anonymous(), Vec::new());
        let expands = |_: &mut Self, first: &Parameter, _| {
            name = first.name;
            first.is_pack
        };
        match self.expand_when(Self::parameter, expands, &mut parameters) {
            Ok(is_pack) => Ok(ParameterGroup { name, is_pack, parameters }),
            // Host code is read only for its launches, which may not need this parameter.
            Err(_) if self.body.host.is_some() => {
                self.cursor.pos = start;
                self.skip_argument();
                self.note_unread(start);
                let written = self.cursor.tokens[start..self.cursor.pos]
                    .split(|token| token.text == "=")
                    .next()
                    .unwrap_or_default();
                if let [.., before, last] = written
                    && last.kind == crate::lex::TokenKind::Identifier
                    && before.text != "::"
                {
                    name = last.text;
                }
                let unknown = Parameter {
                    name,
                    ty: crate::model::Term::unknown().into(),
                    flags: Flags::empty(),
                    default: None,
                    is_pack: false,
                    is_dependent: false,
                };
                Ok(ParameterGroup { name, is_pack: false, parameters: vec![unknown] })
            }
            Err(failure) => Err(failure),
        }
    }

    fn parameter(&mut self) -> Res<Parameter> {
        let (start, uses) = (self.cursor.pos, self.dependent_uses);
        let specifiers = self.specifiers()?;
        let Declarator { ty, name, is_pack, attributes, .. } = self.declarator(specifiers.ty, Context::Parameter)?;
        if ty.is_void() {
            return self.since(start).invalid("a parameter cannot have type `void`");
        }
        let default = self.cursor.eat("=").then_some(self.cursor.pos);
        if default.is_some() {
            self.skip_argument();
        }
        let ty = if matches!(ty.kind, Kind::Array(_) | Kind::Function(_)) { ty.decayed() } else { ty };
        Ok(Parameter {
            name,
            ty,
            is_dependent: self.dependent_uses > uses,
            flags: specifiers.attributes.flags | attributes.flags,
            default,
            is_pack,
        })
    }
}
