//! Where each directive may stand, and what it takes.

use ptxlens_isa::Fault;
use ptxlens_isa::syntax::{Directive, Function, FunctionKind, Module, Statement, integer_value};
use ptxlens_source::{Code, Options};
use rustc_hash::FxHashSet;

use super::body::is_named;
use super::invalid;
use crate::check_code;

const OUTSIDE_ONLY: [&str; 4] = [".version", ".address_size", ".file", ".section"];

#[derive(Clone, Copy)]
enum Arguments {
    None,
    /// From one to this many numbers above zero.
    Positive(usize),
    /// From one to this many numbers.
    Numbers(usize),
    Unchecked,
}

/// What may stand between a function's parameters and its body, with the only kind of function that takes it.
fn header_directive(name: &str) -> Option<(Option<FunctionKind>, Arguments)> {
    use FunctionKind::{Entry, Func};
    Some(match name {
        ".maxntid" | ".reqntid" => (Some(Entry), Arguments::Positive(3)),
        ".reqnctapercluster" => (Some(Entry), Arguments::Numbers(3)),
        ".maxnreg" | ".minnctapersm" | ".maxnctapersm" => (Some(Entry), Arguments::Positive(1)),
        ".maxclusterrank" => (Some(Entry), Arguments::Numbers(1)),
        ".minperctamemory" => (Some(Entry), Arguments::Unchecked),
        ".explicitcluster" | ".blocksareclusters" => (Some(Entry), Arguments::None),
        ".noreturn" => (Some(Func), Arguments::None),
        ".abi_preserve" | ".abi_preserve_control" => (Some(Func), Arguments::Numbers(1)),
        ".pragma" | ".attribute" | ".language" | ".local_maxnreg" => (None, Arguments::Unchecked),
        _ => return None,
    })
}

pub(super) fn check_module(module: &Module<'_>, options: &Options, faults: &mut Vec<Fault>) {
    let mut files = FxHashSet::default();
    for directive @ Directive { name, arguments, .. } in &module.directives {
        match arguments.first() {
            _ if name.text == ".loc" || is_named(directive) => {
                faults.push(invalid(name.at, format!("`{}` belongs inside a function", name.text)));
            }
            _ if name.text == ".alias" => faults.extend(lacking(directive, options)),
            Some(number) if name.text == ".file" && !files.insert(integer_value(number.text)) => {
                faults.push(Fault::new(Code::AsmRedeclared, number.at, "an earlier `.file` has this number"));
            }
            _ => {}
        }
    }
}

pub(super) fn check_function(function: &Function<'_>, options: &Options, faults: &mut Vec<Fault>) {
    faults.extend(
        function.directives.iter().filter_map(|each| header_fault(function, each).or_else(|| lacking(each, options))),
    );
    let mut previous = None;
    for statement in function.body.iter().flatten() {
        if let Statement::Directive(directive @ Directive { name, .. }) = statement {
            if OUTSIDE_ONLY.contains(&name.text) {
                faults.push(invalid(name.at, format!("`{}` belongs outside a function", name.text)));
            } else if is_named(directive) && !matches!(previous, Some(&Statement::Label(_))) {
                faults.push(invalid(name.at, format!("`{}` needs a label before it, to name it", name.text)));
            }
        }
        previous = Some(statement);
    }
}

fn lacking(directive: &Directive<'_>, options: &Options) -> Option<Fault> {
    check_code(directive.name.text, options).map(|(code, message)| Fault::new(code, directive.name.at, message))
}

fn header_fault(function: &Function<'_>, directive: &Directive<'_>) -> Option<Fault> {
    let (name, given) = (directive.name.text, &directive.arguments);
    let on_name = |problem: &str| Some(invalid(directive.name.at, format!("`{name}` {problem}")));
    let Some((kind, arguments)) = header_directive(name) else { return on_name("is not a directive of a function") };
    let has = |other: &str| function.directives.iter().any(|directive| directive.name.text == other);
    match (kind.filter(|&kind| kind != function.kind), arguments) {
        (Some(FunctionKind::Entry), _) => on_name("is only for an `.entry`"),
        (Some(FunctionKind::Func), _) => on_name("is only for a `.func`"),
        (_, Arguments::None) if !given.is_empty() => on_name("takes no number"),
        (_, Arguments::Positive(1) | Arguments::Numbers(1)) if given.len() != 1 => on_name("takes one number"),
        (_, Arguments::Positive(most) | Arguments::Numbers(most)) if !(1..=most).contains(&given.len()) => {
            on_name(&format!("takes 1 to {most} numbers"))
        }
        (_, Arguments::Positive(_))
            if let Some(word) = given.iter().find(|word| integer_value(word.text).is_none_or(|value| value == 0)) =>
        {
            Some(invalid(word.at, format!("`{name}` takes a number above zero")))
        }
        _ if name == ".reqntid" && has(".maxntid") => on_name("cannot be given together with `.maxntid`"),
        _ if name == ".maxclusterrank" && has(".reqnctapercluster") => {
            on_name("cannot be given together with `.reqnctapercluster`")
        }
        _ if name == ".blocksareclusters" && !(has(".reqntid") && has(".reqnctapercluster")) => {
            on_name("needs `.reqntid` and `.reqnctapercluster`")
        }
        _ if name == ".noreturn" && !function.results.is_empty() => on_name("is not for a function with a result"),
        _ if name == ".maxnctapersm" => {
            let message = "`.maxnctapersm` was removed in PTX 2.1; write `.minnctapersm`";
            Some(Fault::new(Code::TargetRemoved, directive.name.at, message))
        }
        _ => None,
    }
}
