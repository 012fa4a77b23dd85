//! Semantic tokens: what each name is, and which lines are left out.

use ptxlens_analysis::editor::naming::{Classified, NameKind, Space};
use tower_lsp_server::ls_types::*;

use crate::lsp::query::Query;
use crate::lsp::workspace::Subject;

const TYPES: [&str; 15] = [
    "namespace",
    "struct",
    "class",
    "enum",
    "enumMember",
    "type",
    "typeParameter",
    "function",
    "method",
    "property",
    "variable",
    "parameter",
    "label",
    "macro",
    "comment",
];
const MODIFIERS: [&str; 8] =
    ["declaration", "readonly", "defaultLibrary", "shared", "constant", "global", "kernel", "inactive"];

pub(super) fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.map(SemanticTokenType::new).into(),
        token_modifiers: MODIFIERS.map(SemanticTokenModifier::new).into(),
    }
}

struct Token {
    bytes: std::ops::Range<u32>,
    kind: &'static str,
    modifiers: Vec<&'static str>,
}

/// The modifier that only a compiler for the GPU can give.
fn device_modifier(name: &Classified) -> Option<&'static str> {
    match name.space {
        Some(Space::Shared) => Some("shared"),
        Some(Space::Constant) => Some("constant"),
        Some(Space::Global) => Some("global"),
        _ => (name.kind == NameKind::Kernel).then_some("kernel"),
    }
}

fn of_name(name: &Classified) -> Token {
    let kind = match name.kind {
        NameKind::Namespace => "namespace",
        NameKind::Struct => "struct",
        NameKind::Class => "class",
        NameKind::Enum => "enum",
        NameKind::Enumerator => "enumMember",
        NameKind::Alias => "type",
        NameKind::TypeParameter => "typeParameter",
        NameKind::Kernel | NameKind::Function => "function",
        NameKind::Method => "method",
        NameKind::Field => "property",
        NameKind::Variable => "variable",
        NameKind::Parameter | NameKind::ConstantParameter => "parameter",
        NameKind::Label => "label",
        NameKind::Macro | NameKind::Keyword => "macro",
    };
    let standard =
        [(name.is_declaration, "declaration"), (name.is_readonly, "readonly"), (name.is_builtin, "defaultLibrary")];
    let modifiers =
        standard.into_iter().filter_map(|(holds, modifier)| holds.then_some(modifier)).chain(device_modifier(name));
    Token { bytes: name.range.clone(), kind, modifiers: modifiers.collect() }
}

fn inactive_lines(query: &Query, subject: &Subject) -> Vec<Token> {
    let (text, mut tokens) = (query.compiler.text(&subject.path).unwrap_or_default(), Vec::new());
    for branch in query.compiler.inactive_text(&subject.unit, &subject.path) {
        let mut start = branch.start;
        for line in text.get(branch.start as usize..branch.end as usize).unwrap_or_default().split(['\n', '\r']) {
            let bytes = start..start + line.len() as u32;
            start = bytes.end + 1;
            tokens.extend((!line.trim().is_empty()).then(|| Token {
                bytes,
                kind: "comment",
                modifiers: vec!["inactive"],
            }));
        }
    }
    tokens
}

pub fn semantic_tokens(query: &Query, subject: &Subject, within: Option<Range>) -> Option<SemanticTokens> {
    let (path, is_shared) = (&subject.path, query.state.shares(&subject.path));
    // VS Code takes one server's tokens, even if they are none.
    if is_shared && query.is_for_host(subject) {
        return None;
    }
    let names = query.compiler.classified_names(&subject.unit, path);
    let mut tokens: Vec<_> =
        names.iter().filter(|name| !is_shared || device_modifier(name).is_some()).map(of_name).collect();
    if !is_shared {
        tokens.extend(inactive_lines(query, subject));
    }
    if let Some(range) = within {
        let (start, end) = (query.offset(path, range.start), query.offset(path, range.end));
        tokens.retain(|token| token.bytes.end > start && token.bytes.start < end);
    }
    tokens.sort_by_key(|token| token.bytes.start);
    let index = |all: &[&str], name: &str| all.iter().position(|known| *known == name).unwrap_or_default() as u32;
    let (mut data, mut last) = (Vec::new(), Position::default());
    for token in tokens {
        let (start, end) = (query.position(path, token.bytes.start), query.position(path, token.bytes.end));
        // A name that a backslash splits over two lines cannot be one token.
        if start.line == end.line {
            data.push(SemanticToken {
                delta_line: start.line - last.line,
                delta_start: start.character - if start.line == last.line { last.character } else { 0 },
                length: end.character - start.character,
                token_type: index(&TYPES, token.kind),
                token_modifiers_bitset: token.modifiers.iter().map(|modifier| 1 << index(&MODIFIERS, modifier)).sum(),
            });
            last = start;
        }
    }
    Some(SemanticTokens { result_id: None, data })
}
