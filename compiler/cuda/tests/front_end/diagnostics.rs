//! Runs the `cuda` blocks of `diagnostics/*.md`. A comment `//~ code` claims a diagnostic on its line, and one that no
//! comment claims fails the test. `//= name` says that the function still has PTX.

use ptxlens_analysis::{Compiler, Options};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::{build, main_file};

fn check(markdown: &str) {
    let events: Vec<_> = Parser::new(markdown).collect();
    let blocks = events.windows(2).filter_map(|pair| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))), Event::Text(code)] => Some(code.as_ref()),
        _ => None,
    });
    let blocks: Vec<&str> = blocks.collect();
    assert!(!blocks.is_empty());
    let faults: Vec<_> = blocks.into_iter().filter_map(fault_in).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn fault_in(code: &str) -> Option<String> {
    let mut compiler = Compiler::new();
    let has_ptx = build(&mut compiler, code).ptx.is_some();
    let diagnostics = compiler.check(main_file(), &Options::default()).unwrap();
    let line_of = |offset: u32| code[..offset as usize].matches('\n').count();
    let mut found: Vec<_> = diagnostics.iter().map(|each| (line_of(each.at.start), each.code.name())).collect();
    found.sort();
    let claims = code.lines().enumerate().filter_map(|(line, text)| Some((line, text.split_once("//~")?.1.trim())));
    let claimed: Vec<_> = claims.collect();
    if found != claimed || claimed.is_empty() && !has_ptx {
        return Some(format!("{code}\nclaimed {claimed:?}\nfound {found:?}\n{diagnostics:#?}"));
    }
    code.lines().find_map(|line| {
        let name = line.split_once("//=")?.1.trim();
        let offset = code.find(&format!(" {name}(")).unwrap() as u32 + 1;
        let named = compiler.functions_at(main_file(), &Options::default(), offset, 1).unwrap();
        let ptx = named.and_then(|named| named.functions.into_iter().next()?.1.ptx);
        ptx.is_none().then(|| format!("{code}\n`{name}` has no PTX"))
    })
}

#[test]
fn preprocessor() {
    check(include_str!("diagnostics/preprocessor.md"));
}

#[test]
fn recovery() {
    check(include_str!("diagnostics/recovery.md"));
}

#[test]
fn types() {
    check(include_str!("diagnostics/types.md"));
}

#[test]
fn unsupported() {
    check(include_str!("diagnostics/unsupported.md"));
}
