//! A whole file at a glance: what each name in it is, and its outline.

use ptxlens_ir::names::{Classified, Declared, NameKind};
use rustc_hash::FxHashMap;

use super::print::macro_head;
use super::reading::{Role, Target};
use super::text::{Line, Text};
use crate::outline::{self, DeclKind, Flags, names};
use crate::preprocess::Spelling;
use crate::sema::Sema;

fn plain(at: Spelling, kind: NameKind) -> Classified {
    Classified {
        range: at.start..at.end,
        kind,
        space: None,
        is_declaration: false,
        is_readonly: false,
        is_builtin: false,
    }
}

/// Goes by scopes alone, so that no keystroke waits for an instantiation. In a macro, the first expansion decides.
pub fn classify(cx: Sema<'_>, text: &Text<'_>) -> Vec<Classified> {
    let unit = cx.preprocessed();
    let mut found: FxHashMap<u32, Classified> = FxHashMap::default();
    for entry in outline::outline(cx.db, cx.unit).entries.iter().filter(|entry| !entry.decl.builtin) {
        if !entry.tokens.clone().any(|token| unit.spelling(token).file == text.file) {
            continue;
        }
        for used in &cx.reading(entry.decl.id).uses {
            let (token, at) = (entry.tokens.start + used.at, unit.spelling(entry.tokens.start + used.at));
            if at.file != text.file || found.contains_key(&at.start) {
                continue;
            }
            let is_called = unit.tokens.get(token + 1).is_some_and(|next| next.text == "(");
            let classified = match used.targets.first() {
                Some(&target) => {
                    Classified { is_declaration: used.role == Role::Declaration, ..of_target(cx, at, target) }
                }
                None if token > 0 && matches!(unit.tokens[token - 1].text.as_str(), "." | "->") => {
                    plain(at, if is_called { NameKind::Method } else { NameKind::Field })
                }
                None => continue,
            };
            found.insert(at.start, classified);
        }
    }
    for block in cx.namespace_blocks() {
        let at = unit.spelling(block.name_at);
        found.extend(
            (at.file == text.file)
                .then(|| (at.start, Classified { is_declaration: true, ..plain(at, NameKind::Namespace) })),
        );
    }
    // CUDA's qualifiers are macros here, but keywords to the reader.
    let macros: ustr::UstrMap<_> = unit.macros().iter().map(|definition| (definition.name, definition)).collect();
    let expanded: FxHashMap<_, _> = unit
        .macro_uses()
        .filter(|(at, _)| at.file == text.file)
        .map(|(at, definition)| (at.start, definition))
        .collect();
    let mut line = (0..0, Line::Code);
    let mut all = Vec::new();
    for index in
        (0..text.lexemes.len()).filter(|&index| text.is_identifier(index) && text.skipped_branch(index).is_none())
    {
        if !line.0.contains(&index) || matches!(line.1, Line::Other) {
            line = (text.line_range(index), text.line(index));
        }
        let at = text.spelling(index);
        let named =
            macros.get(&text.lexemes[index].token.text).filter(|_| matches!(line.1, Line::Condition | Line::Define(_)));
        all.extend(match (&line.1, expanded.get(&at.start).or(named)) {
            (Line::Define(define), _) if let Some(parameter) = text.macro_parameter(define, index) => {
                Some(Classified { is_declaration: parameter == index, ..plain(at, NameKind::Parameter) })
            }
            (_, Some(definition)) => {
                let is_builtin = unit.is_builtin_file(definition.name_at.file);
                let is_declaration = matches!(&line.1, Line::Define(define) if define.name == index);
                let is_qualifier = is_builtin && definition.body().contains("__attribute__");
                (!is_qualifier).then(|| Classified { is_builtin, is_declaration, ..plain(at, NameKind::Macro) })
            }
            _ => found.remove(&at.start),
        });
    }
    all
}

fn of_target(cx: Sema<'_>, at: Spelling, target: Target) -> Classified {
    let mut classified = plain(at, cx.kind_of(target));
    (classified.space, classified.is_readonly) = (cx.declared_space(target), cx.is_readonly(target));
    classified.is_builtin = cx.is_builtin_target(target);
    classified
}

pub fn declared(cx: Sema<'_>, text: &Text<'_>) -> Vec<Declared> {
    let unit = cx.preprocessed();
    let mut found = Vec::new();
    let mut add = |name: String, kind, detail, tokens: [usize; 3]| {
        let [first, name_at, last] = tokens.map(|token| unit.written(token.min(unit.tokens.len() - 1)));
        if name_at.file == text.file {
            let own = [first, name_at, last].into_iter().filter(|at| at.file == text.file);
            let range =
                own.fold(name_at.start..name_at.end, |range, at| range.start.min(at.start)..range.end.max(at.end));
            found.push(Declared { name, kind, detail, range, name_range: name_at.start..name_at.end });
        }
    };
    for block in cx.namespace_blocks() {
        let name = block.namespace.split().map(|(_, name)| name.to_string()).filter(|name| !name.is_empty());
        let tokens = [block.tokens.start, block.name_at, block.tokens.end - 1];
        add(name.unwrap_or_else(|| "(anonymous)".to_owned()), NameKind::Namespace, String::new(), tokens);
    }
    for entry in
        outline::outline(cx.db, cx.unit).entries.iter().filter(|entry| !entry.decl.builtin && !entry.tokens.is_empty())
    {
        let (decl, id) = (&entry.decl, entry.decl.id);
        let names_own_type = decl.defined_type.is_some_and(|defined| cx.decl(defined).linkage_name == id.name);
        let name = match decl.kind {
            _ if unit.written(entry.tokens.start + decl.name_at.min(entry.tokens.len() - 1)).file != text.file => {
                continue;
            }
            DeclKind::Namespace(_) | DeclKind::UsingDirective | DeclKind::UsingDeclaration | DeclKind::StaticAssert => {
                continue;
            }
            DeclKind::Typedef | DeclKind::Field if names_own_type => continue,
            DeclKind::Class | DeclKind::Enum if !decl.is(Flags::DEFINED) => continue,
            DeclKind::Class | DeclKind::Enum | DeclKind::Broken if id.name.is_empty() => {
                match decl.linkage_name.is_empty() {
                    true => "(anonymous)".to_owned(),
                    false => decl.linkage_name.to_string(),
                }
            }
            _ if id.name.is_empty() => continue,
            DeclKind::Function | DeclKind::Variable if decl.is(Flags::QUALIFIED) || id.name.starts_with('<') => {
                let after = decl.name_at + usize::from(id.name.starts_with("operator(")) * 3;
                let end = (after..decl.head.len())
                    .find(|&at| matches!(decl.head[at].text.as_str(), "(" | "[" | "="))
                    .unwrap_or(decl.head.len());
                let is_operator = id.name.starts_with("operator") || id.name == names::conversion();
                let end = if is_operator && end == decl.name_at + 1 {
                    end + 1 + usize::from(decl.head[end].text == "[")
                } else {
                    end
                };
                cx.print(id, std::slice::from_ref(&(decl.qualifier..end))).text
            }
            _ => id.name.to_string(),
        };
        let has_detail = !matches!(decl.kind, DeclKind::Enum | DeclKind::Class) || decl.names_arguments();
        let detail = if has_detail { cx.print_declaration(id, false).text } else { String::new() };
        // `struct { ... } a, b;` holds the class in its first variable's tokens.
        let first = if decl.defined_type.is_some() { decl.declarator } else { 0 };
        let tokens = [first, decl.name_at, entry.tokens.len() - 1].map(|at| entry.tokens.start + at);
        add(name, cx.kind_of_decl(decl), detail, tokens);
    }
    for define in text.defines().filter(|define| text.skipped_branch(define.name).is_none()) {
        let name_at = text.spelling(define.name);
        let definition = unit.macros().iter().find(|definition| definition.name_at == name_at);
        found.extend(definition.map(|definition| Declared {
            name: definition.name.to_string(),
            kind: NameKind::Macro,
            detail: definition.parameters().map(|_| macro_head(definition)).unwrap_or_default(),
            range: text.lexemes[define.name - 2].start..definition.whole.end,
            name_range: name_at.start..name_at.end,
        }));
    }
    found.sort_by_key(|declared| (declared.range.start, std::cmp::Reverse(declared.range.end)));
    found.dedup();
    found
}
