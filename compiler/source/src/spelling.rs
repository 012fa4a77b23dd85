//! Which name a misspelt one was meant to be.

/// The one of `known` that is a slip of the hand away from `written`, if just one is.
pub fn meant<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Names that differ in a number, such as `tmp1` and `tmp2`, are each as likely to be meant as any other.
    let stem = |name: &'_ str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    let is_near = |name: &&str| {
        name.len().abs_diff(written.len()) <= 1
            && strsim::osa_distance(name, written) == 1
            && stem(name) != stem(written)
    };
    if !(3..200).contains(&written.len()) {
        return None;
    }
    let mut near = known.into_iter().filter(is_near);
    near.next().filter(|&first| near.all(|other| other == first))
}
