//! Passing over names and expressions without types, which means guessing whether a `<` opens template arguments.
//!
//! The guess only finds where a declaration ends and what it names. The parser, which knows, reads the same tokens
//! again before anything is compiled from them.

use super::Library;
use super::index::role;
use ptxlens_source::Name;
use ustr::UstrSet;

use super::cursor::{Cursor, is_qualifier, is_type_keyword};
use super::skim::Skimmer;
use super::{Decl, DeclKind, ParamKind, names};
use crate::lex::TokenKind;

/// What each name has been declared as so far, in any scope.
#[derive(Default)]
pub(super) struct KnownNames<'a> {
    pub library: Option<&'a Library>,
    /// The section of the library that is being outlined.
    pub section: Option<u8>,
    pub templates: UstrSet,
    pub concepts: UstrSet,
    values: UstrSet,
    types: UstrSet,
    /// The template parameters in scope.
    pub params: Vec<(Name, ParamKind)>,
}

pub(super) fn roles(decl: &Decl) -> impl Iterator<Item = &'static str> {
    let kind = match decl.kind {
        DeclKind::Concept => Some(role::CONCEPT),
        DeclKind::Class | DeclKind::Enum | DeclKind::Alias | DeclKind::Typedef => Some(role::TYPE),
        DeclKind::Variable | DeclKind::Enumerator { .. } | DeclKind::Function => Some(role::VALUE),
        _ => None,
    };
    kind.into_iter().chain(decl.is_template().then_some(role::TEMPLATE))
}

impl KnownNames<'_> {
    pub fn learn(&mut self, decl: &Decl) {
        for role in roles(decl) {
            let names = match role {
                role::CONCEPT => &mut self.concepts,
                role::TYPE => &mut self.types,
                role::VALUE => &mut self.values,
                _ => &mut self.templates,
            };
            names.insert(decl.id.name);
        }
    }

    fn is(&self, name: Name, own: &UstrSet, role: &str) -> bool {
        own.contains(&name) || self.library.is_some_and(|library| library.has(name, role, self.section))
    }

    pub fn is_type(&self, name: Name) -> bool {
        self.is(name, &self.types, role::TYPE)
    }

    pub fn is_concept(&self, name: Name) -> bool {
        self.is(name, &self.concepts, role::CONCEPT)
    }

    fn param(&self, name: Name) -> Option<ParamKind> {
        self.params.iter().rev().find(|(param, _)| *param == name).map(|&(_, kind)| kind)
    }

    pub fn is_value(&self, name: Name) -> bool {
        match self.param(name) {
            Some(kind) => kind == ParamKind::Value,
            None => self.is(name, &self.values, role::VALUE) && !self.is_type(name),
        }
    }

    /// Whether the `<` at the cursor opens arguments. `if_unknown` answers for a name that nothing declared.
    fn opens_arguments(&self, cursor: Cursor<'_>, if_unknown: bool) -> bool {
        let before = |back: usize| cursor.pos.checked_sub(back).map(|index| cursor.tokens[index]);
        let Some(name) = before(1) else { return false };
        if name.kind != TokenKind::Identifier {
            return name.text.ends_with("_cast");
        }
        if before(2).is_some_and(|token| token.text == "template") {
            return true;
        }
        match self.param(name.text) {
            Some(kind) => kind == ParamKind::Template,
            None => {
                self.is(name.text, &self.templates, role::TEMPLATE)
                    || if_unknown && !self.is(name.text, &self.values, role::VALUE)
            }
        }
    }
}

pub(super) struct Path {
    /// The last component.
    pub name: Name,
    pub name_at: usize,
    /// The component before the last.
    pub owner: Option<Name>,
    pub qualified: bool,
    pub has_arguments: bool,
}

impl Skimmer<'_> {
    /// Moves past the template arguments that open at the cursor, if they ever close.
    pub(super) fn skip_arguments(&mut self) -> bool {
        if self.unclosed.contains(&self.cursor.pos) {
            return false;
        }
        [true, false].into_iter().any(|if_unknown| {
            let mut cursor = self.cursor;
            cursor.bump();
            let (mut depth, mut is_flat) = (1, true);
            while depth > 0 {
                match cursor.peek() {
                    "<" if self.known.opens_arguments(cursor, if_unknown) => depth += 1,
                    ">" => (depth, is_flat) = (depth - 1, false),
                    "(" | "[" | "{" => is_flat = false,
                    ";" | ")" | "]" | "}" | "" => {
                        self.unclosed = if is_flat { self.cursor.pos..cursor.pos } else { 0..0 };
                        return false;
                    }
                    _ => {}
                }
                if !cursor.skip() {
                    return false;
                }
            }
            self.cursor = cursor;
            true
        })
    }

    /// Moves to the first of `ends` outside all brackets, or to the end of the declaration.
    pub(super) fn skip_expression(&mut self, ends: &[&str]) {
        while !matches!(self.cursor.peek(), ";" | ")" | "}" | "") && !ends.contains(&self.cursor.peek()) {
            // Only a lambda has attributes inside an expression; elsewhere they start the next declaration.
            if self.cursor.previous() != "]" && self.starts_device_declaration() && self.cursor.previous() != "::" {
                return;
            }
            if !(self.cursor.at("<") && self.known.opens_arguments(self.cursor, true) && self.skip_arguments()) {
                self.cursor.skip();
            }
        }
    }

    /// Reads a name in a place where every `<` after a component opens its arguments.
    pub(super) fn qualified_name(&mut self) -> Option<Path> {
        let mut qualified = self.cursor.eat("::");
        let mut owner = None;
        loop {
            self.cursor.eat("template");
            let name_at = self.cursor.pos;
            let name = if self.cursor.eat("operator") {
                let name = self.cursor.operator_name();
                if name == names::conversion() {
                    self.skip_conversion_type();
                }
                name
            } else if self.cursor.eat("~") {
                self.cursor.eat_identifier().map(|_| names::destructor())?
            } else if self.cursor.eat("decltype") {
                self.cursor.skip();
                names::anonymous()
            } else {
                self.cursor.eat_identifier()?
            };
            let has_arguments = self.cursor.at("<") && self.skip_arguments();
            if !self.cursor.at("::") || self.cursor.nth(1) == "*" {
                return Some(Path { name, name_at, owner, qualified, has_arguments });
            }
            self.cursor.bump();
            (qualified, owner) = (true, Some(name));
        }
    }

    /// Moves past the name at the cursor, with any arguments, if it is a concept's.
    pub(super) fn eat_concept(&mut self) -> bool {
        let mut last = usize::from(self.cursor.at("::"));
        while self.cursor.nth(last + 1) == "::" {
            last += 2;
        }
        let name = self.cursor.tokens.get(self.cursor.pos + last).map(|token| token.text);
        name.is_some_and(|name| self.is_concept(name) && self.known.param(name).is_none())
            && self.qualified_name().is_some()
    }

    fn skip_conversion_type(&mut self) {
        loop {
            let word = self.cursor.peek();
            if self.cursor.at_identifier()
                || is_type_keyword(word)
                || is_qualifier(word)
                || matches!(word, "*" | "&" | "&&" | "::" | "typename" | "template" | "struct")
            {
                self.cursor.bump();
            } else if !(word == "<" && self.skip_arguments()) {
                return;
            }
        }
    }
}
