//! What must hold of ptxlens for any input. `run` tries it with libFuzzer, and the tests on seeded input.

mod mutate;
mod properties;
mod seeds;
mod settings;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use ptxlens_analysis::{Options, normalise, parse_arch};

pub use mutate::mutate;
pub use properties::Document;

/// A kind of text that ptxlens parses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Preprocessor,
    Cuda,
    Zig,
    Llvm,
    Ptx,
    Asm,
    Settings,
}

/// A new compiler spends most of its time on the built-in headers, so inputs are edits to one that stays open.
#[derive(Default)]
struct Open {
    documents: HashMap<(Target, Options), Document>,
    uses: usize,
}

static OPEN: LazyLock<Mutex<Open>> = LazyLock::new(Mutex::default);
/// A compiler forgets little.
const MOST_USES: usize = 1000;

impl Target {
    pub const ALL: [Self; 7] =
        [Self::Preprocessor, Self::Cuda, Self::Zig, Self::Llvm, Self::Ptx, Self::Asm, Self::Settings];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Beside the test programs, so that their includes and imports are found.
    pub fn path(self) -> PathBuf {
        in_checkout(match self {
            Self::Preprocessor | Self::Cuda | Self::Asm | Self::Settings => "tests/language/fuzzed.cu",
            Self::Zig => "tests/zig/fuzzed.zig",
            Self::Llvm => "tests/llvm/fuzzed.ll",
            Self::Ptx => "tests/fuzzed.ptx",
        })
    }

    /// The file that holds `input`.
    pub fn source(self, input: &str) -> String {
        if self == Self::Asm { in_asm_statements(input) } else { input.into() }
    }

    /// Panics if a property does not hold for `input`. Gives whether it is worth changing further: most faulty inputs are
    /// not, or they would crowd out those that reach the optimiser.
    pub fn check(self, input: &str) -> bool {
        if self == Self::Settings {
            settings::check(input);
            return true;
        }
        let (source, mut random) = (self.source(input), random_for(input));
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if open.uses == MOST_USES {
            *open = Open::default();
        }
        open.uses += 1;
        let new = |(target, options): &(Self, Options)| Document::new(target.path(), options.clone());
        let document = open.documents.entry((self, options_named_in(input))).or_insert_with_key(new);
        let is_sound = document.examine(&source, random.usize(..=source.len()));
        // It takes two more compilations, and the inputs that the fuzzer tries are much alike.
        if random.u8(..12) == 0 {
            document.assert_as_if_fresh(&self.source(&mutate(input, input, &mut random)));
        }
        is_sound || random.u8(..8) == 0
    }
}

fn in_checkout(path: &str) -> PathBuf {
    normalise(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path))
}

/// An input always gets the same treatment, so that a failure can be replayed.
fn random_for(input: &str) -> fastrand::Rng {
    fastrand::Rng::with_seed(input.bytes().fold(0, |seed: u64, byte| seed.wrapping_mul(31).wrapping_add(byte.into())))
}

/// The fuzzer has only the text to vary, so words anywhere in it choose the options.
pub fn options_named_in(text: &str) -> Options {
    let mut options = Options::default();
    let mut words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    options.arch = words.find_map(|word| parse_arch(word).ok().filter(|_| word.starts_with("sm_"))).unwrap_or_default();
    (options.relocatable, options.relaxed_constexpr) = (text.contains("rdc"), text.contains("relaxed"));
    (options.fast_math, options.line_info) = (text.contains("fast_math"), text.contains("lineinfo"));
    options
}

/// Each paragraph is a statement, with an output and an input of every kind of register.
fn in_asm_statements(templates: &str) -> String {
    let operands = r#": "+r"(a[0]), "+l"(b[0]), "+f"(c[0]), "+d"(d[0]), "+h"(e[0])
        : "r"(a[1]), "l"(b), "f"(c[1]), "r"((unsigned)__cvta_generic_to_shared(tile)), "n"(4) : "memory""#;
    let statement = |template| format!("  asm volatile(R\"~({template})~\" {operands});\n");
    let statements: String = templates.split("\n\n").map(statement).collect();
    let parameters = "int *a, long long *b, float *c, double *d, short *e";
    format!("__shared__ int tile[64];\n__global__ void k({parameters}) {{\n{statements}}}\n")
}
