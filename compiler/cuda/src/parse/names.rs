//! Names, qualified or not, and template arguments.

use internment::Intern;
use ptxlens_source::{Code, Name};

use super::Parser;
use super::packs::PackUse;
use crate::model::{Arg, Args, Binding, Expr, ExprKind, Item, Kind, Overloads, Scope, Term, TermOp, Type};
use crate::outline::cursor::{is_qualifier, is_type_keyword};
use crate::outline::{DeclKind, Namespace, Parent, names};
use crate::sema::{Found, Res, Sema, Wanted};

#[derive(Clone)]
pub(super) enum Meaning {
    Type(Type),
    Namespace(Namespace),
    /// A class or alias template with no arguments.
    Template(Arg),
    /// With its declared type.
    Value(Expr, Type),
    Field(Item),
    /// A member of a dependent type, or an element of an empty pack: a type or a value, as the context needs.
    Dependent(Term),
    Undeclared(Name, Option<Namespace>),
}

/// A name that was read ahead to tell a type from a value.
pub(super) struct Peeked {
    tokens: std::ops::Range<usize>,
    meaning: Meaning,
    packs: Vec<PackUse>,
    dependent_uses: u32,
    runtime_uses: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Qualifier {
    Namespace(Namespace),
    Type(Type),
}

impl<'db> Parser<'db> {
    pub(super) fn lookup(&self, name: Name, wanted: Wanted) -> Res<Found> {
        let mut directives = Vec::new();
        match self.cx.find_binding(&self.bindings, name, wanted, &mut directives) {
            Some(binding) => Ok(Found::Binding(binding)),
            None => {
                self.since(self.cursor.pos.saturating_sub(1)).lookup(self.scope, name, wanted, self.point(), directives)
            }
        }
    }

    pub(super) fn lookup_in(&self, qualifier: Qualifier, name: Name, wanted: Wanted, cx: Sema<'db>) -> Res<Found> {
        match qualifier {
            Qualifier::Namespace(namespace) => cx.qualified_lookup(namespace, name, wanted, Some(self.point())),
            Qualifier::Type(ty) => match ty.kind {
                Kind::Class(class) => cx.member_lookup(class, name, wanted, true),
                Kind::Enum { item, .. } => cx.enumerator_lookup(item, name),
                _ => cx.mismatch(format!("`{ty}` has no members")),
            },
        }
    }

    pub(super) fn at_name(&self) -> bool {
        self.cursor.at_identifier()
            || matches!(self.cursor.peek(), "decltype" | "operator")
            || self.cursor.at("::") && !matches!(self.cursor.nth(1), "new" | "delete")
    }

    /// The end of the type specifier at the cursor, if one is there. A keyword counts as ending after itself.
    pub(super) fn peek_type(&mut self) -> Res<Option<usize>> {
        let (start, word) = (self.cursor.pos, self.cursor.peek());
        let is_keyword =
            matches!(word, "struct" | "class" | "union" | "enum" | "typename" | "__typeof__" | "__underlying_type");
        if is_keyword || is_type_keyword(word) || is_qualifier(word) {
            return Ok(Some(start + 1));
        }
        if !self.at_name() || word == "operator" {
            return Ok(None);
        }
        let (mark, dependent_uses, runtime_uses) = (self.packs.mark(), self.dependent_uses, self.runtime_uses);
        let meaning = self.name(Wanted::Anything);
        let tokens = start..std::mem::replace(&mut self.cursor.pos, start);
        let packs = self.packs.rewind(mark);
        let dependent_uses = std::mem::replace(&mut self.dependent_uses, dependent_uses) - dependent_uses;
        let runtime_uses = std::mem::replace(&mut self.runtime_uses, runtime_uses) - runtime_uses;
        let meaning = meaning?;
        let next_is_name = self.cursor.nth_kind(tokens.len()) == crate::lex::TokenKind::Identifier;
        let is_type = match &meaning {
            Meaning::Type(_) => true,
            Meaning::Template(_) => next_is_name,
            Meaning::Dependent(term) => {
                next_is_name
                    || term.op == TermOp::Unknown
                        && self.cursor.nth(tokens.len()) != "("
                        && self.continues_as_type(tokens.len())
            }
            _ => false,
        };
        let end = is_type.then_some(tokens.end);
        self.peeked = Some(Peeked { tokens, meaning, packs, dependent_uses, runtime_uses });
        Ok(end)
    }

    /// Whether the tokens `ahead` can only follow a type, as in `T&&...` or `T const`.
    fn continues_as_type(&self, ahead: usize) -> bool {
        let operators = (ahead..).take_while(|&at| matches!(self.cursor.nth(at), "*" | "&" | "&&")).count();
        let next = self.cursor.nth(ahead + operators);
        is_qualifier(next) || operators > 0 && matches!(next, "..." | "," | ">" | ")")
    }

    pub(super) fn name(&mut self, wanted: Wanted) -> Res<Meaning> {
        if let Some(peeked) = self.peeked.take().filter(|peeked| peeked.tokens.start == self.cursor.pos) {
            self.cursor.pos = peeked.tokens.end;
            self.packs.restore(peeked.packs);
            self.dependent_uses += peeked.dependent_uses;
            self.runtime_uses += peeked.runtime_uses;
            return Ok(peeked.meaning);
        }
        let start = self.cursor.pos;
        let qualifier = self.cursor.eat("::").then_some(Qualifier::Namespace(Namespace::GLOBAL));
        self.name_from(start, qualifier, wanted, usize::MAX)
    }

    /// Reads components until one is not followed by `::`, or the next would start at `limit`.
    pub(super) fn name_from(
        &mut self,
        start: usize,
        mut qualifier: Option<Qualifier>,
        wanted: Wanted,
        limit: usize,
    ) -> Res<Meaning> {
        loop {
            let meaning = self.component(start, qualifier, wanted)?;
            if !self.cursor.at("::") || self.cursor.pos + 1 >= limit || self.cursor.nth(1) == "~" {
                return Ok(meaning);
            }
            qualifier = Some(match meaning {
                _ if self.cursor.nth(1) == "*" => return self.since(start).unsupported("pointers to members"),
                Meaning::Namespace(namespace) => Qualifier::Namespace(namespace),
                Meaning::Type(ty) => Qualifier::Type(ty),
                Meaning::Dependent(term) => Qualifier::Type(term.into()),
                Meaning::Undeclared(name, namespace) => return self.since(start).undeclared(name, namespace),
                _ => return self.since(start).mismatch("this is not a class or a namespace, so `::` cannot follow it"),
            });
            self.cursor.bump();
        }
    }

    /// An identifier or an operator's name.
    pub(super) fn unqualified_name(&mut self) -> Res<Name> {
        if !self.cursor.eat("operator") {
            return self.identifier();
        }
        match self.cursor.operator_name() {
            name if name == names::conversion() => self.here().unsupported("naming a conversion function"),
            name => Ok(name),
        }
    }

    fn component(&mut self, start: usize, qualifier: Option<Qualifier>, mut wanted: Wanted) -> Res<Meaning> {
        if qualifier.is_none() && self.cursor.at("decltype") {
            return self.decltype().map(Meaning::Type);
        }
        let is_template = self.cursor.eat("template");
        let name_at = self.cursor.pos;
        let name = self.unqualified_name()?;
        if self.cursor.at("::") {
            wanted = Wanted::TypeOrNamespace;
        }
        let cx = self.since(start);
        let found = match qualifier {
            None => self.lookup(name, wanted)?,
            Some(Qualifier::Type(ty)) if ty.is_dependent() => {
                let args =
                    if is_template && self.cursor.at("<") { Some(Arg::Pack(self.template_args()?)) } else { None };
                let operands = std::iter::once(Arg::Type(ty)).chain(args).collect();
                return Ok(Meaning::Dependent(Term::new(TermOp::Member(name), operands)));
            }
            Some(qualifier) => self.lookup_in(qualifier, name, wanted, cx)?,
        };
        self.note_found(name_at, &found);
        let meaning = match (found, qualifier) {
            (Found::Nothing, Some(Qualifier::Type(ty))) => self.no_member(cx, ty, name),
            (Found::Nothing, Some(Qualifier::Namespace(namespace))) => Ok(Meaning::Undeclared(name, Some(namespace))),
            (Found::Nothing, None) => Ok(Meaning::Undeclared(name, None)),
            (Found::Binding(binding), _) => self.binding_meaning(start, name, binding),
            (Found::Items(items), _) => self.items_meaning(start, items, qualifier.is_none()),
        }?;
        self.note_meaning(name_at, &meaning);
        Ok(meaning)
    }

    pub(super) fn no_member<T>(&self, cx: Sema<'db>, ty: Type, name: Name) -> Res<T> {
        match ty.as_class().is_some_and(|class| cx.is_from_partial_library(class)) {
            true => cx.error(
                Code::UnsupportedLibrary,
                format!("the native compiler's own `{}` has no `{name}`", ty.unqualified()),
            ),
            false => cx.error(Code::TypeUndeclared, format!("`{}` has no member `{name}`", ty.unqualified())),
        }
    }

    fn binding_meaning(&mut self, start: usize, name: Name, binding: Binding) -> Res<Meaning> {
        let is_dependent = match binding {
            Binding::Local { id, .. } | Binding::Constant { id: Some(id), .. } => {
                self.body.dependent_locals.contains(&id)
            }
            Binding::Namespace(_) => false,
            _ => true,
        };
        self.dependent_uses += u32::from(is_dependent);
        match binding {
            Binding::Pack(pack) => match self.packs.element(&pack) {
                Some(element) => self.binding_meaning(start, name, element),
                None => Ok(Meaning::Dependent(Term::unknown())),
            },
            Binding::NoTypes => Ok(Meaning::Type(self.packs.no_type())),
            Binding::Arg(Arg::Type(ty)) | Binding::Type(ty) => Ok(Meaning::Type(ty)),
            Binding::Arg(template @ Arg::Template(_)) => self.template_meaning(start, template),
            Binding::Arg(template @ Arg::Term(_)) if self.is_template_template_param(name) => {
                self.template_meaning(start, template)
            }
            Binding::Items(items) => self.items_meaning(start, items.to_vec(), true),
            Binding::Namespace(namespace) => Ok(Meaning::Namespace(namespace)),
            _ => self
                .binding_value(self.since(start), name, binding)
                .map(|(value, declared)| Meaning::Value(value, declared)),
        }
    }

    fn is_template_template_param(&self, name: Name) -> bool {
        self.decl.params().iter().any(|param| param.name == name && param.kind == crate::outline::ParamKind::Template)
    }

    /// The expression for a bound variable or constant, and its declared type.
    pub(super) fn binding_value(&mut self, cx: Sema<'db>, name: Name, binding: Binding) -> Res<(Expr, Type)> {
        Ok(match binding {
            Binding::Arg(arg) => cx.arg_value(arg).map(|value| (value.clone(), value.ty))?,
            Binding::Local { id, ty, offset } => {
                // Two references may be one object, which a constant expression would take for two.
                let is_object =
                    ty.is_class() || ty.as_array().is_some() || cx.is_empty_class(ty.referent()).unwrap_or(false);
                self.runtime_uses += u32::from(!is_object);
                let whole = cx.lvalue(ExprKind::Local(id), self.body.locals[id.0 as usize].ty.referent());
                (if whole.ty == ty.referent() { whole } else { cx.part(whole, offset, ty) }, ty)
            }
            Binding::Constant { id, ty, value } => {
                let storage = id.map(|id| cx.lvalue(ExprKind::Local(id), ty));
                (cx.lvalue(ExprKind::Constant { value, storage }, ty), ty)
            }
            Binding::Static { global, ty } => (cx.lvalue(ExprKind::Static(global), ty), ty),
            Binding::Object(ty) => {
                self.runtime_uses += 1;
                (cx.deref(cx.prvalue(ExprKind::This, ty.pointer())), ty)
            }
            Binding::Capture { index, ty } => (self.captured(cx, name, index, ty)?, ty),
            Binding::Unavailable { ty, parameter } if ty.is_dependent() => {
                let op = parameter.map_or(TermOp::Unknown, |index| TermOp::FunctionParam { index, quals: ty.cv() });
                (cx.dependent(Term::leaf(op)), ty)
            }
            Binding::Unavailable { ty, .. } => (cx.lvalue(ExprKind::Unavailable(name), ty.referent()), ty),
            Binding::Failed(finding) => return Err(finding.as_ref().clone().into()),
            Binding::Type(_) | Binding::Items(_) | Binding::Namespace(_) | Binding::Pack(_) | Binding::NoTypes => {
                return cx.mismatch(format!("`{name}` is not a variable"));
            }
        })
    }

    fn template_meaning(&mut self, start: usize, template: Arg) -> Res<Meaning> {
        if !self.cursor.at("<") {
            return Ok(Meaning::Template(template));
        }
        let args = self.template_args()?;
        self.since(start).instantiate_type(template, args).map(Meaning::Type)
    }

    pub(super) fn items_meaning(&mut self, start: usize, items: Vec<Item>, unqualified: bool) -> Res<Meaning> {
        let (item, cx) = (items[0], self.since(start));
        let decl = cx.decl(item.decl);
        if unqualified && (item.args.is_some() || item.owner().is_some_and(Item::is_instantiated)) {
            self.dependent_uses += 1;
        }
        Ok(match decl.kind {
            DeclKind::Namespace(_) | DeclKind::NamespaceAlias => Meaning::Namespace(cx.namespace_of(item)?),
            DeclKind::Class | DeclKind::Alias if decl.is_template() && (item.args.is_none() || self.cursor.at("<")) => {
                return self.template_meaning(start, Arg::Template(item.template()));
            }
            DeclKind::Class => Meaning::Type(Type::of_class(item)),
            DeclKind::Enum => Meaning::Type(*cx.enum_type(item)?),
            DeclKind::Alias | DeclKind::Typedef => Meaning::Type(*cx.declared_type(item)?),
            DeclKind::Field => Meaning::Field(item),
            DeclKind::Enumerator { .. } => {
                self.enumerator(cx, item).map(|value| Meaning::Value(value.clone(), value.ty))?
            }
            DeclKind::Variable => self.variable_meaning(start, item)?,
            DeclKind::Function => {
                let has_templates = items.iter().any(|function| cx.decl(function.decl).is_template());
                let args = if has_templates && self.cursor.at("<") { Some(self.template_args()?) } else { None };
                let argument_dependent = unqualified && item.owner().is_none();
                let set = Overloads { name: item.name(), functions: items, args, object: None, argument_dependent };
                Meaning::Value(self.since(start).overloads(set), Type::VOID)
            }
            DeclKind::Concept => self.concept_meaning(start, item)?,
            _ => return cx.broken(item),
        })
    }

    /// `concept<arguments>` is a value, and `concept auto` a type. The outline has noted what that asks of a parameter.
    fn concept_meaning(&mut self, start: usize, concept: Item) -> Res<Meaning> {
        let written = if self.cursor.at("<") { Some(self.template_args()?) } else { None };
        let cx = self.since(start);
        let value = match written {
            _ if self.cursor.at("auto") || self.cursor.at("decltype") => return self.named_type().map(Meaning::Type),
            None => return cx.unsupported(format_args!("the concept `{concept}` in this place")),
            // nvcc mangles a concept without its namespace.
            Some(args) if args.iter().any(|arg| arg.is_dependent()) => {
                cx.dependent(Term::new(TermOp::Name(concept.name()), vec![Arg::Pack(args)]))
            }
            Some(args) => cx.boolean(*cx.satisfied(concept.with_args(*cx.complete_args(concept, args)?))?),
        };
        Ok(Meaning::Value(value, Type::BOOL))
    }

    fn enumerator(&self, cx: Sema<'db>, item: Item) -> Res<Expr> {
        let (value, own_type) = *cx.enumerator_value(item)?;
        match item.scope {
            // Inside its braces the enumeration is not complete, and its enumerators are plain integers.
            Scope::Enum(owner)
                if self.decl.id.parent != Parent::Member(owner.decl) && self.decl.id.parent != item.decl.parent =>
            {
                Ok(cx.integer(value, *cx.enum_type(owner)?))
            }
            _ => Ok(cx.integer(value, own_type.into())),
        }
    }

    fn variable_meaning(&mut self, start: usize, mut variable: Item) -> Res<Meaning> {
        if self.cx.decl(variable.decl).is_template() {
            let written = self.template_args()?;
            if written.iter().any(|arg| arg.is_dependent()) {
                let term = Term::new(TermOp::Variable, vec![Arg::Template(variable), Arg::Pack(written)]);
                return Ok(Meaning::Value(self.since(start).dependent(term), Term::unknown().into()));
            }
            variable = variable.with_args(*self.since(start).complete_args(variable, written)?);
        }
        let cx = self.since(start);
        let value = cx.variable(variable)?;
        self.runtime_uses += u32::from(matches!(*value.kind, ExprKind::RegisterVector(_)));
        Ok(Meaning::Value(value, *cx.variable_type(variable)?))
    }

    pub fn template_args(&mut self) -> Res<Args> {
        self.bracketed("<", ">", |parser| {
            let mut args = Vec::new();
            let mut more = !parser.cursor.at(">");
            while more {
                if parser.cursor.eat("__integer_pack") {
                    let count = parser.parenthesized(Self::assignment_expression)?;
                    parser.expect("...")?;
                    args.extend(parser.integer_pack(count)?);
                } else {
                    parser.expand_when(Self::template_arg, |parser, _, _| parser.cursor.eat("..."), &mut args)?;
                }
                more = parser.cursor.eat(",");
            }
            Ok(Intern::new(args))
        })
    }

    /// The numbers from zero up to `count`.
    fn integer_pack(&self, count: Expr) -> Res<Vec<Arg>> {
        const LONGEST: i128 = 1 << 16;
        if count.is_dependent() {
            return Ok(vec![Arg::Term(Term::unknown()).expansion()]);
        }
        let (ty, cx) = (count.ty.unqualified(), self.cx.at(count.site));
        match cx.integer_constant(count)? {
            count @ 0..=LONGEST => Ok((0..count).map(|value| Arg::Value(ty, value)).collect()),
            ..0 => cx.invalid("a sequence cannot have a negative length"),
            _ => cx.error(Code::UnsupportedLimit, format!("a sequence is longer than {LONGEST}")),
        }
    }

    pub fn template_arg(&mut self) -> Res<Arg> {
        let start = self.cursor.pos;
        let ends_argument = |word: &str| matches!(word, "," | ">" | "...");
        if let Some(end) = self.peek_type()? {
            let may_be_expression = matches!(self.cursor.nth(end - start), "(" | "{") || self.cursor.at("typename");
            if !may_be_expression {
                return self.type_id().map(Arg::Type);
            }
            let whole_type =
                |parser: &mut Self| Ok(Some(parser.type_id()?).filter(|_| ends_argument(parser.cursor.peek())));
            if let Some(ty) = self.attempt(whole_type) {
                return Ok(Arg::Type(ty));
            }
        } else if let Some(Peeked { meaning: Meaning::Template(template), tokens, .. }) = &self.peeked
            && tokens.start == start
        {
            let template = *template;
            return self.name(Wanted::Anything).map(|_| template);
        }
        let outer = std::mem::replace(&mut self.in_template_args, true);
        let value = self.conditional_expression();
        self.in_template_args = outer;
        self.since(start).as_arg(value?)
    }
}
