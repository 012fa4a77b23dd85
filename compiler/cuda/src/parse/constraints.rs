//! Constraints: a `requires` clause, a concept before a parameter, or a concept's definition.
//!
//! Each operand of `&&` and `||` is substituted by itself and only if it is needed, so the operands are found before any is read.

use std::ops::Range;

use internment::Intern;
use ptxlens_source::Code;

use super::Parser;
use crate::lex::TokenKind;
use crate::model::{Arg, Binding, Item, Type};
use crate::outline::{self, DeclKind, names};
use crate::sema::{Found, Res, Wanted, softly};

pub enum Constraint {
    All(Vec<Constraint>),
    Any(Vec<Constraint>),
    /// With its arguments, if they could be substituted.
    Concept(Res<Item>),
    /// Any other expression.
    Atom(Range<usize>),
}

impl Parser<'_> {
    /// What a template header asks of its parameters, which have `args`.
    pub fn header_constraint(&mut self, header: usize, args: &[Arg]) -> Constraint {
        let mut parts = Vec::new();
        for (param, &arg) in self.decl.templates[header].iter().zip(args) {
            let Some(position) = param.concept else { continue };
            for element in crate::model::flatten(&[arg]) {
                let subject = match element.pattern().unwrap_or(element) {
                    Arg::Value(ty, _) | Arg::Address(ty, _) => Arg::Type(ty),
                    Arg::Term(term) => Arg::Type(term.into()),
                    other => other,
                };
                parts.push(Constraint::Concept(self.at_position(position, |parser| parser.concept(Some(subject)))));
            }
        }
        parts.extend(self.clause(Some(header)));
        Constraint::All(parts)
    }

    /// The clause after a function's parameters, which stay in scope for it.
    pub fn trailing_constraint(&mut self) -> Res<Option<Constraint>> {
        if self.decl.clauses.iter().all(|clause| clause.header.is_some()) {
            return Ok(None);
        }
        let declarator = self.function_declarator()?;
        for (index, group) in (0..).zip(&declarator.parameters) {
            self.bind_group(group, |parameter| Binding::Unavailable { ty: parameter.ty, parameter: Some(index) });
        }
        if let crate::model::Scope::Class(class) = self.scope {
            self.bindings.push((names::this(), Binding::Unavailable { ty: Type::of_class(class), parameter: None }));
        }
        Ok(self.clause(None))
    }

    /// What follows `concept name =`.
    pub fn concept_definition(&mut self) -> Constraint {
        self.constraint(self.decl.start + 3..self.decl.head.len() - 1)
    }

    fn clause(&mut self, header: Option<usize>) -> Option<Constraint> {
        let clause = self.decl.clauses.iter().find(|clause| clause.header == header)?;
        Some(self.constraint(clause.tokens.clone()))
    }

    pub(super) fn constraint(&mut self, tokens: Range<usize>) -> Constraint {
        let mut cursor = self.cursor;
        cursor.pos = tokens.start;
        let outside = self.outside_brackets(tokens.clone());
        let text = |at: usize| cursor.tokens[at].text.as_str();
        let is_fold =
            outside.iter().any(|&at| text(at) == "..." && at > tokens.start && matches!(text(at - 1), "&&" | "||"));
        if is_fold || outside.iter().any(|&at| matches!(text(at), "?" | ",")) {
            return Constraint::Atom(tokens);
        }
        for operator in ["||", "&&"] {
            let ends: Vec<_> = outside.iter().copied().filter(|&at| text(at) == operator).chain([tokens.end]).collect();
            if ends.len() > 1 {
                let starts = std::iter::once(tokens.start).chain(ends.iter().map(|end| end + 1));
                let parts = starts.zip(&ends).map(|(start, &end)| self.constraint(start..end)).collect();
                return if operator == "||" { Constraint::Any(parts) } else { Constraint::All(parts) };
            }
        }
        match outside[..] {
            [_] if cursor.at("(") && cursor.nth(1) != "..." && tokens.len() > 2 => {
                match crate::with_stack(|| self.constraint(tokens.start + 1..tokens.end - 1)) {
                    Constraint::Atom(_) => Constraint::Atom(tokens),
                    inner => inner,
                }
            }
            [ref path @ .., name, arguments]
                if text(arguments) == "<"
                    && path.iter().all(|&at| text(at) == "::" || text(at + 1) == "::")
                    && outline::is_concept(self.cx.db, self.cx.unit, cursor.tokens[name].text)
                    && self.at_position(tokens.start, Self::concept_name).is_ok() =>
            {
                Constraint::Concept(self.at_position(tokens.start, |parser| parser.concept(None)))
            }
            _ => Constraint::Atom(tokens),
        }
    }

    /// The positions of the tokens that no bracket or template argument list encloses, openers included.
    fn outside_brackets(&self, tokens: Range<usize>) -> Vec<usize> {
        let mut cursor = outline::cursor::Cursor { tokens: &self.cursor.tokens[..tokens.end], pos: tokens.start };
        let (mut outside, mut open_lists) = (Vec::new(), Vec::new());
        while !cursor.at_end() {
            outside.push(cursor.pos);
            if cursor.at("<") && self.may_open_arguments(cursor.pos) {
                open_lists.push(outside.len());
            } else if cursor.at(">")
                && let Some(length) = open_lists.pop()
            {
                outside.truncate(length);
            }
            cursor.skip();
        }
        outside
    }

    fn may_open_arguments(&self, angle: usize) -> bool {
        let [.., before, name] = self.cursor.tokens[..angle] else { return false };
        match self.visible_binding(name.text).filter(|_| !matches!(before.text.as_str(), "::" | "." | "->")) {
            _ if name.kind != TokenKind::Identifier => name.text.ends_with("_cast"),
            _ if before.text == "template" => true,
            Some(binding) => matches!(binding, Binding::Arg(Arg::Template(_)) | Binding::Items(_)),
            None => outline::is_template(self.cx.db, self.cx.unit, name.text),
        }
    }

    fn concept_name(&mut self) -> Res<Item> {
        let start = self.cursor.pos;
        let mut last = usize::from(self.cursor.at("::"));
        while self.cursor.nth(last + 1) == "::" {
            last += 2;
        }
        let qualifier = self.qualifier_before(start + last)?;
        self.cursor.pos = start + last;
        let name = self.identifier()?;
        let found = match qualifier {
            Some(qualifier) => self.lookup_in(qualifier, name, Wanted::Anything, self.since(start))?,
            None => self.lookup(name, Wanted::Anything)?,
        };
        let items = match &found {
            Found::Items(items) => &items[..],
            Found::Binding(Binding::Items(items)) => items,
            _ => &[],
        };
        match items.first().filter(|item| self.cx.decl(item.decl).kind == DeclKind::Concept) {
            Some(&concept) => Ok(concept),
            None => self.since(start).unsupported(format_args!("`{name}` here, which it takes for a concept")),
        }
    }

    /// The concept at the cursor, applied to `subject` and then to the arguments that are written.
    pub(super) fn concept(&mut self, subject: Option<Arg>) -> Res<Item> {
        let start = self.cursor.pos;
        let concept = self.concept_name()?;
        let written = if self.cursor.at("<") { self.template_args()?.to_vec() } else { Vec::new() };
        let args = Intern::new(subject.into_iter().chain(written).collect());
        Ok(concept.with_args(*self.since(start).complete_args(concept, args)?))
    }

    pub fn holds(&mut self, constraint: &Constraint) -> Res<bool> {
        match constraint {
            Constraint::All(parts) | Constraint::Any(parts) => {
                let decisive = matches!(constraint, Constraint::Any(_));
                for part in parts {
                    if self.nested(|parser| parser.holds(part))? == decisive {
                        return Ok(decisive);
                    }
                }
                Ok(!decisive)
            }
            Constraint::Concept(concept) => match softly(concept.clone())? {
                Some(concept) => self.cx.satisfied(concept).copied(),
                None => Ok(false),
            },
            Constraint::Atom(tokens) => self.is_valid(tokens.clone(), |parser| {
                let test = parser.expression()?;
                let cx = parser.cx.at(test.site);
                if test.is_dependent() {
                    return cx.unsupported("a constraint on a type that is not known");
                }
                Ok(cx.integer_constant(cx.condition(test)?)? != 0)
            }),
        }
    }

    /// What `rule` says of exactly these tokens, or false if they do not substitute.
    pub(super) fn is_valid(&mut self, tokens: Range<usize>, rule: impl FnOnce(&mut Self) -> Res<bool>) -> Res<bool> {
        let (outer, in_template_args) = (self.cursor, std::mem::take(&mut self.in_template_args));
        (self.cursor.tokens, self.cursor.pos, self.peeked) = (&outer.tokens[..tokens.end], tokens.start, None);
        let outcome =
            rule(self).and_then(|holds| if self.cursor.at_end() { Ok(holds) } else { self.expected("no more") });
        (self.cursor, self.in_template_args, self.peeked) = (outer, in_template_args, None);
        match outcome {
            // Only a fault of substitution is an answer.
            Err(failure) if failure.code == Code::SyntaxUnexpected => {
                self.cx.at(self.decl.site(tokens.start, tokens.end)).unsupported("this form of constraint")
            }
            outcome => Ok(softly(outcome)? == Some(true)),
        }
    }
}
