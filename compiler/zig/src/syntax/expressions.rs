//! Expressions, of which types are some.

use ptxlens_source::Code;

use super::lex::TokenKind;
use super::parser::Parser;
use super::statements::Context;
use super::tree::{
    Arithmetic, Comparison, Expr, ExprKind, Ident, Operator, Overflow, PointerSize, PointerType, Prefix,
};
use super::{literal, primitive};

const BITWISE: u8 = 4;
const PRODUCT: u8 = 7;

/// A binary operator, and how tightly it binds.
pub(super) fn operator(spelling: &str) -> Option<(Operator, u8)> {
    let overflow = match spelling.as_bytes() {
        [_, .., b'%'] => Overflow::Wrap,
        [_, .., b'|'] => Overflow::Saturate,
        _ => Overflow::Illegal,
    };
    let arithmetic = |arithmetic, precedence| (Operator::Arithmetic(arithmetic), precedence);
    let compare = |comparison| (Operator::Compare(comparison), 3);
    Some(match spelling {
        "or" => (Operator::Or, 1),
        "and" => (Operator::And, 2),
        "==" => compare(Comparison::Equal),
        "!=" => compare(Comparison::NotEqual),
        "<" => compare(Comparison::Less),
        "<=" => compare(Comparison::LessOrEqual),
        ">" => compare(Comparison::Greater),
        ">=" => compare(Comparison::GreaterOrEqual),
        "&" => arithmetic(Arithmetic::And, BITWISE),
        "|" => arithmetic(Arithmetic::Or, BITWISE),
        "^" => arithmetic(Arithmetic::Xor, BITWISE),
        "orelse" | "catch" => (Operator::OrElse, BITWISE),
        "<<" => arithmetic(Arithmetic::Shl(Overflow::Wrap), 5),
        "<<|" => arithmetic(Arithmetic::Shl(overflow), 5),
        ">>" => arithmetic(Arithmetic::Shr, 5),
        "+" | "+%" | "+|" => arithmetic(Arithmetic::Add(overflow), 6),
        "-" | "-%" | "-|" => arithmetic(Arithmetic::Sub(overflow), 6),
        "++" => (Operator::Concatenate, 6),
        "*" | "*%" | "*|" => arithmetic(Arithmetic::Mul(overflow), PRODUCT),
        "/" => arithmetic(Arithmetic::Div, PRODUCT),
        "%" => arithmetic(Arithmetic::Percent, PRODUCT),
        "||" => (Operator::MergeErrors, PRODUCT),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Expr {
        self.binary(0)
    }

    fn binary(&mut self, loosest: u8) -> Expr {
        let (depth, start) = (self.depth, self.position());
        let mut left = self.prefixed();
        while let token = self.peek(0)
            && token.kind == TokenKind::Fixed
            && let Some((mut operator, precedence)) = operator(&token.text).filter(|found| found.1 >= loosest)
        {
            let first = self.position();
            self.deepen();
            self.bump();
            if token.is("*") && self.peek(0).start == token.end && self.eat("*") {
                operator = Operator::Repeat;
                self.outdated(self.since(first), "Zig no longer has `**`; `@splat` fills an array", None);
            }
            let kind = match token.is("catch") {
                true => ExprKind::Catch(left, self.captures().pop(), self.binary(precedence + 1)),
                false => ExprKind::Binary(operator, left, self.binary(precedence + 1)),
            };
            left = self.node(start, kind);
        }
        self.depth = depth;
        left
    }

    fn prefixed(&mut self) -> Expr {
        self.nested(|parser| {
            let (start, token) = (parser.position(), parser.peek(0));
            let prefix = match token.text.as_str() {
                _ if parser.at_control() && !parser.at("switch") => return parser.control(Context::Expression),
                _ if token.kind != TokenKind::Fixed => return parser.initialised(),
                "!" => Prefix::Not,
                "-" => Prefix::Negate,
                "-%" => Prefix::NegateWrapping,
                "~" => Prefix::Complement,
                "&" => Prefix::Address,
                "try" => Prefix::Try,
                "asm" | "break" | "continue" | "return" | "comptime" | "nosuspend" | "suspend" | "resume" => {
                    let kind = parser.keyword_expr();
                    return parser.node(start, kind);
                }
                _ => return parser.initialised(),
            };
            parser.bump();
            let operand = parser.prefixed();
            parser.node(start, ExprKind::Prefix(prefix, operand))
        })
    }

    fn keyword_expr(&mut self) -> ExprKind {
        let label = |parser: &mut Self| (parser.peek(1).is_name() && parser.eat(":")).then(|| parser.ident());
        let value = |parser: &mut Self| {
            (!parser.at_any(&[";", ",", ")", "]", "}", "else", ":"]) && !parser.at_end()).then(|| parser.expr())
        };
        let keyword = self.bump().text;
        match keyword.as_str() {
            "asm" => ExprKind::Asm(self.asm()),
            "break" => ExprKind::Break(label(self), value(self)),
            "continue" => ExprKind::Continue(label(self), value(self)),
            "return" => ExprKind::Return(value(self)),
            "comptime" => ExprKind::Comptime(self.expr()),
            _ => {
                self.expr();
                ExprKind::Unsupported(keyword)
            }
        }
    }

    /// A type expression, and any `{…}` after it.
    fn initialised(&mut self) -> Expr {
        let (start, ty) = (self.position(), self.type_expr());
        if *ty.kind == ExprKind::Missing || !self.eat("{") {
            return ty;
        }
        let entries = self.entries();
        self.node(start, ExprKind::Init(Some(ty), entries))
    }

    fn entries(&mut self) -> Vec<(Option<Ident>, Expr)> {
        let at_name = |parser: &Self| parser.at(".") && parser.peek(1).is_name() && parser.peek(2).is("=");
        let has_names = at_name(self);
        self.list("}", |parser| {
            let name = has_names.then(|| {
                parser.expect(".");
                let name = parser.ident();
                parser.expect("=");
                name
            });
            (name, parser.expr())
        })
    }

    pub(super) fn type_expr(&mut self) -> Expr {
        self.nested(|parser| {
            let start = parser.position();
            let kind = if parser.eat("?") {
                ExprKind::Prefix(Prefix::Optional, parser.type_expr())
            } else if parser.eat("*") {
                parser.pointer_type(PointerSize::One, None)
            } else if parser.eat("[") {
                parser.bracketed_type()
            } else {
                let operand = parser.suffixed();
                if !parser.eat("!") {
                    return operand;
                }
                ExprKind::ErrorUnion(operand, parser.type_expr())
            };
            parser.node(start, kind)
        })
    }

    fn bracketed_type(&mut self) -> ExprKind {
        let mut size = PointerSize::Slice;
        if self.eat("*") {
            size = if self.peek(0).text == "c" && self.bump().is_name() { PointerSize::C } else { PointerSize::Many };
        }
        let len = (size == PointerSize::Slice && !self.at_any(&[":", "]"])).then(|| self.expr());
        let sentinel = self.eat(":").then(|| self.expr());
        self.expect("]");
        match len {
            Some(len) => ExprKind::Array { len, sentinel, element: self.type_expr() },
            None => self.pointer_type(size, sentinel),
        }
    }

    fn pointer_type(&mut self, size: PointerSize, sentinel: Option<Expr>) -> ExprKind {
        let (mut is_const, mut is_volatile, mut allows_zero, mut align, mut space) = Default::default();
        while self.at_any(&["const", "volatile", "allowzero", "align", "addrspace"]) {
            match self.bump().text.as_str() {
                "const" => is_const = true,
                "volatile" => is_volatile = true,
                "allowzero" => allows_zero = true,
                "align" => align = Some(self.parenthesised()),
                _ => space = Some(self.parenthesised()),
            }
        }
        let pointee = self.type_expr();
        ExprKind::Pointer(PointerType { size, is_const, is_volatile, allows_zero, sentinel, align, space, pointee })
    }

    fn suffixed(&mut self) -> Expr {
        let start = self.position();
        let mut operand = self.primary();
        while self.at_any(&["[", ".", ".*", "("]) && *operand.kind != ExprKind::Missing {
            self.deepen();
            let kind = match self.bump().text.as_str() {
                "[" => self.subscript(operand),
                ".*" => ExprKind::Deref(operand),
                "." if self.eat("?") => ExprKind::Unwrap(operand),
                "." => ExprKind::Field(operand, self.ident()),
                _ => ExprKind::Call(operand, self.list(")", Self::expr)),
            };
            operand = self.node(start, kind);
        }
        operand
    }

    fn subscript(&mut self, of: Expr) -> ExprKind {
        let start = self.expr();
        let kind = if self.eat("..") {
            let end = (!self.at_any(&["]", ":"])).then(|| self.expr());
            ExprKind::Slice { of, start, end, sentinel: self.eat(":").then(|| self.expr()) }
        } else {
            ExprKind::Index(of, start)
        };
        self.expect("]");
        kind
    }

    fn primary(&mut self) -> Expr {
        let (start, token) = (self.position(), self.peek(0));
        let kind = match token.kind {
            _ if self.at_control() => return self.control(Context::Type),
            TokenKind::Identifier if primitive(&token.text) => ExprKind::Primitive(self.bump().text),
            TokenKind::Identifier | TokenKind::Quoted => ExprKind::Name(self.bump().text),
            TokenKind::Builtin => self.builtin(),
            TokenKind::Number | TokenKind::Character | TokenKind::String | TokenKind::Line => self.literal(),
            _ if self.at("(") => return Expr { kind: self.parenthesised().kind, at: self.since(start) },
            _ if self.at_any(&["struct", "enum", "union", "opaque", "packed", "extern"]) => self.container(),
            _ if self.eat(".") => match self.eat("{") {
                true => ExprKind::Init(None, self.entries()),
                false => ExprKind::EnumLiteral(self.ident()),
            },
            _ if self.eat("error") => match self.eat("{") {
                true => ExprKind::ErrorSet(self.list("}", Self::ident)),
                false => {
                    self.expect(".");
                    ExprKind::Error(self.ident())
                }
            },
            _ if self.peek(1).is("(") && self.eat("fn") => ExprKind::Function(self.prototype()),
            _ if self.eat("comptime") => ExprKind::Comptime(self.type_expr()),
            _ if self.eat("unreachable") => ExprKind::Unreachable,
            _ if self.eat("anyframe") => ExprKind::Unsupported(token.text),
            _ => {
                self.expected("an expression");
                ExprKind::Missing
            }
        };
        self.node(start, kind)
    }

    pub(super) fn literal(&mut self) -> ExprKind {
        let (start, first) = (self.position(), self.next);
        let token = self.bump();
        while token.kind == TokenKind::Line && self.peek(0).kind == TokenKind::Line {
            self.bump();
        }
        let value = match token.kind {
            TokenKind::Number => literal::number(token.spelling(self.text)),
            TokenKind::Character => literal::character(token.spelling(self.text)).map(|c| ExprKind::Integer(c.into())),
            _ => literal::string(self.text, &self.tokens[first..self.next])
                .map(|bytes| ExprKind::String(bytes.into_iter().map(|(byte, _)| byte).collect())),
        };
        value.unwrap_or_else(|| {
            self.error(Code::SyntaxToken, self.since(start), "this literal is malformed");
            ExprKind::Missing
        })
    }
}
