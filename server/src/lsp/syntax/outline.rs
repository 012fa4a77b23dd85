//! A document's symbols, nested by their ranges.

use std::cmp::Reverse;
use std::path::Path;

use ptxlens_analysis::editor::naming::{Declared, NameKind};
use tower_lsp_server::ls_types::*;

use super::cuda_outline::{self, is_function};
use crate::language::is_ptx;
use crate::lsp::query::Query;
use crate::lsp::workspace::Subject;

/// Clients read the answer recursively.
const MAX_DEPTH: usize = 24;

pub(super) fn symbol_kind(kind: NameKind) -> SymbolKind {
    match kind {
        NameKind::Namespace => SymbolKind::NAMESPACE,
        NameKind::Struct => SymbolKind::STRUCT,
        NameKind::Class | NameKind::Alias => SymbolKind::CLASS,
        NameKind::Enum => SymbolKind::ENUM,
        NameKind::Enumerator => SymbolKind::ENUM_MEMBER,
        NameKind::TypeParameter => SymbolKind::TYPE_PARAMETER,
        NameKind::ConstantParameter | NameKind::Macro => SymbolKind::CONSTANT,
        NameKind::Kernel | NameKind::Function => SymbolKind::FUNCTION,
        NameKind::Method => SymbolKind::METHOD,
        NameKind::Field => SymbolKind::FIELD,
        NameKind::Variable | NameKind::Parameter => SymbolKind::VARIABLE,
        NameKind::Label | NameKind::Keyword => SymbolKind::KEY,
    }
}

fn is_container(kind: NameKind) -> bool {
    matches!(kind, NameKind::Namespace | NameKind::Struct | NameKind::Class | NameKind::Enum) || is_function(kind)
}

/// Puts them in order, and gives the index of each one's parent.
pub(super) fn nest(symbols: &mut [Declared]) -> Vec<Option<usize>> {
    symbols.sort_by_key(|symbol| (symbol.range.start, Reverse(symbol.range.end)));
    let (mut open, mut parents) = (Vec::<usize>::new(), Vec::new());
    for (index, symbol) in symbols.iter().enumerate() {
        // All that one macro declares has one range, so there only the kinds tell what holds what.
        let holds = |outer: &Declared| match symbol.kind {
            _ if outer.range != symbol.range => symbol.range.end <= outer.range.end,
            NameKind::Field | NameKind::Method | NameKind::Enumerator => !is_function(outer.kind),
            _ => outer.kind == NameKind::Namespace,
        };
        while open.pop_if(|outer| !holds(&symbols[*outer])).is_some() {}
        parents.push(open.last().copied());
        open.extend((is_container(symbol.kind) && open.len() < MAX_DEPTH).then_some(index));
    }
    parents
}

pub fn document_symbols(query: &Query, subject: &Subject) -> Option<DocumentSymbolResponse> {
    let path: &Path = &subject.path;
    (!query.state.shares(path)).then_some(())?;
    let parsed = query.parsed(path);
    let mut symbols = match is_ptx(path) {
        true => super::ptx::outline(&parsed?),
        false => cuda_outline::merged(&query.compiler, &subject.unit, path, parsed.as_ref()),
    };
    let parents = nest(&mut symbols);
    let range =
        |bytes: &std::ops::Range<u32>| Range::new(query.position(path, bytes.start), query.position(path, bytes.end));
    let kind =
        |symbol: &Declared| query.state.client.symbol_kind("/textDocument/documentSymbol", symbol_kind(symbol.kind));
    if !query.state.client.has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        let uri = query.state.uri_of(path)?;
        let flat = symbols.iter().zip(parents).map(|(symbol, parent)| {
            let location = Location::new(uri.clone(), range(&symbol.range));
            SymbolInformation {
                kind: kind(symbol),
                ..information(symbol, location, parent.map(|parent| &symbols[parent]))
            }
        });
        return Some(DocumentSymbolResponse::Flat(flat.collect()));
    }
    // From the last, so that each one's children are complete before it is moved.
    let (mut children, mut top) = (vec![Vec::new(); symbols.len()], Vec::new());
    for (index, symbol) in symbols.into_iter().enumerate().rev() {
        let own: Vec<_> = children[index].drain(..).rev().collect();
        #[expect(deprecated, reason = "the field must be given")]
        let nested = DocumentSymbol {
            kind: kind(&symbol),
            range: range(&symbol.range),
            selection_range: range(&symbol.name_range),
            name: symbol.name,
            detail: Some(symbol.detail).filter(|detail| !detail.is_empty()),
            children: Some(own).filter(|own| !own.is_empty()),
            tags: None,
            deprecated: None,
        };
        parents[index].map_or(&mut top, |parent| &mut children[parent]).push(nested);
    }
    top.reverse();
    Some(DocumentSymbolResponse::Nested(top))
}

pub(super) fn information(symbol: &Declared, location: Location, parent: Option<&Declared>) -> SymbolInformation {
    #[expect(deprecated, reason = "the field must be given")]
    SymbolInformation {
        name: symbol.name.clone(),
        kind: symbol_kind(symbol.kind),
        location,
        container_name: parent.map(|parent| parent.name.clone()),
        tags: None,
        deprecated: None,
    }
}
