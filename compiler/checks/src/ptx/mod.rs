//! The rules for a whole `.ptx` file.

mod body;
mod calls;
mod declarations;
mod directives;
mod header;
mod names;

use std::collections::BTreeSet;
use std::sync::Arc;

use ptxlens_ir::{Attributes, Function, Global, Loc, RelocationTarget, Signature, Space, Symbol};
use ptxlens_isa::syntax::{self, FunctionKind, Instruction, Module, Statement, Word, integer_value, parse_module};
use ptxlens_isa::{Fault, TextRange};
use ptxlens_source::{Code, Finding, Options, Site};
use rustc_hash::FxHashSet;

use self::names::Names;
use crate::lift::{Lifter, Run};
use crate::size;

fn site(range: TextRange) -> Site {
    Site { start: range.start().into(), end: range.end().into(), builtin: false, ..Site::none() }
}

fn placed(finding: Finding) -> Fault {
    finding.map(|at| TextRange::new(at.start.into(), at.end.into()))
}

fn invalid(at: TextRange, message: impl Into<String>) -> Fault {
    Fault::new(Code::AsmDirective, at, message.into())
}

/// The text's own `.version` and `.target` say what it may use. `options` matter where it has none, and where they name
/// a target that is too old for it.
pub fn check_module(text: &str, options: &Options) -> Vec<Fault> {
    let module = parse_module(text);
    if let Some(note) = header::too_old(&module) {
        return [vec![note], module.faults].concat();
    }
    let mut faults = Vec::new();
    let mut options = header::check(&module, options, &mut faults);
    let names = Names::of(&module, &mut faults);
    check_outer_items(&module, &names, &options, &mut faults);
    for function in &module.functions {
        follow_target(function, &mut options, &mut faults);
        directives::check_function(function, &options, &mut faults);
        declarations::check_parameters(function, &mut faults);
        let found: Vec<Fault> = check_function(function, &module, &names, &options).into_iter().map(placed).collect();
        let errors: BTreeSet<_> = found.iter().filter(|fault| is_asm(fault)).map(|fault| fault.at.start()).collect();
        let is_valid = |each: &Instruction<'_>| errors.range(each.at.start()..each.at.end()).next().is_none();
        faults.extend(found.into_iter().chain(body::check(function, &names, is_valid)));
    }
    drop_consequences(&module, &mut faults);
    let with_hint = |fault: Fault| match text.get(std::ops::Range::from(fault.at)).and_then(|name| names.anywhere(name))
    {
        Some(outer) if fault.code == Code::AsmUndeclared => {
            fault.with_note(outer.at, "it is declared here, but must be before it is used")
        }
        _ => fault,
    };
    faults.into_iter().map(with_hint).chain(module.faults.iter().cloned()).collect()
}

fn is_asm(fault: &Fault) -> bool {
    fault.code.family() == "asm"
}

fn check_outer_items(module: &Module<'_>, names: &Names<'_, '_>, options: &Options, faults: &mut Vec<Fault>) {
    directives::check_module(module, options, faults);
    let aliases = module.directives.iter().filter(|directive| directive.name.text == ".alias");
    faults.extend(aliases.filter_map(|alias| names.alias_fault(&alias.arguments)));
    let in_sight = |word: Word<'_>| Some(names.before(word.text, word.at.start())?.item.entity());
    faults.extend(
        module.variables.iter().filter_map(|each| declarations::module_variable_fault(each, options, &in_sight)),
    );
    let mut variables: Vec<Arc<Global>> = names.variables.values().cloned().collect();
    variables.sort_by_key(|variable| variable.site.start);
    faults.extend(size::check_constant_memory(&variables).map(placed));
}

/// A `.target` in a body may raise the target. It is taken to do so for all of the function, and those after it.
fn follow_target(function: &syntax::Function<'_>, options: &mut Options, faults: &mut Vec<Fault>) {
    for statement in function.body.iter().flatten() {
        if let Statement::Directive(directive) = statement
            && directive.name.text == ".target"
            && let Some((arch, _)) = header::last_arch(&directive.arguments, options.ptx_version, faults)
            && arch.number >= options.arch.number
        {
            options.arch = arch;
        }
    }
}

/// A statement that could not be read may be the one that declares a name, or sets the carry.
fn drop_consequences(module: &Module<'_>, faults: &mut Vec<Fault>) {
    let function_at = |range: TextRange| {
        let next = module.functions.partition_point(|function| function.at.end() < range.end());
        module.functions.get(next).is_some_and(|function| function.at.contains_range(range)).then_some(next)
    };
    let unread: FxHashSet<Option<usize>> = module.faults.iter().map(|fault| function_at(fault.at)).collect();
    let is_in_doubt = |fault: &Fault| unread.contains(&None) || unread.contains(&function_at(fault.at));
    faults.retain(|fault| !(matches!(fault.code, Code::AsmUndeclared | Code::AsmCarry) && is_in_doubt(fault)));
}

fn check_function<'a>(
    source: &syntax::Function<'a>,
    module: &Module<'a>,
    names: &Names<'_, 'a>,
    options: &Options,
) -> Vec<Finding> {
    let Some(body) = &source.body else { return Vec::new() };
    let bound = source.directives.iter().find(|directive| matches!(directive.name.text, ".maxntid" | ".reqntid"));
    let max_threads = bound.and_then(|bound| integer_value(bound.arguments.first()?.text)?.try_into().ok());
    let max_threads = max_threads.map(|x| [x, 1, 1]);
    let attributes = Attributes { kernel: source.kind == FunctionKind::Entry, max_threads, ..Attributes::default() };
    let function =
        Function::new(Symbol::external(source.name.text), Signature::default(), attributes, site(source.name.at));
    let outside = |name: &str| names.before(name, source.at.end()).map(|outer| (outer.item.entity(), outer.variable));
    let mut lifter = Lifter::new(function, body.iter().map(|statement| (0, statement)), Some(options));
    lifter.outside = Some(&outside);
    let run = Run { index: 0, loc: Loc::FUNCTION, asm: None, is_faulty: false, site: &site, operand: &|_| None };
    let mut findings: Vec<Finding> =
        source.results.iter().chain(&source.parameters).filter_map(|each| lifter.declare(&run, each)).collect();
    findings.extend(lifter.run(&run, body, &[]));
    let lifted = lifter.finish(names);
    if findings.is_empty() {
        findings.extend(crate::asm::sequence::check_carries(&lifted));
    }
    if attributes.kernel {
        let bytes = source.parameters.iter().fold(0u64, |end, parameter| {
            end.next_multiple_of(parameter.align.max(1).into()).saturating_add(parameter.size.unwrap_or(0).min(1 << 40))
        });
        findings.extend(size::parameter_fault(bytes, site(source.name.at), options));
        let used = lifted.function.references().into_iter().filter_map(|(target, _)| match target {
            RelocationTarget::Global(variable) if variable.space == Space::Shared => {
                lifted.variable(variable.symbol, names)
            }
            _ => None,
        });
        findings.extend(size::check_shared_memory(site(source.name.at), &used.collect::<Vec<_>>(), options));
    }
    // With 32-bit addresses, no address is ever cut short.
    let applies = |finding: &Finding| finding.code != Code::SpaceAddressForm || header::has_long_addresses(module);
    findings.extend(crate::check_paths(&lifted, names, crate::sync::Evidence::Values).into_iter().filter(applies));
    findings
}
