//! Single PTX instructions, as asm statements that no user wrote.

use ptxlens_ir::{Asm, AsmInput, AsmOutput, Builder, Constraint, Type, Value};

/// An instruction whose result depends only on its operands.
pub(crate) fn pure(b: &mut Builder, opcode: &str, result: Type, operands: &[Value]) -> Value {
    let numbers: Vec<String> = (0..=operands.len()).map(|number| format!("%{number}")).collect();
    let asm = statement(b, format!("{opcode} {};", numbers.join(", ")), &[result], operands);
    b.asm(asm, operands, &[])[0]
}

/// An instruction that reads, writes or orders memory.
pub(crate) fn with_effect(b: &mut Builder, template: String, results: &[Type], operands: &[Value]) -> Vec<Value> {
    let mut asm = statement(b, template, results, operands);
    (asm.volatile, asm.clobbers_memory) = (true, true);
    b.asm(asm, operands, &[])
}

fn statement(b: &Builder, template: String, results: &[Type], operands: &[Value]) -> Asm {
    let register = |ty: Type| if ty == Type::Ptr { Type::I64 } else { ty };
    let outputs = results.iter().map(|&register| AsmOutput { register, read: false });
    let inputs = operands.iter().map(|&value| AsmInput::Operand(Constraint::Register(register(b.type_of(value)))));
    Asm::new(template, outputs.collect(), inputs.collect())
}
