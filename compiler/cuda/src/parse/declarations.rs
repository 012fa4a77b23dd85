//! Reading the parts of the parser's own declaration, for the queries about it.

use ptxlens_source::{Code, Name};

use super::Parser;
use super::declarators::{Context, Declarator};
use super::names::{Meaning, Qualifier};
use super::packs::Expandable;
use crate::model::{Args, Binding, Expr, ExprKind, FunctionType, Int, Item, Quals, Scope, Term, TermOp, Type};
use crate::outline::{Attributes, DeclKind, Flags, Namespace, ParamKind, TemplateParam, Valued, names};
use crate::sema::{Found, Res, Signature, Wanted};

impl Expandable for (Type, bool) {
    fn unexpanded(self, _: &Parser<'_>) -> Self {
        self
    }
}

impl<'db> Parser<'db> {
    /// The declarator of the variable, field or typedef that is declared, with the cursor after it.
    pub fn object_declarator(&mut self) -> Res<Declarator> {
        self.cursor.pos = self.decl.start;
        let ty = self.specifiers()?.ty;
        self.cursor.pos = self.decl.declarator;
        let mut declarator = self.declarator(ty, Context::Own)?;
        if self.decl.is(Flags::CONSTEXPR) && self.decl.kind == DeclKind::Variable {
            declarator.ty = declarator.ty.qualified(Quals::CONST);
        }
        Ok(declarator)
    }

    pub fn aliased_type(&mut self) -> Res<Type> {
        self.refuse_type_attributes(&self.decl.attributes, self.decl.name_at)?;
        let ty = if self.decl.kind == DeclKind::Typedef {
            self.object_declarator()?.ty
        } else {
            self.cursor.pos = self.decl.declarator;
            self.type_id()?
        };
        self.expect_end().map(|()| ty)
    }

    pub(super) fn refuse_type_attributes(&self, attributes: &Attributes, name_at: usize) -> Res<()> {
        match attributes.flags.contains(Flags::FOREIGN_LAYOUT) || attributes.positions(Valued::Aligned).next().is_some()
        {
            true => self
                .cx
                .at(self.decl.site(name_at, name_at + 1))
                .unsupported("alignment and vector attributes on a typedef"),
            false => Ok(()),
        }
    }

    fn expect_end(&mut self) -> Res<()> {
        if self.cursor.at_end() { Ok(()) } else { self.expect(";") }
    }

    pub fn bit_width(&mut self) -> Res<Option<u64>> {
        if !self.cursor.eat(":") {
            return Ok(None);
        }
        let start = self.cursor.pos;
        let width = self.integer_constant()?;
        u64::try_from(width)
            .map(Some)
            .or_else(|_| self.since(start).invalid("a bit-field cannot have a negative width"))
    }

    /// Reads a variable's initialiser, if it has one. Gives its type, with `auto` deduced and an array's bound known,
    /// and its initialisation.
    pub fn initializer(&mut self, declared: Type) -> Res<(Type, Expr)> {
        let initialized = self.initialization(declared, self.decl.name_at)?;
        self.expect_end().map(|()| initialized)
    }

    pub fn field_initializer(&mut self) -> Res<Expr> {
        let declared = self.object_declarator()?.ty;
        self.bit_width()?;
        self.bindings
            .extend(self.scope.enclosing_item().map(|class| (names::this(), Binding::Object(Type::of_class(class)))));
        Ok(self.initializer(declared)?.1)
    }

    pub(super) fn initialization(&mut self, declared: Type, name_at: usize) -> Res<(Type, Expr)> {
        let is_copy = self.cursor.eat("=");
        let start = self.cursor.pos;
        let (args, is_list) = match self.cursor.peek() {
            "{" => (self.braced_items()?, true),
            "(" if !is_copy => (self.call_arguments()?, false),
            _ if is_copy => (vec![self.assignment_expression()?], false),
            _ => {
                let cx = self.cx.at(self.decl.site(name_at, name_at + 1));
                if declared.placeholder().is_some() {
                    return cx.invalid("a variable declared `auto` needs an initialiser");
                }
                return Ok((declared, cx.default_initialize(declared)?));
            }
        };
        let cx = self.since(start);
        let ty = match (declared.placeholder(), &args[..]) {
            (None, _) => declared,
            (Some(TermOp::Deduced), _) if let Some(term) = declared.as_term() => {
                cx.deduce_class(term.operands[0], &args)?.qualified(declared.quals())
            }
            (_, [first, ..]) if is_list && is_copy => {
                let element = cx.deduce_placeholder(Term::leaf(TermOp::Auto).into(), first)?;
                declared.replace_placeholder(self.initializer_list_of(element)?)
            }
            (Some(TermOp::DecltypeAuto), [only]) => self.declared_type_of(start, only.clone())?,
            (_, [only]) => cx.deduce_placeholder(declared, only)?,
            _ => return cx.invalid("`auto` is deduced from exactly one value"),
        };
        let init = match (is_list, is_copy) {
            (true, _) => cx.initialize_from_list(ty, &args, !is_copy)?,
            (false, true) => cx.convert(args[0].clone(), ty)?,
            (false, false) => cx.construct(ty, args)?,
        };
        Ok((
            if ty.as_array().is_some() && init.ty.as_array().is_some() { init.ty.with_quals(ty.quals()) } else { ty },
            init,
        ))
    }

    pub(super) fn initializer_list_of(&self, element: Type) -> Res<Type> {
        let (cx, name) = (self.here(), Name::from("initializer_list"));
        let std = Namespace::GLOBAL.child("std".into());
        match cx.qualified_lookup(std, name, Wanted::Anything, None)? {
            Found::Items(items) => cx
                .instantiate_type(crate::model::Arg::Template(items[0]), vec![crate::model::Arg::Type(element)].into()),
            _ => cx.undeclared(name, Some(std)),
        }
    }

    pub(super) fn function_declarator(&mut self) -> Res<Declarator> {
        if self.decl.is(Flags::LAMBDA) {
            self.cursor.pos = self.decl.declarator;
            let mut declarator = self.unnamed(Term::leaf(TermOp::Auto).into());
            return self.scoped(|parser| parser.function_suffix(&mut declarator, true)).map(|()| declarator);
        }
        self.cursor.pos = self.decl.start;
        let ty = match self.specifiers() {
            Ok(specifiers) => specifiers.ty,
            Err(_) if self.body.host.is_some() => Term::unknown().into(),
            Err(failure) => return Err(failure),
        };
        self.cursor.pos = self.decl.declarator;
        self.declarator(ty, Context::Own)
    }

    pub fn signature(&mut self) -> Res<Signature> {
        Ok(self.specialization_head()?.1)
    }

    pub fn has_noexcept_type(&mut self) -> Res<bool> {
        self.reads_own_noexcept = true;
        Ok(self.signature()?.ty.noexcept)
    }

    /// The template arguments after the function's name, and its signature.
    pub fn specialization_head(&mut self) -> Res<(Option<Args>, Signature)> {
        let cx = self.cx.at(self.decl.name_site());
        let declarator = self.function_declarator()?;
        let Some(ty) = declarator.ty.as_function() else { return cx.invalid("this is not a function") };
        self.check_implicitly_called(ty)?;
        let parameters = declarator.parameters.iter().flat_map(|group| &group.parameters);
        Ok((
            declarator.template_args,
            Signature { ty, defaults: parameters.map(|parameter| parameter.default).collect() },
        ))
    }

    /// The calls that the compiler writes itself rely on these functions' forms.
    fn check_implicitly_called(&self, ty: &FunctionType) -> Res<()> {
        let (what, has_result, has_parameters) = match self.decl.id.name {
            name if name == names::constructor() => ("constructor", false, true),
            name if name == names::destructor() => ("destructor", false, false),
            name if name == names::conversion() => ("conversion function", true, false),
            _ => return Ok(()),
        };
        let fault = if self.decl.is(Flags::STATIC) {
            "be static"
        } else if !has_result && !ty.result.is_void() && ty.result != Term::unknown().into() {
            "have a result type"
        } else if !has_parameters && (ty.variadic || !ty.params.is_empty()) {
            "have parameters"
        } else {
            return Ok(());
        };
        self.cx.at(self.decl.name_site()).invalid(format!("a {what} cannot {fault}"))
    }

    pub fn template_param_type(&mut self, param: TemplateParam) -> Res<Type> {
        self.cursor.pos = param.start;
        let ty = self.specifiers()?.ty;
        let ty = self.declarator(ty, Context::Parameter)?.ty;
        if ty.is_void() {
            self.since(param.start).invalid("a template parameter cannot have type `void`")
        } else {
            Ok(ty.decayed())
        }
    }

    pub fn template_param_types(&mut self) -> Res<Vec<Type>> {
        let values = self.decl.params().iter().filter(|param| param.kind == ParamKind::Value);
        values.map(|&param| self.template_param_type(param)).collect()
    }

    /// What comes before the last `::` of the name at the cursor, which ends at `name_at`.
    pub(super) fn qualifier_before(&mut self, name_at: usize) -> Res<Option<Qualifier>> {
        let start = self.cursor.pos;
        let global = self.cursor.eat("::").then_some(Qualifier::Namespace(Namespace::GLOBAL));
        if self.cursor.pos >= name_at {
            return Ok(global);
        }
        let limit = name_at - usize::from(self.cursor.tokens[name_at - 1].text == "template");
        match self.name_from(start, global, Wanted::TypeOrNamespace, limit)? {
            Meaning::Namespace(namespace) => Ok(Some(Qualifier::Namespace(namespace))),
            Meaning::Type(ty) => Ok(Some(Qualifier::Type(ty))),
            Meaning::Undeclared(name, namespace) => self.since(start).undeclared(name, namespace),
            _ => self.since(start).mismatch("this is not a class or a namespace"),
        }
    }

    /// The scope that a qualified declaration names.
    pub fn declared_scope(&mut self) -> Res<Scope> {
        self.cursor.pos = self.decl.qualifier;
        match self.qualifier_before(self.decl.name_at)? {
            Some(Qualifier::Namespace(namespace)) => Ok(Scope::Namespace(namespace)),
            Some(Qualifier::Type(ty)) if let Some(class) = ty.as_class() => Ok(Scope::Class(class)),
            _ => self.since(self.decl.qualifier).mismatch("this is not a class or a namespace"),
        }
    }

    /// The class or variable that a specialisation, instantiation or out-of-line definition is about.
    pub fn elaborated_item(&mut self) -> Res<Item> {
        self.cursor.pos = self.decl.qualifier;
        let item = match self.name(Wanted::Anything)? {
            Meaning::Type(ty) => ty.as_class(),
            Meaning::Value(value, _) => {
                let storage =
                    if let ExprKind::Constant { storage, .. } = &*value.kind { storage.as_ref() } else { Some(&value) };
                storage.and_then(
                    |storage| if let ExprKind::Variable(variable) = *storage.kind { Some(variable) } else { None },
                )
            }
            _ => None,
        };
        item.map_or_else(
            || self.since(self.decl.qualifier).error(Code::TypeUndeclared, "this matches no earlier declaration"),
            Ok,
        )
    }

    /// What a using-declaration, using-directive or namespace alias names.
    pub fn used_name(&mut self) -> Res<Found> {
        if self.decl.is(Flags::SCOPED) {
            self.cursor.pos = self.decl.declarator;
            return match self.type_name(Wanted::TypeOrNamespace)?.kind {
                crate::model::Kind::Enum { item, .. } => self.cx.enumerator_lookup(item, self.decl.id.name),
                _ => self.expected("an enumeration"),
            };
        }
        if self.decl.kind == DeclKind::UsingDeclaration {
            self.cursor.pos = self.decl.qualifier;
            return if self.inherited_base()?.is_some() {
                Ok(Found::Nothing)
            } else {
                self.used_member(self.decl.name_at)
            };
        }
        self.cursor.pos = self.decl.declarator;
        self.namespace_name().map(|namespace| Found::Binding(Binding::Namespace(namespace)))
    }

    pub(super) fn namespace_name(&mut self) -> Res<Namespace> {
        let start = self.cursor.pos;
        match self.name(Wanted::TypeOrNamespace)? {
            Meaning::Namespace(namespace) => Ok(namespace),
            Meaning::Undeclared(name, namespace) => self.since(start).undeclared(name, namespace),
            _ => self.since(start).mismatch("this is not a namespace"),
        }
    }

    /// The declarations that the qualified name at the cursor, whose last component is at `name_at`, refers to.
    pub(super) fn used_member(&mut self, name_at: usize) -> Res<Found> {
        let start = self.cursor.pos;
        let Some(qualifier) = self.qualifier_before(name_at)? else { return self.expected("a qualified name") };
        self.cursor.pos = name_at;
        let name = self.unqualified_name()?;
        let cx = self.since(start);
        if self.cursor.at("...") {
            return cx.unsupported("a pack in a using-declaration");
        }
        match (self.lookup_in(qualifier, name, Wanted::Anything, cx)?, qualifier) {
            (Found::Nothing, Qualifier::Namespace(namespace)) => cx.undeclared(name, Some(namespace)),
            (Found::Nothing, Qualifier::Type(ty)) if !name.starts_with("operator") => self.no_member(cx, ty, name),
            (found, _) => Ok(found),
        }
    }

    /// The base, if this using-declaration inherits its constructors.
    pub fn inherited_base(&mut self) -> Res<Option<Item>> {
        let decl = self.decl;
        if !matches!(self.scope, Scope::Class(_)) || decl.is(Flags::SCOPED) {
            return Ok(None);
        }
        let repeats_qualifier = decl.id.name == names::inherited_constructors();
        match self.at_position(decl.qualifier, |parser| parser.qualifier_before(decl.name_at))? {
            Some(Qualifier::Type(ty)) => {
                Ok(ty.as_class().filter(|base| repeats_qualifier || base.name() == decl.id.name))
            }
            _ => Ok(None),
        }
    }

    /// Each base, and whether it is written with a template parameter.
    pub fn base_clause(&mut self) -> Res<Vec<(Item, bool)>> {
        self.cursor.pos = self.decl.declarator;
        if !self.cursor.eat(":") {
            return Ok(Vec::new());
        }
        let start = self.cursor.pos;
        let bases = self.expanded_list("{", |parser| {
            while matches!(parser.cursor.peek(), "public" | "protected" | "private" | "virtual") {
                if parser.cursor.bump() == "virtual" {
                    return parser.since(start).unsupported("virtual bases");
                }
            }
            let before = parser.dependent_uses;
            Ok((parser.type_name(Wanted::TypeOrNamespace)?, parser.dependent_uses > before))
        })?;
        let cx = self.since(start);
        let as_class = |(ty, dependent): (Type, bool)| match ty.as_class() {
            Some(class) => Ok((class, dependent)),
            None => cx.mismatch(format!("`{ty}` is not a class, so it cannot be a base")),
        };
        bases.into_iter().map(as_class).collect()
    }

    pub fn enum_base(&mut self) -> Res<Option<Int>> {
        self.cursor.pos = self.decl.declarator;
        if self.decl.is(Flags::PACKED) {
            return self.cx.at(self.decl.name_site()).unsupported("packed enumerations");
        }
        if !self.cursor.eat(":") {
            return Ok(None);
        }
        let start = self.cursor.pos;
        let ty = self.specifiers()?.ty;
        if ty.is_wide() {
            return self.since(start).unsupported("enumerations of 128 bits");
        }
        ty.as_int()
            .map_or_else(|| self.since(start).mismatch(format!("`{ty}` is not an integer type")), |int| Ok(Some(int)))
    }

    pub fn typed_integer_constant(&mut self) -> Res<(i128, Int)> {
        let value = self.conditional_expression()?;
        let cx = self.cx.at(value.site);
        let value = cx.scalar_operand(value)?;
        let int = value.ty.as_int().unwrap_or(Int::Signed);
        Ok((cx.integer_constant(value)?, int))
    }

    pub(super) fn integer_constant(&mut self) -> Res<i128> {
        Ok(self.typed_integer_constant()?.0)
    }

    /// The values of an attribute's arguments, whose `(` is at `position`.
    pub fn attribute_arguments(&mut self, position: usize) -> Res<Vec<i128>> {
        self.cursor.pos = position;
        self.call_arguments()?.into_iter().map(|value| self.cx.integer_constant(value)).collect()
    }

    pub fn static_assert(&mut self) -> Res<()> {
        self.expect("static_assert")?;
        let (test, message) = self.parenthesized(|parser| {
            let test = parser.assignment_expression()?;
            Ok((test, if parser.cursor.eat(",") { Some(parser.assignment_expression()?) } else { None }))
        })?;
        self.expect(";")?;
        let cx = self.cx.at(test.site);
        if cx.integer_constant(cx.condition(test)?)? != 0 {
            return Ok(());
        }
        match message.as_ref().map(|message| &*message.kind) {
            Some(ExprKind::String(text)) if !text.is_empty() => {
                cx.error(Code::TypeStaticAssert, format!("static assertion failed: {}", String::from_utf8_lossy(text)))
            }
            _ => cx.error(Code::TypeStaticAssert, "static assertion failed"),
        }
    }
}
