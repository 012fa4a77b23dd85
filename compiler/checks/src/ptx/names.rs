//! The names at the level of a module, and whether their declarations agree.

use std::sync::Arc;

use ptxlens_ir::{self as ir, Global, GlobalRef, Program, Symbol};
use ptxlens_isa::syntax::{Declaration, Function, FunctionKind, Linkage, Module, Variable, Word};
use ptxlens_isa::{Entity, Fault, Scopes, TextRange, TextSize};
use ptxlens_source::Code;
use rustc_hash::FxHashMap;

use super::{invalid, site};
use crate::lift::declared_variable;

#[derive(Clone, Copy)]
pub(super) enum Item<'m, 'a> {
    Variable(&'m Variable<'a>),
    Function(&'m Function<'a>),
}

impl<'a> Item<'_, 'a> {
    fn name(self) -> Word<'a> {
        match self {
            Self::Variable(variable) => variable.declaration.name,
            Self::Function(function) => function.name,
        }
    }

    pub fn entity(self) -> Entity {
        if let Self::Variable(variable) = self { variable.declaration.entity } else { Entity::Function }
    }

    fn is_definition(self) -> bool {
        match self {
            Self::Variable(variable) => variable.linkage != Some(Linkage::Extern),
            Self::Function(function) => function.body.is_some(),
        }
    }
}

pub(super) struct Outer<'m, 'a> {
    /// The definition, or else the first declaration.
    pub item: Item<'m, 'a>,
    /// The name in the first declaration.
    pub at: TextRange,
    pub variable: Option<GlobalRef>,
}

#[derive(Default)]
pub(super) struct Names<'m, 'a> {
    /// Its payloads are indices of `all`.
    scope: Scopes<usize>,
    all: Vec<Outer<'m, 'a>>,
    pub variables: FxHashMap<Symbol, Arc<Global>>,
}

impl Program for Names<'_, '_> {
    fn function(&self, _: Symbol) -> Option<Arc<ir::Function>> {
        None
    }

    fn global(&self, symbol: Symbol) -> Option<Arc<Global>> {
        self.variables.get(&symbol).cloned()
    }
}

impl<'m, 'a> Names<'m, 'a> {
    pub fn of(module: &'m Module<'a>, faults: &mut Vec<Fault>) -> Self {
        let variables = module.variables.iter().map(Item::Variable);
        let mut items: Vec<_> = variables.chain(module.functions.iter().map(Item::Function)).collect();
        items.sort_by_key(|item| item.name().at.start());
        let mut names = Self::default();
        faults.extend((0..).zip(items).filter_map(|(index, item)| names.declare(item, u32::MAX - index)));
        faults.extend(module.functions.iter().filter_map(linkage_fault));
        names
    }

    pub fn anywhere(&self, name: &str) -> Option<&Outer<'m, 'a>> {
        self.scope.lookup(name).map(|(_, &index)| &self.all[index])
    }

    pub fn before(&self, name: &str, offset: TextSize) -> Option<&Outer<'m, 'a>> {
        self.anywhere(name).filter(|outer| outer.at.start() < offset)
    }

    /// The device function that a word names.
    pub fn function(&self, word: Word<'_>) -> Result<&'m Function<'a>, Fault> {
        match self.before(word.text, word.at.start()).map(|outer| outer.item) {
            Some(Item::Function(function)) => Ok(function),
            Some(_) => Err(Fault::new(Code::AsmOperandType, word.at, format!("`{}` is not a function", word.text))),
            None => Err(Fault::new(Code::AsmUndeclared, word.at, format!("`{}` is not declared", word.text))),
        }
    }

    fn declare(&mut self, item: Item<'m, 'a>, serial: u32) -> Option<Fault> {
        let Word { text: name, at } = item.name();
        let declaration = if let Item::Variable(variable) = item { Some(&variable.declaration) } else { None };
        let count = declaration.and_then(|declaration| declaration.count);
        let index = match self.scope.declare(name, count, item.entity(), self.all.len()) {
            Ok(()) => {
                self.all.push(Outer { item, at, variable: None });
                self.all.len() - 1
            }
            Err(&index) => {
                let earlier = self.all[index].item;
                if let Some(problem) = disagreement(earlier, item) {
                    let fault = Fault::new(Code::AsmRedeclared, at, format!("`{name}` {problem}"));
                    return Some(fault.with_note(earlier.name().at, "declared here"));
                }
                Some(index).filter(|_| item.is_definition())?
            }
        };
        let variable =
            declaration.filter(|_| count.is_none()).and_then(|each| declared_variable(each, site(at), serial));
        let outer = &mut self.all[index];
        (outer.item, outer.variable) = (item, variable.as_ref().map(Global::reference));
        self.variables.extend(variable.map(|variable| (variable.symbol, Arc::new(variable))));
        None
    }

    /// `.alias name, function;`
    pub fn alias_fault(&self, arguments: &[Word<'_>]) -> Option<Fault> {
        let &[name, original] = arguments else { return None };
        match (self.function(name), self.function(original)) {
            (Err(fault), _) | (_, Err(fault)) => Some(fault),
            (Ok(alias), _) if alias.body.is_some() => Some(invalid(name.at, "an alias cannot have a body of its own")),
            (_, Ok(function))
                if name.text == original.text
                    || matches!(function.linkage, Some(Linkage::Weak | Linkage::Extern))
                    || function.kind == FunctionKind::Entry =>
            {
                Some(invalid(original.at, "an alias stands for another `.func` of this module, which is not `.weak`"))
            }
            (Ok(alias), Ok(function)) => (!have_same_signature(alias, function)).then(|| {
                invalid(name.at, format!("an alias must have the parameters and results of `{}`", original.text))
            }),
        }
    }
}

fn linkage_fault(function: &Function<'_>) -> Option<Fault> {
    let message = match function.linkage? {
        Linkage::Extern if function.body.is_some() => "an `.extern` function cannot have a body; write `.visible`",
        Linkage::Common => "only a `.global` variable can be `.common`",
        _ => return None,
    };
    Some(invalid(function.name.at, message))
}

fn disagreement(earlier: Item<'_, '_>, later: Item<'_, '_>) -> Option<&'static str> {
    Some(match (earlier, later) {
        _ if earlier.is_definition() && later.is_definition() => "is already defined",
        (Item::Function(first), Item::Function(second)) => match (first.linkage, second.linkage) {
            _ if first.body.is_some() => "cannot be declared again after its definition",
            _ if first.kind != second.kind => "is declared as both an `.entry` and a `.func`",
            (Some(Linkage::Extern), _) if second.body.is_some() => {
                "is declared `.extern`, so it cannot be defined here"
            }
            (before, Some(now)) if before != Some(now) => "is already declared with another linkage",
            _ if !have_same_signature(first, second) => "is already declared with other parameters or results",
            _ => return None,
        },
        (Item::Variable(first), Item::Variable(second)) => {
            let (before, now) = (&first.declaration, &second.declaration);
            let sizes_differ = before.size.zip(now.size).is_some_and(|(before, now)| before != now);
            match second.linkage {
                _ if before.entity != now.entity => "is already declared in another space",
                _ if before.element != now.element || sizes_differ => "is already declared with another type",
                None => "is declared `.extern`, so its definition must be `.visible`",
                Some(_) => return None,
            }
        }
        _ => "is declared as both a variable and a function",
    })
}

/// ptxas raises an alignment that is below the type's own.
pub(super) fn alignment(declaration: &Declaration<'_>) -> u32 {
    declaration.align.max(declaration.element.map_or(1, |ty| ty.scalar.bits() / 8 * u32::from(ty.lanes)))
}

fn have_same_signature(first: &Function<'_>, second: &Function<'_>) -> bool {
    let layout = |each: &Declaration<'_>| (each.entity, each.element, each.size, alignment(each));
    let agree =
        |first: &[Declaration<'_>], second: &[Declaration<'_>]| first.iter().map(layout).eq(second.iter().map(layout));
    agree(&first.results, &second.results) && agree(&first.parameters, &second.parameters)
}
