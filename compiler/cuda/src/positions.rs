//! Between places in files and the functions declared or called there. Nothing here is cached: it all depends on
//! where the tokens are.

use std::path::Path;

use ptxlens_ir::Symbol;
use ptxlens_source::{Code, Diagnostic, Location, Note, Part, Site, Span};

use crate::lex::{Token, TokenKind};
use crate::model::{ExprKind, Item};
use crate::outline::{self, DeclId, DeclKind, Entry, Flags, first_token};
use crate::parse::Parser;
use crate::preprocess::preprocessed;
use crate::roots::{Concrete, concrete_declarations, roots};
use crate::sema::Sema;

pub fn locate(cx: Sema<'_>, site: Site) -> Option<Location> {
    let first = first_token(cx.db, cx.unit, DeclId::from_handle(site.item)?)?;
    let (start, last) = (first + site.start as usize, first + site.end.max(1) as usize - 1);
    preprocessed(cx.db, cx.unit).locate(cx.db, start, last.max(start), site.part)
}

fn only_in_functions(declaration: &[Token]) -> Option<&'static str> {
    match declaration {
        [first, ..] if first.text == "asm" => Some("`asm`"),
        [first, second, ..] if first.text == "using" && second.text == "enum" => Some("`using enum` of an alias"),
        _ => None,
    }
}

/// The preprocessor's diagnostics, and the outline's.
pub fn file_diagnostics(cx: Sema<'_>) -> Vec<Diagnostic> {
    let unit = preprocessed(cx.db, cx.unit);
    let mut diagnostics = unit.diagnostics.clone();
    let is_for_device =
        |token: &Token| matches!(token.text.as_str(), "global" | "device" | "constant" | "managed" | "template");
    for error in &outline::outline(cx.db, cx.unit).errors {
        // A missing `;` shows only at the next declaration, but is wanted after this one.
        let at = error.at - usize::from(error.message.starts_with("expected `;`") && error.at > 0);
        let locate = |token| unit.locate(cx.db, token, token, Part::Whole);
        let Some(Location { span, .. }) = locate(at).or_else(|| locate(error.skipped.start)) else {
            continue;
        };
        match unit.opaque_headers.first() {
            _ if error.message.contains(outline::TOO_DEEP) => {
                return vec![Diagnostic::new(Code::UnsupportedLimit, span, "declarations nest too deeply")];
            }
            _ if let Some(construct) = only_in_functions(&unit.tokens[error.skipped.clone()]) => {
                let message = format!("the native compiler does not support {construct} outside functions");
                diagnostics.push(Diagnostic::new(Code::UnsupportedConstruct, span, message));
            }
            // A macro from a header that was not read makes nonsense of valid code.
            Some(header) if !error.skipped.is_empty() => {
                if unit.tokens[error.skipped.clone()].iter().any(is_for_device) {
                    let message = format!(
                        "{}; this may need a macro from a header that is not read, such as `{header}`",
                        error.message
                    );
                    diagnostics.push(Diagnostic::new(Code::UnsupportedLibrary, span, message));
                }
            }
            _ => {
                let mut diagnostic = Diagnostic::new(Code::SyntaxUnexpected, span, &error.message);
                let opening = error.unclosed.and_then(locate);
                diagnostic.notes.extend(opening.map(|at| Note { at: at.span, message: "its body starts here".into() }));
                diagnostics.push(diagnostic);
            }
        }
    }
    diagnostics
}

/// The name of the function in `entry`, or of the macro that wrote its signature, if that is at `offset`.
fn declared_at(cx: Sema<'_>, entry: &Entry, path: &Path, offset: u32) -> Option<Span> {
    let (unit, decl) = (preprocessed(cx.db, cx.unit), &entry.decl);
    let name = entry.tokens.start + decl.name_at;
    let opening = (name..entry.tokens.end).find(|&token| unit.tokens[token].text == "(");
    let by_macro =
        || opening.filter(|&token| unit.is_from_macro(token)).and_then(|token| unit.is_written_at(token, path, offset));
    (decl.kind == DeclKind::Function && !decl.builtin)
        .then(|| unit.is_written_at(name, path, offset).or_else(by_macro))?
}

pub fn is_defined_at(cx: Sema<'_>, function: Item, path: &Path, offset: u32) -> bool {
    let (outline, declarations) = (outline::outline(cx.db, cx.unit), cx.declarations(function));
    let mut entries = declarations.iter().flat_map(|found| &found.all).filter_map(|each| outline.entry(each.decl));
    entries.any(|entry| declared_at(cx, entry, path, offset).is_some())
}

pub fn extent(cx: Sema<'_>, function: Item) -> Option<Span> {
    let definition = cx.declarations(function).ok()?.definition.as_ref()?.decl;
    extent_of(cx, outline::outline(cx.db, cx.unit).entry(definition)?)
}

pub fn extent_around(cx: Sema<'_>, path: &Path, offset: u32) -> Option<Span> {
    let entries = outline::outline(cx.db, cx.unit).entries.iter();
    let defined = entries
        .filter(|entry| entry.decl.kind == DeclKind::Function && !entry.decl.builtin && entry.decl.is(Flags::DEFINED));
    let mut extents = defined.filter_map(|entry| extent_of(cx, entry));
    extents.find(|extent| *extent.path == *path && (extent.start..=extent.end).contains(&offset))
}

fn extent_of(cx: Sema<'_>, Entry { tokens, .. }: &Entry) -> Option<Span> {
    let unit = preprocessed(cx.db, cx.unit);
    let has_linkage =
        |&first: &usize| unit.tokens[first].text == "extern" && unit.tokens[first + 1].kind == TokenKind::String;
    let first = tokens.start.checked_sub(2).filter(has_linkage).unwrap_or(tokens.start);
    Some(unit.locate(cx.db, first, tokens.end.checked_sub(1)?, Part::Whole)?.span)
}

pub fn functions_at(cx: Sema<'_>, path: &Path, offset: u32) -> Option<(Span, Vec<Symbol>)> {
    let entries = &outline::outline(cx.db, cx.unit).entries;
    let declared = entries.iter().filter_map(|entry| Some((entry.decl.id.name, declared_at(cx, entry, path, offset)?)));
    let (names, spans): (Vec<_>, Vec<_>) = declared.unzip();
    let Some(span) = spans.into_iter().next() else { return called_at(cx, path, offset) };
    // A definition need not repeat the `__device__` of its declaration.
    let mut namesakes = entries.iter().map(|entry| &entry.decl).filter(|decl| names.contains(&decl.id.name));
    namesakes.find(|decl| decl.is(Flags::DEVICE | Flags::GLOBAL | Flags::CONSTEXPR))?;
    let is_instantiation_here = |concrete: &Concrete<'_>| {
        let entry =
            outline::outline(cx.db, cx.unit).entry(concrete.decl.id).filter(|_| concrete.decl.is(Flags::INSTANTIATION));
        entry.is_some_and(|entry| declared_at(cx, entry, path, offset).is_some())
    };
    let instantiated = concrete_declarations(cx).into_iter().filter(is_instantiation_here);
    let instantiated: Vec<_> = instantiated.filter_map(|concrete| Some(concrete.item(cx).ok()?.handle())).collect();
    let roots = roots(cx.db, cx.unit);
    let is_here = |symbol: &&Symbol| {
        instantiated.contains(&symbol.handle)
            || Item::from_handle(symbol.handle).is_some_and(|function| is_defined_at(cx, function, path, offset))
    };
    Some((span, roots.kernels.iter().chain(&roots.device_functions).filter(is_here).copied().collect()))
}

/// The functions that the name at `offset` calls. In a template the call is not resolved, so it stands for every device
/// function of that name that is no template.
fn called_at(cx: Sema<'_>, path: &Path, offset: u32) -> Option<(Span, Vec<Symbol>)> {
    let unit = preprocessed(cx.db, cx.unit);
    let is_name = |token: &usize| unit.tokens[*token].kind == TokenKind::Identifier && !unit.is_from_macro(*token);
    let (token, span) = (0..unit.tokens.len())
        .filter(is_name)
        .find_map(|token| Some((token, unit.is_written_at(token, path, offset)?)))?;
    let mut symbols = Vec::from_iter(resolved_callee(cx, token));
    if symbols.is_empty() && unit.tokens.get(token + 1).is_some_and(|next| next.text == "(") {
        let is_namesake = |symbol: &&Symbol| {
            Item::from_handle(symbol.handle).is_some_and(|function| function.name() == unit.tokens[token].text)
        };
        symbols.extend(roots(cx.db, cx.unit).device_functions.iter().filter(is_namesake));
    }
    (!symbols.is_empty()).then_some((span, symbols))
}

/// The function that `token` names, inside a function that is no template.
fn resolved_callee(cx: Sema<'_>, token: usize) -> Option<Symbol> {
    let (outline, name) = (outline::outline(cx.db, cx.unit), preprocessed(cx.db, cx.unit).tokens[token].text);
    let (caller, position) = concrete_declarations(cx).into_iter().find_map(|concrete| {
        let tokens = &outline.entry(concrete.decl.id)?.tokens;
        (concrete.decl.kind == DeclKind::Function && tokens.contains(&token))
            .then(|| (concrete, (token - tokens.start) as u32))
    })?;
    let function = caller.item(cx).ok()?;
    let definition = cx.declarations(function).ok()?.definition.as_ref()?;
    let mut enclosing = Vec::new();
    for statement in Parser::of_body(cx, function, definition).host_reading().statements {
        statement.walk(&mut |expr| match *expr.kind {
            ExprKind::Function(callee)
                if callee.name() == name && (expr.site.start..expr.site.end).contains(&position) =>
            {
                enclosing.push((expr.site.end - expr.site.start, callee));
            }
            _ => {}
        });
    }
    let (_, callee) = enclosing.into_iter().min_by_key(|&(length, _)| length)?;
    let is_on_device = cx.declarations(callee).ok()?.flags.intersects(Flags::DEVICE | Flags::GLOBAL);
    cx.function_symbol(callee).ok().copied().filter(|_| is_on_device)
}
