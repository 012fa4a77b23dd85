//! Compiles what a module needs, in parallel, and gathers it.

use ptxlens_emit::{FunctionPtx, Module};
use ptxlens_ir::Symbol;
use ptxlens_source::{Code, Finding, Options, Site, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bugs;
use crate::database::Database;
use crate::queries::{self, Item};
use crate::reach::Node;

/// Nothing that `roots` reach may have a finding that blocks output. Gives the faults that show only now.
pub(crate) fn link(db: &Database, unit: Unit, roots: &[Node]) -> (Module, Vec<Finding>) {
    let declarations = crate::language::of(db, unit).roots(db, unit).declarations.clone();
    let mut module = Module { declarations, ..Module::default() };
    let mut findings = Vec::new();
    let mut externals = Vec::new();
    let mut seen = FxHashSet::default();
    let mut names = FxHashMap::default();
    let mut next: Vec<(Node, Site)> = roots.iter().map(|&root| (root, Site::none())).collect();
    while !next.is_empty() {
        let mut wave = std::mem::take(&mut next);
        wave.retain(|&(node, _)| seen.insert(node));
        let compiled = db.map_in_parallel(&wave, |db, (node, _)| match *node {
            Node::Function(symbol) => {
                bugs::contain(db, unit, symbol, || queries::ptx(db, Item::new(db, unit, symbol)).clone())
            }
            Node::Variable(_) => Ok(None),
        });
        for ((node, via), function) in wave.into_iter().zip(compiled) {
            let (symbol, site) = match (node, function) {
                (_, Err(bug)) => {
                    findings.push(*bug);
                    continue;
                }
                (Node::Function(symbol), Ok(Some(function))) => {
                    next.extend(function.references.iter().map(|&(target, site)| (target.into(), site)));
                    findings.extend(target_faults(&function, unit.options(db)));
                    module.functions.push(function);
                    (symbol, queries::lowered_summary(db, Item::new(db, unit, symbol)).site.unwrap_or(via))
                }
                (Node::Function(symbol), Ok(None)) => {
                    externals.push((symbol, via));
                    continue;
                }
                (Node::Variable(symbol), _) => {
                    let Some(global) = queries::global(db, unit, symbol).global.clone() else { continue };
                    next.extend(global.relocations().iter().map(|relocation| (relocation.target.into(), global.site)));
                    module.variables.push(global.clone());
                    (symbol, global.site)
                }
            };
            if let Some(first) = names.insert(symbol.name, site) {
                findings.push(name_clash(symbol, site, first));
            }
        }
    }
    for (symbol, via) in externals.into_iter().filter(|(symbol, via)| names.insert(symbol.name, *via).is_none()) {
        match module.functions.iter().flat_map(|function| &function.calls).find(|call| call.0.name == symbol.name) {
            Some(call) => module.externals.push(call.clone()),
            None => {
                let message =
                    format!("taking the address of `{}`, which is neither defined nor called here", symbol.name);
                findings.push(Finding::new(Code::UnsupportedConstruct, via, message));
            }
        }
    }
    (module, findings)
}

/// What the target lacks of the instructions that the emitter chose by itself.
pub(crate) fn target_faults(function: &FunctionPtx, options: &Options) -> Vec<Finding> {
    let fault = |(feature, site): &(String, Option<Site>)| {
        let site = (*site)?;
        ptxlens_checks::check_code(feature, options).map(|(code, message)| Finding::new(code, site, message))
    };
    function.features.iter().filter_map(fault).collect()
}

fn name_clash(symbol: Symbol, site: Site, first: Site) -> Finding {
    Finding::new(Code::UnsupportedConstruct, site, format!("two definitions get the name `{}` in PTX", symbol.name))
        .with_note(first, "the other is here")
}
