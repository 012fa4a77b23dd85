//! From an edit to diagnostics and to fresh PTX, over LSP, and the servers' memory.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use ptxlens_suites::llvm;
use ptxlens_suites::toolkit::candle_file;
use regex_lite::Regex;
use serde_json::json;

use crate::builds::{clang_options, nvcc_build};
use crate::measure::{beside, header, median, memory, time, usage};
use crate::server::Server;

const FUNCTIONS: usize = 20;
const EDITS: usize = 60;
const LONG_SESSION: usize = 10_000;

/// A function to edit: where its name is, and the line that opens its body.
struct Place {
    name: (usize, usize),
    line: usize,
    text: String,
}

impl Place {
    /// Gives the function a new first statement, and the number that its PTX must then hold.
    fn edit(&self, server: &mut Server, serial: usize) -> Result<String> {
        let number = (1_000_000 + serial).to_string();
        server.edit(self.line, &format!("{} if (blockIdx.x == {number}) __trap();", self.text))?;
        Ok(number)
    }
}

/// Functions that have PTX, evenly spread through the file.
fn places(text: &str, server: &mut Server) -> Result<Vec<Place>> {
    let head = Regex::new(r"__(?:device|global)__[^;{}#\\(]*\b(\w+)\([^;{}\\]*\)\s*\{\n")?;
    let position =
        |offset: usize| (text[..offset].matches('\n').count(), text[..offset].rsplit('\n').next().map_or(0, str::len));
    let mut all = Vec::new();
    for (whole, name) in head.captures_iter(text).filter_map(|found| found.get(0).zip(found.get(1))) {
        let (name, (line, _)) = (position(name.start()), position(whole.end() - 1));
        if server.hover(name.0, name.1)?.contains("```ptx") {
            all.push(Place { name, line, text: text.lines().nth(line).unwrap_or_default().into() });
        }
    }
    let step = all.len().div_ceil(FUNCTIONS);
    ensure!(step > 0, "no function has PTX");
    Ok(all.into_iter().step_by(step).collect())
}

/// The median of edits to each of `places` in turn.
fn to_diagnostics(server: &mut Server, places: &[Place], serials: std::ops::Range<usize>) -> Result<f64> {
    let edit = |serial: usize| {
        let start = Instant::now();
        places[serial % places.len()].edit(server, serial)?;
        server.diagnostics().map(|()| start.elapsed().as_secs_f64())
    };
    Ok(median(serials.map(edit).collect::<Result<_>>()?))
}

fn to_hover(server: &mut Server, places: &[Place]) -> Result<f64> {
    let edit = |serial: usize| {
        let (start, place) = (Instant::now(), &places[serial % places.len()]);
        let number = place.edit(server, serial)?;
        ensure!(
            server.hover(place.name.0, place.name.1)?.contains(&number),
            "the hover lacks the edit to line {}",
            place.line + 1
        );
        Ok(start.elapsed().as_secs_f64())
    };
    Ok(median((EDITS..2 * EDITS).map(edit).collect::<Result<_>>()?))
}

pub fn run(ptxlens: &Path) -> Result<()> {
    let edits = std::env::var("PTXLENS_EDITS").map_or(Ok(LONG_SESSION), |count| count.parse())?;
    header(&["Editing", "ptxlens", "Peer"]);
    for name in ["reduce", "quantized"] {
        let file = candle_file(name)?;
        let text = std::fs::read_to_string(&file)?;
        let open = || {
            Server::open(Command::new(ptxlens).arg("lsp"), json!({"arch": "sm_80", "backend": "native"}), &file, &text)
        };
        let (places, mut ours) = (places(&text, &mut open()?)?, open()?);
        let (checked, hovered) = (to_diagnostics(&mut ours, &places, 0..EDITS)?, to_hover(&mut ours, &places)?);
        let mut clangd =
            Server::open(&mut llvm::tool("clangd"), json!({"fallbackFlags": clang_options()?}), &file, &text)?;
        let (peer, nvcc) =
            (to_diagnostics(&mut clangd, &places, 0..EDITS)?, usage(&mut nvcc_build(&file)?, 1)?.seconds);
        let row = |what: &str, show: fn(f64) -> String, ours: f64, peer: &str, theirs: f64| {
            println!("| `{name}.cu`, {what} | {} | {peer}: {} |", show(ours), beside(ours, theirs, show));
        };
        row("edit to diagnostics", time, checked, "clangd", peer);
        row("edit to PTX on hover", time, hovered, "nvcc", nvcc);
        row("peak memory", memory, ours.peak_bytes()?, "clangd", clangd.peak_bytes()?);
        for part in [0..edits / 10, edits / 10..edits].into_iter().filter(|part| !part.is_empty()) {
            to_diagnostics(&mut ours, &places, 2 * EDITS + part.start..2 * EDITS + part.end)?;
            println!("| `{name}.cu`, peak memory after {} more edits | {} | |", part.end, memory(ours.peak_bytes()?));
        }
    }
    Ok(())
}
