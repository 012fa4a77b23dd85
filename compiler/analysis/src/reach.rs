//! Walks from some roots to all that they use, and gathers the findings on the way.

use std::collections::hash_map::Entry;

use ptxlens_checks::MAX_CALLS_SHOWN;
use ptxlens_ir::{RelocationTarget, Symbol};
use ptxlens_source::{Code, Finding, Site, Unit};
use rustc_hash::FxHashMap;

use crate::database::Database;
use crate::queries::{self, Item, MAX_CALL_DEPTH, MAX_REACHED, is_from_front_end};
use crate::{bugs, rules};

/// The functions that the CUDA driver provides to every module.
const DRIVER_FUNCTIONS: [&str; 5] = ["vprintf", "malloc", "free", "__assertfail", "cudaGraphSetConditional"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Function(Symbol),
    Variable(Symbol),
}

pub(crate) fn function_nodes(symbols: &[Symbol]) -> Vec<Node> {
    symbols.iter().copied().map(Node::Function).collect()
}

impl From<RelocationTarget> for Node {
    fn from(target: RelocationTarget) -> Self {
        match target {
            RelocationTarget::Function(symbol) => Node::Function(symbol),
            RelocationTarget::Global(global) => Node::Variable(global.symbol),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// Reaches all that the source names.
    Lowered,
    /// Reaches what is left after inlining and pruning: what a module has to hold.
    Simplified,
}

pub(crate) struct Walk<'db> {
    db: &'db Database,
    unit: Unit,
    stage: Stage,
    /// The node that each was first reached from, and by which code of the user's.
    seen: FxHashMap<Node, Option<(Node, Site)>>,
    /// In the order that they were reached.
    pub functions: Vec<Symbol>,
    pub variables: Vec<Symbol>,
    /// The functions that are wrong or unsupported, and so have no body.
    pub failed: Vec<Symbol>,
    /// Whether it gave up on a chain of calls.
    pub is_cut_short: bool,
    /// What it reaches from now on, the module does not need.
    pub is_past_module: bool,
    /// Only errors are wanted from now on, which the built-in functions cannot have by themselves.
    pub skips_built_in: bool,
}

/// A node to visit, the user's code that leads to it, and the number of steps from a root.
type Visit = (Node, Site, usize);

impl<'db> Walk<'db> {
    pub fn new(db: &'db Database, unit: Unit, stage: Stage) -> Self {
        Self {
            db,
            unit,
            stage,
            seen: FxHashMap::default(),
            functions: Vec::new(),
            variables: Vec::new(),
            failed: Vec::new(),
            is_cut_short: false,
            is_past_module: false,
            skips_built_in: false,
        }
    }

    /// The findings in what `roots` reach and no earlier call did.
    pub fn reach_from(&mut self, roots: &[Node]) -> Vec<Finding> {
        self.prepare(roots);
        let mut findings = Vec::new();
        for &root in roots {
            let mut pending = vec![((root, Site::none(), 0), None)];
            let seen_before = self.seen.len();
            while let Some(((node, via, depth), user)) = pending.pop() {
                if depth > MAX_CALL_DEPTH || self.seen.len() - seen_before > MAX_REACHED {
                    let message = match depth > MAX_CALL_DEPTH {
                        true => format!("calls or template instantiations nest more than {MAX_CALL_DEPTH} deep"),
                        false => format!("one function needs more than {MAX_REACHED} others"),
                    };
                    findings.push(Finding::new(Code::UnsupportedLimit, via, message));
                    self.is_cut_short = true;
                    break;
                }
                if self.skips_built_in
                    && matches!(node, Node::Function(symbol) if crate::language::of(self.db, self.unit).is_self_contained(self.db, self.unit, symbol))
                {
                    continue;
                }
                if let Entry::Vacant(entry) = self.seen.entry(node) {
                    entry.insert(user.map(|user| (user, via)));
                    let mut next = Vec::new();
                    let (Node::Function(symbol) | Node::Variable(symbol)) = node;
                    let found =
                        bugs::findings_of(self.db, self.unit, symbol, || self.visit((node, via, depth), &mut next));
                    pending.extend(next.into_iter().map(|visit| (visit, Some(node))));
                    findings
                        .extend(found.into_iter().map(|finding| self.with_callers(move_to_user(finding, via), node)));
                }
            }
        }
        findings
    }

    /// Adds the calls that lead to `node`, where they are part of the reason: they instantiate it, or have it emitted.
    fn with_callers(&self, finding: Finding, node: Node) -> Finding {
        let Node::Function(symbol) = node else { return finding };
        let is_instance = || {
            is_from_front_end(symbol) && crate::language::of(self.db, self.unit).is_instance(self.db, self.unit, symbol)
        };
        if finding.code.is_unsupported() || self.stage == Stage::Lowered && !is_instance() {
            return finding;
        }
        let users = std::iter::successors(self.seen[&node], |(user, _)| self.seen[user]);
        let mut calls: Vec<Site> =
            users.map(|(_, call)| call).filter(|call| !call.builtin).take(MAX_CALLS_SHOWN).collect();
        calls.dedup();
        calls.into_iter().fold(finding, |finding, call| finding.with_note(call, "called from here"))
    }

    /// Does the work for each root in parallel, so that the walk finds it done.
    fn prepare(&self, roots: &[Node]) {
        let (unit, stage, is_shallow) = (self.unit, self.stage, self.skips_built_in);
        let work = |db: &Database, item: Item<'_>| match stage {
            _ if is_shallow => _ = queries::lowered_summary(db, item),
            Stage::Lowered => _ = queries::inlinable(db, item),
            Stage::Simplified => _ = (queries::simplified_summary(db, item), rules::emitted_findings(db, item)),
        };
        self.db.map_in_parallel(roots, |db, root| {
            if let Node::Function(symbol) = *root {
                // The walk meets the bug again, and reports it.
                _ = bugs::contain(db, unit, symbol, || work(db, Item::new(db, unit, symbol)));
            }
        });
    }

    fn visit(&mut self, (node, via, depth): Visit, pending: &mut Vec<Visit>) -> Vec<Finding> {
        let (db, unit, options) = (self.db, self.unit, self.unit.options(self.db));
        let mut follow = |target: RelocationTarget, site: Site, steps: usize| {
            pending.push((target.into(), if site.builtin { via } else { site }, depth + steps));
        };
        match (node, self.stage) {
            (Node::Function(symbol), stage) => {
                let item = Item::new(db, unit, symbol);
                let own = queries::lowered_summary(db, item);
                let summary = if stage == Stage::Lowered { own } else { queries::simplified_summary(db, item) };
                summary.references.iter().rev().for_each(|&(target, site)| follow(target, site, 1));
                self.functions.extend(own.site.map(|_| symbol));
                let is_external = own.site.is_none() && !own.findings.iter().any(Finding::blocks_output);
                self.failed.extend((own.site.is_none() && !is_external).then_some(symbol));
                let is_provided = !is_from_front_end(symbol) || DRIVER_FUNCTIONS.contains(&symbol.name.as_str());
                let extra = match stage {
                    Stage::Lowered => None,
                    _ if is_external && !is_provided && !options.relocatable => Some(self.undefined(symbol, via)),
                    _ => unspellable(symbol, own.site.unwrap_or(via)),
                };
                let findings = if stage == Stage::Lowered { &own.findings } else { rules::emitted_findings(db, item) };
                let findings =
                    if self.is_past_module { rules::if_unused(db, item, findings) } else { findings.clone() };
                findings.into_iter().chain(extra).collect()
            }
            (Node::Variable(symbol), stage) => {
                self.variables.push(symbol);
                let lowered = queries::global(db, unit, symbol);
                let mut findings = if stage == Stage::Lowered { lowered.findings.clone() } else { Vec::new() };
                match &lowered.global {
                    Some(global) => {
                        global.relocations().iter().for_each(|relocation| follow(relocation.target, global.site, 1));
                        if stage == Stage::Simplified {
                            let fault =
                                ptxlens_checks::check_code(&ptxlens_emit::variable_needs(global, options), options);
                            findings.extend(fault.map(|(code, message)| Finding::new(code, global.site, message)));
                            findings.extend(unspellable(symbol, global.site));
                        }
                    }
                    None if lowered.findings.iter().any(Finding::blocks_output) => {}
                    None => findings.push(self.undefined(symbol, via)),
                }
                findings
            }
        }
    }

    fn undefined(&self, symbol: Symbol, at: Site) -> Finding {
        let name = queries::display_name(self.db, self.unit, symbol);
        let message =
            format!("`{name}` is used but never defined; if another file defines it, compile with `-rdc=true`");
        Finding::new(Code::TypeUndefined, at, message)
    }
}

fn unspellable(symbol: Symbol, at: Site) -> Option<Finding> {
    (!ptxlens_emit::is_valid_name(&symbol.name))
        .then(|| Finding::new(Code::UnsupportedConstruct, at, format!("`{}` cannot be a name in PTX", symbol.name)))
}

fn move_to_user(mut finding: Finding, via: Site) -> Finding {
    if finding.at.builtin {
        finding.at = via;
    }
    finding
}
