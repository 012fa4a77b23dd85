//! The instructions that reach memory.

use ptxlens_ir::{BinaryOp, Scope};
use ptxlens_lowering::atomic::{Order, Ordering, Update};
use ptxlens_source::Site;

use super::Parser;
use crate::faults::{Outcome, invalid, mismatch, unsupported};
use crate::lex::Kind;
use crate::tree::{Action, Operand, Place};
use crate::types::{Shape, Type};

const ORDERINGS: &str = "unordered monotonic acquire release acq_rel seq_cst";
const UPDATES: &str = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat \
    fadd fsub fmax fmin fmaximum fminimum";

impl Parser<'_> {
    /// After the opcode.
    pub(super) fn memory_instruction(&mut self, opcode: &str) -> Outcome<(Action, Type)> {
        match opcode {
            "alloca" => self.alloca(),
            "load" | "store" => self.load_or_store(opcode),
            "atomicrmw" => self.update(),
            "cmpxchg" => self.compare_exchange(),
            "fence" => Ok((Action::Fence(self.order("a fence", "unordered monotonic")?), Type::void())),
            _ => {
                let list = self.address()?;
                self.expect(",")?;
                Ok((Action::NextArgument(list), self.sized_type()?))
            }
        }
    }

    /// `, align N`, if it is next.
    fn trailing_alignment(&mut self) -> Outcome<Option<u32>> {
        if !(self.peek().is("align") || self.has_more_operands() && !self.peek_at(1).is("addrspace")) {
            return Ok(None);
        }
        if self.peek().is("align") {
            let edit =
                ptxlens_source::Edit { at: self.previous().with_part(ptxlens_source::Part::After), text: ",".into() };
            return Err(self.unexpected("`,`").with_fix("add `,`", [edit]).into());
        }
        self.expect(",")?;
        self.expect("align")?;
        self.alignment().map(Some)
    }

    fn alloca(&mut self) -> Outcome<(Action, Type)> {
        while self.eat_any("inalloca swifterror").is_some() {}
        let ty = self.sized_type()?;
        let has_count = self.has_more_operands() && !self.peek_at(1).text.starts_with('a');
        let count = if has_count { Some(self.next_operand()?) } else { None };
        if let Some(count) = count.as_ref().filter(|count| !count.ty.is_int()) {
            return mismatch(count.at, format!("a count is an integer, but not `{}`", count.ty));
        }
        let align = self.trailing_alignment()?.unwrap_or(ty.align);
        let space = if self.has_more_operands() && self.eat(",") { self.address_space()? } else { None };
        if !matches!(space, None | Some(0 | 5)) {
            return invalid(self.previous(), "an `alloca` is in address space 0 or 5");
        }
        Ok((Action::Alloca { ty, count, align }, Type::pointer(space.unwrap_or(0))))
    }

    /// A wider scope than was asked for is always right.
    fn scope(&mut self) -> Outcome<Scope> {
        if !self.eat("syncscope") {
            return Ok(Scope::Sys);
        }
        self.expect("(")?;
        let scope = match self.expect_kind(Kind::String, "the name of a scope")?.string().as_str() {
            "singlethread" | "block" => Scope::Cta,
            "cluster" | "device" => Scope::Gpu,
            "" => Scope::Sys,
            other => {
                let message =
                    format!("NVPTX has no scope `{other}`, but `singlethread`, `block`, `cluster` and `device`");
                return invalid(self.previous(), message);
            }
        };
        self.expect(")").map(|()| scope)
    }

    fn ordering(&mut self, subject: &str, forbidden: &str) -> Outcome<Ordering> {
        Ok(
            match self
                .eat_any(ORDERINGS)
                .ok_or_else(|| self.not_among("an ordering, such as `monotonic`", ORDERINGS))?
            {
                word if super::is_among(word, forbidden) => {
                    return invalid(self.previous(), format!("{subject} cannot be `{word}`"));
                }
                "acquire" => Ordering::Acquire,
                "release" => Ordering::Release,
                "acq_rel" => Ordering::AcquireRelease,
                "seq_cst" => Ordering::Sequential,
                _ => Ordering::Relaxed,
            },
        )
    }

    fn order(&mut self, subject: &str, forbidden: &str) -> Outcome<Order> {
        Ok(Order { scope: self.scope()?, ordering: self.ordering(subject, forbidden)? })
    }

    /// Reads the alignment, which ends an access to a `ty`.
    fn place(&mut self, address: Operand, ty: Type, is_volatile: bool) -> Outcome<Place> {
        let align = self.trailing_alignment()?.unwrap_or(ty.align);
        Ok(Place { address, align, is_volatile })
    }

    fn load_or_store(&mut self, opcode: &str) -> Outcome<(Action, Type)> {
        let (at, is_atomic, is_volatile) = (self.previous(), self.eat("atomic"), self.eat("volatile"));
        let (start, ty) = (self.next, self.sized_type()?);
        let type_at = self.since(start);
        let stored = if opcode == "store" { Some(self.value(ty)?) } else { None };
        if stored.is_none() && ty.is_pointer() && self.starts_value() {
            return invalid(type_at, "a `load` names the type that it reads first, as in `load i32, ptr %p`");
        }
        self.expect(",")?;
        let address = self.address()?;
        let forbidden = if stored.is_some() { "acquire acq_rel" } else { "release acq_rel" };
        let order = if is_atomic { Some(self.order(&format!("a {opcode}"), forbidden)?) } else { None };
        if is_atomic && !self.has_more_operands() {
            return invalid(at, format!("an atomic {opcode} must give its alignment"));
        }
        if is_atomic {
            check_atomic(ty, type_at)?;
        }
        let place = self.place(address, ty, is_volatile)?;
        Ok(match stored {
            Some(value) => (Action::Store(order, value, place), Type::void()),
            None => (Action::Load(order, place), ty),
        })
    }

    fn update(&mut self) -> Outcome<(Action, Type)> {
        let is_volatile = self.eat("volatile");
        let word = self.eat_any(UPDATES).ok_or_else(|| self.not_among("an operation, such as `add`", UPDATES))?;
        let (address, operand) = (self.address()?, self.next_operand()?);
        let ty = operand.ty;
        check_atomic(ty, operand.at)?;
        let update = match (word, &ty.lane().shape) {
            ("xchg", _) => Update::Exchange,
            ("fmaximum", &Shape::Float(float)) => Update::FloatOrNan(float, BinaryOp::FMax),
            ("fminimum", &Shape::Float(float)) => Update::FloatOrNan(float, BinaryOp::FMin),
            (_, &Shape::Float(float)) if let Some(op) = BinaryOp::from_name(word).filter(|op| op.is_float()) => {
                Update::Float(float, op)
            }
            (_, Shape::Foreign(..)) => return unsupported(operand.at, format!("the type `{ty}`")),
            _ if !ty.is_int() || word.starts_with('f') => {
                return mismatch(operand.at, format!("`atomicrmw {word}` does not take `{ty}`"));
            }
            ("add", _) => Update::Add,
            ("sub", _) => Update::Sub,
            ("and", _) => Update::And,
            ("nand", _) => Update::Nand,
            ("or", _) => Update::Or,
            ("xor", _) => Update::Xor,
            ("max", _) => Update::SMax,
            ("min", _) => Update::SMin,
            ("umax", _) => Update::UMax,
            ("umin", _) => Update::UMin,
            ("uinc_wrap", _) => Update::IncrementWrap,
            ("udec_wrap", _) => Update::DecrementWrap,
            ("usub_cond", _) => Update::SubIfNoLess,
            _ => Update::SubSaturating,
        };
        let order = self.order("`atomicrmw`", "unordered")?;
        Ok((Action::Update(update, order, self.place(address, ty, is_volatile)?, operand), ty))
    }

    fn compare_exchange(&mut self) -> Outcome<(Action, Type)> {
        let (_, is_volatile) = (self.eat("weak"), self.eat("volatile"));
        let (address, expected, new) = (self.address()?, self.next_operand()?, self.next_operand()?);
        let ty = expected.ty;
        if new.ty != ty || !ty.is_int() && !ty.is_pointer() {
            return mismatch(new.at, "`cmpxchg` takes two integers or pointers of one type");
        }
        check_atomic(ty, expected.at)?;
        let mut order = self.order("`cmpxchg`", "unordered")?;
        order.ordering = match (order.ordering, self.ordering("a failed `cmpxchg`", "unordered release acq_rel")?) {
            (_, Ordering::Sequential) => Ordering::Sequential,
            (Ordering::Relaxed, on_failure) => on_failure,
            (Ordering::Release, Ordering::Acquire) => Ordering::AcquireRelease,
            (on_success, _) => on_success,
        };
        let result = Type::new(Shape::Struct { name: None, is_packed: false, fields: vec![ty, Type::int(1)] });
        Ok((Action::CompareExchange(order, self.place(address, ty, is_volatile)?, [expected, new]), result))
    }
}

fn check_atomic(ty: Type, at: Site) -> Outcome<()> {
    match ty.bits() {
        Some(bits) if bits >= 8 && bits.is_power_of_two() => Ok(()),
        _ => mismatch(at, format!("an atomic operation takes 8, 16, 32, 64 or 128 bits, but not `{ty}`")),
    }
}
