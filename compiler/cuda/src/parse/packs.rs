//! Pack expansion, by reading the pattern's tokens once for each element.
//!
//! Whether a list element is a pattern shows only at the `...` after it. So it is first read with each pack's first
//! element, noting the packs that it uses, and read again for the rest if the `...` follows.

use ptxlens_source::Code;

use super::Parser;
use crate::lex::TokenKind;
use crate::model::{Arg, Binding, Expr, Term, TermOp, Type};
use crate::sema::{Found, Res, Sema, Wanted, operator_code};

#[derive(Clone, Copy)]
pub(super) struct PackUse {
    length: usize,
    /// The element is itself an expansion, of a pack that is not known yet.
    symbolic: bool,
}

#[derive(Default)]
pub(super) struct Packs {
    index: usize,
    /// The packs named and not yet expanded.
    used: Vec<PackUse>,
    /// Where elements that are known to be patterns start.
    patterns: Vec<usize>,
}

impl Packs {
    pub fn mark(&self) -> usize {
        self.used.len()
    }

    pub fn rewind(&mut self, mark: usize) -> Vec<PackUse> {
        self.used.split_off(mark.min(self.used.len()))
    }

    pub fn restore(&mut self, uses: Vec<PackUse>) {
        self.used.extend(uses);
    }

    /// The element that the pack stands for in this reading; `None` if it has none.
    pub fn element(&mut self, pack: &[Binding]) -> Option<Binding> {
        let element = pack.get(self.index).copied();
        let pattern = if let Some(Binding::Arg(arg)) = element { arg.pattern() } else { None };
        self.used.push(PackUse { length: pack.len(), symbolic: pattern.is_some() });
        pattern.map(Binding::Arg).or(element)
    }

    /// What an empty pack of types stands for in the one reading, whose result is dropped.
    pub fn no_type(&mut self) -> Type {
        self.element(&[]);
        Term::unknown().into()
    }

    pub fn index(&self) -> usize {
        self.index
    }
}

/// What a pattern can give.
pub(super) trait Expandable {
    /// The pattern as an expansion that is still to be made.
    fn unexpanded(self, parser: &Parser<'_>) -> Self;
}

impl Expandable for Arg {
    fn unexpanded(self, _: &Parser<'_>) -> Self {
        self.expansion()
    }
}

impl Expandable for Type {
    fn unexpanded(self, _: &Parser<'_>) -> Self {
        Term::new(TermOp::Expansion, vec![Arg::Type(self)]).into()
    }
}

impl Expandable for Expr {
    fn unexpanded(self, parser: &Parser<'_>) -> Self {
        parser.here().dependent(Term::new(TermOp::Expansion, vec![parser.cx.as_term_operand(&self)]))
    }
}

impl<'db> Parser<'db> {
    /// Reads one element of a list, and gives all that it expands to. `is_pattern` is asked after the first reading,
    /// which used a pack if its last argument is true.
    pub(super) fn expand_when<T: Expandable>(
        &mut self,
        mut element: impl FnMut(&mut Self) -> Res<T>,
        is_pattern: impl FnOnce(&mut Self, &T, bool) -> bool,
        output: &mut Vec<T>,
    ) -> Res<bool> {
        let (start, mark, outer_index) = (self.cursor.pos, self.packs.mark(), self.packs.index);
        let mut read = |parser: &mut Self, index| {
            if std::mem::replace(&mut parser.packs.index, index) != index {
                parser.peeked = None;
            }
            parser.cursor.pos = start;
            let outcome = element(parser);
            parser.packs.index = outer_index;
            outcome
        };
        let is_known_pattern = self.packs.patterns.contains(&start);
        let first = read(self, if is_known_pattern { 0 } else { outer_index })?;
        if !is_pattern(self, &first, self.packs.mark() > mark) {
            output.push(first);
            return Ok(false);
        }
        self.packs.patterns.extend((!is_known_pattern).then_some(start));
        let (end, mut uses) = (self.cursor.pos, self.packs.rewind(mark));
        let Some(length) = uses.first().map(|pack| pack.length) else {
            return self.since(start).error(Code::TypeTemplate, "there is no pack here for `...` to expand");
        };
        if uses.iter().any(|pack| pack.length != length) {
            return self.since(start).error(Code::TypeTemplate, "the packs expanded here differ in length");
        }
        let mut next = Some(first);
        for index in 0..length {
            let value = next.take().map_or_else(|| read(self, index), Ok)?;
            if index > 0 {
                uses = self.packs.rewind(mark);
            }
            output.push(if uses.iter().any(|pack| pack.symbolic) { value.unexpanded(self) } else { value });
        }
        (self.cursor.pos, self.peeked) = (end, None);
        Ok(true)
    }

    /// Reads elements separated by commas, each with an optional `...`, up to `close`.
    pub(super) fn expanded_list<T: Expandable>(
        &mut self,
        close: &str,
        mut element: impl FnMut(&mut Self) -> Res<T>,
    ) -> Res<Vec<T>> {
        let mut elements = Vec::new();
        let mut more = !self.cursor.at(close);
        while more {
            self.expand_when(&mut element, |parser, _, _| parser.cursor.eat("..."), &mut elements)?;
            more = self.cursor.eat(",") && !(close == "}" && self.cursor.at(close));
        }
        Ok(elements)
    }

    /// Whether the `(` at the cursor opens a fold expression.
    pub(super) fn at_fold(&self) -> bool {
        let is_operator = |text: &str| {
            text == "," || super::binary_precedence(text).is_some() || super::expressions::is_assignment(text)
        };
        let mut cursor = self.cursor;
        cursor.bump();
        while !matches!(cursor.peek(), ")" | ";" | "") {
            let before = cursor.previous();
            if cursor.eat("...") && (before == "(" || is_operator(before) && (cursor.at(")") || cursor.at(before))) {
                return true;
            }
            // An operand is one cast expression, which is short unless it is bracketed.
            if cursor.pos > self.cursor.pos + 256 && !matches!(cursor.previous(), ")" | "}") || !cursor.skip() {
                return false;
            }
        }
        false
    }

    /// `pack op ...`, `... op pack`, or either with a first value on the other side.
    pub(super) fn fold(&mut self) -> Res<Expr> {
        let start = self.cursor.pos;
        let mut operands = Vec::new();
        let (mut operator, mut rightward) = ("", false);
        if !self.cursor.at("...") {
            rightward = self.expand_when(Self::cast_expression, |_, _, used| used, &mut operands)?;
            operator = self.fold_operator();
        }
        self.expect("...")?;
        if !self.cursor.at(")") {
            operator = self.fold_operator();
            self.expand_when(Self::cast_expression, |_, _, used| used && !rightward, &mut operands)?;
        }
        let cx = self.since(start);
        if operands.iter().any(Expr::is_dependent) {
            return Ok(cx.dependent(dependent_fold(cx, operator, rightward, &operands)));
        }
        if rightward {
            operands.reverse();
        }
        let mut operands = operands.into_iter();
        let Some(first) = operands.next() else {
            return match operator {
                "&&" | "||" => Ok(cx.boolean(operator == "&&")),
                "," => cx.value_initialize(Type::VOID),
                _ => cx.invalid(format!("a fold of an empty pack over `{operator}` has no value")),
            };
        };
        operands.try_fold(first, |folded, next| {
            let (left, right) = if rightward { (next, folded) } else { (folded, next) };
            self.apply_binary(start, self.dependent_uses.wrapping_sub(1), operator, left, right)
        })
    }

    fn fold_operator(&mut self) -> &'static str {
        if self.cursor.kind() == TokenKind::JoinedAngle {
            self.cursor.pos += 2;
            return ">>";
        }
        self.cursor.bump()
    }

    /// `sizeof...(name)`, after the `...`.
    pub(super) fn pack_size(&mut self, start: usize) -> Res<Expr> {
        let name = self.parenthesized(Self::identifier)?;
        let cx = self.since(start);
        self.dependent_uses += 1;
        let pack = match self.lookup(name, Wanted::Anything)? {
            Found::Binding(Binding::Pack(pack)) => pack.as_ref().as_slice(),
            Found::Binding(Binding::NoTypes) => &[],
            _ => return cx.error(Code::TypeTemplate, format!("`{name}` is not a pack")),
        };
        let symbolic =
            pack.iter().find_map(|element| if let Binding::Arg(arg) = element { arg.pattern() } else { None });
        Ok(match symbolic {
            Some(pattern) => cx.dependent(Term::new(TermOp::Operator("sZ"), vec![pattern])),
            None => cx.integer(pack.len() as i128, cx.size_type()),
        })
    }
}

/// A fold over a pack that is not known yet, as a mangled name records it.
fn dependent_fold(cx: Sema<'_>, operator: &str, rightward: bool, operands: &[Expr]) -> Term {
    let code = match (operands.len(), rightward) {
        (1, true) => "fr",
        (1, false) => "fl",
        (2, true) => "fR",
        (2, false) => "fL",
        _ => return Term::unknown(),
    };
    let patterns = operands.iter().map(|operand| cx.as_term_operand(operand)).map(|arg| arg.pattern().unwrap_or(arg));
    let applied = Term::new(TermOp::Operator(operator_code(operator, false).unwrap_or_default()), patterns.collect());
    Term::new(TermOp::Operator(code), vec![Arg::Term(applied)])
}
