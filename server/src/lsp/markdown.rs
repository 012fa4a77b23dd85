//! Puts the user's text into Markdown, where it stays text.

/// A run of backticks that is longer than any in `text`, so that nothing in it can close the code early.
fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

pub(super) fn block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

pub(super) fn inline_code(text: &str) -> String {
    let (fence, padding) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", text.replace(['\n', '\r'], " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backticks_in_the_code_do_not_end_it() {
        assert_eq!(block("ptx", "// ```\n"), "````ptx\n// ```\n````");
        assert_eq!(inline_code("f<'`'>"), "`` f<'`'> ``");
    }
}
