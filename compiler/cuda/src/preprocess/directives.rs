//! Lines that start with `#`, and `_Pragma`.

use std::sync::Arc;

use ptxlens_source::{Code, Name};

use super::expand::Macro;
use super::{Origin, PpToken, Preprocessor, spell};
use crate::lex::literal::{self, Number};
use crate::lex::{TokenKind, lex};

#[derive(Clone, Copy, Debug)]
pub(super) struct Conditional {
    opened_at: Origin,
    active: bool,
    /// No later branch may be taken: one was, or the whole group is inside a skipped one.
    settled: bool,
    seen_else: bool,
    /// It tests `__CUDA_ARCH__`, so the host sees another branch.
    tests_side: bool,
    /// Where the line that opened the current branch ends, unless the whole group is inside a skipped one.
    branch_start: Option<u32>,
}

impl Preprocessor<'_> {
    pub(super) fn is_active(&self) -> bool {
        self.state.conditionals.last().is_none_or(|conditional| conditional.active)
    }

    pub(super) fn close_conditionals(&mut self, keep: usize) {
        for unclosed in self.state.conditionals.split_off(keep.min(self.state.conditionals.len())) {
            self.end_branch(&unclosed, u32::MAX);
            self.report(Code::SyntaxDirective, unclosed.opened_at, "this conditional has no `#endif`");
        }
    }

    fn end_branch(&mut self, conditional: &Conditional, end: u32) {
        if let Some(start) = conditional.branch_start {
            self.state.output.note_branch(Origin { start, end, ..conditional.opened_at }, conditional.active);
        }
    }

    /// `line` is what follows the `#`.
    pub(super) fn directive(&mut self, line: &[PpToken]) {
        let Some((&name, rest)) = line.split_first() else { return };
        let whole = Origin { end: line[line.len() - 1].origin.end, ..name.origin };
        let outcome = match name.text() {
            "if" | "ifdef" | "ifndef" => {
                let enclosing_active = self.is_active();
                let active = enclosing_active && self.test(name, rest, whole);
                let settled = active || !enclosing_active;
                let tests_side = rest.iter().any(|token| token.text() == "__CUDA_ARCH__");
                self.state.conditionals.push(Conditional {
                    opened_at: whole,
                    active,
                    settled,
                    seen_else: false,
                    tests_side,
                    branch_start: enclosing_active.then_some(whole.end),
                });
                Ok(())
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => self.next_branch(name, rest, whole),
            _ if !self.is_active() => Ok(()),
            "define" => self.define(rest),
            "undef" => macro_name(rest).map(|name| {
                self.undefine(name);
                self.plan_macro(name, None);
            }),
            "include" | "include_next" => self.include(rest, name.text() == "include_next", whole),
            "pragma" => {
                self.pragma(rest);
                Ok(())
            }
            "error" => Err(format!("#error {}", spell(rest))),
            "warning" => {
                self.report(Code::SyntaxWarningDirective, whole, spell(rest));
                Ok(())
            }
            "ident" => Ok(()),
            "line" => self.renumber(rest),
            _ if name.token.kind == TokenKind::Number => self.renumber(line),
            unknown => Err(format!("`#{unknown}` is not a preprocessor directive")),
        };
        if let Err(message) = outcome {
            self.report(Code::SyntaxDirective, whole, message);
        }
    }

    /// Changes `__LINE__` and `__FILE__`. Diagnostics keep to where the text really is.
    fn renumber(&mut self, line: &[PpToken]) -> Result<(), String> {
        let arguments = self.expand_all(line);
        let number = arguments.first().and_then(|number| number.text().parse::<u32>().ok());
        let (number, last) = number.zip(line.last()).ok_or("expected a line number")?;
        let file = &mut self.state.output.files[last.origin.file as usize];
        file.line_shift = number.wrapping_sub(last.origin.line + 1);
        file.presumed_name = arguments.get(1).copied().and_then(string_value).or(file.presumed_name.take());
        Ok(())
    }

    fn test(&mut self, directive: PpToken, rest: &[PpToken], whole: Origin) -> bool {
        let outcome = match directive.text() {
            "ifdef" | "elifdef" => macro_name(rest).map(|name| self.is_defined(name)),
            "ifndef" | "elifndef" => macro_name(rest).map(|name| !self.is_defined(name)),
            _ => self.condition(rest),
        };
        outcome.unwrap_or_else(|message| {
            self.report(Code::SyntaxDirective, whole, message);
            false
        })
    }

    fn next_branch(&mut self, directive: PpToken, rest: &[PpToken], whole: Origin) -> Result<(), String> {
        let outer = self.open_files.last().map_or(0, |open| open.outer_conditionals);
        let open = if self.state.conditionals.len() > outer { self.state.conditionals.pop() } else { None };
        let mut conditional = open.ok_or_else(|| format!("`#{}` has no `#if`", directive.text()))?;
        self.end_branch(&conditional, whole.start);
        conditional.branch_start = conditional.branch_start.map(|_| whole.end);
        if directive.text() == "endif" {
            let group = Origin { end: whole.end, ..conditional.opened_at };
            self.state.output.sided_groups.extend(conditional.tests_side.then_some(group));
            return Ok(());
        }
        let is_else = directive.text() == "else";
        let after_else = conditional.seen_else;
        conditional.seen_else |= is_else;
        conditional.active = !conditional.settled && (is_else || self.test(directive, rest, whole));
        conditional.settled |= conditional.active;
        self.state.conditionals.push(conditional);
        if after_else { Err(format!("`#{}` comes after `#else`", directive.text())) } else { Ok(()) }
    }

    fn define(&mut self, line: &[PpToken]) -> Result<(), String> {
        let name = macro_name(line)?;
        let index = self.state.output.macros().len() as u32;
        let mut definition =
            Macro { parameters: None, variadic: false, replacement: line[1..].to_vec(), is_plain: false, index };
        if line.get(1).is_some_and(|next| next.text() == "(" && !next.after_space) {
            let close = line.iter().position(|token| token.text() == ")").ok_or("the parameter list has no `)`")?;
            let mut parameters = Vec::new();
            for parameter in line[2..close].split(|token| token.text() == ",").filter(|_| close > 2) {
                let follows_ellipsis = definition.variadic;
                definition.variadic = parameter.last().is_some_and(|last| last.text() == "...");
                match &parameter[..parameter.len() - usize::from(definition.variadic)] {
                    [] if definition.variadic && !follows_ellipsis => parameters.push(Name::from("__VA_ARGS__")),
                    [word] if word.token.is_word() && !follows_ellipsis => parameters.push(word.token.text),
                    _ => return Err(format!("the parameters of `{name}` must be names separated by commas")),
                }
            }
            definition.parameters = Some(parameters);
            definition.replacement.drain(..close);
        }
        definition.is_plain = definition.parameters.is_none() && line.iter().all(|token| token.text() != "##");
        let definition = Arc::new(definition);
        self.undefine(name);
        self.state.output.note_macro(line, definition.clone());
        self.plan_macro(name, Some(&definition));
        self.state.macros.insert(name, definition);
        Ok(())
    }

    fn undefine(&mut self, name: Name) {
        if let Some(removed) = self.state.macros.remove(&name) {
            self.state.output.note_undefined(removed.index);
        }
    }

    pub(super) fn pragma_operator(&mut self, keyword: PpToken) {
        let [_, string, close] = [(); 3].map(|()| self.next_expanded());
        let text = string.filter(|_| close.is_some_and(|close| close.text() == ")")).and_then(string_value);
        let Some(text) = text else {
            return self.report(Code::SyntaxDirective, keyword.origin, "`_Pragma` takes one string in parentheses");
        };
        let line: Vec<_> = lex(&text).iter().map(|lexeme| PpToken { token: lexeme.token, ..keyword }).collect();
        self.pragma(&line);
    }

    /// nvcc reads its preprocessor's output again, and so obeys a `#pragma` that a macro made. No line says where it ends.
    pub(super) fn pragma_from_macro(&mut self, hash: PpToken) {
        let keyword = self.next_expanded();
        if keyword.is_none_or(|keyword| keyword.text() != "pragma") {
            self.emit(hash);
            return self.push_tokens(Vec::from_iter(keyword));
        }
        let mut line = Vec::from_iter(self.next_expanded());
        let is_unroll = line.first().is_some_and(|name| name.text() == "unroll");
        while let Some(token) = self.next_expanded() {
            let is_operand = match is_unroll {
                true => !matches!(token.text(), "for" | "while" | "do" | "{" | "}" | ";"),
                false => token.token.kind == TokenKind::Number || token.text() == ",",
            };
            if !is_operand {
                self.push_tokens(vec![token]);
                break;
            }
            line.push(token);
        }
        self.pragma(&line);
    }

    fn pragma(&mut self, line: &[PpToken]) {
        let Some((&name, rest)) = line.split_first() else { return };
        let quoted_name = rest.get(1).copied().and_then(string_value).map(|name| Name::from(name.as_str()));
        match (name.text(), quoted_name) {
            ("once", _) => self.state.included_once.extend(self.open_files.last().map(|open| open.file)),
            ("unroll" | "nounroll", _) => {
                let mut tokens = vec![name.respelled(TokenKind::Unroll, "#pragma unroll")];
                tokens.push(name.respelled(TokenKind::Punctuator, "("));
                tokens.extend((name.text() == "nounroll").then(|| name.respelled(TokenKind::Number, "1")));
                tokens.extend_from_slice(rest);
                tokens.push(name.respelled(TokenKind::Punctuator, ")"));
                self.push_tokens(tokens);
            }
            ("section", _)
                if let Some(name) = rest.first()
                    && let Some(owner) = self.section_owner() =>
            {
                owner.section = name.token.text
            }
            ("pack", _) => self.pragma_pack(rest),
            ("push_macro", Some(name)) => self.state.pushed_macros.push((name, self.state.macros.get(&name).cloned())),
            ("pop_macro", Some(name)) => {
                if let Some(index) = self.state.pushed_macros.iter().rposition(|&(pushed, _)| pushed == name) {
                    self.state.macros.remove(&name);
                    self.state.macros.extend(self.state.pushed_macros.remove(index).1.map(|saved| (name, saved)));
                }
            }
            _ => {}
        }
    }

    fn pragma_pack(&mut self, arguments: &[PpToken]) {
        let mut packing = self.state.output.packing.last().and_then(|&(_, packing)| packing);
        if arguments.len() == 2 {
            packing = None;
        }
        for argument in self.expand_all(arguments) {
            match (argument.text(), literal::number(argument.text())) {
                ("push", _) => self.state.pack_stack.push(packing),
                ("pop", _) => packing = self.state.pack_stack.pop().flatten(),
                (_, Ok(Number::Integer { value, .. })) => {
                    packing = u8::try_from(value).ok().filter(|bytes| bytes.is_power_of_two());
                }
                _ => {}
            }
        }
        let output = &mut self.state.output;
        output.packing.push((output.tokens.len(), packing));
    }
}

fn macro_name(line: &[PpToken]) -> Result<Name, String> {
    let name = line.first().filter(|name| name.token.is_word());
    name.map(|name| name.token.text).ok_or_else(|| "expected a macro's name".to_owned())
}

fn string_value(token: PpToken) -> Option<String> {
    let bytes = (token.token.kind == TokenKind::String).then(|| literal::code_units(token.text(), 1))?;
    String::from_utf8(bytes).ok()
}
