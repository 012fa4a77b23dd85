//! Puts functions and variables together as one module.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ptxlens_ir::{Global, RelocationTarget, Signature, Symbol};
use ptxlens_source::{Options, PtxVersion, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{FunctionPtx, abi, variable};

/// What a module holds, in the order that it is written. Everything that it names must be here.
#[derive(Default)]
pub struct Module {
    pub functions: Vec<Arc<FunctionPtx>>,
    pub variables: Vec<Arc<Global>>,
    pub externals: Vec<(Symbol, Signature)>,
    /// Written as they are.
    pub declarations: Vec<String>,
}

/// A place in a source file. Lines and columns start at 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub path: Arc<Path>,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleText {
    pub text: String,
    /// As [`FunctionPtx::sites`].
    pub sites: Vec<(u32, Site)>,
    pub inlined: Vec<(Range<u32>, Site)>,
}

impl Module {
    /// The lowest version that the target and the code allow.
    fn lowest_version(&self, options: &Options) -> Option<PtxVersion> {
        let variables: Vec<String> =
            self.variables.iter().map(|global| variable::variable_needs(global, options)).collect();
        let functions = self.functions.iter().flat_map(|function| &function.features).map(|feature| &feature.0);
        let features: FxHashSet<&String> = functions.chain(&variables).collect();
        let needed =
            features.into_iter().flat_map(|code| ptxlens_isa::needs(code, options.arch)).map(|need| need.version);
        let linking = options.relocatable.then_some(ptxlens_isa::RELOCATABLE_VERSION);
        needed.chain(linking).chain(ptxlens_isa::lowest_version(options.arch)).max()
    }

    fn write_declarations(&self, text: &mut String) {
        let in_code = self.functions.iter().flat_map(|function| &function.references).map(|reference| reference.0);
        let in_data = self.variables.iter().flat_map(|global| global.relocations()).map(|relocation| relocation.target);
        let named: FxHashSet<RelocationTarget> = in_code.chain(in_data).collect();
        text.extend(self.declarations.iter().flat_map(|declaration| ["\n", declaration.trim(), "\n"]));
        for (symbol, signature) in &self.externals {
            _ = writeln!(text, "\n{};", abi::head(".extern ", false, &symbol.name, signature));
        }
        for function in
            self.functions.iter().filter(|function| named.contains(&RelocationTarget::Function(function.symbol)))
        {
            text.extend(["\n", &function.declaration]);
        }
    }

    /// A variable comes after those whose addresses it holds. Where they form a cycle, one is declared ahead.
    fn write_variables(&self, text: &mut String, options: &Options) {
        let by_symbol: FxHashMap<Symbol, &Global> =
            self.variables.iter().map(|global| (global.symbol, &**global)).collect();
        let (mut started, mut written, mut ahead) = (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        let mut pending: Vec<(&Global, bool)> = self.variables.iter().rev().map(|global| (&**global, false)).collect();
        text.extend(self.variables.first().map(|_| '\n'));
        while let Some((global, is_ready)) = pending.pop() {
            if is_ready {
                // PTX lets only a visible variable be declared ahead.
                let linkage =
                    if ahead.contains(&global.symbol) { ".visible " } else { variable::linkage_of(global, options) };
                text.push_str(&variable::declare(global, linkage, false));
                written.insert(global.symbol);
            } else if started.insert(global.symbol) {
                pending.push((global, true));
                pending.extend(global.relocations().iter().filter_map(|relocation| match relocation.target {
                    RelocationTarget::Global(target) => Some((*by_symbol.get(&target.symbol)?, false)),
                    RelocationTarget::Function(_) => None,
                }));
            } else if !written.contains(&global.symbol) && ahead.insert(global.symbol) {
                text.push_str(&variable::declare(global, ".extern ", true));
            }
        }
    }
}

/// `locate` is only called if the options ask for line information.
pub fn emit_module(
    module: &Module,
    options: &Options,
    locate: &mut dyn FnMut(Site) -> Option<SourceLine>,
) -> ModuleText {
    let mut text =
        String::with_capacity(module.functions.iter().map(|function| function.text.len() + 1).sum::<usize>() + 256);
    _ = writeln!(text, "// Made by ptxlens {}\n", env!("CARGO_PKG_VERSION"));
    if let Some(version) = options.ptx_version.or_else(|| module.lowest_version(options)) {
        _ = writeln!(text, ".version {version}");
    }
    _ = writeln!(text, ".target {}\n.address_size 64", options.arch);
    module.write_declarations(&mut text);
    module.write_variables(&mut text, options);
    let mut line = text.lines().count() as u32;
    let (mut sites, mut inlined) = (Vec::new(), Vec::new());
    let mut files: Vec<Arc<Path>> = Vec::new();
    for function in &module.functions {
        text.push('\n');
        line += 1;
        let first = sites.len() as u32;
        inlined.extend(function.inlined.iter().map(|(run, call)| (first + run.start..first + run.end, *call)));
        let mut mapped = function.sites.iter().peekable();
        let mut last_place = None;
        // A statement of inline asm may span lines, and no directive may come inside it.
        let mut is_between_statements = true;
        for (number, code) in (0..).zip(function.text.split_inclusive('\n')) {
            if let Some(&(_, site)) = mapped.next_if(|entry| entry.0 == number) {
                if options.line_info
                    && is_between_statements
                    && let Some(place) = locate(site).filter(|place| last_place.as_ref() != Some(place))
                {
                    let file = files.iter().position(|path| *path == place.path).unwrap_or(files.len());
                    files.extend((file == files.len()).then(|| place.path.clone()));
                    _ = writeln!(text, "\t.loc {} {} {}", file + 1, place.line, place.column);
                    (line, last_place) = (line + 1, Some(place));
                }
                is_between_statements = code.ends_with(";\n") || code.ends_with("}\n");
                sites.push((line, site));
            }
            text.push_str(code);
            line += 1;
        }
    }
    // `.alias` would need PTX 6.3, and does not take weak functions.
    for function in &module.functions {
        text.extend(
            function.second_name.map(|name| format!("\n{}", renamed(&function.text, &function.symbol.name, &name))),
        );
    }
    for (number, path) in (1..).zip(&files) {
        _ = writeln!(text, "{}.file {number} \"{}\"", if number == 1 { "\n" } else { "" }, quoted(path));
    }
    ModuleText { text, sites, inlined }
}

/// A function's text under another name, which its parameters have too. A longer name is another function's.
fn renamed(text: &str, old: &str, new: &str) -> String {
    let mut pieces = text.split(old);
    let first = pieces.next().unwrap_or_default();
    let is_own = |rest: &str| {
        rest.starts_with("_param_") || !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "_$".contains(c))
    };
    [first].into_iter().chain(pieces.flat_map(|rest| [if is_own(rest) { new } else { old }, rest])).collect()
}

/// A path as the inside of a PTX string, which is ASCII and cannot hold a quote.
fn quoted(path: &Path) -> String {
    let escape = |&byte: &u8| match byte {
        b'\\' => "\\\\".to_owned(),
        b' '..=b'~' if byte != b'"' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    path.to_string_lossy().as_bytes().iter().map(escape).collect()
}
