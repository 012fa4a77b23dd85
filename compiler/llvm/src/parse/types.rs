//! Types. An older typed pointer, such as `float addrspace(3)*`, is read as `ptr` in its space.

use ptxlens_lowering::Float;
use ptxlens_source::{Code, Finding, Site};

use super::{MAX_DEPTH, Parser, is_among, too_deep};
use crate::faults::{Outcome, invalid, misspelt, unsupported};
use crate::lex::Kind;
use crate::module::{named_type, names_like};
use crate::types::{Shape, Type};

pub const TYPE_WORDS: &str =
    "i1 i8 i16 i32 i64 i128 half bfloat float double ptr void label metadata token fp128 x86_fp80 ppc_fp128";
const MAX_INT_BITS: u32 = 1 << 23;

fn int_bits(word: &str) -> Option<u32> {
    word.strip_prefix('i').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?.parse().ok()
}

impl Parser<'_> {
    pub(super) fn starts_type(&self) -> bool {
        match self.peek().kind {
            Kind::Local => true,
            Kind::Word => {
                int_bits(self.text()).is_some() || is_among(self.text(), TYPE_WORDS) || self.text() == "target"
            }
            _ => matches!(self.text(), "[" | "{" | "<"),
        }
    }

    /// Any type, with its names looked up.
    pub(super) fn any_type(&mut self) -> Outcome<Type> {
        let (start, named) = (self.next, self.type_tokens.len());
        let written = self.written_type()?;
        if named == self.type_tokens.len() {
            return Ok(written);
        }
        self.check_type_names(named)?;
        let at = self.since(start);
        resolve(written, at, &mut |name| named_type(self.db, self.file, name).clone().unwrap_or(Ok(written)))
    }

    /// Fails if one of the names of types that were read, from the `first` on, is not defined.
    pub fn check_type_names(&self, first: usize) -> Outcome<()> {
        let is_missing = |&&index: &&usize| named_type(self.db, self.file, self.tokens[index].text).is_none();
        let Some(&index) = self.type_tokens[first..].iter().find(is_missing) else { return Ok(()) };
        let (name, at) = (self.tokens[index].text, self.site(index, index + 1));
        let message = match self.position {
            Some(_) => format!("expected a type, but no type is called `{name}`"),
            None => format!("the type `{name}` is not defined"),
        };
        Err(misspelt(Finding::new(Code::TypeUndeclared, at, message), &name, names_like(self.db, self.file, '%'))
            .into())
    }

    /// A type that a value can have.
    pub(super) fn value_type(&mut self) -> Outcome<Type> {
        let start = self.next;
        match self.any_type()? {
            ty if matches!(ty.shape, Shape::Void | Shape::Function { .. }) => {
                invalid(self.since(start), format!("no value can have the type `{ty}`"))
            }
            ty => Ok(ty),
        }
    }

    pub(super) fn sized_type(&mut self) -> Outcome<Type> {
        let start = self.next;
        match self.any_type()? {
            ty if ty.is_sized => Ok(ty),
            ty => invalid(self.since(start), format!("`{ty}` has no size")),
        }
    }

    /// `%name = type …`, with the names in it not looked up.
    pub fn type_definition(&mut self) -> Outcome<Type> {
        let name = self.advance().text;
        self.next += 2;
        let ty = if self.eat("opaque") { Type::new(Shape::Opaque(name)) } else { self.written_type()? };
        self.expect_end()?;
        Ok(match ty.shape.clone() {
            Shape::Struct { is_packed, fields, .. } => Type::new(Shape::Struct { name: Some(name), is_packed, fields }),
            _ => ty,
        })
    }

    pub(super) fn written_type(&mut self) -> Outcome<Type> {
        let start = self.next;
        let mut ty = self.nested(Self::plain_type)?;
        loop {
            ty = match self.text() {
                "*" if self.next == start + 1 && matches!(self.tokens[start].text.as_str(), "ptr" | "void") => {
                    let finding = Finding::new(Code::TypeInvalid, self.since(start), "a pointer's type is just `ptr`");
                    return Err(crate::faults::with_replacement(finding, self.site(start, start + 2), "ptr").into());
                }
                "*" => self.expect("*").map(|()| Type::pointer(0))?,
                "addrspace" if self.peek_at(4).is("*") => {
                    let space = self.address_space()?.unwrap_or(0);
                    self.expect("*").map(|()| Type::pointer(space))?
                }
                "(" if !matches!(ty.shape, Shape::Function { .. }) => self.nested(|p| p.function_type(ty))?,
                _ => return Ok(ty),
            };
        }
    }

    fn function_type(&mut self, result: Type) -> Outcome<Type> {
        self.expect("(")?;
        let is_dots = |p: &mut Self| p.peek_at(1).is(")") && p.eat("...");
        let params = self.list(")", |p| if is_dots(p) { Ok(None) } else { p.written_type().map(Some) })?;
        let is_variadic = params.last() == Some(&None);
        Ok(Type::new(Shape::Function { result, params: params.into_iter().flatten().collect(), is_variadic }))
    }

    fn member_type(&mut self) -> Outcome<Type> {
        let start = self.next;
        let ty = self.written_type()?;
        let is_allowed = ty.is_sized || ty.is_aggregate() || matches!(ty.shape, Shape::Named(_));
        if is_allowed { Ok(ty) } else { invalid(self.since(start), format!("`{ty}` cannot be part of another type")) }
    }

    fn plain_type(&mut self) -> Outcome<Type> {
        if !self.starts_type() || self.peek().kind == Kind::Local && self.peek_at(1).is("=") {
            return Err(self.not_among("a type", TYPE_WORDS));
        }
        let (start, token) = (self.next, self.advance());
        Ok(Type::new(match token.text.as_str() {
            _ if token.kind == Kind::Local => {
                self.type_tokens.push(start);
                Shape::Named(token.text)
            }
            "void" => Shape::Void,
            "label" => Shape::Label,
            "metadata" => Shape::Metadata,
            "token" => Shape::Token,
            "half" => Shape::Float(Float::Half),
            "bfloat" => Shape::Float(Float::BFloat),
            "float" => Shape::Float(Float::Single),
            "double" => Shape::Float(Float::Double),
            "x86_fp80" => Shape::Foreign(token.text, 80),
            "fp128" | "ppc_fp128" => Shape::Foreign(token.text, 128),
            "ptr" => Shape::Pointer(self.address_space()?.unwrap_or(0)),
            "target" => return unsupported(self.previous(), "target extension types"),
            "{" => Shape::Struct { name: None, is_packed: false, fields: self.list("}", Self::member_type)? },
            "<" if self.eat("{") => {
                let fields = self.list("}", Self::member_type)?;
                self.expect(">")?;
                Shape::Struct { name: None, is_packed: true, fields }
            }
            "<" if self.eat("vscale") => return unsupported(self.previous(), "scalable vectors"),
            "<" => {
                let count = self.count("the number of lanes")?;
                self.expect("x")?;
                let lane = self.written_type()?;
                self.expect(">")?;
                if count == 0 || lane.bits().is_none() || lane.lanes().is_some() {
                    return invalid(self.since(start), "a vector has one or more integers, floats or pointers");
                }
                Shape::Vector(count, lane)
            }
            "[" => {
                let count = self.count("the number of elements")?;
                self.expect("x")?;
                let element = self.member_type()?;
                self.expect("]")?;
                Shape::Array(count, element)
            }
            word => match int_bits(word) {
                Some(bits @ 1..=MAX_INT_BITS) => Shape::Int(bits),
                _ => return invalid(self.previous(), format!("an integer has from 1 to {MAX_INT_BITS} bits")),
            },
        }))
    }
}

/// Replaces each name in a type as it was written by what `look_up` gives.
pub fn resolve(ty: Type, at: Site, look_up: &mut dyn FnMut(ptxlens_source::Name) -> Outcome<Type>) -> Outcome<Type> {
    let mut all = |types: &[Type]| types.iter().map(|&ty| resolve(ty, at, look_up)).collect::<Outcome<Vec<_>>>();
    let resolved = Type::new(match ty.shape {
        _ if ty.is_sized => return Ok(ty),
        Shape::Array(count, element) => Shape::Array(count, all(&[element])?[0]),
        Shape::Struct { name, is_packed, ref fields } => Shape::Struct { name, is_packed, fields: all(fields)? },
        Shape::Function { result, ref params, is_variadic } => {
            Shape::Function { result: all(&[result])?[0], params: all(params)?, is_variadic }
        }
        Shape::Named(name) => return look_up(name),
        _ => return Ok(ty),
    });
    if resolved.depth > MAX_DEPTH { Err(too_deep(at)) } else { Ok(resolved) }
}
