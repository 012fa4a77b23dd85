//! Counts what a function's PTX holds, whichever compiler wrote it.

use std::collections::BTreeMap;

use crate::scan::significant_words;

const SPACES: [&str; 5] = ["global", "shared", "local", "const", "param"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub instructions: u32,
    /// By state space, or `generic`.
    pub loads: BTreeMap<&'static str, u32>,
    pub stores: BTreeMap<&'static str, u32>,
    pub atomics: BTreeMap<&'static str, u32>,
    /// Of the variables that the function itself declares.
    pub local_bytes: u64,
    pub shared_bytes: u64,
    /// The threads of a block, if `.maxntid` or `.reqntid` bounds them.
    pub block_size: Option<u32>,
}

impl Tally {
    pub fn of(function: &str) -> Self {
        let (head, body) = function.split_once('{').unwrap_or((function, ""));
        let mut tally = Self { block_size: head.lines().find_map(block_size), ..Self::default() };
        for opcode in significant_words(body).into_iter().filter(|word| !word.starts_with(['.', '%'])) {
            tally.instructions += 1;
            let mut parts = opcode.split('.').map(|part| part.split("::").next().unwrap_or(part).trim());
            let accesses = match parts.next() {
                Some("ld" | "ldu" | "ldmatrix") => &mut tally.loads,
                Some("st" | "stmatrix") => &mut tally.stores,
                Some("atom" | "red") => &mut tally.atomics,
                _ => continue,
            };
            let space = parts.find_map(|part| SPACES.into_iter().find(|&space| space == part));
            *accesses.entry(space.unwrap_or("generic")).or_default() += 1;
        }
        let bytes =
            |space| body.lines().filter_map(|line| declared_variable(line, space)?.1).fold(0, u64::saturating_add);
        (tally.local_bytes, tally.shared_bytes) = (bytes(".local"), bytes(".shared"));
        tally
    }
}

fn block_size(line: &str) -> Option<u32> {
    let sizes = line.trim().strip_prefix(".maxntid").or_else(|| line.trim().strip_prefix(".reqntid"))?;
    sizes.split(',').try_fold(1u32, |threads, size| threads.checked_mul(size.trim().parse().ok()?))
}

/// The name and size of the variable of `space` that a line such as `.shared .align 4 .b8 tile[64];` declares. An array of
/// unknown length has no size.
pub fn declared_variable<'a>(line: &'a str, space: &str) -> Option<(&'a str, Option<u64>)> {
    let line = line.trim_start();
    let declaration = line.strip_prefix('.').and(line.split([';', '=']).next())?;
    let words = declaration.split_whitespace().skip_while(|&word| word != space);
    let (declarator, element) = (words.last()?, declaration.split_whitespace().nth_back(1)?);
    let bits: u64 = element.trim_start_matches(|c: char| !c.is_ascii_digit()).parse().ok()?;
    let mut parts = declarator.split('[');
    let name = parts.next()?;
    Some((name, parts.try_fold(bits / 8, |size, length| size.checked_mul(length.trim_end_matches(']').parse().ok()?))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions_are_counted_by_space() {
        let tally = Tally::of(
            ".entry k(.param .u64 p)\n.maxntid 32, 4, 1\n{\n\tld.param.u64 a, [p];\n\t.local .align 4 .b8 d[40];\n\
             \t.shared .f32 s[8][2];\nL: @p ld.volatile.shared::cta.f32 x, [s]; // st.global\n\
             \t{ .reg .b32 t; mov.u32 t, %tid.x; st.u32 [a], t; }\n\tred.global.add.u32 [a], 1;\n\tret;\n}\n",
        );
        assert_eq!((tally.instructions, tally.local_bytes, tally.shared_bytes), (6, 40, 64));
        assert_eq!(tally.loads, [("param", 1), ("shared", 1)].into());
        assert_eq!((tally.stores, tally.atomics), ([("generic", 1)].into(), [("global", 1)].into()));
        assert_eq!(tally.block_size, Some(128));
        assert_eq!(declared_variable(".extern .shared .align 16 .b8 rest[];", ".shared"), Some(("rest", None)));
    }
}
