//! Whether constraints are satisfied, whether two declarations have the same ones, and which asks for more.

use super::{Res, Sema, bind, softly};
use crate::model::{Arg, Item, Scope};
use crate::outline::{Decl, DeclId, DeclKind, Flags, Parent};
use crate::parse::{Constraint, Parser};

/// Ordering by constraints can take time exponential in their size.
const MOST_ALTERNATIVES: usize = 4096;

/// A declaration, the scope to read it in, and the arguments of its own template parameters.
#[derive(Clone, Copy)]
pub(super) struct Constrained<'a> {
    pub decl: &'a Decl,
    pub scope: Scope,
    pub args: &'a [Arg],
}

/// An expression that names no concept: where it is written, and the use of a concept that it is part of.
type Atom = (DeclId, usize, Option<Item>);

/// The ways to satisfy a constraint, each a set of atoms.
type Alternatives = Vec<Vec<Atom>>;

query! {
    /// Whether a concept holds for its arguments, or an item meets its own constraints.
    fn satisfied(cx, item: Item) -> bool {
        let mut parser = Parser::of_item(cx, item);
        if parser.decl.kind != DeclKind::Concept {
            return cx.meets_constraints(cx.constrained(item));
        }
        let definition = parser.concept_definition();
        parser.holds(&definition)
    }
}

impl<'db> Sema<'db> {
    pub(super) fn constrained(self, item: Item) -> Constrained<'db> {
        Constrained { decl: self.decl(item.decl), scope: item.scope, args: item.arg_list() }
    }

    /// False for a member that its class's arguments rule out. A template's instances are checked as they are made.
    pub fn is_available(self, function: Item) -> Res<bool> {
        let decl = self.decl(function.decl);
        Ok(!decl.is(Flags::CONSTRAINED) || decl.is_template() || *self.satisfied(function)?)
    }

    /// True also where that depends on template parameters.
    pub(super) fn meets_constraints(self, subject: Constrained<'db>) -> Res<bool> {
        if !subject.decl.is(Flags::CONSTRAINED) || subject.args.iter().any(|arg| arg.is_dependent()) {
            return Ok(true);
        }
        let (mut parser, header) = self.read_header(subject);
        if !parser.holds(&header)? {
            return Ok(false);
        }
        match softly(parser.trailing_constraint())? {
            Some(trailing) => trailing.map_or(Ok(true), |trailing| parser.holds(&trailing)),
            None => Ok(false),
        }
    }

    fn read_header(self, Constrained { decl, scope, args }: Constrained<'db>) -> (Parser<'db>, Constraint) {
        let mut parser = Parser::new(self, decl, scope).with_bindings(bind(decl.params(), args));
        let header = match args {
            [] => Constraint::All(Vec::new()),
            _ => parser.header_constraint(decl.templates.len() - 1, args),
        };
        (parser, header)
    }

    fn whole_constraint(self, subject: Constrained<'db>) -> Constraint {
        let (mut parser, header) = self.read_header(subject);
        let trailing = parser.trailing_constraint().unwrap_or_else(|failure| Some(Constraint::Concept(Err(failure))));
        Constraint::All(std::iter::once(header).chain(trailing).collect())
    }

    pub(super) fn have_same_constraints(self, a: Constrained<'db>, b: Constrained<'db>) -> bool {
        !a.decl.is(Flags::CONSTRAINED) && !b.decl.is(Flags::CONSTRAINED)
            || self.are_alike((a.decl, &self.whole_constraint(a)), (b.decl, &self.whole_constraint(b)))
    }

    /// Whether template header number `header` of a member's definition repeats the constraints of `class`.
    pub(super) fn repeats_constraints(
        self,
        member: &'db Decl,
        header: usize,
        scope: Scope,
        class: Constrained<'db>,
    ) -> bool {
        !member.is(Flags::CONSTRAINED) && !class.decl.is(Flags::CONSTRAINED) || {
            let mut parser =
                Parser::new(self, member, scope).with_bindings(bind(&member.templates[header], class.args));
            self.are_alike(
                (member, &parser.header_constraint(header, class.args)),
                (class.decl, &self.read_header(class).1),
            )
        }
    }

    fn are_alike(self, a: (&Decl, &Constraint), b: (&Decl, &Constraint)) -> bool {
        match (a.1, b.1) {
            (Constraint::All(left), Constraint::All(right)) | (Constraint::Any(left), Constraint::Any(right)) => {
                left.len() == right.len() && left.iter().zip(right).all(|(x, y)| self.are_alike((a.0, x), (b.0, y)))
            }
            (Constraint::Concept(left), Constraint::Concept(right)) => left.as_ref().ok() == right.as_ref().ok(),
            (Constraint::Atom(left), Constraint::Atom(right)) => {
                self.spelling(a.0, left.clone()).eq(self.spelling(b.0, right.clone()))
            }
            _ => false,
        }
    }

    /// Tokens, with each template parameter as its place among those around the declaration, whatever it is called.
    fn spelling(
        self,
        decl: &Decl,
        tokens: std::ops::Range<usize>,
    ) -> impl Iterator<Item = Result<usize, crate::lex::Token>> {
        let owner = |id: &DeclId| if let Parent::Member(class) = id.parent { Some(class) } else { None };
        let around = std::iter::successors(Some(decl.id), owner).flat_map(|id| self.decl(id).templates.iter().rev());
        let params: Vec<_> = around.flatten().map(|param| param.name).collect();
        decl.head[tokens].iter().map(move |&token| params.iter().position(|&name| name == token.text).ok_or(token))
    }

    /// Whether whatever satisfies the constraints of `a` satisfies those of `b`, and not the other way round.
    pub(super) fn is_more_constrained(self, a: Constrained<'db>, b: Constrained<'db>) -> Res<bool> {
        if !a.decl.is(Flags::CONSTRAINED) {
            return Ok(false);
        }
        // The arguments at hand could make two parameters one.
        let [a, b] = [a, b].map(|subject| {
            let args = super::symbolic_args(if subject.args.is_empty() { &[] } else { subject.decl.params() }).as_ref();
            self.alternatives(&self.whole_constraint(Constrained { args, ..subject }), subject.decl.id, None)
        });
        let implies = |stronger: &Alternatives, weaker: &Alternatives| {
            stronger.iter().all(|given| weaker.iter().any(|needed| needed.iter().all(|atom| given.contains(atom))))
        };
        let (a, b) = (a?, b?);
        Ok(implies(&a, &b) && !implies(&b, &a))
    }

    fn alternatives(self, constraint: &Constraint, decl: DeclId, within: Option<Item>) -> Res<Alternatives> {
        let of = |part| self.nested(|| self.alternatives(part, decl, within));
        match constraint {
            Constraint::Atom(tokens) => Ok(vec![vec![(decl, tokens.start, within)]]),
            Constraint::Concept(Err(failure)) => Ok(vec![vec![(decl, failure.at.start as usize, within)]]),
            &Constraint::Concept(Ok(concept)) => {
                let definition = Parser::of_item(self, concept).concept_definition();
                self.nested(|| self.alternatives(&definition, concept.decl, Some(concept)))
            }
            Constraint::Any(parts) => Ok(parts.iter().map(of).collect::<Res<Vec<_>>>()?.concat()),
            Constraint::All(parts) => parts.iter().try_fold(vec![Vec::new()], |so_far: Alternatives, part| {
                let next = of(part)?;
                if so_far.len() * next.len() > MOST_ALTERNATIVES {
                    return self.unsupported("ordering constraints with this many alternatives");
                }
                Ok(so_far.iter().flat_map(|left| next.iter().map(move |right| [&left[..], right].concat())).collect())
            }),
        }
    }
}
