//! Declaration specifiers: the type, and what else is said before a declarator.

use internment::Intern;
use ptxlens_source::Code;

use super::Parser;
use super::names::Meaning;
use crate::lex::TokenKind;
use crate::model::{Arg, Binding, Expr, Int, Item, Kind, Quals, Scope, Term, TermOp, Type};
use crate::outline::cursor::{is_type_keyword, specifier_flag};
use crate::outline::{Attributes, DeclKind, Flags, Valued, names};
use crate::sema::{Found, Res, Wanted};

pub(super) struct Specifiers {
    pub ty: Type,
    pub attributes: Attributes,
}

impl<'db> Parser<'db> {
    pub(super) fn qualifiers(&mut self) -> Quals {
        let mut quals = Quals::empty();
        loop {
            quals |= match self.cursor.peek() {
                "const" => Quals::CONST,
                "volatile" => Quals::VOLATILE,
                "__restrict__" => Quals::RESTRICT,
                _ => return quals,
            };
            self.cursor.bump();
        }
    }

    pub(super) fn specifiers(&mut self) -> Res<Specifiers> {
        let start = self.cursor.pos;
        let (mut attributes, mut quals) = (Attributes::default(), Quals::empty());
        let (mut keywords, mut named) = (Vec::new(), None);
        // A constructor has no type before its name.
        let is_typeless =
            start == self.decl.start && self.decl.kind == DeclKind::Function && self.decl.id.name.starts_with('<');
        loop {
            let before = self.cursor.pos;
            self.cursor.attributes(&mut attributes);
            quals |= self.qualifiers();
            let word = self.cursor.peek();
            if word == "explicit" && self.cursor.nth(1) == "(" {
                return self.here().unsupported("`explicit` with a condition");
            } else if let Some(flag) = specifier_flag(word) {
                attributes.flags |= flag;
                self.cursor.pos += 1 + usize::from(self.cursor.nth_kind(1) == TokenKind::String);
            } else if is_type_keyword(word) && word != "auto" {
                keywords.push(self.cursor.bump());
            } else if self.cursor.pos > before {
            } else if is_typeless {
                named = Some(Type::VOID);
                break;
            } else if named.is_none() && keywords.is_empty() {
                named = Some(self.named_type()?);
            } else {
                break;
            }
        }
        let ty = match named {
            Some(ty) if keywords.is_empty() => ty,
            _ => self
                .fundamental_type(&mut keywords)
                .filter(|_| named.is_none())
                .ok_or_else(|| self.since(start).failure(Code::SyntaxUnexpected, "these words do not make a type"))?,
        };
        Ok(Specifiers { ty: ty.qualified(quals), attributes })
    }

    pub(super) fn fundamental_type(&self, keywords: &mut Vec<&str>) -> Option<Type> {
        let mut count = |word: &str| {
            let before = keywords.len();
            keywords.retain(|keyword| *keyword != word);
            before - keywords.len()
        };
        let (signed, unsigned, longs) = (count("signed") > 0, count("unsigned") > 0, count("long"));
        let int = match (&keywords[..], longs) {
            (["void"], 0) => return Some(Type::VOID),
            (["float"], 0) => return Some(Type::FLOAT),
            (["double"], 0) => return Some(Type::DOUBLE),
            (["double"], 1) => return Some(Kind::LongDouble.into()),
            (["bool"], 0) => Int::Bool,
            (["char16_t"], 0) => Int::Char16,
            (["char32_t"], 0) => Int::Char32,
            (["wchar_t"], 0) if self.cx.is_windows() => Int::WChar16,
            (["wchar_t"], 0) => Int::WChar32,
            (["char"], 0) if unsigned => Int::UChar,
            (["char"], 0) if signed => Int::SChar,
            (["char"], 0) => Int::Char,
            (["short"] | ["short", "int"] | ["int", "short"], 0) if unsigned => Int::UShort,
            (["short"] | ["short", "int"] | ["int", "short"], 0) => Int::Short,
            (["__int128"], 0) => Int::Int128,
            ([] | ["int"], 0) => Int::Signed,
            ([] | ["int"], 1) => self.cx.long(),
            ([] | ["int"], 2) => Int::LongLong,
            _ => return None,
        };
        Some(if unsigned { int.to_unsigned() } else { int }.into())
    }

    /// A type that is not made of keywords alone.
    pub(super) fn named_type(&mut self) -> Res<Type> {
        let start = self.cursor.pos;
        match self.cursor.peek() {
            "auto" => {
                self.cursor.bump();
                if self.decl.params().iter().all(|param| param.start != start) {
                    return Ok(Term::leaf(TermOp::Auto).into());
                }
                self.dependent_uses += 1;
                match self.lookup(names::invented(start), Wanted::Anything)? {
                    Found::Binding(Binding::Arg(Arg::Type(ty))) => Ok(ty),
                    Found::Binding(Binding::Pack(pack)) => match self.packs.element(&pack) {
                        Some(Binding::Arg(Arg::Type(ty))) => Ok(ty),
                        _ => Ok(Term::unknown().into()),
                    },
                    Found::Binding(Binding::NoTypes) => Ok(self.packs.no_type()),
                    _ => Ok(Term::leaf(TermOp::Auto).into()),
                }
            }
            "struct" | "class" | "union" | "enum" => self.tagged_type(),
            "__typeof__" => {
                self.cursor.bump();
                self.type_or_expression().map(|operand| operand.unwrap_or_else(|expr| expr.ty))
            }
            "__underlying_type" => {
                self.cursor.bump();
                let ty = self.parenthesized(Self::type_id)?;
                match ty.as_int() {
                    _ if ty.is_dependent() => Ok(Term::unknown().into()),
                    Some(int) if ty.is_enum() => Ok(int.into()),
                    _ => self.since(start).mismatch(format!("`{ty}` is not an enumeration")),
                }
            }
            _ => {
                self.cursor.eat("typename");
                self.type_name(Wanted::Anything)
            }
        }
    }

    pub(super) fn type_name(&mut self, wanted: Wanted) -> Res<Type> {
        let start = self.cursor.pos;
        if !self.at_name() {
            return self.expected("a type");
        }
        match self.name(wanted)? {
            Meaning::Type(ty) => Ok(ty),
            Meaning::Dependent(term) => Ok(term.into()),
            Meaning::Undeclared(name, namespace) => self.since(start).undeclared(name, namespace),
            Meaning::Template(template)
                if self.cursor.at_identifier() && matches!(self.cursor.nth(1), "(" | "{" | "=") =>
            {
                Ok(Term::new(TermOp::Deduced, vec![template]).into())
            }
            Meaning::Template(template) => {
                self.since(start).error(Code::TypeTemplate, format!("`{template}` needs template arguments"))
            }
            _ => self.since(start).mismatch("this is not a type"),
        }
    }

    /// `struct name`, or a definition, which the outline has already read.
    fn tagged_type(&mut self) -> Res<Type> {
        let start = self.cursor.pos;
        let mut after = self.cursor;
        after.bump();
        let _ = after.eat("class") || after.eat("struct");
        after.skip_attributes();
        let name_at = after.pos;
        after.eat_identifier();
        after.eat("final");
        let defines =
            after.at("{") || after.at(":") && (self.decl.defined_type.is_some() || self.body.function.is_some());
        if !defines {
            self.cursor.pos = name_at;
            return self.type_name(Wanted::TypeOrNamespace);
        }
        let item = match self.decl.defined_type.filter(|_| start < self.decl.head.len() && self.body.function.is_none())
        {
            Some(defined) => {
                while !after.at_end() && after.previous() != "}" {
                    after.skip();
                }
                // Attributes after the braces are the type's, and the outline gave them to it.
                while after.at_type_attribute() {
                    after.bump();
                    after.skip();
                }
                self.cursor = after;
                let mut scope = self.scope;
                while let (Scope::Frame(frame), crate::outline::Parent::Namespace(_)) = (scope, defined.parent) {
                    scope = frame.parent;
                }
                self.cx.first_declared(Item::new(defined, scope))
            }
            None => self.local_type()?,
        };
        match self.cx.decl(item.decl).kind {
            DeclKind::Enum => self.since(start).enum_type(item).copied(),
            DeclKind::Class => Ok(Type::of_class(item)),
            _ => self.since(start).broken(item),
        }
    }

    /// Declares the class or enumeration that is defined at the cursor, inside a function.
    fn local_type(&mut self) -> Res<Item> {
        let (id, end) = self.local_declaration()?;
        let item = Item::new(id, self.frozen_scope(self.cursor.pos..end, Vec::new(), Vec::new())?);
        self.cursor.pos = end;
        let decl = self.cx.decl(id);
        let enumerators = decl.members.iter().filter(|_| decl.kind == DeclKind::Enum && !decl.is(Flags::SCOPED));
        for declared in enumerators.map(|&member| Item::new(member, Scope::Enum(item))).chain([item]) {
            self.bindings.push((declared.name(), Binding::Items(Intern::new(vec![declared]))));
        }
        Ok(item)
    }

    pub(super) fn decltype(&mut self) -> Res<Type> {
        self.cursor.bump();
        self.parenthesized(|parser| {
            if parser.cursor.at("auto") && parser.cursor.nth(1) == ")" {
                parser.cursor.bump();
                return Ok(Term::leaf(TermOp::DecltypeAuto).into());
            }
            let start = parser.cursor.pos;
            let expr = parser.unevaluated(Self::expression)?;
            parser.declared_type_of(start, expr)
        })
    }

    /// `decltype` of the expression that was just read from `start`.
    pub(super) fn declared_type_of(&self, start: usize, expr: Expr) -> Res<Type> {
        let entity = self.last_entity.as_ref().filter(|(tokens, _)| *tokens == (start..self.cursor.pos));
        let cx = self.since(start);
        match entity {
            _ if expr.is_dependent() => {
                Ok(Term::new(TermOp::Decltype { entity: entity.is_some() }, vec![cx.as_term_operand(&expr)]).into())
            }
            Some(_) if expr.as_overloads().is_some() => Ok(cx.settle(expr)?.ty),
            Some(&(_, declared)) => Ok(declared),
            None => Ok(cx.reference_type(&cx.settle(expr)?)),
        }
    }

    pub(super) fn unevaluated<T>(&mut self, rule: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let runtime_uses = self.runtime_uses;
        let outcome = rule(self);
        self.runtime_uses = runtime_uses;
        outcome
    }

    /// A parenthesised type, or else an unevaluated expression.
    pub(super) fn type_or_expression(&mut self) -> Res<Result<Type, Expr>> {
        match self.parenthesized_type()? {
            Some(ty) => Ok(Ok(ty)),
            None => {
                self.unevaluated(Self::cast_expression).and_then(|expr| self.cx.at(expr.site).settle(expr)).map(Err)
            }
        }
    }

    /// `( type )`, if that is what the cursor is at.
    pub(super) fn parenthesized_type(&mut self) -> Res<Option<Type>> {
        let start = self.cursor.pos;
        let end = if self.cursor.at("(") { self.at_position(start + 1, Self::peek_type)? } else { None };
        match end.map(|end| self.cursor.nth(end - start)) {
            None | Some("{") => Ok(None),
            Some(next) if next == "(" || self.cursor.nth(1) == "typename" => Ok(self.attempt(|parser| {
                Ok(Some(parser.parenthesized(Self::type_id)?).filter(|ty| ty.as_function().is_none()))
            })),
            Some(_) => self.parenthesized(Self::type_id).map(Some),
        }
    }

    /// The strictest alignment that the attributes ask for, or 1.
    pub fn alignment(&mut self, attributes: &Attributes) -> Res<u32> {
        let mut strictest = 1;
        for position in attributes.positions(Valued::Aligned) {
            let asked = self.at_position(position, |parser| match parser.parenthesized_type()? {
                Some(ty) => parser.since(position).align_of(ty).map(i128::from),
                None => parser.parenthesized(Self::integer_constant),
            })?;
            match u32::try_from(asked) {
                Ok(bytes) if bytes == 0 || bytes.is_power_of_two() => strictest = strictest.max(bytes),
                _ => {
                    return self
                        .cx
                        .at(self.decl.site(position, position + 2))
                        .invalid("an alignment must be a power of two");
                }
            }
        }
        Ok(strictest)
    }
}
