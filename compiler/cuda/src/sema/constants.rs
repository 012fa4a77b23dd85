//! Constant expressions. What does not fold as the tree is built is lowered to IR and interpreted, so `constexpr`
//! code means exactly what it would at run time.

use std::cell::RefCell;
use std::sync::Arc;

use ptxlens_ir::{self as ir, Initializer, Symbol};
use ptxlens_source::{Code, Handle};

use super::{Failure, Res, Sema};
use crate::lex::literal::little_endian;
use crate::lower;
use crate::model::{Expr, Item, Kind, Literal};
use crate::outline::Flags;

struct CompileTime<'db> {
    cx: Sema<'db>,
    /// Functions that are not `constexpr` may run, as for the initialiser of a device variable.
    any_function: bool,
    /// Why the last function or variable asked for was not available, if that is a fault of its own.
    fault: RefCell<Option<Failure>>,
}

impl CompileTime<'_> {
    fn note_fault(&self, findings: &[ptxlens_source::Finding]) {
        *self.fault.borrow_mut() = findings.iter().find(|finding| finding.blocks_output()).cloned().map(Arc::new);
    }
}

impl ir::Program for CompileTime<'_> {
    fn function(&self, symbol: Symbol) -> Option<Arc<ir::Function>> {
        let function = Item::from_handle(symbol.handle)?;
        if !self.any_function && !self.cx.declarations(function).ok()?.flags.contains(Flags::CONSTEXPR) {
            return None;
        }
        let lowered = lower::lowered_body(self.cx.db, self.cx.unit, function);
        self.note_fault(&lowered.findings);
        lowered.function.clone()
    }

    fn global(&self, symbol: Symbol) -> Option<Arc<ir::Global>> {
        if symbol.handle == Handle::none() {
            return None;
        }
        // Asking for a variable that is not constant could lead back to its own initialiser.
        if Item::from_handle(symbol.handle).is_some_and(|variable| !self.cx.is_read_only(variable).unwrap_or(false)) {
            return None;
        }
        self.cx.global(symbol).inspect_err(|failure| *self.fault.borrow_mut() = Some(failure.clone())).ok()
    }
}

impl Sema<'_> {
    /// The bytes of the object that the prvalue `init` makes.
    pub fn evaluate(self, init: &Expr, any_function: bool) -> Res<Initializer> {
        if init.is_uninitialized() || init.is_zero() {
            return Ok(Initializer::default());
        }
        let cx = self.at(init.site);
        let program = CompileTime { cx, any_function, fault: RefCell::new(None) };
        let thunk = lower::thunk(cx, init)?;
        let evaluated = ir::interpret::evaluate(&program, &thunk, cx.size_of(init.ty)?);
        let is_of_local = |relocation: &ir::Relocation| matches!(relocation.target, ir::RelocationTarget::Global(global) if global.symbol.handle == Handle::none());
        if evaluated.as_ref().is_ok_and(|evaluated| evaluated.relocations.iter().any(is_of_local)) {
            return cx.error(
                Code::TypeNotConstant,
                "this is not a constant, because it holds the address of a local variable",
            );
        }
        evaluated.map_err(|refusal| match program.fault.take() {
            Some(fault) => cx.placed(&fault),
            None if refusal.over_limit => {
                cx.failure(Code::UnsupportedLimit, format!("this was not evaluated, because {}", refusal.reason))
            }
            None => cx.failure(Code::TypeNotConstant, format!("this is not a constant, because {}", refusal.reason)),
        })
    }

    /// The value of a scalar prvalue; `None` for an address, which is no number until the module is loaded.
    pub fn scalar_constant(self, value: &Expr) -> Res<Option<Literal>> {
        if let Some(literal) = value.literal() {
            return Ok(Some(literal));
        }
        let evaluated = self.evaluate(value, false)?;
        let (low, high) = evaluated.bytes.split_at(evaluated.bytes.len().min(8));
        let bits = little_endian(low);
        Ok(evaluated.relocations.is_empty().then(|| match value.ty.kind {
            Kind::Float => Literal::float(f32::from_bits(bits as u32).into()),
            Kind::Double | Kind::LongDouble => Literal::Float(bits),
            _ => Literal::Int(
                value
                    .ty
                    .as_int()
                    .map_or(bits.into(), |int| int.wrap(i128::from(little_endian(high)) << 64 | i128::from(bits))),
            ),
        }))
    }

    pub fn integer_constant(self, expr: Expr) -> Res<i128> {
        let cx = self.at(expr.site);
        let value = cx.scalar_operand(expr)?;
        match if value.ty.is_scalar() { cx.scalar_constant(&value)? } else { None } {
            Some(Literal::Int(number)) => Ok(number),
            _ => cx.mismatch(format!("expected an integer constant, not `{}`", value.ty)),
        }
    }
}
