//! Macro expansion.
//!
//! A macro's replacement is pushed as a context and read again. While the context is on the stack the macro's name
//! is painted wherever it is read, and a painted token is never expanded: that is why expansion ends.

use crate::lex::Token;
use std::sync::Arc;

use ptxlens_source::{Code, Name};

use super::{Expansion, Origin, PpToken, Preprocessor, spell};
use crate::lex::{TokenKind, lex, literal};

const NESTING_LIMIT: usize = 2048;

#[derive(Debug)]
pub(super) struct Macro {
    /// `None` for an object-like macro.
    pub parameters: Option<Vec<Name>>,
    /// The last parameter takes all remaining arguments.
    pub variadic: bool,
    pub replacement: Vec<PpToken>,
    /// It has no parameters and pastes nothing.
    pub is_plain: bool,
    /// Its index among the record's macros.
    pub index: u32,
}

impl Macro {
    pub fn is_spelled_like(&self, other: &Macro) -> bool {
        let (own, others) = (self.replacement.iter(), other.replacement.iter());
        (&self.parameters, self.variadic) == (&other.parameters, other.variadic)
            && own.map(|each| each.token).eq(others.map(|each| each.token))
    }
    fn parameter(&self, token: &PpToken) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|&name| name == token.token.text)
    }
}

pub(super) struct Context {
    tokens: std::vec::IntoIter<PpToken>,
    expanding: Option<Name>,
    /// Reading stops at its end, as for an argument that is expanded by itself.
    isolated: bool,
}

struct Use<'a> {
    definition: &'a Macro,
    expansion: u32,
    arguments: Vec<Vec<PpToken>>,
    expanded: Vec<Option<Vec<PpToken>>>,
}

impl Preprocessor<'_> {
    pub(super) fn push_tokens(&mut self, tokens: Vec<PpToken>) {
        self.contexts.push(Context { tokens: tokens.into_iter(), expanding: None, isolated: false });
    }

    #[inline(always)]
    pub(super) fn next_unexpanded(&mut self) -> Option<PpToken> {
        while !self.state.stopped {
            let Some(context) = self.contexts.last_mut() else {
                match self.next_from_file() {
                    // A pragma left tokens to read.
                    None if !self.contexts.is_empty() => continue,
                    token => return token,
                }
            };
            if let Some(mut token) = context.tokens.next() {
                token.painted |= token.token.is_word()
                    && self.contexts.iter().any(|context| context.expanding == Some(token.token.text));
                return Some(token);
            }
            if context.isolated {
                break;
            }
            self.contexts.pop();
        }
        None
    }

    pub(super) fn next_expanded(&mut self) -> Option<PpToken> {
        loop {
            let token = self.next_unexpanded()?;
            if !token.token.is_word() || token.painted {
                return Some(token);
            }
            let Some(definition) = self.state.macros.get(&token.token.text).cloned() else {
                return Some(if token.text().ends_with("__") { self.dynamic_macro(token) } else { token });
            };
            if !self.expand(token, &definition) {
                return Some(token);
            }
        }
    }

    /// Runs `read` over `tokens` alone.
    pub(super) fn isolated<T>(&mut self, tokens: Vec<PpToken>, read: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.contexts.len();
        self.contexts.push(Context { tokens: tokens.into_iter(), expanding: None, isolated: true });
        let result = crate::with_stack(|| read(self));
        self.contexts.truncate(depth);
        result
    }

    pub(super) fn expand_all(&mut self, tokens: &[PpToken]) -> Vec<PpToken> {
        self.isolated(tokens.to_vec(), |this| std::iter::from_fn(|| this.next_expanded()).collect())
    }

    fn dynamic_macro(&mut self, token: PpToken) -> PpToken {
        match token.text() {
            "__LINE__" => token.respelled(TokenKind::Line, "__LINE__"),
            "__FILE__" => {
                let output = &self.state.output;
                let file = &output.files[output.outermost(token.origin).file as usize];
                let name = file.presumed_name.as_deref().map_or_else(|| file.path.to_string_lossy(), Into::into);
                token.respelled(TokenKind::String, &literal::quote(&name))
            }
            "__COUNTER__" => {
                self.state.counter += 1;
                token.respelled(TokenKind::Number, &(self.state.counter - 1).to_string())
            }
            _ => token,
        }
    }

    /// A symbolic `__LINE__` as its digits.
    pub(super) fn spelled_out(&self, token: PpToken) -> PpToken {
        match token.token.kind {
            TokenKind::Line => {
                token.respelled(TokenKind::Number, &self.state.output.outermost(token.origin).line.to_string())
            }
            _ => token,
        }
    }

    /// Returns false for a function-like macro with no arguments after it.
    fn expand(&mut self, name: PpToken, definition: &Arc<Macro>) -> bool {
        let mut used_at = name.origin;
        let mut arguments = Vec::new();
        if let Some(parameters) = &definition.parameters {
            match self.next_unexpanded() {
                Some(token) if token.text() == "(" => {}
                other => {
                    self.push_tokens(other.into_iter().collect());
                    return false;
                }
            }
            let Some(collected) = self.arguments(name, parameters.len(), definition.variadic, &mut used_at) else {
                return true;
            };
            // Nested uses each keep two copies of all that is inside them.
            self.charge(2 * collected.iter().map(Vec::len).sum::<usize>(), name.origin);
            arguments = collected;
        }
        if self.contexts.len() > NESTING_LIMIT {
            self.stop(name.origin, format!("macros nest more than {NESTING_LIMIT} deep"));
        }
        let expansion = self.state.output.expansions.len() as u32;
        self.state.output.expansions.push(Expansion { name: name.token.text, used_at, definition: definition.index });
        let mut macro_use = Use { definition, expansion, expanded: vec![None; arguments.len()], arguments };
        let mut tokens = match definition.is_plain {
            true => Vec::from_iter(
                definition
                    .replacement
                    .iter()
                    .map(|&token| PpToken { origin: Origin { expansion: Some(expansion), ..token.origin }, ..token }),
            ),
            false => self.substitute(&mut macro_use, &definition.replacement),
        };
        if let Some(first) = tokens.first_mut() {
            first.after_space = name.after_space;
        }
        self.charge(definition.replacement.len(), name.origin);
        self.contexts.push(Context { tokens: tokens.into_iter(), expanding: Some(name.token.text), isolated: false });
        true
    }

    fn arguments(
        &mut self,
        name: PpToken,
        wanted: usize,
        variadic: bool,
        used_at: &mut Origin,
    ) -> Option<Vec<Vec<PpToken>>> {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let Some(token) = self.next_unexpanded() else {
                self.report(Code::SyntaxMacro, name.origin, format!("the arguments of `{}` never end", name.text()));
                return None;
            };
            match token.text() {
                ")" if depth == 0 => {
                    if (token.origin.file, token.origin.expansion) == (used_at.file, used_at.expansion) {
                        used_at.end = used_at.end.max(token.origin.end);
                    }
                    break;
                }
                "," if depth == 0 && !(variadic && arguments.len() + 1 == wanted) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
        if wanted > 0 || !current.is_empty() || !arguments.is_empty() {
            arguments.push(current);
        }
        if variadic && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        if arguments.len() != wanted {
            let message = format!("macro `{}` takes {wanted} arguments, not {}", name.text(), arguments.len());
            self.report(Code::SyntaxMacro, *used_at, message);
            arguments.resize(wanted, Vec::new());
        }
        Some(arguments)
    }

    fn substitute(&mut self, macro_use: &mut Use<'_>, replacement: &[PpToken]) -> Vec<PpToken> {
        let mut output: Vec<PpToken> =
            Vec::with_capacity(replacement.len() + 2 * macro_use.arguments.iter().map(Vec::len).sum::<usize>());
        // Where the output of the operand before a `##` starts; nothing is pasted to an empty one.
        let mut left_start = 0;
        let mut rest = replacement;
        while let Some(&first) = rest.first() {
            if first.text() != "##" || rest.len() == 1 {
                left_start = output.len();
                self.operand(macro_use, &mut rest, false, &mut output);
                continue;
            }
            rest = &rest[1..];
            let definition = macro_use.definition;
            let takes_rest = definition.variadic
                && definition.parameter(&rest[0]).is_some_and(|index| index + 1 == macro_use.arguments.len());
            let right_start = output.len();
            self.operand(macro_use, &mut rest, true, &mut output);
            let right_is_empty = output.len() == right_start;
            if left_start >= right_start {
                continue;
            }
            if takes_rest && output[right_start - 1].text() == "," {
                // GNU: `, ## __VA_ARGS__` drops the comma when there are no arguments.
                output.truncate(output.len() - usize::from(right_is_empty));
            } else if !right_is_empty && !is_literal_suffix(&output[right_start - 1], &output[right_start]) {
                let right = output.remove(right_start);
                let origin = Origin { expansion: Some(macro_use.expansion), ..first.origin };
                output[right_start - 1] = self.paste(output[right_start - 1], right, origin);
            }
        }
        output
    }

    /// Appends what the start of `rest` stands for, and moves past it.
    fn operand(&mut self, macro_use: &mut Use<'_>, rest: &mut &[PpToken], pasted: bool, output: &mut Vec<PpToken>) {
        let definition = macro_use.definition;
        let mut token = rest[0];
        token.origin.expansion = Some(macro_use.expansion);
        *rest = &rest[1..];
        let start = output.len();
        if let Some(index) = definition.parameter(&token) {
            if pasted || rest.first().is_some_and(|next| next.text() == "##") {
                output.extend_from_slice(&macro_use.arguments[index]);
            } else {
                output.extend_from_slice(self.expanded_argument(macro_use, index));
            }
            self.charge(output.len() - start, token.origin);
        } else if token.text() == "#"
            && let Some(index) = rest.first().and_then(|next| definition.parameter(next))
        {
            *rest = &rest[1..];
            let argument: Vec<_> = macro_use.arguments[index].iter().map(|&token| self.spelled_out(token)).collect();
            let text = literal::quote(&spell(&argument));
            self.charge(text.len(), token.origin);
            output.push(token.respelled(TokenKind::String, &text));
        } else if token.text() == "__VA_OPT__"
            && definition.variadic
            && let Some(close) = closing_parenthesis(rest)
        {
            if !self.expanded_argument(macro_use, macro_use.arguments.len() - 1).is_empty() {
                output.extend(crate::with_stack(|| self.substitute(macro_use, &rest[1..close])));
            }
            *rest = &rest[close + 1..];
        } else {
            output.push(token);
        }
        if let Some(first) = output.get_mut(start) {
            first.after_space = token.after_space;
        }
    }

    fn expanded_argument<'a>(&mut self, macro_use: &'a mut Use<'_>, index: usize) -> &'a [PpToken] {
        if self.state.stopped {
            return &[];
        }
        let argument = &macro_use.arguments[index];
        if argument.iter().all(|token| !token.token.is_word() || !self.is_defined(token.token.text)) {
            return argument;
        }
        macro_use.expanded[index].get_or_insert_with(|| self.expand_all(&macro_use.arguments[index]))
    }

    fn paste(&mut self, left: PpToken, right: PpToken, origin: Origin) -> PpToken {
        let text = format!("{}{}", self.spelled_out(left).text(), self.spelled_out(right).text());
        self.charge(text.len(), origin);
        self.state.output.note_pasted([left.origin, right.origin]);
        if let Some(token) = Token::word(&text) {
            return PpToken { token, origin, after_space: left.after_space, painted: false };
        }
        if let [joined] = lex(&text)[..] {
            return PpToken { token: joined.token, origin, after_space: left.after_space, painted: false };
        }
        let message = format!("pasting `{}` and `{}` does not give one token", left.text(), right.text());
        self.report(Code::SyntaxMacro, origin, message);
        left
    }
}

/// The index of the `)` that matches the `(` at the start of `tokens`.
fn closing_parenthesis(tokens: &[PpToken]) -> Option<usize> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.text() == "(") - i32::from(token.text() == ")");
        depth <= 0
    });
    close.filter(|&close| close > 0)
}

/// A quoted literal and its user-defined suffix are one token to C++, but stay two here.
fn is_literal_suffix(left: &PpToken, right: &PpToken) -> bool {
    matches!(left.token.kind, TokenKind::String | TokenKind::Character) && right.token.is_word()
}
