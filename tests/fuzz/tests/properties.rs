//! The fuzzer's properties, on input that is the same at each run. `PTXLENS_SEEDS` says how many edits each file gets.

use fastrand::Rng;
use ptxlens_fuzz::{Document, Target, mutate, options_named_in};

const LANGUAGES: [Target; 5] = [Target::Cuda, Target::Zig, Target::Llvm, Target::Ptx, Target::Asm];

/// Valid, and short enough to compile at every length.
fn valid_file(target: Target) -> String {
    match target {
        Target::Zig => include_str!("valid/kernel.zig").into(),
        Target::Llvm => include_str!("valid/kernel.ll").into(),
        Target::Ptx => document(Target::Llvm, "").ptx(&valid_file(Target::Llvm)).unwrap(),
        Target::Asm => {
            "{ .reg .pred %%p; setp.lt.s32 %%p, %5, 0x10;\n\n@%%p ld.shared.f32 %2, [%8+%9]; mov.b64 {%0, _}, %1; } // é".into()
        }
        _ => include_str!("valid/kernel.cu").into(),
    }
}

fn document(target: Target, text: &str) -> Document {
    Document::new(target.path(), options_named_in(text))
}

#[test]
fn every_prefix_of_a_valid_file_is_answered() {
    for target in LANGUAGES {
        let (text, mut document) = (valid_file(target), document(target, ""));
        text.char_indices().for_each(|(end, _)| _ = document.examine(&target.source(&text[..end]), end));
        document.assert_as_if_fresh(&target.source(&text));
        assert_eq!(document.answers(&target.source(&text)).0, [], "{target:?}");
    }
}

#[test]
fn results_after_any_edits_are_those_of_a_fresh_compiler() {
    let count = std::env::var("PTXLENS_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(60);
    for target in LANGUAGES {
        let (valid, mut document, mut random) = (valid_file(target), document(target, ""), Rng::with_seed(1));
        let (mut text, mut faulty) = (valid.clone(), 0);
        for _ in 0..count {
            text = mutate(if random.bool() { &text } else { &valid }, &valid, &mut random);
            document.examine(&target.source(&text), random.usize(..=text.len()));
            document.assert_as_if_fresh(&target.source(&text));
            faulty += usize::from(!document.answers(&target.source(&text)).0.is_empty());
        }
        assert!(0 < faulty && faulty < count, "{target:?}: {faulty}");
    }
}

#[test]
fn the_examples_may_be_damaged() {
    for target in Target::ALL {
        let (examples, mut random) = (target.examples(), Rng::with_seed(1));
        assert!(examples.len() > 5, "{target:?}");
        for _ in 0..30 {
            let [text, donor] = [(); 2].map(|()| &examples[random.usize(..examples.len())]);
            target.check(&mutate(text, donor, &mut random));
        }
    }
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    for target in LANGUAGES {
        for text in target.examples().iter().step_by(3).chain([&valid_file(target)]) {
            let outcome = |source: String, skipped: usize| {
                let (reports, build) = document(target, text).answers(&source);
                let place = |offset: u32| source[skipped..][..offset as usize].replace('\r', "").len();
                let found = reports
                    .iter()
                    .map(|each| (each.code, each.message.clone(), place(each.at.start), place(each.at.end)));
                (Vec::from_iter(found), build.and_then(|build| build.ptx).map(|ptx| ptx.text))
            };
            let plain = target.source(text).replace("\r\n", "\n");
            assert_eq!(outcome(format!("\u{feff}{}", plain.replace('\n', "\r\n")), 3), outcome(plain, 0), "{text}");
        }
    }
}
