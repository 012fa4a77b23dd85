//! Specifiers, declarators and parameter lists.

use std::ops::Range;

use ptxlens_ir::names::NameKind;

use super::Walker;
use super::paths::Sort;
use crate::lex::TokenKind;
use crate::names::reading::{Shape, Target};
use crate::outline::cursor::{is_qualifier, is_type_keyword, specifier_flag};
use crate::outline::{Attributes, Decl, Flags};
use crate::sema::Wanted;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Declaring {
    Variable,
    /// After the first `;` in the head of a statement.
    Condition,
    Parameter,
    TemplateParameter,
    /// A member of the local class at this token.
    Member(usize),
    /// The declarator has no name.
    Type,
}

#[derive(Clone, Default)]
pub(super) struct Specifiers {
    pub tokens: Range<usize>,
    pub shape: Shape,
    pub flags: Flags,
    pub is_const: bool,
    is_auto: bool,
}

/// What stands before a declarator's name.
pub(super) struct Prefix {
    pub pointers: u8,
    pub is_const: bool,
    open_groups: usize,
}

impl Walker<'_> {
    /// Of an attribute, only the arguments hold names.
    pub(super) fn attributes(&mut self) -> Flags {
        let (mut after, mut attributes) = (self.cursor, Attributes::default());
        after.attributes(&mut attributes);
        for &(_, open) in &attributes.valued {
            self.cursor.pos = open;
            self.group();
        }
        self.cursor = after;
        attributes.flags
    }

    /// `own` is the declaration being read, if they are its specifiers.
    pub(super) fn specifiers(&mut self, own: Option<&Decl>) -> Specifiers {
        let (start, mut found, mut has_type) = (self.cursor.pos, Specifiers::default(), false);
        while own.is_none_or(|decl| self.cursor.pos < decl.declarator) {
            let word = self.cursor.peek();
            if self.cursor.at_attribute() {
                found.flags |= self.attributes();
            } else if is_qualifier(word)
                || is_type_keyword(word)
                || word == "typename"
                || specifier_flag(word).is_some()
            {
                found.flags |= specifier_flag(word).unwrap_or_default();
                found.is_const |= matches!(word, "const" | "constexpr");
                found.is_auto |= word == "auto";
                has_type |= is_type_keyword(word);
                self.cursor.bump();
            } else if self.cursor.kind() == TokenKind::String && self.cursor.previous() == "extern" {
                self.cursor.bump();
            } else if !has_type && matches!(word, "struct" | "class" | "union" | "enum") {
                (found.shape, has_type) = (self.nested(|walker| walker.tagged_type(own)), true);
            } else if !has_type && self.at_path() && word != "operator" {
                let named = self.path(Wanted::Anything);
                // An unknown word before a type is a macro from a header that is not read.
                (found.shape, has_type) = (named.shape, named.sort != Sort::Unknown || !self.at_certain_declaration());
            } else {
                break;
            }
        }
        Specifiers { tokens: start..self.cursor.pos, ..found }
    }

    pub(super) fn type_id(&mut self) -> Shape {
        self.nested(|walker| {
            let specifiers = walker.specifiers(None);
            walker.declarator(&specifiers, Declaring::Type)
        })
    }

    pub(super) fn declaration(&mut self, declaring: Declaring) {
        let specifiers = self.specifiers(None);
        loop {
            self.declarator(&specifiers, declaring);
            if matches!(declaring, Declaring::Parameter | Declaring::TemplateParameter) || !self.cursor.eat(",") {
                return;
            }
        }
    }

    /// Stops at `limit`, if no name comes before it.
    pub(super) fn prefix(&mut self, specifiers: &Specifiers, limit: usize) -> Prefix {
        let mut prefix = Prefix { pointers: 0, is_const: specifiers.is_const, open_groups: 0 };
        while self.cursor.pos < limit {
            match self.cursor.peek() {
                "*" => {
                    prefix.pointers = prefix.pointers.saturating_add(1);
                    prefix.is_const = specifiers.flags.contains(Flags::CONSTEXPR);
                }
                "(" if matches!(self.cursor.nth(1), "*" | "&" | "&&") => prefix.open_groups += 1,
                "(" if self.is_member_pointer(1) => prefix.open_groups += 1,
                _ if self.is_member_pointer(0) => {
                    self.path(Wanted::TypeOrNamespace);
                    continue;
                }
                "const" => prefix.is_const = true,
                "&" | "&&" | "..." | "volatile" | "__restrict__" => {}
                _ if self.cursor.at_attribute() => {
                    self.attributes();
                    continue;
                }
                _ if self.at_unknown_qualifier() => {
                    self.path(Wanted::Anything);
                    self.group();
                    continue;
                }
                _ => break,
            }
            self.cursor.bump();
        }
        prefix
    }

    /// A macro from a header that is not read, as in `float *RESTRICT p` or `int ALIGN(16) a[4]`.
    fn at_unknown_qualifier(&self) -> bool {
        let mut ahead = self.cursor;
        ahead.eat_identifier().is_some_and(|word| word.len() > 2 && !word.contains(char::is_lowercase))
            && (!ahead.at("(") || ahead.skip())
            && ahead.at_identifier()
            && ahead.nth_kind(1) != TokenKind::Identifier
    }

    /// Whether `Class::*` starts this many tokens ahead.
    pub(super) fn is_member_pointer(&self, distance: usize) -> bool {
        let mut ahead = self.cursor;
        ahead.pos += distance;
        while ahead.eat_identifier().is_some() {
            if ahead.at("<") {
                while !matches!(ahead.bump(), ">" | ";" | "(" | ")" | "") {}
            }
            if !ahead.eat("::") {
                break;
            }
            if ahead.at("*") {
                return true;
            }
        }
        false
    }

    /// Array bounds, and the parameters of a function type. Gives the number of bounds.
    pub(super) fn suffixes(&mut self, prefix: &Prefix, parentheses_initialise: bool) -> u8 {
        let (mut bounds, mut open_groups) = (0u8, prefix.open_groups);
        loop {
            self.attributes();
            match self.cursor.peek() {
                "[" => {
                    self.group();
                    bounds = bounds.saturating_add(1);
                }
                ")" if open_groups > 0 => {
                    self.cursor.bump();
                    open_groups -= 1;
                }
                "(" if !parentheses_initialise || prefix.open_groups > 0 => drop(self.scoped(Self::parameters)),
                _ => return bounds,
            }
        }
    }

    fn declarator(&mut self, specifiers: &Specifiers, declaring: Declaring) -> Shape {
        let start = self.cursor.pos;
        let prefix = self.prefix(specifiers, usize::MAX);
        let is_typedef = specifiers.flags.contains(Flags::TYPEDEF);
        let kind = match declaring {
            _ if is_typedef => NameKind::Alias,
            Declaring::Parameter => NameKind::Parameter,
            Declaring::TemplateParameter => NameKind::ConstantParameter,
            Declaring::Member(_) => NameKind::Field,
            _ => NameKind::Variable,
        };
        let first = self.reading.locals.len();
        let is_binding = specifiers.is_auto && kind == NameKind::Variable && self.cursor.eat("[");
        if kind == NameKind::Variable && declaring != Declaring::Type && self.at_outer_declaration(specifiers) {
            self.path(Wanted::Anything);
            self.suffixes(&prefix, false);
            return Shape::default();
        }
        while declaring != Declaring::Type && self.cursor.eat_identifier().is_some() {
            self.declare(self.cursor.pos - 1, kind);
            if !is_binding || !self.cursor.eat(",") && self.cursor.eat("]") {
                break;
            }
        }
        let declared = first..self.reading.locals.len();
        let bounds = self.suffixes(&prefix, kind == NameKind::Variable && declaring != Declaring::Type);
        let mut shape = specifiers.shape.deeper(prefix.pointers).deeper(bounds);
        if declaring != Declaring::Type {
            // As for nvcc, the default in `int n = n` means the `n` outside.
            if matches!(declaring, Declaring::Parameter | Declaring::TemplateParameter) {
                self.reading.locals[declared.clone()].iter_mut().for_each(|local| local.visible.start = usize::MAX);
            }
            let value = self.initializer(shape, declaring == Declaring::TemplateParameter);
            shape = if specifiers.is_auto && !is_binding { value } else { shape };
        }
        for local in &mut self.reading.locals[declared] {
            (local.shape, local.flags) = (shape, specifiers.flags);
            local.visible.start = local.at;
            local.is_readonly |= prefix.is_const && !is_typedef;
            (local.specifiers, local.declarator) = (specifiers.tokens.clone(), start..self.cursor.pos);
            local.owner = if let Declaring::Member(class) = declaring { Some(class) } else { None };
        }
        shape
    }

    /// Whether the name at the cursor declares again a variable or function from outside the body.
    fn at_outer_declaration(&self, specifiers: &Specifiers) -> bool {
        let first_inside = self.cursor.nth(2);
        let has_parameters = self.cursor.nth(1) == "("
            && (first_inside == ")"
                || is_qualifier(first_inside)
                || is_type_keyword(first_inside) && self.cursor.nth(3) != "(");
        let is_extern = specifiers.flags.contains(Flags::EXTERN) && !specifiers.flags.contains(Flags::SHARED);
        (is_extern || has_parameters)
            && self.cursor.at_identifier()
            && matches!(
                self.place().lookup(self.cursor.tokens[self.cursor.pos].text, Wanted::Anything)[..],
                [Target::Decl(_), ..]
            )
    }

    /// Also the range of a `for`, whose element it gives, and the width of a bit-field.
    pub(super) fn initializer(&mut self, declared: Shape, in_angles: bool) -> Shape {
        let ends: &[&str] = if in_angles { &[",", ">"] } else { &[","] };
        if self.cursor.eat(":") {
            return self.expression(ends).element();
        }
        let is_copy = self.cursor.eat("=");
        match self.cursor.peek() {
            "{" => self.nested(|walker| walker.braces(declared)),
            _ if is_copy => self.expression(ends),
            "(" => self.group(),
            _ => Shape::default(),
        }
    }

    /// Gives the tokens of each, and where its default starts.
    pub(super) fn parameters(&mut self) -> Vec<(Range<usize>, usize)> {
        let open = self.cursor.pos;
        self.cursor.bump();
        let mut parameters = Vec::new();
        while !self.at_closer() && !self.cursor.at("{") {
            let start = self.cursor.pos;
            while !self.at_closer() && !matches!(self.cursor.peek(), "," | "{") {
                self.advancing(|walker| walker.nested(|walker| walker.declaration(Declaring::Parameter)));
            }
            let end = self.cursor.pos;
            parameters.push((start..end, (start..end).find(|&at| self.cursor.tokens[at].text == "=").unwrap_or(end)));
            self.cursor.eat(",");
        }
        self.close_group(open);
        parameters.retain(|(tokens, _)| tokens.len() != 1 || self.cursor.tokens[tokens.start].text != "void");
        parameters
    }

    pub(super) fn template_parameters(&mut self) {
        self.cursor.bump();
        while !self.at_closer() && !self.cursor.eat(">") {
            self.advancing(|walker| walker.nested(Self::template_parameter));
        }
    }

    fn template_parameter(&mut self) {
        let start = self.cursor.pos;
        if self.cursor.eat("template") {
            self.scoped(Self::template_parameters);
        }
        let mut ahead = self.cursor;
        let has_key = matches!(ahead.bump(), "typename" | "class");
        ahead.eat("...");
        let name_at = ahead.eat_identifier().map(|_| ahead.pos - 1);
        if !has_key || !matches!(ahead.peek(), "," | ">" | "=") {
            return self.declaration(Declaring::TemplateParameter);
        }
        self.cursor = ahead;
        if self.cursor.eat("=") {
            self.type_id();
        }
        if let Some(at) = name_at {
            let index = self.declare(at, NameKind::TypeParameter);
            self.reading.locals[index].declarator = start..self.cursor.pos;
        }
    }
}
