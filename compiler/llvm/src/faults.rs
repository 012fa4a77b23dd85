//! The ways in which reading or lowering gives up.

use std::fmt::Display;

use ptxlens_source::{Code, Edit, Finding, Site};

use crate::lex::number_of;

pub type Outcome<T> = Result<T, Box<Finding>>;

pub fn fail<T>(code: Code, at: Site, message: impl Into<String>) -> Outcome<T> {
    Err(Finding::new(code, at, message).into())
}

pub fn mismatch<T>(at: Site, message: impl Into<String>) -> Outcome<T> {
    fail(Code::TypeMismatch, at, message)
}

pub fn invalid<T>(at: Site, message: impl Into<String>) -> Outcome<T> {
    fail(Code::TypeInvalid, at, message)
}

pub fn unsupported<T>(at: Site, what: impl Display) -> Outcome<T> {
    fail(Code::UnsupportedConstruct, at, format!("the native compiler does not cover {what}"))
}

pub fn with_replacement(finding: Finding, at: Site, text: impl Into<String>) -> Finding {
    let text = text.into();
    finding.with_fix(format!("write `{text}`"), [Edit { at, text }])
}

/// Adds a fix if just one of `known` is a slip of the hand away from `written`.
pub fn misspelt<'a>(finding: Finding, written: &str, known: impl IntoIterator<Item = &'a str>) -> Finding {
    match (ptxlens_source::meant(written, known), finding.at) {
        (Some(meant), at) if number_of(written).is_none() => with_replacement(finding, at, meant),
        _ => finding,
    }
}

pub fn redefinition(name: &str, at: Site, first: Site) -> Finding {
    Finding::new(Code::TypeRedefinition, at, format!("`{name}` is defined twice"))
        .with_note(first, "it is first defined here")
}
