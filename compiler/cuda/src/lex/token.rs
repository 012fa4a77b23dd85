//! Tokens, which hold no position so that moving code leaves them equal.

use std::sync::LazyLock;

use ptxlens_source::Name;

pub(super) const PUNCTUATION: &str = "!#%&()*+,-./:;<=>?[]^{|}~";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    Identifier,
    Keyword,
    Number,
    Character,
    String,
    Punctuator,
    /// The first half of a `>>`, which is split because it may close two template argument lists.
    JoinedAngle,
    /// A stray character, or the start of a literal or comment that never ends.
    Invalid,
    /// A `__LINE__`, whose value is looked up only when it is needed.
    Line,
    /// A `#pragma unroll`. Its count, or nothing, follows in parentheses.
    Unroll,
    /// Lines of a built-in header, which are read only if something in them is used.
    Unread,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    pub text: Name,
    pub kind: TokenKind,
}

impl Token {
    pub fn new(kind: TokenKind, text: &str) -> Self {
        Self { text: Name::from(text), kind }
    }

    pub(super) fn spelled(kind: TokenKind, text: &str) -> Self {
        Self::new(if kind == TokenKind::Identifier { word_kind(text) } else { kind }, text)
    }

    /// `None` unless `text` is one word of ASCII.
    pub fn word(text: &str) -> Option<Self> {
        let is_word = text.starts_with(|first: char| !first.is_ascii_digit())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        is_word.then(|| Self::spelled(TokenKind::Identifier, text))
    }

    /// The punctuator that `first` is by itself, if `second` cannot continue it.
    pub(super) fn single(first: u8, second: u8) -> Option<Self> {
        static SINGLES: LazyLock<[Option<Token>; 256]> = LazyLock::new(|| {
            let mut singles = [None; 256];
            for (index, byte) in PUNCTUATION.bytes().enumerate() {
                singles[usize::from(byte)] = Some(Token::new(TokenKind::Punctuator, &PUNCTUATION[index..=index]));
            }
            singles
        });
        let is_alone = matches!(first, b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';')
            || first != b'.' && (second.is_ascii_alphanumeric() || matches!(second, b' ' | b'_' | b'('));
        SINGLES[usize::from(first)].filter(|_| is_alone)
    }

    pub fn is_word(self) -> bool {
        matches!(self.kind, TokenKind::Identifier | TokenKind::Keyword)
    }

    /// The one spelling that the parser knows for a keyword or operator that has several.
    pub fn canonical(self) -> Self {
        if self.kind != TokenKind::Keyword {
            return self;
        }
        match synonym(self.text.as_str()) {
            Some(text) if text.starts_with(['&', '|', '!', '^', '~']) => Self::new(TokenKind::Punctuator, text),
            Some(text) => Self::new(TokenKind::Keyword, text),
            None => self,
        }
    }
}

fn synonym(word: &str) -> Option<&'static str> {
    Some(match word {
        "and" => "&&",
        "or" => "||",
        "not" => "!",
        "not_eq" => "!=",
        "xor" => "^",
        "compl" => "~",
        "bitand" => "&",
        "bitor" => "|",
        "and_eq" => "&=",
        "or_eq" => "|=",
        "xor_eq" => "^=",
        "__restrict" => "__restrict__",
        "__inline" | "__inline__" => "inline",
        "__asm" | "__asm__" => "asm",
        "__volatile" | "__volatile__" => "volatile",
        "__const" | "__const__" => "const",
        "__signed" | "__signed__" => "signed",
        "__typeof" => "__typeof__",
        "__decltype" => "decltype",
        "__alignof" | "__alignof__" => "alignof",
        "__attribute" => "__attribute__",
        "_Static_assert" => "static_assert",
        "__null" => "nullptr",
        _ => return None,
    })
}

fn word_kind(word: &str) -> TokenKind {
    match word {
        "alignas" | "alignof" | "asm" | "auto" | "bool" | "break" | "case" | "catch" | "char" | "char16_t"
        | "char32_t" | "class" | "const" | "const_cast" | "consteval" | "constexpr" | "continue" | "decltype"
        | "default" | "delete" | "do" | "double" | "dynamic_cast" | "else" | "enum" | "explicit" | "extern"
        | "false" | "float" | "for" | "friend" | "goto" | "if" | "inline" | "int" | "long" | "mutable"
        | "namespace" | "new" | "noexcept" | "nullptr" | "operator" | "private" | "protected" | "public"
        | "register" | "reinterpret_cast" | "return" | "short" | "signed" | "sizeof" | "static" | "static_assert"
        | "static_cast" | "struct" | "switch" | "template" | "this" | "thread_local" | "throw" | "true" | "try"
        | "typedef" | "typeid" | "typename" | "union" | "unsigned" | "using" | "virtual" | "void" | "volatile"
        | "wchar_t" | "while" | "__attribute__" | "__declspec" | "__extension__" | "__int128" | "__noinline__"
        | "__restrict__" | "__typeof__" | "__underlying_type" => TokenKind::Keyword,
        _ if synonym(word).is_some() => TokenKind::Keyword,
        _ => TokenKind::Identifier,
    }
}
