//! Blocks, statements and control flow.

use super::expressions::operator;
use super::lex::Token;
use super::parser::Parser;
use super::tree::{Branch, Capture, Expr, ExprKind, Ident, If, Loop, LoopHead, Prong, Span, Switch, Target};

/// What the branches of an `if` or a loop are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    Statement,
    Expression,
    /// A `{` after a branch is a function's body, and no initialiser.
    Type,
}

fn ends_with_block(expr: &Expr) -> bool {
    match &*expr.kind {
        ExprKind::Block(..) | ExprKind::Switch(_) => true,
        ExprKind::If(If { then: body, otherwise, .. }) | ExprKind::Loop(Loop { body, otherwise, .. }) => {
            ends_with_block(&otherwise.as_ref().unwrap_or(body).body)
        }
        ExprKind::Comptime(body) | ExprKind::Defer { body, .. } => ends_with_block(body),
        _ => false,
    }
}

impl Parser<'_> {
    pub(super) fn block(&mut self, label: Option<Ident>) -> Expr {
        let start = label.map_or(self.position(), |label| label.at.start);
        let mut statements = Vec::new();
        self.expect("{");
        while !self.at("}") && !self.at_end() && !self.at_declaration() {
            let before = self.next;
            let statement = self.statement();
            if ends_with_block(&statement) {
                self.eat(";");
            } else {
                self.expect(";");
            }
            statements.push(statement);
            if self.next == before {
                self.bump();
            }
        }
        self.expect("}");
        self.node(start, ExprKind::Block(label, statements))
    }

    fn statement(&mut self) -> Expr {
        let start = self.position();
        if self.at_any(&["defer", "errdefer"]) {
            let on_error = self.bump().is("errdefer");
            let (capture, body) = (self.captures().pop(), self.body(Context::Statement));
            return self.node(start, ExprKind::Defer { on_error, capture, body });
        }
        if self.at("comptime") && !self.peek(1).is("var") && !self.peek(1).is("const") {
            self.bump();
            let body = self.body(Context::Statement);
            return self.node(start, ExprKind::Comptime(body));
        }
        if self.at_control() {
            return self.control(Context::Statement);
        }
        let is_comptime = self.eat("comptime");
        let target = |parser: &mut Self| match parser.at_any(&["const", "var"]) {
            true => Target::New(parser.variable(is_comptime)),
            false => Target::Existing(parser.expr()),
        };
        let mut targets = vec![target(self)];
        while self.eat(",") {
            targets.push(target(self));
        }
        let kind = match <[Target; 1]>::try_from(targets) {
            Ok([Target::Existing(left)]) => return self.assignment_to(left),
            Ok([Target::New(variable)]) => ExprKind::Declare(variable, self.initial_value()),
            Err(targets) => ExprKind::Destructure(targets, self.initial_value()),
        };
        self.node(start, kind)
    }

    fn initial_value(&mut self) -> Expr {
        self.expect("=");
        self.expr()
    }

    fn assignment(&mut self) -> Expr {
        let left = self.expr();
        self.assignment_to(left)
    }

    fn assignment_to(&mut self, left: Expr) -> Expr {
        let operator = match self.peek(0).text.strip_suffix('=').filter(|_| !self.peek(0).is_name()) {
            Some("") => None,
            Some(spelling) if let Some((operator, _)) = operator(spelling) => Some(operator),
            _ => return left,
        };
        self.bump();
        let (start, value) = (left.at.start, self.expr());
        self.node(start, ExprKind::Assign(operator, left, value))
    }

    /// An assignment where a comma cannot end it.
    fn destructuring_assignment(&mut self) -> Expr {
        let (start, first) = (self.position(), self.expr());
        if !self.at(",") {
            return self.assignment_to(first);
        }
        let mut targets = vec![Target::Existing(first)];
        while self.eat(",") {
            targets.push(Target::Existing(self.expr()));
        }
        let value = self.initial_value();
        self.node(start, ExprKind::Destructure(targets, value))
    }

    fn body(&mut self, context: Context) -> Expr {
        match context {
            Context::Statement if self.at_control() => self.control(context),
            Context::Statement => self.destructuring_assignment(),
            Context::Expression => self.expr(),
            Context::Type => self.type_expr(),
        }
    }

    pub(super) fn at_control(&self) -> bool {
        let starts = |ahead| ["{", "while", "for", "switch", "inline"].iter().any(|text| self.peek(ahead).is(text));
        self.at("if") || starts(0) || self.peek(0).is_name() && self.peek(1).is(":") && starts(2)
    }

    pub(super) fn control(&mut self, context: Context) -> Expr {
        self.nested(|parser| {
            let start = parser.position();
            let label = parser.peek(0).is_name().then(|| parser.ident());
            parser.eat(":");
            let kind = if parser.at("{") {
                return parser.block(label);
            } else if parser.eat("if") {
                let (condition, then) = (parser.parenthesised(), parser.branch(context));
                ExprKind::If(If { condition, then, otherwise: parser.otherwise(context) })
            } else if parser.eat("switch") {
                let operand = parser.parenthesised();
                parser.expect("{");
                let (first, prongs) = (parser.next, parser.list("}", Self::prong));
                let continues = |run: &[Token]| run[0].is("continue") && Some(run[2].text) == label.map(|own| own.name);
                let is_continued = parser.tokens[first..parser.next].windows(3).any(continues);
                ExprKind::Switch(Switch { label, is_continued, operand, prongs })
            } else {
                ExprKind::Loop(parser.repetition(label, context))
            };
            parser.node(start, kind)
        })
    }

    fn branch(&mut self, context: Context) -> Branch {
        Branch { captures: self.captures(), body: self.body(context) }
    }

    fn otherwise(&mut self, context: Context) -> Option<Branch> {
        self.eat("else").then(|| self.branch(context))
    }

    pub(super) fn captures(&mut self) -> Vec<Capture> {
        if !self.eat("|") {
            return Vec::new();
        }
        self.list("|", |parser| Capture { is_pointer: parser.eat("*"), name: parser.local() })
    }

    fn span(&mut self, dots: &str) -> Span {
        let first = self.expr();
        if !self.eat(dots) {
            return Span::One(first);
        }
        Span::Range(first, (dots == "..." || !self.at_any(&[",", ")"])).then(|| self.expr()))
    }

    fn repetition(&mut self, label: Option<Ident>, context: Context) -> Loop {
        let is_inline = self.eat("inline");
        let (head, captures) = if self.eat("for") {
            self.expect("(");
            (LoopHead::For(self.list(")", |parser| parser.span(".."))), self.captures())
        } else {
            self.expect("while");
            let (condition, captures) = (self.parenthesised(), self.captures());
            let step = self.eat(":").then(|| {
                self.expect("(");
                let step = self.destructuring_assignment();
                self.expect(")");
                step
            });
            (LoopHead::While { condition, step }, captures)
        };
        let body = Branch { captures, body: self.body(context) };
        Loop { label, is_inline, head, body, otherwise: self.otherwise(context) }
    }

    fn prong(&mut self) -> Prong {
        let is_inline = self.eat("inline");
        let mut is_default = false;
        let cases = self.list("=>", |parser| {
            if parser.at("else") || parser.peek(0).text == "_" {
                is_default = true;
                parser.bump();
                return None;
            }
            Some(parser.span("..."))
        });
        let branch = Branch { captures: self.captures(), body: self.assignment() };
        Prong { is_inline, is_default, cases: cases.into_iter().flatten().collect(), branch }
    }
}
