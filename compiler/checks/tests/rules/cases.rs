//! The cases in the Markdown files beside this one: each is a fenced `cuda`, `llvm`, `zig` or `ptx` block.
//!
//! A comment `//~ code` claims a diagnostic on its line, and commas part several claims. After the code, text in
//! backticks must be the diagnostic's range, `error` or `warning` must be its severity, and a last word `fix` says that
//! it has one. A first line of `// ptxlens check FLAGS` gives flags. In LLVM IR these comments start with `;`.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

pub struct Case {
    /// The file and the line of the block.
    pub name: String,
    pub file_name: &'static str,
    pub code: String,
}

impl Case {
    fn comment_start(&self) -> &'static str {
        if self.file_name.ends_with(".ll") { ";" } else { "//" }
    }

    /// Each claim, with the index of its line.
    pub fn claims(&self) -> impl Iterator<Item = (usize, &str)> {
        let mark = format!("{}~", self.comment_start());
        let comments =
            self.code.lines().enumerate().filter_map(move |(line, text)| Some((line, text.split_once(&mark)?.1)));
        comments.flat_map(|(line, claims)| claims.split(", ").map(move |claim| (line, claim)))
    }

    pub fn flags(&self) -> Vec<&str> {
        let first = self
            .code
            .lines()
            .next()
            .and_then(|line| line.strip_prefix(self.comment_start())?.strip_prefix(" ptxlens check "));
        first.map_or_else(Vec::new, |flags| flags.split_whitespace().collect())
    }
}

pub fn all(folder: &Path) -> Vec<Case> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "md"));
    paths.sort();
    let mut cases = Vec::new();
    for path in paths {
        let markdown = std::fs::read_to_string(&path).unwrap();
        let events: Vec<_> = Parser::new(&markdown).into_offset_iter().collect();
        for pair in events.windows(2) {
            let [(Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), at), (Event::Text(code), _)] = pair
            else {
                continue;
            };
            cases.push(Case {
                name: format!("{}:{}", path.file_stem().unwrap().display(), markdown[..at.start].lines().count() + 1),
                file_name: match language.as_ref() {
                    "ptx" => "case.ptx",
                    "llvm" => "case.ll",
                    "zig" => "case.zig",
                    _ => "case.cu",
                },
                code: code.to_string(),
            });
        }
    }
    cases
}
