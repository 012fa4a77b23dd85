//! Bad input gets a diagnostic, never a crash or a hang.

use ptxlens_analysis::Compiler;
use ptxlens_analysis::editor::{Compilation, Cursor, SearchScope};

use crate::{build, main_file};

const PROGRAMS: [&str; 4] = [
    include_str!("../../../../tests/llvm/calls.ll"),
    include_str!("../../../../tests/llvm/control.ll"),
    include_str!("../../../../tests/llvm/spaces.ll"),
    include_str!("../../../../tests/llvm/intrinsics.ll"),
];
const FRAME: &str = include_str!("../../../../tests/llvm/frame.ll");

fn assert_refused(text: &str, code: &str) {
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

/// One compiler sees them all, as while typing, and must end where a fresh one does.
#[test]
fn every_stage_of_typing_a_file() {
    let (mut compiler, text) = (Compiler::new(), format!("{FRAME}{}; é\n@\"é\" = internal global i8 0", PROGRAMS[0]));
    for (end, _) in text.char_indices().step_by(23) {
        ask_everything(&mut compiler, &text[..end], end);
    }
    assert!(ask_everything(&mut compiler, &text, 0));
    assert_eq!(build(&mut compiler, &text), build(&mut Compiler::new(), &text));
}

/// `PTXLENS_SEEDS` says how many mutations each program gets.
#[test]
fn words_out_of_place() {
    let count = std::env::var("PTXLENS_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(40);
    let (mut state, mut refused) = (1u64, 0);
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    for program in PROGRAMS {
        let (mut compiler, whole) = (Compiler::new(), format!("{program}{FRAME}"));
        let words: Vec<&str> = whole.split_inclusive([' ', ',', '(', ')', '\n']).collect();
        for _ in 0..count {
            let (mut mutated, at) = (words.clone(), below(words.len()));
            // A word of the same sort gets past the parser more often.
            let mut alike = words.iter().cycle().skip(below(words.len())).filter(|word| word[..1] == words[at][..1]);
            mutated[at] = ["", words[below(words.len())], alike.next().unwrap(), alike.next().unwrap()][below(4)];
            let offset = mutated[..at].concat().len();
            refused += usize::from(!ask_everything(&mut compiler, &mutated.concat(), offset));
        }
    }
    assert!(refused > count && refused < count * PROGRAMS.len(), "{refused}");
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let outcome = |text: &str| {
        let (mut compiler, path) = (Compiler::new(), folder.path().join("main.ll"));
        std::fs::write(&path, text).unwrap();
        let (built, text) = (compiler.build(&path, &Default::default()).unwrap(), compiler.text(&path).unwrap());
        let shown = |found: &ptxlens_analysis::Diagnostic| {
            (found.message.clone(), text[found.at.start as usize..found.at.end as usize].to_owned())
        };
        (built.diagnostics.iter().map(shown).collect::<Vec<_>>(), built.ptx.map(|ptx| ptx.text))
    };
    let asm = "define void @f() {\n  call void asm sideeffect \"membar.gl;\n  membar.cta;\", \"\"()\n  ret void\n}\n";
    let text = format!("{}{FRAME}{asm}", PROGRAMS[2]).replace("\r\n", "\n");
    for (text, builds) in [(text.clone(), true), (text.replace("membar.cta", "membar.cat"), false)] {
        let plain = outcome(&text);
        assert_eq!(plain.1.is_some(), builds);
        assert_eq!(plain, outcome(&format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    }
}

#[test]
fn deep_nesting() {
    let nested = |open: &str, inner: &str, close: &str| format!("{}{inner}{}", open.repeat(6000), close.repeat(6000));
    assert_refused(&format!("@g = global {} zeroinitializer", nested("[1 x ", "i8", "]")), "unsupported-limit");
    assert_refused(&format!("@g = global i64 {}", nested("add (i64 1, i64 ", "1", ")")), "unsupported-limit");
    let chain: String = (0..6000).map(|level| format!("%t{level} = type {{ %t{} }}\n", level + 1)).collect();
    assert_refused(&format!("{chain}%t6000 = type {{ i8 }}"), "unsupported-limit");
}

#[test]
fn types_that_double_sixty_times() {
    let chain = |last: &str| {
        let levels: String = (0..60).map(|level| format!("%t{level} = type {{ %t{0}, %t{0} }}\n", level + 1)).collect();
        format!(
            "{levels}%t60 = type {last}\ndefine void @f(ptr %p) {{\n %v = load %t0, ptr %p\n store %t0 %v, ptr %p\n ret void\n}}"
        )
    };
    assert_refused(&chain("{ i8 }"), "unsupported-limit");
    assert!(build(&mut Compiler::new(), &chain("{}")).ptx.is_some());
}

#[test]
fn sizes_that_no_memory_has() {
    assert_refused("@g = global [18446744073709551615 x i64] zeroinitializer", "unsupported-limit");
    assert_refused("define void @f() { %a = alloca [4294967296 x i64] ret void }", "unsupported-limit");
    assert_refused("define void @f(ptr %p) { %v = load <1000000 x i8>, ptr %p ret void }", "unsupported-limit");
    assert_refused("define void @f(ptr %p) { %v = load i8000000, ptr %p ret void }", "unsupported-construct");
}

#[test]
fn aliases_in_a_circle() {
    assert_refused("@a = alias void (), ptr @b\n@b = alias void (), ptr @a", "type-invalid");
}
