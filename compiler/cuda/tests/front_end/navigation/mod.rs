//! What an editor is told about names. In a fixture `$0` is the cursor, `@` stands before each name that the answer
//! should hold, and a line `//- name` starts another file.

mod completion;
mod definitions;
mod descriptions;
mod renaming;
mod robustness;

use std::path::{Path, PathBuf};

use ptxlens_analysis::editor::{Compilation, Cursor, NameSearch, SearchScope, Snapshot};
use ptxlens_analysis::{Compiler, Span, normalise};

type Places = Vec<(PathBuf, u32)>;

struct Fixture {
    snapshot: Snapshot,
    units: Vec<Compilation>,
    cursor: (PathBuf, u32),
    marked: Places,
}

impl Fixture {
    fn new(fixture: &str) -> Self {
        let (mut compiler, mut units, mut cursor, mut marked) = (Compiler::new(), Vec::new(), None, Vec::new());
        for file in format!("main.cu\n{fixture}").split("//- ") {
            let (name, mut rest) = file.split_once('\n').unwrap();
            let (path, mut text) = (normalise(&Path::new("/project").join(name)), String::new());
            while let Some(at) = rest.find(['$', '@']) {
                text += &rest[..at];
                let place = (path.clone(), text.len() as u32);
                let is_cursor = rest[at..].starts_with("$0");
                if is_cursor {
                    cursor = Some(place)
                } else {
                    marked.push(place)
                }
                rest = &rest[at + 1 + usize::from(is_cursor)..];
            }
            compiler.set_text(&path, Some(&(text + rest)));
            units.extend(name.ends_with(".cu").then(|| Compilation { path, options: Default::default() }));
        }
        marked.sort();
        let snapshot = compiler.snapshot(Default::default(), Default::default());
        let cursor = cursor.unwrap_or((units[0].path.clone(), 0));
        Self { snapshot, units, cursor, marked }
    }

    fn cursor(&self) -> Cursor<'_> {
        let unit = self.units.iter().find(|unit| unit.path == self.cursor.0).unwrap_or(&self.units[0]);
        Cursor { unit, path: &self.cursor.0, offset: self.cursor.1 }
    }

    #[track_caller]
    fn search(&self) -> NameSearch {
        let scope = |_: &str| SearchScope { units: self.units.clone(), open: Vec::new() };
        self.snapshot.search_name(self.cursor(), scope).expect("a name is at the cursor")
    }
}

fn places(spans: impl IntoIterator<Item = Span>) -> Places {
    let mut places: Places = spans.into_iter().map(|span| (span.path.to_path_buf(), span.start)).collect();
    places.sort();
    places
}

/// Runs `check` on each fixture, and reports all that fail.
#[track_caller]
fn check_all<T>(cases: &[T], check: impl Fn(&T) -> Result<(), String>) {
    let failures: Vec<_> = cases.iter().filter_map(|case| check(case).err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn expect<T: PartialEq + std::fmt::Debug>(fixture: &str, found: T, wanted: T) -> Result<(), String> {
    if found == wanted { Ok(()) } else { Err(format!("{fixture}\n  found {found:?}\n wanted {wanted:?}")) }
}
