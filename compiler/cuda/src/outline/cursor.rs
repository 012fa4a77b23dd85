//! A position in a run of tokens, with the steps that need no knowledge of names.

use ptxlens_source::Name;

use super::declaration::{Attributes, Flags, names};
use crate::lex::{Token, TokenKind};
use crate::sema::NESTING_LIMIT;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub tokens: &'a [Token],
    pub pos: usize,
}

impl Cursor<'_> {
    pub fn nth(&self, ahead: usize) -> &'static str {
        self.tokens.get(self.pos + ahead).map_or("", |token| token.text.as_str())
    }

    pub fn peek(&self) -> &'static str {
        self.nth(0)
    }

    pub fn nth_kind(&self, ahead: usize) -> TokenKind {
        self.tokens.get(self.pos + ahead).map_or(TokenKind::End, |token| token.kind)
    }

    pub fn kind(&self) -> TokenKind {
        self.nth_kind(0)
    }

    pub fn at(&self, text: &str) -> bool {
        self.peek() == text
    }

    pub fn at_end(&self) -> bool {
        self.pos >= self.tokens.len()
    }

    pub fn at_identifier(&self) -> bool {
        self.kind() == TokenKind::Identifier
    }

    pub fn previous(&self) -> &'static str {
        self.pos.checked_sub(1).and_then(|index| self.tokens.get(index)).map_or("", |token| token.text.as_str())
    }

    pub fn bump(&mut self) -> &'static str {
        let text = self.peek();
        self.pos += usize::from(!self.at_end());
        text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.pos += usize::from(found);
        found
    }

    pub fn eat_identifier(&mut self) -> Option<Name> {
        let name = self.tokens.get(self.pos).filter(|token| token.kind == TokenKind::Identifier)?.text;
        self.pos += 1;
        Some(name)
    }

    /// Moves past one token, or past a whole group if the token is an opening bracket. Returns false, having moved
    /// past the bracket alone, if the group is not closed.
    pub fn skip(&mut self) -> bool {
        let open = self.bump();
        let close = match open {
            "(" => ")",
            "[" => "]",
            "{" => "}",
            _ => return true,
        };
        let (mut depth, mut braces) = (1, 0);
        for (offset, token) in self.tokens[self.pos..].iter().enumerate() {
            match token.text.as_str() {
                // The parser would give up on it too, and asks at each level.
                text if text == open && open != "{" && depth > NESTING_LIMIT => break,
                text if text == open => depth += 1,
                text if text == close => depth -= 1,
                "{" => braces += 1,
                "}" if braces == 0 => break,
                "}" => braces -= 1,
                _ => {}
            }
            if depth == 0 {
                self.pos += offset + 1;
                return true;
            }
        }
        false
    }

    pub fn at_attribute(&self) -> bool {
        match self.peek() {
            "__attribute__" | "__declspec" | "alignas" | "__noinline__" => true,
            "[" => self.nth(1) == "[",
            _ => false,
        }
    }

    /// Whether the attribute at the cursor, after a class's braces, is the class's rather than the declaration's.
    pub fn at_type_attribute(&self) -> bool {
        self.at("__attribute__")
            && !matches!(self.nth(3), "global" | "device" | "host" | "shared" | "constant" | "managed")
    }

    /// Reads attributes in any of their spellings.
    pub fn attributes(&mut self, attributes: &mut Attributes) {
        while self.at_attribute() {
            self.attribute(attributes);
        }
    }

    pub fn attribute(&mut self, attributes: &mut Attributes) {
        if self.eat("__noinline__") {
            attributes.flags |= Flags::NOINLINE;
            return;
        }
        let mut list = *self;
        if !self.at("[") {
            self.bump();
        }
        self.skip();
        while list.pos < self.pos {
            let is_word = list.tokens[list.pos].is_word();
            let word = list.bump().trim_matches('_');
            if is_word && !matches!(word, "attribute" | "declspec") {
                attributes.add(word, list.at("(").then_some(list.pos));
                if list.at("(") {
                    list.skip();
                }
            }
        }
    }

    pub fn skip_attributes(&mut self) {
        self.attributes(&mut Attributes::default());
    }

    /// Reads what follows `operator`. For a conversion function it stops before the type.
    pub fn operator_name(&mut self) -> Name {
        let length = match (self.peek(), self.nth(1)) {
            ("(", ")") | ("[", "]") => 2,
            ("new" | "delete", "[") => 3,
            ("new" | "delete", _) => 1,
            ("::", _) => return names::conversion(),
            _ if self.kind() == TokenKind::JoinedAngle => 2,
            _ if self.kind() == TokenKind::String => 2,
            _ if self.kind() == TokenKind::Punctuator => 1,
            _ => return names::conversion(),
        };
        let spelling: String = (0..length).map(|_| self.bump()).collect();
        names::operator(&spelling)
    }

    /// The token at the cursor, for a message.
    pub fn describe(&self) -> String {
        match self.kind() {
            TokenKind::End => "the end of the declaration".to_owned(),
            TokenKind::Invalid if self.peek().ends_with(['"', '\'']) => "a literal that is never closed".to_owned(),
            // The user wrote the macro.
            _ if self.at("__attribute__")
                && matches!(self.nth(3), "global" | "device" | "host" | "shared" | "constant") =>
            {
                format!("`__{}__`", self.nth(3))
            }
            _ => format!("`{}`", self.peek()),
        }
    }
}

/// A keyword that is, or is part of, the name of a fundamental type.
pub fn is_type_keyword(word: &str) -> bool {
    matches!(
        word,
        "void"
            | "bool"
            | "char"
            | "char16_t"
            | "char32_t"
            | "wchar_t"
            | "short"
            | "int"
            | "long"
            | "signed"
            | "unsigned"
            | "float"
            | "double"
            | "auto"
            | "__int128"
    )
}

pub fn is_qualifier(word: &str) -> bool {
    matches!(word, "const" | "volatile" | "__restrict__")
}

/// The flag for a keyword that says something about a declaration but not about its type.
pub fn specifier_flag(word: &str) -> Option<Flags> {
    Some(match word {
        "static" => Flags::STATIC,
        "extern" => Flags::EXTERN,
        "inline" => Flags::INLINE,
        "constexpr" | "consteval" => Flags::CONSTEXPR,
        "typedef" => Flags::TYPEDEF,
        "friend" => Flags::FRIEND,
        "virtual" => Flags::VIRTUAL,
        "explicit" => Flags::EXPLICIT,
        "mutable" => Flags::MUTABLE,
        "register" | "thread_local" | "constinit" => Flags::empty(),
        _ => return None,
    })
}
