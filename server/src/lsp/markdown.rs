//! Puts the user's text into Markdown, where it stays text.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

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

/// Keeps its lines, and lets nothing in it act as Markdown or HTML.
pub(super) fn escaped(text: &str) -> String {
    let escape = |line: &str| {
        let is_list_number = |at: usize| at > 0 && line[..at].bytes().all(|byte| byte.is_ascii_digit());
        let is_markup = |at: usize, character: char| match character {
            '-' | '+' | '=' => at == 0,
            '.' | ')' => is_list_number(at),
            _ => "\\`*_[]<>#|~&!$".contains(character),
        };
        line.char_indices()
            .flat_map(|(at, character)| is_markup(at, character).then_some('\\').into_iter().chain([character]))
            .collect()
    };
    text.split(['\n', '\r']).map(|line| escape(line.trim())).collect::<Vec<String>>().join("  \n")
}

/// For a client that would show the marks.
pub(super) fn as_plain_text(markdown: &str) -> String {
    let piece = |event| match event {
        Event::Text(text) | Event::Code(text) => text.to_string(),
        Event::Start(Tag::Item) => "- ".into(),
        Event::End(TagEnd::Paragraph) => "\n\n".into(),
        Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::CodeBlock | TagEnd::Item | TagEnd::List(_)) => {
            "\n".into()
        }
        _ => String::new(),
    };
    Parser::new(markdown).map(piece).collect::<String>().trim_end().into()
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
