//! Writes a function as text. Values are numbered in order of appearance.

use std::fmt::{self, Display, Formatter};

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::{
    Asm, AsmInput, AsmSyntax, Constraint, Edge, Exit, Function, Inline, Inst, Op, Param, Signature, Unroll, Value,
    scalar,
};

fn joined(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn flag(set: bool, word: &str) -> &str {
    if set { word } else { "" }
}

fn suffix(word: Option<&str>) -> String {
    word.map(|word| format!(".{word}")).unwrap_or_default()
}

/// An instruction's name and modifiers.
pub(crate) fn mnemonic(inst: &Inst) -> String {
    match &inst.op {
        Op::Binary { op, no_wrap } => format!("{}{}", op.name(), flag(*no_wrap, ".nowrap")),
        Op::Unary(op) => op.name().into(),
        Op::Cast(op) => op.name().into(),
        Op::Fma => "fma".into(),
        Op::Compare(condition) => format!("cmp.{}", condition.name()),
        Op::Select => "select".into(),
        Op::PtrAdd => "ptradd".into(),
        Op::ToSpace(space) => format!("tospace.{}", space.name()),
        Op::FromSpace(space) => format!("fromspace.{}", space.name()),
        Op::IsSpace(space) => format!("isspace.{}", space.name()),
        Op::SpecialRegister(name) => format!("sreg.{name}"),
        Op::Load(access) | Op::Store(access) => format!(
            "{}{}{}.{}.align{}{}{}{}{}",
            if matches!(inst.op, Op::Load(_)) { "load" } else { "store" },
            suffix(access.space.map(|space| space.name())),
            flag(access.lanes > 1, &format!(".x{}", access.lanes)),
            access.ty.name(),
            access.align,
            flag(access.volatile, ".volatile"),
            suffix(access.hint.map(|hint| hint.name())),
            flag(access.signed, ".signed"),
            flag(access.untyped, ".untyped"),
        ),
        Op::Copy(bulk) | Op::Zero(bulk) => {
            let name = if matches!(inst.op, Op::Copy(_)) { "copy" } else { "zero" };
            format!("{name}.size{}.align{}{}", bulk.size, bulk.align, flag(bulk.volatile, ".volatile"))
        }
        Op::Atomic(atomic) => {
            let space = suffix(atomic.space.map(|space| space.name()));
            format!("atomic.{}.{}{space}{}", atomic.op.name(), atomic.scope.name(), flag(atomic.signed, ".signed"))
        }
        Op::Call(call) => {
            format!(
                "call{} {}{}",
                if call.in_pieces { ".pieces" } else { "" },
                call.callee.map(|to| format!("@{}", to.name)).unwrap_or_default(),
                call.signature
            )
        }
        Op::Asm(asm) => asm_head(asm),
        Op::Opaque(number) => format!("opaque.{number}"),
        Op::Result(index) => format!("result.{index}"),
        Op::Report(finding) => format!("report.{}", finding.code.name()),
        Op::Trap => "trap".into(),
        Op::Get(variable) => format!("get.{variable}"),
        Op::Set(variable) => format!("set.{variable}"),
        other => format!("{other:?}"),
    }
}

fn asm_head(asm: &Asm) -> String {
    let outputs = asm.outputs.iter().map(|output| {
        format!("{}{}", if output.read { '+' } else { '=' }, Constraint::Register(output.register).letters())
    });
    let inputs = asm.inputs.iter().map(|input| match input {
        AsmInput::Operand(constraint) => constraint.letters(),
        AsmInput::Tied(output) => output.to_string(),
    });
    let flags = [
        (asm.volatile, ".volatile"),
        (asm.clobbers_memory, ".memory"),
        (*asm.syntax() == AsmSyntax::Verbatim, ".verbatim"),
    ];
    let flags: String = flags.iter().map(|&(set, word)| flag(set, word)).collect();
    let template = asm.template().replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    format!("asm{flags} \"{template}\" ({})", joined(outputs.chain(inputs)))
}

impl Display for Param {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Param::Scalar { ty, signed, restrict } => {
                write!(f, "{}{}{}", ty.name(), flag(signed, ".signed"), flag(restrict, ".restrict"))
            }
            Param::Bytes { size, align, grid_constant } => {
                write!(f, "bytes.size{size}.align{align}{}", flag(grid_constant, ".grid"))
            }
        }
    }
}

impl Display for Signature {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "({})", joined(self.params.iter().map(Param::to_string)))?;
        self.result.map_or(Ok(()), |result| write!(f, " -> {result}"))
    }
}

struct Printer<'a> {
    function: &'a Function,
    numbers: SecondaryMap<Value, Option<usize>>,
}

impl Printer<'_> {
    fn operand(&self, value: Value) -> String {
        let inst = &self.function.values[value];
        match (&inst.op, inst.ty) {
            (&Op::Const(bits), Some(ty)) if ty.is_float() => match scalar::to_float(ty, bits) {
                number if number.is_finite() => format!("{number:?}:{}", ty.name()),
                _ => format!("{bits:#x}:{}", ty.name()),
            },
            (&Op::Const(bits), Some(ty)) if ty.bits() == 1 => format!("{bits}:i1"),
            (&Op::Const(bits), Some(ty)) => format!("{}:{}", ty.signed(bits), ty.name()),
            (Op::Undef, Some(ty)) => format!("undef:{}", ty.name()),
            (Op::Param(index), _) => format!("arg{index}"),
            (Op::SlotAddress(slot), _) => slot.to_string(),
            (Op::GlobalAddress(global), _) => {
                format!("@{}:{}.align{}", global.symbol.name, global.space.name(), global.align)
            }
            (Op::FunctionAddress(symbol), _) => format!("@{}", symbol.name),
            _ => self.numbers[value].map_or_else(|| format!("missing{}", value.index()), |number| format!("v{number}")),
        }
    }

    fn operands(&self, values: &[Value]) -> String {
        joined(values.iter().map(|&value| self.operand(value)))
    }

    fn definition(&self, value: Value) -> String {
        let ty = self.function.values[value].ty.map(|ty| format!(":{}", ty.name()));
        self.operand(value) + &ty.unwrap_or_default()
    }

    fn edge(&self, edge: &Edge) -> String {
        format!("{}{}", edge.to, flag(!edge.args.is_empty(), &format!("({})", self.operands(&edge.args))))
    }
}

fn is_named(inst: &Inst) -> bool {
    inst.ty.is_some() || matches!(&inst.op, Op::Load(_)) || matches!(&inst.op, Op::Asm(asm) if !asm.outputs.is_empty())
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { function: self, numbers: SecondaryMap::new() };
        let defined = self.blocks.values().flat_map(|block| block.params.iter().chain(&block.insts));
        for (number, &value) in defined.filter(|&&value| is_named(&self.values[value])).enumerate() {
            printer.numbers[value] = Some(number);
        }
        let kind = if self.attributes.kernel { "kernel" } else { "function" };
        let inline = suffix(Some(self.attributes.inline).filter(|&hint| hint != Inline::Default).map(Inline::name));
        writeln!(f, "{kind}{inline} @{}{} {{", self.symbol.name, self.signature)?;
        for (slot, data) in &self.slots {
            writeln!(f, "    {slot} = size{}.align{}", data.size, data.align)?;
        }
        for (variable, ty) in &self.variables {
            writeln!(f, "    {variable} = {}", ty.name())?;
        }
        for (block, data) in &self.blocks {
            let params = joined(data.params.iter().map(|&param| printer.definition(param)));
            let unroll = match data.unroll {
                None => String::new(),
                Some(Unroll::Full) => " unroll".into(),
                Some(Unroll::Count(count)) => format!(" unroll.{count}"),
                Some(Unroll::Never) => " unroll.never".into(),
            };
            writeln!(f, "{block}{}:{unroll}", flag(!params.is_empty(), &format!("({params})")))?;
            for &value in &data.insts {
                let inst = &self.values[value];
                let name = if is_named(inst) { printer.definition(value) + " = " } else { String::new() };
                writeln!(f, "    {}", format!("{name}{} {}", mnemonic(inst), printer.operands(&inst.args)).trim_end())?;
            }
            let name = match &data.terminator.exit {
                Exit::Jump => "jump".into(),
                Exit::Branch => "branch".into(),
                Exit::Switch(cases) => format!("switch ({})", joined(cases.iter().map(u64::to_string))),
                Exit::Return => "return".into(),
                Exit::Unreachable => "unreachable".into(),
            };
            let value = data.terminator.value.map(|value| printer.operand(value));
            let operands = joined(value.into_iter().chain(data.terminator.edges.iter().map(|edge| printer.edge(edge))));
            writeln!(f, "    {}", format!("{name} {operands}").trim_end())?;
        }
        writeln!(f, "}}")
    }
}
