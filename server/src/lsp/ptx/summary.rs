//! A function's figures, in words.

use std::collections::BTreeMap;

use super::functions::Figures;

pub(super) const SEPARATOR: &str = " · ";

pub(super) fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `12 instructions · 128 bytes shared · 0 bytes local`, and a line for the accesses.
pub(super) fn describe(Figures { tally, has_dynamic_shared }: &Figures) -> String {
    let dynamic = if *has_dynamic_shared { " + dynamic" } else { "" };
    let sizes = [
        counted(tally.instructions, "instruction"),
        format!("{} shared{dynamic}", counted(tally.shared_bytes, "byte")),
        format!("{} local", counted(tally.local_bytes, "byte")),
    ];
    let by_space = |(kind, counts): (&str, &BTreeMap<&str, u32>)| {
        let counts: Vec<String> = counts.iter().map(|(space, count)| format!("{count} {space}")).collect();
        (!counts.is_empty()).then(|| format!("{kind}: {}", counts.join(", ")))
    };
    let kinds = [("loads", &tally.loads), ("stores", &tally.stores), ("atomics", &tally.atomics)];
    let accesses: Vec<String> = kinds.into_iter().filter_map(by_space).collect();
    let accesses = if accesses.is_empty() { "no loads or stores".into() } else { accesses.join(SEPARATOR) };
    format!("{}  \n{accesses}", sizes.join(SEPARATOR))
}
