//! Finding a symbol by name in any of the workspace's files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ptxlens_analysis::editor::naming::{Declared, NameKind};
use ptxlens_analysis::editor::{Compilation, Cursor};
use ropey::Rope;
use tower_lsp_server::ls_types::{Location, Range, SymbolInformation};

use super::cuda_outline::{merged, written};
use super::outline::{information, nest};
use crate::language::{Language, has_ending, is_ptx};
use crate::lock;
use crate::lsp::jobs::key_of;
use crate::lsp::query::Query;

const MAX_RESULTS: usize = 256;

type Symbols = Arc<[SymbolInformation]>;

/// Each file's symbols, with the hash of the text that they are of.
static KNOWN: Mutex<BTreeMap<PathBuf, (u64, Symbols)>> = Mutex::new(BTreeMap::new());

/// Lower is better. `None` unless the letters of `wanted`, which is in lower case, come in order in `name`.
fn rank(name: &str, wanted: &str) -> Option<u8> {
    let name = name.to_lowercase();
    let mut letters = name.chars();
    wanted.chars().all(|letter| letters.any(|found| found == letter)).then_some(())?;
    Some(if name == wanted { 0 } else { name.find(wanted).map_or(3, |at| if at == 0 { 1 } else { 2 }) })
}

pub fn workspace_symbols(query: &Query, wanted: &str) -> Vec<SymbolInformation> {
    let _progress = query.state.outbox.progress("Reading the workspace's symbols".into());
    let (container, wanted) = wanted.trim().rsplit_once("::").unwrap_or(("", wanted.trim()));
    let (container, wanted) = (container.rsplit("::").next().unwrap_or_default(), wanted.to_lowercase());
    let mut files = query.workspace_files(None);
    lock(&KNOWN).retain(|path, _| files.binary_search(path).is_ok());
    files.retain(|path| !query.state.shares(path));
    let all: Vec<_> = files.iter().map(|path| symbols_of(query, path)).collect();
    let is_inside =
        |symbol: &&SymbolInformation| container.is_empty() || symbol.container_name.as_deref() == Some(container);
    let candidates = all.iter().flat_map(|symbols| symbols.iter()).filter(is_inside);
    let mut found: Vec<_> = candidates.filter_map(|symbol| Some((rank(&symbol.name, &wanted)?, symbol))).collect();
    found.sort_by_key(|&(rank, symbol)| (rank, symbol.name.len()));
    let kind = |symbol: &SymbolInformation| query.state.client.symbol_kind("/workspace/symbol", symbol.kind);
    found
        .into_iter()
        .take(MAX_RESULTS)
        .map(|(_, symbol)| SymbolInformation { kind: kind(symbol), ..symbol.clone() })
        .collect()
}

fn symbols_of(query: &Query, path: &Path) -> Symbols {
    let (text, Some(uri)) = (query.peek(path), query.state.uri_of(path)) else { return Arc::default() };
    let is_open = query.state.documents.contains_key(path);
    let key = key_of(&(&text, uri.as_str(), is_open));
    if let Some((_, known)) = lock(&KNOWN).get(path).filter(|(known, _)| *known == key) {
        return known.clone();
    }
    let mut symbols = declared_in(query, path);
    symbols.retain(|symbol| !matches!(symbol.kind, NameKind::Label | NameKind::Parameter));
    let (parents, rope) = (nest(&mut symbols), Rope::from_str(&text));
    // The compiler would keep the text of a closed file that it was asked to place an offset in.
    let position = |offset: u32| {
        if is_open { query.position(path, offset) } else { query.state.encoding.position(&rope, offset as usize) }
    };
    let convert = |(symbol, parent): (&Declared, Option<usize>)| {
        let name = Range::new(position(symbol.name_range.start), position(symbol.name_range.end));
        information(symbol, Location::new(uri.clone(), name), parent.map(|parent| &symbols[parent]))
    };
    let found: Arc<[_]> = symbols.iter().zip(parents).map(convert).collect();
    lock(&KNOWN).insert(path.into(), (key, found.clone()));
    found
}

/// Of C++ headers, only those for CUDA are worth preprocessing: that is where macros stamp out kernels.
fn declared_in(query: &Query, path: &Path) -> Vec<Declared> {
    let parsed = query.parsed(path);
    let is_compiled = !is_ptx(path) && (Language::of(path).is_source(path) || has_ending(path, &["cuh"]));
    match (is_compiled.then(|| query.state.configure(path)), &parsed) {
        (Some(Ok(configuration)), _) => {
            let scratch = query.compiler.scratch(query.state.documents.keys().map(PathBuf::as_path));
            let scratch = Query::new(scratch, query.state.clone());
            let unit = Compilation { path: path.into(), options: configuration.options };
            // Looking for missing headers preprocesses the file several times.
            let searched = lacks_macro(&scratch, &unit).then(|| scratch.subject_alone(path).ok()).flatten();
            merged(&scratch.compiler, &searched.map_or(unit, |subject| subject.unit), path, parsed.as_ref())
        }
        (_, Some(parsed)) if is_ptx(path) => super::ptx::outline(parsed),
        _ => parsed.as_ref().map(written).unwrap_or_default(),
    }
}

/// Whether the first line that starts like `STAMP(` names a macro that the unit does not have.
fn lacks_macro(query: &Query, unit: &Compilation) -> bool {
    let (text, mut offset) = (query.compiler.text(&unit.path).unwrap_or_default(), 0);
    let is_use = text.split_inclusive('\n').any(|line| {
        let after = line.trim_start_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        let is_use = line.starts_with(|c: char| c.is_ascii_uppercase()) && after.starts_with('(');
        offset += if is_use { 0 } else { line.len() as u32 };
        is_use
    });
    let mention = is_use.then(|| query.compiler.mention_at(Cursor { unit, path: &unit.path, offset })).flatten();
    mention.is_some_and(|mention| mention.entities.iter().all(|entity| entity.kind != NameKind::Macro))
}
