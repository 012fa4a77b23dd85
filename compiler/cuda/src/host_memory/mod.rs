//! Host code that takes the device's memory for its own, or its own for the device's.
//!
//! Only functions that launch a kernel or name a device variable are read. What cannot be read is passed over.

mod locals;
mod unread;

use ptxlens_source::{Code, Db, Finding, Name, Site, Unit};
use rustc_hash::FxHashSet;

use crate::model::{Expr, ExprKind, Item};
use crate::outline::{self, DeclKind, Flags};
use crate::parse::Parser;
use crate::preprocess::preprocessed;
use crate::roots::concrete_declarations;
use crate::sema::Sema;
use locals::Locals;

/// How many instances of host templates are read.
const MOST_FUNCTIONS: usize = 2000;
/// The runtime's functions that take the address of memory, where their `Symbol` kin take a variable.
const TAKE_ADDRESSES: [&str; 6] =
    ["cudaMemcpy", "cudaMemcpyAsync", "cudaMemset", "cudaMemsetAsync", "cudaFree", "cudaMalloc"];

pub fn host_findings(cx: Sema<'_>) -> Vec<Finding> {
    let is_candidate = |decl: &outline::Decl| {
        decl.kind == DeclKind::Function && decl.is(Flags::DEFINED) && is_worth_reading(cx.db, cx.unit, decl.id)
    };
    let outline = outline::outline(cx.db, cx.unit);
    let has_template = outline.entries.iter().any(|entry| entry.decl.is_template() && is_candidate(&entry.decl));
    // Any host function may be the one that instantiates a template.
    let concrete = concrete_declarations(cx)
        .into_iter()
        .filter(|concrete| is_candidate(concrete.decl) || has_template && concrete.decl.kind == DeclKind::Function);
    let mut functions: Vec<Item> = concrete.filter_map(|concrete| concrete.item(cx).ok()).collect();
    let mut seen: FxHashSet<Item> = functions.iter().copied().collect();
    let (mut findings, most) = (Vec::new(), seen.len() + MOST_FUNCTIONS);
    while let Some(function) = functions.pop() {
        match cx.contained_in(cx.decl(function.decl), || Ok(examine(cx.db, cx.unit, function))) {
            Ok((found, instances)) => {
                findings.extend_from_slice(found);
                functions.extend(instances.iter().filter(|&&instance| seen.len() < most && seen.insert(instance)));
            }
            Err(bug) => findings.push(Finding::clone(&bug)),
        }
    }
    // Host code is read as the device's pass sees it. A note's site stands for its whole declaration.
    let may_differ = |site: Site, start: u32| {
        let first = outline::DeclId::from_handle(site.item).and_then(|id| outline::first_token(cx.db, cx.unit, id));
        first.is_some_and(|first| {
            preprocessed(cx.db, cx.unit).may_differ_on_host(first + start as usize..first + site.end as usize)
        })
    };
    findings.retain(|each: &Finding| {
        !may_differ(each.at, each.at.start) && !each.notes.iter().any(|note| may_differ(note.at, 0))
    });
    findings
}

#[salsa::tracked]
pub fn device_variable_names(db: &dyn Db, unit: Unit) -> FxHashSet<Name> {
    let declarations = outline::outline(db, unit).entries.iter().map(|entry| &entry.decl);
    let is_on_device = |decl: &outline::Decl| decl.kind == DeclKind::Variable && decl.is(Flags::DEVICE_STORAGE);
    declarations.filter(|decl| !decl.builtin && is_on_device(decl)).map(|decl| decl.id.name).collect()
}

fn is_worth_reading(db: &dyn Db, unit: Unit, id: outline::DeclId) -> bool {
    let decl = outline::decl(db, unit, id);
    if decl.builtin || decl.is(Flags::DEVICE | Flags::GLOBAL) {
        return false;
    }
    let (tokens, names) = (outline::all_tokens(db, unit, id), device_variable_names(db, unit));
    tokens.windows(2).any(|pair| pair[0].text == "<<" && pair[1].text == "<" || names.contains(&pair[0].text))
}

/// What is wrong in a host function, and the instances of templates that it calls and that are worth reading too.
#[salsa::tracked]
fn examine(db: &dyn Db, unit: Unit, function: Item) -> (Vec<Finding>, Vec<Item>) {
    let cx = Sema::new(db, unit);
    let declarations =
        cx.declarations(function).ok().filter(|all| !all.flags.intersects(Flags::DEVICE | Flags::GLOBAL));
    let Some(definition) = declarations.and_then(|all| all.definition.as_ref()) else { return Default::default() };
    let reading = Parser::of_body(cx, function, definition).host_reading();
    let tokens = outline::all_tokens(db, unit, definition.decl);
    let mut host = HostCode { cx, locals: Locals::new(&reading, tokens), findings: Vec::new() };
    for (variable, at, statement) in reading.unread_variables.iter().cloned() {
        let Ok(Expr { ty, .. }) = cx.variable(variable) else { continue };
        if host.is_only_on_device(variable) && unread::is_accessed(tokens, statement, at, ty.is_scalar()) {
            let message = format!(
                "host code uses a stand-in for `{variable}`, not the device's copy; use `cudaMemcpyFromSymbol`"
            );
            host.report_device_variable(variable, cx.decl(definition.decl).site(at, at + 1), message);
        }
    }
    let mut instances = Vec::new();
    for statement in &reading.statements {
        statement.walk(&mut |expr| match *expr.kind {
            ExprKind::Function(callee) if callee.is_instantiated() && is_worth_reading(db, unit, callee.decl) => {
                instances.push(callee);
            }
            _ => host.visit(expr),
        });
    }
    // Memory that is registered with the runtime is within the device's reach.
    let registers = tokens.iter().any(|token| token.text.starts_with("cudaHostRegister"));
    host.findings.retain(|finding| !registers || finding.code != Code::SpaceHostPointer);
    (host.findings, instances)
}

struct HostCode<'db> {
    cx: Sema<'db>,
    locals: Locals,
    findings: Vec<Finding>,
}

impl HostCode<'_> {
    /// A constant has its value on the host too, and a managed variable is in both places.
    fn is_only_on_device(&self, variable: Item) -> bool {
        let flags = self.cx.variable_flags(variable).unwrap_or(Flags::empty());
        let is_variable = self.cx.variable(variable).is_ok_and(|place| !place.ty.innermost().is_const());
        flags.intersects(Flags::DEVICE_STORAGE) && !flags.contains(Flags::MANAGED) && is_variable
    }

    fn device_variable(&self, variable: Option<&Expr>) -> Option<Item> {
        let ExprKind::Variable(item) = *variable?.kind else { return None };
        self.is_only_on_device(item).then_some(item)
    }

    fn visit(&mut self, expr: &Expr) {
        match &*expr.kind {
            ExprKind::Load(place) | ExprKind::CopyOf(place) => self.access(place, "reads", "cudaMemcpyFromSymbol"),
            ExprKind::Assign { place, .. } | ExprKind::Update { place, .. } => {
                self.access(place, "writes", "cudaMemcpyToSymbol");
            }
            ExprKind::Launch(call) if let ExprKind::Call { args, .. } = &*call.kind => {
                for arg in args {
                    let pointers = self.locals.pointers_passed(arg, self.cx.size_of(arg.ty).unwrap_or(0));
                    pointers.iter().for_each(|pointer| self.kernel_argument(pointer, arg.site));
                }
            }
            ExprKind::Call { callee, args }
                if let ExprKind::Function(function) = *callee.kind
                    && self.cx.decl(function.decl).builtin
                    && (TAKE_ADDRESSES.contains(&function.name().as_str()) || function.name().starts_with("mem")) =>
            {
                args.iter().for_each(|arg| self.device_address(arg, arg.site));
            }
            _ => {}
        }
    }

    fn report(&mut self, finding: Finding) {
        if !finding.at.builtin && !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    fn report_device_variable(&mut self, variable: Item, at: Site, message: String) {
        let declaration = self.cx.decl(variable.decl).name_site();
        let finding = Finding::new(Code::SpaceDeviceVariable, at, message);
        self.report(finding.with_note(declaration, format!("`{variable}` is in the device's memory")));
    }

    fn access(&mut self, place: &Expr, verb: &str, remedy: &str) {
        if let Some(variable) = self.device_variable(self.locals.variable_of(place)) {
            let message =
                format!("host code {verb} a stand-in for `{variable}`, not the device's copy; use `{remedy}`");
            self.report_device_variable(variable, place.site, message);
        }
    }

    fn device_address(&mut self, pointer: &Expr, at: Site) {
        if let Some(variable) = self.device_variable(self.locals.pointee_of(pointer)) {
            let message =
                format!("in host code this is not the device's address of `{variable}`; use `cudaGetSymbolAddress`");
            self.report_device_variable(variable, at, message);
        }
    }

    fn kernel_argument(&mut self, pointer: &Expr, at: Site) {
        self.device_address(pointer, at);
        let place = match self.locals.pointee_of(pointer).map(|variable| &*variable.kind) {
            Some(ExprKind::Local(local)) if self.locals.is_on_stack(*local) => "the host's stack",
            Some(&ExprKind::Variable(item))
                if self.cx.variable_flags(item).is_ok_and(|flags| !flags.intersects(Flags::DEVICE_STORAGE)) =>
            {
                "a host variable"
            }
            _ => return,
        };
        let message =
            format!("this points into {place}, which a kernel cannot reach; copy it to memory from `cudaMalloc`");
        self.report(Finding::new(Code::SpaceHostPointer, at, message));
    }
}
