//! What a unit defines: its kernels, device functions and device variables.

use std::sync::Arc;

use ptxlens_ir::{Asm, Roots, Symbol};
use ptxlens_source::{Db, Finding, Severity, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::launches::launched_kernels;
use crate::model::{Item, Scope};
use crate::outline::{self, Decl, DeclId, DeclKind, Flags, Parent};
use crate::parse::{Parser, untyped_asm};
use crate::sema::{Failure, Res, Sema};

/// A declaration of the user's that is inside no template.
#[derive(Clone, Copy)]
pub struct Concrete<'db> {
    pub decl: &'db Decl,
    pub scope: Scope,
}

/// In source order.
pub fn concrete_declarations(cx: Sema<'_>) -> Vec<Concrete<'_>> {
    let mut classes: FxHashMap<DeclId, Item> = FxHashMap::default();
    let mut found = Vec::new();
    for entry in &outline::outline(cx.db, cx.unit).entries {
        let decl = &*entry.decl;
        let scope = match decl.id.parent {
            _ if decl.builtin || decl.templates.iter().any(|params| !params.is_empty()) => continue,
            Parent::Namespace(namespace) => Scope::Namespace(namespace),
            Parent::Member(class) if let Some(&class) = classes.get(&class) => Scope::Class(class),
            _ => continue,
        };
        let concrete = Concrete { decl, scope };
        if decl.kind == DeclKind::Class
            && decl.is(Flags::DEFINED)
            && let Ok(class) = concrete.item(cx)
        {
            classes.insert(decl.id, class);
        }
        found.push(concrete);
    }
    found
}

impl<'db> Concrete<'db> {
    /// The class, function or variable that it declares.
    pub fn item(self, cx: Sema<'db>) -> Res<Item> {
        let (decl, cx) = (self.decl, cx.at(self.decl.name_site()));
        if decl.kind == DeclKind::Function {
            return cx.declared_function(decl, self.scope);
        }
        if decl.is(Flags::ELABORATION) {
            return Parser::new(cx, decl, self.scope).elaborated_item();
        }
        Ok(cx.first_declared(Item::new(decl.id, self.scope)))
    }
}

struct Collector<'db> {
    cx: Sema<'db>,
    roots: Roots,
    seen: FxHashSet<Item>,
}

#[salsa::tracked(returns(clone))]
pub fn roots(db: &dyn Db, unit: Unit) -> Arc<Roots> {
    let cx = Sema::new(db, unit);
    let mut collector = Collector { cx, roots: Roots::default(), seen: FxHashSet::default() };
    // A definition need not repeat the `__device__` of its declaration, so go by name before reading any signature.
    let all = outline::outline(db, unit).entries.iter().map(|entry| &entry.decl);
    let on_device = all.filter(|decl| !decl.builtin && decl.is(Flags::GLOBAL | Flags::DEVICE_STORAGE));
    let device_names: FxHashSet<_> = on_device.map(|decl| decl.id.name).collect();
    let declarations = concrete_declarations(cx);
    for &concrete in &declarations {
        let outcome = cx.contained_in(concrete.decl, || match concrete.decl.kind {
            DeclKind::Function if device_names.contains(&concrete.decl.id.name) => collector.function(concrete),
            DeclKind::Variable if device_names.contains(&concrete.decl.id.name) => collector.variable(concrete),
            DeclKind::Class if concrete.decl.is(Flags::INSTANTIATION) => collector.class_instance(concrete),
            DeclKind::StaticAssert => {
                Parser::new(cx, concrete.decl, concrete.scope).static_assert().or_else(only_errors)
            }
            _ => Ok(()),
        });
        collector.note(outcome.map_err(|failure| cx.at(concrete.decl.name_site()).placed(&failure)));
    }
    let (launched, findings) = launched_kernels(cx, &declarations);
    collector.roots.findings.extend(findings);
    for kernel in launched {
        let outcome = collector.add_function(kernel);
        collector.note(outcome);
    }
    Arc::new(collector.roots)
}

/// The asm statements in the user's device functions and templates of them.
pub fn written_asm(cx: Sema<'_>) -> Vec<Arc<Asm>> {
    let declarations = outline::outline(cx.db, cx.unit).entries.iter().map(|entry| &*entry.decl);
    let is_for_device = |decl: &&Decl| decl.kind == DeclKind::Function && decl.is(Flags::DEVICE | Flags::GLOBAL);
    declarations
        .filter(|decl| !decl.builtin)
        .filter(is_for_device)
        .flat_map(|decl| untyped_asm(cx.db, cx.unit, decl.id))
        .cloned()
        .collect()
}

/// What cannot be checked does not stop the module.
fn only_errors(failure: Failure) -> Res<()> {
    if failure.severity == Severity::Error { Err(failure) } else { Ok(()) }
}

impl<'db> Collector<'db> {
    fn note(&mut self, outcome: Res<()>) {
        let finding = outcome.err().map(|failure| Finding::clone(&failure));
        self.roots.findings.extend(finding.filter(|finding| !self.roots.findings.contains(finding)));
    }

    fn function(&mut self, concrete: Concrete<'db>) -> Res<()> {
        let decl = concrete.decl;
        let is_defaulted_outside =
            decl.is(Flags::DEFAULTED) && decl.is(Flags::QUALIFIED) && decl.id.name.starts_with('<');
        if !(decl.is(Flags::DEFINED | Flags::INSTANTIATION) || is_defaulted_outside && self.cx.options().relocatable) {
            return Ok(());
        }
        match concrete.item(self.cx) {
            // `extern template` leaves the instance to another module.
            Ok(function) if decl.is(Flags::INSTANTIATION) && decl.is(Flags::EXTERN) => {
                self.seen.insert(function);
                Ok(())
            }
            Ok(function) => {
                if decl.is(Flags::INSTANTIATION)
                    && !self
                        .roots
                        .kernels
                        .iter()
                        .chain(&self.roots.device_functions)
                        .any(|kernel| kernel.handle == function.handle())
                {
                    self.seen.remove(&function);
                }
                self.add_function(function)?;
                let is_used = self.cx.declarations(function)?.flags.contains(Flags::USED);
                if is_used || decl.is(Flags::INSTANTIATION) && self.cx.options().relocatable {
                    self.export(function);
                }
                Ok(())
            }
            Err(failure) if self.may_be_kernel(decl) => Err(failure),
            Err(failure) if decl.is(Flags::DEVICE) => only_errors(failure),
            Err(_) => Ok(()),
        }
    }

    /// Other modules may rely on an explicit instantiation for its members.
    fn class_instance(&mut self, concrete: Concrete<'db>) -> Res<()> {
        let is_its_own =
            |decl: &Decl| matches!(decl.id.parent, Parent::Member(class) if class.name == concrete.decl.id.name);
        let mut all = outline::outline(self.cx.db, self.cx.unit).entries.iter().map(|entry| &entry.decl);
        let is_wanted = self.cx.options().relocatable && !concrete.decl.is(Flags::EXTERN);
        if is_wanted && all.any(|decl| is_its_own(decl) && decl.is(Flags::DEVICE)) {
            for function in self.cx.instantiated_members(concrete.item(self.cx)?)? {
                if self.cx.has(function, Flags::DEVICE) {
                    self.add_function(function).map(|()| self.export(function))?;
                }
            }
        }
        Ok(())
    }

    fn export(&mut self, function: Item) {
        self.roots
            .exports
            .extend(self.roots.device_functions.iter().rfind(|symbol| symbol.handle == function.handle()));
    }

    fn may_be_kernel(&self, decl: &Decl) -> bool {
        let mut all = outline::outline(self.cx.db, self.cx.unit).entries.iter();
        all.any(|entry| entry.decl.id.name == decl.id.name && entry.decl.is(Flags::GLOBAL))
    }

    fn add_function(&mut self, function: Item) -> Res<()> {
        let cx = self.cx.at(self.cx.decl(function.decl).name_site());
        let declarations = cx.declarations(function)?;
        if declarations.definition.is_none() || !self.seen.insert(function) {
            return Ok(());
        }
        let list = match declarations.flags {
            flags if flags.contains(Flags::GLOBAL) => &mut self.roots.kernels,
            flags if flags.contains(Flags::DEVICE) => &mut self.roots.device_functions,
            _ => return Ok(()),
        };
        // Whatever keeps it from having a link name is reported when it is lowered.
        let unnamed = Symbol { name: function.name(), handle: function.handle() };
        let symbol = cx.function_symbol(function).copied().unwrap_or(unnamed);
        let twin =
            list.iter().filter(|_| symbol.name == function.name()).find(|other| other.name == symbol.name).copied();
        list.push(symbol);
        match twin.filter(|_| cx.function_symbol(function).is_ok()) {
            Some(_) => cx.error(
                ptxlens_source::Code::TypeRedefinition,
                format!("two `extern \"C\"` functions are called `{}`", symbol.name),
            ),
            None => Ok(()),
        }
    }

    fn variable(&mut self, concrete: Concrete<'db>) -> Res<()> {
        let decl = concrete.decl;
        let is_elsewhere = decl.is(Flags::EXTERN)
            && !decl.is(Flags::DEFINED)
            && (self.cx.options().relocatable || decl.is(Flags::SHARED));
        if is_elsewhere || !decl.is(Flags::DEVICE_STORAGE) {
            return Ok(());
        }
        let variable = concrete.item(self.cx)?;
        if decl.is(Flags::SHARED) {
            return self.cx.variable_global(variable).map(drop).or_else(only_errors);
        }
        if self.seen.insert(variable) {
            self.roots.variables.push(self.cx.variable_reference(variable)?.symbol);
        }
        Ok(())
    }
}
