//! The fuzzer's program, for the target that `PTXLENS_FUZZ` names. `run` builds it with libFuzzer. Built without, it
//! replays the files that it is given.

#![cfg_attr(fuzzing, no_main)]

use std::sync::LazyLock;

use ptxlens_fuzz::Target;

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let (name, names) = (std::env::var("PTXLENS_FUZZ").unwrap_or_default(), Target::ALL.map(Target::name));
    let found = names.iter().position(|known| *known == name).map(|index| Target::ALL[index]);
    found.unwrap_or_else(|| panic!("set PTXLENS_FUZZ to one of {names:?}"))
});

fn check(bytes: &[u8]) -> bool {
    TARGET.check(&String::from_utf8_lossy(bytes))
}

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    std::env::args_os().skip(1).try_for_each(|path| std::fs::read(path).map(|bytes| _ = check(&bytes)))
}

#[cfg(fuzzing)]
mod engine {
    use libfuzzer_sys::{Corpus, fuzz_crossover, fuzz_mutator, fuzz_target, fuzzer_mutate};

    /// With `PTXLENS_FUZZ_SEEDS`, it only fills that folder.
    fn write_seeds() {
        let Some(folder) = std::env::var_os("PTXLENS_FUZZ_SEEDS") else { return };
        for (number, seed) in super::TARGET.seeds().iter().enumerate() {
            std::fs::write(std::path::Path::new(&folder).join(number.to_string()), seed).expect("the folder exists");
        }
        std::process::exit(0);
    }

    fn mutate_into(out: &mut [u8], text: &str, donor: &str, seed: u32) -> usize {
        let mutated = ptxlens_fuzz::mutate(text, donor, &mut fastrand::Rng::with_seed(seed.into()));
        let length = mutated.len().min(out.len());
        out[..length].copy_from_slice(&mutated.as_bytes()[..length]);
        length
    }

    fuzz_target!(init: write_seeds(), |bytes: &[u8]| -> Corpus { if super::check(bytes) { Corpus::Keep } else { Corpus::Reject } });

    fuzz_mutator!(|bytes: &mut [u8], size: usize, limit: usize, seed: u32| {
        let text = String::from_utf8_lossy(&bytes[..size]).into_owned();
        if seed % 8 == 0 {
            fuzzer_mutate(bytes, size, limit)
        } else {
            mutate_into(&mut bytes[..limit], &text, &text, seed)
        }
    });

    fuzz_crossover!(|own: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
        mutate_into(out, &String::from_utf8_lossy(own), &String::from_utf8_lossy(donor), seed)
    });
}
