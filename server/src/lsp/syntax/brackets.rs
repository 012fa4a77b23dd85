//! The brackets and comments of a language that has no grammar here.

use std::ops::Range;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Layout {
    /// The bytes from each bracket to the one that closes it, both included.
    pub pairs: Vec<Range<usize>>,
    /// Where each comment that has its line to itself starts.
    pub comments: Vec<usize>,
}

pub(super) fn read(text: &str, line_comment: &str, line_string: Option<&str>) -> Layout {
    let (mut layout, mut open, mut start) = (Layout::default(), Vec::new(), 0);
    for line in text.split_inclusive(['\n', '\r']) {
        let (mut quote, mut is_escaped) = (None, false);
        for (at, character) in line.char_indices() {
            match character {
                _ if quote.is_some() => {
                    quote = quote.filter(|&quote| is_escaped || character != quote);
                    is_escaped = !is_escaped && character == '\\';
                }
                _ if line[at..].starts_with(line_comment) => {
                    layout.comments.extend(line[..at].trim().is_empty().then_some(start + at));
                    break;
                }
                _ if line_string.is_some_and(|mark| line[at..].starts_with(mark)) => break,
                '"' | '\'' => quote = Some(character),
                '(' | '[' | '{' => open.push(start + at),
                ')' | ']' | '}' => layout.pairs.extend(open.pop().map(|first| first..start + at + 1)),
                _ => {}
            }
        }
        start += line.len();
    }
    layout
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_strings_and_comments_do_not_count() {
        let text = "{ '}' \"\\\"]\" // )\r\n \\\\ }\n // é\n(x) } )";
        let layout = read(text, "//", Some(r"\\"));
        let pairs: Vec<_> = layout.pairs.into_iter().map(|pair| &text[pair]).collect();
        assert_eq!((pairs, layout.comments), (vec!["(x)", &text[..text.len() - 2]], vec![25]));
    }
}
