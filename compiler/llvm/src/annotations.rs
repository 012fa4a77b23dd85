//! `!nvvm.annotations`, where older IR says which functions are kernels and how they are launched.

use ptxlens_ir::Attributes;
use ptxlens_source::{Db, Name, SourceFile};
use rustc_hash::FxHashMap;

use crate::lex::{Kind, Token};
use crate::outline::{ItemId, item_tokens};
use crate::tree::Prototype;

/// A key and its number. A key that has a list is given once for each number.
pub type Annotation = (String, u32);

/// The tokens of the node `name`, after its `=`.
fn node(db: &dyn Db, file: SourceFile, name: Name) -> &[Token] {
    item_tokens(db, file, ItemId::named(name)).get(2..).unwrap_or_default()
}

/// The nodes that a named list, such as `!llvm.module.flags`, holds.
fn nodes_in<'db>(db: &'db dyn Db, file: SourceFile, list: &str) -> impl Iterator<Item = &'db [Token]> {
    let name = Name::from(list);
    let parts = (0..).map(move |ordinal| item_tokens(db, file, ItemId { name, ordinal }));
    let tokens = parts.take_while(|tokens| !tokens.is_empty()).flat_map(|tokens| &tokens[1..]);
    tokens.filter(|token| token.kind == Kind::Metadata).map(move |token| node(db, file, token.text))
}

fn numbers(tokens: &[Token]) -> impl Iterator<Item = u32> {
    tokens.iter().filter_map(|token| if token.is("true") { Some(1) } else { token.text.parse().ok() })
}

#[salsa::tracked]
fn annotations(db: &dyn Db, file: SourceFile) -> FxHashMap<Name, Vec<Annotation>> {
    let mut all = FxHashMap::<Name, Vec<Annotation>>::default();
    for tokens in nodes_in(db, file, "!nvvm.annotations") {
        let Some(subject) = tokens.iter().find(|token| token.kind == Kind::Global) else { continue };
        for pair in tokens.chunk_by(|_, next| next.kind != Kind::String).skip(1) {
            let list = pair.iter().find(|token| token.kind == Kind::Metadata);
            let values = numbers(list.map_or(pair, |list| node(db, file, list.text)));
            all.entry(subject.text).or_default().extend(values.map(|value| (pair[0].string(), value)));
        }
    }
    all
}

pub fn annotations_of(db: &dyn Db, file: SourceFile, name: Name) -> &[Annotation] {
    annotations(db, file).get(&name).map_or(&[], Vec::as_slice)
}

/// The number that `!llvm.module.flags` gives `key`.
pub fn module_flag(db: &dyn Db, file: SourceFile, key: &str) -> Option<u32> {
    let has_key = |tokens: &&[Token]| tokens.iter().any(|token| token.kind == Kind::String && token.string() == key);
    numbers(nodes_in(db, file, "!llvm.module.flags").find(has_key)?).last()
}

pub fn apply(annotations: &[Annotation], attributes: &mut Attributes, prototype: &mut Prototype) {
    for &(ref key, value) in annotations {
        let axis = key.bytes().last().and_then(|letter| b"xyz".iter().position(|&axis| axis == letter));
        let set = |extents: &mut Option<[u32; 3]>| extents.get_or_insert([1; 3])[axis.unwrap_or(0)] = value;
        // Parameters count from one, after the result.
        let mut passings = std::iter::once(&mut prototype.result).chain(&mut prototype.params).map(|each| &mut each.1);
        match key.trim_end_matches(['x', 'y', 'z']) {
            "kernel" => attributes.kernel |= value != 0,
            "maxntid" => set(&mut attributes.max_threads),
            "reqntid" => set(&mut attributes.required_threads),
            "cluster_dim_" => set(&mut attributes.cluster_dims),
            "minctasm" => attributes.min_blocks = Some(value),
            "maxnreg" => attributes.max_registers = Some(value),
            "maxclusterrank" | "cluster_max_blocks" => attributes.max_cluster_rank = Some(value),
            "grid_constant" if let Some(passing) = passings.nth(value as usize) => passing.is_grid_constant = true,
            "align" if let Some(passing) = passings.nth(value as usize >> 16) => {
                passing.stack_align = Some(value & 0xffff).filter(|align| align.is_power_of_two());
            }
            _ => {}
        }
    }
}
