//! Inline asm: operands go to the registers that their constraints name, and the text is kept as written.

use std::fmt::Write;

use ptxlens_ir::{Asm, AsmInput, AsmPiece, Constraint, Type, Value};

use crate::function::{Writer, put};
use crate::operand::{Class, Operand};

impl Writer<'_> {
    pub(crate) fn asm(&mut self, value: Value, asm: &Asm) {
        let (inputs, old_outputs) = self.function.values[value].args.split_at(asm.inputs.len());
        let mut operands: Vec<Operand> = asm.outputs.iter().map(|output| self.fresh(output.register)).collect();
        self.results.insert(value, operands[..].into());
        let read = asm.outputs.iter().enumerate().filter(|(_, output)| output.read);
        for ((index, output), &old) in read.zip(old_outputs) {
            let old = self.held_as(old, output.register);
            self.copy(operands[index], old);
        }
        let is_named =
            |number: usize| asm.pieces().any(|piece| matches!(piece, AsmPiece::Operand(named) if named == number));
        for (input, &arg) in asm.inputs.iter().zip(inputs) {
            let operand = match (*input, self.operand(arg)) {
                (AsmInput::Tied(index), _) => {
                    let start = self.held_as(arg, asm.outputs[index as usize].register);
                    self.copy(operands[index as usize], start);
                    operands[index as usize]
                }
                (AsmInput::Operand(Constraint::Immediate), operand) => operand,
                (_, unused @ Operand::Immediate(..)) if !is_named(operands.len()) => unused,
                (AsmInput::Operand(Constraint::Either(ty)), _) => self.held_as(arg, ty),
                (AsmInput::Operand(Constraint::Register(ty)), Operand::Immediate(_, bits)) => {
                    let register = self.fresh(ty);
                    self.copy(register, Operand::Immediate(ty, bits & ty.mask()));
                    register
                }
                (AsmInput::Operand(Constraint::Register(ty)), _) => self.held_as(arg, ty),
            };
            operands.push(operand);
        }
        let (mut text, serial) = (String::new(), self.next_serial());
        for piece in asm.pieces() {
            _ = match piece {
                AsmPiece::Text(run) => text.write_str(run),
                AsmPiece::Operand(number) => write!(text, "{}", operands[number]),
                AsmPiece::Unique => write!(text, "{serial}"),
            };
        }
        // A constant operand may be part of an opcode, as in a matrix's shape.
        let has_immediates = asm.inputs.contains(&AsmInput::Operand(Constraint::Immediate));
        self.require_at(&if has_immediates { text.clone() } else { asm.plain_text() }, None);
        // ptxas refuses other characters, even in a comment.
        let text = text
            .trim_start_matches('\u{feff}')
            .trim_end_matches('\0')
            .replace(|character: char| !character.is_ascii() || character == '\0', "?");
        text.lines().map(str::trim).filter(|line| !line.is_empty()).for_each(|line| self.verbatim(line));
    }

    /// The bits of `value` as an operand of type `ty`, with zeros above them.
    fn held_as(&mut self, value: Value, ty: Type) -> Operand {
        let from = self.function.type_of(value);
        match self.operand(value) {
            Operand::Immediate(_, bits) => Operand::Immediate(ty, bits & ty.mask()),
            register if from == ty || from.as_int() == ty && !from.is_float() => register,
            register => {
                let int = self.reinterpreted(register, from, from.as_int());
                let sized = self.convert(int, from.as_int(), ty.as_int(), false);
                self.reinterpreted(sized, ty.as_int(), ty)
            }
        }
    }

    fn reinterpreted(&mut self, register: Operand, from: Type, to: Type) -> Operand {
        if Class::of(from) == Class::of(to) {
            return register;
        }
        let moved = self.fresh(to);
        put!(self, "mov.b{} {moved}, {register}", to.bits());
        moved
    }
}
