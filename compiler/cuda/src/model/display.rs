//! Types and names as C++ spells them, for messages.

use std::fmt::{self, Display, Formatter};

use super::{Arg, Int, Item, Kind, Quals, Reference, Scope, Type, flatten};
use crate::outline::{Namespace, names};

pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn int_name(int: Int) -> &'static str {
    match int {
        Int::Bool => "bool",
        Int::Char => "char",
        Int::SChar => "signed char",
        Int::UChar => "unsigned char",
        Int::Short => "short",
        Int::UShort => "unsigned short",
        Int::Signed => "int",
        Int::Unsigned => "unsigned int",
        Int::Long | Int::Long32 => "long",
        Int::ULong | Int::ULong32 => "unsigned long",
        Int::LongLong => "long long",
        Int::ULongLong => "unsigned long long",
        Int::WChar16 | Int::WChar32 => "wchar_t",
        Int::Int128 => "__int128",
        Int::UInt128 => "unsigned __int128",
        Int::Char16 => "char16_t",
        Int::Char32 => "char32_t",
    }
}

fn qualifier_words(quals: Quals) -> impl Iterator<Item = &'static str> {
    let words = [(Quals::CONST, "const"), (Quals::VOLATILE, "volatile")];
    words.into_iter().filter(move |(flag, _)| quals.contains(*flag)).map(|(_, word)| word)
}

/// `ty` around `declarator`, which is what has been built from the name outward.
fn declare(ty: Type, declarator: String) -> String {
    let grouped = || if declarator.starts_with(['*', '&']) { format!("({declarator})") } else { declarator.clone() };
    let base = match ty.kind {
        Kind::Pointer(pointee) => {
            let quals: String = qualifier_words(ty.quals()).map(|word| format!(" {word}")).collect();
            return declare(*pointee, format!("*{quals}{declarator}"));
        }
        Kind::Reference(Reference::Lvalue, referent) => return declare(*referent, format!("&{declarator}")),
        Kind::Reference(Reference::Rvalue, referent) => return declare(*referent, format!("&&{declarator}")),
        Kind::Array(array) => return declare(array.element, format!("{}[{}]", grouped(), list(array.length))),
        Kind::Function(function) => {
            let noexcept = if function.noexcept { " noexcept" } else { "" };
            return declare(function.result, format!("{}({}){noexcept}", grouped(), list(&function.params)));
        }
        Kind::Void => "void".to_owned(),
        Kind::Int(int) => int_name(int).to_owned(),
        Kind::Float => "float".to_owned(),
        Kind::Double => "double".to_owned(),
        Kind::LongDouble => "long double".to_owned(),
        Kind::Nullptr => "std::nullptr_t".to_owned(),
        Kind::Class(item) | Kind::Enum { item, .. } => item.to_string(),
        Kind::Dependent(_) => "auto".to_owned(),
    };
    let quals: String = qualifier_words(ty.quals()).map(|word| format!("{word} ")).collect();
    format!("{quals}{base}{declarator}")
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::with_stack(|| declare(*self, String::new())))
    }
}

impl Display for Namespace {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.path().iter().map(|name| name.as_str()).filter(|name| !name.is_empty()).collect();
        f.write_str(&names.join("::"))
    }
}

impl Display for Item {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let qualifier = match self.scope {
            Scope::Namespace(namespace) => namespace.to_string(),
            Scope::Class(owner) | Scope::Enum(owner) => owner.to_string(),
            Scope::Frame(_) => String::new(),
        };
        if !qualifier.is_empty() {
            write!(f, "{qualifier}::")?;
        }
        match self.owner() {
            Some(class) if self.name() == names::constructor() => write!(f, "{}", class.name())?,
            Some(class) if self.name() == names::destructor() => write!(f, "~{}", class.name())?,
            _ if self.name() == names::conversion() => f.write_str("operator")?,
            _ if self.name().is_empty() => f.write_str("<unnamed>")?,
            _ => f.write_str(&self.name())?,
        }
        match self.args {
            Some(args) => write!(f, "<{}>", shortened(list(flatten(&args)))),
            None => Ok(()),
        }
    }
}

/// Nested arguments can double in length at every level.
fn shortened(mut text: String) -> String {
    const LONGEST: usize = 400;
    if text.len() > LONGEST {
        text.truncate(text.floor_char_boundary(LONGEST));
        text.push_str("...");
    }
    text
}

impl Display for Arg {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Arg::Type(ty) => ty.fmt(f),
            Arg::Value(ty, value) if ty.is_bool() => (value != 0).fmt(f),
            Arg::Value(_, value) => value.fmt(f),
            Arg::Address(_, item) | Arg::Template(item) => item.fmt(f),
            Arg::Pack(elements) => f.write_str(&list(elements.iter())),
            Arg::Term(_) | Arg::Overloads(_) => f.write_str("auto"),
        }
    }
}
