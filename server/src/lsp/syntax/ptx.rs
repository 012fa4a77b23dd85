//! The names in a PTX file. The grammar's braces are statements, so scopes are counted here.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use ptxlens_analysis::Span;
use ptxlens_analysis::editor::naming::{Declared, NameKind};
use tower_lsp_server::ls_types::Position;
use tree_sitter::Node;

use super::trees::{Parsed, bytes};
use crate::lsp::query::Query;

pub struct PtxMention {
    pub span: Span,
    pub is_declaration: bool,
    pub is_written_to: bool,
}

struct Name {
    text: String,
    bytes: Range<u32>,
    scope: usize,
    /// What it declares, and the whole declaration.
    declares: Option<(NameKind, Range<u32>)>,
    /// The 4 of `%r<4>`.
    count: Option<u64>,
    is_written_to: bool,
}

struct Scope {
    parent: usize,
    /// Its braces.
    block: Range<u32>,
    /// The index of the name of the function whose body it is.
    function: Option<usize>,
}

const MODULE: usize = 0;

struct Index {
    names: Vec<Name>,
    scopes: Vec<Scope>,
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

impl Index {
    fn of(parsed: &Parsed) -> Self {
        let end = parsed.rope.len_bytes() as u32;
        let mut index =
            Self { names: Vec::new(), scopes: vec![Scope { parent: MODULE, block: 0..end, function: None }] };
        // A function's parameters are in the scope that the next `{` opens.
        let (mut scope, mut pending_body) = (MODULE, None);
        let (mut statement, mut destination) = (0..0, 0..0);
        parsed.visit(|node| {
            let kind = node.kind();
            let mut add = |name: Node<'_>, scope, declares: Option<(NameKind, Range<u32>)>, count| {
                let is_written_to = destination.contains(&bytes(name).start);
                index.names.push(Name {
                    text: parsed.text(name),
                    bytes: bytes(name),
                    scope,
                    declares,
                    count,
                    is_written_to,
                });
            };
            let own_name = || children(node).into_iter().find(|child| child.kind() == "identifier");
            match kind {
                "open" => {
                    scope = pending_body.take().unwrap_or_else(|| {
                        index.scopes.push(Scope { parent: scope, block: 0..0, function: None });
                        index.scopes.len() - 1
                    });
                    index.scopes[scope].block = bytes(node).start..end;
                }
                "close" if scope != MODULE => {
                    index.scopes[scope].block.end = bytes(node).end;
                    scope = index.scopes[scope].parent;
                }
                "function" if let Some(name) = node.child_by_field_name("name") => {
                    let is_kernel = node.children(&mut node.walk()).any(|child| child.kind() == ".entry");
                    add(
                        name,
                        MODULE,
                        Some((if is_kernel { NameKind::Kernel } else { NameKind::Function }, bytes(node))),
                        None,
                    );
                    let (function, body) = (Some(index.names.len() - 1), index.scopes.len());
                    index.scopes.push(Scope { parent: MODULE, block: 0..0, function });
                    let lists =
                        ["results", "parameters"].into_iter().filter_map(|field| node.child_by_field_name(field));
                    for parameter in lists.flat_map(children) {
                        for name in children(parameter).into_iter().filter(|child| child.kind() == "identifier") {
                            let declares = Some((NameKind::Parameter, bytes(parameter)));
                            index.names.push(Name {
                                text: parsed.text(name),
                                bytes: bytes(name),
                                scope: body,
                                declares,
                                count: None,
                                is_written_to: false,
                            });
                        }
                    }
                    pending_body = (!parsed.text(node).ends_with(';')).then_some(body);
                    return false;
                }
                "variable" => statement = bytes(node),
                "declarator" if let Some(name) = own_name() => {
                    let count = children(node).into_iter().find(|child| child.kind() == "count");
                    let count = count.and_then(|count| parsed.text(count).trim_matches(['<', '>', ' ']).parse().ok());
                    add(name, scope, Some((NameKind::Variable, statement.clone())), count);
                }
                "label" if let Some(name) = own_name() => add(name, scope, Some((NameKind::Label, bytes(node))), None),
                "instruction" => destination = written_operand(parsed, node).unwrap_or_default(),
                "opcode" | "target" | "prototype" => return false,
                "identifier" if index.names.last().is_none_or(|last| last.bytes != bytes(node)) => {
                    let is_written_to = destination.contains(&bytes(node).start);
                    index.names.push(Name {
                        text: parsed.text(node),
                        bytes: bytes(node),
                        scope,
                        declares: None,
                        count: None,
                        is_written_to,
                    });
                }
                _ => {}
            }
            true
        });
        index
    }

    /// For each name, the index of its first declaration.
    fn resolve(&self) -> Vec<Option<usize>> {
        let mut declared = HashMap::new();
        for (at, name) in self.names.iter().enumerate().filter(|(_, name)| name.declares.is_some()) {
            declared.entry((name.scope, name.text.as_str(), name.count.is_some())).or_insert(at);
        }
        let resolve = |name: &Name| {
            let prefix = name.text.trim_end_matches(|character: char| character.is_ascii_digit());
            let number = name.text[prefix.len()..].parse::<u64>().ok();
            let mut scopes =
                std::iter::successors(Some(name.scope), |&scope| (scope != MODULE).then(|| self.scopes[scope].parent));
            scopes.find_map(|scope| {
                let numbered = || {
                    declared
                        .get(&(scope, prefix, true))
                        .filter(|&&at| number.is_some() && number < self.names[at].count)
                };
                declared.get(&(scope, name.text.as_str(), name.count.is_some())).or_else(numbered).copied()
            })
        };
        self.names.iter().map(resolve).collect()
    }
}

/// The first operand, unless the instruction only reads it.
fn written_operand(parsed: &Parsed, instruction: Node<'_>) -> Option<Range<u32>> {
    let parts = children(instruction);
    let opcode = parts.iter().position(|part| part.kind() == "opcode")?;
    let text = parsed.text(parts[opcode]);
    let only_reads = matches!(text.split('.').next()?, "bra" | "brx" | "call" | "bar" | "barrier" | "nanosleep")
        && !text.contains(".red");
    parts.get(opcode + 1).filter(|operand| !only_reads && operand.kind() != "address").map(|&operand| bytes(operand))
}

/// The mentions of the name at `position`. Those of `%r3` include the declaration `%r<4>`, whose own are of all four.
pub fn ptx_mentions(query: &Query, path: &Path, position: Position) -> Vec<PtxMention> {
    let Some(index) = query.parsed(path).map(|parsed| Index::of(&parsed)) else { return Vec::new() };
    let offset = query.offset(path, position);
    let Some(at) = index.names.iter().position(|name| (name.bytes.start..=name.bytes.end).contains(&offset)) else {
        return Vec::new();
    };
    let (resolved, wanted) = (index.resolve(), &index.names[at]);
    let is_same = |name: &Name| {
        name.text == wanted.text || resolved[at].is_some() && (name.count.is_some() || wanted.count.is_some())
    };
    let found =
        index.names.iter().zip(&resolved).filter(|&(name, declaration)| *declaration == resolved[at] && is_same(name));
    let path = std::sync::Arc::<Path>::from(path);
    let mention = |(name, _): (&Name, _)| PtxMention {
        span: Span { path: path.clone(), start: name.bytes.start, end: name.bytes.end },
        is_declaration: name.declares.is_some(),
        is_written_to: name.is_written_to,
    };
    found.map(mention).collect()
}

/// Each function with its body, and each pair of braces.
pub fn blocks(parsed: &Parsed) -> Vec<Range<u32>> {
    let index = Index::of(parsed);
    let with_head = |scope: &Scope| Some(index.names[scope.function?].declares.as_ref()?.1.start..scope.block.end);
    let bodies = index.scopes[1..].iter().filter(|scope| !scope.block.is_empty());
    bodies.flat_map(|scope| with_head(scope).into_iter().chain([scope.block.clone()])).collect()
}

/// Functions with their parameters and labels, and variables other than registers.
pub fn outline(parsed: &Parsed) -> Vec<Declared> {
    let index = Index::of(parsed);
    let body_ends: HashMap<usize, u32> =
        index.scopes.iter().filter_map(|scope| Some((scope.function?, scope.block.end))).collect();
    let declared = |(at, name): (usize, &Name)| {
        let (kind, whole) = name.declares.clone()?;
        let head = parsed.rope.get_byte_slice(whole.start as usize..name.bytes.start as usize)?.to_string();
        let detail = head
            .split_whitespace()
            .take_while(|word| word.starts_with(|first: char| first == '.' || first.is_ascii_digit()));
        let detail = detail.collect::<Vec<_>>().join(" ");
        let is_scratch = kind == NameKind::Variable && (detail.starts_with(".reg") || detail.starts_with(".param"));
        let range = whole.start..whole.end.max(body_ends.get(&at).copied().unwrap_or(0));
        (!is_scratch).then(|| Declared { name: name.text.clone(), kind, detail, range, name_range: name.bytes.clone() })
    };
    index.names.iter().enumerate().filter_map(declared).collect()
}
