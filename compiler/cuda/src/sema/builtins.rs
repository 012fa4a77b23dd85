//! The compiler's built-in functions, over which the built-in headers are written.

use ptxlens_ir::{AtomicOp, BinaryOp, CacheHint, Scope, Space, UnaryOp};
use ptxlens_source::Code;

use super::{Res, Sema};
use crate::model::{Expr, ExprKind, Intrinsic, Literal, Quals, Type};

pub fn is_builtin_function(name: &str) -> bool {
    name.strip_prefix("__builtin_").is_some_and(|rest| {
        rest.starts_with("ptx_")
            || matches!(
                rest,
                "inf"
                    | "inff"
                    | "huge_val"
                    | "huge_valf"
                    | "nan"
                    | "nanf"
                    | "expect"
                    | "assume"
                    | "assume_aligned"
                    | "unreachable"
                    | "trap"
                    | "addressof"
                    | "launder"
            )
    })
}

fn word(expr: &Expr) -> Option<&str> {
    if let ExprKind::String(bytes) = &*expr.kind { std::str::from_utf8(bytes).ok() } else { None }
}

fn space(expr: &Expr) -> Option<Space> {
    word(expr).and_then(|name| if name == "constant" { Some(Space::Constant) } else { Space::from_name(name) })
}

/// The operation on operands of type `ty`, and how many it takes.
fn arithmetic(name: &str, ty: Type) -> Option<(Intrinsic, usize)> {
    let by_type = |float, signed, unsigned| {
        let op = if ty.is_floating() {
            float
        } else if ty.is_signed() {
            Some(signed)
        } else {
            Some(unsigned)
        };
        op.map(|op| (Intrinsic::Binary(op), 2))
    };
    let unary = match (name, ty.is_floating()) {
        ("fma", true) => return Some((Intrinsic::Fma, 3)),
        ("min", _) => return by_type(Some(BinaryOp::FMin), BinaryOp::SMin, BinaryOp::UMin),
        ("max", _) => return by_type(Some(BinaryOp::FMax), BinaryOp::SMax, BinaryOp::UMax),
        ("mulhi", _) => return by_type(None, BinaryOp::SMulHi, BinaryOp::UMulHi),
        ("copysign", true) => return Some((Intrinsic::Binary(BinaryOp::CopySign), 2)),
        ("abs", true) => UnaryOp::FAbs,
        ("sqrt", true) => UnaryOp::Sqrt,
        ("floor", true) => UnaryOp::Floor,
        ("ceil", true) => UnaryOp::Ceil,
        ("trunc", true) => UnaryOp::Trunc,
        ("rint", true) => UnaryOp::Rint,
        ("abs", false) => UnaryOp::Abs,
        ("popc", false) => UnaryOp::PopCount,
        ("clz", false) => UnaryOp::LeadingZeros,
        ("brev", false) => UnaryOp::BitReverse,
        _ => return None,
    };
    Some((Intrinsic::Unary(unary), 1))
}

impl Sema<'_> {
    fn intrinsic(self, intrinsic: Intrinsic, args: Vec<Expr>, ty: Type) -> Expr {
        self.prvalue(ExprKind::Intrinsic(intrinsic, args), ty.unqualified())
    }

    pub fn call_builtin(self, name: &str, args: &[Expr]) -> Res<Expr> {
        if args.iter().any(Expr::is_dependent) {
            return Ok(self.unknown());
        }
        let float = |value, ty| Ok(self.literal(Literal::float(value), ty));
        match (name.trim_start_matches("__builtin_"), args) {
            ("inf" | "huge_val", []) => float(f64::INFINITY, Type::DOUBLE),
            ("inff" | "huge_valf", []) => float(f64::INFINITY, Type::FLOAT),
            ("nan", [_]) => float(f64::NAN, Type::DOUBLE),
            ("nanf", [_]) => float(f64::NAN, Type::FLOAT),
            ("expect", [value, _]) => self.convert(value.clone(), self.long().into()),
            ("assume", [_]) | ("unreachable", []) => self.value_initialize(Type::VOID),
            ("assume_aligned", [pointer, ..]) => self.cast(super::CastKind::Any, pointer.clone(), Type::VOID.pointer()),
            ("launder", [pointer]) => self.rvalue(pointer.clone()),
            ("addressof", [place]) if place.is_lvalue() => Ok(self.address_of(place.clone())),
            ("ptx_unsupported", [what]) if let Some(what) = word(what) => {
                self.error(Code::UnsupportedLibrary, format!("the native compiler's built-in headers have no {what}"))
            }
            ("trap", []) => Ok(self.intrinsic(Intrinsic::Trap, Vec::new(), Type::VOID)),
            (other, _) => match self.ptx_builtin(other.trim_start_matches("ptx_"), args)? {
                Some(call) => Ok(call),
                None => self.mismatch(format!("`{name}` does not take these arguments")),
            },
        }
    }

    fn ptx_builtin(self, name: &str, args: &[Expr]) -> Res<Option<Expr>> {
        let any_pointer = |pointer: &Expr| self.convert(pointer.clone(), Type::VOID.qualified(Quals::CV).pointer());
        let (intrinsic, args, ty) = match (name, args) {
            ("sreg", [register]) if let Some(register) = word(register) => {
                (Intrinsic::SpecialRegister(register.into()), Vec::new(), Type::UNSIGNED)
            }
            ("to_space", [name, pointer]) if let Some(space) = space(name) => {
                (Intrinsic::ToSpace(space), vec![any_pointer(pointer)?], self.size_type())
            }
            ("is_space", [name, pointer]) if let Some(space) = space(name) => {
                (Intrinsic::IsSpace(space), vec![any_pointer(pointer)?], Type::BOOL)
            }
            ("from_space", [name, offset]) if let Some(space) = space(name) => (
                Intrinsic::FromSpace(space),
                vec![self.convert(offset.clone(), self.size_type())?],
                Type::VOID.pointer(),
            ),
            ("copy", [destination, source, size]) => {
                let size = u32::try_from(self.integer_constant(size.clone())?).unwrap_or(0);
                (
                    Intrinsic::Copy { size, align: 1 },
                    vec![any_pointer(destination)?, any_pointer(source)?],
                    Type::VOID.pointer(),
                )
            }
            ("load" | "store", [pointer, values @ .., hint]) if values.len() == usize::from(name == "store") => {
                return self.hinted_access(pointer, values.first(), hint);
            }
            ("atomic", [op, scope, pointer, operands @ ..]) => return self.atomic(op, scope, pointer, operands),
            (_, [first, ..]) => {
                let ty = first.ty.unqualified();
                let operation =
                    arithmetic(name, ty).filter(|&(_, count)| count == args.len() && self.is_arithmetic(ty));
                let Some((intrinsic, _)) = operation else { return Ok(None) };
                let args = args.iter().map(|arg| self.convert(arg.clone(), ty)).collect::<Res<_>>()?;
                let result = self.intrinsic(intrinsic, args, ty);
                return Ok(Some(if matches!(name, "popc" | "clz") {
                    self.cast_scalar(result, Type::INT)
                } else {
                    result
                }));
            }
            _ => return Ok(None),
        };
        Ok(Some(self.intrinsic(intrinsic, args, ty)))
    }

    fn hinted_access(self, pointer: &Expr, value: Option<&Expr>, hint: &Expr) -> Res<Option<Expr>> {
        let pointer = self.rvalue(pointer.clone())?;
        let (Some(hint), Some(ty)) = (word(hint).and_then(CacheHint::from_name), pointer.ty.pointee()) else {
            return Ok(None);
        };
        let mut element = ty.unqualified();
        while let Some(class) = element.as_class() {
            let Some(first) = self.parts(class)?.first().copied() else { return Ok(None) };
            element = first.ty.innermost();
        }
        let lanes @ (1 | 2 | 4) = self.size_of(ty)? / self.size_of(element)? else { return Ok(None) };
        let lanes = lanes as u8;
        Ok(Some(match value {
            None => self.intrinsic(Intrinsic::Load { hint, element, lanes }, vec![pointer], ty),
            Some(value) => {
                let source = self.address_of(self.materialize(self.convert(value.clone(), ty.unqualified())?));
                self.intrinsic(Intrinsic::Store { hint, element, lanes }, vec![pointer, source], Type::VOID)
            }
        }))
    }

    fn atomic(self, op: &Expr, scope: &Expr, pointer: &Expr, operands: &[Expr]) -> Res<Option<Expr>> {
        let pointer = self.rvalue(pointer.clone())?;
        let op =
            word(op).and_then(AtomicOp::from_name).filter(|&op| operands.len() == 1 + usize::from(op == AtomicOp::Cas));
        let ty = pointer.ty.pointee().filter(|&ty| self.is_arithmetic(ty));
        let (Some(op), Some(scope), Some(ty)) = (op, word(scope).and_then(Scope::from_name), ty) else {
            return Ok(None);
        };
        let operands = operands.iter().map(|operand| self.convert(operand.clone(), ty));
        let args = std::iter::once(Ok(pointer)).chain(operands).collect::<Res<_>>()?;
        Ok(Some(self.intrinsic(Intrinsic::Atomic(op, scope), args, ty)))
    }

    /// `__builtin_bit_cast(to, expr)`
    pub fn bit_cast(self, to: Type, expr: Expr) -> Res<Expr> {
        if to.is_dependent() || expr.is_dependent() {
            return Ok(self.unknown());
        }
        let expr = self.settle(expr)?;
        if self.size_of(to)? != self.size_of(expr.ty)? {
            return self.mismatch(format!("`{to}` and `{}` differ in size", expr.ty));
        }
        if [to, expr.ty].iter().all(|ty| ty.is_scalar() && !ty.is_bool() && !ty.is_wide()) {
            return Ok(self.intrinsic(Intrinsic::Bitcast, vec![self.rvalue(expr)?], to));
        }
        // Going through a temporary of the new type keeps each access within its own type's alignment.
        let source = Expr { ty: to.unqualified(), ..self.part(expr, 0, to) };
        let copy = self.prvalue(ExprKind::CopyOf(source), to.unqualified());
        if to.is_scalar() { self.rvalue(self.materialize(copy)) } else { Ok(copy) }
    }
}
