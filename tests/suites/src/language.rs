//! The programs in `tests/language`.
//!
//! A program's *transcript* is its interface, and then what each `CASE` kernel recorded, line by line. `NAME.expected`
//! holds nvcc's. `case.cuh` is the other half of this file. Comments at the top of a program say how to run it:
//!
//! ```text
//! // options: -arch=sm_90     build with these; each such line is one more run, and all give the same transcript
//! // native: -arch=sm_52      the same, for options that nvcc 13 no longer takes
//! // launch: 2 1 1, 64 1 1    the grid and the block
//! ```

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use ptxlens_executor::{Launch, Module};

use crate::compiler::load;
use crate::machine::{Executor, Machine};
use crate::values::Random;
use crate::{interface, repository};

const INPUTS_PER_THREAD: usize = 16;
/// A count, and then pairs of a line and a value.
const WORDS_PER_THREAD: usize = 1024;
const DYNAMIC_SHARED_BYTES: u32 = 1024;

/// One program with one set of options.
#[derive(Clone)]
pub struct Run {
    pub name: String,
    pub file: PathBuf,
    pub works_with_nvcc: bool,
    options: String,
    pub(crate) launch: Launch,
}

pub fn runs() -> Result<Vec<Run>> {
    let mut runs = Vec::new();
    for entry in fs::read_dir(repository().join("tests/language"))? {
        let file = entry?.path();
        let Some(stem) = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".cu")) else { continue };
        let source = fs::read_to_string(&file)?;
        let settings = |key: &'static str| source.lines().filter_map(move |line| line.strip_prefix(key));
        let shape = settings("// launch: ").next().unwrap_or_default().replace(',', "");
        let launch = match shape.split_whitespace().map(str::parse).collect::<Result<Vec<u32>, _>>()?[..] {
            [] => usual_launch(),
            [a, b, c, x, y, z] => Launch::new([a, b, c], [x, y, z]).with_shared(DYNAMIC_SHARED_BYTES),
            _ => bail!("{stem}: a launch is six numbers"),
        };
        let mut variants: Vec<_> = settings("// options: ").map(|options| (options, true)).collect();
        if variants.is_empty() {
            variants.push(("-arch=sm_80", true));
        }
        variants.extend(settings("// native: ").map(|options| (options, false)));
        for &(options, works_with_nvcc) in &variants {
            let name = if variants.len() == 1 { stem.into() } else { format!("{stem}[{}]", options.replace(' ', ",")) };
            runs.push(Run { name, file: file.clone(), works_with_nvcc, options: options.into(), launch });
        }
    }
    runs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(runs)
}

impl Run {
    pub fn options(&self) -> Vec<&str> {
        ["-std=c++17"].into_iter().chain(self.options.split_whitespace()).collect()
    }

    pub fn expected_path(&self) -> PathBuf {
        self.file.with_extension("expected")
    }

    pub fn expected(&self) -> Result<String> {
        let text =
            fs::read_to_string(self.expected_path()).context("record it with PTXLENS_RECORD=1 cargo test-vendor")?;
        Ok(text.replace("\r\n", "\n"))
    }

    pub fn transcript(&self, ptx: &str) -> Result<String> {
        transcript(&load(ptx)?, self.launch)
    }
}

pub(crate) fn usual_launch() -> Launch {
    Launch::linear(2, 64).with_shared(DYNAMIC_SHARED_BYTES)
}

pub(crate) fn transcript(module: &Module, launch: Launch) -> Result<String> {
    let mut transcript = interface::describe(module);
    let mut names: Vec<&str> = module.kernels().map(|kernel| kernel.name.as_str()).collect();
    ensure!(!names.is_empty(), "the module has no kernels");
    names.sort();
    for name in names.into_iter().filter(|name| name.starts_with("case_")) {
        let mut executor = Executor::new(module);
        executor.device.set_step_limit(20_000_000);
        let results = run_case(&mut executor, name, launch).unwrap_or_else(|error| format!("FAILED: {error:#}\n"));
        write!(transcript, "\n{name}\n{results}")?;
    }
    Ok(transcript)
}

pub(crate) fn run_case(device: &mut dyn Machine, name: &str, launch: Launch) -> Result<String> {
    let threads = launch.grid.iter().chain(&launch.block).product::<u32>() as usize;

    let input = device.allocate(&inputs(threads))?;
    let output = device.allocate(&vec![0; threads * WORDS_PER_THREAD * 8])?;
    device.launch(name, launch, &[input, output.clone()])?;

    let words: Vec<i64> = device.read(&output)?.as_chunks().0.iter().map(|&bytes| i64::from_le_bytes(bytes)).collect();
    let mut lines = BTreeMap::<i64, Vec<(usize, i64)>>::new();
    for (thread, words) in words.chunks(WORDS_PER_THREAD).enumerate() {
        let records = words[1..].as_chunks().0.get(..words[0] as usize).context("a thread recorded too much")?;
        records.iter().for_each(|&[line, value]| lines.entry(line).or_default().push((thread, value)));
    }
    ensure!(!lines.is_empty() || !device.printed().is_empty(), "the case recorded nothing");
    let mut results: String = lines.iter().map(|(&line, values)| summary(line, values)).collect();
    results.extend(device.printed().lines().map(|line| format!("  printed {line:?}\n")));
    Ok(results)
}

/// For each thread, eight small numbers other than zero, and then eight whole words.
fn inputs(threads: usize) -> Vec<u8> {
    let mut random = Random(1);
    let mut input = |index: usize| match index % INPUTS_PER_THREAD {
        ..8 => (1 + random.below(100) as i32) * random.choose(&[1, -1]),
        _ => random.bits() as i32,
    };
    (0..threads * INPUTS_PER_THREAD).flat_map(|index| input(index).to_le_bytes()).collect()
}

/// The first thread's values, for a person, and a digest of them all. A negative line holds doubles.
fn summary(line: i64, values: &[(usize, i64)]) -> String {
    let show = |&(_, value): &(usize, i64)| match line {
        ..0 => format!("{:?}", f64::from_bits(value as u64)),
        _ => value.to_string(),
    };
    let first: Vec<String> =
        values.iter().take_while(|(thread, _)| *thread == values[0].0).take(16).map(show).collect();
    let digest = values
        .iter()
        .fold(0, |digest, &(thread, value)| Random(Random(digest ^ value as u64).bits() ^ thread as u64).bits());
    format!("  line {}: {} ({} values, {:08x})\n", line.abs(), first.join(" "), values.len(), digest as u32)
}
