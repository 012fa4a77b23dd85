//! The expressions of `#if` and `#elif`.

use ptxlens_source::Name;

use super::{PpToken, Preprocessor};
use crate::lex::TokenKind;
use crate::lex::literal::{self, Number};
use crate::parse::binary_precedence;

fn is_feature_test(word: &str) -> bool {
    matches!(word, "__has_include" | "__has_builtin" | "__has_attribute" | "__has_cpp_attribute")
}

impl Preprocessor<'_> {
    pub(super) fn is_defined(&self, name: Name) -> bool {
        self.state.macros.contains_key(&name)
            || is_feature_test(&name)
            || matches!(name.as_str(), "__LINE__" | "__FILE__" | "__COUNTER__")
    }

    pub(super) fn condition(&mut self, line: &[PpToken]) -> Result<bool, String> {
        let tokens = self.isolated(line.to_vec(), Self::resolve_tests)?;
        let mut evaluator = Evaluator { rest: &tokens };
        let value = evaluator.conditional(true)?;
        match evaluator.rest.first() {
            Some(extra) => Err(format!("expected an operator before `{}`", extra.text())),
            None => Ok(value.bits != 0),
        }
    }

    /// Expands the line, putting 0 or 1 for `defined` and the feature tests.
    fn resolve_tests(&mut self) -> Result<Vec<PpToken>, String> {
        let mut tokens = Vec::new();
        while let Some(token) = self.next_expanded() {
            let answer = match token.text() {
                "defined" => match self.test_operand()[..] {
                    [name] if name.token.is_word() => self.is_defined(name.token.text),
                    _ => return Err("`defined` takes a macro's name".to_owned()),
                },
                test if is_feature_test(test) => {
                    let operand = self.test_operand();
                    test == "__has_include" && self.has_include(&operand)?
                }
                _ => {
                    tokens.push(self.spelled_out(token));
                    continue;
                }
            };
            tokens.push(token.respelled(TokenKind::Number, if answer { "1" } else { "0" }));
        }
        Ok(tokens)
    }

    fn test_operand(&mut self) -> Vec<PpToken> {
        match self.next_unexpanded() {
            Some(open) if open.text() == "(" => {
                std::iter::from_fn(|| self.next_unexpanded()).take_while(|token| token.text() != ")").collect()
            }
            other => other.into_iter().collect(),
        }
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), unsigned: false }
    }
}

/// `live` is false in an operand whose value is not used, where dividing by zero is no fault.
struct Evaluator<'a> {
    rest: &'a [PpToken],
}

impl Evaluator<'_> {
    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest.first().is_some_and(|token| token.text() == text);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn expect(&mut self, text: &str) -> Result<(), String> {
        if self.eat(text) { Ok(()) } else { Err(format!("expected `{text}` in the condition")) }
    }

    fn conditional(&mut self, live: bool) -> Result<Value, String> {
        let test = self.binary(1, live)?;
        if !self.eat("?") {
            return Ok(test);
        }
        let holds = test.bits != 0;
        let then = crate::with_stack(|| self.conditional(live && holds))?;
        self.expect(":")?;
        let otherwise = crate::with_stack(|| self.conditional(live && !holds))?;
        Ok(Value {
            bits: if holds { then.bits } else { otherwise.bits },
            unsigned: then.unsigned || otherwise.unsigned,
        })
    }

    fn binary(&mut self, weakest: u8, live: bool) -> Result<Value, String> {
        let mut left = self.unary(live)?;
        while let Some(operator) = self.rest.first().map(|token| token.token.canonical().text.as_str())
            && let Some(precedence) = binary_precedence(operator).filter(|&precedence| precedence >= weakest)
        {
            self.rest = &self.rest[1..];
            let decided = matches!((operator, left.bits != 0), ("&&", false) | ("||", true));
            let right = self.binary(precedence + 1, live && !decided)?;
            left = match apply(operator, left, right) {
                Some(value) => value,
                None if live => return Err(format!("`{operator}` has no value for these operands")),
                None => left,
            };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Result<Value, String> {
        let (first, rest) = self.rest.split_first().ok_or("the condition ends where a value is expected")?;
        self.rest = rest;
        let token = first.token.canonical();
        let mut operand = || crate::with_stack(|| self.unary(live));
        match (token.kind, token.text.as_str()) {
            (_, "+") => operand(),
            (_, "-") => operand().map(|value| Value { bits: value.bits.wrapping_neg(), ..value }),
            (_, "~") => operand().map(|value| Value { bits: !value.bits, ..value }),
            (_, "!") => operand().map(|value| Value::from(value.bits == 0)),
            (_, "(") => {
                let value = crate::with_stack(|| self.conditional(live))?;
                self.expect(")").map(|()| value)
            }
            (TokenKind::Number, text) => match literal::number(text)? {
                Number::Integer { value, unsigned, .. } => {
                    Ok(Value { bits: value as i64, unsigned: unsigned || (value as i64) < 0 })
                }
                _ => Err(format!("`{text}` is not an integer")),
            },
            (TokenKind::Character, text) => {
                Ok(Value { bits: literal::character_value(&literal::code_units(text, 1)), unsigned: false })
            }
            (_, word) if token.is_word() => Ok(Value::from(word == "true")),
            (_, other) => Err(format!("expected a value in the condition, not `{other}`")),
        }
    }
}

fn apply(operator: &str, left: Value, right: Value) -> Option<Value> {
    let is_shift = matches!(operator, "<<" | ">>");
    let unsigned = left.unsigned || right.unsigned && !is_shift;
    let widen = |value: Value| if unsigned { i128::from(value.bits as u64) } else { i128::from(value.bits) };
    let (a, b) = (widen(left), widen(right));
    let wide = match operator {
        "||" => return Some((a != 0 || b != 0).into()),
        "&&" => return Some((a != 0 && b != 0).into()),
        "==" => return Some((a == b).into()),
        "!=" => return Some((a != b).into()),
        "<" => return Some((a < b).into()),
        ">" => return Some((a > b).into()),
        "<=" => return Some((a <= b).into()),
        ">=" => return Some((a >= b).into()),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "<<" => a << b.clamp(0, 64),
        ">>" => a >> b.clamp(0, 64),
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        _ => return None,
    };
    Some(Value { bits: wide as i64, unsigned })
}
