//! Declares variables, with their initial values.

use std::collections::BTreeMap;

use ptxlens_ir::{Global, Initializer, Linkage, Relocation, RelocationTarget, Space};
use ptxlens_source::Options;

use crate::abi::linkage_prefix;

/// An address that is not aligned is written a byte at a time.
fn has_unaligned_address(global: &Global) -> bool {
    global.relocations().iter().any(|r| [r.offset, global.size, global.align.into()].iter().any(|n| n % 8 != 0))
}

/// The PTX that a variable's declaration needs the target to have, for `ptxlens_isa::needs`.
pub fn variable_needs(global: &Global, options: &Options) -> String {
    let is_generic = |relocation: &Relocation| matches!(relocation.target, RelocationTarget::Global(_));
    let features = [
        (global.managed, ".managed"),
        (global.relocations().iter().any(is_generic), "generic()"),
        (has_unaligned_address(global), "mask()"),
        (true, linkage_prefix(global.linkage, options)),
    ];
    features.into_iter().filter(|feature| feature.0).flat_map(|feature| [feature.1, ";"]).collect()
}

fn address(relocation: &Relocation) -> String {
    let base = match relocation.target {
        RelocationTarget::Function(symbol) => symbol.name.to_string(),
        RelocationTarget::Global(global) => format!("generic({})", global.symbol.name),
    };
    if relocation.addend == 0 { base } else { format!("{base}+{}", relocation.addend) }
}

/// The elements of an array of `width`-byte integers, less the zeros at its end.
fn elements(initializer: &Initializer, size: u64, width: usize) -> Vec<String> {
    let mut addresses = BTreeMap::new();
    for relocation in &initializer.relocations {
        let (first, text) = (relocation.offset as usize / width, address(relocation));
        match width {
            8 => addresses.extend([(first, text)]),
            _ => addresses.extend((0..8).map(|byte| (first + byte, format!("0xFF{}({text})", "00".repeat(byte))))),
        }
    }
    let bytes = &initializer.bytes[..initializer.bytes.len().min(size as usize)];
    let numbers = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last / width + 1);
    let count = numbers.max(addresses.last_key_value().map_or(0, |(index, _)| index + 1));
    let number =
        |index: usize| bytes.iter().skip(index * width).take(width).rfold(0, |word, &byte| word << 8 | u64::from(byte));
    (0..count).map(|index| addresses.remove(&index).unwrap_or_else(|| number(index).to_string())).collect()
}

/// With `is_forward`, a declaration that a definition will follow.
pub(crate) fn declare(global: &Global, linkage: &str, is_forward: bool) -> String {
    let width = if global.relocations().is_empty() || has_unaligned_address(global) { 1 } else { 8 };
    let is_extern = linkage.starts_with(".extern");
    let count = if global.size == 0 && is_extern { String::new() } else { (global.size / width).max(1).to_string() };
    let initializer =
        global.initializer.as_ref().filter(|_| !is_forward && !is_extern && global.space != Space::Shared);
    let elements =
        initializer.map(|initializer| elements(initializer, global.size, width as usize)).unwrap_or_default();
    let rows: Vec<String> = elements.chunks(24).map(|row| row.join(", ")).collect();
    format!(
        "{linkage}.{} {}.align {} .{} {}[{count}]{};\n",
        global.space.name(),
        if global.managed { ".attribute(.managed) " } else { "" },
        global.align,
        match width {
            8 => "u64",
            _ if global.relocations().is_empty() => "b8",
            _ => "u8",
        },
        global.symbol.name,
        if rows.is_empty() { String::new() } else { format!(" = {{{}}}", rows.join(",\n\t")) },
    )
}

/// Dynamic shared memory is always external. Any other `extern` variable of a whole program is defined here.
pub(crate) fn linkage_of(global: &Global, options: &Options) -> &'static str {
    match global {
        Global { linkage: Linkage::Extern, space: Space::Shared, size: 0, .. } => ".extern ",
        _ => linkage_prefix(global.linkage, options),
    }
}
