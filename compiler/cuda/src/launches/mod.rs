//! The kernel templates that host code instantiates.
//!
//! Only host code that could lead to a kernel template is read, which is decided by name. Such code is read
//! tolerantly; but where a part that could not be read mentions one of those names, an instance may be missing, and
//! the module is unsupported.

mod launchers;

use ptxlens_source::{Code, Finding, Name};
use rustc_hash::FxHashSet;

use crate::lex::Token;
use crate::model::{Arg, Expr, ExprKind, Item, Scope, Type, flatten};
use crate::outline::{self, Decl, DeclKind, Flags, names};
use crate::parse::{HostReading, Parser};
use crate::preprocess::preprocessed;
use crate::roots::Concrete;
use crate::sema::{Res, Sema};
use launchers::launcher_names;

const MOST_HOST_INSTANCES: usize = 50_000;
/// One is enough to stop the module, and a library of host templates would give hundreds.
const MOST_FINDINGS: usize = 4;

struct Search<'db> {
    cx: Sema<'db>,
    /// Kernel templates, and the host templates that can reach one.
    launchers: FxHashSet<Name>,
    /// Closures whose bodies mention a launcher.
    closures: FxHashSet<Item>,
    seen: FxHashSet<Item>,
    destroyed: FxHashSet<Item>,
    pending: Vec<Item>,
    kernels: Vec<Item>,
    findings: Vec<Finding>,
}

pub fn launched_kernels<'db>(cx: Sema<'db>, declarations: &[Concrete<'db>]) -> (Vec<Item>, Vec<Finding>) {
    let (closures, seen, destroyed, pending, kernels, findings) = Default::default();
    let mut search =
        Search { cx, launchers: launcher_names(cx), closures, seen, destroyed, pending, kernels, findings };
    search.findings.extend(kernel_library_use(cx));
    search.seen = instantiated_elsewhere(cx, declarations, &search.launchers);
    for &concrete in if search.launchers.is_empty() { &[] } else { declarations } {
        let cx = cx.at(concrete.decl.name_site());
        if let Err(failure) = cx.contained_in(concrete.decl, || search.start_from(concrete)) {
            search.give_up(&failure, unfollowed(cx, concrete.decl.id.name));
        }
        while let Some(function) = search.pending.pop() {
            let decl = cx.decl(function.decl);
            let cx = cx.at(decl.name_site());
            if search.seen.len() > MOST_HOST_INSTANCES {
                search.findings.push(unfollowed(cx, function.name()));
                search.pending.clear();
            } else if let Err(failure) = cx.contained_in(decl, || search.read(function)) {
                search.give_up(&failure, unfollowed(cx, function.name()));
                search.pending.clear();
            }
        }
        if search.findings.len() >= MOST_FINDINGS {
            search.findings.truncate(MOST_FINDINGS);
            break;
        }
    }
    (search.kernels, search.findings)
}

/// The host functions that `extern template` leaves to another module, with the kernels that they launch.
fn instantiated_elsewhere<'db>(
    cx: Sema<'db>,
    declarations: &[Concrete<'db>],
    launchers: &FxHashSet<Name>,
) -> FxHashSet<Item> {
    let mut elsewhere = FxHashSet::default();
    let is_meant = |decl: &Decl| {
        decl.is(Flags::INSTANTIATION) && decl.kind == DeclKind::Function && launchers.contains(&decl.id.name)
    };
    for concrete in declarations.iter().filter(|concrete| is_meant(concrete.decl)) {
        match concrete.item(cx) {
            Ok(function) if !concrete.decl.is(Flags::EXTERN) => _ = elsewhere.remove(&function),
            // An inline one is instantiated all the same.
            Ok(function) if !cx.has(function, Flags::INLINE | Flags::CONSTEXPR) => _ = elsewhere.insert(function),
            _ => {}
        }
    }
    elsewhere
}

fn unfollowed(cx: Sema<'_>, name: Name) -> Finding {
    let message = format!(
        "cannot tell which kernels `{name}` instantiates here; instantiate them explicitly where it does not depend on unread code"
    );
    Finding::new(Code::UnsupportedInstantiation, cx.site, message)
}

/// Where the code first names an unread library whose host functions launch kernels of their own.
fn kernel_library_use(cx: Sema<'_>) -> Option<Finding> {
    outline::opaque_headers(cx.db, cx.unit).first()?;
    let is_unread = |library: &Name| cx.visible(Default::default(), *library, None).is_empty();
    let libraries: Vec<_> = ["thrust", "cub", "cutlass"].into_iter().map(Name::from).filter(is_unread).collect();
    let tokens = &preprocessed(cx.db, cx.unit).tokens;
    outline::outline(cx.db, cx.unit)
        .entries
        .iter()
        .filter(|entry| !entry.decl.builtin && is_for_host(&entry.decl))
        .find_map(|entry| {
            let own =
                if entry.decl.kind == DeclKind::Function { &tokens[entry.tokens.clone()] } else { &entry.decl.head };
            let at = own
                .windows(2)
                .position(|pair| libraries.contains(&pair[0].text) && matches!(pair[1].text.as_str(), "::" | ";"))?;
            let message =
                format!("`{}` instantiates kernels of its own, which the native compiler does not read", own[at].text);
            Some(Finding::new(Code::UnsupportedInstantiation, entry.decl.site(at, at + 1), message))
        })
}

fn is_for_host(decl: &Decl) -> bool {
    decl.is(Flags::HOST) || !decl.is(Flags::DEVICE | Flags::GLOBAL)
}

/// The position of the first of `names` among `tokens`.
fn mention(names: &FxHashSet<Name>, tokens: &[Token]) -> Option<usize> {
    tokens.iter().position(|token| names.contains(&token.text))
}

impl<'db> Search<'db> {
    /// Host code is read tolerantly, so only a bug of ours is told as it is.
    fn give_up(&mut self, failure: &Finding, unfollowed: Finding) {
        self.findings.push(if failure.code == Code::UnsupportedBug { failure.clone() } else { unfollowed });
    }

    fn tokens(&self, decl: &Decl) -> &'db [Token] {
        outline::all_tokens(self.cx.db, self.cx.unit, decl.id)
    }

    fn start_from(&mut self, concrete: Concrete<'db>) -> Res<()> {
        let (decl, cx) = (concrete.decl, self.cx);
        let is_instantiation = decl.is(Flags::INSTANTIATION) && !decl.is(Flags::EXTERN);
        if decl.kind == DeclKind::Class && is_instantiation {
            cx.instantiated_members(concrete.item(cx)?)?.into_iter().for_each(|function| self.reach(function));
            return Ok(());
        }
        let tokens = if decl.kind == DeclKind::Function { self.tokens(decl) } else { &decl.head };
        let does_nothing = decl.is(Flags::EXTERN) || decl.kind != DeclKind::Variable;
        if !is_for_host(decl)
            || !decl.is(Flags::DEFINED) && !is_instantiation && does_nothing
            || mention(&self.launchers, tokens).is_none()
                && !(is_instantiation && self.launchers.contains(&decl.id.name))
        {
            return Ok(());
        }
        match decl.kind {
            DeclKind::Function => match concrete.item(cx) {
                Ok(function) => self.reach(function),
                // Its signature cannot be matched to a declaration, but its body can still be read.
                Err(_) if decl.is(Flags::DEFINED) && !decl.is(Flags::ELABORATION) => {
                    self.reach(Item::new(decl.id, concrete.scope))
                }
                Err(failure) => return Err(failure),
            },
            DeclKind::Variable => self.read_variable(concrete)?,
            // A base or a field may have virtual functions that launch, which laying the class out refuses.
            DeclKind::Class => drop(cx.layout(concrete.item(cx)?)?),
            _ => {}
        }
        Ok(())
    }

    /// Its own, and those of its bases and fields.
    fn reach_destructors(&mut self, ty: Type) {
        let Some(class) = ty.innermost().as_class().filter(|class| self.launchers.contains(&class.name())) else {
            return;
        };
        if self.destroyed.insert(class) {
            self.cx.own_members(class, names::destructor()).into_iter().flatten().for_each(|&own| self.reach(own));
            self.cx.parts(class).into_iter().flatten().for_each(|part| self.reach_destructors(part.ty));
        }
    }

    fn read_variable(&mut self, concrete: Concrete<'db>) -> Res<()> {
        let (cx, decl) = (self.cx, concrete.decl);
        let Err(failure) = self.read_initializer(Parser::new(cx, decl, concrete.scope)) else { return Ok(()) };
        let reading = Parser::new(cx, decl, concrete.scope).salvaged_declaration();
        if !reading.closures.is_empty() {
            return Err(failure);
        }
        let suspects = self.launchers.clone();
        self.follow(decl, &decl.head, &reading, &suspects);
        Ok(())
    }

    fn read_initializer(&mut self, mut parser: Parser<'db>) -> Res<()> {
        let declared = parser.object_declarator()?.ty;
        let (ty, init) = parser.initializer(declared)?;
        if self.cx.is_closure(ty) {
            return self.cx.unsupported("a lambda outside functions that launches kernels");
        }
        init.walk(&mut |expr| self.visit(expr));
        Ok(())
    }

    fn reach(&mut self, function: Item) {
        if self.seen.insert(function) {
            self.pending.push(function);
        }
    }

    fn visit(&mut self, expr: &Expr) {
        if let ExprKind::Function(function) | ExprKind::Construct { constructor: function, .. } = *expr.kind {
            self.reach(function);
        }
        if let ExprKind::Variable(variable) = *expr.kind
            && self.launchers.contains(&variable.name())
        {
            self.reach(variable);
        }
        self.reach_destructors(expr.ty);
    }

    /// Whether code that is handed `arg` can launch through it without naming a launcher.
    fn carries_launcher(&self, arg: Arg) -> bool {
        match arg {
            Arg::Type(ty) if let Some(class) = ty.as_class() => {
                self.closures.contains(&class)
                    || self.launchers.contains(&class.name())
                    || flatten(class.arg_list()).into_iter().any(|arg| self.carries_launcher(arg))
            }
            Arg::Template(item) => self.launchers.contains(&item.name()),
            _ => arg.parts().into_iter().any(|part| self.carries_launcher(part)),
        }
    }

    fn read(&mut self, function: Item) -> Res<()> {
        let cx = self.cx;
        if cx.decl(function.decl).kind == DeclKind::Variable {
            return self.read_initializer(cx.variable_parser(function)?);
        }
        let declarations = cx.declarations(function)?;
        for arg in std::iter::successors(Some(function), |item| item.owner()).flat_map(|item| flatten(item.arg_list()))
        {
            if let Arg::Address(_, item) = arg
                && cx.decl(item.decl).kind == DeclKind::Function
            {
                self.reach(item);
            }
        }
        if declarations.flags.contains(Flags::GLOBAL) {
            self.kernels.extend(function.is_instantiated().then_some(function));
            return Ok(());
        }
        let Some(definition) = &declarations.definition else { return Ok(()) };
        let decl = cx.decl(definition.decl);
        let tokens = self.tokens(decl);
        let context = flatten(function.arg_list())
            .into_iter()
            .chain(function.owner().map(|class| Arg::Type(Type::of_class(class))));
        let is_handed_launcher = context.into_iter().any(|arg| self.carries_launcher(arg));
        if !is_for_host(decl) || !is_handed_launcher && mention(&self.launchers, &tokens[decl.name_at + 1..]).is_none()
        {
            return Ok(());
        }
        let reading = Parser::of_body(cx, function, definition).host_reading();
        let suspects = self.suspects(function, tokens, &reading);
        for (closure, range) in &reading.closures {
            if mention(&suspects, &tokens[range.clone()]).is_some() {
                self.closures.insert(*closure);
                let operators = cx.own_members(*closure, names::operator("()"))?.iter();
                operators
                    .filter(|operator| !cx.decl(operator.decl).is_template())
                    .for_each(|&operator| self.reach(operator));
            }
        }
        self.follow(decl, tokens, &reading, &suspects);
        Ok(())
    }

    /// Goes on to what was read, and reports each of the `suspects` that was not.
    fn follow(&mut self, decl: &Decl, tokens: &[Token], reading: &HostReading, suspects: &FxHashSet<Name>) {
        let cx = self.cx;
        for &(ty, at) in &reading.unmade {
            if self.carries_launcher(Arg::Type(ty)) {
                self.findings.push(unfollowed(cx.at(decl.site(at, at + 1)), tokens[at].text));
            }
        }
        reading.statements.iter().for_each(|statement| statement.walk(&mut |expr| self.visit(expr)));
        let is_unresolved = |at: &usize| {
            suspects.contains(&tokens[*at].text) && !reading.resolved.iter().any(|range| range.contains(at))
        };
        for unread in &reading.unread {
            if let Some(at) = unread.clone().find(is_unresolved) {
                let finding = unfollowed(cx.at(decl.site(at, at + 1)), tokens[at].text);
                self.findings.extend((!self.findings.contains(&finding)).then_some(finding));
            }
        }
    }

    /// The launchers, and this function's own names for things that carry one.
    fn suspects(&self, function: Item, tokens: &[Token], reading: &HostReading) -> FxHashSet<Name> {
        let mut suspects = self.launchers.clone();
        let decl = self.cx.decl(function.decl);
        let carried = decl.params().iter().zip(function.arg_list()).filter(|&(_, &arg)| self.carries_launcher(arg));
        suspects.extend(carried.map(|(param, _)| param.name));
        if let Some(Scope::Frame(frame)) = function.owner().map(|closure| closure.scope) {
            let captured = frame.bindings.iter().filter(|(_, binding)| matches!(binding, crate::model::Binding::Capture { ty, .. } if self.carries_launcher(Arg::Type(*ty))));
            suspects.extend(captured.map(|&(name, _)| name));
        }
        for (name, ty, declaration) in &reading.variables {
            let is_launching_lambda =
                self.cx.is_closure(ty.referent()) && mention(&suspects, &tokens[declaration.clone()]).is_some();
            suspects.extend((is_launching_lambda || self.carries_launcher(Arg::Type(*ty))).then_some(*name));
        }
        suspects
    }
}
