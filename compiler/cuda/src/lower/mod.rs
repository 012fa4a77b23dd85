//! Typed bodies to IR. Every local lives in a stack slot; the IR's passes make registers of them.

mod attributes;
mod calls;
mod cleanups;
mod objects;
mod places;
mod statements;
mod subscripts;
mod values;
mod wide;

use std::sync::Arc;

use ptxlens_ir::{self as ir, Block, Builder, Lowered, Param, Symbol, Value};
use ptxlens_source::{Code, Db, Finding, Name, Note, Severity, Unit};

use crate::model::{Body, Expr, ExprKind, Item, Kind, Local, Quals, Type};
use crate::outline::{Flags, names};
use crate::parse::Parser;
use crate::sema::{Res, Sema};
use cleanups::Cleanup;
use places::Place;

/// Where a local's object is.
#[derive(Clone, Copy)]
enum Home {
    Address(Value),
    /// A reference: the variable holds the address.
    Reference(ir::Variable),
}

struct Lowerer<'db> {
    cx: Sema<'db>,
    builder: Builder,
    /// Left open until the end, for what must be set before anything else runs.
    entry: Block,
    /// The function's own flags; `None` for a constant expression.
    flags: Option<Flags>,
    locals: Vec<Local>,
    homes: Vec<Option<Home>>,
    this: Option<Value>,
    /// The result's type, and for a class where it goes.
    result: (Type, Option<Value>),
    /// The values of the enclosing `Let`s and `Update`s.
    bound: Vec<Vec<Value>>,
    cleanups: Vec<Cleanup>,
    /// How many conditional operands enclose the expression.
    conditional_depth: u32,
    /// The temporary that the reference being declared keeps alive, and its cleanup once it is made.
    extended: (Option<*const ExprKind>, Option<Cleanup>),
    jumps: statements::Jumps,
    findings: Vec<Finding>,
}

#[salsa::tracked(cycle_result = lowering_cycle)]
pub fn lowered_body(db: &dyn Db, unit: Unit, function: Item) -> Arc<Lowered> {
    let cx = Sema::new(db, unit);
    let cx = cx.at(cx.decl(function.decl).name_site());
    let mut lowered = cx
        .nested(|| lower_function(cx, function))
        .unwrap_or_else(|failure| failed(Finding::clone(&cx.placed(&failure))));
    // A fault inside a built-in header is a gap in that header, unless it checks its arguments.
    for finding in
        lowered.findings.iter_mut().filter(|finding| finding.at.builtin && finding.severity == Severity::Error)
    {
        if finding.code != Code::TypeStaticAssert {
            let message = format!("the built-in `{function}` does not cover this use: {}", finding.message);
            *finding = Finding::new(Code::UnsupportedLibrary, finding.at, message);
        }
    }
    if function.is_instantiated() && !cx.site.builtin {
        let note = Note { at: cx.site, message: format!("in `{function}`") };
        lowered.findings.iter_mut().for_each(|finding| finding.notes.push(note.clone()));
    }
    Arc::new(lowered)
}

fn lowering_cycle(db: &dyn Db, _: salsa::Id, unit: Unit, function: Item) -> Arc<Lowered> {
    let site = Sema::new(db, unit).decl(function.decl).name_site();
    Arc::new(failed(Finding::new(
        Code::UnsupportedConstruct,
        site,
        "a constant inside this function needs the function's own result",
    )))
}

fn failed(finding: Finding) -> Lowered {
    Lowered { function: None, findings: vec![finding] }
}

fn lower_function(cx: Sema<'_>, function: Item) -> Res<Lowered> {
    let declarations = cx.declarations(function)?;
    let (symbol, result) = (*cx.function_symbol(function)?, cx.result_type(function)?);
    let Some(definition) = &declarations.definition else { return Ok(Lowered::default()) };
    let decl = cx.decl(definition.decl);
    let cx = cx.at(decl.name_site());
    let is_kernel = declarations.flags.contains(Flags::GLOBAL);
    if is_kernel && (!result.is_void() || cx.has_object(function)) {
        return cx.invalid("a kernel must return `void`, and cannot be a member function that is not static");
    }
    if cx.signature(function)?.ty.variadic {
        return cx.unsupported("functions with C's `...`");
    }
    if decl.is(Flags::DEFAULTED) && !function.name().starts_with('<') {
        return cx.unsupported("this defaulted function");
    }
    let (body, findings) = Parser::of_body(cx, function, definition).body(result);
    if !findings.is_empty() {
        return Ok(Lowered { function: None, findings });
    }
    let object = function.owner().filter(|_| cx.has_object(function));
    let signature = signature_of(cx, &body, object.is_some(), result, is_kernel)?;
    let mut builder = Builder::new(symbol, signature, attributes::of(cx, function)?, cx.site);
    if is_kernel {
        builder.describe_arguments(body.locals[..body.params].iter().map(|local| argument(cx, local)).collect());
    }
    let mut lowerer = Lowerer::new(cx, builder, Some(declarations.flags));
    lowerer.function(&body, object, result, function.name() == names::destructor())?;
    let findings = std::mem::take(&mut lowerer.findings);
    let function = (!findings.iter().any(Finding::blocks_output)).then(|| Arc::new(lowerer.finish()));
    Ok(Lowered { function, findings })
}

fn signature_of(cx: Sema<'_>, body: &Body, has_object: bool, result: Type, is_kernel: bool) -> Res<ir::Signature> {
    let mut params = Vec::from_iter(has_object.then_some(Param::scalar(ir::Type::Ptr)));
    for &Local { ty, grid_constant, .. } in &body.locals[..body.params] {
        params.push(match calls::abi_param(cx, ty.stored(), is_kernel)? {
            Param::Scalar { ty: scalar, signed, .. } => {
                Param::Scalar { ty: scalar, signed, restrict: ty.quals().contains(Quals::RESTRICT) }
            }
            Param::Bytes { size, align, .. } => Param::Bytes { size, align, grid_constant },
        });
    }
    calls::with_result(cx, params, result)
}

fn argument(cx: Sema<'_>, local: &Local) -> ir::Argument {
    let pointee_align = local.ty.pointee().and_then(|pointee| cx.align_of(pointee).ok());
    ir::Argument { name: local.name, pointee_align: pointee_align.unwrap_or(1) }
}

/// A function that initialises the object its one parameter points to.
pub fn thunk(cx: Sema<'_>, init: &Expr) -> Res<ir::Function> {
    let signature = ir::Signature { params: vec![Param::scalar(ir::Type::Ptr)], result: None };
    let mut lowerer =
        Lowerer::new(cx, Builder::new(Symbol::external("constant"), signature, Default::default(), cx.site), None);
    let place = Place::new(lowerer.builder.param(0), cx.align_of(init.ty)?);
    lowerer.full_expression(|lowerer| lowerer.initialize(init, place))?;
    lowerer.builder.ret(None);
    Ok(lowerer.finish())
}

fn is_passed_in_memory(ty: Type) -> bool {
    ty.is_class() || ty.is_wide()
}

/// The IR type of a scalar's value.
fn scalar_type(ty: Type) -> ir::Type {
    match ty.kind {
        _ if ty.is_bool() => ir::Type::I1,
        Kind::Float => ir::Type::F32,
        Kind::Double | Kind::LongDouble => ir::Type::F64,
        _ => ty.as_int().and_then(|int| ir::Type::int_of_size(int.size())).unwrap_or(ir::Type::Ptr),
    }
}

impl<'db> Lowerer<'db> {
    fn new(cx: Sema<'db>, mut builder: Builder, flags: Option<Flags>) -> Self {
        let (entry, start) = (builder.current_block(), builder.create_block());
        builder.switch_to(start);
        Self {
            cx,
            builder,
            entry,
            flags,
            locals: Vec::new(),
            homes: Vec::new(),
            this: None,
            result: (Type::VOID, None),
            bound: Vec::new(),
            cleanups: Vec::new(),
            conditional_depth: 0,
            extended: (None, None),
            jumps: statements::Jumps::new(start),
            findings: Vec::new(),
        }
    }

    fn finish(mut self) -> ir::Function {
        self.builder.switch_to(self.entry);
        self.builder.set_site(self.cx.site);
        self.builder.jump(self.jumps.start);
        self.builder.finish()
    }

    fn function(&mut self, body: &Body, object: Option<Item>, result: Type, is_destructor: bool) -> Res<()> {
        self.locals.clone_from(&body.locals);
        self.homes = vec![None; body.locals.len()];
        let mut params = 0..;
        let mut next = |lowerer: &mut Self| lowerer.builder.param(params.next().unwrap_or_default());
        self.result = (result.stored(), is_passed_in_memory(result).then(|| next(self)));
        self.this = object.map(|_| next(self));
        for (index, local) in body.locals[..body.params].iter().enumerate() {
            let value = next(self);
            if is_passed_in_memory(local.ty) {
                self.homes[index] = Some(Home::Address(value));
            } else {
                let value = self.received(value, local.ty.stored());
                self.set_local(index, value)?;
            }
        }
        if let (true, Some(class), Some(this)) = (is_destructor, object, self.this) {
            self.cleanups.push(Cleanup::members(this, class));
        }
        self.block(&body.statements)?;
        self.builder.set_site(self.cx.site);
        let undefined = self.builder.function().signature.result_type().map(|ty| self.builder.undef(ty));
        self.leave(undefined)
    }

    fn slot(&mut self, ty: Type, align: u32, name: Name) -> Res<Place> {
        let Ok(size) = u32::try_from(self.cx.size_of(ty)?) else {
            return self.here().invalid(format!("`{ty}` is too large for a thread's memory"));
        };
        let align = align.max(self.cx.align_of(ty)?);
        // Code reads arrays through vector types, and nvcc happens to align them enough for that.
        let generous = if ty.as_array().is_some() { size.next_power_of_two().min(16) } else { 1 };
        let slot = self.builder.create_slot(size, align.max(generous), name);
        Ok(Place::new(self.builder.slot_address(slot), align))
    }

    fn temporary(&mut self, ty: Type) -> Res<Place> {
        self.slot(ty, 1, names::anonymous())
    }

    fn here(&self) -> Sema<'db> {
        self.cx.at(self.builder.site())
    }

    /// Lowers the inside of `expr`, attributing its instructions to it.
    fn within<T>(&mut self, expr: &Expr, lower: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let outer = self.builder.site();
        if !expr.site.builtin || outer.builtin && expr.site != ptxlens_source::Site::none() {
            self.builder.set_site(expr.site);
        }
        let outcome = crate::with_stack(|| lower(self));
        self.builder.set_site(outer);
        outcome
    }

    /// Whether the function is compiled for the device in its own right, and not merely `constexpr`.
    fn is_device_code(&self) -> bool {
        self.flags.is_some_and(|flags| flags.intersects(Flags::DEVICE | Flags::GLOBAL | Flags::LAMBDA))
    }

    /// nvcc lets such a function name what only the host has, so long as the device never runs that part.
    fn may_be_host_only(&self) -> bool {
        self.flags.is_some_and(|flags| flags.contains(Flags::HOST)) || self.flags.is_some() && !self.is_device_code()
    }

    /// Device code reaches for something that only the host has.
    fn report_host_use(&mut self, code: Code, message: String) {
        let code = if self.may_be_host_only() { Code::UnsupportedConstruct } else { code };
        let finding = Finding::new(code, self.builder.site(), message);
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    /// Ends the path, with a finding that holds only if a kernel can take it.
    fn leave_to_host(&mut self, finding: Finding) {
        self.builder.report(finding);
        self.builder.trap();
        self.builder.unreachable();
    }
}
