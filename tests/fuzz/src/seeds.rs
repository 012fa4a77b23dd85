//! Where the fuzzer starts: the project's own test programs and examples.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use walkdir::WalkDir;

use crate::{Document, Target, in_checkout, options_named_in};

const SETTINGS: [&str; 4] = [
    "arch = \"sm_90a\"\nptx-version = \"8.0\"\nhost-abi = \"windows\"\nstd = \"c++20\"\ndefine = [\"N=2\", \"F(a, ...)=#a\"]\n\
     undefine = [\"M\"]\nfmad = false\nrdc = true\nlineinfo = true\nbackend = \"native\"\nrelaxed-constexpr = true\n",
    r#"nvcc -DN=1,M=2 -DS=\"x,y\" -U M -I../a -isystem /b -gencode arch=compute_75,code=sm_86 -std=c++14 -rdc=true @f k.cu"#,
    r#"[{"directory": ".", "file": "k.cu", "arguments": ["clang++", "--cuda-gpu-arch=sm_35", "-D", "N=(3)", "-include", "a.h"]}]"#,
    r#"[{"directory": "a/..", "file": "./k.cu", "command": "nvcc -arch sm_61 --use_fast_math -lineinfo '-DN=\"\"[0]' k.cu"}]"#,
];

impl Target {
    /// The examples in the tests' and the manual's Markdown, which are short and often faulty.
    pub fn examples(self) -> Vec<String> {
        match self {
            Self::Preprocessor => Self::Cuda.examples().into_iter().filter(|text| text.contains('#')).collect(),
            Self::Asm => Self::Cuda.examples().iter().flat_map(|text| asm_templates(text)).collect(),
            Self::Settings => code_blocks("toml").into_iter().chain(SETTINGS.map(String::from)).collect(),
            Self::Cuda | Self::Zig | Self::Llvm | Self::Ptx => code_blocks(&self.name()),
        }
    }

    /// The whole programs of the end-to-end tests.
    pub fn programs(self) -> Vec<String> {
        match self {
            Self::Preprocessor => texts("tests/language/preprocessor.cu", "cu"),
            Self::Cuda => texts("tests/language", "cu"),
            Self::Zig => texts("tests/zig", "zig"),
            Self::Llvm => {
                let frame = texts("tests/llvm/frame.ll", "ll").concat();
                let framed =
                    |text: String| if text.contains("@record(") && text != frame { text + &frame } else { text };
                texts("tests/llvm", "ll").into_iter().map(framed).collect()
            }
            Self::Ptx | Self::Asm | Self::Settings => Vec::new(),
        }
    }

    /// The examples, and each kernel of the programs by itself.
    pub fn seeds(self) -> Vec<String> {
        let more = match self {
            Self::Ptx => {
                let build = |text: &String| Document::new(Self::Cuda.path(), options_named_in(text)).ptx(text);
                Self::Cuda.examples().iter().chain(&texts("examples", "cu")).filter_map(build).collect()
            }
            Self::Asm => texts("compiler/cuda/include", "h").iter().flat_map(|text| asm_templates(text)).collect(),
            _ => self.programs().iter().flat_map(|program| self.kernels_alone(program)).collect(),
        };
        [self.examples(), more].concat()
    }

    /// Each kernel with just the paragraphs that it needs, so that a change to any of them matters.
    fn kernels_alone(self, program: &str) -> Vec<String> {
        let is_kernel =
            |text: &str| ["CASE(", "__global__", "export fn", "define "].iter().any(|word| text.contains(word));
        let (paragraphs, options) = (Vec::from_iter(program.split_inclusive("\n\n")), options_named_in(program));
        let mut document = Document::new(self.path(), options.clone());
        let mut alone = |kernel: usize| {
            let mut kept = paragraphs.clone();
            for index in (0..kept.len()).rev().filter(|&index| index != kernel) {
                let paragraph = std::mem::take(&mut kept[index]);
                let is_other_case = paragraph.contains("CASE(") && paragraph.matches("\n}").count() == 1;
                if !is_other_case && document.answers(&kept.concat()).0.iter().any(|report| report.blocks_output()) {
                    kept[index] = paragraph;
                }
            }
            kept.concat()
        };
        (0..paragraphs.len()).filter(|&index| is_kernel(paragraphs[index])).map(&mut alone).collect()
    }
}

/// The files with that ending at or under `place`, in order.
fn texts(place: &str, ending: &str) -> Vec<String> {
    let entries = WalkDir::new(in_checkout(place)).sort_by_file_name().into_iter();
    let paths =
        entries.filter_entry(|entry| entry.file_name() != "node_modules").flatten().map(|entry| entry.into_path());
    let read = |path: &Path| std::fs::read_to_string(path).expect("the checkout can be read").replace("\r\n", "\n");
    paths.filter(|path| path.extension().is_some_and(|found| found == ending)).map(|path| read(&path)).collect()
}

fn code_blocks(language: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    for page in [texts("compiler", "md"), texts("docs/projects.md", "md"), texts("docs/cli.md", "md")].concat() {
        let mut events = Parser::new(&page);
        while let Some(event) = events.next() {
            if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) = event
                && label.split(' ').next() == Some(language)
                && let Some(Event::Text(text)) = events.next()
            {
                // A comment that claims a diagnostic is no use to the fuzzer.
                let code = |line: &str| {
                    line.split("//~").next().unwrap_or(line).split(";~").next().unwrap_or(line).to_owned() + "\n"
                };
                blocks.push(text.lines().map(code).collect());
            }
        }
    }
    blocks
}

fn asm_templates(source: &str) -> Vec<String> {
    let strings = source.lines().filter(|line| line.contains("asm")).filter_map(|line| line.split('"').nth(1));
    strings.filter(|text| text.contains(';')).map(|text| text.replace("\\n", "\n").replace("\\t", "\t")).collect()
}
