//! Reads a module's directives and declarations. Function bodies are in [`body`].

mod body;

use std::fmt;

use rustc_hash::FxHashMap;

use crate::instruction::{Operand, Type};
use crate::lexer::{Token, tokenize};
use crate::memory::to_bytes;
use crate::module::{DYNAMIC_SHARED_LIMIT, DYNAMIC_SHARED_START};
use crate::{Function, Module, Parameter, Reference, Space, Variable};

#[derive(Clone, Debug, PartialEq)]
pub struct ParseError {
    pub line: u32,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PTX line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

type Parsed<T> = Result<T, ParseError>;

impl Module {
    pub fn parse(text: &str) -> Result<Module, ParseError> {
        let mut parser = Parser { tokens: tokenize(text)?, scopes: vec![Scope::default()], ..Parser::default() };
        parser.module.shared.size = DYNAMIC_SHARED_START + DYNAMIC_SHARED_LIMIT;
        while parser.peek() != Token::End {
            parser.top_level()?;
        }
        Ok(parser.module)
    }
}

#[derive(Default)]
struct Scope<'a> {
    names: FxHashMap<&'a str, Operand>,
    /// `%r<9>` by its prefix: the first register's index, how many there are, and their width.
    ranges: FxHashMap<&'a str, (u32, u32, u8)>,
    /// The index of the instruction at each label, and the labels in each `.branchtargets`.
    labels: FxHashMap<&'a str, usize>,
    target_lists: FxHashMap<&'a str, Vec<&'a str>>,
    /// Branches, by index, to labels that are looked up when the scope ends, with the operand to fill in.
    branches: Vec<(usize, usize, &'a str)>,
}

#[derive(Default)]
struct Parser<'a> {
    tokens: Vec<(Token<'a>, u32)>,
    at: usize,
    module: Module,
    scopes: Vec<Scope<'a>>,
    /// The function being read.
    function: Function,
}

/// What comes before the names in a declaration.
#[derive(Clone, Copy)]
struct Specifiers {
    /// None for a register.
    space: Option<Space>,
    ty: Type,
    element_size: u64,
    align: u64,
    is_managed: bool,
}

#[derive(Clone, Copy, Default)]
struct Linkage {
    is_visible: bool,
    is_extern: bool,
}

/// An initialiser as it is read: the bytes that go into memory, and the same without any address.
#[derive(Default)]
struct Initializer {
    image: Vec<u8>,
    plain: Vec<u8>,
    references: Vec<Reference>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.at].0
    }

    fn line(&self) -> u32 {
        self.tokens[self.at].1
    }

    fn next(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token != Token::End);
        token
    }

    fn eat(&mut self, punct: u8) -> bool {
        let found = self.peek() == Token::Punct(punct);
        self.at += usize::from(found);
        found
    }

    fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(ParseError { line: self.tokens[self.at.saturating_sub(1)].1, message: message.into() })
    }

    fn expect(&mut self, punct: u8) -> Parsed<()> {
        match self.next() {
            Token::Punct(found) if found == punct => Ok(()),
            other => self.error(format!("expected `{}`, found {other:?}", punct as char)),
        }
    }

    fn word(&mut self) -> Parsed<&'a str> {
        match self.next() {
            Token::Word(word) => Ok(word),
            other => self.error(format!("expected a name, found {other:?}")),
        }
    }

    /// Items separated by commas, up to and including `closer`.
    fn list<T>(&mut self, closer: u8, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            if !items.is_empty() {
                self.expect(b',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn skip_line(&mut self) {
        let line = self.line();
        while self.line() == line && self.next() != Token::End {}
    }

    fn skip_past(&mut self, punct: u8) {
        while !self.eat(punct) && self.next() != Token::End {}
    }

    /// The bits of a literal. A floating-point one is encoded in the size of `ty`.
    fn literal(&mut self, ty: Type) -> Parsed<u64> {
        let negative = self.eat(b'-');
        let Token::Number(text) = self.next() else { return self.error("expected a number") };
        let text = text.trim_end_matches('U');
        let digits = |skip: usize, radix| u64::from_str_radix(&text[skip..], radix).ok();
        let is_double = ty.bits() == 64;
        let signed = |bits: u64| bits ^ u64::from(negative) << if is_double { 63 } else { 31 };
        let real = |value: f64| signed(if is_double { value.to_bits() } else { (value as f32).to_bits().into() });
        let integer = |value: u64| if negative { value.wrapping_neg() } else { value };
        let value = match text.get(..2).unwrap_or("") {
            "0f" | "0F" if is_double => digits(2, 16).map(|bits| real(f32::from_bits(bits as u32).into())),
            "0d" | "0D" if !is_double => digits(2, 16).map(|bits| real(f64::from_bits(bits))),
            "0f" | "0F" | "0d" | "0D" => digits(2, 16).map(signed),
            "0x" | "0X" => digits(2, 16).map(integer),
            "0b" | "0B" => digits(2, 2).map(integer),
            _ if text.contains(['.', 'e', 'E']) => text.parse().ok().map(real),
            _ => digits(0, if text.starts_with('0') { 8 } else { 10 }).map(integer),
        };
        value.map_or_else(|| self.error(format!("`{text}` is not a number")), Ok)
    }

    fn integer(&mut self) -> Parsed<u64> {
        self.literal(Type::Unsigned(64))
    }

    /// Any number of `+ n` and `- n`.
    fn offset(&mut self) -> Parsed<u64> {
        let mut sum = 0u64;
        while self.eat(b'+') || self.peek() == Token::Punct(b'-') {
            sum = sum.wrapping_add(self.integer()?);
        }
        Ok(sum)
    }

    fn scope(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("the module's scope is never left")
    }

    fn lookup(&self, name: &str) -> Parsed<Operand> {
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = name[prefix.len()..].parse::<u32>().ok();
        for scope in self.scopes.iter().rev() {
            if let Some(operand) = scope.names.get(name) {
                return Ok(operand.clone());
            }
            if let (Some(&(first, count, bits)), Some(number)) = (scope.ranges.get(prefix), number)
                && number < count
            {
                return Ok(Operand::Register { index: first + number, bits });
            }
        }
        self.error(format!("`{name}` is not declared"))
    }

    fn top_level(&mut self) -> Parsed<()> {
        let mut linkage = Linkage::default();
        loop {
            match self.peek() {
                Token::Dot("visible" | "weak" | "common") => linkage.is_visible = true,
                Token::Dot("extern") => linkage.is_extern = true,
                _ => break,
            }
            self.next();
        }
        match self.peek() {
            Token::Dot(directive @ ("version" | "target")) => {
                let value = self.tokens[self.at + 1].0;
                let (Token::Number(text) | Token::Word(text)) = value else { return self.error("expected a value") };
                *(if directive == "version" { &mut self.module.version } else { &mut self.module.target }) =
                    text.into();
                self.skip_line();
            }
            Token::Dot("address_size") => {
                self.next();
                if self.integer()? != 64 {
                    return self.error("only 64-bit addresses are supported");
                }
            }
            Token::Dot("file") => self.skip_line(),
            Token::Dot("pragma") => self.skip_past(b';'),
            Token::Dot("section") => self.skip_past(b'}'),
            Token::Dot("entry" | "func") => self.function(linkage)?,
            _ => self.declaration(linkage)?,
        }
        Ok(())
    }

    fn function(&mut self, linkage: Linkage) -> Parsed<()> {
        let is_kernel = self.next() == Token::Dot("entry");
        self.function = Function { is_kernel, is_visible: linkage.is_visible, ..Function::default() };
        self.scopes.push(Scope::default());
        if self.eat(b'(') {
            self.function.results = self.list(b')', Self::parameter)?;
        }
        let name = self.word()?;
        self.function.name = name.into();
        if self.eat(b'(') {
            self.function.parameters = self.list(b')', Self::parameter)?;
        }
        let functions = &mut self.module.functions;
        let index = functions.iter().position(|function| function.name == name).unwrap_or_else(|| {
            functions.push(Function::default());
            functions.len() - 1
        });
        self.scopes[0].names.insert(name, Operand::Immediate(Module::function_address(index)));
        while let Token::Dot(directive) = self.peek() {
            self.next();
            let mut numbers = Vec::new();
            while matches!(self.peek(), Token::Number(_)) || self.eat(b',') {
                numbers.push(self.integer()?);
            }
            self.function.directives.push((directive.into(), numbers));
        }
        if !self.eat(b';') {
            self.function.body = Some(self.body()?);
        }
        self.scopes.pop();
        if !self.module.functions[index].is_defined() {
            self.module.functions[index] = std::mem::take(&mut self.function);
        } else if self.function.is_defined() {
            return self.error(format!("`{name}` is defined twice"));
        }
        Ok(())
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let specifiers = self.specifiers()?;
        let name = self.word()?;
        let (size, align) = (specifiers.element_size * self.dimensions()?, specifiers.align);
        let place = match specifiers.space {
            None => Operand::Register { index: self.registers(1), bits: specifiers.ty.bits() as u8 },
            Some(space) if self.function.is_kernel => {
                Operand::Variable { space, address: space.base() + self.function.kernel_parameters.place(size, align) }
            }
            Some(_) => Operand::Frame { offset: self.function.frame.place(size, align), size },
        };
        self.scope().names.insert(name, place.clone());
        Ok(Parameter { size, align, place })
    }

    fn registers(&mut self, count: u32) -> u32 {
        self.function.register_count += count as usize;
        self.function.register_count as u32 - count
    }

    fn specifiers(&mut self) -> Parsed<Specifiers> {
        let space = match self.next() {
            Token::Dot("reg") => None,
            Token::Dot(name) if Space::named(name).is_some() => Space::named(name),
            other => return self.error(format!("expected a declaration, found {other:?}")),
        };
        let (mut ty, mut align, mut lanes, mut is_managed, mut is_pointer) = (None, None, 1, false, false);
        while let Token::Dot(name) = self.peek() {
            self.next();
            match name {
                // After `.ptr`, the space and alignment are those of what is pointed to.
                "ptr" => is_pointer = true,
                "align" if is_pointer => _ = self.integer()?,
                _ if is_pointer && Space::named(name).is_some() => {}
                "align" => align = Some(self.integer()?).filter(|align| align.is_power_of_two()),
                "v2" if space.is_some() => lanes = 2,
                "v4" if space.is_some() => lanes = 4,
                "attribute" => {
                    is_managed = self.tokens.get(self.at + 1).is_some_and(|token| token.0 == Token::Dot("managed"));
                    self.skip_past(b')');
                }
                _ if Type::named(name).is_some() => ty = Type::named(name),
                _ => return self.error(format!("unknown specifier `.{name}`")),
            }
        }
        let Some(ty) = ty else { return self.error("the declaration has no type") };
        let element_size = ty.size() * lanes;
        Ok(Specifiers { space, ty, element_size, align: align.unwrap_or(element_size), is_managed })
    }

    /// The number of elements: 1 for a scalar, and 0 for `[]`.
    fn dimensions(&mut self) -> Parsed<u64> {
        let mut count = 1;
        while self.eat(b'[') {
            count *= if self.peek() == Token::Punct(b']') { 0 } else { self.integer()? };
            self.expect(b']')?;
        }
        Ok(count)
    }

    fn declaration(&mut self, linkage: Linkage) -> Parsed<()> {
        let specifiers = self.specifiers()?;
        self.list(b';', |parser| parser.declarator(specifiers, linkage)).map(drop)
    }

    fn declarator(&mut self, specifiers: Specifiers, linkage: Linkage) -> Parsed<()> {
        let name = self.word()?;
        let (bits, align) = (specifiers.ty.bits() as u8, specifiers.align);
        if specifiers.space.is_none() && self.eat(b'<') {
            let count = self.integer()? as u32;
            let first = self.registers(count);
            self.scope().ranges.insert(name, (first, count, bits));
            return self.expect(b'>');
        }
        let size = specifiers.element_size * self.dimensions()?;
        let place = match specifiers.space {
            None => Operand::Register { index: self.registers(1), bits },
            Some(Space::Local | Space::Param) => {
                Operand::Frame { offset: self.function.frame.place(size, align), size }
            }
            Some(space) => return self.variable(name, space, size, specifiers, linkage),
        };
        self.scope().names.insert(name, place);
        Ok(())
    }

    fn variable(&mut self, name: &'a str, space: Space, size: u64, of: Specifiers, linkage: Linkage) -> Parsed<()> {
        let mut initializer = Initializer::default();
        if self.eat(b'=') {
            self.initializer(of.ty, &mut initializer)?;
        }
        let size = if size > 0 { size } else { initializer.image.len() as u64 };
        let address = self.place_variable(name, space, size, of.align, linkage);
        if initializer.image.len() as u64 > size || (space == Space::Shared && !initializer.image.is_empty()) {
            return self.error(format!("the initialiser does not fit `{name}`"));
        }
        let segment = if space == Space::Const { &mut self.module.constant } else { &mut self.module.global };
        if !initializer.image.is_empty() {
            segment.bytes[(address - space.base()) as usize..][..initializer.image.len()]
                .copy_from_slice(&initializer.image);
        }
        initializer.plain.resize(size as usize, 0);
        if self.scopes.len() == 1 {
            self.module.variables.retain(|variable| variable.name != name);
            self.module.variables.push(Variable {
                name: name.into(),
                space,
                size,
                align: of.align,
                is_visible: linkage.is_visible,
                is_managed: of.is_managed,
                initializer: initializer.plain,
                references: initializer.references,
                address,
            });
        }
        Ok(())
    }

    fn place_variable(&mut self, name: &'a str, space: Space, size: u64, align: u64, linkage: Linkage) -> u64 {
        // A definition keeps the address that an earlier `.extern` declaration gave out.
        if let Some(declared) = self.module.variable(name).filter(|found| self.scopes.len() == 1 && found.size == size)
        {
            return declared.address;
        }
        let offset = match space {
            Space::Shared if linkage.is_extern => DYNAMIC_SHARED_START,
            Space::Shared => self.module.shared.place(size, align),
            Space::Const => self.module.constant.allocate(&vec![0; size as usize], align),
            _ => self.module.global.allocate(&vec![0; size as usize], align),
        };
        let address = space.base() + offset;
        self.scope().names.insert(name, Operand::Variable { space, address });
        address
    }

    fn initializer(&mut self, ty: Type, out: &mut Initializer) -> Parsed<()> {
        if self.eat(b'{') {
            return self.list(b'}', |parser| parser.initializer(ty, out)).map(drop);
        }
        let start = out.image.len();
        let (value, plain) = match (self.peek(), self.tokens[self.at + 1].0) {
            (Token::Word(_), _) => (self.initial_address(start as u64, out)?, 0),
            // `0xff00(name)` is one byte of an address.
            (Token::Number(_), Token::Punct(b'(')) => {
                let mask = self.integer()?;
                let shift = mask.trailing_zeros() % 64;
                self.expect(b'(')?;
                let address = self.initial_address((start as u64).wrapping_sub(u64::from(shift / 8)), out)?;
                self.expect(b')')?;
                ((address & mask) >> shift, 0)
            }
            _ => self.literal(ty).map(|value| (value, value))?,
        };
        for (bytes, value) in [(&mut out.image, value), (&mut out.plain, plain)] {
            bytes.resize(start + ty.size() as usize, 0);
            to_bytes(value, &mut bytes[start..]);
        }
        Ok(())
    }

    /// `name`, or `generic(name)`, with an optional offset.
    fn initial_address(&mut self, offset: u64, out: &mut Initializer) -> Parsed<u64> {
        let mut symbol = self.word()?;
        let is_generic = symbol == "generic" && self.eat(b'(');
        if is_generic {
            symbol = self.word()?;
            self.expect(b')')?;
        }
        let address = match self.lookup(symbol)? {
            Operand::Variable { space, address } => address + if is_generic { space.window() } else { 0 },
            Operand::Immediate(function) => function,
            _ => return self.error(format!("`{symbol}` has no fixed address")),
        };
        let reference = Reference { offset, symbol: symbol.into(), addend: self.offset()? };
        let address = address.wrapping_add(reference.addend);
        if out.references.last() != Some(&reference) {
            out.references.push(reference);
        }
        Ok(address)
    }
}
