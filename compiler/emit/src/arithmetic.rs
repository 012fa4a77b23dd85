//! Arithmetic, comparisons and conversions.

use ptxlens_ir::{BinaryOp, CastOp, Condition, Op, Type, UnaryOp, Value};

use crate::function::{Writer, put};
use crate::operand::{Class, Operand, memory_type, register_type};
use crate::select::Fused;

fn bit_type(ty: Type) -> &'static str {
    Class::of(ty.as_int()).suffix()
}

impl Writer<'_> {
    fn ftz(&self, ty: Type) -> &'static str {
        let flushes = self.options.flushes_subnormals() || self.function.attributes.flushes_subnormals;
        if ty == Type::F32 && flushes { ".ftz" } else { "" }
    }

    /// How a division or a square root rounds. Only `float` has an `approximation`.
    fn precision(ty: Type, is_rounded: bool, approximation: &'static str) -> &'static str {
        if is_rounded || ty != Type::F32 { ".rn" } else { approximation }
    }

    pub(crate) fn fused(&mut self, value: Value, fused: Fused) {
        match fused {
            Fused::MulWide { signed, factors, addend } => {
                let (d, [a, b]) = (self.define(value), factors.map(|factor| self.operand(factor)));
                let ty = register_type(Type::I32, signed);
                match addend.map(|addend| self.operand(addend)) {
                    Some(c) => put!(self, "mad.wide.{ty} {d}, {a}, {b}, {c}"),
                    None => put!(self, "mul.wide.{ty} {d}, {a}, {b}"),
                }
            }
            Fused::Mad(inputs) => {
                let (d, [a, b, c]) = (self.define(value), inputs.map(|input| self.operand(input)));
                put!(self, "mad.lo.{} {d}, {a}, {b}, {c}", register_type(self.function.type_of(value), true));
            }
            Fused::Shift([shifted, amount]) => self.shift(value, shifted, amount),
        }
    }

    fn shift(&mut self, value: Value, shifted: Value, amount: Value) {
        let amount = match (self.operand(amount), self.function.type_of(amount)) {
            (Operand::Immediate(_, bits), _) => Operand::Immediate(Type::I32, bits.min(64)),
            (register, Type::I32) => register,
            (register, ty) => self.convert(register, ty, Type::I32, false),
        };
        let (ty, d, a) = (self.function.type_of(value), self.define(value), self.operand(shifted));
        match self.function.values[value].op {
            Op::Binary { op: BinaryOp::Shl, .. } => put!(self, "shl.{} {d}, {a}, {amount}", bit_type(ty)),
            Op::Binary { op: BinaryOp::SShr, .. } => put!(self, "shr.{} {d}, {a}, {amount}", register_type(ty, true)),
            _ => put!(self, "shr.{} {d}, {a}, {amount}", register_type(ty, false)),
        }
    }

    /// An operand of a logical instruction, where a predicate has to be a register.
    fn logical(&mut self, value: Value) -> Operand {
        if self.function.type_of(value) == Type::I1 { self.register(value) } else { self.operand(value) }
    }

    pub(crate) fn binary(&mut self, value: Value, op: BinaryOp) {
        use BinaryOp::*;
        let (args, ty) = (&self.function.values[value].args, self.function.type_of(value));
        if matches!(op, Shl | SShr | UShr) {
            return self.shift(value, args[0], args[1]);
        }
        let (a, b, d) = (self.logical(args[0]), self.logical(args[1]), self.define(value));
        let ftz = self.ftz(ty);
        let division = |approximation| Self::precision(ty, self.options.rounds_division(), approximation);
        let reciprocal = division(".approx");
        let quotient = if self.options.fast_math { reciprocal } else { division(".full") };
        // With no rounding given, `ptxas` may still fuse a product and a sum.
        let rounding = if self.options.fmad && op != op.strict() { "" } else { ".rn" };
        let t = register_type(ty, op.is_signed() || matches!(op, Add | Sub | Mul));
        let one = if ty == Type::F32 { 1f32.to_bits().into() } else { 1f64.to_bits() };
        match op {
            Mul if let Operand::Immediate(_, factor) = b
                && factor.is_power_of_two() =>
            {
                put!(self, "shl.{} {d}, {a}, {}", bit_type(ty), factor.ilog2());
            }
            And | Or | Xor => put!(self, "{}.{} {d}, {a}, {b}", op.name(), bit_type(ty)),
            Add | Sub => put!(self, "{}.{t} {d}, {a}, {b}", op.name()),
            Mul => put!(self, "mul.lo.{t} {d}, {a}, {b}"),
            SMulHi | UMulHi => put!(self, "mul.hi.{t} {d}, {a}, {b}"),
            FAdd | FAddRn => put!(self, "add{rounding}{ftz}.{t} {d}, {a}, {b}"),
            FSub | FSubRn => put!(self, "sub{rounding}{ftz}.{t} {d}, {a}, {b}"),
            FMul | FMulRn => put!(self, "mul{rounding}{ftz}.{t} {d}, {a}, {b}"),
            FDiv if a == Operand::Immediate(ty, one) => put!(self, "rcp{reciprocal}{ftz}.{t} {d}, {b}"),
            FDiv => put!(self, "div{quotient}{ftz}.{t} {d}, {a}, {b}"),
            SDiv | UDiv => put!(self, "div.{t} {d}, {a}, {b}"),
            SRem | URem => put!(self, "rem.{t} {d}, {a}, {b}"),
            SMin | UMin | FMin => put!(self, "min{ftz}.{t} {d}, {a}, {b}"),
            SMax | UMax | FMax => put!(self, "max{ftz}.{t} {d}, {a}, {b}"),
            CopySign => put!(self, "copysign.{t} {d}, {b}, {a}"),
            Shl | SShr | UShr => unreachable!("shifts are written above"),
        }
    }

    pub(crate) fn unary(&mut self, value: Value, op: UnaryOp) {
        use UnaryOp::*;
        let (ty, a) = (self.function.type_of(value), self.register(self.function.values[value].args[0]));
        let (t, bits, ftz) = (register_type(ty, true), bit_type(ty), self.ftz(ty));
        let d = if matches!(op, PopCount | LeadingZeros) { self.fresh(Type::I32) } else { self.define(value) };
        match op {
            Neg | FNeg => put!(self, "neg{ftz}.{t} {d}, {a}"),
            Abs | FAbs => put!(self, "abs{ftz}.{t} {d}, {a}"),
            Not => put!(self, "not.{bits} {d}, {a}"),
            BitReverse => put!(self, "brev.{bits} {d}, {a}"),
            PopCount | LeadingZeros => {
                put!(self, "{}.{bits} {d}, {a}", if op == PopCount { "popc" } else { "clz" });
                let count = self.convert(d, Type::I32, ty, false);
                self.bind(value, count);
            }
            Sqrt => {
                let precision = Self::precision(ty, self.options.rounds_sqrt(), ".approx");
                put!(self, "sqrt{precision}{ftz}.{t} {d}, {a}");
            }
            Floor => put!(self, "cvt.rmi{ftz}.{t}.{t} {d}, {a}"),
            Ceil => put!(self, "cvt.rpi{ftz}.{t}.{t} {d}, {a}"),
            Trunc => put!(self, "cvt.rzi{ftz}.{t}.{t} {d}, {a}"),
            Rint => put!(self, "cvt.rni{ftz}.{t}.{t} {d}, {a}"),
        }
    }

    fn operands<const N: usize>(&self, value: Value) -> [Operand; N] {
        std::array::from_fn(|index| self.operand(self.function.values[value].args[index]))
    }

    pub(crate) fn fma(&mut self, value: Value) {
        let (ty, d, [a, b, c]) = (self.function.type_of(value), self.define(value), self.operands(value));
        let ftz = self.ftz(ty);
        put!(self, "fma.rn{ftz}.{} {d}, {a}, {b}, {c}", ty.name());
    }

    pub(crate) fn compare(&mut self, value: Value, condition: Condition) {
        let ty = self.function.type_of(self.function.values[value].args[0]);
        let is_equality = matches!(condition, Condition::Eq | Condition::Ne);
        // The other names start with a letter for the kind of operand, which PTX puts in the type.
        let test = &condition.name()[usize::from(!is_equality)..];
        let (d, [a, b], ftz) = (self.define(value), self.operands(value), self.ftz(ty));
        put!(self, "setp.{test}{ftz}.{} {d}, {a}, {b}", register_type(ty, is_equality || condition.is_signed()));
    }

    pub(crate) fn choose(&mut self, value: Value) {
        let (args, ty) = (&self.function.values[value].args, self.function.type_of(value));
        let (condition, d, [_, a, b]) = (self.register(args[0]), self.define(value), self.operands(value));
        if ty == Type::I1 {
            put!(self, "mov.pred {d}, {b}");
            put!(self, "@{condition} mov.pred {d}, {a}");
        } else {
            put!(self, "selp.{} {d}, {a}, {b}, {condition}", Class::of(ty).suffix());
        }
    }

    pub(crate) fn cast(&mut self, value: Value, op: CastOp) {
        use CastOp::*;
        let source = self.function.values[value].args[0];
        let (from, to, a) = (self.function.type_of(source), self.function.type_of(value), self.register(source));
        if matches!(op, Trunc | ZExt | SExt) {
            let converted = self.convert(a, from, to, op == SExt);
            return self.bind(value, converted);
        }
        let (signed, d) = (matches!(op, FpToSi | SiToFp), self.define(value));
        let (rounding, ftz) = match op {
            FpToSi | FpToUi => (".rzi", self.ftz(from)),
            SiToFp | UiToFp => (".rn", ""),
            FpExt => ("", self.ftz(from)),
            FpTrunc => (".rn", self.ftz(to)),
            _ => return put!(self, "mov.{} {d}, {a}", bit_type(to)),
        };
        put!(self, "cvt{rounding}{ftz}.{}.{} {d}, {a}", register_type(to, signed), register_type(from, signed));
    }

    /// Truncates or extends the integer in the register `a`.
    pub(crate) fn convert(&mut self, a: Operand, from: Type, to: Type, signed: bool) -> Operand {
        if Class::of(from) == Class::of(to) && to.bits() <= from.bits() {
            return a;
        }
        let d = self.fresh(to);
        match (from, to) {
            (Type::I1, _) => put!(self, "selp.{} {d}, {}, 0, {a}", bit_type(to), if signed { -1 } else { 1 }),
            (_, Type::I1) => {
                let low = self.fresh(from);
                put!(self, "and.{} {low}, {a}, 1", bit_type(from));
                put!(self, "setp.ne.{} {d}, {low}, 0", register_type(from, true));
            }
            _ => put!(self, "cvt.{}.{} {d}, {a}", register_type(to, signed), memory_type(from, signed)),
        }
        d
    }
}
