//! However a server came by its texts, it says of them what a fresh one says.

use serde_json::{Value, json};

use super::editor::{Editor, at};
use crate::project::Project;

const NAMES: [&str; 2] = ["k.cu", "h é.cuh"];
const TEXTS: [&str; 2] = [
    "#include \"h é.cuh\"\r\n// naïve 😀\r\n__global__ void sum(float* p, int n) {\r\n  __shared__ float s[64];\r\n  \
     s[threadIdx.x] = twice(p[n]); /* 日本 */\r\n  __syncthreads();\r\n  p[0] = s[1] + 3;\r\n}\r\n\
     __global__ void fill(int* p, int n) {\r\n  p[1] = twice(n) + 7;\r\n}\r\n",
    "#pragma once\n// ½\ntemplate <class T> __device__ T twice(T x) {\n  return x * 2;\n}\n",
];
const NOISE: [&str; 14] = ["", "é", "😀", "\n", "\r\n", "\r", "{", "}", "\"", "/*", "x", "#", "\u{2028}", "<"];
const AFTER_STATEMENT: [&str; 5] =
    [" /* é😀 */", "\n", " // 日本\r\n", " __syncwarp();", " if (threadIdx.x) __syncthreads();"];

/// xorshift
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % limit as u64) as usize
    }

    /// The bytes to replace, and their replacement. Only a noisy edit can break the code.
    fn edit(&mut self, text: &str, is_noisy: bool) -> (usize, usize, String) {
        let places: Vec<usize> = (0..=text.len()).filter(|&at| is_position(text, at)).collect();
        let ends: Vec<usize> = text.match_indices(';').map(|(at, _)| at + 1).collect();
        let digits: Vec<usize> = text.match_indices(['2', '3', '7']).map(|(at, _)| at).collect();
        if is_noisy || ends.is_empty() || digits.is_empty() {
            let first = self.below(places.len());
            let last = (first + self.below(6)).min(places.len() - 1);
            return (places[first], places[last], NOISE[self.below(NOISE.len())].into());
        }
        let (end, digit) = (ends[self.below(ends.len())], digits[self.below(digits.len())]);
        match self.below(2) {
            0 => (end, end, AFTER_STATEMENT[self.below(AFTER_STATEMENT.len())].into()),
            _ => (digit, digit + 1, ["2", "3", "7"][self.below(3)].into()),
        }
    }
}

fn is_position(text: &str, at: usize) -> bool {
    text.is_char_boundary(at) && !(text[..at].ends_with('\r') && text[at..].starts_with('\n'))
}

fn position(text: &str, offset: usize, encoding: &str) -> Value {
    let before = text[..offset].replace("\r\n", "\n").replace('\r', "\n");
    let last = before.rsplit('\n').next().unwrap();
    let character = if encoding == "utf-8" { last.len() } else { last.encode_utf16().count() };
    json!({"line": before.matches('\n').count(), "character": character})
}

fn start(texts: &[String], encoding: &str) -> Editor {
    let project = Project::new(&[(NAMES[0], TEXTS[0]), (NAMES[1], TEXTS[1])]);
    let mut editor = Editor::start_in(project, json!({"capabilities": {"general": {"positionEncodings": [encoding]}}}));
    NAMES.iter().zip(texts).for_each(|(name, text)| editor.open(name, text));
    editor
}

/// Both documents' published diagnostics, and their PTX with its map.
fn verdict(editor: &mut Editor) -> String {
    // An edit that changes nothing has them published once more, under a version that tells them from earlier ones.
    NAMES.iter().for_each(|name| editor.change(name, 9999, json!([])));
    let verdicts = NAMES.map(|name| json!([editor.diagnostics(name, Some(9999)), editor.ptx(name)]));
    format!("{:#}", json!(verdicts)).replace(&editor.uri(""), "").replace(editor.project.path("").to_str().unwrap(), "")
}

#[test]
fn after_random_edits_the_server_agrees_with_a_fresh_one() {
    let seeds: u64 = std::env::var("PTXLENS_SEEDS").map_or(6, |count| count.parse().unwrap());
    let mut with_ptx = 0;
    for seed in 1..=seeds {
        let (mut random, encoding) =
            (Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)), ["utf-8", "utf-16"][seed as usize % 2]);
        let mut texts = TEXTS.map(String::from);
        let mut editor = start(&texts, encoding);
        let mut undo: Option<(usize, String)> = None;
        for version in 2..80 {
            let which = undo.as_ref().map_or_else(|| random.below(2), |undo| undo.0);
            let (text, is_noisy) = (&mut texts[which], random.below(3) == 0);
            let change = match undo.take() {
                Some((_, earlier)) => {
                    *text = earlier;
                    json!({"text": text})
                }
                None => {
                    // One run in three keeps its damage.
                    undo = (is_noisy && seed % 3 != 0 && version < 79).then(|| (which, text.clone()));
                    let (start, end, new) = random.edit(text, is_noisy && version < 79);
                    let range = json!({"start": position(text, start, encoding), "end": position(text, end, encoding)});
                    text.replace_range(start..end, &new);
                    json!({"range": range, "text": new})
                }
            };
            editor.change(NAMES[which], version, json!([change]));
            let mut params = at(2, 17);
            params["textDocument"] = json!({"uri": editor.uri(NAMES[0])});
            match random.below(12) {
                0 => _ = editor.request("ptxlens/ptx", params),
                1 => _ = editor.begin("ptxlens/ptx", params),
                2 | 3 => _ = editor.begin("textDocument/hover", params),
                _ => {}
            }
        }
        let found = verdict(&mut editor);
        assert_eq!(found, verdict(&mut start(&texts, encoding)), "seed {seed}: {texts:#?}");
        let log = editor.project.read("log").unwrap();
        assert_eq!(log.split_once("panicked").and_then(|(_, rest)| rest.split("query: ").next()), None, "seed {seed}");
        with_ptx += u64::from(found.contains(".entry"));
    }
    assert!((1..seeds).contains(&with_ptx), "{with_ptx} runs ended with PTX, so one kind of ending is untested");
}
