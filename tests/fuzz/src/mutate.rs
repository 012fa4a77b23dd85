//! Changes a text by whole tokens, brackets and lines, which gets past a parser far more often than changing bytes.

use std::ops::Range;

use fastrand::Rng;

const NUMBERS: &str = "0 1 2 3 7 8 16 31 32 33 63 64 65 127 128 255 256 4096 65535 65536 2147483647 2147483648 \
    4294967295 4294967296 9223372036854775807 9223372036854775808 18446744073709551615 18446744073709551616 \
    -1 -2147483648 0.0 0.5 1e39 1e999";
const ODDITIES: [&str; 12] = ["é", "😀", "\u{feff}", "\0", "\r", "\r\n", "\\\n", "\t", "\"", "'", "/*", "//"];

/// `donor` lends its words and phrases.
pub fn mutate(text: &str, donor: &str, random: &mut Rng) -> String {
    let (mut own, lent) = (tokens(text), tokens(donor));
    if own.is_empty() || lent.is_empty() {
        return [text, donor].concat();
    }
    let (at, mut pool) = (solid_token(&own, random), own.clone());
    if random.bool() {
        pool = lent;
    }
    let (alike, anywhere) = (alike_token(own[at], &pool, random), solid_token(&pool, random));
    let (removed, added) = match random.u8(..28) {
        0 => (at..at + 1, Vec::new()),
        1 => (phrase(&own, at), Vec::new()),
        2 => (line(&own, at), Vec::new()),
        3 => (at..at, vec![pool[anywhere], " "]),
        4 => (at..at, vec![ODDITIES[random.usize(..ODDITIES.len())]]),
        5 | 6 => (line(&own, at).start..line(&own, at).start, pool[line(&pool, anywhere)].to_vec()),
        7..=9 => (phrase(&own, at), pool[phrase(&pool, alike)].to_vec()),
        10..=13 => {
            let (number, numbers) = (alike_token("0", &own, random), Vec::from_iter(NUMBERS.split_whitespace()));
            (number..number + 1, Vec::from_iter(random.choice(numbers)))
        }
        14 | 15 => (at..at + 1, vec![pool[alike]]),
        _ => {
            let (at, other) = interchangeable(&own, &pool, random).unwrap_or((at, alike));
            (at..at + 1, vec![pool[other]])
        }
    };
    own.splice(removed, added);
    own.concat()
}

/// Words, and single characters of any other kind.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let word = text.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(text.len());
        let (token, rest) = text.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        text = rest;
    }
    tokens
}

/// The first that fits, from a random place on.
fn search(tokens: &[&str], random: &mut Rng, fits: impl Fn(&str) -> bool) -> usize {
    let start = random.usize(..tokens.len());
    (start..tokens.len()).chain(0..start).find(|&index| fits(tokens[index])).unwrap_or(start)
}

fn solid_token(tokens: &[&str], random: &mut Rng) -> usize {
    search(tokens, random, |token| token != " ")
}

fn kind(token: &str) -> Option<char> {
    match token.chars().next() {
        Some('0'..='9') => Some('0'),
        Some('+' | '-' | '*' | '/' | '%' | '&' | '|' | '^' | '<' | '>') => Some('+'),
        Some(first) if first.is_alphabetic() || first == '_' => Some('a'),
        other => other,
    }
}

fn alike_token(model: &str, tokens: &[&str], random: &mut Rng) -> usize {
    search(tokens, random, |token| kind(token) == kind(model))
}

/// Two different tokens of one kind that stand between the same neighbours. Such a change often still compiles.
fn interchangeable(own: &[&str], pool: &[&str], random: &mut Rng) -> Option<(usize, usize)> {
    let fit = |at: usize, other: usize| {
        let agree = |offset: isize| {
            let [mine, theirs] =
                [(own, at), (pool, other)].map(|(all, index)| all.get(index.wrapping_add_signed(offset)).copied());
            if offset.abs() == 1 { mine == theirs } else { mine.map(kind) == theirs.map(kind) }
        };
        own[at] != pool[other] && [-2, -1, 0, 1, 2].into_iter().all(agree)
    };
    (0..16).find_map(|_| {
        let (at, start) = (solid_token(own, random), random.usize(..pool.len()));
        (start..pool.len()).chain(0..start).find(|&other| fit(at, other)).map(|other| (at, other))
    })
}

/// From `start` to the end of the argument or statement.
fn phrase(tokens: &[&str], start: usize) -> Range<usize> {
    let mut depth = 0;
    let length = tokens[start..].iter().position(|&token| {
        depth += i32::from("([{".contains(token)) - i32::from(")]}".contains(token));
        depth < 0 || depth == 0 && ",;\n".contains(token)
    });
    start..length.map_or(tokens.len(), |length| start + length)
}

fn line(tokens: &[&str], at: usize) -> Range<usize> {
    let start = tokens[..at].iter().rposition(|&token| token == "\n").map_or(0, |end| end + 1);
    start..tokens[at..].iter().position(|&token| token == "\n").map_or(tokens.len(), |length| at + length + 1)
}
