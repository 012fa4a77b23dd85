//! Names, qualified or not, with their template arguments.

use ptxlens_ir::names::NameKind;

use super::Walker;
use crate::lex::TokenKind;
use crate::model::Scope;
use crate::names::kinds::{is_function, is_value};
use crate::names::reading::{Holder, Role, Shape, Target};
use crate::outline::{DeclKind, Namespace, names};
use crate::sema::{Found, Wanted};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Sort {
    #[default]
    Unknown,
    Type,
    Function,
    Value,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Named {
    pub sort: Sort,
    pub shape: Shape,
}

impl Walker<'_> {
    pub(super) fn at_path(&self) -> bool {
        self.cursor.at_identifier() || matches!(self.cursor.peek(), "::" | "decltype" | "__typeof__" | "operator")
    }

    pub(super) fn path(&mut self, wanted: Wanted) -> Named {
        let global = self.cursor.eat("::").then_some(Holder::Namespace(Namespace::GLOBAL));
        self.path_from(global, wanted, usize::MAX)
    }

    /// Reads components until one is not followed by `::`, or the next would start at `limit`.
    pub(super) fn path_from(&mut self, mut holder: Option<Holder>, wanted: Wanted, limit: usize) -> Named {
        loop {
            let named = self.component(holder, wanted);
            if self.cursor.pos + 1 >= limit || !self.cursor.eat("::") {
                return named;
            }
            holder = Some(named.shape.members());
        }
    }

    fn component(&mut self, holder: Option<Holder>, mut wanted: Wanted) -> Named {
        if self.cursor.eat("decltype") || self.cursor.eat("__typeof__") {
            return Named { sort: Sort::Type, shape: self.group() };
        }
        if self.cursor.eat("operator") {
            self.cursor.operator_name();
            return Named::default();
        }
        let holder = if self.cursor.eat("~") { None } else { holder };
        let is_marked = self.cursor.eat("template");
        let at = self.cursor.pos;
        let Some(name) = self.cursor.eat_identifier() else { return Named::default() };
        if self.cursor.at("::") {
            wanted = Wanted::TypeOrNamespace;
        }
        let place = crate::names::scopes::Place { at: self.stands_at.unwrap_or(at), ..self.place() };
        let mut targets =
            holder.map_or_else(|| place.lookup(name, wanted), |holder| place.member(holder, name, wanted));
        if targets.is_empty() && wanted == Wanted::TypeOrNamespace && self.cursor.at("::") {
            // `object.Base::member`
            targets = holder
                .filter(|_| at > 0 && self.cursor.tokens[at - 1].text != "::")
                .map(|_| place.lookup(name, wanted))
                .unwrap_or_default();
        }
        let named = self.named(holder, &targets);
        let has_arguments = self.cursor.at("<")
            && (is_marked
                || targets.iter().any(|&target| self.is_template(target))
                || matches!(named.sort, Sort::Unknown | Sort::Type) && self.angles_close());
        self.note(at, holder.map_or(Role::Bare, Role::Member), targets);
        if has_arguments {
            self.template_arguments();
        }
        named
    }

    fn named(&self, holder: Option<Holder>, targets: &[Target]) -> Named {
        let Some(&first) = targets.first() else { return Named::default() };
        let place = self.place();
        let kind = match first {
            Target::Local(class, at) if class != self.decl => {
                let decl = self.cx.decl(class);
                let param = decl.templates.iter().flatten().rfind(|param| param.start <= at);
                let is_constant = param.is_some_and(|param| param.kind == crate::outline::ParamKind::Value);
                if is_constant { NameKind::ConstantParameter } else { NameKind::TypeParameter }
            }
            Target::Local(..) => place.local(first).map_or(NameKind::Variable, |local| local.kind),
            Target::Decl(id) if self.cx.decl(id).kind == DeclKind::Function => NameKind::Function,
            _ => self.cx.kind_of(first),
        };
        let sort = match kind {
            _ if is_function(kind) => Sort::Function,
            _ if is_value(kind) => Sort::Value,
            _ => Sort::Type,
        };
        // The result of a call matters only if a member follows, and a built-in may have dozens of overloads.
        if sort == Sort::Function && targets.len() > 2 {
            return Named { sort, shape: Shape::default() };
        }
        let mut shapes = targets.iter().map(|&target| place.shape_of(target));
        let written = shapes.next().filter(|&shape| shapes.all(|other| other == shape));
        Named { sort, shape: self.instance_shape(holder, first).or(written).unwrap_or_default() }
    }

    /// The type of a member of a class whose template arguments are known.
    fn instance_shape(&self, holder: Option<Holder>, member: Target) -> Option<Shape> {
        let (Some(Holder::Instance(class)), Target::Decl(id)) = (holder, member) else { return None };
        let Found::Items(items) = self.cx.member_lookup(class, id.name, Wanted::Anything, true).ok()? else {
            return None;
        };
        let ty = match (self.cx.decl(id).kind, items[0].scope) {
            (DeclKind::Field | DeclKind::Alias | DeclKind::Typedef, Scope::Class(_)) => {
                *self.cx.declared_type(items[0]).ok()?
            }
            (DeclKind::Function, _) => self.cx.signature(items[0]).ok()?.ty.result,
            _ => return None,
        };
        Some(ty.into())
    }

    /// The result of the class's operator, such as `[]`.
    pub(super) fn operator_shape(&self, object: Shape, operator: &str) -> Shape {
        if object.depth > 0 {
            return if operator == "()" { Shape::default() } else { object.element() };
        }
        let targets = self.place().member(object.holder, names::operator(operator), Wanted::Anything);
        let shape = self.named(Some(object.holder), &targets).shape;
        if operator == "->" { shape.element() } else { shape }
    }

    fn is_template(&self, target: Target) -> bool {
        matches!(target, Target::Decl(id) if self.cx.decl(id).is_template())
    }

    /// Whether the `<` after a name that nothing declares looks like the start of template arguments.
    fn angles_close(&self) -> bool {
        const LONGEST: usize = 256;
        let (mut ahead, mut depth) = (self.cursor, 0);
        while ahead.pos < self.cursor.pos + LONGEST {
            match ahead.peek() {
                "<" => depth += 1,
                ">" => depth -= 1,
                ";" | ")" | "]" | "{" | "}" | "&&" | "||" | "?" | "" => return false,
                _ => {}
            }
            ahead.skip();
            if depth == 0 {
                return ahead.kind() != TokenKind::Number;
            }
        }
        false
    }

    pub(super) fn template_arguments(&mut self) {
        self.cursor.bump();
        self.nested(|walker| {
            while !walker.cursor.eat(">") && !walker.at_closer() && !walker.at_statement_keyword() {
                walker.advancing(|walker| _ = walker.expression(&[">"]));
            }
        });
    }

    /// Runs `rule`, and passes over a token if it takes none.
    pub(super) fn advancing(&mut self, rule: impl FnOnce(&mut Self)) {
        let before = self.cursor.pos;
        rule(self);
        if self.cursor.pos == before {
            self.cursor.bump();
        }
    }
}
