//! The request `ptxlens/renumber`. One new instruction renumbers every register after it, which would drown a diff.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

/// After this the lines are paired more roughly.
const TIME_LIMIT: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
pub struct RenumberParams {
    before: String,
    after: String,
}

pub fn renumber(params: &RenumberParams) -> Value {
    json!({"text": renumbered(&params.before, &params.after)})
}

/// Words, and the single characters between them.
fn tokens(line: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "%$_".contains(c);
    let mut rest = line;
    std::iter::from_fn(move || {
        let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len()).max(rest.chars().next()?.len_utf8());
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

/// What is left of a compiler's register or label without its number.
fn stem(token: &str) -> Option<&str> {
    let stem = token.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    (stem != token && matches!(stem, "%r" | "%rd" | "%rs" | "%f" | "%fd" | "%p" | "%h" | "%hh" | "$L__BB"))
        .then_some(stem)
}

/// The address before a line of SASS says nothing of it.
fn without_address(line: &str) -> &str {
    line.trim_start().strip_prefix("/*").and_then(|rest| rest.split_once("*/")).map_or(line, |(_, code)| code)
}

/// A compiler's declaration of registers, less their count.
fn registers_declared(line: &str) -> Option<&str> {
    line.split_once('<')
        .map(|(start, _)| start)
        .filter(|start| start.trim_start().starts_with(".reg") && start.contains('%'))
}

/// Lines of the same shape are paired, and vote for what each old name has become. Each name has one new name in its
/// function, and no two share one, so a changed operand still shows.
fn renumbered(before: &str, after: &str) -> String {
    let [old, new] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let shape = |line: &&str| {
        tokens(registers_declared(line).unwrap_or(without_address(line)))
            .map(|token| stem(token).unwrap_or(token))
            .collect::<String>()
    };
    let [old_shapes, new_shapes] = [&old, &new].map(|lines| lines.iter().map(shape).collect::<Vec<_>>());
    let mut partners: Vec<Option<&str>> = vec![None; old.len()];
    for op in
        capture_diff_slices_deadline(Algorithm::Patience, &old_shapes, &new_shapes, Some(Instant::now() + TIME_LIMIT))
    {
        if let DiffOp::Equal { old_index, new_index, len } = op {
            (0..len).for_each(|step| partners[old_index + step] = Some(new[new_index + step]));
        }
    }
    let lines: Vec<_> = old.into_iter().zip(partners).collect();
    lines
        .chunk_by(|_, (next, _)| !next.contains(".entry ") && !next.contains(".func "))
        .map(renumbered_function)
        .collect()
}

fn renumbered_function(lines: &[(&str, Option<&str>)]) -> String {
    let mut votes: HashMap<(&str, &str), usize> = HashMap::new();
    for (old, new) in lines.iter().filter_map(|&(old, new)| Some((without_address(old), without_address(new?)))) {
        tokens(old)
            .zip(tokens(new))
            .filter(|pair| stem(pair.0).is_some())
            .for_each(|pair| *votes.entry(pair).or_default() += 1);
    }
    let mut votes: Vec<_> = votes.into_iter().collect();
    votes.sort_unstable_by_key(|&(pair, count)| (std::cmp::Reverse(count), pair));
    let (mut names, mut taken) = (HashMap::new(), std::collections::HashSet::new());
    for ((old, new), _) in votes {
        if !names.contains_key(old) && taken.insert(new) {
            names.insert(old, new);
        }
    }
    let mut text = String::new();
    for &(old, new) in lines {
        let old = new.filter(|_| registers_declared(old).is_some()).unwrap_or(old);
        let (addressed, code) = (new.unwrap_or(old), without_address(old));
        text.push_str(&addressed[..addressed.len() - without_address(addressed).len()]);
        for token in tokens(code) {
            match names.get(token) {
                Some(name) => text.push_str(name),
                None => text.extend([token, if taken.contains(token) { "_old" } else { "" }]),
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::renumbered;

    #[test]
    fn only_real_changes_are_left() {
        let before = "ld %r1;\nadd %r2, %r1, 1;\n@%p1 bra $L__BB0_2;\nst %r2, %r2;\n";
        let after = "mov %r1, %tid.x;\nld %r2;\nadd %r3, %r2, 1;\n@%p1 bra $L__BB0_3;\nst %r3, %r2;\n";
        assert_eq!(renumbered(before, after), "ld %r2;\nadd %r3, %r2, 1;\n@%p1 bra $L__BB0_3;\nst %r3, %r3;\n");
        assert_eq!(renumbered("neg %r1;\nld %r2;\n", "ld %r1;\n"), "neg %r1_old;\nld %r1;\n");
        assert_eq!(renumbered("/*0010*/ EXIT ;\n", "/*0000*/ NOP;\n/*0020*/ EXIT ;\n"), "/*0020*/ EXIT ;\n");
    }
}
