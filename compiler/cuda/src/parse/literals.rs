//! Number, character and string literals.

use ptxlens_source::Code;

use super::Parser;
use crate::lex::TokenKind;
use crate::lex::literal::{self, Number};
use crate::model::{Expr, Int, Kind, Literal, Overloads, Type};
use crate::outline::names;
use crate::sema::{Found, Res, Wanted};

impl Parser<'_> {
    pub(super) fn number(&mut self) -> Res<Expr> {
        let (start, cx, spelling) = (self.cursor.pos, self.here(), self.cursor.bump());
        let (digits, suffix) = spelling.split_at(spelling.find('_').unwrap_or(spelling.len()));
        let value = match literal::number(digits).or_else(|message| cx.error(Code::SyntaxToken, message))? {
            Number::Float(value) => cx.literal(Literal::float(value.into()), Type::FLOAT),
            Number::Double(value) => cx.literal(Literal::float(value), Type::DOUBLE),
            Number::LongDouble(value) => cx.literal(Literal::float(value), Kind::LongDouble.into()),
            Number::Integer { value, decimal, unsigned, longs } => {
                let ranks = [Int::Signed, cx.long(), Int::LongLong].into_iter().skip(longs.into());
                let allowed = |int: &Int| if int.is_signed() { !unsigned } else { unsigned || !decimal };
                let mut types = ranks.flat_map(|int| [int, int.to_unsigned()]).filter(allowed);
                cx.integer(value.into(), types.find(|int| int.holds(value.into())).unwrap_or(Int::ULongLong).into())
            }
        };
        if suffix.is_empty() {
            return Ok(value);
        }
        let widest = if value.ty.is_floating() { Kind::LongDouble.into() } else { Int::ULongLong.into() };
        self.literal_operator(start, suffix, vec![cx.cast_scalar(value, widest)])
    }

    fn literal_operator(&self, start: usize, suffix: &str, args: Vec<Expr>) -> Res<Expr> {
        let (cx, name) = (self.since(start), names::operator(&format!("\"\"{suffix}")));
        let Found::Items(functions) = self.lookup(name, Wanted::Anything)? else { return cx.undeclared(name, None) };
        let set = Overloads { name, functions, args: None, object: None, argument_dependent: false };
        cx.call(cx.overloads(set), args, None)
            .or_else(|_| cx.unsupported("literal operators that take the characters of a number"))
    }

    /// Applies the literal operator whose suffix is at the cursor, if one is.
    fn suffixed(&mut self, start: usize, mut args: Vec<Expr>) -> Res<Expr> {
        if !self.cursor.at_identifier() || !self.cursor.peek().starts_with('_') {
            return Ok(args.remove(0));
        }
        let suffix = self.cursor.bump();
        self.literal_operator(start, suffix, args)
    }

    fn character_type(&self, spelling: &str) -> Int {
        match literal::encoding_prefix(spelling) {
            "u" => Int::Char16,
            "U" => Int::Char32,
            "L" if self.cx.is_windows() => Int::WChar16,
            "L" => Int::WChar32,
            _ => Int::Char,
        }
    }

    pub(super) fn character(&mut self) -> Res<Expr> {
        let (start, cx, spelling) = (self.cursor.pos, self.here(), self.cursor.bump());
        let int = self.character_type(spelling);
        let value = match literal::code_units(spelling, int.size()) {
            bytes if bytes.len() == int.size() as usize => {
                cx.integer(int.wrap(literal::little_endian(&bytes).into()), int.into())
            }
            bytes if int == Int::Char && !bytes.is_empty() => {
                cx.integer(literal::character_value(&bytes).into(), Type::INT)
            }
            _ => return cx.error(Code::SyntaxToken, "a character literal holds one character"),
        };
        self.suffixed(start, vec![value])
    }

    pub(super) fn string(&mut self) -> Res<Expr> {
        let start = self.cursor.pos;
        let (bytes, int) = self.string_bytes()?;
        let cx = self.since(start);
        let length = cx.integer((bytes.len() / int.size() as usize) as i128, cx.size_type());
        self.suffixed(start, vec![cx.string_of(bytes, int), length])
    }

    /// One or more adjacent string literals, and their character type.
    pub(super) fn string_bytes(&mut self) -> Res<(Vec<u8>, Int)> {
        let mut pieces = Vec::new();
        while self.cursor.kind() == TokenKind::String {
            pieces.push(self.cursor.bump());
        }
        if pieces.is_empty() {
            return self.expected("a string");
        }
        let int =
            pieces.iter().map(|piece| self.character_type(piece)).find(|&int| int != Int::Char).unwrap_or(Int::Char);
        Ok((pieces.into_iter().flat_map(|piece| literal::code_units(piece, int.size())).collect(), int))
    }
}
