//! A file in an editor. `‸` is the cursor, and `»` stands before each name that the answer should hold.

use ptxlens_analysis::editor::{Compilation, Cursor, NameSearch, SearchScope, Snapshot};
use ptxlens_analysis::{Compiler, Span};

use crate::main_file;

pub struct Fixture {
    pub snapshot: Snapshot,
    pub unit: Compilation,
    pub text: String,
    offset: u32,
    pub marked: Vec<u32>,
}

impl Fixture {
    pub fn new(fixture: &str) -> Self {
        let (mut compiler, mut text, mut offset, mut marked) = (Compiler::new(), String::new(), 0, Vec::new());
        for character in fixture.chars() {
            match character {
                '‸' => offset = text.len() as u32,
                '»' => marked.push(text.len() as u32),
                _ => text.push(character),
            }
        }
        let unit = Compilation { path: main_file(), options: Default::default() };
        compiler.set_text(&unit.path, Some(&text));
        Self { snapshot: compiler.snapshot(Default::default(), Default::default()), unit, text, offset, marked }
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { unit: &self.unit, path: &self.unit.path, offset: self.offset }
    }

    pub fn search(&self) -> NameSearch {
        self.snapshot.search_name(self.cursor(), |_| SearchScope::default()).expect("a name is at the cursor")
    }

    pub fn renamed(&self, new: &str) -> Result<String, String> {
        let (spans, mut text) = (self.snapshot.rename(&self.search(), Some(new)), self.text.clone());
        for span in spans.map_err(|obstacle| obstacle.cause)?.iter().rev() {
            text.replace_range(span.start as usize..span.end as usize, new);
        }
        Ok(text)
    }
}

pub fn starts(spans: Vec<Span>) -> Vec<u32> {
    spans.into_iter().map(|span| span.start).collect()
}
