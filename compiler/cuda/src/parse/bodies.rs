//! Function bodies as a whole: parameters, member initialisers and the result type.

use std::ops::Range;

use ptxlens_source::{Finding, Name, Site};

use super::Parser;
use super::names::Meaning;
use super::packs::Expandable;
use crate::model::{Binding, Body, Expr, ExprKind, Item, Local, LocalId, Quals, Stmt, TermOp, Type};
use crate::outline::{DeclKind, Flags, all_tokens, names};
use crate::sema::{Definition, Found, Res, Sema, Wanted};

/// What reading host code found, and what it could not read.
#[derive(Default)]
pub struct HostReading {
    pub statements: Vec<Stmt>,
    pub locals: Vec<Local>,
    pub unread: Vec<Range<usize>>,
    /// The device variables that are named there, each with its token and the tokens that were passed over with it.
    pub unread_variables: Vec<(Item, usize, Range<usize>)>,
    /// Names and launches that were resolved, even if the statement around them was not.
    pub resolved: Vec<Range<usize>>,
    pub closures: Vec<(Item, Range<usize>)>,
    /// The variables whose construction could not be read, each with the token of its name.
    pub unmade: Vec<(Type, usize)>,
    /// Each local variable, with the tokens of its declaration.
    pub variables: Vec<(Name, Type, Range<usize>)>,
    /// What the name at each token turned out to be, if an editor asked.
    pub facts: Option<Vec<(usize, super::Fact)>>,
}

#[derive(Default)]
pub(super) enum ResultType {
    #[default]
    None,
    Known(Type),
    /// Only the first `return` is wanted, to replace the `auto` in this type.
    Deducing(Type),
    Deduced(Res<Type>),
}

#[derive(Default)]
pub(super) struct Switch {
    pub ty: Option<Type>,
    pub cases: Vec<i128>,
    pub has_default: bool,
}

#[derive(Default)]
pub(super) struct BodyState {
    pub function: Option<Item>,
    /// The type of the closure whose call operator this is.
    pub closure: Option<Type>,
    pub result: ResultType,
    pub locals: Vec<Local>,
    /// Those declared with a template parameter.
    pub dependent_locals: Vec<LocalId>,
    pub statics: Vec<Name>,
    pub switches: Vec<Switch>,
    pub labels: Vec<Name>,
    pub gotos: Vec<(Name, Site)>,
    pub findings: Vec<Finding>,
    pub host: Option<HostReading>,
}

impl Expandable for (Item, Expr) {
    fn unexpanded(self, _: &Parser<'_>) -> Self {
        self
    }
}

impl<'db> Parser<'db> {
    pub fn of_body(cx: Sema<'db>, function: Item, definition: &Definition) -> Self {
        let mut parser = Self::new(cx, cx.decl(definition.decl), definition.scope);
        parser.cursor.tokens = all_tokens(cx.db, cx.unit, definition.decl);
        parser.body.function = Some(function);
        parser
    }

    /// The typed body, which may be compiled only if there are no findings.
    pub fn body(mut self, result: Type) -> (Body, Vec<Finding>) {
        self.body.result = ResultType::Known(result);
        let (params, statements) = self.whole_function().unwrap_or_else(|failure| {
            self.report(&failure, self.decl.name_at);
            Default::default()
        });
        for (label, site) in std::mem::take(&mut self.body.gotos) {
            if !self.body.labels.contains(&label) && self.body.findings.is_empty() {
                let message = format!("the label `{label}` is not defined");
                self.body.findings.push(Finding::new(ptxlens_source::Code::TypeUndeclared, site, message));
            }
        }
        (Body { locals: self.body.locals, params, statements }, self.body.findings)
    }

    pub fn first_returned_type(mut self) -> Res<Type> {
        let Some(function) = self.body.function else { return Ok(Type::VOID) };
        let declared = self.cx.signature(function)?.ty.result;
        self.body.result = ResultType::Deducing(declared);
        let returns_value = self.cursor.tokens.windows(2).any(|pair| pair[0].text == "return" && pair[1].text != ";");
        let outcome = if returns_value { self.whole_function().map(drop) } else { Ok(()) };
        match self.body.result {
            ResultType::Deduced(ty) => ty,
            // A statement that failed may have held the `return`.
            _ => outcome.and_then(|()| {
                self.body.findings.into_iter().next().map_or(Ok(Type::VOID), |finding| Err(finding.into()))
            }),
        }
    }

    /// Reads a host function, passing over whatever cannot be understood.
    pub fn host_reading(mut self) -> HostReading {
        self.body.host.get_or_insert_default();
        let result = self
            .body
            .function
            .and_then(|function| self.cx.signature(function).ok())
            .map(|signature| signature.ty.result);
        self.body.result = result.filter(|result| !result.is_dependent()).map_or(ResultType::None, ResultType::Known);
        let outcome = self.whole_function();
        let mut reading = self.body.host.unwrap_or_default();
        reading.locals = self.body.locals;
        match outcome {
            Ok((_, statements)) => reading.statements.extend(statements),
            Err(_) => reading.unread.push(0..self.cursor.tokens.len()),
        }
        reading
    }

    pub(super) fn note_unread(&mut self, start: usize) {
        let tokens = start..self.cursor.pos;
        let Some(mut host) = self.body.host.take() else { return };
        let device_names = crate::host_memory::device_variable_names(self.cx.db, self.cx.unit);
        for at in tokens.clone().filter(|&at| at > 0 && device_names.contains(&self.cursor.tokens[at].text)) {
            if !matches!(self.cursor.tokens[at - 1].text.as_str(), "." | "->" | "::")
                && let Ok(Found::Items(items)) = self.lookup(self.cursor.tokens[at].text, Wanted::Anything)
                && self.cx.decl(items[0].decl).kind == DeclKind::Variable
            {
                host.unread_variables.push((items[0], at, tokens.clone()));
            }
        }
        host.unread.push(tokens);
        self.body.host = Some(host);
    }

    pub(super) fn note_resolved(&mut self, tokens: Range<usize>, expr: &Expr) {
        if let Some(host) = &mut self.body.host {
            host.resolved.push(tokens);
            host.statements.push(Stmt::Expr(expr.clone()));
        }
    }

    pub(super) fn note_closure(&mut self, closure: Item, tokens: Range<usize>) {
        self.body.host.iter_mut().for_each(|host| host.closures.push((closure, tokens.clone())));
    }

    pub(super) fn add_local(&mut self, name: Name, ty: Type) -> LocalId {
        let before = &self.cursor.tokens[..self.cursor.pos.min(self.cursor.tokens.len())];
        let at = (name != names::anonymous()).then(|| before.iter().rposition(|token| token.text == name)).flatten();
        let site = at.map_or_else(|| self.site(self.cursor.pos), |at| self.decl.site(at, at + 1));
        self.body.locals.push(Local { name, site, ty, align: 1, grid_constant: false });
        LocalId(self.body.locals.len() as u32 - 1)
    }

    /// Gives the number of parameters, and the statements.
    fn whole_function(&mut self) -> Res<(usize, Vec<Stmt>)> {
        // The head is read as outside any function, so that it means what it does in the signature.
        let function = self.body.function.take().expect("only `of_body` parsers read bodies");
        let declarator = self.function_declarator();
        self.body.function = Some(function);
        let declarator = declarator?;
        let class = function.owner().filter(|_| self.cx.has_object(function));
        let quals = declarator.ty.as_function().map_or(Quals::empty(), |ty| ty.quals);
        let object = class.map(|class| Type::of_class(class).qualified(quals));
        if self.decl.is(Flags::LAMBDA) {
            self.body.closure = object;
        } else if let Some(object) = object {
            self.bindings.push((names::this(), Binding::Object(object)));
        }
        for group in &declarator.parameters {
            let mut next = self.body.locals.len() as u32;
            for parameter in &group.parameters {
                let id = self.add_local(parameter.name, parameter.ty);
                self.body.locals[id.0 as usize].grid_constant = parameter.flags.contains(Flags::GRID_CONSTANT);
                self.body.host.iter_mut().for_each(|host| host.variables.push((parameter.name, parameter.ty, 0..0)));
                self.body.dependent_locals.extend((group.is_pack || parameter.is_dependent).then_some(id));
            }
            self.bind_group(group, |parameter| {
                next += 1;
                Binding::Local { id: LocalId(next - 1), ty: parameter.ty, offset: 0 }
            });
        }
        let params = self.body.locals.len();
        self.cursor.pos = self.decl.head.len();
        if self.cursor.at("try") {
            return self.here().unsupported("exceptions");
        }
        let mut statements = Vec::new();
        if let Some(class) = class {
            self.cx.at(self.decl.name_site()).class_assertions(class)?;
            if function.name() == names::constructor() {
                statements.push(self.member_initializers(class)?);
            }
        }
        if !self.decl.is(Flags::DEFAULTED) {
            self.expect("{")?;
            statements.extend(self.statements());
        }
        Ok((params, statements))
    }

    fn member_initializers(&mut self, class: Item) -> Res<Stmt> {
        let given = if self.cursor.eat(":") {
            self.expanded_list("{", |parser| parser.member_initializer(class))?
        } else {
            Vec::new()
        };
        let cx = self.cx.at(self.decl.name_site());
        let init = match &given[..] {
            [(target, delegation)] if *target == class => delegation.clone(),
            _ => cx.initialize_members(class, &given)?,
        };
        let pointer = cx.prvalue(ExprKind::This, Type::of_class(class).pointer());
        Ok(Stmt::Expr(cx.discard(cx.prvalue(ExprKind::Emplace { pointer, init }, Type::of_class(class).pointer()))?))
    }

    /// The field or base, and its initialisation.
    fn member_initializer(&mut self, class: Item) -> Res<(Item, Expr)> {
        let (start, cx) = (self.cursor.pos, self.here());
        // A parameter of the same name does not hide the field here.
        let own =
            cx.own_members(class, self.cursor.tokens.get(start).map_or(names::anonymous(), |token| token.text))?;
        let (target, ty) = match own.first().filter(|member| cx.decl(member.decl).kind == DeclKind::Field) {
            Some(&field) => {
                self.cursor.bump();
                (field, *cx.declared_type(field)?)
            }
            None => match self.name(Wanted::TypeOrNamespace)? {
                Meaning::Type(ty)
                    if let Some(base) = ty.as_class()
                        && cx.base_distance(class, base)?.is_some_and(|distance| distance <= 1) =>
                {
                    (base, ty)
                }
                Meaning::Dependent(term) if term.op == TermOp::Unknown => (class, term.into()),
                _ => return self.since(start).mismatch(format!("this is not a field or a direct base of `{class}`")),
            },
        };
        if !matches!(self.cursor.peek(), "(" | "{") {
            return self.expected("`(` or `{`");
        }
        Ok((target, self.initialization(ty, start)?.1))
    }

    pub(super) fn return_statement(&mut self) -> Res<Stmt> {
        let start = self.cursor.pos;
        self.cursor.bump();
        let value = match self.cursor.peek() {
            ";" => Ok(None),
            "{" => self.initializer_clause().map(Some),
            _ => self.expression().map(Some),
        };
        let cx = self.since(start);
        if let ResultType::Deducing(declared) = self.body.result {
            let deduced = value.and_then(|value| match value {
                None => Ok(Type::VOID),
                Some(value) if declared.placeholder() == Some(TermOp::DecltypeAuto) => {
                    self.declared_type_of(start + 1, value)
                }
                Some(value) if value.ty.is_void() && value.as_list().is_none() && value.as_overloads().is_none() => {
                    Ok(Type::VOID)
                }
                Some(value) => cx.deduce_placeholder(declared, &value),
            });
            (self.body.result, self.cursor.pos) = (ResultType::Deduced(deduced), self.cursor.tokens.len());
            return Ok(Stmt::Block(Vec::new()));
        }
        let value = match (value?, &self.body.result) {
            (Some(value), &ResultType::Known(result)) if !result.is_void() => Some(self.returned_value(value, result)?),
            (Some(value), ResultType::Known(_)) if !value.ty.is_void() => {
                return cx.mismatch("a `void` function cannot return a value");
            }
            (Some(value), _) => Some(cx.discard(value)?),
            (None, _) => None,
        };
        self.expect(";")?;
        Ok(Stmt::Return(value, cx.site))
    }

    /// A local that is returned is moved if it can be.
    fn returned_value(&self, value: Expr, result: Type) -> Res<Expr> {
        let cx = self.cx.at(value.site);
        if let ExprKind::Local(id) = *value.kind
            && result.is_class()
            && self.body.locals[id.0 as usize].ty.is_class()
            && let Ok(moved) = cx.convert(Expr { category: crate::model::Category::Xvalue, ..value.clone() }, result)
        {
            return Ok(moved);
        }
        cx.convert(value, result)
    }

    /// A using-declaration, using-directive or alias in a block.
    pub(super) fn local_using(&mut self) -> Res<()> {
        self.cursor.bump();
        let (name, binding) = if self.cursor.eat("namespace") {
            match self.namespace_name() {
                Ok(namespace) => (names::using_directive(), Binding::Namespace(namespace)),
                Err(failure) if failure.code.is_unsupported() => {
                    self.skip_statement();
                    return Ok(());
                }
                Err(failure) => return Err(failure),
            }
        } else if self.cursor.eat("enum") {
            let crate::model::Kind::Enum { item, .. } = self.type_name(Wanted::TypeOrNamespace)?.kind else {
                return self.expected("an enumeration");
            };
            for &member in &self.cx.decl(self.cx.definition(item)?.decl).members {
                self.bindings.push((
                    member.name,
                    Binding::Items(vec![Item::new(member, crate::model::Scope::Enum(item))].into()),
                ));
            }
            return self.expect(";");
        } else if self.cursor.nth(1) == "=" {
            let name = self.identifier()?;
            self.cursor.bump();
            (name, Binding::Type(self.type_id()?))
        } else {
            self.cursor.eat("typename");
            let rest = &self.cursor.tokens[self.cursor.pos..];
            let statement = &rest[..rest.iter().position(|token| token.text == ";").unwrap_or(0)];
            let name_at =
                self.cursor.pos + statement.iter().rposition(|token| token.text == "::").map_or(0, |colons| colons + 1);
            let Found::Items(mut items) = self.used_member(name_at)? else { return self.expected("a declared name") };
            let name = items[0].name();
            if let Some(&(_, Binding::Items(earlier))) =
                self.bindings[self.block_start..].iter().rfind(|(bound, _)| *bound == name)
            {
                items.extend(earlier.iter());
            }
            (name, Binding::Items(items.into()))
        };
        self.bindings.push((name, binding));
        self.expect(";")
    }
}
