//! Ways to spoil a program, after which the compiler must still answer.

use ptxlens_analysis::editor::{Compilation, Cursor, SearchScope};
use ptxlens_analysis::{Compiler, Diagnostic};

use super::build;
use crate::main_file;

pub fn assert_refused(text: &str, code: &str) {
    let built = build(&mut Compiler::new(), text);
    let codes: Vec<_> = built.diagnostics.iter().map(|diagnostic| diagnostic.code.name()).collect();
    assert!(built.ptx.is_none() && codes.contains(&code), "{codes:?}");
}

/// Builds the text, and asks all that an editor can around `offset`. Gives whether it built.
fn ask_everything(compiler: &mut Compiler, text: &str, offset: usize) -> bool {
    let built = build(compiler, text);
    assert!(built.ptx.is_some() || !built.diagnostics.is_empty(), "{text}");
    for span in built.diagnostics.iter().map(|diagnostic| &diagnostic.at) {
        assert!(text.get(span.start as usize..span.end as usize).is_some(), "{span:?} in {text}");
    }
    let unit = Compilation { path: main_file(), options: Default::default() };
    let snapshot = compiler.snapshot(Default::default(), Default::default());
    for offset in [offset.saturating_sub(3), offset, offset + 1] {
        let at = Cursor { unit: &unit, path: &unit.path, offset: offset as u32 };
        let search = snapshot.search_name(at, |_| SearchScope::default());
        search.map(|search| snapshot.rename(&search, Some("new")));
        _ = (snapshot.describe_name(at), snapshot.call_help(at), snapshot.name_completions(at));
    }
    _ = (snapshot.classified_names(&unit, &unit.path), snapshot.declared_names(&unit, &unit.path));
    built.ptx.is_some()
}

/// One compiler sees every stage, as while typing, and must end where a fresh one does.
pub fn type_out(text: &str) {
    let mut compiler = Compiler::new();
    for (end, _) in text.char_indices().step_by(23) {
        ask_everything(&mut compiler, &text[..end], end);
    }
    assert!(ask_everything(&mut compiler, text, 0));
    assert_eq!(build(&mut compiler, text), build(&mut Compiler::new(), text));
}

/// Drops or replaces one word at a time. `PTXLENS_SEEDS` says how often for each program.
pub fn misplace_words(programs: &[impl AsRef<str>]) {
    let count = std::env::var("PTXLENS_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(40);
    let (mut state, mut refused) = (1u64, 0);
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    for program in programs {
        let mut compiler = Compiler::new();
        let words: Vec<&str> = program.as_ref().split_inclusive([' ', ',', '(', ')', '\n']).collect();
        for _ in 0..count {
            let (mut mutated, at) = (words.clone(), below(words.len()));
            // A word of the same sort gets past the parser more often.
            let is_alike = |word: &&&str| word.chars().next() == words[at].chars().next();
            let mut alike = words.iter().cycle().skip(below(words.len())).filter(is_alike);
            mutated[at] = ["", words[below(words.len())], alike.next().unwrap(), alike.next().unwrap()][below(4)];
            let offset = mutated[..at].concat().len();
            refused += usize::from(!ask_everything(&mut compiler, &mutated.concat(), offset));
        }
    }
    assert!(refused > count && refused < count * programs.len(), "{refused}");
}

/// Gives whether `text` builds, which with a byte order mark and carriage returns it does just the same.
pub fn builds_however_saved(text: &str) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let outcome = |text: &str| {
        let (mut compiler, path) = (Compiler::new(), folder.path().join(main_file().file_name().unwrap()));
        std::fs::write(&path, text).unwrap();
        let (built, text) = (compiler.build(&path, &Default::default()).unwrap(), compiler.text(&path).unwrap());
        let shown = |found: &Diagnostic| {
            (found.message.clone(), text[found.at.start as usize..found.at.end as usize].to_owned())
        };
        (built.diagnostics.iter().map(shown).collect::<Vec<_>>(), built.ptx.map(|ptx| ptx.text))
    };
    let text = text.replace("\r\n", "\n");
    let plain = outcome(&text);
    assert_eq!(plain, outcome(&format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    plain.1.is_some()
}
