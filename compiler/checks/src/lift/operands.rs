//! The values of operands, and the variables that registers become.

use std::sync::Arc;

use ptxlens_ir::{Asm, AsmInput, BinaryOp, CastOp, GlobalRef, Loc, Op, Space, Type, Value, Variable};
use ptxlens_isa::instruction::special_register;
use ptxlens_isa::syntax::{Operand, OperandKind};
use ptxlens_isa::{Entity, RegisterType, ScalarType};

use super::{Lifter, Run, Step, Storage};

/// The run that an instruction is in, and the variables of that run's asm operands.
#[derive(Clone, Copy)]
pub(super) struct Context<'r> {
    pub run: &'r Run<'r>,
    pub operands: &'r [Option<Variable>],
}

pub(super) fn integer_type(scalar: ScalarType) -> Option<Type> {
    if scalar == ScalarType::Predicate { Some(Type::I1) } else { Type::int_of_size(scalar.bits() / 8) }
}

impl<'a> Lifter<'a> {
    /// Gives each operand of an asm statement a variable, with its value if the statement is given one.
    pub fn pass_operands(
        &mut self,
        asm: &Asm,
        registers: &[Option<Type>],
        args: &[Value],
        loc: Loc,
    ) -> Vec<Option<Variable>> {
        self.loc = loc;
        let variables: Vec<_> = registers.iter().map(|ty| ty.map(|ty| self.function.variables.push(ty))).collect();
        let inputs = (asm.outputs.len()..).zip(&asm.inputs).map(|(number, input)| match *input {
            AsmInput::Tied(output) => output as usize,
            AsmInput::Operand(_) => number,
        });
        let read = asm.outputs.iter().enumerate().filter(|(_, output)| output.read).map(|(number, _)| number);
        // An output that the text may not write must not seem to hold what some other path gave it.
        for (&variable, output) in variables.iter().flatten().zip(&asm.outputs) {
            let any = self.step(Step::Unknown, Some(output.register), &[]);
            self.set(variable, any);
        }
        for (number, &(mut arg)) in inputs.chain(read).zip(args) {
            let typed = asm.source.as_ref().and_then(|source| source.operands[number].space);
            // The type still says where a pointer points when nothing shows where it came from.
            if let Some(space) = typed.filter(|_| !self.shows_its_origin(arg)) {
                let generic = self.step(Step::Computed, Some(Type::Ptr), &[arg]);
                arg = self.push(Op::ToSpace(space), Some(Type::I64), &[generic]);
            }
            variables.get(number).into_iter().flatten().for_each(|&variable| self.set(variable, arg));
        }
        variables
    }

    fn shows_its_origin(&self, mut offset: Value) -> bool {
        loop {
            let inst = &self.function.values[offset];
            match inst.op {
                Op::Cast(_) => offset = inst.args[0],
                _ => return matches!(inst.op, Op::ToSpace(_) | Op::Const(_)),
            }
        }
    }

    pub(super) fn set(&mut self, variable: Variable, value: Value) {
        let value = self.coerce(value, self.function.variables[variable], false);
        self.push(Op::Set(variable), None, &[value]);
    }

    /// The bits of `value` as a `ty`, cut or widened.
    pub(super) fn coerce(&mut self, mut value: Value, ty: Type, signed: bool) -> Value {
        let from = self.function.type_of(value);
        if from == ty {
            return value;
        }
        let resize = if ty.bits() < from.bits() {
            CastOp::Trunc
        } else if signed {
            CastOp::SExt
        } else {
            CastOp::ZExt
        };
        let steps = [
            (if from == Type::Ptr { CastOp::PtrToInt } else { CastOp::Bitcast }, from.as_int()),
            (resize, ty.as_int()),
            (if ty == Type::Ptr { CastOp::IntToPtr } else { CastOp::Bitcast }, ty),
        ];
        for (cast, to) in steps {
            if self.function.type_of(value) != to {
                value = self.push(Op::Cast(cast), Some(to), &[value]);
            }
        }
        value
    }

    /// `None` for what is no scalar register.
    pub(super) fn register(&mut self, context: Context<'_>, name: &'a str) -> Option<Variable> {
        if let Some((number, _)) = (context.run.operand)(name) {
            return context.operands[number];
        }
        let (Entity::Register(RegisterType { scalar, lanes: 1 }), declared) = self.scopes.lookup(name)? else {
            return None;
        };
        let (Storage::Registers(declaration), Some(ty)) = (declared.storage, integer_type(scalar)) else { return None };
        Some(*self.registers.entry((declaration, name)).or_insert_with(|| self.function.variables.push(ty)))
    }

    /// The variable in memory that `operand` names, with the offset after it.
    pub(super) fn named_variable(&self, operand: &Operand<'_>) -> Option<(GlobalRef, i64)> {
        let OperandKind::Name { name, offset, selector: None } = operand.kind else { return None };
        let variable = match self.scopes.lookup(name.text) {
            Some((_, declared)) => {
                if let Storage::Variable(variable) = declared.storage {
                    Some(variable)
                } else {
                    None
                }
            }
            None => self.outside?(name.text)?.1,
        };
        Some((variable?, offset.unwrap_or(0)))
    }

    pub(super) fn generic_address(&mut self, (variable, offset): (GlobalRef, i64)) -> Value {
        let base = self.function.floating(Op::GlobalAddress(Arc::new(variable)), Type::Ptr);
        let offset = self.function.constant(Type::I64, offset as u64);
        self.push(Op::PtrAdd, Some(Type::Ptr), &[base, offset])
    }

    pub(super) fn read_name(&mut self, context: Context<'_>, name: &'a str) -> Option<Value> {
        let variable = self.register(context, name)?;
        Some(self.push(Op::Get(variable), Some(self.function.variables[variable]), &[]))
    }

    /// A variable's name gives its offset in its space.
    pub(super) fn read(&mut self, context: Context<'_>, operand: &Operand<'a>, ty: Type) -> Value {
        let value = match operand.kind {
            OperandKind::Integer(value) if ty == Type::I1 => Some(self.function.constant(ty, (value != 0).into())),
            OperandKind::Integer(value) => Some(self.function.constant(ty.as_int(), value as u64)),
            OperandKind::Not(ref inner) => {
                let inner = self.read(context, inner, Type::I1);
                Some(self.push(Op::Unary(ptxlens_ir::UnaryOp::Not), Some(Type::I1), &[inner]))
            }
            // The address of a device function's parameter is that of a copy.
            _ if let Some(named) = self.named_variable(operand) => {
                (named.0.space != Space::Param || self.function.attributes.kernel).then(|| {
                    let address = self.generic_address(named);
                    self.push(Op::ToSpace(named.0.space), Some(Type::I64), &[address])
                })
            }
            OperandKind::Name { name, selector: None, offset }
                if let Some(base) = self.read_name(context, name.text) =>
            {
                let base = self.coerce(base, ty.as_int(), false);
                let offset = offset.map(|offset| self.function.constant(ty.as_int(), offset as u64));
                Some(offset.map_or(base, |offset| self.binary(BinaryOp::Add, base, offset)))
            }
            OperandKind::Name { name, selector, .. }
                if self.scopes.lookup(name.text).is_none() && special_register(name.text).is_some() =>
            {
                let selector = selector.map(|selector| format!(".{}", selector.text)).unwrap_or_default();
                let register = format!("{}{selector}", name.text.trim_start_matches('%'));
                Some(self.push(Op::SpecialRegister(register.as_str().into()), Some(Type::I32), &[]))
            }
            _ => None,
        };
        match value {
            Some(value) => self.coerce(value, ty, false),
            None => self.step(Step::Unknown, Some(ty), &[]),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.push(Op::binary(op), Some(self.function.type_of(left)), &[left, right])
    }
}
