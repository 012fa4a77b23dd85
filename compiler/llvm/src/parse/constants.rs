//! Operands: names, literals, aggregates and constant expressions.

use ptxlens_lowering::{Float, integer};
use ptxlens_source::{Code, Finding, Site};
use rustc_apfloat::{Float as _, FloatConvert, ieee};
use smallvec::{SmallVec, smallvec};

use super::operations::is_operation;
use super::{Parser, is_among};
use crate::faults::{Outcome, invalid, mismatch, misspelt, unsupported, with_replacement};
use crate::lex::Kind;
use crate::module::{header, names_like};
use crate::tree::{Expression, Operand, Use};
use crate::types::{Shape, Type};
use crate::verify::wrong_type;

pub const VALUE_WORDS: &str = "true false null none undef poison zeroinitializer splat";
const UNCOVERED: &str = "blockaddress ptrauth";

impl Parser<'_> {
    pub(super) fn starts_value(&self) -> bool {
        match self.peek().kind {
            Kind::Local | Kind::Global | Kind::Integer | Kind::Float => true,
            _ => is_among(self.text(), VALUE_WORDS) || matches!(self.text(), "[" | "{" | "<"),
        }
    }

    /// A type and then a value.
    pub(super) fn operand(&mut self) -> Outcome<Operand> {
        let ty = self.value_type()?;
        self.value(ty)
    }

    /// An operand that is read or written through, and so may be in any space.
    pub(super) fn address(&mut self) -> Outcome<Operand> {
        let start = self.next;
        let ty = self.value_type()?;
        if !ty.is_pointer() {
            return mismatch(self.since(start), format!("expected a pointer, but found `{ty}`"));
        }
        self.value_of(ty, Some(self.since(start)))
    }

    pub(super) fn value(&mut self, ty: Type) -> Outcome<Operand> {
        self.value_of(ty, None)
    }

    /// Runs `read` where only constants are values.
    pub(super) fn constant<T>(&mut self, read: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let position = self.position.take();
        let result = self.nested(read);
        self.position = position;
        result
    }

    fn value_of(&mut self, ty: Type, address_type_at: Option<Site>) -> Outcome<Operand> {
        let (start, at, token) = (self.next, self.here(), self.peek());
        let value = match token.kind {
            Kind::Local if token.starts_line && self.peek_at(1).is("=") => return Err(self.unexpected("a value")),
            Kind::Local => {
                let Some(position) = self.position else {
                    let message = format!("only constants can be used here, and `{}` is not one", token.text);
                    return crate::faults::fail(Code::TypeNotConstant, at, message);
                };
                self.uses.push(Use { name: self.peek().text, ty, at, position, address_type_at });
                Expression::Local(self.advance().text)
            }
            Kind::Global => {
                let global = self.global()?;
                if ty.address_space() != Some(global.address_space) {
                    let used = Use { name: token.text, ty, at, position: (0, 0), address_type_at };
                    return Err(wrong_type(&used, Type::pointer(global.address_space), global.at).into());
                }
                Expression::Global(global)
            }
            Kind::Integer => self.integer(ty)?,
            Kind::Float => self.float(ty)?,
            _ => self.constant(|p| p.compound(ty))?,
        };
        Ok(Operand { ty, value, at: self.since(start) })
    }

    pub(super) fn global(&mut self) -> Outcome<std::sync::Arc<crate::tree::Header>> {
        let name = self.advance().text;
        header(self.db, self.file, name).clone().unwrap_or_else(|| {
            let finding = Finding::new(Code::TypeUndeclared, self.previous(), format!("`{name}` is not declared"));
            Err(misspelt(finding, &name, names_like(self.db, self.file, '@')).into())
        })
    }

    fn integer(&mut self, ty: Type) -> Outcome<Expression> {
        let (at, text) = (self.here(), self.advance().text.as_str());
        let Shape::Int(bits) = ty.shape else {
            let finding = Finding::new(Code::TypeMismatch, at, format!("`{text}` is an integer, but `{ty}` is wanted"));
            return Err(Box::new(match text.parse::<i16>() {
                Ok(-256..=256) if ty.is_float() => with_replacement(finding, at, format!("{text}.0")),
                Ok(0) if ty.is_pointer() => with_replacement(finding, at, "null"),
                Ok(0) if ty.is_sized => with_replacement(finding, at, "zeroinitializer"),
                _ => finding,
            }));
        };
        if bits > integer::MAX_BITS {
            return unsupported(at, format!("integers of more than {} bits", integer::MAX_BITS));
        }
        let (digits, radix) = text.split_once('x').map_or((text.trim_start_matches('-'), 10), |hex| (hex.1, 16));
        let mut words: SmallVec<[u64; 2]> = smallvec![0; bits.div_ceil(64) as usize];
        let mut multiply_add = |factor: u32, addend: u32, flip: u64| {
            words.iter_mut().fold(u128::from(addend), |carry, word| {
                let sum = u128::from(*word ^ flip) * u128::from(factor) + carry;
                *word = sum as u64;
                sum >> 64
            });
        };
        for digit in digits.chars() {
            let Some(digit) = digit.to_digit(radix) else { return malformed(at, text) };
            multiply_add(radix, digit, 0);
        }
        if text.starts_with('-') {
            multiply_add(1, 1, u64::MAX);
        }
        if text.starts_with('s') {
            return unsupported(at, "signed hexadecimal integers");
        }
        words[(bits as usize - 1) / 64] &= u64::MAX >> (bits.next_multiple_of(64) - bits);
        Ok(Expression::Bits(words))
    }

    fn float(&mut self, ty: Type) -> Outcome<Expression> {
        let (at, text) = (self.here(), self.advance().text.as_str());
        let float = match ty.shape {
            Shape::Float(float) => float,
            Shape::Foreign(..) => return unsupported(at, format!("the type `{ty}`")),
            _ => return mismatch(at, format!("`{text}` is a float, but `{ty}` is wanted")),
        };
        let hex = |digits: &str| u64::from_str_radix(digits, 16).or_else(|_| malformed(at, text));
        let (bits, format) = match text.split_once('x') {
            Some(("f0", digits)) => (hex(digits)?, float),
            Some((_, digits)) if let Some(digits) = digits.strip_prefix('H') => (hex(digits)?, Float::Half),
            Some((_, digits)) if let Some(digits) = digits.strip_prefix('R') => (hex(digits)?, Float::BFloat),
            Some((_, digits)) => (hex(digits)?, Float::Double),
            None => {
                (text.replace("qnan", "nan").parse::<f64>().or_else(|_| malformed(at, text))?.to_bits(), Float::Double)
            }
        };
        if format == float && bits <= float.held_as().mask() {
            return Ok(Expression::Bits(smallvec![bits]));
        }
        if format != Float::Double {
            return mismatch(at, format!("`{text}` is no constant of the type `{ty}`"));
        }
        narrowed(bits, float).map(|bits| Expression::Bits(smallvec![bits])).map_err(|nearest| {
            let message = format!("`{ty}` cannot hold `{text}` exactly, and LLVM does not round constants");
            with_replacement(Finding::new(Code::TypeMismatch, at, message), at, format!("0x{nearest:016X}")).into()
        })
    }

    /// A constant that starts with a word or a bracket.
    fn compound(&mut self, ty: Type) -> Outcome<Expression> {
        let (start, word) = (self.next, self.text());
        if !self.starts_value() && !matches!(word, "c" | "dso_local_equivalent" | "no_cfi") {
            return match word {
                _ if is_among(word, UNCOVERED) => unsupported(self.here(), format!("`{word}`")),
                _ if is_operation(word) && !self.peek().starts_line
                    || is_operation(word) && self.is_constant_expression() =>
                {
                    match self.operation(true)? {
                        (operation, found) if found == ty => Ok(Expression::Computed(operation.into())),
                        (_, found) => mismatch(self.since(start), format!("this is a `{found}`, but `{ty}` is wanted")),
                    }
                }
                _ => Err(self.missing_value()),
            };
        }
        self.advance();
        let (value, suits) = match word {
            "true" | "false" => (Expression::Bits(smallvec![(word == "true").into()]), ty.shape == Shape::Int(1)),
            "null" => (Expression::Zero, ty.is_pointer()),
            "none" => (Expression::Zero, ty.shape == Shape::Token),
            "zeroinitializer" => (Expression::Zero, ty.is_sized),
            "undef" | "poison" => (Expression::Undefined, ty.shape != Shape::Label),
            "dso_local_equivalent" | "no_cfi" => return self.value(ty).map(|function| function.value),
            "c" => {
                let bytes = self.expect_kind(Kind::String, "a string")?.bytes();
                let own = Type::new(Shape::Array(bytes.len() as u64, Type::int(8)));
                if own != ty {
                    return mismatch(self.since(start), format!("this string is a `{own}`, but `{ty}` is wanted"));
                }
                (Expression::Bytes(bytes), true)
            }
            "splat" => {
                self.expect("(")?;
                let lane = self.operand()?;
                self.expect(")")?;
                let suits = ty.lanes().is_some() && ty.lane() == lane.ty;
                (Expression::Splat(lane.into()), suits)
            }
            _ => return self.members(ty, word),
        };
        if suits { Ok(value) } else { mismatch(self.since(start), format!("this is no constant of the type `{ty}`")) }
    }

    /// Whether the opcode that is next has its operands in parentheses.
    fn is_constant_expression(&self) -> bool {
        (1..).map(|ahead| self.peek_at(ahead)).find(|token| token.kind != Kind::Word).is_some_and(|token| token.is("("))
    }

    fn missing_value(&self) -> Box<Finding> {
        let (finding, word) = (self.not_among("a value", VALUE_WORDS), self.peek());
        let local = format!("%{}", word.text);
        if word.kind == Kind::Word && !word.starts_line && self.tokens.iter().any(|token| token.is(&local)) {
            return with_replacement(*self.unexpected("a value"), self.here(), local).into();
        }
        finding
    }

    /// After the bracket `open`.
    fn members(&mut self, ty: Type, open: &str) -> Outcome<Expression> {
        let start = self.next - 1;
        let is_packed = open == "<" && self.eat("{");
        let (close, suits) = match open {
            "[" => ("]", matches!(ty.shape, Shape::Array(..))),
            "<" if !is_packed => (">", ty.lanes().is_some()),
            _ => ("}", matches!(ty.shape, Shape::Struct { is_packed: own, .. } if own == is_packed)),
        };
        let members = self.list(close, Self::operand)?;
        if is_packed {
            self.expect(">")?;
        }
        if !suits {
            return mismatch(self.since(start), format!("this is no constant of the type `{ty}`"));
        }
        if members.len() as u64 != ty.member_count() {
            let message = format!("`{ty}` has {} members, but this has {}", ty.member_count(), members.len());
            return invalid(self.since(start), message);
        }
        for (member, (wanted, _)) in members.iter().zip((0..).map_while(|index| ty.member(index))) {
            if member.ty != wanted {
                return mismatch(member.at, format!("this is a `{}`, but `{ty}` has a `{wanted}` here", member.ty));
            }
        }
        Ok(Expression::Members(members))
    }
}

fn malformed<T>(at: Site, text: &str) -> Outcome<T> {
    crate::faults::fail(Code::SyntaxToken, at, format!("`{text}` is not a number"))
}

/// The bits of a double in a narrower format, or else the nearest double that the format holds.
fn narrowed(double: u64, to: Float) -> Result<u64, u64> {
    fn through<T: FloatConvert<ieee::Double>>(double: u64) -> Result<u64, u64>
    where
        ieee::Double: FloatConvert<T>,
    {
        let narrow: T = ieee::Double::from_bits(double.into()).convert(&mut false).value;
        let back = narrow.convert(&mut false).value.to_bits() as u64;
        if back == double { Ok(narrow.to_bits() as u64) } else { Err(back) }
    }
    // Converting would make a signalling NaN quiet.
    let payload = (double & ((1 << 52) - 1)) >> (52 - to.fraction_bits());
    match to {
        _ if f64::from_bits(double).is_nan() && payload != 0 => {
            Ok((to.sign_bit() * (double >> 63)) | to.infinity() | payload)
        }
        Float::Half => through::<ieee::Half>(double),
        Float::BFloat => through::<ieee::BFloat>(double),
        Float::Single => through::<ieee::Single>(double),
        Float::Double => Ok(double),
    }
}
