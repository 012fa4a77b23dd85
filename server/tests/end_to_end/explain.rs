//! The registry of codes: `explain`, SARIF's rules, and the examples in the explanations.

use ptxlens_analysis::Code;
use serde_json::Value;

use crate::project::Project;

/// The blocks that are fenced as `LANGUAGE KIND`, each with a name for its file.
pub fn examples(code: Code, kind: &str) -> Vec<(&'static str, &'static str)> {
    let example = |block: &'static str| {
        let (fence, source) = block.split_once('\n')?;
        let (language, _) = fence.split_once(' ').filter(|&(_, own)| own == kind)?;
        Some((if language == "zig" { "a.zig" } else { "a.cu" }, source))
    };
    code.explanation().split("```").skip(1).step_by(2).filter_map(example).collect()
}

#[test]
fn each_example_gets_exactly_its_code() {
    let mut wrong = Vec::new();
    for &code in Code::ALL {
        let needs_example = matches!(code.family(), "syntax" | "type" | "unsupported") && code != Code::UnsupportedBug;
        assert!(!needs_example || !examples(code, "faulty").is_empty(), "{} has no example", code.name());
        for (kind, expected) in [("faulty", &[code.name()][..]), ("mended", &[])] {
            for (file, source) in examples(code, kind) {
                let flags = source.lines().next().and_then(|line| line.strip_prefix("// ptxlens check")).unwrap_or("");
                let found = Project::new(&[(file, source)]).findings(&format!("{file} {flags}"), &["code"]);
                wrong.extend(
                    (found != expected).then(|| format!("the {kind} example of {} gets {found:?}", code.name())),
                );
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn explain_lists_the_codes_and_tells_of_one() {
    let project = Project::new(&[]);
    let list = project.run("explain").expect(0);
    let names: Vec<_> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, Code::ALL.iter().map(|code| code.name()).collect::<Vec<_>>());
    let text = project.run("explain type-undefined").expect(0);
    assert!(text.contains("never defined. Always an error.") && text.contains("-rdc=true"), "{text}");
    project.run("explain asm-semicolen").expect_message(2, "did you mean `asm-semicolon`?");
    project.run("explain MISALIGNED").expect_message(2, "did you mean `space-misaligned`?");
    project.run("explain E0308").expect_message(2, "`ptxlens explain` lists them");
}

#[test]
fn a_sarif_rule_has_the_default_level_and_a_result_the_chosen_one() {
    let settings = "[levels]\nsyntax-warning-directive = \"note\"\n";
    let project = Project::new(&[("a.cu", "#warning w\n"), ("ptxlens.toml", settings)]);
    let sarif: Value = serde_json::from_str(&project.run("check a.cu --format sarif").expect(0)).unwrap();
    let (rule, result) = (&sarif["runs"][0]["tool"]["driver"]["rules"][0], &sarif["runs"][0]["results"][0]);
    assert_eq!([&rule["defaultConfiguration"]["level"], &result["level"]], ["warning", "note"]);
    assert_eq!(rule["shortDescription"]["text"], Code::SyntaxWarningDirective.summary());
    assert!(rule["fullDescription"]["text"].as_str().unwrap().starts_with("The preprocessor reached"));
}
